"""The values that pass from stage to stage.

An *entry* is one agent as it is written. A *definition* is an entry that has been checked.
A *part* is written like an agent, but is only there to be extended.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from mdagents.model import (
    FIELDS,
    Agent,
    Finding,
    KeyPath,
    Origin,
    Place,
    Settings,
    Where,
    agent_dir,
    at_key,
    at_word,
)
from mdagents.model.fields import NOT_INHERITED
from mdagents.parsing.disk import ReadBytes
from mdagents.parsing.document import Document
from mdagents.parsing.parsed import ParsedFile, Problem


class Dialect(NamedTuple):
    """One way of writing agents. Each module of `dialects/` has one, called `DIALECT`."""

    name: str
    # From a Markdown file it gives one entry, or nothing for documentation.
    compose: Callable[[ParsedFile, "Source", ReadBytes], Iterable["Entry | Problem"]]
    markdown: bool = True
    keys: frozenset[str] = FIELDS
    # The fields without which a file is no agent to this dialect's own host.
    required: tuple[str, ...] = ()
    takes_metadata: bool = True
    subfolders: bool = True
    # Its files belong to a plugin, whose manifest is read with them.
    in_plugin: bool = False
    # The app whose agents are always written in it.
    app: str | None = None
    reserved_names: frozenset[str] = frozenset()
    # Gives the remedy if a name is one that this dialect does not allow.
    name_problem: Callable[[str], str | None] | None = None
    # Whether the data of a YAML or JSON file shows it to be in this dialect.
    recognizes: Callable[[dict[str, Any]], bool] | None = None
    # The ids of rules that do not apply to it.
    exempt: frozenset[str] = frozenset()
    # What it does to the fields of a Markdown file, be that an agent or a part.
    adjust: Callable[["Entry"], "Entry"] = lambda entry: entry


class Plugin(NamedTuple):
    name: str
    # `${CLAUDE_PLUGIN_ROOT}` and its kin, with their values.
    variables: tuple[tuple[str, str], ...]
    # Agents that the manifest lists have no subfolder in their names.
    listed: bool = False


class Source(NamedTuple):
    """One place that entries come from. A name may occur once under one `root`."""

    scope: str
    root: str
    dialect: Dialect
    settings: Settings
    # Claude Code reads this folder by itself, whatever we hand over.
    hosted: bool = False
    # The project that has to be trusted, unless the caller has vouched for it.
    project: str | None = None
    plugin: Plugin | None = None
    # The lower number wins. Between equal ones, the source that was found first does.
    precedence: int = 0
    # The file is read because an `extends` has its path.
    is_base: bool = False


class Entry(NamedTuple):
    """Places in its findings start from `path`, which leads to it in a map."""

    document: Document
    source: Source
    # The name that it holds, and the same without a plugin's prefix.
    name: str
    own_name: str
    # As written, and as an `Agent` takes them. `fields` is empty if they cannot be read.
    data: dict[str, Any]
    fields: dict[str, Any]
    problems: Sequence[Problem] = ()
    path: KeyPath = ()
    name_place: Place = at_key()
    # The blank lines between the frontmatter and the prompt.
    before_prompt: str = ""
    # It is no agent by itself, and so needs no name, description or prompt.
    is_part: bool = False
    # Where `fields` were merged: from its bases, itself and the overrides, each as written.
    layers: tuple["Entry", ...] = ()
    bases: tuple[Origin, ...] = ()

    @property
    def has_bases(self) -> bool:
        return "extends" in self.fields

    @property
    def uses_agent_dir(self) -> bool:
        """A definition from code has no folder."""
        return agent_dir.is_mentioned(self.fields) and os.path.isabs(self.file)

    @property
    def file(self) -> str:
        return self.document.file

    @property
    def origin(self) -> Origin:
        source = self.source
        return Origin(source.scope, self.document.file, source.project, source.settings, self.bases)

    def _in_prompt(self, word: str) -> tuple["Entry", Where]:
        """A Markdown file's document ends with its frontmatter, so the prompt is put back."""
        for layer in self.layers or [self]:
            prompt, document = layer.fields.get("prompt", ""), layer.document
            if word in prompt and layer.source.dialect.markdown:
                lead = document.text + layer.before_prompt
                start = len(lead) + prompt.index(word)
                whole = layer._replace(document=document.with_body(lead + prompt))
                return whole, (start, start + len(word))
            if word in prompt:
                return layer, at_word(word, "prompt")
        return self, at_key("prompt")

    def writer_of(self, where: Where) -> tuple["Entry", Where]:
        """The layer that wrote what is at this place, and the place there."""
        if isinstance(where, Place) and where.path == ("prompt",) and where.word:
            return self._in_prompt(where.word)
        if not (self.layers and isinstance(where, Place) and where.path):
            return self, where
        field, *inside = where.path
        layers = [each for each in self.layers if each.fields.get(str(field)) is not None]
        if field == "hooks" and len(inside) > 1:
            event, index, *rest = inside
            groups = [(e, n) for e in layers for n in range(len(e.fields["hooks"].get(event, ())))]
            layer, own_index = groups[int(index)]
            return layer, where._replace(path=(field, event, own_index, *rest))
        if field == "disallowedTools":
            layers = [e for e in layers if where.word in str(e.fields["disallowedTools"])]
        elif field == "variables" and inside:
            layers = [each for each in layers if inside[0] in each.fields["variables"]]
        is_own = not layers or field in (*NOT_INHERITED, "prompt")
        return self if is_own else layers[-1], where


class Definition(NamedTuple):
    """A blocked one is never handed over, though it may have an `agent` of its valid fields."""

    entry: Entry
    agent: Agent | None
    findings: tuple[Finding, ...]
    blocked: bool
    disabled: bool = False
    # Where they differ from it: itself before it was finished, and its agent before it was filled.
    written: "Definition | None" = None
    template: Agent | None = None

    @property
    def valid_agent(self) -> Agent | None:
        return None if self.blocked or self.disabled else self.agent

    @property
    def as_written(self) -> "Definition":
        """This is what an heir gets."""
        return self.written or self

    @property
    def awaits_bases(self) -> bool:
        return self.written is None and self.entry.has_bases

    def with_findings(self, findings: Iterable[Finding]) -> "Definition":
        """With those that it does not have yet."""
        if not findings:
            return self
        more = [each for each in findings if each not in self.findings]
        blocked = self.blocked or any(finding.blocking for finding in more)
        return self._replace(findings=(*self.findings, *more), blocked=blocked) if more else self


class Reading(NamedTuple):
    """All that one file's bytes give. `findings` are those about the file as a whole."""

    definitions: Sequence[Definition] = ()
    findings: Sequence[Finding] = ()
    is_documentation: bool = False
    has_frontmatter: bool = False
    parts: Sequence[Definition] = ()


# Each name with its definitions: the one that holds it first, then those that it shadows.
Ranking = dict[str, list[Definition]]


def same_scope(one: Entry, other: Entry) -> bool:
    return one.source.root == other.source.root and one.source.scope == other.source.scope
