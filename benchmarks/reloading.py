"""Live reload: from a save to the new map, the cost of idling, and what 5,000 reloads leave."""

import gc
import os
import queue
import statistics
import time
from pathlib import Path

import mdagents


def _resources():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    megabytes = pages * os.sysconf("SC_PAGE_SIZE") / 2**20
    threads, descriptors = len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd"))
    return f"{megabytes:.1f} MiB, {threads} threads, {descriptors} descriptors"


def measure(folder: Path, saves: int, idle_seconds: float) -> dict[str, str]:
    arrivals, file = queue.Queue(), folder / "edited.md"

    def save(number):
        began = time.perf_counter()
        file.write_text(f"---\nname: edited\ndescription: Edited.\n---\nVersion {number}.\n")
        return began

    def on_change(change):
        if change.changed:
            arrivals.put(time.perf_counter())

    save(-1)
    with mdagents.watch(folder, on_change=on_change, on_error="skip"):
        time.sleep(0.5)
        delays, early = [], ""
        for number in range(saves):
            began = save(number)
            delays.append(arrivals.get(timeout=60) - began)
            time.sleep(0.03 + number % 10 / 1000 if saves < 1000 else 0)
            early = _resources() if number == saves // 10 else early
        late, cpu = _resources(), time.process_time()
        time.sleep(idle_seconds)
        idle = (time.process_time() - cpu) / idle_seconds
    file.unlink()
    return {
        "save to new map": f"{statistics.median(delays) * 1000:.0f} ms",
        "idle CPU": f"{idle:.2%}",
        f"after {saves // 10:,} reloads": early,
        f"after {saves:,} reloads": late,
    }
