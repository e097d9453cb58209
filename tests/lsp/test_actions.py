from pathlib import Path

from support.files import FIXTURES, agent, write

FILE = ".claude/agents/reviewer.md"


def test_each_finding_has_its_fix_and_one_action_makes_them_all(editor):
    text = agent("tools: Bash(echo 🚀), grep", "max_turns: 3")
    quick = editor.actions(FILE, text, lines=(3, 3), only=["quickfix"])
    assert [(a.is_preferred, after) for a, after in quick] == [(True, text.replace("grep", "Grep"))]
    [(_, after)] = editor.actions(FILE, text, only=["source.fixAll"])
    assert after == agent("tools: Bash(echo 🚀), Grep", "maxTurns: 3")


def test_fix_keeps_the_line_ends_and_the_mark(editor):
    text = "\ufeff" + agent("tools:", "  - Read", "  - Edit", "  - MultiEdit").replace("\n", "\r\n")
    assert {after for _, after in editor.actions(FILE, text)} == {
        text.replace("  - MultiEdit\r\n", "")
    }


def test_unsafe_fix_is_labelled_not_preferred_and_not_among_all(editor):
    [(action, after)] = editor.actions(FILE, agent("tools: Read, MultiEdit"))
    assert ("unsafe" in action.title, action.is_preferred) == (True, False)
    assert after == agent("tools: Read, Edit")


def test_nothing_is_fixed_under_broken_settings(editor):
    write("mdagents.toml", "polcy = 1")
    assert editor.actions(FILE, agent("tools: Read, grep")) == []


def test_fixing_all_writes_what_the_command_writes(editor, cli):
    changed = 0
    for case in sorted((FIXTURES / "cases/files").glob("*.md")):
        text = case.read_bytes().decode(errors="replace")
        write(FILE, text)
        actions = editor.actions(FILE, text, only=["source.fixAll"])
        cli("validate", ".", "--fix")
        fixed = Path(FILE).read_bytes().decode()
        assert [after for _, after in actions] == [fixed] * (fixed != text), case.name
        changed += fixed != text
    assert changed > 5
