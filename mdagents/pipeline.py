"""The one way through: discover, parse, compose, validate, check, rank, admit."""

from collections.abc import Mapping
from functools import cache, partial

from mdagents.admission import stand_in
from mdagents.bases import Bases, Read
from mdagents.checking import check, finish, judged, with_values
from mdagents.compose import markdown
from mdagents.compose.maps import entry_in_code
from mdagents.definitions import Definition, Entry, Reading, Source
from mdagents.discovery.scopes import discover
from mdagents.leftovers import plain_files_among_agents, unused_overrides, with_unused_values
from mdagents.model import Agent, Finding, Settings, host
from mdagents.options import Options, Scope
from mdagents.parsing import disk
from mdagents.parsing.files import parse
from mdagents.parsing.parsed import ParsedFile, Problem
from mdagents.ranking import Inventory, Scan, rank
from mdagents.registered import DIALECTS
from mdagents.rules.names import name_problem
from mdagents.rules.registry import run_on_problems
from mdagents.settings.layers import SettingsFinder


def _finished_alone(written: Definition) -> Definition:
    """One that has bases waits until all files are read."""
    return written if written.entry.has_bases else finish(written)


def _read_part(file: ParsedFile, source: Source) -> Reading:
    part = check(source.dialect.adjust(markdown.part_of(file, source)), file)
    problems = [Problem("page-as-agent", file.document)] if source.plugin else []
    # A page that is only named like a part has no faults until it is used as one.
    own = () if markdown.is_documentation(file, source) else part.findings
    return Reading(parts=[part], findings=[*own, *run_on_problems(problems, source.settings)])


def read_file(path: str, source: Source, read_bytes: disk.ReadBytes = disk.read_bytes) -> Reading:
    """All that depends on one file alone, and so can be kept until that file changes."""
    file = parse(path, read_bytes)
    if source.is_base or markdown.is_part(file, source):
        return _read_part(file, source)
    if not source.dialect.markdown:
        if file.problem:
            return Reading(findings=list(run_on_problems([file.problem], source.settings)))
        recognized = (d for d in DIALECTS.values() if d.recognizes and d.recognizes(file.data))
        source = source._replace(dialect=next(recognized, source.dialect))
    written: list[Definition] = []
    findings: list[Finding] = []
    for each in source.dialect.compose(file, source, read_bytes):
        if isinstance(each, Entry):
            written.append(check(each, file))
        else:
            findings += run_on_problems([each], source.settings)
    file.document.forget_nodes()
    if findings and any(finding.blocking for finding in findings):
        # A fault of the file may have cost any of its agents a restriction.
        written = [definition._replace(blocked=True) for definition in written]
    is_documentation = source.dialect.markdown and not written
    return Reading([*map(_finished_alone, written)], findings, is_documentation, bool(file.fences))


def read_all(
    options: Options, finder: SettingsFinder | None = None, read: Read = read_file
) -> Inventory:
    finder = finder or SettingsFinder(options)
    discovery = discover(options, finder)
    findings = [*run_on_problems(discovery.problems, discovery.settings), *finder.findings]
    inventory = Inventory(options, discovery, [], findings, files=[], documentation=[], parts=[])
    plain: list[tuple[str, Source]] = []
    for source, files in discovery.folders:
        for path, _ in files:
            reading = read(path, source)
            inventory.files.append(path)
            inventory.definitions.extend(reading.definitions)
            inventory.parts.extend(reading.parts)
            inventory.findings.extend(reading.findings)
            if reading.is_documentation:
                inventory.documentation.append(path)
                plain += [] if reading.has_frontmatter or reading.findings else [(path, source)]
    inventory = composed(inventory, options.agents, read)
    inventory.findings.extend(plain_files_among_agents(plain, inventory))
    inventory.findings.extend(unused_overrides(inventory))
    return inventory


def scan(options: Options) -> Scan:
    return rank(read_all(options))


def composed(
    inventory: Inventory, agents: Mapping[str, object], read: Read = read_file
) -> Inventory:
    """With the `agents` from code, which replace any earlier ones, then bases, then variables."""
    source = next(source for source, _ in inventory.discovery.folders if source.scope == "code")
    code = [_finished_alone(check(entry_in_code(*each, source))) for each in agents.items()]
    files = {definition.entry.file for definition in code}
    definitions = [*code, *(each for each in inventory.definitions if each.entry.file not in files)]
    bases, values = (
        Bases(inventory._replace(definitions=definitions), read),
        inventory.options.variables,
    )
    definitions = [bases.finished(each) if each.awaits_bases else each for each in definitions]
    definitions = [each if each.template else with_values(each, values) for each in definitions]
    parts = [bases.finished(part) for part in inventory.parts if part.awaits_bases]
    findings = [*inventory.findings, *(finding for part in parts for finding in part.findings)]
    return with_unused_values(inventory._replace(definitions=definitions, findings=findings))


def recheck(agent: Agent, settings: Settings) -> Definition:
    """A finished agent by itself, which may have been changed since it was read."""
    source = Source("code", "", DIALECTS["map"], settings)
    return judged(check(entry_in_code(agent.name, agent, source)))


def _names_the_host_has(scanned: Scan) -> set[str]:
    """What Claude Code finds in its own folders, whether or not this scan was told to look."""
    scopes: list[Scope] = ["managed", "project", "user"]
    options = scanned.inventory.options._replace(paths=[], agents={}, scopes=scopes, nested=False)
    own = read_all(options._replace(isolated=True, config=[])).definitions
    return {*host.BUILT_IN_AGENTS, *(each.entry.name for each in own if each.entry.source.hosted)}


def agents_to_serve(admitted: Scan) -> dict[str, Agent]:
    """The valid agents, and a stand-in wherever Claude Code would fill another one's place."""
    agents, taken = {}, cache(partial(_names_the_host_has, admitted))
    for name, rivals in admitted.ranking.items():
        if agent := rivals[0].valid_agent:
            agents[name] = agent
        elif name_problem(name) is None and (
            any(each.entry.source.hosted for each in rivals) or name in taken()
        ):
            agents[name] = stand_in(rivals[0])
    return agents
