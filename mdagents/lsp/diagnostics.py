"""Findings as the protocol's diagnostics."""

from collections.abc import Iterator

from lsprotocol.types import Diagnostic, DiagnosticSeverity

from mdagents.definitions import same_scope
from mdagents.lsp.buffers import Buffer
from mdagents.lsp.editor import Editor
from mdagents.lsp.verdicts import Verdicts
from mdagents.model import Finding, code, shown
from mdagents.registered import RULES
from mdagents.rules.registry import Fault


def diagnostic(finding: Finding, buffer: Buffer) -> Diagnostic:
    is_error = finding.severity == "error"
    return Diagnostic(
        range=buffer.range_of(finding),
        message=f"{finding.message}\nhelp: {finding.help}",
        severity=DiagnosticSeverity.Error if is_error else DiagnosticSeverity.Warning,
        code=finding.rule,
        source="mdagents",
    )


def _collisions(scan: Verdicts, buffer: Buffer) -> Iterator[Finding]:
    """`validate` names both files at the later one, which may not be open."""
    for entry in (each.entry for each in scan.definitions_in(buffer.real)):
        rivals = [each.entry for each in scan.ranking().get(entry.name, [])]
        first, *later = [each for each in rivals if same_scope(each, entry)] or [entry]
        if later and first.file == entry.file and entry.source.settings.on_collision == "error":
            message = f"{code(entry.name)} is also the name of {shown(later[0].file)}"
            fault = Fault(entry.name_place, message, "rename or remove one of the two")
            yield RULES["duplicate-name"].finding(fault, entry.document, entry.path)


def diagnostics(editor: Editor, buffer: Buffer) -> list[Diagnostic] | None:
    """`None` for a file that is not ours to judge."""
    with editor.scan_of(buffer) as scan:
        if scan is None:
            return None
        found = [*scan.findings_in(buffer.real), *_collisions(scan, buffer)]
        return [diagnostic(finding, buffer) for finding in found]
