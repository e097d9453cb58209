"""A scripted Messages API on loopback."""

import json
import os
import threading
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from tempfile import TemporaryDirectory
from typing import Any, Self

from mdagents.testing.environment import sealed
from mdagents.testing.requests import Request, next_step
from mdagents.testing.steps import Step, say


def _events(model: str, step: Step) -> Iterator[tuple[str, dict[str, Any]]]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "model": model, "usage": usage}
    if step["type"] == "text":
        block, delta, reason = say(""), {"type": "text_delta", "text": step["text"]}, "end_turn"
    else:
        block = {"id": f"toolu_{uuid.uuid4().hex}", **step, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
        reason = "tool_use"
    yield "message_start", {"message": {**message, "type": "message", "content": []}}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}


class _Handler(BaseHTTPRequestHandler):
    server: "_Server"

    def do_POST(self) -> None:
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if "count_tokens" in self.path:
            return self._send(200, "application/json", '{"input_tokens": 1}')
        self.server.requests.append(request)
        step = next_step(request)
        if step["type"] == "hang":
            self.server.closing.wait()
            return None
        if step["type"] == "error":
            error = {"type": "error", "error": {"type": "api_error", "message": step["message"]}}
            return self._send(step["status"], "application/json", json.dumps(error))
        stream = "".join(
            f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n"
            for kind, data in _events(request.model, step)
        )
        return self._send(200, "text/event-stream", stream)

    def _send(self, status: int, kind: str, text: str) -> None:
        with suppress(ConnectionError):  # Claude Code hangs up when it is interrupted.
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


# Not `HTTPServer`, which asks a name server what its own address is called.
class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, requests: list[Request]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.closing = requests, threading.Event()


class ScriptedModel:
    """A model that does what the `script()` in its prompt says. Use it in a `with` block.

    Args:
        home: The home folder that Claude Code gets. By default an empty one, removed afterwards.

    Attributes:
        requests: Every request so far, in order.
    """

    def __init__(self, *, home: str | os.PathLike[str] | None = None) -> None:
        self.requests: list[Request] = []
        self._home = home
        self._serving: tuple[str, Path] | None = None
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            home = self._home or stack.enter_context(
                TemporaryDirectory(prefix="mdagents-", ignore_cleanup_errors=True)
            )
            server = stack.enter_context(_Server(self.requests))
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            stack.callback(server.closing.set)
            self._serving = f"http://127.0.0.1:{server.server_address[1]}", Path(home).resolve()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._serving = None
        self._stack.close()

    @property
    def environment(self) -> dict[str, str]:
        """For `env=`. It points Claude Code here, and blanks nearly every variable now set."""
        if self._serving is None:
            raise RuntimeError("the model is not running; use `with ScriptedModel() as model:`")
        return sealed(*self._serving)

    def asked(self, prompt: str) -> list[Request]:
        """The requests of the agent whose system prompt holds this text."""
        return [request for request in self.requests if prompt in request.system]
