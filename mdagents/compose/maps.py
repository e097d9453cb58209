"""The entries of a map of names to fields, whether it comes from a file or from code."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any

from mdagents.definitions import Entry, Source
from mdagents.model import Agent, KeyPath, LimitError, Origin, at_key, code, limits, printable
from mdagents.model.fields import HANDED_OVER
from mdagents.model.keys import field_meant
from mdagents.parsing import disk
from mdagents.parsing.document import Document
from mdagents.parsing.nodes import check_size
from mdagents.parsing.parsed import ParsedFile, Problem
from mdagents.validation import fields_of, shape_problems


def _prompt(entry: Entry, folder: str, read: disk.ReadBytes) -> tuple[object, list[Problem]]:
    prompt, file = entry.data.get("prompt"), entry.data.get("prompt_file")
    where = at_key(*entry.path, "prompt_file")
    if file is None and prompt is not None:
        return prompt, []
    if file is None and entry.data.get("extends"):
        return "", []
    if file is None:
        where, detail = at_key(*entry.path), "the agent has neither `prompt` nor `prompt_file`"
    elif prompt is not None:
        detail = "the agent has both `prompt` and `prompt_file`"
    elif problems := shape_problems(entry.document, where.path, file, str):
        return "?", problems
    else:
        try:
            return disk.decode(read(os.path.join(folder, file), limits.FILE_BYTES)), []
        except LimitError as limit:
            reason = f"past the limit of {limit}"
        except OSError as error:
            reason = printable(error.strerror or str(error))
        except ValueError:
            reason = "not UTF-8 text"
        detail = f"{code(file)} cannot be read: {reason}"
    return "?", [Problem("prompt-source", entry.document, where, detail)]


def _filled(entry: Entry, data: Any, folder: str, read: disk.ReadBytes) -> Entry:
    """`folder` is where a `prompt_file` is found from."""
    try:
        check_size(data)
    except LimitError as limit:
        where = at_key(*entry.path)
        return entry._replace(problems=[Problem("past-limit", entry.document, where, str(limit))])
    if problems := shape_problems(entry.document, entry.path, data, dict[str, Any]):
        return entry._replace(problems=problems)
    entry = entry._replace(data=data)
    prompt, problems = _prompt(entry, folder, read)
    fields = {**fields_of(entry), "prompt": prompt, "name": entry.name}
    fields.pop("prompt_file", None)
    return entry._replace(fields=fields, problems=problems)


def entries_in_file(
    file: ParsedFile, source: Source, read: disk.ReadBytes, agents: dict[str, Any], path: KeyPath
) -> Iterator[Entry | Problem]:
    """`agents` is the map, and `path` leads to it."""
    document = file.document
    repeats: dict[object, list[Problem]] = {}
    for repeated, problem in file.repeated_keys:
        if repeated[: len(path)] != path[: len(repeated)]:
            continue  # In a part of the file that is not ours.
        if len(repeated) > len(path) + 1:
            repeats.setdefault(repeated[len(path)], []).append(problem)
        else:
            yield problem
    for name, data in agents.items():
        if name == "$schema" and isinstance(data, str):
            continue  # For editors.
        if not isinstance(data, dict) and field_meant(name, source.dialect.keys):
            yield Problem("field-among-agents", document, at_key(*path, name), name)
            continue
        entry = Entry(document, source, name, name, {}, {}, path=(*path, name))
        entry = _filled(entry, data, os.path.dirname(document.file), read)
        yield entry._replace(problems=[*entry.problems, *repeats.get(name, ())])


def entry_in_code(name: str, given: object, source: Source) -> Entry:
    """`given` is an `Agent`, an `AgentDefinition` or a dict."""
    data: Any = given
    bases: tuple[Origin, ...] = ()
    if isinstance(given, Agent):
        data = {
            field: getattr(given, field) for field in (*HANDED_OVER, "permissions", "variables")
        }
        data |= {key: value for key, value in vars(given).items() if key not in Agent.model_fields}
        bases = given.origin.bases
        source = source._replace(project=given.origin.project)
    if is_dataclass(data) or isinstance(data, Mapping):
        items = data.items() if isinstance(data, Mapping) else vars(data).items()
        data = {str(key): value for key, value in items if value is not None}
    entry = Entry(
        Document(f"<agents[{name!r}]>"), source, str(name), str(name), {}, {}, bases=bases
    )
    return _filled(entry, data, source.root, disk.read_bytes)
