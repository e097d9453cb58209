"""Authoring advice. These are heuristics over English wording, so each is only a note."""

import os
import re

from mdagents.definitions import Entry
from mdagents.model import at_value, code, listed
from mdagents.parsing import disk
from mdagents.parsing.references import links
from mdagents.rules.registry import NOTE, REVIEW, Fault, Faults, Prompt

_LONGEST_PROMPT = 150
_EMPTY_WORDS = frozenset(
    """
    a agent ai all an and any anything assistant assists can do does everything for general generic
    good handles help helper helpful helps i is it job jobs kinds many need needed of purpose
    questions smart something stuff sub subagent task tasks that the things this to use useful
    user various when whatever with work you your
    """.split()
)
_CONCERNS = {
    "research": r"research",
    "refactoring": r"refactor",
    "migration": r"migrat",
    "review": r"review|audit",
    "testing": r"\btest",
    "documentation": r"document(?:ation|s|ing)|\bdocs\b",
    "deployment": r"deploy",
    "debugging": r"debug",
    "translation": r"translat",
}
_REASON = (
    r"(?i)\b(?:because|since|so|otherwise|or else|as it|as they|to (?:avoid|prevent|keep|ensure)"
    r"|why|reason|would|could|risks?|lest)\b|\s(?:—|–|--)\s|\w—\w"
)
_DESCRIPTIVE = (
    r"(?:Th(?:e|is) (?:sub-?)?agent (?:should|will|would|may|might)"
    r"|I (?:will|am|would)|You (?:might|could|may want to)"
    r"|It would be (?:good|nice)|Maybe|Perhaps)\b"
)


def _is_vague(description: str) -> bool:
    words = set(re.findall(r"\w+", description.lower())) - _EMPTY_WORDS
    return len(words) < 2 and description.isascii()


@REVIEW.rule(NOTE, gate="trigger quality")
def vague_description(prompt: Prompt, _: Entry) -> Faults:
    """The description has fewer than two words that say what the agent is for.

    Fails:
        description: A helpful assistant.
        $ mdagents review .
    Passes:
        description: Finds broken links when pages change.
        $ mdagents review .
    """
    if prompt.description and _is_vague(prompt.description):
        message = "the description is too generic for a parent to choose this agent by"
        yield Fault(at_value("description"), message, "name the task and what it works on")


@REVIEW.rule(NOTE, gate="trigger quality")
def no_trigger(prompt: Prompt, _: Entry) -> Faults:
    """The description has no word, such as `when` or `after`, that says when to call the agent.

    Fails:
        description: Finds broken links.
        $ mdagents review .
    Passes:
        description: Finds broken links when pages change.
        $ mdagents review .
    """
    cue = r"(?i)\b(?:when(?:ever)?|use[ds]?|invoke|call|after|before|if|once|during|proactively)\b"
    if not _is_vague(prompt.description) and not re.search(cue, prompt.description):
        message = "the description does not say when to use the agent"
        remedy = "add the occasion: `... when a diff is ready`"
        yield Fault(at_value("description"), message, remedy)


@REVIEW.rule(NOTE, gate="length")
def long_prompt(prompt: Prompt, entry: Entry) -> Faults:
    """The prompt is over 150 lines.

    Fails:
        name: reviewer
        $ seq 200 >> .claude/agents/reviewer.md
        $ mdagents review .
    Passes:
        name: reviewer
        $ mdagents review .
    """
    *kept, rest = prompt.text.split("\n", _LONGEST_PROMPT)
    if len(kept) == _LONGEST_PROMPT:
        # In a plugin's `agents/`, Claude Code would make an agent of each of those files.
        folder = "${CLAUDE_PLUGIN_ROOT}/references/" if entry.source.plugin else "references/"
        lines = prompt.text.count("\n") + 1
        message = f"the prompt has {lines} lines, and passes {_LONGEST_PROMPT} here"
        remedy = f"move the detail to files in `{folder}`, and link to them"
        yield Fault(prompt.where(len(prompt.text) - len(rest), len(prompt.text)), message, remedy)


