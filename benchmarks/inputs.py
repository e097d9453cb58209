"""Folders of agent files with the sizes and habits of real ones."""

import random
from pathlib import Path

SHAPES = ("typical", "faulty", "loose", "one-name", "deep")
_WORDS = """
    analyse api boundary build cache change check code config coverage data defect deploy design
    error failure function index interface latency log migration module query release report
    request review risk schema service test the a of and for with when each before after
    """.split()
_TOOLS = "Read Write Edit Bash Glob Grep WebFetch WebSearch mcp__docs__search".split()
_HOOK = "hooks:\n  PreToolUse:\n    - matcher: Bash\n"
_HOOK += "      hooks:\n        - type: command\n          command: ./guard.sh"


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
        tools = chance.sample(_TOOLS, chance.randint(3, 8)) + ["MultiEdit"] * (
            chance.random() < 0.07
        )
        lines.append(f"tools: {', '.join(tools)}")
    if chance.random() < 0.55:
        lines.append(f"model: {chance.choice(['sonnet', 'opus', 'haiku', 'inherit'])}")
    lines += ["color: cyan"] * (chance.random() < 0.06) + [_HOOK] * (chance.random() < 0.005)
    if shape == "faulty":
        faults = ["disallowed_tools: Bash", "maxTurns: 0", f"key{number}: x", "memory: projet"]
        lines.append(chance.choice(faults))
    return "\n".join(lines)


def make(project: Path, count: int, shape: str = "typical") -> Path:
    """Returns the agents folder. The median file has 9 KB, and two in five are not ASCII."""
    chance, folder = random.Random(f"{count} {shape}"), project / ".claude" / "agents"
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
