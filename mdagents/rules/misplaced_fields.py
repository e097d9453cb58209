"""A restricting field belongs at the top level of the frontmatter. Anywhere else, it is lost."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from yaml import ScalarNode

from mdagents.definitions import Entry
from mdagents.model import Span, code, host
from mdagents.model.fields import OUR_FIELDS, RESTRICTING
from mdagents.model.hooks import each_hook
from mdagents.model.keys import field_meant
from mdagents.model.spelling import bare
from mdagents.parsing.parsed import ParsedFile
from mdagents.rules.registry import BLOCKING, FILE, Fault, Faults
from mdagents.rules.syntax import is_not_simple

_OTHER_COLONS = "：﹕︓꞉∶˸։׃፥ː"
_COLON = f"[:{_OTHER_COLONS}]"
# The last word or two before a colon, matched backwards from it.
_WORDS = re.compile(r""":[*`"' \t]{0,50}+(?P<both>(?P<last>[\w-]{4,30}+)(?: [\w-]{1,30}+)?)""")
# A line that is wholly a comment about a key, and a value in closed quotes on one line.
_COMMENTED_OUT = r"^[ \t]*+#++[ \t]++[\w-]++:.*+"
_QUOTED = r"""(?<=:)[ \t]++(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\n]|'')*+')[ \t]*+$"""
# Blank lines and fences, and `key: value` lines with what is indented or listed below them.
_FIELD_LINES = re.compile(
    r"(?:[ \t]*+(?:(?:-{3,}+|```\w*+|\{|<!--.*-->)[ \t]*+(?:\n#.*+)*+)?\n"
    rf"|[ \t\u200b\ufeff\x22]*+[\w-]++(?: [\w-]++)?[ \x22]?{_COLON}.*+(?:\n(?:[ \t#]|- ).*+)*+)*+"
)
_DENYING_LINES = r"\b(?:{lists}):.*+(?:\n[ \t#]*+[-#].*+)*+|\bmatcher:.*+"
_TOOL = "|".join([*host.TOOLS, "mcp__"])
_HIDING_COMMENT = rf"(?:[,:|\n-] *|(?= #.{{0,200}}(?:{_TOOL})) )(?P<sign>#)[^\s#]"
_RESTRICTING = frozenset(RESTRICTING)


class _Key(NamedTuple):
    field: str
    span: Span
    starts_line: bool


@lru_cache(maxsize=4096)
def _spelling(both: str, last: str) -> tuple[str, str] | None:
    """The restricting field that these words end in, and its key as it is written."""
    both, last = both[::-1], last[::-1]
    # The line break before it may have been lost.
    glued = [last[-len(field) :] for field in RESTRICTING if bare(last).endswith(field.lower())]
    keys = (both, last, *sorted(glued, key=len, reverse=True))
    return next(((f, key) for key in keys if (f := field_meant(key, _RESTRICTING))), None)


def _with_plain_colons(text: str) -> str:
    for colon in () if text.isascii() else _OTHER_COLONS:
        text = text.replace(colon, ":")
    return text


def _keys_in(text: str) -> list[_Key]:
    """Whatever comes before a colon and is some spelling of a restricting field."""
    keys = []
    for words in _WORDS.finditer(_with_plain_colons(text)[::-1]):
        if spelling := _spelling(*words.groups()):
            field, key = spelling
            start, end = len(text) - words.start("last") - len(key), len(text) - words.start()
            lead = text[max(0, start - 60) : start].rpartition("\n")[2]
            keys.append(_Key(field, (start, end), not lead.strip(' \t\u200b\ufeff"')))
    return keys[::-1]


def _lost_keys(text: str, entry: Entry) -> Iterator[_Key]:
    """The keys in this text of the restricting fields that the entry lacks."""
    for key in _keys_in(text):
        if key.field in entry.data or key.field not in entry.source.dialect.keys:
            continue
        # `maxTurns` and `allowed-tools` are never prose. For a plain word, the value decides.
        written = text[key.span[0] : key.span[1] - 1]
        is_word = key.field.islower() and len(bare(written)) <= len(key.field) + 1
        value = text[key.span[1] : key.span[1] + 2000].lstrip()
        # An MCP server has a list of mappings under a `tools` of its own.
        is_exact = key.starts_line and written == key.field and not re.match(r"- name:|\[\{", value)
        is_exact = is_exact and key.field not in OUR_FIELDS
        if not is_word or is_exact or re.match(RESTRICTING[key.field].looks_like, value):
            yield key


def _first_of_each(keys: Iterable[_Key], entry: Entry) -> list[_Key]:
    """A field that is misspelled at the top level has a finding of its own."""
    firsts = {key.field: key for key in reversed(list(keys))}
    misspelled = set(map(field_meant, entry.data)) if firsts else set()
    return [key for field, key in firsts.items() if field not in misspelled]


def _own_yaml(file: ParsedFile, entry: Entry) -> tuple[int, str]:
    """Where the entry's part of the file starts, and its text."""
    _, node = file.document.find(entry.path) if file.syntax == "yaml" else (None, None)
    start, end = file.document.node_span(node) if node else file.fences or (0, 0)
    return start, file.text[start:end]


@FILE.rule(BLOCKING, when=is_not_simple)
def commented_tool(file: ParsedFile, entry: Entry) -> Faults:
    """In `disallowedTools`, `deny` or a matcher, a `#` with no space after it hides a tool.

    `Bash, #Write` denies only Bash. `# ` with a space is taken for a comment that is meant.

    Fails:
        disallowedTools: Bash, #Write
    Passes:
        disallowedTools: Bash, Write
    """
    start, text = _own_yaml(file, entry)
    # Without `permissions`, a `deny` is someone's metadata.
    lists = "disallowedTools|deny" if "permissions" in entry.fields else "disallowedTools"
    for lines in re.finditer(_DENYING_LINES.format(lists=lists), text) if "#" in text else ():
        if sign := re.search(_HIDING_COMMENT, lines[0][:10_000]):
            offset = start + lines.start() + sign.start("sign")
            remedy = "remove the `#`, or write `# ` if a comment is meant"
            yield Fault((offset, offset + 1), "YAML drops the rest of this line", remedy)


def _tool_keys_of_their_own(file: ParsedFile, entry: Entry) -> Iterator[Span]:
    """Where a hook's `tool` and a server's empty `tools` are. They look just like a lost field."""
    hooks = each_hook(entry.fields.get("hooks"))
    paths = [("hooks", *path, "tool") for path, _, hook in hooks if "tool" in hook]
    for index, item in enumerate(entry.fields.get("mcpServers") or ()):
        for name, server in item.items() if isinstance(item, dict) else ():
            if server.get("tools") == []:
                paths.append(("mcpServers", index, name, "tools"))
    for path in paths:
        key, _ = file.document.find((*entry.path, *path))
        if isinstance(key, ScalarNode):
            yield file.document.node_span(key)


def _has_more_colons_than_keys(file: ParsedFile, entry: Entry) -> bool:
    return not file.fences or _with_plain_colons(file.document.text).count(":") > len(entry.data)


@FILE.rule(BLOCKING, when=_has_more_colons_than_keys)
def swallowed_field(file: ParsedFile, entry: Entry) -> Faults:
    """A restricting field is inside another value or a comment, and is otherwise absent.

    It was indented too far, or the line break before it was lost. The agent would run without it.
    Any spelling of the key counts, and any script's colon.

    Fails:
        description: |
          Reviews a diff.
          tools: Read
    Passes:
        description: |
          Reviews a diff.
        tools: Read
    """
    start, text = _own_yaml(file, entry)
    if not any(_lost_keys(text, entry)):
        return
    text = re.sub(f"(?m){_COMMENTED_OUT}|{_QUOTED}", lambda m: re.sub(_COLON, " ", m[0]), text)
    # Hooks and metadata have a `model` of their own, so that key counts only in the description.
    description = str(entry.data.get("description"))
    in_description = any(key.field == "model" for key in _lost_keys(description, entry))
    keys = [key for key in _lost_keys(text, entry) if key.field != "model" or in_description]
    theirs = {offset for span in _tool_keys_of_their_own(file, entry) for offset in range(*span)}
    keys = [key for key in keys if start + key.span[0] not in theirs]
    for field, span, _ in _first_of_each(keys, entry):
        message = f"{code(text[slice(*span)])} is inside another value or a comment, so is lost"
        remedy = f"start a line with `{field}:`, level with `description`. If it is only text, set "
        remedy += f"`{field}` as well, put it in quotes on one line, or after `# `"
        yield Fault((start + span[0], start + span[1]), message, remedy)


@FILE.rule(BLOCKING)
def field_below_fence(file: ParsedFile, entry: Entry) -> Faults:
    """A restricting field is among `key: value` lines at the top of the prompt, and not above.

    Fails:
        ---
        tools: Read
    Passes:
        tools: Read
    """
    top = _FIELD_LINES.match(file.body) if file.fences else None
    if top is None or top[0].isspace():
        return
    start = len(file.document.text)
    keys = (key for key in _lost_keys(top[0], entry) if key.starts_line)
    for field, span, _ in _first_of_each(keys, entry):
        where = (start + span[0], start + span[1])
        message = f"{code(top[0][slice(*span)])} is below the closing `---`, so it has no effect"
        remedy = f"move it up among the other fields, as `{field}:`"
        document = file.document.with_body(file.text[: start + top.end()])
        yield Fault(where, message, remedy, document=document)
