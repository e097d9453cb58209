"""`effective_tools` and `resolve_model` against what the real Claude Code gives a subagent."""

import itertools
import sys

import pytest
from claude_agent_sdk import AgentDefinition, ClaudeAgentOptions

import mdagents
from mdagents.model import host
from mdagents.testing import Request, delegate
from support import mcp_server
from support.claude import converse, listed

SERVER = {"command": sys.executable, "args": [mcp_server.__file__], "alwaysLoad": True}
# Claude Code does not start an agent that is left with no tool at all.
REFUSED = Request({})
TOOLS = [
    None,
    [],
    ["Read", "Grep", "Glob"],
    ["Bash", "Grep", "Monitor"],
    ["Task", "KillShell", "LS", "Grpe", "AskUserQuestion", "Write"],
    ["Agent(Plan)", "mcp__docs", "mcp__wiki__read", "mcp__gone__x"],
    ["Read", "mcp__docs__*", "mcp__*"],
    sorted(host.TOOLS),
]
DENIED = [
    None,
    ["Bash(rm *)", "Write"],
    ["Task", "mcp__docs"],
    ["mcp__*"],
    ["mcp__docs__*", "mcp__wiki__read"],
]


def requests_of(model, definitions, arguments=None, /, **options):
    """Delegates to each definition. Gives each one's agent with its first request."""
    named = {
        f"a{n}": {"description": "d", "prompt": f"<a{n}>", **d} for n, d in enumerate(definitions)
    }
    catalog = mdagents.scan(agents=named)
    converse(catalog.options(**options), *(delegate(name, **arguments or {}) for name in named))
    return [(catalog[name], (model.asked(f"<{name}>") or [REFUSED])[0]) for name in named]


@pytest.mark.parametrize(
    "parent",
    [{}, {"tools": ["Agent", "Read", "Bash", "Grep", "Edit"]}, {"disallowed_tools": ["Write"]}],
)
@pytest.mark.parametrize("memory", [None, "user"])
def test_effective_tools_are_those_in_the_request(model, memory, parent):
    matrix = [
        {"tools": t, "disallowedTools": d, "memory": memory}
        for t, d in itertools.product(TOOLS, DENIED)
    ]
    pairs = requests_of(model, matrix, mcp_servers={"docs": SERVER, "wiki": SERVER}, **parent)
    available = model.requests[0].tools
    assert "mcp__docs__read" in available
    for agent, request in pairs:
        assert set(agent.effective_tools(available)) == request.tools, agent
        assert {t for t in request.tools if "mcp" not in t} <= set(agent.effective_tools())


def test_own_server_adds_all_its_tools(model):
    ((agent, request),) = requests_of(model, [{"tools": ["Read"], "mcpServers": [{"a": SERVER}]}])
    assert request.tools == {"Read", "mcp__a__read", "mcp__a__write"}
    assert agent.effective_tools() == ["Read", "mcp__a__*"]


@pytest.mark.parametrize("per_call", [None, "haiku"])
@pytest.mark.parametrize("forced", [None, "1"])
@pytest.mark.parametrize("variable", [None, "from-variable", "inherit"])
def test_resolved_model_is_that_of_the_request(model, variable, forced, per_call):
    env = {host.MODEL_VARIABLE: variable, host.MODEL_FORCE_VARIABLE: forced}
    env = {name: value for name, value in env.items() if value}
    definitions = [{"model": own} for own in (None, "inherit", "Sonnet", "fable", "own-id")]
    arguments = per_call and {"model": per_call}
    for agent, request in requests_of(model, definitions, arguments, model="main-id", env=env):
        assert agent.resolve_model("main-id", per_call=per_call, env=env) in request.model


def test_tables_match_the_binary(model):
    hooks = {event: [{"hooks": []}] for event in host.HOOK_EVENTS}
    modes = {mode.lower(): {"permissionMode": mode} for mode in host.PERMISSION_MODES}
    given = {
        n: {"description": "d", "prompt": "p", **d}
        for n, d in {"hooked": {"hooks": hooks}, **modes}.items()
    }
    assert listed(mdagents.scan(agents=given).options()).keys() == given.keys()
    version = converse(ClaudeAgentOptions())[0].data["claude_code_version"]
    assert model.requests[0].tools <= host.TOOLS, f"{version} has tools that {host.VERSION} had not"


def test_host_drops_what_we_refuse_to_hand_over(model):
    faults = [
        {"description": ""},
        {"tools": "Read"},
        {"effort": "High"},
        {"maxTurns": "3"},
        {"model": ""},
    ]
    given = {
        f"a{n}": AgentDefinition(**{"description": "d", "prompt": "p", **f})
        for n, f in enumerate(faults)
    }
    assert listed(ClaudeAgentOptions(agents=given)) == {}
    assert list(listed(mdagents.scan(agents=given, on_error="skip").options())) == [
        "a1",
        "a2",
        "a3",
        "a4",
    ]