@REVIEW.rule(NOTE, gate="tone and rationale")
def bare_rule(prompt: Prompt, _: Entry) -> Faults:
    """A MUST or NEVER has no reason in its own sentence or the next.

    A model that knows the reason can judge the cases that the rule did not foresee.

    Fails:
        ---
        NEVER edit a file.
        $ mdagents review .
    Passes:
        ---
        NEVER edit a file, because the author is still at work.
        $ mdagents review .
    """
    next_item = r"\n\s*(?:\n|[-*\d])"
    for word in re.finditer(r"MUST\b|NEVER\b", prompt.prose):
        before = prompt.prose[max(0, word.start() - 300) : word.start()]
        after = prompt.prose[word.end() : word.end() + 600]
        start = re.split(rf"[.!?]\s|{next_item}", before)[-1]
        item = re.split(rf"{next_item}|MUST\b|NEVER\b", after, maxsplit=1)[0]
        if not re.search(_REASON, " ".join([start, *re.split(r"[.!?]\s", item)[:2]])):
            message = f"this {word[0]} gives no reason"
            yield Fault(prompt.where(*word.span()), message, "add the why: `..., because ...`")


@REVIEW.rule(NOTE, gate="tone and rationale")
def not_imperative(prompt: Prompt, _: Entry) -> Faults:
    """The prompt describes the agent, or hedges, where it should instruct.

    Fails:
        ---
        The agent should read the diff.
        $ mdagents review .
    Passes:
        ---
        Read the diff.
        $ mdagents review .
    """
    for match in re.finditer(_DESCRIPTIVE, prompt.prose):
        if not match.start() or prompt.prose.endswith(("\n", ". ", "! "), 0, match.start()):
            message = f"{code(match[0])} is not an instruction"
            remedy = "start with the verb: `Read the diff.`"
            yield Fault(prompt.where(*match.span()), message, remedy)
            return


@REVIEW.rule(NOTE, gate="scope")
def wide_scope(prompt: Prompt, _: Entry) -> Faults:
    """The description, or the prompt's first sentence, names three or more kinds of work.

    Fails:
        description: Researches, refactors and deploys when asked.
        $ mdagents review .
    Passes:
        description: Refactors a module when asked.
        $ mdagents review .
    """
    opening = re.split(r"(?<=\.)\s", prompt.text[:400], maxsplit=1)[0]
    parts = {prompt.description: at_value("description"), opening: prompt.where(0, len(opening))}
    for text, where in parts.items():
        lowered = re.split(r"<example|\n\n", text.lower(), maxsplit=1)[0]
        concerns = [concern for concern, stem in _CONCERNS.items() if re.search(stem, lowered)]
        if len(concerns) > 2 or "generalist" in lowered:
            covers = listed(concerns) if len(concerns) > 2 else "any work at all"
            yield Fault(where, f"one agent covers {covers}", "split it into one agent per concern")
            return


@REVIEW.rule(NOTE, gate="references")
def broken_reference(prompt: Prompt, entry: Entry) -> Faults:
    """A `references/` link is absolute, leads nowhere, or goes more than one level deep.

    Fails:
        ---
        Follow references/style.md.
        $ mdagents review .
    Passes:
        ---
        Follow references/style.md.
        ==> .claude/agents/references/style.md <==
        Prefer short functions.
        $ mdagents review .
    """
    onward_link = r"\]\((?!\w+:)[^)\s]{1,200}\.md\b|references/[\w-]+\.md"
    for link in {link[0]: link for link in reversed(list(links(prompt.prose)))}.values():
        path = os.path.join(os.path.dirname(entry.file), link[0])
        if prompt.prose.endswith("}", 0, link.start()):
            continue  # It starts from a variable.
        if link[0].startswith(("/", "~")):
            problem, remedy = "is an absolute path", f"write {code(link['path'])}"
        elif not os.path.isfile(path):
            problem, remedy = "does not exist", "put the file there, from the agent's own folder"
        elif link["path"].count("/") > 1:
            problem, remedy = "is in a subfolder", "keep references directly in `references/`"
        elif re.search(onward_link, disk.text_or_nothing(path).replace(link["path"], "")):
            problem, remedy = "links on to another file", "link to each reference from the prompt"
        else:
            continue
        yield Fault(prompt.where(*link.span()), f"{code(link[0])} {problem}", remedy)
