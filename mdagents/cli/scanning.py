"""From a command's flags to a catalog, or to one agent in it."""

from argparse import Namespace
from typing import cast

from mdagents import pipeline
from mdagents.admission import obstacles
from mdagents.catalog import Catalog
from mdagents.cli.console import CommandError
from mdagents.model import Agent, code, counted, listed, shown
from mdagents.model.findings import in_order, summary
from mdagents.model.spelling import similar
from mdagents.options import Options, ScanOptions
from mdagents.ranking import Scan
from mdagents.references import with_denials_checked
from mdagents.settings.layers import INLINE
from mdagents.settings.table import ignore_remedies


def _variable(flag: str) -> tuple[str, str]:
    name, equals, value = flag.partition("=")
    if not (name and equals):
        raise CommandError(f"--var takes NAME=VALUE, not {code(flag)}")
    return name, value


def options_from(arguments: Namespace, *, nested: bool = False) -> Options:
    given = {k: v for k, v in vars(arguments).items() if k in ScanOptions.__annotations__}
    given["variables"] = dict(map(_variable, given.get("variables") or ()))
    try:
        options = Options.of(getattr(arguments, "paths", None) or (), cast(ScanOptions, given))
    except (ValueError, FileNotFoundError) as error:
        raise CommandError(str(error)) from None
    ignore = tuple(
        rule for each in getattr(arguments, "ignore", None) or () for rule in each.split(",")
    )
    for remedy in ignore_remedies(ignore):
        raise CommandError(f"--ignore: {remedy}")
    return options._replace(nested=nested, ignore=ignore)


def catalog_of(scan: Scan) -> Catalog:
    """A missing path or a wrong inline setting is a fault of the call, not of a file."""
    for finding in scan.inventory.findings:
        if finding.rule == "missing-path":
            raise CommandError(f"{shown(finding.file)}: {finding.message}")
        if finding.file == INLINE and finding.blocking:
            raise CommandError(f"--config: {finding.message}; {finding.help}")
    return Catalog(with_denials_checked(scan))


def catalog_from(arguments: Namespace, *, nested: bool = False) -> Catalog:
    return catalog_of(pipeline.scan(options_from(arguments, nested=nested)))


def nothing_found(catalog: Catalog) -> str:
    places = "".join(f"\n  {shown(place)}" for place in catalog.searched)
    skipped = counted(len(catalog.documentation), "file")
    documentation = f"\n{skipped} taken for documentation" if catalog.documentation else ""
    return f"no agent file found in:{places}{documentation}\n`mdagents new NAME` writes one"


def agent_from(arguments: Namespace) -> Agent:
    """The agent that the command names. Only faults that concern it count."""
    catalog, name = catalog_from(arguments), arguments.name
    if name in catalog:
        return catalog[name]
    if name in catalog.ranking and catalog.ranking[name][0].disabled:
        raise CommandError(f"{code(name)} is switched off in the settings", status=1)
    if faults := in_order(obstacles(catalog.scan, catalog.ranking.keys() & {name})):
        details = "\n".join(summary([fault]) for fault in faults)
        raise CommandError(f"{code(name)} cannot be loaded\n{details}", status=1)
    near = similar(name, catalog)
    hint = f"did you mean {listed(near, 'or')}?" if near else "`mdagents list` shows them all"
    raise CommandError(f"there is no agent {code(name)}; {hint}")
