"""`permissions.deny` in the real Claude Code, and the facts that its grammar rests on."""

import asyncio
import json
import os
import subprocess
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeAgentOptions, create_sdk_mcp_server, tool

import mdagents
from mdagents.model.denials import COMMAND
from mdagents.testing import call, delegate, script
from support.claude import BINARY, converse
from support.files import PROMPT, agent, repository, rules, scanned, write

ALLOWED = {"allowed_tools": ["Bash", "Monitor", "Write", "Edit", "NotebookEdit", "mcp__db"]}
DONE = call("StructuredOutput", status="success", summary="")
NOTEBOOK = json.dumps({"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
not_as_root = pytest.mark.skipif(
    hasattr(os, "geteuid") and os.geteuid() == 0, reason="Claude Code refuses this mode to root"
)


def denying(*deny, more=""):
    return agent(f"permissions: {json.dumps({'deny': deny}, ensure_ascii=False)}", more)


def bash(command):
    return call("Bash", command=command)


def monitor(command):
    return call("Monitor", command=command, description="d", timeout_ms=1000, persistent=False)


def create(path):
    return call("Write", file_path=str(path), content="")


def refused(model):
    """For each call that the agent made, whether it was told that the call is denied."""
    return ["This call is denied" in text for text, _ in model.asked(PROMPT)[-1].results]


def delegated(model, text, *steps, before=(), **options):
    converse(scanned(text).options(**ALLOWED, **options), *before, delegate("reviewer", *steps))
    return refused(model)


def run(reviewer, *steps, **options):
    options = ClaudeAgentOptions(**ALLOWED, **options)
    asyncio.run(mdagents.run_agent(reviewer, script(*steps, DONE), options))


def with_bare_hooks(*conditions):
    """The agents map with each condition as a hook's `if`, which nothing has checked."""
    agents = mdagents.load_agents(write("bare.md", agent()))
    hooks = [{"type": "command", "command": COMMAND, "if": each} for each in conditions]
    agents["reviewer"].hooks = {"PreToolUse": [{"hooks": hooks}]}
    return agents


def database():
    async def answer(_):
        return {"content": [{"type": "text", "text": "done"}]}

    tools = [tool(name, name, {})(answer) for name in ("drop", "drop_all")]
    return {"mcp_servers": {"db": create_sdk_mcp_server("db", tools=tools)}}


def _by_delegation(steps, mode):
    options = ClaudeAgentOptions(
        agents=mdagents.load_agents("team"), permission_mode=mode, **ALLOWED
    )
    converse(options, delegate("reviewer", *steps))


def _by_call(steps, mode):
    run(mdagents.scan("team")["reviewer"], *steps, permission_mode=mode)


def _by_tool(steps, mode):
    options = ClaudeAgentOptions(permission_mode=mode, **ALLOWED)
    options.mcp_servers = {"agents": mdagents.subagent_tools(mdagents.scan("team"), options)}
    options.allowed_tools = [*options.allowed_tools, "mcp__agents"]
    converse(options, call("mcp__agents__reviewer", prompt=script(*steps, DONE)))


@pytest.mark.parametrize("route", [_by_delegation, _by_call, _by_tool])
@pytest.mark.parametrize(
    ("mode", "more"),
    [
        pytest.param("bypassPermissions", "", marks=not_as_root),
        ("acceptEdits", ""),
        ("default", "isolation: worktree"),
    ],
)
def test_denials_hold_by_every_route(model, route, mode, more):
    write("team/a.md", denying("Bash(touch *)", "Edit(db/**)", more=more))
    repository()
    route([bash("touch no"), create("db/no"), bash("mkdir yes1"), create("yes2")], mode)
    assert refused(model)[:4] == [True, True, False, False]
    assert sorted(p.name for p in Path().rglob("*") if p.name in ("no", "yes1", "yes2")) == [
        "yes1",
        "yes2",
    ]


def test_denials_hold_after_export(model, cli):
    write("team/a.md", denying("Bash(touch *)", "Edit(db/**)"))
    prompt = script(delegate("reviewer", bash("touch no"), create("db/no"), create("yes")))
    agents = cli("export", "team").out
    command = [BINARY, "--agents", agents, "--allowedTools=Bash,Write", "-p", prompt]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    assert refused(model) == [True, True, False]


def test_denial_wins_over_a_hook_that_allows(model):
    allow = {"hookEventName": "PreToolUse", "permissionDecision": "allow"}
    hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': allow})}'"}
    text = denying(
        "Bash(touch *)", more=f"hooks: {json.dumps({'PreToolUse': [{'hooks': [hook]}]})}"
    )
    assert delegated(model, text, bash("touch a")) == [True]


@pytest.mark.parametrize("rule", ["Bash(touch a *)", "Bash(touch a:*)"])
def test_command_rule_follows_the_line_but_not_another_spelling(model, rule):
    stopped = [
        "touch a",
        "touch a b",
        "touch  'a' b",
        "true && touch a",
        "(true; touch a) | cat",
        "echo $(touch a)",
        "X=1 timeout 5 touch a",
        "env touch a",
    ]
    unreadable = ["echo $(date)", "touch b $X", "cat <<EOF\nx\nEOF"]
    passing = ["touch ab", "touch -c a", "sh -c 'touch a'", "/usr/bin/touch a", "echo $HOME"]
    steps = [*map(bash, stopped + unreadable), monitor("touch a"), *map(bash, passing)]
    expected = [True] * (len(steps) - len(passing)) + [False] * len(passing)
    assert delegated(model, denying(rule), *steps) == expected


def test_colon_and_star_also_cover_a_name_that_goes_on_after_the_colon(model):
    steps = list(map(bash, ["touch db a", "touch db:drop", "touch dbx"]))
    assert delegated(model, denying("Bash(touch db:*)"), *steps) == [True, True, False]
    agents = with_bare_hooks("Bash(touch db:*)")
    converse(ClaudeAgentOptions(agents=agents, **ALLOWED), delegate("reviewer", *steps))
    assert refused(model) == [True, False, False]


def test_command_without_a_star_is_matched_whole_and_a_star_can_be_anywhere(model):
    steps = map(bash, ["touch a", "touch a b", "mkdir -p x y", "mkdir y"])
    text = denying("Bash(touch a)", "Bash(mkdir * x *)")
    assert delegated(model, text, *steps) == [True, False, True, False]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("Edit(db/**)", [1, 1, 1]), ("Edit", [1, 1, 1]), ("Write(db/**)", [0, 1, 0])],
)
def test_edit_covers_every_editing_tool_and_no_command(model, rule, expected):
    text, notebook = str(write("db/a", "a")), str(write("db/n.ipynb", NOTEBOOK))
    steps = [
        call("Read", file_path=text),
        call("Read", file_path=notebook),
        call("Edit", file_path=text, old_string="a", new_string="b"),
        create("db/b"),
        call(
            "NotebookEdit",
            notebook_path=notebook,
            new_source="",
            edit_mode="insert",
            cell_type="code",
        ),
        bash("echo > db/c"),
    ]
    assert delegated(model, denying(rule), *steps) == [0, 0, *expected, 0]


