"""An editor's open files, laid over the disk, so that every stage sees them as if saved."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from mdagents.model import LimitError

_FILES: ContextVar[Mapping[str, bytes] | None] = ContextVar("unsaved", default=None)


@contextmanager
def laid_over(by_real_path: Mapping[str, bytes]) -> Iterator[None]:
    """Only this thread or task sees them."""
    token = _FILES.set(by_real_path)
    try:
        yield
    finally:
        _FILES.reset(token)


def files() -> Mapping[str, bytes]:
    return _FILES.get() or {}


def bytes_of(path: str, limit: int) -> bytes | None:
    if not (laid := _FILES.get()):
        return None
    data = laid.get(path if path in laid else os.path.realpath(path))
    if data and len(data) > limit:
        raise LimitError(f"{limit // 2**20} MiB in one file")
    return data


def makes(path: str) -> bool:
    """Whether saving would leave a file or folder here."""
    if not (laid := _FILES.get()):
        return False
    real = os.path.realpath(path)
    return any(each == real or each.startswith(real + os.sep) for each in laid)


def is_folder(path: str) -> bool:
    """Now, or once the files are saved."""
    return os.path.isdir(path) or (makes(path) and os.path.realpath(path) not in files())


def new_markdown(folders: Collection[str]) -> Iterator[tuple[str, str]]:
    """The path and the real path of each file that saving would add to a walk of these folders."""
    new = [real for real in files() if real.endswith(".md") and not os.path.lexists(real)]
    listed = {os.path.realpath(folder): folder for folder in folders} if new else {}
    for real in new:
        above = os.path.dirname(real)
        # A new hidden folder, such as `.claude`, is left to the walk that starts in it.
        while not (above in listed or os.path.lexists(above) or os.path.basename(above)[:1] in "."):
            above = os.path.dirname(above)
        if above in listed:
            yield os.path.join(listed[above], os.path.relpath(real, above)), real
