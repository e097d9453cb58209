"""What makes a function a rule, and the loops that run the rules of each stage."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, partial
from inspect import cleandoc
from pathlib import Path
from textwrap import dedent
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from mdagents.definitions import Definition, Entry, Ranking
from mdagents.model import Agent, Settings, limits
from mdagents.model.fields import OUR_FIELDS
from mdagents.model.findings import Finding, Fix, Severity
from mdagents.model.places import KeyPath, Where, at_key, beneath
from mdagents.model.surroundings import Surroundings
from mdagents.parsing.document import Document
from mdagents.parsing.parsed import ParsedFile, Problem


class Verdict(NamedTuple):
    severity: Severity
    blocking: bool = False

    def __str__(self) -> str:
        return "blocking error" if self.blocking else self.severity


BLOCKING = Verdict("error", blocking=True)
ERROR = Verdict("error")
WARNING = Verdict("warning")
NOTE = Verdict("note")


class Fault(NamedTuple):
    """What a rule has to say: where, what is wrong, and the remedy with the consequence."""

    where: Where
    message: str
    help: str
    fix: Fix | None = None
    # Where it is not in the entry's own document, which ends with the frontmatter.
    document: Document | None = None


Faults = Iterator[Fault]


def _whole(example: str) -> str:
    """Lines before the first `==> file <==` or `$ command` are put into a small valid agent."""
    lines, *rest = re.split(r"(?m)^(?===> |\$ )", example, maxsplit=1)
    if not lines:
        return example
    fields, _, prompt = lines.strip("\n").partition("---\n")
    usual = {"name": "reviewer", "description": "Reviews a diff when it is ready."}
    head = [
        f"{key}: {text}\n" for key, text in usual.items() if not re.search(f"(?m)^{key}:", fields)
    ]
    frontmatter = "".join([*head, fields]).rstrip("\n")
    # Claude Code's own folder is no place for the fields that it ignores.
    folder = "agents" if OUR_FIELDS & {*re.findall(r"(?m)^\w+", fields)} else ".claude/agents"
    agent = f"==> {folder}/reviewer.md <==\n---\n{frontmatter}\n---\n{prompt or 'Review it.'}"
    return "\n".join([agent, *rest])


class Rule(NamedTuple):
    id: str
    verdict: Verdict
    # The heading that `review` shows it under.
    gate: str
    function: Callable[..., Any]

    @property
    def doc(self) -> str:
        return cleandoc(self.function.__doc__ or "").partition("\n\nFails:")[0]

    @property
    def examples(self) -> dict[str, str]:
        """The docstring's sections `Fails:` and `Passes:`, each as whole files and commands."""
        _, *parts = re.split(r"\n+(Fails|Passes):\n", cleandoc(self.function.__doc__ or ""))
        return {
            title: _whole(dedent(text)) for title, text in zip(parts[::2], parts[1::2], strict=True)
        }

    @property
    def summary(self) -> str:
        return " ".join(self.doc.partition("\n\n")[0].split())

    def is_ignored(self, document: Document, settings: Settings) -> bool:
        can_be = self.verdict.severity != "error"
        return can_be and (self.id in settings.ignore or self.id in document.ignored)

    def applies_to(self, entry: Entry) -> bool:
        source = entry.source
        return not (
            self.id in source.dialect.exempt or self.is_ignored(entry.document, source.settings)
        )

    def findings_in(self, entry: Entry, fault: Fault) -> list[Finding]:
        """At the line that wrote it, unless that file ignores this rule."""
        writer, where = entry.writer_of(fault.where)
        if writer.document is entry.document and where is fault.where:
            return [self.finding(fault, entry.document, entry.path)]
        if self.is_ignored(writer.document, entry.source.settings):
            return []
        fault = fault._replace(where=where, fix=fault.fix if writer.file == entry.file else None)
        return [self.finding(fault, writer.document, writer.path)]

    def finding(self, fault: Fault, document: Document, parent: KeyPath = ()) -> Finding:
        (where, message, remedy, fix, elsewhere), (severity, blocking) = fault, self.verdict
        locate = partial((elsewhere or document).locate, beneath(parent, where))
        if fix and parent:
            fix = fix._replace(where=beneath(parent, fix.where))
        return Finding(self.id, severity, blocking, document.file, message, remedy, locate, fix)


RULES: dict[str, Rule] = {}
Subject = TypeVar("Subject")
Condition = Callable[[Subject, Entry], object]


def _registering(rules: list[Rule], verdict: Verdict, gate: str) -> Callable[[Any], None]:
    def register(function: Any) -> None:
        rules.append(rule := Rule(function.__name__.replace("_", "-"), verdict, gate, function))
        RULES[rule.id] = rule

    return register


