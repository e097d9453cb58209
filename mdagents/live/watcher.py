"""`watch()`: a map of agents that is always whole and current."""

import asyncio
import inspect
import os
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple, Self, Unpack

from mdagents.admission import admit, log, logger, with_holders_checked
from mdagents.catalog import Catalog
from mdagents.handover import AgentMap
from mdagents.live.changes import Change, between
from mdagents.live.last_good import looks_unfinished, with_last_good
from mdagents.live.rescanning import Rescanner
from mdagents.live.view import LiveView, Watched
from mdagents.model.variables import Values
from mdagents.options import Options, ScanOptions, StrPath, absolute, describes_options
from mdagents.ranking import Inventory, rank
from mdagents.views import Transform

# A change that loses something is served only once the files have been still for this long.
_SETTLING_SECONDS = 0.1
_SETTLING_ROUNDS = 10


class _Snapshot(NamedTuple):
    catalog: Catalog
    # Done when there is a newer snapshot, or will be none. Threads and event loops can both wait.
    outdated: Future[None]


def _snapshot(catalog: Catalog) -> _Snapshot:
    outdated: Future[None] = Future()
    outdated.set_running_or_notify_cancel()  # So that one waiter giving up cancels no other.
    return _Snapshot(catalog, outdated)


class LiveAgents:
    """What `watch()` gives. It follows the files for as long as its `with` block lasts."""

    def __init__(
        self, options: Options, cwd: Path, on_change: Callable[[Change], object] | None
    ) -> None:
        self._rescanner = Rescanner(options, cwd)
        self._snapshot = _snapshot(
            Catalog(admit(rank(self._rescanner.inventory), needs_values=False), is_logged=True)
        )
        self._delivered = self._snapshot.catalog
        self._watching_process: int | None = None
        self._on_change = on_change
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="mdagents-watch", daemon=True)
        self._watched = Watched(lambda: self.catalog)
        self.view = LiveView(self._watched)

    @property
    def agents(self) -> AgentMap:
        """What `load_agents()` would give now. It is a new copy each time, and yours to change."""
        return self.view.agents

    @property
    def catalog(self) -> Catalog:
        """What `scan()` would give, with the last good definition for each broken file."""
        return self._current().catalog

    def derive(
        self, *, variables: Values | None = None, transform: Transform | None = None
    ) -> LiveView:
        """A view that follows the files too, and reads none itself. Make as many as you like.

        Args:
            variables: Values on top of those given to `watch()`.
            transform: As for `Catalog.derive`. It runs again after each change of the files.
        """
        return self.view.derive(variables=variables, transform=transform)

    def _is_forked(self) -> bool:
        return self._watching_process not in (None, os.getpid())

    def _current(self) -> _Snapshot:
        if self._is_forked() and not self._stop.is_set():
            raise RuntimeError(
                "this watch() began before the process forked, and its thread stayed in the "
                "parent; call watch() in the child"
            )
        return self._snapshot

    def __enter__(self) -> Self:
        self._watching_process = os.getpid()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        if self._thread is not threading.current_thread():
            self._thread.join()

    async def __aenter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        return self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        self._stop.set()
        # A callback may be waiting for this very loop.
        while not (self._is_forked() or self._snapshot.outdated.done()):
            await asyncio.wrap_future(self._snapshot.outdated)
        self.__exit__()

    def __iter__(self) -> "_Changes":
        if self._thread.ident is None:
            raise RuntimeError("nothing is watched outside `with watch(...) as live:`")
        return _Changes(self)

    __aiter__ = __iter__

    def _follow(self) -> None:
        try:
            while not self._stop.is_set():
                try:
                    for touched in self._rescanner.wakings(self._stop):
                        self._publish(self._settled(self._after(touched)))
                        self._rescanner.keep_settings()
                except Exception:
                    logger.exception("reloading failed; the last good agents stay")
                    self._stop.wait(1)
        finally:
            self._stop.set()
            self._snapshot.outdated.set_result(None)

    def _after(self, touched: set[str]) -> Catalog:
        if scan := self._rescanner.look_at_edits(self.catalog.scan, touched):
            return Catalog(scan, is_logged=True)
        return self._catalog_of(self._rescanner.look(touched))

    def _catalog_of(self, inventory: Inventory) -> Catalog:
        last = self.catalog
        incumbents = {agent.origin.file for agent in last.shared_agents.values()}
        scan = rank(with_last_good(inventory, last.inventory), incumbents)
        scan = with_holders_checked(scan, needs_values=False)
        now, was = scan.inventory, last.inventory
        unchanged = (scan.ranking, now.findings, now.files) == (
            last.ranking,
            was.findings,
            was.files,
        )
        return (
            last
            if unchanged and now.discovery.settings == last.settings
            else Catalog(scan, is_logged=True)
        )

    def _settled(self, catalog: Catalog) -> Catalog:
        for _ in range(_SETTLING_ROUNDS):
            if catalog is self.catalog or not looks_unfinished(self.catalog, catalog):
                break
            self._stop.wait(_SETTLING_SECONDS)
            before, catalog = catalog, self._catalog_of(self._rescanner.look())
            if self._stop.is_set() or not between(before, catalog):
                break
        return catalog

    def _publish(self, catalog: Catalog) -> None:
        last = self._snapshot
        if catalog is last.catalog or self._stop.is_set():
            return
        self._snapshot = _snapshot(catalog)
        self._watched.update_views()
        last.outdated.set_result(None)
        change = between(last.catalog, catalog)
        log(change.findings)
        if change and self._on_change:
            self._notify(self._on_change, change)

    def _notify(self, callback: Callable[[Change], object], change: Change) -> None:
        async def awaited(outcome: Awaitable[object]) -> None:
            try:
                await outcome
            except Exception:
                logger.exception("the on_change callback failed")

        try:
            outcome = callback(change)
            if inspect.iscoroutine(outcome) and self._loop:
                asyncio.run_coroutine_threadsafe(awaited(outcome), self._loop)
            elif inspect.iscoroutine(outcome):
                asyncio.run(outcome)
        # On this thread even SystemExit would end only the watching.
        except BaseException:
            logger.exception("the on_change callback failed")


