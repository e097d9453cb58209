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


def _value_span(text: str, key: str, name: Span) -> Span:
    match = re.compile(rf"(?<![\w-]){key}\W?[ \t]*+=[ \t]*+(\[[^\]]*+\]|[^\s,}}]++)").search(
        text, name[1]
    )
    return match.span(1) if match else name


def _placed(document: Document, pattern: str, override: Override) -> PlacedOverride:
    text, name = document.text, _name_span(document.text, pattern)
    fields = tuple(
        (field, value, _value_span(text, setting.replace("_", "-"), name))
        for setting, field in _FIELDS.items()
        if (value := getattr(override, setting)) is not None
    )
    end = max([name[1], *(span[1] for *_, span in fields)])
    first = text.rfind("\n", 0, name[0]) + 1
    # Settings go wherever an agent is pickled, so the rest of the file is left out.
    own = re.sub(r"[^\n]", " ", text[:first]) + text[first:end] + text[end:].partition("\n")[0]
    return PlacedOverride(pattern, override.enabled, fields, document.file, own, name)


def placed_overrides(document: Document, tables: dict[str, Override]) -> list[PlacedOverride]:
    """In the order written, but a name after the globs, so that it wins."""
    patterns = sorted(tables, key=lambda pattern: not re.search(r"[*?[]", pattern))
    return [_placed(document, pattern, tables[pattern]) for pattern in patterns]


def override_findings(settings: Settings) -> Iterator[Finding]:
    source = Source("code", "", map_dialect.DIALECT, settings)
    for override in settings.overrides:
        yield from check(layer_of(override, source)).findings
