"""Checking what agents name, and what names them, against their surroundings."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from pathlib import Path

from mdagents import folders
from mdagents.definitions import Definition, Source
from mdagents.discovery.callers import calls_in, unreadable_in
from mdagents.discovery.neighbours import Neighbours
from mdagents.discovery.surroundings import OnDisk, of_options, of_plugin, of_project
from mdagents.model import Finding, Settings
from mdagents.model.surroundings import Given
from mdagents.ranking import Scan
from mdagents.rules.registry import (
    DENIAL,
    SCRIPTS,
    SURROUNDINGS,
    Placed,
    Scripted,
    Stage,
    run_on_call,
    run_on_problems,
)

Finder = Callable[[Source], OnDisk | None]


def by_place(names: Collection[str], files: Neighbours) -> Finder:
    """The surroundings of the project or plugin that a source is in, if it is in one."""

    @cache
    def at(root: str, is_plugin: bool) -> OnDisk | None:
        folder = Path(root)
        if is_plugin:
            return of_plugin(folder.parent, files, names)
        is_shared = folder in (folders.user_folder(), folders.managed_folder())
        if folder.parts[-2:] != (".claude", "agents") or is_shared:
            return None
        return of_project(folder.parents[1], files, names)

    return lambda source: at(source.root, bool(source.plugin)) if source.hosted else None


def _checked(definition: Definition, find: Finder, *stages: Stage[Placed]) -> Definition:
    agent, entry = definition.agent, definition.entry
    if agent is None or definition.disabled or (around := find(entry.source)) is None:
        return definition
    found = (each for stage in stages for each in stage.run(Placed(agent, around), entry))
    return definition.with_findings(found)


def _with_scripts(definition: Definition, find: Finder) -> Definition:
    agent, entry = definition.agent, definition.entry
    if agent is None or not agent.hooks or definition.disabled:
        return definition
    around = find(entry.source)
    return definition.with_findings(
        SCRIPTS.run(Scripted(agent, around.root if around else None), entry)
    )


def checked_where_it_is(definition: Definition, find: Finder) -> Definition:
    return _with_scripts(_checked(definition, find, DENIAL, SURROUNDINGS), find)


def _calls(around: OnDisk, settings: Settings) -> Iterator[Finding]:
    yield from run_on_problems(unreadable_in(around), settings)
    for call in calls_in(around):
        if call.name not in around.scanned:
            yield from run_on_call(call, around, settings)


def _with(scan: Scan, find: Finder, about_callers: Iterable[Finding]) -> Scan:
    """A shadowed definition never runs here, but it does where nothing shadows it."""
    ranking = {
        name: [checked_where_it_is(each, find) for each in rivals]
        for name, rivals in scan.ranking.items()
    }
    findings = [*scan.inventory.findings, *dict.fromkeys(about_callers)]
    return Scan(scan.inventory._replace(findings=findings), ranking)


def _has_deny_rules(definition: Definition) -> bool:
    agent = definition.agent
    return bool(agent and (agent.permissions or (agent.hooks and agent.capabilities.denials)))


def has_denials_to_check(definition: Definition) -> bool:
    """It denies an MCP tool or has deny rules. Whether those hold depends on what is around it."""
    denied = definition.agent and definition.agent.disallowedTools
    return any(entry.startswith("mcp_") for entry in denied or ()) or _has_deny_rules(definition)


def _with_denials(scan: Scan, names: list[str], find: Finder) -> Scan:
    ranking = dict(scan.ranking)
    for name in names:
        holder, *shadowed = ranking[name]
        ranking[name] = [_checked(holder, find, DENIAL), *shadowed]
    return scan._replace(ranking=ranking)


def with_denials_checked(scan: Scan) -> Scan:
    """The checks that can block an agent. They read nothing unless one has such a denial."""
    if not (names := [n for n, rivals in scan.ranking.items() if has_denials_to_check(rivals[0])]):
        return scan
    return _with_denials(scan, names, by_place(scan.ranking, Neighbours()))


def with_deny_rules_checked(scan: Scan) -> Scan:
    """For a hand-over whose options are not known: against the default ones, in this folder."""
    if not (names := [n for n, rivals in scan.ranking.items() if _has_deny_rules(rivals[0])]):
        return scan
    given = Given({"cwd": scan.inventory.options.cwd}, {})
    around = of_options(given, Neighbours(), scan.ranking)
    return _with_denials(scan, names, lambda _: around)


def checked_in_place(scan: Scan) -> Scan:
    """With the findings about each project and plugin that agents were read from."""
    find, discovery = by_place(scan.ranking, Neighbours()), scan.inventory.discovery
    # Where only some files were named, the project's other files are not asked about.
    whole = {*discovery.searched, *(os.path.join(path, "agents") for path in discovery.searched)}
    sources = {source.root: source for source, _ in reversed(discovery.folders)}
    places = ((find(source), source) for root, source in sources.items() if root in whole)
    found = (f for around, source in places if around for f in _calls(around, source.settings))
    return _with(scan, find, found)


def checked_against(scan: Scan, given: Given) -> tuple[Scan, OnDisk]:
    """With the findings about the SDK's options, and the surroundings that those give."""
    around = of_options(given, Neighbours(), scan.ranking)
    return _with(scan, lambda _: around, _calls(around, scan.inventory.discovery.settings)), around
