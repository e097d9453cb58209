"""Listing the Markdown files beneath a folder."""

import os
from collections.abc import Callable
from typing import NamedTuple

from mdagents.model import LimitError, limits
from mdagents.parsing import unsaved
from mdagents.parsing.files import read_problem
from mdagents.parsing.parsed import Problem

NEARLY_MD = (".md", ".markdown", ".mdown", ".mdx", ".md.txt")
_MARKERS = (".claude", ".claude-plugin")


class File(NamedTuple):
    path: str
    resolved: str


class Listing(NamedTuple):
    files: list[File]
    # Files that would be read if they ended in `.md`.
    misnamed: list[str]
    folders: list[str]
    # Folders that hold `.claude` or `.claude-plugin`.
    marked: list[str]
    problems: list[Problem]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that loops. If it is named as an agent, reading it will say so.
        return False


def walk(root: str, enters: Callable[[File], bool] | None = None) -> Listing:
    """By itself, as Claude Code walks. With `enters`, the root may be a whole repository."""
    found = Listing([], [], [], [], [])
    waiting, seen, count = [File(root, os.path.realpath(root))], set(), 0
    while waiting:
        folder, resolved = waiting.pop()
        if resolved in seen:
            continue
        seen.add(resolved)
        found.folders.append(folder)
        below, prefix = [], os.path.join(resolved, "")
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if (count := count + 1) > limits.WALK_ENTRIES:
                        limit = LimitError(f"{limits.WALK_ENTRIES:,} entries in one folder tree")
                        return Listing([], [], [], [], [read_problem(root, limit)])
                    name, path = entry.name, entry.path
                    file = File(
                        path, os.path.realpath(path) if entry.is_symlink() else prefix + name
                    )
                    if not _is_folder(entry):
                        if name.endswith(".md"):
                            found.files.append(file)
                        elif name.lower().endswith(NEARLY_MD) or not (enters or "." in name):
                            found.misnamed.append(path)
                    elif name in _MARKERS and enters:
                        found.marked.append(folder)
                    # Kubernetes keeps a mount's real files in `..data`, and links to them.
                    elif name != "node_modules" and not name.startswith(".."):
                        below.append(file)
        except OSError as error:
            # A folder that went while we walked held nothing that is still there.
            if not isinstance(error, FileNotFoundError) or os.path.islink(folder):
                found.problems.append(read_problem(folder, error))
        waiting += sorted(filter(enters, below), reverse=True)
    found.files.extend(File(*each) for each in unsaved.new_markdown(found.folders))
    found.files.sort()
    return found
