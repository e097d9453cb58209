"""Schemas of single values. Each pattern reads the same in JavaScript, Python and Rust."""

from collections.abc import Iterable
from typing import Any

from mdagents.model import host
from mdagents.model.tools import ANY_MCP_TOOL
from mdagents.model.values import LARGEST_NUMBER

Schema = dict[str, Any]

NULL: Schema = {"type": "null"}
STRING: Schema = {"type": "string"}
NOT_BLANK: Schema = {"type": "string", "pattern": r"\S"}
# In frontmatter, the loader keeps `12` or `true` as written where it needs text.
SCALAR: Schema = {"type": ["string", "number", "boolean"]}


def any_of(*choices: Schema) -> Schema:
    return {"anyOf": [each for choice in choices for each in choice.get("anyOf", [choice])]}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def offering(known: Iterable[str], otherwise: Schema = STRING) -> Schema:
    """Editors complete from the `enum`, and still take what else is allowed."""
    return any_of({"type": "string", "enum": list(known)}, otherwise)


def set_values(shape: Schema, values: dict[str, Schema]) -> None:
    """Say anew what these keys take. Each keeps its description."""
    for key, value in values.items():
        old = shape["properties"][key]
        shape["properties"][key] = {"description": old["description"], **value}


def whole_number(least: int) -> Schema:
    """As a number or in quotes. In quotes, it is only the count of digits that is bounded."""
    fewest, most = len(str(least)), len(str(LARGEST_NUMBER))
    digits = f"[1-9][0-9]{{{fewest - 1},{most - 1}}}" if least else f"[0-9]{{1,{most}}}"
    number = {"type": "integer", "minimum": least, "maximum": LARGEST_NUMBER}
    return any_of(number, {"type": "string", "pattern": f"^0*{digits}$"})


def names(name: Schema) -> Schema:
    """Text with commas, or a list, in which an empty item counts for nothing."""
    return any_of(name, list_of(any_of(name, NULL)), NULL)


def _in_any_case(words: Iterable[str]) -> Schema:
    spelled = ("".join(f"[{letter.upper()}{letter}]" for letter in word) for word in words)
    return {"type": "string", "pattern": f"^(?:{'|'.join(spelled)})$"}


MODELS = ("inherit", *host.MODEL_ALIASES, *sorted(n for n in host.MODEL_NAMES if "[" in n))
EFFORT = any_of(offering(host.EFFORTS, _in_any_case(host.EFFORTS)), whole_number(0))
# Any other name may be an MCP tool, or be in the `known-tools` setting.
TOOL = offering(sorted(host.SUBAGENT_TOOLS))
DENIED_TOOL = offering([*sorted(host.TOOLS), ANY_MCP_TOOL], STRING | {"not": {"const": "*"}})


def agent_name(*patterns: str) -> Schema:
    """`patterns` are what a dialect asks of a name besides."""
    return NOT_BLANK | {
        "maxLength": host.LONGEST_AGENT_NAME,
        "allOf": [{"pattern": pattern} for pattern in ("^[^-]", *patterns)],
        "not": STRING | {"pattern": r"^__proto__$|[\x00-\x1f\x7f-\x9f]"},
    }
