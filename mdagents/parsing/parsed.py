"""What the parsers return."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mdagents.model import TOP, KeyPath, Span, Where, limits
from mdagents.parsing.document import Document
from mdagents.parsing.nodes import Builder, compose


class Problem(NamedTuple):
    """Why something could not be read. The rule whose id is `kind` makes a finding of it."""

    kind: str
    document: Document
    where: Where = TOP
    detail: str = ""
    remedy: str = ""


class LooseText(NamedTuple):
    """A value that is not YAML but plainly text, or with no key, tabs that indent a line."""

    key: str | None
    span: Span
    text: str


def _is_simple(yaml: str, data: object) -> bool:
    """Each key has one line of text, as in nine files of ten. No rule of syntax then applies."""
    if type(data) is not dict or not len(data) == yaml.count("\n") - 1 < limits.NODES / 2:
        return False
    has_marks = "#" in yaml or "&" in yaml or "!" in yaml
    return not has_marks and {*map(type, data.values())} == {str}


class ParsedFile(NamedTuple):
    """`data` is a dict, or `None` if there is a `problem` or no frontmatter."""

    document: Document
    text: str = ""
    data: Any = None
    problem: Problem | None = None
    syntax: str = "markdown"
    # Each key that occurs twice in one mapping: the path to it, and its problem.
    repeated_keys: Sequence[tuple[KeyPath, Problem]] = ()

    # Only Markdown has the rest. `fences` has the offsets of the two `---` lines.
    fences: Span | None = None
    body: str = ""
    line_end: str = "\n"
    loose: Sequence[LooseText] = ()
    # Whether Claude Code reads the loose text as we do.
    host_agrees: bool = True
    is_simple: bool = False

    def loaded(self) -> "ParsedFile":
        """With the data in its document's YAML. Raises `YAMLError` or `LimitError`."""
        document, builder = self.document, Builder()
        document.root = compose(document.yaml)
        data = document.root and builder.build(document.root)
        repeated = [
            (path, Problem("duplicate-key", document, document.node_span(node), str(path[-1])))
            for path, node in builder.repeated
        ]
        is_simple = bool(self.fences) and _is_simple(document.yaml, data)
        return self._replace(data=data, repeated_keys=repeated, is_simple=is_simple)
