r"""Inequalities that a text offers as the region in which its time-series model is stationary or invertible.

They are compared with the roots of the model's own polynomial, so $x_t = \varepsilon_t - \theta_1 \varepsilon_{t-1}
- \theta_2 \varepsilon_{t-2}$ and the same model with plus signs have different regions.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from derive.evaluate import Outcome, screen
from derive.inquiry.edits import Slip, edits
from derive.inquiry.evidence import Evidence, Repair, Result
from derive.inquiry.roots import region
from derive.judge import judge
from derive.latex.reading import Kind, Node, ReadError, Scope, read
from derive.results import HOLDS, Verdict
from derive.scoping import Obligation
from derive.terms import Claim, TermError, all_of, iff, implies

_STRICT = {r"\le": "<", r"\ge": ">"}
_MAX_EDITS = 40


def examine_region(obligation: Obligation) -> Evidence:
    """The step lists the inequalities. `before` is the model, and `after` its series or noise, with any order."""
    # Authors differ on whether the boundary belongs to the region.
    step = replace(
        obligation.step, args=tuple(replace(one, text=_STRICT.get(one.text, one.text)) for one in obligation.step.args)
    )
    try:
        judgement = judge(_claim(obligation, step))
    except (ReadError, TermError, StopIteration):
        return Evidence(Result.UNREAD)
    if judgement.verdict in HOLDS and step == obligation.step:
        return Evidence(Result.HOLDS, judgement=judgement)
    if judgement.verdict is not Verdict.REFUTED:
        return Evidence(Result.UNDECIDED)
    return Evidence(
        Result.FAILS, judgement=judgement, repair=_repair(obligation, step) if "region" in obligation.cues else None
    )


def _claim(obligation: Obligation, step: Node) -> Claim:
    if obligation.before is None or obligation.after is None:
        raise TermError("a region belongs to a model")
    name, *order = obligation.after.items
    model, *terms = read([obligation.before, *step.args], Scope()).terms
    family = next(symbol for symbol in model.free if symbol.name == name.latex and symbol.data.arity)
    roots, stated = region(model, family, int(order[0].text) if order else None), all_of(*terms)
    if stated.free != roots.free:
        raise TermError("these are not inequalities in the model's coefficients")
    return Claim((iff if "region" in obligation.cues else implies)(stated, roots))


def _repair(obligation: Obligation, step: Node) -> Repair | None:
    for place, node in reversed(list(enumerate(step.args))):
        for edit in islice((edit for edit in edits(node) if edit.slip is Slip.SIGN), _MAX_EDITS):
            mended = Node(Kind.LIST, ",", (*step.args[:place], edit.step, *step.args[place + 1 :]))
            try:
                claim = _claim(obligation, mended)
            except (ReadError, TermError):
                continue
            if screen(claim).outcome is Outcome.HELD and judge(claim, prove=False).verdict in HOLDS:
                return Repair(replace(edit, step=mended, path=(place, *edit.path)), Claim(claim.conclusion.args[0]))
    return None
