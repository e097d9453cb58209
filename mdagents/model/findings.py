"""What mdagents has to say about a file, as values."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mdagents.model.places import Location, Where
from mdagents.model.wording import counted, shown

Severity = Literal["error", "warning", "note"]
_WAYS_OUT = (
    "Fix the files (`mdagents validate --fix` makes the plain repairs), change [tool.mdagents], "
    'read fewer folders with `scopes=`, or go on without these agents with `on_error="skip"`.'
)


class Fix(NamedTuple):
    """New text for a place. For a word it replaces each occurrence, and "" removes the item."""

    where: Where
    text: str
    # Claude Code skips the file now and will load it afterwards, with whatever else is wrong in it.
    makes_loadable: bool = False
    # The one tool that the agent may gain by it.
    grants: str | None = None
    # It changes what the agent can do, so it has to be asked for.
    unsafe: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Finding:
    """One fault or remark. Lines and columns count from 1, in the file as saved."""

    rule: str
    severity: Severity
    blocking: bool
    file: str
    message: str
    help: str
    locate: Callable[[], Location]
    fix: Fix | None = None

    @cached_property
    def location(self) -> Location:
        return self.locate()

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def line(self) -> int:
        return self.location.line

    @property
    def column(self) -> int:
        return self.location.column

    @property
    def place(self) -> str:
        return f"{shown(self.file)}:{self.line}:{self.column}"

    @property
    def _words(self) -> tuple[str, ...]:
        return self.file, self.rule, self.message, self.help

    def __str__(self) -> str:
        return f"{self.place}: {self.severity}[{self.rule}] {self.message}"

    __repr__ = __str__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Finding) or self._words != other._words:
            return False
        return self.location[:2] == other.location[:2]

    def __hash__(self) -> int:
        return hash(self._words)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the location, and not the file's text, which may have secrets."""
        return {**vars(self), "location": self.location, "locate": None}


def in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Each once: a file that two plugins share is read for both."""
    return tuple(sorted(set(findings), key=lambda f: (f.file, f.line, f.column, f.rule, f.message)))


def grouped(findings: Sequence[Finding], least: int) -> list[list[Finding]]:
    """Gather the findings that say the same thing at least `least` times. Others stay single."""
    alike: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.rule, finding.message), []).append(finding)
    groups = []
    for finding in findings:
        group = alike[finding.rule, finding.message]
        if len(group) < least:
            groups.append([finding])
        elif finding is group[0]:
            groups.append(group)
    return groups


def times(group: Sequence[Finding]) -> str:
    files = counted(len({finding.file for finding in group}), "file")
    return f"{counted(len(group), 'time')} in {files}"


def elsewhere(group: Sequence[Finding]) -> str:
    """Where the rest of a group is."""
    places = ", ".join(finding.place for finding in group[1:4])
    more = ", ..." if len(group) > 4 else ""
    return f"{times(group)}; also at {places}{more}"


def summary(group: Sequence[Finding]) -> str:
    """A group in a few lines, for a log or an exception."""
    others = f"\n  {elsewhere(group)}" if len(group) > 1 else ""
    return f"{group[0]}\n  help: {group[0].help}{others}"


class InvalidAgentsError(ValueError):
    """Agents cannot be handed over as written. `findings` has every blocking finding."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        heading = f"{counted(len(self.findings), 'error')} in the agent definitions"
        return "\n".join([heading, *map(summary, grouped(self.findings, least=2)), _WAYS_OUT])
