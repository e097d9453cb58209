"""Completion, hover and go-to-definition. `‸` marks the cursor."""

from support.editor import uri_of
from support.files import agent, part, write

FILE, OWN = ".claude/agents/reviewer.md", "agents/reviewer.md"
COMPLETIONS = {
    "to‸": ("tools", "tools: "),
    "mo‸del: opus": ("memory", "memory: opus"),
    "tools: Read, Gr‸": ("Grep", "tools: Read, Grep"),
    "tools:‸": ("Read", "tools: Read"),
    "tools: [Bash(echo 🚀), 'Gr‸": ("Grep", "tools: [Bash(echo 🚀), 'Grep"),
    "tools:\n  - Read\n  - ‸": ("Grep", "tools:\n  - Read\n  - Grep"),
    "tools:\n- Gr‸": ("Grep", "tools:\n- Grep"),
    "tools: [\n  Read,\n  G‸": ("Grep", "tools: [\n  Read,\n  Grep"),
    "tools: Agent(Plan, te‸)": ("tester", "tools: Agent(Plan, tester)"),
    "disallowedTools: mcp‸": ("mcp__docs", "disallowedTools: mcp__docs"),
    "permissions:\n  ‸": ("deny", "permissions:\n  deny: "),
    "permissions:\n  deny:\n    - B‸": ("Bash", "permissions:\n  deny:\n    - Bash"),
    "permissions: {deny: [B‸]}": ("Bash", "permissions: {deny: [Bash]}"),
    "model: ‸ # cheap": ("haiku", "model: haiku # cheap"),
    "permissionMode: ‸": ("plan", "permissionMode: plan"),
    "memory: ‸": ("local", "memory: local"),
    "background: ‸": ("true", "background: true"),
    "color: ‸": ("cyan", "color: cyan"),
    "skills: [st‸": ("style", "skills: [style"),
    "mcpServers:\n  - ‸": ("docs", "mcpServers:\n  - docs"),
    "hooks:\n  Pre‸": ("PreToolUse", "hooks:\n  PreToolUse: "),
    "hooks:\n  PreToolUse:\n  - matcher: ‸": ("Bash", "hooks:\n  PreToolUse:\n  - matcher: Bash"),
}


def test_half_typed_lines_are_completed(editor):
    write(".claude/agents/tester.md", agent(name="tester"))
    write(".claude/skills/style/SKILL.md", "Be brief.")
    write(".mcp.json", '{"mcpServers": {"docs": {"command": "docs"}}}')
    for typed, (label, whole) in COMPLETIONS.items():
        assert editor.completions(FILE, agent(typed)).get(label) == agent(whole), typed


def test_fields_are_offered_before_the_closing_fence_but_not_twice(editor):
    offered = editor.completions(FILE, "---\nname: a\n‸")
    assert {"name", "description", "extends"} & offered.keys() == {"description"}


def test_nothing_is_offered_in_prose_comments_and_patterns(editor):
    texts = [agent(prompt="tools: ‸"), agent(description="Uses ‸"), agent("tools: Read # ‸")]
    texts += [agent("tools: Bash(git ‸)"), agent("initialPrompt: |", "  tools: ‸")]
    assert [editor.completions(FILE, text) for text in texts] == [{}] * 5
    assert editor.completions("README.md", "---\n‸\n---\n") == {}


def test_extends_offers_the_other_agents_and_the_parts(editor):
    write("agents/base.md", agent(name="base"))
    write("agents/parts/_rules.md", part())
    offered = editor.completions(OWN, agent("extends: [./‸"))
    wanted = ("./parts/_rules.md", "./base.md", "base")
    assert offered == {each: agent(f"extends: [{each}") for each in wanted}


def test_path_of_a_base_is_replaced_whole_and_quoted_if_it_must_be(editor):
    write("agents/_my part.md", part())
    write("agents/_a, b.md", part())
    offered = editor.completions(OWN, agent("extends: [./_my p‸]"))
    assert offered["./_my part.md"] == agent("extends: [./_my part.md]")
    assert offered["./_a, b.md"] == agent('extends: ["./_a, b.md"]')


def test_agent_outside_the_projects_folder_is_offered_its_servers(editor):
    write(".mcp.json", '{"mcpServers": {"docs": {"command": "docs"}}}')
    assert "docs" in editor.completions(OWN, agent("mcpServers: [‸]"))


def test_yaml_map_is_completed_under_each_name(editor):
    text = "tools:\n  description: Reviews.\n  prompt: Go.\n  model: ‸\n"
    assert "haiku" in editor.completions("team.yaml", text)


def test_hover_gives_a_fields_meaning(editor):
    assert "The most turns it may take." in editor.hover(FILE, agent("max‸Turns: 3"))
    assert editor.hover(FILE, agent(prompt="max‸Turns: 3")) is None


def test_hover_on_the_name_shows_what_the_finished_agent_gets(editor):
    write("agents/_rules.md", part("tools: Read, Bash", "model: haiku"))
    shown = editor.hover(OWN, agent("extends: ./_rules.md", "disallowedTools: Bash", name="a‸"))
    assert "a loads\nTools: Read\nModel: haiku" in shown
    assert "a does not load" in editor.hover(OWN, agent("tols: Read", name="a‸"))


def test_hover_keeps_users_text_as_text_and_hides_a_servers_arguments(editor):
    server = 'mcpServers: [{"``` ![x](y)": {command: db, args: [hunter2], env: {A: hunter3}}}]'
    shown = editor.hover(OWN, agent(server, name="a‸"))
    _, block = shown.split("\n\n````text\n")
    assert ("![x](y)" in block, block.endswith("\n````"), "hunter" in shown) == (True, True, False)


def test_each_item_of_extends_leads_to_its_base(editor):
    named, rules = write("agents/x.md", agent(name="base")), write("shared/our rules.md", part())
    leads = {
        "extends: ba‸se": uri_of(named),
        "extends: [b‸ase, ../shared/our rules.md]": uri_of(named),
        "extends: [base, '../sh‸ared/our rules.md']": uri_of(rules),
        "extends:\n  - missing\n  - base‸  # Ours.": uri_of(named),
        "extends: mis‸sing": None,
        "model: ba‸se": None,
    }
    assert {typed: editor.definition(OWN, agent(typed)) for typed in leads} == leads


def test_base_outside_the_agents_folder_leads_to_its_own_base(editor):
    write(OWN, agent("extends: ../shared/a.md"))
    inner = write("shared/b.md", part())
    assert editor.definition("shared/a.md", part("extends: ./b‸.md")) == uri_of(inner)
