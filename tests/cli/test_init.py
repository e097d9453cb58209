import tomllib
from pathlib import Path

import pytest

from support.files import agent, write


@pytest.mark.parametrize(
    ("file", "before"),
    [
        ("mdagents.toml", None),
        ("mdagents.toml", '# Ours\nextra-keys = ["old"]  # Why\n\n[policy]\nhooks = false\n'),
        ("mdagents.toml", "[policy]\nhooks = false\n"),
        ("pyproject.toml", '\ufeff[project]\r\nname = "x"  # Ours\r\n'),
        (
            "pyproject.toml",
            "[tool.ruff]\n\n[tool.mdagents.policy]\nhooks = false\n\n[other]\na = 1\n",
        ),
        ("pyproject.toml", "[tool]\nmdagents.policy.hooks = false\n"),
    ],
)
def test_init_makes_it_green_and_keeps_what_is_there(cli, file, before):
    write("agents/a.md", agent("team: platform", "sources: [{url: x}]"))
    if before:
        write(file, before)
    status, out, _ = cli("init")
    after = Path(file).read_bytes().decode()
    assert (status, "nothing is left" in out, cli("validate", ".", "--strict").status) == (
        0,
        True,
        0,
    )
    assert all(line.partition("]")[0] in after for line in (before or "").splitlines())
    assert ("\r\n" in after) == ("\r\n" in (before or ""))
    assert ("hooks" in str(tomllib.loads(after.lstrip("\ufeff")))) == ("hooks" in (before or ""))
    cli("init")
    assert Path(file).read_bytes().decode() == after


@pytest.mark.parametrize(
    "line",
    [
        "toolz: Read",
        "permisions: x",
        "readonly: true",
        "timeout: 30",
        "writes: rarely",
        "confirm: always",
        "paths: [src]",
        "engine: haiku",
        "inherits: base",
        "dangerous: false",
        "level: read-only",
        "uses: [Read, Grep]",
        "powers: {may_write: no}",
        "Context: A spilled line",
        "assistant: I will review it",
    ],
)
def test_init_excuses_no_misspelling_and_no_restriction(cli, line):
    write("agents/a.md", agent(line))
    key = line.partition(":")[0]
    status, out, _ = cli("init")
    assert (status, f"`{key}`" in out, Path("mdagents.toml").exists()) == (0, True, False)


def test_key_that_restricts_in_one_file_is_accepted_in_none(cli):
    write("agents/a.md", agent("level: senior", "team: x"))
    write("agents/b.md", agent("level: read-only", name="b"))
    cli("init")
    assert tomllib.loads(Path("mdagents.toml").read_text()) == {"extra-keys": ["team"]}


def test_init_leaves_broken_settings_alone(cli):
    write("agents/a.md", agent("team: x"))
    file = write("mdagents.toml", "policy = [")
    assert (cli("init").status, file.read_text()) == (1, "policy = [")
