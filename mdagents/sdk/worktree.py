"""A git worktree for one call, removed afterwards if nothing was done in it."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import anyio
from claude_agent_sdk import ClaudeAgentOptions

from mdagents import places
from mdagents.handover import logger
from mdagents.result import SubagentError
from mdagents.wording import shown


async def _git(folder: Path, *arguments: str) -> bytes | None:
    done = await anyio.run_process(["git", "-C", folder, *arguments], check=False)
    return None if done.returncode else done.stdout


async def _tidy(checkout: Path, name: str) -> None:
    worktree = checkout / ".claude" / "worktrees" / name
    if not worktree.exists():
        return
    await _git(checkout, "worktree", "unlock", str(worktree))
    changes = await _git(worktree, "status", "--porcelain", "--ignored")
    others = [f"--exclude=worktree-{name}", "--branches", "--remotes"]
    commits = await _git(worktree, "rev-list", "-1", "HEAD", "--not", *others)
    if changes == commits == b"":
        await _git(checkout, "worktree", "remove", str(worktree))
        await _git(checkout, "branch", "-D", f"worktree-{name}")
    else:
        logger.warning("the agent's work is in the worktree %s", shown(worktree))


@asynccontextmanager
async def in_worktree(options: ClaudeAgentOptions) -> AsyncIterator[ClaudeAgentOptions]:
    root = places.repository_root(Path(os.path.realpath(options.cwd or ".")))
    if root is None:
        raise SubagentError("`isolation: worktree` needs a git repository with a commit")
    name = f"agent-{uuid4().hex[:12]}"
    try:
        yield replace(options, extra_args={**options.extra_args, "worktree": name})
    finally:
        with anyio.CancelScope(shield=True):
            await _tidy(places.main_checkout(root), name)
