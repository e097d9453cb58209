"""Types for the values of fields. Each takes every spelling that a file may use."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Discriminator, Field, TypeAdapter
from pydantic_core import core_schema

from mdagents.model import host
from mdagents.model.tools import entries_of

# JavaScript's largest exact integer. Claude Code drops an agent that has a larger one.
LARGEST_NUMBER = 2**53 - 1
VARIABLE_NAME = r"[^\W\d][\w-]*"


def _not_blank(text: str) -> str:
    if not text or text.isspace():
        raise ValueError("must not be blank")
    return text


def _names(value: object) -> list[str] | None:
    return None if value is None else entries_of(value)


def _tools(value: object) -> list[str] | None:
    return None if (entries := _names(value)) and entries[0] == "*" else entries


def _model(name: str) -> str | None:
    name = name.strip()
    return name.lower() if name.lower() in host.MODEL_NAMES else name or None


def _number(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 20 else value


def _flag(value: object) -> object:
    return {"true": True, "false": False}.get(value, value) if isinstance(value, str) else value


def _effort(value: object) -> object:
    level = _number(value.lower() if isinstance(value, str) else value)
    is_whole_number = type(level) is int and 0 <= level <= LARGEST_NUMBER
    if level is None or level in host.EFFORTS or is_whole_number:
        return level
    raise ValueError(f"must be {', '.join(host.EFFORTS)} or a whole number")


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _variable(name: str) -> str:
    if not re.fullmatch(VARIABLE_NAME, name):
        raise ValueError("must be a name of letters, digits, `_` and `-`")
    return name


_TextOrList = str | list[str] | None
Text = Annotated[str, AfterValidator(_not_blank)]
Names = Annotated[list[str] | None, BeforeValidator(_names, json_schema_input_type=_TextOrList)]
Tools = Annotated[list[str] | None, BeforeValidator(_tools, json_schema_input_type=_TextOrList)]
Bases = Annotated[list[Text] | None, BeforeValidator(as_list, json_schema_input_type=_TextOrList)]
Variables = dict[Annotated[str, AfterValidator(_variable)], str | None]
Model = Annotated[str, AfterValidator(_model)]
Flag = Annotated[bool, BeforeValidator(_flag)]
Effort = Annotated[host.EffortLevel | int | None, BeforeValidator(_effort)]
Turns = Annotated[int, Field(gt=0, le=LARGEST_NUMBER), BeforeValidator(_number)]
Tokens = Annotated[int, Field(ge=100_000, le=LARGEST_NUMBER), BeforeValidator(_number)]


class Nested:
    """Validates a field by a shape. Few files have such a field, so that is made on first use."""

    def __init__(self, shape: Callable[[], Any]) -> None:
        self._shape = shape

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self._shape(), config=ConfigDict(extra="forbid", allow_inf_nan=False))

    def _validate(self, value: object) -> Any:
        return self.adapter.validate_python(value, strict=True)

    def __get_pydantic_core_schema__(self, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self._validate)

    def __get_pydantic_json_schema__(self, _: object, handler: Any) -> Any:
        return handler(self.adapter.core_schema)


def by_type(kind_of: Any, expected: str) -> Discriminator:
    """Choose a union's member. Tags are bracketed, so that no error's path takes one for a key."""
    error: Any = {"custom_error_type": "unknown_type", "custom_error_message": expected}
    return Discriminator(lambda value: f"<{kind_of(value)}>", **error)
