"""`extends`, parts and `${AGENT_DIR}`."""

import json
import subprocess
from pathlib import Path

import pytest

import mdagents
from mdagents.model import limits
from support.files import GUARD, agent, found, part, repository, rules, trust, write
from support.platforms import needs_links, needs_posix


def places(catalog):
    return [(f.rule, f.path.name, f.line) for f in catalog.findings]


def test_later_fields_replace_and_restrictions_add_up():
    write("team/_house.md", part("model: opus", "disallowedTools: Write", GUARD.format("a")))
    lines = ("tools: Read, Bash", "model: haiku", "disallowedTools: [Edit]", "maxTurns: 9")
    write("team/base.md", agent(*lines, name="base", prompt="Base."))
    own = ("extends: [./_house.md, base]", "maxTurns: 3", GUARD.format("b"))
    write("team/reviewer.md", agent(*own, prompt="Own."))
    agents = mdagents.load_agents("team")
    heir = agents["reviewer"]
    assert list(agents) == ["base", "reviewer"]
    assert heir.prompt == "House rules.\n\nBase.\n\nOwn."
    assert (heir.tools, heir.model, heir.maxTurns) == (["Read", "Bash"], "haiku", 3)
    assert heir.disallowedTools == ["Write", "Edit"]
    assert [group["hooks"][0]["command"] for group in heir.hooks["PreToolUse"]] == ["a", "b"]


def test_base_reached_twice_counts_once_and_does_not_undo_its_first_heir():
    write("team/_root.md", part("model: opus", prompt="Root."))
    write("team/_a.md", part("extends: _root.md", "model: haiku", prompt="A."))
    write("team/sub/_b.md", part("extends: ../_root.md", prompt="B."))
    write("team/reviewer.md", agent("extends: [_a.md, sub/_b.md, ./_a.md]", prompt=""))
    catalog = mdagents.scan("team")
    assert (catalog["reviewer"].prompt, catalog["reviewer"].model) == ("Root.\n\nA.\n\nB.", "haiku")
    assert catalog.findings == ()


@pytest.mark.parametrize(
    ("line", "tools"), [("tools: '*'", None), ("tools: []", []), ("isolation:", ["Read"])]
)
def test_only_a_written_value_lifts_a_restriction(line, tools):
    write("team/_house.md", part("tools: Read", "isolation: worktree"))
    write("team/reviewer.md", agent("extends: _house.md", line))
    heir = mdagents.load_agents("team")["reviewer"]
    assert (heir.tools, heir.isolation) == (tools, "worktree")


def test_description_is_inherited_but_not_the_name():
    write("team/base.md", agent(name="base"))
    write("team/a.md", "---\nname: a\nextends: base\n---\n")
    write("team/b.md", "---\nextends: base\n---\n")
    write("team/c.md", "---\nname: c\nextends: _text.md\n---\n")
    write("team/_text.md", "Only text.")
    catalog = mdagents.scan("team")
    assert catalog["a"].description == "Reviews code."
    assert places(catalog) == [("missing-field", "b.md", 1), ("missing-field", "c.md", 1)]


def test_own_name_is_the_definition_that_it_shadows():
    write("low/reviewer.md", agent("tools: Read", prompt="Low."))
    write("low/tester.md", agent("extends: reviewer", name="tester", prompt="Test."))
    write("high/reviewer.md", agent("extends: reviewer", prompt="High."))
    agents = mdagents.load_agents("high", "low")
    assert (agents["reviewer"].prompt, agents["tester"].prompt) == (
        "Low.\n\nHigh.",
        "Low.\n\nTest.",
    )
    assert found(mdagents.scan("high")) == [("missing-base", 4)]


def test_name_in_a_higher_scope_is_no_base():
    write("high/base.md", agent(name="base"))
    write("low/reviewer.md", agent("extends: base"))
    (finding,) = mdagents.scan("high", "low").findings
    assert (finding.rule, "higher scope" in finding.help) == ("missing-base", True)


