"""Why an agent loads or does not, and what it really gets, as plain data."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mdagents.admission import checked_for_handover
from mdagents.catalog import Catalog
from mdagents.compose.merging import ADDING_UP, has_value
from mdagents.compose.overrides import overrides_for
from mdagents.definitions import Definition, Entry, same_scope
from mdagents.discovery.walk import walk
from mdagents.features.powers import powers
from mdagents.model import Where, at_key, host, in_order, relative
from mdagents.model.fields import NOT_INHERITED
from mdagents.model.spelling import similar
from mdagents.parsing.document import Document
from mdagents.references import with_deny_rules_checked


def _reason(definition: Definition, holder: Definition) -> str:
    source, winner = definition.entry.source, holder.entry.source
    if definition is holder and not definition.valid_agent:
        return "it holds the name, so nothing below takes its place"
    if definition is holder:
        return "it has the highest precedence"
    if same_scope(definition.entry, holder.entry):
        return "it has the same name as another file in its scope"
    if source.scope != winner.scope:
        return f"the {winner.scope} scope comes before {source.scope}"
    why = "is nearer, or was added earlier" if winner.scope == "project" else "was given first"
    return f"{relative(winner.root)} {why}"


def _ranked(catalog: Catalog, definition: Definition, holder: Definition) -> dict[str, str]:
    source, path = definition.entry.source, relative(definition.entry.file)
    where = {"path": path, "scope": source.scope, "dialect": source.dialect.name}
    return where | {"status": catalog.status(definition), "reason": _reason(definition, holder)}


def _passed_over(catalog: Catalog, name: str) -> Iterator[tuple[str, str]]:
    """The files in which someone might have expected this agent, each with the cause."""
    inventory, read = catalog.inventory, set(catalog.inventory.files)
    for part in inventory.parts:
        yield (
            part.entry.file,
            "it is a part, which agents extend: it starts with `_`, and has no `name`",
        )
    for file in inventory.documentation:
        yield file, "taken for documentation: no agent field is at its top"
    yield from (
        (path, "it is a skill, a command or another tool's") for path in inventory.discovery.foreign
    )
    yield from ((f.file, f"{f.message}; {f.help}") for f in inventory.findings)
    for entry, agent, *_ in inventory.definitions:
        if os.path.basename(entry.file).lower() == f"{name.lower()}.md":
            yield entry.file, f"it defines `{entry.name}`, not its file's name"
        elif agent is None:
            yield entry.file, "it cannot be read, so its name is not certain"
    for source in {s.root: s for s, _ in inventory.discovery.folders if s.scope != "code"}.values():
        for file, _ in walk(source.root).files:
            if os.path.basename(file) == f"{name}.md" and file not in read:
                flat = not source.dialect.subfolders and os.path.dirname(file) != source.root
                yield file, "subfolders are not read here" if flat else "excluded, or not listed"


def _why_missing(catalog: Catalog, name: str) -> dict[str, Any]:
    skipped = sorted(_passed_over(catalog, name), key=lambda s: name.lower() not in s[0].lower())
    others = {*catalog.ranking, *host.BUILT_IN_AGENTS} - {name}
    in_plugins = [other for other in catalog.ranking if other.endswith(f":{name}")]
    return {
        "status": "built-in" if name in host.BUILT_IN_AGENTS else "missing",
        "searched": [{"path": relative(p), "exists": os.path.exists(p)} for p in catalog.searched],
        "similar": in_plugins or similar(name, others, 0.7),
        "skipped": [{"path": relative(file), "cause": cause} for file, cause in skipped],
        "findings": [],
    }


def _project_of(definition: Definition, catalog: Catalog) -> Path:
    """The project that the file is in, or else the one that the command was run in."""
    source = definition.entry.source
    own = (up.parent for up in Path(definition.entry.file).parents if up.name == ".claude")
    cwd = catalog.inventory.options.cwd
    return next(own, cwd) if source.scope in ("project", "path") else cwd


def _line(document: Document, where: Where) -> str:
    return f"{relative(document.file)}:{document.locate(where).line}"


def _where_written(entry: Entry) -> dict[str, list[str]]:
    """For each field, the lines that the agent's value comes from."""
    places: dict[str, list[str]] = {}
    for layer in entry.layers:
        for field, value in layer.fields.items():
            if field in NOT_INHERITED or not has_value(field, value):
                continue
            line = _line(layer.document, at_key(*layer.path, field))
            line = relative(layer.file) if field == "prompt" and not layer.path else line
            earlier = places.get(field, []) if field in ADDING_UP else []
            places[field] = [*earlier, line]
    return places


def explain(catalog: Catalog, name: str, main_model: str) -> dict[str, Any]:
    """`findings` holds `Finding`s; all the rest is ready for JSON."""
    rivals = catalog.ranking.get(name, [])
    answer: dict[str, Any] = {"name": name, "built_in": name in host.BUILT_IN_AGENTS}
    if not rivals:
        return answer | _why_missing(catalog, name)
    holder = rivals[0]
    leaving = with_deny_rules_checked(catalog.scan).ranking[name][0]
    checked = checked_for_handover(leaving, needs_values=False)
    findings = [finding for each in (checked, *rivals[1:]) for finding in each.findings]
    if holder.blocked and not any(finding.blocking for finding in findings):
        findings += catalog.inventory.findings  # The cause is in the settings, or the whole file.
    answer["status"] = catalog.status(holder)
    answer["definitions"] = [_ranked(catalog, each, holder) for each in rivals]
    answer["findings"] = in_order(findings)
    if holder.entry.layers:
        answer["fields"] = _where_written(holder.entry)
    if holder.disabled:
        off = (each for each in overrides_for(holder.entry) if each.enabled is False)
        answer["disabled_by"] = [_line(Document(o.file, o.text), o.span) for o in off]
    if name not in catalog:
        return answer
    if variables := catalog[name].variables:
        answer["missing_variables"] = [each for each in variables if variables[each] is None]
    return answer | powers(catalog[name], main_model, _project_of(holder, catalog))
