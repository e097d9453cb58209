"""`{{ name }}` in a description or a prompt."""

import re
from collections.abc import Mapping
from contextlib import suppress

from mdagents.model import limits
from mdagents.model.agent import Agent
from mdagents.model.values import VARIABLE_NAME
from mdagents.model.wording import code

PLACEHOLDER = re.compile(rf"\{{\{{\s*+({VARIABLE_NAME})\s*+\}}\}}")
Values = Mapping[str, str | int | float]


def as_text(values: Values | None) -> dict[str, str]:
    if not isinstance(values, Mapping | None):
        raise TypeError("`variables` must be a mapping of names to text")
    for name, value in (values or {}).items():
        if not isinstance(name, str):
            raise TypeError(f"a variable's name must be text, not {code(repr(name))}")
        if not isinstance(value, str | int | float):
            kind = type(value).__name__
            raise TypeError(f"the variable {code(name)} must be text or a number, not {kind}")
    return {name: str(value) for name, value in (values or {}).items()}


class UnusableError(Exception):
    """The values would make an agent that Claude Code does not take."""


def _replaced(text: str, values: Mapping[str, str | None]) -> str:
    """In one pass, so that nothing in a value is looked at."""
    pieces, done = [], 0
    for match in PLACEHOLDER.finditer(text):
        if (value := values.get(match[1])) is not None:
            pieces += [text[done : match.start()], value]
            done = match.end()
    if sum(map(len, pieces)) + len(text) - done > limits.PROMPT_CHARACTERS:
        raise UnusableError(f"its text passes the limit of {limits.PROMPT_CHARACTERS:,} characters")
    return "".join([*pieces, text[done:]])


def filled_texts(agent: Agent, values: Mapping[str, str | None]) -> dict[str, str]:
    """Its description and prompt. Raises `UnusableError`."""
    texts = {field: _replaced(getattr(agent, field), values) for field in ("description", "prompt")}
    if not texts["description"].strip():
        raise UnusableError("its description is blank")
    return texts


def filled(agent: Agent, given: Mapping[str, str]) -> Agent:
    """While a value is missing or unusable, none is filled in, and it keeps its `variables`."""
    values = {name: given.get(name, default) for name, default in (agent.variables or {}).items()}
    if None not in values.values():
        with suppress(UnusableError):
            return agent.model_copy(update={**filled_texts(agent, values), "variables": None})
    return agent.model_copy(update={"variables": values})
