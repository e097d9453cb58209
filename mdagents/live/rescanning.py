"""Scanning again whenever something may have changed."""

import math
import os
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from threading import Event

from mdagents import folders
from mdagents.cache import Cache
from mdagents.live.events import Targets, events, targets_for
from mdagents.live.plain_edits import with_plain_edits
from mdagents.options import Options
from mdagents.ranking import Inventory, Scan
from mdagents.settings.layers import SettingsFinder

# Some mounts send no events, so there is a look now and then, for a fixed share of one core.
_SHORTEST_PAUSE = 0.5
_PAUSE_PER_SECOND_OF_WORK = 300


class Rescanner:
    def __init__(self, options: Options, cwd: Path | None = None) -> None:
        """`cwd` is as the caller gave it, since a link in it may come to lead elsewhere."""
        self._options, self._cwd = options, cwd or options.cwd
        self._cache = Cache()
        self._finder: SettingsFinder | None = None
        self._settled_finder: SettingsFinder | None = None
        self._watched_paths: frozenset[str] = frozenset()
        self._pause = _SHORTEST_PAUSE
        self._next_look = 0.0
        self.inventory = self.look()
        self.keep_settings()

    def keep_settings(self) -> None:
        """Take the last look's as the last good ones. Those of a save in progress are not."""
        self._settled_finder = self._finder

    def look_at_edits(self, scan: Scan, touched: Collection[str]) -> Scan | None:
        """A short cut past `look`, where agents were only edited. The periodic look checks it."""
        if time.monotonic() >= self._next_look:
            return None
        known = self._watched_paths.union(scan.inventory.files)
        known |= {finding.file for finding in scan.inventory.findings}
        # A save by rename also touches a temporary file, which no scan saw.
        lasting = {path for path in touched if path in known or os.path.lexists(path)}
        return with_plain_edits(scan, lasting, self._cache)

    def look(self, touched: Collection[str] = ()) -> Inventory:
        """Scan now. While a settings file is broken, its last good values apply."""
        began, earlier = time.thread_time(), self._settled_finder
        self._options = self._options._replace(cwd=Path(os.path.realpath(self._cwd)))
        self._finder = SettingsFinder(self._options, earlier)
        self.inventory = self._cache.read_all(self._options, self._finder, touched)
        if earlier and not touched:
            pause = (time.thread_time() - began) * _PAUSE_PER_SECOND_OF_WORK
            self._pause = max(_SHORTEST_PAUSE, min(2 * self._pause, pause))
        self._next_look = time.monotonic() + self._pause
        return self.inventory

    def _targets(self) -> Targets:
        discovery = self.inventory.discovery
        paths = {*discovery.searched, *self._cache.unlisted_files(self.inventory)}
        if self._cwd != self._options.cwd:
            paths.add(str(self._cwd))
        paths.update(f for each in discovery.looked for f in each.read if os.path.lexists(f))
        for source, files in discovery.folders:
            paths.update(file.resolved for file in files if file.resolved != file.path)
            if source.project and (trust := folders.trust_file()):
                paths.add(str(trust))
        return targets_for((f for each in discovery.looked for f in each.listed), paths)

    def follow(self, stop: Event) -> Iterator[Inventory]:
        """An inventory whenever something may have changed, until `stop` is set."""
        for touched in self.wakings(stop):
            yield self.look(touched)
            self.keep_settings()

    def wakings(self, stop: Event) -> Iterator[set[str]]:
        """The paths touched, whenever it is time for a look, until `stop` is set."""
        while not stop.is_set():
            targets = self._targets()
            self._watched_paths = targets.paths
            # What happened before the watching began is caught by the first look, a whole one.
            self._next_look = -math.inf
            for touched in events(targets, stop):
                if touched or time.monotonic() >= self._next_look:
                    before = self.inventory
                    yield touched
                    have_moved = self.inventory is not before and self._targets() != targets
                    # A folder that was made again can have its old inode, but not its old watch.
                    if have_moved or not touched.isdisjoint(targets.watched):
                        break
