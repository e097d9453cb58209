"""`${AGENT_DIR}`: the folder of the file that wrote it."""

import re
import shlex
from typing import Any, NamedTuple

from mdagents.model.hooks import each_hook

WRITTEN = "${AGENT_DIR}"
_IN_SHELL = r"\$(?:\{AGENT_DIR\b|AGENT_DIR\b|env:AGENT_DIR\b)"
_SETTING = r"""export AGENT_DIR=((?:'[^']*'|"[^"]*"|[^\s;'"])+); """
# A command that gives the variable a value of its own, as an exported one does.
_SETS_IT = r"(?:^|[;&\n(])\s*+(?:export |\$)?AGENT_DIR ?=(?! ?[\"']?\$\{?AGENT_DIR)"
_PROJECT = "${CLAUDE_PROJECT_DIR}"


class Folder(NamedTuple):
    """An absolute path, or one `from_project`'s root, which holds on any machine."""

    path: str
    from_project: bool = False


def _as_text(value: Any, path: str) -> Any:
    """A copy, with the path in every text."""
    if isinstance(value, dict):
        return {key: _as_text(each, path) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_text(each, path) for each in value]
    return value.replace(WRITTEN, path) if isinstance(value, str) else value


def _in_shell(command: str, folder: Folder) -> str:
    """The shell is given a variable, so no character of the path is ever read as code."""
    if not re.search(_IN_SHELL, command) or re.search(_SETS_IT, command):
        return command
    start = f'"{_PROJECT}"/' if folder.from_project else ""
    return f"export AGENT_DIR={start}{shlex.quote(folder.path)}; {command}"


def _in_powershell(command: str, folder: Folder) -> str:
    if not re.search(_IN_SHELL, command) or re.search(_SETS_IT, command):
        return command
    start = "$env:CLAUDE_PROJECT_DIR + '/' + " if folder.from_project else ""
    quoted = re.sub("['‘’‚‛]", r"\g<0>\g<0>", folder.path)  # It takes each of these for a quote.
    return f"$AGENT_DIR = $env:AGENT_DIR = {start}'{quoted}'; {command}"


def _hooks(written: dict[str, Any], folder: Folder) -> dict[str, Any]:
    hooks: dict[str, Any] = _as_text(written, folder.path)
    for (*_, old), (*_, new) in zip(each_hook(written), each_hook(hooks), strict=True):
        if "args" in old:  # No shell is involved, and Claude Code fills in the project's folder.
            new |= _as_text(old, f"{_PROJECT}/{folder.path}") if folder.from_project else {}
        elif "command" in old:
            placed = _in_powershell if old.get("shell") == "powershell" else _in_shell
            new["command"] = placed(old["command"], folder)
    return hooks


def _servers(written: list[Any], folder: Folder) -> list[Any]:
    servers: list[Any] = _as_text(written, folder.path)
    for old, new in zip(written, servers, strict=True):
        for name, server in old.items() if isinstance(old, dict) else ():
            if helper := server.get("headersHelper"):
                new[name]["headersHelper"] = _in_shell(helper, Folder(folder.path))
    return servers


def placed(fields: dict[str, Any], folder: Folder) -> dict[str, Any]:
    """Valid fields, with the folder where they mention it."""
    fields = dict(fields)
    for field in fields.keys() & {"prompt", "initialPrompt"}:
        fields[field] = _as_text(fields[field], folder.path)
    if fields.get("hooks"):
        fields["hooks"] = _hooks(fields["hooks"], folder)
    if fields.get("mcpServers"):
        fields["mcpServers"] = _servers(fields["mcpServers"], folder)
    return fields


def is_mentioned(fields: dict[str, Any]) -> bool:
    for field in ("prompt", "initialPrompt", "hooks", "mcpServers"):
        # Most texts have no `$`, and one character is found many times faster than a word.
        if field in fields and "$" in (text := str(fields[field])) and "AGENT_DIR" in text:
            return placed(fields, Folder("")) != fields
    return False


def is_unquoted(command: str) -> bool:
    outside = re.sub(r'''('[^']*+')|"(?:[^"\\]|\\.)*+"''', r"\1", command)
    return bool(re.search(_IN_SHELL, outside)) and not re.search(_SETS_IT, command)


def as_written(command: str) -> tuple[str, str | None]:
    """A shell command without what `placed` put before it, and the folder that this named."""
    if setting := re.match(_SETTING, command):
        return command[setting.end() :], shlex.split(setting[1])[0]
    return command, None


def expanded(word: str, folder: str | None) -> str:
    """A word of such a command, for finding the file that it names."""
    return re.sub(r"\$\{AGENT_DIR\}|\$AGENT_DIR\b", lambda _: folder, word) if folder else word
