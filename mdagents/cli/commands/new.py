"""`mdagents new`."""

import sys
from argparse import Namespace
from pathlib import Path

from mdagents import folders, pipeline
from mdagents.cli import console
from mdagents.cli.arguments import TOOL_SETS
from mdagents.cli.console import CommandError
from mdagents.cli.scanning import catalog_of, options_from
from mdagents.definitions import Dialect
from mdagents.discovery.paths import source_of
from mdagents.discovery.search import Search
from mdagents.model import code, shown
from mdagents.options import Options, absolute
from mdagents.parsing.fences import agent_file
from mdagents.registered import dialect_of_app
from mdagents.rules.names import PLAIN_NAME, is_good_file_name
from mdagents.rules.registry import run_on_problems
from mdagents.settings.layers import SettingsFinder


def _folder(arguments: Namespace, options: Options) -> Path:
    scope = arguments.scope or ("data" if dialect_of_app(options.app) else "project")
    if arguments.folder and arguments.scope:
        raise CommandError("give either --scope or --from")
    if arguments.folder:
        named = absolute(arguments.folder)
        if (named / ".claude/agents").is_dir():
            return named / ".claude/agents"
        return named / "agents" if (named / ".claude-plugin").is_dir() else named
    if scope == "project":
        in_use = (folder / ".claude/agents" for folder in folders.project_folders(options.cwd))
        root = folders.repository_root(options.cwd) or options.cwd
        own = (folder for folder in in_use if folder.is_dir() and folder.is_relative_to(root))
        return next(own, root / ".claude/agents")
    if folder := folders.user_folder() if scope == "user" else folders.data_folder(options.app):
        return folder
    raise CommandError("this user has no home folder; give a folder with --from")


def _text(arguments: Namespace, dialect: Dialect) -> str:
    name, tools = arguments.name, TOOL_SETS.get(arguments.tools, arguments.tools)
    fields = {"name": name} if "name" in dialect.required else {}
    default = f"Use when asked for the {name} agent."
    fields["description"] = default if arguments.description is None else arguments.description
    fields |= {
        key: v for key, v in {"tools": tools, "model": arguments.model}.items() if v is not None
    }
    return agent_file(fields, f"You are the {name} agent. Do the task, and report what you found.")


def run(arguments: Namespace) -> int:
    name, options = arguments.name, options_from(arguments)
    if not PLAIN_NAME.fullmatch(name):
        raise CommandError(f"{code(name)} is not a plain name; write it like `code-reviewer`")
    if not is_good_file_name(name):
        raise CommandError(f"Windows cannot have a file called {code(name)}; choose another name")
    folder = _folder(arguments, options)
    path = folder / f"{name}.md"
    # A name is taken wherever it would collide, shadow or be shadowed.
    scopes = [] if arguments.folder else options.scopes
    around = options._replace(paths=[folder] if folder.is_dir() else [], scopes=scopes)
    catalog = catalog_of(pipeline.scan(around))
    if name in catalog.ranking:
        raise CommandError(f"{code(name)} is taken by {shown(catalog.ranking[name][0].entry.file)}")

    finder = SettingsFinder(options._replace(paths=[folder]))
    source = source_of(path, Search(options, finder))
    if "tools" not in source.dialect.keys and arguments.tools != "all":
        raise CommandError(f"a {source.dialect.name} agent cannot limit tools; pass --tools all")
    data = _text(arguments, source.dialect).encode(errors="surrogatepass")
    reading = pipeline.read_file(str(path), source, lambda *_: data)
    if reading.is_documentation:
        raise CommandError(f"{shown(path)} would be taken for documentation; choose another name")
    in_settings = (
        [*run_on_problems(finder.problems, source.settings), *finder.findings]
        if source.settings.broken
        else []
    )
    for finding in (*in_settings, *reading.definitions[0].findings):
        flag = {"policy-models": "--model", "policy-tools": "--tools"}.get(finding.rule)
        remedy = f"{finding.help}; choose with {flag}" if flag else finding.help
        if finding.severity != "note":
            raise CommandError(f"nothing was written: {finding.message}; {remedy}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)
    except OSError as error:
        raise CommandError(f"{shown(path)} was not written: {error.strerror}") from None
    console.write(shown(path))
    if sys.stdout.isatty():
        console.complain("now write its prompt; `mdagents validate` checks the file")
    if "\\n" in (arguments.description or ""):
        console.complain("the `\\n` in the description will be read as a line break")
    return 0
