"""From a file's bytes, or a definition in code, to checked drafts."""

from mdagents import disk, limits
from mdagents.draft import Draft
from mdagents.limits import LimitError
from mdagents.reading import markdown
from mdagents.rules.files import not_utf8, past_limit, unreadable
from mdagents.settings import Settings
from mdagents.source import Source
from mdagents.syntax.document import Document


def read_file(
    path: str, source: Source, settings: Settings, read: disk.ReadBytes = disk.read_bytes
) -> list[Draft]:
    """One draft for each definition in the file. None at all means it is documentation."""
    draft = Draft(Document(path), source, settings)
    is_json = path[-5:].lower() == ".json"
    try:
        data = read(path, limits.JSON_BYTES if is_json else limits.FILE_BYTES)
        text = disk.decode(data)
    except UnicodeDecodeError as error:
        draft.document = Document(path, disk.decode(data, "replace"))
        not_utf8(draft, len(disk.decode(data[: error.start])))
    except LimitError as limit:
        past_limit(draft, limit)
    except OSError as error:
        unreadable(draft, error)
    else:
        if source.dialect.markdown:
            return markdown.read(draft, text, data)
        from mdagents.reading import maps

        return maps.read(draft, text, is_json, read)
    return markdown.unread(draft) if source.dialect.markdown else [draft]
