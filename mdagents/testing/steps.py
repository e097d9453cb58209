"""What the scripted model can be told to do.

A prompt carries its own script, so the model needs no state, and scripts nest and run side by side.
"""

import json
from typing import Any

Step = dict[str, Any]
MARK = "SCRIPT="


def script(*steps: Step) -> str:
    """A prompt that makes the model take these steps, one for each turn, and then say `done`."""
    return MARK + json.dumps(steps)


def say(text: str) -> Step:
    """Answer with this text, which ends the turn."""
    return {"type": "text", "text": text}


def call(tool: str, /, **arguments: Any) -> Step:
    """Call a tool with these arguments."""
    return {"type": "tool_use", "name": tool, "input": arguments}


def delegate(agent: str, /, *steps: Step, **arguments: Any) -> Step:
    """Hand these steps to a subagent and wait for it. `arguments` go to the `Agent` tool."""
    given = {"description": "a task", "prompt": script(*steps), "run_in_background": False}
    return call("Agent", subagent_type=agent, **given | arguments)


def fail(status: int, message: str) -> Step:
    """Answer with an HTTP error, as the API does when it is overloaded or refuses a request."""
    return {"type": "error", "status": status, "message": message}


def hang() -> Step:
    """Never answer."""
    return {"type": "hang"}