class Stage(Generic[Subject]):
    """The rules that take one kind of subject, and the entry that it comes from."""

    def __init__(self) -> None:
        self._groups: dict[tuple[str | None, Condition[Subject] | None], list[Rule]] = {}

    @cached_property
    def ids(self) -> set[str]:
        return {rule.id for rules in self._groups.values() for rule in rules}

    def rule(
        self,
        verdict: Verdict,
        *,
        field: str | None = None,
        when: Condition[Subject] | None = None,
        gate: str = "frontmatter",
    ) -> Callable[[Callable[[Subject, Entry], Faults]], object]:
        """The rule runs only on entries that have a valid `field`, and for which `when` holds.

        Rules that share a `when` ask it once, so that an ordinary agent meets few of them.
        """
        return _registering(self._groups.setdefault((field, when), []), verdict, gate)

    def run(self, subject: Subject, entry: Entry) -> list[Finding]:
        found: list[Finding] = []
        fields = entry.fields
        for (field, when), rules in self._groups.items():
            if (field is None or field in fields) and (when is None or when(subject, entry)):
                for rule in rules:
                    for fault in rule.function(subject, entry):
                        if len(found) == limits.FINDINGS or not rule.applies_to(entry):
                            break
                        found += rule.findings_in(entry, fault)
        return found


class Handover(NamedTuple):
    """An agent that is about to leave. `servers` are the parent's MCP servers, where known."""

    agent: Agent
    is_trusted: Callable[[str], bool]
    servers: Collection[str] | None = None
    # A watcher keeps agents whose variables only a view will fill.
    needs_values: bool = True


class Prompt(NamedTuple):
    """`prose` is the text with its code blocks blanked. In a map, `start` is not known."""

    text: str
    prose: str
    start: int | None
    # As its author wrote it, or else empty.
    description: str

    def where(self, start: int, end: int) -> Where:
        return at_key("prompt") if self.start is None else (self.start + start, self.start + end)


class Names(NamedTuple):
    """All the names of a scan. `spellings` has, for each in lower case, the first that is so."""

    ranking: Ranking
    spellings: dict[str, str]

    def holder(self, entry: Entry) -> Definition:
        return self.ranking[entry.name][0]


class Placed(NamedTuple):
    """An agent in its project or plugin, or under the options that it is handed over with."""

    agent: Agent
    around: Surroundings


class Scripted(NamedTuple):
    """An agent, and the project that its hooks' relative paths start from, if that is known."""

    agent: Agent
    root: Path | None


class Call(NamedTuple):
    """A place outside the agents' own files that names one of them."""

    kind: Literal["fork", "delegation", "main", "rule"]
    name: str
    document: Document
    where: Where


FILE = Stage[ParsedFile]()
AGENT = Stage[Agent]()
# After bases, overrides and code have had their say. `AGENT` sees each of those by itself.
FINISHED = Stage[Agent]()
CATALOG = Stage[Names]()
HANDOVER = Stage[Handover]()
REVIEW = Stage[Prompt]()
SURROUNDINGS = Stage[Placed]()
SCRIPTS = Stage[Scripted]()
# These can block, so they also run at a hand-over whose options are not known.
DENIAL = Stage[Placed]()
_CALL_RULES: list[Rule] = []


def call_rule(verdict: Verdict) -> Callable[[Callable[[Call, Surroundings], Faults]], object]:
    return _registering(_CALL_RULES, verdict, "frontmatter")


def run_on_call(call: Call, around: Surroundings, settings: Settings) -> Iterator[Finding]:
    for rule in _CALL_RULES:
        if not rule.is_ignored(call.document, settings):
            yield from (rule.finding(fault, call.document) for fault in rule.function(call, around))


def problem_rule(verdict: Verdict) -> Callable[[Callable[[Problem], Faults]], object]:
    """It runs on each `Problem` whose `kind` is its id."""
    return _registering([], verdict, "frontmatter")


def run_on_problems(problems: Iterable[Problem], settings: Settings) -> Iterator[Finding]:
    for problem in problems:
        rule = RULES[problem.kind]
        if not rule.is_ignored(problem.document, settings):
            yield from (rule.finding(fault, problem.document) for fault in rule.function(problem))


def within_limit(findings: list[Finding], entry: Entry) -> list[Finding]:
    """Rules stop at the limit, so the definition is blocked: a later finding might have done so."""
    if len(findings) < limits.FINDINGS:
        return findings
    detail = f"{limits.FINDINGS} findings in one definition"
    problem = Problem("past-limit", entry.document, at_key(*entry.path), detail)
    return [*findings[: limits.FINDINGS], *run_on_problems([problem], entry.source.settings)]
