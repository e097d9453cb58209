"""Tools that are named correctly, but do not do what their author expects."""

from collections.abc import Iterator

from mdagents.definitions import Entry
from mdagents.model import Agent, Fix, at_key, at_word, code, host, listed
from mdagents.model.spelling import intended
from mdagents.model.tools import bracketed, covering, is_known, name_of, tool_of
from mdagents.rules import registry
from mdagents.rules.registry import (
    AGENT,
    BLOCKING,
    CATALOG,
    ERROR,
    FINISHED,
    NOTE,
    WARNING,
    Fault,
    Faults,
)
from mdagents.rules.tool_lists import LISTS, is_valid_but_for_case, names_unusual_tools


def _old_names(agent: Agent, table: dict[str, str]) -> Iterator[tuple[str, str, list[str]]]:
    """Each listed name that is in the table, after its field, and before that field's entries."""
    for field in LISTS:
        words = getattr(agent, field) or []
        names = map(name_of, words) if "(" in "".join(words) else words
        for name in dict.fromkeys(filter(table.__contains__, names)):
            yield field, name, words


def _has_brackets(_: object, entry: Entry) -> bool:
    return "(" in str(entry.fields["tools"])


def _patterns(words: list[str] | None, entry: Entry) -> list[str]:
    """The entries that are a known tool with brackets."""
    known_tools = entry.source.settings.known_tools
    return [word for word in words or () if word.endswith(")") and is_known(word, known_tools)]


@AGENT.rule(WARNING, when=names_unusual_tools)
def retired_tool(agent: Agent, entry: Entry) -> Faults:
    """A tool is gone from Claude Code, so naming it does nothing.

    `--fix` removes it where its successor is listed. `--unsafe-fixes` also puts the successor in
    its place, which changes what the agent can do.

    Fails:
        tools: Read, MultiEdit
    Passes:
        tools: Read, Edit
    """
    for field, name, words in _old_names(agent, host.RETIRED_TOOLS):
        successor, where, fix = host.RETIRED_TOOLS[name], at_word(name, field), None
        is_bare = all(word == name for word in words if name_of(word) == name)
        if successor in words:
            remedy, fix = f"remove it; `{successor}` does its job now", Fix(where, "")
        else:
            remedy = f"replace it with `{successor}`, which does its job now"
            remedy += "" if field == "tools" else ", and which the agent keeps as this is written"
            if is_valid_but_for_case(entry, field):
                fix = Fix(where, successor, grants=successor, unsafe=True)
        yield Fault(where, f"`{name}` is no longer a tool", remedy, fix if is_bare else None)


@AGENT.rule(WARNING, when=names_unusual_tools)
def renamed_tool(agent: Agent, _: Entry) -> Faults:
    """A tool goes by an old name. It still works, but may not for ever.

    Fails:
        tools: Read, Task
    Passes:
        tools: Read, Agent
    """
    for field, name, words in _old_names(agent, host.RENAMED_TOOLS):
        new, where = host.RENAMED_TOOLS[name], at_word(name, field)
        is_repeated = new in words and all(word == name for word in words if name_of(word) == name)
        fix = Fix(where, "" if is_repeated else new)
        remedy = "write the new name; the old one still works"
        yield Fault(where, f"`{name}` is now called `{new}`", remedy, fix)


@FINISHED.rule(WARNING, field="tools", when=names_unusual_tools)
def main_thread_tool(agent: Agent, _: Entry) -> Faults:
    """`tools` lists a tool that Claude Code never gives to a subagent.

    Fails:
        tools: Read, AskUserQuestion
    Passes:
        tools: Read
    """
    for name in sorted(host.MAIN_THREAD_TOOLS.intersection(agent.tools or ())):
        if name != "ExitPlanMode" or agent.permissionMode != "plan":
            remedy = "remove it, unless this agent also runs as the main thread"
            yield Fault(at_word(name, "tools"), f"a subagent never gets `{name}`", remedy)


@AGENT.rule(BLOCKING, field="tools", when=_has_brackets)
def pattern_grants_whole_tool(agent: Agent, entry: Entry) -> Faults:
    """`tools` has a pattern such as `Bash(git *)`, but Claude Code gives the agent all of Bash.

    Only permission rules and hooks look at a tool's arguments. `permissions.deny` takes the rules.

    Fails:
        tools: Bash(git *)
    Passes:
        tools: Bash
    """
    for word in dict.fromkeys(_patterns(agent.tools, entry)):
        tool = tool_of(word)
        is_narrowed = bracketed(word) not in ([], ["*"], ["**"]) and tool not in (agent.tools or ())
        if is_narrowed and tool != "Agent" and tool not in host.RETIRED_TOOLS:
            message = f"{code(word)} gives the agent all of {code(tool)}"
            remedy = f"write {code(tool)}, and list what it may not do in `permissions.deny`"
            yield Fault(at_word(word, "tools"), message, remedy)


