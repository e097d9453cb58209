"""`mdagents list`."""

import os
import sys
from argparse import Namespace
from typing import Any

from mdagents.catalog import Catalog
from mdagents.cli import console
from mdagents.cli.scanning import catalog_from, nothing_found
from mdagents.wording import counted, printable, relative


def _entries(catalog: Catalog) -> list[dict[str, Any]]:
    entries = []
    for name, drafts in catalog.ranking.items():
        for draft in drafts:
            agent = None if draft.blocked else draft.agent
            entries.append(
                {
                    "name": name,
                    "status": "broken"
                    if not agent
                    else "active"
                    if draft is drafts[0]
                    else "shadowed",
                    "scope": draft.source.scope,
                    "description": agent and agent.description,
                    "model": agent and agent.model,
                    "tools": agent and agent.tools,
                    "disallowedTools": agent and agent.disallowedTools,
                    "memory": agent and agent.memory,
                    "path": relative(draft.document.file),
                }
            )
    return entries


def _row(entry: dict[str, Any]) -> list[str]:
    tools = "all" if entry["tools"] is None else ", ".join(entry["tools"]) or "none"
    tools += " + memory" * bool(entry["memory"] and entry["tools"] is not None)
    tools += f" but {', '.join(entry['disallowedTools'])}" if entry["disallowedTools"] else ""
    details = ["-", "-"] if entry["status"] == "broken" else [entry["model"] or "inherit", tools]
    return [printable(cell) for cell in (entry["name"], entry["scope"], *details, entry["path"])]


def _print_table(entries: list[dict[str, Any]]) -> None:
    """Files are grouped under their folder, which leaves an 80-column line for the rest."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    terminal = Console(color_system="auto" if console.colorful() else None)
    folders: dict[tuple[str, str], list[tuple[list[str], str]]] = {}
    for entry in entries:
        name, scope, model, tools, path = _row(entry)
        folder, file = os.path.split(path)
        note = [] if entry["status"] == "active" else [entry["status"]]
        note += [] if file == f"{name.rpartition(':')[2]}.md" else [file]
        label = f"{name} ({', '.join(note)})" if note else name
        folders.setdefault((scope, folder), []).append(([label, model, tools], entry["status"]))
    rows = [cells for members in folders.values() for cells, _ in members]
    widths = [max(len(cells[0]) for cells in rows), max(len(cells[1]) for cells in rows)]
    widths = [
        min(max(widths[0], 4), terminal.width * 2 // 5),
        min(max(widths[1], 5), terminal.width // 5),
    ]
    widths.append(max(terminal.width - sum(widths) - 6, 5))
    styles = {"active": "", "shadowed": "dim", "broken": "red"}
    for number, ((scope, folder), members) in enumerate(folders.items()):
        table = Table(box=None, padding=(0, 0, 0, 2), show_header=number == 0, header_style="dim")
        for title, width in zip(("NAME", "MODEL", "TOOLS"), widths, strict=True):
            table.add_column(title, width=width, overflow="fold")
        for cells, status in members:
            table.add_row(*map(Text, cells), style=styles[status])
        terminal.print(
            Text.assemble("\n" * bool(number), (scope, "bold"), f"  {folder or '.'}"), table
        )


def run(arguments: Namespace) -> int:
    catalog = catalog_from(arguments)
    entries = _entries(catalog)
    if arguments.format == "json":
        console.write_json(entries)
    elif entries and sys.stdout.isatty():
        _print_table(entries)
    elif entries:
        console.write("\n".join("\t".join([*_row(entry), entry["status"]]) for entry in entries))
    if errors := sum(finding.blocking for finding in catalog.findings):
        console.complain(f"{counted(errors, 'blocking error')}; `mdagents validate` shows them")
    elif not entries:
        console.complain(nothing_found(catalog))
    return 0
