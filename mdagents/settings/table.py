"""Checking one table of settings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import cache, partial
from typing import Any, NamedTuple

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from mdagents.model import TOP, Span, code, listed
from mdagents.model.settings import Limits, Override, Policy, Table
from mdagents.model.spelling import intended, suggest
from mdagents.model.tools import tool_of
from mdagents.parsing.document import Document
from mdagents.parsing.parsed import Problem
from mdagents.registered import RULES
from mdagents.settings.overrides import placed_overrides

_invalid = partial(Problem, "invalid-setting")


class Layer(NamedTuple):
    """The settings that one file sets, under their names in Python."""

    file: str
    values: dict[str, Any]
    errors: Sequence[Problem]
    warnings: Sequence[Problem] = ()


def _hyphenated(name: str) -> str:
    return name.replace("_", "-")


@cache
def _adapter() -> TypeAdapter[Any]:
    # An adapter takes a config only for a type that has none of its own, hence the `| None`.
    return TypeAdapter(Table | None, config=ConfigDict(extra="forbid", alias_generator=_hyphenated))


def _span_of(document: Document, key: str, start: int | None = None) -> Span:
    table = max(document.text.find("[tool.mdagents"), 0) if start is None else start
    pattern = re.compile(rf"(?<![\w-]){re.escape(key)}(?=\"?[ \t]*+[=\].])")
    return match.span() if (match := pattern.search(document.text, table)) else TOP


def _reworded(document: Document, error: ErrorDetails) -> Problem:
    keys = [step for step in error["loc"] if isinstance(step, str)] or ["tool.mdagents"]
    is_override = keys[0] == "agents" and len(keys) > 2
    key = keys[2] if is_override else keys[-1]
    if error["type"] == "unexpected_keyword_argument":
        shape = Override if is_override else {1: Table, 2: Policy}.get(len(keys), Limits)
        known = tuple(_hyphenated(field.name) for field in fields(shape))
        guess = suggest(key, known)
        detail = f"{code(key)} is not a setting"
        remedy = f"did you mean `{guess}`?" if guess else f"the settings here are {listed(known)}"
    else:
        detail = f"{code(key)} has a wrong value"
        remedy = error["msg"].removeprefix("Value error, ").replace("Input should be", "write")
        remedy = re.sub("dictionary or .*", "table", remedy.replace("valid tuple", "list"))
    return _invalid(document, _span_of(document, key), detail, remedy)


def ignore_remedies(rules: tuple[str, ...]) -> Iterator[str]:
    """What is wrong with ignoring these."""
    for rule in rules:
        if rule not in RULES:
            guess = suggest(rule, tuple(RULES))
            yield f"{code(rule)} is no rule" + (f"; did you mean `{guess}`?" if guess else "")
        elif RULES[rule].verdict.severity == "error":
            yield f"`{rule}` is an error; only warnings and notes can be ignored"


def from_mapping(document: Document, data: Any) -> Layer:
    try:
        table = _adapter().validate_python(data)
    except ValidationError as errors:
        return Layer(document.file, {}, [_reworded(document, error) for error in errors.errors()])
    span = _span_of(document, "ignore")
    remedies = ignore_remedies(table.ignore)
    problems = [_invalid(document, span, "`ignore` has a wrong value", each) for each in remedies]
    values = {name: value for name, value in vars(table).items() if _hyphenated(name) in data}
    if values.pop("agents", None):
        values["overrides"] = placed_overrides(document, table.agents)
    policies = [table.policy, *table.policy.agents.values()] if table.policy else []
    delegating = {
        tool for each in policies for tool in each.tools or () if tool_of(tool) == "Agent"
    }
    span = _span_of(document, "tools")
    warnings = [Problem("policy-allows-delegation", document, span, t) for t in sorted(delegating)]
    return Layer(document.file, values, problems, warnings)


def _tables_of_ours(data: dict[str, Any]) -> list[tuple[str, ...]]:
    """The path of each table that is `tool.mdagents`, or was meant to be."""
    tools = [key for key in data if intended(key, ("tool",)) and isinstance(data[key], dict)]
    paths = [*((key,) for key in data), *((tool, key) for tool in tools for key in data[tool])]
    return [path for path in paths if intended(path[-1].removesuffix("-policy"), ("mdagents",))]


def _nested_by_mistake(data: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Each `tool.mdagents` that is in quotes, or below the heading of another table."""
    for key, value in data.items() if isinstance(data, dict) else ():
        path = (*above, key)
        if path != ("tool", "mdagents") and ".tool.mdagents." in f".{'.'.join(path)}.":
            yield path
        elif path != ("tool", "mdagents"):
            yield from _nested_by_mistake(value, path)


def from_toml(document: Document, *, shared: bool = False) -> Layer | None:
    """A `shared` file belongs to other tools too, and counts only if it has our table."""
    import tomllib

    text = document.text
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if shared and "mdagent" not in re.sub(r"[\0_-]", "", text.lower()):
            return None
        if "\0" in text:
            return Layer(document.file, {}, [Problem("not-utf8", Document(document.file))])
        line = re.search(r"at line (\d+)", str(error))
        span = document.line(int(line[1]) if line else text.rstrip().count("\n") + 1)
        is_glob = re.match(r"\s*+\[.*[*?]", document.written(span))
        remedy = (
            'put the name in quotes, as in `agents."*"`' if is_glob else "correct the syntax here"
        )
        problem = _invalid(document, span, f"not valid TOML: {error}", remedy)
        return Layer(document.file, {}, [problem])
    tables, ours = _tables_of_ours(data), ("tool", "mdagents")
    unread = [path for path in tables if path != ours] + list(_nested_by_mistake(data))
    if ours in tables or shared:  # Settings at the top would be lost.
        unread += [
            (key,)
            for key in data
            if key.replace("-", "_") in vars(Table()) and not (shared and key == "agents")
        ]
    if unread:
        remedy = "write `[tool.mdagents]`, and `[tool.mdagents.policy]` for a policy"
        span, detail = (
            _span_of(document, unread[0][-1], 0),
            f"{code('.'.join(unread[0]))} is not read",
        )
        return Layer(document.file, {}, [_invalid(document, span, detail, remedy)])
    if ours in tables:
        return from_mapping(document, data["tool"]["mdagents"])
    return None if shared else from_mapping(document, data)
