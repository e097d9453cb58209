"""What the real Claude Code does when a name leads nowhere, and that we say so exactly then."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    SystemMessage,
    create_sdk_mcp_server,
    tool,
)

import mdagents
from mdagents.model import host
from mdagents.model.hook_scripts import unset_variable
from mdagents.testing import call, delegate
from support import mcp_server
from support.claude import converse
from support.files import GUARD, PROMPT, agent, trust, write

FILE = ".claude/agents/reviewer.md"
KIT = {"plugins": [{"type": "local", "path": "kit"}]}
TOUCH = call("Bash", command="touch made")


@pytest.fixture
def reported(cli):
    return lambda rule: f"[{rule}]" in cli("validate", ".").out


def settings(**values):
    write(".claude/settings.json", json.dumps(values))


def two_agents():
    write(FILE, agent("tools: Read", name="code-reviewer"))
    write("kit/.claude-plugin/plugin.json", '{"name": "kit"}')
    write("kit/agents/tester.md", agent("tools: Read", name="tester"))


def database():
    async def handler(_):
        return {"content": []}

    tools = [tool(name, "A tool.", {})(handler) for name in ("get_pr", "drop")]
    return {"db": create_sdk_mcp_server("db", tools=tools)}


@pytest.mark.parametrize(
    ("name", "works"),
    [("style", True), ("styel", False), (".claude/skills/style", False), ("team/style", False)],
)
def test_skill_is_preloaded_only_by_its_name(model, reported, name, works):
    write(FILE, agent(f"skills: [{name}]"))
    write(".claude/skills/style/SKILL.md", "---\ndescription: Style.\n---\nWRITE PLAINLY")
    write(".claude/skills/team/style/SKILL.md", "---\ndescription: Style.\n---\nWRITE PLAINLY")
    converse(ClaudeAgentOptions(), delegate("reviewer"))
    has_it = "WRITE PLAINLY" in model.asked(PROMPT)[0].conversation
    assert (has_it, reported("unknown-skill")) == (works, not works)


def test_bundled_skills_are_known(model):
    start = next(m for m in converse(ClaudeAgentOptions()) if isinstance(m, SystemMessage)).data
    assert set(start["skills"]) <= host.BUNDLED_SKILLS <= set(start["slash_commands"])


@pytest.mark.parametrize(
    ("command", "mode", "guards"),
    [
        ("./guard.sh", 0o755, True),
        ("./guard.sh", 0o644, False),
        ("./gaurd.sh", 0o755, False),
        ("sh $CLAUDE_PROJECT_DIR/guard.sh", 0o644, True),
    ],
)
def test_guard_whose_script_cannot_start_stops_nothing(model, reported, command, mode, guards):
    write(FILE, agent(GUARD.format(command)))
    write("guard.sh", "#!/bin/sh\nexit 2\n").chmod(mode)
    trust(".")
    converse(ClaudeAgentOptions(allowed_tools=["Bash"]), delegate("reviewer", TOUCH))
    assert (Path("made").exists(), reported("missing-script")) == (not guards, not guards)


def test_hook_has_no_variable_with_the_tool_call(model):
    write(FILE, agent(GUARD.format("env > seen")))
    trust(".")
    converse(ClaudeAgentOptions(allowed_tools=["Bash"]), delegate("reviewer", TOUCH))
    names = [line.partition("=")[0] for line in Path("seen").read_text().splitlines()]
    assert "CLAUDE_PROJECT_DIR" in names
    assert [name for name in names if unset_variable(f"${name}")] == []


@pytest.mark.parametrize(("name", "works"), [("notes", True), ("ntoes", False)])
def test_agent_goes_without_an_unknown_server(model, reported, name, works):
    write(FILE, agent("tools: Read", f"mcpServers: [{name}]"))
    server = {"command": sys.executable, "args": [mcp_server.__file__]}
    write(".mcp.json", json.dumps({"mcpServers": {"notes": server}}))
    trust(".")
    converse(ClaudeAgentOptions(), delegate("reviewer"))
    has_it = "mcp__notes__read" in model.asked(PROMPT)[0].tools
    assert (has_it, reported("unknown-server")) == (works, not works)


@pytest.mark.parametrize(("name", "works"), [("get_pr", True), ("get_prr", False)])
def test_agent_goes_without_a_tool_that_its_server_lacks(model, caplog, name, works):
    write(FILE, agent(f"tools: Read, mcp__db__{name}"))
    converse(mdagents.scan().options(mcp_servers=database()), delegate("reviewer"))
    has_it = "mcp__db__get_pr" in model.asked(PROMPT)[0].tools
    assert (has_it, "[unknown-mcp-tool]" in caplog.text) == (works, not works)


@pytest.mark.parametrize(
    "word", ["mcp__db__drop", "mcp__DB__drop", "mcp__db_drop", "mcp__db__dorp"]
)
def test_denial_blocks_the_agent_exactly_when_it_would_keep_the_tool(model, word):
    write(FILE, agent(f"disallowedTools: {word}"))
    converse(ClaudeAgentOptions(mcp_servers=database()), delegate("reviewer"))
    keeps_it = "mcp__db__drop" in model.asked(PROMPT)[0].tools
    served = mdagents.scan(on_error="skip").options(mcp_servers=database()).agents["reviewer"]
    assert keeps_it == (served.tools == []) == (word != "mcp__db__drop")


def test_agent_runs_without_an_unknown_observer(model, reported):
    write(FILE, agent("observer: nobody"))
    converse(ClaudeAgentOptions(), delegate("reviewer"))
    assert (len(model.requests), len(model.asked(PROMPT))) == (3, 1)
    assert reported("unknown-observer")


@pytest.mark.parametrize("mode", ["default", "acceptEdits"])
@pytest.mark.parametrize("is_in_settings", [True, False])
def test_parent_that_accepts_edits_overrides_plan(model, caplog, mode, is_in_settings):
    write(FILE, agent("permissionMode: plan"))
    settings(permissions={"defaultMode": mode} if is_in_settings else {})
    trust(".")
    options = mdagents.scan().options(permission_mode=None if is_in_settings else mode)
    writing = call("Write", file_path=str(Path("made").absolute()), content="")
    converse(options, delegate("reviewer", writing))
    warned = "[plan-mode-overridden]" in caplog.text
    assert Path("made").exists() == warned == (mode == "acceptEdits")


@pytest.mark.parametrize(
    ("name", "works"),
    [
        ("Code_Reviewer", True),
        ("kit:tester", True),
        ("fork", True),
        ("tester", False),
        ("kit::tester", False),
        ("kit-tester", False),
    ],
)
def test_delegation_forgives_case_but_not_a_missing_prefix(model, reported, name, works):
    two_agents()
    write("kit/commands/go.md", f'Use subagent_type="{name}".')
    converse(ClaudeAgentOptions(**KIT), delegate(name))
    ((_, failed),) = model.requests[-1].results
    assert (failed, reported("dangling-agent-name")) == (not works, not works)


@pytest.mark.parametrize(
    ("name", "works"), [("kit:tester", True), ("tester", False), ("Code-Reviewer", False)]
)
def test_forked_skill_without_its_agent_has_every_tool(model, reported, name, works):
    two_agents()
    fields = f"description: Goes.\ncontext: fork\nbackground: false\nagent: {name}"
    write("kit/skills/go/SKILL.md", f"---\n{fields}\n---\nGo.")

    async def run_skill():
        async with ClaudeSDKClient(ClaudeAgentOptions(**KIT)) as client:
            await client.query("/kit:go")
            return [message async for message in client.receive_response()]

    asyncio.run(run_skill())
    has_bash = "Bash" in model.requests[0].tools
    assert (has_bash, reported("dangling-agent-name")) == (not works, not works)


@pytest.mark.parametrize(
    ("name", "works"), [("code-reviewer", True), ("tester", True), ("reviewer", False)]
)
def test_settings_agent_that_is_missing_limits_nothing(model, reported, name, works):
    two_agents()
    settings(agent=name)
    converse(ClaudeAgentOptions(**KIT))
    has_bash = "Bash" in model.requests[0].tools
    assert (has_bash, reported("dangling-agent-name")) == (not works, not works)


@pytest.mark.parametrize(("name", "works"), [("code-reviewer", True), ("Code_Reviewer", False)])
def test_denied_agent_must_be_named_exactly(model, reported, name, works):
    two_agents()
    settings(permissions={"deny": [f"Agent({name})"]})
    converse(ClaudeAgentOptions(), delegate("code-reviewer"))
    assert (bool(model.asked(PROMPT)), reported("dangling-agent-name")) == (not works, not works)
