"""Agents as tools: `subagent_tools`, `run_agent` and `mdagents run`."""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeAgentOptions, HookMatcher, create_sdk_mcp_server, tool

import mdagents
from mdagents.sdk.server import tool_names
from mdagents.testing import call, fail, hang, say, script
from support import mcp_server
from support.claude import converse
from support.files import FIXTURES, GUARD, PROMPT, agent, git, repository, scanned, until, write

RESULT = {"status": "success", "summary": "All is well.", "findings": {"count": 0}}
ANSWER = call("StructuredOutput", **RESULT)


def run(lines, *steps, **options):
    reviewer = scanned(agent(lines))["reviewer"]
    return asyncio.run(
        mdagents.run_agent(reviewer, script(*steps, ANSWER), ClaudeAgentOptions(**options))
    )


def parent_calls(model, prompt, lines="tools: Read, Grep, Write", **keywords):
    """The tool result that the parent gets."""
    options = ClaudeAgentOptions(
        system_prompt="The parent.", allowed_tools=["mcp__agents"], **keywords
    )
    options.mcp_servers["agents"] = mdagents.subagent_tools(scanned(agent(lines)), options)
    converse(
        options,
        call("Read", file_path="a-secret-of-the-parent"),
        call("mcp__agents__reviewer", prompt=prompt),
    )
    return model.asked("The parent.")[-1].results[-1]


def alive(marker):
    return marker in subprocess.check_output(["ps", "-eww", "-o", "args"], text=True)


def test_parent_calls_a_file_as_a_tool_and_the_child_sees_no_history(model):
    write("CLAUDE.md", "Project instructions.")
    text, is_error = parent_calls(
        model, script(ANSWER), "model: haiku", env={"ENABLE_TOOL_SEARCH": "true"}
    )
    assert (json.JSONDecoder().raw_decode(text)[0], is_error) == (RESULT, False)
    offered = {each["name"]: each for each in model.requests[0].body["tools"]}
    assert offered["mcp__agents__reviewer"]["description"] == "Reviews code."
    (child,) = model.asked(PROMPT)
    assert "haiku" in child.model
    assert "Project instructions." in child.conversation
    assert "a-secret-of-the-parent" not in child.conversation
    assert "The parent." not in child.system
    assert not any("mcp__agents" in name for name in child.tools)


def test_empty_prompt_is_a_tool_error(model):
    assert parent_calls(model, " ") == ("prompt is required", True)


def test_output_that_is_not_json_is_a_tool_error(model):
    text, is_error = parent_calls(model, script(say("Looks fine."), say("Really.")))
    assert (is_error, "is not JSON: Looks fine." in text) == (True, True)


@pytest.mark.parametrize(
    "step", [say('{"status": "great"}'), call("StructuredOutput", status="great")]
)
def test_json_that_breaks_the_schema_is_a_failed_result(model, step):
    text, is_error = parent_calls(model, script(*[step] * 6))
    expected = {"status": "failed", "summary": '{"status": "great"}', "findings": None}
    assert (json.JSONDecoder().raw_decode(text)[0], is_error) == (expected, False)


def test_result_written_as_text_counts(model):
    assert (
        run("", say(f"```json\n{json.dumps(RESULT)}\n```"), say("As I said."), say("")).summary
        == "All is well."
    )


@pytest.mark.parametrize(
    "limit",
    [
        {"disallowed_tools": ["Write", "Grep"]},
        {"tools": ["Read", "Bash"]},
    ],
)
def test_tool_that_the_parent_lacks_is_denied_to_the_child(model, limit):
    parent_calls(model, script(ANSWER), **limit)
    assert model.asked(PROMPT)[0].tools == {"Read", "StructuredOutput"}


def test_denial_in_the_parents_settings_holds_for_the_child(model):
    run("tools: Read, Grep", settings='{"permissions": {"deny": ["Grep"]}}')
    assert model.requests[-1].tools == {"Read", "StructuredOutput"}
    write(".claude/settings.json", '{"permissions": {"deny": ["Agent(reviewer)"]}}')
    with pytest.raises(mdagents.SubagentError, match="deny"):
        run("")


@pytest.mark.parametrize("where", ["options", "settings.json", "settings.local.json"])
def test_worktree_does_not_escape_a_relative_denial_or_lose_instructions(model, where):
    write("sub/CLAUDE.md", "Instructions below the root.")
    repository()
    secret, rules = write("sub/.env", "x"), ["Read(./.env)"]
    write(f"sub/.claude/{where}", json.dumps({"permissions": {"deny": rules}}))
    steps = [call("Read", file_path=str(file)) for file in (secret, secret.with_name("CLAUDE.md"))]
    limits = {"allowed_tools": ["Read"], "disallowed_tools": rules * (where == "options")}
    run("isolation: worktree", *steps, cwd="sub", **limits)
    assert [is_error for _, is_error in model.requests[-1].results] == [True, False]
    assert "Instructions below the root." in model.requests[0].system


