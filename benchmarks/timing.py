"""Timing rivals in turns, in this process or as commands."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent


def race(jobs, seconds=4):
    """The median of each job, in ms. They take turns, so that noise falls on all alike."""
    times = {name: [] for name in jobs}
    deadline, rounds = time.monotonic() + seconds, 0
    while rounds < 3 or (time.monotonic() < deadline and rounds < 200):
        rounds += 1
        for name, job in jobs.items():
            prepare, work = job if isinstance(job, tuple) else (None, job)
            if times[name] and times[name][0] > 5000:
                continue
            if prepare:
                prepare()
            began = time.perf_counter()
            work()
            times[name].append((time.perf_counter() - began) * 1000)
    return {name: statistics.median(each) for name, each in times.items()}


def process(*command, cwd=None):
    def run():
        done = subprocess.run(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        assert done.returncode in (0, 1), done.stderr
        assert b"Traceback" not in done.stderr, done.stderr

    return run


def ours(*arguments):
    return process(BIN / "mdagents", *arguments)


def peak_memory(*arguments):
    """Of one mdagents command, in bytes."""
    program = (
        "import sys, mdagents.cli\nmdagents.cli.execute(sys.argv[1:])\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0], file=sys.stderr)"
    )
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(done.stderr.split()[-1]) * 1024
