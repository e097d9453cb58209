"""Bases, variables, overrides, views and exported files, in the real Claude Code."""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeAgentOptions

import mdagents
from mdagents.testing import call, delegate, probe
from support.claude import converse, listed, turn
from support.files import ROOT, agent, part, trust, write

HOOKS = """hooks:
  PreToolUse:
    - matcher: Bash
      hooks:
        - {type: command, command: 'sh "${AGENT_DIR}"/guard.sh', if: Bash(touch a)}
        - {type: command, command: sh, args: ["${AGENT_DIR}/guard.sh"], if: Bash(touch b)}"""
CALLS = [call("Bash", command=f"touch {name}") for name in "abcd"]


@pytest.fixture
def team(model):
    folder = Path("agents/it's $here")
    server = (
        f"mcpServers: [{{own: {{command: '{sys.executable}', args: ['${{AGENT_DIR}}/s.py']}}}}]"
    )
    lines = (HOOKS, server, "permissions: {deny: ['Bash(touch c)']}", "variables: {tenant: null}")
    write(folder / "_house.md", part(*lines, prompt="For {{ tenant }}."))
    write(folder / "guard.sh", "echo The guard said no. >&2; exit 2")
    shutil.copy(ROOT / "tests/support/mcp_server.py", folder / "s.py")
    write("agents/base.md", agent("tools: Bash, Read, Edit", name="base", prompt="Base."))
    write("agents/a.md", agent(f'extends: ["{folder.name}/_house.md", base]', prompt="Own."))
    overrides = 'agents.base.enabled = false\n[agents.reviewer]\nmodel = "haiku"\n'
    write("mdagents.toml", overrides + 'disallowed-tools = ["Edit"]')


@pytest.mark.parametrize("route", ["load_agents", "export"])
def test_finished_agent_is_the_same_by_hand_over_and_from_exported_files(model, team, cli, route):
    options = ClaudeAgentOptions(allowed_tools=["Bash"])
    if route == "export":
        assert cli("export", "agents", "--to", ".claude/agents", "--var", "tenant=Acme").status == 0
        trust(".")
    else:
        options.agents = mdagents.load_agents("agents", variables={"tenant": "Acme"})
    assert list(listed(options)) == ["reviewer"]
    converse(options, delegate("reviewer", *CALLS))
    request = model.asked("For Acme.\n\nBase.\n\nOwn.")[-1]
    assert {tool.split("__")[1] if "__" in tool else tool for tool in request.tools} == {
        "Bash",
        "Read",
        "own",
    }
    assert "haiku" in request.model
    assert ["The guard said no." in text for text, _ in request.results] == [
        True,
        True,
        False,
        False,
    ]
    assert [Path(name).exists() for name in "abcd"] == [False, False, False, True]


def test_disabled_agent_is_not_loaded_from_its_file_either(model):
    write(".claude/agents/a.md", agent())
    options = mdagents.scan(config="agents.reviewer.enabled = false").options()
    converse(options, delegate("reviewer"))
    assert (model.asked("You review code."), model.asked("switched off")[0].tools) == ([], set())


def test_probe_refuses_an_agent_whose_variable_has_no_value(team):
    catalog = mdagents.scan("agents")
    with pytest.raises(mdagents.SubagentError, match="`tenant` has no value"):
        probe(catalog["reviewer"])
    assert probe(catalog.derive(variables={"tenant": "A"})["reviewer"]).prompt.startswith("For A.")


@pytest.mark.parametrize("is_live", [False, True])
def test_client_and_tools_take_a_view(model, is_live):
    write("team/a.md", agent("variables: {tenant: null}", prompt="For {{ tenant }}."))

    async def main(source):
        one = source.derive(variables={"tenant": "One"})
        two = source.derive(variables={"tenant": "Two"}, transform=lambda a: a.replace(tools=[]))
        options = ClaudeAgentOptions(allowed_tools=["mcp__agents"])
        options.mcp_servers = {"agents": mdagents.subagent_tools(two, options)}
        async with mdagents.LiveClient(one, options) as client:
            await turn(client, delegate("reviewer"), call("mcp__agents__reviewer", prompt="Go."))

    with mdagents.watch("team") as live:
        asyncio.run(main(live if is_live else mdagents.scan("team")))
    assert ["Read" in model.asked(f"For {name}.")[0].tools for name in ("One", "Two")] == [
        True,
        False,
    ]


def test_example_service_passes_its_own_tests_and_answers(model, cli):
    example = shutil.copytree(ROOT / "examples/helpdesk", Path("example").absolute())
    assert cli("validate", "--strict", example / "helpdesk/agents").status == 0
    keyless = {name: value for name, value in os.environ.items() if "ANTHROPIC" not in name}
    run = [sys.executable, "-m"]
    assert b"4 passed" in subprocess.check_output([*run, "pytest", "-q"], cwd=example, env=keyless)
    answer = subprocess.check_output([*run, "helpdesk", "north"], cwd=example, input=b"Hi\n\n")
    assert answer == b"> done\n> "


def test_final_star_after_another_also_matches_no_arguments():
    write("team/a.md", agent("permissions: {deny: 'Bash(git * --force *)'}"))
    calls = [("Bash", {"command": f"git push {flags}"}) for flags in ("--force", "--force a", "a")]
    result = probe(mdagents.scan("team")["reviewer"], calls)
    assert [each.blocked for each in result.calls] == [True, True, False]


def test_misspelled_tool_gets_no_verdict():
    write("team/a.md", agent())
    with pytest.raises(mdagents.SubagentError, match="check its spelling"):
        probe(mdagents.scan("team")["reviewer"], [("Bsh", {"command": "ls"})])
