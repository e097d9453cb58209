"""`permissions.deny`: its grammar, and what trust, policy, `explain` and `diff` make of it."""

import json
from pathlib import Path

import pytest

import mdagents
from mdagents.model import host
from mdagents.model.denials import COMMAND
from support.files import GUARD, agent, found, repository, rules, scanned, write
from support.in_memory import fixed

VALID = [
    *["Bash", "Bash(*)", "Bash(git push *)", "Bash(git push:*)", "Bash(npm run db:drop *)"],
    *["Bash(rm -rf ~/*)", "Bash(* --force*)", "Monitor(tail *)", "PowerShell(Remove-Item *)"],
    *["Edit", "Edit(db/**)", "Edit(./db/)", "Edit(/a.md)", "Edit(//etc/**)", "Edit(~/.ssh/**)"],
    *["Edit(*.sql)", "Edit(app/(auth)/**)", "Edit(données/**)", "Read", "WebFetch", "Task"],
    *["mcp__*", "mcp__db", "mcp__db__*", "mcp__db__drop", "mcp__my_db-2__drop_all"],
]
NO_HOOKS = {"policy": {"hooks": False}}


def denying(*deny):
    return agent("permissions:", "  deny:", *(f"    - {json.dumps(rule)}" for rule in deny))


def exported(*deny):
    return scanned(denying(*deny))["reviewer"].export()


def test_valid_rules_have_no_finding_and_nor_have_their_hooks():
    assert scanned(denying(*VALID)).findings == ()
    again = scanned(json.dumps({"reviewer": exported(*VALID)}), "all.json", config=NO_HOOKS)
    assert (again.findings, again["reviewer"].export()) == ((), exported(*VALID))


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("bash(rm *)", "did you mean `Bash`?"),
        ("Wirte", "did you mean `Write`?"),
        ("B\u0430sh", "U+0430"),
        ("Bash(g\u0456t push *)", "U+0456"),
        ("Bash(git\u00a0push *)", "U+00A0"),
        ("Bash(git push \uff0a)", "U+FF0A"),
        ("Edit(\uff44b/**)", "U+FF44"),
        ("rm", "`Bash(rm *)`"),
        ("MultiEdit(db/**)", "write `Edit`"),
        ("Bash(rm *), Bash(mv *)", "not one rule"),
        ("Bash(rm *) Bash(mv *)", "not one rule"),
        ("Bash, Write", "not one rule"),
        ("Bash (rm *)", "not one rule"),
        ("Bash(rm *) ", "not one rule"),
        ("Bash(rm *", "not one rule"),
        ("Bash()", "not one rule"),
        ("", "not one rule"),
        ("*", "not one rule"),
        ("Bash(rm, mv)", "a rule for each command"),
        ("Bash(curl a | sh)", "split at `|`"),
        ("Bash(:*)", "a colon"),
        ("Edit(*.{sql,csv})", "`{`"),
        ("Edit(!src/**)", "nothing negates"),
        ("Edit($HOME/**)", "`$`"),
        ("Edit(../x)", "`..`"),
        ("Edit(/)", "an empty step"),
        ("Edit(src/**.sql)", "`src/**/*.sql`"),
        ("Read(.env)", "would still read"),
        ("Grep(secrets/**)", "would still read"),
        ("WebFetch(domain:example.com)", "write it alone"),
        ("mcp__db__drop(users)", "write it alone"),
        ("mcp_db", "`mcp__server`"),
        ("mcp__db__.*", "`mcp__server`"),
        ("mcp__db mcp__wiki", "`mcp__server`"),
        ("mcp__db__drop__*", "`mcp__server`"),
    ],
)
def test_rule_outside_the_grammar_blocks_at_its_own_line(rule, words):
    catalog = scanned(denying("WebSearch", rule))
    assert (found(catalog), list(catalog)) == ([("invalid-denial", 7)], [])
    assert words in f"{catalog.findings[0].message} {catalog.findings[0].help}"


def test_new_tool_can_be_denied_once_it_is_known():
    assert rules(scanned(denying("Teleport"))) == ["invalid-denial"]
    assert rules(scanned(denying("Teleport"), config={"known-tools": ["Teleport"]})) == []


def test_one_rule_may_be_text():
    reviewer = scanned(agent("permissions:", "  deny: Bash(rm *)"))["reviewer"]
    assert reviewer.permissions == {"deny": ["Bash(rm *)"]}
    assert found(scanned(agent("permissions:", "  deny: Bsah"))) == [("invalid-denial", 5)]


@pytest.mark.parametrize("value", ["[Bash]", "Bash", "{deny: }", "{deny: [{Bash: rm}]}", "{}"])
def test_permissions_of_another_shape_block(value):
    assert scanned(agent(f"permissions: {value}")).broken.keys() == {"reviewer"}


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("allow", "`tools`"),
        ("ask", "`permissions.ask`"),
        ("defaultMode", "`permissionMode`"),
        ("Deny", "`deny`"),
    ],
)
def test_other_key_blocks_with_what_to_write(key, words):
    catalog = scanned(agent("permissions:", "  deny: Bash", f"  {key}: [Read]"))
    (finding,) = catalog.findings
    assert (finding.blocking, finding.line, finding.column) == (True, 6, 3)
    assert words in finding.help


def test_write_rule_warns_unless_edit_is_denied_too():
    assert found(scanned(denying("Write(db/**)"))) == [("denial-covers-one-editor", 6)]
    assert found(scanned(denying("Write(db/**)", "Edit(db/**)"))) == []


