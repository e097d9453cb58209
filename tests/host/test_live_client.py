import asyncio
from pathlib import Path

import pytest
from claude_agent_sdk import (
    ClaudeAgentOptions,
    PermissionResultAllow,
    PermissionUpdate,
    ResultMessage,
)
from claude_agent_sdk.types import PermissionRuleValue

import mdagents
from mdagents.testing import call, delegate, hang, say, script
from support.claude import turn
from support.files import agent, until, write


@pytest.fixture
def live(model):
    write("team/a.md", agent("tools: Read", prompt="First prompt."))
    with mdagents.watch("team") as watching:
        yield watching


def edit(live):
    write("team/a.md", agent("tools: Grep", prompt="Second prompt."))
    until(lambda: live.agents["reviewer"].tools == ["Grep"])


def test_conversation_picks_up_an_edit_and_keeps_its_history(model, live):
    async def main():
        async with mdagents.LiveClient(live, live.catalog.options()) as client:
            first = await turn(client, delegate("reviewer"), say("An early answer."))
            await client.set_model("haiku")
            await client.set_permission_mode("dontAsk")
            edit(live)
            return first, await turn(client, delegate("reviewer"))

    first, second = asyncio.run(main())
    assert model.asked("First prompt.")[0].tools == {"Read"}
    assert model.asked("Second prompt.")[0].tools == {"Grep"}
    assert "An early answer." in model.requests[-1].conversation
    assert "haiku" in model.requests[-1].model
    assert first[-1].session_id == second[-1].session_id
    assert (
        next(m.data["permissionMode"] for m in second if getattr(m, "subtype", "") == "init")
        == "dontAsk"
    )


def test_slash_command_and_interruption_do_not_hold_an_edit_back(model, live):
    async def main():
        async with mdagents.LiveClient(live) as client:
            await client.query("/context")
            assert [message async for message in client.receive_response()]
            await client.query(script(hang()))
            await asyncio.to_thread(until, lambda: model.requests)
            await client.interrupt()
            assert [message async for message in client.receive_response()]
            edit(live)
            await turn(client, delegate("reviewer"))

    asyncio.run(asyncio.wait_for(main(), 60))
    assert model.asked("Second prompt.")


def test_model_hears_of_a_new_description_and_a_session_denial_lasts(model, live):
    async def deny_reading_from_now(*_):
        rules = [PermissionRuleValue("Read")]
        update = PermissionUpdate("addRules", rules, "deny", destination="session")
        return PermissionResultAllow(updated_permissions=[update])

    async def main():
        options = ClaudeAgentOptions(can_use_tool=deny_reading_from_now)
        async with mdagents.LiveClient(live, options) as client:
            await turn(client, call("Bash", command="touch x"))
            write("team/a.md", agent(description="Audits licences."))
            until(lambda: "licences" in live.agents["reviewer"].description)
            await turn(client, call("Read", file_path=str(Path("team/a.md").absolute())))

    asyncio.run(main())
    assert "reviewer: Audits licences." in model.requests[-1].conversation
    assert model.requests[-1].results[-1][1] is True


def test_budget_does_not_start_again(model, live):
    async def main():
        async with mdagents.LiveClient(live, ClaudeAgentOptions(max_budget_usd=0.0001)) as client:
            steps = [call("Bash", command="true")] * 20
            spent = (await turn(client, *steps))[-1]
            edit(live)
            return spent, (await turn(client, *steps[:1]))[-1]

    assert [result.subtype for result in asyncio.run(main())] == ["error_max_budget_usd"] * 2


def test_callers_own_agents_win_and_old_copies_of_watched_ones_do_not(model, live):
    gone = write("team/b.md", agent(name="gone"))
    until(lambda: "gone" in live.agents)
    agents = live.agents | mdagents.load_agents(write("mine/a.md", agent(prompt="Mine.")))
    gone.unlink()
    until(lambda: "gone" not in live.agents)

    async def main():
        async with mdagents.LiveClient(live, ClaudeAgentOptions(agents=agents)) as client:
            return {name: each.prompt for name, each in client.options.agents.items()}

    assert asyncio.run(main()) == {"reviewer": "Mine."}
    with pytest.raises(ValueError, match="no-session-persistence"):
        mdagents.LiveClient(live, ClaudeAgentOptions(extra_args={"no-session-persistence": None}))


def test_edit_before_the_first_turn_needs_no_history(model, live):
    async def main():
        async with mdagents.LiveClient(live) as client:
            edit(live)
            await turn(client, delegate("reviewer"))

    asyncio.run(main())
    assert model.asked("Second prompt.")


def test_turn_is_never_interrupted_and_a_reader_goes_on(model, live):
    waiting = call("Bash", command="touch begun; until [ -e go ]; do sleep 0.01; done; echo whole")

    async def main():
        results = asyncio.Queue()

        async def read(client):
            async for message in client.receive_messages():
                if isinstance(message, ResultMessage):
                    results.put_nowait(message)

        async with mdagents.LiveClient(live, ClaudeAgentOptions(allowed_tools=["Bash"])) as client:
            reader = asyncio.create_task(read(client))
            await client.query(script(waiting))
            await asyncio.to_thread(until, Path("begun").exists)
            edit(live)
            await client.query(script())
            write("go", "")
            while client._unanswered:
                await results.get()
            await client.query(script(delegate("reviewer"), say("The end.")))
            while (await results.get()).result != "The end.":
                pass
        await reader

    asyncio.run(asyncio.wait_for(main(), 60))
    assert "whole" in model.requests[-1].results[0][0]
    assert model.asked("Second prompt.")