def test_code_and_maps_can_extend_a_file():
    write("team/reviewer.md", agent("tools: Read"))
    write("more.yaml", "quick:\n  extends: reviewer\n  maxTurns: 2\n")
    code = {"reviewer": {"extends": "reviewer", "model": "haiku"}}
    agents = mdagents.load_agents("more.yaml", "team", agents=code)
    assert [(a.tools, a.model, a.maxTurns) for a in agents.values()] == [
        (["Read"], None, 2),
        (["Read"], "haiku", None),
    ]
    assert mdagents.scan("team").options(agents=code).agents["reviewer"].model == "haiku"


def test_file_named_alone_finds_a_base_beside_it(cli):
    write("agents/base.md", agent("tools: Read", name="base"))
    write("agents/sub/reviewer.md", agent("extends: base"))
    repository()
    assert cli("validate", "agents/sub/reviewer.md").status == 0
    assert list(mdagents.load_agents("agents/sub/reviewer.md")) == ["reviewer"]


def test_page_that_is_a_base_needs_no_underscore():
    write("team/rules.md", "Be brief.")
    write("team/reviewer.md", agent("extends: rules.md", prompt="Own."))
    catalog = mdagents.scan("team")
    assert (catalog["reviewer"].prompt, catalog.findings) == ("Be brief.\n\nOwn.", ())


@pytest.mark.parametrize(
    "text",
    [
        part("tool: Read"),
        part("tools: [Read"),
        "",
        "tools: Read\nText.",
        "permissions:\n  deny: [Bash]\n---\nText.",
        b"\xff\xfe",
    ],
)
def test_broken_base_blocks_every_heir(text):
    write("team/_house.md", text)
    write("team/a.md", agent("extends: _house.md", name="a"))
    write("team/b.md", agent("extends: a", name="b"))
    write("team/c.md", agent(name="c"))
    catalog = mdagents.scan("team")
    assert (list(catalog), list(catalog.broken)) == (["c"], ["a", "b"])
    with pytest.raises(KeyError, match=r"_house\.md:\d"):
        catalog["b"]


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("extends:", "invalid-value"),
        ("extends: _gone.md", "missing-base"),
        ("extends: _house", "missing-base"),
        ("extends: _house.md, _house.md", "missing-base"),
        ('extends: "a\\0.md"', "missing-base"),
        ("extends: reviewer.md", "base-cycle"),
        ("extend: _house.md", "unknown-key"),
        ("Extends: _house.md", "unknown-key"),
        ("color: |\n  red\n  extends: _house.md", "swallowed-field"),
        ("---\nextends: _house.md", "field-below-fence"),
    ],
)
def test_no_slip_in_extends_lets_the_agent_run_without_its_base(line, rule):
    write("team/_house.md", part("tools: Read"))
    write("team/reviewer.md", agent(line))
    catalog = mdagents.scan("team")
    assert (list(catalog), rule in rules(catalog)) == ([], True)


def test_ambiguous_name_is_no_base():
    write("team/a.md", agent("tools: Read", name="base"))
    write("team/b.md", agent(name="base"))
    write("team/reviewer.md", agent("extends: base"))
    assert "reviewer" in mdagents.scan("team").broken


@needs_links
def test_base_may_be_anywhere_in_the_repository_and_nowhere_else(home):
    write(home / "secret.md", "A secret.")
    write("shared/_house.md", part())
    write("team/a.md", agent("extends: ../shared/_house.md", name="a"))
    assert rules(mdagents.scan("team")) == ["base-outside"]
    repository()
    write("team/b.md", agent("extends: ../../secret.md", name="b"))
    write("team/c.md", agent("extends: ../link.md", name="c"))
    Path("link.md").symlink_to(home / "secret.md")
    catalog = mdagents.scan("team")
    assert (list(catalog), rules(catalog)) == (["a"], ["base-outside"] * 2)


