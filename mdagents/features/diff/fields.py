"""Comparing two versions of an agent. A field that is not known to be harmless is a gain."""

from collections.abc import Iterator

from mdagents.features.diff.changes import Difference, changed, gained, lost
from mdagents.features.diff.commands import command_differences
from mdagents.features.diff.sides import Side
from mdagents.model import FIELDS, Agent
from mdagents.model.tools import bracketed, covering, server_of, tool_of

# These change what it is told or how it thinks, and not what it may do.
_HARMLESS = """
    description model effort color autoCompactWindow observerMessage
    criticalSystemReminder_EXPERIMENTAL metadata extends variables
    """.split()
_LIMITS = {"permissionMode": "mode", "isolation": "isolation", "maxTurns": "turn limit"}
_COMPARED = "name tools disallowedTools permissions hooks mcpServers skills memory".split()
_UNCLASSIFIED = sorted(FIELDS - {*_HARMLESS, *_LIMITS, *_COMPARED})


def _undenied(old: Agent, new: Agent) -> set[str]:
    """The MCP tools that were an exception to a pattern, which no list of tools shows."""
    denied, tools = set(map(tool_of, new.disallowedTools or ())), new.capabilities.tools
    return {
        tool
        for tool in map(tool_of, old.disallowedTools or ())
        if server_of(tool) and denied.isdisjoint(covering(tool)) and covering(tool) & {*tools}
    }


def _more_tools(old: Agent, new: Agent) -> list[str]:
    more = new.capabilities.gains_over(old.capabilities).intersection(new.capabilities.tools)
    return sorted(more | _undenied(old, new))


def _delegates(agent: Agent) -> set[str]:
    """The agents that it may call when it is the main thread."""
    entries = ["Agent"] if agent.tools is None else agent.tools
    return {name for e in entries if tool_of(e) == "Agent" for name in bracketed(e) or ["*"]}


def _tools(old: Agent, new: Agent) -> Iterator[Difference]:
    more, fewer = _more_tools(old, new), _more_tools(new, old)
    if more and new.tools is None and old.tools == [] and not new.disallowedTools:
        yield gained("tools", "every tool, as `tools` is left out")
    elif more:
        is_inherited = new.tools is None and old.tools is not None
        yield gained("tools", "tools, as `tools` is left out" if is_inherited else "tools", more)
    if fewer:
        yield lost("tools", "tools", fewer)
    could = _delegates(old)
    if could and "*" not in could and (others := _delegates(new) - could):
        yield gained("delegation", "may delegate to", sorted(others))
    elif not (more or fewer) and any(
        set(getattr(old, field) or ()) != set(getattr(new, field) or ())
        for field in ("tools", "disallowedTools")
    ):
        yield changed("tool list")


def _denials(old: Agent, new: Agent) -> Iterator[Difference]:
    """No two patterns are compared, so a changed rule is one removed and one added."""
    if removed := old.capabilities.denials_beyond(new.capabilities):
        yield gained("denial", "no longer denied", removed)
    if added := new.capabilities.denials_beyond(old.capabilities):
        yield lost("denial", "now denied", added)


def _limits(old: Agent, new: Agent) -> Iterator[Difference]:
    looser = new.capabilities.gains_over(old.capabilities)
    tighter = old.capabilities.gains_over(new.capabilities)
    for field, word in _LIMITS.items():
        was, now = getattr(old, field), getattr(new, field)
        if was == now:
            continue
        step = [f"{was or 'not set'} -> {now or 'not set'}"]
        if field in tighter:
            yield lost(field, word, step)
        elif field == "permissionMode" and field not in looser and now:
            yield changed(word)
        else:  # With no mode of its own, it takes the parent's.
            yield gained(field, word, step)


def _knowledge(old: Agent, new: Agent) -> Iterator[Difference]:
    """A skill can bring commands, and a memory is a folder to write in."""
    had, has = set(old.skills or ()), set(new.skills or ())
    if has - had:
        yield gained("skills", "skills", sorted(has - had))
    if had - has:
        yield lost("skills", "skills", sorted(had - has))
    if new.memory and new.memory != old.memory:
        yield gained("memory", "memory", [new.memory])
    elif old.memory and not new.memory:
        yield lost("memory", "memory", [old.memory])


def field_differences(old: Agent, new: Agent, before: Side, after: Side) -> Iterator[Difference]:
    yield from _tools(old, new)
    yield from command_differences(old, new, before, after)
    yield from _denials(old, new)
    yield from _limits(old, new)
    yield from _knowledge(old, new)
    others = [field for field in _UNCLASSIFIED if getattr(old, field) != getattr(new, field)]
    if others := [f for f in others if f != "background" or old.background or new.background]:
        yield gained("unclassified", "a change that is not known to be harmless, in", others)
    if before.without_root(old.prompt) != after.without_root(new.prompt):
        yield changed("prompt")
    yield from (changed(field) for field in _HARMLESS if getattr(old, field) != getattr(new, field))
