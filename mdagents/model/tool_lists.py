"""The grammar of `tools`. Whatever is outside it could give more than was meant.

`tools` is `*` alone, or items. An item that gives a tool holds nothing but tools. An item that
gives none is harmless, unless it negates.
"""

import re
from collections.abc import Collection, Iterator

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


def flaws(value: object, known_tools: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """For each item that is outside the grammar: the kind of problem, the word, and the detail."""
    items = items_of(value)
    tools_in = [[word for word in item if is_known(word, known_tools)] for item in items]
    last = max((index for index, tools in enumerate(tools_in) if tools), default=-1)
    for index, (item, tools) in enumerate(zip(items, tools_in, strict=True)):
        others = [word for word in item if not is_known(word, known_tools)] if item != tools else []
        # In some languages a remark follows the tools that it is about.
        reaches_tools = index < last or (last >= 0 and not item[0].isascii())
        # Every tool's name is ASCII, so such a word before a tool can only be a remark.
        is_no_name = index < last and not (item[0].isascii() or intended(item[0], host.TOOLS))
        if negation := next(filter(_NEGATION.fullmatch, others), None):
            yield "negated-tool", negation, code(negation)
        elif "*" in item and items != [["*"]]:
            yield "ambiguous-tool", "*", "`*` gives the agent every tool, whatever else is written"
        elif misplaced := next((word for word in item if not WELL_BRACKETED.fullmatch(word)), None):
            yield "ambiguous-tool", misplaced, f"the brackets in {code(misplaced)} are misplaced"
        elif others and tools:
            detail = f"Claude Code ignores {listed(others, most=5)} and gives {listed(tools)}"
            yield "ambiguous-tool", others[0], detail
        elif others and ((reaches_tools and _remarks_on_a_tool(item)) or is_no_name):
            yield "negated-tool", others[0], code(others[0])
