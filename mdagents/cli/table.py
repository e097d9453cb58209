"""The agents as a table, for a terminal."""

import os
from collections.abc import Sequence
from textwrap import shorten

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mdagents.cli import console

_STYLES = {
    "active": "",
    "shadowed": "dim",
    "broken": "red",
    "untrusted": "yellow",
    "unfilled": "yellow",
    "disabled": "dim",
}
_GAP = 2


def _label(name: str, file: str, status: str) -> str:
    notes = [] if status == "active" else [status]
    notes += [] if file == f"{name.rpartition(':')[2]}.md" else [file]
    return f"{name} ({', '.join(notes)})" if notes else name


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """A heading names each folder, which leaves the line for name, model and tools."""
    terminal = Console(color_system="auto" if console.colorful() else None)
    folders: dict[tuple[str, str], list[tuple[str, str, str, str]]] = {}
    for name, scope, model, tools, path, status in rows:
        folder, file = os.path.split(path)
        line = (_label(name, file, status), model, tools, status)
        folders.setdefault((scope, folder), []).append(line)
    lines = [line for members in folders.values() for line in members]
    name_width = min(max(4, *(len(line[0]) for line in lines)), terminal.width // 2 - _GAP)
    model_width = min(max(5, *(len(line[1]) for line in lines)), terminal.width // 8)
    tools_width = max(10, terminal.width - name_width - model_width - 3 * _GAP)

    for number, ((scope, folder), members) in enumerate(folders.items()):
        table = Table(box=None, padding=(0, 0, 0, _GAP), show_header=not number, header_style="dim")
        for title, width in (("NAME", name_width), ("MODEL", model_width), ("TOOLS", tools_width)):
            table.add_column(title, width=width, overflow="fold")
        for label, model, tools, status in members:
            # `explain` has the whole list. A denial is never cut, as that would overstate.
            listed, but, denied = tools.partition(" but ")
            short = shorten(listed, 2 * tools_width - 10, placeholder=" ...") + but + denied
            table.add_row(Text(label), Text(model), Text(short), style=_STYLES[status])
        heading = Text.assemble("\n" if number else "", (scope, "bold"), f"  {folder or '.'}")
        terminal.print(heading, table)
