"""Finding what `extends` names. A *base* is extended, and an *heir* extends."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from mdagents import folders
from mdagents.checking import finish, with_problems
from mdagents.compose.overrides import is_enabled, overrides_for
from mdagents.definitions import Definition, Entry, Reading, Source, same_scope
from mdagents.dialects import claude
from mdagents.discovery.foreign import agents_folder_of
from mdagents.discovery.walk import walk
from mdagents.index import Index
from mdagents.model import at_value, code, limits, shown
from mdagents.parsing import unsaved
from mdagents.parsing.parsed import Problem
from mdagents.ranking import Inventory

Read = Callable[[str, Source], Reading]


class _BaseError(Exception):
    def __init__(self, problem: Problem, base: Definition | None = None) -> None:
        self.problem, self.base = problem, base


def _problem(kind: str, heir: Entry, index: int, detail: str, remedy: str = "") -> Problem:
    return Problem(kind, heir.document, at_value(*heir.path, "extends", index), detail, remedy)


def _folder_of(entry: Entry) -> str:
    return os.path.dirname(entry.file) if os.path.isabs(entry.file) else entry.source.root


class Bases:
    """The bases among the definitions and parts of one scan, as they are written."""

    def __init__(self, inventory: Inventory, read: Read, index: Index | None = None) -> None:
        self._inventory, self._read = inventory, read
        self._index = index or Index(inventory)
        self._place = self._index.place
        self._real = cache(os.path.realpath)
        self._limit_around = cache(self._find_limit)
        self._by_path = cache(self.read_base)
        self._beside = cache(self._read_beside)

    def _read_beside(self, source: Source) -> list[Definition]:
        """Where single files were named, the other agents in their folder can still be bases."""
        root = Path(source.root)
        named = (path for path in self._inventory.options.paths if self._index.lists(str(path)))
        if not source.dialect.markdown or not any(path.is_relative_to(root) for path in named):
            return []
        folder = agents_folder_of(os.path.join(root, ""), folders.repository_root(root) or root)
        listing = walk(folder) if folder else walk(source.root, lambda _: False)
        readings = (self._read(file.path, source) for file in listing.files)
        return [each.as_written for reading in readings for each in reading.definitions]

    def _named(self, name: str, heir: Entry, index: int) -> Definition:
        plugin, place = heir.source.plugin, self._place(heir)
        names = [f"{plugin.name}:{name}", name] if plugin else [name]
        known = [each for each in self._beside(heir.source) if each.entry.name in names]
        known += [each.as_written for spelling in names for each in self._index.named(spelling)]
        lowest = place + 1 if heir.name in names else place
        reachable = [each for each in known if self._place(each.entry) >= lowest]
        if not reachable:
            higher = next((each.entry for each in known if self._place(each.entry) < place), None)
            raise _BaseError(self._no_agent(name, heir, index, higher))
        first, *others = sorted(reachable, key=lambda d: (self._place(d.entry), d.entry.file))
        rivals = (d.entry for d in others if same_scope(d.entry, first.entry))
        twin = next((each for each in rivals if each.file != first.entry.file), None)
        if twin and twin.source.settings.on_collision == "error":
            detail = f"{code(name)} is in both {shown(first.entry.file)} and {shown(twin.file)}"
            raise _BaseError(_problem("broken-base", heir, index, detail, "rename one of the two"))
        # Such a file may have lost its name, and a lower agent must not take its place.
        for broken in self._index.broken(range(lowest, self._place(first.entry))):
            if broken.agent is None or Path(broken.entry.file).stem == name:
                file = shown(broken.entry.file)
                detail = f"{file} has errors, and may be the {code(name)} that is meant"
                raise _BaseError(_problem("broken-base", heir, index, detail, "fix it"), broken)
        for place, path in self._index.unreadable.items():
            if lowest <= place < self._index.place(first.entry):
                detail = f"{shown(path)} has errors, and may hold the {code(name)} that is meant"
                raise _BaseError(_problem("broken-base", heir, index, detail, "fix it"))
        return first

    def _no_agent(self, name: str, heir: Entry, index: int, higher: Entry | None) -> Problem:
        detail = f"there is no agent {code(name)} in this scope or a lower one"
        remedy = "write an agent's name, a path that ends in `.md`, or `[a, b]` for several"
        file = os.path.join(_folder_of(heir), f"{name}.md")
        if name in (heir.name, heir.own_name):
            detail = f"this {code(name)} shadows no other, so it has none to extend"
            remedy = "read the folder that has the other one as well, after this one"
        elif higher:
            remedy = f"the one in {shown(higher.file)} is in a higher scope; read its folder last"
        elif os.path.isfile(file) or unsaved.makes(file):
            remedy = f"for the file, write {code(f'{name}.md')}"
        elif near := [each for each in self._index.similar(name) if each != heir.name]:
            remedy = f"did you mean {code(near[0])}?"
        return _problem("missing-base", heir, index, detail, remedy)

    def _find_limit(self, folder: str, root: str) -> Path:
        """The repository, or without one the outermost folder that was given."""
        if repository := folders.repository_root(Path(self._real(folder))):
            return repository
        options = self._inventory.options
        given = [*options.paths, *options.add_dirs, *options.plugins, Path(root), Path(folder)]
        around = (each for each in given if Path(folder).is_relative_to(each))
        return Path(self._real(min(around, key=lambda each: len(each.parts))))

    def read_base(self, path: str, source: Source) -> Definition:
        dialect = source.dialect if source.dialect.markdown else claude.DIALECT
        return self._read(path, source._replace(dialect=dialect, is_base=True)).parts[0]

    def _at_path(self, written: str, heir: Entry, index: int) -> Definition:
        folder = _folder_of(heir)
        joined, plain = os.path.join(folder, written), os.path.normpath(f"{folder}/{written}")
        real, limit = self._real(joined), self._limit_around(folder, heir.source.root)
        if not Path(real).is_relative_to(limit):
            detail = f"{code(written)} leads out of {shown(limit)}"
            remedy = (
                "move the base into that folder; without a repository, you can give one above both"
            )
            raise _BaseError(_problem("base-outside", heir, index, detail, remedy))
        path = plain if self._real(plain) == real else real
        base = self._index.at(real) or self._by_path(path, heir.source)
        if not (os.path.lexists(path) or unsaved.makes(path)):
            detail = f"there is no file {shown(path)}"
            remedy = "write the path from this file's folder, with `/` between its parts"
            raise _BaseError(_problem("missing-base", heir, index, detail, remedy))
        return base

    def find(self, written: str, heir: Entry, index: int) -> Definition:
        if not written.isprintable():
            detail, remedy = f"there is no base {code(written)}", "remove the invisible character"
            raise _BaseError(_problem("missing-base", heir, index, detail, remedy))
        return (self._at_path if written.endswith(".md") else self._named)(written, heir, index)

    def meant_by(self, written: str, heir: Entry) -> Definition | None:
        try:
            return self.find(written, heir, 0)
        except _BaseError:
            return None

    def _identity(self, entry: Entry) -> object:
        return self._real(entry.file) if os.path.isabs(entry.file) else entry.file, entry.path

    def _in_order(
        self, heir: Definition, below: list[object], done: set[object]
    ) -> Iterator[Definition]:
        """Each base after its own. `below` leads from the first heir up to this one."""
        entry, written = heir.entry, (heir.agent and heir.agent.extends) or []
        for index, each in enumerate(written):
            base = self.find(each, entry, index)
            if (identity := self._identity(base.entry)) in below:
                detail = f"{code(each)} leads back to itself"
                raise _BaseError(_problem("base-cycle", entry, index, detail))
            if base.blocked and not entry.source.settings.broken:  # Those have their own finding.
                detail, remedy = (
                    f"the base {code(each)} has errors",
                    f"fix {shown(base.entry.file)}",
                )
                raise _BaseError(_problem("broken-base", entry, index, detail, remedy), base)
            is_new = identity not in done
            if index >= limits.BASES or (is_new and len(done) + len(below) > limits.BASES):
                raise _BaseError(_problem("past-limit", entry, index, f"{limits.BASES} bases"))
            if is_new:
                yield from self._in_order(base, [*below, identity], done)
                done.add(identity)
                yield base

    def finished(self, heir: Definition) -> Definition:
        """For a part, only with the faults of its own `extends`."""
        entry = heir.entry
        try:
            bases = list(self._in_order(heir, [self._identity(entry)], set()))
        except _BaseError as error:
            problems = [error.problem]
            if (cause := error.problem.document) is not entry.document:
                detail, remedy = "a base of this one has errors", f"fix {shown(cause.file)}"
                where = at_value(*entry.path, "extends")
                problems.append(Problem("broken-base", entry.document, where, detail, remedy))
            broken = heir._replace(written=heir, disabled=not is_enabled(overrides_for(entry)))
            broken = broken.with_findings(error.base.findings if error.base else ())
            return with_problems(broken, problems)
        return heir if entry.is_part else finish(heir, bases)
