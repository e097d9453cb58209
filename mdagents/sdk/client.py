"""A client whose conversation picks up edited agents."""

from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import replace
from typing import Any, Protocol

import anyio
from claude_agent_sdk import (
    AgentDefinition,
    ClaudeAgentOptions,
    ClaudeSDKClient,
    Message,
    PermissionMode,
    ResultMessage,
    SystemMessage,
)

from mdagents.sdk.definitions import WholeDefinition


class _Live(Protocol):
    @property
    def agents(self) -> dict[str, AgentDefinition]: ...


class LiveClient(ClaudeSDKClient):
    """`ClaudeSDKClient`, with the agents of a `watch()`.

    A connected client cannot change its agents. So when they have changed, the next `query()`
    that finds the conversation at rest reconnects with `resume`, which keeps the history.
    """

    def __init__(self, live: _Live, options: ClaudeAgentOptions | None = None) -> None:
        super().__init__(options)
        self._live = live
        # Definitions from code beat files. Those that mdagents loaded earlier are out of date.
        self._own_agents = {
            name: agent
            for name, agent in (self.options.agents or {}).items()
            if not isinstance(agent, WholeDefinition) or name not in live.agents
        }
        self._connected_with: dict[str, AgentDefinition] | None = None
        self._session: str | None = None
        self._connections = 0
        self._switched_off: set[str] = set()
        self._swapping = anyio.Lock()

    async def connect(self, prompt: str | AsyncIterable[dict[str, Any]] | None = None) -> None:
        agents = self._live.agents
        self.options = replace(self.options, agents={**agents, **self._own_agents} or None)
        await super().connect(prompt)
        self._connected_with = agents

    async def query(
        self, prompt: str | AsyncIterable[dict[str, Any]], session_id: str = "default"
    ) -> None:
        async with self._swapping:
            link = self._query
            at_rest = link and not (link.unanswered_prompts or link.background_agents_running)
            if at_rest and self._live.agents is not self._connected_with:
                await self._reconnect()
        await super().query(prompt, session_id)

    async def _reconnect(self) -> None:
        self._connections += 1
        await super().disconnect()
        if self._session:
            self.options = replace(
                self.options,
                resume=self._session,
                session_id=None,
                continue_conversation=False,
                fork_session=False,
                resume_session_at=None,
                resume_drops_turn=None,
            )
        await self.connect()
        for server in self._switched_off:
            await super().toggle_mcp_server(server, False)

    def _noted(self, message: Message) -> Message:
        if isinstance(message, ResultMessage):
            self._session = message.session_id
        elif isinstance(message, SystemMessage) and (mode := message.data.get("permissionMode")):
            self.options = replace(self.options, permission_mode=mode)
        return message

    async def receive_messages(self) -> AsyncIterator[Message]:
        """As the SDK's, and it goes on across a reconnection."""
        connections = None
        while True:
            async with self._swapping:
                if connections == self._connections:
                    return
                connections = self._connections
            async for message in super().receive_messages():
                yield self._noted(message)

    async def receive_response(self) -> AsyncIterator[Message]:
        async for message in super().receive_response():
            yield self._noted(message)

    async def set_model(self, model: str | None = None) -> None:
        await super().set_model(model)
        self.options = replace(self.options, model=model)

    async def set_permission_mode(self, mode: PermissionMode) -> Any:
        response = await super().set_permission_mode(mode)
        self.options = replace(self.options, permission_mode=mode)
        return response

    async def toggle_mcp_server(self, server_name: str, enabled: bool) -> None:
        await super().toggle_mcp_server(server_name, enabled)
        (self._switched_off.discard if enabled else self._switched_off.add)(server_name)
