"""The definition that a probe hands over: the agent's own, less what would leave a trace."""

from dataclasses import replace
from typing import Any

from claude_agent_sdk import AgentDefinition

from mdagents.handover import agent_map
from mdagents.model import Agent, host
from mdagents.model.result import SubagentError
from mdagents.sdk.running import rechecked


def definition_of(agent: Agent | AgentDefinition) -> AgentDefinition:
    if isinstance(agent, Agent):
        agent = agent_map({agent.name: rechecked(agent)})[agent.name]
    if not isinstance(agent, AgentDefinition):
        raise TypeError(
            f"`agent` is of type {type(agent).__name__}; pass one agent, "
            'such as `scan()["name"]`, `load_agents()["name"]` or an `AgentDefinition`'
        )
    if getattr(agent, "isolation", None) == "remote":
        raise SubagentError("an agent with `isolation: remote` cannot be probed on this machine")
    changes: dict[str, Any] = {"maxTurns": None}
    if hooks := getattr(agent, "hooks", None):
        # Other hooks do work of their own, and one on `PermissionRequest` could start the tool.
        changes["hooks"] = {event: hooks[event] for event in hooks if event == "PreToolUse"}
    if agent.memory in ("project", "local"):
        changes["memory"] = "user"  # Claude Code makes the folder at once.
    if agent.background is True:
        # It runs in the foreground here, where it would have more tools.
        changes["disallowedTools"] = [*(agent.disallowedTools or ()), *host.FOREGROUND_TOOLS]
    return replace(agent, **changes)


def with_read(definition: AgentDefinition) -> AgentDefinition:
    tools = definition.tools
    denied = [tool for tool in definition.disallowedTools or () if tool.split("(")[0] != "Read"]
    return replace(
        definition,
        tools=tools if tools is None or "*" in tools else [*tools, "Read"],
        disallowedTools=denied,
    )
