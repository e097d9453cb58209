"""The `---` lines, which Claude Code finds less readily than people do."""

from mdagents.definitions import Entry
from mdagents.model import TOP, Fix, at_value
from mdagents.parsing.parsed import ParsedFile, Problem
from mdagents.parsing.quoting import quote
from mdagents.parsing.references import is_usual_page
from mdagents.rules.registry import BLOCKING, ERROR, FILE, WARNING, Fault, Faults, problem_rule


def _has_unusual_fences(file: ParsedFile, _: Entry) -> bool:
    if file.line_end == "\r" or not file.fences:
        return True
    opening, closing = file.fences
    return (
        opening > 0
        or file.text.find("---", 3) != closing
        or file.text[closing + 3 : closing + 4] == "-"
    )


@problem_rule(BLOCKING)
def broken_fence(problem: Problem) -> Faults:
    """A file has field lines near its top, but does not open with `---`.

    Claude Code skips it. An empty file is broken in the same way.

    Fails:
        ==> .claude/agents/reviewer.md <==
        --
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
    Passes:
        name: reviewer
    """
    is_empty = not problem.document.text.strip()
    message = "the file is empty" if is_empty else "the file does not open with `---`"
    remedy = "put `---` alone on the first line, and below the fields; Claude Code skips this file"
    yield Fault(TOP, message, remedy)


@problem_rule(BLOCKING)
def unclosed_fence(problem: Problem) -> Faults:
    """The frontmatter is never closed, so fields cannot be told from the prompt.

    Fails:
        ==> .claude/agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        Review it.
    Passes:
        name: reviewer
    """
    remedy = "put `---` on a line of its own, not indented, after the last field"
    yield Fault(problem.where, "the frontmatter is never closed", remedy)


@problem_rule(WARNING)
def no_frontmatter(problem: Problem) -> Faults:
    """A file beside agents has no frontmatter, or has it in a code block, so it is no agent.

    A README, a file named in capitals or with a leading `.`, and `references/` are exempt.

    Fails:
        name: reviewer
        ==> .claude/agents/tester.md <==
        Run the tests.
    Passes:
        name: reviewer
        ==> .claude/agents/README.md <==
        Our agents.
    """
    if not is_usual_page(problem.document.file):
        message = "this file is among agents, but has no frontmatter"
        remedy = (
            "start it with `---`, `name:` and `description:`; or move it, or add it to `exclude`"
        )
        yield Fault(TOP, message, remedy)


@FILE.rule(ERROR, when=_has_unusual_fences)
def text_before_fence(file: ParsedFile, _: Entry) -> Faults:
    """Blank lines or comments come before the opening `---`, so Claude Code skips the file.

    The fix moves the fence to the top, and keeps the comments inside the frontmatter.

    Fails:
        ==> .claude/agents/reviewer.md <==
        <!-- Ours -->
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        ---
        Review it.
    Passes:
        name: reviewer
    """
    if not file.fences or not (opening := file.fences[0]):
        return
    lines = filter(None, map(str.strip, file.text[:opening].split("\n")))
    comments = "".join(f"\n{line}" if line[0] == "#" else f"\n# {line}" for line in lines)
    fix = Fix((0, opening + 3), f"---{comments}", makes_loadable=True)
    message = "there is text or a blank line before the opening `---`"
    remedy = "make `---` the very first line; Claude Code skips this file"
    yield Fault((0, opening), message, remedy, None if "---" in comments else fix)


@FILE.rule(ERROR, when=_has_unusual_fences)
def bare_line_ends(file: ParsedFile, _: Entry) -> Faults:
    r"""Lines end in a lone carriage return, so Claude Code skips the file.

    Fails:
        $ printf -- '---\rname: a\rdescription: Reviews.\r---\rReview.' > a.md
    Passes:
        $ printf -- '---\nname: a\ndescription: Reviews.\n---\nReview.' > a.md
    """
    if file.line_end == "\r":
        remedy = "save with LF or CRLF; Claude Code skips this file"
        yield Fault(TOP, "lines end in a lone CR", remedy)


@FILE.rule(WARNING, when=_has_unusual_fences)
def long_fence(file: ParsedFile, _: Entry) -> Faults:
    """The closing fence has more than three dashes. Claude Code puts the rest in the prompt.

    Fails:
        ==> .claude/agents/reviewer.md <==
        ---
        name: reviewer
        description: Reviews a diff when it is ready.
        -----
        Review it.
    Passes:
        name: reviewer
    """
    if file.fences and file.text.startswith("----", file.fences[1]):
        span = file.fences[1], len(file.document.text)
        remedy = "write `---`; Claude Code starts the prompt with the other dashes"
        yield Fault(span, "the closing fence is longer than `---`", remedy, Fix(span, "---"))


@FILE.rule(ERROR, when=_has_unusual_fences)
def dashes_in_frontmatter(file: ParsedFile, entry: Entry) -> Faults:
    """`---` occurs inside the frontmatter, where Claude Code takes it for the end.

    Every field after it is lost. If that is `tools`, the agent gets every tool.

    Fails:
        description: Reviews --- quickly.
    Passes:
        description: Reviews, quickly.
    """
    if not file.fences or (offset := file.text.find("---", file.fences[0] + 3, file.fences[1])) < 0:
        return
    span, description = file.document.span(at_value("description")), entry.data.get("description")
    fix = None
    if isinstance(description, str) and span[0] <= offset < span[1]:
        fix = Fix(at_value("description"), quote(description), makes_loadable=True)
    remedy = "use other punctuation; Claude Code loses the fields below, `tools` among them"
    yield Fault((offset, offset + 3), "`---` inside the frontmatter", remedy, fix)
