"""Reading a hook's `matcher` as Claude Code does: a list of names, or a JavaScript pattern."""

import re
import string
from collections.abc import Collection, Iterator
from itertools import product

from regress import Regex

from mdagents.model import limits
from mdagents.model.limits import LimitError

# Starts the names that are made up for a pattern which was not plainly written for MCP.
SOME_SERVER = "mcp__some-server__"
_LIST = re.compile(r"[\w|, -]+", re.ASCII)
_MCP_TOOL = re.compile(r"mcp__[A-Za-z0-9-][\w-]*?__[\w-]+", re.ASCII)
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
# A character, a class or a bracket, with whatever repeats it.
_TOKEN = (
    r"(?s)(?P<atom>\\.|\[(?:\\.|[^\]\\])*+\]|\((?:\?(?:<?[=!]|<\w++>|[a-z-]*+:))?|.)"
    r"(?P<repeat>(?:[*+?]|\{(?P<least>\d{1,3}),?\d*+\})\??)?"
)
# A pattern with every `|` decided, a text that it should match, and the spans of the sides taken.
_Choice = tuple[str, str, frozenset[tuple[int, int]]]


def _names(matcher: str) -> list[str]:
    return [name.strip() for name in re.split("[|,]", matcher) if name.strip()] or [matcher]


def lets_through(matcher: str, tool: str) -> bool:
    """For a matcher that `alternatives` has accepted."""
    if _LIST.fullmatch(matcher):
        return tool in _names(matcher)
    return matcher == "*" or Regex(matcher).find(tool) is not None


def _options(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> list[_Choice]:
    """The ways to match one token, or the group that it opens."""
    atom = token["atom"]
    if not atom.startswith("("):
        is_text = atom not in ("^", "$", r"\b", r"\B") and token["repeat"] != "?"
        found = Regex(atom).find(_NAME_CHARACTERS) if is_text else None
        sample = _NAME_CHARACTERS[found.range()] * int(token["least"] or 1) if found else ""
        return [(token[0], sample, frozenset())]
    inside, closing = _choices(tokens, token.end())
    assert closing, "the whole pattern compiled, so its brackets pair up"
    content = token.string[token.end() : closing.start()]
    if closing["repeat"] not in (None, "?") and re.search(r"[*+?{|]", content):
        raise LimitError("one level of repetition")  # More can take exponential time.
    if atom.endswith(("=", "!")):  # It looks ahead or behind, and matches no text.
        return [(atom + content + closing[0], "", frozenset())]
    return [(atom + pattern + closing[0], sample, sides) for pattern, sample, sides in inside]


def _choices(
    tokens: Iterator[re.Match[str]], start: int
) -> tuple[list[_Choice], re.Match[str] | None]:
    """Every way through the tokens up to a closing bracket or the end, and that bracket."""
    finished: list[_Choice] = []
    while True:
        current: list[_Choice] = [("", "", frozenset())]
        while (token := next(tokens, None)) and token["atom"] not in ("|", ")"):
            pairs = product(current, _options(token, tokens))
            current = [(a + x, b + y, c | z) for (a, b, c), (x, y, z) in pairs]
            if len(finished) + len(current) > limits.MATCHER_ALTERNATIVES:
                raise LimitError(f"{limits.MATCHER_ALTERNATIVES} alternatives")
        side = start, token.start() if token else limits.MATCHER_CHARACTERS
        finished += [(pattern, sample, sides | {side}) for pattern, sample, sides in current]
        if token is None or token["atom"] == ")":
            return finished, token
        start = token.end()


def _mcp_names(pattern: str, sample: str) -> list[str]:
    """The sample, completed to the name of an MCP tool in each way that it could be."""
    _, mcp, rest = sample[:128].partition("mcp")
    server = "mcp__a__" if re.match(r"(?:\.\*.{0,99})?__", pattern) else SOME_SERVER
    starts = [f"mcp{rest}", f"mcp__{rest}"] if mcp else [server + sample[:128]]
    ends = ("", "a", "_a", "__a", "a__a", "__a__a")
    return list(filter(_MCP_TOOL.fullmatch, map("".join, product(starts, ends))))


def alternatives(matcher: str, tools: Collection[str]) -> dict[str, set[str]]:
    """Each name in a list, or side of a `|` in a pattern, with the tools that it can match.

    Among those are made-up MCP tools. Raises `RegressError`, or `LimitError` if it is too costly.
    """
    characters, groups = limits.MATCHER_CHARACTERS, limits.MATCHER_GROUPS
    if len(matcher) > characters or matcher.count("(") > groups:
        raise LimitError(f"{characters:,} characters and {groups} groups")
    if _LIST.fullmatch(matcher):
        return {n: {n} if n in tools or _MCP_TOOL.fullmatch(n) else set() for n in _names(matcher)}
    Regex(matcher := ".*" if matcher == "*" else matcher)
    matched: dict[tuple[int, int], set[str]] = {}
    for text, sample, sides in _choices(re.finditer(_TOKEN, matcher), 0)[0]:
        if (
            sum(bool(token["repeat"]) for token in re.finditer(_TOKEN, text))
            > limits.MATCHER_REPEATS
        ):
            raise LimitError(f"{limits.MATCHER_REPEATS} repetitions in one alternative")
        found = set(filter(Regex(text).find, [*tools, *_mcp_names(text, sample)]))
        for side in sides:
            matched.setdefault(side, set()).update(found)
    return {matcher[start:end]: found for (start, end), found in sorted(matched.items())}
