"""The frontmatter of an agent and of a part."""

from mdagents.features.schemas import values
from mdagents.features.schemas.descriptions import describe_keys
from mdagents.features.schemas.generators import ForFrontmatter
from mdagents.features.schemas.values import (
    NOT_BLANK,
    NULL,
    SCALAR,
    STRING,
    Schema,
    any_of,
    list_of,
    names,
    offering,
    set_values,
)
from mdagents.model import host
from mdagents.model.fields import Fields
from mdagents.model.keys import METADATA_KEYS

_METADATA = {"description": "Metadata, with no effect on the agent."}
_SOME_BASE = {"description": "At least one base.", "minItems": 1}
# As `SCALAR`, but said so that editors do not offer `true` and `false` among the known values.
_OTHER_TEXT = any_of(STRING, {"not": {"type": ["array", "object", "null"]}})
# JavaScript's `\w` has only ASCII, so every other character is let through.
_VARIABLE_NAME = r"^(?:[A-Za-z_]|[^\x00-\x7f])(?:[A-Za-z0-9_-]|[^\x00-\x7f])*$"
_RULE_TOOL = r"[^\s(),|]+"
_TAKES_PATTERN = "|".join([*host.SHELL_TOOLS, *host.EDITING_TOOLS])
_DENIAL = offering(
    sorted(host.TOOLS),
    STRING | {"pattern": rf"^(?:{_RULE_TOOL}(?:\(\*\))?|(?:{_TAKES_PATTERN})\(.+\))$"},
)
_CONDITION = SCALAR | {"pattern": rf"^(?:{_RULE_TOOL}(?:\([\s\S]*\))?)?$"}
_URL = STRING | {"pattern": r"^[\x00-\x20]*[A-Za-z][A-Za-z0-9+.\t\n\r-]*:"}


def _hooks() -> Schema:
    """Each event is a key of its own, so that editors offer it."""
    events = {}
    for event in host.HOOK_EVENTS:
        group = "ToolHookGroup" if event in host.TOOL_EVENTS else "HookGroup"
        group = group if event in host.IF_EVENTS else "HookGroupWithoutIf"
        description = {"description": f"The hooks that run on {event}."}
        events[event] = description | list_of({"$ref": f"#/$defs/{group}"})
    return {"type": "object", "properties": events, "additionalProperties": False}


def _refine_hooks(shapes: dict[str, Schema]) -> None:
    for shape in shapes.values():
        if "if" in shape.get("properties", {}):
            set_values(shape, {"if": _CONDITION})
    set_values(shapes["HttpHook"], {"url": _URL})
    group, keys = shapes["HookGroup"], shapes["HookGroup"]["properties"]
    shapes["ToolHookGroup"] = group | {"properties": dict(keys)}
    set_values(shapes["ToolHookGroup"], {"matcher": offering(sorted(host.TOOLS), _OTHER_TEXT)})
    no_condition = {"description": "This event has no tool call to look at.", "const": ""}
    hooks = keys["hooks"] | {"items": keys["hooks"]["items"] | {"properties": {"if": no_condition}}}
    shapes["HookGroupWithoutIf"] = group | {"properties": keys | {"hooks": hooks}}


def _servers(generated: Schema) -> Schema:
    """Unlike other text, a server's name may not be a number."""
    _, inline = generated["anyOf"][0]["items"]["oneOf"]
    return list_of(any_of(NOT_BLANK, inline))


def _fields() -> Schema:
    schema = Fields.model_json_schema(schema_generator=ForFrontmatter)
    shapes, keys = schema["$defs"], schema["properties"]
    describe_keys(shapes)
    _refine_hooks(shapes)
    set_values(shapes["PermissionRules"], {"deny": any_of(_DENIAL, list_of(_DENIAL))})
    variables = {
        "type": "object",
        "propertyNames": {"pattern": _VARIABLE_NAME},
        "additionalProperties": any_of(SCALAR, NULL),
    }
    refined = {
        # A negative number starts with `-`.
        "name": values.agent_name("^[^:]*$") | SCALAR | {"minimum": 0},
        # The two characters `\n` stand for a line break there, and so count as blank.
        "description": NOT_BLANK | SCALAR | {"not": STRING | {"pattern": r"^\s*(?:\\n\s*)+$"}},
        "tools": names(values.TOOL),
        "disallowedTools": names(values.DENIED_TOOL),
        "model": any_of(offering(values.MODELS, _OTHER_TEXT), NULL),
        "effort": any_of(values.EFFORT, NULL),
        "color": any_of(offering(host.COLORS, _OTHER_TEXT), NULL),
        "hooks": any_of(_hooks(), NULL),
        "mcpServers": any_of(_servers(keys["mcpServers"]), NULL),
        "extends": any_of(NOT_BLANK, list_of(NOT_BLANK | SCALAR)),
        "variables": any_of(variables, NULL),
    }
    set_values(schema, refined)
    keys |= dict.fromkeys(sorted(METADATA_KEYS), _METADATA)
    return schema | {"patternProperties": {"^x-": _METADATA}}


def of_agent() -> Schema:
    return _fields() | {
        "title": "Agent",
        "required": ["name"],
        # An heir may get its description from a base.
        "if": {"required": ["extends"], "properties": {"extends": _SOME_BASE}},
        "else": {"required": ["description"]},
    }


def of_part() -> Schema:
    schema = _fields()
    del schema["properties"]["name"], schema["required"]
    description = "The fields of a file that starts with _ and is only there to be extended."
    return schema | {"title": "Part", "description": description, "type": ["object", "null"]}
