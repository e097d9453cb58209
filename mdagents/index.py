"""The definitions of one scan, by name and by file. Each table is made when it is first needed."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from mdagents.definitions import Definition, Entry
from mdagents.model.spelling import similar
from mdagents.ranking import Inventory

# What was looked up: a name in lower case, a real path, a scope's broken files, or every name.
Question = tuple[str, str | int]
ALL_NAMES: Question = ("names", "")


def about_name(name: str) -> Question:
    return "name", name.lower()


def about_file(real: str) -> Question:
    return "file", real


class Index:
    """`asked` gathers the questions, so that a caller can tell what a result depends on."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._similar: dict[str, list[str]] = {}
        self.asked: set[Question] = set()

    @cached_property
    def _places(self) -> dict[tuple[str, str], int]:
        sources = (source for source, _ in self._inventory.discovery.folders)
        in_order = sorted(sources, key=lambda source: source.precedence)
        scopes = dict.fromkeys((source.scope, source.root) for source in in_order)
        return {scope: number for number, scope in enumerate(scopes)}

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {path: number for number, path in enumerate(self._inventory.files)}

    @cached_property
    def _real(self) -> dict[str, str]:
        return {f.path: f.resolved for _, files in self._inventory.discovery.folders for f in files}

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        """By the name in lower case."""
        by_name: dict[str, list[Definition]] = {}
        for definition in self._inventory.definitions:
            by_name.setdefault(definition.entry.name.lower(), []).append(definition)
        return by_name

    @cached_property
    def _broken(self) -> dict[int, dict[int, Definition]]:
        """By place, then by identity."""
        broken: dict[int, dict[int, Definition]] = {}
        for each in self._inventory.definitions:
            if each.as_written.blocked:
                broken.setdefault(self.place(each.entry), {})[id(each)] = each.as_written
        return broken

    @cached_property
    def _by_file(self) -> dict[str, Definition]:
        known = (each.as_written for each in (*self._inventory.definitions, *self._inventory.parts))
        markdown = (each for each in known if each.entry.source.dialect.markdown)
        return {self._real.get(each.entry.file, ""): each for each in markdown}

    @cached_property
    def unreadable(self) -> dict[int, str]:
        """By place, a map or folder whose agents are not known."""
        faulty = [each for each in self._inventory.findings if each.blocking]
        paths = {
            f.file for f in faulty if f.file not in self._positions or not f.file.endswith(".md")
        }
        return {
            place: path
            for (_, root), place in self._places.items()
            for path in paths
            if os.path.join(path, "").startswith(os.path.join(root, ""))
            and (path == root or os.path.isdir(path))
        }

    def _position(self, definition: Definition) -> int:
        return self._positions.get(definition.entry.file, -1)

    def place(self, entry: Entry) -> int:
        """The number of its scope, from the highest precedence down."""
        return self._places[entry.source.scope, entry.source.root]

    def lists(self, path: str) -> bool:
        return path in self._positions

    def in_any_case(self, name: str) -> Sequence[Definition]:
        self.asked.add(about_name(name))
        return self._by_name.get(name.lower(), ())

    def named(self, name: str) -> list[Definition]:
        """In the order in which they were found."""
        return [each for each in self.in_any_case(name) if each.entry.name == name]

    def names(self) -> Collection[str]:
        self.asked.add(ALL_NAMES)
        return {each.entry.name for group in self._by_name.values() for each in group}

    def similar(self, name: str) -> list[str]:
        self.asked.add(ALL_NAMES)
        if name not in self._similar:
            self._similar[name] = similar(name, self.names())
        return self._similar[name]

    def broken(self, places: Iterable[int]) -> Iterator[Definition]:
        """As they are written."""
        for place in places:
            self.asked.add(("broken", place))
            yield from sorted(self._broken.get(place, {}).values(), key=self._position)

    def at(self, real: str) -> Definition | None:
        """What a Markdown file of the scan holds, as it is written."""
        self.asked.add(about_file(real))
        return self._by_file.get(real)

    def replace(self, old: Sequence[Definition], new: Sequence[Definition]) -> set[Question]:
        """Put what one file holds now for what it held. Returns whose answers may have changed."""
        by_name, broken, by_file = self._by_name, self._broken, self._by_file
        changed: set[Question] = set()
        for each in old:
            by_file.pop(self._real[each.entry.file], None)
            if not each.entry.is_part:
                key = each.entry.name.lower()
                by_name[key] = [other for other in by_name[key] if other is not each]
                if not by_name[key]:
                    del by_name[key]
                broken.get(self.place(each.entry), {}).pop(id(each), None)
        for each in new:
            if each.entry.source.dialect.markdown:
                by_file[self._real[each.entry.file]] = each.as_written
            if not each.entry.is_part:
                key = each.entry.name.lower()
                by_name[key] = sorted([*by_name.get(key, ()), each], key=self._position)
                if each.as_written.blocked:
                    broken.setdefault(self.place(each.entry), {})[id(each)] = each.as_written
        before, after = ([d for d in group if not d.entry.is_part] for group in (old, new))
        for each in (*before, *after):
            changed.add(about_name(each.entry.name))
            if each.as_written.blocked:
                changed.add(("broken", self.place(each.entry)))
        if {each.entry.name for each in before} != {each.entry.name for each in after}:
            changed.add(ALL_NAMES)
            self._similar.clear()
        return changed
