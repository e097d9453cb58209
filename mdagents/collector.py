"""Keeping Python's cycle collector out of a scan."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """A scan makes many objects that all stay alive.

    The collector would go through them again and again, and through every other object of the
    program, which makes the time per file grow with the number of files.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
