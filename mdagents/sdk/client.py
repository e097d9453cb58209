"""A client whose conversation picks up edited agents."""

from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from typing import Any
from uuid import uuid4

import anyio
import claude_agent_sdk as sdk
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient

from mdagents.admission import logger
from mdagents.catalog import Catalog
from mdagents.handover import agent_map
from mdagents.live.view import LiveView
from mdagents.live.watcher import LiveAgents, view_of
from mdagents.model import Agent, code
from mdagents.model.result import SubagentError
from mdagents.sdk import private
from mdagents.sdk.in_force import check_denials_hold
from mdagents.sdk.resumable import require_history, resumable
from mdagents.sdk.session_state import SessionState

_Prompt = str | AsyncIterable[dict[str, Any]]


def _callers_own(
    given: dict[str, sdk.AgentDefinition], live: LiveView
) -> dict[str, sdk.AgentDefinition]:
    """As against unchanged copies of what is being watched, which go on following their files."""
    own = {name: each for name, each in given.items() if not live.has_served(name, asdict(each))}
    watched_files = set(live.catalog.inventory.files)
    for name, each in own.items():
        origin = getattr(each, "origin", None)
        is_from_watched_file = origin and origin.file in watched_files
        if is_from_watched_file and live.is_derived:
            raise ValueError(
                f"{code(name)} in `options.agents` is not as this view has it, and would take its "
                "place; leave it out, or make the options from this view"
            )
        if name in live.hand_over() or is_from_watched_file:
            logger.warning(
                "%s in `options.agents` differs from the watched agent, so edits of the file will "
                "not reach it; make the change in the file, or leave it out of `options.agents`",
                code(name),
            )
    return own


