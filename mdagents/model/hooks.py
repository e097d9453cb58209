"""Going through an agent's hooks."""

from collections.abc import Iterator
from typing import Any


def each_hook(hooks: dict[str, Any] | None) -> Iterator[tuple[tuple[Any, ...], str, Any]]:
    """Each hook, after its path from `hooks` and its matcher. The path starts with the event."""
    for event, groups in (hooks or {}).items():
        for index, group in enumerate(groups):
            for number, hook in enumerate(group["hooks"]):
                yield (event, index, "hooks", number), group.get("matcher", ""), hook


def runs_in_background(hook: dict[str, Any]) -> bool:
    return bool(hook.get("async") or hook.get("asyncRewake"))
