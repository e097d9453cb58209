"""Every command and flag. Imports nothing of the library, so that `--help` is instant."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Any, NamedTuple

from mdagents import __version__

SCOPES = ("managed", "project", "user", "data")
MODES = ("inline_agent", "fanout_agents", "agent_pool", "agent_team")
TOOL_SETS = {
    "read-only": "Read, Grep, Glob",
    "test": "Bash, Read, Grep",
    "edit": "Read, Edit, Write, Grep, Glob",
    "all": None,
}
Flags = dict[str, dict[str, Any]]


def _value(metavar: str, help: str | None = None, **more: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, **more}


def _values(metavar: str, help: str, **more: Any) -> dict[str, Any]:
    return _value(metavar, help, action="append", **more)


def _switch(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


def _choice(*choices: str) -> dict[str, Any]:
    return {"choices": choices, "default": choices[0], "help": f"default: {choices[0]}"}


_SETTINGS: Flags = {
    "--app": _value("APP", "read the agents in this application's data folder", default="mdagents"),
    "--config": _values("FILE|TOML", "settings on top of those found"),
    "--isolated": _switch("read no settings but --config"),
}
_SOURCES = {
    "--scope": _values(
        "SCOPE", "read only these standard folders: %(choices)s", dest="scopes", choices=SCOPES
    ),
    "--add-dir": _values("DIR", "one more project root", dest="add_dirs"),
    "--plugin": _values("DIR", "a plugin's folder", dest="plugins"),
    "--dialect": _value("NAME", "how the files given are written: claude, plugin, data, map"),
    "--var": _values("NAME=VALUE", "a variable's value", dest="variables"),
    **_SETTINGS,
}
_PATH = "a folder or file to read instead of the standard folders"
_PATHS = {"paths": _value("PATH", _PATH, nargs="*"), **_SOURCES}
_ONE_AGENT = {"name": _value("NAME"), "--from": _values("PATH", _PATH, dest="paths"), **_SOURCES}
_FORMAT = {"--format": _choice("text", "json")}
_TRUST = {"--trust-project": _switch("let the project's agents run commands")}

_REPORT = _PATHS | {
    "--ignore": _values("RULE", "leave out this warning or note"),
    "--statistics": _switch("only count the findings of each rule"),
    "--format": _choice("text", "concise", "json"),
}
_VALIDATE = _REPORT | {
    "--strict": _switch("exit 1 on warnings too"),
    "--fix": _switch("fix what has one right answer"),
    "--unsafe-fixes": _switch("also put a retired tool's successor in its place"),
    "--diff": _switch("show the fixes; change nothing"),
    "--watch": _switch("check again at every change"),
    "--format": _choice("text", "concise", "json", "github", "sarif"),
    "--allow-empty": _switch("exit 0 where there is no agent"),
}
_EXPLAIN = _ONE_AGENT | _TRUST | _FORMAT | {"name": _value("NAME|FILE")}
_EXPLAIN["--model"] = _value("MODEL", "the main conversation's model")
_EXPORT = _PATHS | _TRUST
_EXPORT["--to"] = _value("DIR", "write plain agent files there, for Claude Code by itself")
_EXPORT["--check"] = _switch("with --to: write nothing, and exit 1 if the files are out of date")
_EXPORT["--on-error"] = _choice("raise", "skip") | {"help": "skip: leave broken ones out"}
_NEW = _SETTINGS | {
    "name": _value("NAME"),
    "--description": _value("TEXT", "when to use the agent"),
    "--tools": _value("TOOLS", f"a list, or one of {', '.join(TOOL_SETS)}", default="read-only"),
    "--model": _value("MODEL", "default: the parent's"),
    "--scope": {"choices": SCOPES[1:], "help": "default: project"},
    "--from": _value("DIR", "a folder of agents to add it to", dest="folder"),
}
_RUN = {**_ONE_AGENT, **_TRUST} | {
    "prompt": _value("PROMPT", "the task, or - for standard input"),
    "--model": _value("MODEL", "the model for an agent that inherits one"),
    "--allow": _values("RULE", "such as 'Bash(git diff *)'"),
    "--timeout": _value("SECONDS", "give up after this long", type=float),
}
_PLAN = _ONE_AGENT | {"task": _value("TASK"), "--mode": _choice(*MODES)}
_PLAN |= {f"--{of}-id": _value("ID") for of in ("task", "parent-agent", "deployment", "workspace")}
_DIFF = {
    "revision": _value("REV", "A, A..B or A...B (default: HEAD)", nargs="?", default="HEAD"),
    "--format": _choice("text", "markdown", "json"),
    "--fail-on-gain": _switch("exit 1 if an agent gains anything"),
}
_INIT = {"folder": _value("DIR", "default: the root of this repository", nargs="?")}
_RULES = {"id": _value("ID", nargs="?"), "--format": _choice("text", "json", "markdown")}
_LSP = _SETTINGS | {"--stdio": _switch("talk over standard input and output, as it always does")}
_SCHEMA: Flags = {
    "name": {
        "choices": ("frontmatter", "part", "settings", "pyproject", "result", "holodeck", "task"),
        "metavar": "NAME",
        "help": "frontmatter, part, settings, pyproject or result; two more are in "
        "docs/other-systems.md",
    }
}


class Command(NamedTuple):
    flags: Flags
    summary: str
    example: str


COMMANDS = {
    "validate": Command(_VALIDATE, "report every fault, at its line", ". --fix"),
    "list": Command(_PATHS | _FORMAT, "show the agents, shadowed and broken ones too", "team/"),
    "explain": Command(_EXPLAIN, "say why an agent loads or not, and what it gets", "reviewer"),
    "diff": Command(_DIFF, "show what a change lets the agents do", "main...HEAD --fail-on-gain"),
    "export": Command(
        _EXPORT, "give the finished agents as JSON or as files", "team --to .claude/agents"
    ),
    "new": Command(_NEW, "write a valid agent file", "reviewer --description 'Reviews a diff.'"),
    "init": Command(_INIT, "accept the harmless keys that a repository uses", "."),
    "review": Command(_REPORT, "give authoring advice, with no verdict", "team/"),
    "run": Command(_RUN, "call one agent and print its result", "reviewer 'Review src/cart.py'"),
    "rules": Command(_RULES, "list the rules, or explain one", "unknown-key"),
    "lsp": Command(_LSP, "give an editor the findings as you type", "--stdio"),
    "schema": Command(_SCHEMA, "print a JSON Schema for editors", "frontmatter > agent.json"),
    "plan": Command(_PLAN, "describe a task for another system to run", "reviewer 'Review it'"),
}


def parser(argv: list[str]) -> ArgumentParser:
    """Once `argv` names a command, the others are left out. Only a named one gets its flags."""
    top = ArgumentParser(
        prog="mdagents",
        description="Check folders of Markdown agents, and hand them to the Claude Agent SDK.",
        epilog="example:\n  mdagents validate .claude/agents\n\n"
        "exit status: 0 fine, 1 findings, 2 a wrong call or nothing to read",
        formatter_class=RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"mdagents {__version__}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name in [each for each in argv[:1] if each in COMMANDS] or COMMANDS:
        flags, summary, example = COMMANDS[name]
        command = commands.add_parser(name, help=summary, formatter_class=top.formatter_class)
        command.description = f"{summary[0].upper()}{summary[1:]}."
        command.epilog = f"example:\n  mdagents {name} {example}"
        for flag, details in flags.items() if name in argv else ():
            command.add_argument(flag, **details)
    return top
