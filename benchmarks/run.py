"""Times each feature beside its peers, and prints Markdown tables. Needs Linux.

tox -e bench -- [--only PART ...] [--corpus FOLDER]
"""

import argparse
import asyncio
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import composing
import editing
import inputs
import loading
import reloading
from claude_agent_sdk import ClaudeAgentOptions
from timing import BIN, ours, peak_memory, process, race

import mdagents

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from mdagents.testing import ScriptedModel, call, script
from support.claude import BINARY, clear_environment, converse

IMPORTS = "import frontmatter, pydantic\nclass Agent(pydantic.BaseModel): name: str"


def table(title, columns):
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        cells = [column.get(row, "") for column in columns.values()]
        cells = [c if isinstance(c, str) else f"{c:,.{int(c < 100)}f}" for c in cells]
        print(f"| {row} | {' | '.join(cells)} |", flush=True)


def whole_process(folder, *, with_agnix=True):
    jobs = {
        "`mdagents validate`": ours("validate", folder),
        "`claude plugin validate`": process(BINARY, "plugin", "validate", folder),
        "imports only": process(sys.executable, "-c", IMPORTS),
    }
    if with_agnix and len(list(folder.rglob("*.md"))) <= 200:  # It takes 20 s for 2,000.
        jobs["agnix"] = process(BIN / "agnix", "--target", "claude-code", folder, cwd=folder)
    times = race(jobs, seconds=10)
    mine, theirs, imports, *_ = times.values()
    return times | {
        "claude ÷ mdagents": f"{theirs / mine:.2f}",
        "mdagents ÷ imports": f"{mine / imports:.2f}",
    }


def edited_repository(folder):
    """The agents in a commit, and one in twenty changed since."""
    root = Path(tempfile.mkdtemp(dir=Path.cwd()))
    agents = shutil.copytree(folder, root / ".claude/agents")
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for step in ("init -q", "add -A", "-c gc.auto=0 commit -q -m start", "gc -q"):
        subprocess.run([*git, *step.split()], cwd=root, check=True)
    for file in sorted(agents.rglob("*.md"))[::20]:
        file.write_bytes(file.read_bytes().replace(b"\ntools:", b"\ndisallowedTools:"))
    return root


def commands(folder):
    name, copy = next(iter(mdagents.scan(folder))), Path.cwd() / "to-fix"

    def fresh_copy():
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(folder, copy)

    formats = ("text", "json", "github", "sarif")
    jobs = {f"`validate --format {f}`": ours("validate", folder, "--format", f) for f in formats}
    jobs["`validate --fix`"] = (fresh_copy, ours("validate", copy, "--fix"))
    jobs |= {f"`{command}`": ours(command, folder) for command in ("list", "review")}
    jobs["`export`"] = ours("export", folder, "--on-error", "skip")
    jobs["`explain`"] = ours("explain", name, "--from", folder)
    jobs["`plan`"] = ours("plan", name, "A task.", "--from", folder)
    jobs["`diff`"] = process(BIN / "mdagents", "diff", cwd=edited_repository(folder))
    return race(jobs, seconds=5)


def memory(folder):
    calls = {"validate": [], "list": [], "review": [], "export": ["--on-error", "skip"]}
    files = list(folder.rglob("*.md"))
    read, base = sum(file.stat().st_size for file in files), peak_memory("validate", files[0])
    return {
        f"`{command}`": f"{(peak_memory(command, folder, *flags) - base) / read:.1f}"
        for command, flags in calls.items()
    }


def start_up():
    return race(
        {
            "`python -c pass`": process(sys.executable, "-c", "pass"),
            "`import mdagents`": process(sys.executable, "-c", "import mdagents"),
            "`mdagents --help`": ours("--help"),
            "`mdagents --version`": ours("--version"),
        }
    )


def one_call(folder):
    agent = next(iter(mdagents.scan(folder).values()))
    prompt = script(call("StructuredOutput", status="success", summary="Done."))
    with ScriptedModel() as model:
        os.environ.update(model.environment)
        return race(
            {
                "one turn of the SDK's client": lambda: converse(ClaudeAgentOptions()),
                "`run_agent()`": lambda: asyncio.run(mdagents.run_agent(agent, prompt)),
                "`import claude_agent_sdk`": process(
                    sys.executable, "-c", "import claude_agent_sdk"
                ),
                "`mdagents run`": ours("run", agent.name, prompt, "--from", folder),
            },
            seconds=10,
        )


def main(scratch):
    # `wear` is first, since memory that the others have freed would hide a leak.
    parts = (
        "wear load validate editing composed views commands shapes memory start reload run".split()
    )
    corpus = Path(__file__).parents[2] / "shared/corpus/files"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--corpus", type=os.path.abspath, default=corpus, help="real agent files")
    arguments = parser.parse_args()
    clear_environment(scratch / "home")
    os.environ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    os.chdir(scratch)
    logging.basicConfig(filename=os.devnull)

    def generated(*counts, shape="typical"):
        return {f"{n:,} generated": inputs.make(scratch / f"{shape}-{n}", n, shape) for n in counts}

    def real(*counts):
        corpus = Path(arguments.corpus)
        wanted = counts if corpus.is_dir() else ()
        return {f"{n:,} real": inputs.copy_real(corpus, scratch / f"real-{n}", n) for n in wanted}

    def each(measure, folders):
        return {label: measure(folder) for label, folder in folders.items()}

    def shapes():
        made = {shape: inputs.make(scratch / shape, 2000, shape) for shape in inputs.SHAPES[1:]}
        return {
            s: loading.in_process(f) | whole_process(f, with_agnix=False) for s, f in made.items()
        }

    def first_loads(folder):
        return loading.in_process(folder) | loading.in_new_process(folder)

    tables = {
        "load": (
            "Loading, ms",
            lambda: each(first_loads, real(20, 200, 2000) | generated(200, 2000, 20000)),
        ),
        "validate": (
            "Whole process, ms",
            lambda: each(whole_process, real(20, 200, 2000) | generated(2000)),
        ),
        "editing": (
            "In an editor, ms",
            lambda: each(editing.keystrokes, real(20, 2000, 20000) or generated(20, 2000, 20000)),
        ),
        "composed": (
            "With bases",
            lambda: each(composing.commands, generated(200, 2000, 20000, shape="composed")),
        ),
        "views": ("Views, ms", lambda: each(composing.views, generated(20, 200, shape="composed"))),
        "commands": ("Commands, ms", lambda: each(commands, generated(20, 2000, 20000))),
        "shapes": ("2,000 awkward files, ms", shapes),
        "memory": ("Peak memory ÷ bytes read", lambda: each(memory, generated(2000, 20000))),
        "start": ("Start-up", lambda: {"ms": start_up()}),
        "reload": ("Live reload", lambda: each(reloading.promptness, generated(20, 200, 2000))),
        "wear": ("The process, after", lambda: reloading.wear(*generated(200).values())),
        "run": ("One call, ms", lambda: each(one_call, generated(20))),
    }
    for part in arguments.only:
        title, measure = tables[part]
        table(title, measure())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
