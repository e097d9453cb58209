"""One Markdown file: fences, frontmatter, name and prompt."""

import os
import re
from typing import Any

from yaml import ScalarNode, YAMLError
from yaml.reader import ReaderError

from mdagents.definition.fields import FIELDS
from mdagents.draft import Draft
from mdagents.limits import LimitError
from mdagents.reading import parsing
from mdagents.reading.checking import check, fits
from mdagents.reading.resemblance import has_field_lines
from mdagents.rules import fields as field_rules
from mdagents.rules import syntax as rules
from mdagents.rules.files import not_utf8
from mdagents.rules.keys import field_meant
from mdagents.syntax.fences import FENCES
from mdagents.syntax.nodes import Builder, check_size


def _name(draft: Draft, written: object) -> tuple[str, str]:
    """The agent's name by itself, and in full."""
    source, file = draft.source, draft.document.file
    if not isinstance(written, str) or not written.strip() or source.dialect.named_by == "file":
        written = os.path.basename(file)[:-3]
    if source.plugin is None:
        return written, written
    folders = [] if source.plugin.listed else file[len(source.root) :].split(os.sep)[1:-1]
    return written, ":".join([source.plugin.name, *folders, written])


def _is_no_agent(draft: Draft, text: str) -> bool:
    """In a folder where every other file is one."""
    name = os.path.basename(draft.document.file)
    if name.lower() != "readme.md" and not name.startswith("."):
        return False
    return draft.source.plugin is None or not has_field_lines(text, nearly=False)


def unread(draft: Draft) -> list[Draft]:
    """A file that could not be read still holds its name, as far as that can be made out."""
    if os.path.basename(draft.document.file).startswith(("._", ".#")):
        return []  # macOS's resource forks and Emacs's locks.
    line = re.search(r"(?m)^name:[ \t]*+(.++)", draft.document.text)
    _, draft.name = _name(draft, line and line[1].partition(" #")[0].strip().strip("\"'"))
    return [draft]


def _recover(draft: Draft, yaml: str, *, is_valid: bool, crlf: bool) -> tuple[Any, Builder]:
    from mdagents.syntax import loose

    document, recovery = draft.document, loose.recover(yaml)
    document.yaml, document.tabs_replaced = recovery.yaml, bool(recovery.tabs)
    document.spans = {(text.key,): text.span for text in recovery.texts}
    data, builder = parsing.parse(draft)
    if isinstance(data, dict) and (recovery.texts or recovery.tabs):
        data.update({text.key: text.text for text in recovery.texts if text.key in data})
        check_size(data)
        theirs = loose.host_reading(yaml, is_valid=is_valid, crlf=crlf)
        agree = theirs and all(_same(theirs.get(key), data[key]) for key in FIELDS & data.keys())
        report = rules.loose_yaml if agree else rules.misread_yaml
        for text in recovery.texts:
            if not text.is_json:
                report(draft, text.span, text.key, text.text)
        for span in recovery.tabs:
            report(draft, span, None, draft.written(span))
    return data, builder


def _same(theirs: object, ours: object) -> bool:
    if isinstance(theirs, str) and isinstance(ours, str):
        return theirs.strip() == ours.strip()
    return theirs == ours


def _parse(draft: Draft, raw: bytes) -> tuple[Any, Builder]:
    yaml = draft.document.yaml
    try:
        parsed = parsing.parse(draft)
        if ("#" not in yaml and "&" not in yaml and "!" not in yaml) or not re.search(
            r"[ \t]#\S|description:\s++[&!]", yaml
        ):
            return parsed
    except ReaderError:
        raise
    except YAMLError:
        return _recover(draft, yaml, is_valid=False, crlf=b"\r" in raw)
    return _recover(draft, yaml, is_valid=True, crlf=b"\r" in raw)


def _check_layout(draft: Draft, opening: int, closing: int) -> None:
    """What Claude Code reads differently, in frontmatter that has been understood."""
    document = draft.document
    head, root = document.text, document.root
    if opening:
        rules.text_before_fence(draft, opening)
    if len(head) - closing > 3 and head[closing + 3] == "-":
        rules.long_fence(draft, (closing, len(head)))
    if (dashes := head.find("---", opening + 3, closing)) >= 0:
        rules.dashes_in_frontmatter(draft, dashes)
    if head.count(":") > len(draft.data):
        parsing.check_swallowed(draft, (opening, closing))
    if root and ("&" in head or "!" in head):
        parsing.check_markers(draft, root)
    if root and "#" in head and re.search(r"[^ \t\n]#", head):
        rules.glued_comment(draft, root)
    if root and head.count("\n") > len(draft.data) + 1:
        for _, node in root.value:
            if node.style in ("'", '"') if type(node) is ScalarNode else node.flow_style:
                rules.unindented_value(draft, node)


