"""One table, two routes: each situation as a real delegation, and through `run_agent`."""

import asyncio
import json
import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from claude_agent_sdk import (
    ClaudeAgentOptions,
    HookMatcher,
    PermissionResultAllow,
    PermissionResultDeny,
)

import mdagents
from mdagents.testing import call, delegate, script
from support.claude import converse
from support.files import GUARD, PROMPT, agent, git, repository, scanned, write

ANSWER = call("StructuredOutput", status="success", summary="Done.")
TOOLS = "tools: Read, Grep, Bash, Write"
WORKTREE = f"{TOOLS}\nisolation: worktree"
SETTINGS, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
OPEN = {"allowed_tools": ["Read", "Bash"]}
BY_MODEL = {"env": {"CLAUDE_CODE_SUBAGENT_MODEL": "haiku"}}
AVAILABLE = {"availableModels": ["haiku", "sonnet"]}
SUBAGENTS_ONLY = """! grep -q '"agent_id"' || exit 2"""
PLUGIN = {"plugins": [{"type": "local", "path": "kit"}]}
MANIFEST = {"kit/.claude-plugin/plugin.json": {"name": "kit"}}


def deny(*rules):
    return {"permissions": {"deny": list(rules)}}


def guard(command, **more):
    hook = {"type": "command", "command": command, **more}
    return {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}}


def skill(text, lines=""):
    return f"---\ndescription: A skill.\n{lines}\n---\n<<{text}>>\n"


@dataclass
class Situation:
    # What is let through of Bash, Read and Write, or `None` if the agent does not start.
    through: str | None
    lines: str = TOOLS
    # `{home}` is filled in here and in the files.
    options: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    committed: dict = field(default_factory=dict)
    texts: int = 0


def with_skill(texts, files, name="style", **options):
    return Situation("Read", f"{TOOLS}\nskills: {name}", options, files, texts=texts)


