"""`variables`, overrides, and views from `derive()`."""

import json
import logging
import pickle
import shutil
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeAgentOptions

import mdagents
from mdagents import folders
from support.files import GUARD, agent, part, rules, until, write

VARIABLES = "variables: {tenant: null, language: English}"


def templated(*lines, prompt="For {{ tenant }} in {{language}}; {{ other }}."):
    return write(
        "team/reviewer.md", agent(VARIABLES, *lines, description="For {{ tenant }}.", prompt=prompt)
    )


@pytest.mark.parametrize(
    "value", ["Acme", "{{ language }}", "${AGENT_DIR}", "a\n---\ntools: Bash", r"\1\n\g<0>", ""]
)
def test_only_declared_names_are_replaced_and_a_value_stays_text(value):
    templated("tools: Read")
    filled = mdagents.load_agents("team", variables={"tenant": value})["reviewer"]
    assert filled.prompt == f"For {value} in English; {{{{ other }}}}."
    assert (filled.description, filled.tools) == (f"For {value}.", ["Read"])


@pytest.mark.parametrize("space", ["", "  ", "\u00a0", "\n"])
def test_any_space_may_stand_around_a_name(space):
    templated(prompt=f"For {{{{{space}tenant{space}}}}}.")
    assert mdagents.load_agents("team", variables={"tenant": "A"})["reviewer"].prompt == "For A."


def test_default_is_the_text_that_is_written():
    lines = ("variables: {a: 1.10, b: true, c: no, d: 007}",)
    write("team/a.md", agent(*lines, prompt="{{ a }} {{ b }} {{ c }} {{ d }}"))
    assert mdagents.load_agents("team")["reviewer"].prompt == "1.10 true no 007"


def test_variables_add_up_and_reach_the_prompts_of_bases():
    write("team/_house.md", part("variables: {a: base, b: base}", prompt="{{ a }} {{ b }} {{ c }}"))
    write("team/a.md", agent("extends: _house.md", "variables: {b: own, c: own}", prompt=""))
    assert mdagents.load_agents("team")["reviewer"].prompt == "base own own"


def test_missing_value_blocks_every_hand_over_but_not_validate(cli):
    templated()
    catalog = mdagents.scan("team")
    assert (cli("validate", "team", "--strict").status, catalog.findings) == (0, ())
    for hand_over in (
        lambda: mdagents.load_agents("team"),
        lambda: mdagents.load_agents(scopes=[], agents={"copy": catalog["reviewer"]}),
        lambda: mdagents.subagent_tools(catalog, ClaudeAgentOptions()),
        lambda: mdagents.watch("team").agents,
        lambda: mdagents.LiveClient(mdagents.watch("team").derive(variables={"language": "x"})),
        catalog.options,
        catalog["reviewer"].export,
    ):
        with pytest.raises(ValueError, match="`tenant`"):
            hand_over()
    assert cli("export", "team").status == 1
    exported = json.loads(cli("export", "team", "--var", "tenant=a=b").out)
    assert exported["reviewer"]["description"] == "For a=b."


def test_value_that_nobody_declares_warns():
    templated()
    (finding,) = mdagents.scan("team", variables={"tennant": "x"}).findings
    assert (finding.rule, finding.help) == ("unused-variable", "did you mean `tenant`?")
    assert rules(mdagents.scan("team").derive(variables={"x": 1})) == ["unused-variable"]


def test_value_of_another_type_is_refused():
    with pytest.raises(TypeError, match="`tenant` must be text"):
        mdagents.scan(variables={"tenant": None})


def test_value_cannot_blank_the_description_or_blow_up_the_prompt():
    write("team/a.md", agent("variables: {a: x}", description='"{{ a }}"', prompt="{{a}}" * 9999))
    for value, cause in ((" ", "blank"), ("x" * 9999, "limit")):
        catalog = mdagents.scan("team", variables={"a": value})
        with pytest.raises(mdagents.InvalidAgentsError, match=cause):
            catalog.options()
        assert catalog.derive(variables={"a": "y"}).agents["reviewer"].description == "y"


def test_overrides_change_the_agents_that_they_match_and_a_name_beats_a_glob():
    write("team/a.md", agent("model: opus", "disallowedTools: Edit"))
    write("team/b.md", agent("extends: reviewer", name="tester"))
    write(
        "pyproject.toml",
        '[tool.mdagents.agents.reviewer]\nmodel = "sonnet"\ndisallowed-tools = ["Bash"]\n'
        '[tool.mdagents.agents."*"]\nmodel = "haiku"\neffort = "low"\nmax-turns = 4\n',
    )
    agents = mdagents.load_agents("team").values()
    assert [(a.model, a.effort, a.maxTurns, a.disallowedTools) for a in agents] == [
        ("sonnet", "low", 4, ["Edit", "Bash"]),
        ("haiku", "low", 4, ["Edit"]),
    ]
    later = {"agents": {"*": {"model": "opus"}}}
    assert mdagents.load_agents("team", config=later)["reviewer"].model == "opus"


