"""The entry in a Markdown file, and telling a broken agent from documentation."""

import os
import re
from typing import Any

from mdagents.definitions import Entry, Source
from mdagents.model import TOP, at_value
from mdagents.model.fields import HOST_FIELDS, RESTRICTING
from mdagents.model.keys import field_meant
from mdagents.parsing.document import Document
from mdagents.parsing.field_lines import has_field_lines, keys_near_top
from mdagents.parsing.parsed import ParsedFile, Problem
from mdagents.validation import fields_of

_AT_NAME = at_value("name")
_NAME_LINE = r"(?mi)^[ \t]*+name:[ \t]*+(.++)"


def stem(file: ParsedFile) -> str:
    return file.document.file.rpartition(os.sep)[2].removesuffix(".md")


def is_readme_or_hidden(file: ParsedFile) -> bool:
    return stem(file).lower() == "readme" or stem(file).startswith(".")


def _is_blank(text: str) -> bool:
    return not text.strip("- \t\n")


def _has_broken_fence(file: ParsedFile, source: Source) -> bool:
    if file.problem or file.data:
        return False
    if file.fences:  # The opening fence occurs twice.
        return has_field_lines(file.body, nearly=False)
    return _is_blank(file.text) or has_field_lines(file.text, nearly=bool(source.dialect.required))


def is_documentation(file: ParsedFile, source: Source) -> bool:
    """For a dialect whose agents need frontmatter: nothing in the file is or resembles a field."""
    if file.data:
        # A page may well have `permissions` or `variables`.
        meant = map(field_meant, file.data)
        return HOST_FIELDS.isdisjoint(file.data) and {*HOST_FIELDS, "extends"}.isdisjoint(meant)
    if file.problem is None:
        is_readme = stem(file).lower() == "readme" and not file.fences
        return is_readme or not (_is_blank(file.text) or _has_broken_fence(file, source))
    if not file.text:
        # It cannot be read, which is no fault in macOS's resource forks and Emacs's locks.
        return stem(file).startswith(("._", ".#"))
    head = file.document.text
    if file.fences and any(map(field_meant, re.findall(r"(?m)^[\w-]++(?=:)", head))):
        return False
    was_reformatted = re.match(r"---\s++#++ name: ", file.text)
    is_cut_short = _is_blank(file.text) or (not file.fences and "\n\n" not in file.text)
    return not (was_reformatted or is_cut_short or has_field_lines(head, nearly=True))


def _unreadable(file: ParsedFile, source: Source, problem: Problem) -> Entry:
    """It still holds its name, as far as that can be made out."""
    line = re.search(_NAME_LINE, problem.document.text)
    name = (line and line[1].partition(" #")[0].strip().strip("\"'").strip()) or stem(file)
    return Entry(file.document, source, name, name, {}, {}, [problem])


def _name(file: ParsedFile) -> str:
    """A misspelled key blocks, but the agent still holds the name that was meant."""
    data = file.data or {}
    key = "name" if "name" in data else next((k for k in data if field_meant(k) == "name"), "name")
    if isinstance(name := data.get(key), int | float):
        name = file.document.written(at_value(key))
    return name if isinstance(name, str) and name.strip() else stem(file)


def entry_of(file: ParsedFile, source: Source) -> Entry:
    """Named by `name:`, or else after the file."""
    if file.problem:
        return _unreadable(file, source, file.problem)
    if _has_broken_fence(file, source):
        problem = Problem("broken-fence", Document(file.document.file, file.text))
        return _unreadable(file, source, problem)
    name, data, prompt = _name(file), file.data or {}, file.body.strip()
    problems = tuple(problem for _, problem in file.repeated_keys) if file.repeated_keys else ()
    gap = file.body[: file.body.find(prompt[:1])]
    fields: dict[str, Any] = {}
    entry = Entry(
        file.document,
        source,
        name,
        name,
        data,
        fields,
        problems,
        name_place=_AT_NAME,
        before_prompt=gap,
    )
    fields.update(fields_of(entry), prompt=prompt)
    if fields.get("tools", "") is None:
        fields["tools"] = ""  # In a file, blank means none.
    if isinstance(description := fields.get("description"), str):
        fields["description"] = description.replace("\\n", "\n")
    return entry


def is_part(file: ParsedFile, source: Source) -> bool:
    """Its name starts with `_`, and it has no `name`."""
    if not (stem(file).startswith("_") and source.dialect.markdown):
        return False
    if "extends" not in source.dialect.keys:
        return False
    if file.data:
        return "name" not in map(field_meant, file.data)
    return not re.search(_NAME_LINE, file.document.text or file.text[:2000])


def _has_restrictions_near_top(text: str) -> bool:
    """In a code block too, as when a part is pasted from a page."""
    keys = keys_near_top(re.sub(r"(?m)^[ \t]*+(?:```|~~~).*+", "", text[:10_000]))
    return any(field_meant(key) in RESTRICTING for key in keys)


def part_of(file: ParsedFile, source: Source) -> Entry:
    entry = entry_of(file, source)
    if file.fences and re.search("(?m)^#", file.text[: file.fences[0]]):
        detail, remedy = "this text would be left out of the prompt", "move it below the fields"
        lost = Problem("invalid-syntax", file.document, (0, file.fences[0]), detail, remedy)
        entry = entry._replace(problems=[*entry.problems, lost])
    if entry.fields and not file.fences and _has_restrictions_near_top(file.text):
        detail = "the fields here are not in the frontmatter, so they restrict nothing"
        remedy = "start the file with `---`, the fields and `---`; for an example, with `---` twice"
        lost = Problem("invalid-syntax", Document(entry.file, file.text), TOP, detail, remedy)
        entry = entry._replace(problems=[*entry.problems, lost])
    fields = {field: value for field, value in entry.fields.items() if field != "name"}
    return entry._replace(fields=fields, is_part=True)


def named(entry: Entry, name: str) -> Entry:
    """For a dialect that makes the name itself, and a description where there is none."""
    if not entry.fields:
        return entry._replace(name=name)
    fields, problems = {**entry.fields, "name": name}, entry.problems
    description = fields.get("description")
    is_blank = isinstance(description, str) and not description.strip()
    if is_blank or (description is None and not entry.has_bases):
        fields["description"] = f"The {name} agent."
        problems = [*problems, Problem("no-description", entry.document)]
    return entry._replace(name=name, fields=fields, problems=problems)
