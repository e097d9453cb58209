"""JSON Schemas for editors. They come from the models, and take what the loader takes."""

from collections.abc import Callable

from mdagents.features.schemas import frontmatter, holodeck, settings
from mdagents.features.schemas.values import Schema
from mdagents.model.envelope import SubagentTask
from mdagents.model.result import SubagentResult

SCHEMAS: dict[str, Callable[[], Schema]] = {
    "frontmatter": frontmatter.of_agent,
    "part": frontmatter.of_part,
    "settings": settings.of_own_file,
    "pyproject": settings.of_pyproject,
    "holodeck": holodeck.of_file,
    "task": SubagentTask.model_json_schema,
    "result": SubagentResult.model_json_schema,
}


def json_schema(name: str) -> Schema:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **SCHEMAS[name]()}
