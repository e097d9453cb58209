"""One agent's fields from several layers: its bases, its own entry, and the overrides."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mdagents.definitions import Entry
from mdagents.model import LimitError, agent_dir, limits
from mdagents.model.denials import rules_of
from mdagents.model.fields import NOT_INHERITED
from mdagents.model.tools import entries_of

# In any other field, a later value replaces an earlier one.
ADDING_UP = ("prompt", "disallowedTools", "hooks", "permissions", "variables")


def _added(field: str, earlier: Any, later: Any) -> Any:
    match field:
        case "disallowedTools":
            if (
                len(tools := dict.fromkeys([*entries_of(earlier), *entries_of(later)]))
                > limits.NODES
            ):
                raise LimitError(f"{limits.NODES:,} names in `disallowedTools` with its bases")
            return list(tools)
        case "hooks":
            return {on: [*earlier.get(on, ()), *later.get(on, ())] for on in earlier | later}
        case "permissions":
            rules = [*rules_of(earlier), *rules_of(later)]
            return {"deny": list(dict.fromkeys(rules))}
    return earlier | later


def has_value(field: str, value: Any) -> bool:
    """A key with nothing after it says nothing, so it lifts no restriction of a base."""
    return value is not None and (field not in ("model", "prompt") or bool(value.strip()))


def _fields(layer: Entry, project: Path | None) -> dict[str, Any]:
    if not layer.uses_agent_dir:
        return layer.fields
    folder = Path(layer.file).parent
    if project and folder.is_relative_to(project):
        path = folder.relative_to(project).as_posix()
        return agent_dir.placed(layer.fields, agent_dir.Folder(path, from_project=True))
    return agent_dir.placed(layer.fields, agent_dir.Folder(folder.as_posix()))


def merged(own: Entry, layers: Sequence[Entry], project: Path | None = None) -> dict[str, Any]:
    """With a `project`, a `${AGENT_DIR}` inside it is given from there. Raises `LimitError`."""
    fields = {field: own.fields[field] for field in NOT_INHERITED if field in own.fields}
    prompts = []
    for layer in layers:
        for field, value in _fields(layer, project).items():
            if field == "prompt":
                prompts.append(value)
            elif field not in NOT_INHERITED and has_value(field, value):
                adds_up = field in ADDING_UP and field in fields
                fields[field] = _added(field, fields[field], value) if adds_up else value
    prompts = list(filter(None, prompts))
    if len(prompts) > 1 and sum(map(len, prompts)) > limits.PROMPT_CHARACTERS:
        raise LimitError(f"{limits.PROMPT_CHARACTERS:,} characters in a prompt with its bases")
    earlier = [prompt.rstrip("\n") for prompt in prompts[:-1]]
    return fields | {"prompt": "\n\n".join(earlier + prompts[-1:])}
