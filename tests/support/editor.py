"""An editor for tests: pygls's client, talking to `mdagents lsp` over its standard streams."""

import asyncio
import json
import os
import re
import sys
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

CURSOR = "‸"


def uri_of(path):
    return path if re.match(r"\w\w+:", str(path)) else Path(path).absolute().as_uri()


def _offset(text, position):
    starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
    rest = text[starts[position.line] :].encode("utf-16-le", "surrogatepass")
    before = rest[: 2 * position.character].decode("utf-16-le", "surrogatepass")
    return starts[position.line] + len(before)


def covered(text, span):
    return text[_offset(text, span.start) : _offset(text, span.end)]


def applied(text, edit):
    start, end = _offset(text, edit.range.start), _offset(text, edit.range.end)
    return text[:start] + edit.new_text + text[end:]


def plain(diagnostics):
    """But for a collision's first file, which `validate` names in the finding of the second."""
    return sorted(
        (d.range.start.line + 1, d.range.start.character + 1, d.code, d.severity == 1, d.message)
        for d in diagnostics or ()
        if not (d.code == "duplicate-name" and d.message.endswith("one of the two"))
    )


def verdict(cli, file, target="."):
    """What `validate` says about a file of ASCII text, in the form of `plain`."""
    report = json.loads(cli("validate", target, "--format", "json", "--allow-empty").out)
    return verdict_in(report, file)


def verdict_in(report, file):
    return sorted(
        (
            *(f["line"], f["column"], f["rule"], f["severity"] == "error"),
            f"{f['message']}\nhelp: {f['help']}",
        )
        for f in report["findings"]
        if os.path.realpath(f["path"]) == os.path.realpath(file)
    )


class Editor:
    def __init__(self, *flags, folders=(".",), root=None, capabilities=None):
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("test", "1")
        self.published, self.versions, self.errors, self.registered = {}, {}, [], []

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.published[params.uri] = params.diagnostics

        @self.client.feature(types.WINDOW_SHOW_MESSAGE)
        def shown(params):
            self.errors.append(params.message)

        @self.client.feature(types.CLIENT_REGISTER_CAPABILITY)
        def registered(params):
            self.registered += [each.method for each in params.registrations]

        command = sys.executable, "-m", "mdagents", "lsp", "--stdio", *flags
        package = str(Path(sys.modules["mdagents"].__file__).parents[1])
        self.run(self.client.start_io(*command, env={**os.environ, "PYTHONPATH": package}))
        params = types.InitializeParams(
            capabilities or types.ClientCapabilities(),
            root_uri=root and uri_of(root),
            workspace_folders=[types.WorkspaceFolder(uri_of(each), "") for each in folders],
        )
        self.capabilities = self.run(self.client.initialize_async(params)).capabilities
        self.client.initialized(types.InitializedParams())

    def run(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, 60))

    def quit(self):
        self.run(self.client.shutdown_async(None))
        self.client.exit(None)
        self.run(self.client.stop())
        self.loop.close()
        return self.client._server.returncode

    def settle(self):
        """The server answers in order, so all that it had to say before is here after this."""
        nowhere = types.TextDocumentIdentifier("none:none"), types.Position(0, 0)
        self.run(self.client.text_document_hover_async(types.HoverParams(*nowhere)))

    def type(self, path, text):
        """Opens the file with this text, or changes it. Returns its diagnostics."""
        uri = uri_of(path)
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(uri, "markdown", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            file = types.VersionedTextDocumentIdentifier(version, uri)
            changes = [types.TextDocumentContentChangeWholeDocument(text)]
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(file, changes))
        self.settle()
        return list(self.published.get(uri, ()))

    def close(self, path):
        del self.versions[uri_of(path)]
        file = types.TextDocumentIdentifier(uri_of(path))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(file))
        self.settle()

    def rules(self, path):
        return [each.code for each in self.published.get(uri_of(path), ())]

    def rules_after(self, path, text):
        return [each.code for each in self.type(path, text)]

    def comes_to_show(self, path, rules):
        deadline = time.monotonic() + 30
        while self.rules(path) != rules and time.monotonic() < deadline:
            self.run(asyncio.sleep(0.01))
        return self.rules(path) == rules

    def _at(self, path, marked):
        lines = re.split(r"\r\n?|\n", marked.partition(CURSOR)[0])
        self.type(path, marked.replace(CURSOR, ""))
        width = len(lines[-1].encode("utf-16-le", "surrogatepass")) // 2
        position = types.Position(len(lines) - 1, width)
        return {"text_document": types.TextDocumentIdentifier(uri_of(path)), "position": position}

    def completions(self, path, marked):
        """Each label, with the text after choosing it."""
        params = types.CompletionParams(**self._at(path, marked))
        items = self.run(self.client.text_document_completion_async(params))
        return {i.label: applied(marked.replace(CURSOR, ""), i.text_edit) for i in items}

    def hover(self, path, marked):
        params = types.HoverParams(**self._at(path, marked))
        answer = self.run(self.client.text_document_hover_async(params))
        return answer and answer.contents.value

    def definition(self, path, marked):
        params = types.DefinitionParams(**self._at(path, marked))
        answer = self.run(self.client.text_document_definition_async(params))
        return answer and answer.uri

    def actions(self, path, text, lines=(0, 99), only=None):
        """Each action, with the text after it."""
        self.type(path, text)
        params = types.CodeActionParams(
            types.TextDocumentIdentifier(uri_of(path)),
            types.Range(*(types.Position(line, 0) for line in lines)),
            types.CodeActionContext([], only),
        )
        actions = self.run(self.client.text_document_code_action_async(params))
        return [(a, applied(text, a.edit.changes[uri_of(path)][0])) for a in actions]