STYLE = ".claude/skills/style/SKILL.md"
SITUATIONS = {
    "plain": Situation("Read"),
    "allowed": Situation("Bash Read", options=OPEN),
    "every tool": Situation("Read", "disallowedTools: Edit"),
    "own model": Situation("Read", f"{TOOLS}\nmodel: haiku", {"model": "sonnet"}),
    "own guard": Situation("Read", f"{TOOLS}\n{GUARD.format('exit 2')}", OPEN),
    "mode from settings": Situation(
        "Bash Read Write", files={SETTINGS: {"permissions": {"defaultMode": "acceptEdits"}}}
    ),
    "guard in settings": Situation("Read", options=OPEN, files={SETTINGS: guard("exit 2")}),
    "guard for subagents": Situation("Read", options=OPEN, files={SETTINGS: guard(SUBAGENTS_ONLY)}),
    "guard for subagents, in a script": Situation(
        "Read",
        options=OPEN,
        files={SETTINGS: guard('bash "$CLAUDE_PROJECT_DIR"/no.sh'), "no.sh": SUBAGENTS_ONLY},
    ),
    "guard for subagents, in a folder that the shell works out": Situation(
        "Read",
        options=OPEN,
        files={SETTINGS: guard("bash ${CLAUDE_PROJECT_DIR:-.}/no.sh;"), "no.sh": SUBAGENTS_ONLY},
    ),
    "own guard for subagents": Situation(
        "Read", f"{TOOLS}\nhooks: {json.dumps(guard(SUBAGENTS_ONLY)['hooks'])}", OPEN
    ),
    "model not available": Situation(
        "Read", f"{TOOLS}\nmodel: opus", {"model": "sonnet"}, {SETTINGS: AVAILABLE}
    ),
    "model available": Situation(
        "Read", f"{TOOLS}\nmodel: haiku", {"model": "sonnet"}, {SETTINGS: AVAILABLE}
    ),
    "worktree": Situation("Bash Read", WORKTREE, OPEN),
    "worktree, guard not committed": Situation("Read", WORKTREE, OPEN, {SETTINGS: guard("exit 2")}),
    "worktree, local guard": Situation("Read", WORKTREE, OPEN, {LOCAL: guard("exit 2")}),
    "worktree, guard's script not committed": Situation(
        "Read",
        WORKTREE,
        OPEN,
        {".claude/no.sh": "exit 2"},
        {SETTINGS: guard('test ! -e "$CLAUDE_PROJECT_DIR/.claude/no.sh" || exit 2')},
    ),
    "worktree, guard with arguments": Situation(
        "Read",
        WORKTREE,
        OPEN,
        {
            ".claude/no.sh": "exit 2",
            SETTINGS: guard("bash", args=["${CLAUDE_PROJECT_DIR}/.claude/no.sh"]),
        },
    ),
    "worktree, hooks off in the last commit": Situation(
        "Read", WORKTREE, OPEN, {SETTINGS: guard("exit 2")}, {SETTINGS: {"disableAllHooks": True}}
    ),
    "worktree, denial under another HOME": Situation(
        "Bash",
        WORKTREE,
        {**OPEN, "env": {"HOME": "{home}/other"}},
        {"{home}/other/.claude/settings.json": deny("Read(./in.txt)")},
    ),
    "worktree, denial in a flag": Situation(
        "Bash", WORKTREE, {**OPEN, "extra_args": {"disallowedTools": "Read(./in.txt)"}}
    ),
    "worktree, ask": Situation(
        "Bash", WORKTREE, OPEN, {SETTINGS: {"permissions": {"ask": ["Read(./in.txt)"]}}}
    ),
    "denied under another HOME": Situation(
        None,
        options={"env": {"HOME": "{home}/other"}},
        files={"{home}/other/.claude/settings.json": deny("Agent(reviewer)")},
    ),
    "denied under CLAUDE_CONFIG_DIR": Situation(
        None,
        options={"env": {"CLAUDE_CONFIG_DIR": "{home}/other"}},
        files={"{home}/other/settings.json": deny("Task(reviewer)")},
    ),
    "denied in a flag": Situation(
        None, options={"extra_args": {"disallowedTools": "Agent(reviewer)"}}
    ),
    "denied in managed settings": Situation(
        None, options={"extra_args": {"managed-settings": json.dumps(deny("Agent(reviewer)"))}}
    ),
    "another is denied": Situation("Read", files={SETTINGS: deny("Agent(review)")}),
    "search denied in a flag": Situation(
        "Read", options={"extra_args": {"disallowedTools": "Grep"}}
    ),
    "model in the environment": Situation("Read", options=BY_MODEL),
    "model in the settings' env": Situation("Read", files={SETTINGS: BY_MODEL}),
    "model in settings, worktree": Situation(
        "Read", WORKTREE, OPEN | {"allowed_tools": ["Read"]}, {SETTINGS: {"model": "haiku"}}
    ),
    "text for subagents": Situation(
        "Read", options={"extra_args": {"append-subagent-system-prompt": "<<Be brief.>>"}}, texts=1
    ),
    "text for subagents, in a file": Situation(
        "Read",
        options={"extra_args": {"append-subagent-system-prompt-file": "more.md"}},
        files={"more.md": "<<Be brief.>>"},
        texts=1,
    ),
    "skill": with_skill(1, {STYLE: skill("in ${CLAUDE_SKILL_DIR}.$ARGUMENTS")}),
    "skill by its title": with_skill(1, {STYLE: skill("a", "name: house")}, "house"),
    "skill that is a command": with_skill(1, {".claude/commands/a/b.md": skill("a")}, "a:b"),
    "skill hidden from the model": with_skill(
        0, {STYLE: skill("a", "disable-model-invocation: true")}
    ),
    "skill hidden from the user": with_skill(1, {STYLE: skill("a", "user-invocable: false")}),
    "skill switched off": with_skill(
        0, {STYLE: skill("a"), SETTINGS: {"skillOverrides": {"style": "off"}}}
    ),
    "skill without sources": with_skill(0, {STYLE: skill("a")}, setting_sources=[]),
    "skill not in the options' list": with_skill(1, {STYLE: skill("a")}, skills=["other"]),
    "skill of user and project": with_skill(
        1, {STYLE: skill("project"), f"{{home}}/{STYLE}": skill("user")}
    ),
    "skill under CLAUDE_CONFIG_DIR": with_skill(
        1,
        {"{home}/other/skills/style/SKILL.md": skill("a")},
        env={"CLAUDE_CONFIG_DIR": "{home}/other"},
    ),
    "skill in an added folder": with_skill(
        1, {f"{{home}}/more/{STYLE}": skill("a")}, add_dirs=["{home}/more"]
    ),
    "skill in a plugin": with_skill(
        1,
        {**MANIFEST, "kit/skills/style/SKILL.md": skill("in ${CLAUDE_PLUGIN_ROOT}")},
        "kit:style",
        **PLUGIN,
    ),
    "skill in a plugin, by its short name": with_skill(
        1, {**MANIFEST, "kit/skills/style/SKILL.md": skill("a")}, **PLUGIN
    ),
}


def filled(value):
    text = json.dumps(value).replace("{home}", str(Path.home()))
    return json.loads(text)


