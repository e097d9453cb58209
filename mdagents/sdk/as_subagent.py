"""Guards tell a subagent by `agent_id`, which Claude Code leaves out for a main thread."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from claude_agent_sdk import CanUseTool, ClaudeAgentOptions, HookCallback, HookMatcher

from mdagents.model import agent_dir
from mdagents.model.hook_scripts import paths_named
from mdagents.model.hooks import each_hook
from mdagents.parsing import disk


def _callback_told(callback: CanUseTool, agent_id: str) -> CanUseTool:
    async def with_id(tool: str, arguments: dict[str, Any], context: Any) -> Any:
        return await callback(
            tool, arguments, replace(context, agent_id=context.agent_id or agent_id)
        )

    return with_id


def _hooks_told(matcher: HookMatcher, agent_id: str) -> HookMatcher:
    def telling(hook: HookCallback) -> HookCallback:
        async def with_id(event: Any, *rest: Any) -> Any:
            whole: Any = {"agent_id": agent_id, **event}
            return await hook(whole, *rest)

        return with_id

    return replace(matcher, hooks=list(map(telling, matcher.hooks)))


def told(options: ClaudeAgentOptions, agent_id: str) -> ClaudeAgentOptions:
    """With `agent_id` added to what the hooks and the permission callback are given."""
    given, callback = options.hooks or {}, options.can_use_tool
    hooks = {event: [_hooks_told(each, agent_id) for each in given[event]] for event in given}
    return replace(
        options, hooks=hooks, can_use_tool=callback and _callback_told(callback, agent_id)
    )


def _reads_agent_id(line: str, project: Path) -> bool:
    """Whether the command, or a script that it names, has the word."""
    command, folder = agent_dir.as_written(re.sub(r"\$\{?HOME\}?/", "~/", line))
    names = paths_named([agent_dir.expanded(word, folder) for word in command.split()])
    scripts = (disk.text_or_nothing(str(project / os.path.expanduser(name))) for name in names)
    return "agent_id" in line or any("agent_id" in text for text in scripts)


def commands_told(hooks: Any, agent_id: str, project: Path) -> Iterator[dict[str, Any]]:
    """A second copy of each guard that looks for `agent_id`, with that added to its input."""
    for (event, *_), matcher, hook in each_hook(hooks):
        if event != "PreToolUse" or "command" not in hook or hook.get("shell") == "powershell":
            continue
        line, rest = hook["command"], {key: value for key, value in hook.items() if key != "args"}
        if "args" in hook:
            words = (
                w.replace("${CLAUDE_PROJECT_DIR}", str(project)) for w in (line, *hook["args"])
            )
            line = shlex.join(words)
        if _reads_agent_id(line, project):
            adding = shlex.quote(f'1s/^{{/{{"agent_id":{json.dumps(agent_id)},/')
            folder = shlex.quote(project.as_posix())
            command = f"export CLAUDE_PROJECT_DIR={folder}; sed {adding} | (\n{line}\n)"
            yield {"matcher": matcher, "hooks": [{**rest, "command": command}]}
