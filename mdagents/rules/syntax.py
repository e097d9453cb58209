"""YAML, where what is read may not be what was written."""

import re
from collections.abc import Iterable, Iterator

from yaml import MappingNode, Node, ScalarNode

from mdagents.definitions import Entry
from mdagents.model import Fix, code
from mdagents.model.secrets import key_name
from mdagents.parsing.nodes import every_node, key_text
from mdagents.parsing.parsed import LooseText, ParsedFile, Problem
from mdagents.parsing.quoting import block_or_quote, quote
from mdagents.rules import registry
from mdagents.rules.registry import BLOCKING, ERROR, FILE, WARNING, Fault, Faults, problem_rule

_FREE_TEXT = ("command", "prompt", "description", "initialPrompt")


def is_not_simple(file: ParsedFile, _: Entry) -> bool:
    return not file.is_simple


def _nodes(file: ParsedFile, entry: Entry, signs: str) -> Iterable[Node]:
    """The entry's nodes, if its YAML has one of these characters. Most have none of them."""
    if file.syntax == "json":
        return ()
    yaml = file.document.yaml
    top = file.document.find(entry.path)[1] if entry.path else file.document.root
    if top and entry.path:
        yaml = yaml[top.start_mark.index : top.end_mark.index + 200]
    return every_node(top) if top and any(sign in yaml for sign in signs) else ()


def _pairs(file: ParsedFile, entry: Entry, signs: str) -> Iterator[tuple[Node, Node]]:
    for node in _nodes(file, entry, signs):
        yield from node.value if type(node) is MappingNode else ()


@problem_rule(BLOCKING)
def invalid_syntax(problem: Problem) -> Faults:
    """The YAML or JSON cannot be read, and what was meant is not plain.

    Fails:
        tools: [Read, Grep
    Passes:
        tools: [Read, Grep]
    """
    yield Fault(problem.where, problem.detail, problem.remedy)


def _loose(loose: LooseText, consequence: str, *, makes_loadable: bool) -> Fault:
    message, remedy, text = "tabs indent this line", "indent with spaces", loose.text.expandtabs(2)
    if loose.key:
        message = f"YAML does not read {code(loose.key)} as the text that is written"
        remedy, text = "put it in quotes or a `|` block", block_or_quote(loose.text)
    fix = Fix(loose.span, text, makes_loadable)
    return Fault(loose.span, message, f"{remedy}; {consequence}", fix)


@FILE.rule(WARNING, when=is_not_simple)
def loose_yaml(file: ParsedFile, _: Entry) -> Faults:
    """The frontmatter is not valid YAML, though Claude Code happens to read it as meant.

    Other tools reject it, and a small edit can make Claude Code skip it.

    Fails:
        description: Use when: a diff is ready
    Passes:
        description: "Use when: a diff is ready"
    """
    for loose in file.loose if file.host_agrees else ():
        yield _loose(loose, "only Claude Code's guesswork reads this", makes_loadable=False)


@FILE.rule(ERROR, when=is_not_simple)
def misread_yaml(file: ParsedFile, _: Entry) -> Faults:
    """The meaning is plain, but Claude Code skips the file or reads something else.

    Usual causes are a description over several lines with `key:` in it, one that opens with a
    quote and goes on, and ` #`, where YAML starts a comment.

    Fails:
        description: Sorts issues, such as #12.
    Passes:
        description: "Sorts issues, such as #12."
    """
    for loose in () if file.host_agrees else file.loose:
        yield _loose(loose, "Claude Code skips this file or misreads it", makes_loadable=True)


@FILE.rule(ERROR, when=is_not_simple)
def unindented_value(file: ParsedFile, _: Entry) -> Faults:
    """A quoted text or a list in brackets goes on at the margin, so Claude Code skips the file.

    Fails:
        tools: [Read,
        Grep]
    Passes:
        tools: [Read,
          Grep]
    """
    root = file.document.root if file.fences else None
    for _key, node in root.value if root else ():
        if node.start_mark.line == node.end_mark.line:
            continue
        is_enclosed = node.style in ("'", '"') if type(node) is ScalarNode else node.flow_style
        written = file.document.written(span := file.document.node_span(node))
        if is_enclosed and (margin := re.search(r"\n(?=[^ \t\n#])(?![\]}]\Z)", written)):
            message = "this line continues a value, but is not indented"
            remedy = "indent it; Claude Code skips this file"
            fix = Fix(span, re.sub(r"\n(?=[^ \t\n])", "\n  ", written), makes_loadable=True)
            yield Fault((span[0] + margin.end(), span[1]), message, remedy, fix)


@FILE.rule(ERROR, when=is_not_simple)
def unindented_block(file: ParsedFile, entry: Entry) -> Faults:
    """A block's `|` or `>` is level with its key, so Claude Code skips the file.

    Fails:
        description:
        >
          Reviews a diff.
    Passes:
        description: >
          Reviews a diff.
    """
    for key, value in _pairs(file, entry, "|>") if file.fences else ():
        is_block = type(value) is ScalarNode and value.style in ("|", ">")
        mark, key_mark = value.start_mark, key.start_mark
        # An alias has the marks of its anchor, further up.
        if is_block and mark.line > key_mark.line and mark.column <= key_mark.column:
            gap = file.document.offset(key.end_mark), file.document.offset(mark)
            is_bare = file.document.written(gap).strip() == ":"
            message = "this block starts level with its key"
            remedy = "move this mark up, behind the key's colon; Claude Code skips this file"
            fix = Fix(gap, ": ", makes_loadable=True) if is_bare else None
            yield Fault((gap[1], gap[1] + 1), message, remedy, fix)