def _read_frontmatter(draft: Draft, text: str, raw: bytes, opening: int) -> str | None:
    """Fills in the draft's data, and returns the body. `None` if there is no telling."""
    document = draft.document
    try:
        head, body = FENCES.split(text, opening)
    except ValueError:
        document.text = text
        rules.unclosed_fence(draft, opening)
        return None
    closing = head.rfind("\n") + 1
    document.text, document.yaml = head, head[:closing]
    if opening:
        blank = re.sub(r"[^\n]", " ", head[:opening])
        document.yaml = f"{blank}   {head[opening + 3 : closing]}"
    if not head.isascii() and parsing.has_invisible(draft):
        return None
    try:
        data, builder = _parse(draft, raw)
    except (YAMLError, LimitError) as error:
        parsing.report_error(draft, error)
        return None
    if not isinstance(data, dict | None):
        problem = "the frontmatter is not a list of `key: value` lines"
        rules.invalid_syntax(
            draft, opening + 4, problem, "write a colon and a space after each key"
        )
        return None
    draft.data = data or {}
    for at, node in builder.repeated:
        rules.duplicate_key(draft, document.span(node), at[-1])
    _check_layout(draft, opening, closing)
    if raw[3:4] == b"\r" and raw[4:5] != b"\n":
        rules.bare_line_ends(draft)
    return body


def _fields(draft: Draft, body: str) -> tuple[str, dict[str, Any]]:
    """The name by itself, and the fields as the dialect has them."""
    dialect, data, plugin = draft.source.dialect, draft.data, draft.source.plugin
    written = data.get("name")
    if isinstance(written, int | float):
        written = draft.written(draft.value("name"))
    name, draft.name = _name(draft, written)
    fields = {**data, "prompt": body.strip()}
    if "tools" in data and not data["tools"] and isinstance(data["tools"], str | None):
        fields["tools"] = ""
    description = data.get("description")
    if isinstance(description, str):
        fields["description"] = description.replace("\\n", "\n")
    if dialect.needs_frontmatter:
        return name, fields

    if dialect.named_by == "file" and "name" in data:
        field_rules.ignored_name(draft)
    if dialect.named_by == "file" or isinstance(written, str | None):
        fields["name"] = draft.name
    if description is None or (isinstance(description, str) and not fields["description"].strip()):
        fields["description"] = f"The {draft.name} agent."
        field_rules.no_description(draft)
    for field in dialect.dropped:
        value = fields.pop(field, None)
        if value and not field_rules.plugin_drops_guard(draft, field, value):
            field_rules.plugin_drops_field(draft, field)
    for variable, value in plugin.variables if plugin else ():
        fields["prompt"] = fields["prompt"].replace(variable, value)
    return name, fields


def _resembles_agent(draft: Draft, text: str) -> bool:
    """For frontmatter in which no field could be read."""
    if draft.data:
        return any(map(field_meant, draft.data))
    closed = bool(draft.document.yaml)
    if closed and any(map(field_meant, re.findall(r"(?m)^[\w-]++(?=:)", draft.document.text))):
        return True
    cut_short = not closed and "\n\n" not in text
    return (
        cut_short or not text.strip("- \t\n") or has_field_lines(draft.document.text, nearly=True)
    )


def read(draft: Draft, text: str, raw: bytes) -> list[Draft]:
    needs_frontmatter = draft.source.dialect.needs_frontmatter
    if not needs_frontmatter and _is_no_agent(draft, text):
        return []
    opening = FENCES.opening(text)
    if opening and not has_field_lines(text[opening:], nearly=True):
        opening = None  # A heading and a rule.

    body: str | None = text
    if opening is not None:
        body = _read_frontmatter(draft, text, raw, opening)
        if FIELDS.isdisjoint(draft.data):
            if not draft.data and body and has_field_lines(body, nearly=False):
                body = None  # The opening fence stands twice.
                rules.broken_fence(draft)
            elif needs_frontmatter and not _resembles_agent(draft, text):
                return []
    elif "\0" in text[:4]:
        draft.document.text, body = text.replace("\0", ""), None
        not_utf8(draft, 0)
    elif not text.strip("- \t\n") or has_field_lines(text, nearly=needs_frontmatter):
        draft.document.text, body = text, None
        rules.broken_fence(draft)
    elif needs_frontmatter:
        return []
    if body is None or not fits(draft):
        return unread(draft)
    check(draft, *_fields(draft, body))
    draft.document.forget_nodes()
    return [draft]
