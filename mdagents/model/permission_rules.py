"""The form of one permission rule, `Tool` or `Tool(pattern)`, in a hook's `if` or in a denial."""

import re
from itertools import accumulate

RULE = re.compile(r"([\w-]++)(?:\((.*)\))?", re.DOTALL)


def _is_one_pattern(pattern: str) -> bool:
    depths = list(accumulate(1 if b == "(" else -1 for b in re.findall(r"(?<!\\)[()]", pattern)))
    is_balanced = min(depths, default=0) >= 0 and depths[-1:] in ([], [0])
    is_list = re.search(r"\* ?[,|]|[,|] ?\*", pattern)
    return is_balanced and not is_list and pattern == pattern.strip() and pattern[-1:] != "\\"


def is_one_rule(text: str) -> bool:
    rule = RULE.fullmatch(text)
    return rule is not None and _is_one_pattern(rule[2] or "")


def pattern_of(rule: str) -> str | None:
    """`git *` for `Bash(git *)`, and `None` for a rule about the whole tool."""
    pattern = rule.partition("(")[2][:-1]
    return None if pattern in ("", "*") else pattern
