import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from support.files import FIXTURES, agent, write

COMMAND = [sys.executable, "-m", "mdagents"]
FORMATS = ["text", "json", "github", "sarif"]


def on_a_terminal(*arguments, **environment):
    master, terminal = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "80", **environment}
    with subprocess.Popen([*COMMAND, *arguments], stdout=terminal, env=env):
        os.close(terminal)
        output = b""
        with suppress(OSError):
            while chunk := os.read(master, 65536):
                output += chunk
    os.close(master)
    return output.decode()


def test_message_shows_the_line_the_consequence_and_the_remedy(cli):
    write(".claude/agents/reviewer.md", agent("allowed-tools: Read"))
    write(".claude/agents/README.md", "Ours.")
    assert cli("validate") == (
        1,
        ".claude/agents/reviewer.md:4:1: error[unknown-key] `allowed-tools` is not an agent field\n"
        "  4 | allowed-tools: Read\n"
        "    | ^^^^^^^^^^^^^\n"
        "  help: write `tools`; Claude Code ignores this line and gives the agent every tool"
        " (fixable)\n\n"
        "Taken for documentation: .claude/agents/README.md\n"
        "2 files, 0 agents, 1 error, 0 warnings, 1 fixable with --fix\n",
        "",
    )


def test_exit_status(cli):
    write("warned/a.md", agent("tools: Read, LS"))
    write("docs/README.md", "Notes.")
    calls = [
        ["warned"],
        ["warned", "--strict"],
        ["docs"],
        [],
        ["gone"],
        ["warned", "--config", "x=1"],
        ["--no"],
    ]
    assert [cli("validate", *call).status for call in calls] == [0, 1, 2, 2, 2, 2, 2]


def test_same_finding_in_hundreds_of_files_is_grouped_in_text_only(cli):
    for number in range(200):
        write(f"team/{number}.md", agent("tools: Read, LS", name=f"a{number}"))
    out = cli("validate", "team").out
    assert (out.count("retired-tool"), "200 times in 200 files" in out) == (1, True)
    assert len(json.loads(cli("validate", "team", "--format", "json").out)["findings"]) == 200


def test_github_and_sarif_carry_the_place(cli):
    write("a ,c/x.md", agent("Tools: Read"))
    annotation = cli("validate", "a ,c", "--format", "github").out
    assert annotation.startswith("::error file=a %2Cc/x.md,line=4,col=1,title=mdagents ")
    log = json.loads(cli("validate", "a ,c", "--format", "sarif").out)
    (result,), (rule,) = log["runs"][0]["results"], log["runs"][0]["tool"]["driver"]["rules"]
    assert (log["version"], result["ruleId"], result["level"]) == ("2.1.0", rule["id"], "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20%2Cc/x.md"},
        "region": {"startLine": 4, "startColumn": 1},
    }


@pytest.mark.parametrize(
    "call",
    [
        *(["validate", ".", "--format", f] for f in FORMATS),
        ["validate", ".", "--diff"],
        ["list", "."],
        ["review", "."],
        ["export", "."],
        ["explain", "reviewer", "--from", "."],
    ],
)
def test_text_from_a_file_stays_text(cli, call):
    nasty = '"\\e[2J\\n::stop-commands::x ##[error]x \\u202e"'
    write(
        "::warning::\x1b[2J\n::notice::.md", agent(f"model: {nasty}", f"{nasty}: x", name="other")
    )
    write("b.md", agent(f"tools: [read, {nasty}]", f"model: {nasty}", prompt="::group::x\x1b[2J"))
    _, out, err = cli(*call)
    assert out + err
    assert not any(mark in out + err for mark in ("\x1b", "\u202e", "##["))
    commands = [line for line in (out + err).splitlines() if line.lstrip().startswith("::")]
    assert all(line.startswith(("::error file=", "::warning file=")) for line in commands)
    assert bool(commands) == ("github" in call)


@pytest.mark.parametrize(
    "lines",
    [
        "mcpServers:\n  - a:\n     command: x\n     args: [--key, hunter2hunter2]\nTools: Read",
        "mcpServers: [{a: {command: x, env: {TOKEN: hunter2hunter2}, zzz: 1}}]",
        "mcpServers:\n- a:\n    env:\n      TOKEN: hunter2hunter2: x",
        "mcpServers: [{a: {command: x, env: {TOKEN=hunter2hunter2}}}]",
        "mcp_servers: [{a: {command: x, env: {TOKEN: hunter2hunter2}}}]",
    ],
)
def test_secret_is_never_echoed(cli, lines):
    write(".claude/agents/reviewer.md", agent(lines))
    calls = [["validate", "--format", name] for name in FORMATS]
    calls += [["validate", "--diff"], ["review"], ["validate", "--fix"], ["explain", "reviewer"]]
    for call in calls:
        _, out, err = cli(*call)
        assert out
        assert "hunter2" not in out + err


def test_colour_is_for_terminals_and_honours_no_color():
    mistakes = str(FIXTURES / "mistakes")
    assert "\x1b[" in on_a_terminal("validate", mistakes)
    assert "\x1b" not in on_a_terminal("validate", mistakes, NO_COLOR="1")


def test_list_fits_a_terminal():
    for number in range(50):
        tools = "tools: Read, Write, Edit, Bash, Glob, Grep, mcp__a-long-server__a_long_tool_name"
        write(f"team/{number}.md", agent(tools, name=f"[bold]{'long-' * (number % 9)}{number}"))
    lines = on_a_terminal("list", "team", NO_COLOR="1").splitlines()
    assert max(map(len, lines)) <= 80
    assert (sum("[bold]" in line for line in lines), "\x1b" in "".join(lines)) == (50, False)


def test_watch_shows_what_changed_and_ends_on_ctrl_c():
    write("team/a.md", agent())
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "validate", "team", "--watch"], **pipes) as process:
        assert "0 errors" in process.stdout.readline()
        write("team/new", agent("readonly: true")).replace("team/a.md")
        lines = [process.stdout.readline() for _ in range(4)]
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=10)[1]
    assert ("broken reviewer" in lines[1], "unknown-key" in lines[3], process.returncode) == (
        True,
        True,
        0,
    )
