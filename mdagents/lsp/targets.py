"""Which call of `validate` speaks for an open file."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from mdagents import folders
from mdagents.discovery import foreign
from mdagents.discovery.ignoring import exclusion
from mdagents.discovery.scopes import discover
from mdagents.discovery.walk import walk
from mdagents.options import Options
from mdagents.parsing.references import is_usual_page
from mdagents.settings.layers import SettingsFinder


class Target(NamedTuple):
    """`mdagents validate path`, run in `cwd`."""

    path: Path
    cwd: Path
    # For a file that was a map of agents. Half typed, it would be taken for another tool's.
    is_certain: bool = False

    def options(self, given: Options) -> Options:
        return given._replace(paths=[self.path], cwd=self.cwd, nested=not self.is_certain)


def is_map(path: str) -> bool:
    return path.lower().endswith((".yaml", ".yml", ".json"))


def glance(path: str) -> bool:
    """Whether the file by itself seems to hold an agent."""
    if is_map(path):
        return foreign.may_be_a_map(path)
    return path.endswith(".md") and foreign.looks_like_an_agent(path)


def _workspace_of(file: Path, workspace: Iterable[Path]) -> tuple[Path | None, Path]:
    """The innermost folder that has the file, and the file's path as seen from in there."""
    for folder in sorted(workspace, key=lambda each: -len(each.parts)):
        real = Path(os.path.realpath(folder))
        if file.is_relative_to(folder):
            return real, real / file.relative_to(folder)
        if (resolved := Path(os.path.realpath(file))).is_relative_to(real):
            return real, resolved
    return None, file


def _is_too_wide(folder: Path) -> bool:
    """Nobody means all of these by opening one file in them."""
    wide = (folders.home() or folder.anchor, tempfile.gettempdir())
    return any(Path(each).is_relative_to(folder) for each in wide)


def _folder_of_agents(file: Path, top: Path, given: Options) -> Path | None:
    options = Target(file, top).options(given)
    found = discover(options, SettingsFinder(options)).folders
    if (source := next((source for source, files in found if files), None)) is None:
        return None
    if source.scope != "path":
        return Path(source.root)
    agents = foreign.agents_folder_of(str(file), top)
    folder = agents or str(file.parent)
    beside = [each.path for each in walk(folder, None if agents else lambda _: False).files]
    if agents:
        return Path(folder) if foreign.holds_agents(beside) else None
    # A site's pages may have a `name` and a `description` too, but seldom half of them.
    pages = [p for p in beside if not (is_usual_page(p) or os.path.basename(p).startswith("_"))]
    count = sum(map(foreign.looks_like_an_agent, pages))
    return Path(folder) if count and 2 * count >= len(pages) else None


def targets_for(file: Path, workspace: Iterable[Path], given: Options) -> Iterator[Target]:
    """From the widest to the file alone. The first that reads the file counts."""
    top, file = _workspace_of(file, workspace)
    if top:
        yield Target(top, top)
        settings = SettingsFinder(Target(top, top).options(given)).at(file.parent)
        if (excluded := exclusion(settings, str(top))) and excluded(str(file)):
            return
    repository = folders.repository_root(file.parent)
    # The folders from there down tell whether the file is a skill, a command or another tool's.
    home = folders.home()
    cwd = top or repository or (home if home and file.is_relative_to(home) else Path(file.anchor))
    if file.suffix == ".md":
        if not (folder := _folder_of_agents(file, cwd, given)):
            return
        if repository and not top and not _is_too_wide(repository):
            yield Target(repository, repository)
        if not _is_too_wide(folder):
            yield Target(folder, cwd)
    if glance(str(file)):
        yield Target(file, cwd)
