"""`permissions.deny`: Claude Code's permission rules, for one agent.

An agent's definition cannot hold such rules, but it can hold hooks. So each rule becomes hooks
that refuse every call they run for, and Claude Code's own matcher decides which calls those are.
"""

import re
from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator
from typing_extensions import TypedDict

from mdagents.model import host
from mdagents.model.hooks import each_hook
from mdagents.model.permission_rules import pattern_of
from mdagents.model.tools import server_of, tool_of
from mdagents.model.values import Nested, as_list

# Exported agents are known by this exact text. With another, they would need trust.
COMMAND = (
    "echo 'This call is denied: it matches a deny rule of this agent, or is a command with"
    " variables or substitutions that cannot be checked against those rules.' >&2; exit 2"
)
_HOOK = {"type": "command", "command": COMMAND, "onFailure": "block"}
# A worktree starts at the repository's root, which may be above the folder of the conversation.
_IN_A_WORKTREE = "//**/.claude/worktrees/*/**/"


class PermissionRules(TypedDict):
    deny: Annotated[list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str])]


# pydantic applies a config to a union, but not to a bare `TypedDict`.
Permissions = Annotated[dict[str, Any], Nested(lambda: PermissionRules | None)]


class Trigger(NamedTuple):
    """The `matcher` and the `if` of one hook. With no `if`, it runs for every call."""

    matcher: str
    condition: str = ""


def rules_of(permissions: dict[str, Any] | None) -> list[str]:
    # A changed copy of an agent has not been validated.
    rules = (permissions or {}).get("deny", [])
    return [rules] if isinstance(rules, str) else list(rules)


def _spellings(path: str) -> list[str]:
    """Claude Code reads `a/b` from wherever `cd` has led, and `/a/b` never in a worktree."""
    if path.startswith(("//", "~/")):
        return [path]
    rest, is_rooted = re.sub(r"^\.?/", "", path), path.startswith("/")
    is_name = "/" not in rest.rstrip("/")  # Without a leading `/`, it matches at any depth.
    spellings = [f"/**/{rest}" if is_name and not is_rooted else f"/{rest}", _IN_A_WORKTREE + rest]
    if not (is_name and is_rooted):
        spellings.append(rest)
    if is_rooted and not rest.startswith(("*", "?")):  # Whoever writes `/etc/**` means `//etc/**`.
        spellings.append(f"//{rest}")
    return spellings


def triggers_of(rule: str) -> list[Trigger]:
    tool, pattern = tool_of(rule), pattern_of(rule)
    # A hook's `if` does not take a whole MCP server, so the matcher does that.
    if tool.endswith("__*") or tool == f"mcp__{server_of(tool)}":
        return [Trigger(f"{tool.removesuffix('__*')}__.*")]
    tools = host.EDITING_TOOLS if tool == "Edit" else (tool,)
    if pattern is None:
        return [Trigger(each) for each in tools]
    patterns = _spellings(pattern) if tool in host.EDITING_TOOLS else [pattern]
    if pattern.endswith(":*"):  # To Claude Code that is `db *`, which misses `db:drop`.
        patterns.append(f"{pattern}*")
    if pattern.endswith(" *") and pattern.count("*") > 1:  # Only a sole `*` can match nothing.
        patterns.append(pattern.removesuffix(" *"))
    return [Trigger(each, f"{each}({text})") for each in tools for text in patterns]


def is_denial(event: str, hook: dict[str, Any]) -> bool:
    """Whether it is a hook as `with_denials` makes them, and so runs nothing of an author's."""
    return event == "PreToolUse" and {key: hook[key] for key in hook if key != "if"} == _HOOK


def triggers_in(hooks: dict[str, Any] | None) -> list[Trigger]:
    """The denials of an agent that was exported before."""
    return [
        Trigger(matcher, hook.get("if", ""))
        for (event, *_), matcher, hook in each_hook(hooks)
        if is_denial(event, hook)
    ]


def with_denials(hooks: dict[str, Any] | None, rules: Iterable[str]) -> dict[str, Any]:
    """These hooks, and after them those that enforce the rules."""
    hooks, present = hooks or {}, set(triggers_in(hooks))
    added: dict[str, list[dict[str, str]]] = {}
    for trigger in dict.fromkeys(each for rule in rules for each in triggers_of(rule)):
        if trigger not in present:
            condition = {"if": trigger.condition} if trigger.condition else {}
            added.setdefault(trigger.matcher, []).append(_HOOK | condition)
    groups = [{"matcher": matcher, "hooks": each} for matcher, each in added.items()]
    return hooks | {"PreToolUse": [*hooks.get("PreToolUse", ()), *groups]}
