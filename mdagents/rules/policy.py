"""Limits from outside the file, judged on what an agent really gets: policy, and trust."""

from collections.abc import Iterable
from pathlib import Path

from mdagents.definitions import Entry
from mdagents.model import Agent, at_key, at_value, at_word, code, listed, shown
from mdagents.model.settings import Limits
from mdagents.model.tools import api_name, covering, server_of, tool_of
from mdagents.parsing.parsed import Problem
from mdagents.rules.registry import (
    BLOCKING,
    FINISHED,
    HANDOVER,
    WARNING,
    Fault,
    Faults,
    Handover,
    problem_rule,
)

_HOW_TO_TRUST = (
    "if you trust it: accept Claude Code's trust dialog there, pass `trust_project=True` "
    "(`--trust-project`), or name this file, or its agents folder from outside it, as the path"
)


def _has_policy(_: Agent, entry: Entry) -> bool:
    return bool(entry.source.settings.policies)


def _policies(entry: Entry) -> list[tuple[Path, Limits]]:
    return [(file, policy.on(entry.name)) for file, policy in entry.source.settings.policies]


def _allows(file: Path, names: Iterable[str]) -> str:
    return f"the policy in {shown(file)} allows {listed(names, most=20) or 'none'}"


@FINISHED.rule(BLOCKING, when=_has_policy)
def policy_tools(agent: Agent, entry: Entry) -> Faults:
    """The agent gets a tool outside the policy's `tools`.

    Leaving `tools` out gives every tool. `memory` and `mcpServers` add tools too.

    Fails:
        tools: Read, Bash
        ==> mdagents.toml <==
        policy.tools = ["Read"]
    Passes:
        tools: Read
        ==> mdagents.toml <==
        policy.tools = ["Read"]
    """
    for file, policy in _policies(entry):
        if policy.tools is None:
            continue
        allowed = set(map(tool_of, policy.tools))
        if not (extra := [t for t in agent.capabilities.tools if allowed.isdisjoint(covering(t))]):
            continue
        written = [word for word in agent.tools or () if tool_of(word) in extra]
        if agent.tools is None:
            where, cause = at_key("tools"), "with `tools` left out, "
        elif written:
            where, cause = at_word(written[0], "tools"), ""
        else:
            field = "mcpServers" if server_of(extra[0]) else "memory"
            where, cause = at_key(field), f"through `{field}`, "
        yield Fault(where, f"{cause}the agent gets {listed(extra)}", _allows(file, policy.tools))


@FINISHED.rule(BLOCKING, when=_has_policy)
def policy_models(agent: Agent, entry: Entry) -> Faults:
    """The agent's model is outside the policy's `models`. No `model` counts as `inherit`.

    Fails:
        model: opus
        ==> mdagents.toml <==
        policy.models = ["haiku"]
    Passes:
        model: haiku
        ==> mdagents.toml <==
        policy.models = ["haiku"]
    """
    model = agent.model or "inherit"
    for file, policy in _policies(entry):
        if policy.models is not None and model.lower() not in map(str.lower, policy.models):
            message = f"the agent's model is {code(model)}"
            yield Fault(at_value("model"), message, _allows(file, policy.models))


@FINISHED.rule(BLOCKING, when=_has_policy)
def policy_mcp_servers(agent: Agent, entry: Entry) -> Faults:
    """The agent names a server outside the policy's `mcp-servers`, in `mcpServers` or `tools`.

    Fails:
        tools: mcp__wiki
        ==> mdagents.toml <==
        policy.mcp-servers = ["docs"]
    Passes:
        tools: mcp__docs
        ==> mdagents.toml <==
        policy.mcp-servers = ["docs"]
    """
    for file, policy in _policies(entry):
        if policy.mcp_servers is None:
            continue
        servers = agent.capabilities.servers
        if extra := sorted(servers.keys() - map(api_name, policy.mcp_servers)):
            message = f"the agent uses the MCP server {listed(extra)}"
            yield Fault(at_key(servers[extra[0]]), message, _allows(file, policy.mcp_servers))


@FINISHED.rule(BLOCKING, when=_has_policy)
def policy_permission_modes(agent: Agent, entry: Entry) -> Faults:
    """The agent's mode is outside the policy's `permission-modes`. None counts as `default`.

    Fails:
        permissionMode: auto
        ==> mdagents.toml <==
        policy.permission-modes = ["plan"]
    Passes:
        permissionMode: plan
        ==> mdagents.toml <==
        policy.permission-modes = ["plan"]
    """
    for file, policy in _policies(entry):
        mode, allowed = agent.capabilities.mode, policy.permission_modes
        names = {mode, "manual"} if mode == "default" else {mode}
        if allowed is not None and names.isdisjoint(allowed):
            message = f"the agent's permission mode is `{mode}`"
            yield Fault(at_value("permissionMode"), message, _allows(file, allowed))


@FINISHED.rule(BLOCKING, field="hooks")
def policy_hooks(agent: Agent, entry: Entry) -> Faults:
    """The agent has hooks, and the policy says `hooks = false`.

    Fails:
        hooks:
          PreToolUse:
            - matcher: Bash
              hooks:
                - type: command
                  command: ./guard.sh
        ==> mdagents.toml <==
        policy.hooks = false
    Passes:
        disallowedTools: Bash
        ==> mdagents.toml <==
        policy.hooks = false
    """
    for file, policy in _policies(entry):
        if policy.hooks is False and any(
            each.field == "hooks" for each in agent.capabilities.commands
        ):
            yield Fault(at_key("hooks"), "the agent has hooks", _allows(file, ()))


@problem_rule(WARNING)
def policy_allows_delegation(problem: Problem) -> Faults:
    """A policy's `tools` has `Agent`, by which an agent can call Claude Code's built-in ones.

    Those have every tool, and no policy reaches them.

    Fails:
        tools: Read
        ==> mdagents.toml <==
        policy.tools = ["Read", "Agent"]
    Passes:
        tools: Read
        ==> mdagents.toml <==
        policy.tools = ["Read"]
    """
    message = (
        f"{code(problem.detail)} lets an agent hand its work to a built-in one with every tool"
    )
    remedy = "remove it, or deny `Agent(general-purpose)` and its kin in the permission rules"
    yield Fault(problem.where, message, remedy)


def _may_need_trust(_: Handover, entry: Entry) -> bool:
    return not entry.fields.keys().isdisjoint(("hooks", "mcpServers", "permissionMode"))


@HANDOVER.rule(BLOCKING, when=_may_need_trust)
def untrusted_project(handover: Handover, entry: Entry) -> Faults:
    """A project that nobody has trusted has an agent that would run commands.

    That is one with `hooks`, an inline MCP server or `bypassPermissions`. Claude Code holds
    these back, but runs whatever `agents=` brings. So it is refused at the hand-over; `scan()` and
    `validate` run nothing, and do not report it. No setting grants trust.

    Fails:
        hooks:
          PreToolUse:
            - matcher: Bash
              hooks:
                - type: command
                  command: ./guard.sh
        $ mdagents export
    Passes:
        hooks:
          PreToolUse:
            - matcher: Bash
              hooks:
                - type: command
                  command: ./guard.sh
        $ mdagents export --trust-project
    """
    origins = (handover.agent.origin, *entry.bases)
    projects = [origin.project for origin in origins if origin.project]
    if not projects or not (fields := handover.agent.capabilities.fields_needing_trust):
        return
    if project := next((each for each in projects if not handover.is_trusted(each)), None):
        message = f"`{fields[0]}` can run commands, and the project {shown(project)} is not trusted"
        yield Fault(at_key(fields[0]), message, _HOW_TO_TRUST)
