"""The two `---` lines, and the frontmatter between them, through python-frontmatter."""

import re
from collections.abc import Mapping
from typing import Any

import frontmatter
from frontmatter.default_handlers import YAMLHandler

from mdagents.parsing.quoting import as_lines

# Blank lines and comments, then a fence.
_OPENING = r"((?:\s++|<!--(?s:.*?)-->|#.*+)*+)---[ \t]*+(?:\n|\Z)"


class _Handler(YAMLHandler):
    # The library's own takes the blank lines after a fence too, which would shift positions.
    FM_BOUNDARY = re.compile(r"---(?<![^\n]---)-*+[ \t]*+$", re.MULTILINE)

    def export(self, metadata: dict[str, object], **options: object) -> str:
        """PyYAML would leave `---` in a value, where Claude Code ends the frontmatter."""
        return "\n".join([str(options["comment"]), *as_lines(metadata)]).lstrip("\n")


_HANDLER = _Handler()


def find_opening(text: str) -> int | None:
    """The offset of the opening fence."""
    if text.startswith("---\n"):
        return 0
    return match.end(1) if (match := re.match(_OPENING, text)) else None


def split(text: str, opening: int) -> tuple[int, str] | None:
    """The offset of the closing fence, and the text after it. `None` if there is no such fence."""
    try:
        fields, body = _HANDLER.split(text[opening:])
    except ValueError:
        return None
    return text.index("\n", opening) + len(fields), body


def agent_file(fields: Mapping[str, Any], prompt: str, comment: str = "") -> str:
    """The text of a Markdown file that mdagents and Claude Code both read back unchanged."""
    return frontmatter.dumps(frontmatter.Post(prompt, _HANDLER, **fields), comment=comment) + "\n"
