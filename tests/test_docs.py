"""The docs' examples run, and their generated parts are current. UPDATE_DOCS=1 rewrites those."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from typing import get_args

import pytest

import mdagents
from mdagents import testing
from mdagents.cli.arguments import COMMANDS
from mdagents.model.fields import Fields
from mdagents.model.keys import METADATA_KEYS
from mdagents.options import DialectName, ScanOptions
from mdagents.registered import DIALECTS
from support.files import FIXTURES, ROOT, write
from support.platforms import WINDOWS, needs_posix

UPDATING = "UPDATE_DOCS" in os.environ
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


@pytest.fixture(autouse=True)
def readers_folder(home):
    shutil.copytree(FIXTURES, "fixtures")
    write(".claude/agents/reviewer.md", blocks(ROOT / "README.md", "markdown")[0])


@pytest.mark.parametrize(
    "example", [block for page in PAGES for block in blocks(page, "python")], ids=lambda _: ""
)
def test_python_example_runs(model, example):
    if WINDOWS and re.search("run_agent|LiveClient|testing", example):
        pytest.skip("it needs Claude Code itself")
    exec(example, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@needs_posix
def test_output_and_references_are_current(cli, page):
    def session(block):
        commands = re.findall(r"(?m)^\$ mdagents (.*)", block[0])
        runs = (f"$ mdagents {line}\n{cli(*shlex.split(line)).out}" for line in commands)
        return f"```console\n{''.join(runs)}```"

    rows = [f"| `{name}` | {field.description} |" for name, field in Fields.model_fields.items()]
    generated = {
        "fields": "\n".join(["| Field | Meaning |", "|---|---|", *rows, ""])
        .replace("*", "\\*")
        .replace("__", "\\_\\_"),
        "metadata": ", ".join(f"`{key}`" for key in sorted(METADATA_KEYS)) + "\n",
        "rules": cli("rules", "--format", "markdown").out,
    }
    current = re.sub(r"(?ms)^```console\n.*?^```", session, page.read_text("utf-8"))
    current = re.sub(
        r"(?s)(<!-- (\w+) -->\n).*?(?=<!-- /)", lambda m: m[1] + generated[m[2]], current
    )
    if UPDATING:
        page.write_text(current)
    assert page.read_text("utf-8") == current


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\(([\w./-]*\.md)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        titles = re.findall(r"(?m)^#+ (.*)", (page.parent / file).read_text("utf-8"))
        assert heading in [
            "",
            *(title.lower().replace(",", "").replace(" ", "-") for title in titles),
        ]


def test_every_public_name_option_and_command_is_documented():
    api, commands = (
        (ROOT / "docs" / page).read_text("utf-8") for page in ("api.md", "commands.md")
    )
    names = re.findall(
        r"`(\w+)`",
        " ".join(row.split("|")[1] for row in api.split("##")[0].splitlines() if "|" in row),
    )
    assert sorted(names) == sorted(mdagents.__all__)
    assert all(getattr(mdagents, name).__doc__ for name in names)
    assert all(f"| `{option}` |" in api for option in ScanOptions.__annotations__)
    assert all(f"| `{command} " in commands for command in COMMANDS)


def test_settings_example_is_valid():
    write("pyproject.toml", blocks(ROOT / "docs/settings.md", "toml")[0])
    catalog = mdagents.scan()
    assert (list(catalog), catalog.findings, len(catalog.settings.policies)) == (
        ["reviewer"],
        (),
        1,
    )


@needs_posix
def test_main_job_needs_no_key_and_ci_runs_the_readmes_test_command(model, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    out = subprocess.check_output([sys.executable, ROOT / "examples/load_team.py"], text=True)
    assert (out.count("Claude Code has"), model.requests) == (3, [])
    assert blocks(ROOT / "README.md", "sh")[0].splitlines()[-1] in (ROOT / ".ci/run").read_text(
        "utf-8"
    )


def test_type_checkers_know_every_dialect():
    file = ROOT / "mdagents/options.py"
    names = ", ".join(f'"{name}"' for name in sorted(DIALECTS))
    current = re.sub(r"(?<=DialectName = Literal\[)[^\]]*", names, file.read_text("utf-8"))
    if UPDATING:
        file.write_text(current)
    assert set(get_args(DialectName)) == set(DIALECTS) or UPDATING


def test_architecture_names_every_part_of_the_package():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    parts = {
        f"{path.name}/" if path.is_dir() else path.name
        for path in (ROOT / "mdagents").glob("[a-z]*")
    }
    assert set(re.findall(r"(?m)^\| `(\w+(?:/|\.py))` \|", page)) == parts - {"py.typed"}


def test_every_name_for_testing_is_documented():
    page = (ROOT / "docs/testing.md").read_text("utf-8")
    assert [name for name in testing.__all__ if not re.search(rf"`{name}[`(]", page)] == []
