"""Agents' names, alone and against each other."""

import re

from mdagents.definitions import Entry, same_scope
from mdagents.model import Agent, code, host, printable, shown
from mdagents.rules.registry import AGENT, BLOCKING, CATALOG, WARNING, Fault, Faults, Names

PLAIN_NAME = re.compile(r"[a-z0-9]++(?:[.-][a-z0-9]++)*+")


def is_good_file_name(name: str) -> bool:
    """On any system. Windows keeps a few names for its devices."""
    is_device = re.match(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", name)
    return bool(PLAIN_NAME.fullmatch(name)) and len(name) < 200 and not is_device


def name_problem(name: str) -> str | None:
    """The remedy, if Claude Code takes no agent of this name by any route."""
    if name.startswith("-") or name == "__proto__" or not name.strip():
        return "start it with a letter or digit; Claude Code skips this agent"
    if len(name.encode("utf-16-le", "replace")) > 2 * host.LONGEST_AGENT_NAME:
        return f"keep it to {host.LONGEST_AGENT_NAME} characters; Claude Code skips this agent"
    if name != name.encode(errors="replace").decode():
        return "remove the bytes that are not UTF-8"
    return None


def _is_reserved(entry: Entry) -> bool:
    settings, dialect = entry.source.settings, entry.source.dialect
    return entry.name in settings.reserved_names or entry.name in dialect.reserved_names


def _remedy_if_invalid(entry: Entry) -> str | None:
    name, dialects_problem = entry.own_name, entry.source.dialect.name_problem
    if re.search("[\0-\x1f\x7f-\x9f]", name):
        return "remove the line breaks and control characters"
    return (dialects_problem and dialects_problem(name)) or name_problem(name)


def _is_unusual(_: Agent, entry: Entry) -> bool:
    name = entry.name
    is_plain = PLAIN_NAME.fullmatch(name) and len(name) <= host.LONGEST_AGENT_NAME
    return (
        not is_plain
        or name != entry.own_name
        or name in host.BUILT_IN_AGENTS
        or _is_reserved(entry)
    )


@AGENT.rule(BLOCKING, field="name", when=_is_unusual, gate="name")
def invalid_name(_: Agent, entry: Entry) -> Faults:
    """A name is one that Claude Code skips, or that a data folder does not allow.

    A name may not start with `-`, pass 256 characters, or (outside maps and plugins) hold `:`.
    In a data folder it is lowercase letters, digits, hyphens, and dots for namespaces.

    Fails:
        name: team:reviewer
    Passes:
        name: team-reviewer
    """
    if (remedy := _remedy_if_invalid(entry)) and not _is_reserved(entry):
        yield Fault(entry.name_place, f"{code(entry.own_name)} cannot be an agent's name", remedy)


@AGENT.rule(WARNING, field="name", when=_is_unusual, gate="name")
def name_style(_: Agent, entry: Entry) -> Faults:
    """A name is not lowercase with hyphens. It loads, but has to be typed exactly to be called.

    Fails:
        name: Code Reviewer
    Passes:
        name: code-reviewer
    """
    is_plain = all(map(PLAIN_NAME.fullmatch, entry.own_name.split(":")))
    if not (is_plain or entry.name in host.BUILT_IN_AGENTS or _remedy_if_invalid(entry)):
        remedy = "write it like `code-reviewer`; names are case-sensitive"
        yield Fault(entry.name_place, "the name is not lowercase with hyphens", remedy)


@AGENT.rule(WARNING, field="name", when=_is_unusual, gate="name")
def replaces_built_in(_: Agent, entry: Entry) -> Faults:
    """An agent has the name of one of Claude Code's own, and takes its place.

    Fails:
        name: general-purpose
    Passes:
        name: generalist
    """
    if entry.name in host.BUILT_IN_AGENTS:
        message = f"{code(entry.name)} replaces the built-in agent of that name"
        yield Fault(entry.name_place, message, "rename it, unless that is what you want")


@AGENT.rule(BLOCKING, field="name", when=_is_unusual, gate="name")
def reserved_name(_: Agent, entry: Entry) -> Faults:
    """A name is in the `reserved-names` setting, or is a tool of the app whose folder it is in.

    Fails:
        name: deploy
        ==> mdagents.toml <==
        reserved-names = ["deploy"]
    Passes:
        name: deployer
        ==> mdagents.toml <==
        reserved-names = ["deploy"]
    """
    if _is_reserved(entry):
        message = f'subagent "{printable(entry.name)}" collides with already-registered tool'
        remedy = f"rename it, such as {code(f'my-team.{entry.name}')}"
        yield Fault(entry.name_place, message, remedy)


def _earlier_file(names: Names, entry: Entry) -> str | None:
    """The file that has this name first in the entry's scope, if that is another one."""
    first = next(d.entry for d in names.ranking[entry.name] if same_scope(d.entry, entry))
    return None if first is entry else shown(first.file)


def _has_rivals(names: Names, entry: Entry) -> bool:
    name = entry.name
    return len(names.ranking[name]) > 1 or names.spellings[name.lower()] != name


@CATALOG.rule(BLOCKING, when=_has_rivals, gate="name")
def duplicate_name(names: Names, entry: Entry) -> Faults:
    """Two files in one scope have the same name. Claude Code would run either of them.

    Fails:
        ==> .claude/agents/a.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
        ==> .claude/agents/b.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
    Passes:
        ==> .claude/agents/a.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
        ==> .claude/agents/b.md <==
        ---
        name: tester
        description: Reviews a diff when it is ready.
        ---
        Review it.
    """
    if entry.source.settings.on_collision == "error" and (first := _earlier_file(names, entry)):
        both = f"{first} and {shown(entry.file)}"
        remedy = f'rename or remove one of {both}, or set `on-collision = "first"`'
        yield Fault(entry.name_place, f"{code(entry.name)} is also the name of {first}", remedy)


@CATALOG.rule(WARNING, when=_has_rivals, gate="name")
def duplicate_skipped(names: Names, entry: Entry) -> Faults:
    """With `on-collision = "first"`, this file lost its name to an earlier one in its scope.

    Fails:
        ==> .claude/agents/a.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
        ==> .claude/agents/b.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
        ==> mdagents.toml <==
        on-collision = "first"
    Passes:
        ==> .claude/agents/a.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
        ==> .claude/agents/b.md <==
        ---
        name: tester
        description: Reviews a diff when it is ready.
        ---
        Review it.
    """
    if entry.source.settings.on_collision == "first" and (first := _earlier_file(names, entry)):
        message = f"{code(entry.name)} is taken from {first}, not from this file"
        yield Fault(entry.name_place, message, "rename or remove one of the two")


@CATALOG.rule(WARNING, when=_has_rivals, gate="name")
def names_differ_by_case(names: Names, entry: Entry) -> Faults:
    """Two names differ only in letter case. Both load, and neither shadows the other.

    Fails:
        ==> .claude/agents/a.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
        ==> .claude/agents/b.md <==
        ---
        name: Reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
    Passes:
        ==> .claude/agents/a.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
        ==> .claude/agents/b.md <==
        ---
        name: tester
        description: Reviews a diff when it is ready.
        ---
        Review it.
    """
    other = names.spellings[entry.name.lower()]
    if other != entry.name and names.holder(entry).entry is entry:
        message = f"{code(entry.name)} and {code(other)} are two different agents"
        yield Fault(entry.name_place, message, "give them one name, or clearly different ones")