FILES = ["src/a.sql", "src/deep/b", "lib/src/c", "a.sql", "other"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("src/**", [1, 1, 0, 0, 0]),
        ("./src/**", [1, 1, 0, 0, 0]),
        ("/src/**", [1, 1, 0, 0, 0]),
        ("/{cwd}/src/**", [1, 1, 0, 0, 0]),
        ("{cwd}/src/**", [1, 1, 0, 0, 0]),
        ("~/work/src/**", [1, 1, 0, 0, 0]),
        ("src", [1, 1, 1, 0, 0]),
        ("src/", [1, 1, 1, 0, 0]),
        ("**/src/**", [1, 1, 1, 0, 0]),
        ("*.sql", [1, 0, 0, 1, 0]),
        ("/a.sql", [0, 0, 0, 1, 0]),
        ("src/**/?", [0, 1, 0, 0, 0]),
    ],
)
def test_path_means_the_same_after_a_change_of_folder(model, path, expected):
    reviewer = scanned(denying(f"Edit({path.format(cwd=Path.cwd())})"))["reviewer"]
    steps = [create(Path(file).absolute()) for file in FILES]
    Path("away").mkdir()
    run(reviewer, *steps, bash("cd away"), *steps)
    assert refused(model)[:11] == [*expected, 0, *expected]


