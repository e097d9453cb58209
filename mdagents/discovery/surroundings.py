"""The surroundings that Claude Code would give an agent: in a project, a plugin, or the options."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mdagents import folders
from mdagents.discovery.hook_switches import switches_on
from mdagents.discovery.manifests import MANIFEST, Manifest
from mdagents.discovery.neighbours import Neighbours, json_object, keys_of, value_at
from mdagents.model import host
from mdagents.model.surroundings import Given, ServerTools, Skill
from mdagents.model.tools import api_name

_SETTINGS_FILES = {"local": "settings.local.json", "project": "settings.json"}


@dataclass(frozen=True)
class OnDisk:
    """The `Surroundings` that these folders hold."""

    root: Path
    files: Neighbours
    # The names of the agents that have been read already.
    scanned: Collection[str]
    projects: Sequence[Path] = ()
    user: Path | None = None
    plugins: Sequence[Manifest] = ()
    # Highest precedence first, as a file or as JSON.
    settings: Sequence[Path | str] = ()
    server_files: Sequence[Path | str] = ()
    # The project or plugin folders whose skills and commands are checked for the agents they name.
    callers: Sequence[Path] = ()
    given: Given = field(default_factory=lambda: Given({}, {}))
    is_given: bool = False

    @property
    def _claude_folders(self) -> list[Path]:
        managed = folders.managed_folder().parent
        return [managed, *filter(None, [self.user]), *(p / ".claude" for p in self.projects)]

    def _data(self, source: Path | str) -> object:
        return self.files.json(source) if isinstance(source, Path) else json_object(source)

    def text(self, path: Path) -> str:
        return self.files.text(path)

    def setting(self, *keys: str) -> object:
        values = (value_at(self._data(source), *keys) for source in self.settings)
        return next((value for value in values if value is not None), None)

    @property
    def mode(self) -> object:
        chosen = self.given.keywords.get("permission_mode")
        return chosen or self.setting("permissions", "defaultMode")

    @cached_property
    def hooks_off(self) -> str | None:
        if self.setting("disableAllHooks") is True:
            return "disableAllHooks"
        # Where a file is says nothing about the machine that it will run on.
        others = switches_on(self.given.keywords, self.setting, self.files)
        return next(others, None) if self.is_given else None

    @cached_property
    def skills(self) -> list[Skill]:
        own = [skill for folder in self._claude_folders for skill in self.files.skills(folder)]
        return own + [s for p in self.plugins for s in self.files.plugin_skills(p.root, p.name)]

    @cached_property
    def agents(self) -> frozenset[str]:
        own = (self.files.agent_names(folder / "agents") for folder in self._claude_folders)
        of_plugins = (self.files.plugin_agents(plugin) for plugin in self.plugins)
        return host.BUILT_IN_AGENTS.union(self.scanned, *own, *of_plugins)

    def _plugin_servers(self, plugin: Manifest) -> Iterator[str]:
        file = self.files.json(plugin.root / ".mcp.json")
        inline = value_at(self.files.json(plugin.root / MANIFEST), "mcpServers")
        for name in [*keys_of(file.get("mcpServers", file)), *keys_of(inline)]:
            yield f"plugin:{plugin.name}:{name}"

    @cached_property
    def servers(self) -> ServerTools:
        names = [
            n for s in self.server_files for n in keys_of(value_at(self._data(s), "mcpServers"))
        ]
        if not self.given.keywords.get("strict_mcp_config"):
            names += [name for plugin in self.plugins for name in self._plugin_servers(plugin)]
        servers = {**dict.fromkeys(names), **self.given.servers}
        return {api_name(name): tools for name, tools in servers.items()}

    def may_be_installed(self, name: str) -> bool:
        prefix, colon, _ = name.partition(":")
        can_have_others = not self.is_given or self.setting("enabledPlugins")
        return bool(colon and can_have_others) and all(p.name != prefix for p in self.plugins)


def _server_files(projects: Sequence[Path], user_file: Path | None) -> list[Path | str]:
    return [*(project / ".mcp.json" for project in projects), *filter(None, [user_file])]


def of_project(root: Path, files: Neighbours, scanned: Collection[str]) -> OnDisk:
    """The user's own folder can supply what is named, but the user's settings have no say."""
    projects = list(dict.fromkeys([root, *folders.project_folders(root)]))
    own_plugin = [files.plugin(root)] if os.path.lexists(root / MANIFEST) else []
    return OnDisk(
        root,
        files,
        scanned,
        projects=projects,
        user=folders.claude_folder(),
        plugins=files.marketplace(root) or own_plugin,
        settings=[root / ".claude" / name for name in _SETTINGS_FILES.values()],
        server_files=_server_files(projects, folders.trust_file()),
        callers=[root / ".claude"],
    )


def of_plugin(root: Path, files: Neighbours, scanned: Collection[str]) -> OnDisk:
    """The other plugins of its marketplace count, as they may be installed with it."""
    plugins = files.marketplace(root)
    if all(plugin.root != root for plugin in plugins):
        plugins = [files.plugin(root), *plugins]
    user = folders.claude_folder()
    return OnDisk(root, files, scanned, user=user, plugins=plugins, callers=[root])


def _file_or_json(value: object, cwd: Path) -> list[Path | str]:
    if not isinstance(value, str | os.PathLike):
        return []
    return [str(value) if str(value).lstrip().startswith("{") else cwd / value]


def _user_places(env: dict[str, str]) -> tuple[Path | None, Path | None]:
    """The user's folder and `.claude.json`, which the options' `env` can move."""
    if moved := env.get("CLAUDE_CONFIG_DIR", os.environ.get("CLAUDE_CONFIG_DIR")):
        return Path(moved), Path(moved, ".claude.json")
    if home := env.get("HOME"):
        return Path(home, ".claude"), Path(home, ".claude.json")
    return folders.claude_folder(), folders.trust_file()


def of_options(given: Given, files: Neighbours, scanned: Collection[str]) -> OnDisk:
    keywords = given.keywords
    cwd = Path(os.path.realpath(keywords.get("cwd") or "."))
    if (sources := keywords.get("setting_sources")) is None:
        sources = ["user", "project", "local"]
    user, user_file = _user_places(keywords.get("env") or {}) if "user" in sources else (None, None)
    projects = folders.project_folders(cwd) if "project" in sources else []
    added = [cwd / folder for folder in keywords.get("add_dirs") or () if "project" in sources]
    plugins = [files.plugin(cwd / plugin["path"]) for plugin in keywords.get("plugins") or ()]
    settings = _file_or_json((keywords.get("extra_args") or {}).get("settings"), cwd)
    settings += _file_or_json(keywords.get("settings"), cwd)
    settings += [
        cwd / ".claude" / file for name, file in _SETTINGS_FILES.items() if name in sources
    ]
    settings += [user / "settings.json"] if user else []
    server_files = _file_or_json(keywords.get("mcp_servers"), cwd)
    server_files += [] if keywords.get("strict_mcp_config") else _server_files(projects, user_file)
    return OnDisk(
        cwd,
        files,
        scanned,
        projects=[*projects, *added],
        user=user,
        plugins=plugins,
        settings=settings,
        server_files=server_files,
        callers=[*(project / ".claude" for project in projects), *(p.root for p in plugins)],
        given=given,
        is_given=True,
    )
