"""Which of a project's files a hook's command starts, as far as that shows without running it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from mdagents.model import agent_dir

_INTERPRETER = r"(?:ba|z)?sh|python[\d.]*|node|ruby|perl|pwsh|uv|bun|deno"
_PROJECT = r"\A\$(?:CLAUDE_PROJECT_DIR|\{CLAUDE_PROJECT_DIR(?::-[^}]*)?\})/"
# A folder that the shell works out, as in `$PWD/` or `$(git rev-parse --show-toplevel)/`.
_SOME_FOLDER = r"(?:\$\w+|\$\{[^}]*\}|\$\([^)]*\)|`[^`]*`)/"
_PLAIN_PATH = r"[\w.][\w./ @+-]*"
_SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")
# Claude Code passes a hook its input as JSON on standard input, and in no variable.
_NEVER_SET = r"\$\{?((?:CLAUDE_)?TOOL_(?:INPUT|OUTPUT|NAME)\w*|CLAUDE_FILE_PATHS?)\b"


class Script(NamedTuple):
    # From the project's root, or absolute if it is in `${AGENT_DIR}`.
    path: str
    # It is started by itself, and not given to an interpreter.
    must_be_executable: bool


def _first_words(hook: dict[str, Any]) -> list[str]:
    if "args" in hook:  # No shell is involved.
        return [hook["command"], *hook["args"]]
    line, folder = agent_dir.as_written(hook["command"])
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return [agent_dir.expanded(word, folder) for word in lexer]
    except ValueError:
        return []


def script_of(hook: dict[str, Any]) -> Script | None:
    """Only the first command counts, since a later one may follow a `cd` or a test for the file."""
    if hook["type"] != "command" or hook.get("shell") == "powershell" or "\\" in hook["command"]:
        return None
    program, *arguments = _first_words(hook) or [""]
    if re.fullmatch(_INTERPRETER, PurePosixPath(program).name):
        word = next((each for each in arguments if each != "run"), "")
        is_file, is_direct = word.endswith(_SCRIPT_SUFFIXES), False
    else:
        word, is_file, is_direct = program, "/" in program, True
    path = re.sub(_PROJECT, "", word)
    folder = agent_dir.as_written(hook["command"])[1]
    rest = path.removeprefix(f"{folder}/") if folder else path
    return Script(path, is_direct) if is_file and re.fullmatch(_PLAIN_PATH, rest) else None


def paths_named(words: Sequence[str]) -> Iterator[str]:
    """Everything in a command line that may be a file, without the folders that are variables."""
    line = re.sub(_SOME_FOLDER, "", re.sub("[\"']", "", " ".join(words)))
    yield from re.findall(r"[^\s;&|<>()=]+", line)
    yield from (
        re.sub(_SOME_FOLDER, "", each) for word in words for each in (word, word.replace('"', ""))
    )
    for module in re.findall(r"\s-m\s+([\w.]+)", line):
        yield from (module.replace(".", "/") + end for end in (".py", "/__main__.py"))


def unset_variable(shell_text: str) -> str | None:
    """A variable that is read as if it held the tool call, in text that never gives it a value."""
    text = re.sub(r"(?m)^[ \t]*#.*", "", shell_text)
    if re.search(r"\$\(\s*(?:cat\s*[)2|-]|jq\b)|/dev/stdin", text) and ":-" in text:
        return None  # The variable is only a first choice, before standard input.
    names = dict.fromkeys(re.findall(_NEVER_SET, text))
    return next((n for n in names if not re.search(rf"\b{n}:?=|\bread\b.*\s{n}\b", text)), None)
