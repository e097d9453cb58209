"""Keeping the last good definition while its file is broken or half written."""

import os
from itertools import chain

from mdagents import pipeline
from mdagents.admission import checked_for_handover
from mdagents.catalog import Catalog
from mdagents.checking import finish
from mdagents.definitions import Definition
from mdagents.model import Settings
from mdagents.ranking import Inventory

_OVERRIDDEN = ("model", "effort", "maxTurns", "disallowedTools")


def if_still_allowed(old: Definition | None, settings: Settings) -> Definition | None:
    """The old definition under today's overrides, if it passes today's policy and trust."""
    if old is None or old.agent is None or checked_for_handover(old, needs_values=False).blocked:
        return None
    if settings.broken or settings == old.agent.origin.settings:
        return old._replace(findings=())
    again = pipeline.recheck(old.agent, settings)
    again = again if old.entry.source.scope == "managed" else finish(again.as_written)
    if again.valid_agent is None:
        return None
    update = {field: getattr(again.agent, field) for field in _OVERRIDDEN}
    update["origin"] = old.agent.origin._replace(settings=settings)
    template = old.template and old.template.model_copy(update=update)
    entry = old.entry._replace(source=old.entry.source._replace(settings=settings))
    agent = old.agent.model_copy(update=update)
    return old._replace(entry=entry, agent=agent, template=template, findings=())


def _in_place_of(new: Definition, old: Definition | None) -> list[Definition]:
    if old is None or new.disabled or (old.entry is new.entry and not new.blocked):
        return [new]
    broken = checked_for_handover(new, needs_values=False)
    if not broken.blocked or not (kept := if_still_allowed(old, new.entry.source.settings)):
        return [new]
    if kept.entry.name != new.entry.name and "name" in new.entry.data:
        return [broken, kept]
    return [kept._replace(findings=broken.findings)]


def with_last_good(inventory: Inventory, earlier: Inventory) -> Inventory:
    good = {(d.entry.file, d.entry.path): d for d in earlier.definitions if d.valid_agent}
    olds = (good.get((new.entry.file, new.entry.path)) for new in inventory.definitions)
    definitions = list(chain.from_iterable(map(_in_place_of, inventory.definitions, olds)))
    # A whole map or folder may be unreadable. One that is gone takes its agents with it.
    blocked = {finding.file for finding in inventory.findings if finding.blocking}
    unreadable = tuple(path + os.sep for path in blocked if os.path.lexists(path))
    present = {definition.entry.file for definition in inventory.definitions} if unreadable else ()
    for (file, _), old in good.items() if unreadable else ():
        if file not in present and (file + os.sep).startswith(unreadable):
            definitions += filter(None, [if_still_allowed(old, inventory.discovery.settings)])
    if unreadable:  # Between two paths, the order of the definitions decides.
        roots = {source.root: None for source, _ in inventory.discovery.folders}
        places = {root: number for number, root in enumerate(roots)}
        definitions.sort(key=lambda each: places.get(each.entry.source.root, len(places)))
    return inventory._replace(definitions=definitions)


def _fields_length(catalog: Catalog, name: str) -> int:
    """Of the frontmatter, or of the whole map, that the agent and its bases are written in."""
    entry = catalog.ranking[name][0].entry
    return sum(len(layer.document.text) for layer in entry.layers or [entry])


def looks_unfinished(old: Catalog, new: Catalog) -> bool:
    """Whether something was lost, as it is for a moment when an editor or git replaces a file."""
    if old.settings != new.settings:
        return True
    for name, was in old.shared_agents.items():
        now = new.shared_agents.get(name)
        if now is not was and (
            now is None
            or now.origin != was.origin
            or not now.model_fields_set >= was.model_fields_set
            # The prompt may be in a file of its own.
            or len(now.prompt) < len(was.prompt)
            or _fields_length(new, name) < _fields_length(old, name)
        ):
            return True
    return False
