"""The agents of a watcher as they are handed over, with the values and transforms of one view."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakSet

from mdagents.admission import checked_for_handover, log, with_holders_checked
from mdagents.catalog import Catalog
from mdagents.definitions import Definition
from mdagents.handover import AgentMap, agent_map
from mdagents.live.changes import fingerprint, is_same
from mdagents.live.last_good import if_still_allowed
from mdagents.model import Agent, Finding, in_order
from mdagents.model.findings import InvalidAgentsError
from mdagents.model.variables import Values
from mdagents.pipeline import agents_to_serve
from mdagents.ranking import Scan
from mdagents.references import with_denials_checked, with_deny_rules_checked
from mdagents.views import Transform, View, derived


class _Checked(NamedTuple):
    watched: Catalog
    catalog: Catalog
    # What the watcher does not have, and so has not logged.
    findings: list[Finding]
    # By name, an earlier definition of the watcher's that this view still uses.
    kept: dict[str, Definition]


def _in_view(scan: Scan, view: View | None) -> Scan:
    scan = derived(scan, view) if view else scan
    return with_deny_rules_checked(with_denials_checked(scan)) if view and view.transforms else scan


def _last_good(
    name: str, watched: Catalog, view: View | None, last: _Checked
) -> tuple[Definition, Definition] | None:
    """As the watcher had it, and as the view has it, if that passes today's checks."""
    if name not in watched or name not in last.watched or name not in last.catalog:
        return None
    old = last.kept.get(name) or last.watched.ranking[name][0]
    if (kept := if_still_allowed(old, watched.ranking[name][0].entry.source.settings)) is None:
        return None
    alone = Scan(watched.inventory._replace(definitions=[kept]), {name: [kept]})
    seen = with_holders_checked(_in_view(alone, view)).ranking[name][0]
    return (kept, seen) if seen.valid_agent else None


def _checked(watched: Catalog, view: View | None, last: _Checked | None) -> _Checked:
    scan, known = _in_view(watched.scan, view), watched.inventory.findings
    findings = [each for each in scan.inventory.findings if each not in known] if view else []
    ranking, kept = dict(scan.ranking), {}
    for name, (holder, *others) in scan.ranking.items():
        was = watched.ranking.get(name, [None])[0]
        if holder is was and not (holder.agent and holder.agent.variables):
            continue
        holder = checked_for_handover(holder)
        findings += [each for each in holder.findings if not was or each not in was.findings]
        is_broken = holder.blocked and not holder.disabled
        if is_broken and last and (good := _last_good(name, watched, view, last)):
            kept[name], holder = good[0], good[1]._replace(findings=holder.findings)
        ranking[name] = [holder, *others]
    if not (view or findings):
        return _Checked(watched, watched, findings, kept)
    origin = watched.scan, view or View({})
    catalog = Catalog(scan._replace(ranking=ranking), is_logged=True, derived_from=origin)
    return _Checked(watched, catalog, findings, kept)


class Watched:
    """A watcher's current catalog, and the views of it that are still in use."""

    def __init__(self, catalog: Callable[[], Catalog]) -> None:
        self.catalog = catalog
        self._views: WeakSet[LiveView] = WeakSet()
        self._lock = threading.Lock()

    def add(self, view: "LiveView") -> None:
        with self._lock:
            self._views.add(view)

    def update_views(self) -> None:
        """A view that skipped an edit could later fall back on an agent from before it."""
        with self._lock:
            views = list(self._views)
        for view in views:
            with suppress(Exception):  # It is raised again for whoever uses the view.
                view._current()


class LiveView:
    """What `live.derive()` gives. It follows the files for as long as its `watch()` does."""

    def __init__(self, watched: Watched, view: View | None = None) -> None:
        self._watched, self._view, self.is_derived = watched, view, view is not None
        self._lock = threading.RLock()
        self._checked = _checked(watched.catalog(), view, None)
        self._has_missed_a_change = False
        # As with `watch()`, a fault raises at the start, and is logged from then on.
        self._has_started = not any(finding.blocking for finding in self._checked.findings)
        self._served_from: _Checked | None = None
        self._served: dict[str, Agent] = {}
        self._superseded: set[int] = set()
        watched.add(self)

    def _current(self) -> _Checked:
        with self._lock:
            if (watched := self._watched.catalog()) is not self._checked.watched:
                last = None if self._has_missed_a_change else self._checked
                self._has_missed_a_change = True  # Unless the transform returns.
                self._checked = _checked(watched, self._view, last)
                self._has_missed_a_change = False
            return self._checked

    @property
    def catalog(self) -> Catalog:
        """The agents and findings of this view, with the last good definition for a broken one."""
        return self._current().catalog

    @property
    def agents(self) -> AgentMap:
        """What `load_agents()` would give now. It is a new copy each time, and yours to change."""
        return agent_map(self.hand_over())

    def hand_over(self) -> dict[str, Agent]:
        """What `agents` is made from: the same object for as long as no agent changes."""
        with self._lock:
            if (checked := self._current()) is not self._served_from:
                self._serve(checked)
            return self._served

    def _serve(self, checked: _Checked) -> None:
        raises = not self._has_started and checked.watched.inventory.options.on_error == "raise"
        if raises and (blocking := [each for each in checked.findings if each.blocking]):
            raise InvalidAgentsError(in_order(blocking))
        told = self._served_from.findings if self._served_from else ()
        log(finding for finding in checked.findings if finding not in told)
        self._has_started, self._served_from = True, checked
        was, now = self._served, agents_to_serve(checked.catalog.scan)
        if list(was) != list(now) or not all(map(is_same, was.values(), now.values())):
            gone = (name for name, agent in was.items() if now.get(name) is not agent)
            self._superseded.update(fingerprint(name, was[name].export()) for name in gone)
            self._served = now

    def has_served(self, name: str, fields: dict[str, Any]) -> bool:
        """Whether the agent of this name has exactly these fields, or once had them."""
        given, agent = fingerprint(name, fields), self.hand_over().get(name)
        is_current = agent is not None and given == fingerprint(name, agent.export())
        return is_current or given in self._superseded

    def derive(
        self, *, variables: Values | None = None, transform: Transform | None = None
    ) -> "LiveView":
        """A view of this view, as `Catalog.derive` has it."""
        return LiveView(self._watched, (self._view or View({})).then(variables, transform))
