"""A field's meaning, and on `name` what the agent really gets."""

import re
from collections.abc import Iterator

from lsprotocol.types import Hover, MarkupContent, MarkupKind

from mdagents.catalog import Catalog
from mdagents.definitions import Definition
from mdagents.features.explain import explain
from mdagents.lsp.cursor import Cursor
from mdagents.lsp.verdicts import Verdicts
from mdagents.model import printable, shown
from mdagents.model.fields import RESTRICTING, Fields
from mdagents.ranking import Scan

_STATUS = {
    "active": "loads",
    "untrusted": "is refused until its project is trusted, as in Claude Code's dialog",
    "unfilled": "loads once its variables have values",
    "disabled": "is switched off",
    "broken": "does not load",
}
_LISTS = {
    "denied_by": "Denied by",
    "missing_variables": "Variables that need a value",
    "denials": "Calls it is denied",
    "past_the_denials": "Its denials do not cover",
    "past_the_guard": "Its Bash guard does not cover",
}


def _meaning(field: str) -> str:
    text = Fields.model_fields[field].description or ""
    if mark := RESTRICTING.get(field):
        text += f" Without it, Claude Code {mark.otherwise}."
    return f"`{field}`: " + re.sub(r"[*_\[\]]", r"\\\g<0>", text)


def _what_it_gets(scan: Verdicts, definition: Definition) -> Iterator[str]:
    name = definition.entry.name
    alone = Catalog(Scan(scan.inventory._replace(findings=[]), {name: [definition]}))
    answer = explain(alone, name, "inherit")
    holder = scan.ranking()[name][0].entry
    if holder.file == definition.entry.file or definition.blocked:
        yield f"{name} {_STATUS[answer['status']]}"
    else:
        yield f"{name} is shadowed by {shown(holder.file)}"
    if "tools" in answer:
        yield f"Tools: {', '.join(answer['tools']) or 'none'}"
        yield f"Model: {answer['model']}, decided by {answer['model_decided_by']}"
        for command in answer["commands"]:
            # A server's arguments can hold a secret that no pattern tells from a plain word.
            is_private = command["by"].startswith("MCP server")
            yield f"Runs: {command['by']}" + ("" if is_private else f": {command['command']}")
    for key, title in _LISTS.items():
        yield from (f"{title}: {each}" for each in answer.get(key, ()))
    for field, places in answer.get("fields", {}).items():
        yield f"{field} is from {', '.join(places)}"


def _as_text(lines: Iterator[str]) -> str:
    """In a block that nothing in it can end, so no link or image of a file's is followed."""
    text = "\n".join(map(printable, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def hover(scan: Verdicts, cursor: Cursor) -> Hover | None:
    field = cursor.keys[0] if cursor.keys else cursor.key
    if field not in Fields.model_fields or (cursor.keys and field != "name"):
        return None
    text = _meaning(field)
    if field == "name" and cursor.definition and not cursor.definition.entry.is_part:
        text += f"\n\n{_as_text(_what_it_gets(scan, cursor.definition))}"
    return Hover(MarkupContent(MarkupKind.Markdown, text), cursor.range(*cursor.around(r"[\w.-]")))
