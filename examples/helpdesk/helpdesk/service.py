"""Watching the agents, and starting a tenant's conversation."""

from importlib.resources import files

from claude_agent_sdk import ClaudeAgentOptions

from mdagents import LiveAgents, LiveClient, watch

AGENTS = files("helpdesk") / "agents"
TENANTS = {
    "north": {"tenant": "North Shop"},
    "south": {"tenant": "South Shop", "language": "Spanish"},
}


def watch_agents(folder=AGENTS, *, development: bool = False) -> LiveAgents:
    config = [folder / "mdagents.toml"]
    if development:
        config.append(folder / "development.toml")
    return watch(folder, config=config, isolated=True)


def conversation(live: LiveAgents, tenant: str, **options) -> LiveClient:
    view = live.derive(variables=TENANTS[tenant])
    return LiveClient(view, ClaudeAgentOptions(setting_sources=[], **options))
