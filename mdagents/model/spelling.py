"""Did you mean?"""

import re
from collections.abc import Collection
from functools import lru_cache

Vocabulary = frozenset[str] | tuple[str, ...]


@lru_cache(maxsize=4096)
def bare(word: str) -> str:
    """The word without letter case and separators: `max_turns` and `maxTurns` are one."""
    return re.sub(r"[\s_-]", "", word).lower()


def one_slip(written: str, meant: str) -> bool:
    """Whether at most one character was added, lost, replaced, or swapped with its neighbour."""
    if abs(len(written) - len(meant)) > 1:
        return False
    same = 0
    while same < len(written) and written[same : same + 1] == meant[same : same + 1]:
        same += 1
    a, b = written[same:], meant[same:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[1::-1] == b[:2] and a[2:] == b[2:])


@lru_cache(maxsize=32)
def _by_bare_form(vocabulary: Vocabulary) -> dict[str, str]:
    return {bare(word): word for word in sorted(vocabulary)}


@lru_cache(maxsize=4096)
def intended(word: str, vocabulary: Vocabulary) -> str | None:
    """The known word that this one is, but for case, separators and at most one slip."""
    known, written = _by_bare_form(vocabulary), bare(word)
    if written in known:
        return known[written]
    # One slip cannot change both ends of a word.
    alike = (k for k in known if len(k) > 3 and (k[0] == written[:1] or k[-1] == written[-1:]))
    return next((known[each] for each in alike if one_slip(written, each)), None)


def similar(word: str, vocabulary: Collection[str], cutoff: float = 0.75) -> list[str]:
    """Up to three known words that look like this one, best first. A guess, and slower."""
    from difflib import get_close_matches

    known = {name.lower(): name for name in sorted(vocabulary)}
    return [known[match] for match in get_close_matches(word.lower()[:100], known, cutoff=cutoff)]


@lru_cache(maxsize=4096)
def suggest(word: str, vocabulary: Vocabulary) -> str | None:
    return intended(word, vocabulary) or next(iter(similar(word, vocabulary, 0.8)), None)
