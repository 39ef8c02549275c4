"""The evidence for each obligation, found once: from memory, from the disk, or else by examining it."""

from __future__ import annotations

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, pairwise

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
_SHORTEST_STRETCH = 8
_STRETCHES_PER_CORE = 3  # steps differ in cost, and a core that is done takes another


@dataclass(frozen=True, eq=False)
class Stretch:
    """The obligations of a document from one place up to another, in the order in which a walk meets them."""

    document: Document
    start: int
    end: int
    disk: DiskCache


Examined = dict[Obligation, Evidence]
Share = Callable[[Callable[[Stretch], Examined], Sequence[Stretch]], Iterable[tuple[Stretch, Examined]]]


class _Finished(BaseException):
    """Ends a walk early."""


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

    def findings(
        self, document: Document, share: Share | None, cores: int, advance: Callable[[], None]
    ) -> list[Finding]:
        """Once the document has proved long, `share` examines its remaining stretches at the same time.

        An obligation can depend on the verdicts before it, so a stretch has to guess at those of the earlier ones.
        A last walk, which guesses at nothing, examines what a wrong guess left out.
        """
        alone_until, places, missed = time.monotonic() + _SECONDS_ALONE, count(), list[int]()

        def examine(obligation: Obligation) -> Evidence:
            advance()
            return self.examine(obligation)

        def examine_at_first(obligation: Obligation) -> Evidence | None:
            place = next(places)
            evidence = examine(obligation) if time.monotonic() < alone_until else self.known(obligation)
            missed.extend([place] * (evidence is None))
            return evidence

        found = list(findings(document, examine_at_first if share else examine))
        if not missed or not share:
            return found
        length = max(_SHORTEST_STRETCH, math.ceil(len(missed) / (cores * _STRETCHES_PER_CORE)))
        ends = [*missed[::length], missed[-1] + 1]
        stretches = [Stretch(document, start, end, self._disk) for start, end in pairwise(ends)]
        for _, examined in share(_examine_stretch, stretches) if len(stretches) > 1 else ():
            for obligation, evidence in examined.items():
                advance()
                self._remember(obligation, evidence)
        return list(findings(document, examine))

    def _keep(self, obligation: Obligation, evidence: Evidence) -> Evidence:
        self._remember(obligation, evidence)
        if self._disk.folder and evidence.result is not Result.FAULT:
            self._disk.put(obligation.digest, evidence)
        return evidence

    def _remember(self, obligation: Obligation, evidence: Evidence) -> None:
        self._memory[obligation] = evidence
        if len(self._memory) > MAX_REMEMBERED:
            self._memory.popitem(last=False)


def _examine_stretch(stretch: Stretch) -> Examined:
    cache, places, examined = EvidenceCache(stretch.disk), count(), Examined()

    def examine(obligation: Obligation) -> Evidence | None:
        place = next(places)
        if place >= stretch.end:
            raise _Finished
        if place < stretch.start:
            return cache.known(obligation)
        examined[obligation] = cache.examine(obligation)
        return examined[obligation]

    with suppress(_Finished):
        list(findings(stretch.document, examine))
    return examined
