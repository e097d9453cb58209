"""Folders of agent files: copies of real ones, and generated ones with their sizes and habits."""

import random
import re
from pathlib import Path

SHAPES = ("typical", "faulty", "loose", "one-name", "deep")
_WORDS = """
    analyse api boundary build cache change check code config coverage data defect deploy design
    error failure function index interface latency log migration module query release report
    request review risk schema service test the a of and for with when each before after
    """.split()
_TOOLS = "Read Write Edit Bash Glob Grep WebFetch WebSearch mcp__docs__search".split()
_STRAY_TOOLS = "MultiEdit LS Task codebase docker fetch git grep python search".split()
_HOOK = "hooks:\n  PreToolUse:\n    - matcher: Bash\n"
_HOOK += "      hooks:\n        - type: command\n          command: ./guard.sh"
_HOUSE = """---
variables: {tenant: null}
permissions: {deny: ["Bash(git push *)", "Edit(migrations/**)"]}
---
You work for {{ tenant }}. Its style is in ${AGENT_DIR}/style.txt.
"""


def _sentence(chance, words):
    return " ".join(chance.choices(_WORDS, k=words)).capitalize() + "."


def _frontmatter(chance, number, shape):
    description = f"{_sentence(chance, chance.randint(8, 40))} Use when {_sentence(chance, 8)}"
    if shape == "loose" or chance.random() < 0.03:
        description += f" Context: {_sentence(chance, 12)}"
    elif chance.random() < 0.4:
        description = f'"{description}"'
    lines = [f"name: agent-{0 if shape == 'one-name' else number}", f"description: {description}"]
    if chance.random() < 0.75:
        tools = chance.sample(_TOOLS, chance.randint(3, 8))
        if chance.random() < 0.4:
            tools += chance.sample(_STRAY_TOOLS, chance.randint(1, 3))
        lines.append(f"tools: {', '.join(tools)}")
    if chance.random() < 0.55:
        lines.append(f"model: {chance.choice(['sonnet', 'opus', 'haiku', 'inherit'])}")
    lines += ["color: cyan"] * (chance.random() < 0.06) + [_HOOK] * (chance.random() < 0.005)
    if shape == "composed":
        lines.append("extends: ../_house.md")
    if shape == "faulty":
        faults = ["disallowed_tools: Bash", "maxTurns: 0", f"key{number}: x", "memory: projet"]
        lines.append(chance.choice(faults))
    return "\n".join(lines)


def make(project: Path, count: int, shape: str = "typical") -> Path:
    """Returns the agents folder. The median file has 9 KB, and two in five are not ASCII."""
    chance, folder = random.Random(f"{count} {shape}"), project / ".claude" / "agents"
    if shape == "composed":
        folder = project / "agents"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "_house.md").write_text(_HOUSE)
        (project / "mdagents.toml").write_text('[agents."*"]\nmax-turns = 20\n')
    paragraphs = [f"- {_sentence(chance, 14)}" for _ in range(500)]
    for number in range(count):
        lines = chance.choices(paragraphs, k=int(chance.lognormvariate(4.53, 0.6)) + 1)
        lines[len(lines) // 2] += chance.choice(["", "", "", " — so", " ✅ 🚀"])
        nesting = (
            ["d"] * (number % 40) + [str(number // 80)] if shape == "deep" else [str(number // 50)]
        )
        file = folder.joinpath(*nesting, f"agent-{number}.md")
        file.parent.mkdir(parents=True, exist_ok=True)
        text = f"---\n{_frontmatter(chance, number, shape)}\n---\n\n" + "\n".join(lines) + "\n"
        file.write_text(text, encoding="utf-8")
    return folder


def copy_real(corpus: Path, project: Path, count: int) -> Path:
    """Those with frontmatter in a seeded order, each under a new name, as often as needed."""
    texts = (file.read_bytes() for file in sorted(corpus.rglob("*.md")))
    agents = [text for text in texts if text.startswith(b"---")]
    random.Random(0).shuffle(agents)
    folder = project / ".claude" / "agents"
    for number in range(count):
        file = folder / str(number // 50) / f"agent-{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        name = b"name: agent-%d" % number
        file.write_bytes(
            re.sub(rb"(?m)^name:[^\r\n]*", name, agents[number % len(agents)], count=1)
        )
    return folder
