"""The evidence for each obligation, found once: from memory, from the disk, or else by examining it."""

from __future__ import annotations

import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence

from checks.cache.disk import DiskCache
from checks.documents.checking import findings
from checks.documents.finding import Finding
from checks.documents.source import Document
from derive import inquiry
from derive.inquiry import Evidence
from derive.inquiry.evidence import Result
from derive.scoping import Obligation

MAX_REMEMBERED = 20_000
_SECONDS_ALONE = 1.0  # starting the workers costs about as much
_ROUNDS = 4

Share = Callable[[Sequence[Obligation]], Iterable[tuple[Obligation, Evidence]]]


class EvidenceCache:
    def __init__(self, disk: DiskCache) -> None:
        self._disk = disk
        self._memory: OrderedDict[Obligation, Evidence] = OrderedDict()

    def known(self, obligation: Obligation) -> Evidence | None:
        evidence: Evidence | None = self._memory.pop(obligation, None)
        if evidence is None and self._disk.folder:
            evidence = self._disk.get(obligation.digest)
        if evidence is not None:
            self._remember(obligation, evidence)
        return evidence

    def examine(self, obligation: Obligation) -> Evidence:
        return self.known(obligation) or self._keep(obligation, inquiry.examine(obligation))

    def findings(self, document: Document, share: Share | None, advance: Callable[[], None]) -> list[Finding]:
        """Once the document has proved long, `share` examines many obligations at a time.

        An obligation can depend on earlier verdicts. So each round walks the document, guessing at what is not yet
        known, and shares out what it met. Only a walk that guessed at nothing is believed.
        """
        alone_until, spent_rounds = time.monotonic() + _SECONDS_ALONE, 0
        wanted: dict[Obligation, None] = {}

        def examine(obligation: Obligation) -> Evidence | None:
            if evidence := self.known(obligation):
                return evidence
            if share and spent_rounds < _ROUNDS and time.monotonic() >= alone_until:
                wanted[obligation] = None
                return None
            advance()
            return self._keep(obligation, inquiry.examine(obligation))

        found = list(findings(document, examine))
        while share and wanted:
            for obligation, evidence in share(list(wanted)):
                advance()
                self._keep(obligation, evidence)
            spent_rounds = spent_rounds + 1 if len(wanted) > 2 else _ROUNDS
            wanted.clear()
            found = list(findings(document, examine))
        return found

    def _keep(self, obligation: Obligation, evidence: Evidence) -> Evidence:
        self._remember(obligation, evidence)
        if self._disk.folder and evidence.result is not Result.FAULT:
            self._disk.put(obligation.digest, evidence)
        return evidence

    def _remember(self, obligation: Obligation, evidence: Evidence) -> None:
        self._memory[obligation] = evidence
        if len(self._memory) > MAX_REMEMBERED:
            self._memory.popitem(last=False)
