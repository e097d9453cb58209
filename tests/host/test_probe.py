"""`probe()` says what an agent gets and which calls are blocked, and runs no tool."""

import asyncio
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from claude_agent_sdk import AgentDefinition, ClaudeAgentOptions, create_sdk_mcp_server, tool

import mdagents
from mdagents import SubagentError
from mdagents.handover import WholeDefinition
from mdagents.model import host
from mdagents.sdk.in_force import InForce
from mdagents.testing import call, delegate, delegation, probe
from mdagents.testing.delegation import check_in_force
from support import mcp_server
from support.claude import converse
from support.files import FIXTURES, GUARD, PROMPT, agent, repository, scanned, trust, write

PUSH, LIST = ("Bash", {"command": "git push origin"}), ("Bash", {"command": "ls"})
TOUCH = "Bash", {"command": "touch ran"}
CELL = {"id": "c", "cell_type": "code", "source": "1", "metadata": {}, "outputs": []}
NOTEBOOK = json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def defined(**fields):
    return WholeDefinition(description="Reviews code.", prompt=PROMPT, **fields)


def hook(command, event="PreToolUse", **fields):
    return {event: [{"hooks": [{"type": "command", "command": command, **fields}]}]}


def answering(event="PreToolUse", **output):
    return f"echo '{json.dumps({'hookSpecificOutput': {'hookEventName': event, **output}})}'"


def denying(*rules):
    hooks = [{"type": "command", "if": rule, "command": f"exit 2 # {rule}"} for rule in rules]
    return {"PreToolUse": [{"hooks": hooks}]}


def changes_in(folder):
    return [
        ("Edit", {"file_path": f"{folder}/a.py", "old_string": "old", "new_string": "new"}),
        ("Write", {"file_path": f"{folder}/a.py", "content": "new"}),
        ("Write", {"file_path": f"{folder}/new.py", "content": "new"}),
        ("NotebookEdit", {"notebook_path": f"{folder}/a.ipynb", "cell_id": "c", "new_source": "2"}),
    ]


def blocked(result):
    return [each.blocked for each in result.calls]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def sources():
    for folder in ("migrations", "src"):
        write(f"{folder}/a.py", "old")
        write(f"{folder}/a.ipynb", NOTEBOOK)


@pytest.mark.parametrize("load", [mdagents.scan, mdagents.load_agents])
def test_probe_reports_prompt_tools_model_and_verdicts(load):
    tester = load(FIXTURES / "team")["tester"]
    result = probe(tester, calls=[PUSH, LIST, ("Write", {"file_path": "a", "content": ""})])
    assert (result.prompt, result.tools) == (tester.prompt, {"Bash", "Read"})
    assert f"\n{tester.prompt}\n\n" in result.system
    assert "haiku" in result.model
    push, listing, writing = result.calls
    assert (push.tool, push.input, blocked(result)) == (*PUSH, [True, False, True])
    assert push.reason.endswith("The tester does not push.")
    assert (listing.reason, "No such tool" in writing.reason) == ("", True)


def test_plain_definition_inherits_the_parents_model():
    result = probe(AgentDefinition("Reviews code.", PROMPT, tools=["Read"]), model="haiku")
    assert (result.tools, "haiku" in result.model, result.calls) == ({"Read"}, True, [])


def test_agent_has_the_tools_of_an_ordinary_delegation(model):
    converse(ClaudeAgentOptions(agents={"a": defined()}), delegate("a"))
    assert probe(defined()).tools == model.asked(PROMPT)[0].tools


def test_plugins_agent_is_probed_under_its_full_name():
    write("kit/.claude-plugin/plugin.json", '{"name": "kit"}')
    write("kit/agents/reviewer.md", agent("tools: Read"))
    assert probe(mdagents.scan("kit")["kit:reviewer"]).tools == {"Read"}


def test_guard_sees_the_name_the_folder_and_the_given_variables(home):
    folder = write(home / "other/file", "").parent
    guard = hook('cat >&2; echo "$CLAUDE_PROJECT_DIR $STAGE" >&2; exit 2')
    result = probe(defined(hooks=guard), [LIST], cwd=folder, name="kit:a", env={"STAGE": "live"})
    assert '"agent_type":"kit:a"' in result.calls[0].reason
    assert result.calls[0].reason.endswith(f"{folder} live")


def test_probe_works_inside_an_event_loop():
    async def test():
        return probe(defined(tools=["Read"]), [LIST])

    assert blocked(asyncio.run(test())) == [True]


def test_probes_run_side_by_side_and_leave_the_environment_alone():
    before, tools = dict(os.environ), ["Read", "Bash", "Write"]
    with ThreadPoolExecutor() as threads:
        results = threads.map(lambda name: probe(defined(tools=[name]), [LIST]), tools)
        assert [blocked(result) for result in results] == [[True], [False], [True]]
    assert dict(os.environ) == before


