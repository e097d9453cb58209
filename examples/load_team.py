"""Hand a folder of agents to the real Claude Code. No prompt is sent, so no API key is needed."""

import asyncio
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient

from mdagents import load_agents


async def main() -> None:
    agents = load_agents(Path(__file__).parents[1] / "fixtures" / "team")
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    options = ClaudeAgentOptions(agents=agents, setting_sources=[], env=quiet)
    async with ClaudeSDKClient(options) as client:
        info = await client.get_server_info() or {}
    for agent in info["agents"]:
        if agent["name"] in agents:
            print(f"Claude Code has {agent['name']}: {agent['description']}")


asyncio.run(main())
