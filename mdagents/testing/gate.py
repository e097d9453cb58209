"""What stands between the guards and the tool.

A hook that denied would race the agent's guards for the reason, since the last to answer gives it.
So this one asks. That loses to a denial, beats an `allow` and every permission mode, and leads to
the permission callback, which refuses once all the guards have spoken.
"""

from dataclasses import dataclass, field
from typing import Any

from claude_agent_sdk import PermissionResultAllow, PermissionResultDeny, ToolPermissionContext


@dataclass
class Gate:
    """Calls are known by their ids."""

    # Those that came as far as the guards, and those that the guards let through.
    reached: set[str | None] = field(default_factory=set)
    passed: set[str | None] = field(default_factory=set)
    # The probe's own calls, which do run, each with its input.
    own: dict[str | None, dict[str, Any]] = field(default_factory=dict)

    async def before_tool(self, event: Any, *_: object) -> Any:
        self.reached.add(event["tool_use_id"])
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}

    async def permission(
        self, tool: str, arguments: dict[str, Any], context: ToolPermissionContext
    ) -> PermissionResultAllow | PermissionResultDeny:
        if context.tool_use_id in self.own:
            return PermissionResultAllow(updated_input=self.own[context.tool_use_id])
        self.passed.add(context.tool_use_id)
        return PermissionResultDeny(message="A probe runs no tool.")