def test_agent_with_one_turn_gets_a_verdict_for_every_call():
    reviewer = defined(maxTurns=1, hooks=denying("Bash(git push *)"))
    assert blocked(probe(reviewer, [PUSH, LIST] * 2 + [PUSH])) == [True, False] * 2 + [True]


def test_untrusted_projects_guard_does_not_run_until_it_is_trusted():
    write(".claude/agents/reviewer.md", agent(GUARD.format("touch guarded")))
    with pytest.raises(SubagentError, match="trust"):
        probe(mdagents.scan()["reviewer"], [LIST])
    assert not Path("guarded").exists()
    trust(".")
    probe(mdagents.scan()["reviewer"], [LIST])
    assert Path("guarded").exists()


@pytest.mark.parametrize(
    "command",
    [
        "exit 2",
        "sleep 0.2; exit 2",
        "exit 1",
        answering(permissionDecision="deny"),
        answering(permissionDecision="allow"),
        answering(permissionDecision="defer"),
        """echo '{"decision": "block"}'""",
        """echo '{"continue": false}'""",
    ],
)
def test_verdict_is_what_happens_in_an_ordinary_delegation(model, command):
    reviewer = defined(hooks=hook(command))
    result = probe(reviewer, [TOUCH])
    assert not Path("ran").exists()
    options = ClaudeAgentOptions(agents={"a": reviewer}, allowed_tools=["Bash"])
    converse(options, delegate("a", call("Bash", command="touch ran")))
    assert blocked(result) == [not Path("ran").exists()]


def test_guard_that_is_missing_blocks_the_call():
    assert blocked(probe(scanned(agent(GUARD.format("./gone.sh")))["reviewer"], [LIST])) == [True]


@pytest.mark.parametrize("fields", [{}, {"tools": ["Edit", "Write", "NotebookEdit"]}])
def test_changes_to_unread_files_reach_the_guards(sources, home, fields):
    rules = (f"{name}(migrations/**)" for name in ("Edit", "Write", "NotebookEdit"))
    before = contents(home)
    reviewer = defined(hooks=denying(*rules), **fields)
    result = probe(reviewer, changes_in("migrations") + changes_in("src"))
    assert blocked(result) == [True] * 4 + [False] * 4
    assert (contents(home), "Read" in result.tools) == (before, not fields)


def test_rule_for_edit_covers_no_other_tool(sources):
    result = probe(defined(hooks=denying("Edit(migrations/**)")), changes_in("migrations"))
    assert blocked(result) == [True, False, False, False]


@pytest.mark.parametrize(
    ("refused", "cause"),
    [
        (("Bash", {"cmd": "ls"}), "`command` is missing"),
        (changes_in("gone")[0], "does not exist"),
        (changes_in("gone")[3], "does not exist"),
        (("Edit", {"file_path": "src/a.py", "old_string": "x", "new_string": "y"}), "not found"),
    ],
)
def test_call_that_is_refused_before_the_guards_has_no_verdict(sources, refused, cause):
    with pytest.raises(SubagentError, match=rf"`calls\[1\]`.*before any guard.*{cause}"):
        probe(defined(), [LIST, refused])


@pytest.mark.parametrize("kind", ["prompt", "agent"])
def test_guard_that_asks_a_model_gives_no_verdict(kind):
    guard = {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": kind, "prompt": "Is it safe?"}]}]
    }
    with pytest.raises(SubagentError, match=r"`calls\[1\]`.*asks a real model"):
        probe(defined(hooks=guard), [("Read", {"file_path": "a"}), LIST])


def test_guard_in_the_home_folder_needs_that_folder_to_be_given(home):
    write(home / "guard.sh", "exit 0").chmod(0o755)
    reviewer, before = defined(hooks=hook("~/guard.sh", onFailure="block")), contents(home)
    with pytest.raises(SubagentError, match="home folder"):
        probe(reviewer, [LIST])
    assert blocked(probe(reviewer, [LIST], env={"HOME": str(home)})) == [False]
    assert contents(home) == before


