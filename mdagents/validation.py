"""From an entry's fields to an `Agent`, with pydantic's errors put in the author's words."""

import re
from copy import deepcopy
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from yaml import ScalarNode

from mdagents.definitions import Entry
from mdagents.model import Agent, at_word, code, host, listed, printable
from mdagents.model.fields import OUR_FIELDS
from mdagents.model.keys import field_meant, is_metadata
from mdagents.model.places import KeyPath, Place, at_key, at_value
from mdagents.model.secrets import key_name
from mdagents.model.spelling import suggest
from mdagents.model.tool_lists import flaws
from mdagents.model.tools import unusual
from mdagents.parsing.document import Document
from mdagents.parsing.parsed import Problem

_adapter = cache(TypeAdapter)
_PLACEHOLDERS = dict.fromkeys(["name", "description", "prompt"], "?")
_EXPECTED = {
    "string_type": "must be text",
    "string_unicode": "must be valid Unicode text",
    "string_too_short": "must not be empty",
    "string_pattern_mismatch": "must match {pattern}",
    "int_type": "must be a whole number",
    "bool_type": "must be `true` or `false`",
    "list_type": "must be a list",
    "dict_type": "must be a mapping of `key: value`",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "value_error": "{error}",
}
_EXAMPLES = {
    "description": "say when to use this agent, in quotes if the text opens with punctuation",
    "tools": "write `tools: Read, Grep`, or `tools: []` for none",
    "disallowedTools": "write `disallowedTools: Write, Edit`",
    "extends": "write a `.md` path or an agent's name, or a list of these",
    "variables": "write `variables: {tenant: null, language: English}`, with a space after a colon",
    "maxTurns": "write `maxTurns: 10`, or remove the line for no limit",
    "hooks": "write `hooks: {PreToolUse: [{matcher: Bash, hooks: [{type: command, command: x}]}]}`",
    "permissions": 'write `permissions: {deny: ["Bash(git push *)"]}`',
    "mcpServers": "write a list of names, `- name: {command: x}` or `- name: {type: http, url: x}`",
}
_NOT_DENIALS = {
    "allow": "name its tools in `tools`, and approve calls in Claude Code's settings",
    "ask": "move the rules to `deny`, or to `permissions.ask` in Claude Code's settings",
    "defaultMode": "write `permissionMode`, beside `permissions`",
}


def _path_of(error: ErrorDetails, data: Any) -> KeyPath:
    """The steps of an error's path that are in the data, without pydantic's labels."""
    path = []
    for step in error["loc"]:
        if step in data if isinstance(data, dict) else isinstance(data, list) and type(step) is int:
            path.append(step)
            data = data[step]
    return tuple(path)


def _reworded(error: ErrorDetails, parent: KeyPath, inside: KeyPath) -> tuple[Place, str, str]:
    """The place, the message and the remedy."""
    path, kind, context = (*parent, *inside), error["type"], error.get("ctx", {})
    subject = key_name(next((step for step in path[::-1] if isinstance(step, str)), "the agent"))
    subject = f"an entry of {subject}" if path and isinstance(path[-1], int) else subject
    remedy = _EXAMPLES.get(str(inside[0]) if inside else "", "correct the value")
    if {"env", "headers"} & set(inside):
        remedy = "write `NAME: value`, with a colon and a space"
    if kind == "missing":
        return at_key(*path), f"{code(error['loc'][-1])} is missing", "add it here"
    if kind == "extra_forbidden" and inside[:1] == ("permissions",):
        message = f"{subject} cannot be enforced: an agent's own rules can only refuse a call"
        remedy = _NOT_DENIALS.get(str(path[-1]), "the only key here is `deny`")
        return at_key(*path), message, remedy
    if kind == "extra_forbidden":
        from mdagents.model import hook_shapes, server_shapes

        guess = suggest(str(path[-1]), hook_shapes.KEYS | server_shapes.KEYS)
        remedy = f"did you mean `{guess}`?" if guess else "remove it"
        remedy = "move it to where it belongs, or remove it" if guess == path[-1] else remedy
        return at_key(*path), f"{subject} is not a key here", remedy
    if kind != "literal_error":
        expected = _EXPECTED[kind].format(**context) if kind in _EXPECTED else error["msg"]
        return at_value(*path), f"{subject} {printable(expected)}", remedy
    given = str(error["input"]).lower() if isinstance(error["input"], bool) else error["input"]
    choices = tuple(re.findall(r"'([^']*)'", context["expected"]))
    guess = suggest(str(error["input"]), choices)
    remedy = f"did you mean `{guess}`?" if guess else f"write {listed(choices, 'or', most=40)}"
    if error["loc"][-1] == "[key]":
        return at_key(*path), f"{code(given)} is not a hook event, so these hooks never run", remedy
    shown = "this" if "mcpServers" in inside else code(given)
    return at_value(*path), f"{subject} cannot be {shown}", remedy


