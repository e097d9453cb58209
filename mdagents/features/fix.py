"""Making the fixes that findings offer, if the file then means the same and gives no more."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mdagents import pipeline
from mdagents.catalog import Catalog
from mdagents.definitions import Definition, Ranking, same_scope
from mdagents.features.edits import edited, edits_of
from mdagents.model import Agent, Finding, LimitError, host, limits
from mdagents.parsing import disk

# One fix can bring the next into view: a misspelled key, then the case of a tool in it.
_ROUNDS = 32
_SUCCESSORS = host.RENAMED_TOOLS | host.RETIRED_TOOLS
_NEW_NAMES = {old.lower(): new.lower() for old, new in _SUCCESSORS.items()}

Read = Callable[[bytes], Sequence[Definition]]


class Repair(NamedTuple):
    file: str
    before: bytes
    after: bytes
    # After an unsafe fix, for each agent its name and its tools before and after.
    changes: list[tuple[str, set[str], set[str]]]


def fixable(definition: Definition, *, unsafe: bool = False) -> list[Finding]:
    """A file that would stay blocked is not made one that Claude Code loads."""
    findings, document = definition.findings, definition.entry.document
    if any(finding.rule == "swallowed-field" for finding in findings):
        return []  # Quoting the text around a lost restriction would make it look meant.
    offers = [f for f in findings if f.fix and (unsafe or not f.fix.unsafe)]
    offers = [f for f in offers if f.file == document.file]  # The others are about its bases.
    offers = [f for f in offers if f.fix and edits_of(f.fix, document)]
    blocking = [finding for finding in findings if finding.blocking]
    stays_blocked = definition.blocked and not (blocking and all(f in offers for f in blocking))
    return [f for f in offers if f.fix and not (f.fix.makes_loadable and stays_blocked)]


def _meaning(agent: Agent, field: str) -> Any:
    """A field's value, but for the case and the age of the tools that it names."""
    value = getattr(agent, field)
    if field in ("tools", "disallowedTools") and value:
        parts = (word.lower().partition("(") for word in value)
        return {(_NEW_NAMES.get(name, name), rest) for name, _, rest in parts}
    return repr(value).lower() if field == "hooks" else value


def _is_faithful(before: Definition, after: Definition, fixed: list[Finding]) -> bool:
    old, new = before.agent, after.agent
    if old is None or new is None:
        return old is None
    unfixed = {finding.rule for finding in before.findings if finding.blocking and not finding.fix}
    granted = {finding.fix.grants for finding in fixed if finding.fix}
    return (
        unfixed <= {finding.rule for finding in after.findings}
        and new.capabilities.gains_over(old.capabilities) <= granted
        and len(after.entry.data) >= len(before.entry.data)
        and all(_meaning(old, field) == _meaning(new, field) for field in before.entry.fields)
    )


def _next_fixes(definition: Definition, *, unsafe: bool, may_load: bool) -> list[Finding]:
    """The file becomes loadable last, when nothing else is left to fix."""
    offers = fixable(definition, unsafe=unsafe)
    first = [finding for finding in offers if finding.fix and not finding.fix.makes_loadable]
    return first or (offers if may_load else [])


def _one_round(
    data: bytes, read: Read, definitions: Sequence[Definition], chosen: list[list[Finding]]
) -> tuple[bytes, Sequence[Definition]] | None:
    """The bytes with the fixes chosen for each definition, if they read back faithfully."""
    document = definitions[0].entry.document
    fixes = [finding.fix for findings in chosen for finding in findings if finding.fix]
    candidate = edited(data, document, (e for fix in fixes for e in edits_of(fix, document)))
    reread = read(candidate)
    if len(reread) == len(definitions) and all(map(_is_faithful, definitions, reread, chosen)):
        return candidate, reread
    return None


