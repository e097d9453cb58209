"""From an item of `extends` to its base."""

from pathlib import Path

from lsprotocol.types import Location, Position, Range

from mdagents.lsp.cursor import Cursor
from mdagents.lsp.verdicts import Verdicts
from mdagents.model import at_key


def base_at(scan: Verdicts, cursor: Cursor) -> Location | None:
    if cursor.keys != ("extends",) or not (heir := cursor.definition):
        return None
    start, end = cursor.around(r"[^,\[\]]")
    written = cursor.line[start:end].strip().strip("\"'")
    if not (base := scan.bases.meant_by(written, heir.entry)):
        return None
    entry = base.entry
    top = Position(entry.document.locate(at_key(*entry.path)).line - 1, 0)
    return Location(Path(entry.file).as_uri(), Range(top, top))
