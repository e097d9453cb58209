"""Reading what Claude Code sent to the model."""

import json
from dataclasses import dataclass, field
from typing import Any

from mdagents.testing.steps import MARK, Step, say

Content = str | list[dict[str, Any]]


def _blocks(content: Content) -> list[dict[str, Any]]:
    return [say(content)] if isinstance(content, str) else content


def text_of(content: Content) -> str:
    return "\n".join(block.get("text", "") for block in _blocks(content))


@dataclass(frozen=True)
class Request:
    """One request to the Messages API. `body` is its JSON."""

    body: dict[str, Any] = field(repr=False)

    @property
    def system(self) -> str:
        """The whole system prompt."""
        return text_of(self.body.get("system", ""))

    @property
    def tools(self) -> set[str]:
        """The names of the tools on offer."""
        return {tool["name"] for tool in self.body.get("tools", [])}

    @property
    def model(self) -> str:
        """The model's id."""
        return str(self.body["model"])

    @property
    def conversation(self) -> str:
        """The messages so far, as JSON text."""
        return json.dumps(self.body["messages"])

    @property
    def results(self) -> list[tuple[str, bool]]:
        """Each tool result so far, as (text, is_error)."""
        return [
            (text_of(block.get("content", "")), block.get("is_error", False))
            for message in self.body["messages"]
            for block in _blocks(message["content"])
            if block["type"] == "tool_result"
        ]


def next_step(request: Request) -> Step:
    """The step of the latest script that follows those already in the conversation."""
    taken = 0
    for message in reversed(request.body["messages"]):
        text = text_of(message["content"])
        if message["role"] == "assistant":
            taken += 1
        elif MARK in text:
            steps: list[Step] = json.JSONDecoder().raw_decode(text.partition(MARK)[2])[0]
            return steps[taken] if taken < len(steps) else say("done")
    return say("done")
