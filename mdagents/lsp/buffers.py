"""An open file, and its positions as the protocol counts them: from 0, in UTF-16 units."""

import re
from dataclasses import dataclass
from functools import cached_property

from lsprotocol.types import Position, Range, TextEdit

from mdagents.model import Finding

_LINE_END = re.compile(r"\r\n?|\n")


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _end_of(text: str) -> Position:
    lines = _LINE_END.split(text)
    return Position(len(lines) - 1, _units(lines[-1]))


def _in_common(one: str, other: str) -> int:
    """The length of the start that they share."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def as_saved(text: str) -> str:
    """A lone surrogate cannot be saved. Editors write U+FFFD for it, which is as wide."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


@dataclass(frozen=True)
class Buffer:
    uri: str
    path: str
    real: str
    text: str
    version: int

    @cached_property
    def lines(self) -> list[str]:
        """As findings count them, with no byte-order mark."""
        text = self.text.removeprefix("\ufeff")
        return _LINE_END.split(text) if "\r" in text else text.split("\n")

    def _mark(self, row: int) -> int:
        return int(row == 0 and self.text.startswith("\ufeff"))

    def position(self, row: int, index: int) -> Position:
        """Both count from 0, and `index` in code points."""
        row = min(row, len(self.lines) - 1)
        return Position(row, self._mark(row) + _units(self.lines[row][:index]))

    def index(self, position: Position) -> int:
        """How many code points of its line are before it."""
        units = max(0, position.character - self._mark(position.line))
        before = self.lines[position.line].encode("utf-16-le")[: 2 * units]
        return len(before.decode("utf-16-le", "ignore"))

    def part_of_line(self, row: int, start: int, end: int) -> Range:
        return Range(self.position(row, start), self.position(row, end))

    def range_of(self, finding: Finding) -> Range:
        at = finding.location
        start = self.position(at.line - 1, at.column - 1)
        return Range(start, self.position(at.end_line - 1, at.end_column - 1))

    def edit_to(self, new: str) -> TextEdit:
        """One edit that leaves the unchanged start and end alone, and so the cursor too."""
        old = self.text
        start = _in_common(old, new)
        kept = _in_common(old[start:][::-1], new[start:][::-1])
        # No position is between the two halves of a line end.
        if old[:start].endswith("\r"):
            start -= 1
        if old[: len(old) - kept].endswith("\r") and old[len(old) - kept :].startswith("\n"):
            kept -= 1
        changed = Range(_end_of(old[:start]), _end_of(old[: len(old) - kept]))
        return TextEdit(changed, new[start : len(new) - kept])
