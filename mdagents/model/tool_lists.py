"""The grammar of `tools`. Whatever is outside it could give more than was meant.

`tools` is `*` alone, or items. An item that gives a tool holds nothing but tools. An item that
gives none is harmless, unless it negates.
"""

import re
from collections.abc import Collection, Iterator
from itertools import filterfalse

from mdagents.model import host
from mdagents.model.spelling import intended
from mdagents.model.tools import WELL_BRACKETED, is_known, items_of, name_of
from mdagents.model.wording import code, listed

_NEGATION = re.compile(
    r"(?i)\W*+(?:except|exclud\w++|but|not?|never|without|minus|apart|besides|than|avoid|don't"
    r"|den[iy]\w*+|forbid\w*+|disallow\w*+)(?![\w-]).*|//.*|[#!^~–—−-].*"
)


def _remarks_on_a_tool(item: list[str]) -> bool:
    """In any language, as `ohne:Write` does. Such a remark carries over to other tools."""
    parts = re.findall(r"[A-Za-z0-9_]+|[^\W\x00-\x7f]+|#", " ".join(map(name_of, item)))
    return not host.TOOL_NAMES.isdisjoint(parts) and not host.TOOL_NAMES.issuperset(parts)


def _is_just_a_name(word: str) -> bool:
    """A tool, of this host or another. It says nothing about the other items."""
    return word.isascii() and word.isidentifier() and not _NEGATION.fullmatch(word)


def _is_remark(item: list[str], *, is_before_a_tool: bool) -> bool:
    if item[0].isascii():
        return is_before_a_tool and _remarks_on_a_tool(item)
    # Every tool's name is ASCII, so such a word before a tool can only be a remark. And in some
    # languages a remark follows the tools that it is about.
    return (is_before_a_tool and not intended(item[0], host.TOOLS)) or _remarks_on_a_tool(item)


def flaws(value: object, known_tools: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """For each item that is outside the grammar: the kind of problem, the word, and the detail."""
    items = items_of(value)
    suspects = [
        (n, item) for n, item in enumerate(items) if item[1:] or not _is_just_a_name(item[0])
    ]
    if not suspects:
        return
    known = {word for item in items for word in item if is_known(word, known_tools)}
    last = max((n for n, item in enumerate(items) if not known.isdisjoint(item)), default=-1)
    for index, item in suspects:
        others = [word for word in item if word not in known]
        if negation := next(filter(_NEGATION.fullmatch, others), None):
            yield "negated-tool", negation, code(negation)
        elif "*" in item and items != [["*"]]:
            yield "ambiguous-tool", "*", "`*` gives the agent every tool, whatever else is written"
        elif misplaced := next(filterfalse(WELL_BRACKETED.fullmatch, item), None):
            yield "ambiguous-tool", misplaced, f"the brackets in {code(misplaced)} are misplaced"
        elif others and others != item:
            tools = [word for word in item if word in known]
            detail = f"Claude Code ignores {listed(others, most=5)} and gives {listed(tools)}"
            yield "ambiguous-tool", others[0], detail
        elif others and last >= 0 and _is_remark(item, is_before_a_tool=index < last):
            yield "negated-tool", others[0], code(others[0])
