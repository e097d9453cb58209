"""Writing agent files and repositories."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import mdagents

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"
CASES = json.loads((FIXTURES / "cases/expected.json").read_bytes())
PROMPT = "You review code."
GUARD = """hooks:
  PreToolUse:
    - matcher: Bash
      hooks:
        - type: command
          command: {}"""


def agent(*lines, name="reviewer", description="Reviews code.", prompt=PROMPT):
    """A file's text. `lines` start at line 4."""
    return "\n".join(["---", f"name: {name}", f"description: {description}", *lines, "---", prompt])


def part(*lines, prompt="House rules."):
    """The text of a part. `lines` start at line 2."""
    return "\n".join(["---", *lines, "---", prompt]) if lines else prompt


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path.absolute()


def scanned(content, file="team/reviewer.md", **options):
    return mdagents.scan(write(file, content), **options)


def found(catalog):
    return [(finding.rule, finding.line) for finding in catalog.findings]


def rules(catalog):
    return [finding.rule for finding in catalog.findings]


def git(*arguments, cwd="."):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def repository(path="."):
    Path(path).mkdir(parents=True, exist_ok=True)
    git("init", "-q", cwd=path)
    git("add", "-A", cwd=path)
    git("commit", "-q", "--allow-empty", "-m", "start", cwd=path)
    return Path(path).absolute()


def trust(*folders):
    projects = {Path(f).resolve().as_posix(): {"hasTrustDialogAccepted": True} for f in folders}
    write(Path.home() / ".claude.json", json.dumps({"projects": projects}))


def until(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.002)
    return outcome
