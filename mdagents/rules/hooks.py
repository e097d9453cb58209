"""The grammar of a hook's `matcher` and `if`. A guard that is outside it would never run.

Each alternative of a tool hook's matcher can match a tool. An `if` is one permission rule, for a
tool that the matcher lets through.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from regress import RegressError

from mdagents.definitions import Entry
from mdagents.model import Agent, Fix, KeyPath, LimitError, at_key, at_value, at_word, host
from mdagents.model.hooks import each_hook, runs_in_background
from mdagents.model.matchers import SOME_SERVER, alternatives, lets_through
from mdagents.model.permission_rules import RULE, is_one_rule, pattern_of
from mdagents.model.spelling import intended, one_slip
from mdagents.model.tools import tool_of
from mdagents.model.wording import code, listed, with_code_points
from mdagents.rules.registry import AGENT, BLOCKING, WARNING, Fault, Faults

_MATCHER = "write names with `|` between them, or a JavaScript pattern; new tools need known-tools"
_ONE_RULE = "write exactly one rule, such as `Bash(rm *)`, and a hook of its own for each other"


class _Stray(NamedTuple):
    """A part that matches no known tool. It is a misspelling, hopeless, or perhaps a new tool."""

    path: KeyPath
    text: str
    meant: str | None = None
    remedy: str | None = None
    could_be_mcp: bool = False


def _stray(path: KeyPath, text: str, tools: frozenset[str], *, could_be_mcp: bool) -> _Stray:
    if text != text.strip():
        return _Stray(path, text, remedy="remove the spaces around it")
    start = re.match(r"\^?(\w{2,4}?)_", text)
    if start and one_slip(start[1].lower(), "mcp"):
        remedy = "write `mcp__server__tool`, or `mcp__server__.*` for all of a server's tools"
        return _Stray(path, text, remedy="name one whole tool" if "if" in path else remedy)
    if re.search(r"[A-Z]\w++\([^()|]*[ :/*.]", text):
        return _Stray(path, text, remedy="name only the tool here, and put the pattern in `if`")
    for word in re.findall(r"(?<![\\\w])[^\W\d][\w-]++", text):
        if word not in tools and (meant := intended(word, host.TOOLS)):
            return _Stray(path, word, meant, could_be_mcp=could_be_mcp)
    is_possible = could_be_mcp or re.fullmatch(r"\^?[\w-]++\$?", text, re.ASCII)
    resembles_a_tool = any(tool in text for tool in tools if len(tool) > 3)
    return _Stray(path, text, remedy=_MATCHER if resembles_a_tool or not is_possible else None)


def _misses_its_tool(text: str, found: set[str], matched: set[str]) -> bool:
    """It matches only retired tools, or only others than it names, as `.Write` does TodoWrite."""
    if found and found <= host.RETIRED_TOOLS.keys():
        return matched.isdisjoint(host.RETIRED_TOOLS[tool] for tool in found)
    words = set(re.findall(r"\w+", text))
    return "." in text and words <= host.TOOLS and not words <= matched


def _strays_of(path: KeyPath, matcher: str, entry: Entry) -> Iterator[_Stray]:
    tools = host.TOOL_NAMES.union(host.UNLISTED_TOOLS, entry.source.settings.known_tools)
    try:
        parts = alternatives(matcher, tools)
    except (LimitError, RegressError, UnicodeError) as error:
        remedy = f"keep it to the limit of {error}" if isinstance(error, LimitError) else _MATCHER
        yield _Stray(path, matcher, remedy=remedy)
        return
    matched = set().union(*parts.values())
    for text, found in parts.items():
        # Almost any word could be a part of an MCP tool's name, so that has to be said.
        if found.isdisjoint(tools) and all(name.startswith(SOME_SERVER) for name in found):
            yield _stray(path, text, tools, could_be_mcp=bool(found))
        elif _misses_its_tool(text, found & tools, matched) and "(?" not in matcher:
            yield _Stray(path, text)


def _strays(agent: Agent, entry: Entry) -> Iterator[_Stray]:
    for event in host.TOOL_EVENTS:
        for index, group in enumerate((agent.hooks or {}).get(event, ())):
            path = ("hooks", event, index, "matcher")
            yield from _strays_of(path, group.get("matcher", ""), entry)
    for path, _, hook in each_hook(agent.hooks):
        if rule := RULE.fullmatch(hook.get("if", "")):
            yield from _strays_of(("hooks", *path, "if"), rule[1], entry)


@AGENT.rule(BLOCKING, field="hooks")
def misspelled_matcher(agent: Agent, entry: Entry) -> Faults:
    """A hook's `matcher` or `if` nearly names a tool, so the tool runs without its guard.

    Fails:
        hooks:
          PreToolUse:
            - matcher: Edit|Wirte
              hooks:
                - type: command
                  command: exit 2
    Passes:
        hooks:
          PreToolUse:
            - matcher: Edit|Write
              hooks:
                - type: command
                  command: exit 2
    """
    for stray in dict.fromkeys(_strays(agent, entry)):
        if stray.meant:
            where = at_word(stray.text, *stray.path)
            is_plain = stray.text.lower() == stray.meant.lower() and not stray.could_be_mcp
            message = f"{with_code_points(stray.text)} is not a tool, so the hook misses it"
            remedy = f"did you mean `{stray.meant}`?"
            yield Fault(where, message, remedy, Fix(where, stray.meant) if is_plain else None)


@AGENT.rule(BLOCKING, field="hooks")
def invalid_matcher(agent: Agent, entry: Entry) -> Faults:
    """A hook's `matcher`, or one of its alternatives, can match no tool.

    A matcher of only letters, digits, `_`, `-`, spaces, `,` and `|` is a list of exact names. Any
    other is a JavaScript regular expression. Unlike in `tools`, `mcp__server` is not a name here.

    Fails:
        hooks:
          PreToolUse:
            - matcher: Bash/Write
              hooks:
                - type: command
                  command: exit 2
    Passes:
        hooks:
          PreToolUse:
            - matcher: Bash|Write
              hooks:
                - type: command
                  command: exit 2
    """
    hopeless = [stray for stray in _strays(agent, entry) if stray.remedy]
    for stray in {stray.path: stray for stray in reversed(hopeless)}.values():
        message = f"{with_code_points(stray.text)} matches no tool, so the hook never runs for it"
        yield Fault(at_value(*stray.path), message, str(stray.remedy))


@AGENT.rule(WARNING, field="hooks")
def unknown_matcher(agent: Agent, entry: Entry) -> Faults:
    """A hook's `matcher` or `if` names a tool that is retired, or that mdagents does not know.

    Fails:
        hooks:
          PreToolUse:
            - matcher: Terminal
              hooks:
                - type: command
                  command: exit 2
    Passes:
        hooks:
          PreToolUse:
            - matcher: Bash
              hooks:
                - type: command
                  command: exit 2
    """
    strays = dict.fromkeys(_strays(agent, entry))
    blocked = {stray.path for stray in strays if stray.meant or stray.remedy}
    for stray in strays:
        if stray.path not in blocked and not stray.text.startswith(".*"):
            message = f"{code(stray.text)} is not a tool that a hook can match"
            remedy = "write its exact name or `*` for all, or add it to the `known-tools` setting"
            yield Fault(at_word(stray.text, *stray.path), message, remedy)


def _condition_remedy(event: str, matcher: str, condition: str, entry: Entry) -> str | None:
    """Why an `if` never holds, and what to do."""
    if event not in host.IF_EVENTS:
        return f"remove it; `if` looks at a tool call, and `{event}` has none"
    if not is_one_rule(condition):
        return f"{_ONE_RULE}. It has no `|`, and no space next to its brackets"
    tool = tool_of(condition)
    # A tool that is misspelled, here or in the matcher, has a finding of its own.
    matcher = matcher if event in host.TOOL_EVENTS else ""
    strays = [*_strays_of((), tool, entry), *_strays_of((), matcher, entry)]
    if any(stray.meant or stray.remedy for stray in strays):
        return None
    if strays and strays[0].text == tool and matcher not in ("", "*", tool):
        return _ONE_RULE
    takes_pattern = tool in host.IF_PATTERN_TOOLS or tool in entry.source.settings.known_tools
    if pattern_of(condition) and not takes_pattern:
        tools = listed(host.IF_PATTERN_TOOLS, most=9)
        return f"write {code(tool)} alone; a pattern works only for {tools}"
    names = [tool, *(old for old, new in host.RENAMED_TOOLS.items() if new == tool)]
    if not any(lets_through(matcher, name) for name in names):
        return f"add {code(tool)} to the `matcher`, which does not let it through"
    return None


@AGENT.rule(BLOCKING, field="hooks")
def invalid_condition(agent: Agent, entry: Entry) -> Faults:
    """A hook's `if` never holds, so the hook never runs.

    It has to be exactly one permission rule, on an event that has a tool call, for a tool that the
    `matcher` lets through. Only the shell, file and search tools take a pattern.

    Fails:
        hooks:
          PreToolUse:
            - matcher: Bash
              hooks:
                - type: command
                  command: exit 2
                  if: Bash(rm *)|Bash(mv *)
    Passes:
        hooks:
          PreToolUse:
            - matcher: Bash
              hooks:
                - type: command
                  command: exit 2
                  if: Bash(rm *)
    """
    for path, matcher, hook in each_hook(agent.hooks):
        if hook.get("if") and (remedy := _condition_remedy(path[0], matcher, hook["if"], entry)):
            message = f"{code(hook['if'])} never holds, so the hook never runs"
            yield Fault(at_value("hooks", *path, "if"), message, remedy)


@AGENT.rule(WARNING, field="hooks")
def unguarded_tool(agent: Agent, _: Entry) -> Faults:
    """A guard's `matcher` names a tool for which no hook's `if` can hold.

    An `if` covers only the tool that it names: `Edit(src/**)` lets Write through.

    Fails:
        hooks:
          PreToolUse:
            - matcher: Edit|Write
              hooks:
                - type: command
                  command: exit 2
                  if: Edit(src/**)
    Passes:
        hooks:
          PreToolUse:
            - matcher: Edit|Write
              hooks:
                - type: command
                  command: exit 2
    """
    for index, group in enumerate((agent.hooks or {}).get("PreToolUse", ())):
        covered = {tool_of(hook.get("if", "")) for hook in group["hooks"]}
        named = host.TOOLS.intersection(re.split(r"[|, ]", group.get("matcher", "")))
        if "" not in covered and named & covered and (missed := sorted(named - covered)):
            where, remedy = at_value("hooks", "PreToolUse", index, "matcher"), "add a hook for each"
            yield Fault(where, f"no hook here has an `if` for {listed(missed)}", remedy)


@AGENT.rule(WARNING, field="hooks")
def background_guard(agent: Agent, _: Entry) -> Faults:
    """A `PreToolUse` hook runs in the background, so it cannot stop the call.

    Fails:
        hooks:
          PreToolUse:
            - matcher: Bash
              hooks:
                - type: command
                  command: exit 2
                  async: true
    Passes:
        hooks:
          PreToolUse:
            - matcher: Bash
              hooks:
                - type: command
                  command: exit 2
    """
    for path, _matcher, hook in each_hook(agent.hooks):
        if path[0] == "PreToolUse" and runs_in_background(hook):
            key = "async" if hook.get("async") else "asyncRewake"
            message = f"with `{key}`, the tool runs without waiting for this hook"
            yield Fault(at_key("hooks", *path, key), message, "remove it, if the hook is a guard")
