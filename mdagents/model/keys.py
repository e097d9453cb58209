"""Keys that are not fields: misspelled ones, restrictions of other hosts, and metadata."""

import re

from mdagents.model.fields import FIELDS, OUR_FIELDS
from mdagents.model.spelling import bare, intended

# Accepted without effect, as is any `x-` key. Each only describes an agent.
METADATA_KEYS = frozenset(
    """
    author category created difficulty displayName domain emoji estimated_time examplePrompts
    examples expertise expertise_level keywords license metadata tags updated version vibe
    """.split()
)

# What skills, commands and other hosts call the same field.
_OTHER_NAMES = {
    **dict.fromkeys(["allowedtools", "allowtools"], "tools"),
    **dict.fromkeys(["deniedtools", "denytools", "blockedtools"], "disallowedTools"),
    **dict.fromkeys(["desc", "whentouse"], "description"),
}
RESTRICTING_WORDS = frozenset(
    """
    access allow allowed allowlist approval approvals approve blacklist block blocked blocklist
    can cannot denied deny denylist disable disabled disallow disallowed enabled exclude excluded
    forbid forbidden guard guardrails guards isolated isolation limit limited limits locked max
    maximum no only permission permissions permit permitted protect protected readonly restrict
    restricted restriction restrictions sandbox sandboxed tools whitelist
    """.split()
)
_POWER = r"(?:can|no)?(?:mode|read|write|edit|delete|run|exec|execute|bash|shell|net|network|web)"


def field_meant(key: str, fields: frozenset[str] = FIELDS) -> str | None:
    """The field that this key is a misspelling of, or another name for."""
    # `mode` is one slip from `model`, and `unallowedTools` must never be taken for `tools`.
    field = None if bare(key) == "mode" else _OTHER_NAMES.get(bare(key)) or intended(key, fields)
    return field if field in fields else None


def words_of(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key)]


def reads_like_restriction(key: str) -> bool:
    """By whole words: `write_protected`, `canEdit` and `bash` do, and `limitations` does not."""
    return not RESTRICTING_WORDS.isdisjoint(words_of(key)) or bool(re.fullmatch(_POWER, bare(key)))


def reads_like_base(key: str, value: object) -> bool:
    """It has one of the usual words for `extends`, or the path of a part."""
    is_word = re.fullmatch(
        r"(?:base|basedon|import|include|inherit|mixin|parent)s?(?:from)?|from", bare(key)
    )
    return bool(
        is_word or re.search(r"(?:^|[/'])_[\w.-]++(?<=\.md)|\./[\w./-]++(?<=\.md)", str(value))
    )


def is_metadata(key: str, extra_keys: tuple[str, ...], fields: frozenset[str] = FIELDS) -> bool:
    if key in METADATA_KEYS or key.startswith("x-"):
        return True
    if key not in extra_keys or reads_like_restriction(key):
        return False
    # Claude Code has no such fields, so a collection may have long used them for something else.
    return key in OUR_FIELDS or not field_meant(key, fields)
