"""What is around an agent: skills, MCP servers, settings and other agents."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

# Each MCP server by name, with its tools where they are known.
ServerTools = Mapping[str, Collection[str] | None]


class Skill(NamedTuple):
    """A skill or a command. Its `names` have its plugin's prefix, and the usual one is first."""

    names: tuple[str, ...]
    file: str
    is_hidden_from_model: bool = False


class Given(NamedTuple):
    """The SDK's options, and the servers among them."""

    keywords: Mapping[str, Any]
    servers: ServerTools


class Surroundings(Protocol):
    """Each part is read from disk when it is first asked for."""

    @property
    def root(self) -> Path:
        """The project's or the plugin's folder."""

    @property
    def is_given(self) -> bool:
        """Whether these come from the SDK's options, and not from where the agent's file is."""

    @property
    def skills(self) -> list[Skill]: ...

    @property
    def servers(self) -> ServerTools: ...

    @property
    def agents(self) -> frozenset[str]: ...

    @property
    def mode(self) -> object:
        """The parent's permission mode."""

    @property
    def hooks_off(self) -> str | None:
        """The setting, flag or variable with which an agent's hooks would not run."""

    def setting(self, *keys: str) -> object:
        """The value in force at this path of Claude Code's settings."""

    def may_be_installed(self, name: str) -> bool:
        """Whether it has the prefix of a plugin that cannot be seen from here."""

    def text(self, path: Path) -> str: ...
