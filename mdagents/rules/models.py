"""`model`, which Claude Code sends to the API as written unless it is an alias."""

import re

from mdagents.definitions import Entry
from mdagents.model import Agent, at_value, code, host
from mdagents.model.spelling import intended
from mdagents.rules.registry import AGENT, BLOCKING, ERROR, WARNING, Fault, Faults

_REMEDY = "write `sonnet`, `opus`, `haiku`, `fable`, `inherit`, or a model id"
# The family follows `claude-` or the version: `claude-sonnet-4-5`, `claude-3-5-haiku-latest`.
_MODEL_ID = r"claude-(?:\d+[-.])*(?:sonnet|opus|haiku|fable|mythos)(?![a-z])|^arn:"


def _alias_meant(model: str) -> str | None:
    if len(model.split()) > 1:
        return None
    return intended(model, host.MODEL_NAMES) or intended(model.partition("[")[0], host.MODEL_NAMES)


def _is_no_alias(agent: Agent, _: Entry) -> bool:
    return agent.model not in host.MODEL_NAMES


@AGENT.rule(BLOCKING, field="model", when=_is_no_alias)
def misspelled_model(agent: Agent, _: Entry) -> Faults:
    """`model` is one slip away from an alias, so every request of the agent would fail.

    Fails:
        model: sonet
    Passes:
        model: sonnet
    """
    model = agent.model
    if model and model not in host.MODEL_NAMES and (guess := _alias_meant(model)):
        yield Fault(at_value("model"), f"{code(model)} is not a model", f"did you mean `{guess}`?")


@AGENT.rule(ERROR, field="model", when=_is_no_alias)
def model_in_words(agent: Agent, _: Entry) -> Faults:
    """`model` is a display name such as `Claude Sonnet 4.5`, which the API does not take.

    Fails:
        model: Claude Sonnet 4.5
    Passes:
        model: sonnet
    """
    if agent.model and len(agent.model.split()) > 1:
        message = f"{code(agent.model)} is not a model id, so the API refuses the agent's requests"
        yield Fault(at_value("model"), message, _REMEDY)


@AGENT.rule(WARNING, field="model", when=_is_no_alias)
def unknown_model(agent: Agent, _: Entry) -> Faults:
    """`model` is neither an alias nor the id of a known family. A gateway has to know it.

    Fails:
        model: claude-sonet-4-5
    Passes:
        model: claude-sonnet-4-5
    """
    model = agent.model
    if not model or model in host.MODEL_NAMES or len(model.split()) > 1:
        return
    if not _alias_meant(model) and not re.search(_MODEL_ID, model[:2000]):
        message = f"{code(model)} is sent to the API as written"
        yield Fault(at_value("model"), message, f"unless your gateway knows it, {_REMEDY}")
