"""The shape of `hooks`. Claude Code drops the whole agent over one malformed hook."""

from typing import TYPE_CHECKING, Annotated, Literal, NotRequired, Required

from pydantic import AfterValidator, Field, JsonValue, Tag
from pydantic_core import Url
from typing_extensions import TypedDict

from mdagents.model import host
from mdagents.model.values import Text, by_type

if TYPE_CHECKING:
    Event = str
else:
    Event = Literal[host.HOOK_EVENTS]

_OnFailure = Literal["continue", "block"]


def _url(text: str) -> str:
    try:
        Url(text)
    except ValueError:
        raise ValueError("must be a whole URL") from None
    return text


_Seconds = Annotated[int | float, Field(gt=0)]
_AnyHook = TypedDict(
    "_AnyHook", {"if": str, "timeout": _Seconds, "statusMessage": str, "once": bool}, total=False
)
_Detached = TypedDict("_Detached", {"async": bool, "asyncRewake": bool}, total=False)


class CommandHook(_AnyHook, _Detached, total=False):
    type: Required[Literal["command"]]
    command: Required[Text]
    args: list[str]
    shell: Literal["bash", "powershell"]
    onFailure: _OnFailure
    rewakeMessage: Text
    rewakeSummary: Text


class ModelHook(_AnyHook, total=False):
    type: Required[Literal["prompt", "agent"]]
    prompt: Required[Text]
    model: str
    continueOnBlock: bool


class HttpHook(_AnyHook, total=False):
    type: Required[Literal["http"]]
    url: Required[Annotated[str, AfterValidator(_url)]]
    headers: dict[str, str]
    allowedEnvVars: list[str]
    onFailure: _OnFailure


class McpToolHook(_AnyHook, total=False):
    type: Required[Literal["mcp_tool"]]
    server: Required[Text]
    tool: Required[Text]
    input: dict[str, JsonValue]
    onFailure: _OnFailure


def _kind(hook: object) -> object:
    kind = hook.get("type") if isinstance(hook, dict) else None
    return "prompt" if kind == "agent" else kind


_Hook = Annotated[
    Annotated[CommandHook, Tag("<command>")]
    | Annotated[ModelHook, Tag("<prompt>")]
    | Annotated[HttpHook, Tag("<http>")]
    | Annotated[McpToolHook, Tag("<mcp_tool>")],
    by_type(_kind, "needs a `type` of `command`, `prompt`, `agent`, `http` or `mcp_tool`"),
]


class HookGroup(TypedDict):
    matcher: NotRequired[str]
    hooks: list[_Hook]


SHAPE = dict[Event, list[HookGroup]]
_SHAPES = (HookGroup, CommandHook, ModelHook, HttpHook, McpToolHook)
KEYS = frozenset(key for shape in _SHAPES for key in shape.__annotations__)
