"""What `--fix` and `new` write, read by the real Claude Code alone."""

import pytest
from claude_agent_sdk import ClaudeAgentOptions

import mdagents
from mdagents.testing import delegate
from support.claude import converse, listed
from support.files import CASES, FIXTURES, PROMPT, write

MEANT_TOOLS = {
    "bracket-starts-description.md": {"Read", "Grep"},
    "blank-line-before-fence.md": {"Read", "Grep"},
    "colon-in-description.md": {"Read", "Grep"},
    "dashes-in-description.md": {"Read", "Grep"},
    "description-starts-with-quote.md": {"Read", "Grep"},
    "examples-over-several-lines.md": {"Read", "Grep"},
    "hash-in-description.md": {"Read", "Grep"},
    "long-closing-fence.md": {"Read", "Grep"},
    "name-missing.md": {"Read", "Grep"},
    "tab-indented-list.md": {"Read", "Grep"},
    "key-allowed-tools.md": {"Read"},
    "key-capitalised.md": {"Read"},
    "key-typo-after-loose-description.md": {"Read"},
    "key-snake-case.md": "all but Bash",
    "deny-misspelled.md": "all but Bash",
    "hook-matcher-misspelled.md": "all",
}


def test_those_are_the_cases_that_fix_mends(cli):
    for file in CASES:
        write(f"{file}/{file}", (FIXTURES / "cases/files" / file).read_bytes())
    blocked = {file for file in CASES if cli("validate", file, "--strict").status}
    assert {f for f in blocked if not cli("validate", f, "--strict", "--fix").status} == set(
        MEANT_TOOLS
    )


@pytest.mark.parametrize(("file", "meant"), MEANT_TOOLS.items())
def test_fixed_case_is_read_by_the_host_as_by_us(model, cli, file, meant):
    write(f".claude/agents/{file}", (FIXTURES / "cases/files" / file).read_bytes())
    cli("validate", "--fix")
    (ours,) = mdagents.scan().values()
    assert listed()[ours.name]["description"] == ours.description
    converse(ClaudeAgentOptions(), delegate(ours.name))
    tools = model.asked(PROMPT)[0].tools
    if isinstance(meant, set):
        assert tools == meant
    else:
        assert ("Write" in tools, "Bash" in tools) == (True, meant == "all")


def test_new_agent_loads_whatever_its_description(model, cli):
    texts = [
        "a: b # c",
        "--- x ----",
        "\"'\\",
        "no",
        "12",
        "é 😀\u2028\x1b\t",
        " x\ntools: Bash\n",
        "C:\\new",
        "maxTurns: 3",
        "*&!{[",
    ]
    for number, text in enumerate(texts):
        assert cli("new", f"{number}", f"--description={text}", "--tools", "all").status == 0
    assert cli("validate", "--strict").status == 0
    meant = {f"{number}": text.replace("\\n", "\n") for number, text in enumerate(texts)}
    assert {name: each["description"] for name, each in listed().items()} == meant
    assert {name: each.description for name, each in mdagents.scan().items()} == meant
