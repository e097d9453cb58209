"""Writing text as a YAML value that mdagents and Claude Code both read back unchanged."""

import json
import re

from mdagents.parsing.document import INVISIBLE

_as_json = json.JSONEncoder(ensure_ascii=False).encode


def quote(text: str) -> str:
    """On one line, in double quotes."""
    quoted = _as_json(text)
    if quoted.isprintable() and "---" not in quoted:
        return quoted
    # Claude Code ends the frontmatter at any "---", even inside quotes.
    return re.sub(rf"{INVISIBLE}|(?<=--)-", lambda char: f"\\u{ord(char[0]):04x}", quoted)


def plain_or_quote(text: str) -> str:
    """Without quotes if it is a name or a list of names."""
    is_plain = re.fullmatch(r"(?i)(?!(?:true|false|null)$)[a-z][\w.-]*+(?:, [\w.-]++)*+", text)
    return text if is_plain and "---" not in text else quote(text)


def as_lines(value: object) -> list[str]:
    """Mappings and lists in block style, and anything else on one line."""
    if isinstance(value, dict) and value:
        return [line for key, each in value.items() for line in _pair(plain_or_quote(key), each)]
    if isinstance(value, list) and value:
        items = map(as_lines, value)
        return [line for first, *rest in items for line in (f"- {first}", *_indented(rest))]
    return [plain_or_quote(value) if isinstance(value, str) else _as_json(value)]


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _pair(key: str, value: object) -> list[str]:
    if isinstance(value, dict | list) and value:
        return [f"{key}:", *_indented(as_lines(value))]
    return [f"{key}: {as_lines(value)[0]}"]


def block_or_quote(text: str) -> str:
    """Several lines as a block, where a block can hold them."""
    if "\n" not in text or text != text.strip() or re.search(f"{INVISIBLE}|---", text):
        return quote(text)
    return "|-" + "".join(f"\n  {line}" if line else "\n" for line in text.split("\n"))
