"""Test agents in the real Claude Code, with no key and no network."""

from mdagents.testing.requests import Request
from mdagents.testing.server import ScriptedModel
from mdagents.testing.steps import call, delegate, fail, hang, say, script

__all__ = [
    "Request",
    "ScriptedModel",
    "call",
    "delegate",
    "fail",
    "hang",
    "say",
    "script",
]
