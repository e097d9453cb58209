"""The language server: from a keystroke to its findings, over standard input and output."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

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


def keystrokes(folder: Path) -> dict[str, float]:
    """Median milliseconds. `folder` is a project or its `.claude/agents`; nothing is written."""
    folder = Path(folder).resolve()
    project = folder.parents[1] if folder.parts[-2:] == (".claude", "agents") else folder
    agents = own if (own := project / ".claude" / "agents").is_dir() else folder
    command, pipe = [sys.executable, "-m", "mdagents", "lsp"], subprocess.PIPE
    medians, versions = {}, iter(range(1, 10**9))
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as server:
        _send(server, "initialize", {"rootUri": project.as_uri(), "capabilities": {}}, id=1)
        _receive(server)
        _send(server, "initialized", {})
        for name, text in {**_BASES, "edited.md": _agent()}.items():
            _open(server, agents / name, text, next(versions))
        for label, edit in _EDITS.items():
            texts = map(edit, range(_KEYSTROKES))
            times = [_keystroke(server, agents / "edited.md", t, next(versions)) for t in texts]
            medians[label] = statistics.median(times)
    return medians


if __name__ == "__main__":
    for label, milliseconds in keystrokes(Path(sys.argv[1])).items():
        print(f"{label}: {milliseconds:.2f} ms")
