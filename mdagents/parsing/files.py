"""The way into the parsers, and the one for YAML and JSON files."""

import json
import re
from typing import Any

from yaml import YAMLError

from mdagents.model import TOP, LimitError, limits
from mdagents.parsing import disk, errors
from mdagents.parsing.document import INVISIBLE, Document
from mdagents.parsing.markdown import parse_markdown
from mdagents.parsing.parsed import ParsedFile, Problem

_LINE_END = re.compile(rb"\r\n?|\n")
_REMEDIES: dict[type, str] = {
    PermissionError: "give this user permission to read it",
    FileNotFoundError: "restore what the link points to, or remove the link",
}


def read_problem(path: str, error: OSError | LimitError) -> Problem:
    if isinstance(error, LimitError):
        return Problem("past-limit", Document(path), detail=str(error))
    remedy = _REMEDIES.get(type(error), "replace it with a regular file or folder, or remove it")
    return Problem("unreadable", Document(path), detail=str(error.strerror or error), remedy=remedy)


def _not_utf8(path: str, data: bytes, offset: int) -> ParsedFile:
    document = Document(path, disk.decode(data, "replace").replace("\0", ""))
    start = len(disk.decode(data[:offset]))
    return ParsedFile(document, problem=Problem("not-utf8", document, (start, start + 1)))


def parse(path: str, read_bytes: disk.ReadBytes = disk.read_bytes) -> ParsedFile:
    """By the file's extension: Markdown, JSON, or else YAML."""
    is_json = path.lower().endswith(".json")
    try:
        data = read_bytes(path, limits.JSON_BYTES if is_json else limits.FILE_BYTES)
        text = disk.decode(data)
    except (OSError, LimitError) as error:
        return ParsedFile(Document(path), problem=read_problem(path, error))
    except UnicodeDecodeError as error:
        return _not_utf8(path, data, error.start)
    if "\0" in text[:4]:  # UTF-16 without a byte-order mark decodes as UTF-8.
        return _not_utf8(path, data, 0)
    if path.endswith(".md"):
        line_end = _LINE_END.search(data)
        return parse_markdown(path, text, line_end[0].decode() if line_end else "\n")
    return _parse_map(path, text, is_json=is_json)


def _from_json(file: ParsedFile) -> ParsedFile:
    has_repeats = False

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal has_repeats
        has_repeats |= len(data := dict(pairs)) < len(pairs)
        return data

    data = json.loads(file.text, object_pairs_hook=mapping)
    return (file.loaded() if has_repeats else file)._replace(data=data)


def _parse_map(path: str, text: str, *, is_json: bool) -> ParsedFile:
    # JSON is YAML, but for a few characters and escapes. So YAML's nodes give the positions.
    yaml = re.sub(rf"{INVISIBLE}|(?<=\\u)[dD](?=[89a-fA-F])", "0", text) if is_json else text
    document = Document(path, text, yaml)
    if not is_json and (problem := errors.invisible_character(document)):
        return ParsedFile(document, problem=problem)
    file = ParsedFile(document, text, syntax="json" if is_json else "yaml")
    try:
        file = _from_json(file) if is_json else file.loaded()
    except (YAMLError, LimitError, RecursionError) as error:
        return ParsedFile(document, problem=errors.yaml_problem(document, error))
    except ValueError as error:
        remedy = "JSON takes double quotes, no comments, and no comma after the last item"
        detail = f"not valid JSON: {getattr(error, 'msg', 'a number is too long')}"
        problem = errors.syntax_problem(document, getattr(error, "pos", 0), detail, remedy)
        return ParsedFile(document, problem=problem)
    if isinstance(file.data, dict):
        return file
    detail = "the file is not a mapping of agents" if text.strip() else "the file is empty"
    remedy = "write each agent under its name, or `{}` for none"
    return ParsedFile(document, problem=Problem("invalid-syntax", document, TOP, detail, remedy))
