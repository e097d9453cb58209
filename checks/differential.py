"""Wherever Claude Code skips a file, or reads other tools or another description, we must say so.

tox -e differential -- [COUNT [SEED]]
"""

import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions

import mdagents

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from mdagents.testing import ScriptedModel, delegate
from support.claude import clear_environment, converse, listed
from support.files import write

BATCH = 50
WORDS = [
    "Reviews",
    "code",
    "when:",
    "#1",
    "# c",
    '"x"',
    "'y'",
    "it's",
    "[a]",
    "{b}",
    "*c*",
    "`d`",
    "@e",
    "&",
    "!",
    "-",
    "---",
    "é",
    "😀",
    "\\n",
    "\\",
    "%",
    "|",
    ">",
    "12",
    "no",
    "a,b",
    "?",
    "\t",
]
STYLES = ["{}"] * 4 + [
    '"{}"',
    "'{}'",
    "|\n  {}\n  more",
    ">-\n  {}\n\n  more",
    "{}\n  more",
    "\n  {}",
    "{}\nmore",
    "|+\n  {}\n",
    ">\n  {}\n    more",
]
TOOLS = [
    " Read, Grep",
    " Read Grep",
    " [Read, Grep]",
    "\n  - Read\n  - Grep",
    "\n- Read",
    "\n\t- Read",
    ' "Read"',
    " [\n  Read,\n]",
    " [Read,\nGrep]",
    " >\n  Read,\n  Grep",
    " []",
    "",
    " Read # c",
    " '*'",
    " Read,\n  Grep",
]
OTHERS = [
    "model: haiku",
    "model: haiku # c",
    "# note",
    "",
    "author: @me",
    "tags: [a, b]",
    "x-a: |\n  b",
    "version: 1.0",
    "disallowedTools: Grep",
    "disallowedTools:\n  - Read",
    "metadata: {a: b}",
    "color: red",
]
SLIPS = [*"\n\t :#-[]{}\"'&*!|>\\,?%@`.\u00a0\ufeff", ""]


def generate(chance, name):
    description = chance.choice(STYLES).format(
        " ".join(chance.choices(WORDS, k=chance.randint(1, 4)))
    )
    if chance.random() < 0.4:
        description = "Reviews code."
    lines = [
        f"description: {description}",
        f"tools:{chance.choice(TOOLS)}",
        *chance.sample(OTHERS, chance.randint(0, 2)),
    ]
    chance.shuffle(lines)
    head = "\n".join(lines) + "\n---"
    if chance.random() < 0.5:
        at = chance.randrange(len(head) + 1)
        head = head[:at] + chance.choice(SLIPS) + head[at + chance.randint(0, 1) :]
    text = f"---\nname: {name}\n{head}\nI am <{name}>.\n"
    return text.replace("\n", "\r\n") if chance.random() < 0.2 else text


def disagreements(chance, model, tally):
    texts = {f"a{number}": generate(chance, f"a{number}") for number in range(BATCH)}
    for name, text in texts.items():
        write(f".claude/agents/{name}.md", text)
    catalog, theirs = mdagents.scan(), listed()
    reported = {f.path.stem for f in catalog.findings if f.severity == "error"}
    unreported = [name for name in texts if name not in reported]
    tally.update(files=len(texts), errors=len(reported))
    model.requests.clear()
    converse(ClaudeAgentOptions(), *(delegate(name) for name in unreported if name in theirs))
    for name in unreported:
        ours, requests = catalog.get(name), model.asked(f"<{name}>")
        if ours is None or name not in theirs:
            yield texts[name], "is skipped"
        elif theirs[name]["description"].strip() != ours.description.strip():
            yield (
                texts[name],
                f"is described {theirs[name]['description']!r}, not {ours.description!r}",
            )
        elif (requests[0].tools if requests else set()) != set(
            ours.effective_tools(model.requests[0].tools)
        ):
            yield texts[name], f"does not get {ours.effective_tools()}"


def main(count=2000, seed=0):
    chance, tally = random.Random(seed), Counter()
    with tempfile.TemporaryDirectory() as home, ScriptedModel() as model:
        clear_environment(home)
        os.environ.update(model.environment)
        os.chdir(write(Path(home, "work/README"), "").parent)
        for _ in range(count // BATCH):
            for text, difference in disagreements(chance, model, tally):
                tally["disagreements"] += 1
                print(f"{text!r} {difference}", flush=True)
    print(
        f"{tally['files']} files, {tally['errors']} with an error, "
        f"{tally['disagreements']} silent disagreements"
    )
    return bool(tally["disagreements"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
