"""Delegating to one agent in Claude Code, and noting what becomes of each call that it makes."""

import os
import uuid
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, cast

import anyio
from claude_agent_sdk import (
    AgentDefinition,
    ClaudeAgentOptions,
    ClaudeSDKClient,
    ClaudeSDKError,
    HookMatcher,
    Message,
    SystemMessage,
    ToolResultBlock,
    UserMessage,
)

from mdagents.model import code, printable
from mdagents.model.result import SubagentError, SubagentTimeoutError
from mdagents.sdk.in_force import InForce, in_force_for
from mdagents.testing.checkout import temporary_checkout
from mdagents.testing.gate import Gate
from mdagents.testing.requests import Request, text_of
from mdagents.testing.server import ScriptedModel
from mdagents.testing.steps import Step, delegate, script

_PARENT_PROMPT = f"You are the parent of a probe ({uuid.uuid4().hex})."


class Setup(NamedTuple):
    name: str
    definition: AgentDefinition
    # The parent's `cwd`, `model`, `mcp_servers` and `env`.
    parent: ClaudeAgentOptions
    timeout: float | None


class Outcome(NamedTuple):
    """Of one delegation, and of the last call in it."""

    # The agent's first request, and those that came from neither it nor its parent.
    request: Request
    side_requests: list[Request]
    reached_guards: bool
    passed_guards: bool
    # The call's result, as the model was told it.
    told: str
    # Those of the calls before it.
    told_before: list[str]


def _results(messages: list[Message]) -> dict[str, str]:
    contents = (message.content for message in messages if isinstance(message, UserMessage))
    blocks = (block for content in contents for block in content)
    return {
        block.tool_use_id: text_of(block.content or "")
        for block in blocks
        if isinstance(block, ToolResultBlock)
    }


def _with_id(step: Step) -> Step:
    return {**step, "id": f"toolu_{uuid.uuid4().hex}"}


@dataclass
class Delegator:
    setup: Setup
    client: ClaudeSDKClient
    model: ScriptedModel
    gate: Gate

    async def attempt(self, step: Step | None, after: Step | None = None) -> Outcome:
        """A fresh agent tries `step`, which never runs. First it takes `after`, which does."""
        name, seconds = self.setup.name, self.setup.timeout
        steps = [_with_id(each) for each in (after, step) if each]
        delegation = _with_id(delegate(name, *steps))
        self.gate.own = {each["id"]: each["input"] for each in (delegation, *steps[:-1])}
        self.model.requests.clear()
        with anyio.move_on_after(seconds) as waiting:
            await self.client.query(script(delegation))
            messages = [message async for message in self.client.receive_response()]
        if waiting.cancelled_caught:
            with anyio.move_on_after(2):
                await self.client.interrupt()
            raise SubagentTimeoutError(
                f"the probe of {code(name)} timed out after {seconds} seconds"
            )
        self._check_guards_found(messages)
        results = _results(messages)
        requests = [each for each in self.model.requests if _PARENT_PROMPT not in each.system]
        if not requests:
            cause = printable(results.get(delegation["id"], "it gave no reason"))
            raise SubagentError(f"Claude Code did not start the agent {code(name)}: {cause}")
        last = steps[-1]["id"] if steps else ""
        return Outcome(
            requests[0],
            [each for each in requests if each.system != requests[0].system],
            last in self.gate.reached,
            last in self.gate.passed,
            results.get(last, ""),
            [results.get(each["id"], "") for each in steps[:-1]],
        )

    def _check_guards_found(self, messages: list[Message]) -> None:
        """A guard that failed only because the home folder is empty has given no verdict."""
        home = self.model.environment["HOME"] + os.sep
        for message in messages:
            event = message.data if isinstance(message, SystemMessage) else {}
            said = event.get("stderr", "") if event.get("exit_code") else ""
            if home in said and any(s in said.lower() for s in ("not found", "no such file")):
                raise SubagentError(
                    f"a guard needs a file in the home folder, which is empty in a probe "
                    f'({printable(said.strip())}); pass `env={{"HOME": str(Path.home())}}`'
                )


def check_in_force(name: str, description: str, in_force: InForce) -> None:
    if in_force.agents.get(name) != description:
        raise SubagentError(
            f"Claude Code did not load the agent {code(name)} as given; "
            "one of its fields is not valid, or a managed agent has the same name"
        )
    settings = in_force.settings
    if settings.get("disableAllHooks") or settings.get("allowManagedHooksOnly"):
        raise SubagentError("this machine's managed settings turn off the hooks that a probe needs")
    if settings.get("hooks", {}).get("PermissionRequest"):
        raise SubagentError(
            "this machine's managed settings have a `PermissionRequest` hook, "
            "which could start a tool that a probe must not run"
        )


def _environment(model: ScriptedModel, given: dict[str, str]) -> dict[str, str]:
    """Claude Code's own files stay in the temporary home, even if the guards are given another."""
    home = Path(model.environment["HOME"])
    own = {"CLAUDE_CONFIG_DIR": ".claude", "XDG_CACHE_HOME": ".cache", "CLAUDE_CODE_TMPDIR": ""}
    return {**model.environment, **given, **{name: str(home / to) for name, to in own.items()}}


def _worktree_hooks(checkout: str) -> dict[str, list[HookMatcher]]:
    async def create(*_: object) -> Any:
        return {"hookSpecificOutput": {"hookEventName": "WorktreeCreate", "worktreePath": checkout}}

    return {"WorktreeCreate": [HookMatcher(hooks=[create])]}


@asynccontextmanager
async def connected(setup: Setup) -> AsyncIterator[Delegator]:
    gate, definition = Gate(), setup.definition
    complaints: deque[str] = deque(maxlen=3)
    async with AsyncExitStack() as stack:
        model = stack.enter_context(ScriptedModel())
        hooks = {"PreToolUse": [HookMatcher(hooks=[gate.before_tool])]}
        if getattr(definition, "isolation", None) == "worktree":
            checkout = temporary_checkout(Path(setup.parent.cwd or "."), model.environment)
            hooks |= _worktree_hooks(stack.enter_context(checkout))
        options = replace(
            setup.parent,
            agents={setup.name: definition},
            system_prompt=_PARENT_PROMPT,
            env=_environment(model, setup.parent.env),
            setting_sources=[],
            hooks=cast(Any, hooks),
            can_use_tool=gate.permission,
            include_hook_events=True,
            verbatim_prompts=True,
            max_buffer_size=2**27,
            stderr=complaints.append,
        )
        try:
            client = await stack.enter_async_context(ClaudeSDKClient(options))
            check_in_force(setup.name, definition.description, await in_force_for(client))
            yield Delegator(setup, client, model, gate)
        except ClaudeSDKError as error:
            cause = " ".join(complaints) or str(error).partition("\n")[0]
            raise SubagentError(f"Claude Code failed: {printable(cause)}") from error
