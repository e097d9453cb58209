"""`mdagents.toml`, and `[tool.mdagents]` in `pyproject.toml`."""

from pydantic import ConfigDict, TypeAdapter

from mdagents.features.schemas import values
from mdagents.features.schemas.generators import ForToml
from mdagents.features.schemas.values import (
    NOT_BLANK,
    STRING,
    Schema,
    list_of,
    offering,
    set_values,
)
from mdagents.model import host
from mdagents.model.settings import Table
from mdagents.model.values import LARGEST_NUMBER
from mdagents.registered import RULES

_OUR_TABLE = {
    "description": "The settings of each tool.",
    "type": "object",
    "properties": {"mdagents": {"description": "Settings for mdagents.", "$ref": "#/$defs/Table"}},
}


def _shapes() -> dict[str, Schema]:
    config = ConfigDict(extra="forbid", alias_generator=lambda name: name.replace("_", "-"))
    # An adapter takes a config only for a type that has none of its own, hence the list.
    adapter = TypeAdapter(list[Table], config=config)
    shapes: dict[str, Schema] = adapter.json_schema(schema_generator=ForToml)["$defs"]
    ignorable = [rule.id for rule in RULES.values() if rule.verdict.severity != "error"]
    preferences = {
        "ignore": list_of(STRING | {"enum": ignorable}),
        "extra-keys": list_of(STRING | {"pattern": "^[^*]*$"}),
    }
    limits = {
        "models": list_of(offering(values.MODELS)),
        "tools": list_of(offering(sorted(host.SUBAGENT_TOOLS), STRING | {"pattern": "^[^(]*$"})),
    }
    override = {
        "model": offering(values.MODELS, NOT_BLANK),
        "effort": values.EFFORT,
        "disallowed-tools": list_of(values.DENIED_TOOL),
    }
    for shape in shapes.values():
        shape["additionalProperties"] = False  # pydantic 2.12 leaves this out for a dataclass.
    set_values(shapes["Table"], preferences)
    set_values(shapes["Policy"], limits)
    set_values(shapes["Limits"], limits)
    set_values(shapes["Override"], override)
    shapes["Override"]["properties"]["max-turns"]["maximum"] = LARGEST_NUMBER
    shapes["Limits"]["description"] = "An exception for one agent. It replaces the limits it sets."
    shapes["Table"]["description"] = "Settings for mdagents."
    return shapes


def _none_at_the_top(keys: list[str]) -> Schema:
    """Beside `[tool.mdagents]` these would be lost, so the loader refuses them."""
    spellings = {"mdagents", *keys, *(key.replace("-", "_") for key in keys)}
    return {"propertyNames": {"not": {"enum": sorted(spellings)}}}


def of_own_file() -> Schema:
    """The settings are at its top, or else all under `[tool.mdagents]`."""
    shapes = _shapes()
    keys = shapes["Table"]["properties"]
    return {
        "title": "mdagents.toml",
        "type": "object",
        "properties": keys | {"tool": _OUR_TABLE | {"required": ["mdagents"]}},
        "if": {"required": ["tool"]},
        "then": _none_at_the_top(list(keys)),
        "else": {"propertyNames": {"enum": list(keys)}},
        "$defs": shapes,
    }


def of_pyproject() -> Schema:
    shapes = _shapes()
    return {
        "title": "[tool.mdagents] in pyproject.toml",
        "type": "object",
        "properties": {"tool": _OUR_TABLE},
        # Other tools have an `agents` table there.
        **_none_at_the_top([key for key in shapes["Table"]["properties"] if key != "agents"]),
        "$defs": shapes,
    }
