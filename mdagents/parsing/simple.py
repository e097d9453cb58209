"""Frontmatter with one line of text for each key, as nine files in ten have.

No rule about YAML's syntax applies to it. So it needs no nodes until a finding is placed, and is
read by a parser that gives data alone, in half the time.
"""

from typing import Any

from yaml12 import parse_yaml

from mdagents.model import limits


def simple_data(yaml: str) -> dict[str, Any] | None:
    """`yaml` starts with the line `---`. `None` if it is anything but simple."""
    has_marks = "#" in yaml or "&" in yaml or "!" in yaml or "\t" in yaml
    if has_marks or not yaml[4:5].isalpha():
        return None
    try:
        data: Any = parse_yaml(yaml)
    except ValueError:
        return None
    # With as many keys as lines, none is repeated and no value runs on.
    if type(data) is not dict or not len(data) == yaml.count("\n") - 1 < limits.NODES / 2:
        return None
    for key, value in data.items():
        # The two parsers differ on which digits are numbers, and on an empty block.
        if type(key) is not str or type(value) is not str or not value[:1].isalpha():
            return None
    return data