@FILE.rule(ERROR, when=is_not_simple)
def glued_comment(file: ParsedFile, _: Entry) -> Faults:
    """No space comes before the `#` that starts a comment, so Claude Code skips the file.

    Fails:
        tools: [Read]# few
    Passes:
        tools: [Read] # few
    """
    document = file.document
    if not file.fences or "#" not in document.yaml or document.root is None:
        return
    text = list(document.text)
    for node in every_node(document.root):
        if type(node) is ScalarNode:
            start, end = document.node_span(node)
            start = document.text.find("\n", start) + 1 if node.style in ("|", ">") else start
            text[start:end] = document.written((start, end)).replace("#", "x")
    for start, end in document.recovered.values():
        text[start:end] = "x" * (end - start)
    first_field = document.offset(document.root.start_mark)
    if match := re.compile(r"(?m)^[^#\n]++(?<=[^ \t])#").search("".join(text), first_field):
        span = (match.end() - 1, match.end())
        remedy = "put a space before it; Claude Code skips this file"
        fix = Fix(span, " #", makes_loadable=True)
        yield Fault(span, "this comment has no space before it", remedy, fix)


@FILE.rule(ERROR, when=is_not_simple)
def bare_dash(file: ParsedFile, entry: Entry) -> Faults:
    """A `-` is by itself inside brackets, as in `args: [cat, -]`, and has no quotes.

    YAML 1.2 does not allow that, so Claude Code skips the file or reads the list as text.

    Fails:
        tags: [a, -]
    Passes:
        tags: [a, "-"]
    """
    for node in _nodes(file, entry, "[{") if file.fences else ():
        span = file.document.node_span(node)
        if node.value == "-" and file.text.startswith(("-,", "-]", "-}"), span[0]):
            remedy = 'write `"-"`; Claude Code skips this file or misreads it'
            message = "this `-` has no quotes"
            yield Fault(span, message, remedy, Fix(span, '"-"', makes_loadable=True))


@FILE.rule(BLOCKING, when=is_not_simple)
def cut_by_comment(file: ParsedFile, entry: Entry) -> Faults:
    """YAML ends a command, a prompt or a map's description at ` #`, where it seems to go on.

    `echo see #12; exit 2` loses its `exit 2`, and with it the guard.

    Fails:
        hooks:
          PreToolUse:
            - matcher: Bash
              hooks:
                - type: command
                  command: echo see #12; exit 2
    Passes:
        hooks:
          PreToolUse:
            - matcher: Bash
              hooks:
                - type: command
                  command: "echo 'see #12'; exit 2"
    """
    for key, value in _pairs(file, entry, "#"):
        if type(value) is ScalarNode and key_text(key) in _FREE_TEXT and not value.style:
            end = file.document.offset(value.end_mark)
            if re.compile(r"[ \t]++#\S").match(file.text, end):
                remedy = "put the whole text in quotes, or write `# ` if a comment is meant"
                yield Fault((end, end + 2), "YAML drops the rest of this line as a comment", remedy)


@FILE.rule(BLOCKING, when=is_not_simple)
def yaml_marker(file: ParsedFile, entry: Entry) -> Faults:
    """A word starts with `!` or `&`, which YAML takes for a tag or an anchor, and drops.

    `disallowedTools: !Bash` denies nothing. Anchors that are used, and `!!str`, are fine.

    Fails:
        disallowedTools: !Bash
    Passes:
        disallowedTools: Bash
    """
    document = file.document
    for node in _nodes(file, entry, "&!"):
        marker = re.compile(r"&[\w-]++|![^\s\]]*+").match(document.yaml, node.start_mark.index)
        if marker is None or marker[0] == "!!str" or marker[0][1:] in document.aliases:
            continue
        # An anchor that is not used yet does no harm in front of a list or a mapping.
        if marker[0][0] == "!" or type(node) is ScalarNode:
            start = document.offset(node.start_mark)
            message = f"YAML drops a word that starts with `{marker[0][0]}`"
            remedy = "remove that character, or put the value in quotes"
            yield Fault((start, start + len(marker[0])), message, remedy)


@problem_rule(ERROR)
def not_text(problem: Problem) -> Faults:
    """A value that must be text is a number or `true` to YAML.

    mdagents keeps it as written. Claude Code skips the file, or the hook or server it is in.

    Fails:
        name: 12
    Passes:
        name: "12"
    """
    is_plain = problem.document.written(problem.where) == problem.detail
    message = "YAML does not read this value as text"
    remedy = "put it in quotes; Claude Code skips the file or this part of it"
    fix = Fix(problem.where, quote(problem.detail), makes_loadable=True) if is_plain else None
    yield Fault(problem.where, message, remedy, fix)


@problem_rule(BLOCKING)
def duplicate_key(problem: Problem) -> Faults:
    """One key occurs twice in a mapping. Claude Code takes the last, without a word.

    Fails:
        tools: Read
        tools: Grep
    Passes:
        tools: Read, Grep
    """
    message = f"{key_name(problem.detail)} is set twice"
    yield Fault(problem.where, message, "keep one; Claude Code ignores the first")


@FILE.rule(WARNING, when=is_not_simple)
def useless_ignore(file: ParsedFile, _: Entry) -> Faults:
    """A `# mdagents: ignore[...]` comment names an error, or no rule at all.

    Only warnings and notes can be silenced.

    Fails:
        # mdagents: ignore[unknown-key]
    Passes:
        # mdagents: ignore[unknown-color]
        color: teal
    """
    for name, span in file.document.ignored.items() if file.fences else ():
        if name not in registry.RULES or registry.RULES[name].verdict.severity == "error":
            problem = "cannot be ignored" if name in registry.RULES else "is no rule"
            yield Fault(span, f"{code(name)} {problem}", "`mdagents rules` lists the warnings")
