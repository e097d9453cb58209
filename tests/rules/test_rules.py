"""Each rule about one definition: a file that trips it, and near ones that do not."""

import pytest

import mdagents
from support.files import GUARD, agent, found, rules, scanned, write


def hook(matcher, *more):
    return "\n".join([GUARD.format("./guard.sh").replace("Bash", matcher), *more])


def server(settings):
    return f"mcpServers:\n  - notes: {settings}"


@pytest.mark.parametrize(
    ("lines", "rule", "line", "column"),
    [
        ("tools: Read, bash", "unknown-tool", 4, 14),
        ("tools: Read, mcp__*", "unknown-tool", 4, 14),
        ("tools: Read, LS", "retired-tool", 4, 14),
        ("tools:\n  - Read\n  - Task", "renamed-tool", 6, 5),
        ("tools: Read, AskUserQuestion", "main-thread-tool", 4, 14),
        ("tools: Read, *", "ambiguous-tool", 4, 14),
        ("tools: Agent (Explore)", "ambiguous-tool", 4, 14),
        ("tools: Read, Bash(git diff *)", "pattern-grants-whole-tool", 4, 14),
        ("tools: Read, Edit\ndisallowedTools: Edit", "allowed-and-denied", 4, 14),
        ("tools: Read, mcp__a__b\ndisallowedTools: mcp__a", "allowed-and-denied", 4, 14),
        ("disallowedTools: Write, Edti", "unknown-denied-tool", 4, 25),
        ("disallowedTools: mcp__a__write*", "unknown-denied-tool", 4, 18),
        ("disallowedTools: mcp__my.server", "unknown-denied-tool", 4, 18),
        ("disallowedTools: MultiEdit", "retired-tool", 4, 18),
        ("disallowedTools: |\n  Bash\n  Write", "unseparated-tools", 4, 18),
        ("tools: [Read]#few", "glued-comment", 4, 14),
        ("tools: [\n  Read,\n\xa0]", "unindented-value", 6, 1),
        ("tools: Read\ufeff", "invalid-syntax", 4, 12),
        ("tools: All tools except Bash", "negated-tool", 4, 18),
        ("tools: Read, !Bash", "negated-tool", 4, 14),
        (hook("Edit|mcp__gh"), "invalid-matcher", 6, 16),
        (GUARD.format("echo see #12; exit 2"), "cut-by-comment", 9, 28),
        ("model: opsu", "misspelled-model", 4, 8),
        ("model: gpt-4", "unknown-model", 4, 8),
        ("permissionMode: bypassPermissions", "bypass-permissions", 4, 17),
        ("experimental: {cacheTtl: 1h}", "file-only-field", 4, 1),
        ("autoCompactWindow: 5000", "invalid-value", 4, 20),
        ("background: yes", "invalid-value", 4, 13),
        ("effort: 1.5", "invalid-value", 4, 9),
        (hook("Edit|Wirte"), "misspelled-matcher", 6, 21),
        (hook("^bash$"), "misspelled-matcher", 6, 17),
        (hook("Bash", "          if: bash(rm *)"), "misspelled-matcher", 10, 15),
        (hook("Edit Write"), "invalid-matcher", 6, 16),
        (hook("Bash(rm *)"), "invalid-matcher", 6, 16),
        (hook("(Bash"), "invalid-matcher", 6, 16),
        (hook("Edit|Write", "          if: Edit(*.py)"), "unguarded-tool", 6, 16),
        (hook("Terminal"), "unknown-matcher", 6, 16),
        (hook("Bash", "          timeout: 0"), "invalid-value", 10, 20),
        (hook("Bash", "          onFailur: block"), "invalid-value", 10, 11),
        ("hooks:\n  Stop:\n    - hooks:\n        - command: x", "invalid-value", 7, 11),
        ("hooks:\n  Stop:\n    - hooks: [{type: http, url: nope}]", "invalid-value", 6, 33),
        ("mcpServers:\n  notes: {command: x}", "invalid-value", 4, 1),
        (server("{url: 'http://localhost'}"), "invalid-value", 5, 5),
        (server("{command: x, env: {PORT: 80}}"), "not-text", 5, 37),
        (server("{command: x, env: {API_KEY: hunter2hunter2}}"), "literal-secret", 5, 40),
        (server("{command: x, args: [--token, hunter2hunter2]}"), "literal-secret", 5, 41),
        (server("{type: http, url: 'https://me:hunter2@localhost'}"), "literal-secret", 5, 30),
        ("# mdagents: ignore[unknown-key]", "useless-ignore", 4, 20),
    ],
)
def test_fault_is_found_at_its_place(lines, rule, line, column):
    findings = scanned(agent(lines)).findings
    assert [(f.rule, f.line, f.column) for f in findings] == [(rule, line, column)]


