"""`mdagents export`."""

import json
import logging
from argparse import Namespace
from pathlib import Path

from mdagents.admission import admit, logger
from mdagents.cli import console
from mdagents.cli.console import CommandError
from mdagents.cli.scanning import catalog_from
from mdagents.features.generating.files import NotWritableError
from mdagents.features.generating.folder import carry_out, plan_for
from mdagents.model import counted, shown
from mdagents.model.findings import InvalidAgentsError, grouped, summary
from mdagents.options import absolute
from mdagents.pipeline import agents_to_serve
from mdagents.ranking import Scan


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.complain(record.getMessage())


def _admitted(scan: Scan) -> Scan:
    logger.addHandler(handler := _ToStandardError())
    try:
        return admit(scan)
    except InvalidAgentsError as error:
        details = "\n".join(map(summary, grouped(error.findings, least=2)))
        remedy = "fix these, or leave them out with --on-error skip"
        raise CommandError(f"nothing was exported; {remedy}\n{details}", status=1) from None
    finally:
        logger.removeHandler(handler)


def _as_json(scan: Scan) -> int:
    agents = agents_to_serve(scan)
    console.write("{" if agents else "{}")
    # One at a time, or the whole text would be in memory several times over.
    for number, (name, agent) in enumerate(agents.items(), 1):
        member = json.dumps({name: agent.export()}, indent=2).removeprefix("{\n")
        console.write(member if number == len(agents) else member.removesuffix("\n}") + ",")
    return 0


def _from_real_folder(given: str) -> Path:
    """A shell's `$PWD` may lead here through a link."""
    path, here = absolute(given), Path.cwd().resolve()
    same = (up for up in (path, *path.parents) if up.resolve() == here)
    return here / path.relative_to(top) if (top := next(same, None)) else path


def _as_files(scan: Scan, arguments: Namespace) -> int:
    try:
        plan = plan_for(scan, _from_real_folder(arguments.to))
    except NotWritableError as error:
        raise CommandError(f"nothing was exported: {error}", status=1) from None
    if arguments.check:
        lines = [
            f"{shown(p)} is {'out of date' if p.exists() else 'missing'}" for p in plan.to_write
        ]
        lines += [f"{shown(path)} is left over" for path in plan.to_remove]
        remedy = "to fix that, run the same command without --check"
        console.write(
            "\n".join([*lines, remedy])
            if lines
            else f"{counted(plan.unchanged, 'file')} up to date"
        )
        return int(bool(lines))
    carry_out(plan)
    lines = [f"wrote {shown(path)}" for path in plan.to_write]
    lines += [f"removed {shown(path)}" for path in plan.to_remove]
    console.write("\n".join(lines) or f"{counted(plan.unchanged, 'file')} up to date")
    return 0


def run(arguments: Namespace) -> int:
    if arguments.check and not arguments.to:
        raise CommandError("--check compares a folder, so it needs --to")
    if arguments.to and not arguments.paths:
        raise CommandError(
            "--to needs the sources to be named, as in `export team --to .claude/agents`"
        )
    if arguments.to:  # So that the sources and the project are spelled alike.
        arguments.paths = [_from_real_folder(path) for path in arguments.paths]
    scan = _admitted(catalog_from(arguments).scan)
    return _as_files(scan, arguments) if arguments.to else _as_json(scan)
