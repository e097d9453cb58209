"""What `validate PATH` says about the open files, kept current while they are edited.

A whole scan is made once. After that an edit reads one file, and judges only the files whose last
verdict looked up something that the edit changed.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, cast

from mdagents.bases import Bases
from mdagents.cache import Cache
from mdagents.checking import with_values
from mdagents.definitions import Definition, Ranking, Reading, Source
from mdagents.discovery.neighbours import Neighbours
from mdagents.discovery.surroundings import OnDisk, of_project
from mdagents.index import ALL_NAMES, Index, Question, about_file
from mdagents.leftovers import plain_files_among_agents
from mdagents.model import Finding, in_order
from mdagents.options import Options
from mdagents.parsing.parsed import ParsedFile
from mdagents.ranking import checker_among, rank, ranked
from mdagents.references import by_place, checked_in_place, checked_where_it_is
from mdagents.rules.registry import run_on_problems
from mdagents.settings.layers import SettingsFinder


class Listed(NamedTuple):
    """A file as one source reads it. Two plugins can share one."""

    path: str
    source: Source
    reading: Reading

    @property
    def written(self) -> list[Definition]:
        return [*self.reading.definitions, *self.reading.parts]


class _Verdict(NamedTuple):
    definitions: list[Definition]
    depends_on: set[Question]
    # The real paths of the files that its findings are in, which may be those of its bases.
    reported_in: Collection[str]


class _Ranking(Mapping[str, list[Definition]]):
    """A ranking that finishes and ranks a name's definitions only when it is asked for them."""

    def __init__(self, index: Index, bases: Bases) -> None:
        self._index, self._bases = index, bases
        self._ranked: Ranking = {}

    def finished(self, definition: Definition) -> Definition:
        return self._bases.finished(definition) if definition.awaits_bases else definition

    def __getitem__(self, name: str) -> list[Definition]:
        if name not in self:
            raise KeyError(name)
        if name not in self._ranked:
            rivals = [with_values(self.finished(each), {}) for each in self._index.named(name)]
            self._ranked[name] = ranked(rivals)
        return self._ranked[name]

    def __contains__(self, name: object) -> bool:
        return bool(self._index.named(str(name)))

    def __iter__(self) -> Iterator[str]:
        return iter(self._index.names())

    def __len__(self) -> int:
        return len(self._index.names())