class LiveClient(ClaudeSDKClient):
    """`ClaudeSDKClient`, with the agents of a `watch()`.

    A connected client cannot change its agents. So when they have changed, the next `query()`
    that finds the conversation at rest reconnects with `resume`, which keeps the history.

    Args:
        live: What `watch()` gave, or a view from `derive()`.
        options: The SDK's options. Their own `agents` beat the watched ones.

    Raises:
        ValueError: If Claude Code is told not to save the session, or if `options.agents` has
            another version of a view's agent.
        SubagentError: On connecting, if an agent has denials and hooks are turned off.
    """

    def __init__(
        self, live: LiveAgents | LiveView | Catalog, options: ClaudeAgentOptions | None = None
    ) -> None:
        super().__init__(resumable(options or ClaudeAgentOptions()))
        self._live = view_of(live)
        self._own_agents = _callers_own(self.options.agents or {}, self._live)
        self._state = SessionState(self.options)
        self._connected_with: dict[str, Agent] | None = None
        self._unanswered: list[str] = []
        self._last_noted: sdk.Message | None = None
        self._connections = 0
        self._switched_off: set[str] = set()
        self._swapping = anyio.Lock()
        # There from the start of a reconnection until one succeeds, or the client is closed.
        self._reconnecting: anyio.Event | None = None

    async def connect(self, prompt: _Prompt | None = None) -> None:
        async with self._swapping:
            await self._open(self._when_open(prompt) if isinstance(prompt, AsyncIterable) else None)
        if isinstance(prompt, str):
            await super().query(self._tracked(prompt))

    async def disconnect(self) -> None:
        # The SDK also calls this, to clear up after a connection that failed. And a caller who
        # closes during a reconnection waits for it, or it would leave a process behind.
        if self._swapping.statistics().owner == anyio.get_current_task():
            await super().disconnect()
            return
        with anyio.CancelScope(shield=True):
            async with self._swapping:
                self._end_reconnection()
                await super().disconnect()

    async def query(self, prompt: _Prompt, session_id: str = "default") -> None:
        async with self._swapping:
            if self._reconnecting or self._should_reconnect():
                await self._reconnect()
        await super().query(self._tracked(prompt), session_id)

    def _should_reconnect(self) -> bool:
        if not private.is_connected(self) or self._unanswered:
            return False
        # A new connection gets one request before its budget stops it. This one gets none.
        if private.has_background_agents(self) or self._state.spending.is_over:
            return False
        return self._live.hand_over() is not self._connected_with

    async def _open(self, stream: AsyncIterable[dict[str, Any]] | None = None) -> None:
        """Connect, and put back what the last connection had. It is done wholly or not at all."""
        agents = self._live.hand_over()
        self.options = self._state.options_with({**agent_map(agents), **self._own_agents})
        self._unanswered = []
        await super().connect(stream)
        try:
            if not self._connections:
                settings = await self._answer_to("get_settings", "effective")
                require_history(settings.get("env") or {})
            await check_denials_hold(self, agents.values())
            restored = 0.0
            if self.options.resume or self.options.continue_conversation:
                restored = (await self._answer_to("get_usage", "session")).get("total_cost_usd", 0)
            for server in self._switched_off:
                await super().toggle_mcp_server(server, False)
        except BaseException:
            await super().disconnect()
            raise
        self._state.spending.start_from(restored)
        self._connected_with = agents
        self._connections += 1
        self._end_reconnection()

    async def _answer_to(self, request: str, part: str) -> dict[str, Any]:
        """Empty if this Claude Code does not know the request."""
        try:
            return (await private.ask(self, request)).get(part) or {}
        except SubagentError as error:
            if "Unsupported control request" not in str(error):
                raise
            return {}

    async def _reconnect(self) -> None:
        self._reconnecting = self._reconnecting or anyio.Event()
        await super().disconnect()
        await self._open()

    def _end_reconnection(self) -> None:
        if self._reconnecting:
            self._reconnecting.set()
        self._reconnecting = None

    @asynccontextmanager
    async def _steady_connection(self) -> AsyncIterator[None]:
        """A setting must reach both this connection and the next, so none may begin meanwhile."""
        async with self._swapping:
            if self._reconnecting:
                await self._reconnect()
            yield

    async def _when_open(self, prompt: _Prompt) -> AsyncIterator[dict[str, Any]]:
        async with self._swapping:
            pass
        async for message in self._tracked(prompt):
            yield message

    async def _tracked(self, prompt: _Prompt) -> AsyncIterator[dict[str, Any]]:
        """The prompt's messages, each with an id that the result which answers it will name."""

        def with_id(message: dict[str, Any]) -> dict[str, Any]:
            if message.get("type") == "user":
                message = {**message, "uuid": message.get("uuid") or str(uuid4())}
                self._unanswered.append(message["uuid"])
            return message

        if isinstance(prompt, str):
            content = {"role": "user", "content": prompt}
            yield with_id({"type": "user", "message": content, "parent_tool_use_id": None})
        else:
            async for message in prompt:
                yield with_id(message)

    def _noted(self, message: sdk.Message) -> sdk.Message:
        # The SDK's `receive_response` reads through `receive_messages`, but not always.
        if message is self._last_noted:
            return message
        self._last_noted = message
        self._state.note(message, self._unanswered)
        if isinstance(message, sdk.ConversationResetMessage) and self.options.max_budget_usd:
            # The budget starts again, but this connection was given only what was left of it.
            self._connected_with = None
        if isinstance(message, sdk.ResultMessage):
            # Prompts are taken in order, so any before an answered one are done with too.
            answered = {message.user_message_uuid, *(message.user_message_uuids or ())}
            done = [n for n, uuid in enumerate(self._unanswered, 1) if uuid in answered]
            del self._unanswered[: max(done, default=0 if any(answered) or message.origin else 1)]
        return message

    async def receive_messages(self) -> AsyncIterator[sdk.Message]:
        """As the SDK's, and it goes on across a reconnection, however many tries that takes."""
        connections = None
        while True:
            while self._reconnecting:
                await self._reconnecting.wait()
                if not (self._reconnecting or private.is_connected(self)):
                    return
            if connections == self._connections:
                return
            connections = self._connections
            async for message in super().receive_messages():
                yield self._noted(message)

    async def receive_response(self) -> AsyncIterator[sdk.Message]:
        async with self._swapping:
            if self._reconnecting:
                raise sdk.CLIConnectionError("Reconnecting failed. The next query() tries again.")
        async for message in super().receive_response():
            yield self._noted(message)

    async def interrupt(self, *arguments: Any, **keywords: Any) -> Any:
        """As the SDK's. Between two connections nothing runs, so there is nothing to do."""
        return None if self._reconnecting else await super().interrupt(*arguments, **keywords)

    async def set_model(self, model: str | None = None) -> None:
        async with self._steady_connection():
            await super().set_model(model)
            self._state.keep(model=model)

    async def set_permission_mode(self, mode: sdk.PermissionMode) -> Any:
        async with self._steady_connection():
            response = await super().set_permission_mode(mode)
            self._state.keep_mode(mode, self._unanswered)
            return response

    async def toggle_mcp_server(self, server_name: str, enabled: bool) -> None:
        async with self._steady_connection():
            await super().toggle_mcp_server(server_name, enabled)
            (self._switched_off.discard if enabled else self._switched_off.add)(server_name)
