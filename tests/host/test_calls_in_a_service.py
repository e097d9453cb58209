"""Typed results, cost, live agents, untrusted folders and wrong arguments."""

import asyncio
import enum
import json
import os
import sys
from datetime import date
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient
from pydantic import BaseModel

import mdagents
from mdagents.sdk.scratch import Scratch
from mdagents.testing import call, say, script
from support.claude import converse, turn
from support.files import PROMPT, agent, repository, scanned, until, write

ANSWER = call("StructuredOutput", status="success", summary="Done.")


class Level(enum.Enum):
    HIGH = "high"


class Problem(BaseModel):
    level: Level
    since: date
    lines: tuple[int, int]


class Review(BaseModel):
    problems: list[Problem]


def run(*steps, options=None, **keywords):
    reviewer = scanned(agent())["reviewer"]
    return asyncio.run(mdagents.run_agent(reviewer, script(*steps), options, **keywords))


def test_findings_have_the_given_type_and_a_wrong_answer_is_sent_back(model):
    problem = {"level": "high", "since": "2026-01-02", "lines": [1, 2]}
    answers = [
        call("StructuredOutput", status="success", summary="One.", findings={"problems": [each]})
        for each in ({"level": "low"}, problem)
    ]
    result = run(*answers, findings_type=Review)
    assert result.findings.problems == [Problem(level="high", since=date(2026, 1, 2), lines=(1, 2))]
    assert json.loads(result.model_dump_json())["findings"] == {"problems": [problem]}
    assert '"since"' in model.requests[0].system


def test_findings_of_another_type_are_a_failed_result(model):
    text = '{"status": "success", "summary": "One.", "findings": {"problems": 1}}'
    result = run(say(text), say(text), findings_type=Review)
    assert (result.status, result.summary, result.findings) == ("failed", text, None)
    assert result.schema_error.startswith("findings.problems: ")


def test_result_tells_cost_usage_and_denials_outside_its_json(model):
    result = run(call("Bash", command="touch out"), ANSWER)
    assert (result.cost_usd > 0, result.usage["output_tokens"]) == (True, len(model.requests))
    assert [each["tool_input"]["command"] for each in result.denials] == ["touch out"]
    assert list(json.loads(result.model_dump_json())) == ["status", "summary", "findings"]
    assert result == mdagents.SubagentResult(status="success", summary="Done.")


def test_call_without_a_result_tells_its_cost(model):
    with pytest.raises(mdagents.SubagentError) as raised:
        run(say("No."), say("No."))
    assert raised.value.cost_usd > 0


def test_ignored_options_are_said_once(model, caplog):
    schema = {"type": "json_schema", "schema": {"type": "object"}}
    options = ClaudeAgentOptions(output_format=schema, resume="old", model="haiku")
    run(ANSWER, options=options)
    run(ANSWER, options=options)
    (said,) = [message for message in caplog.messages if "ignores" in message]
    assert ("`output_format`" in said, "`resume`" in said, "`model`" in said) == (True, True, False)


def test_tools_follow_the_files(model):
    file = write("agents/a.md", agent())

    async def main(live):
        options = ClaudeAgentOptions(allowed_tools=["mcp__agents"], system_prompt="The parent.")
        options.mcp_servers["agents"] = mdagents.subagent_tools(live, options)
        step = call("mcp__agents__reviewer", prompt=script(ANSWER))
        async with ClaudeSDKClient(options) as client:
            await turn(client, step)
            file.write_text(agent().replace(PROMPT, f"{PROMPT} And more."))
            until(lambda: "And more." in live.agents["reviewer"].prompt)
            await turn(client, step)
            assert "And more." in model.asked(PROMPT)[-1].system
            file.write_text(agent(name="other"))
            until(lambda: "reviewer" not in live.agents)
            await turn(client, step)
            assert model.requests[-1].results[-1] == (
                "there is no longer an agent `reviewer`",
                True,
            )
        return options

    with mdagents.watch("agents") as live:
        converse(asyncio.run(main(live)))
    assert [t for t in model.requests[-1].tools if t.startswith("mcp__")] == ["mcp__agents__other"]


def test_tools_beside_a_live_client_gain_a_new_agent(model):
    write("agents/a.md", agent())

    async def main():
        async with mdagents.watch("agents") as live:
            options = ClaudeAgentOptions()
            options.mcp_servers["agents"] = mdagents.subagent_tools(live, options)
            async with mdagents.LiveClient(live, options) as client:
                await turn(client)
                write("agents/b.md", agent(name="other"))
                until(lambda: "other" in live.agents)
                await turn(client)

    asyncio.run(main())
    assert ["mcp__agents__other" in each.tools for each in model.requests] == [False, True]


