"""The settings, flags and variables with which Claude Code does not run an agent's hooks."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from mdagents import folders
from mdagents.discovery.neighbours import Neighbours, json_object, value_at
from mdagents.model import host


def _managed(flags: Mapping[str, Any], files: Neighbours) -> Iterator[object]:
    folder = folders.managed_folder().parents[1]
    yield files.json(folder / "managed-settings.json")
    yield from map(files.json, sorted(folder.glob("managed-settings.d/*.json")))
    yield json_object(flags.get("managed-settings") or "")


def switches_on(
    keywords: Mapping[str, Any], setting: Callable[..., object], files: Neighbours
) -> Iterator[str]:
    """Those that are on under the SDK's options. `setting` looks one up in all but the managed."""
    flags, env = keywords.get("extra_args") or {}, {**os.environ, **(keywords.get("env") or {})}
    for managed in _managed(flags, files):
        for key in ("disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization"):
            value = value_at(managed, key)
            if value is True or (isinstance(value, list) and "hooks" in value):
                yield key
    for flag, variable in host.HOOKLESS_MODES.items():
        if flag in flags:
            yield f"--{flag}"
        value = setting("env", variable) or env.get(variable)
        if str(value).strip().lower() in host.TRUE_WORDS:
            yield variable
