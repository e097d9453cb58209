"""The options of `scan()`, `load_agents()` and `watch()`, declared once."""

import os
from collections.abc import Iterable, Mapping, Sequence
from inspect import cleandoc
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypedDict, TypeVar, get_args

from mdagents.definitions import Dialect
from mdagents.model import code, listed
from mdagents.model.variables import Values, as_text
from mdagents.registered import DIALECTS, dialect_of_app

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

StrPath: TypeAlias = "str | os.PathLike[str] | Traversable"
Config: TypeAlias = "StrPath | Mapping[str, Any]"
# For type checkers only. It is generated from `dialects/`, as docs/architecture.md says.
DialectName = Literal["claude", "data", "envelope", "holodeck", "map", "plugin", "workshop"]
Function = TypeVar("Function")
Scope = Literal["managed", "project", "user", "data"]


class ScanOptions(TypedDict, total=False):
    """
    *paths: Folders and files to read. With none, the standard folders are read.
    agents: Definitions from code, by name: `AgentDefinition`s, `Agent`s or dicts. They beat
        every file but a managed one.
    variables: The values for the names that agents declare under `variables`.
    cwd: Where the search for project folders starts.
    scopes: Which standard folders to read. All by default, or none once a path is given.
    add_dirs: More project roots.
    plugins: Plugin folders.
    app: Whose data folder to read.
    dialect: How to read the paths given, where their place does not tell.
    trust_project: Let a project's agents run commands, though Claude Code does not trust it.
    on_error: Whether a hand-over raises over a broken agent, or logs it and goes on.
    config: Settings on top of those found: a file, inline TOML, a mapping, or a list of these.
    isolated: Read no settings but `config`.
    """

    agents: Mapping[str, Any] | None
    variables: Values | None
    cwd: "StrPath | None"
    scopes: Sequence[Scope] | None
    add_dirs: Sequence[StrPath] | None
    plugins: Sequence[StrPath] | None
    app: str
    dialect: DialectName | None
    trust_project: bool
    on_error: Literal["raise", "skip"]
    config: "Config | Sequence[Config] | None"
    isolated: bool


def describes_options(function: Function) -> Function:
    """Adds the options to a docstring that ends in `Args:`, for `help()` to show."""
    arguments = indent(cleandoc(ScanOptions.__doc__ or ""), "    ")
    function.__doc__ = f"{cleandoc(function.__doc__ or '')}\n{arguments}"
    return function


def absolute(path: StrPath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{code(path)} is not a path; `importlib.resources.as_file` can give one")
    return Path(os.path.abspath(os.path.expanduser(path)))


def _each(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | os.PathLike | Mapping) else list(value or ())


def _one_of(option: str, values: Iterable[object], allowed: Sequence[object]) -> None:
    for value in values:
        if value not in allowed:
            raise ValueError(f"{option} cannot be {code(value)}; use {listed(allowed, 'or')}")


def _config(config: Config) -> Config:
    inline = isinstance(config, str) and "=" in config and not os.path.isfile(config)
    return config if inline or isinstance(config, Mapping) else absolute(config)


class Options(NamedTuple):
    """The options with their defaults, and every path absolute, so a later `chdir` is harmless."""

    paths: list[Path]
    agents: dict[str, Any]
    variables: dict[str, str]
    cwd: Path
    scopes: list[Scope]
    add_dirs: list[Path]
    plugins: list[Path]
    app: str
    dialect: str | None
    trust_project: bool
    on_error: str
    config: list[Config]
    isolated: bool
    # As `validate` does: also read what is beneath a project, and take any file that is named.
    nested: bool = False
    # Rules to ignore, besides those of the settings.
    ignore: tuple[str, ...] = ()

    @property
    def chosen_dialect(self) -> Dialect | None:
        return DIALECTS.get(self.dialect or "")

    @classmethod
    def of(cls, paths: Iterable[StrPath], options: ScanOptions) -> "Options":
        if unknown := sorted(options.keys() - ScanOptions.__annotations__):
            known = listed(ScanOptions.__annotations__, most=20)
            raise TypeError(f"unknown option {listed(unknown)}; the options are {known}")
        given, app = [absolute(path) for path in paths], options.get("app", "mdagents")
        scopes: object = options.get("scopes")
        if scopes is None:
            scopes = () if given else "data" if dialect_of_app(app) else get_args(Scope)
        resolved = cls(
            paths=given,
            agents=dict(options.get("agents") or {}),
            variables=as_text(options.get("variables")),
            cwd=Path(os.path.realpath(absolute(options.get("cwd") or "."))),
            scopes=_each(scopes),
            add_dirs=[absolute(path) for path in _each(options.get("add_dirs"))],
            plugins=[absolute(path) for path in _each(options.get("plugins"))],
            app=app,
            dialect=options.get("dialect"),
            trust_project=options.get("trust_project", False),
            on_error=options.get("on_error", "raise"),
            config=[_config(config) for config in _each(options.get("config"))],
            isolated=bool(options.get("isolated")),
        )
        _one_of("a scope", resolved.scopes, get_args(Scope))
        _one_of("dialect", _each(resolved.dialect), list(DIALECTS))
        _one_of("on_error", [resolved.on_error], ["raise", "skip"])
        _one_of("trust_project", [resolved.trust_project], [True, False])
        if not app or os.path.basename(app) != app or app == "..":
            raise ValueError(f"app must be a plain name, not {code(app)}")
        return resolved