def test_finding_points_at_the_file_that_wrote_the_line(caplog):
    write("team/_house.md", part("color: teal", "tools: Read, Bash"))
    write("team/a.md", agent("extends: _house.md", name="a"))
    write("team/b.md", agent("extends: _house.md", "tools: Read", name="b"))
    mdagents.load_agents("team")
    assert [record.message.count("_house.md") for record in caplog.records] == [1]
    catalog = mdagents.scan("team", config='policy.tools = ["Read"]')
    assert places(catalog) == [("unknown-color", "_house.md", 2), ("policy-tools", "_house.md", 3)]
    assert list(catalog) == ["b"]


def test_policy_judges_the_heir_and_not_the_base_that_it_restricts():
    write("low/reviewer.md", agent())
    write("high/reviewer.md", agent("extends: reviewer", "tools: Read"))
    assert list(mdagents.load_agents("high", "low", config='policy.tools = ["Read"]')) == [
        "reviewer"
    ]


def test_inherited_commands_need_the_trust_of_the_project_that_wrote_them():
    write(".claude/agents/base.md", agent(GUARD.format("./guard.sh"), name="base"))
    write(".claude/agents/text.md", agent(name="text"))
    write("team/a.md", agent("extends: base", name="a"))
    write("team/b.md", agent("extends: text", GUARD.format("own"), name="b"))
    catalog = mdagents.scan("team", scopes=["project"], on_error="skip")
    assert catalog.agents.keys() & {"a", "b"} == {"b"}
    with pytest.raises(mdagents.InvalidAgentsError, match="untrusted-project"):
        mdagents.load_agents(scopes=[], agents={"copy": catalog["a"]})
    trust(".")
    assert "a" in catalog.agents


def test_plugin_gets_no_hook_through_a_base():
    write("kit/.claude-plugin/plugin.json", '{"name": "kit"}')
    write("kit/parts/_house.md", part("hooks: {Stop: [{hooks: [{type: command, command: x}]}]}"))
    write("kit/agents/reviewer.md", agent("extends: ../parts/_house.md"))
    catalog = mdagents.scan("kit")
    assert (catalog["kit:reviewer"].hooks, "plugin-drops-field" in rules(catalog)) == (None, True)


def test_keys_are_an_error_in_a_folder_that_claude_code_reads(cli):
    write(".claude/agents/_house.md", part("tools: Read"))
    write(".claude/agents/reviewer.md", agent("extends: _house.md"))
    status, out, _ = cli("validate")
    assert (status, "--to .claude/agents" in out) == (1, True)
    assert mdagents.load_agents()["reviewer"].tools == ["Read"]


def test_keys_that_a_collection_has_as_metadata_still_load():
    write("team/reviewer.md", agent("variables: [a, b]"))
    catalog = mdagents.scan("team", config='extra-keys = ["variables"]')
    assert catalog["reviewer"].metadata == {"variables": ["a", "b"]}
    assert rules(catalog) == ["field-kept-as-metadata"]


def test_page_that_mentions_our_keys_is_still_a_page():
    write("team/NOTES.md", "# Notes\n\npermissions: ask the owner\nvariables: none")
    write("team/setup.md", "---\ntitle: Setup\npermissions: admin\n---\nText.")
    write("team/reviewer.md", agent())
    assert mdagents.scan("team").findings == ()


def test_page_that_is_only_named_like_a_part_is_no_fault():
    write("team/_index.md", "---\ntitle: Our agents\n---\nText.")
    write("team/_named.md", agent())
    assert list(mdagents.load_agents("team")) == ["reviewer"]


def test_fix_repairs_the_part_and_leaves_its_heir_alone(cli):
    write("team/_house.md", part("tools: Read, Task"))
    heir = write("team/reviewer.md", text := agent("extends: _house.md"))
    assert cli("validate", "team", "--fix", "--strict").status == 0
    assert ("Read, Agent" in Path("team/_house.md").read_text(), heir.read_text()) == (True, text)


