"""The fixtures of every test."""

import os
import threading
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from mdagents.cli import execute
from mdagents.model import host
from mdagents.testing import ScriptedModel
from support.claude import KEPT_VARIABLES
from support.decoy import Decoy
from support.platforms import WINDOWS

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A cleared environment, an empty home folder, and an empty folder in it to work in."""
    for name in list(os.environ):
        if name not in KEPT_VARIABLES and not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    folder = tmp_path.resolve() / "home"
    (folder / "work").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(folder))
    if WINDOWS:
        monkeypatch.setenv("USERPROFILE", str(folder))
        monkeypatch.setenv("LOCALAPPDATA", str(folder / ".local/share"))
    monkeypatch.chdir(folder / "work")
    for platform in host.MANAGED_FOLDERS:
        monkeypatch.setitem(host.MANAGED_FOLDERS, platform, str(tmp_path / "managed"))
    return folder


@pytest.fixture
def model(home, monkeypatch):
    with ScriptedModel(home=home) as scripted:
        for name, value in scripted.environment.items():
            # Settings here are the test's own, and some choose a model through `env`.
            if value and name != "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST":
                monkeypatch.setenv(name, value)
        yield scripted


@pytest.fixture
def decoy():
    with Decoy() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        try:
            status = execute([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
