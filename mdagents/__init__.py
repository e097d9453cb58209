"""Folders of Markdown agents, checked and handed to the Claude Agent SDK."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Names are imported on first use, so that `import mdagents` and `--help` cost next to nothing.
_MODULES = {
    "api": "load_agents scan",
    "catalog": "Catalog",
    "features.plan": "plan_task",
    "live.changes": "Change",
    "live.view": "LiveView",
    "live.watcher": "LiveAgents watch",
    "model.agent": "Agent",
    "model.envelope": "SubagentTask",
    "model.findings": "Finding InvalidAgentsError",
    "model.result": "SubagentError SubagentResult",
    "sdk.client": "LiveClient",
    "sdk.running": "run_agent",
    "sdk.server": "subagent_tools",
}

if TYPE_CHECKING:
    from mdagents.api import load_agents as load_agents
    from mdagents.api import scan as scan
    from mdagents.catalog import Catalog as Catalog
    from mdagents.features.plan import plan_task as plan_task
    from mdagents.live.changes import Change as Change
    from mdagents.live.view import LiveView as LiveView
    from mdagents.live.watcher import LiveAgents as LiveAgents
    from mdagents.live.watcher import watch as watch
    from mdagents.model.agent import Agent as Agent
    from mdagents.model.envelope import SubagentTask as SubagentTask
    from mdagents.model.findings import Finding as Finding
    from mdagents.model.findings import InvalidAgentsError as InvalidAgentsError
    from mdagents.model.result import SubagentError as SubagentError
    from mdagents.model.result import SubagentResult as SubagentResult
    from mdagents.sdk.client import LiveClient as LiveClient
    from mdagents.sdk.running import run_agent as run_agent
    from mdagents.sdk.server import subagent_tools as subagent_tools
else:
    __all__ = sorted(" ".join(_MODULES.values()).split())

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names.split():
                return getattr(import_module(f"mdagents.{module}"), name)
        raise AttributeError(f"module 'mdagents' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
