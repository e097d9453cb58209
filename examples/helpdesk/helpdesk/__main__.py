"""A conversation in the terminal. An empty line ends it."""

import argparse
import asyncio

from claude_agent_sdk import ResultMessage

from helpdesk.service import TENANTS, conversation, watch_agents


async def main(tenant: str, development: bool) -> None:
    async with watch_agents(development=development) as live, conversation(live, tenant) as client:
        while question := await asyncio.to_thread(input, "> "):
            await client.query(question)
            async for message in client.receive_response():
                if isinstance(message, ResultMessage):
                    print(message.result)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tenant", choices=TENANTS)
parser.add_argument("--development", action="store_true", help="use a cheaper model")
asyncio.run(main(**vars(parser.parse_args())))
