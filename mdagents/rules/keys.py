"""Keys that are not fields."""

from pydantic import ValidationError

from mdagents.definitions import Entry
from mdagents.model import Agent, Fix, at_key, code, listed
from mdagents.model.fields import RESTRICTING
from mdagents.model.keys import field_meant, reads_like_base, reads_like_restriction
from mdagents.model.spelling import bare, suggest
from mdagents.parsing.quoting import quote
from mdagents.rules.registry import AGENT, BLOCKING, Fault, Faults

_NEVER_WIDENING = ("name", "description", "disallowedTools", "permissions", "variables", "color")


def _renaming(agent: Agent, entry: Entry, key: str, field: str) -> Fix | None:
    """A field that gives the agent more is for its author to write."""
    if sum(field_meant(other, entry.source.dialect.keys) == field for other in entry.data) > 1:
        return None
    # What a field adds to a base, or a base to an agent, cannot be seen from this one file.
    is_layer = entry.is_part or entry.has_bases
    if field == "extends" or (is_layer and field not in _NEVER_WIDENING):
        return None
    try:
        renamed = Agent.model_validate({**vars(agent), field: entry.data[key]})
    except ValidationError:
        return None
    start, end = entry.document.span(at_key(*entry.path, key))
    written = entry.document.text[start:end]
    line_above = entry.document.text[:start].rstrip().rpartition("\n")[2]
    if field_meant(line_above + key) not in (None, field):
        return None  # A line break splits another key, as in `disallowed` and `Tools`.
    if renamed.capabilities.gains_over(agent.capabilities) or written.strip("\"'") != key:
        return None
    is_required = field in entry.source.dialect.required
    return Fix(at_key(key), written.replace(key, field), makes_loadable=is_required)


def _misspelled(entry: Entry, field: str) -> str:
    remedy = f"write `{field}`; Claude Code ignores this line"
    if field in entry.data:
        return remedy
    if field in RESTRICTING:
        return f"{remedy} and {RESTRICTING[field].otherwise}"
    return f"{remedy} and skips the file" if field in entry.source.dialect.required else remedy


def _remedy(entry: Entry, key: str) -> str:
    dialect = entry.source.dialect
    if not dialect.takes_metadata:
        keys = listed(sorted(dialect.keys - {"name"}))
        return f"remove it; the {dialect.name} dialect takes only {keys}"
    if reads_like_restriction(key):
        fields = "`tools`, `disallowedTools`, `permissionMode` or `maxTurns`"
        return f"restrict with {fields}; Claude Code ignores this line, so it restricts nothing"
    if entry.path == ("agents",) and isinstance(entry.data[key], dict):
        return "remove the `agents:` line; a map has the agents' names at its top"
    if bare(key) in ("prompt", "systemprompt") and dialect.markdown:
        return "write the prompt below the closing `---`"
    if "extends" in dialect.keys and reads_like_base(key, entry.data[key]):
        return (
            "to build on another file or agent, write `extends`; if it only describes, `x-` first"
        )
    setting = code(f"extra-keys = [{quote(key)}]")
    remedy = f"remove it, or keep it as metadata with {setting} in [tool.mdagents]"
    guess = suggest(key, dialect.keys)
    return f"did you mean `{guess}`? If not, {remedy}" if guess else remedy


def _has_other_keys(_: Agent, entry: Entry) -> bool:
    return not entry.source.dialect.keys.issuperset(entry.data)


@AGENT.rule(BLOCKING, when=_has_other_keys)
def unknown_key(agent: Agent, entry: Entry) -> Faults:
    """A key is not a field of an agent.

    Claude Code ignores it, so `allowed-tools: Read` or `readonly: true` runs with every tool. Keys
    that only describe an agent, `x-...` and the `extra-keys` setting are accepted as metadata. No
    setting excuses a misspelled field, or a key that reads like a restriction.

    Fails:
        allowed-tools: Read
    Passes:
        tools: Read
    """
    keys = entry.source.dialect.keys
    for key in entry.data:
        if key in keys or key in agent.metadata:
            continue
        message = f"{code(key)} is not an agent field"
        if field := field_meant(key, keys):
            fix = _renaming(agent, entry, key, field)
            yield Fault(at_key(key), message, _misspelled(entry, field), fix)
        else:
            yield Fault(at_key(key), message, _remedy(entry, key))
