"""What an agent really gets in a project: its tools, its model, and the commands it can run."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mdagents.discovery.host_settings import files_for, rules_in, value_in
from mdagents.model import Agent, code, host, listed, relative
from mdagents.model.capabilities import Grant, choose_model, grants
from mdagents.model.denials import Trigger, triggers_of
from mdagents.model.hooks import runs_in_background
from mdagents.model.matchers import lets_through
from mdagents.model.secrets import masked
from mdagents.model.tools import bracketed, covering, names_agent, tool_of


def _is_refused(tool: str, triggers: set[Trigger]) -> bool:
    names = {tool, "Bash"} if tool == "Monitor" else covering(tool)
    return any(triggers_of(name)[0] in triggers for name in names)


def _grants(agent: Agent, denials: dict[str, str]) -> Iterator[Grant]:
    whole = {tool_of(rule): file for rule, file in denials.items() if not bracketed(rule)}
    if "Bash" in whole:
        whole.setdefault("Monitor", whole["Bash"])
    own = set().union(*agent.capabilities.denials.values())
    for grant in grants(agent, None, agent.origin.settings.known_tools, as_started=True):
        if grant.granted and (denied := covering(grant.tool) & whole.keys()):
            yield Grant(grant.tool, False, f"denied in {whole[min(denied)]}")
        elif grant.granted and _is_refused(grant.tool, own):
            yield Grant(grant.tool, False, "offered, but `permissions.deny` refuses every call")
        else:
            yield grant


def _model(agent: Agent, main: str, files: list[Path]) -> tuple[str, str]:
    env, places = dict(os.environ), {}
    for file in files:
        for name in (host.MODEL_VARIABLE, host.MODEL_FORCE_VARIABLE):
            if isinstance(value := value_in(file, "env", name), str | int):
                env[name], places[name] = str(value), f" in {relative(file)}"
    from_settings = (value_in(file, "model") for file in reversed(files))
    if main == "inherit":
        main = next((model for model in from_settings if isinstance(model, str)), main)
    model, step = choose_model(agent.model, main=main, per_call=None, env=env)
    return model, step + places.get(step.partition(",")[0], "")


def _commands(agent: Agent, tools: list[str]) -> Iterator[dict[str, str]]:
    """Everything by which the agent can run a program or call out, without credentials."""
    for tool in set(host.SHELL_TOOLS).intersection(tools):
        yield {"by": f"the {tool} tool", "command": "any that the permission rules allow"}
    for command in agent.capabilities.commands:
        if command.words:
            yield {"by": command.by, "command": " ".join(masked(list(command.words)))}


def _past_the_guard(agent: Agent, tools: list[str]) -> Iterator[str]:
    guards = [
        (matcher, hook.get("if"))
        for event, matcher, hook in agent.capabilities.hooks
        if event == "PreToolUse" and not runs_in_background(hook)
    ]

    def conditions(tool: str) -> list[str | None]:
        matching = (rule for matcher, rule in guards if lets_through(matcher, tool))
        return [rule for rule in matching if rule is None or tool_of(rule) == tool]

    if "Bash" not in tools or not (on_bash := conditions("Bash")):
        return
    if all(rule and bracketed(rule) for rule in on_bash):
        yield f"commands that do not match {listed(on_bash, 'or')}"
    yield "what a script or program does once the guard has let it start"
    # Claude Code runs a hook on Bash for Monitor too.
    others = {"commands run by": ("PowerShell",), "files changed by": host.EDITING_TOOLS}
    for what, kind in others.items():
        if unguarded := [tool for tool in kind if tool in tools and not conditions(tool)]:
            yield f"{what} {listed(unguarded, 'or')}"
    if "Agent" in tools and not conditions("Agent"):
        yield "commands run by another agent that it starts with `Agent`"


def _past_the_denials(agent: Agent, tools: list[str]) -> Iterator[str]:
    triggers = set().union(*agent.capabilities.denials.values())
    narrowed = {tool_of(trigger.condition) for trigger in triggers}
    shells = [tool for tool in host.SHELL_TOOLS if tool in tools]
    if narrowed.intersection(shells):
        yield "a command that is spelled another way, or started by `sh -c` or a script"
    if "Bash" in narrowed and "PowerShell" in shells and "PowerShell" not in narrowed:
        yield "commands run by `PowerShell`"
    if any(trigger.matcher in host.EDITING_TOOLS for trigger in triggers):
        editors = [tool for tool in host.EDITING_TOOLS if tool in tools and tool not in narrowed]
        if others := [*shells, *editors]:
            yield f"files changed by {listed(others, 'or')}"
    if triggers and (starters := [tool for tool in ("Agent", "Skill") if tool in tools]):
        yield f"what another agent does, which it starts with {listed(starters, 'or')}"


def powers(agent: Agent, main_model: str, project: Path) -> dict[str, Any]:
    files = files_for(project)
    denials = {rule: relative(file) for file in files for rule in rules_in(file, "deny")}
    reasons = list(_grants(agent, denials))
    tools = [grant.tool for grant in reasons if grant.granted]
    model, decided_by = _model(agent, main_model, files)
    return {
        "description": agent.description,
        "denied_by": [
            f"{code(rule)} in {file}"
            for rule, file in denials.items()
            if names_agent(rule, agent.name) or (tool_of(rule) == "Agent" and not bracketed(rule))
        ],
        "tools": tools,
        "tool_reasons": [grant._asdict() for grant in reasons],
        "model": model,
        "model_decided_by": decided_by,
        "commands": sorted(_commands(agent, tools), key=lambda command: command["by"]),
        "denials": list(agent.capabilities.denials),
        "past_the_denials": list(_past_the_denials(agent, tools)),
        "past_the_guard": list(_past_the_guard(agent, tools)),
    }
