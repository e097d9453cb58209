"""The grammar of `permissions.deny`. A rule that is outside it would deny less than it says.

A rule is a tool, an MCP name, a shell tool with one command, or an editing tool with one path.
"""

import re
import unicodedata
from collections.abc import Collection

from mdagents.definitions import Entry
from mdagents.model import Agent, at_key, at_value, code, host
from mdagents.model.denials import rules_of
from mdagents.model.permission_rules import is_one_rule, pattern_of
from mdagents.model.spelling import suggest
from mdagents.model.tools import ANY_MCP_TOOL, is_known, name_of, tool_of
from mdagents.model.wording import with_code_points
from mdagents.rules.registry import AGENT, BLOCKING, DENIAL, WARNING, Fault, Faults, Placed

# Why a rule cannot be enforced, and what to write.
_Flaw = tuple[str, str]

_NOT_IN_A_COMMAND = re.compile(r"[^\w *./:=~@%+-]")
_NOT_IN_A_PATH = re.compile(r"[^\w*?./()=@%+-]")
_PATH_START = re.compile(r"^(?://|~/|\./|/)")
_READING_TOOLS = ("Read", *host.SEARCH_TOOLS)


def _tool_flaw(name: str, known_tools: Collection[str]) -> _Flaw | None:
    if successor := host.RETIRED_TOOLS.get(name):
        return f"`{name}` is no longer a tool", f"write `{successor}`, which does its job now"
    is_past_a_tool = name.endswith("__*") and name.count("__") > 2
    if (is_known(name, known_tools) and not is_past_a_tool) or name in host.UNLISTED_TOOLS:
        return None
    reason = f"{with_code_points(name)} is not a tool"
    if name.lower().startswith("mcp"):
        return reason, "write `mcp__server` or `mcp__server__tool`"
    if meant := suggest(name, host.TOOLS):
        return reason, f"did you mean `{meant}`?"
    return reason, "write a command as `Bash(rm *)`; a new tool needs the `known-tools` setting"


def _look_alike(pattern: str) -> str | None:
    """A word that reads as a Latin one, but has a Greek, Cyrillic or full-width letter."""
    for word in () if pattern.isascii() else re.findall(r"[^\W_]+", pattern):
        scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in word}
        is_mixed = "LATIN" in scripts and scripts & {"CYRILLIC", "GREEK"}
        if is_mixed or unicodedata.normalize("NFKC", word) != word:
            return str(word)
    return None


def _command_flaw(pattern: str) -> _Flaw | None:
    if stray := _NOT_IN_A_COMMAND.search(pattern):
        character = with_code_points(stray[0])
        if stray[0] in "|&;<>":
            reason = f"a line is split at {character}, and each command is matched by itself"
            return reason, "name one command, such as `Bash(curl *)`"
        remedy = "write plain words, with `*` for any text, and a rule for each command"
        return f"{character} has no meaning in a command's pattern", remedy
    start = pattern.removesuffix(":*")
    is_prefix_amiss = start != pattern and ("*" in start or start[-1:] in ("", " "))
    if is_prefix_amiss or re.search(r":\*|: |:$|^\w++:", start):
        remedy = "write the command as it is typed, with `*` for any text, as in `Bash(git push *)`"
        return "a colon works only in a final `:*`, straight after plain words", remedy
    return None


def _path_flaw(pattern: str) -> _Flaw | None:
    path = _PATH_START.sub("", pattern)
    if stray := _NOT_IN_A_PATH.search(path):
        remedy = (
            "write a rule for each path, with `/` between folders and `?` for an unusual "
            "character; nothing negates a rule"
        )
        return f"{with_code_points(stray[0])} cannot be relied on in a path", remedy
    steps = path.removesuffix("/").split("/")
    if not {"", ".", ".."}.isdisjoint(steps):
        remedy = "write `folder/**` from the project, `~/folder/**` or `//absolute/folder/**`"
        return "a path with `..`, `.` or an empty step cannot be relied on", remedy
    if any("**" in step and step != "**" for step in steps):
        return "`**` crosses folders only between slashes", "write it as in `src/**/*.sql`"
    return None


def _pattern_flaw(tool: str, pattern: str) -> _Flaw | None:
    if word := _look_alike(pattern):
        return f"{with_code_points(word)} has a look-alike letter", "type the word again"
    if tool in host.SHELL_TOOLS:
        return _command_flaw(pattern)
    if tool in host.EDITING_TOOLS:
        return _path_flaw(pattern)
    settings = "put the rule under `permissions.deny` in Claude Code's settings"
    if tool in _READING_TOOLS:
        return "a search or a command would still read those files", settings
    return f"a hook cannot match the arguments of {code(tool)}", f"write it alone, or {settings}"


def _flaw(rule: str, known_tools: Collection[str]) -> _Flaw | None:
    if rule.lower().startswith("mcp") and "(" not in rule:
        return None if rule == ANY_MCP_TOOL else _tool_flaw(rule, known_tools)
    if not is_one_rule(rule) or rule.endswith("()"):
        remedy = (
            "write a list with one `Tool` or `Tool(pattern)` in each item, no `|` or `,`, "
            "and no space next to a bracket"
        )
        return "it is not one rule", remedy
    pattern = pattern_of(rule)
    flaw = _tool_flaw(name_of(rule), known_tools)
    return flaw or (_pattern_flaw(tool_of(rule), pattern) if pattern else None)


