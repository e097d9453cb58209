"""Pairing the definitions of two sides, and judging those that are broken or shadowed."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mdagents.definitions import Definition
from mdagents.features.diff.changes import Change, Difference, changed, gained, lost
from mdagents.features.diff.commands import command_differences
from mdagents.features.diff.fields import field_differences
from mdagents.features.diff.settings import policy_differences
from mdagents.features.diff.sides import Side
from mdagents.model import Agent, host
from mdagents.parsing import disk

# In spite of these errors, Claude Code loads the fields just as we have read them.
_HOST_LOADS = frozenset(
    """
    duplicate-name field-below-fence misspelled-matcher misspelled-mcp-denial misspelled-model
    pattern-grants-whole-tool plugin-drops-guard policy-hooks policy-mcp-servers policy-models
    policy-permission-modes policy-tools reserved-name unknown-denied-tool unknown-key
    """.split()
)


class Version(NamedTuple):
    """A definition on one side."""

    definition: Definition
    side: Side
    path: str
    shadowed_by: str | None

    @property
    def place(self) -> str:
        """Where it serves. A plugin's name is in the agent's, so its folder does not count."""
        source = self.definition.entry.source
        return "" if source.plugin else self.side.relative(source.root)

    @property
    def errors(self) -> set[str]:
        return {each.rule for each in self.definition.findings if each.severity == "error"}

    @property
    def is_skipped(self) -> bool:
        entry = self.definition.entry
        return bool(entry.data) and not entry.data.keys() >= {*entry.source.dialect.required}

    @property
    def agent(self) -> Agent | None:
        """What Claude Code alone makes of it, if that is an agent and is known."""
        blocking = {each.rule for each in self.definition.findings if each.blocking}
        return self.definition.agent if blocking <= _HOST_LOADS and not self.is_skipped else None

    @property
    def ignored_keys(self) -> str:
        entry = self.definition.entry
        read = {*entry.fields, *entry.fields.get("metadata", ())}
        return repr([item for item in entry.data.items() if item[0] not in read])


def _versions(side: Side, name: str) -> list[Version]:
    rivals = side.scan.ranking.get(name, [])
    paths = [side.relative(each.entry.file) for each in rivals]
    return [
        Version(each, side, path, None if each is rivals[0] else paths[0])
        for each, path in zip(rivals, paths, strict=True)
    ]


def _pairs(
    olds: list[Version], news: list[Version]
) -> Iterator[tuple[Version | None, Version | None]]:
    """Those of one name: by file, and then those that have moved within their place."""
    keys: list[Callable[[Version], object]] = [lambda v: (v.place, v.path), lambda v: v.place]
    for key in keys:
        waiting: dict[object, list[Version]] = {}
        for old in olds:
            waiting.setdefault(key(old), []).append(old)
        unpaired = []
        for new in news:
            if alike := waiting.get(key(new)):
                yield alike.pop(0), new
            else:
                unpaired.append(new)
        olds, news = [old for alike in waiting.values() for old in alike], unpaired
    yield from ((old, None) for old in olds)
    yield from ((None, new) for new in news)


def _unknown(new: Version) -> Difference:
    text = "what Claude Code gives it is unknown, as it has the errors"
    return gained("broken", text, sorted(new.errors - _HOST_LOADS))


def _all_it_gets(new: Version) -> Iterator[Difference]:
    if agent := new.agent:
        bare = Agent(name="-", description="-", prompt="", tools=[], origin=agent.origin)
        found = field_differences(bare, agent, new.side, new.side)
        yield from (each for each in found if each.effect == "gained")


def _added(new: Version) -> Iterator[Difference]:
    yield gained("agent", "a new agent")
    yield from _all_it_gets(new) if new.agent or new.is_skipped else [_unknown(new)]


def _withdrawn(old: Version, loss: Difference) -> Iterator[Difference]:
    yield loss
    entry = old.definition.entry
    if entry.source.hosted and entry.name in host.BUILT_IN_AGENTS:
        yield gained("built-in", "Claude Code's built-in agent of this name takes its place")


def _broken(old: Version, new: Version) -> Iterator[Difference]:
    """For a new version of which we cannot tell the fields."""
    was, now = old.definition.entry, new.definition.entry
    if old.errors == new.errors:
        if now.source.hosted and old.definition.agent and new.definition.agent:
            yield from command_differences(
                old.definition.agent, new.definition.agent, old.side, new.side
            )
        if disk.text_or_nothing(was.file) == disk.text_or_nothing(now.file):
            return
        if now.fields and was.document.yaml == now.document.yaml:
            yield changed("prompt")
            return
    # A base that is not found here may be in a folder that the program reads as well.
    if (now.source.hosted and not new.is_skipped) or "missing-base" in old.errors & new.errors:
        yield _unknown(new)
    elif old.agent:
        yield from _withdrawn(old, lost("broken", "it no longer loads", sorted(new.errors)))
    else:
        yield changed("text, and it is still broken")


def _contents(old: Version, new: Version) -> Iterator[Difference]:
    was, now, is_hosted = old.definition, new.definition, new.definition.entry.source.hosted
    if (agent := new.agent) is None:
        yield from _broken(old, new)
    elif now.blocked and not was.blocked and not is_hosted:
        yield lost("broken", "it no longer loads", sorted(new.errors))
    elif (earlier := old.agent) is None:
        yield gained("agent", "it loads now, without the errors", sorted(old.errors - new.errors))
        yield from _all_it_gets(new)
    else:
        yield from field_differences(earlier, agent, old.side, new.side)
        if old.ignored_keys != new.ignored_keys:
            yield changed("ignored keys")
        if is_hosted and new.errors - old.errors - _HOST_LOADS:
            yield _unknown(new)
        if now.blocked != was.blocked:
            yield changed("now broken" if now.blocked else "no longer broken")


def _is_untouched(old: Version, new: Version) -> bool:
    """A short cut for nearly every agent. One that runs commands depends on other files too."""
    was, now = old.definition, new.definition
    return (
        was.entry.fields == now.entry.fields
        and was.entry.document.yaml == now.entry.document.yaml
        and not (was.blocked or now.blocked or now.agent is None)
        and not (now.agent.hooks or now.agent.mcpServers)
        and was.entry.source.settings.known_tools == now.entry.source.settings.known_tools
    )


def _switched(old: Version, new: Version) -> Iterator[Difference]:
    if new.definition.disabled and new.definition.entry.source.hosted:
        yield changed("switched off, though Claude Code by itself still loads it")
    elif new.definition.disabled:
        yield lost("agent", "the whole agent, which is switched off")
    else:
        yield gained("agent", "it is switched on")
        yield from _all_it_gets(new)


def _gains_as_written(old: Version, new: Version) -> Iterator[Difference]:
    """Claude Code by itself knows neither bases nor overrides."""
    was, now = old.definition.as_written, new.definition.as_written
    is_layered = old.definition.entry.layers or new.definition.entry.layers
    if is_layered and now.entry.source.hosted and was.agent and now.agent and new.agent:
        found = field_differences(was.agent, now.agent, old.side, new.side)
        yield from (each for each in found if each.effect == "gained")


def _differences(old: Version, new: Version) -> Iterator[Difference]:
    was, now = old.definition.entry, new.definition.entry
    if old.definition.disabled != new.definition.disabled:
        yield from _switched(old, new)
    if not _is_untouched(old, new):
        yield from (said := list(_contents(old, new)))
        yield from (gain for gain in _gains_as_written(old, new) if gain not in said)
    if new.shadowed_by and not old.shadowed_by:
        yield lost("shadowed", "now shadowed by", [new.shadowed_by])
    elif old.shadowed_by and not new.shadowed_by and (new.agent or now.source.hosted):
        yield gained("shadowed", "no longer shadowed by", [old.shadowed_by])
    if old.path != new.path:
        yield from policy_differences(was.source.settings, now.source.settings, now.name)
        yield changed("path")


def _removed(old: Version, after: Side, read: set[str]) -> Iterator[Difference]:
    source = old.definition.entry.source
    is_hidden = old.path not in read and (after.root / old.path).is_file()
    if source.hosted and not source.plugin and is_hidden:
        yield gained("hidden", "its file is no longer compared, but Claude Code still reads it")
    else:
        yield from _withdrawn(old, lost("agent", "the whole agent"))


def agent_changes(before: Side, after: Side) -> Iterator[Change]:
    read = set(map(after.relative, after.scan.inventory.files))
    for name in sorted({*before.scan.ranking, *after.scan.ranking}):
        for old, new in _pairs(_versions(before, name), _versions(after, name)):
            if old and new:
                if differences := list(_differences(old, new)):
                    yield Change(name, new.path, "changed", differences)
            elif new:
                yield Change(name, new.path, "added", list(_added(new)))
            elif old:
                yield Change(name, old.path, "removed", list(_removed(old, after, read)))