def test_explain_shows_where_each_field_is_written(cli):
    write("team/_house.md", part("model: opus", "tools: Read", "disallowedTools: Bash"))
    write("team/reviewer.md", agent("extends: _house.md", "disallowedTools: Edit"))
    write("mdagents.toml", '[agents.reviewer]\nmodel = "haiku"\n')
    fields = json.loads(cli("explain", "reviewer", "--from", "team", "--format=json").out)["fields"]
    assert {key: [Path(place).name for place in each] for key, each in fields.items()} == {
        "description": ["reviewer.md:3"],
        "model": ["mdagents.toml:2"],
        "tools": ["_house.md:3"],
        "disallowedTools": ["_house.md:4", "reviewer.md:5"],
        "prompt": ["_house.md", "reviewer.md"],
    }


@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize(("depth", "loads"), [(limits.BASES // 2, True), (1500, False)])
def test_deep_and_doubling_chains_meet_the_limit(width, depth, loads):
    def bases(level):
        return f"extends: [{', '.join(f'_{level}-{n}.md' for n in range(width))}]"

    for level in range(depth):
        for number in range(width):
            lines = [bases(level + 1)] if level + 1 < depth else []
            write(f"team/_{level}-{number}.md", part(*lines, prompt="x"))
    write("team/reviewer.md", agent(bases(0), prompt="x"))
    catalog = mdagents.scan("team")
    if loads:
        assert catalog["reviewer"].prompt.count("x") == width * depth + 1
    else:
        with pytest.raises(KeyError, match=f"limit of {limits.BASES} bases"):
            catalog["reviewer"]


def test_joined_prompt_has_a_limit():
    for name in "ab":
        write(f"team/_{name}.md", "word " * 120_000)
    write("team/reviewer.md", agent("extends: [_a.md, _b.md]"))
    assert rules(mdagents.scan("team")) == ["past-limit"]


@needs_posix
@pytest.mark.parametrize("folder", ["plain", "a b", "it's", '$(touch x)"`y`;', "a\\b"])
@pytest.mark.parametrize("command", ['"${AGENT_DIR}"/guard.sh', 'sh "$AGENT_DIR/guard.sh"'])
def test_agent_dir_is_the_writers_folder_and_a_variable_to_the_shell(folder, command):
    server = "mcpServers: [{db: {command: '${AGENT_DIR}/db'}}]"
    lines = (GUARD.format(f"'{command}'"), server)
    write(f"team/{folder}/_house.md", part(*lines, prompt="See ${AGENT_DIR}/a."))
    script = write(f"team/{folder}/guard.sh", "#!/bin/sh\necho ran")
    script.chmod(0o755)
    write(
        "team/reviewer.md",
        agent(f"extends: {json.dumps(f'{folder}/_house.md')}", prompt="${AGENT_DIR}"),
    )
    catalog = mdagents.scan("team")
    heir = catalog.options().agents["reviewer"]
    assert heir.prompt == f"See {script.parent}/a.\n\n{script.parents[1]}"
    assert heir.mcpServers == [{"db": {"command": f"{script.parent}/db"}}]
    line = heir.hooks["PreToolUse"][0]["hooks"][0]["command"]
    assert subprocess.check_output(line, shell=True, text=True) == "ran\n"
    assert (catalog.findings, Path("x").exists()) == ((), False)


def test_missing_script_in_agent_dir_is_reported_at_the_base(caplog):
    write("team/_house.md", part(GUARD.format("'\"${AGENT_DIR}\"/gone.sh'")))
    write("team/reviewer.md", agent("extends: _house.md", GUARD.format("exit 2")))
    mdagents.scan("team").options()
    assert "_house.md:7:20: warning[missing-script]" in caplog.text


def test_command_that_sets_the_variable_itself_is_left_alone():
    write(".claude/agents/reviewer.md", agent(GUARD.format(line := "AGENT_DIR=x; $AGENT_DIR/a")))
    catalog = mdagents.scan()
    assert catalog["reviewer"].hooks["PreToolUse"][0]["hooks"][0]["command"] == line
    assert catalog.findings == ()


@pytest.mark.parametrize(
    "text", ["---\nname: ba", agent("tools: [", name="bsae"), agent("x: y", name="b")]
)
def test_lower_agent_does_not_take_the_place_of_a_base_that_lost_its_name(text):
    write("high/base.md", text)
    write("high/reviewer.md", agent("extends: base"))
    write("low/base.md", agent(name="base"))
    assert "reviewer" in mdagents.scan("high", "low").broken


def test_broken_settings_are_not_blamed_on_a_base():
    write("team/_house.md", part())
    write("team/reviewer.md", agent("extends: _house.md"))
    assert rules(mdagents.scan("team", config="agents.reviewer.model = 1")) == ["invalid-setting"]


def test_heading_above_the_fields_of_a_part_is_not_lost_silently():
    write("team/_house.md", "# Never quote a price\n" + part("tools: Read"))
    write("team/reviewer.md", agent("extends: _house.md"))
    assert list(mdagents.scan("team")) == []


@pytest.mark.parametrize(
    "text", [f"```markdown\n{part('tools: Read')}\n```", "```yaml\ntools: Read\n```"]
)
def test_part_that_was_pasted_with_its_code_fence_blocks(text):
    write("team/_house.md", text)
    write("team/reviewer.md", agent("extends: _house.md"))
    assert list(mdagents.scan("team")) == []
    write("team/_house.md", "---\n---\nWrite it so.\n\n" + text)
    assert list(mdagents.scan("team")) == ["reviewer"]


@needs_links
@pytest.mark.parametrize("link", [".claude/agents", ".claude/agents/a.md"])
def test_keys_are_an_error_in_a_file_that_claude_codes_folder_links_to(cli, link):
    source = write("agents/a.md", agent("variables: {}"))
    Path(link).parent.mkdir(parents=True)
    Path(link).symlink_to(source if link.endswith(".md") else source.parent)
    assert "ignored-by-claude-code" in cli("validate", ".").out


@pytest.mark.parametrize(
    "lines", [["extend: _house.md"], ["extends: _house.md", "allowed-tools: Read, Bash"]]
)
def test_fix_gives_nothing_through_a_base(cli, lines):
    write("team/_house.md", part("tools: Read", "permissionMode: acceptEdits"))
    file = write("team/reviewer.md", agent(*lines))
    assert (cli("validate", "team", "--fix").status, file.read_text()) == (1, agent(*lines))


@pytest.mark.parametrize("line", ["parent: base", "template: ./_house.md", "kit: [_house.md]"])
def test_other_word_for_extends_is_not_taken_for_harmless(cli, line):
    write("agents/a.md", agent(line))
    cli("init")
    assert "write `extends`" in cli("validate", ".").out


def test_missing_script_in_agent_dir_is_reported_by_validate(cli):
    write("team/a.md", agent(GUARD.format("'sh \"${AGENT_DIR}\"/gone.sh'")))
    assert "missing-script" in cli("validate", "team").out


def test_finding_in_an_inherited_prompt_has_its_line():
    write("team/_house.md", part("model: haiku", prompt="\nFirst.\nFor {{ tenat }}."))
    write("team/reviewer.md", agent("extends: _house.md", "variables: {tenant: A}"))
    assert places(mdagents.scan("team")) == [("misspelled-variable", "_house.md", 6)]


def test_blank_model_does_not_lift_that_of_a_base():
    write("team/_house.md", part("model: haiku"))
    write("team/reviewer.md", agent("extends: _house.md", 'model: ""'))
    assert mdagents.load_agents("team")["reviewer"].model == "haiku"


def test_joined_denials_have_a_limit():
    for name in "ab":
        tools = " ".join(f"mcp__{name}{number}" for number in range(5001))
        write(f"team/_{name}.md", part(f"disallowedTools: {tools}"))
    write("team/reviewer.md", agent("extends: [_a.md, _b.md]", "disallowedTools: Bash"))
    assert rules(mdagents.scan("team")) == ["past-limit"]
