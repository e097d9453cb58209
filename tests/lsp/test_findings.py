import os
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types

from support.editor import covered, plain, uri_of, verdict
from support.files import GUARD, agent, part, write
from support.platforms import needs_links, needs_posix

FILE = ".claude/agents/reviewer.md"
FAULTY = agent("model: sonet")
FAULT = ["misspelled-model"]


def test_unsaved_text_gets_its_findings_and_loses_them(editor):
    write(FILE, agent())
    [found] = editor.type(FILE, FAULTY)
    assert (covered(FAULTY, found.range), found.source) == ("sonet", "mdagents")
    assert editor.type(FILE, agent("model: sonnet")) == []


@pytest.mark.parametrize("file", [FILE, "agents/new/x.md", "team/x.md", "../elsewhere/x.md"])
def test_file_whose_folder_is_not_on_disk_yet_is_judged(editor, file):
    assert editor.rules_after(file, FAULTY) == FAULT
    assert not Path(file).parent.exists()


def test_new_file_is_judged_as_soon_as_it_looks_like_an_agent(editor):
    write(FILE, agent())
    write("team/notes.txt", "")
    assert editor.rules_after("team/x.md", "") == []
    assert editor.rules_after("team/x.md", FAULTY) == FAULT


def test_renaming_shows_and_clears_a_collision_in_another_open_file(editor):
    editor.type("agents/b.md", agent(name="tester"))
    editor.type("agents/a.md", agent(name="teste"))
    editor.type("agents/a.md", agent(name="tester"))
    assert editor.rules("agents/b.md") == ["duplicate-name"]
    editor.type("agents/a.md", agent(name="testers"))
    assert editor.rules("agents/b.md") == []


@pytest.mark.parametrize("base", ["agents/_rules.md", "shared/rules.md"])
def test_unsaved_base_reaches_its_heir_until_it_is_closed(editor, base):
    write(base, part("tools: Read"))
    editor.type("agents/a.md", agent(f"extends: ../{base}"))
    editor.type(base, part("tools: Read"))
    assert editor.rules_after(base, part("tols: Read")) == ["unknown-key"]
    assert editor.rules("agents/a.md") == ["broken-base"]
    editor.close(base)
    assert (editor.rules(base), editor.rules("agents/a.md")) == ([], [])


def test_part_shows_the_policy_that_a_closed_heir_breaks_through_it(editor, cli):
    write("mdagents.toml", '[policy]\nmodels = ["haiku"]')
    write("agents/a.md", agent("extends: ./_rules.md"))
    write("agents/_rules.md", text := part("model: opus"))
    assert plain(editor.type("agents/_rules.md", text)) == verdict(cli, "agents/_rules.md") != []


def test_folder_that_validate_passes_over_is_judged_by_itself(editor, cli):
    write(FILE, agent())
    write("team/a.md", agent())
    write("team/b.md", FAULTY)
    assert plain(editor.type("team/b.md", FAULTY)) == verdict(cli, "team/b.md", "team")
    assert editor.rules("team/b.md") == ["duplicate-name", *FAULT]


def test_each_workspace_folder_has_its_own_verdict(start, cli, monkeypatch):
    for folder in ("one", "two"):
        write(f"{folder}/agents/a.md", agent())
    file = write("two/agents/b.md", agent())
    editor = start(folders=["one", "two"])
    assert editor.type("one/agents/a.md", agent()) == []
    shown = plain(editor.type(file, agent()))
    monkeypatch.chdir("two")
    assert shown == verdict(cli, file) != []


def test_workspace_folder_that_is_added_later_counts(start):
    write("mdagents.toml", 'exclude = ["team/**"]')
    editor = start(folders=[])
    assert editor.rules_after(write("team/a.md", FAULTY), FAULTY) == FAULT
    event = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(uri_of("."), "")], [])
    editor.client.workspace_did_change_workspace_folders(
        types.DidChangeWorkspaceFoldersParams(event)
    )
    assert editor.comes_to_show("team/a.md", [])


