"""Test agents in the real Claude Code, with no key and no network."""

from mdagents.testing.probing import ProbedCall, ProbeResult, probe
from mdagents.testing.requests import Request
from mdagents.testing.server import ScriptedModel
from mdagents.testing.steps import call, delegate, fail, hang, say, script

__all__ = [
    "ProbeResult",
    "ProbedCall",
    "Request",
    "ScriptedModel",
    "call",
    "delegate",
    "fail",
    "hang",
    "probe",
    "say",
    "script",
]
