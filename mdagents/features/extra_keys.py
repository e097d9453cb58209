"""Which unknown keys are harmless, and writing those into the settings."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mdagents.catalog import Catalog
from mdagents.definitions import Entry
from mdagents.model import host
from mdagents.model.keys import (
    RESTRICTING_WORDS,
    field_meant,
    reads_like_base,
    reads_like_restriction,
    words_of,
)
from mdagents.model.spelling import intended, suggest

# `extra-keys` takes these if a person writes them there. But someone may be relying on such a key
# to set how the agent runs, and that is not for a tool to decide.
_SETTING_WORDS = frozenset(
    """
    always assistant autonomy avoid boundary budget confirm constraint context cost dir directory
    disallowed extend file filesystem folder hook include inherit instruction iteration llm mcp mode
    model must never path policy prompt reminder require required retry rule safety scope security
    server skill step temperature timeout token tool turn user workspace
    """.split()
)
# The values that settings have.
_CHOICES = frozenset("always ask never none off on ro rw strict worktree yes".split()).union(
    host.MODEL_ALIASES, host.PERMISSION_MODES, host.TOOL_NAMES
)
_SHORT_TEXT = 40


def _only_describes(value: Any) -> bool:
    """A flag sets something, and so may a tool's name, or a few words such as `read-only`."""
    if isinstance(value, dict):
        return all(_is_harmless(key, each) for key, each in value.items())
    if isinstance(value, list):
        return all(map(_only_describes, value))
    if isinstance(value, str) and len(value) < _SHORT_TEXT:
        is_choice = _CHOICES.issuperset(re.findall(r"\w+", value) or [""])
        return not (is_choice or reads_like_restriction(value))
    return not isinstance(value, bool)


def _is_harmless(key: str, value: Any) -> bool:
    words = words_of(key)
    singular = [re.sub("ies$", "y", word).removesuffix("s") for word in words]
    restricts = reads_like_restriction(key) or reads_like_restriction("_".join(singular))
    is_misspelled = any(intended(word, RESTRICTING_WORDS) for word in words if len(word) > 5)
    is_setting = restricts or is_misspelled or not _SETTING_WORDS.isdisjoint(words + singular)
    return not (is_setting or reads_like_base(key, value)) and _only_describes(value)


def _verdicts(entry: Entry, metadata: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    fields = entry.source.dialect.keys
    for key, value in entry.data.items():
        if key not in fields and key not in metadata:
            # Anything else than a plain word is likely a line of the description that spilled out.
            is_key = re.fullmatch(r"[a-z_][\w.-]*", key) and entry.source.dialect.takes_metadata
            is_misspelled = field_meant(key, fields) or suggest(key, fields)
            yield key, bool(is_key) and not is_misspelled and _is_harmless(key, value)


def harmless_keys(catalog: Catalog) -> dict[str, int]:
    """The unknown keys that only describe wherever they occur, each with its number of agents."""
    verdicts = Counter(
        verdict
        for entry, agent, findings, *_ in catalog.scan.definitions
        if agent and findings
        for verdict in _verdicts(entry, agent.metadata)
    )
    return {key: n for (key, _), n in sorted(verdicts.items()) if (key, False) not in verdicts}


def with_extra_keys(text: str, keys: list[str], *, in_pyproject: bool) -> str:
    """The text of a settings file with these keys added, and all else as it was."""
    import tomlkit

    document = tomlkit.parse(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    table: Any = document
    if in_pyproject or "mdagents" in document.get("tool", ()):
        table = table.setdefault("tool", tomlkit.table(is_super_table=True))
        table = table.setdefault("mdagents", {})
    table.setdefault("extra-keys", []).extend(keys)
    written = document.as_string().replace("\n", "\r\n" if "\r\n" in text else "\n")
    return f"\ufeff{written}" if text.startswith("\ufeff") else written