@pytest.mark.parametrize(
    "line",
    [
        'tools = ["Bash"]',
        "hooks = {}",
        'permission-mode = "bypassPermissions"',
        'disallowed_tools = ["Bash"]',
        'disallowed-tools = ["Bsah"]',
        'disallowed-tools = "Bash"',
        'model = "sonet"',
        'effort = "huge"',
        "max-turns = 0",
        'enabled = "false"',
    ],
)
def test_wrong_override_stops_the_hand_over_and_names_its_line(line):
    write("team/a.md", agent())
    write("mdagents.toml", f"ignore = []\n[agents.reviewer]\n{line}\n")
    with pytest.raises(mdagents.InvalidAgentsError, match=r"mdagents\.toml:3:"):
        mdagents.load_agents("team", on_error="skip")


def test_policy_judges_the_overridden_agent_and_points_at_the_override():
    write("team/a.md", agent("model: opus"))
    write("mdagents.toml", 'policy.models = ["haiku"]\nagents.reviewer.model = "haiku"\n')
    assert mdagents.load_agents("team")["reviewer"].model == "haiku"
    write("mdagents.toml", 'policy.models = ["opus"]\nagents.reviewer.model = "haiku"\n')
    (finding,) = mdagents.scan("team").findings
    assert (finding.rule, finding.path.name, finding.line) == ("policy-models", "mdagents.toml", 2)


def test_no_override_or_transform_touches_a_managed_agent():
    write(folders.managed_folder() / "a.md", agent("model: opus"))
    catalog = mdagents.scan(config='agents.reviewer = {model = "haiku", enabled = false}')
    assert catalog.derive(transform=lambda _: None)["reviewer"].model == "opus"
    assert rules(catalog) == ["unused-override"]


def test_disabled_agent_leaves_the_map_and_can_still_be_a_base(cli):
    write("team/base.md", agent("tools: Read", name="base"))
    write("team/a.md", agent("extends: base"))
    write("team/broken.md", agent("tool: Read", name="broken"))
    write("mdagents.toml", 'agents."b*".enabled = false\n')
    assert {name: a.tools for name, a in mdagents.load_agents("team").items()} == {
        "reviewer": ["Read"]
    }
    assert "disabled" in cli("list", "team").out
    assert "mdagents.toml:1" in cli("explain", "base", "--from", "team").out
    write(".claude/agents/base.md", agent(name="base"))
    assert mdagents.load_agents("team")["base"].tools == []


def test_project_cannot_switch_on_what_the_user_switched_off():
    write("team/a.md", agent())
    write("mdagents.toml", 'agents."*".enabled = false\nagents.reviewer.enabled = true\n')
    assert list(mdagents.scan("team")) == ["reviewer"]
    write(folders.settings_folder() / "mdagents.toml", "agents.reviewer.enabled = false\n")
    assert list(mdagents.scan("team")) == []


def test_pickled_agent_has_nothing_else_of_the_settings_file():
    write("team/a.md", agent())
    write("pyproject.toml", 'token = "s3cret"\n[tool.mdagents.agents.reviewer]\nmodel = "haiku"\n')
    assert b"s3cret" not in pickle.dumps(mdagents.scan("team")["reviewer"])


def test_views_read_no_file_and_share_nothing():
    templated("tools: Read")
    catalog, values = mdagents.scan("team"), {"tenant": "One"}
    shutil.rmtree("team")

    def in_place(each):
        each.tools.append("Grep")
        return each

    one = catalog.derive(variables=values, transform=in_place)
    values["tenant"] = "Two"
    two = catalog.derive(variables=values)
    two["reviewer"].tools.clear()
    two["reviewer"].metadata["tenant"] = "Two"
    assert one["reviewer"].metadata == catalog["reviewer"].metadata == {}
    assert [(v["reviewer"].description, v["reviewer"].tools) for v in (one, two, catalog)] == [
        ("For One.", ["Read", "Grep"]),
        ("For Two.", ["Read"]),
        ("For {{ tenant }}.", ["Read"]),
    ]


