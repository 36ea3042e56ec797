"""pytest-lsp's client, with the few moves of a person at an editor."""

import asyncio
import re
import sys
from itertools import count

from lsprotocol import types
from pygls.uris import from_fs_path
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

_PATIENCE = 60


def uri_of(path):
    """With a drive's letter in lower case, as editors have it."""
    return from_fs_path(str(path))


class Editor(LanguageClient):
    def __init__(self):
        super().__init__()
        self.texts, self.versions, self._numbers = {}, {}, count(1)
        # All that it has been told, and how often it has been asked to fetch the lenses anew.
        self.published, self.budgets, self.refreshes = [], [], []
        self.encoding = "utf-16"
        self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.append(params))
        self.feature("tenliner/budget")(lambda params: self.budgets.append(params))
        self.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: self.messages.append(params))
        self.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: self.refreshes.append(params))
        self.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda params: None)

    async def begin(self, client="visual-studio-code", root=None, options=None):
        capabilities = client_capabilities(client)
        if client == "visual-studio-code":
            capabilities.text_document.inlay_hint = types.InlayHintClientCapabilities()
        params = types.InitializeParams(capabilities, root_uri=root and uri_of(root), initialization_options=options)
        self.encoding = (await self.initialize_session(params)).capabilities.position_encoding

    def type(self, path, text):
        """Opens the file with this text, or makes this its text. Nothing is saved."""
        uri, version = uri_of(path), next(self._numbers)
        if uri in self.texts:
            change = types.TextDocumentContentChangeWholeDocument(text)
            identifier = types.VersionedTextDocumentIdentifier(version, uri)
            self.text_document_did_change(types.DidChangeTextDocumentParams(identifier, [change]))
        else:
            item = types.TextDocumentItem(uri, "basic", version, text)
            self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[uri], self.versions[uri] = text, version

    def close(self, *uris):
        for uri in uris:
            del self.texts[uri], self.versions[uri]
            self.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))

    async def until(self, look):
        async with asyncio.timeout(_PATIENCE):
            while not (found := look()):
                await asyncio.sleep(0.005)
        return found

    def shown(self, path):
        """The last diagnostics, if they are of the present text."""
        uri = uri_of(path)
        last = next((each for each in reversed(self.published) if each.uri == uri), None)
        return last if last and last.version == self.versions.get(uri) else None

    async def problems(self, path, wanted=lambda found: True):
        return list(
            (await self.until(lambda: (last := self.shown(path)) and wanted(last.diagnostics) and last)).diagnostics
        )

    def budgets_of(self, path):
        uri = uri_of(path)
        return [each for each in self.budgets if (each.uri, each.version) == (uri, self.versions[uri])]

    async def budget(self, path, wanted=lambda budget: budget.state not in ("packing", "tight")):
        return await self.until(lambda: next(filter(wanted, self.budgets_of(path)[-1:]), None))

    async def ask(self, method, path, at=None, **fields):
        """`at` is a piece of the text, with | where the cursor is."""
        method = f"textDocument/{method}"
        if at:
            fields["position"] = self.position(path, at)
        params = types.METHOD_TO_TYPES[method][2](text_document=types.TextDocumentIdentifier(uri_of(path)), **fields)
        return await asyncio.wait_for(self.protocol.send_request_async(method, params), _PATIENCE)

    async def lenses(self, path):
        return {each.range.start.line + 1: each.command.title for each in await self.ask("codeLens", path)}

    def position(self, path, at):
        text = self.texts[uri_of(path)]
        *above, before = _rows(text[: text.index(at.replace("|", "")) + at.index("|")])
        codec, width = self._codec()
        return types.Position(len(above), len(before.encode(codec)) // width)

    def offset(self, text, position):
        codec, width = self._codec()
        start = [0, *(each.end() for each in re.finditer(r"\r\n?|\n", text))][position.line]
        return start + len(text[start:].encode(codec)[: width * position.character].decode(codec))

    def covered(self, path, where):
        text = self.texts.get(uri_of(path)) or path.read_text("utf-8")
        return text[self.offset(text, where.start) : self.offset(text, where.end)]

    def edited(self, text, edits):
        for edit in sorted(edits, key=lambda each: each.range.start, reverse=True):
            text = (
                text[: self.offset(text, edit.range.start)] + edit.new_text + text[self.offset(text, edit.range.end) :]
            )
        return text

    def _codec(self):
        return ("utf-8", 1) if self.encoding == "utf-8" else ("utf-16-le", 2)


def _rows(text):
    return re.split(r"\r\n?|\n", text)


SERVER = ClientServerConfig([sys.executable, "-m", "tenliner", "lsp"], client_factory=Editor)
