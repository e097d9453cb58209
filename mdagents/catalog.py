"""The result of a scan."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from mdagents import pipeline
from mdagents.admission import admit, checked_for_handover, obstacles
from mdagents.definitions import Definition
from mdagents.in_process import server_tools
from mdagents.model import Agent, Finding, Origin, Settings, code, in_order
from mdagents.model.findings import summary
from mdagents.model.surroundings import Given
from mdagents.model.variables import Values
from mdagents.ranking import Scan, rank
from mdagents.references import checked_against
from mdagents.views import Transform, View, derived

if TYPE_CHECKING:
    from claude_agent_sdk import ClaudeAgentOptions

    from mdagents.handover import AgentMap

Status = Literal["active", "untrusted", "unfilled", "shadowed", "disabled", "broken"]


class _BrokenAgentError(KeyError):
    def __str__(self) -> str:
        name, reasons = self.args
        return f"the agent {code(name)} cannot be loaded\n{reasons}"


class Catalog(Mapping[str, Agent]):
    """The agents that loaded, by name and sorted, with everything found on the way.

    Each lookup gives a copy of the agent, so changing it reaches nobody else.
    """

    def __init__(
        self, scan: Scan, *, is_logged: bool = False, derived_from: tuple[Scan, View] | None = None
    ) -> None:
        self.scan, self._is_logged = scan, is_logged
        self._derived_from = derived_from or (scan, View({}))
        self.inventory, self.ranking = scan
        holders = ((name, rivals[0].valid_agent) for name, rivals in scan.ranking.items())
        self.shared_agents = {name: agent for name, agent in holders if agent}

    def __getitem__(self, name: str) -> Agent:
        if name in self.ranking and name not in self:
            if self.ranking[name][0].disabled:
                raise _BrokenAgentError(name, "it has been switched off")
            reasons = (summary([finding]) for finding in in_order(obstacles(self.scan, [name])))
            raise _BrokenAgentError(name, "\n".join(reasons))
        agent = self.shared_agents[name].unshared()
        shadows = tuple(each.entry.origin for each in self.ranking[name][1:])
        return agent.model_copy(update={"shadows": shadows}) if shadows else agent

    def __iter__(self) -> Iterator[str]:
        return iter(self.shared_agents)

    def __contains__(self, name: object) -> bool:
        return name in self.shared_agents

    def __len__(self) -> int:
        return len(self.shared_agents)

    def __repr__(self) -> str:
        return f"<Catalog of {len(self)} agents, {len(self.findings)} findings>"

    def status(self, definition: Definition) -> Status:
        """What becomes of `definition`, which is one of those in `ranking`."""
        if definition.disabled:
            return "disabled"
        if definition.blocked:
            return "broken"
        if definition is not self.ranking[definition.entry.name][0]:
            return "shadowed"
        if checked_for_handover(definition, needs_values=False).blocked:
            return "untrusted"
        return "unfilled" if definition.agent and definition.agent.variables else "active"

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Sorted by file and position."""
        return in_order(self.scan.findings)

    @property
    def broken(self) -> dict[str, Origin]:
        """The names that a broken definition holds."""
        return {
            name: rivals[0].entry.origin
            for name, rivals in self.ranking.items()
            if name not in self and not rivals[0].disabled
        }

    @property
    def documentation(self) -> list[Path]:
        """The files that were taken for documentation, and the named paths that hold no agents."""
        passed_over = [*self.inventory.documentation, *self.inventory.discovery.foreign]
        return [Path(file) for file in dict.fromkeys(passed_over)]

    @property
    def searched(self) -> list[Path]:
        """Where agents were looked for, highest precedence first."""
        return [Path(place) for place in self.inventory.discovery.searched]

    @property
    def settings(self) -> Settings:
        """The settings in force."""
        return self.inventory.discovery.settings

    @cached_property
    def _told(self) -> set[object]:
        return set(self.scan.findings) if self._is_logged else set()

    def derive(
        self, *, variables: Values | None = None, transform: Transform | None = None
    ) -> "Catalog":
        """A view of these agents, checked as they are. No file is read, and this one is unchanged.

        Args:
            variables: Values on top of those that this catalog has.
            transform: Given each agent with its variables filled in, it returns the agent to use,
                as `agent.replace(...)` makes one, or `None` to leave it out.
        """
        scan, view = self._derived_from
        view = view.then(variables, transform)
        catalog = Catalog(derived(scan, view), derived_from=(scan, view))
        catalog._told.update(self._told)
        return catalog

    @property
    def agents(self) -> "AgentMap":
        """What `load_agents()` gives, for `ClaudeAgentOptions(agents=...)`. Yours to change."""
        from mdagents.handover import agent_map

        return agent_map(pipeline.agents_to_serve(self.admitted().scan))

    def admitted(self) -> "Catalog":
        """With only what may be handed to Claude Code. Raises or logs as `on_error` says."""
        scan = admit(self.scan, told=self._told)
        return Catalog(scan, is_logged=True, derived_from=self._derived_from)

    def options(self, **keywords: Any) -> "ClaudeAgentOptions":
        """The SDK's options, with these agents added. Broken ones follow `on_error`.

        Args:
            **keywords: Those of `ClaudeAgentOptions`. Any `agents` are checked as definitions from
                code. The skills, servers, scripts and agents that are named must be there under
                these options, or a warning is logged.
        """
        from mdagents.handover import options_with

        scan = self.scan
        if from_code := keywords.pop("agents", None):
            scan = rank(pipeline.composed(self.inventory, from_code))
        given = Given(keywords, server_tools(keywords.get("mcp_servers")))
        scan, around = checked_against(scan, given)
        admitted = admit(scan, around.servers, self._told)
        return options_with(pipeline.agents_to_serve(admitted), keywords)
