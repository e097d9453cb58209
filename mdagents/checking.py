"""From an entry to a definition: checked as it is written, then finished and judged as a whole."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from mdagents.compose.merging import merged
from mdagents.compose.overrides import is_enabled, layer_of, overrides_for
from mdagents.definitions import Definition, Entry
from mdagents.model import Agent, Finding, LimitError, Origin, at_key, limits
from mdagents.model.variables import filled
from mdagents.parsing.parsed import ParsedFile, Problem
from mdagents.rules.registry import AGENT, FILE, FINISHED, run_on_problems, within_limit
from mdagents.validation import validate


def check(entry: Entry, file: ParsedFile | None = None) -> Definition:
    entry, agent = validate(entry)
    settings = entry.source.settings
    found: list[Finding] = []
    if entry.problems:
        found += islice(run_on_problems(entry.problems, settings), limits.FINDINGS)
    if agent:
        found += FILE.run(file, entry) if file else ()
        found += AGENT.run(agent, entry)
    if not found:
        return Definition(entry, agent, (), settings.broken)
    found = within_limit(found, entry)
    return Definition(entry, agent, tuple(found), settings.broken or any(f.blocking for f in found))


def with_problems(definition: Definition, problems: Iterable[Problem]) -> Definition:
    return definition.with_findings([*run_on_problems(problems, definition.entry.source.settings)])


def _past_limit(definition: Definition, limit: LimitError) -> Definition:
    entry = definition.entry
    problem = Problem("past-limit", entry.document, at_key(*entry.path), str(limit))
    return with_problems(definition, [problem])


def judged(definition: Definition) -> Definition:
    """With the findings about what the agent gets in the end, such as those of a policy."""
    if definition.agent is None or definition.disabled:
        return definition
    entry = definition.entry
    if not (found := FINISHED.run(definition.agent, entry)):
        return definition
    return definition.with_findings(within_limit(found, entry))._replace(
        written=definition.as_written
    )


def _origin_of(base: Definition) -> Origin:
    """Its project has to be trusted only if it is this base that brings commands."""
    origin = base.entry.origin
    has_commands = base.agent and base.agent.capabilities.fields_needing_trust
    return origin if has_commands else origin._replace(project=None)


def finish(written: Definition, bases: Sequence[Definition] = ()) -> Definition:
    """With its bases, the overrides and `${AGENT_DIR}`. Its variables are still to be filled."""
    own, overrides = written.entry, overrides_for(written.entry)
    if not (own.has_bases or overrides or own.uses_agent_dir):
        return judged(written)
    definition = written._replace(written=written, disabled=not is_enabled(overrides))
    if written.agent is None:
        return definition
    layers = (*(base.entry for base in bases), own, *(layer_of(o, own.source) for o in overrides))
    origins = (*own.bases, *map(_origin_of, bases))
    try:
        fields = merged(own, layers)
    except LimitError as limit:
        return _past_limit(definition, limit)
    entry, agent = validate(own._replace(fields=fields, problems=(), layers=layers, bases=origins))
    definition = definition._replace(entry=entry, agent=agent)
    inherited = [finding for base in bases for finding in base.findings]
    return judged(with_problems(definition.with_findings(inherited), entry.problems))


def portable(definition: Definition, project: Path | None, values: Mapping[str, str]) -> Agent:
    """Its agent, with each `${AGENT_DIR}` given from the project's root."""
    entry, agent = definition.entry, definition.agent
    assert agent
    if not any(layer.uses_agent_dir for layer in entry.layers):
        return agent
    _, template = validate(entry._replace(fields=merged(entry, entry.layers, project)))
    return filled(template or agent, values)


def with_values(definition: Definition, values: Mapping[str, str]) -> Definition:
    template = definition.template or definition.agent
    if template is None or not template.variables:
        return definition
    agent = filled(template, values)
    return definition._replace(agent=agent, template=template, written=definition.as_written)
