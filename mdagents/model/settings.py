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


def _means(description: str) -> dict[str, str]:
    """For the JSON Schema."""
    return {"description": description}


@dataclass(frozen=True)
class Limits:
    """`None` sets no limit."""

    models: tuple[str, ...] | None = field(
        default=None,
        metadata=_means("The models that agents may name. No model counts as inherit."),
    )
    tools: tuple[Annotated[str, AfterValidator(_whole_tool)], ...] | None = field(
        default=None, metadata=_means("The tools that agents may get, however they get them.")
    )
    mcp_servers: tuple[str, ...] | None = field(
        default=None, metadata=_means("The MCP servers that agents may name.")
    )
    permission_modes: tuple[PermissionMode, ...] | None = field(
        default=None,
        metadata=_means("The modes that agents may ask for. No mode counts as default."),
    )
    hooks: StrictBool | None = field(
        default=None, metadata=_means("Whether agents may have hooks.")
    )


@dataclass(frozen=True)
class Policy(Limits):
    """A team's limits on every agent, and its exceptions by name."""

    agents: dict[str, Limits] = field(
        default_factory=dict,
        hash=False,
        metadata=_means('Exceptions, by the name of an agent. ["*"] lifts a limit.'),
    )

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

    exclude: tuple[str, ...] = field(
        default=(), metadata=_means("Globs of files to skip, from this file's folder.")
    )
    on_collision: Literal["error", "first"] = field(
        default="error",
        metadata=_means("If two files have one name: an error, or the first path wins."),
    )
    extra_keys: tuple[Annotated[str, AfterValidator(_one_key)], ...] = field(
        default=(), metadata=_means("Further frontmatter keys to keep as metadata.")
    )
    known_tools: tuple[str, ...] = field(
        default=(), metadata=_means("Tools that are newer than mdagents.")
    )
    reserved_names: tuple[str, ...] = field(
        default=(), metadata=_means("Names that no agent may have.")
    )
    ignore: tuple[str, ...] = field(
        default=(), metadata=_means("The ids of warnings and notes to leave out.")
    )


@dataclass(frozen=True)
class Override:
    """A change to the agents whose name matches. None can give a tool or a command."""

    model: Text | None = field(default=None, metadata=_means("The model to use instead."))
    effort: StrictStr | StrictInt | None = field(
        default=None, metadata=_means("How hard it thinks: a level or a number.")
    )
    max_turns: Annotated[StrictInt, Field(gt=0)] | None = field(
        default=None, metadata=_means("The most turns it may take.")
    )
    disallowed_tools: tuple[str, ...] | None = field(
        default=None, metadata=_means("Tools to take away, besides its own denied ones.")
    )
    enabled: StrictBool | None = field(
        default=None, metadata=_means("With false, the agent is left out.")
    )


class PlacedOverride(NamedTuple):
    pattern: str
    enabled: bool | None
    # Each as an agent has it: the field, its value, and where that is written.
    fields: tuple[tuple[str, Any, Span], ...]
    file: str
    text: str
    span: Span
    is_glob: bool
    # The number of the file or `config` that it is in.
    layer: int = 0


@dataclass(frozen=True)
class Table(Preferences):
    """What one file says."""

    policy: Policy | None = field(
        default=None, metadata=_means("Limits on every agent. A breach blocks the agent.")
    )
    agents: dict[str, Override] = field(
        default_factory=dict, metadata=_means("Overrides, by an agent's name or a glob.")
    )


@dataclass(frozen=True)
class Settings(Preferences):
    """The settings in force. Each pattern in `exclude` is an absolute path."""

    # Where they came from, weakest first.
    files: tuple[Path, ...] = ()
    policies: tuple[tuple[Path, Policy], ...] = ()
    overrides: tuple[PlacedOverride, ...] = ()
    # One of the files has an error. It may hold a policy, so no agent is valid under these.
    broken: bool = False
