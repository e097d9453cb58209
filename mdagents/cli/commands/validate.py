"""`mdagents validate`."""

import sys
from argparse import Namespace
from contextlib import suppress
from threading import Event
from time import strftime

from mdagents.catalog import Catalog
from mdagents.cli import console, machine_reports, text_report
from mdagents.cli.console import CommandError
from mdagents.cli.scanning import catalog_from, catalog_of, nothing_found, options_from
from mdagents.model import in_order, printable
from mdagents.ranking import rank
from mdagents.references import checked_in_place

_SORTED_IN_FULL = 100


def _show(catalog: Catalog, arguments: Namespace) -> int:
    found = [finding for finding in catalog.scan.findings if finding.severity != "note"]
    # To sort by line is to place every finding, and a long text report shows only a few.
    shows_few = (arguments.format == "text" or arguments.statistics) and len(
        found
    ) > _SORTED_IN_FULL
    findings = sorted(dict.fromkeys(found), key=lambda f: f.file) if shows_few else in_order(found)
    if arguments.statistics and arguments.format == "json":
        console.write_json(text_report.statistics(findings))
    elif arguments.format in ("text", "concise"):
        *lines, totals = text_report.report(catalog, findings, unsafe=arguments.unsafe_fixes)
        if arguments.statistics:
            console.write("\n".join([*text_report.statistics_text(findings), totals]))
        elif arguments.format == "text":
            console.write("\n".join([*lines, totals]))
        else:
            for finding in sorted(findings, key=lambda each: each.severity != "error"):
                console.write(text_report.concise(finding))
            console.complain(totals)
    elif arguments.format == "json":
        console.write_json(machine_reports.json_report(catalog, findings))
    elif arguments.format == "sarif":
        console.write_json(machine_reports.sarif_report(findings))
    else:
        sys.stdout.writelines(f"{machine_reports.annotation(f)}\n" for f in findings)
    sys.stdout.flush()
    return int(any(arguments.strict or finding.severity == "error" for finding in findings))


def _watch(arguments: Namespace) -> int:
    from mdagents.live.changes import between
    from mdagents.live.rescanning import Rescanner

    with suppress(KeyboardInterrupt):
        rescanner = Rescanner(options_from(arguments, nested=True))
        _show(last := catalog_of(checked_in_place(rank(rescanner.inventory))), arguments)
        console.complain("watching for changes; Ctrl-C ends")
        for inventory in rescanner.follow(Event()):
            catalog = Catalog(checked_in_place(rank(inventory)))
            if (change := between(last, catalog)) or catalog.findings != last.findings:
                broke = [name for name in change.removed if name in catalog.broken]
                gone = [name for name in change.removed if name not in broke]
                events = {"added": change.added, "changed": change.changed, "broken": broke}
                said = [f"{e} {', '.join(n)}" for e, n in (events | {"removed": gone}).items() if n]
                if arguments.format == "text":
                    heading = printable("; ".join(said)) or "findings changed"
                    console.write(f"\n[{strftime('%H:%M:%S')}] {heading}\n")
                _show(catalog, arguments)
            last = catalog
    return 0


def run(arguments: Namespace) -> int:
    if arguments.diff and (arguments.watch or arguments.format != "text"):
        raise CommandError("--diff prints a patch, so it goes with neither --watch nor --format")
    if arguments.statistics and arguments.format in ("github", "sarif"):
        raise CommandError("--statistics goes with the formats text and json")
    if arguments.watch and arguments.fix:
        raise CommandError("--watch changes no file, so it does not go with --fix")
    if arguments.watch:
        return _watch(arguments)
    catalog = catalog_from(arguments, nested=True)
    if arguments.diff or arguments.fix:
        from mdagents.cli import repairing

        if arguments.diff and repairing.show_diffs(catalog, unsafe=arguments.unsafe_fixes):
            return 1
        if (
            arguments.fix
            and not arguments.diff
            and repairing.fix(catalog, unsafe=arguments.unsafe_fixes)
        ):
            catalog = catalog_from(arguments, nested=True)
    catalog = Catalog(checked_in_place(catalog.scan))
    inventory = catalog.inventory
    # A list of changed files need not have an agent in it.
    paths = {str(path) for path in inventory.options.paths if not path.is_file()}
    may_be_empty = arguments.allow_empty or (
        arguments.paths and paths <= {*inventory.discovery.foreign}
    )
    empty = len(inventory.files) == len(inventory.documentation) and not may_be_empty
    has_report = catalog.scan.findings or not empty or arguments.format != "text"
    status = _show(catalog, arguments) if has_report else 0
    if empty and not any(finding.severity == "error" for finding in catalog.scan.findings):
        raise CommandError(nothing_found(catalog))
    return status
