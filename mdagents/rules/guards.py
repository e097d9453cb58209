"""Hooks and plan mode that are well written, but do not hold where the agent runs."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mdagents.definitions import Entry
from mdagents.model import Agent, Place, at_value, code, host, relative
from mdagents.model.hook_scripts import Script, script_of, unset_variable
from mdagents.model.hooks import each_hook
from mdagents.rules.registry import SCRIPTS, SURROUNDINGS, WARNING, Fault, Faults, Placed, Scripted


def _scripts(agent: Agent, root: Path | None) -> Iterator[tuple[Place, Script, Path]]:
    for path, _, hook in each_hook(agent.hooks):
        if (script := script_of(hook)) and (root or os.path.isabs(script.path)):
            yield at_value("hooks", *path, "command"), script, Path(root or "", script.path)


def _has_windows_line_ends(file: Path) -> bool:
    with suppress(OSError), open(file, "rb") as script:
        line = script.readline(200)
        return os.name != "nt" and line.startswith(b"#!") and line.endswith(b"\r\n")
    return False


@SCRIPTS.rule(WARNING, field="hooks")
def missing_script(scripted: Scripted, _: Entry) -> Faults:
    """A hook starts a script that is not in the project or `${AGENT_DIR}`, or cannot be executed.

    Claude Code by itself then lets the call through. Other paths are not checked.

    Fails:
        hooks:
          Stop:
            - hooks: [{type: command, command: sh scripts/report.sh}]
    Passes:
        hooks:
          Stop:
            - hooks: [{type: command, command: sh scripts/report.sh}]
        ==> scripts/report.sh <==
        echo done
    """
    for where, script, file in _scripts(*scripted):
        name = code(relative(script.path))
        if not os.path.isfile(file):
            remedy = "add the script, or correct its path"
            yield Fault(where, f"{name} does not exist, so this hook fails each time", remedy)
        elif script.must_be_executable and not os.access(file, os.X_OK):
            remedy = "run `chmod +x` on it and commit that, or start it through its interpreter"
            yield Fault(where, f"{name} is not executable, so this hook fails each time", remedy)
        elif script.must_be_executable and _has_windows_line_ends(file):
            message = f"{name} has Windows line ends, so this hook fails each time"
            yield Fault(where, message, "save it with LF line ends")


@SURROUNDINGS.rule(WARNING, field="hooks")
def unset_hook_variable(placed: Placed, _: Entry) -> Faults:
    """A hook or its shell script reads `$TOOL_INPUT` or the like, which Claude Code never sets.

    The tool call comes as JSON on standard input. A guard that tests the variable stops nothing.

    Fails:
        hooks:
          PostToolUse:
            - hooks: [{type: command, command: echo "$TOOL_INPUT" >> calls.log}]
    Passes:
        hooks:
          PostToolUse:
            - hooks: [{type: command, command: jq .tool_input >> calls.log}]
    """
    around = placed.around
    for path, _matcher, hook in each_hook(placed.agent.hooks):
        reader, name = "this hook", unset_variable(hook.get("command", ""))
        if not name and (script := script_of(hook)) and script.path.endswith((".sh", ".bash")):
            text = f"{hook['command']}\n{around.text(around.root / script.path)}"
            reader, name = code(relative(script.path)), unset_variable(text)
        if name and around.setting("env", name) is None:
            message = f"{reader} reads {code(f'${name}')}, which Claude Code never sets"
            remedy = "read the JSON on standard input, as `jq -r .tool_input.command` does"
            yield Fault(at_value("hooks", *path, "command"), message, remedy)


@SURROUNDINGS.rule(WARNING, field="permissionMode")
def plan_mode_overridden(placed: Placed, _: Entry) -> Faults:
    """An agent in plan mode has tools that write, and its parent's mode replaces its own.

    Fails:
        permissionMode: plan
        ==> .claude/settings.json <==
        {"permissions": {"defaultMode": "acceptEdits"}}
    Passes:
        permissionMode: plan
        tools: Read, Grep
        ==> .claude/settings.json <==
        {"permissions": {"defaultMode": "acceptEdits"}}
    """
    agent, around = placed
    if agent.permissionMode == "plan" and around.mode in host.OVERRIDING_MODES:
        writing = [tool for tool in agent.capabilities.tools if tool in host.WRITING_TOOLS]
        if writing:
            message = (
                f"the parent's mode {code(around.mode)} replaces `plan`, so the agent can write"
            )
            remedy = f"take its tools away with `disallowedTools: {', '.join(writing)}`"
            yield Fault(at_value("permissionMode"), message, remedy)
