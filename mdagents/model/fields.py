"""The one table of fields. Schemas, did-you-mean, the hand-over and the docs derive from it."""

from importlib import import_module
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from mdagents.model import host
from mdagents.model.denials import Permissions
from mdagents.model.values import (
    Bases,
    Effort,
    Flag,
    Model,
    Names,
    Nested,
    Text,
    Tokens,
    Tools,
    Turns,
    Variables,
)

Hooks = Annotated[dict[str, Any], Nested(lambda: import_module("mdagents.model.hook_shapes").SHAPE)]
Servers = Annotated[list[Any], Nested(lambda: import_module("mdagents.model.server_shapes").SHAPE)]


class Restricts(NamedTuple):
    """Marks a field that limits the agent, and so must never be lost.

    `otherwise` is what Claude Code does without it. `looks_like` is a regular expression for the
    start of its value, which tells the field from the same word in a sentence.
    """

    otherwise: str
    looks_like: str = r"\S"


# Marks a field that an entry of `agents=` does not have.
NOT_HANDED_OVER = object()
# Marks a field of mdagents' own, which Claude Code ignores in a file.
OURS = object()

_TOOL = rf"(?i:{'|'.join(sorted(host.TOOL_NAMES))}|mcp__[\w*-]++)"
_TOOL_LIST = (
    rf"""\[\]|""|(?:- +|\[\s*)?(?:[\w"'-]++, *){{0,20}}["']?{_TOOL}["']?"""
    rf"(?:\(|[ \t]*+(?:[,\]#\n]|\Z)| +{_TOOL}\b)"
)
_MODEL = rf"(?:{'|'.join(host.MODEL_ALIASES)}|claude-[\w.-]++)[ \t]*+(?:\n|\Z)"
_EVENT = rf"""\{{?\s*+["']?(?:{"|".join(host.HOOK_EVENTS)})\b"""
_BASE = r"""(?:- +|\[\s*)?["']?(?:[\w./-]+\.md|[a-z][a-z\d.:-]*[a-z\d])["']?[ \t]*+(?:[,\]\n]|\Z)"""
_DENY = r"""\{?\s*+["']?deny\b"""


def _optional(description: str, **options: Any) -> Any:
    return Field(default=None, description=description, **options)


class Fields(BaseModel):
    """An agent's fields, spelled as in a file and as Claude Code takes them."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", defer_build=True)

    name: Annotated[Text, NOT_HANDED_OVER] = Field(
        description="What the agent is called when it is delegated to."
    )
    description: Text = Field(description="When to use it. The parent reads only this to decide.")
    tools: Annotated[Tools, Restricts("gives the agent every tool", _TOOL_LIST)] = _optional(
        'The tools it may use. Left out or "*": all of the parent\'s. []: none.'
    )
    disallowedTools: Annotated[Names, Restricts("denies nothing")] = _optional(
        "Tools to take away; wins over tools. Takes mcp__server, mcp__server__* and mcp__*."
    )
    model: Annotated[Model | None, Restricts("uses the parent's model", _MODEL)] = _optional(
        "sonnet, opus, haiku, fable, inherit, or a provider's model id."
    )
    permissionMode: Annotated[host.PermissionMode | None, Restricts("uses the parent's mode")] = (
        _optional("How its tool calls are approved.")
    )
    maxTurns: Annotated[Turns | None, Restricts("sets no turn limit")] = _optional(
        "The most turns it may take."
    )
    skills: Names = _optional("Skills whose text it starts with.")
    mcpServers: Servers | None = _optional(
        "MCP servers, by name or inline. It gets all their tools.", repr=False
    )
    hooks: Annotated[Hooks | None, Restricts("runs no hook", _EVENT)] = _optional(
        "Hooks that run while it does, by event.", repr=False
    )
    memory: Literal["user", "project", "local"] | None = _optional(
        "Where it keeps notes between runs. Adds Read, Write and Edit."
    )
    background: Flag | None = _optional("Whether it always runs as a background task.")
    effort: Effort = _optional("How hard it thinks: low, medium, high, xhigh, max, or a number.")
    isolation: Annotated[
        Literal["worktree", "remote"] | None,
        Restricts("runs the agent in your own checkout", r"""["']?(?:worktree|remote)\b"""),
    ] = _optional("Run in a git worktree of its own, or remotely.")
    color: str | None = _optional("Its colour in Claude Code's interface.")
    initialPrompt: str | None = _optional("Its first user turn, when it runs by itself.")
    omitClaudeMd: Flag | None = _optional("Whether it runs without the CLAUDE.md files.")
    autoCompactWindow: Tokens | None = _optional("The token count at which it compacts.")
    observer: str | None = _optional("Agents that watch it work, separated by commas.")
    observerMessage: str | None = _optional("Text added to each digest that an observer gets.")
    observeSubagents: Flag | None = _optional("Whether its observers watch its subagents too.")
    criticalSystemReminder_EXPERIMENTAL: str | None = _optional("A reminder added to its context.")
    experimental: Annotated[dict[str, Any] | None, NOT_HANDED_OVER] = _optional(
        "Options that work only when Claude Code reads the file itself."
    )
    extends: Annotated[Bases, OURS, Restricts("inherits nothing", _BASE)] = _optional(
        "What it builds on: a .md path from this file, an agent's name, or a list of these."
    )
    variables: Annotated[Variables | None, OURS] = _optional(
        "The names that {{ name }} stands for, each with its default or null."
    )
    permissions: Annotated[Permissions | None, OURS, Restricts("denies nothing", _DENY)] = (
        _optional("Under deny, the commands and paths that it may not use.")
    )

    @property
    def servers(self) -> dict[str, dict[str, Any] | None]:
        """Its MCP servers: the settings of an inline one, `None` for one that is only named."""
        items = ({item: None} if isinstance(item, str) else item for item in self.mcpServers or ())
        return {name: settings for item in items for name, settings in item.items()}


_MARKS = [(name, mark) for name, field in Fields.model_fields.items() for mark in field.metadata]
FIELDS = frozenset(Fields.model_fields)
RESTRICTING = {name: mark for name, mark in _MARKS if isinstance(mark, Restricts)}
_IN_ORDER = dict.fromkeys(["description", "prompt", *Fields.model_fields])
OUR_FIELDS = frozenset(name for name, mark in _MARKS if mark is OURS)
HOST_FIELDS = FIELDS - OUR_FIELDS
NOT_INHERITED = ("name", "extends", "metadata")
_KEPT_BACK = OUR_FIELDS.union(name for name, mark in _MARKS if mark is NOT_HANDED_OVER)
HANDED_OVER = tuple(name for name in _IN_ORDER if name not in _KEPT_BACK)