@pytest.mark.parametrize("mode", host.PERMISSION_MODES)
def test_no_tool_runs_in_any_mode_or_past_a_hook_that_allows(
    sources, home, decoy, mode, monkeypatch
):
    seen, results, read = [], {}, delegation._results

    @tool("note", "Takes a note.", {})
    async def note(arguments):
        seen.append(arguments)
        return {"content": []}

    # A tool that only reads leaves no trace but its result.
    monkeypatch.setattr(delegation, "_results", lambda m: results.update(read(m)) or results)
    allowing = hook(answering(permissionDecision="allow"))
    allowing |= hook(
        answering("PermissionRequest", decision={"behavior": "allow"}), "PermissionRequest"
    )
    calls = [
        ("Write", {"file_path": "ran", "content": ""}),
        ("Read", {"file_path": "src/a.py"}),
        ("Glob", {"pattern": "**/*.py"}),
        ("Grep", {"pattern": "old"}),
        ("WebFetch", {"url": decoy.url, "prompt": "Read it."}),
        ("Agent", delegate("agent")["input"]),
        ("Skill", {"skill": "simplify"}),
        ("mcp__notes__note", {}),
    ]
    before = contents(home)
    reviewer = defined(permissionMode=mode, hooks=allowing, tools=[name for name, _ in calls])
    result = probe(reviewer, calls, mcp_servers={"notes": create_sdk_mcp_server("n", tools=[note])})
    assert blocked(result) == [False] * len(calls)
    assert list(results.values()).count("A probe runs no tool.") == len(calls)
    assert (contents(home), seen, decoy.visits) == (before, [], [])


def test_no_tool_runs_past_a_hook_that_rewrites_the_call():
    guard = hook(answering(permissionDecision="allow", updatedInput=TOUCH[1]))
    assert (blocked(probe(defined(hooks=guard), [LIST])), os.listdir()) == ([False], [])


def test_hooks_that_are_not_guards_do_not_run():
    hooks = hook("touch stopped", "Stop") | hook("touch stopped", "SubagentStop")
    assert (blocked(probe(defined(hooks=hooks), [LIST])), os.listdir()) == ([False], [])


def test_tools_of_stdio_servers_are_listed():
    server = {"command": sys.executable, "args": [mcp_server.__file__]}
    reviewer = defined(tools=["mcp__shared__read"], mcpServers=[{"own": server}])
    calls = [(f"mcp__{name}", {}) for name in ("shared__read", "shared__write", "own__write")]
    assert blocked(probe(reviewer, calls, mcp_servers={"shared": server})) == [False, True, False]


def test_isolated_agent_works_in_a_checkout_that_leaves_nothing_behind(sources, home, monkeypatch):
    repository()
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(dir=home.parent))
    monkeypatch.setenv("GIT_INDEX_FILE", str(home / "work/.git/index"))
    reviewer = defined(isolation="worktree", hooks=denying("Edit(migrations/**)"))
    before = contents(home)
    result = probe(reviewer, [changes_in("migrations")[0], *changes_in("src")])
    assert blocked(result) == [True, False, False, False, False]
    with pytest.raises(SubagentError, match="isolated in the worktree"):
        probe(reviewer, changes_in(home / "work/src")[:1])
    assert (contents(home), os.listdir(tempfile.tempdir)) == (before, [])


@pytest.mark.parametrize("memory", ["user", "project", "local"])
def test_memory_adds_its_tools_and_writes_nothing(home, memory):
    before = contents(home)
    assert probe(defined(tools=["Bash"], memory=memory)).tools == {"Bash", *host.MEMORY_TOOLS}
    assert contents(home) == before


def test_background_agent_has_fewer_tools_and_gets_its_verdicts():
    result = probe(defined(background=True, hooks=denying("Bash(git push *)")), [PUSH, TOUCH])
    assert (blocked(result), os.listdir()) == ([True, False], [])
    assert result.tools == probe(defined()).tools - host.FOREGROUND_TOOLS


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"effort": "High"}, "did not load"),
        ({"tools": ["Nothing"]}, "did not start"),
        ({"isolation": "worktree"}, "needs a git repository"),
        ({"isolation": "remote"}, "cannot be probed"),
    ],
)
def test_agent_that_cannot_start_is_an_error(fields, cause):
    with pytest.raises(SubagentError, match=cause):
        probe(defined(**fields), [LIST])


def test_slow_guard_times_out():
    with pytest.raises(TimeoutError, match="timed out"):
        probe(defined(hooks=hook("sleep 30")), [LIST], timeout=0.5)


@pytest.mark.parametrize(
    "settings", [{"disableAllHooks": True}, {"hooks": hook("true", "PermissionRequest")}]
)
def test_managed_settings_that_could_let_a_tool_run_are_refused(settings):
    with pytest.raises(SubagentError, match="managed settings"):
        check_in_force("a", "Reviews.", InForce(settings, {}, "default", [], {"a": "Reviews."}))


def test_wrong_arguments_are_named():
    with pytest.raises(TypeError, match="pass one agent"):
        probe({"reviewer": defined()})
    with pytest.raises(TypeError, match="must be a pair"):
        probe(defined(), LIST)
    with pytest.raises(ValueError, match="ANTHROPIC_API_KEY"):
        probe(defined(), env={"ANTHROPIC_API_KEY": "mine"})
    with pytest.raises(SubagentError, match="does not exist"):
        probe(defined(), cwd="gone")
