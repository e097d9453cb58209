"""Slips and guards, in the real Claude Code."""

import asyncio
import json
import random
import subprocess
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeAgentOptions

import mdagents
from mdagents.testing import call, delegate, script
from support.claude import BINARY, converse
from support.files import GUARD, PROMPT, agent, scanned, write
from support.in_memory import definitions, fixed
from support.slips import ORIGINALS, slips

ALLOWED = {"allowed_tools": ["Bash", "Write"]}


def attempts(name):
    """Each leaves a file behind if it is let through."""
    path = str(Path(f"Write-{name}").absolute())
    return call("Bash", command=f"touch Bash-{name}"), call("Write", file_path=path, content="")


def passes_without_a_word_about_guards(text):
    (definition,) = definitions(text)
    rules = {finding.rule for finding in definition.findings}
    return not definition.blocked and "unknown-matcher" not in rules


@pytest.mark.parametrize("original", ORIGINALS, ids=range(len(ORIGINALS)))
def test_slip_that_loads_gives_no_more_power(model, original):
    texts = {fixed(text.encode()) for text in slips(original, 1000)}
    loading = sorted(filter(passes_without_a_word_about_guards, texts))
    sample = [original.text.encode(), *random.Random(0).sample(loading, min(8, len(loading)))]
    for number, text in enumerate([*sample, agent().encode()]):
        write(f"team/{number}.md", text.replace(b"name: reviewer", b"name: a%d" % number))
    catalog = mdagents.scan("team")
    converse(catalog.options(**ALLOWED), *(delegate(name, *attempts(name)) for name in catalog))
    tools = original.withheld + original.guarded
    made = {file.name for tool in tools for file in Path().glob(f"{tool}-*")}
    assert made == {f"{tool}-a{len(sample)}" for tool in tools}, "only the unrestricted one"


@pytest.mark.parametrize(
    ("matcher", "condition", "fires"),
    [
        ("Write, Bash", "", True),
        ("Bash|", "", True),
        ("(?<t>Bash)", "", True),
        ("^(?!Read$)", "", True),
        ("B[a-z]{3}$", "Bash(touch:*)", True),
        ("*", "Bash", True),
        ("Bash/Write", "", False),
        ("Bash Write", "", False),
        (r"\ABash\Z", "", False),
        ("(?i)bash", "", False),
        ("Bash|*", "", False),
        ("Bash, mcp__x__.*", "", False),
        ("Bash\n", "", False),
        ("Bash", "Bash(touch *)|Bash(mv *)", False),
        ("Bash", "Bash(touch *, mv *)", False),
        ("Bash", "Bash (touch *)", False),
        ("Bash", "Bash(touch *) ", False),
        ("Bash", "Bash|Write", False),
        ("Write", "Bash", False),
    ],
)
def test_guard_blocks_the_agent_exactly_when_the_host_would_never_run_it(
    model, matcher, condition, fires
):
    hook = {"type": "command", "command": "exit 2", "if": condition}
    hooks = {"PreToolUse": [{"matcher": matcher, "hooks": [hook]}]}
    unchecked = mdagents.load_agents(write("a.md", agent()))
    unchecked["reviewer"].hooks = hooks
    converse(
        ClaudeAgentOptions(agents=unchecked, **ALLOWED), delegate("reviewer", attempts("a")[0])
    )
    catalog = scanned(agent(f"hooks: {json.dumps(hooks)}"))
    assert (not Path("Bash-a").exists(), "reviewer" in catalog) == (fires, fires)


def _by_export(cli):
    exported = cli("export", "team").out
    prompt = script(delegate("reviewer", attempts("a")[0]))
    command = [BINARY, "--agents", exported, "--allowedTools=Bash", "-p", prompt]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)


def _by_call(_cli):
    steps = attempts("a")[0], call("StructuredOutput", status="success", summary="")
    reviewer = mdagents.scan("team")["reviewer"]
    asyncio.run(mdagents.run_agent(reviewer, script(*steps), ClaudeAgentOptions(**ALLOWED)))


def _by_delegation(agents_of):
    def run(_cli):
        options = ClaudeAgentOptions(agents=agents_of(), **ALLOWED)
        converse(options, delegate("reviewer", attempts("a")[0]))

    return run


WAYS_OUT = {
    "load_agents": _by_delegation(lambda: mdagents.load_agents("team")),
    "options": _by_delegation(lambda: mdagents.scan("team").options().agents),
    "watch": _by_delegation(lambda: mdagents.watch("team").agents),
    "export": _by_export,
    "run_agent": _by_call,
}


@pytest.mark.parametrize("way", WAYS_OUT)
@pytest.mark.parametrize(
    ("command", "runs"),
    [("./missing.sh", False), ("exit 1\n          onFailure: continue", True)],
)
def test_guard_that_fails_blocks_unless_it_says_otherwise(model, cli, way, command, runs):
    write("team/a.md", agent(GUARD.format(command)))
    WAYS_OUT[way](cli)
    assert (len(model.asked(PROMPT)) > 1, Path("Bash-a").exists()) == (True, runs)


def test_changed_copy_is_judged_by_the_policy_of_its_origin(model):
    config = {"policy": {"tools": ["Read"]}}
    reviewer = scanned(agent("tools: Read"), config=config)["reviewer"]
    for change in ({"tools": ["Bash"]}, {"tools": None}, {"memory": "user"}):
        with pytest.raises(mdagents.SubagentError, match="the policy in"):
            asyncio.run(mdagents.run_agent(reviewer.model_copy(update=change), "Go."))
    assert model.requests == []
