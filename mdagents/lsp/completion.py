"""What can be typed at the cursor."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from typing import get_args

from lsprotocol.types import CompletionItem, CompletionItemKind, TextEdit

from mdagents.lsp.cursor import Cursor, field_rows
from mdagents.lsp.verdicts import Verdicts
from mdagents.model import host
from mdagents.model.fields import OUR_FIELDS, Fields
from mdagents.parsing.quoting import quote

TRIGGERS = [" ", ",", "[", "(", "/"]
_WORD = r"[\w./:*-]"
_BASE = r"""[^,\[\]"'\0]"""
_CHOICES = {"model": ("inherit", *host.MODEL_ALIASES), "effort": host.EFFORTS, "color": host.COLORS}
_INNER_KEYS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("hooks",): host.HOOK_EVENTS,
    ("permissions",): ("deny",),
}
_TOOL_LISTS = [("tools",), ("disallowedTools",), ("permissions", "deny")]


def _in_type(annotation: object) -> Iterator[str]:
    """The values that a field's type spells out."""
    if annotation is bool:
        yield from ("true", "false")
    for inner in get_args(annotation):
        yield from [inner] if isinstance(inner, str) else _in_type(inner)


def _agents(scan: Verdicts, cursor: Cursor) -> set[str]:
    return {*scan.surroundings(cursor.source).agents, *host.BUILT_IN_AGENTS}


def _servers(scan: Verdicts, cursor: Cursor) -> list[str]:
    return list(scan.surroundings(cursor.source).servers)


def _skills(scan: Verdicts, cursor: Cursor) -> set[str]:
    skills = scan.surroundings(cursor.source).skills
    return {
        *(each.names[0] for each in skills if not each.is_hidden_from_model),
        *host.BUNDLED_SKILLS,
    }


def _tools(scan: Verdicts, cursor: Cursor) -> Iterable[str]:
    if bracket := re.search(r"(\w++)\([^()]*+$", cursor.before):
        return _agents(scan, cursor) if bracket[1] in ("Agent", "Task") else ()
    servers = (f"mcp__{name}" for name in _servers(scan, cursor))
    return {*host.SUBAGENT_TOOLS, *cursor.source.settings.known_tools, *servers}


def _bases(scan: Verdicts, cursor: Cursor) -> Iterator[str]:
    """Its own name is among them only if another file has it too."""
    own = cursor.definition.entry if cursor.definition else None
    for name in scan.index.names():
        if not own or name != own.name or len(scan.index.named(name)) > 1:
            yield name
    folder = os.path.dirname(own.file if own else cursor.buffer.real)
    for real, (listed, *_) in scan.listed.items():
        if listed.reading.parts and real != cursor.buffer.real:
            path = os.path.relpath(listed.path, folder).replace(os.sep, "/")
            yield path if path.startswith("../") else f"./{path}"
    typed, slash, _ = cursor.line[cursor.around(_BASE)[0] : cursor.column].rpartition("/")
    for name in glob.glob("*.md", root_dir=os.path.join(folder, typed)) if slash else ():
        if os.path.realpath(os.path.join(folder, typed, name)) != cursor.buffer.real:
            yield f"{typed}/{name}"


def _values(scan: Verdicts, cursor: Cursor) -> Iterable[str]:
    match cursor.keys:
        case keys if keys in _TOOL_LISTS:
            return _tools(scan, cursor)
        case ("hooks", event, "matcher") if event in host.TOOL_EVENTS:
            return _tools(scan, cursor)
        case ("skills",):
            return _skills(scan, cursor)
        case ("mcpServers",):
            return _servers(scan, cursor)
        case ("extends",):
            return _bases(scan, cursor)
        case ("observer",):
            return _agents(scan, cursor)
        case (field,) if field in Fields.model_fields:
            return _CHOICES.get(field) or _in_type(Fields.model_fields[field].annotation)
    return ()


def _keys(cursor: Cursor) -> dict[str, str | None]:
    """Each with its meaning."""
    if cursor.keys:
        return dict.fromkeys(_INNER_KEYS.get(cursor.keys, ()))
    buffer, source = cursor.buffer, cursor.source
    others = (buffer.lines[row] for row in field_rows(buffer) if row != cursor.row)
    left_out = {line.partition(":")[0] for line in others}
    if source.hosted:  # Claude Code reads such a file by itself, and would ignore these.
        left_out |= OUR_FIELDS
    return {
        name: field.description
        for name, field in Fields.model_fields.items()
        if name in source.dialect.keys and name not in left_out
    }


def _item(path: str) -> str:
    return path if re.fullmatch(r"[\w./ :-]*+", path) and ": " not in path else quote(path)


def completions(scan: Verdicts, cursor: Cursor) -> list[CompletionItem]:
    if cursor.buffer.path.lower().endswith(".json"):
        return []
    if cursor.is_at_key and (keys := _keys(cursor)):
        typed, ending = cursor.range(*cursor.around(r"[\w-]")), "" if cursor.key else ": "
        return [
            CompletionItem(
                key,
                kind=CompletionItemKind.Field,
                documentation=meaning,
                text_edit=TextEdit(typed, key + ending),
            )
            for key, meaning in keys.items()
        ]
    is_base = cursor.keys == ("extends",)
    start, end = cursor.around(_BASE if is_base else _WORD)
    needs_quotes = is_base and not cursor.line[:start].endswith(("'", '"'))
    space = " " if cursor.line[:start].endswith((":", "-")) else ""
    return [
        CompletionItem(
            value,
            kind=CompletionItemKind.Value,
            text_edit=TextEdit(
                cursor.range(start, end), space + (_item(value) if needs_quotes else value)
            ),
        )
        for value in sorted(set(_values(scan, cursor)))
        if value.isprintable()
    ]