def test_naming_a_parents_server_does_not_widen_the_tools(model):
    server = {"command": sys.executable, "args": [mcp_server.__file__], "alwaysLoad": True}
    run("tools: mcp__db__read\nmcpServers: [db]", mcp_servers={"db": server})
    assert model.requests[-1].tools == {"mcp__db__read", "StructuredOutput"}


def test_failure_to_start_says_why(model):
    with pytest.raises(mdagents.SubagentError, match="no-such-flag"):
        run("", extra_args={"no-such-flag": None})


def test_terminating_the_command_ends_the_agent(model):
    write(".claude/agents/a.md", agent(name="is-terminated"))
    command = [sys.executable, "-m", "mdagents", "run", "is-terminated", script(hang())]
    with subprocess.Popen(command) as process:
        until(lambda: model.requests, 30)
        process.terminate()
    assert (process.returncode, alive("is-terminated")) == (130, False)


@pytest.mark.parametrize(
    ("own", "parents", "writes"),
    [
        ("acceptEdits", None, False),
        ("bypassPermissions", "default", False),
        ("acceptEdits", "acceptEdits", True),
        ("plan", "acceptEdits", False),
        ("default", "acceptEdits", False),
    ],
)
def test_permission_mode_is_the_narrower_one(model, own, parents, writes):
    step = call("Write", file_path=str(Path("out").absolute()), content="x")
    run(f"permissionMode: {own}", step, permission_mode=parents)
    assert Path("out").exists() is writes


def test_hooks_of_the_agent_and_of_the_parent_both_guard(model):
    async def no_reading(*_):
        return {"decision": "block", "reason": "Not yours."}

    steps = call("Bash", command="touch out"), call("Read", file_path=str(write("in", "x")))
    hooks = {"PreToolUse": [HookMatcher("Read", [no_reading])]}
    run(GUARD.format("exit 2"), *steps, allowed_tools=["Bash"], hooks=hooks)
    assert [is_error for _, is_error in model.requests[-1].results] == [True, True]
    assert not Path("out").exists()


def test_turn_limit_holds(model):
    with pytest.raises(mdagents.SubagentError, match="turn limit"):
        run("maxTurns: 2", *[call("Bash", command="true")] * 5)
    assert len(model.requests) == 2


def test_worktree_is_kept_only_if_it_holds_work(model, caplog):
    repository()
    run("isolation: worktree")
    assert (git("worktree", "list").count("\n"), git("branch").count("\n")) == (1, 1)
    run("isolation: worktree", call("Bash", command="touch out"), allowed_tools=["Bash"])
    (out,) = Path().glob("**/out")
    assert str(out.parent) in caplog.text
    assert out.parent != Path()


def test_fields_that_the_host_ignores_on_the_main_thread_arrive(model):
    @tool("ping", "Ping.", {})
    async def ping(_):
        return {"content": [{"type": "text", "text": "pong"}]}

    write(".claude/skills/style/SKILL.md", "---\nname: style\ndescription: d\n---\nHouse style.")
    server = (
        f"mcpServers: [{{notes: {{command: {sys.executable}, args: [{mcp_server.__file__}]}}}}]"
    )
    lines = f"tools: mcp__own\neffort: low\nskills: style\ninitialPrompt: Begin.\n{server}"
    own = {"own": create_sdk_mcp_server("own", tools=[ping])}
    run(lines, call("mcp__own__ping"), mcp_servers=own, allowed_tools=["mcp__own"])
    request = model.requests[-1]
    assert request.tools == {
        "StructuredOutput",
        "mcp__own__ping",
        "mcp__notes__read",
        "mcp__notes__write",
    }
    assert (request.body["output_config"]["effort"], request.results[0][0][:4]) == ("low", "pong")
    assert "House style." in request.system
    assert "Begin." in request.conversation


def test_trace_context_and_folder_are_the_parents(model, monkeypatch):
    trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
    monkeypatch.setenv("TRACEPARENT", trace)
    write("elsewhere/x", "")
    run(
        "hooks: {Stop: [{hooks: [{type: command, command: 'echo $TRACEPARENT > seen'}]}]}",
        cwd="elsewhere",
    )
    assert trace[3:35] in Path("elsewhere/seen").read_text()


