"""What an agent really gets. Policy, trust, `explain` and `--fix` all ask here."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

from mdagents.model import agent_dir, host
from mdagents.model.denials import Trigger, is_denial, rules_of, triggers_in, triggers_of
from mdagents.model.fields import Fields
from mdagents.model.hooks import each_hook, runs_in_background
from mdagents.model.tools import ANY_MCP_TOOL, api_name, covering, server_of, tool_of


class Grant(NamedTuple):
    """Whether an agent gets a tool, and why."""

    tool: str
    granted: bool
    reason: str


class Command(NamedTuple):
    """A hook or an inline server. `words` is its command line or URL; a model's hook has none."""

    field: str
    by: str
    words: tuple[str, ...]


def _offered(agent: Fields, pool: Collection[str]) -> Iterator[tuple[str, str]]:
    if agent.tools is None:
        yield from ((tool, "inherited, as `tools` is left out") for tool in sorted(pool))
    for entry in agent.tools or ():
        tool = tool_of(entry)
        reason = "listed in `tools`" + (f" as `{entry}`" if entry != tool else "")
        named = [other for other in pool if tool in covering(other)] if server_of(tool) else []
        yield from ((each, reason) for each in (tool != ANY_MCP_TOOL and sorted(named)) or [tool])
    if agent.memory:
        yield from ((tool, "added by `memory`") for tool in host.MEMORY_TOOLS)


def grants(
    agent: Fields,
    available: Iterable[str] | None,
    known: Collection[str] = (),
    *,
    as_started: bool = False,
) -> list[Grant]:
    """Every tool that was in question. With no `available`, the most that any parent could give.

    `background` counts only `as_started`. It is no limit to rely on, as a parent can switch it off.
    """
    pool = {*host.TOOLS, *known, ANY_MCP_TOOL} if available is None else set(available)
    denied = {tool_of(entry): entry for entry in agent.disallowedTools or ()}
    offered = dict(reversed(list(_offered(agent, pool))))
    own = {f"mcp__{api_name(name)}__*": "from `mcpServers`" for name in agent.servers}
    has_bash = "Bash" in offered and "Bash" in pool and "Bash" not in denied

    def refusal(tool: str) -> str | None:
        if entries := covering(tool) & denied.keys():
            return f"removed by `{denied[min(entries)]}` in `disallowedTools`"
        if tool == "Monitor" and "Bash" in denied:
            return "runs commands, so it is removed with `Bash`"
        if tool in host.MAIN_THREAD_TOOLS:
            planning = tool == "ExitPlanMode" and agent.permissionMode == "plan"
            return None if planning else "never given to a subagent"
        if as_started and agent.background and tool in host.FOREGROUND_TOOLS:
            return "not given to an agent in the background"
        if tool == ANY_MCP_TOOL and agent.tools is not None:
            return "`tools` takes one server at a time"
        if tool in pool or tool in own or (available is None and server_of(tool)):
            return None
        if tool in host.SEARCH_TOOLS and pool.isdisjoint(host.SEARCH_TOOLS):
            return "the parent lacks it, and `Bash` does its job" if has_bash else None
        if tool in host.RETIRED_TOOLS:
            return "retired"
        return "the parent lacks it" if tool in host.TOOLS or server_of(tool) else "no such tool"

    return [
        Grant(tool, (why_not := refusal(tool)) is None, why_not or reason)
        for tool, reason in sorted((offered | own).items())
    ]


def _words(runner: dict[str, Any]) -> tuple[str, ...]:
    if "tool" in runner:
        return f"{runner['server']}:", runner["tool"]
    line, folder = agent_dir.as_written(runner.get("command") or runner.get("url", ""))
    return *(agent_dir.expanded(word, folder) for word in line.split()), *runner.get("args", ())


