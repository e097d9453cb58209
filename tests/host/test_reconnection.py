"""What a live conversation keeps when it reconnects, and when reconnecting goes wrong."""

import asyncio
import json
import random
import sys
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from uuid import uuid4

import pytest
from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    ClaudeSDKError,
    InMemorySessionStore,
    ResultMessage,
)

import mdagents
from mdagents.sdk.resumable import resumable
from mdagents.testing import call, delegate, say, script
from support import mcp_server
from support.claude import BINARY, turn
from support.files import agent, repository, until, write
from support.platforms import needs_posix

NUMBERS = count(1000)
NOTES = {"notes": {"command": sys.executable, "args": [mcp_server.__file__]}}
SKIP_HISTORY = {"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "1"}


@pytest.fixture
def live(model):
    write("team/a.md", agent(prompt="First."))
    with mdagents.watch("team") as watching:
        yield watching


@pytest.fixture
def flaky():
    """The real binary, but it does not start while there is a file called `fail` or `stall`."""
    lines = ["#!/bin/sh", "[ -e fail ] && exit 1"]
    lines += ["while [ -e stall ]; do touch stalled; sleep 0.01; done", f'exec "{BINARY}" "$@"']
    path = write("claude", "\n".join(lines))
    path.chmod(0o755)
    return path


def run(conversation):
    return asyncio.run(asyncio.wait_for(conversation, 120))


def edit(live):
    prompt = f"Version {next(NUMBERS)}."
    write("team/a.md", agent(prompt=prompt))
    until(lambda: live.catalog["reviewer"].prompt == prompt)
    return prompt


def mode_of(messages):
    return next(m.data["permissionMode"] for m in messages if getattr(m, "subtype", "") == "init")


async def failing_query(client):
    write("fail", "")
    with pytest.raises((ClaudeSDKError, OSError)):
        await client.query(script())
    Path("fail").unlink()


async def cancelled_query(client):
    write("stall", "")
    asking = asyncio.create_task(client.query(script()))
    await asyncio.to_thread(until, Path("stalled").exists)
    asking.cancel()
    Path("stall").unlink()
    with pytest.raises(asyncio.CancelledError):
        await asking
    Path("stalled").unlink()


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("start", ["new", "resumed", "cleared"])
def test_budget_goes_as_far_with_an_edit_each_turn_as_with_none(model, live, stored, start):
    async def main(*, editing):
        options = ClaudeAgentOptions(session_store=InMemorySessionStore() if stored else None)
        async with ClaudeSDKClient(options) as client:
            first = (await turn(client))[-1]
        options.max_budget_usd = 4.5 * first.total_cost_usd
        options.resume = first.session_id if start == "resumed" else None
        model.requests.clear()
        results = []
        async with mdagents.LiveClient(live, options) if editing else ClaudeSDKClient(options) as c:
            for number in range(10 if start == "cleared" else 7):
                if start == "cleared" and number == 3:
                    await c.query("/clear")
                    assert [message async for message in c.receive_response()]
                results.append((await turn(c))[-1])
                if editing and (start != "cleared" or number < 2):
                    edit(live)
        return [(r.subtype, round(r.total_cost_usd, 9)) for r in results], len(model.requests)

    without = run(main(editing=False))
    assert without[0][-1][0] == "error_max_budget_usd"
    assert run(main(editing=True)) == without


@pytest.mark.parametrize(
    "given",
    [{"permission_mode": "acceptEdits"}, {"extra_args": {"permission-mode": "acceptEdits"}}],
)
def test_mode_set_before_an_answer_is_read_outlasts_an_edit(model, live, given):
    async def main():
        async with mdagents.LiveClient(live, ClaudeAgentOptions(**given)) as client:
            await client.query(script())
            await asyncio.to_thread(until, lambda: model.requests)
            await client.set_permission_mode("plan")
            assert mode_of([m async for m in client.receive_response()]) == "acceptEdits"
            edit(live)
            return await turn(client, call("Write", file_path=str(Path("x").resolve()), content=""))

    assert mode_of(run(main())) == "plan"
    assert not Path("x").exists()


def test_flag_that_skips_permissions_becomes_a_mode_that_can_be_left():
    options = resumable(ClaudeAgentOptions(extra_args={"dangerously-skip-permissions": None}))
    assert options.permission_mode == "bypassPermissions"
    assert list(options.extra_args) == ["allow-dangerously-skip-permissions"]


@needs_posix
@pytest.mark.parametrize("mishap", [failing_query, cancelled_query])
def test_next_query_recovers_with_its_reader_and_its_servers_off(model, live, flaky, mishap):
    async def main():
        results = asyncio.Queue()

        async def read(client):
            async for message in client.receive_messages():
                if isinstance(message, ResultMessage):
                    results.put_nowait(message)

        # With a store, Claude Code's own record of the switch goes with each connection.
        store = InMemorySessionStore()
        options = ClaudeAgentOptions(cli_path=flaky, mcp_servers=NOTES, session_store=store)
        async with mdagents.LiveClient(live, options) as client:
            reader = asyncio.create_task(read(client))
            await client.query(script(say("An early answer.")))
            await results.get()
            await client.toggle_mcp_server("notes", False)
            prompt = edit(live)
            await mishap(client)
            with pytest.raises(ClaudeSDKError, match="tries again"):
                await anext(client.receive_response())
            await client.query(script(delegate("reviewer")))
            await results.get()
            assert model.asked(prompt)
            edit(live)
            await mishap(client)
        await reader
        with pytest.raises(ClaudeSDKError, match="Not connected"):
            await client.query(script())

    run(main())
    assert "mcp__notes__read" in model.requests[0].tools
    assert "mcp__notes__read" not in model.requests[-1].tools
    assert "An early answer." in model.requests[-1].conversation


@pytest.mark.parametrize("stored", [False, True])
def test_unnamed_worktree_and_session_id_are_kept(model, live, stored):
    repository()
    flags = {"worktree": None, "session-id": str(uuid4())}
    store = InMemorySessionStore() if stored else None
    options = ClaudeAgentOptions(extra_args=flags, allowed_tools=["Bash"], session_store=store)

    async def main():
        async with mdagents.LiveClient(live, options) as client:
            for name in "abc":
                edit(live)
                result = (await turn(client, call("Bash", command=f"touch {name}.x; ls *.x")))[-1]
                assert result.session_id == flags["session-id"]

    run(main())
    assert model.requests[-1].results[-1][0].split() == ["a.x", "b.x", "c.x"]
    assert len(model.requests[-1].results) == 3
    assert len(list(Path(".claude/worktrees").iterdir())) == 1
    assert flags["worktree"] is None


@pytest.mark.parametrize("place", ["process", "options", "settings"])
def test_session_that_would_not_be_saved_is_refused_at_the_start(live, monkeypatch, place):
    options = ClaudeAgentOptions(env=SKIP_HISTORY if place == "options" else {})
    if place == "process":
        monkeypatch.setenv("CLAUDE_CODE_SKIP_PROMPT_HISTORY", "true")
    if place == "settings":
        options.settings = json.dumps({"env": SKIP_HISTORY})
    with pytest.raises(ValueError, match="SKIP_PROMPT_HISTORY"):
        run(mdagents.LiveClient(live, options).connect())


@pytest.mark.parametrize("way", ["in place", "replace", "options"])
def test_watched_agent_changed_in_code_wins_with_a_warning(model, live, caplog, way):
    agents = live.agents
    if way == "in place":
        agents["reviewer"].prompt = "Mine."
    else:
        agents["reviewer"] = replace(agents["reviewer"], prompt="Mine.")
    if way == "options":
        agents = live.catalog.options(agents=agents).agents

    async def main():
        async with mdagents.LiveClient(live, ClaudeAgentOptions(agents=agents)) as client:
            edit(live)
            await turn(client, delegate("reviewer"))

    run(main())
    assert caplog.text.count("`reviewer` in `options.agents` differs") == 1
    assert model.asked("Mine.")


def test_unchanged_copy_follows_its_file_in_silence_however_old(model, live, caplog):
    copies = [live.agents, live.catalog.options().agents, mdagents.load_agents("team")]
    copies.append({"reviewer": replace(live.agents["reviewer"])})
    prompt = edit(live)

    async def main(agents):
        async with mdagents.LiveClient(live, ClaudeAgentOptions(agents=agents)) as client:
            return client.options.agents["reviewer"].prompt

    assert {run(main(agents)) for agents in copies} == {prompt}
    assert "options.agents" not in caplog.text


@needs_posix
@pytest.mark.parametrize("seed", range(4))
def test_random_run_stays_alive_within_its_budget_and_in_its_mode(model, live, flaky, seed):
    chance, allowed = random.Random(seed), 14
    mode = "acceptEdits"

    async def set_mode(client):
        nonlocal mode
        mode = chance.choice(["plan", "default", "dontAsk", "acceptEdits"])
        await client.set_permission_mode(mode)

    async def cancel_at_any_moment(client):
        with suppress(TimeoutError):
            await asyncio.wait_for(client.query(script()), chance.uniform(0, 0.25))
            assert [message async for message in client.receive_response()]

    async def main():
        async with ClaudeSDKClient() as client:
            price = (await turn(client))[-1].total_cost_usd
        model.requests.clear()
        options = ClaudeAgentOptions(
            cli_path=flaky,
            permission_mode=mode,
            max_budget_usd=(allowed - 0.5) * price,
            session_store=InMemorySessionStore() if seed % 2 else None,
        )
        async with mdagents.LiveClient(live, options) as client:
            result = (await turn(client, say("An early answer.")))[-1]
            while result.subtype == "success":
                if chance.random() < 0.7:
                    edit(live)
                    mishaps = [failing_query, cancelled_query, cancel_at_any_moment, set_mode]
                    await chance.choice(mishaps)(client)
                while chance.random() < 0.3:
                    await set_mode(client)
                expected, before = mode, len(model.requests)
                await client.query(script())
                if before < allowed and chance.random() < 0.4:
                    await asyncio.to_thread(until, lambda n=before: len(model.requests) > n)
                    await set_mode(client)
                messages = [message async for message in client.receive_response()]
                assert mode_of(messages) == expected
                result = messages[-1]
            edit(live)
            assert (await turn(client))[-1].subtype == result.subtype == "error_max_budget_usd"

    run(main())
    assert len(model.requests) == allowed
    assert "An early answer." in model.requests[-1].conversation
