"""`mdagents lsp`."""

import gc
from argparse import Namespace
from importlib.util import find_spec

from mdagents import pipeline
from mdagents.cli.console import CommandError
from mdagents.cli.scanning import catalog_of, options_from


def run(arguments: Namespace) -> int:
    if not find_spec("pygls"):
        remedy = "in the clone, run pip install '.[lsp]'"
        raise CommandError(f"the language server needs the extra `mdagents[lsp]`; {remedy}")
    from mdagents.lsp.server import serve

    options = options_from(arguments, nested=True)._replace(scopes=[])
    catalog_of(pipeline.scan(options))  # A wrong `--config` is a fault of the call.
    gc.set_threshold(50_000)  # Unlike the other commands, this one runs for days.
    return serve(options)