def test_path_holds_after_the_parent_has_changed_folder(model):
    Path("away").mkdir()
    step = create(Path("db/a").absolute())
    assert delegated(model, denying("Edit(db/**)"), step, before=[bash("cd away")]) == [True]


def test_unusual_names_can_be_denied(model):
    text = denying("Edit(app/(auth)/**)", "Edit(app/?id?/**)", "Edit(my?docs)", "Edit(文档/**)")
    steps = map(create, ["app/(auth)/a", "app/[id]/a", "my docs/a", "文档/a", "app/a"])
    assert delegated(model, text, *steps) == [1, 1, 1, 1, 0]


@pytest.mark.parametrize("path", ["db/**", "/db/**", "**/db/**"])
def test_path_holds_in_the_worktree_of_a_conversation_in_a_subfolder(model, path):
    write("app/kept", "")
    repository()
    text = denying(f"Edit({path})", more="isolation: worktree")
    assert delegated(model, text, create("app/db/a"), create("app/b"), cwd="app") == [True, False]


def test_call_in_a_worktree_cannot_reach_the_path_in_either_checkout(model):
    write("away/kept", "")
    repository()
    reviewer = scanned(denying("Edit(db/**)", more="isolation: worktree"))["reviewer"]
    run(reviewer, create(Path("db/a").absolute()), bash("cd away"), create("../db/a"))
    assert (refused(model)[2], list(Path().rglob("db"))) == (True, [])


@pytest.mark.parametrize(
    ("deny", "expected"),
    [
        (["mcp__db__drop", "Bash"], [1, 0, 1, 1, 0, 0]),
        (["mcp__db", "Monitor"], [1, 1, 0, 1, 0, 0]),
        (["mcp__db__*", "Task"], [1, 1, 0, 0, 1, 0]),
        (["mcp__*", "Skill"], [1, 1, 0, 0, 0, 1]),
    ],
)
def test_bare_name_denies_every_call(model, deny, expected):
    steps = [call("mcp__db__drop"), call("mcp__db__drop_all"), bash("true"), monitor("true")]
    steps += [delegate("Plan"), call("Skill", skill="simplify")]
    assert delegated(model, denying(*deny), *steps, **database()) == expected


def test_bare_web_fetch_is_denied_and_its_domain_is_never_matched(model):
    fetch = call("WebFetch", url=model.environment["ANTHROPIC_BASE_URL"], prompt="Read it.")
    assert delegated(model, denying("WebFetch"), fetch) == [True]
    agents = with_bare_hooks("WebFetch(domain:127.0.0.1)")
    converse(ClaudeAgentOptions(agents=agents), delegate("reviewer", fetch))
    assert refused(model) == [False]


