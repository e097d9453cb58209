"""The common save, which changes what one valid agent says and leaves its name and place alone."""

import os
from collections.abc import Collection

from mdagents.admission import checked_for_handover
from mdagents.cache import Cache
from mdagents.definitions import Definition
from mdagents.ranking import Scan, checker_among
from mdagents.references import has_denials_to_check


def _read_again(old: Definition, cache: Cache) -> Definition | None:
    entry = old.entry
    if not entry.source.dialect.markdown or os.path.islink(entry.file):
        return None
    reading = cache.read_again(entry.file, entry.source)
    if reading.findings or [each.entry.name for each in reading.definitions] != [entry.name]:
        return None
    new = reading.definitions[0]
    depends_on_more = {"extends", "variables"} & {*entry.fields, *new.entry.fields}
    return None if depends_on_more else new


def with_plain_edits(scan: Scan, touched: Collection[str], cache: Cache) -> Scan | None:
    """The scan with only these files read and judged again, or `None` if it takes a whole one."""
    inventory = scan.inventory
    olds = [each for each in inventory.definitions if each.entry.file in touched]
    if not olds or {each.entry.file for each in olds} != set(touched):
        return None
    if any(finding.file in touched for finding in inventory.findings):
        return None
    heirs = (each for each in inventory.definitions if each.entry.has_bases)
    if any(heir.blocked or any(b.file in touched for b in heir.entry.bases) for heir in heirs):
        return None
    ranking, edited = dict(scan.ranking), {}
    checked = checker_among(ranking)
    for old in olds:
        name = old.entry.name
        if (
            len(ranking[name]) > 1
            or not (new := _read_again(old, cache))
            or has_denials_to_check(new)
        ):
            return None
        edited[name], ranking[name] = new, [new]
        ranking[name] = [checked_for_handover(checked(new))]
        if ranking[name][0].blocked:
            return None
    definitions = [edited.get(each.entry.name, each) for each in inventory.definitions]
    return Scan(inventory._replace(definitions=definitions), ranking)