@AGENT.rule(BLOCKING, field="permissions")
def invalid_denial(agent: Agent, entry: Entry) -> Faults:
    """A rule in `permissions.deny` cannot be enforced, so the agent would keep what it names.

    A rule is a tool, an MCP server or tool, `Bash(command)` or `Edit(path)`. No other tool takes a
    pattern: `Read(path)` would not stop a search or `cat`.

    Fails:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        permissions:
          deny: ["Edit(*.{sql,csv})"]
        ---
        Review it.
        $ mdagents validate team
    Passes:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        permissions:
          deny: ["Edit(*.sql)", "Edit(*.csv)"]
        ---
        Review it.
        $ mdagents validate team
    """
    for index, rule in enumerate(rules_of(agent.permissions)):
        if flaw := _flaw(rule, entry.source.settings.known_tools):
            reason, remedy = flaw
            where = at_value("permissions", "deny", index)
            yield Fault(where, f"{code(rule)} cannot be enforced: {reason}", remedy)


@AGENT.rule(WARNING, field="permissions")
def denial_takes_dots_literally(agent: Agent, entry: Entry) -> Faults:
    """A rule in `permissions.deny` has `.*` or `...`, which match only text that has those dots.

    Fails:
        permissions: {deny: "Bash(git push .*)"}
    Passes:
        permissions: {deny: "Bash(git push *)"}
    """
    for index, rule in enumerate(rules_of(agent.permissions)):
        dots = re.search(r"\.\*| \.\.\.", rule)
        if dots and not _flaw(rule, entry.source.settings.known_tools):
            message = f"{code(dots[0].strip())} in {code(rule)} matches only text with a dot there"
            yield Fault(at_value("permissions", "deny", index), message, "for any text, write `*`")


@AGENT.rule(WARNING, field="permissions")
def denial_covers_one_editor(agent: Agent, entry: Entry) -> Faults:
    """`Write(path)` or `NotebookEdit(path)` stops that tool alone. `Edit(path)` stops all three.

    Fails:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        permissions:
          deny: Write(migrations/**)
        ---
        Review it.
        $ mdagents validate team
    Passes:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        permissions:
          deny: Edit(migrations/**)
        ---
        Review it.
        $ mdagents validate team
    """
    rules = rules_of(agent.permissions)
    written = set(rules)
    for index, rule in enumerate(rules):
        tool, path = tool_of(rule), pattern_of(rule)
        is_narrow = path and tool in host.EDITING_TOOLS and f"Edit({path})" not in written
        if is_narrow and not _flaw(rule, entry.source.settings.known_tools):
            message = f"{code(rule)} stops only `{tool}`, so `Edit` can still change those files"
            remedy = f"write {code(f'Edit({path})')}, which covers every editing tool"
            yield Fault(at_value("permissions", "deny", index), message, remedy)


@AGENT.rule(WARNING, field="isolation")
def remote_denials(agent: Agent, _: Entry) -> Faults:
    """An agent with denials runs remotely, where its hooks are not known to run.

    Fails:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        isolation: remote
        permissions:
          deny: Bash(git push *)
        ---
        Review it.
        $ mdagents validate team
    Passes:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        isolation: worktree
        permissions:
          deny: Bash(git push *)
        ---
        Review it.
        $ mdagents validate team
    """
    if agent.isolation == "remote" and agent.capabilities.denials:
        message = "the agent's denials are hooks, which may not run on a remote machine"
        remedy = "write `worktree`, or put the rules in the repository's `.claude/settings.json`"
        yield Fault(at_value("isolation"), message, remedy)


def _may_have_denials(_: Placed, entry: Entry) -> bool:
    return "permissions" in entry.fields or "hooks" in entry.fields


@DENIAL.rule(BLOCKING, when=_may_have_denials)
def denials_switched_off(placed: Placed, _: Entry) -> Faults:
    """An agent has denials, and Claude Code is set to run no hook of an agent, so none would hold.

    That is `disableAllHooks`, a managed `allowManagedHooksOnly` or `strictPluginOnlyCustomization`,
    and bare or safe mode. Where the options are not known, those of the current folder are assumed.

    Fails:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        permissions:
          deny: Bash(git push *)
        ---
        Review it.
        ==> .claude/settings.json <==
        {"disableAllHooks": true}
        $ mdagents export team
    Passes:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        permissions:
          deny: Bash(git push *)
        ---
        Review it.
        $ mdagents export team
    """
    agent, around = placed
    if agent.capabilities.denials and around.hooks_off:
        message = f"{code(around.hooks_off)} turns hooks off, so the agent's denials would not hold"
        remedy = "turn hooks on, or move the rules to `permissions.deny` in Claude Code's settings"
        yield Fault(at_key("permissions" if agent.permissions else "hooks"), message, remedy)
