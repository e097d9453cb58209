"""Bases, variables and overrides."""

import re
from collections.abc import Iterator

from mdagents.definitions import Entry
from mdagents.model import Agent, agent_dir, at_key, at_value, at_word, code, listed
from mdagents.model.fields import HANDED_OVER, OUR_FIELDS
from mdagents.model.hooks import each_hook
from mdagents.model.spelling import intended
from mdagents.model.variables import PLACEHOLDER, UnusableError, filled_texts
from mdagents.parsing.parsed import Problem
from mdagents.rules.registry import (
    AGENT,
    BLOCKING,
    ERROR,
    FINISHED,
    HANDOVER,
    WARNING,
    Fault,
    Faults,
    Handover,
    problem_rule,
)

_IGNORED = {
    "extends": "so it gives this agent nothing of its bases, and every tool if `tools` is left out",
    "variables": "so it leaves each `{{ name }}` as it is",
    "permissions": "so it denies nothing",
    agent_dir.WRITTEN: "so a path with it leads nowhere, and any guard there stops nothing",
}


@problem_rule(BLOCKING)
def missing_base(problem: Problem) -> Faults:
    """`extends` names a file that does not exist, or no agent of this scope or a lower one.

    Fails:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        extends: ./_house.md
        ---
        Review it.
        $ mdagents validate team
    Passes:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        extends: ./_house.md
        ---
        Review it.
        ==> team/_house.md <==
        Be brief.
        $ mdagents validate team
    """
    yield Fault(problem.where, problem.detail, problem.remedy)


@problem_rule(BLOCKING)
def broken_base(problem: Problem) -> Faults:
    """A base has a blocking error, so what it was to pass on is not known.

    Fails:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        extends: ./_house.md
        ---
        ==> team/_house.md <==
        ---
        disallowedTools: Bsah
        ---
        Be brief.
        $ mdagents validate team
    Passes:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        extends: ./_house.md
        ---
        ==> team/_house.md <==
        ---
        disallowedTools: Bash
        ---
        Be brief.
        $ mdagents validate team
    """
    yield Fault(problem.where, problem.detail, problem.remedy)


@problem_rule(BLOCKING)
def base_cycle(problem: Problem) -> Faults:
    """A base extends itself, directly or through others.

    Fails:
        ==> agents.yaml <==
        a: {description: Reviews., prompt: Review it., extends: b}
        b: {description: Tests., prompt: Test it., extends: a}
        $ mdagents validate agents.yaml
    Passes:
        ==> agents.yaml <==
        a: {description: Reviews., prompt: Review it., extends: b}
        b: {description: Tests., prompt: Test it.}
        $ mdagents validate agents.yaml
    """
    yield Fault(problem.where, problem.detail, "move what they share into a part that each extends")


@problem_rule(BLOCKING)
def base_outside(problem: Problem) -> Faults:
    """The path of a base leaves the repository, or without one the folder that was given.

    Links count by where they lead. An agent could otherwise read any file into its prompt.

    Fails:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        extends: ../_house.md
        ---
        ==> _house.md <==
        Be brief.
        $ mdagents validate team
    Passes:
        ==> team/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        extends: ../_house.md
        ---
        ==> _house.md <==
        Be brief.
        $ mdagents validate .
    """
    yield Fault(problem.where, problem.detail, problem.remedy)


def _is_hosted_and_uses_our_keys(_: Agent, entry: Entry) -> bool:
    if not entry.source.hosted or entry.is_part:
        return False
    return not OUR_FIELDS.isdisjoint(entry.fields) or entry.uses_agent_dir


@AGENT.rule(ERROR, when=_is_hosted_and_uses_our_keys)
def ignored_by_claude_code(_: Agent, entry: Entry) -> Faults:
    """A file that Claude Code reads by itself uses a key that only mdagents knows.

    Those are `extends`, `variables` and `permissions`, and also `${AGENT_DIR}`. The agent is right
    through `load_agents()`, but not for anyone who starts `claude` there.

    Fails:
        ==> .claude/agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        variables: {language: English}
        ---
        Answer in {{ language }}.
    Passes:
        variables: {language: English}
        ---
        Answer in {{ language }}.
    """
    places = {key: at_key(key) for key in sorted(OUR_FIELDS.intersection(entry.fields))}
    if entry.uses_agent_dir:
        field = next(f for f in entry.fields if agent_dir.is_mentioned({f: entry.fields[f]}))
        places[agent_dir.WRITTEN] = at_word(agent_dir.WRITTEN, field)
    for key, where in places.items():
        message = f"Claude Code reads this folder and ignores `{key}`, {_IGNORED[key]}"
        target = "agents" if entry.source.plugin else ".claude/agents"
        remedy = f"move the file to another folder, and run `mdagents export FOLDER --to {target}`"
        yield Fault(where, message, remedy)


@AGENT.rule(WARNING, field="metadata")
def field_kept_as_metadata(agent: Agent, _: Entry) -> Faults:
    """`extends` or `variables` has no effect, because the `extra-keys` setting names it.

    Fails:
        variables: {language: English}
        ==> mdagents.toml <==
        extra-keys = ["variables"]
    Passes:
        x-variables: {language: English}
    """
    for key in OUR_FIELDS.intersection(agent.metadata):
        remedy = f"remove it from `extra-keys`, and write `x-{key}` where it only describes"
        yield Fault(at_key(key), f"`{key}` is metadata here, and has no effect", remedy)


