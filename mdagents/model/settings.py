"""What `[tool.mdagents]` can say. In a file, each name has hyphens for its underscores."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, Field, StrictBool, StrictInt, StrictStr

from mdagents.model.host import PermissionMode
from mdagents.model.places import Span
from mdagents.model.values import Text
from mdagents.model.wording import code


def _whole_tool(tool: str) -> str:
    if "(" in tool:
        raise ValueError(f"{code(tool)} has a pattern; a policy allows a whole tool or none of it")
    return tool


def _one_key(key: str) -> str:
    if "*" in key:
        raise ValueError(f"{code(key)} is a pattern; name each key, so that no mistake is excused")
    return key


@dataclass(frozen=True)
class Limits:
    """`None` sets no limit."""

    models: tuple[str, ...] | None = None
    tools: tuple[Annotated[str, AfterValidator(_whole_tool)], ...] | None = None
    mcp_servers: tuple[str, ...] | None = None
    permission_modes: tuple[PermissionMode, ...] | None = None
    hooks: StrictBool | None = None


@dataclass(frozen=True)
class Policy(Limits):
    """A team's limits on every agent, and its exceptions by name."""

    agents: dict[str, Limits] = field(default_factory=dict, hash=False)

    def on(self, agent: str) -> Limits:
        """An exception replaces the limits that it sets. `"*"` in a list lifts that limit."""
        own = vars(self.agents[agent]) if agent in self.agents else {}
        limits: dict[str, Any] = {}
        for name in vars(Limits()):
            limit = getattr(self, name) if own.get(name) is None else own[name]
            limits[name] = None if isinstance(limit, tuple) and "*" in limit else limit
        return Limits(**limits)


@dataclass(frozen=True)
class Preferences:
    """The settings that a later file replaces."""

    exclude: tuple[str, ...] = ()
    on_collision: Literal["error", "first"] = "error"
    extra_keys: tuple[Annotated[str, AfterValidator(_one_key)], ...] = ()
    known_tools: tuple[str, ...] = ()
    reserved_names: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


@dataclass(frozen=True)
class Override:
    """A change to the agents whose name matches. None can give a tool or a command."""

    model: Text | None = None
    effort: StrictStr | StrictInt | None = None
    max_turns: Annotated[StrictInt, Field(gt=0)] | None = None
    disallowed_tools: tuple[str, ...] | None = None
    enabled: StrictBool | None = None


class PlacedOverride(NamedTuple):
    pattern: str
    enabled: bool | None
    # Each as an agent has it: the field, its value, and where that is written.
    fields: tuple[tuple[str, Any, Span], ...]
    file: str
    text: str
    span: Span


@dataclass(frozen=True)
class Table(Preferences):
    """What one file says."""

    policy: Policy | None = None
    agents: dict[str, Override] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings(Preferences):
    """The settings in force. Each pattern in `exclude` is an absolute path."""

    # Where they came from, weakest first.
    files: tuple[Path, ...] = ()
    policies: tuple[tuple[Path, Policy], ...] = ()
    overrides: tuple[PlacedOverride, ...] = ()
    # One of the files has an error. It may hold a policy, so no agent is valid under these.
    broken: bool = False
