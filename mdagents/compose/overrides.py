"""What the settings change in an agent, as one more layer of it."""

from fnmatch import fnmatchcase

from mdagents.definitions import Entry, Source
from mdagents.model import KeyPath, Span
from mdagents.model.settings import PlacedOverride
from mdagents.parsing.document import Document


def matches(override: PlacedOverride, entry: Entry) -> bool:
    is_named = entry.name == override.pattern or (
        override.is_glob and fnmatchcase(entry.name, override.pattern)
    )
    return is_named and entry.source.scope != "managed"


def overrides_for(entry: Entry) -> list[PlacedOverride]:
    """Weakest first."""
    settings = entry.source.settings
    if not settings.overrides or settings.broken:
        return []
    return [each for each in settings.overrides if matches(each, entry)]


def is_enabled(overrides: list[PlacedOverride]) -> bool:
    """The last word in each file counts, and no file switches on what another has switched off."""
    said = {each.layer: each.enabled for each in overrides if each.enabled is not None}
    return all(said.values())


def layer_of(override: PlacedOverride, source: Source) -> Entry:
    spans: dict[KeyPath, Span] = {(field,): span for field, _, span in override.fields}
    document = Document(override.file, override.text, yaml="", recovered=spans)
    fields = {field: value for field, value, _ in override.fields}
    return Entry(document, source, override.pattern, override.pattern, {}, fields, is_part=True)