@pytest.mark.parametrize(
    "lines",
    [
        "tools: Bash(*), mcp__a, mcp__b__*, mcp__plugin_c_d__e-f",
        "tools: ExitPlanMode\npermissionMode: plan",
        "tools: Read, Write, Edit\nmemory: user",
        "disallowedTools: mcp__*, mcp__a, mcp__b__*, Write",
        "model: Opus[1m]",
        "model: us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "omitClaudeMd: true\nautoCompactWindow: 100000\nobserver: a\nobserveSubagents: true",
        "tools: Read, Grpe # mdagents: ignore[unknown-tool, retired-tool]",
        hook("Write|Edit|MultiEdit"),
        hook("Edit, Write, mcp__my_gh__rm"),
        GUARD.format("./guard.sh # A comment"),
        hook("Notebook.*|mcp__.*__write"),
        hook("Task(Get|List)"),
        hook('"*"'),
        "hooks:\n  SessionStart:\n    - matcher: startup\n"
        "      hooks: [{type: agent, prompt: x, model: haiku}]",
        server("{command: x, env: {KEY_FILE: /run/key}}"),
        server("{type: http, url: x, headers: {Authorization: 'Bearer ${TOKEN}'}}"),
        server("\n      type: http\n      url: x\n      tools:\n        - name: y"),
    ],
)
def test_valid_lines_have_no_finding(lines):
    assert scanned(agent(lines)).findings == ()


def test_empty_prompt_warns():
    assert found(scanned(agent(prompt=" \n"))) == [("empty-prompt", 1)]


@pytest.mark.parametrize("name", ["-a", "a" * 257, "__proto__", '"a\\nb"'])
def test_name_that_the_host_would_drop_blocks(name):
    assert found(scanned(agent(name=name))) == [("invalid-name", 2)]


def test_rules_that_see_all_the_names():
    write("team/a.md", agent("tools: Agent(helper, helpr, Plan)", name="lead"))
    write("team/b.md", agent(name="helper"))
    write("team/c.md", agent("# mdagents: ignore[name-style]", name="Helper"))
    write("team/d.MD", agent(name="unseen"))
    write("team/notes.markdown", "Notes")
    assert rules(mdagents.scan("team")) == [
        "agent-list-unenforced",
        "unknown-agent",
        "names-differ-by-case",
        "wrong-extension",
    ]


@pytest.mark.parametrize(
    ("key", "accepted"),
    [
        ("team", True),
        ("approved_by", True),
        ("limitations", True),
        ("write_protected", False),
        ("maxTokens", False),
        ("toolchain", True),
        ("readonly", False),
        ("permissions", False),
        ("toolz", False),
        ("can_edit", False),
        ("bash", False),
    ],
)
def test_extra_keys_excuse_no_misspelling_and_no_restriction(key, accepted):
    assert bool(scanned(agent(f"{key}: x"), config={"extra-keys": [key]})) is accepted


def test_unknown_key_spells_out_the_setting():
    assert 'extra-keys = ["team"]' in scanned(agent("team: x")).findings[0].help


def test_options_warns_of_a_tool_whose_server_is_not_given(caplog):
    scanned(agent("tools: mcp__docs__find, mcp__wiki")).options(
        mcp_servers={"docs": {"command": "x"}}
    )
    assert "`wiki`" in caplog.text
    assert "`docs`" not in caplog.text


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        ('tools: "*, Read"', "ambiguous-tool"),
        ("tools: Read Grpe", "ambiguous-tool"),
        ("tools: Read; Grep", "ambiguous-tool"),
        ("tools: [Read, tout sauf Bash]", "ambiguous-tool"),
        ("tools: all, except, Bash", "negated-tool"),
        ("tools: Read, 不要用Write, Edit", "negated-tool"),
        ("tools: Read, кроме, Bash", "negated-tool"),
        ("tools: Read, disallowedTools, Bash", "negated-tool"),
        ("disallowedTools: mcp__a__bmcp__a__c", "unknown-denied-tool"),
        ("x-a: b. tools: read, grep", "swallowed-field"),
        (hook("mcp__gh__.* | Bash"), "invalid-matcher"),
        ("disallowedTools: Bash(rm *", "unknown-denied-tool"),
        ("disallowedTools: Bash, #Write", "commented-tool"),
        ("#tools: Read", "swallowed-field"),
        ("x-a: |\n  allowed tools： Read", "swallowed-field"),
        ("x-a: b max_turns: 3", "swallowed-field"),
        ('x-a: b.tools: "Read"', "swallowed-field"),
        (hook("^(Edit|Wirte)$"), "misspelled-matcher"),
        (hook("BashWrite"), "invalid-matcher"),
        (hook("mcp_gh__.*"), "invalid-matcher"),
        (hook("^mcp__gh$"), "invalid-matcher"),
        (hook("(.*)*!"), "invalid-matcher"),
        (hook("(a|b)" * 12), "invalid-matcher"),
        (hook("Edit", "          if: Bash(rm *)"), "invalid-condition"),
        (hook("WebFetch", "          if: WebFetch(domain:a.org)"), "invalid-condition"),
        (hook("mcp__gh__.*", "          if: mcp__gh"), "invalid-matcher"),
        (hook("x", "          if: Bash").replace("PreToolUse", "Stop"), "invalid-condition"),
    ],
)
def test_whatever_is_outside_the_grammar_blocks(lines, rule):
    assert {f.rule for f in scanned(agent(lines)).findings if f.blocking} == {rule}


