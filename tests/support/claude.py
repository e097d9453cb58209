"""Driving the real Claude Code, the binary inside claude-agent-sdk."""

import asyncio
import os
from pathlib import Path

import claude_agent_sdk
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient

from mdagents.model import host
from mdagents.testing import script

BINARY = Path(claude_agent_sdk.__file__).parent / "_bundled" / "claude"
# The SDK passes the whole environment on, so nothing but these may be in it.
KEPT_VARIABLES = ("PATH", "LANG", "LC_ALL", "TMPDIR", "SYSTEMROOT")


def clear_environment(home):
    """For scripts. Tests get the same from a fixture, which also restores it."""
    kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, HOME=str(home))


async def turn(client, *steps):
    await client.query(script(*steps))
    return [message async for message in client.receive_response()]


def converse(options, *steps):
    async def one_turn():
        async with ClaudeSDKClient(options) as client:
            return await turn(client, *steps)

    return asyncio.run(one_turn())


def listed(options=None):
    """The agents that Claude Code has, but for its built-in ones."""

    async def ask():
        async with ClaudeSDKClient(options or ClaudeAgentOptions()) as client:
            return (await client.get_server_info())["agents"]

    return {a["name"]: a for a in asyncio.run(ask()) if a["name"] not in host.BUILT_IN_AGENTS}
