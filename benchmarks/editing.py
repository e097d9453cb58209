"""The language server: from a keystroke to its findings, over standard input and output."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import ours, race

_KEYSTROKES = 200
_PROMPT = "- Read the change, and report each defect with its file and line.\n" * 140


def _agent(*lines, name="edited", prompt=""):
    head = [f"name: {name}", "description: Reviews a diff when it is ready.", "tools: Read, grep"]
    return "\n".join(["---", *head, *lines, "---", _PROMPT + prompt])


# Each gives the text after so many keystrokes. The file has 9 KB and a finding, like a real one.
_EDITS = {
    "plain edit": lambda number: _agent(prompt=str(number)),
    "broken edit": lambda number: _agent(f"skills: [a{number}" if number % 2 else f"'{number}"),
    "rename": lambda number: _agent(name=f"edited-{number}"),
    "heir of an unknown base": lambda number: _agent("extends: nobody", prompt=str(number)),
    "heir": lambda number: _agent("extends: [edited-base, ./_edited.md]", prompt=str(number)),
}
_BASES = {"edited-base.md": _agent(name="edited-base"), "_edited.md": "House rules."}


def _send(server, method, params, **more):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    server.stdin.flush()


def _receive(server):
    length = int(server.stdout.readline().partition(b":")[2])
    while server.stdout.readline().strip():
        pass
    return json.loads(server.stdout.read(length))


def _findings(server, version):
    while (params := _receive(server).get("params", {})).get("version") != version:
        pass
    return params["diagnostics"]


def _open(server, file, text, version):
    item = {"uri": file.as_uri(), "languageId": "markdown", "version": version, "text": text}
    _send(server, "textDocument/didOpen", {"textDocument": item})
    _findings(server, version)


def _keystroke(server, file, text, version):
    document = {"uri": file.as_uri(), "version": version}
    change = {"textDocument": document, "contentChanges": [{"text": text}]}
    began = time.perf_counter()
    _send(server, "textDocument/didChange", change)
    assert _findings(server, version)
    return (time.perf_counter() - began) * 1000


def keystrokes(agents: Path) -> dict[str, object]:
    """Median milliseconds, in a project's `.claude/agents`. Nothing is written."""
    project, versions = agents.parents[1], iter(range(1, 10**9))
    command, pipe = [sys.executable, "-m", "mdagents", "lsp"], subprocess.PIPE
    medians, began = {}, time.perf_counter()
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as server:
        _send(server, "initialize", {"rootUri": project.as_uri(), "capabilities": {}}, id=1)
        _receive(server)
        _send(server, "initialized", {})
        _open(server, agents / "edited.md", _agent(), next(versions))
        start = (time.perf_counter() - began) * 1000
        for name, text in _BASES.items():
            _open(server, agents / name, text, next(versions))
        for label, edit in _EDITS.items():
            texts = map(edit, range(_KEYSTROKES))
            times = [_keystroke(server, agents / "edited.md", t, next(versions)) for t in texts]
            medians[label] = statistics.median(times)
        peak = Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]
    whole = race({"a whole `validate`": ours("validate", project)})
    return {
        **{f"keystroke: {label}": f"{ms:.2f}" for label, ms in medians.items()},
        **whole,
        "`validate` ÷ plain edit": whole["a whole `validate`"] / medians["plain edit"],
        "start to first findings": start,
        "the server's memory, MiB": int(peak) / 1024,
    }
