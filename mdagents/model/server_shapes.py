"""The shape of `mcpServers`. Claude Code drops the whole agent over one malformed entry."""

from typing import Annotated, Literal, Required

from pydantic import Field, Tag
from typing_extensions import TypedDict

from mdagents.model.values import Text, by_type


class _AnyServer(TypedDict, total=False):
    timeout: Annotated[int, Field(gt=0)]
    alwaysLoad: bool


class LocalServer(_AnyServer, total=False):
    type: Literal["stdio"]
    command: Required[Text]
    args: list[str]
    env: dict[str, str]


class ToolPolicy(TypedDict, total=False):
    name: Required[str]
    permission_policy: Literal["always_allow", "always_ask", "always_deny"]
    org_max_permission: Literal["allow", "ask", "blocked"]


class OAuth(TypedDict, total=False):
    clientId: str
    callbackPort: Annotated[int, Field(gt=0, lt=65536)]
    authServerMetadataUrl: Annotated[str, Field(pattern=r"^https://\S+$")]
    scopes: Text


class RemoteServer(_AnyServer, total=False):
    type: Required[Literal["http", "streamable-http", "sse", "ws"]]
    url: Required[Text]
    headers: dict[str, str]
    headersHelper: str
    oauth: OAuth
    tools: list[ToolPolicy]


def _kind(server: object) -> object:
    if not isinstance(server, dict):
        return None
    kind = server.get("type", "http" if "url" in server else "stdio")
    return "http" if kind in ("streamable-http", "sse", "ws") else kind


_Server = Annotated[
    Annotated[LocalServer, Tag("<stdio>")] | Annotated[RemoteServer, Tag("<http>")],
    by_type(_kind, "needs a `command`, or a `url` and a `type` of `http`, `sse` or `ws`"),
]
_Entry = Annotated[
    Annotated[Text, Tag("<str>")] | Annotated[dict[str, _Server], Tag("<dict>")],
    by_type(lambda entry: type(entry).__name__, "must be a server's name, or `name: {settings}`"),
]

SHAPE = list[_Entry]
_SHAPES = (LocalServer, RemoteServer, OAuth, ToolPolicy)
KEYS = frozenset(key for shape in _SHAPES for key in shape.__annotations__)
