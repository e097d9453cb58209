"""What `explain`, `review` and the rules on inline servers say, beside what Claude Code does."""

import asyncio
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient

import mdagents
from mdagents.model import host
from mdagents.testing import call, delegate, script
from support import mcp_server
from support.claude import converse, turn
from support.files import GUARD, PROMPT, agent, scanned, until, write

ANSWER = script(call("StructuredOutput", status="success", summary="Done."))


def explained(cli, lines, **settings):
    write(".claude/agents/a.md", agent(lines))
    write(".claude/settings.json", json.dumps(settings))
    return json.loads(cli("explain", "reviewer", "--format", "json").out)


def by_both_routes(catalog):
    converse(catalog.options(), delegate("reviewer"))
    asyncio.run(mdagents.run_agent(catalog["reviewer"], ANSWER, ClaudeAgentOptions()))


def test_agent_in_the_background_lacks_the_foreground_tools(model, cli, monkeypatch):
    monkeypatch.delenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS")
    monkeypatch.setenv("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1")
    said, catalog = explained(cli, "background: true"), mdagents.scan()

    async def main():
        async with ClaudeSDKClient(catalog.options()) as client:
            await turn(client, delegate("reviewer"))
            await asyncio.to_thread(until, lambda: model.asked(PROMPT), 30)
        await mdagents.run_agent(catalog["reviewer"], ANSWER, ClaudeAgentOptions())

    asyncio.run(main())
    parents, delegated, called = model.requests[0], model.asked(PROMPT)[0], model.requests[-1]
    assert parents.tools - delegated.tools - host.MAIN_THREAD_TOOLS == host.FOREGROUND_TOOLS
    assert set(catalog["reviewer"].effective_tools(parents.tools)) == delegated.tools
    assert host.FOREGROUND_TOOLS.isdisjoint({*said["tools"], *called.tools})


def test_explain_knows_the_model_and_tools_that_settings_leave(model, cli):
    settings = {"env": {host.MODEL_VARIABLE: "haiku"}, "permissions": {"deny": ["Bash", "Read(x)"]}}
    said = explained(cli, "tools: Read, Bash, Monitor", **settings)
    converse(mdagents.scan().options(), delegate("reviewer"))
    (request,) = model.asked(PROMPT)
    assert (set(said["tools"]), said["model"] in request.model) == (request.tools, True)
    assert said["model_decided_by"] == f"{host.MODEL_VARIABLE} in .claude/settings.json"


def test_explain_says_that_settings_deny_the_agent(model, cli):
    said = explained(cli, "", permissions={"deny": ["Agent(reviewer)", "Agent(other)"]})
    converse(mdagents.scan().options(), delegate("reviewer"))
    assert model.asked(PROMPT) == []
    assert said["denied_by"] == ["`Agent(reviewer)` in .claude/settings.json"]
    assert cli("explain", "reviewer").out.startswith(
        "reviewer loads, but Claude Code's settings deny"
    )


def test_explain_names_the_ways_past_a_bash_guard(model, cli):
    lines = f"tools: Bash, Monitor, Write\n{GUARD.format('exit 2')}"
    past = explained(cli, lines)["past_the_guard"]
    assert past[1:] == ["files changed by `Write`"]
    steps = [
        call("Bash", command="touch Bash.ran"),
        call("Monitor", command="touch Monitor.ran", description="d", timeout_ms=5000),
        call("Write", file_path="Write.ran", content=""),
    ]
    options = mdagents.scan(trust_project=True).options(allowed_tools=["Bash", "Monitor", "Write"])
    converse(options, delegate("reviewer", *steps))
    assert {file.stem for file in Path().glob("*.ran")} == {"Write"}
    assert explained(cli, "tools: Bash, Write")["past_the_guard"] == []


@pytest.mark.parametrize(
    ("text", "more", "seen", "rules"),
    [
        ("$TOKEN", {}, ["s3cret", "s3cret"], []),
        ("${TOKEN}", {}, ["s3cret", "s3cret"], []),
        ("$A", {"env": {"A": "${TOKEN}"}}, ["${TOKEN}", "s3cret"], ["unfilled-variable"]),
        ("$0", {}, ["${TOKEN}", "s3cret"], ["unfilled-variable"]),
    ],
)
def test_variable_means_the_same_or_is_reported(model, monkeypatch, text, more, seen, rules):
    monkeypatch.setenv("TOKEN", "s3cret")
    line = f'echo "{text}" >> seen; exec {sys.executable} {mcp_server.__file__}'
    server = {"command": "sh", "args": ["-c", line, *["${TOKEN}"] * (text == "$0")], **more}
    catalog = scanned(agent(f"mcpServers: {json.dumps([{'notes': server}])}"))
    by_both_routes(catalog)
    assert Path("seen").read_text().split() == seen
    assert [finding.rule for finding in catalog.findings] == rules
    assert "s3cret" not in repr([catalog.findings, catalog["reviewer"].export()])


def test_variable_is_filled_into_a_header_on_both_routes_and_reported_in_a_url(model, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret")
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append((self.path, self.headers["X-Key"]))
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{http.server_port}/${{TOKEN}}"
        server = {"type": "http", "url": url, "headers": {"X-Key": "${TOKEN}"}}
        by_both_routes(catalog := scanned(agent(f"mcpServers: {json.dumps([{'notes': server}])}")))
        http.shutdown()
    assert (seen[0], seen[-1]) == (("/$%7BTOKEN%7D", "s3cret"), ("/s3cret", "s3cret"))
    assert ["`url`" in finding.message for finding in catalog.findings] == [True]


def test_review_counts_the_descriptions_that_the_parent_sends(model, cli):
    descriptions = {"small": "s" * 400, "large": "l" * 2000}
    for name, text in descriptions.items():
        write(f".claude/agents/{name}.md", agent(name=name).replace("Reviews code.", text))
    out = cli("review").out
    assert "2,400 characters, about 600 tokens" in out
    assert "The largest: large (2,000), small (400)." in out
    converse(mdagents.scan().options())
    assert all(text in json.dumps(model.requests[0].body) for text in descriptions.values())


def test_settings_that_are_not_json_are_ignored_by_the_host_and_reported(model, cli):
    write(".claude/agents/a.md", agent("tools: Read, Bash"))
    write(".claude/settings.json", '{"env": {"A": "hunter2"}, "permissions": {"deny": ["Bash"],}}')
    converse(mdagents.scan().options(), delegate("reviewer"))
    assert "Bash" in model.asked(PROMPT)[0].tools
    out = cli("validate").out
    assert ("unreadable-neighbour" in out, "hunter2" in out) == (True, False)
