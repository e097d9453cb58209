"""A schema's verdict, and the data that an editor would give it."""

from functools import cache

import yaml
from jsonschema import Draft202012Validator

from mdagents.features.schemas import json_schema
from mdagents.parsing.markdown import parse_markdown


@cache
def validator(name):
    return Draft202012Validator(json_schema(name))


def accepts(name, data):
    return validator(name).is_valid(data)


def frontmatter_of(file):
    """As the loader reads it, which is YAML 1.2. `None` if it has none that can be read."""
    return parse_markdown(file.name, file.read_text("utf-8-sig", "replace"), "\n").data


def markdown(fields):
    return f"---\n{yaml.safe_dump(fields, sort_keys=False, width=10_000)}---\nReview it.\n"


def blocking(catalog):
    return {finding.rule for finding in catalog.findings if finding.blocking}