class _Changes:
    """Each step is all that changed since the step before, so a slow reader costs no memory."""

    def __init__(self, live: LiveAgents) -> None:
        self._live, self._seen = live, live._delivered

    def _take(self) -> Change | Future[None] | None:
        """A change, or what to wait on for one, or `None` if the watching is over."""
        live = self._live
        snapshot = live._current()
        change = between(self._seen, snapshot.catalog)
        self._seen = live._delivered = snapshot.catalog
        return change or (None if live._stop.is_set() else snapshot.outdated)

    def __iter__(self) -> Self:
        return self

    __aiter__ = __iter__

    def __next__(self) -> Change:
        while isinstance(step := self._take(), Future):
            step.result()
        if step is None:
            raise StopIteration
        return step

    async def __anext__(self) -> Change:
        while isinstance(step := self._take(), Future):
            await asyncio.wrap_future(step)
        if step is None:
            raise StopAsyncIteration
        return step


@describes_options
def watch(
    *paths: StrPath,
    on_change: Callable[[Change], object] | None = None,
    **options: Unpack[ScanOptions],
) -> LiveAgents:
    """Load agents as `load_agents()` does, and keep them current inside a `with` block.

    Args:
        on_change: Called with each `Change`, on the watching thread. A coroutine function runs on
            the event loop of `async with`.
    """
    return LiveAgents(Options.of(paths, options), absolute(options.get("cwd") or "."), on_change)


def view_of(agents: Catalog | LiveAgents | LiveView) -> LiveView:
    """Ready to be handed over: a fault has raised or been logged, as `on_error` says."""
    if isinstance(agents, Catalog):
        admitted = agents.admitted()
        fixed = LiveView(Watched(lambda: admitted))
        fixed.is_derived = True
        return fixed
    if not isinstance(agents, LiveAgents | LiveView):
        kind = type(agents).__name__
        raise TypeError(f"the agents are of type {kind}; pass what `scan()` or `watch()` gives")
    view = agents.view if isinstance(agents, LiveAgents) else agents
    view.hand_over()
    return view
