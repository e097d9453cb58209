"""A loaded agent: its fields, where it came from, and what it really gets."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import ConfigDict, Field, GetPydanticSchema
from pydantic_core import core_schema

from mdagents.model.capabilities import Capabilities, choose_model, grants
from mdagents.model.denials import rules_of, with_denials
from mdagents.model.fields import HANDED_OVER, Fields
from mdagents.model.hooks import each_hook, runs_in_background
from mdagents.model.settings import Settings
from mdagents.model.tool_lists import flaws
from mdagents.model.wording import listed

REPLACEABLE = ("name", *HANDED_OVER, "permissions", "metadata")


class Origin(NamedTuple):
    """Where a definition is. For one from code, the file is `<agents['name']>`."""

    scope: str
    file: str
    # The project that has to be trusted before this definition may run commands.
    project: str | None = None
    # What it was judged by. A changed copy of the agent is judged by the same.
    settings: Settings = Settings()
    # Of the bases that it extends, in the order of their prompts.
    bases: tuple["Origin", ...] = ()

    @property
    def path(self) -> Path:
        return Path(self.file)

    def __repr__(self) -> str:
        return f"Origin(scope={self.scope!r}, file={self.file!r})"


# pydantic's `InstanceOf` would build a schema of all the settings, at every start.
_AnOrigin = Annotated[
    Origin, GetPydanticSchema(lambda *_: core_schema.is_instance_schema(Origin), lambda *_: {})
]


def _copied(value: Any) -> Any:
    if isinstance(value, list):
        return [item if type(item) is str else _copied(item) for item in value]
    if isinstance(value, dict):
        return {key: _copied(each) for key, each in value.items()}
    return value


class Agent(Fields):
    """A definition that loaded. A field that was left out is `None`."""

    model_config = ConfigDict(defer_build=False)

    prompt: str = Field(repr=False)
    origin: _AnOrigin
    shadows: tuple[_AnOrigin, ...] = ()
    metadata: dict[str, Any] = Field(default_factory=dict, repr=False)

    @property
    def capabilities(self) -> Capabilities:
        return Capabilities(self, self.origin.settings.known_tools)

    def effective_tools(
        self, available: Iterable[str] | None = None, *, known: Collection[str] = ()
    ) -> list[str]:
        """The tools it gets, sorted. Where an MCP server's cannot be known, a pattern is given.

        Args:
            available: The parent's tools. By default, the most that any parent could give.
            known: Further built-in tools, besides those of the `known-tools` setting.
        """
        known = (*known, *self.origin.settings.known_tools)
        considered = grants(self, available, known, as_started=True)
        return [grant.tool for grant in considered if grant.granted]

    def resolve_model(
        self,
        main: str = "inherit",
        *,
        per_call: str | None = None,
        env: Mapping[str, str] = os.environ,
    ) -> str:
        """The model it runs on.

        Args:
            main: The model of the main conversation.
            per_call: The model that the parent asks for when it delegates.
            env: Claude Code's environment, which can set the model of subagents.
        """
        return choose_model(self.model, main=main, per_call=per_call, env=env)[0]

    def replace(self, **fields: Any) -> Self:
        """A copy with these fields, which keeps its origin and needs the same trust.

        Args:
            **fields: Spelled as in a file, and `prompt`. Each replaces the whole field, so
                to add a denial, give the old ones too. `None` leaves a field out.

        Raises:
            ValueError: If a value is not one that the field takes.
        """
        if unknown := sorted(fields.keys() - REPLACEABLE):
            known = listed(REPLACEABLE, most=len(REPLACEABLE))
            raise TypeError(f"{listed(unknown)} cannot be replaced; the fields are {known}")
        # Once the list is split into names, what stood beside a name can no longer be seen.
        tools = fields["tools"] if isinstance(fields.get("tools"), str | list | tuple) else ""
        for _, _, detail in flaws(tools, self.origin.settings.known_tools):
            raise ValueError(f"`tools` may hold nothing but tools: {detail}")
        values = {key: getattr(self, key) for key in self.model_fields_set} | fields
        return self.model_validate({key: _copied(value) for key, value in values.items()})

    def export(self) -> dict[str, Any]:
        """A copy of its fields, as `agents=` takes them. A guard that fails will block its call.

        `permissions.deny` is among the `hooks` there.

        The dict has no origin. Passed to `agents=` it counts as your own code, which is trusted:
        its hooks run even if they came from an untrusted project. Pass the `Agent` to avoid that.

        Raises:
            ValueError: If one of its variables has no value.
        """
        if self.variables:
            missing = [name for name, value in self.variables.items() if value is None]
            names = listed(missing or self.variables)
            raise ValueError(f"{names} must have a usable value first; pass `variables=`")
        values = vars(self)
        fields = {name: _copied(values[name]) for name in HANDED_OVER if values[name] is not None}
        for (event, *_), _, hook in each_hook(fields.get("hooks")):
            # `onFailure` has no effect on a model's hook, or on one in the background.
            if event == "PreToolUse" and "prompt" not in hook and not runs_in_background(hook):
                hook.setdefault("onFailure", "block")
        if rules := rules_of(self.permissions):
            fields["hooks"] = with_denials(fields.get("hooks"), rules)
        return fields

    def unshared(self) -> Self:
        """An equal agent that shares no list or dict with this one."""
        values, keys = vars(self), (*self.model_fields_set, "metadata")
        return self.model_copy(update={key: _copied(values[key]) for key in keys})
