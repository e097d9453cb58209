"""Which definition holds each name, and the rules that need to see all the names."""

from collections.abc import Container, Iterable

from mdagents import host
from mdagents.definition.tools import bracketed, tool_of
from mdagents.draft import Draft
from mdagents.rules import names, tools

# Each name with its definitions: the one that holds it first, then those that it shadows.
Ranking = dict[str, list[Draft]]


def same_scope(one: Draft, other: Draft) -> bool:
    return one.source[:2] == other.source[:2]


def collides(rivals: list[Draft], draft: Draft) -> bool:
    return any(rival is not draft and same_scope(rival, draft) for rival in rivals)


def _settle_collisions(rivals: list[Draft], incumbents: Container[str]) -> list[Draft]:
    scopes: dict[tuple[str, str], list[Draft]] = {}
    for draft in rivals:
        scopes.setdefault((draft.source.scope, draft.source.root), []).append(draft)
    ranked = []
    for group in scopes.values():
        if len(group) > 1:
            group[:] = sorted(map(Draft.copy, group), key=lambda draft: draft.document.file)
            first_wins = group[0].settings.on_collision == "first"
            if not first_wins:
                group.sort(key=lambda draft: draft.document.file not in incumbents)
                group[0].blocked |= group[0].document.file not in incumbents
            for draft in group[1:]:
                (names.duplicate_skipped if first_wins else names.duplicate_name)(draft, group[0])
        ranked += group
    return ranked


def _check_case(ranking: Ranking) -> None:
    spellings: dict[str, str] = {}
    for name, drafts in ranking.items():
        other = spellings.setdefault(name.lower(), name)
        if other != name:
            drafts[0] = drafts[0].copy()
            names.names_differ_by_case(drafts[0], other)


def _check_delegates(ranking: Ranking) -> None:
    known = host.BUILT_IN_AGENTS.union(ranking)
    for drafts in ranking.values():
        entries = drafts[0].agent and drafts[0].agent.tools
        if not entries or "(" not in "".join(entries):
            continue
        draft = drafts[0] = drafts[0].copy()
        prefix = f"{draft.source.plugin.name}:" if draft.source.plugin else ""
        for entry in entries:
            for name in bracketed(entry) if tool_of(entry) == "Agent" else ():
                if name not in known and prefix + name not in known and name != "*":
                    tools.unknown_agent(draft, entry, name, known)


def rank(drafts: Iterable[Draft], incumbents: Container[str] = ()) -> Ranking:
    """Sorted by name. In a collision, a file among the `incumbents` keeps the name it had."""
    by_name: Ranking = {}
    for draft in drafts:
        if draft.name is not None:
            by_name.setdefault(draft.name, []).append(draft)
    ranking = {
        name: rivals
        if len(rivals := by_name[name]) == 1
        else _settle_collisions(rivals, incumbents)
        for name in sorted(by_name)
    }
    _check_case(ranking)
    _check_delegates(ranking)
    return ranking
