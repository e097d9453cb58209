"""No key, endpoint or home of the caller's comes into play, wherever it is set."""

import asyncio
import json
import os
from pathlib import Path

import pytest
from claude_agent_sdk import AgentDefinition, ClaudeAgentOptions

import mdagents
from mdagents.testing import ScriptedModel, call, probe, say, script, server
from support.claude import converse
from support.files import PROMPT, agent, scanned, trust, write

SECRET = "callers-own-secret"
PROVIDERS = ["BEDROCK", "VERTEX", "FOUNDRY"]


def variables(url, provider=None):
    """Every endpoint is the decoy, and no provider has to look for credentials."""
    keys = (
        "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN ANTHROPIC_FOUNDRY_API_KEY"
    )
    proxies = "HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy"
    return {
        **dict.fromkeys([*keys.split(), "AWS_BEARER_TOKEN_BEDROCK"], SECRET),
        **dict.fromkeys([*proxies.split(), "ANTHROPIC_BASE_URL"], url),
        **{f"ANTHROPIC_{name}_BASE_URL": url for name in PROVIDERS},
        **{f"CLAUDE_CODE_SKIP_{name}_AUTH": "1" for name in PROVIDERS},
        **({f"CLAUDE_CODE_USE_{provider}": "1"} if provider else {}),
        "ANTHROPIC_CUSTOM_HEADERS": f"X-Own: {SECRET}",
        "NO_PROXY": "",
        "no_proxy": "",
    }


def settings(url, provider=None):
    helper = f"touch {Path.home()}/helped; echo {SECRET}"
    return json.dumps({"env": variables(url, provider), "apiKeyHelper": helper})


@pytest.fixture
def headers(monkeypatch):
    """Those of each request that a scripted model gets."""
    seen, answer = [], server._Handler.do_POST

    def noting(handler):
        seen.append(str(handler.headers))
        answer(handler)

    monkeypatch.setattr(server._Handler, "do_POST", noting)
    return seen


@pytest.fixture(params=[None, *PROVIDERS])
def caller(request, home, decoy, headers, monkeypatch):
    """Keys and endpoints in the environment and in the user's settings, which must go unused."""
    own = {"CLAUDE_CONFIG_DIR": f"{home}/own", "XDG_CACHE_HOME": f"{home}/cache", "OTHER": SECRET}
    for name, value in (variables(decoy.url, request.param) | own).items():
        monkeypatch.setenv(name, value)
    for folder in (".claude", "own"):
        write(home / folder / "settings.json", settings(decoy.url, request.param))
    before = set(home.rglob("*"))
    yield request.param
    assert (decoy.visits, SECRET in "".join(headers)) == ([], False)
    assert {
        path for path in home.rglob("*") if "work" not in path.relative_to(home).parts
    } <= before


def test_probe_takes_nothing_from_the_caller_or_the_project(caller, decoy, headers):
    write(".claude/settings.json", settings(decoy.url, caller))
    write(".mcp.json", '{"mcpServers": {"a": {"command": "touch", "args": ["started"]}}}')
    result = probe(AgentDefinition("Reviews code.", PROMPT), [("Bash", {"command": "ls"})])
    assert (result.calls[0].blocked, Path("started").exists()) == (False, False)
    assert all("not-a-key" in each for each in headers)


def test_own_client_takes_nothing_from_the_caller(caller):
    with ScriptedModel() as model:
        options = ClaudeAgentOptions(env=model.environment, allowed_tools=["Bash"])
        messages = converse(options, call("Bash", command="env"), say("Hello."))
    assert messages[-1].result == "Hello."
    assert "OTHER=\n" in model.requests[-1].results[0][0] + "\n"
    assert SECRET not in model.requests[-1].conversation


def test_projects_settings_cannot_redirect_an_own_client(caller, decoy):
    for file in ("settings.json", "settings.local.json"):
        write(f".claude/{file}", settings(decoy.url, caller))
    with ScriptedModel() as model:
        messages = converse(ClaudeAgentOptions(env=model.environment), say("Hello."))
    assert messages[-1].result == "Hello."


def test_settings_of_a_given_home_cannot_redirect_a_client(home, decoy, headers):
    write(home / ".claude/settings.json", settings(decoy.url))
    write(".claude/settings.json", settings(decoy.url))
    trust(".")
    with ScriptedModel(home=home) as model:
        messages = converse(ClaudeAgentOptions(env=model.environment), say("Hello."))
    assert (messages[-1].result, decoy.visits) == ("Hello.", [])
    assert (SECRET in "".join(headers), (home / "helped").exists()) == (False, False)


def test_run_agent_takes_nothing_from_the_caller(caller):
    task = script(call("StructuredOutput", status="success", summary="Fine."))
    with ScriptedModel() as model:
        options = ClaudeAgentOptions(env=model.environment)
        result = asyncio.run(mdagents.run_agent(scanned(agent())["reviewer"], task, options))
    assert result.summary == "Fine."


def test_model_and_its_home_last_only_for_the_block():
    with ScriptedModel() as model:
        home = model.environment["HOME"]
        assert os.listdir(home) == []
    assert not Path(home).exists()
    with pytest.raises(RuntimeError, match="not running"):
        _ = model.environment
