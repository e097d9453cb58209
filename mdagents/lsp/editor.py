"""The open files, and the scans that they belong to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from mdagents.cache import Cache
from mdagents.discovery.foreign import is_foreign_file
from mdagents.lsp.buffers import Buffer
from mdagents.lsp.targets import Target, glance, is_map, targets_for
from mdagents.lsp.verdicts import Verdicts
from mdagents.options import Options
from mdagents.parsing import unsaved


class Editor:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.workspace: list[Path] = []
        self.buffers: dict[str, Buffer] = {}
        self._bytes: dict[str, bytes] = {}
        self._caches: dict[Target, Cache] = {}
        self._scans: dict[Target, Verdicts] = {}
        # By URI: the target that reports on the file, and for the others what a glance showed.
        self._homes: dict[str, Target] = {}
        self._glances: dict[str, bool] = {}

    @contextmanager
    def _inside(self, target: Target) -> Iterator[None]:
        # Findings name other files from the current folder, as they do in CI.
        with suppress(OSError):
            os.chdir(target.cwd)
        with unsaved.laid_over(self._bytes):
            yield

    def _home_of(
        self, buffer: Buffer, before: Target | None, caches: dict[Target, Cache]
    ) -> Target | None:
        was_map = before and is_map(str(before.path))
        alone = [before._replace(is_certain=True)] if before and was_map else []
        for target in chain(targets_for(Path(buffer.path), self.workspace, self._options), alone):
            with self._inside(target):
                if target not in self._scans:
                    cache = self._caches[target] = caches.get(target) or Cache()
                    options = target.options(self._options)
                    self._scans[target] = Verdicts(options, cache, set(self._bytes))
                scan = self._scans[target]
                if buffer.real in scan.listed or scan.findings_in(buffer.real):
                    return target
        return None

    def look(self) -> None:
        """Scan everything that the open files belong to. Unchanged files are not read again."""
        caches, homes = self._caches, self._homes
        self._caches, self._scans, self._homes, self._glances = {}, {}, {}, {}
        self._bytes = {each.real: each.text.encode() for each in self.buffers.values()}
        with unsaved.laid_over(self._bytes):
            for uri, buffer in self.buffers.items():
                if home := self._home_of(buffer, homes.get(uri), caches):
                    self._homes[uri] = home
                else:
                    self._glances[uri] = glance(buffer.path)

    def edit(self, buffer: Buffer) -> bool:
        """Take in a keystroke. Returns whether it may have changed any finding."""
        self.buffers[buffer.uri] = buffer
        self._bytes[buffer.real] = buffer.text.encode()
        if buffer.uri in self._glances and not is_foreign_file(buffer.path):
            with unsaved.laid_over(self._bytes):
                has_turned = glance(buffer.path) != self._glances[buffer.uri]
            if has_turned:
                self.look()
                return True
        readers = [target for target, scan in self._scans.items() if scan.reads(buffer.real)]
        for target in readers:
            with self._inside(target):
                self._scans[target].edited(buffer.real)
        return bool(readers)

    @contextmanager
    def scan_of(self, buffer: Buffer) -> Iterator[Verdicts | None]:
        """A base that no scan lists belongs to the first that extends it."""
        readers = (target for target, scan in self._scans.items() if scan.reads(buffer.real))
        # A link and its target can both be open. Positions fit only the one that was typed in last.
        is_read = self._bytes.get(buffer.real) == buffer.text.encode()
        if is_read and (target := self._homes.get(buffer.uri) or next(readers, None)):
            with self._inside(target):
                yield self._scans[target]
        else:
            yield None
