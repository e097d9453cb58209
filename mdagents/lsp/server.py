"""The protocol: which message calls what, and when the disk is looked at again."""

import asyncio
import os
import sys
import time
from collections.abc import Callable, Generator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import to_fs_path

from mdagents import __version__
from mdagents.lsp import actions, completion
from mdagents.lsp.buffers import Buffer, as_saved
from mdagents.lsp.cursor import Cursor, cursor_at
from mdagents.lsp.diagnostics import diagnostics
from mdagents.lsp.editor import Editor
from mdagents.lsp.hover import hover
from mdagents.lsp.navigation import base_at
from mdagents.lsp.verdicts import Verdicts
from mdagents.options import Options

# Not every editor reports changes on disk, so there is a look now and then, for a fixed share of
# one core. It waits for a gap in the typing.
_SHORTEST_PAUSE = 1.0
_PAUSE_PER_SECOND_OF_WORK = 100
_GAP = 0.3
_WATCHED = "**/*.{md,toml,json,yaml,yml}"

Answer = TypeVar("Answer")


def _path_of(uri: str | None) -> str | None:
    path = to_fs_path(uri) if uri else None
    if path is None or "\0" in path or not os.path.isabs(path):
        return None
    return os.path.normpath(as_saved(path))


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        if general := params.capabilities.general:
            general.position_encodings = None  # That leaves UTF-16, which every editor has.
        return (yield from super().lsp_initialize(params))


class Server(LanguageServer):
    def __init__(self, options: Options) -> None:
        # pygls would apply a partial change as if a form feed or U+2028 ended a line.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("mdagents", __version__, whole, protocol_cls=_Protocol)
        self.editor = Editor(options)
        self.was_shut_down = False
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._due = 0.0

    def publish(self, *, always: str | None = None) -> None:
        """What has changed. An agent that was just edited gets its findings in any case, first."""
        for buffer in sorted(self.editor.buffers.values(), key=lambda each: each.uri != always):
            found = diagnostics(self.editor, buffer)
            is_awaited = buffer.uri == always and found is not None
            if is_awaited or (found or []) != self._published.get(buffer.uri, []):
                self._published[buffer.uri] = found = found or []
                message = types.PublishDiagnosticsParams(buffer.uri, found, buffer.version)
                self.text_document_publish_diagnostics(message)

    def withdraw(self, uri: str) -> None:
        if self._published.pop(uri, None) is not None:
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def plan_look(self, *, soon: bool = False) -> None:
        if self._timer:
            self._timer.cancel()
        self._due = 0.0 if soon else self._due
        if self.editor.buffers:
            delay = max(_GAP, self._due - time.monotonic())
            self._timer = asyncio.get_running_loop().call_later(delay, self.look)

    def look(self, *, always: str | None = None) -> None:
        if self.was_shut_down:
            return
        began, pause = time.thread_time(), _SHORTEST_PAUSE
        try:
            self.editor.look()
            self.publish(always=always)
            if not always:  # Opening a file may have meant reading all of them for the first time.
                pause = max(pause, (time.thread_time() - began) * _PAUSE_PER_SECOND_OF_WORK)
        finally:
            self._due = time.monotonic() + pause
            self.plan_look()

    def at_cursor(self, params: Any, answer: Callable[[Verdicts, Cursor], Answer]) -> Answer | None:
        if not (buffer := self.editor.buffers.get(params.text_document.uri)):
            return None
        with self.editor.scan_of(buffer) as scan:
            cursor = cursor_at(scan, buffer, params.position) if scan else None
            return answer(scan, cursor) if scan and cursor else None


def _take_folders(server: Server) -> None:
    uris = [folder.uri for folder in server.workspace.folders.values()]
    server.editor.workspace = [Path(path) for path in map(_path_of, uris) if path]


def _initialized(server: Server, _: types.InitializedParams) -> None:
    if not server.workspace.folders and (root := server.workspace.root_uri):
        server.workspace.add_folder(types.WorkspaceFolder(root, "root"))
    _take_folders(server)
    workspace = server.client_capabilities.workspace
    watching = workspace.did_change_watched_files if workspace else None
    if watching and watching.dynamic_registration:
        watchers = {"watchers": [{"globPattern": _WATCHED}]}
        wish = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers)
        server.client_register_capability(types.RegistrationParams([wish]))


def _folders_changed(server: Server, _: types.DidChangeWorkspaceFoldersParams) -> None:
    _take_folders(server)
    server.look()


def _disk_changed(server: Server, _: object) -> None:
    server.plan_look(soon=True)


def _opened(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    file = params.text_document
    if path := _path_of(file.uri):
        buffer = Buffer(file.uri, path, os.path.realpath(path), as_saved(file.text), file.version)
        server.editor.buffers[file.uri] = buffer
        server.look(always=file.uri)


def _changed(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    file = params.text_document
    if not (old := server.editor.buffers.get(file.uri)) or not params.content_changes:
        return
    new = replace(old, text=as_saved(params.content_changes[-1].text), version=file.version)
    if is_read := server.editor.edit(new):
        server.publish(always=file.uri)
    server.plan_look(soon=not is_read and new.path.endswith((".toml", ".json")))


def _closed(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    if server.editor.buffers.pop(params.text_document.uri, None):
        server.withdraw(params.text_document.uri)
        server.look()


def _code_actions(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    def is_wanted(kind: str) -> bool:
        only = params.context.only
        return not only or any(f"{kind}.".startswith(each + ".") for each in only)

    found: list[types.CodeAction] = []
    if buffer := server.editor.buffers.get(params.text_document.uri):
        with server.editor.scan_of(buffer) as scan:
            if scan and is_wanted(types.CodeActionKind.QuickFix.value):
                found += actions.quick_fixes(scan, buffer, params.range)
            if scan and is_wanted(actions.FIX_ALL):
                found += actions.fix_all(scan, buffer)
    return found


def _completions(server: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    return server.at_cursor(params, completion.completions) or []


def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    return server.at_cursor(params, hover)


def _definition(server: Server, params: types.DefinitionParams) -> types.Location | None:
    return server.at_cursor(params, base_at)


def _shut_down(server: Server, _: None) -> None:
    server.was_shut_down = True


_HANDLERS: dict[str, Callable[[Server, Any], object]] = {
    types.INITIALIZED: _initialized,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: _folders_changed,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: _disk_changed,
    types.TEXT_DOCUMENT_DID_SAVE: _disk_changed,
    types.TEXT_DOCUMENT_DID_OPEN: _opened,
    types.TEXT_DOCUMENT_DID_CHANGE: _changed,
    types.TEXT_DOCUMENT_DID_CLOSE: _closed,
    types.TEXT_DOCUMENT_CODE_ACTION: _code_actions,
    types.TEXT_DOCUMENT_COMPLETION: _completions,
    types.TEXT_DOCUMENT_HOVER: _hover,
    types.TEXT_DOCUMENT_DEFINITION: _definition,
    types.SHUTDOWN: _shut_down,
}
_OPTIONS = {
    types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(code_action_kinds=actions.KINDS),
    types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(trigger_characters=completion.TRIGGERS),
}


def serve(options: Options) -> int:
    """Until the editor leaves. The protocol wants status 1 if it gave no notice."""
    server = Server(options)
    for method, handler in _HANDLERS.items():
        server.feature(method, _OPTIONS.get(method))(handler)
    # pygls closes its output at the end, and the command still has to flush its own.
    server.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    return 0 if server.was_shut_down else 1
