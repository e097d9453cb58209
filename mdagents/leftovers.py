"""What was written or given, and came to nothing: plain files, overrides and variables' values."""

import os
from collections.abc import Iterator

from mdagents.compose.overrides import matches
from mdagents.definitions import Source
from mdagents.model import TOP, Finding, code
from mdagents.model.spelling import similar
from mdagents.parsing.document import Document
from mdagents.parsing.parsed import Problem
from mdagents.ranking import Inventory
from mdagents.rules.registry import run_on_problems

_VALUES = "<variables>"


def plain_files_among_agents(
    plain: list[tuple[str, Source]], inventory: Inventory
) -> Iterator[Finding]:
    entries = [each.entry for each in inventory.definitions] if plain else []
    folders = {os.path.dirname(entry.file) for entry in entries}
    bases = {layer.file for entry in entries for layer in entry.layers}
    for path, source in plain:
        if os.path.dirname(path) in folders and path not in bases:
            yield from run_on_problems([Problem("no-frontmatter", Document(path))], source.settings)


def _has_only_some_files(inventory: Inventory) -> bool:
    return any(path.suffix == ".md" for path in inventory.options.paths)


def unused_overrides(inventory: Inventory) -> Iterator[Finding]:
    discovery, entries = inventory.discovery, [each.entry for each in inventory.definitions]
    in_force = [discovery.settings, *(source.settings for source, _ in discovery.folders)]
    distinct = {id(settings): settings for settings in in_force}.values()
    overrides = dict.fromkeys(each for settings in distinct for each in settings.overrides)
    if not overrides or _has_only_some_files(inventory):
        return
    reached = (o for entry in entries for o in entry.source.settings.overrides if matches(o, entry))
    used = {(each.file, each.pattern) for each in reached}
    for override in (each for each in overrides if (each.file, each.pattern) not in used):
        near = similar(override.pattern, {entry.name for entry in entries})
        remedy = f"did you mean {code(near[0])}?" if near else "correct the name, or remove this"
        if override.pattern in near:
            remedy = "these settings do not reach it, as it is managed or in another folder"
        document = Document(override.file, override.text, yaml="")
        problem = Problem("unused-override", document, override.span, override.pattern, remedy)
        yield from run_on_problems([problem], discovery.settings)


def with_unused_values(inventory: Inventory) -> Inventory:
    if not (given := inventory.options.variables):
        return inventory
    agents = (each.template or each.agent for each in inventory.definitions)
    declared = {name for agent in agents if agent for name in agent.variables or ()}
    findings = [finding for finding in inventory.findings if finding.file != _VALUES]
    for name in sorted(given.keys() - declared):
        near = similar(name, declared)
        remedy = f"did you mean {code(near[0])}?" if near else "declare it under `variables:`"
        problem = Problem("unused-variable", Document(_VALUES), TOP, name, remedy)
        findings += run_on_problems([problem], inventory.discovery.settings)
    return inventory._replace(findings=findings)
