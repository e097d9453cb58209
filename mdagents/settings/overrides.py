"""The tables under `agents`: where each is written, and whether an agent could take its values."""

import re
from collections.abc import Iterator

from mdagents.checking import check
from mdagents.compose.overrides import layer_of
from mdagents.definitions import Source
from mdagents.dialects import map as map_dialect
from mdagents.model import TOP, Finding, Settings, Span
from mdagents.model.settings import Override, PlacedOverride
from mdagents.parsing.document import Document

_FIELDS = {
    "model": "model",
    "effort": "effort",
    "max_turns": "maxTurns",
    "disallowed_tools": "disallowedTools",
}


def _name_span(text: str, pattern: str) -> Span:
    """In a table's heading, or else as a key. A policy has its own `agents`."""
    name = rf"""["']?({re.escape(pattern)})["']?[ \t]*+[\].=]"""
    for lead in (r"(?<!policy\.)agents[ \t]*+\.[ \t]*+", r"(?<![\w-])"):
        if match := re.search(lead + name, text):
            return match.span(1)
    return TOP


def _value_span(text: str, setting: str, name: Span) -> Span:
    key = setting.replace("_", "-")
    match = re.compile(rf"(?<![\w-]){key}\W?[ \t]*+=[ \t]*+(\[[^\]]*+\]|[^\s,}}]++)").search(
        text, name[1]
    )
    return match.span(1) if match else name


def _placed(document: Document, pattern: str, override: Override) -> PlacedOverride:
    whole, (start, end) = document.text, _name_span(document.text, pattern)
    given = {key: value for key in _FIELDS if (value := getattr(override, key)) is not None}
    last = max([end, *(_value_span(whole, key, (start, end))[1] for key in given)])
    # Settings go wherever an agent is pickled, so only these lines of the file are kept.
    first, line_end = whole.rfind("\n", 0, start) + 1, whole.find("\n", last)
    above = "\n" * whole.count("\n", 0, first)
    text = above + whole[first : line_end if line_end >= 0 else None]
    name = start - first + len(above), end - first + len(above)
    fields = tuple((_FIELDS[key], v, _value_span(text, key, name)) for key, v in given.items())
    is_glob = bool(re.search(r"[*?[]", pattern))
    return PlacedOverride(pattern, override.enabled, fields, document.file, text, name, is_glob)


def placed_overrides(document: Document, tables: dict[str, Override]) -> list[PlacedOverride]:
    """In the order written, but a name after the globs, so that it wins."""
    placed = (_placed(document, pattern, override) for pattern, override in tables.items())
    return sorted(placed, key=lambda each: not each.is_glob)


def override_findings(settings: Settings) -> Iterator[Finding]:
    source = Source("code", "", map_dialect.DIALECT, settings)
    for override in settings.overrides:
        yield from check(layer_of(override, source)).findings
