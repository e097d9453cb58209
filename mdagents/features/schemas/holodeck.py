"""The part of HoloDeck's `agent.yaml` that mdagents reads."""

from mdagents.dialects.holodeck import HoloDeckAgent
from mdagents.features.schemas import values
from mdagents.features.schemas.generators import ForData
from mdagents.features.schemas.values import NULL, STRING, Schema, any_of, list_of, set_values

# HoloDeck has other keys under `claude`, so only the withdrawn one and the usual slips are named.
_REFUSED_KEYS = ["subagents", "disallowedTools", "disallowed-tools"]


def _agent() -> Schema:
    agent = HoloDeckAgent.model_json_schema(schema_generator=ForData)
    set_values(agent, {"tools": any_of(list_of(values.TOOL), NULL)})
    agent["properties"]["model"]["description"] = "Its model. Left out or null: the parent's."
    agent["oneOf"] = [
        {"required": [key], "properties": {key: agent["properties"][key] | STRING}}
        for key in ("prompt", "prompt_file")
    ]
    return agent


def of_file() -> Schema:
    agents = {
        "description": "The subagents, each under its name.",
        "type": ["object", "null"],
        "propertyNames": values.agent_name(),
        "additionalProperties": {"$ref": "#/$defs/HoloDeckAgent"},
    }
    denied = {
        "description": "Tools to take away from every agent.",
        **any_of(list_of(values.DENIED_TOOL), NULL),
    }
    claude = {
        "description": "The settings for the Claude Agent SDK.",
        "type": ["object", "null"],
        "properties": {"agents": agents, "disallowed_tools": denied},
        "propertyNames": {"not": {"enum": _REFUSED_KEYS}},
    }
    return {
        "title": "HoloDeck agent",
        "description": "The part of HoloDeck's agent.yaml that mdagents reads.",
        "type": "object",
        "properties": {"claude": claude},
        "$defs": {"HoloDeckAgent": _agent()},
    }