class Verdicts:
    """Files go by their real paths. The set of open ones must stay the same."""

    def __init__(self, options: Options, files: Cache, opened: Collection[str]) -> None:
        self._cache, self._opened = files, opened
        self._real = cache(os.path.realpath)
        self._scanned = files.read_all(options, SettingsFinder(options))
        self.listed: dict[str, list[Listed]] = {}
        self._with_agents: dict[str, set[str]] = defaultdict(set)
        readings = []
        for source, found in self._scanned.discovery.folders:
            for path, real in found:
                readings.append(reading := files.read(path, source))
                self.listed.setdefault(real, []).append(Listed(path, source, reading))
                if reading.definitions:
                    self._with_agents[os.path.dirname(path)].add(real)
        definitions = [each for reading in readings for each in reading.definitions]
        parts = [each for reading in readings for each in reading.parts]
        self.inventory = self._scanned._replace(definitions=definitions, parts=parts)
        self.index = Index(self.inventory)
        self.bases = Bases(self.inventory, self._read, self.index)
        self._neighbours = self._fresh_neighbours()
        self._verdicts: dict[str, _Verdict] = {}
        self._dependents: dict[Question, set[str]] = defaultdict(set)
        # By the file that they are in, then by the file whose verdict has them.
        self._findings: dict[str, dict[str, list[Finding]]] = defaultdict(dict)
        for real, listed in self.listed.items():
            # An heir can have findings in a base, so it counts even when it is not open.
            if real in opened or any(d.awaits_bases for each in listed for d in each.written):
                self._judge(real)
        self._followed = {real for real in opened if self.reads(real)}

    def _read(self, path: str, source: Source) -> Reading:
        self.index.asked.add(about_file(self._real(path)))
        return self._cache.read(path, source)

    def _fresh_neighbours(self) -> Neighbours:
        """They keep what they have read, except of the open files."""
        files = Neighbours()
        kept = files.markdown

        def markdown(path: Path) -> ParsedFile:
            is_open = self._real(str(path)) in self._opened
            return Neighbours().markdown(path) if is_open else kept(path)

        vars(files)["markdown"] = markdown
        return files

    def _by_file(self, findings: Iterable[Finding]) -> dict[str, list[Finding]]:
        by_file = defaultdict(list)
        for finding in findings:
            by_file[self._real(finding.file)].append(finding)
        return by_file

    @cached_property
    def _of_the_search(self) -> dict[str, list[Finding]]:
        """About where a file is, which no edit of it changes."""
        discovery = self._scanned.discovery
        return self._by_file(run_on_problems(discovery.problems, discovery.settings))

    @cached_property
    def _of_the_whole_scan(self) -> dict[str, list[Finding]]:
        """For settings, skills and the like, whose edits wait for the next whole scan."""
        return self._by_file(checked_in_place(rank(self._scanned)).findings)

    def ranking(self) -> Ranking:
        return cast(Ranking, _Ranking(self.index, self.bases))

    def _checked(self, listed: Listed) -> Iterator[Definition]:
        ranking = _Ranking(self.index, self.bases)
        find = by_place(ranking, self._neighbours)
        for name in dict.fromkeys(each.entry.name for each in listed.reading.definitions):
            first = min(each.entry.name for each in self.index.in_any_case(name))
            check = checker_among(cast(Ranking, ranking), {name.lower(): first})
            own = (each for each in ranking[name] if each.entry.file == listed.path)
            yield from (checked_where_it_is(check(each), find) for each in own)
        yield from map(ranking.finished, listed.reading.parts)

    def _judge(self, real: str) -> None:
        if old := self._verdicts.get(real):
            for question in old.depends_on:
                self._dependents[question].discard(real)
                if not self._dependents[question]:
                    del self._dependents[question]
            for file in old.reported_in:
                del self._findings[file][real]
        asked = self.index.asked = {about_file(real)}
        definitions = [each for listed in self.listed[real] for each in self._checked(listed)]
        self.index.asked = set()
        found = [f for listed in self.listed[real] for f in listed.reading.findings]
        found += [
            f for d in definitions if d.entry.has_bases or not d.entry.is_part for f in d.findings
        ]
        files = set()
        for finding in found:
            files.add(file := self._real(finding.file))
            self._findings[file].setdefault(real, []).append(finding)
        # A base that was found by its name is depended on as a file too.
        layers = (layer for each in definitions for layer in each.entry.layers)
        bases = {self._real(layer.file) for layer in layers if layer.file.endswith(".md")}
        asked.update(map(about_file, bases | {file for file in files if file in self.listed}))
        for question in asked:
            self._dependents[question].add(real)
        self._verdicts[real] = _Verdict(definitions, asked, files)

    def _read_again(self, real: str, old: Listed) -> tuple[Listed, set[Question]]:
        new = old._replace(reading=self._cache.read(old.path, old.source))
        self._with_agents[os.path.dirname(old.path)].discard(real)
        if new.reading.definitions:
            self._with_agents[os.path.dirname(old.path)].add(real)
        return new, self.index.replace(old.written, new.written)

    def reads(self, real: str) -> bool:
        """Whether the file is listed, or is a base."""
        return real in self.listed or about_file(real) in self._dependents

    def edited(self, real: str) -> None:
        changed = {about_file(real)}
        for number, old in enumerate(self.listed.get(real, ())):
            self.listed[real][number], more = self._read_again(real, old)
            changed |= more
        self.bases = Bases(self.inventory, self._read, self.index)
        stale = {file for each in changed - {ALL_NAMES} for file in self._dependents.get(each, ())}
        if ALL_NAMES in changed:
            self._neighbours.agent_names.cache_clear()
            # The list of all names decides no base, so it matters only to what an open file shows.
            listing = self._dependents.get(ALL_NAMES, set())
            for file in self._opened:
                stale |= listing & self._dependents.get(about_file(file), set())
        for file in stale:
            self._judge(file)

    def definitions_in(self, real: str) -> list[Definition]:
        """Those of an open file, finished and checked. A base that is not listed is a part."""
        if real in self._verdicts:
            return self._verdicts[real].definitions
        if real in self.listed or not (heirs := self._dependents.get(about_file(real))):
            return []
        source = self.listed[min(heirs)][0].source
        return [self.bases.read_base(real, source)]

    def surroundings(self, source: Source) -> OnDisk:
        """An agent that is in no project or plugin is likely to run in the folder being edited."""
        around = by_place(self.ranking(), self._neighbours)(source)
        return around or of_project(self.inventory.options.cwd, self._neighbours, self.ranking())

    def _if_plain(self, real: str, listed: Listed) -> Iterator[Finding]:
        """One agent beside it and one heir stand for all."""
        reading = listed.reading
        if reading.is_documentation and not (reading.has_frontmatter or reading.findings):
            beside = islice(self._with_agents[os.path.dirname(listed.path)], 1)
            agents = [d for file in beside for each in self.listed[file] for d in each.written]
            users = (d for f in self._dependents[about_file(real)] for d in self.definitions_in(f))
            heirs = (d for d in users if any(each.file == listed.path for each in d.entry.layers))
            inventory = self.inventory._replace(definitions=[*agents, *islice(heirs, 1)])
            yield from plain_files_among_agents([(listed.path, listed.source)], inventory)

    def findings_in(self, real: str) -> list[Finding]:
        found = [finding for group in self._findings[real].values() for finding in group]
        found += [f for each in self.listed.get(real, ()) for f in self._if_plain(real, each)]
        waiting = self._of_the_search if real in self._followed else self._of_the_whole_scan
        found += waiting.get(real, ())
        return [finding for finding in in_order(found) if finding.severity != "note"]
