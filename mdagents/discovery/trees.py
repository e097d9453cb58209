"""A folder that was named: a project, plugins, a repository with some of those, or just agents."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from mdagents.definitions import Source
from mdagents.discovery import foreign, plugins
from mdagents.discovery.ignoring import GitIgnore, exclusion
from mdagents.discovery.manifests import MARKETPLACE, Manifest
from mdagents.discovery.projects import AGENTS, near_misses, project, unread_folder
from mdagents.discovery.search import Found, Looked, Search, is_there, listed
from mdagents.discovery.walk import File, Listing, walk
from mdagents.parsing import unsaved
from mdagents.parsing.document import Document
from mdagents.parsing.parsed import Problem


def _leaves(file: File, top: Path) -> bool:
    """Whether it is a link out of a repository. In a folder named `agents`, one is meant."""
    if file.resolved == file.path or foreign.agents_folder_of(file.path + os.sep, top):
        return False
    return is_there(top / ".git") and not Path(file.resolved).is_relative_to(top.resolve())


def _entering(top: Path, source: Source) -> Callable[[File], bool]:
    excluded, git = exclusion(source.settings, str(top)), GitIgnore(top)

    def enters(folder: File) -> bool:
        path, among_agents = folder.path, foreign.agents_folder_of(folder.path, top) is not None
        if not source.dialect.subfolders or (excluded and excluded(path + os.sep)):
            return False
        if os.path.basename(path) == ".git" or os.path.exists(os.path.join(path, "pyvenv.cfg")):
            return False
        return not _leaves(folder, top) and (among_agents or not git.ignores(path))

    return enters


def _plugins(marked: list[Path], search: Search) -> list[Manifest]:
    """Those that the marketplaces in these folders list, and those that the folders are."""
    in_markets = [each for folder in marked for each in plugins.marketplace_in(folder, search)[0]]
    roots = {manifest.root for manifest in in_markets}
    others = (folder for folder in marked if folder not in roots)
    return in_markets + [each for folder in others for each in plugins.plugins_at(folder, search)]


def _roots(marked: list[Path], manifests: list[Manifest], search: Search) -> Found:
    for folder in marked:
        yield from project(folder, search) if is_there(folder / AGENTS) else near_misses(folder)
        yield Looked(read=[str(folder / MARKETPLACE)])
        yield from plugins.marketplace_in(folder, search)[1]
    yield from plugins.agents_of(manifests, search)


def _part(listing: Listing, is_wanted: Callable[[str], bool]) -> Listing:
    files = [file for file in listing.files if is_wanted(file.path)]
    return Listing(files, list(filter(is_wanted, listing.misnamed)), [], listing.marked, [])


def _unread(folder: str, paths: list[str], manifests: list[Manifest]) -> Found:
    # A plugin has prompts and notes of its own, which often have a name and a description.
    least = 3 if any(Path(folder).is_relative_to(each.root) for each in manifests) else 2
    agents = [path for path in paths if foreign.looks_like_an_agent(path, least=least)]
    if any(os.path.dirname(path) == folder for each in manifests for path in each.listed):
        yield from (Problem("unlisted-agent", Document(path)) for path in agents)
    elif agents:
        yield unread_folder(folder, len(agents))


def _loose_agents(
    top: Path, source: Source, listing: Listing, search: Search, manifests: list[Manifest]
) -> Found:
    """The agents that belong to no project or plugin."""
    has_roots = bool(manifests) or any(is_there(Path(each, AGENTS)) for each in listing.marked)
    is_repository, has_own = is_there(top / ".git"), unsaved.is_folder(str(top / "agents"))
    if not (has_roots or is_repository or has_own) or not source.dialect.required:
        yield from listed(source, listing)
        return
    # A folder of agents is one that is called so, or in which some file looks like an agent.
    groups: dict[str, list[str]] = {}
    for path in [*(file.path for file in listing.files), *listing.misnamed]:
        groups.setdefault(foreign.agents_folder_of(path, top) or os.path.dirname(path), []).append(
            path
        )
    own = str(top / "agents")
    groups = {f: paths for f, paths in groups.items() if f == own or foreign.holds_agents(paths)}
    is_divided = has_roots or (is_repository and own in groups)
    if not is_divided or (str(top) in groups and not is_there(top / AGENTS)):
        wanted = {path for paths in groups.values() for path in paths}
        yield from listed(source, _part(listing, wanted.__contains__))
        return
    for folder, paths in groups.items():
        if folder == own or (search.options.nested and os.path.basename(folder) == "agents"):
            part = source._replace(root=folder, settings=search.settings.at(folder))
            yield from listed(part, _part(listing, set(paths).__contains__))
        else:
            yield from _unread(folder, paths, manifests)


def tree(top: Path, source: Source, search: Search) -> Found:
    """`source` is what any agents outside projects and plugins are read as."""
    if not search.options.nested and (
        (manifests := _plugins([top], search)) or is_there(top / AGENTS)
    ):
        yield from _roots([top], manifests, search)
        return
    listing = walk(str(top), _entering(top, source))
    marked = [top, *(Path(folder) for folder in sorted({*listing.marked} - {str(top)}))]
    manifests = _plugins(marked, search)
    taken = {path for each in manifests for path in (str(each.root / "agents"), *each.listed)}
    taken_folders = tuple(os.path.join(path, "") for path in taken if unsaved.is_folder(path))
    leaving = {file.path for file in listing.files if _leaves(file, top)}

    # The walk goes through skills and commands too, since a plugin may be kept among them.
    is_foreign_folder = cache(lambda folder: foreign.is_foreign_folder(folder, top))

    def is_loose(path: str) -> bool:
        is_taken = path in taken or path.startswith(taken_folders)
        is_foreign = foreign.is_foreign_file(path) or is_foreign_folder(os.path.dirname(path))
        return not (is_taken or is_foreign or path in leaving)

    yield from listed(source, listing._replace(files=[], misnamed=[]))
    yield from _loose_agents(top, source, _part(listing, is_loose), search, manifests)
    yield from _roots(marked, manifests, search)
