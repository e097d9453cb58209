"""Live reload: from a save to the new map, the cost of idling, and what 5,000 reloads leave."""

import gc
import os
import queue
import statistics
import time
from contextlib import contextmanager
from pathlib import Path

import mdagents


@contextmanager
def _watched(folder):
    """Gives a function that saves a file, and returns the seconds until the map has it."""
    arrivals, file = queue.Queue(), folder / "edited.md"

    def write(number):
        file.write_text(f"---\nname: edited\ndescription: Edited.\n---\nVersion {number}.\n")

    def save(number):
        began = time.perf_counter()
        write(number)
        return arrivals.get(timeout=60) - began

    def on_change(change):
        if change.changed:
            arrivals.put(time.perf_counter())

    write(-1)
    with mdagents.watch(folder, on_change=on_change, on_error="skip"):
        time.sleep(0.5)
        yield save
    file.unlink()


def promptness(folder: Path) -> dict[str, float]:
    with _watched(folder) as save:
        delays = []
        for number in range(60):
            delays.append(save(number))
            time.sleep(0.03 + number % 10 / 1000)  # Out of step with the watcher's own rhythm.
        cpu = time.process_time()
        time.sleep(20)
        idle = (time.process_time() - cpu) / 20
    return {"save to new map, ms": statistics.median(delays) * 1000, "idle CPU, %": idle * 100}


def _resources():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "memory, MiB": f"{pages * os.sysconf('SC_PAGE_SIZE') / 2**20:.1f}",
        "threads": str(len(os.listdir("/proc/self/task"))),
        "descriptors": str(len(os.listdir("/proc/self/fd"))),
    }


def wear(folder: Path) -> dict[str, dict[str, str]]:
    after = {}
    with _watched(folder) as save:
        for number in range(1, 5001):
            save(number)
            if number in (50, 500, 5000):
                after[f"{number:,} reloads"] = _resources()
    return after
