"""The fixes of `validate --fix`, as code actions."""

import re
from collections.abc import Iterator

from lsprotocol.types import CodeAction, CodeActionKind, Range, WorkspaceEdit

from mdagents.features.fix import repairs_of, single_fixes
from mdagents.lsp.buffers import Buffer
from mdagents.lsp.diagnostics import diagnostic
from mdagents.lsp.verdicts import Verdicts
from mdagents.model import Finding, code

FIX_ALL = "source.fixAll.mdagents"
KINDS = [CodeActionKind.QuickFix.value, FIX_ALL]


def _edit(buffer: Buffer, after: bytes) -> WorkspaceEdit:
    return WorkspaceEdit(changes={buffer.uri: [buffer.edit_to(after.decode())]})


def _title(finding: Finding) -> str:
    assert finding.fix
    text = finding.fix.text
    if not text or re.fullmatch(r"[\w: ]*\w\n?", text):
        title = f"Fix {finding.rule}: {f'write {code(text.strip())}' if text else 'remove it'}"
    else:
        title = f"Fix {finding.rule}: {finding.help.partition(';')[0]}"
    return f"{title} (unsafe: changes what the agent can do)" if finding.fix.unsafe else title


def quick_fixes(scan: Verdicts, buffer: Buffer, chosen: Range) -> Iterator[CodeAction]:
    """For the findings on the chosen lines."""
    first, last = chosen.start.line + 1, chosen.end.line + 1
    fixable = (each for each in scan.findings_in(buffer.real) if each.fix)
    if not (wanted := {f for f in fixable if f.line <= last and f.location.end_line >= first}):
        return
    for finding, after in single_fixes(scan.definitions_in(buffer.real), scan.ranking(), wanted):
        yield CodeAction(
            _title(finding),
            kind=CodeActionKind.QuickFix,
            diagnostics=[diagnostic(finding, buffer)],
            is_preferred=not (finding.fix and finding.fix.unsafe),
            edit=_edit(buffer, after),
        )


def fix_all(scan: Verdicts, buffer: Buffer) -> Iterator[CodeAction]:
    if repair := next(repairs_of(scan.definitions_in(buffer.real), scan.ranking()), None):
        title = "Fix all that `mdagents validate --fix` would"
        yield CodeAction(title, kind=FIX_ALL, edit=_edit(buffer, repair.after))
