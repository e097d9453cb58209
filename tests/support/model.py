"""A scripted Messages API on loopback: the only part of these tests that is not real.

The model has no state. A prompt carries its own script, and the reply to a request is the step
after those already in the conversation, so scripts nest and run side by side.
"""

import json
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MARK = "SCRIPT="


def script(*steps):
    return MARK + json.dumps(steps)


def say(text):
    return {"type": "text", "text": text}


def call(tool, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


def delegate(agent, *steps, **arguments):
    prompt = script(*steps)
    arguments |= {"description": "a task", "prompt": prompt, "run_in_background": False}
    return call("Agent", subagent_type=agent, **arguments)


def fail(status, message):
    return {"type": "error", "status": status, "message": message}


def hang():
    return {"type": "hang"}


def _blocks(content):
    return [say(content)] if isinstance(content, str) else content


def _text(content):
    return "\n".join(block.get("text", "") for block in _blocks(content))


@dataclass
class Request:
    body: dict

    @property
    def system(self):
        return _text(self.body.get("system", ""))

    @property
    def tools(self):
        return {tool["name"] for tool in self.body.get("tools", [])}

    @property
    def model(self):
        return self.body["model"]

    @property
    def conversation(self):
        return json.dumps(self.body["messages"])

    @property
    def results(self):
        """Each tool result so far, as (text, is_error)."""
        return [
            (_text(block.get("content", "")), block.get("is_error", False))
            for message in self.body["messages"]
            for block in _blocks(message["content"])
            if block["type"] == "tool_result"
        ]

    def next_step(self):
        taken = 0
        for message in reversed(self.body["messages"]):
            text = _text(message["content"])
            if message["role"] == "assistant":
                taken += 1
            elif MARK in text:
                steps, _ = json.JSONDecoder().raw_decode(text.partition(MARK)[2])
                return steps[taken] if taken < len(steps) else say("done")
        return say("done")


def _events(model, step):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "model": model, "usage": usage}
    if step["type"] == "text":
        block, delta, reason = say(""), {"type": "text_delta", "text": step["text"]}, "end_turn"
    else:
        block = {**step, "id": f"toolu_{uuid.uuid4().hex}", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
        reason = "tool_use"
    yield "message_start", {"message": {**message, "type": "message", "content": []}}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if "count_tokens" in self.path:
            return self._send(200, "application/json", '{"input_tokens": 1}')
        self.server.requests.append(request)
        step = request.next_step()
        if step["type"] == "hang":
            return self.server.closing.wait()
        if step["type"] == "error":
            error = {"type": "error", "error": {"type": "api_error", "message": step["message"]}}
            return self._send(step["status"], "application/json", json.dumps(error))
        stream = "".join(
            f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n"
            for kind, data in _events(request.model, step)
        )
        return self._send(200, "text/event-stream", stream)

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def environment(self):
        return {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.server_port}",
            "ANTHROPIC_API_KEY": "not-a-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "ENABLE_TOOL_SEARCH": "false",  # Or a request lists only the tools not deferred.
        }

    def asked(self, prompt):
        """The requests of the agent whose system prompt holds this text."""
        return [request for request in self.requests if prompt in request.system]
