"""A stand-in for an agent's worktree. Claude Code's own would be made inside the repository."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mdagents import folders
from mdagents.model import printable, shown
from mdagents.model.result import SubagentError


@contextmanager
def temporary_checkout(cwd: Path, environment: dict[str, str]) -> Iterator[str]:
    """A clone of the repository around `cwd`, at its current commit."""
    if (root := folders.repository_root(cwd)) is None:
        raise SubagentError(f"`isolation: worktree` needs a git repository at {shown(str(cwd))}")
    # Inside a git hook, `GIT_INDEX_FILE` and its like name the files of the user's own checkout.
    env = {k: v for k, v in {**os.environ, **environment}.items() if v and k[:4] != "GIT_"}
    with TemporaryDirectory(prefix="mdagents-", ignore_cleanup_errors=True) as folder:
        clone = os.path.realpath(folder)
        try:
            for words in (["clone", "-q", "--shared", str(root), "."], ["rev-parse", "HEAD"]):
                subprocess.run(["git", *words], cwd=clone, env=env, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            said = getattr(error, "stderr", b"").decode(errors="replace") or str(error)
            raise SubagentError(
                "`isolation: worktree` needs git and a repository with a commit: "
                + printable(said.partition("\n")[0])
            ) from None
        yield clone
