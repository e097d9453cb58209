"""`mdagents diff`, in real repositories."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support.files import GUARD, agent, git, part, repository, write
from support.platforms import needs_links, needs_posix

FILE = ".claude/agents/reviewer.md"
READ, BASH = "tools: Read", "tools: Read, Bash"
GUARDED = GUARD.format("./guard.sh")
SERVER = "mcpServers: [{{db: {{command: db-server, {}}}}}]"


def commit():
    git("add", "-A")
    git("commit", "-q", "-m", "next")


@pytest.fixture
def changes(cli):
    def run(*arguments):
        outcome = cli("diff", "--format", "json", "--fail-on-gain", *arguments)
        report = json.loads(outcome.out)
        assert outcome.status == any(change["gained"] for change in report["changes"])
        return report["changes"]

    return run


def kinds(changes, effect="gained"):
    return [each["kind"] for change in changes for each in change[effect]]


def edit(before, after, file=FILE):
    write(file, before)
    repository()
    write(file, after)


def test_deleting_the_tools_line_hands_over_a_shell(cli, changes):
    edit(agent(READ), agent())
    [change] = changes()
    assert (change["name"], change["path"]) == ("reviewer", FILE)
    assert "Bash" in change["gained"][0]["values"]
    assert cli("diff").status == 0


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        (READ, BASH, "tools"),
        ("disallowedTools: Bash", "", "tools"),
        ("disallowedTools: mcp__db__drop", "", "tools"),
        ("tools: mcp__db__read", "tools: mcp__db", "tools"),
        ("", "memory: user", "memory"),
        ("", "skills: deploy", "skills"),
        ("", "mcpServers: [db]", "server"),
        ("", SERVER.format("args: []"), "command"),
        (f"{READ}\npermissionMode: plan", READ, "permissionMode"),
        ("", "permissionMode: acceptEdits", "permissionMode"),
        ("isolation: worktree", "", "isolation"),
        ("maxTurns: 5", "maxTurns: 6", "maxTurns"),
        ("maxTurns: 5", "", "maxTurns"),
    ],
)
def test_a_gain_is_a_loss_the_other_way(changes, before, after, kind):
    edit(agent(before), agent(after))
    assert (kinds(changes()), kinds(changes(), "lost")) == ([kind], [])
    commit()
    assert (kinds(changes("HEAD..HEAD~")), kinds(changes("HEAD..HEAD~"), "lost")) == ([], [kind])


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        (GUARDED, "", "guard"),
        (GUARDED, GUARD.format("./other.sh"), "guard"),
        (GUARDED, f"{GUARDED}\n          async: true", "guard"),
        (GUARDED, f"{GUARDED}\n          if: Bash(ls *)", "guard"),
        (GUARDED, GUARDED.replace("Bash", "Read"), "guard"),
        (GUARDED.replace("PreToolUse", "PermissionRequest"), "", "hook"),
        (SERVER.format("env: {A: a}"), SERVER.format("env: {A: b}"), "server"),
        ("isolation: remote", "isolation: worktree", "isolation"),
        ("permissionMode: default", "", "permissionMode"),
        ("tools: Agent(a)", "tools: Agent", "delegation"),
        ("", "omitClaudeMd: true", "unclassified"),
        (READ, "allowed-tools: Read", "tools"),
        (READ, "tools: Read, Bash(git *)", "tools"),
        (READ, "tools: [Read", "broken"),
    ],
)
def test_what_is_not_known_to_be_harmless_is_a_gain(changes, before, after, kind):
    edit(agent(before), agent(after))
    assert kind in kinds(changes())


def test_harmless_changes_get_a_word_and_spelling_gets_none(changes):
    edit(agent(BASH), agent("tools: [Bash, Read]"))
    assert changes() == []
    write(FILE, agent(BASH, "model: opus", description="Other.", prompt="Other."))
    assert [(c["gained"], c["changed"]) for c in changes()] == [
        ([], ["prompt", "description", "model"])
    ]


@pytest.mark.parametrize(("project", "line"), [("", ""), ("service/", ""), ("", "maxTurns: many")])
def test_a_guards_script_is_part_of_the_guard(changes, project, line):
    write(project + FILE, agent(line, GUARD.format('sh "$CLAUDE_PROJECT_DIR"/guard.sh')))
    edit("exit 2", "exit 2", f"{project}guard.sh")
    assert changes() == []
    write(f"{project}guard.sh", "exit 0")
    assert kinds(changes()) == ["guard"]


def test_added_removed_and_moved_agents(changes):
    write(".claude/agents/old.md", agent(READ, name="old"))
    edit(agent(READ), agent(BASH, name="new"))
    write(".claude/agents/sub/old.md", agent(READ, name="old"))
    os.remove(".claude/agents/old.md")
    assert [(c["name"], c["status"], bool(c["gained"]), c["changed"]) for c in changes()] == [
        ("new", "added", True, []),
        ("old", "changed", False, ["path"]),
        ("reviewer", "removed", False, []),
    ]


def test_removing_an_override_brings_back_the_built_in_agent(changes):
    edit(agent(READ, name="Explore"), "Some notes.")
    assert kinds(changes()) == ["built-in"]


def test_shadowing_and_a_change_to_a_shadowed_agent(changes):
    write(f"service/{FILE}", agent(READ))
    repository()
    write(FILE, agent(READ))
    assert kinds(changes(), "lost") == ["shadowed"]
    commit()
    assert kinds(changes("HEAD..HEAD~")) == ["shadowed"]
    write(f"service/{FILE}", agent(BASH))
    assert [(c["path"], c["gained"][0]["values"]) for c in changes()] == [
        (f"service/{FILE}", ["Bash"])
    ]


def test_broken_agent_is_lost_where_claude_code_does_not_read(changes):
    edit(agent(READ), agent("allowed-tools: Read"), "agents/reviewer.md")
    assert (kinds(changes()), kinds(changes(), "lost")) == ([], ["broken"])


def test_agent_that_loads_nowhere_gains_nothing_by_holding_its_name(changes):
    write("agents/b.md", agent("tools: [Read"))
    edit(agent(READ), "Some notes.", "agents/a.md")
    assert (kinds(changes()), kinds(changes(), "lost")) == ([], ["agent"])


def test_stored_path_that_leaves_the_repository_is_refused(cli):
    edit(agent(), agent())
    inner = bytes.fromhex(git("rev-parse", "HEAD^{tree}").strip())
    raw = write(Path.home() / "tree", b"40000 ..\0" + inner)
    tree = git("hash-object", "-w", "-t", "tree", "--literally", raw).strip()
    status, _, err = cli("diff", git("commit-tree", "-m", "odd", tree).strip())
    assert (status, "a path that git refuses" in err) == (2, True)


def test_agent_that_stays_broken_gains_only_when_its_frontmatter_changes(changes):
    edit(agent("maxTurns: many"), agent("maxTurns: many", prompt="Other."))
    assert [(c["gained"], c["changed"]) for c in changes()] == [([], ["prompt"])]
    write(FILE, agent("maxTurns: more"))
    assert kinds(changes()) == ["broken"]


def test_file_that_claude_code_skipped_gains_everything_when_it_loads(changes):
    edit(agent(BASH).replace("name:", "nmae:"), agent(BASH))
    assert kinds(changes()) == ["agent", "tools"]


def test_plugin_is_read_with_its_manifest_and_its_pages(changes):
    write("kit/agents/reviewer.md", agent(READ, prompt="See ${CLAUDE_PLUGIN_ROOT}/a."))
    edit('{"name": "kit"}', '{"name": "kit"}', "kit/.claude-plugin/plugin.json")
    assert changes() == []
    write("kit/agents/README.md", "Our agents.")
    assert [c["path"] for c in changes() if c["gained"]] == ["kit/agents/README.md"]
    write("kit/.claude-plugin/plugin.json", "{")
    assert (kinds(changes()), changes()[-1]["name"]) == (["broken"], "kit:reviewer")


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ('policy.tools = ["Read"]', 'policy.tools = ["Read", "Bash"]', "policy"),
        ('policy.tools = ["Read"]', 'policy.tools = ["*"]', "policy"),
        ("policy.hooks = false", "", "policy"),
        ("policy.hooks = false", "policy = {hooks = false, agents.a.hooks = true}", "policy"),
        ('exclude = ["a"]', 'exclude = ["a", "b"]', "setting"),
        ("", 'on-collision = "first"', "setting"),
    ],
)
def test_looser_settings_are_a_gain_and_stricter_ones_are_not(changes, before, after, kind):
    write(FILE, agent(READ))
    write("service/mdagents.toml", "")
    edit(f"[tool.mdagents]\n{before}", f"[tool.mdagents]\n{after}", "pyproject.toml")
    assert (kinds(changes()), changes()[0]["path"]) == ([kind], "pyproject.toml")
    commit()
    assert (kinds(changes("HEAD..HEAD~")), kinds(changes("HEAD..HEAD~"), "lost")) == ([], [kind])


def test_moving_an_agent_out_from_under_a_policy_is_a_gain(changes):
    write(".claude/agents/strict/mdagents.toml", 'policy.tools = ["Read"]')
    write(".claude/agents/strict/reviewer.md", agent(READ))
    repository()
    os.rename(".claude/agents/strict/reviewer.md", FILE)
    assert kinds(changes()) == ["policy"]


def test_ranges_are_gits_from_any_subfolder(changes, monkeypatch):
    edit(agent(BASH), agent(BASH))
    git("branch", "side")
    write(FILE, agent(READ))
    commit()
    monkeypatch.chdir(".claude")
    assert kinds(changes("..side")) == ["tools"]
    assert changes("HEAD...side") == []
    assert kinds(changes("side"), "lost") == kinds(changes("side..."), "lost") == ["tools"]


@pytest.mark.parametrize("revision", ["nowhere", "--output=x", "HEAD..-p", "HEAD:.claude", "^HEAD"])
def test_wrong_revision_exits_2(cli, revision):
    edit(agent(), agent())
    status, out, err = cli("diff", "--", revision)
    assert (status, out, Path("x").exists()) == (2, "", False)
    assert "is no commit" in err or "is not a revision" in err


def test_outside_a_repository_exits_2(cli):
    status, _, err = cli("diff")
    assert (status, "not in a git repository" in err) == (2, True)


@needs_links
def test_links_lead_where_they_did_at_each_revision(changes, home):
    write(home / "outside.md", agent(name="outside"))
    write("shared/text", agent(READ))
    os.makedirs(".claude/agents")
    os.symlink("../../shared/text", FILE)
    os.symlink("../../../outside.md", ".claude/agents/outside.md")
    repository()
    assert changes() == []
    write("shared/text", agent(BASH))
    assert kinds(changes()) == ["tools"]


def test_submodule_is_read_at_its_commit_or_else_is_a_gain(changes):
    write(".claude/agents/pack/reviewer.md", agent(READ))
    pack = repository(".claude/agents/pack")
    repository()
    assert changes() == []
    write(pack / "reviewer.md", agent(BASH))
    git("commit", "-qam", "next", cwd=pack)
    commit()
    assert kinds(changes("HEAD~..HEAD")) == ["tools"]
    shutil.move(pack, Path.home() / "pack")
    assert kinds(changes("HEAD~..HEAD")) == ["submodule"]


@needs_posix
def test_nothing_runs_and_nothing_is_touched(changes, home):
    trap = write(home / "trap", f"#!/bin/sh\ntouch {home}/ran\ncat\n")
    trap.chmod(0o755)
    write(".gitattributes", "* filter=trap diff=trap export-ignore")
    edit(agent(READ), agent(BASH, GUARD.format(trap)))
    for key in ("filter.trap.smudge", "filter.trap.clean", "diff.trap.textconv", "core.fsmonitor"):
        git("config", key, trap)
    shutil.copy(trap, write(".git/hooks/post-checkout", ""))

    def state():
        return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}

    earlier = state()
    assert kinds(changes()) == ["tools", "command"]
    assert (state(), (home / "ran").exists()) == (earlier, False)


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
@pytest.mark.parametrize(
    "line",
    [
        SERVER.format("env: {A: hunter2}, args: [-p, hunter2]"),
        "mcpServers: [{db: {type: http, url: 'https://a:hunter2@db.invalid/hunter2'}}]",
        "mcpServers: [{db: {type: http, url: 'https://db.invalid', headers: {A: hunter2}}}]",
        GUARD.format("A=hunter2 ./guard.sh"),
        GUARD.format("./guard.sh hunter2"),
    ],
)
def test_no_value_that_may_be_secret_is_shown(cli, form, line):
    edit(agent(), agent(line))
    added = cli("diff", "--format", form).out
    commit()
    write(FILE, agent(line.replace("hunter2", "hunter3")))
    altered = cli("diff", "--format", form).out
    assert ("runs" in added, "changed" in altered) == (True, True)
    assert "hunter" not in added + altered


def test_a_files_text_stays_text(cli):
    edit(agent(), agent(r'mcpServers: ["`<b>@all\e[2J\n# x"]'))
    assert r"+ MCP servers: `<b>@all\x1b[2J\n# x" in cli("diff").out
    markdown = cli("diff", "--format", "markdown").out
    assert r"**Gained:** MCP servers: `` `<b>@all\x1b[2J\n# x ``" in markdown


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("bash ${CLAUDE_PROJECT_DIR:-.}/s/g.sh", "s/g.sh"),
        ("$(git rev-parse --show-toplevel)/s/g.sh", "s/g.sh"),
        ("$PWD/s/g.sh", "s/g.sh"),
        ("cd s && ./g.sh", "s/g.sh"),
        ("python -m s.g", "s/g.py"),
    ],
)
def test_script_is_followed_however_the_command_names_it(changes, command, script):
    write(FILE, agent(GUARD.format(json.dumps(command))))
    write(script, "exit(2)")
    repository()
    assert changes() == []
    write(script, "exit(0)")
    assert kinds(changes()) == ["guard"]


@needs_posix
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.chmod(0o644), "not executable"),
        (lambda file: file.write_bytes(b"#!/bin/sh\r\nexit 2\r\n"), "Windows line ends"),
    ],
)
def test_guard_that_can_no_longer_run_is_a_gain(cli, changes, damage, cause):
    write(FILE, agent(GUARDED))
    write("guard.sh", "#!/bin/sh\nexit 2\n").chmod(0o755)
    repository()
    damage(Path("guard.sh"))
    commit()
    assert kinds(changes("HEAD~..HEAD")) == ["guard"]
    assert cause in cli("validate").out


def test_ignored_script_and_a_default_written_out_are_no_gain(changes):
    write(".gitignore", ".venv/")
    write(".venv/bin/guard", "exit 2")
    lines = GUARD.format(".venv/bin/guard")
    edit(agent(lines), agent(f"background: false\n{lines}"))
    assert changes() == []


def test_hiding_a_project_from_the_comparison_is_a_gain(changes):
    edit(agent(READ), agent(BASH), f"p/{FILE}")
    write(".gitignore", "p/")
    assert kinds(changes()) == ["hidden"]


@pytest.mark.parametrize(
    "lines",
    [
        "mcpServers: [{db: {type: http, url: example.org/hunter2}}]",
        GUARD.format("curl -u me:hunter2 x"),
        GUARD.format("curl https://me:hunter2/x@example.org/"),
    ],
)
def test_login_or_path_of_a_url_is_not_shown(cli, lines):
    edit(agent(), agent(lines))
    assert "hunter2" not in cli("diff").out
    if "curl" in lines:
        out = cli("explain", "reviewer", "--trust-project").out
        assert ("curl" in out, "hunter2" in out) == (True, False)


def test_change_of_a_part_is_a_change_of_its_heirs(changes):
    write("agents/reviewer.md", agent("extends: _house.md"))
    write("agents/tester.md", agent("extends: reviewer", READ, name="tester"))
    edit(part(READ), part(BASH), "agents/_house.md")
    assert [(change["name"], kinds([change])) for change in changes()] == [("reviewer", ["tools"])]


def test_agent_dir_is_no_change_but_its_script_is(changes):
    guard = GUARD.format("'\"${AGENT_DIR}\"/guard.sh'")
    write("agents/a b/reviewer.md", agent(guard, prompt="See ${AGENT_DIR}."))
    edit("exit 2", "exit 2", "agents/a b/guard.sh")
    assert changes() == []
    write("agents/a b/guard.sh", "exit 0")
    assert kinds(changes()) == ["guard"]


@pytest.mark.parametrize(
    ("override", "kind"), [("enabled = false", "agent"), ('disallowed-tools = ["Bash"]', "tools")]
)
def test_removing_an_override_is_a_gain(changes, override, kind):
    write("agents/reviewer.md", agent(BASH))
    edit(f"agents.reviewer.{override}", "", "mdagents.toml")
    assert kinds(changes())[0] == kind


def test_override_hides_no_gain_from_claude_code_by_itself(changes):
    write("mdagents.toml", 'agents.reviewer.disallowed-tools = ["Bash"]')
    edit(agent(READ), agent(BASH))
    assert kinds(changes()) == ["tools"]


def test_change_of_an_heir_whose_base_is_not_found_is_a_gain(changes):
    edit(agent("extends: base"), agent("extends: base", BASH), "agents/reviewer.md")
    assert kinds(changes()) == ["broken"]