class Capabilities:
    """The most that any parent could give an agent. Each part is worked out on first use."""

    def __init__(self, agent: Fields, known_tools: Collection[str] = ()) -> None:
        self.agent, self.known_tools = agent, known_tools

    @cached_property
    def grants(self) -> list[Grant]:
        return grants(self.agent, None, self.known_tools)

    @property
    def tools(self) -> list[str]:
        return [grant.tool for grant in self.grants if grant.granted]

    @property
    def hooks(self) -> list[tuple[str, str, dict[str, Any]]]:
        """Its author's hooks, each after its event and matcher. Exported denials are not these."""
        hooks = ((path[0], matcher, hook) for path, matcher, hook in each_hook(self.agent.hooks))
        return [(on, matcher, hook) for on, matcher, hook in hooks if not is_denial(on, hook)]

    @property
    def commands(self) -> list[Command]:
        hooks = [
            Command("hooks", f"{event} hook{matcher and f' on {matcher}'}", _words(hook))
            for event, matcher, hook in self.hooks
        ]
        inline = [(name, server) for name, server in self.agent.servers.items() if server]
        return hooks + [Command("mcpServers", f"MCP server {n}", _words(s)) for n, s in inline]

    @property
    def servers(self) -> dict[str, str]:
        """The MCP servers that it names, each with the field that does."""
        named = map(server_of, self.tools if self.agent.tools is not None else ())
        own = map(api_name, self.agent.servers)
        return dict.fromkeys(filter(None, named), "tools") | dict.fromkeys(own, "mcpServers")

    @property
    def guards(self) -> list[dict[str, Any]]:
        """Its author's hooks that can stop a tool call."""
        return [h for on, _, h in self.hooks if on == "PreToolUse" and not runs_in_background(h)]

    @cached_property
    def denials(self) -> dict[str, list[Trigger]]:
        """The rules of `permissions.deny` and of exported hooks, each with the calls it stops."""
        denials = {rule: triggers_of(rule) for rule in rules_of(self.agent.permissions)}
        for trigger in triggers_in(self.agent.hooks):
            denials.setdefault(trigger.condition or trigger.matcher or "*", []).append(trigger)
        return denials

    def denials_beyond(self, other: "Capabilities") -> list[str]:
        """The rules that this one is held to, and the other is not."""
        theirs = set().union(*other.denials.values())
        return [rule for rule, triggers in self.denials.items() if not theirs.issuperset(triggers)]

    @property
    def mode(self) -> str:
        mode = self.agent.permissionMode
        return "default" if mode in (None, "manual") else str(mode)

    @property
    def fields_needing_trust(self) -> list[str]:
        """Those by which it runs commands without anyone being asked."""
        bypass = ["permissionMode"] if self.mode == "bypassPermissions" else []
        return [command.field for command in self.commands] + bypass

    def gains_over(self, other: "Capabilities") -> set[str]:
        """The tools that only this one has, and each field in which it is less limited."""
        ours, theirs = self.agent, other.agent
        looser = {
            "commands": not {c.words for c in self.commands} <= {c.words for c in other.commands},
            "hooks": len(self.guards) < len(other.guards),
            "permissions": other.denials_beyond(self),
            "permissionMode": host.is_looser(self.mode, than=other.mode),
            "isolation": theirs.isolation and not ours.isolation,
            "maxTurns": (ours.maxTurns or inf) > (theirs.maxTurns or inf),
        }
        had = set(other.tools)
        tools = {tool for tool in self.tools if had.isdisjoint(covering(tool))}
        return tools | {field for field, is_looser in looser.items() if is_looser}


def choose_model(
    own: str | None, *, main: str, per_call: str | None, env: Mapping[str, str]
) -> tuple[str, str]:
    """The model, and what decided it."""
    name, force = host.MODEL_VARIABLE, host.MODEL_FORCE_VARIABLE
    steps = [(per_call, "the call"), (own, "the agent's `model`"), (env.get(name), name)]
    if env.get(force, "").strip().lower() in host.TRUE_WORDS:
        steps = [(env.get(name), f"{name}, forced by {force}")]
    model, step = next(((m, step) for m, step in steps if m), (main, "the main model"))
    return main if model == "inherit" else model, step
