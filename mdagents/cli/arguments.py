"""Every command and flag. Imports nothing of the library, so that `--help` is instant."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from functools import partial

from mdagents import __version__

SCOPES = ("managed", "project", "user", "data")
DIALECTS = ("claude", "plugin", "data", "workshop", "map", "holodeck")
MODES = ("inline_agent", "fanout_agents", "agent_pool", "agent_team")
TOOL_SETS = {
    "read-only": "Read, Grep, Glob",
    "test": "Bash, Read, Grep",
    "edit": "Read, Edit, Write, Grep, Glob",
    "all": None,
}
# With a width given, argparse does not import shutil to ask for the terminal's.
_FORMATTER = partial(RawDescriptionHelpFormatter, width=80)


def _add_settings(command: ArgumentParser) -> None:
    command.add_argument("--app", default="mdagents", help="whose data folder (default: mdagents)")
    command.add_argument(
        "--config", action="append", metavar="FILE|TOML", help="settings on top of those found"
    )


def _add_sources(command: ArgumentParser, *, by_name: bool = False) -> None:
    paths = "a folder or file to read instead of the standard folders"
    if by_name:
        command.add_argument("--from", dest="paths", action="append", metavar="PATH", help=paths)
    else:
        command.add_argument("paths", nargs="*", metavar="PATH", help=paths)
    add = partial(command.add_argument, action="append")
    add("--scope", dest="scopes", choices=SCOPES, help="read only these standard folders")
    add("--add-dir", dest="add_dirs", metavar="DIR", help="one more project root")
    add("--plugin", dest="plugins", metavar="DIR", help="a plugin's folder")
    command.add_argument("--dialect", choices=DIALECTS, help="how to read the paths given")
    _add_settings(command)


def _add_format(command: ArgumentParser, *more: str) -> None:
    choices = ("text", "json", *more)
    command.add_argument("--format", choices=choices, default="text", help="default: text")


def _add_trust(command: ArgumentParser) -> None:
    command.add_argument(
        "--trust-project", action="store_true", help="let the project's agents run commands"
    )


def _validate(command: ArgumentParser) -> None:
    _add_sources(command)
    command.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    mode = command.add_mutually_exclusive_group()
    mode.add_argument("--fix", action="store_true", help="mend what has one right answer")
    mode.add_argument("--watch", action="store_true", help="check again at every change")
    command.add_argument("--diff", action="store_true", help="show the fixes; change nothing")
    _add_format(command, "github", "sarif")


def _list(command: ArgumentParser) -> None:
    _add_sources(command)
    _add_format(command)


def _explain(command: ArgumentParser) -> None:
    command.add_argument("name", metavar="NAME|FILE")
    _add_sources(command, by_name=True)
    command.add_argument("--model", help="the main conversation's model")
    _add_format(command)


def _export(command: ArgumentParser) -> None:
    _add_sources(command)
    _add_trust(command)
    command.add_argument(
        "--on-error", choices=("raise", "skip"), default="raise", help="skip: leave broken ones out"
    )


def _new(command: ArgumentParser) -> None:
    command.add_argument("name", metavar="NAME")
    command.add_argument("--description", metavar="TEXT", help="when to use the agent")
    command.add_argument(
        "--tools", choices=TOOL_SETS, default="read-only", help="default: read-only"
    )
    where = command.add_mutually_exclusive_group()
    where.add_argument("--scope", choices=SCOPES[1:], help="default: project")
    where.add_argument(
        "--from", dest="folder", metavar="DIR", help="a folder of agents to add it to"
    )
    _add_settings(command)


def _run(command: ArgumentParser) -> None:
    command.add_argument("name", metavar="NAME")
    command.add_argument("prompt", metavar="PROMPT", help="the task, or - for standard input")
    _add_sources(command, by_name=True)
    _add_trust(command)
    command.add_argument("--model", help="the model for an agent that inherits one")
    command.add_argument(
        "--allow", action="append", metavar="RULE", help="such as 'Bash(git diff *)'"
    )
    command.add_argument("--timeout", type=float, metavar="SECONDS", help="give up after this long")


def _plan(command: ArgumentParser) -> None:
    command.add_argument("name", metavar="NAME")
    command.add_argument("task", metavar="TASK")
    _add_sources(command, by_name=True)
    command.add_argument("--mode", choices=MODES, default=MODES[0], help=f"default: {MODES[0]}")
    for owner in ("task", "parent-agent", "deployment", "workspace"):
        command.add_argument(f"--{owner}-id", metavar="ID")


def _rules(command: ArgumentParser) -> None:
    command.add_argument("id", nargs="?", metavar="ID")
    _add_format(command, "markdown")


def _schema(command: ArgumentParser) -> None:
    command.add_argument("name", choices=("frontmatter", "holodeck", "task", "result"))


COMMANDS = {
    "validate": (_validate, "report every fault, at its line", "validate . --fix"),
    "list": (_list, "show the agents, and what is shadowed or broken", "list --scope project"),
    "explain": (_explain, "say why an agent loads or not, and what it gets", "explain reviewer"),
    "export": (
        _export,
        "print the JSON that `claude --agents` takes",
        "export team/ > agents.json",
    ),
    "new": (_new, "write a valid agent file", "new reviewer --description 'Reviews a diff.'"),
    "review": (_list, "give authoring advice, with no verdict", "review --app workshop"),
    "run": (_run, "call one agent and print its result", "run reviewer 'Review src/cart.py'"),
    "plan": (_plan, "print a task envelope; runs nothing", "plan reviewer 'Review the cart'"),
    "rules": (_rules, "list the rules, or explain one", "rules unknown-key"),
    "schema": (_schema, "print a JSON Schema for editors", "schema frontmatter > agent.json"),
}


def parser(wanted: list[str]) -> ArgumentParser:
    """Only the commands that are named in `wanted` get their flags."""
    top = ArgumentParser(
        prog="mdagents",
        description="Check folders of Markdown agents, and hand them to the Claude Agent SDK.",
        epilog="example:\n  mdagents validate .claude/agents\n\n"
        "exit status: 0 fine, 1 findings, 2 a wrong call or nothing to read",
        formatter_class=_FORMATTER,
    )
    top.add_argument("--version", action="version", version=f"mdagents {__version__}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (add_flags, summary, example) in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"example:\n  mdagents {example}",
            formatter_class=_FORMATTER,
        )
        if name in wanted:
            add_flags(command)
    return top
