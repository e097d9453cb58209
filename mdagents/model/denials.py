"""`permissions.deny`: Claude Code's permission rules, for one agent."""

from typing import Annotated, Any

from typing_extensions import TypedDict

from mdagents.model.values import Nested


class PermissionRules(TypedDict):
    deny: list[str]


Permissions = Annotated[dict[str, Any], Nested(PermissionRules | None)]
