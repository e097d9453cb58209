"""Reading a file's bytes without ever hanging or running out of memory."""

import errno
import os
import stat
from collections.abc import Callable

from mdagents.model import LimitError, limits
from mdagents.parsing import unsaved

ReadBytes = Callable[[str, int], bytes]


def read_bytes(path: str, limit: int = limits.FILE_BYTES) -> bytes:
    if (data := unsaved.bytes_of(path, limit)) is not None:
        return data
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not a regular file")
    if status.st_size > limit:
        raise LimitError(f"{limit // 2**20} MiB in one file")
    with open(path, "rb", buffering=0) as file:
        return file.read()


def decode(data: bytes, errors: str = "strict") -> str:
    """The text, with no byte-order mark and with `\\n` for every line end."""
    text = data.decode("utf-8", errors).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def text_or_nothing(path: str) -> str:
    """For a file that is only glanced at, where failing to read it is no finding."""
    try:
        return decode(read_bytes(path), "replace")
    except (OSError, LimitError):
        return ""
