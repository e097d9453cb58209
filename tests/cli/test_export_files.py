"""`mdagents export --to`."""

import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

import mdagents
from support.files import GUARD, agent, part, write
from support.platforms import needs_links

TO = ("--to", ".claude/agents")
OUT = Path(".claude/agents")


def contents():
    return {path.name: path.read_bytes() for path in OUT.iterdir()}


@pytest.mark.parametrize("value", ["Acme", 'a: "b" --- #c', "two\nlines", "é\u2028😀", "true"])
def test_files_load_as_the_same_agents(cli, value):
    server = "mcpServers: [docs, {db: {command: db, args: [-x, '1'], env: {}}}]"
    write("team/_house.md", part("permissions: {deny: ['Bash(rm *)']}", server, "tools: []"))
    own = ("extends: _house.md", "variables: {a: null}", "effort: 5", "background: false")
    write("team/a.md", agent(*own, description='"{{ a }}"', prompt="For {{ a }}."))
    write("team/b.md", agent(name="Code Reviewer"))
    assert cli("export", "team", *TO, "--var", f"a={value}").status == 0
    wanted, got = mdagents.load_agents("team", variables={"a": value}), mdagents.load_agents(OUT)
    assert {n: asdict(a) for n, a in got.items()} == {n: asdict(a) for n, a in wanted.items()}
    assert cli("validate", ".claude/agents").status == 0


def test_files_have_no_path_of_this_machine(cli, home):
    lines = (
        GUARD.format("'\"${AGENT_DIR}\"/g.sh'"),
        "mcpServers: [{a: {command: '${AGENT_DIR}/a'}}]",
    )
    write("my team/a.md", agent(*lines, prompt="Read ${AGENT_DIR}/notes.txt."))
    assert cli("export", Path("my team").absolute(), *TO).status == 0
    text = (OUT / "reviewer.md").read_text()
    assert (home.name in text, "Read my team/notes.txt." in text) == (False, True)
    assert "ignored-by-claude-code" not in cli("validate", OUT).out
    shutil.copytree(".", home / "clone")
    assert (
        cli("export", home / "clone/my team", "--to", home / "clone" / OUT, "--check").status == 0
    )


def test_only_its_own_stale_files_are_removed(cli):
    write("team/a.md", agent(name="a"))
    write("team/b.md", agent(name="b"))
    write("other/c.md", agent(name="c"))
    write(OUT / "mine.md", agent(name="mine"))
    cli("export", "team", *TO)
    cli("export", "other", *TO)
    write(OUT / "copy.md", (OUT / "b.md").read_text().replace("name: b", "name: copy"))
    Path("team/b.md").unlink()
    assert cli("export", "team", *TO).out.split() == ["removed", str(OUT / "b.md")]
    assert sorted(contents()) == ["a.md", "c.md", "copy.md", "mine.md"]
    Path("team").rename("renamed")
    assert cli("export", "renamed", *TO).status == 0


def test_check_exits_1_on_drift_and_writes_nothing(cli):
    write("team/_house.md", part())
    write("team/a.md", agent("extends: _house.md"))
    assert (cli("export", "team", *TO, "--check").status, OUT.exists()) == (1, False)
    cli("export", "team", *TO)
    write(OUT / "reviewer.md", (OUT / "reviewer.md").read_bytes().replace(b"\n", b"\r\n"))
    assert cli("export", "team", *TO, "--check").status == 0
    before = contents()
    for change in (
        ("team/_house.md", "New."),
        ("mdagents.toml", "agents.reviewer.enabled = false"),
    ):
        write(*change)
        assert (cli("export", "team", *TO, "--check").status, contents()) == (1, before)


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        (OUT / "reviewer.md", "Notes.", "was not generated"),
        (OUT / "sub/mine.md", agent(), "also defines"),
        ("team/z.md", agent("tool: Read", name="z"), "unknown-key"),
        (
            "team/z.md",
            agent("variables: {a: 'x\\n'}", name="z", description="A {{ a }}"),
            "cannot hold",
        ),
    ],
)
def test_nothing_is_written_if_anything_stands_in_the_way(cli, file, text, cause):
    write("team/a.md", agent(name="a"))
    write("team/reviewer.md", agent())
    OUT.mkdir(parents=True)
    write(file, text)
    before = sorted(OUT.rglob("*"))
    status, _, err = cli("export", "team", *TO)
    assert (status, cause in err, sorted(OUT.rglob("*"))) == (1, True, before)


@needs_links
def test_nothing_is_written_through_a_link(cli):
    write("team/a.md", agent())
    OUT.mkdir(parents=True)
    (OUT / "reviewer.md").symlink_to(Path("elsewhere.md").absolute())
    assert (cli("export", "team", *TO).status, Path("elsewhere.md").exists()) == (1, False)


def test_sources_in_the_folder_and_a_script_outside_the_project_are_refused(cli, home):
    write(OUT / "a.md", agent(name="a"))
    write(home / "pack/b.md", agent(prompt="See ${AGENT_DIR}."))
    assert "keep sources apart" in cli("export", ".", *TO).err
    assert "this machine only" in cli("export", home / "pack", *TO).err
    assert cli("export", *TO).status == cli("export", ".", "--check").status == 2


def test_disabled_agent_with_a_built_in_name_keeps_its_stand_in(cli):
    write("team/a.md", agent(name="Explore"))
    cli("export", "team", *TO, "--config", "agents.Explore.enabled = false")
    assert mdagents.load_agents(OUT)["Explore"].tools == []


@needs_links
def test_sources_may_be_named_through_a_link_to_the_project(cli, home):
    write("team/a.md", agent(prompt="See ${AGENT_DIR}."))
    (home / "link").symlink_to(Path.cwd())
    cli("export", "team", *TO)
    assert cli("export", home / "link/team", *TO, "--check").status == 0
