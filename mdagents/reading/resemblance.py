"""Telling a broken agent from documentation."""

from mdagents import disk
from mdagents.definition.fields import FIELDS
from mdagents.limits import LimitError
from mdagents.rules.keys import field_meant
from mdagents.syntax.fences import keys_near_top


def has_field_lines(text: str, *, nearly: bool) -> bool:
    """Whether a line near the top sets a field or, with `nearly`, two lines almost do."""
    keys = set(keys_near_top(text))
    return not FIELDS.isdisjoint(keys) or (nearly and sum(bool(field_meant(k)) for k in keys) > 1)


def file_is_agent_like(path: str, *fields: str) -> bool:
    """Whether a file that is not going to be read sets all these fields in its frontmatter."""
    try:
        text = disk.decode(disk.read_bytes(path), "replace").lstrip()
    except (OSError, LimitError):
        return False
    head = text.partition("\n---")[0].replace('"', "").replace("'", "").replace(" ", "")
    return text.startswith("---") and all(f"{field}:" in head for field in fields)
