"""`mdagents explain`."""

import os
from argparse import Namespace
from collections.abc import Iterable, Iterator
from textwrap import TextWrapper
from typing import Any

from mdagents.catalog import Catalog
from mdagents.cli import console
from mdagents.cli.machine_reports import as_json
from mdagents.cli.scanning import catalog_from
from mdagents.cli.text_report import in_full
from mdagents.features.explain import explain
from mdagents.model import printable

_HEADLINES = {
    "active": "loads",
    "untrusted": "is refused until its project is trusted",
    "unfilled": "loads once its variables have values",
    "disabled": "is switched off",
    "broken": "does not load",
    "built-in": "is built into Claude Code, and no file replaces it",
    "missing": "is not defined",
}
_SKIPPED_SHOWN = 10


def _section(title: str, lines: Iterable[str]) -> Iterator[str]:
    wrapper = TextWrapper(80, "  ", "      ", break_long_words=False, break_on_hyphens=False)
    if body := [wrapper.fill(printable(line)) for line in lines]:
        yield from ("", console.paint(title, "bold"), *body)


def _tool_lines(grants: list[dict[str, Any]]) -> Iterator[str]:
    by_reason: dict[tuple[str, str], list[str]] = {}
    for tool, granted, reason in map(dict.values, grants):
        by_reason.setdefault(("+" if granted else "-", reason), []).append(tool)
    for (sign, reason), names in sorted(by_reason.items()):
        yield f"{sign} {', '.join(names)}: {reason}"


def _text(answer: dict[str, Any]) -> Iterator[str]:
    denied = ", but Claude Code's settings deny it" if answer.get("denied_by") else ""
    yield printable(f"{answer['name']} {_HEADLINES[answer['status']]}{denied}")
    yield from _section("Denied by", answer.get("denied_by", ()))
    if answer["status"] == "missing":
        yield from _section("Did you mean", answer["similar"])
        places = (p["path"] + ("" if p["exists"] else " (not there)") for p in answer["searched"])
        yield from _section("Searched", places)
        skipped = [f"{file['path']}: {file['cause']}" for file in answer["skipped"]]
        if len(skipped) > _SKIPPED_SHOWN:
            skipped[_SKIPPED_SHOWN:] = [f"and {len(skipped) - _SKIPPED_SHOWN} more"]
        yield from _section("Passed over", skipped)
    if "definitions" in answer:
        lines = ["{path} ({scope}): {status}; {reason}".format(**d) for d in answer["definitions"]]
        if answer["built_in"]:
            lines.append("Claude Code's built-in agent: replaced")
        numbered = (f"{number}. {line}" for number, line in enumerate(lines, 1))
        yield from _section("Definitions, highest first", numbered)
    if "fields" in answer:
        lines = [f"{field}: {', '.join(places)}" for field, places in answer["fields"].items()]
        yield from _section("Where each field is written", lines)
    yield from _section("Switched off in", answer.get("disabled_by", ()))
    yield from _section("Variables that need a value", answer.get("missing_variables", ()))
    if "tools" in answer:
        tools = list(_tool_lines(answer["tool_reasons"])) or ["none"]
        yield from _section("Tools, where the parent has them", tools)
        yield from _section("Model", ["{model}, decided by {model_decided_by}".format(**answer)])
        commands = [f"{command['by']}: {command['command']}" for command in answer["commands"]]
        yield from _section("Commands it can run", commands or ["none"])
        yield from _section("Calls it is denied", answer["denials"])
        yield from _section("Its denials do not cover", answer["past_the_denials"])
        yield from _section("Its Bash guard does not cover", answer["past_the_guard"])
    if answer["findings"]:
        yield from ("", "\n".join(line for f in answer["findings"] for line in in_full(f)).rstrip())


def _names_in(catalog: Catalog, file: str) -> list[str]:
    real = os.path.realpath(file)
    listed = (file for _, files in catalog.inventory.discovery.folders for file in files)
    paths = {each.path for each in listed if each.resolved == real}
    return [each.entry.name for each in catalog.scan.definitions if each.entry.file in paths]


def _subjects(arguments: Namespace) -> tuple[Catalog, list[str]]:
    """A file is explained among the agents that it competes with, or else by itself."""
    catalog, name = catalog_from(arguments, nested=True), arguments.name
    if name in catalog.ranking or not (
        os.path.isfile(name) or name.endswith((".md", ".yaml", ".yml", ".json"))
    ):
        return catalog, [name]
    if not (names := _names_in(catalog, name)):
        console.complain(f"{printable(name)} is not among the agents found; reading it alone")
        catalog = catalog_from(Namespace(**{**vars(arguments), "paths": [name], "scopes": None}))
        names = _names_in(catalog, name)
    return catalog, names or [os.path.splitext(os.path.basename(name))[0]]


def run(arguments: Namespace) -> int:
    catalog, names = _subjects(arguments)
    answers = [explain(catalog, name, arguments.model or "inherit") for name in names]
    if arguments.format == "json":
        for answer in answers:
            console.write_json(answer | {"findings": [as_json(f) for f in answer["findings"]]})
    else:
        console.write("\n\n".join("\n".join(_text(answer)) for answer in answers))
    return int(any(answer["status"] in ("missing", "broken", "disabled") for answer in answers))
