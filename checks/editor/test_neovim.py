"""The set-up in docs/editors.md, word for word, in headless Neovim."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.files import ROOT, agent, part, write

NVIM = shutil.which("nvim")
pytestmark = pytest.mark.skipif(not NVIM, reason="Neovim is not installed")


def test_manuals_setup_gives_findings_fixes_completion_hover_and_definitions(home, monkeypatch):
    [snippet] = re.findall(
        r"(?ms)^```lua\n(.*?)^```", (ROOT / "docs/editors.md").read_text("utf-8")
    )
    write(home / ".config/nvim/init.lua", snippet)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path(".git").mkdir()
    write(".claude/agents/reviewer.md", agent())
    write("agents/_rules.md", part("model: haiku"))
    write("agents/heir.md", agent("extends: ./_rules.md", name="heir"))
    script = Path(__file__).with_name("typing.lua")
    command = [NVIM, "--headless", ".claude/agents/reviewer.md", "-c", f"luafile {script}"]
    ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert json.loads(ran.stdout or "null") == {
        "underlined": "grep",
        "fixed": "tools: Read, Grep",
        "after an emoji": "glob",
        "completed": "model: haiku",
        "hovered": True,
        "jumped to": "_rules.md",
    }, ran.stderr
