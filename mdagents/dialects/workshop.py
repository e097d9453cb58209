"""The data folder of the app workshop, whose files have only a description."""

import re

from mdagents.definitions import Entry
from mdagents.dialects import data
from mdagents.model import at_value, code
from mdagents.rules.registry import NOTE, REVIEW, Fault, Faults, Prompt

DIALECT = data.DIALECT._replace(
    name="workshop",
    app="workshop",
    keys=frozenset(["name", "description"]),
    takes_metadata=False,
    reserved_names=frozenset(
        """
        bash edit_file git_commit list_directory read_file read_skill search_files set_title
        workspace_create workspace_destroy write_file
        """.split()
    ),
)
_ASKS_FOR_PROSE = (
    r"(?i)\b(?:answer|reply|respond|return|write|output|produce)\b[^.\n]{0,40}?"
    r"\b(?:free-?form|prose|essay|plain text|paragraphs)\b"
)


@REVIEW.rule(NOTE)
def description_shape(prompt: Prompt, entry: Entry) -> Faults:
    """For the app workshop, the description is not one declarative sentence.

    Fails:
        ==> team/team.links.md <==
        ---
        description: Finds broken links. Use when pages change.
        ---
        Check the links.
        $ mdagents review team --dialect workshop
    Passes:
        ==> team/team.links.md <==
        ---
        description: Finds broken links when pages change.
        ---
        Check the links.
        $ mdagents review team --dialect workshop
    """
    text = re.sub(r"\b(?:e\.g|i\.e|etc|vs)\.", "", prompt.description.strip())
    if entry.source.dialect is DIALECT and re.search(r"[.!?]\s++\S|[?!]$", text):
        message = "the description is not a single declarative sentence"
        yield Fault(at_value("description"), message, "say what it does and when, in one sentence")


@REVIEW.rule(NOTE, gate="scope")
def prose_output(prompt: Prompt, entry: Entry) -> Faults:
    """For the app workshop, the prompt asks for prose, which a parent cannot branch on.

    Fails:
        ==> team/team.links.md <==
        ---
        description: Finds broken links when pages change.
        ---
        Answer in prose.
        $ mdagents review team --dialect workshop
    Passes:
        ==> team/team.links.md <==
        ---
        description: Finds broken links when pages change.
        ---
        Check the links.
        $ mdagents review team --dialect workshop
    """
    if entry.source.dialect is not DIALECT:
        return
    for match in re.finditer(_ASKS_FOR_PROSE, prompt.prose):
        sentence = prompt.prose[max(0, match.start() - 12) : match.end()]
        if not re.search(r"(?i)\b(?:not|never|no|json|summary)\b|n't", sentence):
            remedy = "ask for `{status, summary, findings}`, with the prose in `summary`"
            yield Fault(prompt.where(*match.span()), "the prompt asks for prose", remedy)
            return


@REVIEW.rule(NOTE, gate="name")
def no_namespace(_: Prompt, entry: Entry) -> Faults:
    """For the app workshop, a name has no namespace, and may collide with someone else's.

    Fails:
        ==> team/links.md <==
        ---
        description: Finds broken links when pages change.
        ---
        Check the links.
        $ mdagents review team --dialect workshop
    Passes:
        ==> team/team.links.md <==
        ---
        description: Finds broken links when pages change.
        ---
        Check the links.
        $ mdagents review team --dialect workshop
    """
    if entry.source.dialect is DIALECT and "." not in entry.name:
        remedy = f"if others share the folder, name it like {code(f'my-team.{entry.name}')}"
        yield Fault(entry.name_place, "the name has no namespace", remedy)
