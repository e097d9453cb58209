"""Comparing hooks and MCP servers, with the scripts that they name."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mdagents.features.diff.changes import Difference, gained, lost
from mdagents.features.diff.scripts import scripts_of
from mdagents.features.diff.sides import Side
from mdagents.model import Agent
from mdagents.model.hooks import runs_in_background
from mdagents.model.secrets import masked

# A hook on one of these can stop nothing, so the agent is no freer without it.
_ONLY_TOLD = ("Notification", "SessionStart", "SessionEnd", "SubagentStart", "StopFailure")
_HOST = re.compile(r"(\w+://)(?:[^/]*@)?([\w.-]+(?::\d+)?)(?=[/?#]|$)")


class Runner(NamedTuple):
    """A hook or an inline server."""

    kind: str
    by: str
    settings: dict[str, Any]
    # The files of the repository that its command line names.
    scripts: dict[str, tuple[bytes, bool]]
    program: str
    may_restrain: bool = False

    @property
    def label(self) -> str:
        return f"{self.by}: {self.program}" if self.program else self.by


def _program(words: tuple[str, ...], *, is_url: bool) -> str:
    """The program or host alone. Any argument, or the rest of a URL, may be a credential."""
    if not words:
        return ""
    if url := _HOST.match(words[0]):
        return url[1] + url[2]
    if is_url or not re.fullmatch(r"""[\w${}"'./\\~-]+:?""", words[0]):
        return "..."
    return masked([words[0]])[0] + " ..." * (len(words) > 1)


def _runners(agent: Agent, side: Side) -> list[Runner]:
    capabilities, kinds = agent.capabilities, []
    for event, _, hook in capabilities.hooks:
        may_restrain = event not in _ONLY_TOLD and not runs_in_background(hook)
        kinds.append(("guard" if hook in capabilities.guards else "hook", hook, may_restrain))
    kinds += [("server", server, False) for server in agent.servers.values() if server]
    return [
        Runner(
            kind,
            command.by,
            {key: value for key, value in settings.items() if key != "statusMessage"},
            scripts_of(command, agent, side),
            _program(command.words, is_url="url" in settings),
            may_restrain,
        )
        for (kind, settings, may_restrain), command in zip(
            kinds, capabilities.commands, strict=True
        )
    ]


def _differing(one: dict[str, Any], other: dict[str, Any]) -> list[str]:
    return sorted(key for key in one.keys() | other.keys() if one.get(key) != other.get(key))


def command_differences(old: Agent, new: Agent, before: Side, after: Side) -> Iterator[Difference]:
    had, has = _runners(old, before), _runners(new, after)
    gone = [runner for runner in had if runner not in has]
    for runner in (each for each in has if each not in had):
        if earlier := next((each for each in gone if each.by == runner.by), None):
            gone.remove(earlier)
            keys = _differing(earlier.settings, runner.settings)
            what = keys or _differing(earlier.scripts, runner.scripts)
            text = f"{earlier.kind} changed" if keys else f"the {earlier.kind}'s script changed"
            yield gained(earlier.kind, text, [f"{runner.label} ({', '.join(what)})"])
        else:
            yield gained("command", "runs", [runner.label])
    for runner in gone:
        if runner.may_restrain:
            yield gained(runner.kind, f"{runner.kind} removed", [runner.label])
        else:
            yield lost("command", "runs", [runner.label])
    named = {name for name, inline in new.servers.items() if not inline}
    if added := [name for name in sorted(named) if old.servers.get(name, True)]:
        yield gained("server", "MCP servers", added)
    if removed := [n for n, inline in old.servers.items() if not inline and n not in new.servers]:
        yield lost("server", "MCP servers", removed)