def test_rules_that_the_host_never_matches_are_all_outside_the_grammar(model):
    paths = ["{db,x}/**", "!x/**", "db\\**", "db/**, x/**", "db/** x/**", " db/**", "../work/db/**"]
    paths += [".", "db/./deep/a.sql", "db/**.sql", "[id]/**", "db:*"]
    commands = ["touch :*", "touch: *", "* a:*", "touch a && *", "* | cat", "* > b", "touch ?"]
    commands += ["{touch,mv} *", "touch *, mv *", "command:touch *"]
    never = [*(f"Write({p})" for p in paths), *(f"Bash({c})" for c in commands)]
    never += ["Agent(Plan)", "Skill(simplify)", "mcp__db__dr*", "bash", "Bash Write"]
    steps = [create("db/deep/a.sql"), create("[id]/a"), bash("touch a && echo | cat > b")]
    steps += [delegate("Plan"), call("mcp__db__drop"), call("Skill", skill="simplify")]
    options = ClaudeAgentOptions(agents=with_bare_hooks(*never), **ALLOWED, **database())
    converse(options, delegate("reviewer", *steps))
    assert refused(model) == [False] * len(steps)
    assert rules(scanned(denying(*never))) == ["invalid-denial"] * len(never)


@pytest.mark.parametrize(
    ("condition", "before", "isolation", "step"),
    [
        ("Edit(db/**)", [], None, lambda: create("db/a")),
        ("Write(db/**)", [bash("cd away")], None, lambda: create(Path("db/a").absolute())),
        ("Write(/db/**)", [], "worktree", lambda: create("db/a")),
        ("mcp__db", [], None, lambda: call("mcp__db__drop")),
    ],
)
def test_rule_as_a_single_hook_would_let_the_call_through(
    model, condition, before, isolation, step
):
    write("away/kept", "")
    repository()
    agents = with_bare_hooks(condition)
    agents["reviewer"].isolation = isolation
    options = ClaudeAgentOptions(agents=agents, **ALLOWED, **database())
    converse(options, *before, delegate("reviewer", step()))
    assert [is_error for _, is_error in model.asked(PROMPT)[-1].results] == [False]


def test_agent_that_it_starts_is_not_held_to_its_denials(model):
    delegated(model, denying("Bash(touch *)"), delegate("general-purpose", bash("touch a")))
    assert Path("a").exists()


def test_denying_the_folder_that_holds_worktrees_stops_every_edit_in_one(model):
    repository()
    text = denying("Edit(.claude/**)", more="isolation: worktree")
    assert delegated(model, text, create("a")) == [True]


def test_live_client_refuses_to_connect_with_hooks_off(model):
    write("team/a.md", denying("Bash(touch *)"))
    options = ClaudeAgentOptions(settings='{"disableAllHooks": true}')
    client = mdagents.LiveClient(mdagents.watch("team"), options)
    with pytest.raises(mdagents.SubagentError, match="disableAllHooks"):
        asyncio.run(client.connect())


def _managed(**settings):
    return {"extra_args": {"managed-settings": json.dumps(settings)}}


SWITCHES = [
    ("disableAllHooks", {"settings": '{"disableAllHooks": true}'}),
    ("disableAllHooks", {"extra_args": {"settings": '{"disableAllHooks": true}'}}),
    ("allowManagedHooksOnly", _managed(allowManagedHooksOnly=True)),
    ("strictPluginOnlyCustomization", _managed(strictPluginOnlyCustomization=["hooks"])),
    ("bare", {"extra_args": {"bare": None}}),
    ("(?i)safe.mode", {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}),
]


@pytest.mark.parametrize(("switch", "given"), SWITCHES)
def test_agent_is_refused_where_its_hooks_would_not_run(model, switch, given):
    catalog = scanned(denying("Bash(touch *)"))
    with pytest.raises(mdagents.InvalidAgentsError, match=switch):
        catalog.options(**given)
    with pytest.raises(mdagents.SubagentError, match=switch):
        run(catalog["reviewer"], bash("touch a"), **given)
    assert model.requests == []
    as_main = given | {"extra_args": {"agent": "reviewer", **given.get("extra_args", {})}}
    options = ClaudeAgentOptions(agents=catalog.options().agents, **ALLOWED, **as_main)
    converse(options, bash("touch a"))
    assert Path("a").exists(), "the refusal is needed"