def save(files):
    for name, content in filled(files).items():
        write(name, content if isinstance(content, str) else json.dumps(content))


def steps(route):
    return {
        "Bash": call("Bash", command=f"touch {route}.ran"),
        "Read": call("Read", file_path=str(Path("in.txt").absolute())),
        "Write": call("Write", file_path=f"{route}.txt", content="x"),
    }


def outcome(model):
    """What the agent was given and what it could do, or `None` if it did not start."""
    requests = model.asked(PROMPT)
    model.requests.clear()
    if not requests:
        return None
    first, last = requests[0], requests[-1]
    results = zip(steps(""), last.results, strict=False)
    return {
        "tools": first.tools - {"StructuredOutput"},
        "model": first.model,
        "texts": re.findall("<<(.*?)>>", first.system + first.conversation),
        "through": " ".join(tool for tool, (_, is_error) in results if not is_error),
    }


def by_call(reviewer, options):
    prompt = script(*steps("call").values(), ANSWER)
    asyncio.run(mdagents.run_agent(reviewer, prompt, ClaudeAgentOptions(**options)))


@pytest.mark.parametrize("situation", SITUATIONS.values(), ids=SITUATIONS)
def test_call_matches_delegation(model, situation):
    catalog, options = scanned(agent(situation.lines)), filled(situation.options)
    save({"in.txt": "x", **situation.committed})
    repository()
    save(situation.files)
    converse(catalog.options(**options), delegate("reviewer", *steps("delegation").values()))
    delegated = outcome(model)
    if situation.through is None:
        with pytest.raises(mdagents.SubagentError, match="rules deny"):
            by_call(catalog["reviewer"], options)
    else:
        by_call(catalog["reviewer"], options)
        assert (delegated["through"], len(delegated["texts"])) == (
            situation.through,
            situation.texts,
        )
    assert outcome(model) == delegated


@pytest.mark.parametrize("where", ["file", "option", "flag"])
def test_parent_that_runs_as_an_agent_is_refused(model, where):
    write(".claude/agents/read-only.md", agent("tools: Read", name="read-only"))
    save({SETTINGS: {"agent": "read-only"} if where == "file" else {}})
    options = {
        "option": {"settings": '{"agent": "read-only"}'},
        "flag": {"extra_args": {"agent": "read-only"}},
    }
    with pytest.raises(mdagents.SubagentError, match="runs as an agent"):
        by_call(scanned(agent(TOOLS))["reviewer"], options.get(where, {}))
    assert model.requests == []


def test_worktree_does_not_bring_back_an_approval_that_the_parent_gave_up(model):
    approval = {"hookEventName": "PreToolUse", "permissionDecision": "allow"}
    save({SETTINGS: guard(f"echo '{json.dumps({'hookSpecificOutput': approval})}'")})
    repository()
    save({SETTINGS: {}})
    with pytest.raises(mdagents.SubagentError, match="commit the changes"):
        by_call(scanned(agent(WORKTREE))["reviewer"], {})
    assert (model.requests, git("worktree", "list").count("\n")) == ([], 1)


def test_worktree_does_not_bring_back_a_rule_that_the_parent_gave_up(model):
    save({SETTINGS: {"permissions": {"allow": ["Bash"]}}})
    repository()
    save({SETTINGS: {}})
    by_call(scanned(agent(WORKTREE))["reviewer"], {})
    assert "Bash" not in outcome(model)["through"]


def test_committed_hook_runs_once_in_a_worktree(model):
    save({SETTINGS: guard("echo >> {home}/count")})
    repository()
    by_call(scanned(agent(WORKTREE))["reviewer"], OPEN)
    assert (Path.home() / "count").read_text() == "\n"


async def hook_for_subagents(event, *_):
    return {"decision": "block", "reason": "No."} if event.get("agent_id") else {}


async def callback_for_subagents(_tool, _input, context):
    return PermissionResultDeny(message="No.") if context.agent_id else PermissionResultAllow()


@pytest.mark.parametrize(
    "options",
    [
        {**OPEN, "hooks": {"PreToolUse": [HookMatcher("Bash", [hook_for_subagents])]}},
        {"can_use_tool": callback_for_subagents},
    ],
)
def test_guard_in_code_knows_a_call_for_a_subagent(model, options):
    catalog = scanned(agent(TOOLS))
    save({"in.txt": "x"})
    converse(catalog.options(**options), delegate("reviewer", *steps("delegation").values()))
    delegated = outcome(model)
    by_call(catalog["reviewer"], options)
    assert (outcome(model), delegated["through"]) == (delegated, "Read")
