"""Checks the open documents on one thread of its own, newest edit first, and gives up a check that is out of date."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from checks.cache.disk import DiskCache
from checks.cache.evidence import EvidenceCache
from checks.documents.checking import findings
from checks.documents.config import find_config
from checks.documents.finding import Finding
from checks.documents.formats import read
from checks.documents.source import Document, UnreadableError
from derive.inquiry import Evidence
from derive.scoping import Obligation


@dataclass(frozen=True, eq=False)
class Draft:
    """One version of an open document."""

    uri: str
    version: int | None
    text: str
    suffix: str
    path: Path | None  # None until it is saved


@dataclass(frozen=True)
class LiveCheck:
    draft: Draft
    document: Document | None = None
    findings: tuple[Finding, ...] = ()  # those that stand in the document itself
    error: str = ""


class _StaleError(BaseException):
    """A newer edit is waiting. Like a cancellation, it must pass every handler of faults."""


class Analyst:
    def __init__(self, deliver: Callable[[LiveCheck], object], disk: DiskCache) -> None:
        self._evidence = EvidenceCache(disk)
        self._deliver = deliver
        self._waiting: dict[str, Draft] = {}
        self._current: Draft | None = None
        self._changed = threading.Condition()
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, draft: Draft) -> None:
        """A check of another document makes way too, and then starts again from the evidence that it has found."""
        with self._changed:
            if self._current:
                self._waiting.setdefault(self._current.uri, self._current)
            self._waiting.pop(draft.uri, None)
            self._waiting[draft.uri], self._current = draft, None
            self._changed.notify()

    def forget(self, uri: str) -> None:
        with self._changed:
            self._waiting.pop(uri, None)
            if self._current and self._current.uri == uri:
                self._current = None

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                self._current = draft = self._waiting.popitem()[1]
            try:
                analysis = self._analyse(draft)
            except _StaleError:
                continue
            except UnreadableError as error:
                analysis = LiveCheck(draft, error=str(error))
            except Exception as error:  # the next edit may well be fine
                analysis = LiveCheck(draft, error=f"internal error, {type(error).__name__}: {str(error)[:200]}")
            with self._changed:
                if self._current is draft:
                    self._current = None
                    self._deliver(analysis)

    def _analyse(self, draft: Draft) -> LiveCheck:
        path = draft.path
        config, folder = (find_config(path), path.parent) if path else (None, None)
        document = read(draft.text, draft.suffix, config, name=str(path or draft.uri), folder=folder)

        def examine(obligation: Obligation) -> Evidence:
            if self._current is not draft:
                raise _StaleError
            return self._evidence.examine(obligation)

        found = tuple(finding for finding in findings(document, examine) if finding.file == document.file)
        return LiveCheck(draft, document, found)
