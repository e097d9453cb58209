"""Lines that look like fields, in text that is not valid frontmatter."""

import re
from collections.abc import Iterator

from mdagents.model import FIELDS
from mdagents.model.fields import HOST_FIELDS
from mdagents.model.keys import field_meant, reads_like_restriction
from mdagents.model.spelling import one_slip

_LINES_NEAR_TOP = 20


def field_at_start(line: str) -> str | None:
    """The field that a line sets, or would set but for one slip."""
    lead = line.lstrip()
    if line != lead and ":" not in lead:
        return None
    for field in sorted(FIELDS):
        # One slip leaves the field's first two letters, or its fourth and fifth, near the start.
        is_near = field[:2] in lead[:3] or field[3:5] in lead[:6]
        if is_near and any(one_slip(lead[: len(field) + n], f"{field}:") for n in (0, 1, 2)):
            return field
    return None


def keys_near_top(text: str) -> Iterator[str]:
    """The keys of `key: value` lines outside code blocks."""
    lines = text.lstrip().split("\n", _LINES_NEAR_TOP)[:_LINES_NEAR_TOP]
    if lines[0].strip(" \t>") == "---":  # Pasted with a margin, or as a quotation.
        lines = [line.lstrip(" \t>") for line in lines]
    in_code = False
    for line in lines:
        if line.lstrip().startswith(("```", "~~~")):
            in_code = not in_code
        elif not in_code and (key := re.match(r"(?:-{2,} ?| {0,3})(\w[\w-]{1,40}) ?[:=]", line)):
            yield key[1]


def has_field_lines(text: str, *, nearly: bool) -> bool:
    """Whether a line near the top sets a field, or almost does right below something like a fence.

    With `nearly`, it is also enough that two lines almost do, one of them the name or description.
    """
    # An agent that was pasted with the code fence around it is an agent all the same.
    text = re.sub(r"\A\s*+```\w*+\n(?=---\nname:)", "", text)
    keys = set(keys_near_top(text))
    if not HOST_FIELDS.isdisjoint(keys):
        return True
    meant = set(filter(None, map(field_meant, keys)))
    if re.match(r"\s*+[-—–+]++[ \t]*+\n[\w-]++:", text):
        return bool(meant) or any(map(reads_like_restriction, keys))
    return nearly and len(meant) > 1 and not meant.isdisjoint(["name", "description"])
