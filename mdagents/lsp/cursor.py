"""Which field the cursor is in. It goes by indentation, since half-typed YAML does not parse."""

import re
from typing import NamedTuple

from lsprotocol.types import Position, Range

from mdagents.definitions import Definition, Source
from mdagents.lsp.buffers import Buffer
from mdagents.lsp.verdicts import Verdicts
from mdagents.parsing.fences import find_opening

_LEAD = re.compile(r"[ \t]*+(?:-(?:[ \t]++|$))*+")
_KEY = re.compile(r"""(["']?)([\w.-]++)\1[ \t]*+:(?:[ \t]++|$)""")
_FLOW_KEY = re.compile(r"""\{[ \t]*+["']?(\w++)["']?:""")
# Past this, a line is prose or pasted data.
_LONGEST_LINE = 10_000


class Cursor(NamedTuple):
    buffer: Buffer
    row: int
    column: int
    source: Source
    # The agent or part that it is in, if there is one yet.
    definition: Definition | None
    # From the agent's field down to the key whose value it is in. Lists add nothing.
    keys: tuple[str, ...]
    # Where on this line that value starts.
    start: int
    # Whether a key could be typed here, and the one that already is here.
    is_at_key: bool
    key: str | None

    @property
    def line(self) -> str:
        return self.buffer.lines[self.row]

    @property
    def before(self) -> str:
        return self.line[self.start : self.column]

    def around(self, characters: str) -> tuple[int, int]:
        """The start and end of the run of these characters that it touches, without outer space."""
        run = re.compile(f"{characters}*")
        left = next(run.finditer(self.before[::-1]))[0].rstrip()
        right = next(run.finditer(self.line, self.column))[0].partition(" #")[0].rstrip()
        return self.column - len(left), self.column + len(right)

    def range(self, start: int, end: int) -> Range:
        return self.buffer.part_of_line(self.row, start, end)


def field_rows(buffer: Buffer) -> range:
    """Of a Markdown file, the frontmatter, whose closing fence may not be typed yet."""
    lines = buffer.lines
    if not buffer.path.endswith(".md"):
        return range(len(lines))
    text = "\n".join(lines)
    if (opening := find_opening(text)) is None:
        return range(0)
    first = text.count("\n", 0, opening) + 1
    fences = (row for row in range(first, len(lines)) if lines[row].startswith("---"))
    return range(first, next(fences, len(lines)))


def _depth(line: str) -> int:
    """A list's `-` counts as indentation, as the list may stand right under its key."""
    return next(_LEAD.finditer(line)).end()


def _keys_above(lines: list[str], depth: int) -> list[str]:
    keys = []
    for line in reversed(lines):
        if (own := _depth(line)) < depth and (key := _KEY.match(line, own)):
            keys.append(key[2])
            depth = own
    return keys[::-1]


def _own(definitions: list[Definition], keys: list[str]) -> Definition | None:
    inside = (d for d in definitions if list(d.entry.path) == keys[: len(d.entry.path)])
    return next(inside, None)


def cursor_at(scan: Verdicts, buffer: Buffer, position: Position) -> Cursor | None:
    row, rows = position.line, field_rows(buffer)
    if row not in rows or len(line := buffer.lines[row]) > _LONGEST_LINE:
        return None
    if not scan.reads(buffer.real):
        return None
    index = buffer.index(position)
    if re.search(r"(?:^|\s)#", line[:index]):
        return None
    start = min(_depth(line), index)
    keys, key = _keys_above(buffer.lines[rows.start : row], start), _KEY.match(line, start)
    in_value = bool(key and index > line.index(":", start))
    if key and in_value:
        start = min(key.end(), index)
        keys += [key[2], *_FLOW_KEY.findall(line, start, index)]
    definition = _own(scan.definitions_in(buffer.real), keys)
    if not buffer.path.endswith(".md"):
        outer = len(definition.entry.path) if definition else 1
        if len(keys) < outer:
            return None
        keys = keys[outer:]
    source = definition.entry.source if definition else scan.listed[buffer.real][0].source
    written = key[2] if key and not in_value else None
    return Cursor(buffer, row, index, source, definition, tuple(keys), start, not in_value, written)
