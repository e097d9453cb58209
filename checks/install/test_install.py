"""The project as others get it: built, installed outside the checkout, and run."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from support.files import FIXTURES, ROOT, agent, git, repository, write

# Installing needs the machine's own pip settings, which the tests' cleared environment lacks.
INSTALLING = dict(os.environ)
MAIN_JOB = f"import mdagents; print(*mdagents.load_agents({str(FIXTURES / 'team')!r}))"


def install(*command, check=True):
    environment = {**INSTALLING, "PRE_COMMIT_HOME": str(Path.home() / "pre-commit")}
    return subprocess.run(command, env=environment, check=check, capture_output=True, text=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_main_job_runs_in_a_fresh_environment(origin):
    requirement = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        install(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
        (requirement,) = Path("dist").glob("*.whl")
    venv.create("fresh", with_pip=True)
    install("fresh/bin/pip", "install", "--no-compile", requirement)
    assert (
        subprocess.check_output(["fresh/bin/python", "-c", MAIN_JOB]) == b"fixer reviewer tester\n"
    )
    assert b"3 agents, 0 errors" in subprocess.check_output(
        ["fresh/bin/mdagents", "validate", FIXTURES / "team"]
    )
    assert list(Path("fresh").glob("lib/*/site-packages/mdagents/py.typed"))


def follow(guide):
    """Save each block that comes after a path, run each shell block, and return what they print."""
    page, steps = (ROOT / "docs" / guide).read_text(), ["set -e"]
    for path, language, text in re.findall(r"(?ms)(?:^`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", page):
        save = f"mkdir -p $(dirname {path})\ncat > {path} <<'SAVED'\n{text}SAVED"
        steps.append(text if language == "sh" else save)
    pip_settings = {"XDG_CONFIG_HOME": f"{INSTALLING['HOME']}/.config"}
    environment = INSTALLING | pip_settings | {"HOME": str(Path.home()), "MDAGENTS": str(ROOT)}
    command = ["bash", "-c", "\n".join(steps)]
    return subprocess.check_output(command, env=environment, text=True)


def test_service_of_the_guide_ships_and_keeps_its_policy():
    printed = follow("guide-service.md")
    assert ("2 passed" in printed, printed.splitlines()[-1]) == (True, "['support']")
    write("pyproject.toml", "[tool.mdagents.policy]\ntools = []")
    start = ["shipped/bin/python", "-I", "-c", "import desk; desk.watch_agents()"]
    assert subprocess.run(start).returncode == 0
    (agents,) = Path("shipped").glob("lib/*/site-packages/desk/agents")
    write(agents / "more.md", agent("tools: Write", "model: haiku"))
    assert b"policy-tools" in subprocess.run(start, capture_output=True).stderr


def test_repository_of_the_guide_is_checked_and_shows_a_gain():
    repository()
    git("config", "user.name", "test")
    git("config", "user.email", "test@example.invalid")
    assert "+ tools: Bash" in follow("guide-repository.md")
    assert git("log", "-1", "--format=%s") == "Check the agents\n"


def test_pre_commit_gives_cis_verdict_whatever_is_staged():
    revision = git("rev-parse", "HEAD", cwd=ROOT).strip()
    hook = f"repos: [{{repo: '{ROOT}', rev: '{revision}', hooks: [{{id: mdagents}}]}}]"
    write(".pre-commit-config.yaml", hook)
    repository()

    def verdict(file, text):
        git("add", write(file, text))
        done = install(sys.executable, "-m", "pre_commit", "run", check=False)
        git("commit", "-qm", "next")
        return done.returncode, "duplicate-name" in done.stdout

    assert verdict("README.md", "Not an agent.") == (0, False)
    assert verdict(".claude/agents/a.md", agent()) == (0, False)
    assert verdict(".claude/agents/b.md", agent()) == (1, True)
    assert verdict("main.py", "") == (1, True)
