"""`subagent_tools()`: each agent as a tool of an in-process MCP server."""

from collections import Counter
from collections.abc import Collection
from functools import partial
from hashlib import sha256
from typing import Any, cast

from claude_agent_sdk import ClaudeAgentOptions, McpSdkServerConfig

from mdagents.catalog import Catalog
from mdagents.live.view import LiveView
from mdagents.live.watcher import LiveAgents, view_of
from mdagents.model import code
from mdagents.model.result import SubagentError
from mdagents.model.tools import api_name
from mdagents.sdk.child import AGENT_SERVERS, Adjust
from mdagents.sdk.private import changing_server
from mdagents.sdk.running import call_agent, check_arguments

# `mcp__<server>__<tool>` may have 128 characters. This leaves the server's name about half.
_LONGEST_NAME = 64
_PROMPT = {"type": "string", "description": "The whole task. The agent sees nothing else."}
_INPUT = {"type": "object", "properties": {"prompt": _PROMPT}, "required": ["prompt"]}


def tool_names(agents: Collection[str]) -> dict[str, str]:
    """A legal and distinct tool name for each agent. A name that is legal already stays."""
    claims = Counter(map(api_name, agents))
    names = {}
    for agent in agents:
        name = api_name(agent)
        if len(name) > _LONGEST_NAME or (claims[name] > 1 and name != agent):
            name = f"{name[: _LONGEST_NAME - 9]}-{sha256(agent.encode()).hexdigest()[:8]}"
        names[agent] = name
    return names


def subagent_tools(
    catalog: Catalog | LiveAgents | LiveView,
    options: ClaudeAgentOptions,
    *,
    timeout: float | None = None,
) -> McpSdkServerConfig:
    """A server for `ClaudeAgentOptions.mcp_servers`, with one tool for each agent.

    Args:
        catalog: What `scan()` gave, whose broken agents follow its `on_error`. Or what `watch()`
            gave: then each call runs the agent as it is at that moment. Or a view of either.
        options: The parent's, which are read at each call.
        timeout: The most seconds for one call.
    """
    view = view_of(catalog)
    check_arguments(options, timeout)

    def tools() -> list[dict[str, Any]]:
        agents = view.catalog.shared_agents
        return [
            {"name": tool, "description": agents[name].description, "inputSchema": _INPUT}
            for name, tool in tool_names(agents).items()
        ]

    async def call(adjust: Adjust, tool: str, arguments: dict[str, Any]) -> str:
        agents = view.catalog
        names = {called: name for name, called in tool_names(agents).items()}
        if tool not in names:
            raise SubagentError(f"there is no longer an agent {code(tool)}")
        prompt = arguments.get("prompt", "")
        result = await call_agent(agents[names[tool]], prompt, adjust(options), timeout=timeout)
        return result.model_dump_json()

    def make(adjust: Adjust) -> object:
        server = changing_server("agents", tools, partial(call, adjust))
        AGENT_SERVERS[server] = make
        return server

    server = make(lambda unchanged: unchanged)
    # Without `alwaysLoad` the parent would see the tools' names only, and not what each is for.
    config = {"type": "sdk", "name": "agents", "instance": server, "alwaysLoad": True}
    return cast(McpSdkServerConfig, config)