def fixed_bytes(data: bytes, read: Read, *, unsafe: bool = False, may_load: bool = True) -> bytes:
    """A file's bytes after every round of fixes that reads back faithfully."""
    original, definitions = data, read(data)
    for _ in range(_ROUNDS):
        chosen = [_next_fixes(each, unsafe=unsafe, may_load=may_load) for each in definitions]
        if not (any(chosen) and (outcome := _one_round(data, read, definitions, chosen))):
            return data
        data, definitions = outcome
    return original  # Stopping half way would leave more for a second run to change.


def _tools(definition: Definition) -> set[str]:
    return set(definition.agent.capabilities.tools if definition.agent else ())


def _reader(scanned: Definition) -> Read:
    file = scanned.entry.file

    def read(data: bytes) -> Sequence[Definition]:
        def read_bytes(path: str, limit: int) -> bytes:
            return data if path == file else disk.read_bytes(path, limit)

        reading = pipeline.read_file(file, scanned.entry.source, read_bytes)
        return reading.definitions or reading.parts

    return read


def _may_load(scanned: Definition, ranking: Ranking) -> bool:
    """Reading the one file again would not show that another has its name."""
    rivals = ranking.get(scanned.entry.name, [])
    return sum(same_scope(each.entry, scanned.entry) for each in rivals) <= 1


def _repair(scanned: Definition, *, unsafe: bool, may_load: bool) -> Repair:
    file, read = scanned.entry.file, _reader(scanned)
    before = disk.read_bytes(file, limits.JSON_BYTES)
    safe = fixed_bytes(before, read, may_load=may_load)
    after = fixed_bytes(safe, read, unsafe=True, may_load=may_load) if unsafe else safe
    pairs = zip(read(safe), read(after), strict=True) if after != safe else ()
    changes = [(new.entry.name, _tools(old), _tools(new)) for old, new in pairs]
    return Repair(file, before, after, changes)


def _one_for_each_file(written: Iterable[Definition], *, unsafe: bool) -> list[Definition]:
    """Nothing is fixed under settings that cannot be read."""
    candidates = (d for d in written if not d.entry.source.settings.broken)
    by_file = {each.entry.file: each for each in candidates if fixable(each, unsafe=unsafe)}
    return [definition for _, definition in sorted(by_file.items())]


def repairs_of(
    written: Iterable[Definition], ranking: Ranking, *, unsafe: bool = False
) -> Iterator[Repair]:
    for definition in _one_for_each_file(written, unsafe=unsafe):
        with suppress(OSError, LimitError):
            repair = _repair(definition, unsafe=unsafe, may_load=_may_load(definition, ranking))
            if repair.after != repair.before:
                yield repair


def repairs(catalog: Catalog, *, unsafe: bool = False) -> Iterator[Repair]:
    """What `--fix` would write."""
    written = [*catalog.scan.definitions, *catalog.inventory.parts]
    return repairs_of(written, catalog.ranking, unsafe=unsafe)


def single_fixes(
    written: Iterable[Definition], ranking: Ranking, wanted: Container[Finding]
) -> Iterator[tuple[Finding, bytes]]:
    """Each wanted finding that `--fix` could fix next, with its file after that fix."""
    for scanned in _one_for_each_file(written, unsafe=True):
        data = disk.read_bytes(scanned.entry.file, limits.JSON_BYTES)
        read, may_load = _reader(scanned), _may_load(scanned, ranking)
        definitions = read(data)
        for own in definitions:
            safe = _next_fixes(own, unsafe=False, may_load=may_load)
            unsafe = [f for f in fixable(own, unsafe=True) if f.fix and f.fix.unsafe]
            for finding in (each for each in (*safe, *unsafe) if each in wanted):
                # Those that make the file loadable are safe only all at once.
                fixed = safe if finding.fix and finding.fix.makes_loadable else [finding]
                chosen = [fixed if each is own else [] for each in definitions]
                if outcome := _one_round(data, read, definitions, chosen):
                    yield finding, outcome[0]
