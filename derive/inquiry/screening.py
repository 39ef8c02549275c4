r"""A cheap first look at the edits of a step that failed.

Reading a step together with its context is slow, since the types of its symbols are found by trial. An edit seldom
changes those types. So they are fixed as the failing step had them, the edit is read alone, and it is tried under the
hypotheses that are already typed. Only the few edits that pass are worth reading in full.
"""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto

from derive.evaluate import Effort, Outcome, trial
from derive.latex.reading import Node, ReadError, Scope
from derive.latex.reading.errors import Misfit
from derive.prose.posing import Posed, pose
from derive.terms import Claim, Term, TermError


class Screened(Enum):
    FAILS = auto()
    MISFITS = auto()  # it needs other shapes than the failing step had
    MAY_HOLD = auto()


class Screen:
    def __init__(self, scope: Scope, step: Node, failed: Posed) -> None:
        self.hypotheses = failed.claim.hypotheses
        self.setting = replace(failed.setting, facts=())
        self.scope = scope.copy()
        self.scope.declare(*failed.reading.undeclared.values())
        self.false: set[Term] = {failed.claim.conclusion}
        try:
            self.is_faithful = self._read(step).conclusion is failed.claim.conclusion
        except (ReadError, TermError):
            self.is_faithful = False

    def _read(self, step: Node) -> Claim:
        return next(pose(self.scope, step, self.setting, 1)).bare

    def look(self, edited: Node) -> Screened:
        if not self.is_faithful:
            return Screened.MAY_HOLD
        try:
            claim = self._read(edited)
        except Misfit:
            return Screened.MISFITS
        except (ReadError, TermError):
            return Screened.FAILS
        if claim.conclusion not in self.false:
            hypotheses = tuple(dict.fromkeys((*self.hypotheses, *claim.hypotheses)))
            if trial(Claim(claim.conclusion, hypotheses), effort=Effort.QUICK).outcome is not Outcome.REFUTED:
                return Screened.MAY_HOLD
            self.false.add(claim.conclusion)
        return Screened.FAILS
