"""`mdagents list`."""

import sys
from argparse import Namespace
from typing import Any

from mdagents.catalog import Catalog
from mdagents.cli import console
from mdagents.cli.scanning import catalog_from, nothing_found
from mdagents.definitions import Definition
from mdagents.model import counted, printable, relative

_FIELDS = ("description", "model", "tools", "disallowedTools", "memory")


def _entry(catalog: Catalog, definition: Definition) -> dict[str, Any]:
    entry, status = definition.entry, catalog.status(definition)
    fields = {field: getattr(definition.valid_agent, field, None) for field in _FIELDS}
    first = {"name": entry.name, "status": status, "scope": entry.source.scope}
    return {**first, **fields, "path": relative(entry.file)}


def _row(entry: dict[str, Any]) -> list[str]:
    tools = "all" if entry["tools"] is None else ", ".join(entry["tools"]) or "none"
    tools += " + memory" if entry["memory"] and entry["tools"] is not None else ""
    tools += f" but {', '.join(entry['disallowedTools'])}" if entry["disallowedTools"] else ""
    details = (
        ["-", "-"]
        if entry["status"] in ("broken", "disabled")
        else [entry["model"] or "inherit", tools]
    )
    return [printable(cell) for cell in (entry["name"], entry["scope"], *details, entry["path"])]


def run(arguments: Namespace) -> int:
    catalog = catalog_from(arguments, nested=True)
    entries = [_entry(catalog, definition) for definition in catalog.scan.definitions]
    if arguments.format == "json":
        console.write_json(entries)
    elif entries and sys.stdout.isatty():
        from mdagents.cli.table import print_table

        print_table([(*_row(entry), entry["status"]) for entry in entries])
    elif entries:
        console.write("\n".join("\t".join([*_row(entry), entry["status"]]) for entry in entries))
    if errors := sum(finding.blocking for finding in catalog.scan.findings):
        console.complain(f"{counted(errors, 'blocking error')}; `mdagents validate` shows them")
    elif not entries:
        console.complain(nothing_found(catalog))
    return 0
