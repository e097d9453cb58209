"""Fences and YAML: where what is read may not be what was written."""

import re

from yaml import Node, ScalarNode

from mdagents import host, limits
from mdagents.definition.tools import name_of
from mdagents.draft import TOP, Draft
from mdagents.findings import Edit, Span
from mdagents.rules.rule import BLOCKING, ERROR, WARNING, Fault, rule
from mdagents.syntax.nodes import every_node
from mdagents.syntax.quoting import block_or_quote, quote
from mdagents.wording import code


@rule(BLOCKING)
def broken_fence(_: Draft) -> Fault:
    """A file has field lines near its top, but does not open with `---`.

    Claude Code skips it. An empty file is broken in the same way.
    """
    return Fault(
        TOP,
        "the file does not open with `---`",
        "make the first line exactly `---`, and close the fields with another; Claude Code skips "
        "this file",
    )


@rule(BLOCKING)
def unclosed_fence(_: Draft, opening: int) -> Fault:
    """The frontmatter is never closed, so fields cannot be told from the prompt."""
    return Fault(
        (opening, opening + 3),
        "the frontmatter is never closed",
        "put `---` on a line of its own, not indented, after the last field",
    )


@rule(ERROR)
def text_before_fence(draft: Draft, opening: int) -> Fault:
    """Blank lines or comments stand before the opening `---`, so Claude Code skips the file.

    The fix moves the fence to the top, and keeps the comments inside the frontmatter.
    """
    lines = [line.strip() for line in draft.document.text[:opening].split("\n")]
    comments = "".join(f"\n{'# ' * (line[0] != '#')}{line}" for line in lines if line)
    return Fault(
        (0, opening),
        "there is text or a blank line before the opening `---`",
        "make `---` the very first line; Claude Code skips this file",
        None if "---" in comments else Edit((0, opening + 3), f"---{comments}", revives=True),
    )


@rule(ERROR)
def bare_line_ends(_: Draft) -> Fault:
    """Lines end in a lone carriage return, so Claude Code skips the file."""
    return Fault(TOP, "lines end in a lone CR", "save with LF or CRLF; Claude Code skips this file")


@rule(WARNING)
def long_fence(draft: Draft, span: Span) -> Fault:
    """The closing fence has more than three dashes. Claude Code puts the rest in the prompt."""
    return Fault(
        span,
        "the closing fence is longer than `---`",
        "write `---`; Claude Code starts the prompt with the other dashes",
        Edit(span, "---"),
    )


@rule(ERROR)
def dashes_in_frontmatter(draft: Draft, offset: int) -> Fault:
    """`---` stands inside the frontmatter, where Claude Code takes it for the end.

    Every field after it is lost. If that is `tools`, the agent gets every tool.
    """
    span, description = draft.value("description"), draft.data.get("description")
    fix = None
    if isinstance(description, str) and span[0] <= offset < span[1]:
        line_end = "\n" * draft.written(span).endswith("\n")
        fix = Edit(span, quote(description) + line_end, revives=True)
    return Fault(
        (offset, offset + 3),
        "`---` inside the frontmatter",
        "use other punctuation; Claude Code ends the frontmatter here and loses the fields below, "
        "so the agent may get every tool",
        fix,
    )


@rule(BLOCKING)
def invalid_syntax(_: Draft, offset: int, problem: str, remedy: str) -> Fault:
    """The YAML or JSON cannot be read, and what was meant is not plain."""
    return Fault((offset, offset + 1), problem, remedy)


@rule(WARNING)
def loose_yaml(draft: Draft, span: Span, key: str | None, text: str) -> Fault:
    """The frontmatter is not valid YAML, though Claude Code happens to read it as meant.

    Other tools reject it, and a small edit can make Claude Code skip it.
    """
    message, remedy, fix = _loose(span, key, text)
    return Fault(span, message, f"{remedy}; only Claude Code's guesswork reads this", fix)


@rule(ERROR)
def misread_yaml(draft: Draft, span: Span, key: str | None, text: str) -> Fault:
    """The meaning is plain, but Claude Code skips the file or reads something else.

    Usual causes are a description over several lines with `key:` in it, one that opens with a
    quote and goes on, and ` #`, where YAML starts a comment.
    """
    message, remedy, fix = _loose(span, key, text)
    consequence = "Claude Code skips this file or misreads it"
    return Fault(span, message, f"{remedy}; {consequence}", fix._replace(revives=True))


def _loose(span: Span, key: str | None, text: str) -> tuple[str, str, Edit]:
    if key is None:
        return "tabs indent this line", "indent with spaces", Edit(span, "  " * len(text))
    message = f"YAML does not read {code(key)} as the text that is written"
    return message, "put it in quotes or a `|` block", Edit(span, block_or_quote(text))


@rule(ERROR)
def unindented_value(draft: Draft, node: Node) -> Fault | None:
    """A quoted text or a list in brackets goes on at the margin, so Claude Code skips the file."""
    span = draft.document.span(node)
    written = draft.written(span)
    if not (margin := re.search(r"\n(?=[^ \t\n#])(?![\]}]\Z)", written)):
        return None
    return Fault(
        (span[0] + margin.end(), span[1]),
        "this line continues a value, but is not indented",
        "indent it; Claude Code skips this file",
        Edit(span, re.sub(r"\n(?=[^ \t\n])", "\n  ", written), revives=True),
    )