@AGENT.rule(WARNING, field="disallowedTools")
def pattern_denies_whole_tool(agent: Agent, entry: Entry) -> Faults:
    """`disallowedTools` has a pattern such as `Bash(rm *)`, but all of Bash is taken away.

    Fails:
        disallowedTools: Bash(rm *)
    Passes:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        permissions:
          deny: Bash(rm *)
        ---
        Review it.
        $ mdagents validate team --strict
    """
    for word in dict.fromkeys(_patterns(agent.disallowedTools, entry)):
        message = f"{code(word)} removes all of {code(name_of(word))}"
        remedy = "to deny only some commands or edits, move it to `permissions.deny`"
        yield Fault(at_word(word, "disallowedTools"), message, remedy)


@AGENT.rule(WARNING, field="disallowedTools")
def allowed_and_denied(agent: Agent, _: Entry) -> Faults:
    """A tool is in both `tools` and `disallowedTools`. It is denied.

    Fails:
        tools: Read, Edit
        disallowedTools: Edit
    Passes:
        tools: Read
    """
    denied = set(map(tool_of, agent.disallowedTools or ()))
    for word in dict.fromkeys(agent.tools or ()):
        if not denied.isdisjoint(covering(tool_of(word))):
            message = f"{code(word)} is both allowed and denied"
            yield Fault(at_word(word, "tools"), message, "remove one of the two; the denial wins")


@FINISHED.rule(ERROR, field="tools", when=names_unusual_tools)
def no_tool_resolves(agent: Agent, entry: Entry) -> Faults:
    """Nothing in `tools` is a tool that a subagent can have, so Claude Code cannot start it.

    Fails:
        tools: codebase, search
    Passes:
        tools: Read, Grep
    """
    if not agent.tools or not host.SUBAGENT_TOOLS.isdisjoint(agent.tools):
        return
    known = [word for word in agent.tools if is_known(word, entry.source.settings.known_tools)]
    may_have_some = known or agent.memory or agent.mcpServers
    if not (
        may_have_some
        and agent.model_copy(update={"tools": known, "disallowedTools": None}).effective_tools()
    ):
        message = "none of these tools exists for a subagent, so Claude Code refuses to start it"
        remedy = "name Claude Code's tools, such as `Read, Grep`, or write `tools: []` for none"
        yield Fault(at_key("tools"), message, remedy)


@FINISHED.rule(WARNING, field="memory")
def memory_adds_tools(agent: Agent, _: Entry) -> Faults:
    """`memory` gives the agent Read, Write and Edit, which its `tools` does not list.

    They are not confined to the memory folder.

    Fails:
        tools: Read
        memory: user
    Passes:
        tools: Read, Write, Edit
        memory: user
    """
    named = {tool_of(word) for word in (*(agent.tools or ()), *(agent.disallowedTools or ()))}
    added = [tool for tool in host.MEMORY_TOOLS if tool not in named]
    if agent.memory and agent.tools is not None and added:
        remedy = "list them in `tools` if that is meant, or remove `memory`"
        yield Fault(at_key("memory"), f"`memory` adds {listed(added)} to the tools", remedy)


def _agent_lists(agent: Agent, entry: Entry) -> list[str]:
    return [word for word in _patterns(agent.tools, entry) if tool_of(word) == "Agent"]


@AGENT.rule(NOTE, field="tools", when=_has_brackets)
def agent_list_unenforced(agent: Agent, entry: Entry) -> Faults:
    """`Agent(a, b)` binds only the main thread. As a subagent, it may delegate to any agent.

    Fails:
        tools: Agent(Plan)
        $ mdagents review .
    Passes:
        tools: Agent
        $ mdagents review .
    """
    for word in _agent_lists(agent, entry):
        message = f"as a subagent, it is not held to the names in {code(word)}"
        yield Fault(at_word(word, "tools"), message, "deny the others in the permission rules")


@CATALOG.rule(WARNING, field="tools", when=_has_brackets)
def unknown_agent(names: registry.Names, entry: Entry) -> Faults:
    """`Agent(name)` names an agent that is neither loaded nor built in.

    Fails:
        tools: Agent(Plna)
    Passes:
        tools: Agent(Plan)
    """
    holder, plugin = names.holder(entry), entry.source.plugin
    for word in _agent_lists(holder.agent, entry) if holder.agent and holder.entry is entry else ():
        known = {"*", *host.BUILT_IN_AGENTS}
        for name in bracketed(word):
            spellings = [name, f"{plugin.name}:{name}"] if plugin else [name]
            if name not in known and names.ranking.keys().isdisjoint(spellings):
                guess = intended(name, host.BUILT_IN_AGENTS.union(names.ranking))
                remedy = f"did you mean {code(guess)}?" if guess else "define it, or remove it here"
                yield Fault(at_word(word, "tools"), f"there is no agent {code(name)}", remedy)