@pytest.mark.parametrize("root", [None, "."])
def test_without_workspace_folders_the_repository_counts(start, cli, root):
    Path(".git").mkdir()
    write(".claude/agents/a.md", agent())
    write(FILE, text := agent("skills: [style]"))
    editor = start(folders=[], root=root)
    assert plain(editor.type(FILE, text)) == verdict(cli, FILE)
    assert editor.rules(FILE) == ["duplicate-name", "unknown-skill"]


def test_users_own_agent_is_judged_among_the_others_there(editor, home):
    write(home / ".claude/agents/a.md", agent())
    assert editor.rules_after(home / ".claude/agents/x.md", agent()) == ["duplicate-name"]


@needs_posix
def test_file_and_workspace_are_known_through_links(start, home):
    write("shared/b.md", agent(name="other"))
    write(".claude/agents/a.md", agent())
    os.symlink("../../shared/b.md", ".claude/agents/b.md")
    os.symlink(home / "work", home / "link")
    editor = start(folders=[home / "link"])
    assert editor.rules_after(home / "link/shared/b.md", agent()) == ["duplicate-name"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("team.yaml", "a:\n  description: Reviews.\n  prompt: Go.\n  model: sonet\n"),
        ("team.json", '{"a": {"description": "Reviews.", "prompt": "Go.", "model": "sonet"}}'),
    ],
)
def test_map_is_judged_as_when_it_is_named(editor, cli, file, text):
    write(file, text)
    assert plain(editor.type(file, text)) == verdict(cli, file, file) != []
    assert editor.type(file, text.replace("sonet", "sonnet")) == []


def test_map_that_stops_parsing_keeps_being_judged(editor):
    text = "a:\n  description: Reviews.\n  prompt: Go.\n"
    editor.type("team.yaml", text)
    assert editor.rules_after("team.yaml", text + "  tools: [Read") == ["invalid-syntax"]
    editor.type("README.md", "Opening a file makes the server look at everything again.")
    assert editor.rules("team.yaml") == ["invalid-syntax"]


def test_what_is_no_agent_gets_no_message_at_all(editor, home):
    write(FILE, agent())
    write("mdagents.toml", 'exclude = ["drafts/**"]')
    pages = {"README.md": "# Title", "docs/a.md": "---\ndescription: A page.\n---\nText."}
    others = [".claude/skills/a/SKILL.md", ".claude/commands/a.md", ".github/agents/a.md"]
    others += ["drafts/a.md", home / ".claude/commands/a.md", home / ".claude/skills/a/SKILL.md"]
    for file, text in (pages | dict.fromkeys(others, FAULTY) | {"package.json": "{"}).items():
        editor.type(write(file, text), text)
        editor.type(file, text + " More.")
    for uri in ("untitled:Untitled-1", f"git:{Path(FILE).absolute()}", "file:///a%00.md"):
        editor.type(uri, FAULTY)
        editor.type(uri, FAULTY + " More.")
    assert editor.published == {}


def test_skill_shows_its_call_to_a_missing_agent(editor):
    write(FILE, agent())
    skill = write(
        ".claude/skills/a/SKILL.md", text := "---\ncontext: fork\nagent: tester\n---\nGo."
    )
    assert len(editor.type(skill, text)) == 1
    editor.type(FILE, agent())
    editor.type(FILE, agent(name="tester"))
    assert editor.comes_to_show(skill, [])


def test_changes_on_disk_are_noticed_though_the_editor_reports_none(editor):
    assert editor.rules_after(FILE, agent("skills: [style]")) == ["unknown-skill"]
    write(".claude/skills/style/SKILL.md", "Be brief.")
    write(".claude/agents/a.md", agent())
    assert editor.comes_to_show(FILE, ["duplicate-name"])
    write("mdagents.toml", 'on-collision = "first"')
    assert editor.comes_to_show(FILE, ["duplicate-skipped"])


def test_unsaved_settings_count_and_get_their_own_findings(editor):
    assert editor.rules_after(FILE, agent("squad: billing")) == ["unknown-key"]
    editor.type("mdagents.toml", 'extra-keys = ["squad"]')
    assert editor.rules(FILE) == []
    editor.type("mdagents.toml", 'extra-kes = ["squad"]')
    assert editor.comes_to_show("mdagents.toml", ["invalid-setting"])


