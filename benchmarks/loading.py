"""`load_agents()` beside the loop that people write by hand."""

import logging
import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import frontmatter
import pydantic
from timing import race
from yaml import YAMLError

import mdagents
from mdagents.discovery.walk import walk
from mdagents.handover import WholeDefinition
from mdagents.model import spelling
from mdagents.parsing import disk, nodes
from mdagents.rules import misplaced_fields

load_agents = mdagents.load_agents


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


def without_checks(folder):
    """Our reader and parser, the loop's model and the SDK's dataclass, and no rule at all."""
    agents = {}
    for file, _ in walk(str(folder)).files:
        head, _, body = disk.decode(disk.read_bytes(file)).partition("\n---")
        with suppress(YAMLError, ValueError, TypeError):
            agent = HandWritten(**nodes.Builder().build(nodes.compose(head)), prompt=body.strip())
            agents[agent.name] = WholeDefinition(agent.description, agent.prompt, agent.tools)
    return agents


def load(folder):
    return load_agents(folder, on_error="skip")


def forget_spellings():
    """They are remembered from one load to the next, which would flatter every round but one."""
    for function in (*vars(spelling).values(), *vars(misplaced_fields).values()):
        if hasattr(function, "cache_clear"):
            function.cache_clear()


def in_process(folder):
    times = race(
        {
            "hand-written loop": lambda: hand_written_loop(folder),
            "no checks at all": lambda: without_checks(folder),
            "`load_agents()`": (forget_spellings, lambda: load(folder)),
        }
    )
    catalog = mdagents.scan(folder)
    faulty = len({finding.file for finding in catalog.scan.findings}) / len(catalog.inventory.files)
    ratio = times["hand-written loop"] / times["`load_agents()`"]
    return {
        "files with a finding": f"{faulty:.0%}",
        **times,
        "loop ÷ `load_agents()`": f"{ratio:.2f}",
    }


def in_new_process(folder):
    """The very first call, after the imports."""

    def once(job):
        return float(subprocess.check_output([sys.executable, __file__, job.__name__, folder]))

    rounds = [(once(hand_written_loop), once(load)) for _ in range(5)]
    loop, ours = map(statistics.median, zip(*rounds, strict=True))
    return {"the same, as a new process's first call": f"{loop / ours:.2f}"}


if __name__ == "__main__":
    logging.basicConfig(filename=os.devnull)
    began = time.perf_counter()
    globals()[sys.argv[1]](Path(sys.argv[2]))
    print(time.perf_counter() - began)
