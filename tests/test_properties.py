"""Seeded, so that a failure always comes back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdagents.model import host
from mdagents.parsing.quoting import block_or_quote, quote
from support.files import CASES, FIXTURES, GUARD, agent
from support.in_memory import definitions, hold_invariants

SAMPLES = {
    "reviewer.md": [(FIXTURES / "cases/files" / name).read_bytes() for name in CASES],
    "a.yaml": [
        (FIXTURES / "research-team/agent.yaml").read_bytes(),
        b"a:\n  description: d\n  prompt: p\n",
    ],
    "a.json": [b'{"a": {"description": "d", "prompt": "p", "tools": ["read"]}}'],
}
PIECES = st.sampled_from(
    [*"\n\t\r :#-[]{}\"'&*!|>\\,?", "---", "\n  ", "<<: ", "tools: ", "\x85", "<example>"]
)
RESTRICTED = [
    agent("tools: Read, Grep"),
    agent("model: haiku", "tools: [Read, Grep]", description='"Quoted: text"'),
    agent("tools:", "  - Read", "  - Grep", description=">-\n  Folded\n  text"),
    agent("# Only reads", "tools: Read,", description="Use when: loose"),
    agent("tools: Read", description="X\n\n<example>\nuser: y\n</example>"),
    agent("metadata:", "  a: b", "tools: []", prompt="One\n\n---\n\nTwo"),
    agent(GUARD.format("x"), "disallowedTools: Write, Edit"),
    agent("tags:", "  - a", "disallowedTools:", "  - Bash", "  - Write"),
    agent("x-note: text", "disallowedTools: Bash", "version: 1"),
    "---\ntools: Read\nname: reviewer\ndescription: d\n---\nP",
    "---\ndescription: d\nname: reviewer\ntools: Read\n---\nP",
]


@given(st.binary(max_size=200), st.sampled_from(list(SAMPLES)), st.sampled_from([b"", b"---\n"]))
def test_any_bytes_give_findings_and_never_an_exception(data, file, start):
    hold_invariants(start + data, file)


@pytest.mark.parametrize(
    ("file", "dialect"), [*((f, "claude") for f in SAMPLES), ("reviewer.md", "data")]
)
@given(st.data())
def test_damaged_files_give_findings_and_fix_settles(file, dialect, choices):
    data = choices.draw(st.sampled_from(SAMPLES[file]))
    for _ in range(choices.draw(st.integers(0, 4))):
        at = choices.draw(st.integers(0, len(data)))
        data = (
            data[:at] + choices.draw(PIECES).encode() + data[at + choices.draw(st.integers(0, 2)) :]
        )
    hold_invariants(data, file, dialect)


@given(
    st.lists(PIECES | st.text(max_size=5), min_size=1).map("".join).filter(str.strip),
    st.lists(st.sampled_from(sorted(host.SUBAGENT_TOOLS))),
    st.sampled_from([quote, block_or_quote]),
)
def test_written_definition_reads_back_equal(description, tools, writer):
    (definition,) = definitions(
        agent(f"tools: [{', '.join(tools)}]", description=writer(description)).encode()
    )
    assert (definition.agent.description, definition.agent.tools) == (
        description.replace("\\n", "\n"),
        tools,
    )
    assert definition.findings == () or not definition.agent.description.strip("?").strip()


def slips(text):
    for at in range(text.index("\n---\n") + 5):
        yield text[:at] + text[at + 1 :]
        yield text[:at] + text[at + 1 : at + 2] + text[at] + text[at + 2 :]
        for char in "\n\t \u00a0!\"$%&'()*+,-./:;<=>?@[\\]^_`{|}~0sxT":
            yield text[:at] + char + text[at:]
            yield text[:at] + char + text[at + 1 :]


@pytest.mark.parametrize("dialect", ["claude", "data", "plugin"])
@pytest.mark.parametrize("text", RESTRICTED)
def test_no_one_character_slip_gives_more_tools_without_blocking(text, dialect):
    (original,) = definitions(text.encode(), dialect=dialect)
    if dialect == "plugin" and "hooks" in text:
        pytest.skip("a plugin's agent cannot have a guard")
    assert not original.blocked
    allowed, escapes = set(original.agent.effective_tools()), []
    for slipped in slips(text):
        read = definitions(slipped.encode(), dialect=dialect)
        if not read or not (read[0].blocked or allowed.issuperset(read[0].agent.effective_tools())):
            escapes.append(slipped)
    assert escapes == []