@HANDOVER.rule(BLOCKING, field="variables")
def missing_variable(handover: Handover, entry: Entry) -> Faults:
    """A variable has neither a default nor a value, so the agent cannot be handed over.

    `scan()` and `validate` need no values, and do not report it.

    Fails:
        variables: {tenant: null}
        $ mdagents export agents
    Passes:
        variables: {tenant: null}
        $ mdagents export agents --var tenant=Acme
    """
    for name, value in (handover.agent.variables or {}).items() if handover.needs_values else ():
        if value is None:
            message = f"the variable `{name}` has no value"
            remedy = f'pass `variables={{"{name}": ...}}` or `--var {name}=...`, or give a default'
            yield Fault(at_key("variables", name), message, remedy)


@HANDOVER.rule(BLOCKING, field="variables")
def unusable_variable(handover: Handover, _: Entry) -> Faults:
    """The variables' values leave the description blank, or make a text too long.

    Fails:
        description: "{{ task }}"
        variables: {task: null}
        $ mdagents export agents --var task=
    Passes:
        description: "{{ task }}"
        variables: {task: null}
        $ mdagents export agents --var task=Reviews.
    """
    values = handover.agent.variables
    try:
        if values and handover.needs_values and None not in values.values():
            filled_texts(handover.agent, values)
    except UnusableError as error:
        yield Fault(at_key("variables"), f"with these values, {error}", "give other values")


@problem_rule(WARNING)
def unused_variable(problem: Problem) -> Faults:
    """A value is given for a variable that no agent declares.

    Fails:
        name: reviewer
        $ mdagents validate --var tenant=Acme
    Passes:
        name: reviewer
    """
    yield Fault(problem.where, f"no agent declares {code(problem.detail)}", problem.remedy)


@FINISHED.rule(WARNING, field="variables")
def misspelled_variable(agent: Agent, entry: Entry) -> Faults:
    """A `{{ name }}` nearly names a declared variable, and so stays as it is.

    Fails:
        variables: {tenant: null}
        ---
        Review it for {{ tennant }}.
    Passes:
        variables: {tenant: null}
        ---
        Review it for {{ tenant }}.
    """
    declared = tuple(entry.fields["variables"] or ())
    for field in ("description", "prompt"):
        for name in dict.fromkeys(PLACEHOLDER.findall(entry.fields.get(field, ""))):
            if name not in declared and (meant := intended(name, declared)):
                message = f"{code(name)} is not declared, so it is not replaced"
                yield Fault(at_word(name, field), message, f"did you mean `{meant}`?")


def _variables_in(entry: Entry, field: str) -> Iterator[str]:
    names = PLACEHOLDER.findall(repr(entry.fields.get(field)))
    return (name for name in dict.fromkeys(names) if name in (entry.fields["variables"] or ()))


@FINISHED.rule(WARNING, field="variables")
def misplaced_variable(_: Agent, entry: Entry) -> Faults:
    """A variable is used outside `description` and the prompt, where it is not replaced.

    Fails:
        variables: {tenant: null}
        initialPrompt: Start with {{ tenant }}.
    Passes:
        variables: {tenant: null}
        description: Reviews for {{ tenant }}.
    """
    for field in entry.fields:
        if (
            field in HANDED_OVER
            and field not in ("description", "prompt")
            and (names := list(_variables_in(entry, field)))
        ):
            remedy = "write the value itself, or set this field in a `transform`"
            yield Fault(at_value(field), f"{listed(names)} is not replaced in `{field}`", remedy)


@AGENT.rule(WARNING, field="hooks")
def misused_agent_dir(agent: Agent, _: Entry) -> Faults:
    """In a shell command, `${AGENT_DIR}` is misspelled, or is not in double quotes.

    Without quotes it breaks in a folder with a space, and in single quotes it is not replaced.

    Fails:
        variables: {}
        hooks:
          Stop:
            - hooks: [{type: command, command: 'ls ${AGENT_DIR}'}]
    Passes:
        variables: {}
        hooks:
          Stop:
            - hooks: [{type: command, command: 'ls "${AGENT_DIR}"'}]
    """
    for path, _matcher, hook in each_hook(agent.hooks):
        line, where = hook.get("command", ""), at_value("hooks", *path, "command")
        names = {
            name for name in re.findall(r"\$\{?(\w++)", line) if intended(name, ("AGENT_DIR",))
        }
        if misspelled := [name for name in sorted(names - {"AGENT_DIR"}) if f"{name}=" not in line]:
            yield Fault(where, f"{listed(misspelled)} is not set", "did you mean `AGENT_DIR`?")
        elif "args" not in hook and agent_dir.is_unquoted(line):
            remedy = 'write it as in `"${AGENT_DIR}"/guard.sh`'
            yield Fault(where, "`${AGENT_DIR}` is not in double quotes", remedy)


@problem_rule(WARNING)
def unused_override(problem: Problem) -> Faults:
    """A table under `agents` in the settings matches no agent, so it changes nothing.

    Fails:
        name: reviewer
        ==> mdagents.toml <==
        agents.reveiwer.model = "haiku"
    Passes:
        name: reviewer
        ==> mdagents.toml <==
        agents.reviewer.model = "haiku"
    """
    yield Fault(problem.where, f"{code(problem.detail)} matches no agent", problem.remedy)
