"""Deciding what may be handed to Claude Code, and telling the user about the rest."""

import logging
from collections.abc import Collection, Iterable
from operator import attrgetter

from mdagents import folders
from mdagents.definitions import Definition, same_scope
from mdagents.model import Agent, shown
from mdagents.model.findings import Finding, InvalidAgentsError, grouped, in_order, summary, times
from mdagents.ranking import Scan
from mdagents.references import with_denials_checked, with_deny_rules_checked
from mdagents.rules.registry import HANDOVER, Handover

Servers = Collection[str] | None
logger = logging.getLogger("mdagents")
_LOGGED_IN_FULL = 30
_FEW = 3
_NO_AGENTS = "no agents found; searched %s"


def _level(finding: Finding) -> int:
    return logging.ERROR if finding.severity == "error" else logging.WARNING


def _log_first_few(findings: list[Finding]) -> None:
    """Of one rule. Only these few are placed in their files, which is the slow part."""
    groups = grouped(findings, least=2)
    for first, *same in groups[:_FEW]:
        count = f"\n  {times([first, *same])}" if same else ""
        logger.log(_level(first), "%s%s", summary([first]), count)
    if rest := [finding for group in groups[_FEW:] for finding in group]:
        more = f"{rest[0].rule} occurs another {times(rest)}; `mdagents validate` shows each"
        logger.log(_level(rest[0]), "%s", more)


def log(findings: Iterable[Finding]) -> None:
    wanted = (f for f in findings if f.severity != "note" and logger.isEnabledFor(_level(f)))
    in_files = sorted(wanted, key=attrgetter("file"))
    is_short = len(in_files) <= _LOGGED_IN_FULL
    for group in grouped([each for each in in_files if is_short or each.blocking], least=2):
        logger.log(_level(group[0]), "%s", summary(group))
    by_rule: dict[str, list[Finding]] = {}
    for finding in () if is_short else in_files:
        if not finding.blocking:
            by_rule.setdefault(finding.rule, []).append(finding)
    for of_one_rule in by_rule.values():
        _log_first_few(of_one_rule)


def checked_for_handover(
    definition: Definition, servers: Servers = None, *, needs_values: bool = True
) -> Definition:
    """With the findings of trust and variables, and about the parent's MCP `servers` if known."""
    if (agent := definition.agent) is None or definition.disabled:
        return definition
    handover = Handover(agent, folders.is_trusted, servers, needs_values)
    return definition.with_findings(HANDOVER.run(handover, definition.entry))


def with_holders_checked(scan: Scan, servers: Servers = None, *, needs_values: bool = True) -> Scan:
    """Only the definition that holds a name is handed over, so only that one is judged."""
    if servers is None:  # Or else the options are known, and it was checked against those.
        scan = with_deny_rules_checked(with_denials_checked(scan))
    ranking = dict(scan.ranking)
    for name, rivals in scan.ranking.items():
        holder = checked_for_handover(rivals[0], servers, needs_values=needs_values)
        if holder is not rivals[0]:
            ranking[name] = [holder, *rivals[1:]]
    return scan._replace(ranking=ranking)


def obstacles(scan: Scan, names: Iterable[str]) -> list[Finding]:
    """The blocking findings that keep these names from loading, and those that have no name."""
    findings = list(scan.inventory.findings)
    for holder, *others in (scan.ranking[name] for name in names):
        if holder.disabled:
            continue
        findings += holder.findings
        if holder.blocked and holder.entry.source.settings.on_collision == "error":
            findings += [f for d in others if same_scope(d.entry, holder.entry) for f in d.findings]
    return [finding for finding in findings if finding.blocking]


def admit(
    scan: Scan,
    servers: Servers = None,
    told: set[object] | None = None,
    *,
    needs_values: bool = True,
) -> Scan:
    """The scan as it may be handed over. Raises or logs what is wrong, as `on_error` says.

    What is in `told` is not logged again, and what is logged is added to it.
    """
    scan = with_holders_checked(scan, servers, needs_values=needs_values)
    options, discovery = scan.inventory.options, scan.inventory.discovery
    # Broken settings may hold a policy, so nothing can go on without them.
    strict = options.on_error == "raise" or discovery.settings.broken
    if strict and (found := obstacles(scan, scan.ranking)):
        raise InvalidAgentsError(in_order(found))
    log(finding for finding in scan.findings if not told or finding not in told)
    if not scan.ranking and _NO_AGENTS not in (told or ()):
        searched = ", ".join(map(shown, discovery.searched)) or "no folder"
        logger.warning(_NO_AGENTS, searched)
    if told is not None:
        told.update(scan.findings, [] if scan.ranking else [_NO_AGENTS])
    return scan


def stand_in(holder: Definition) -> Agent:
    """Keeps Claude Code from filling a broken or disabled agent's place with something else."""
    reason = "Its definition has errors; `mdagents validate` shows them."
    if holder.disabled:
        reason = "It has been switched off."
    name, origin = holder.entry.name, holder.entry.origin
    description = f"Disabled: do not use this agent. {reason}"
    prompt = f"You are disabled. Do nothing, and answer only this: {reason}"
    return Agent(name=name, description=description, prompt=prompt, tools=[], origin=origin)
