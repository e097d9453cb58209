"""What a file says is what the real Claude Code runs."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeAgentOptions

import mdagents
from mdagents.testing import call, delegate
from support import mcp_server
from support.claude import BINARY, converse, listed
from support.files import FIXTURES, GUARD, PROMPT, agent, git, repository, trust, write

TEAM = FIXTURES / "team"
EVERY_FIELD = agent(
    "tools: Read\ndisallowedTools: Bash\nmodel: Haiku\npermissionMode: manual\nmaxTurns: '3'",
    "skills: a\nmemory: user\nbackground: 'false'\neffort: High\nisolation: remote\ncolor: red",
    "initialPrompt: Go.\nomitClaudeMd: true\nautoCompactWindow: 100000\nobserver: Plan",
    "observerMessage: m\nobserveSubagents: false\ncriticalSystemReminder_EXPERIMENTAL: r",
    "mcpServers:\n  - named\n  - a: {command: x, args: [y], env: {A: b}, timeout: 5}",
    "  - b: {type: ws, url: 'ws://127.0.0.1:1', headers: {A: b}, oauth: {clientId: c}}",
    "hooks:\n  Stop:\n    - hooks:",
    "        - {type: command, command: x, timeout: 0.5, async: true, shell: bash}",
    "        - {type: prompt, prompt: x, continueOnBlock: true}",
    "        - {type: agent, prompt: x}",
    "        - {type: http, url: 'http://127.0.0.1:1', onFailure: block}",
    "        - {type: mcp_tool, server: a, tool: b, input: {c: [1]}}",
    prompt="",
)


def test_subagent_gets_its_prompt_tools_and_model(model):
    agents = mdagents.load_agents(TEAM)
    converse(ClaudeAgentOptions(agents=agents), delegate("reviewer"))
    (request,) = model.asked(agents["reviewer"].prompt)
    assert request.tools == {"Read", "Grep", "Glob"}
    assert "sonnet" in request.model


def test_hook_blocks_a_call(model):
    steps = call("Bash", command="git push origin"), call("Bash", command="echo tested")
    converse(mdagents.scan(TEAM).options(allowed_tools=["Bash"]), delegate("tester", *steps))
    blocked, allowed = model.asked("Run the project's tests")[-1].results
    assert ("The tester does not push." in blocked[0], blocked[1]) == (True, True)
    assert allowed == ("tested", False)


def test_worktree_isolates(model):
    repository()
    step = call("Bash", command="touch repaired")
    converse(mdagents.scan(TEAM).options(allowed_tools=["Bash"]), delegate("fixer", step))
    assert not Path("repaired").exists()
    assert len(list(Path(".claude/worktrees").glob("*/repaired"))) == 1


def test_no_field_makes_the_host_drop_the_agent_by_either_route(model, cli):
    write("team/a.md", EVERY_FIELD)
    assert list(listed(mdagents.scan("team").options())) == ["reviewer"]
    exported = cli("export", "team", TEAM, FIXTURES / "research-team/agent.yaml").out
    command = [BINARY, "--agents", exported, "-p", "Hi", "--output-format=stream-json", "--verbose"]
    first = subprocess.check_output(command, stdin=subprocess.DEVNULL).splitlines()[0]
    assert set(json.loads(exported)) < set(json.loads(first)["agents"])


def test_our_winner_is_the_hosts_winner(model, home):
    folders = ["repo/a/b", "repo/a", "repo", "added", home]
    for depth, folder in enumerate(folders):
        for name in range(depth + 1):
            text = agent(name=f"n{name}", description=f"From {folder}.")
            write(f"{folder}/.claude/agents/sub/{name}.md", text)
    write(".claude/agents/outside.md", agent(name="outside"))
    write("p/.claude-plugin/plugin.json", '{"name": "kit"}')
    write("p/agents/sub/x.md", agent(name="n0"))
    repository("repo")
    added, plugin = str(Path("added").absolute()), str(Path("p").absolute())
    ours = mdagents.scan(cwd="repo/a/b", add_dirs=[added], plugins=[plugin])
    plugins = [{"type": "local", "path": plugin}]
    theirs = listed(ClaudeAgentOptions(cwd="repo/a/b", add_dirs=[added], plugins=plugins))
    assert len(ours) == 6
    assert {n: a.description for n, a in ours.items()} == {
        n: a["description"] for n, a in theirs.items()
    }


def test_worktree_finds_what_the_host_finds(model):
    git("worktree", "add", "-q", "../linked", cwd=repository("main"))
    write("main/.claude/agents/a.md", agent())
    assert (
        list(listed(ClaudeAgentOptions(cwd="linked")))
        == list(mdagents.scan(cwd="linked"))
        == ["reviewer"]
    )


@pytest.mark.parametrize("trusted", [False, True])
def test_only_a_trusted_project_gets_a_command_run(model, trusted):
    start = f"touch served; exec {sys.executable} {mcp_server.__file__}"
    server = f"mcpServers: [{{a: {{command: sh, args: [-c, '{start}']}}}}]"
    write(".claude/agents/a.md", agent(GUARD.format("touch hooked"), server))
    trust(*["."] * trusted)
    options = ClaudeAgentOptions(
        agents=mdagents.load_agents(on_error="skip"), allowed_tools=["Bash"]
    )
    converse(options, delegate("reviewer", call("Bash", command="true")))
    assert (Path("hooked").exists(), Path("served").exists()) == (trusted, trusted)


@pytest.mark.parametrize("key", ["work", "added", "added/sub"])
def test_added_folder_is_trusted_when_the_host_trusts_it(model, home, key):
    write(home / "added/sub/.claude/agents/a.md", agent(GUARD.format("touch hooked")))
    repository(home / "added")
    trust(home / key)
    options = ClaudeAgentOptions(add_dirs=[home / "added/sub"], allowed_tools=["Bash"])
    converse(options, delegate("reviewer", call("Bash", command="true")))
    ours = mdagents.load_agents(add_dirs=options.add_dirs, on_error="skip")["reviewer"]
    assert bool(ours.hooks) == Path("hooked").exists()


def test_skipped_broken_agent_gets_no_tools_where_the_host_would_give_all(model):
    shutil.copytree(FIXTURES / "mistakes", ".claude/agents")
    converse(ClaudeAgentOptions(), delegate("auditor"))
    assert {"Bash", "Write"} < model.asked("List each dependency")[0].tools
    converse(ClaudeAgentOptions(agents=mdagents.load_agents(on_error="skip")), delegate("auditor"))
    assert model.asked("You are disabled")[0].tools == set()


def test_pattern_in_tools_does_not_confine_the_tool(model):
    """The reason that `pattern-grants-whole-tool` blocks."""
    write(".claude/agents/a.md", agent("tools: Bash(git *)"))
    converse(
        ClaudeAgentOptions(allowed_tools=["Bash"]),
        delegate("reviewer", call("Bash", command="echo free")),
    )
    assert model.asked(PROMPT)[-1].results == [("free", False)]


class TestResearchTeam:
    @pytest.fixture
    def options(self, model):
        return mdagents.scan(FIXTURES / "research-team/agent.yaml").options()

    def request(self, model, options, name):
        converse(options, delegate(name))
        return model.asked(options.agents[name].prompt.strip())[0]

    def test_three_agents_arrive_with_description_and_prompt(self, model, options):
        descriptions = {name: each["description"] for name, each in listed(options).items()}
        assert descriptions == {name: each.description for name, each in options.agents.items()}
        assert list(descriptions) == ["analyst", "researcher", "writer"]
        assert "where the sources agree" in self.request(model, options, "analyst").system

    def test_model_is_overridden(self, model, options):
        assert "haiku" in self.request(model, options, "researcher").model

    def test_tools_are_an_allowlist(self, model, options):
        assert self.request(model, options, "researcher").tools == {"WebSearch", "WebFetch"}

    def test_no_tools_inherits_the_parents(self, model, options):
        assert options.agents["writer"].tools is None
        tools = self.request(model, options, "writer").tools
        assert tools == model.requests[0].tools - mdagents.model.host.MAIN_THREAD_TOOLS
