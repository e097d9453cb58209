"""Keeping what a file gave for as long as the file, and the way it is read, stay the same."""

import os
from collections.abc import Collection
from typing import NamedTuple

from mdagents import pipeline
from mdagents.definitions import Reading, Source
from mdagents.options import Options
from mdagents.parsing import disk, unsaved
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
    # In an editor, the same files by their real paths, each with any unsaved text that it had.
    texts: dict[str, bytes | None]
    reading: Reading

    def is_current(self, touched: Collection[str]) -> bool:
        if self.texts and any(unsaved.files().get(real) != was for real, was in self.texts.items()):
            return False
        return all(path not in touched and _stamp(path) == was for path, was in self.stamps.items())


def _read(path: str, source: Source) -> _Cached:
    stamps, texts = {}, {}

    def read_bytes(path: str, limit: int) -> bytes:
        stamps[path] = _stamp(path)
        if files := unsaved.files():
            real = os.path.realpath(path)
            texts[real] = files.get(real)
        return disk.read_bytes(path, limit)

    return _Cached(source, stamps, texts, pipeline.read_file(path, source, read_bytes))


def _current(
    cached: _Cached | None, path: str, source: Source, touched: Collection[str] = ()
) -> _Cached:
    if cached is None or cached.source != source or not cached.is_current(touched):
        return _read(path, source)
    return cached


class Cache:
    def __init__(self) -> None:
        self._files: dict[tuple[str, str, bool], _Cached] = {}

    def read_all(
        self, options: Options, finder: SettingsFinder, touched: Collection[str] = ()
    ) -> Inventory:
        """A `touched` file is read again even if `stat` shows no change."""
        earlier, self._files = self._files, {}

        def read(path: str, source: Source) -> Reading:
            key = source.root, path, source.is_base
            cached = self._files[key] = _current(earlier.get(key), path, source, touched)
            return cached.reading

        return pipeline.read_all(options, finder, read)

    def read(self, path: str, source: Source) -> Reading:
        key = source.root, path, source.is_base
        cached = self._files[key] = _current(self._files.get(key), path, source)
        return cached.reading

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
