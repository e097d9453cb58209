"""Names in `tools` and `disallowedTools` that are not tools, or not written as tools."""

import re

from mdagents.definitions import Entry
from mdagents.model import Agent, Fix, at_key, at_value, at_word, host, listed, tools
from mdagents.model.spelling import intended, suggest
from mdagents.model.tools import WELL_BRACKETED, is_known, name_of, tool_of, unusual
from mdagents.model.wording import with_code_points
from mdagents.parsing.parsed import Problem
from mdagents.parsing.quoting import quote
from mdagents.rules.registry import AGENT, BLOCKING, ERROR, WARNING, Fault, Faults, problem_rule

LISTS = ("tools", "disallowedTools")
_CURRENT_NAMES = host.TOOLS.union(host.RENAMED_TOOLS)
_BY_LOWER_CASE = {name.lower(): name for name in _CURRENT_NAMES}


def names_unusual_tools(agent: Agent, _: Entry) -> bool:
    """Anything in either list but the tools that a subagent can have today."""
    usual = host.SUBAGENT_TOOLS
    return not (
        usual.issuperset(agent.tools or ()) and usual.issuperset(agent.disallowedTools or ())
    )


def _is_known(word: str, entry: Entry, field: str = "tools") -> bool:
    is_pattern = field == "disallowedTools" and word == tools.ANY_MCP_TOOL
    return is_pattern or is_known(word, entry.source.settings.known_tools)


def is_valid_but_for_case(entry: Entry, field: str) -> bool:
    """Whether each item holds known names, or one tool by itself in the wrong case."""
    return all(
        all(_is_known(word, entry, field) for word in item)
        or (len(set(item)) == 1 and item[0].lower() in _BY_LOWER_CASE)
        for item in tools.items_of(entry.fields[field])
    )


def _case_fix(word: str, entry: Entry, field: str) -> Fix | None:
    if (tool := _BY_LOWER_CASE.get(word.lower())) and is_valid_but_for_case(entry, field):
        return Fix(at_word(word, field), tool, grants=tool_of(tool) if field == "tools" else None)
    return None


@problem_rule(BLOCKING)
def ambiguous_tool(problem: Problem) -> Faults:
    """`tools` has `*` with anything else, a misplaced bracket, or a tool among other words.

    Claude Code splits `Read only` or `alle außer Bash` at its spaces, and gives each tool that it
    finds, whatever the other words say.

    Fails:
        tools: Read only
    Passes:
        tools: Read # only
    """
    remedy = "write only tools, as in `Read, Agent(a, b)`; those to leave out go in "
    yield Fault(problem.where, problem.detail, f"{remedy}`disallowedTools`, a remark after ` # `")


@problem_rule(BLOCKING)
def negated_tool(problem: Problem) -> Faults:
    """`tools` tries to leave a tool out, as in `all, except, Bash`, which gives exactly Bash.

    Fails:
        tools: all, except, Bash
    Passes:
        disallowedTools: Bash
    """
    message = f"{problem.detail} leaves nothing out: every tool that is named in `tools` is given"
    remedy = "list only the tools to give, and put those to leave out in `disallowedTools`"
    yield Fault(problem.where, message, remedy)


@AGENT.rule(WARNING, when=names_unusual_tools)
def unknown_tool(agent: Agent, entry: Entry) -> Faults:
    """A name in `tools` is not a tool, so the agent goes without it.

    Names are case-sensitive. For a tool that is newer than mdagents, set `known-tools`.

    Fails:
        tools: Read, Grpe
    Passes:
        tools: Read, Grep
    """
    if any(problem.kind in ("ambiguous-tool", "negated-tool") for problem in entry.problems):
        return
    strangers, known_tools = [], entry.source.settings.known_tools
    for word in unusual(agent.tools):
        if is_known(word, known_tools):
            continue
        if guess := intended(name := name_of(word), _CURRENT_NAMES):
            message = f"{with_code_points(name)} is not a tool"
            remedy = f"did you mean `{tool_of(guess)}`? Claude Code ignores this name"
            yield Fault(at_word(name, "tools"), message, remedy, _case_fix(word, entry, "tools"))
        else:
            strangers.append(name)
    if strangers:
        verb = "is not a tool" if len(strangers) == 1 else "are not tools"
        remedy = "Claude Code ignores it, and gives the tools around it. An MCP tool is "
        remedy += "`mcp__server__tool`; a newer built-in one goes in the `known-tools` setting"
        yield Fault(at_word(strangers[0], "tools"), f"{listed(strangers, most=5)} {verb}", remedy)


@AGENT.rule(BLOCKING, field="disallowedTools")
def unknown_denied_tool(agent: Agent, entry: Entry) -> Faults:
    """An entry of `disallowedTools` matches no tool, so the agent keeps what it was to lose.

    `*` is no pattern there. The only patterns are `mcp__server`, `mcp__server__*` and `mcp__*`.

    Fails:
        disallowedTools: Bsah
    Passes:
        disallowedTools: Bash
    """
    field = "disallowedTools"
    for word in unusual(agent.disallowedTools):
        name = name_of(word)
        if not WELL_BRACKETED.fullmatch(word):
            name, remedy = word, "write the tool's name alone, without brackets"
        elif _is_known(word, entry, field):
            continue
        elif name == "*":
            remedy = "for an agent with no tools, write `tools: []`"
        elif guess := suggest(name, _CURRENT_NAMES):
            remedy = f"did you mean `{guess}`? As written, the agent keeps that tool"
        elif name.startswith("mcp_"):
            forms = "`mcp__server__tool`, `mcp__server` or `mcp__*`"
            remedy = f"write {forms} in ASCII, with `_` for other punctuation in a name"
        else:
            remedy = "write the tool's exact name, or add it to the `known-tools` setting"
        message = f"{with_code_points(name)} is not a tool, so it denies nothing"
        yield Fault(at_word(name, field), message, remedy, _case_fix(word, entry, field))


@AGENT.rule(WARNING, field="tools")
def blank_tools(_: Agent, entry: Entry) -> Faults:
    """`tools` is there, but blank. That means no tools, not all of them.

    Fails:
        tools:
    Passes:
        tools: []
    """
    if entry.fields["tools"] == "":
        remedy = "write `tools: []` if that is meant; remove the line for all tools"
        yield Fault(at_key("tools"), "`tools` is blank, so the agent has no tools", remedy)


@AGENT.rule(ERROR)
def unseparated_tools(agent: Agent, entry: Entry) -> Faults:
    """A line break, a tab or an unusual space is all that parts two tools in a Markdown file.

    Claude Code reads them as one name.

    Fails:
        tools: |
          Read
          Grep
    Passes:
        tools: Read, Grep
    """
    for field in LISTS if entry.source.dialect.markdown else ():
        if (
            not (value := entry.fields.get(field))
            or (text := ",".join(tools.texts_of(value))).isprintable()
        ):
            continue
        words = re.split("[, ]", re.sub(r"\([^()]*+\)", "", text))
        if any(len(word.split()) > 1 for word in words):
            names = getattr(agent, field) or ["*"]
            is_valid = all(_is_known(name, entry, field) for name in names)
            is_plain = is_valid and text == entry.fields[field]
            fix = Fix(at_value(field), quote(", ".join(names))) if is_plain else None
            remedy = "separate them with commas; Claude Code takes them for one unknown tool"
            yield Fault(at_value(field), f"two names in `{field}` lack a comma", remedy, fix)
