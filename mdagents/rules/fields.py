"""Fields that are missing, wrong, or without the effect that they seem to have."""

from pathlib import Path

from mdagents.definitions import Entry
from mdagents.model import Agent, Fix, at_key, at_value, code, host, listed
from mdagents.parsing.parsed import Problem
from mdagents.parsing.quoting import plain_or_quote
from mdagents.rules.names import PLAIN_NAME
from mdagents.rules.registry import AGENT, BLOCKING, FINISHED, WARNING, Fault, Faults, problem_rule


@problem_rule(BLOCKING)
def invalid_value(problem: Problem) -> Faults:
    """A field's value is of the wrong kind, or is none of those allowed.

    Claude Code ignores such a field in a file, and drops the whole agent when it comes through
    `agents=`. Hooks and MCP servers are checked in depth.

    Fails:
        maxTurns: 0
    Passes:
        maxTurns: 10
    """
    yield Fault(problem.where, problem.detail, problem.remedy)


@problem_rule(BLOCKING)
def missing_field(problem: Problem) -> Faults:
    """`name` or `description` is missing, so Claude Code skips the file.

    The fix for a missing name takes the file's name.

    Fails:
        ==> .claude/agents/reviewer.md <==
        ---
        description: Reviews a diff when it is ready.
        ---
        Review it.
    Passes:
        name: reviewer
    """
    field, document = problem.detail, problem.document
    remedy, fix = f"add `{field}:`; Claude Code skips an agent without it", None
    if field == "name" and PLAIN_NAME.fullmatch(stem := Path(document.file).stem) and document.root:
        start, _ = document.line(document.root.start_mark.line + 1)
        line = f"name: {plain_or_quote(stem)}"
        fix = Fix((start, start), f"{line}\n", makes_loadable=True)
        remedy = f"add `{line}`; Claude Code skips a file without it"
    if field == "description" and Path(document.file).name.startswith("_"):
        remedy = "if this is a part, remove its `name`; if an agent, add `description:`"
    yield Fault(problem.where, f"`{field}` is missing", remedy, fix)


@problem_rule(BLOCKING)
def prompt_source(problem: Problem) -> Faults:
    """An agent in a map does not have exactly one of `prompt` and a readable `prompt_file`.

    Fails:
        ==> agents.yaml <==
        reviewer:
          description: Reviews a diff.
        $ mdagents validate agents.yaml
    Passes:
        ==> agents.yaml <==
        reviewer:
          description: Reviews a diff.
          prompt: Review it.
        $ mdagents validate agents.yaml
    """
    remedy = "give either `prompt`, or a `prompt_file` that is UTF-8 text, from this file's folder"
    yield Fault(problem.where, problem.detail, remedy)


@problem_rule(BLOCKING)
def field_among_agents(problem: Problem) -> Faults:
    """In a map, a field is where an agent's name belongs, so its agent goes without it.

    Fails:
        ==> agents.yaml <==
        reviewer:
          description: Reviews a diff.
          prompt: Review it.
        tools: [Read]
        $ mdagents validate agents.yaml
    Passes:
        ==> agents.yaml <==
        reviewer:
          description: Reviews a diff.
          prompt: Review it.
          tools: [Read]
        $ mdagents validate agents.yaml
    """
    message = f"{code(problem.detail)} is a field, but is among the agents' names"
    yield Fault(problem.where, message, "indent it under the name of its agent")


@problem_rule(WARNING)
def no_description(_: Problem) -> Faults:
    """A plugin or data file has no description, so it is given one made from its name.

    The parent reads only the description when it decides to delegate.

    Fails:
        ==> .claude-plugin/plugin.json <==
        {"name": "kit"}
        ==> agents/reviewer.md <==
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
    message = "the agent has no description, so the parent cannot tell when to use it"
    remedy = "add `description:` between two `---` lines at the top"
    yield Fault(at_key("description"), message, remedy)


@FINISHED.rule(WARNING, field="prompt", gate="length")
def empty_prompt(agent: Agent, entry: Entry) -> Faults:
    """The agent has no prompt, so it runs without instructions.

    Fails:
        ==> .claude/agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
    Passes:
        name: reviewer
    """
    if not agent.prompt or agent.prompt.isspace():
        where = "below the closing `---`" if entry.source.dialect.markdown else "in `prompt`"
        yield Fault(at_key("prompt"), "the prompt is empty", f"write the instructions {where}")


@AGENT.rule(WARNING, field="color")
def unknown_color(agent: Agent, _: Entry) -> Faults:
    """`color` is none of Claude Code's eight, and is ignored.

    Fails:
        color: teal
    Passes:
        color: cyan
    """
    if agent.color and agent.color not in host.COLORS:
        message = f"{code(agent.color)} is not a colour that Claude Code shows"
        yield Fault(at_value("color"), message, f"write {listed(host.COLORS, 'or')}")


@AGENT.rule(WARNING, field="experimental")
def file_only_field(agent: Agent, _: Entry) -> Faults:
    """`experimental` works only when Claude Code reads the file itself, and is not handed over.

    Fails:
        experimental: {cacheTtl: 1h}
    Passes:
        name: reviewer
    """
    if agent.experimental:
        remedy = "remove it, unless Claude Code also reads this file by itself"
        message = "`experimental` has no effect through `agents=`"
        yield Fault(at_key("experimental"), message, remedy)


@AGENT.rule(WARNING, field="permissionMode")
def bypass_permissions(agent: Agent, _: Entry) -> Faults:
    """`permissionMode: bypassPermissions` lets the agent use its tools without anyone's consent.

    Fails:
        permissionMode: bypassPermissions
    Passes:
        permissionMode: acceptEdits
    """
    if agent.permissionMode == "bypassPermissions":
        remedy = "prefer `acceptEdits` or `dontAsk`, with allow rules for what it needs"
        yield Fault(at_value("permissionMode"), "this agent skips every permission check", remedy)
