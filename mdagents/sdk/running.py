"""`run_agent()`: one call of one agent, in a conversation of its own."""

from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from inspect import isawaitable
from pathlib import Path
from typing import Any, TypeVar, cast, overload
from weakref import WeakValueDictionary

import anyio
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ClaudeSDKError, Message
from pydantic import BaseModel

from mdagents import folders, pipeline
from mdagents.admission import checked_for_handover, logger
from mdagents.model import Agent, code, host, listed, printable
from mdagents.model.result import SubagentError, SubagentResult, SubagentTimeoutError
from mdagents.sdk import bounds, worktree
from mdagents.sdk.as_subagent import told
from mdagents.sdk.child import Call, child_options, ignored_in
from mdagents.sdk.in_force import InForce, check_denials_hold, in_force_for, skills_of
from mdagents.sdk.parentless import parentless_options
from mdagents.sdk.scratch import Scratch
from mdagents.sdk.skills import preloaded
from mdagents.sdk.transcript import Transcript

OnMessage = Callable[[Message], object]
Model = TypeVar("Model", bound=BaseModel)

# The options whose ignored parts were logged, by `id()`: they cannot be hashed.
_TOLD: WeakValueDictionary[int, ClaudeAgentOptions] = WeakValueDictionary()


@asynccontextmanager
async def _connected(call: Call) -> AsyncIterator[tuple[ClaudeSDKClient, InForce]]:
    """Claude Code is started to say what holds for the parent, and again if that changes things."""
    agent, guess = call.agent, child_options(call)
    async with ClaudeSDKClient(guess) as client:
        parents = await in_force_for(client)
        bounds.check_parent(agent, parents)
        projects = [*folders.project_folders(call.folder), *map(Path, parents.added_folders)]
        additions = list(
            preloaded(agent, await skills_of(client, projects) if agent.skills else [])
        )
        if agent.isolation != "worktree" and child_options(call, parents, additions) == guess:
            yield client, parents
            return
    async with AsyncExitStack() as stack:
        if agent.isolation == "worktree":
            isolated = worktree.connected(call, parents, additions)
            client = await stack.enter_async_context(isolated)
        else:
            options = child_options(call, parents, additions)
            client = await stack.enter_async_context(ClaudeSDKClient(options))
        yield client, await in_force_for(client)


async def _prepare(client: ClaudeSDKClient, call: Call, own: InForce) -> None:
    agent = call.agent
    # A managed file beats any definition given, so there Claude Code's own reading has to do.
    expected = [call.description, agent.description if agent.origin.scope == "managed" else None]
    # With the agent missing, Claude Code would go ahead with every tool, or as a file of that name.
    if own.agents.get(agent.name, "") not in expected:
        raise SubagentError(f"Claude Code did not load the agent {code(agent.name)} as given")
    await check_denials_hold(client, [agent])
    if (wanted := agent.permissionMode) and host.is_looser(own.mode, than=wanted):
        await client.set_permission_mode(cast(Any, "default" if wanted == "manual" else wanted))


async def _converse(call: Call, prompt: str, listeners: list[OnMessage]) -> None:
    async with _connected(call) as (client, own):
        await _prepare(client, call, own)
        await client.query("\n\n".join(filter(None, [call.agent.initialPrompt, prompt])))
        try:
            async for message in client.receive_response():
                for listener in listeners:
                    if isawaitable(handling := listener(message)):
                        await handling
        except BaseException:
            # Ends the commands it has running, and spares the wait for it to finish by itself.
            with anyio.move_on_after(2, shield=True), suppress(Exception):
                await client.interrupt()
            raise


def rechecked(agent: Agent) -> Agent:
    """It may be a changed copy, which no rule has seen."""
    definition = checked_for_handover(pipeline.recheck(agent, agent.origin.settings))
    if definition.valid_agent is None:
        reasons = (f"{f.message}; {f.help}" for f in definition.findings if f.blocking)
        raise SubagentError(f"the agent {code(agent.name)} cannot run: {'. '.join(reasons)}")
    return definition.valid_agent.model_copy(update={"origin": agent.origin})


