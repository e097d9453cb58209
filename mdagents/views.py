"""A scan with other values for its variables, and with its agents as code has changed them."""

from collections.abc import Callable
from typing import NamedTuple

from mdagents.checking import check, judged, with_values
from mdagents.definitions import Definition, Entry
from mdagents.dialects import map as map_dialect
from mdagents.leftovers import with_unused_values
from mdagents.model import Agent, code
from mdagents.model.agent import REPLACEABLE
from mdagents.model.variables import Values, as_text
from mdagents.parsing.document import Document
from mdagents.ranking import Scan, rank
from mdagents.rules.registry import FINISHED

Transform = Callable[[Agent], Agent | None]


class View(NamedTuple):
    values: dict[str, str]
    transforms: tuple[Transform, ...] = ()

    def then(self, variables: Values | None, transform: Transform | None) -> "View":
        if transform is not None and not callable(transform):
            raise TypeError(
                "`transform` must be a function from an `Agent` to an `Agent` or `None`"
            )
        more = (transform,) if transform else ()
        return View(self.values | as_text(variables), self.transforms + more)


def _can_be_transformed(definition: Definition) -> bool:
    """It is valid, or breaks only a limit that the transform may bring it within."""
    if definition.disabled or definition.entry.source.scope == "managed":
        return False
    if not definition.blocked:
        return True
    blocking = {finding.rule for finding in definition.findings if finding.blocking}
    return bool(blocking) and blocking <= FINISHED.ids and not definition.as_written.blocked


def _unjudged(definition: Definition) -> Definition:
    findings = tuple(each for each in definition.findings if each.rule not in FINISHED.ids)
    return definition._replace(findings=findings, blocked=False, written=definition.as_written)


def _changed(definition: Definition, old: Agent, new: Agent) -> Definition:
    """What differs is one more layer, which is checked as a file would be."""
    was, now, entry = vars(old), vars(new), definition.entry
    changed = [field for field in REPLACEABLE if was[field] != now[field]]
    fields = {field: now[field] for field in changed if now[field] is not None}
    strays = {key: now[key] for key in now.keys() - was.keys()}  # As `model_copy` lets in.
    source = entry.source._replace(dialect=map_dialect.DIALECT, hosted=False)
    document, name = Document(f"<transform({entry.name!r})>"), str(new.name)
    layer = check(
        Entry(document, source, name, name, strays, {"metadata": {}} | fields, is_part=True)
    )
    assert layer.agent, "it has a valid field"

    def rest(earlier: Entry) -> Entry:
        return earlier._replace(
            fields={k: v for k, v in earlier.fields.items() if k not in changed}
        )

    # What was taken from another agent needs the trust that it needed there.
    bases = entry.bases + ((new.origin, *new.origin.bases) if new.origin != old.origin else ())
    layers = (*map(rest, entry.layers or [entry]), layer.entry)
    fields = rest(entry).fields | layer.entry.fields
    entry = entry._replace(name=name, fields=fields, layers=layers, bases=bases)
    valid = vars(layer.agent.unshared())
    update = {field: valid[field] for field in changed} | {"origin": entry.origin}
    definition = _unjudged(definition)._replace(entry=entry, agent=old.model_copy(update=update))
    return judged(definition.with_findings(layer.findings))


def _in_view(definition: Definition, view: View) -> list[Definition]:
    """A renamed agent leaves its old name switched off."""
    definition = with_values(definition, view.values)
    if not view.transforms or not (old := definition.agent) or not _can_be_transformed(definition):
        return [definition]
    new: Agent | None = old
    for transform in view.transforms:
        new = transform(new.unshared()) if new else None
        if not isinstance(new, Agent | None):
            kind = type(new).__name__
            raise TypeError(f"`transform` gave a {kind} for {code(old.name)}, not an `Agent`")
    if new and vars(new) == vars(old):
        return [definition]
    left_out = (
        [] if new and new.name == old.name else [_unjudged(definition)._replace(disabled=True)]
    )
    return left_out + ([_changed(definition, old, new)] if new else [])


def derived(scan: Scan, view: View) -> Scan:
    inventory = scan.inventory
    view = view._replace(values=inventory.options.variables | view.values)
    holders = {name: rivals[0] for name, rivals in scan.ranking.items()}
    seen = {id(holder.entry): _in_view(holder, view) for holder in holders.values()}
    definitions = [new for d in inventory.definitions for new in seen.get(id(d.entry), [d])]
    if taken := {each.entry.name for _, *renamed in seen.values() for each in renamed}:
        definitions = [d for d in definitions if not (d.disabled and d.entry.name in taken)]
    options = inventory.options._replace(variables=view.values)
    inventory = with_unused_values(inventory._replace(definitions=definitions, options=options))
    ranking = {}
    for name, holder in holders.items():
        new, *renamed = seen[id(holder.entry)]
        if renamed or (holder.blocked and not new.blocked):  # Either may now collide with another.
            settled = (d[0] for d in scan.ranking.values() if d[1:] and not d[0].blocked)
            return rank(inventory, incumbents={each.entry.file for each in settled})
        ranking[name] = [new, *scan.ranking[name][1:]]
    return Scan(inventory, ranking)
