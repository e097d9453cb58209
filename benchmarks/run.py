"""Times each feature beside its peers, and prints Markdown tables. Needs Linux.

tox -e bench -- [--only PART ...] [--folder FOLDER]
"""

import argparse
import asyncio
import logging
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import frontmatter
import inputs
import pydantic
import reloading
from claude_agent_sdk import ClaudeAgentOptions
from yaml import YAMLError

import mdagents
from mdagents.discovery.walk import walk
from mdagents.parsing import disk
from mdagents.parsing.nodes import compose

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from mdagents.testing import ScriptedModel, call, script
from support.claude import BINARY, clear_environment, converse

BIN = Path(sys.executable).parent
IMPORTS = "import frontmatter, pydantic\nclass Agent(pydantic.BaseModel): name: str"


class HandWritten(pydantic.BaseModel):
    name: str
    description: str
    prompt: str
    tools: str | list[str] | None = None
    model: str | None = None


def hand_written_loop(folder):
    agents = {}
    for file in sorted(folder.rglob("*.md")):
        try:
            post = frontmatter.load(file)
            agent = HandWritten(**post.metadata, prompt=post.content)
        except Exception:  # It has nothing to say about a bad file but to skip it.
            continue
        agents[agent.name] = agent
    return agents


def floor(folder):
    """What no loader with positions can skip: read each file, compose its YAML, keep its body."""
    bodies = []
    for file, _ in walk(str(folder)).files:
        head, _, body = disk.decode(disk.read_bytes(file)).partition("\n---")
        with suppress(YAMLError):
            compose(head)
        bodies.append(body.strip())
    return bodies


def race(jobs, seconds=4):
    """The median of each job, in ms. They take turns, so that noise falls on all alike."""
    times = {name: [] for name in jobs}
    deadline, rounds = time.monotonic() + seconds, 0
    while rounds < 3 or (time.monotonic() < deadline and rounds < 200):
        rounds += 1
        for name, job in jobs.items():
            prepare, work = job if isinstance(job, tuple) else (None, job)
            if times[name] and times[name][0] > 5000:
                continue
            if prepare:
                prepare()
            began = time.perf_counter()
            work()
            times[name].append((time.perf_counter() - began) * 1000)
    return {name: statistics.median(each) for name, each in times.items()}


def process(*command, cwd=None):
    def run():
        done = subprocess.run(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        assert done.returncode in (0, 1), done.stderr
        assert b"Traceback" not in done.stderr, done.stderr

    return run


def ours(*arguments):
    return process(BIN / "mdagents", *arguments)


def table(title, columns):
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        cells = [column.get(row, "") for column in columns.values()]
        cells = [c if isinstance(c, str) else f"{c:,.{int(c < 100)}f}" for c in cells]
        print(f"| {row} | {' | '.join(cells)} |", flush=True)


def in_process(folder):
    times = race(
        {
            "hand-written loop": lambda: hand_written_loop(folder),
            "reading and parsing only": lambda: floor(folder),
            "`scan()`": lambda: mdagents.scan(folder).findings,
            "`load_agents()`": lambda: mdagents.load_agents(folder, on_error="skip"),
        }
    )
    return times | {
        "loop ÷ `load_agents()`": f"{times['hand-written loop'] / times['`load_agents()`']:.2f}"
    }


def whole_process(folder, *, with_agnix=True):
    jobs = {
        "`mdagents validate`": ours("validate", folder),
        "`claude plugin validate`": process(BINARY, "plugin", "validate", folder),
        "imports only": process(sys.executable, "-c", IMPORTS),
    }
    if with_agnix:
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
    def peak(*arguments):
        program = "import sys, mdagents.cli\nmdagents.cli.execute(sys.argv[1:])\n"
        program += (
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0], file=sys.stderr)"
        )
        command = [sys.executable, "-c", program, *arguments]
        done = subprocess.run(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
        )
        return int(done.stderr.split()[-1]) * 1024

    files = list(folder.rglob("*.md"))
    read, base = sum(file.stat().st_size for file in files), peak("validate", files[0])
    calls = {"validate": [], "list": [], "review": [], "export": ["--on-error", "skip"]}
    return {
        f"`{c}`": f"{(peak(c, folder, *flags) - base) / read:.1f}" for c, flags in calls.items()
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
    parts = ["wear", "load", "validate", "commands", "shapes", "memory", "start", "reload", "run"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--folder", type=os.path.abspath, help="time a copy of this folder instead")
    arguments = parser.parse_args()
    clear_environment(scratch / "home")
    os.environ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    os.chdir(scratch)
    logging.basicConfig(filename=os.devnull)

    def folders(*counts):
        if arguments.folder:
            given = scratch / "given/.claude/agents"
            return {"given": shutil.copytree(arguments.folder, given, dirs_exist_ok=True)}
        return {f"{n:,} files": inputs.make(scratch / str(n), n) for n in counts}

    def each(measure, *counts):
        return {label: measure(folder) for label, folder in folders(*counts).items()}

    def shapes():
        made = {shape: inputs.make(scratch / shape, 2000, shape) for shape in inputs.SHAPES[1:]}
        return {s: in_process(f) | whole_process(f, with_agnix=False) for s, f in made.items()}

    tables = {
        "load": ("In process, ms", lambda: each(in_process, 20, 200, 2000, 20000)),
        "validate": ("Whole process, ms", lambda: each(whole_process, 20, 200, 2000)),
        "commands": ("Commands, ms", lambda: each(commands, 20, 200, 2000, 20000)),
        "shapes": ("2,000 awkward files, ms", shapes),
        "memory": ("Peak memory ÷ bytes read", lambda: each(memory, 2000, 20000)),
        "start": ("Start-up", lambda: {"ms": start_up()}),
        "reload": ("Live reload", lambda: each(reloading.promptness, 20, 200, 2000)),
        "wear": ("The process, after", lambda: reloading.wear(*folders(200).values())),
        "run": ("One call, ms", lambda: each(one_call, 20)),
    }
    for part in arguments.only:
        title, measure = tables[part]
        table(title, measure())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
