"""pydantic's schemas, with what it cannot see in the validators of `model/values.py`."""

from typing import Any, get_args

from pydantic.json_schema import GenerateJsonSchema

from mdagents.features.schemas.values import SCALAR, STRING, Schema, any_of, names, whole_number
from mdagents.model.values import Flag, Names, Text, Turns


def _validates_as(schema: Any, value_type: Any) -> bool:
    validators = [getattr(mark, "func", None) for mark in get_args(value_type)]
    return schema["function"]["function"] in validators


class ForData(GenerateJsonSchema):
    """For a YAML or JSON file."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Schema:
        # An editor would write a default of null after each key that it completes.
        found = super().default_schema(schema)
        return {key: value for key, value in found.items() if (key, value) != ("default", None)}

    def generate_inner(self, schema: Any) -> Schema:
        found = super().generate_inner(schema)
        if "gt" in found:  # pydantic leaves a bound on a union under its own name.
            found["exclusiveMinimum"] = found.pop("gt")
        return found

    def function_after_schema(self, schema: Any) -> Schema:
        found = super().function_after_schema(schema)
        return found | {"pattern": r"\S"} if _validates_as(schema, Text) else found

    def function_before_schema(self, schema: Any) -> Schema:
        found = super().function_before_schema(schema)
        if _validates_as(schema, Names):
            return names(STRING)
        if _validates_as(schema, Flag):
            return any_of(found, STRING | {"pattern": "^(?:true|false)$"})
        if _validates_as(schema, Turns):  # Every whole number has this validator.
            return whole_number(found.get("minimum", found.get("exclusiveMinimum", -1) + 1))
        return found


class ForFrontmatter(ForData):
    """Text may be a number or a flag to YAML."""

    def str_schema(self, schema: Any) -> Schema:
        found = super().str_schema(schema)
        return dict(SCALAR) if found == STRING else found


class ForToml(ForData):
    """TOML has no null."""

    def nullable_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"])