def check_arguments(options: object, timeout: object) -> None:
    if not isinstance(timeout, int | float | None):
        raise TypeError(f"`timeout` must be a number of seconds, not {type(timeout).__name__}")
    if not isinstance(options, ClaudeAgentOptions):
        raise TypeError(
            f"`options` is of type {type(options).__name__}; pass `ClaudeAgentOptions(...)`, "
            "or `ClaudeAgentOptions(**options)` for a dict"
        )


async def call_agent(
    agent: Agent,
    prompt: str,
    parent: ClaudeAgentOptions,
    result_type: type[SubagentResult[Any]] = SubagentResult,
    timeout: float | None = None,
    on_message: OnMessage | None = None,
) -> SubagentResult[Any]:
    if not isinstance(prompt, str | None):
        raise TypeError(f"`prompt` must be a str, not {type(prompt).__name__}")
    if not prompt or prompt.isspace():
        raise SubagentError("prompt is required")
    agent = rechecked(agent)
    bounds.check_options(agent, parent)
    complaints: deque[str] = deque(maxlen=3)
    transcript = Transcript(agent.name, result_type)
    try:
        with Scratch(parent.user) as scratch, anyio.move_on_after(timeout):
            parent = replace(told(parent, scratch.name), stderr=parent.stderr or complaints.append)
            call = Call(agent, parent, result_type.model_json_schema(), scratch)
            await _converse(call, prompt, [transcript.note, *filter(None, [on_message])])
            return transcript.result()
    except ClaudeSDKError as error:
        cause = " ".join(complaints) or str(error).partition("\n")[0]
        raise SubagentError(f"Claude Code failed: {printable(cause)}") from error
    raise SubagentTimeoutError(f"the agent {code(agent.name)} timed out after {timeout} seconds")


@overload
async def run_agent(
    agent: Agent,
    prompt: str,
    options: ClaudeAgentOptions | None = None,
    *,
    findings_type: None = None,
    timeout: float | None = None,
    on_message: OnMessage | None = None,
) -> SubagentResult: ...


@overload
async def run_agent(
    agent: Agent,
    prompt: str,
    options: ClaudeAgentOptions | None = None,
    *,
    findings_type: type[Model],
    timeout: float | None = None,
    on_message: OnMessage | None = None,
) -> SubagentResult[Model]: ...


async def run_agent(
    agent: Agent,
    prompt: str,
    options: ClaudeAgentOptions | None = None,
    *,
    findings_type: type[BaseModel] | None = None,
    timeout: float | None = None,
    on_message: OnMessage | None = None,
) -> SubagentResult[Any]:
    """Run one agent by itself, with no history. Raises `SubagentError` if there is no result.

    Args:
        agent: From a catalog. A changed copy is checked against the same policy and trust.
        prompt: The whole task.
        options: The parent's. The agent gets no more power than they allow. Without them, the
            current folder's settings apply only if it is trusted.
        findings_type: A pydantic model. The agent is told its schema, and `findings` is one.
        timeout: Seconds, after which the error is a `TimeoutError` too.
        on_message: Called with each of the SDK's messages as it comes.
    """
    if not isinstance(agent, Agent):
        raise TypeError(
            f"`agent` is of type {type(agent).__name__}; pass one from a catalog, "
            'such as `scan()["name"]` or `live.catalog["name"]`'
        )
    is_model = isinstance(findings_type, type) and issubclass(findings_type, BaseModel)
    if findings_type is not None and not is_model:
        raise TypeError("`findings_type` must be a class derived from pydantic's `BaseModel`")
    parent = parentless_options(agent) if options is None else options
    check_arguments(parent, timeout)
    if on_message is not None and not callable(on_message):
        raise TypeError("`on_message` must be a function that takes one message")
    if (ignored := ignored_in(parent)) and id(parent) not in _TOLD:
        _TOLD[id(parent)] = parent
        hint = "; `findings_type=` gives the result a schema" if parent.output_format else ""
        logger.warning("a call ignores the options' %s%s", listed(ignored), hint)
    result_type = cast(Any, SubagentResult)[findings_type] if findings_type else SubagentResult
    return await call_agent(agent, prompt, parent, result_type, timeout, on_message)
