"""Listing one folder of agents, and the values that a search yields."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mdagents.definitions import Source
from mdagents.dialects import claude
from mdagents.discovery.ignoring import exclusion
from mdagents.discovery.manifests import Manifest
from mdagents.discovery.walk import File, Listing, walk
from mdagents.options import Options
from mdagents.parsing import disk, unsaved
from mdagents.parsing.document import Document
from mdagents.parsing.parsed import Problem
from mdagents.settings.layers import SettingsFinder


@dataclass(frozen=True)
class Search:
    options: Options
    settings: SettingsFinder
    # By folder. When many files are named, each would otherwise read its surroundings again.
    marketplaces: dict[Path, tuple[list[Manifest], list[Problem]]] = field(default_factory=dict)
    holds_agents: dict[str, bool] = field(default_factory=dict)


class Folder(NamedTuple):
    """The files to read from one source."""

    source: Source
    files: Sequence[File] = ()


class Looked(NamedTuple):
    """Where a search went. A change in any of these places can change its result."""

    # Where agents were looked for, whether it exists or not.
    searched: Sequence[str] = ()
    listed: Sequence[str] = ()
    read: Sequence[str] = ()
    # What the caller named, though it belongs to something else than agents.
    foreign: Sequence[str] = ()


Found = Iterator[Folder | Problem | Looked]


def one_file(source: Source, path: Path | str) -> Folder:
    return Folder(source, [File(str(path), os.path.realpath(path))])


def hosted(scope: str, folder: Path, search: Search) -> Source:
    """A folder that Claude Code reads by itself."""
    return Source(scope, str(folder), claude.DIALECT, search.settings.at(folder), hosted=True)


def is_there(path: Path | str) -> bool:
    """True as well where we may not look, so that the walk reports it."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, PermissionError) or unsaved.makes(str(path))
    return True


def has_fields(path: str, *fields: str) -> bool:
    """Whether a file that is not going to be read sets all these fields in its frontmatter."""
    text = disk.text_or_nothing(path).lstrip()
    head = text.partition("\n---")[0].replace('"', "").replace("'", "").replace(" ", "")
    return text.startswith("---") and all(f"{field}:" in head for field in fields)


def listed(source: Source, listing: Listing) -> Found:
    files, misnamed = listing.files, listing.misnamed
    if not source.plugin and (excluded := exclusion(source.settings, source.root)):
        # Claude Code knows no `exclude`, so in its folders only a file that it skips can be hidden.
        files = [
            f
            for f in files
            if not excluded(f.path) or (source.hosted and has_fields(f.path, "name"))
        ]
        misnamed = [path for path in misnamed if not excluded(path)]
    yield Folder(source, files)
    yield Looked(listed=listing.folders)
    yield from listing.problems
    for path in misnamed:
        if has_fields(path, "description", *source.dialect.required):
            yield Problem("wrong-extension", Document(path))


def listing_of(source: Source, folder: str) -> Listing:
    return walk(folder) if source.dialect.subfolders else walk(folder, lambda _: False)


def agents_folder(source: Source) -> Found:
    yield Looked(searched=[source.root])
    if is_there(source.root):
        yield from listed(source, listing_of(source, source.root))