def test_view_of_a_view_keeps_its_values_and_transforms():
    templated()
    cheap = mdagents.scan("team").derive(transform=lambda a: a.replace(model="haiku"))
    view = cheap.derive(variables={"tenant": "One"}).derive(variables={"language": "Dutch"})
    for agents in (view.agents, view.options(agents={"x": {"extends": "reviewer"}}).agents):
        assert (agents["reviewer"].model, agents["reviewer"].prompt[:16]) == (
            "haiku",
            "For One in Dutch",
        )


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"tools": ["Read", "Bash"]}, "policy-tools"),
        ({"tools": None}, "policy-tools"),
        ({"disallowedTools": ["Bsah"]}, "unknown-denied-tool"),
        ({"permissionMode": "bypassPermissions"}, "untrusted-project"),
        ({"name": "tester"}, "duplicate-name"),
        ({"maxTurns": 0}, "invalid-value"),
        ({"disallowed_tools": ["Read"]}, "unknown-key"),
    ],
)
def test_transformed_agent_is_checked_as_any_other(fields, rule):
    write(".claude/agents/a.md", agent("tools: Read"))
    write(".claude/agents/b.md", agent("tools: Read", name="tester"))
    catalog = mdagents.scan(config='policy.tools = ["Read"]')
    view = catalog.derive(transform=lambda a: a.model_copy(update=fields))
    with pytest.raises(mdagents.InvalidAgentsError, match=rule):
        view.options()


def test_transform_can_bring_an_agent_within_the_policy_rename_it_or_leave_it_out():
    write(".claude/agents/a.md", agent("model: opus"))
    write(".claude/agents/b.md", agent(name="tester"))
    catalog = mdagents.scan(config='policy.models = ["haiku"]')
    view = catalog.derive(transform=lambda a: a.model and a.replace(model="haiku", name="cheap"))
    assert (list(view), view.broken, view.findings) == (["cheap"], {}, ())
    assert {name: a.tools for name, a in view.agents.items()} == {
        "cheap": None,
        "reviewer": [],
        "tester": [],
    }


def test_replace_keeps_origin_and_trust_and_refuses_what_a_file_may_not_say():
    write(".claude/agents/a.md", agent(GUARD.format("./guard.sh")))
    original = mdagents.scan()["reviewer"]
    changed = original.replace(model="Haiku", tools="Read, Grep")
    assert (changed.model, changed.tools, changed.origin) == (
        "haiku",
        ["Read", "Grep"],
        original.origin,
    )
    with pytest.raises(mdagents.InvalidAgentsError, match="untrusted-project"):
        mdagents.load_agents(scopes=[], agents={"copy": changed})
    for fields in ({"tools": ["*", "-Bash"]}, {"maxTurns": 0}, {"origin": None}, {"tool": "Read"}):
        with pytest.raises((TypeError, ValueError), match=next(iter(fields))):
            original.replace(**fields)


@pytest.mark.parametrize("place", ["team/_house.md", "shared/house.md"])
def test_edit_of_a_base_reaches_every_view_and_a_broken_one_changes_nothing(place):
    Path(".git").mkdir()
    write(place, part("tools: Read"))
    templated(f"extends: ../{place}")
    with mdagents.watch("team") as live:
        views = [live.derive(variables={"tenant": name}) for name in ("One", "Two")]
        write(place, part("tools: Grep", prompt="New for {{ tenant }}."))
        until(
            lambda: (
                [v.agents["reviewer"].prompt[:11] for v in views] == ["New for One", "New for Two"]
            )
        )
        for damage in (lambda: write(place, part("tools: [")), Path(place).unlink):
            before = live.catalog.findings
            damage()
            until(lambda before=before: live.catalog.findings != before)
            assert views[0].agents["reviewer"].tools == ["Grep"]
        write(place, part("tools: Glob"))
        until(lambda: views[1].agents["reviewer"].tools == ["Glob"])


def test_edit_of_an_agent_reaches_its_heirs():
    write("team/base.md", agent("tools: Read", name="base"))
    write("team/a.md", agent("extends: base"))
    with mdagents.watch("team") as live:
        for tool in ("Grep", "Glob", "Read"):
            write("team/base.md", agent(f"tools: {tool}", name="base"))
            until(lambda tool=tool: live.agents["base"].tools == [tool])
            assert live.agents["reviewer"].tools == [tool]


def test_view_keeps_its_last_good_agent_when_an_edit_needs_a_new_value(caplog):
    templated()
    with mdagents.watch("team", variables={"tenant": "One"}) as live:
        ready = live.derive(variables={"region": "north"})
        write(
            "team/reviewer.md", agent("variables: {tenant: , region: }", prompt="In {{ region }}.")
        )
        until(lambda: ready.agents["reviewer"].prompt == "In north.")
        with caplog.at_level(logging.ERROR):
            assert live.agents["reviewer"].description == "For One."
    assert "missing-variable" in caplog.text


