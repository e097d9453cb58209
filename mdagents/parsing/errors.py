"""From a parser's exception to a problem that names the likely cause."""

import re

from yaml import MarkedYAMLError

from mdagents.model import LimitError, limits
from mdagents.parsing.document import INVISIBLE, Document
from mdagents.parsing.field_lines import field_at_start
from mdagents.parsing.parsed import Problem

_INVISIBLE = re.compile(INVISIBLE)


def _at(document: Document, offset: int, detail: str, remedy: str) -> Problem:
    return Problem("invalid-syntax", document, (offset, offset + 1), detail, remedy)


def invisible_character(document: Document) -> Problem | None:
    if (match := _INVISIBLE.search(document.text)) is None:
        return None
    detail = f"the invisible character U+{ord(match[0]):04X} cannot be used in YAML"
    return _at(document, match.start(), detail, "delete it")


def merge_conflict(file: str, text: str) -> Problem | None:
    """Git's markers, unless a code block shows them as an example."""
    start = text.find("<<<<<<<")
    if start < 0 or text[start - 1 : start].strip("\n") or text.count("```", 0, start) % 2:
        return None
    remedy = "keep the lines that you want, and remove git's conflict markers"
    return _at(Document(file, text), start, "a merge conflict starts here", remedy)


def syntax_problem(document: Document, offset: int, detail: str, remedy: str) -> Problem:
    """A parser names the character that it stopped at. The cause is often one of a few habits."""
    number, _ = document.position(offset)
    line = document.written(document.line(number))
    near = document.written((document.line(max(number - 1, 1))[0], document.line(number)[1]))
    if line.startswith("```"):
        remedy = "remove the Markdown code fence around the text"
    elif re.search(r"(?m)(?:^ *+|:)\xa0", near):
        remedy = "replace the no-break spaces (U+00A0) here and above with ordinary ones"
    elif re.search(r": \*\s*+$", line):
        remedy = 'put the `*` in quotes: `"*"`'
    elif re.match(r"\s*+\* ", line):
        remedy = "start each item of a list with `-`, not `*`"
    elif re.search(r"[|>][ \t]++[-+]\s*+$", line):
        remedy = "remove the space after the `|` or `>`"
    elif "another document" in detail:
        detail, remedy = "a second YAML document starts here", "remove the `---` or `...` line"
    elif re.match(r" *+\t", line) and "YAML" in detail:
        remedy = "indent with spaces, not tabs"
    return merge_conflict(document.file, document.text) or _at(document, offset, detail, remedy)


def yaml_problem(document: Document, error: Exception) -> Problem:
    if isinstance(error, LimitError):
        return Problem("past-limit", document, detail=str(error))
    if isinstance(error, RecursionError) or "nesting depth" in str(error):
        return Problem("past-limit", document, detail=f"{limits.NESTING} levels of nesting")
    offset, detail = 0, "it cannot be parsed"
    if isinstance(error, MarkedYAMLError):
        # Some faults show only further on, and then their start is the place to look.
        began = error.context_mark if re.search("scanning|flow", error.context or "") else None
        offset, detail = document.offset(began or error.problem_mark), error.problem or detail
    line = document.written(document.line(document.position(offset)[0]))
    if field := field_at_start(line):
        remedy = f"write `{field}: value` level with the other fields, with a colon and a space, "
        remedy += "closed brackets, and quotes around text that has punctuation"
    elif "':'" in detail:
        remedy = "write `key: value`, with a space; if this is the prompt, put `---` above it"
    else:
        remedy = "check the indentation and brackets, and put text with punctuation in quotes"
    return syntax_problem(document, offset, f"not valid YAML: {detail}", remedy)
