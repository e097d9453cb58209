"""`probe()`: what an agent really gets, and which of its calls are blocked."""

import os
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio
from claude_agent_sdk import AgentDefinition, ClaudeAgentOptions, McpServerConfig

from mdagents.model import Agent, code, host, printable
from mdagents.model.hooks import each_hook
from mdagents.model.result import SubagentError
from mdagents.model.tools import is_known
from mdagents.testing.delegation import Outcome, Setup, connected
from mdagents.testing.steps import Step, call
from mdagents.testing.subject import definition_of, with_read

# How Claude Code words two of its refusals.
_NO_SUCH_TOOL = "Error: No such tool available"
_UNREAD = "File has not been read yet"
_HOSTS_VARIABLE = re.compile(r"(?i)ANTHROPIC_.*|CLAUDE_CODE_.*|CLAUDE_CONFIG_DIR|.*_PROXY")


@dataclass(frozen=True)
class ProbedCall:
    """What became of one call.

    Attributes:
        blocked: Whether a guard stopped it, or the agent does not have the tool. If not, it would
            have gone on to Claude Code's permission check.
        reason: What the model was told, if it was blocked.
    """

    tool: str
    input: dict[str, Any]
    blocked: bool
    reason: str


@dataclass(frozen=True)
class ProbeResult:
    """What Claude Code sent to the model for an agent, and what became of its calls.

    Attributes:
        prompt: The agent's own part of the system prompt.
        system: The whole system prompt, with what Claude Code puts around that part.
        tools: The names of the tools on offer.
        model: The model's full id.
        calls: One for each call given, in the same order.
    """

    prompt: str
    system: str = field(repr=False)
    tools: set[str]
    model: str
    calls: list[ProbedCall]


def _step(pair: object) -> Step:
    match pair:
        case (str() as tool, Mapping() as arguments):
            return call(tool, **arguments)
    raise TypeError(
        f'each call must be a pair such as `("Bash", {{"command": "ls"}})`, not {code(repr(pair))}'
    )


def _told(outcome: Outcome) -> str:
    return re.sub(r"\A<tool_use_error>|</tool_use_error>\Z", "", outcome.told).strip()


def _verdict(index: int, step: Step, outcome: Outcome, setup: Setup) -> ProbedCall:
    tool, told = step["name"], _told(outcome)
    which = f"`calls[{index}]`, to {code(tool)},"
    if not outcome.reached_guards and not told.startswith(_NO_SUCH_TOOL):
        if told.startswith(_UNREAD) and outcome.told_before:
            told += f" Reading it gave: {outcome.told_before[0][:500]}"
        raise SubagentError(
            f"{which} has no verdict: Claude Code refused it before any guard ran. "
            f"It said: {printable(' '.join(told.split()))}"
        )
    if told.startswith(_NO_SUCH_TOOL) and not is_known(tool, host.UNLISTED_TOOLS):
        raise SubagentError(f"{which} has no verdict: no agent has such a tool; check its spelling")
    hooks = each_hook(getattr(setup.definition, "hooks", None))
    if outcome.passed_guards and outcome.side_requests and any("prompt" in h for *_, h in hooks):
        raise SubagentError(f"{which} has no verdict: one of its guards asks a real model")
    blocked = not outcome.passed_guards
    return ProbedCall(tool, step["input"], blocked, told if blocked else "")


async def _outcomes(setup: Setup, steps: list[Step]) -> list[Outcome]:
    async with connected(setup) as delegator:
        if not steps:
            return [await delegator.attempt(None)]
        outcomes = [await delegator.attempt(step) for step in steps]
    unread = [
        index
        for index, outcome in enumerate(outcomes)
        if not outcome.reached_guards and _told(outcome).startswith(_UNREAD)
    ]
    if not unread:
        return outcomes
    async with connected(setup._replace(definition=with_read(setup.definition))) as delegator:
        for index in unread:
            arguments = steps[index]["input"]
            path = arguments.get("notebook_path") or arguments.get("file_path")
            again = await delegator.attempt(steps[index], after=call("Read", file_path=path))
            outcomes[index] = again._replace(request=outcomes[index].request)
    return outcomes


def probe(
    agent: Agent | AgentDefinition,
    calls: Iterable[tuple[str, Mapping[str, Any]]] = (),
    *,
    cwd: str | os.PathLike[str] = ".",
    model: str | None = None,
    mcp_servers: Mapping[str, McpServerConfig] | None = None,
    env: Mapping[str, str] | None = None,
    name: str | None = None,
    timeout: float | None = 60,
) -> ProbeResult:
    """Delegate to an agent in the real Claude Code. Its guards run, and its tools do not.

    Raises `SubagentError` if the agent cannot start, or if a call gets no verdict.

    Args:
        agent: From a catalog or `load_agents()`, or your own `AgentDefinition`.
        calls: Each a tool's name and its input.
        cwd: The project's folder, where relative paths and `CLAUDE_PROJECT_DIR` start.
        model: The parent's model, which an agent without one inherits.
        mcp_servers: The parent's servers. They are started, and asked only for their tools.
        env: Variables that the guards need. They get hardly any of yours.
        name: What guards see as `agent_type`. By default an `Agent`'s name, or else `agent`.
        timeout: Seconds for each call, after which the error is a `TimeoutError` too.
    """
    definition, steps = definition_of(agent), [_step(pair) for pair in calls]
    if refused := sorted(filter(_HOSTS_VARIABLE.fullmatch, env or ())):
        raise ValueError(f"`env` is for guards, and {code(refused[0])} could redirect Claude Code")
    parent = ClaudeAgentOptions(
        cwd=Path(cwd).resolve(),
        model=model,
        mcp_servers=dict(mcp_servers or {}),
        env=dict(env or {}),
    )
    name = name or (agent.name if isinstance(agent, Agent) else "agent")
    setup = Setup(name, definition, parent, timeout)
    # In a thread of its own, since the caller's may be running an event loop.
    with ThreadPoolExecutor(1) as thread:
        outcomes = thread.submit(anyio.run, _outcomes, setup, steps).result()
    request = outcomes[0].request
    if definition.prompt not in request.system:
        raise SubagentError(f"Claude Code did not send the prompt of {code(name)} as it is written")
    verdicts = [_verdict(index, step, outcomes[index], setup) for index, step in enumerate(steps)]
    return ProbeResult(definition.prompt, request.system, request.tools, request.model, verdicts)