@rule(ERROR)
def glued_comment(draft: Draft, root: Node) -> Fault | None:
    """No space stands before the `#` that starts a comment, so Claude Code skips the file."""
    text = list(draft.document.text)
    for node in every_node(root):
        if type(node) is ScalarNode:
            start, end = draft.document.span(node)
            start = draft.document.text.find("\n", start) + 1 if node.style in ("|", ">") else start
            text[start:end] = draft.written((start, end)).replace("#", "x")
    for start, end in draft.document.spans.values():
        text[start:end] = "x" * (end - start)
    opening = draft.document.offset(root.start_mark)
    if not (match := re.compile(r"(?m)^[^#\n]++(?<=[^ \t])#").search("".join(text), opening)):
        return None
    span = (match.end() - 1, match.end())
    remedy = "put a space before it; Claude Code skips this file"
    return Fault(
        span, "this comment has no space before it", remedy, Edit(span, " #", revives=True)
    )


@rule(ERROR)
def not_text(draft: Draft, span: Span, text: str) -> Fault:
    """A value that must be text is a number or `true` to YAML.

    mdagents keeps it as written. Claude Code skips the file, or the hook or server it is in.
    """
    return Fault(
        span,
        "YAML does not read this value as text",
        "put it in quotes; Claude Code skips the file or this part of it",
        Edit(span, quote(text), revives=True) if draft.written(span) == text else None,
    )


@rule(BLOCKING)
def duplicate_key(_: Draft, span: Span, key: object) -> Fault:
    """One key stands twice in a mapping. Claude Code takes the last, without a word."""
    return Fault(span, f"{code(key)} is set twice", "keep one; Claude Code ignores the first")


@rule(BLOCKING)
def yaml_marker(draft: Draft, node: Node) -> Fault | None:
    """A word starts with `!` or `&`, which YAML takes for a tag or an anchor, and drops.

    `disallowedTools: !Bash` denies nothing. Anchors that are used, and `!!str`, are fine.
    """
    start, _ = draft.document.span(node)
    marker = re.compile(r"&[\w-]++|![^\s\]]*+").match(draft.document.yaml, node.start_mark.index)
    if marker is None or marker[0] == "!!str" or marker[0][1:] in draft.document.aliases:
        return None
    # An anchor that is not used yet does no harm in front of a list or a mapping.
    if marker[0][0] == "&" and type(node) is not ScalarNode:
        return None
    return Fault(
        (start, start + len(marker[0])),
        f"YAML drops a word that starts with `{marker[0][0]}`",
        "remove that character, or put the value in quotes",
    )


_ANY = r"[ \t]*+\S"
_LIST = r"[ \t]*+(?:\n[ \t]*+-[ \t]++)?+(?P<list>.{0,2000}+)"
# What has to follow a field's name for it to be that field, and not prose.
SHAPES = {
    "tools": _LIST,
    "disallowedTools": r"\s*+\S",
    "permissionMode": _ANY,
    "maxTurns": _ANY,
    "isolation": r"""[ \t]*+["']?(?:worktree|remote)\b""",
    "hooks": r"""\s*+\{?\s*+["']?(?:Pre|Post|Permission|Stop|Subagent|Session|UserPrompt)\w*+\W""",
    "model": rf"[ \t]++(?:{'|'.join(host.MODEL_ALIASES)}|claude-[\w.-]++)[ \t]*+(?:\n|\Z)",
}
# A line that is wholly a comment about a field, or a field with its value in closed quotes.
_DELIBERATE = re.compile(
    rf"""^[ \t]*+(?:#[ \t#]*+(?:{"|".join(SHAPES)}):.*+"""
    r"""|[\w-]++:[ \t]++(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\n]|'')*+')[ \t]*+$)""",
    re.MULTILINE,
)


def _is_tool_list(text: str, starts_line: bool) -> bool:
    text = re.sub(r"\([^()]*+\)", "", text).partition(" #")[0].strip()
    if text.startswith(("name:", "[{")):  # An MCP server's own `tools`.
        return False
    if starts_line or text in ("[]", '""', ""):
        return starts_line or bool(text)
    names = [name_of(word) for word in re.findall(r"""[^\s,\[\]"']+""", text)]
    known = [name in host.TOOL_NAMES or name.startswith("mcp__") for name in names]
    return 2 * sum(known) > len(known) or (any(known) and text.count(",") + 1 == len(known))


@rule(BLOCKING)
def swallowed_field(draft: Draft, field: str, within: Span) -> Fault | None:
    """A restricting field stands inside another value or a comment, and is otherwise absent.

    It was indented too far, or the line break before it was lost. The agent would run without it.
    """
    text = _DELIBERATE.sub(lambda line: " " * len(line[0]), draft.written(within))
    # A slip that indents the line can have taken the place of its first letter.
    key = rf"(?:{field[0]}|(?<=\n[ \t])){field[1:]}:"
    for count, match in enumerate(re.finditer(f"{key}(?={SHAPES[field]})", text)):
        before = text[max(0, match.start() - 40) : match.start()].rstrip(" \t")
        if (
            field != "tools"
            or count > limits.FINDINGS
            or _is_tool_list(match["list"], before.endswith("\n"))
        ):
            return Fault(
                (within[0] + match.start(), within[0] + match.end()),
                f"`{field}:` stands inside another value, so it has no effect",
                f"start a line with it, level with `description`. If it is only text, set "
                f"`{field}` as well, or put the text in quotes on one line",
            )
    return None


@rule(WARNING)
def useless_ignore(_: Draft, span: Span, rule_id: str, exists: bool) -> Fault:
    """A `# mdagents: ignore[...]` comment names an error, or no rule at all.

    Only warnings and notes can be silenced.
    """
    problem = "is an error, and cannot be ignored" if exists else "is no rule"
    return Fault(span, f"{code(rule_id)} {problem}", "`mdagents rules` lists the warnings")
