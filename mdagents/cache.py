"""Keeping what a file gave for as long as the file, and the way it is read, stay the same."""

import os
from collections.abc import Collection
from typing import NamedTuple

from mdagents import pipeline
from mdagents.definitions import Reading, Source
from mdagents.options import Options
from mdagents.parsing import disk
from mdagents.ranking import Inventory
from mdagents.settings.layers import SettingsFinder


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class _Cached(NamedTuple):
    source: Source
    # The file and its prompt files, each as it was just before it was read.
    stamps: dict[str, object]
    reading: Reading

    def is_current(self, touched: Collection[str]) -> bool:
        return all(path not in touched and _stamp(path) == was for path, was in self.stamps.items())


def _read(path: str, source: Source) -> _Cached:
    stamps = {}

    def read_bytes(path: str, limit: int) -> bytes:
        stamps[path] = _stamp(path)
        return disk.read_bytes(path, limit)

    return _Cached(source, stamps, pipeline.read_file(path, source, read_bytes))


class Cache:
    def __init__(self) -> None:
        self._files: dict[tuple[str, str, bool], _Cached] = {}

    def read_all(
        self, options: Options, finder: SettingsFinder, touched: Collection[str] = ()
    ) -> Inventory:
        """A `touched` file is read again even if `stat` shows no change."""
        earlier, self._files = self._files, {}

        def read(path: str, source: Source) -> Reading:
            cached = earlier.get(key := (source.root, path, source.is_base))
            if cached is None or cached.source != source or not cached.is_current(touched):
                cached = _read(path, source)
            self._files[key] = cached
            return cached.reading

        return pipeline.read_all(options, finder, read)

    def read_again(self, path: str, source: Source) -> Reading:
        cached = self._files[source.root, path, False] = _read(path, source)
        return cached.reading

    def unlisted_files(self, inventory: Inventory) -> set[str]:
        """What was read without being found in a folder: maps, their prompt files, and bases."""
        listed = set(inventory.files)
        return {
            os.path.abspath(path)
            for each in self._files.values()
            for path in each.stamps
            if path not in listed or not each.source.dialect.markdown
        }
