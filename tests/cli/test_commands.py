import json
import os
import shlex
from pathlib import Path
from typing import get_args

import jsonschema
import pytest
import yaml

import mdagents
from mdagents import options
from mdagents.cli import arguments
from mdagents.model import envelope
from support.files import FIXTURES, GUARD, agent, repository, write


@pytest.mark.parametrize("command", ["", *arguments.COMMANDS])
def test_every_help_has_an_example_that_parses(cli, command):
    status, out, _ = cli(*command.split(), "--help")
    example = shlex.split(out.partition("example:\n")[2].splitlines()[0].partition(" > ")[0])[1:]
    assert (status, arguments.parser(example).parse_args(example).command) == (
        0,
        command or "validate",
    )


def test_choices_of_the_flags_are_the_librarys():
    assert get_args(options.Scope) == arguments.SCOPES
    assert get_args(envelope.Mode) == arguments.MODES


def test_list_marks_shadowed_and_broken_agents(cli, home):
    write(".claude/agents/a.md", agent("disallowedTools: Bash"))
    write(".claude/agents/b.md", agent("readonly: true", name="bad"))
    write(home / ".claude/agents/a.md", agent("tools: Read", "model: haiku"))
    assert [line.split("\t") for line in cli("list").out.replace(os.sep, "/").splitlines()] == [
        ["bad", "project", "-", "-", ".claude/agents/b.md", "broken"],
        ["reviewer", "project", "inherit", "all but Bash", ".claude/agents/a.md", "active"],
        ["reviewer", "user", "haiku", "Read", f"{home.as_posix()}/.claude/agents/a.md", "shadowed"],
    ]
    assert json.loads(cli("list", "--format", "json").out)[2]["tools"] == ["Read"]


def test_explain_gives_a_reason_for_everything(cli, home, monkeypatch):
    lines = "tools: Task, Bash, LS, Workflow", "disallowedTools: Write", "memory: user"
    write(".claude/agents/a.md", agent(*lines, GUARD.format("./guard.sh")))
    shadowed = write(home / ".claude/agents/a.md", agent())
    monkeypatch.setenv("CLAUDE_CODE_SUBAGENT_MODEL", "haiku")
    answer = json.loads(cli("explain", shadowed, "--format", "json").out)
    assert (answer["status"], answer["tools"]) == ("untrusted", ["Agent", "Bash", "Edit", "Read"])
    assert (answer["model"], answer["model_decided_by"]) == ("haiku", "CLAUDE_CODE_SUBAGENT_MODEL")
    text = " ".join(cli("explain", "reviewer").out.split())
    for words in (
        "shadowed; the project scope comes before user",
        "+ Agent: listed in `tools` as `Task`",
        "+ Edit, Read: added by `memory`",
        "- Write: removed by `Write` in `disallowedTools`",
        "- Workflow: never given to a subagent",
        "PreToolUse hook on Bash: ./guard.sh",
        "untrusted-project",
    ):
        assert words in text


def test_explain_says_why_a_name_is_not_there(cli, home):
    write(".claude/agents/helper.md", "You help.")
    write(".claude/agents/sub/helper.md", agent(name="helpers"))
    write(".claude/agents/helper.markdown", agent(name="helper"))
    write(home / ".local/share/mdagents/subagents/sub/helper.md", "You help.")
    status, out, _ = cli("explain", "helper")
    assert status == 1
    for words in (
        "Did you mean helpers",
        "(not there)",
        "documentation",
        "it defines `helpers`",
        "lowercase `.md`",
        "subfolders",
    ):
        assert words in " ".join(out.split())
    assert cli("explain", "Explore")[:2] == (
        0,
        "Explore is built into Claude Code, and no file replaces it\n",
    )


@pytest.mark.parametrize(
    ("flags", "file", "tools"),
    [
        ([], "work/.claude/agents/scout.md", ["Read", "Grep", "Glob"]),
        (
            ["--scope", "user", "--tools", "test"],
            ".claude/agents/scout.md",
            ["Bash", "Read", "Grep"],
        ),
        (["--scope", "data", "--tools", "all"], ".local/share/mdagents/subagents/scout.md", None),
    ],
)
def test_new_writes_a_clean_file_once(cli, home, monkeypatch, flags, file, tools):
    repository()
    monkeypatch.chdir(write("src/x", "").parent)
    assert cli("new", "scout", *flags).status == 0
    catalog = mdagents.scan()
    assert (catalog["scout"].origin.path, catalog["scout"].tools, catalog.findings) == (
        home / file,
        tools,
        (),
    )
    assert "is taken" in cli("new", "scout").err


@pytest.mark.parametrize(
    "call",
    [
        ["../x"],
        ["Scout"],
        ["nul"],
        ["con.team"],
        ["a", "--tools", "Read only"],
        ["a", "--model", "sonet"],
        ["readme", "--scope", "data"],
        ["general-purpose"],
        ["a", "--description", " "],
        ["a", "--app", "workshop"],
        ["a", "--config", "policy.tools=[]"],
    ],
)
def test_new_refuses_what_would_not_pass(cli, home, call):
    assert cli("new", *call).status == 2
    assert list(home.rglob("*.md")) == []


def test_new_never_overwrites(cli):
    page = write(".claude/agents/notes.md", "Notes.")
    assert (cli("new", "notes").status, page.read_text()) == (2, "Notes.")


def test_rules_explains_one_or_suggests_one(cli):
    assert "every tool" in cli("rules", "unknown-key").out
    assert "`unknown-key`" in cli("rules", "unknown-kye").err


def test_schemas_accept_the_fixtures_and_reject_mistakes(cli):
    def accepts(name, data):
        schema = json.loads(cli("schema", name).out)
        jsonschema.Draft202012Validator.check_schema(schema)
        return jsonschema.Draft202012Validator(schema).is_valid(data)

    def frontmatter(file):
        return yaml.safe_load(Path(file).read_text().split("---")[1])

    tester = frontmatter(FIXTURES / "team/tester.md")
    assert accepts("frontmatter", tester | {"x-a": 1, "tags": []})
    for mistake in (
        {"Tools": "Read"},
        {"maxTurns": 0},
        {"hooks": {"PreToolUs": []}},
        {"mcpServers": [{"a": {}}]},
        {"hooks": {"Stop": [{"hooks": [], "x": 1}]}},
    ):
        assert not accepts("frontmatter", tester | mistake), mistake
    assert accepts("holodeck", yaml.safe_load((FIXTURES / "research-team/agent.yaml").read_text()))
    assert not accepts("holodeck", {"claude": {"subagents": {}}})
    assert accepts(
        "task", json.loads(cli("plan", "tester", "Test.", "--from", FIXTURES / "team").out)
    )
    assert not accepts("result", {"status": "great", "summary": ""})


def test_new_takes_the_model_and_tools_that_a_policy_asks_for(cli):
    write("mdagents.toml", 'policy = {models = ["haiku"], tools = ["Read", "mcp__docs"]}')
    assert "--model" in cli("new", "a", "--tools", "Read").err
    assert cli("new", "a", "--model", "haiku", "--tools", "Read, mcp__docs").status == 0
    assert (mdagents.scan()["a"].model, mdagents.scan()["a"].tools) == (
        "haiku",
        ["Read", "mcp__docs"],
    )
