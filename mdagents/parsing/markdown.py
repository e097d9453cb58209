"""A Markdown file: its frontmatter as data, and its body."""

import re

from yaml import YAMLError

from mdagents.model import FIELDS, KeyPath, LimitError, Span
from mdagents.parsing import errors, fences, loose
from mdagents.parsing.document import Document
from mdagents.parsing.field_lines import has_field_lines
from mdagents.parsing.nodes import check_size
from mdagents.parsing.parsed import ParsedFile, Problem


def _may_be_misread(file: ParsedFile) -> bool:
    """Valid YAML can drop a part of a description, or take the lines of an example for keys."""
    yaml, data = file.document.yaml, file.data
    if "#" in yaml and re.search(r"#(?<=[ \t]#)\S", yaml):
        return True
    if ("&" in yaml or "!" in yaml) and re.search(r"description:\s++[&!]", yaml):
        return True
    return isinstance(data, dict) and not FIELDS.issuperset(data) and "<example" in yaml


def _same(theirs: object, ours: object) -> bool:
    if isinstance(theirs, str) and isinstance(ours, str):
        return theirs.strip() == ours.strip()
    return theirs == ours


def _recovered(file: ParsedFile, *, is_valid: bool) -> ParsedFile:
    yaml = file.document.yaml
    recovery = loose.recover(yaml)
    spans: dict[KeyPath, Span] = {(key,): span for key, span, _ in recovery.values if key}
    document = Document(file.document.file, file.document.text, recovery.yaml, spans)
    try:
        file = file._replace(document=document).loaded()
    except YAMLError as error:
        return file._replace(data=None, problem=errors.yaml_problem(document, error))
    data = file.data
    if not isinstance(data, dict) or not recovery.values:
        return file
    data.update({key: text for key, _, text in recovery.values if key in data})
    check_size(data)
    theirs = loose.host_reading(yaml, is_valid=is_valid, crlf=file.line_end != "\n")
    agrees = bool(theirs) and all(_same(theirs.get(key), data[key]) for key in FIELDS & data.keys())
    return file._replace(loose=recovery.not_yaml, host_agrees=agrees, is_simple=False)


def _with_data(file: ParsedFile) -> ParsedFile:
    try:
        file = file.loaded()
    except YAMLError:
        return _recovered(file, is_valid=False)
    return _recovered(file, is_valid=True) if _may_be_misread(file) else file


def _with_fields(file: ParsedFile, opening: int) -> ParsedFile:
    try:
        file = _with_data(file)
        if not file.is_simple:
            check_size(file.data)
    except (LimitError, RecursionError) as error:
        return file._replace(data=None, problem=errors.yaml_problem(file.document, error))
    if file.problem or isinstance(file.data, dict):
        return file
    if file.data is None:
        return file._replace(data={})
    remedy = "write `key: value` lines, with a space after each colon"
    where, detail = (opening + 4, opening + 5), "the frontmatter has no fields"
    problem = Problem("invalid-syntax", file.document, where, detail, remedy)
    return file._replace(data=None, problem=problem)


def parse_markdown(path: str, text: str, line_end: str) -> ParsedFile:
    opening = fences.find_opening(text)
    # A heading with a rule below it is no frontmatter.
    if opening is None or (opening and not has_field_lines(text[opening:], nearly=True)):
        return ParsedFile(Document(path), text, body=text)
    if (parts := fences.split(text, opening)) is None:
        document = Document(path, text, yaml="")
        unclosed = Problem("unclosed-fence", document, (opening, opening + 3))
        return ParsedFile(document, text, problem=unclosed)
    closing, body = parts
    # What precedes the fields is blanked and not cut, so that YAML's positions are the file's.
    lead = re.sub(r"[^\n]", " ", text[: opening + 3]) if opening else "---"
    yaml = lead + text[opening + 3 : closing]
    document = Document(path, text[: len(text) - len(body)], yaml)
    problem = errors.merge_conflict(path, text) or errors.invisible_character(document)
    file = ParsedFile(
        document, text, problem=problem, fences=(opening, closing), body=body, line_end=line_end
    )
    return file if problem else _with_fields(file, opening)
