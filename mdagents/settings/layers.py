"""Finding the settings files above a folder, and laying them over each other."""

import glob
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mdagents import folders
from mdagents.model import Finding, LimitError, Settings
from mdagents.options import Options
from mdagents.parsing import disk
from mdagents.parsing.document import Document
from mdagents.parsing.files import read_problem
from mdagents.parsing.parsed import Problem
from mdagents.settings.overrides import override_findings
from mdagents.settings.table import Layer, from_mapping, from_toml

INLINE = "<config>"
NAMES = ("pyproject.toml", "mdagents.toml", ".mdagents.toml")
# What is installed there is not the business of the project that installed it.
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


def _read(path: str, *, required: bool = False) -> Layer | None:
    name = "" if required else os.path.basename(path)
    try:
        text = disk.decode(disk.read_bytes(path), "replace")
    except (OSError, LimitError) as error:
        if os.path.lexists(path):
            return Layer(path, {}, [read_problem(path, error)])
        return Layer(path, {}, [Problem("missing-path", Document(path))]) if required else None
    if name == ".mdagents.toml":
        detail, remedy = "this file is not read", "rename it to `mdagents.toml`"
        return Layer(path, {}, [Problem("invalid-setting", Document(path), (0, 0), detail, remedy)])
    return from_toml(Document(path, text), shared=name == "pyproject.toml")


def _given(config: Any) -> Layer | None:
    if isinstance(config, Path):
        return _read(str(config), required=True)
    if isinstance(config, Mapping):
        return from_mapping(Document(INLINE), dict(config))
    return from_toml(Document(INLINE, config))


def _laid_over(settings: Settings, layer: Layer, cwd: Path) -> Settings:
    file, values = Path(layer.file), dict(layer.values)
    if policy := values.pop("policy", None):
        values["policies"] = (*settings.policies, (file, policy))
    own = (each._replace(layer=len(settings.files)) for each in values.get("overrides", ()))
    values["overrides"] = (*settings.overrides, *own)
    if "exclude" in values:
        start = glob.escape((file.parent if file.is_absolute() else cwd).as_posix().rstrip("/"))
        patterns = (pattern.removeprefix("./").strip("/") for pattern in values["exclude"])
        values["exclude"] = tuple(f"{start}/{pattern}" for pattern in patterns)
    broken = settings.broken or bool(layer.errors)
    return replace(settings, files=(*settings.files, file), broken=broken, **values)


def _start(options: Options) -> Path:
    """The folder whose settings reach every source. In a check, the paths' order does not count."""
    if not options.paths:
        return options.cwd
    first = options.paths[0]
    shared = (
        up for up in (first, *first.parents) if all(p.is_relative_to(up) for p in options.paths)
    )
    return next(shared, first) if options.nested else first


class SettingsFinder:
    """The settings of one scan, for any folder. Each file is read once.

    A file that has broken since an `earlier` scan keeps the values that it had there.
    """

    def __init__(self, options: Options, earlier: "SettingsFinder | None" = None) -> None:
        self._options = options
        self._last_good = earlier.layers if earlier else {}
        self._above: dict[str, tuple[str, ...]] = {}
        self._laid: dict[tuple[str, ...], Settings] = {}
        self.layers: dict[str, Layer] = {}
        self.problems: list[Problem] = []
        # About the values of overrides, which can be judged only under all the settings.
        self.findings: list[Finding] = []
        # Every file that would have counted, whether it is there or not.
        self.consulted = [str(config) for config in options.config if isinstance(config, Path)]
        self._given = [layer for each in options.config if (layer := self._kept(_given(each)))]
        self._base: tuple[str, ...] = ()
        if not options.isolated and (user := folders.settings_folder()):
            self._base = self._files_in(str(user))
        self._base += self._files_above(str(_start(options)))
        # For what has no folder of its own, such as definitions from code.
        self.settings = self._of(())

    def at(self, folder: Path | str) -> Settings:
        return self._of(self._files_above(str(folder)))

    def _kept(self, layer: Layer | None) -> Layer | None:
        if layer is None:
            return None
        self.problems += [*layer.errors, *layer.warnings]
        if layer.errors and layer.file != INLINE:
            layer = self._last_good.get(layer.file, layer)
        self.layers[layer.file] = layer
        return layer

    def _files_in(self, folder: str) -> tuple[str, ...]:
        paths = [os.path.join(folder, name) for name in NAMES]
        self.consulted += paths
        return tuple(path for path in paths if path in self.layers or self._kept(_read(path)))

    def _files_above(self, folder: str) -> tuple[str, ...]:
        """From the repository's root, or else the top of the disk, down to this folder."""
        if self._options.isolated or os.path.basename(folder) in _PACKAGE_FOLDERS:
            return ()
        if folder not in self._above:
            parent = os.path.dirname(folder)
            is_top = parent == folder or os.path.lexists(os.path.join(folder, ".git"))
            outer = () if is_top else self._files_above(parent)
            self._above[folder] = outer + self._files_in(folder)
        return self._above[folder]

    def _of(self, own: tuple[str, ...]) -> Settings:
        if own not in self._laid:
            given = {layer.file for layer in self._given}
            found = [self.layers[f] for f in dict.fromkeys(self._base + own) if f not in given]
            settings = Settings()
            for layer in found + self._given:
                settings = _laid_over(settings, layer, self._options.cwd)
            settings = replace(settings, ignore=settings.ignore + self._options.ignore)
            found_faults = list(override_findings(settings))
            self.findings += [each for each in found_faults if each not in self.findings]
            is_broken = settings.broken or any(each.blocking for each in found_faults)
            self._laid[own] = replace(settings, broken=is_broken)
        return self._laid[own]
