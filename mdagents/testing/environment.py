"""The environment that keeps Claude Code away from the caller's keys, endpoints and home."""

import os
from pathlib import Path

# What programs need in order to start. Git's own cannot be blanked: it takes "" for a path.
_KEPT = frozenset(
    """
    PATH SHELL USER LOGNAME LANG LANGUAGE TZ TMPDIR TEMP TMP LD_LIBRARY_PATH VIRTUAL_ENV PYTHONPATH
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT PROGRAMFILES CLAUDE_CODE_GIT_BASH_PATH
    GIT_DIR GIT_COMMON_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_EXEC_PATH
    """.split()
)
# Left blank, these would mean the current folder.
_FOLDERS = {
    "CLAUDE_CONFIG_DIR": ".claude",
    "USERPROFILE": "",
    "APPDATA": ".config",
    "LOCALAPPDATA": ".local/share",
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}


def sealed(url: str, home: Path) -> dict[str, str]:
    """The SDK adds this to `os.environ` and can take nothing away, so the rest is made blank."""
    inherited = [name for name in os.environ.copy() if name not in _KEPT and name[:3] != "LC_"]
    return {
        **{name: str(home / _FOLDERS[name]) if name in _FOLDERS else "" for name in inherited},
        "HOME": str(home),
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "not-a-key",
        # No settings file can then name another endpoint, provider or key, nor a model in `env`.
        "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "ENABLE_TOOL_SEARCH": "false",  # Or a request lists only the tools not deferred.
    }