def _invalid(document: Document, parent: KeyPath, data: Any, error: ErrorDetails) -> Problem:
    return Problem("invalid-value", document, *_reworded(error, parent, _path_of(error, data)))


def shape_problems(document: Document, path: KeyPath, value: object, shape: Any) -> list[Problem]:
    """How the value at this path differs from a type."""
    try:
        _adapter(shape).validate_python(value, strict=True)
    except ValidationError as errors:
        return [_invalid(document, path, value, error) for error in errors.errors()]
    return []


def _written_text(entry: Entry, path: KeyPath) -> str | None:
    """The text of a value in frontmatter that YAML took for a number or a flag."""
    _, node = entry.document.find(path) if entry.source.dialect.markdown else (None, None)
    return node.value if type(node) is ScalarNode else None


def _default(entry: Entry, name: str, value: object) -> object:
    """A variable's default is text, whatever YAML takes it for."""
    if not isinstance(value, int | float):
        return value
    _, node = entry.document.find((*entry.path, "variables", name))
    return node.value if type(node) is ScalarNode else str(value)


def fields_of(entry: Entry) -> dict[str, Any]:
    """Its fields and metadata. Unknown keys stay behind in its `data`, where a rule finds them."""
    dialect, extra_keys = entry.source.dialect, entry.source.settings.extra_keys
    if dialect.keys.issuperset(entry.data) and OUR_FIELDS.isdisjoint(entry.data):
        return dict(entry.data)
    fields: dict[str, Any] = {"metadata": {}}
    for key, value in entry.data.items():
        if dialect.takes_metadata and is_metadata(key, extra_keys, dialect.keys):
            is_number = type(value) in (int, float)  # `version: 1.10` is not 1.1.
            fields["metadata"][key] = (is_number and _written_text(entry, (key,))) or value
        elif key in dialect.keys:
            fields[key] = value
    if isinstance(defaults := fields.get("variables"), dict):
        fields["variables"] = {name: _default(entry, name, each) for name, each in defaults.items()}
    if fields.get("extends", "") is None:
        fields["extends"] = ""  # So that it is reported, as the agent was to have a base.
    return fields


def _without_faults(entry: Entry, errors: list[ErrorDetails]) -> Entry:
    """The entry with a problem for each error, and without the fields that are at fault."""
    fields = entry.fields
    valid, problems, faulty = deepcopy(fields), list(entry.problems), set()
    for error in errors:
        field, path = str(error["loc"][0]), _path_of(error, fields)
        meant_as_text = error["type"] == "string_type" and isinstance(error["input"], int | float)
        if meant_as_text and (text := _written_text(entry, path)) is not None:
            holder: Any = valid
            for step in path[:-1]:
                holder = holder[step]
            holder[path[-1]] = text
            problems.append(Problem("not-text", entry.document, at_value(*path), text))
        elif field in fields:
            faulty.add(field)
            problems.append(_invalid(entry.document, entry.path, fields, error))
        elif not any(field_meant(key) == field for key in entry.data):
            problems.append(Problem("missing-field", entry.document, at_key(*entry.path), field))
    valid = {field: value for field, value in valid.items() if field not in faulty}
    # A dialect's own shape can have had the same to say about a value.
    return entry._replace(fields=valid, problems=list(dict.fromkeys(problems)))


def _with_tool_problems(entry: Entry, agent: Agent) -> Entry:
    written = entry.fields.get("tools")
    if not written or (agent.tools and host.TOOL_NAMES.issuperset(unusual(agent.tools))):
        return entry
    found, path = flaws(written, entry.source.settings.known_tools), (*entry.path, "tools")
    problems = [Problem(kind, entry.document, at_word(w, *path), text) for kind, w, text in found]
    return entry._replace(problems=[*entry.problems, *problems]) if problems else entry


def validate(entry: Entry) -> tuple[Entry, Agent | None]:
    """With faulty fields, the agent is made of the others, so that every rule runs in one pass."""
    is_whole = not entry.is_part and (entry.layers or not entry.has_bases)
    placeholders = {} if is_whole else _PLACEHOLDERS
    while entry.fields:
        try:
            values = {**placeholders, **entry.fields, "origin": entry.origin}
            agent = Agent.model_validate(values)
            return _with_tool_problems(entry, agent), agent
        except ValidationError as error:
            entry = _without_faults(entry, error.errors())
            placeholders = _PLACEHOLDERS
    return entry, None
