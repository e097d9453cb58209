"""Which definition holds each name."""

from collections.abc import Callable, Container
from typing import NamedTuple

from mdagents.definitions import Definition, Ranking
from mdagents.discovery.scopes import Discovery
from mdagents.model import Finding
from mdagents.options import Options
from mdagents.rules.registry import CATALOG, Names, within_limit


class Inventory(NamedTuple):
    """Everything that one scan has read, before it is ranked."""

    options: Options
    discovery: Discovery
    definitions: list[Definition]
    # About files, folders and settings, and not about one definition.
    findings: list[Finding]
    files: list[str]
    documentation: list[str]
    parts: list[Definition]


class Scan(NamedTuple):
    inventory: Inventory
    ranking: Ranking

    @property
    def definitions(self) -> list[Definition]:
        return [definition for rivals in self.ranking.values() for definition in rivals]

    @property
    def findings(self) -> list[Finding]:
        """In no order, since sorting them would work out every position."""
        own = [finding for definition in self.definitions for finding in definition.findings]
        # Every heir has the findings of its bases.
        return list({id(each): each for each in own + self.inventory.findings}.values())


def _within_scope(rivals: list[Definition], incumbents: Container[str]) -> list[Definition]:
    first, *others = sorted(rivals, key=lambda each: each.entry.file)
    if not others or first.entry.source.settings.on_collision == "first":
        return [first, *others]
    first, *others = sorted([first, *others], key=lambda each: each.entry.file not in incumbents)
    return [first if first.entry.file in incumbents else first._replace(blocked=True), *others]


def _in_order(rivals: list[Definition], incumbents: Container[str]) -> list[Definition]:
    scopes: dict[tuple[str, str], list[Definition]] = {}
    for each in sorted(rivals, key=lambda each: each.entry.source.precedence):
        scopes.setdefault((each.entry.source.scope, each.entry.source.root), []).append(each)
    return [each for group in scopes.values() for each in _within_scope(group, incumbents)]


def ranked(rivals: list[Definition]) -> list[Definition]:
    """The definitions of one name, with the one that holds it first."""
    return _in_order(rivals, ())


def checker_among(
    ranking: Ranking, spellings: dict[str, str] | None = None
) -> Callable[[Definition], Definition]:
    """What adds to a definition the findings that depend on the others."""
    names = Names(ranking, spellings or {name.lower(): name for name in reversed(ranking)})
    return lambda each: each.with_findings(within_limit(CATALOG.run(names, each.entry), each.entry))


def rank(inventory: Inventory, incumbents: Container[str] = ()) -> Scan:
    """Sorted by name. In a collision, a file among the `incumbents` keeps the name it had."""
    by_name: Ranking = {}
    for definition in inventory.definitions:
        by_name.setdefault(definition.entry.name, []).append(definition)
    ranking = {n: _in_order(d, incumbents) if d[1:] else d for n, d in sorted(by_name.items())}
    checked = checker_among(ranking)
    return Scan(inventory, {name: list(map(checked, rivals)) for name, rivals in ranking.items()})
