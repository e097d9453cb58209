"""Telling a credential from an ordinary value."""

import re

from mdagents.model.wording import code

_NAME = (
    r"(?i)(?:token|secret|pass(?:w(?:or)?d)?|key|credentials?|auth(?:orization)?|cookie"
    r"|\bpat|_pat)$"
)
_TOKEN = (
    r"\b(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza)[\w-]{12}"
    r"|\bBearer [\w.~+/-]{8}"
    r"|://[^/:@\s]{0,200}:(?!\d+/)[^@\s$]{1,200}@"
    r"|(?i:key|token|secret|password)=[\w.~+%-]{8}"
)
# As in `curl -u name:password`. A number, a path or a variable after the colon is none.
_LOGIN = r"""["']?[\w.@-]+:(?![\d.]+["']?$|[/$])\S+"""
_PLACEHOLDER = r"(?i)\$\{?\w|^[<./~]|^your|^(?:true|false|none)$"


def is_secret(name: str, value: str) -> bool:
    """`name` is the variable, header or flag that `value` is given to."""
    if re.search(_TOKEN, value) or (
        name in ("-u", "-U", "-a", "--user", "--proxy-user") and re.fullmatch(_LOGIN, value)
    ):
        return True
    return len(value) >= 6 and bool(re.search(_NAME, name)) and not re.search(_PLACEHOLDER, value)


def key_name(key: object) -> str:
    """A key, for a message. After a slip such as `{TOKEN=abc}`, a key can hold a credential."""
    return "a key" if re.search(r"[=:]", str(key)) or is_secret("", str(key)) else code(key)


def masked(words: list[str]) -> list[str]:
    """A command line or URL without its credentials."""
    flags = [word if word.startswith("-") else "" for word in ["", *words]]
    return ["***" if is_secret(*pair) else pair[1] for pair in zip(flags, words, strict=False)]
