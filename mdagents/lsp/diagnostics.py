"""Findings as the protocol's diagnostics."""

from lsprotocol.types import Diagnostic, DiagnosticSeverity

from mdagents.lsp.buffers import Buffer
from mdagents.lsp.editor import Editor
from mdagents.model import Finding


def diagnostic(finding: Finding, buffer: Buffer) -> Diagnostic:
    is_error = finding.severity == "error"
    return Diagnostic(
        range=buffer.range_of(finding),
        message=f"{finding.message}\nhelp: {finding.help}",
        severity=DiagnosticSeverity.Error if is_error else DiagnosticSeverity.Warning,
        code=finding.rule,
        source="mdagents",
    )


def diagnostics(editor: Editor, buffer: Buffer) -> list[Diagnostic] | None:
    """`None` for a file that is not ours to judge."""
    with editor.scan_of(buffer) as scan:
        return [diagnostic(f, buffer) for f in scan.findings_in(buffer.real)] if scan else None
