"""Where things are on this machine: the standard folders, repositories, and what is trusted."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from platformdirs.api import PlatformDirsABC
from platformdirs.unix import Unix

from mdagents.model import LimitError, host
from mdagents.parsing import disk


def _known(folder: str) -> Path | None:
    """For a user with no home folder, `~` stays as it is."""
    return None if folder.startswith("~") else Path(os.path.abspath(folder))


def home() -> Path | None:
    return _known(os.path.expanduser("~"))


def _app_folder(app: str, kind: Literal["data", "config"], platform: str) -> Path | None:
    if platform == "win32" and (local := os.environ.get("LOCALAPPDATA")):
        return Path(local, app)
    # macOS follows the XDG rules here, as command-line tools do.
    folders: PlatformDirsABC = Unix(app, appauthor=False)
    if platform == "win32":
        from platformdirs.windows import Windows

        folders = Windows(app, appauthor=False)
    with suppress(RuntimeError):  # No home folder.
        return _known(folders.user_data_dir if kind == "data" else folders.user_config_dir)
    return None


def data_folder(app: str, platform: str = sys.platform) -> Path | None:
    return (folder := _app_folder(app, "data", platform)) and folder / "subagents"


def settings_folder(platform: str = sys.platform) -> Path | None:
    return _app_folder("mdagents", "config", platform)


def managed_folder(platform: str = sys.platform) -> Path:
    folder = host.MANAGED_FOLDERS.get(platform, host.MANAGED_FOLDERS["linux"])
    return Path(folder, ".claude", "agents")


def claude_folder() -> Path | None:
    return _known(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))


def user_folder() -> Path | None:
    return (folder := claude_folder()) and folder / "agents"


def repository_root(folder: Path) -> Path | None:
    return next((up for up in (folder, *folder.parents) if os.path.lexists(up / ".git")), None)


def _pointer(file: Path) -> Path:
    target = os.fsdecode(disk.read_bytes(str(file))).removeprefix("gitdir:").strip()
    return Path(os.path.realpath(file.parent / target))


def main_checkout(root: Path) -> Path:
    """The checkout that this one is a linked worktree of, or else itself."""
    with suppress(OSError, ValueError, LimitError):
        own = _pointer(root / ".git")
        common = _pointer(own / "commondir")
        # Anyone can write a `.git` file. It counts only if the repository points back at it.
        if own.parent == common / "worktrees" and _pointer(own / "gitdir") == root / ".git":
            return common.parent if common.name == ".git" else root
    return root


def project_folders(cwd: Path) -> list[Path]:
    """The folders whose `.claude/agents` count from `cwd`, nearest first."""
    root, stop = repository_root(cwd), (own := home()) and Path(os.path.realpath(own))
    folders = []
    for folder in (cwd, *cwd.parents):
        if folder == stop:
            break
        folders.append(folder)
        if folder == root:
            if not os.path.lexists(root / ".claude/agents") and main_checkout(root) != root:
                folders.append(main_checkout(root))
            break
    return folders


def trust_key(project: Path) -> str:
    """What Claude Code files its trust in this project under."""
    project = Path(os.path.realpath(project))
    return (main_checkout(root) if (root := repository_root(project)) else project).as_posix()


def trust_file() -> Path | None:
    folder = _known(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"))
    return folder and folder / ".claude.json"


def is_trusted(key: str) -> bool:
    file = trust_file()
    try:
        projects = json.loads(file.read_bytes())["projects"] if file else {}
        return projects[key]["hasTrustDialogAccepted"] is True
    except (OSError, ValueError, KeyError, TypeError):
        return False
