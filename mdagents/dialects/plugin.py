"""A plugin's agents, which are named `plugin:subfolder:name` and lose three fields."""

import os
import re
from collections.abc import Iterator

from mdagents.compose.markdown import entry_of, named, stem
from mdagents.definitions import Dialect, Entry, Plugin, Source
from mdagents.model import Agent, at_key, code
from mdagents.parsing.field_lines import has_field_lines
from mdagents.parsing.parsed import ParsedFile, Problem
from mdagents.parsing.references import is_usual_page
from mdagents.rules.registry import AGENT, BLOCKING, WARNING, Fault, Faults, problem_rule

_DROPPED = ("hooks", "mcpServers", "permissionMode")


def _full_name(entry: Entry, plugin: Plugin) -> str:
    folders = [] if plugin.listed else entry.file[len(entry.source.root) :].split(os.sep)[1:-1]
    return ":".join([plugin.name, *folders, entry.name])


def _drop_problem(entry: Entry, field: str) -> Problem:
    value = entry.data[field]
    is_guard = value == "plan" or (isinstance(value, dict) and value.get("PreToolUse"))
    kind = "plugin-drops-guard" if is_guard else "plugin-drops-field"
    return Problem(kind, entry.document, at_key(field), field)


def _adjust(entry: Entry) -> Entry:
    if not entry.fields:
        return entry
    fields = {field: value for field, value in entry.fields.items() if field not in _DROPPED}
    for variable, value in entry.source.plugin.variables if entry.source.plugin else ():
        fields["prompt"] = fields["prompt"].replace(variable, value)
    dropped = [_drop_problem(entry, field) for field in _DROPPED if entry.data.get(field)]
    return entry._replace(fields=fields, problems=[*entry.problems, *dropped])


def _compose(file: ParsedFile, source: Source, _read: object) -> Iterator[Entry | Problem]:
    if is_usual_page(file.document.file) and not has_field_lines(file.text, nearly=False):
        if not stem(file).startswith(("._", ".#")):  # macOS's resource forks and Emacs's locks.
            yield Problem("page-as-agent", file.document)
        return
    entry = entry_of(file, source)
    entry = named(entry, _full_name(entry, source.plugin) if source.plugin else entry.name)
    if not isinstance(name := entry.data.get("name"), str | None):
        entry = entry._replace(fields={**entry.fields, "name": name})  # So that it is reported.
    yield _adjust(entry)


DIALECT = Dialect("plugin", _compose, in_plugin=True, adjust=_adjust)


@problem_rule(WARNING)
def plugin_drops_field(problem: Problem) -> Faults:
    """A plugin's agent has `hooks`, `mcpServers` or `permissionMode`, which Claude Code drops.

    Fails:
        ==> .claude-plugin/plugin.json <==
        {"name": "kit"}
        ==> agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        permissionMode: acceptEdits
        ---
        Review it.
    Passes:
        ==> .claude-plugin/plugin.json <==
        {"name": "kit"}
        ==> agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
    """
    remedy = "remove it, or move the agent to `.claude/agents`"
    yield Fault(problem.where, f"`{problem.detail}` has no effect in a plugin", remedy)


@problem_rule(BLOCKING)
def plugin_drops_guard(problem: Problem) -> Faults:
    """A plugin's agent has a `PreToolUse` hook or plan mode, and would run without that guard.

    Fails:
        ==> .claude-plugin/plugin.json <==
        {"name": "kit"}
        ==> agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        permissionMode: plan
        ---
        Review it.
    Passes:
        ==> .claude-plugin/plugin.json <==
        {"name": "kit"}
        ==> agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        tools: Read, Grep
        ---
        Review it.
    """
    yield Fault(
        problem.where,
        f"`{problem.detail}` is dropped in a plugin, so the agent would run without this guard",
        "restrict it with `tools` instead, or move the agent to `.claude/agents`",
    )


@problem_rule(WARNING)
def page_as_agent(problem: Problem) -> Faults:
    """A README or a reference is in a plugin's `agents/`, where Claude Code loads every `.md` file.

    It becomes an agent with every tool. mdagents leaves it out of its own map.

    Fails:
        ==> .claude-plugin/plugin.json <==
        {"name": "kit"}
        ==> agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
        ==> agents/README.md <==
        Our agents.
    Passes:
        ==> .claude-plugin/plugin.json <==
        {"name": "kit"}
        ==> agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
        ==> README.md <==
        Our agents.
    """
    message = "Claude Code makes this page an agent with every tool"
    yield Fault(problem.where, message, "move it out of `agents/`")


@AGENT.rule(WARNING, field="prompt")
def user_config_unfilled(agent: Agent, entry: Entry) -> Faults:
    """A plugin's prompt has `${user_config.KEY}`, which is not filled in through `agents=`.

    Only Claude Code knows the value, and a definition that is handed over replaces its own.

    Fails:
        ==> .claude-plugin/plugin.json <==
        {"name": "kit"}
        ==> agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it for ${user_config.team}.
    Passes:
        ==> .claude-plugin/plugin.json <==
        {"name": "kit"}
        ==> agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
    """
    if entry.source.plugin and (found := re.search(r"\$\{user_config\.[\w.-]++\}", agent.prompt)):
        message = f"{code(found[0])} stays as it is when mdagents hands this agent over"
        yield Fault(
            at_key(), message, "have Claude Code load the plugin, as the SDK's `plugins=` does"
        )
