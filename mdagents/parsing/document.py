"""A file's text, and where in it each key and value is."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any

from yaml import MappingNode, Node, SequenceNode, YAMLError

from mdagents.model.places import TOP, Excerpt, KeyPath, Location, Place, Span, Where
from mdagents.parsing import nodes

# Characters that libyaml refuses, or reads otherwise than editors and Claude Code do.
INVISIBLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
_NAME = re.compile(r"[\w-]+")
_CONTEXT = 80


def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n"))]


class Document:
    """Positions are worked out on first use: most files never need one.

    For Markdown, `text` ends with the frontmatter. `yaml` has the same lines as the parser is given
    them. It differs where loose text was masked, and `recovered` then says where those values are.
    """

    def __init__(
        self,
        file: str,
        text: str = "",
        yaml: str | None = None,
        recovered: Mapping[KeyPath, Span] | None = None,
    ) -> None:
        self.file = file
        self.text = text
        self.yaml = text if yaml is None else yaml
        self.recovered = recovered or {}

    @cached_property
    def _has_tabs(self) -> bool:
        return "\n\t" in self.text

    @cached_property
    def _pairs(self) -> dict[int, dict[str, tuple[Node, Node]]]:
        """The keys and values of each mapping that has been looked into."""
        return {}

    @cached_property
    def root(self) -> Node | None:
        try:
            return nodes.compose(self.yaml)
        except (YAMLError, RecursionError):
            return None

    def forget_nodes(self) -> None:
        """Nodes take several times the room of their text, and can be composed again."""
        vars(self).pop("root", None)
        vars(self).pop("_pairs", None)

    def with_body(self, text: str) -> "Document":
        """The same frontmatter, in the text of the whole file."""
        whole = Document(self.file, text, self.yaml, self.recovered)
        whole.ignored = self.ignored
        return whole

    @cached_property
    def ignored(self) -> dict[str, Span]:
        """The rules that a `# mdagents: ignore[...]` comment names."""
        if "mdagents:" not in self.text:
            return {}
        comments = re.compile(r"(?<!\S)# ?mdagents: ?ignore\[([\w, -]{0,999})\]")
        spans = [comment.span(1) for comment in comments.finditer(self.text)]
        rules = (rule for span in spans for rule in _NAME.finditer(self.text, *span))
        return {rule[0]: rule.span() for rule in rules}

    @cached_property
    def aliases(self) -> set[str]:
        return set(re.findall(r"\*([\w-]+)", self.yaml))

    @cached_property
    def private_lines(self) -> set[int]:
        """The lines of inline MCP servers and of HTTP headers, which may hold credentials."""
        private: set[int] = set()
        lowered = self.text.lower()
        if "server" in lowered or "headers" in lowered:
            opening, depth = re.compile(r"(?:mcp.?servers?|headers)\W?\s?:"), None
            for number, line in enumerate(lowered.split("\n"), 1):
                indent = len(line) - len(line.lstrip(" \t-"))
                if depth is not None and indent <= depth and line[indent:].strip()[:1].isalpha():
                    depth = None
                if depth is None and opening.search(line):
                    depth = indent
                if depth is not None:
                    private.add(number)
        return private

    @cached_property
    def _starts(self) -> list[int]:
        return _line_starts(self.text)

    @cached_property
    def _yaml_starts(self) -> list[int]:
        return _line_starts(self.yaml)

    def offset(self, mark: Any) -> int:
        """Where one of the parser's marks is in `text`."""
        if not self._has_tabs:
            return int(mark.index)
        # Tabs may have become spaces, which moves a line's start but not its end.
        line: int = min(mark.line, len(self._yaml_starts) - 2)
        from_end: int = self._yaml_starts[line + 1] - mark.index
        start = self._starts[line]
        return max(start, self._starts[line + 1] - from_end) if mark.column else start

    def node_span(self, node: Node) -> Span:
        return self.offset(node.start_mark), self.offset(node.end_mark)

    def find(self, path: KeyPath) -> tuple[Node | None, Node | None]:
        """The key and value nodes at this path, or as far along it as the file goes."""
        key, node = None, self.root
        for step in path:
            if type(node) is MappingNode:
                if id(node) not in self._pairs:
                    self._pairs[id(node)] = {nodes.key_text(k): (k, v) for k, v in node.value}
                if step not in self._pairs[id(node)]:
                    break
                key, node = self._pairs[id(node)][str(step)]
            elif type(node) is SequenceNode and isinstance(step, int) and step < len(node.value):
                key = node = node.value[step]
            else:
                break
        return key, node

    def occurrences(self, word: str, path: KeyPath) -> Iterator[Span]:
        """Where a whole word is inside a value, but for comments and the brackets after a name."""
        _, node = self.find(path)
        start, end = self.recovered.get(path) or (self.node_span(node) if node else TOP)
        while word and (start := self.text.find(word, start, end)) >= 0:
            after = start + len(word)
            line = self.text[max(start - 200, 0) : start].rpartition("\n")[2]
            neighbours = line[-1:] + self.text[after : after + 1]
            if not re.search(r"[\w/-]", neighbours) and not re.search(r" #|\w\([^)]*+$", line):
                yield start, after
            start = after

    def span(self, where: Where) -> Span:
        """A word that is not found gives its value, and a value over several lines its key."""
        if not isinstance(where, Place):
            return where
        if found := next(self.occurrences(where.word, where.path), None) if where.word else None:
            return found
        if where.path in self.recovered and (where.part != "key" or not self.yaml):
            return self.recovered[where.path]
        key, node = self.find(where.path) if where.path else (None, None)
        if key is None or node is None:
            return TOP
        start, end = self.node_span(node)
        is_short = node.start_mark.line == key.start_mark.line or isinstance(node.value, str)
        shows_value = where.part != "key" and start < end and is_short
        return (start, end) if shows_value else self.node_span(key)

    def written(self, where: Where) -> str:
        return self.text[slice(*self.span(where))]

    def position(self, offset: int) -> tuple[int, int]:
        line = min(bisect_right(self._starts, offset), len(self._starts) - 1)
        return line, offset - self._starts[line - 1] + 1

    def line(self, number: int) -> Span:
        return self._starts[number - 1], self._starts[number] - 1

    def locate(self, where: Where) -> Location:
        span = self.span(where)
        line, column = self.position(span[0])
        return Location(line, column, *self.position(span[1]), self._excerpt(span, line))

    def _excerpt(self, span: Span, line: int) -> Excerpt | None:
        first, last = self.line(line)
        if first == last or line in self.private_lines:
            return None
        start, text = span[0], self.text
        end = min(span[1], last, start + _CONTEXT)
        left, right = max(first, start - _CONTEXT // 2), min(last, end + _CONTEXT // 2)
        before = f"...{text[left:start]}" if left > first else text[left:start]
        after = f"{text[end:right]}..." if right < last else text[end:right]
        return Excerpt(before, text[start:end], after)