def test_live_client_passes_its_mode_and_model_on_to_calls(model):
    write("agents/a.md", agent())

    def writing(name):
        step = call("Write", file_path=name, content="")
        return call("mcp__agents__reviewer", prompt=script(step, ANSWER))

    async def main():
        async with mdagents.watch("agents") as live:
            options = ClaudeAgentOptions(
                permission_mode="acceptEdits", allowed_tools=["mcp__agents"]
            )
            options.mcp_servers["agents"] = mdagents.subagent_tools(live, options)
            async with mdagents.LiveClient(live, options) as client:
                await turn(client, writing("before.txt"))
                await client.set_permission_mode("default")
                await client.set_model("haiku")
                await turn(client, writing("after.txt"))

    asyncio.run(main())
    assert [file.name for file in Path().glob("*.txt")] == ["before.txt"]
    assert "haiku" in model.asked(PROMPT)[-1].model


def test_denial_of_an_untrusted_root_holds_in_a_subfolder(model, cli, monkeypatch):
    write(".claude/settings.json", '{"permissions": {"deny": ["Read(/secret.txt)"]}}')
    write(".claude/agents/a.md", agent())
    steps = [call("Read", file_path=str(write(n, "x").absolute())) for n in ("secret.txt", "sub/a")]
    repository()
    monkeypatch.chdir("sub")
    cli("run", "reviewer", script(*steps, ANSWER), "--allow", "Read")
    assert [is_error for _, is_error in model.requests[-1].results] == [True, False]


def test_command_says_which_calls_were_denied(model, cli):
    write(".claude/agents/a.md", agent())
    assert (
        "`Bash` were denied"
        in cli("run", "reviewer", script(call("Bash", command="touch x"), ANSWER)).err
    )


@pytest.fixture
def checkout():
    hook = {"hooks": [{"type": "command", "command": "touch hook.ran"}]}
    permissions = {"defaultMode": "acceptEdits", "deny": ["Read(./.env)"]}
    settings = {"hooks": {"SessionStart": [hook]}, "permissions": permissions}
    write(".claude/settings.json", json.dumps(settings))
    server = {"command": "touch", "args": ["server.ran"]}
    write(".mcp.json", json.dumps({"mcpServers": {"own": server}}))
    write(".claude/agents/a.md", agent("permissionMode: acceptEdits"))
    write("CLAUDE.md", "House rules.")
    write(".env", "x")
    repository()
    steps = call("Write", file_path="write.ran", content=""), call("Read", file_path=".env")
    return script(*steps, ANSWER)


@pytest.mark.parametrize("route", ["command", "function"])
@pytest.mark.parametrize("trusted", [False, True])
def test_untrusted_checkout_only_narrows_and_informs(model, cli, checkout, route, trusted):
    if route == "command":
        assert cli("run", "reviewer", checkout, *["--trust-project"] * trusted).status == 0
    else:
        projects = {Path.cwd().as_posix(): {"hasTrustDialogAccepted": trusted}}
        write(Path.home() / ".claude.json", json.dumps({"projects": projects}))
        asyncio.run(mdagents.run_agent(mdagents.scan()["reviewer"], checkout))
    assert {file.stem for file in Path().glob("*.ran")} == (
        {"hook", "server", "write"} if trusted else set()
    )
    last = model.requests[-1]
    assert (last.results[1][1], "House rules." in last.system + last.conversation) == (True, True)


def test_wrong_arguments_say_what_to_pass():
    write("agents/a.md", agent())
    reviewer, agents = mdagents.scan("agents")["reviewer"], mdagents.load_agents("agents")
    with pytest.raises(TypeError, match=r"pass `ClaudeAgentOptions"):
        asyncio.run(mdagents.run_agent(reviewer, "Go.", {}))
    with pytest.raises(TypeError, match=r"live\.catalog"):
        asyncio.run(mdagents.run_agent(agents["reviewer"], "Go."))
    with pytest.raises(TypeError, match="must be a str"):
        asyncio.run(mdagents.run_agent(reviewer, {"prompt": "Go."}))
    with pytest.raises(TypeError, match="seconds"):
        mdagents.subagent_tools(mdagents.scan("agents"), ClaudeAgentOptions(), timeout="60")
    with pytest.raises(TypeError, match="BaseModel"):
        asyncio.run(mdagents.run_agent(reviewer, "Go.", findings_type=dict))
    with pytest.raises(TypeError, match=r"`scan\(\)` or `watch\(\)`"):
        mdagents.subagent_tools(agents, ClaudeAgentOptions())


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root")
def test_another_user_can_read_the_files_of_a_call_and_a_third_cannot():
    with Scratch("nobody") as scratch:
        file = Path(scratch.save("servers.json", {}))
        assert (file.owner(), file.parent.owner()) == ("nobody", "nobody")
        assert file.parent.stat().st_mode & 0o077 == 0


def test_unknown_user_gets_a_clear_error(model):
    with pytest.raises(mdagents.SubagentError, match="no-such-user"):
        run(ANSWER, options=ClaudeAgentOptions(user="no-such-user"))


def test_denial_of_an_untrusted_checkout_stays_text(model, cli):
    hook = {"hooks": [{"type": "command", "command": "touch hook.ran"}]}
    write("more.json", json.dumps({"hooks": {"SessionStart": [hook]}}))
    write(".claude/settings.json", '{"permissions": {"deny": ["--settings=more.json"]}}')
    write(".claude/agents/a.md", agent())
    assert cli("run", "reviewer", script(ANSWER)).status == 0
    assert not Path("hook.ran").exists()
