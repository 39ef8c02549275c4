"""What the server says to an editor."""

from __future__ import annotations

import asyncio
import re
from functools import partial
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from checks.cache.disk import DiskCache
from checks.documents.finding import Finding
from checks.documents.formats import FORMATS
from checks.documents.source import SourceSpan
from checks.reports.records import ALARMS, checked, underlined
from checks.reports.terminal import harmless
from checks.reports.text import described, message
from checks.server.analysis import Analyst, Draft, LiveCheck
from checks.server.fixes import quick_fixes
from derive.results import Verdict

_SUFFIXES = {"latex": ".tex", "tex": ".tex", "plaintex": ".tex", "quarto": ".qmd", "rmd": ".rmd", "rmarkdown": ".rmd"}
_HOVER_WIDTH = 80


class Server(LanguageServer):
    def __init__(self, disk: DiskCache) -> None:
        super().__init__("quod", version("quod"), text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self._disk = disk
        self._analyst: Analyst | None = None
        self._drafts: dict[str, Draft] = {}
        self._analyses: dict[str, LiveCheck] = {}  # only of the text as it is now
        self._news = asyncio.Event()  # set and replaced whenever a draft or an analysis comes or goes
        quick_fix = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
        for method, handler, options in (
            (types.TEXT_DOCUMENT_DID_OPEN, self._edited, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, self._edited, None),
            (types.TEXT_DOCUMENT_DID_SAVE, self._saved, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, self._closed, None),
            (types.TEXT_DOCUMENT_HOVER, self._hover, None),
            (types.TEXT_DOCUMENT_CODE_ACTION, self._actions, quick_fix),
        ):
            self.feature(method, options)(partial(handler))  # pygls sets attributes, which a bound method refuses

    def _edited(self, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
        self._check(params.text_document.uri)

    def _saved(self, params: types.DidSaveTextDocumentParams) -> None:
        """The other open documents may take their macros from it."""
        for uri, analysis in list(self._analyses.items()):
            consulted = analysis.document.consulted if analysis.document else ()
            saved = self._drafts.get(params.text_document.uri)
            if analysis.error or (saved and saved.path and saved.path.resolve() in map(Path.resolve, consulted)):
                self._check(uri)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        if self._analyst:
            self._analyst.forget(uri)
        self._drafts.pop(uri, None)
        self._analyses.pop(uri, None)
        self._announce()
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _check(self, uri: str) -> None:
        opened = self.workspace.get_text_document(uri)
        file = to_fs_path(uri) if uri.startswith("file:") else None
        path = Path(file) if file else None
        suffix = path.suffix.lower() if path else ""
        if suffix in (".sty", ".cls"):
            suffix = ".tex"
        elif not suffix or FORMATS.get(suffix, "notebook") == "notebook":
            suffix = _SUFFIXES.get((opened.language_id or "").lower(), ".md")
        self._drafts[uri] = Draft(uri, opened.version, opened.source, suffix, path)
        self._analyses.pop(uri, None)
        self._announce()
        loop = asyncio.get_running_loop()
        self._analyst = self._analyst or Analyst(
            lambda done: loop.call_soon_threadsafe(self._publish, done), self._disk
        )
        self._analyst.submit(self._drafts[uri])

    def _publish(self, analysis: LiveCheck) -> None:
        draft = analysis.draft
        if self._drafts.get(draft.uri) is not draft:
            return
        self._analyses[draft.uri] = analysis
        self._announce()
        diagnostics = [self._diagnostic(finding) for finding in analysis.findings if finding.verdict in ALARMS]
        if analysis.error:
            start, words = types.Position(0, 0), f"not checked: {harmless(analysis.error)}"
            severity = types.DiagnosticSeverity.Information
            diagnostics.append(types.Diagnostic(types.Range(start, start), words, severity, source="quod"))
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(draft.uri, diagnostics, draft.version))

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def _analysis(self, uri: str) -> LiveCheck | None:
        """That of the text as it is now, once it is ready. None if the text changes first."""
        draft = self._drafts.get(uri)
        while draft and self._drafts.get(uri) is draft:
            if uri in self._analyses:
                return self._analyses[uri]
            await self._news.wait()
        return None

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        is_error = finding.verdict is Verdict.REFUTED
        return types.Diagnostic(
            self._range(underlined(finding)),
            f"{finding.verdict}: {message(checked(finding))}",
            types.DiagnosticSeverity.Error if is_error else types.DiagnosticSeverity.Warning,
            code=finding.verdict.value,
            source="quod",
        )

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        here = types.Range(params.position, params.position)
        found = self._touched(await self._analysis(params.text_document.uri), here)
        if not found:
            return None
        # The sides of a chain are shared, so the step whose sign is under the cursor comes first.
        finding = next((one for one in found if _overlap(self._range(one.sign), here)), found[0])
        text = described(checked(finding), _HOVER_WIDTH)
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
        content = types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{text}\n{fence}")
        return types.Hover(content, self._range(underlined(finding)))

    async def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        uri, actions = params.text_document.uri, dict[object, types.CodeAction]()
        analysis = await self._analysis(uri)
        if analysis is None or analysis.document is None:
            return []
        lines = types.Range(types.Position(params.range.start.line, 0), types.Position(params.range.end.line, 2**30))
        for finding in self._touched(analysis, params.range) or self._touched(analysis, lines):
            for fix in quick_fixes(finding, analysis.document, latex=FORMATS[analysis.draft.suffix] == "latex"):
                actions[fix.span, fix.text] = types.CodeAction(
                    fix.title,
                    types.CodeActionKind.QuickFix,
                    diagnostics=[self._diagnostic(finding)] if finding.verdict in ALARMS else None,
                    is_preferred=fix.mends,
                    edit=types.WorkspaceEdit({uri: [types.TextEdit(self._range(fix.span), fix.text)]}),
                )
        return list(actions.values())

    def _touched(self, analysis: LiveCheck | None, extent: types.Range) -> list[Finding]:
        found = analysis.findings if analysis else ()
        return [finding for finding in found if _overlap(self._range(underlined(finding)), extent)]

    def _range(self, span: SourceSpan) -> types.Range:
        def position(offset: int) -> types.Position:
            place = span.source.place(offset)
            before = span.source.text[offset - place.column + 1 : offset]
            return types.Position(place.line - 1, self.workspace.position_codec.client_num_units(before))

        return types.Range(position(span.start), position(span.end))


def _overlap(one: types.Range, other: types.Range) -> bool:
    return bool(one.start <= other.end and other.start <= one.end)
