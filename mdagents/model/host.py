"""Facts about Claude Code, as data. `tests/host/` holds them to the real binary."""

from typing import Literal, get_args

VERSION = "2.1.358"

TOOLS = frozenset(
    """
    Agent Artifact AskUserQuestion Bash CronCreate CronDelete CronList Edit EndConversation
    EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep ListAgents ListMcpResourcesTool
    LSP Monitor NotebookEdit PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger
    ReportFindings ScheduleWakeup SendMessage SendUserFile ShareOnboardingGuide Skill TaskCreate
    TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers WebFetch
    WebSearch Workflow Write
    """.split()
)
MAIN_THREAD_TOOLS = frozenset(
    """
    AskUserQuestion EndConversation EnterPlanMode ExitPlanMode ScheduleWakeup TaskOutput
    WaitForMcpServers Workflow
    """.split()
)
SUBAGENT_TOOLS = TOOLS - MAIN_THREAD_TOOLS
# An agent in the background does not get these.
FOREGROUND_TOOLS = frozenset(
    """
    CronCreate CronDelete CronList ListAgents ReportFindings TaskCreate TaskGet TaskList TaskUpdate
    """.split()
)
SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
EDITING_TOOLS = ("Edit", "NotebookEdit", "Write")
MEMORY_TOOLS = ("Read", "Write", "Edit")
# A session searches through Bash, and has these only on request. In one that has neither, an
# agent without Bash gets those that it names.
SEARCH_TOOLS = ("Glob", "Grep")
RENAMED_TOOLS = {"Task": "Agent", "KillShell": "TaskStop", "KillBash": "TaskStop"}
# Each with what does its job now.
RETIRED_TOOLS = {"LS": "Glob", "MultiEdit": "Edit", "NotebookRead": "Read", "BashOutput": "Read"}
TOOL_NAMES = TOOLS.union(RENAMED_TOOLS, RETIRED_TOOLS)

MODEL_ALIASES = ("sonnet", "opus", "haiku", "fable", "best", "opusplan")
MODEL_NAMES = frozenset(["inherit", *MODEL_ALIASES, *(f"{name}[1m]" for name in MODEL_ALIASES)])
MODEL_VARIABLE = "CLAUDE_CODE_SUBAGENT_MODEL"
MODEL_FORCE_VARIABLE = "CLAUDE_CODE_SUBAGENT_MODEL_FORCE"

# From the least to the most that can happen without anyone being asked.
PermissionMode = Literal[
    "plan", "dontAsk", "default", "manual", "acceptEdits", "auto", "bypassPermissions"
]
PERMISSION_MODES: tuple[str, ...] = get_args(PermissionMode)
# A parent in one of these keeps it for its subagents, whatever they ask for.
OVERRIDING_MODES = ("acceptEdits", "bypassPermissions")
WRITING_TOOLS = ("Bash", "Edit", "NotebookEdit", "PowerShell", "Write")
EffortLevel = Literal["low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[str, ...] = get_args(EffortLevel)
COLORS = ("red", "blue", "green", "yellow", "purple", "orange", "pink", "cyan")

BUILT_IN_AGENTS = frozenset(
    "general-purpose Explore Plan claude statusline-setup claude-code-guide".split()
)
BUNDLED_SKILLS = frozenset(
    """
    batch claude-api code-review dataviz debug deep-research doctor fewer-permission-prompts init
    loop plugin-authoring run run-skill-generator security-review simplify update-config verify
    workflow-authoring
    """.split()
)
LONGEST_AGENT_NAME = 256

# The events whose `matcher` is compared with a tool's name.
TOOL_EVENTS = tuple(
    "PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied".split()
)
# The events on which a hook's `if` can hold, and the tools whose arguments it can look at.
IF_EVENTS = (*TOOL_EVENTS, "PreSkillShellCommand")
IF_PATTERN_TOOLS = tuple("Bash Monitor PowerShell Read Edit Write NotebookEdit Grep Glob".split())
# A hook can match these as well, though `tools` does not list them.
UNLISTED_TOOLS = ("StructuredOutput", "ReadMcpResourceDirTool")
HOOK_EVENTS = TOOL_EVENTS + tuple(
    """
    PostToolBatch Notification UserPromptSubmit UserPromptExpansion SessionStart SessionEnd Stop
    StopFailure Interrupt SubagentStart SubagentStop PreCompact PostCompact PreModelSwitch
    PostModelSwitch Setup TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult
    ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged FileChanged
    DirectoryAdded MessageDisplay PreSkillShellCommand
    """.split()
)
# The flags with which a main thread runs none of its hooks, each with its variable.
HOOKLESS_MODES = {"bare": "CLAUDE_CODE_SIMPLE", "safe-mode": "CLAUDE_CODE_SAFE_MODE"}
# The values that turn a variable on.
TRUE_WORDS = ("1", "true", "yes", "on")

MANAGED_FOLDERS = {
    "linux": "/etc/claude-code",
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


def is_looser(mode: str, *, than: str) -> bool:
    return PERMISSION_MODES.index(mode) > PERMISSION_MODES.index(than)
