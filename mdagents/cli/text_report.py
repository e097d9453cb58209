"""Findings for a person to read."""

from collections.abc import Callable, Container, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, get_args
from unicodedata import east_asian_width

from mdagents.catalog import Catalog
from mdagents.cli.console import paint
from mdagents.features import fix
from mdagents.features.extra_keys import harmless_keys
from mdagents.model import counted, in_order, printable, shown
from mdagents.model.findings import Finding, Severity
from mdagents.parsing.quoting import quote

# Each rule shows as many of its findings as keeps the report to about this many lines.
_LINES = 100
_MOST_IN_FULL = 3
_SHORT_REPORT = 8
_FILES_SHOWN = 5


def _width(text: str) -> int:
    return len(text) + (0 if text.isascii() else sum(east_asian_width(c) in "WF" for c in text))


def _excerpt(finding: Finding) -> list[str]:
    if (excerpt := finding.location.excerpt) is None:
        return []
    before, fault, after = (printable(part.replace("\t", "    ")) for part in excerpt)
    number = str(finding.line)
    lines = [f"  {paint(f'{number} |', 'dim')} {before}{fault}{after}"]
    if fault:
        carets = paint("^" * _width(fault), finding.severity)
        lines.append(f"  {' ' * len(number)} {paint('|', 'dim')} {' ' * _width(before)}{carets}")
    return lines


def concise(finding: Finding) -> str:
    label = paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{paint(finding.place, 'bold')}: {label} {finding.message}"


def in_full(finding: Finding, fixable: Container[Finding] = ()) -> list[str]:
    mark = " (fixable)" if finding in fixable else ""
    return [concise(finding), *_excerpt(finding), f"  help: {finding.help}{mark}", ""]


def by_rule(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Errors first, and among those the ones that block."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.rule, []).append(finding)
    severities = get_args(Severity)
    return sorted(
        groups.values(), key=lambda g: (severities.index(g[0].severity), not g[0].blocking)
    )


def _rest(group: list[Finding], shown: int) -> str:
    files = counted(len({finding.file for finding in group}), "file")
    total = f"{group[0].rule} occurs {len(group):,} times in {files}"
    return f"... and {len(group) - shown:,} more: {total}"


def _first_few(group: list[Finding], most: int) -> list[Finding]:
    """Different messages say more than one message again."""
    firsts = {finding.message: finding for finding in reversed(group)}
    different = (finding for finding in group if firsts[finding.message] is finding)
    chosen = list(dict.fromkeys([*islice(different, most), *group[:most]]))
    return list(in_order(chosen[:most]))


def grouped_text(findings: Sequence[Finding], show: Callable[[Finding], list[str]]) -> list[str]:
    """The first few of each rule as `show` has them, and a count of the rest."""
    groups = by_rule(findings)
    for most in range(_SHORT_REPORT if len(findings) <= _SHORT_REPORT else _MOST_IN_FULL, 0, -1):
        chosen = [_first_few(group, most) for group in groups]
        if sum(len(show(f)) for few in chosen for f in few) + 2 * len(groups) <= _LINES:
            break
    else:
        return [
            line
            for group in groups
            for line in (concise(group[0]), *([f"  {_rest(group, 1)}"] if group[1:] else []))
        ]
    lines = []
    for group, few in zip(groups, chosen, strict=True):
        lines += [line for finding in few for line in show(finding)]
        lines += [_rest(group, len(few)), ""] if len(group) > len(few) else []
    return lines


def statistics(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    groups = sorted(
        by_rule(findings), key=lambda group: (group[0].severity != "error", -len(group))
    )
    return [{"rule": g[0].rule, "severity": g[0].severity, "count": len(g)} for g in groups]


def statistics_text(findings: Iterable[Finding]) -> list[str]:
    return ["{count:>6,}  {severity:<8} {rule}".format(**row) for row in statistics(findings)]


def agents_in(catalog: Catalog) -> int:
    """The valid definitions, shadowed or not."""
    return sum(
        1 for definition in catalog.scan.definitions if definition.agent and not definition.blocked
    )


def _some(title: str, files: Sequence[Path]) -> list[str]:
    more = f" and {len(files) - _FILES_SHOWN:,} more" if files[_FILES_SHOWN:] else ""
    return [f"{title}: {', '.join(map(shown, files[:_FILES_SHOWN]))}{more}"] if files else []


def report(catalog: Catalog, findings: Sequence[Finding], *, unsafe: bool) -> list[str]:
    """The last line has the totals."""
    written = [*catalog.scan.definitions, *catalog.inventory.parts]
    faulty = [definition for definition in written if definition.findings]
    offers = {finding for each in faulty for finding in fix.fixable(each, unsafe=True)}
    fixable = {finding for finding in offers if finding.fix and (unsafe or not finding.fix.unsafe)}
    lines = grouped_text(findings, lambda finding: in_full(finding, fixable))
    if len(findings) > sum(line.startswith("  help: ") for line in lines):
        lines.append("`--format concise` shows every finding, and `--statistics` counts them.")
    if (keys := harmless_keys(catalog)) and sum(f.rule == "unknown-key" for f in findings) > 1:
        setting = ", ".join(map(quote, [*catalog.settings.extra_keys, *keys]))
        lines.append(
            "`mdagents init` accepts the harmless unknown keys, by this in [tool.mdagents]:"
        )
        lines.append(printable(f"  extra-keys = [{setting}]"))
    lines += _some("Taken for documentation", [Path(f) for f in catalog.inventory.documentation])
    lines += _some("Not agents", [Path(path) for path in catalog.inventory.discovery.foreign])
    lines += _some("Settings", catalog.inventory.discovery.settings_files)
    errors = sum(finding.severity == "error" for finding in findings)
    totals = [
        counted(len(set(catalog.inventory.files)), "file"),
        counted(agents_in(catalog), "agent"),
        counted(errors, "error"),
        counted(len(findings) - errors, "warning"),
        f"{len(fixable):,} fixable{' with --fix' if fixable else ''}",
    ]
    if held_back := len(offers) - len(fixable):
        totals.append(f"{held_back:,} more with --unsafe-fixes")
    return [*lines, ", ".join(totals)]
