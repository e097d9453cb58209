"""The `mdagents` command. Each subcommand is a module with a `run`, imported only when called."""

import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper

from mdagents.cli.arguments import parser
from mdagents.cli.console import CommandError, complain


def execute(argv: list[str]) -> int:
    """0: fine. 1: findings. 2: a wrong call, a missing path, or nothing to work on."""
    arguments = parser(argv).parse_args(argv or ["--help"])
    try:
        status: int = import_module(f"mdagents.cli.commands.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except CommandError as error:
        complain(str(error))
        return error.status
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Or Python would complain once more, when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        complain(f"{error.filename or 'the output cannot be written'}: {error.strerror or error}")
        return 2
    return status


def _use_utf8_in_pipes() -> None:
    """Windows would use its own code page there, and turn each `\\n` of a patch into `\\r\\n`."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            if not stream.isatty() and "PYTHONIOENCODING" not in os.environ:
                encoding = "utf-8-sig" if stream is sys.stdin else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")


def main() -> None:
    if sys.stdout is None:
        sys.exit("mdagents: the output cannot be written: it is closed")
    # Nearly everything that a command makes lives until it ends, so collecting is wasted time.
    gc.set_threshold(1_000_000)
    _use_utf8_in_pipes()
    status = execute(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
