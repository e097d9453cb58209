"""The difference between two catalogs."""

import json
from dataclasses import dataclass
from typing import Any

from mdagents.catalog import Catalog
from mdagents.model import Agent, Finding, in_order


@dataclass(frozen=True, slots=True)
class Change:
    """Agents by name, sorted. It is false if nothing changed."""

    added: tuple[str, ...]
    changed: tuple[str, ...]
    removed: tuple[str, ...]
    # The findings that are new, and those that are gone.
    findings: tuple[Finding, ...]
    resolved: tuple[Finding, ...]

    def __bool__(self) -> bool:
        return any((self.added, self.changed, self.removed, self.findings, self.resolved))


def is_same(one: Agent, other: Agent) -> bool:
    if one.variables or other.variables:  # It cannot be exported yet.
        return one == other
    return one is other or one.export() == other.export()


def fingerprint(name: str, fields: dict[str, Any]) -> int:
    given = {key: value for key, value in fields.items() if value is not None}
    return hash((name, json.dumps(given, sort_keys=True, default=repr)))


def _only_in(these: Catalog, those: Catalog) -> tuple[Finding, ...]:
    """A finding that merely moved to another line is not new."""
    known = {(f.file, f.rule, f.message) for f in those.scan.findings}
    return in_order(f for f in these.scan.findings if (f.file, f.rule, f.message) not in known)


def between(old: Catalog, new: Catalog) -> Change:
    was, now = old.shared_agents, new.shared_agents
    return Change(
        added=tuple(name for name in now if name not in was),
        changed=tuple(n for n in now if n in was and not is_same(was[n], now[n])),
        removed=tuple(name for name in was if name not in now),
        findings=_only_in(new, old),
        resolved=_only_in(old, new),
    )