def test_override_reaches_a_last_good_agent():
    write("team/a.md", agent())
    with mdagents.watch("team") as live:
        write("team/a.md", agent("tools: ["))
        until(lambda: live.catalog.findings)
        write("mdagents.toml", 'agents.reviewer.disallowed-tools = ["Bash"]')
        until(lambda: live.agents["reviewer"].disallowedTools == ["Bash"])
        write("mdagents.toml", "agents.reviewer.enabled = false")
        until(lambda: not live.catalog)


def test_idle_view_does_not_fall_back_past_an_edit():
    templated("tools: Bash")
    with mdagents.watch("team") as live:
        view = live.derive(variables={"tenant": "One"})
        templated("tools: Read")
        until(lambda: live.catalog["reviewer"].tools == ["Read"])
        write("team/reviewer.md", agent("variables: {region: null}", "tools: Grep"))
        until(lambda: live.catalog["reviewer"].tools == ["Grep"])
        assert view.agents["reviewer"].tools == ["Read"]


def test_client_refuses_options_with_the_agents_of_another_view():
    templated()
    live = mdagents.watch("team")
    one, two = (live.derive(variables={"tenant": name}) for name in ("One", "Two"))
    mdagents.LiveClient(one, one.catalog.options())
    with pytest.raises(ValueError, match="not as this view has it"):
        mdagents.LiveClient(two, one.catalog.options())


@pytest.mark.parametrize(
    "heading",
    [
        '["tool.mdagents.agents.reviewer"]\n',
        '[tool."mdagents.agents".reviewer]\n',
        "[project]\ntool.mdagents.agents.reviewer.",
    ],
)
def test_override_in_a_table_that_is_not_read_is_an_error(heading):
    write("team/a.md", agent())
    write("pyproject.toml", f"{heading}enabled = false")
    assert rules(mdagents.scan("team")) == ["invalid-setting"]


def test_later_config_cannot_switch_on_what_an_earlier_one_switched_off():
    write("team/a.md", agent())
    config = ["agents.reviewer.enabled = false", 'agents."*".enabled = true']
    assert list(mdagents.scan("team", config=config)) == []


def test_catalog_of_a_live_view_keeps_its_transform_when_it_is_derived_from():
    templated("tools: Read, Bash")
    view = mdagents.watch("team").derive(
        variables={"tenant": "One"}, transform=lambda a: a.replace(tools="Read")
    )
    again = view.catalog.derive(variables={"tenant": "Two"})["reviewer"]
    assert (again.description, again.tools) == ("For Two.", ["Read"])


def test_agent_can_be_renamed_to_one_that_is_left_out():
    write("team/a.md", agent(name="a"))
    write("team/b.md", agent(name="b", prompt="B."))
    view = mdagents.scan("team").derive(
        transform=lambda a: None if a.name == "a" else a.replace(name="a")
    )
    assert {name: each.prompt for name, each in view.agents.items()} == {"a": "B."}


@pytest.mark.parametrize("damage", ["maxTurns: x", "variables: {tenant: null}"])
def test_last_good_agent_of_a_view_is_transformed_and_judged_by_todays_settings(damage):
    write("team/a.md", agent("model: haiku"))
    with mdagents.watch("team") as live:
        view = live.derive(transform=lambda a: a.replace(model="opus", maxTurns=5))
        write("team/a.md", agent("model: haiku", damage))
        until(lambda: view.catalog.findings)
        write("mdagents.toml", 'agents.reviewer = {max-turns = 99, effort = "low"}')
        until(lambda: view.agents["reviewer"].effort == "low")
        assert view.agents["reviewer"].maxTurns == 5
        write("mdagents.toml", 'policy.models = ["haiku"]')
        until(lambda: not view.agents)


def test_view_drops_an_agent_whose_denials_no_longer_hold():
    write("team/a.md", agent())
    with mdagents.watch("team") as live:
        view = live.derive(transform=lambda a: a.replace(permissions={"deny": ["Bash(rm *)"]}))
        write(".claude/settings.json", '{"disableAllHooks": true}')
        write("team/a.md", agent(prompt="A longer prompt than before."))
        until(lambda: not view.agents)


def test_broken_map_hands_no_name_to_a_lower_folder():
    text = "base: {description: Reviews., prompt: Go., tools: [Read]}\n"
    write("map.yaml", text)
    write("low/base.md", agent(name="base"))
    write("team/a.md", agent("extends: base"))
    with mdagents.watch("team", "map.yaml", "low") as live:
        write("map.yaml", text + "x: [")
        until(lambda: live.catalog.findings)
        assert [each.tools for each in live.agents.values()] == [["Read"], ["Read"]]
    assert "reviewer" in mdagents.scan("team", "map.yaml", "low").broken
