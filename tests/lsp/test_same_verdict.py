"""After any edits, an open file has the findings that `validate .` gives once all are saved.

PYTEST_SEEDS=500 tries more edits.
"""

import json
import os
import random
from dataclasses import replace
from pathlib import Path

import pytest

from mdagents import pipeline
from mdagents.lsp import verdicts
from mdagents.lsp.buffers import Buffer
from mdagents.lsp.diagnostics import diagnostics
from mdagents.lsp.editor import Editor
from mdagents.options import Options
from support.editor import plain, verdict_in
from support.files import GUARD, agent, part, write

NAMES = ["reviewer", "Reviewer", "reviewers", "tester", "base", "lead", "kit:a"]
FILES = [
    *(f"agents/{name}.md" for name in ("a", "b", "base", "deep/c", "_rules", "_more", "notes")),
    *(f".claude/agents/{name}.md" for name in ("a", "tester", "new/d")),
    *("app/agents/a.md", "kit/agents/a.md", "kit/agents/b.md", "shared/_outer.md"),
]
BASES = [*NAMES, "a", "./_rules.md", "./_more.md", "./notes.md", "./a.md", "../shared/_outer.md"]
LINES = [
    *("tools: Read, grep", "tools: Bash, Write", "model: opus", "model: sonet", "colour: red"),
    *("skills: [style, styles]", "mcpServers: [docs, doks]", "disallowedTools: mcp__doks"),
    *("tools: [Read", "variables: {tenant: null}", "permissions: {deny: [Bash(rm *)]}"),
    GUARD.format("./missing.sh"),
]
SETTINGS = [
    "",
    'on-collision = "first"',
    '[policy]\nmodels = ["haiku", "inherit"]\ntools = ["Read", "Grep"]',
    '[agents.tester]\nenabled = false\n[agents.lead]\nmodel = "opus"',
]


def any_text(chance, file):
    if chance.random() < 0.1:
        return chance.choice(["", "Only prose.", "---\n", "---\ntitle: A page\n---\nText."])
    lines = chance.sample(LINES, chance.choice([0, 0, 1, 1, 2]))
    if chance.random() < 0.5:
        lines.append(f"extends: [{', '.join(chance.sample(BASES, chance.choice([1, 1, 2])))}]")
    if chance.random() < 0.3:
        lines.append(
            chance.choice(["tools: Agent({})", "observer: {}"]).format(chance.choice(NAMES))
        )
    if "/_" in file and chance.random() < 0.9:
        return part(*lines)
    return agent(*lines, name=chance.choice(NAMES), description="Reviews for {{ tenant }}.")


def make_project(chance):
    Path(".git").mkdir()
    write("mdagents.toml", chance.choice(SETTINGS))
    write(".mcp.json", '{"mcpServers": {"docs": {"command": "docs"}}}')
    write(".claude/skills/style/SKILL.md", "---\nname: style\n---\nBe brief.")
    write("kit/.claude-plugin/plugin.json", '{"name": "kit"}')
    for folder in ("agents", "app/agents", ".claude/agents"):
        write(f"{folder}/steady.md", agent(name="steady"))
    for file in chance.sample(FILES, 11):
        write(file, any_text(chance, file))


def report_if_saved(cli, texts):
    before = {file: Path(file).read_bytes() if os.path.exists(file) else None for file in texts}
    for file, text in texts.items():
        write(file, text)
    report = json.loads(cli("validate", ".", "--format", "json").out)
    for file, data in before.items():
        os.remove(file) if data is None else write(file, data)
    return report


def edits(chance, count):
    """A file with its new text, or with `None` when it is closed."""
    favourites = chance.sample(FILES, 7)
    for _ in range(count):
        file = chance.choice(favourites)
        yield file, None if chance.random() < 0.04 else any_text(chance, file)


def in_process():
    editor = Editor(Options.of((), {"scopes": []})._replace(nested=True))
    editor.workspace = [Path.cwd()]
    return editor


def put(editor, file, text):
    if text is None:
        editor.buffers.pop(file, None)
        editor.look()
    elif file in editor.buffers:
        editor.edit(replace(editor.buffers[file], text=text))
    else:
        path = os.path.abspath(file)
        editor.buffers[file] = Buffer(file, path, path, text, 1)
        editor.look()


def is_outside_the_scan(file, text):
    """With two fields, `shared/` is a folder of agents, which is judged by itself."""
    return file.startswith("shared/") and text and ("name:" in text or "model:" in text)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PYTEST_SEEDS", 25))))
def test_random_edits_give_the_verdict_of_validate(cli, seed):
    chance, texts = random.Random(seed), {}
    make_project(chance)
    editor = in_process()
    for file, text in edits(chance, 50):
        if is_outside_the_scan(file, text):
            continue
        put(editor, file, text)
        texts = {f: t for f, t in (texts | {file: text}).items() if t is not None}
        report = report_if_saved(cli, texts)
        shown = {f: plain(diagnostics(editor, editor.buffers[f])) for f in texts}
        assert shown == {f: verdict_in(report, f) for f in texts}


@pytest.mark.parametrize("seed", [100, 101])
def test_random_edits_give_the_verdict_of_validate_over_stdio(cli, start, seed):
    chance, texts = random.Random(seed), {}
    make_project(chance)
    editor = start()
    for file, text in edits(chance, 50):
        if text is not None and not is_outside_the_scan(file, text):
            texts[file] = text
            editor.type(file, text)
            report = report_if_saved(cli, texts)
            shown = {f: plain(editor.published.get(Path(f).absolute().as_uri())) for f in texts}
            assert shown == {f: verdict_in(report, f) for f in texts}


@pytest.mark.parametrize(
    "text",
    [
        agent(name="edited", prompt="More."),
        agent("tools: [Read", name="edited"),
        agent(name="agent-7"),
        agent("extends: [./_rules.md, agent-3]", name="renamed"),
    ],
    ids=["plain", "broken", "collision", "heir"],
)
def test_keystroke_reads_and_judges_one_file_though_its_busy_part_is_open(monkeypatch, text):
    for number in range(30):
        write(f"agents/{number}.md", agent("extends: ./_rules.md", name=f"agent-{number}"))
    editor = in_process()
    put(editor, "agents/_rules.md", part("tools: Read"))
    put(editor, "agents/edited.md", agent("extends: ./_rules.md", name="edited"))
    read, judged = [], []
    read_file, judge = pipeline.read_file, verdicts.Verdicts._judge
    monkeypatch.setattr(pipeline, "read_file", lambda p, *r: read.append(p) or read_file(p, *r))
    monkeypatch.setattr(verdicts.Verdicts, "_judge", lambda s, p: judged.append(p) or judge(s, p))
    put(editor, "agents/edited.md", text)
    assert [Path(each).name for each in read] == ["edited.md"]
    # The heir that it collides with is among its rivals.
    assert {Path(each).name for each in judged} - {"7.md"} == {"edited.md"}


def test_keystroke_in_a_readme_reads_no_agent(monkeypatch):
    write(".claude/agents/reviewer.md", agent())
    editor = in_process()
    put(editor, "README.md", "# Title")
    monkeypatch.delattr(pipeline, "read_all")
    monkeypatch.delattr(pipeline, "read_file")
    assert editor.edit(replace(editor.buffers["README.md"], text="# Titles")) is False
