"""One side of a comparison: the working tree or a commit, read as `validate .` reads it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mdagents import pipeline
from mdagents.checking import portable
from mdagents.features.diff import git
from mdagents.features.diff.copies import Written, write_copy
from mdagents.options import Options
from mdagents.ranking import Scan, rank
from mdagents.settings.layers import SettingsFinder


class Side(NamedTuple):
    root: Path
    scan: Scan
    settings: SettingsFinder
    # The submodules whose files this clone lacks, each with its commit.
    unread: dict[Path, str]
    # The paths of all files but those that git ignores, by each one's last name.
    files: Callable[[], dict[str, list[str]]]

    def relative(self, path: Path | str) -> str:
        """The path as both sides spell it."""
        inside = os.path.join(path, "").removeprefix(os.path.join(self.root, ""))
        return inside.replace(os.sep, "/").rstrip("/") or "."

    def without_root(self, text: str) -> str:
        return text.replace(self.root.as_posix(), "")


def _all_files(root: Path) -> list[str]:
    paths = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
    return [path.relative_to(root).as_posix() for path in paths]


def _read(root: Path, unread: dict[Path, str], listing: Callable[[Path], list[str]]) -> Side:
    @cache
    def files() -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in listing(root):
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    options = Options.of([root], {"cwd": root})._replace(nested=True)
    settings = SettingsFinder(options)
    inventory = pipeline.read_all(options, settings)
    # The two sides are in different folders, which must not show in `${AGENT_DIR}`.
    definitions = [
        each._replace(agent=portable(each, root, {}))
        if each.entry.layers and each.agent and not each.blocked
        else each
        for each in inventory.definitions
    ]
    return Side(root, rank(inventory._replace(definitions=definitions)), settings, unread, files)


@contextmanager
def side_at(root: Path, commit: str | None, written: Written) -> Iterator[Side]:
    """With no commit, the working tree."""
    if commit is None:
        yield _read(root, {}, git.working_files)
        return
    with TemporaryDirectory(prefix="mdagents-") as scratch:
        # The last two names can decide how a folder is read, as in `.claude/agents`.
        copy = Path(os.path.realpath(scratch), root.parent.name, root.name)
        yield _read(copy, write_copy(root, commit, copy, written), _all_files)
