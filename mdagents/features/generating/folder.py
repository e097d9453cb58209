"""Bringing a folder of generated files up to date, and leaving every other file in it alone."""

import os
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from mdagents import folders, pipeline
from mdagents.admission import stand_in
from mdagents.discovery.paths import source_of
from mdagents.discovery.projects import AGENTS
from mdagents.discovery.search import Search
from mdagents.discovery.walk import walk
from mdagents.features.generating.files import (
    NotWritableError,
    Target,
    file_name,
    file_text,
    generated_from,
)
from mdagents.model import code, host, shown
from mdagents.parsing import disk
from mdagents.ranking import Scan
from mdagents.settings.layers import SettingsFinder

_OUTSIDE = ".../"
_FOREIGN = "was not generated from these sources; move it, or rename one of the two"


class Plan(NamedTuple):
    # Only the files that are missing or differ.
    to_write: dict[Path, str]
    to_remove: list[Path]
    unchanged: int


class _Origins:
    """How marks name sources: from the project's root, or else from the folder that was given."""

    def __init__(self, root: Path, given: list[Path]) -> None:
        self._root, self._given = root, given
        self._beginnings = tuple(f"{self.of(path)}/".removeprefix("./") for path in given)

    def of(self, file: Path) -> str:
        if file.is_relative_to(self._root):
            return file.relative_to(self._root).as_posix()
        top = next((path for path in self._given if file.is_relative_to(path)), file)
        return _OUTSIDE + file.relative_to(top.parent).as_posix()

    def is_ours(self, origin: str | None) -> bool:
        """The files of other sources belong to another export, until their source is gone."""
        if origin is None:
            return False
        is_gone = not origin.startswith(_OUTSIDE) and not os.path.lexists(self._root / origin)
        return is_gone or f"{origin}/".startswith(self._beginnings)


def plan_for(scan: Scan, folder: Path) -> Plan:
    """For a scan that was admitted. Raises `NotWritableError`."""
    options, real = scan.inventory.options, folder.resolve()
    listed = (file for _, files in scan.inventory.discovery.folders for file in files)
    if inside := next((f.path for f in listed if Path(f.resolved).is_relative_to(real)), None):
        raise NotWritableError(f"{shown(inside)} is in the folder to write; keep sources apart")
    is_shared = folder in (folders.user_folder(), folders.managed_folder())
    root = folders.repository_root(folder) or folder.parent
    root = folder.parents[1] if folder.parts[-2:] == AGENTS.parts else root
    origins = _Origins(root, options.paths)
    search = Search(options._replace(dialect=None), SettingsFinder(options))
    source = source_of(folder / "any.md", search)
    target = Target(source, None if is_shared or source.plugin else root, options.variables)

    wanted: dict[Path, str] = {}
    names = {
        name for name, d in scan.ranking.items() if d[0].valid_agent or name in host.BUILT_IN_AGENTS
    }
    for name in sorted(names):
        holder, path = scan.ranking[name][0], folder / file_name(name)
        if not holder.valid_agent:
            holder = holder._replace(entry=holder.entry._replace(layers=()), agent=stand_in(holder))
        wanted[path] = file_text(holder, origins.of(Path(holder.entry.file)), path, target)

    ours: dict[Path, str] = {}
    for file, _ in walk(str(folder)).files:
        path, text = Path(file), disk.text_or_nothing(file)
        is_plain = path.parent == folder and not path.is_symlink()
        if is_plain and origins.is_ours(generated_from(path.name, text)):
            ours[path] = text
            continue
        for other in pipeline.read_file(file, target.source).definitions:
            if (name := other.entry.own_name) in names:
                raise NotWritableError(f"{shown(file)} also defines {code(name)}, and {_FOREIGN}")
    if taken := next((p for p in wanted if p not in ours and os.path.lexists(p)), None):
        raise NotWritableError(f"{shown(taken)} {_FOREIGN}")
    to_write = {path: text for path, text in wanted.items() if ours.get(path) != text}
    return Plan(to_write, sorted(ours.keys() - wanted.keys()), len(wanted) - len(to_write))


def carry_out(plan: Plan) -> None:
    """No file is replaced until all the new ones are on the disk, and each is replaced at once."""
    temporary = {path: path.with_name(f".mdagents-{uuid4().hex}.tmp") for path in plan.to_write}
    try:
        for path, text in plan.to_write.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary[path].write_bytes(text.encode())
        for path in plan.to_write:
            os.replace(temporary[path], path)
    finally:
        for path in filter(os.path.lexists, temporary.values()):
            path.unlink()
    for path in plan.to_remove:
        path.unlink()
