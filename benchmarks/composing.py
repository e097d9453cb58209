"""Agents that each have a base, a variable, denials, `${AGENT_DIR}` and an override."""

import shutil

from timing import ours, peak_memory, race

import mdagents

VALUES = {"tenant": "Acme"}


def commands(folder):
    target, var = folder.parent / ".claude/agents", ("--var", "tenant=Acme")
    calls = {
        "`validate`": ("validate", folder),
        "`export --var`": ("export", folder, *var),
        "`export --to`": ("export", folder, *var, "--to", target),
        "`export --check`": ("export", folder, *var, "--to", target, "--check"),
    }
    jobs = {name: ours(*call) for name, call in calls.items()}
    jobs["`export --to`"] = (
        lambda: shutil.rmtree(target, ignore_errors=True),
        jobs["`export --to`"],
    )
    times = {f"{name}, ms": ms for name, ms in race(jobs).items()}
    base = peak_memory("validate", folder / "_house.md")
    return times | {f"{n}, MiB": (peak_memory(*call) - base) / 2**20 for n, call in calls.items()}


def views(folder):
    catalog = mdagents.scan(folder)

    def cheaper(agent):
        return agent.replace(model="haiku")

    with mdagents.watch(folder) as live:
        times = race(
            {
                "`load_agents()`": lambda: mdagents.load_agents(folder, variables=VALUES),
                "`catalog.derive(variables=)`": lambda: catalog.derive(variables=VALUES),
                "`live.derive(variables=)`": lambda: live.derive(variables=VALUES),
                "`catalog.derive()`, and each agent replaced": lambda: catalog.derive(
                    variables=VALUES, transform=cheaper
                ),
            }
        )
    load = times["`load_agents()`"]
    return {name: f"{ms:.2f} ({ms / load:.0%})" for name, ms in times.items()}
