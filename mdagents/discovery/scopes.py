"""The scopes, in their order of precedence, and going through them."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mdagents import folders
from mdagents.definitions import Source
from mdagents.dialects import map as map_dialect
from mdagents.discovery.paths import data_source, named_path
from mdagents.discovery.plugins import plugin
from mdagents.discovery.projects import project
from mdagents.discovery.search import Folder, Found, Looked, Search, agents_folder, hosted, is_there
from mdagents.discovery.walk import File
from mdagents.model import Settings
from mdagents.options import Options
from mdagents.parsing.document import Document
from mdagents.parsing.parsed import Problem
from mdagents.settings.layers import SettingsFinder


def _each(paths: Iterable[Path], read: Callable[[Path, Search], Found], search: Search) -> Found:
    for path in paths:
        yield Looked(searched=[str(path)])
        missing = Problem("missing-path", Document(str(path)))
        yield from read(path, search) if is_there(path) else [missing]


def managed(search: Search) -> Found:
    if "managed" in search.options.scopes:
        yield from agents_folder(hosted("managed", folders.managed_folder(), search))


def code(search: Search) -> Found:
    yield Folder(
        Source("code", str(search.options.cwd), map_dialect.DIALECT, search.settings.settings)
    )


def paths(search: Search) -> Found:
    return _each(search.options.paths, named_path, search)


def projects(search: Search) -> Found:
    options = search.options
    if "project" in options.scopes and not is_there(options.cwd):
        yield Problem("missing-path", Document(str(options.cwd)))
    for root in folders.project_folders(options.cwd) if "project" in options.scopes else ():
        yield from project(root, search)
    yield from _each(options.add_dirs, project, search)


def user(search: Search) -> Found:
    if "user" in search.options.scopes and (folder := folders.user_folder()):
        yield from agents_folder(hosted("user", folder, search))


def data(search: Search) -> Found:
    app = search.options.app
    if "data" in search.options.scopes and (folder := folders.data_folder(app)):
        yield from agents_folder(data_source(folder, app, search))


def plugins(search: Search) -> Found:
    return _each(search.options.plugins, plugin, search)


SCOPES = (managed, code, paths, projects, user, data, plugins)


class Discovery(NamedTuple):
    settings: Settings
    # Highest precedence first. Each real file is in one of them.
    folders: list[Folder]
    problems: list[Problem]
    looked: list[Looked]

    @property
    def settings_files(self) -> list[Path]:
        each = [self.settings, *(source.settings for source, _ in self.folders)]
        return list(dict.fromkeys(file for settings in each for file in settings.files))

    @property
    def foreign(self) -> list[str]:
        return [path for each in self.looked for path in each.foreign]

    @property
    def searched(self) -> list[str]:
        return list(dict.fromkeys(path for each in self.looked for path in each.searched))


def _by_settings(source: Source, files: list[File], finder: SettingsFinder) -> Iterator[Folder]:
    """A subfolder can have settings of its own, as a pack that was copied in does."""
    if not files:
        yield Folder(source)
    for folder, group in groupby(files, lambda file: os.path.dirname(file.path)):
        yield Folder(source._replace(settings=finder.at(folder)), list(group))


def _marked(folder: Folder, linked: set[str]) -> Iterator[Folder]:
    """Claude Code reads a file that its own folder links to, wherever we found it first."""
    if folder.source.hosted or linked.isdisjoint(file.resolved for file in folder.files):
        yield folder
        return
    for is_linked, files in groupby(folder.files, lambda file: file.resolved in linked):
        yield Folder(folder.source._replace(hosted=is_linked), list(files))


def discover(options: Options, finder: SettingsFinder) -> Discovery:
    discovery = Discovery(finder.settings, [], [], [])
    search = Search(options, finder)
    seen: set[tuple[str, object]] = set()
    linked: set[str] = set()
    for precedence, scope in enumerate(SCOPES):
        for found in scope(search):
            if isinstance(found, Problem):
                discovery.problems.append(found)
            elif isinstance(found, Looked):
                discovery.looked.append(found)
            else:
                source, owner = found.source, found.source.plugin and found.source.plugin.name
                # One real file is one agent, unless each of two plugins has it.
                by_identity = {(file.resolved, owner): file for file in reversed(found.files)}
                files = sorted(by_identity[identity] for identity in by_identity.keys() - seen)
                if source.hosted and not source.plugin:
                    linked.update(real for real, _ in by_identity.keys() & seen)
                seen.update(by_identity)
                # A managed folder comes first even when it is named as a path.
                own = SCOPES.index(managed) if source.scope == "managed" else precedence
                discovery.folders.extend(
                    _by_settings(source._replace(precedence=own), files, finder)
                )
    if linked:
        discovery.folders[:] = [each for f in discovery.folders for each in _marked(f, linked)]
    discovery.problems.extend(finder.problems)
    discovery.looked.append(Looked(read=finder.consulted))
    return discovery