def test_prompt_cannot_read_a_file_by_mentioning_it(model):
    reviewer = scanned(agent("tools: []"))["reviewer"]
    asyncio.run(
        mdagents.run_agent(reviewer, f"@{write('private.txt', 'Not for agents.')} {script(ANSWER)}")
    )
    assert "Not for agents." not in model.requests[-1].conversation


def test_references_are_within_reach_and_nothing_beside_them(model):
    (checker,) = mdagents.scan(FIXTURES / "workshop", dialect="workshop").values()
    files = FIXTURES / "workshop/references/kinds.md", FIXTURES / "README.md"
    asyncio.run(
        mdagents.run_agent(
            checker, script(*(call("Read", file_path=str(f)) for f in files), ANSWER)
        )
    )
    assert str(FIXTURES / "workshop") in model.requests[-1].system
    assert [is_error for _, is_error in model.requests[-1].results] == [False, True]


def test_calls_run_side_by_side(model):
    reviewer = scanned(agent())["reviewer"]

    def meeting(me, other):
        wait = call("Bash", command=f"touch {me}; until [ -e {other} ]; do sleep 0.01; done")
        prompt = script(wait, call("StructuredOutput", status="success", summary=me))
        return mdagents.run_agent(
            reviewer, prompt, ClaudeAgentOptions(allowed_tools=["Bash"]), timeout=60
        )

    async def main():
        return await asyncio.gather(meeting("a", "b"), meeting("b", "a"))

    assert [result.summary for result in asyncio.run(main())] == ["a", "b"]


def test_timeout_leaves_no_process(model):
    slow = scanned(agent(name="never-answers"))["never-answers"]
    with pytest.raises(TimeoutError, match="timed out"):
        asyncio.run(mdagents.run_agent(slow, script(hang()), timeout=2))
    assert not alive("never-answers")


def test_cancelling_leaves_no_process_and_no_command(model):
    slow = scanned(agent(name="is-cancelled"))["is-cancelled"]
    prompt = script(call("Bash", command="sleep 61.234; echo"))

    async def main():
        task = asyncio.create_task(
            mdagents.run_agent(slow, prompt, ClaudeAgentOptions(allowed_tools=["Bash"]))
        )
        await asyncio.to_thread(until, lambda: alive("\nsleep 61.234"), 30)
        assert alive("is-cancelled")
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled()

    asyncio.run(main())
    assert not alive("is-cancelled")
    until(lambda: not alive("sleep 61.234"))


def test_untrusted_or_denied_agent_is_not_run(model):
    write(".claude/agents/a.md", agent(GUARD.format("x")))
    with pytest.raises(mdagents.SubagentError, match="not trusted"):
        asyncio.run(mdagents.run_agent(mdagents.scan()["reviewer"], "Go."))
    with pytest.raises(mdagents.SubagentError, match="deny"):
        run("", disallowed_tools=["Agent(reviewer)"])
    assert model.requests == []


def test_agent_that_the_host_dropped_is_not_run_with_every_tool(model, monkeypatch):
    # As when a newer Claude Code refuses a value that our checks let through.
    monkeypatch.setattr("mdagents.sdk.running.rechecked", lambda unchecked: unchecked)
    write(".claude/agents/a.md", agent())
    dropped = scanned(agent("tools: []"))["reviewer"].model_copy(update={"effort": "High"})
    with pytest.raises(mdagents.SubagentError, match="did not load"):
        asyncio.run(mdagents.run_agent(dropped, "Go."))
    assert model.requests == []


def test_tool_names_are_legal_and_distinct():
    agents = ["a.b", "a_b", "a:b", "c.d", "审查", "测试", "x" * 200, "x" * 201]
    names = tool_names(agents)
    assert (names["a_b"], names["c.d"], len(set(names.values()))) == ("a_b", "c_d", len(agents))
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in names.values())


def test_command_prints_the_result_or_one_clear_message(model, cli, monkeypatch):
    write(".claude/agents/a.md", agent("permissionMode: manual"))
    write(".claude/agents/b.md", agent("readonly: true", name="broken"))
    status, out, _ = cli("run", "reviewer", script(ANSWER))
    assert (status, json.loads(out)) == (0, RESULT)
    status, _, err = cli("run", "reviewer", script(fail(500, "Overloaded")))
    assert (status, err.count("\n"), "Overloaded" in err) == (1, 1, True)
    assert (cli("run", "broken", "Go.").status, cli("run", "reviewr", "Go.").status) == (1, 2)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    status, _, err = cli("run", "reviewer", "Go.")
    assert (status, err.count("\n"), "ANTHROPIC_API_KEY" in err) == (1, 1, True)