def test_export_adds_hooks_with_one_command_and_leaves_the_agent_as_written():
    reviewer = scanned(agent(GUARD.format("exit 0"), "permissions: {deny: Bash(rm *)}"))["reviewer"]
    own, added = reviewer.export()["hooks"]["PreToolUse"]
    hook = {"type": "command", "command": COMMAND, "onFailure": "block", "if": "Bash(rm *)"}
    assert (own["hooks"][0]["command"], added) == ("exit 0", {"matcher": "Bash", "hooks": [hook]})
    assert (len(reviewer.hooks["PreToolUse"]), "permissions" in reviewer.export()) == (1, False)


def test_denials_need_no_trust_and_pass_a_policy_against_hooks():
    hooks = exported("Bash(rm *)", "Edit(db/**)")["hooks"]
    write(".claude/agents/reviewer.md", agent(f"hooks: {json.dumps(hooks)}"))
    assert mdagents.load_agents(config=NO_HOOKS)["reviewer"].hooks == hooks
    assert scanned(denying("Bash(rm *)"), config=NO_HOOKS)["reviewer"].capabilities.commands == []


@pytest.mark.parametrize(
    "change", [{"command": f"{COMMAND}; true"}, {"args": []}, {"shell": "powershell"}]
)
def test_hook_that_is_nearly_a_denial_needs_trust(change):
    hooks = exported("Bash(rm *)")["hooks"]
    hooks["PreToolUse"][0]["hooks"][0] |= change
    write(".claude/agents/reviewer.md", agent(f"hooks: {json.dumps(hooks)}"))
    with pytest.raises(mdagents.InvalidAgentsError, match="not trusted"):
        mdagents.load_agents()


@pytest.mark.parametrize(
    "file", ["{home}/.claude/settings.json", ".claude/settings.json", "{managed}-settings.json"]
)
def test_hand_over_is_refused_where_settings_turn_hooks_off(home, cli, file):
    write("team/reviewer.md", denying("Bash(rm *)"))
    managed = Path(host.MANAGED_FOLDERS["linux"], "managed")
    write(file.format(home=home, managed=managed), '{"disableAllHooks": true}')
    with pytest.raises(mdagents.InvalidAgentsError, match="disableAllHooks"):
        mdagents.load_agents("team")
    assert cli("export", "team").status == 1
    assert "[denials-switched-off]" in cli("explain", "reviewer", "--from", "team").out


def test_settings_that_the_options_leave_out_have_no_say():
    write(".claude/settings.json", '{"disableAllHooks": true}')
    assert list(scanned(denying("Bash(rm *)")).options(setting_sources=[]).agents) == ["reviewer"]


def test_misspelled_mcp_server_blocks_the_hand_over():
    write(".mcp.json", '{"mcpServers": {"db": {"command": "db-server"}}}')
    with pytest.raises(mdagents.InvalidAgentsError, match="did you mean `mcp__db__drop`"):
        mdagents.load_agents(write("team/reviewer.md", denying("mcp__DB__drop")))


def test_losing_a_denial_is_a_gain_so_no_fix_can_do_it():
    both, one = (scanned(denying(*r))["reviewer"] for r in (["Bash", "Edit"], ["Bash"]))
    assert one.capabilities.gains_over(both.capabilities) == {"permissions"}
    assert both.capabilities.gains_over(one.capabilities) == set()


def test_fixing_another_field_keeps_the_denials():
    text = agent("tools: bash", "permissions: {deny: Bash(rm *)}")
    assert fixed(text.encode()).decode() == text.replace("tools: bash", "tools: Bash")


def test_explain_shows_the_denials_and_what_they_miss(cli):
    deny = "permissions: {deny: [Bash(rm *), Edit(db/**), WebFetch, mcp__db]}"
    write("team/reviewer.md", agent("tools: Bash, Edit, WebFetch, Agent, mcp__db__drop", deny))
    answer = json.loads(cli("explain", "reviewer", "--from", "team", "--format", "json").out)
    assert answer["denials"] == ["Bash(rm *)", "Edit(db/**)", "WebFetch", "mcp__db"]
    assert answer["tools"] == ["Agent", "Bash", "Edit"]
    assert answer["past_the_denials"] == [
        "a command that is spelled another way, or started by `sh -c` or a script",
        "files changed by `Bash`",
        "what another agent does, which it starts with `Agent`",
    ]
    assert "Calls it is denied\n  Bash(rm *)\n" in cli("explain", "reviewer", "--from", "team").out


def differences(cli, old, new):
    write("team/reviewer.md", old)
    repository()
    write("team/reviewer.md", new)
    return cli("diff")


@pytest.mark.parametrize(
    ("new", "gains", "loses"),
    [
        (["Bash(rm *)"], True, False),
        (["Bash(rm -r *)", "WebFetch"], True, True),
        (["Bash(rm *)", "WebFetch", "Edit(db/**)"], False, True),
        (["WebFetch", "Bash(rm *)"], False, False),
    ],
)
def test_diff_takes_a_removed_or_changed_denial_for_a_gain(cli, new, gains, loses):
    out = differences(cli, denying("Bash(rm *)", "WebFetch"), denying(*new)).out
    assert ("no longer denied" in out, "now denied" in out) == (gains, loses)
    assert "not known to be harmless" not in out


def test_diff_reads_exported_hooks_as_denials(cli):
    old, new = (
        agent(f"hooks: {json.dumps(exported(r)['hooks'])}") for r in ("Bash(a *)", "WebFetch")
    )
    out = differences(cli, old, new).out
    assert ("no longer denied" in out, "now denied" in out, "echo" in out) == (True, True, False)