@pytest.mark.parametrize(
    "lines",
    [
        hook(r"^mcp__(gh|git)__(push|delete_\w+)$"),
        hook("mcp__.*"),
        hook(".*delete.*"),
        hook(".*__(read|write)_.*"),
        "disallowedTools: mcp__my-mcp__drop",
        hook("Cron(Create|Delete)|Write"),
        hook("Task", "          if: Agent"),
        hook("Bash", "          if: Bash(echo $(date) *)"),
        hook("Edit", "          if: Edit(**/*.{ts,js})"),
        hook("Bash", "        - type: prompt\n          prompt: x\n          model: haiku"),
        "disallowedTools: Bash #dangerous",
        "x-note: 'Knows React hooks: useState. Tools: whichever fit'",
    ],
)
def test_unusual_lines_inside_the_grammar_are_clean(lines):
    assert scanned(agent(lines)).findings == ()


@pytest.mark.parametrize(
    ("prompt", "blocks"),
    [
        ("allowed-tools: Read\n\nYou review.", True),
        ("\n```yaml\ncolor: red\nmaxTurns: 3\n```\nYou review.", True),
        ("Role: reviewer\nTools: Read, Grep\n", True),
        ('{\n  "tools": ["Read"]\n}', True),
        ("<!-- x -->\n\u200btools: Read\n", True),
        ("Tools: whichever fit.\n", False),
        ("# Reviewer\n\nTools: Read, Grep\n", False),
        ("You have these tools: Read, Grep\n", False),
        ("You review.\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> main\n", True),
        ("Resolve these:\n```\n<<<<<<< HEAD\nA\n=======\n```\n", False),
    ],
)
def test_prompt_blocks_only_with_a_lost_field_or_a_conflict(prompt, blocks):
    assert bool(scanned(agent(prompt=prompt)).broken) is blocks


def test_misspelled_key_with_a_colon_in_its_value_is_only_an_unknown_key():
    assert rules(scanned(agent("allowed-tools: Bash(git add:*)"))) == ["unknown-key"]


@pytest.mark.parametrize(
    "lines",
    [
        "mcpServers:\n  - docs:\n      type: http\n      url: https://a.invalid\n      tools: []",
        "hooks:\n Stop:\n - hooks:\n   - type: mcp_tool\n     server: a\n     tool: read",
        "hooks:\n Stop:\n - hooks:\n   - type: mcp_tool\n     server: a\n     tool: >-\n      read",
        'hooks: {"Stop": [{"hooks": [{"type": "mcp_tool", "server": "a", "tool": "read"}]}]}',
        'mcpServers: [{"docs": {"type": "http", "url": "https://a.invalid", "tools": []}}]',
    ],
)
def test_tools_key_of_a_server_or_hook_is_no_lost_field(lines):
    assert rules(scanned(agent(lines))) == []
    assert (
        rules(scanned(agent(lines, "color: |", "  red", "  tools: Read"))).count("swallowed-field")
        == 1
    )
    (lost,) = found(scanned(agent(lines, "metadata:", "  note: |", "    tools: Read")))
    assert lost[:2] == ("swallowed-field", lines.count("\n") + 7)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("permissions:\n  deny:\n    - Bash(rm *)\n    #- Edit(db/**)", [("commented-tool", 7)]),
        ("permissions:\n  deny: Bash(rm *) #Edit(db/**)", [("commented-tool", 5)]),
        ("permissions:\n  deny:\n    - Bash(rm *)\n    # - Edit(db/**)", []),
        ("metadata:\n  deny:\n    - a\n    #- b", []),
    ],
)
def test_comment_sign_that_hides_a_deny_rule(lines, expected):
    write("team/reviewer.md", agent(lines))
    assert found(mdagents.scan("team")) == expected