def test_editor_that_can_watch_files_is_asked_to_and_columns_stay_in_utf16(start):
    watching = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
    capabilities = types.ClientCapabilities(
        workspace=types.WorkspaceClientCapabilities(did_change_watched_files=watching),
        general=types.GeneralClientCapabilities(position_encodings=["utf-8", "utf-16"]),
    )
    editor = start(capabilities=capabilities)
    editor.settle()
    assert editor.registered == [types.WORKSPACE_DID_CHANGE_WATCHED_FILES]
    assert editor.capabilities.position_encoding == "utf-16"


def test_settings_flags_apply(start):
    editor = start("--config", 'extra-keys = ["squad"]')
    assert editor.rules_after(FILE, agent("squad: billing", "model: sonet")) == FAULT


def test_ranges_are_exact_after_emoji_with_any_line_end_and_mark(editor):
    for mark in ("", "\ufeff"):
        for end in ("\n", "\r\n", "\r"):
            for before in ("🚀é🚀", "\ud83d"):
                text = mark + agent(f"tools: Bash(echo {before}), grep").replace("\n", end)
                assert "grep" in [covered(text, each.range) for each in editor.type(FILE, text)]
    text = '\ufeff{"a": {"description": "🚀", "prompt": "Go.", "model": "sonet"}}'
    assert [covered(text, each.range) for each in editor.type("a.json", text)] == ['"sonet"']


def test_any_text_gets_an_answer_to_every_request(editor):
    odd = ["\0", "\udc00", "\r", "\ufeff", "\x0c\u2028", "[" * 5000, '"\\ud800"', "x" * 2**20]
    texts = [text for each in odd for text in (each + "‸", agent(f"extends: {each}‸"))]
    for text in [*texts, *(agent(name=f"a‸{each}") for each in odd), "‸", "---‸"]:
        for request in (editor.completions, editor.hover, editor.definition):
            request(FILE, text)
        editor.actions(FILE, text)
    assert editor.rules_after(FILE, agent(prompt="x" * 2**20)) == ["past-limit"]
    assert editor.rules_after(FILE, FAULTY) == FAULT


def test_no_hook_or_server_is_run(editor):
    server = "mcpServers: [{db: {command: touch, args: [ran]}}]"
    assert "Runs" in editor.hover(FILE, agent(GUARD.format("touch ran"), server, name="a‸"))
    assert not Path("ran").exists()


def test_without_the_extra_it_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    status, _, complaint = cli("lsp")
    assert (status, "mdagents[lsp]" in complaint) == (2, True)


def test_wrong_inline_setting_is_a_fault_of_the_call(cli):
    assert cli("lsp", "--config", "exclud = []").status == 2


def test_server_ends_when_the_editor_is_gone():
    code = f"import sys; sys.path[:] = {sys.path!r}; from mdagents.cli import main; main()"
    ended = subprocess.run([sys.executable, "-c", code, "lsp"], input=b"", capture_output=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (1, b"", b"")


def test_collision_shows_in_the_first_file_too(editor):
    write(".claude/agents/z.md", agent(name="other"))
    assert editor.rules_after(FILE, agent()) == []
    assert editor.rules_after(FILE, agent(name="other")) == ["duplicate-name"]


def test_one_page_with_a_name_makes_no_folder_of_agents(editor):
    write(FILE, agent())
    pages = {
        "author": agent("layout: person"),
        "post": "---\ntitle: x\ndescription: y\n---",
        "plain": "# Hi",
    }
    for name, text in pages.items():
        write(f"docs/{name}.md", text)
    assert [editor.type(f"docs/{name}.md", text) for name, text in pages.items()] == [[], [], []]


@needs_links
def test_link_and_its_target_do_not_get_each_others_findings_or_fixes(editor):
    target = write("lib/reviewer.md", text := agent("color: red"))
    Path(FILE).parent.mkdir(parents=True)
    Path(FILE).symlink_to(target)
    editor.type(target, text)
    editor.type(FILE, text)
    assert editor.rules_after(FILE, agent("tools: Read, grep")) == ["unknown-tool"]
    assert editor.rules(target) == []
