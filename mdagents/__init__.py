"""Folders of Markdown agents, checked and handed to the Claude Agent SDK."""

__version__ = "0.1.0"

# Names are imported on first use, so that `import mdagents` and `--help` cost next to nothing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from mdagents.agent import Agent
    from mdagents.catalog import Catalog
    from mdagents.envelope import SubagentTask
    from mdagents.findings import Finding, InvalidAgentsError
    from mdagents.live.changes import Change
    from mdagents.live.watcher import LiveAgents, watch
    from mdagents.loading import load_agents, scan
    from mdagents.planning import plan_task
    from mdagents.result import SubagentError, SubagentResult
    from mdagents.sdk.client import LiveClient
    from mdagents.sdk.running import run_agent
    from mdagents.sdk.server import subagent_tools
else:
    _MODULES = {
        "Agent": "agent",
        "Catalog": "catalog",
        "Change": "live.changes",
        "Finding": "findings",
        "InvalidAgentsError": "findings",
        "LiveAgents": "live.watcher",
        "LiveClient": "sdk.client",
        "SubagentError": "result",
        "SubagentResult": "result",
        "SubagentTask": "envelope",
        "load_agents": "loading",
        "plan_task": "planning",
        "run_agent": "sdk.running",
        "scan": "loading",
        "subagent_tools": "sdk.server",
        "watch": "live.watcher",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'mdagents' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"mdagents.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__all__ = [
    "Agent",
    "Catalog",
    "Change",
    "Finding",
    "InvalidAgentsError",
    "LiveAgents",
    "LiveClient",
    "SubagentError",
    "SubagentResult",
    "SubagentTask",
    "load_agents",
    "plan_task",
    "run_agent",
    "scan",
    "subagent_tools",
    "watch",
]
