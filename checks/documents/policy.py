r"""What to say of a step that does not hold.

Most equations that fail are not mistakes: they are conditions, or rest on something that was not understood. So a
counterexample alone accuses nobody. There must also be evidence that the text meant an identity, in one of two ways:

- A telling edit mends it. $\sum (x_i - \bar x)^2 = \sum x_i^2 + n \bar x^2$ holds with one sign turned, and no
  unread hypothesis would make that so.
- The text asserts it, and everything that it says of the step's symbols was understood.
"""

from __future__ import annotations

import re
from dataclasses import replace

from checks.documents.evidence import Evidence, Surroundings, is_meant, may_define
from checks.documents.finding import Finding
from checks.documents.steps import Role, Step
from derive.evaluate import Outcome
from derive.inquiry.assumptions import Assumption
from derive.inquiry.edits import Weight
from derive.inquiry.examination import (
    HOLDS,
    MATRIX_NOTATION,
    Examination,
    Repair,
    assuming,
    examine,
    quickly,
    repair,
    rescue,
    thoroughly,
)
from derive.judge import judge
from derive.latex.reading import Kind, Misfit, ReadError, ShapeClash, mentions, relation
from derive.prose.context import Context
from derive.prose.cues import Mood
from derive.prose.passage import is_constant
from derive.prose.supposing import meaning_of
from derive.results import Counterexample, Judgement, Verdict
from derive.terms import Claim, Op, Term, le, norm, subterms

_WORKED = (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE, Op.DERIVATIVE, Op.GRADIENT)
_TACIT = ("usual", "range")  # assumptions that go without saying
_SYNONYMS = {
    "independent": {"independent", "iid", "uncorrelated", "noise"},
    "symmetric": {"symmetric", "definite", "semidefinite"},
}


def weigh(
    context: Context, step: Step, found: Examination, around: Surroundings, *, defining: bool = False
) -> Finding | None:
    """The finding for a step that was not confirmed, or None if it is a condition or a definition."""
    if step.statement.mood is Mood.DENIED:
        return None
    if (
        around.verdicts[-1:] == (Verdict.REFUTED,)
        and not step.left_opens_line
        and _equals_earlier(context, step, around)
    ):
        return step.finding(
            Verdict.UNKNOWN, "its left side is the one refuted above; it does equal the side before that"
        )
    if isinstance(found.error, ShapeClash):
        return _clash(context, step, found, found.error, defining)
    redefines = may_define(step)
    if isinstance(found.error, Misfit) and step.is_equation and step.role is not Role.SUPPOSED:
        # Some of the shapes were guessed, so the clash counts only if a transpose or an exchange removes it.
        mended = None if redefines and step.role is not Role.ASSERTED else repair(context, found, [Weight.FAIR])
        is_row = any("as a row" in context.doubts.get(name, "") for name in mentions(step.node))
        if mended is not None and not step.passage.gist.hedges and not is_row:
            return _clashing(step, found.error, mended)
    if found.posed is None:
        error = found.error or ReadError("it could not be read")
        return None if redefines or (step.role is Role.SUPPOSED and not step.is_equation) else step.unread(error)
    if found.posed.reading.loose:
        return step.finding(Verdict.UNKNOWN, f"it is not an exact statement: {found.posed.reading.loose}")
    if not found.failures:
        if step.role is Role.SUPPOSED or (redefines and step.role is Role.OPEN and not is_meant(context, step)):
            return None
        reason = found.undecided.reason if found.undecided else "it could not be decided"
        return step.finding(Verdict.UNKNOWN, reason, Judgement(Verdict.UNKNOWN, found.posed.claim, reason))
    return _Case(context, step, found, found.posed, around).decide()


def _equals_earlier(context: Context, step: Step, around: Surroundings) -> bool:
    signs = step.statement.chain.signs[step.place - 1 : step.place + 1]
    if any(sign.text != "=" for sign in signs) or step.node is not step.relation:
        return False
    bridge = relation(around.sides[step.place - 1], "=", step.relation.args[1])
    return examine(context, bridge, step.statement.chain.conditions).held


def _clash(context: Context, step: Step, found: Examination, clash: ShapeClash, defining: bool) -> Finding | None:
    keys = context.through_definitions(mentions(step.node)).intersection(context.symbols)
    stale = sorted(name for name in keys if context.is_stale(name) or context.is_far(name))
    if defining or found.clashes_afresh:
        stale = []
    if stale and may_define(step):
        return None
    if not MATRIX_NOTATION.search(step.node.latex) and examine(Context(context.macros), step.node).held:
        return step.finding(Verdict.UNKNOWN, f"it holds of numbers, but as its symbols were understood: {clash.cause}")
    unsure = any(name in context.doubts for name in context.through_definitions(mentions(step.node)))
    if any("as a row" in context.doubts.get(name, "") for name in mentions(step.node)):
        return step.unread(clash)
    mended = None if defining or not step.is_equation else repair(context, found, [Weight.FAIR])
    if mended is None and not (defining or stale or unsure) and step.is_equation:
        mended = repair(context, found, [Weight.TELLING, Weight.WEAK])
    if mended is None or mended.edit.weight is Weight.WEAK:
        if may_define(step) and not defining and step.role is not Role.ASSERTED:
            return None
        # A scalar added to a vector, or a row to a matrix, may be meant for every entry or row.
        broadcasts = "add" in clash.cause and any(part in clash.cause for part in ("1 × ", r"1 \times"))
        if (
            stale
            or broadcasts
            or (defining and "square" in clash.cause)
            or step.passage.gist.hedges
            or (unsure and not defining)
        ):
            advice = f"Declare the shape of ${stale[0]}$ in this section." if stale else ""
            return step.finding(
                Verdict.UNKNOWN, f"{clash.cause}, if the shapes are as they were understood", advice=advice
            )
    return _clashing(step, clash, mended)


def _clashing(step: Step, clash: ReadError, mended: Repair | None) -> Finding:
    judgement = Judgement(Verdict.REFUTED, None, clash.cause, counterexample=Counterexample(note=clash.cause))
    return replace(
        step.finding(Verdict.REFUTED, "its shapes clash", judgement), fix=step.fix(mended) if mended else None
    )


class _Case(Evidence):
    """From the evidence to a finding."""

    def decide(self) -> Finding | None:
        step = self.step
        follows = step.statement.mood is Mood.CONDITION and self.context.conditions
        if (step.role is Role.SUPPOSED and not (follows or step.is_computation)) or self.only_sets_a_value():
            return None
        if may_define(step) and is_constant(step.relation.args[1]):
            known = meaning_of(self.context, *step.relation.args)
            if (known is None or is_constant(known.body)) and not is_meant(self.context, step) and not self._rows():
                return None  # the next example's value
        if not self.quantities and not self.claim.conclusion.free:
            return self._arithmetic()
        if _only_orders(step):
            return self._unknown()
        stated = next(posed.claim for posed in self.found.failures if not any(fact.where for fact in posed.used))
        if step.role is not Role.SUPPOSED and (tacit := rescue(stated, only=_TACIT)):
            self.claim = stated
            return self._conditional(tacit)
        left, right = self.sides()
        if any(symbol.data.smooth for symbol in self.strangers if symbol in left ^ right) or "argm" in step.node.latex:
            return None if step.role is Role.OPEN else self._unknown()
        if quickly(self.claim).edge or thoroughly(self.claim).edge:
            self.doubts.append("it fails only at a special value, such as a zero, a tie or a size of one")
            assumption = rescue(self.claim, self.denied()) if step.role is not Role.SUPPOSED else None
            return self._conditional(assumption) if assumption else self._unknown()
        # Against a bare 0 or 1, an edit may hold by accident.
        is_balance = any(is_constant(side) for side in step.relation.args) and not step.is_continuation
        if not (is_balance and self.doubts) and (mended := self._repair(Weight.TELLING)):
            return None if self.is_variant(mended) else self._refuted(mended)
        if step.role is Role.SUPPOSED or (
            may_define(step) and step.role is Role.OPEN and not is_meant(self.context, step)
        ):
            return None
        mended = None if self.doubts else self._repair(Weight.FAIR)
        looks_given = self.looks_given()
        assumption = None if looks_given and step.role is Role.OPEN else rescue(self.claim, self.denied())
        if assumption is not None and assumption.name == "centred" and not self.doubts:
            mended = mended or self._repair(Weight.WEAK)
            assumption = None if mended and len(mended.edit.new.latex) >= len(mended.edit.old.latex) else assumption
        if assumption is not None:
            return self._conditional(assumption)
        if self._is_odd_one_out():
            return self._refuted(mended or self._repair(Weight.WEAK))
        if mended is not None and not self.doubts and not (looks_given and step.role is Role.OPEN):
            return self._refuted(mended)
        if not self.doubts:
            mended = self._repair(Weight.WEAK)
            if self.is_convincing(mended, looks_given):
                return self._refuted(mended)
        if may_define(step) and not is_meant(self.context, step):
            return None
        if (
            not may_define(step)
            and step.role is Role.OPEN
            and (looks_given or not step.is_equation)
            and not self._works_out()
        ):
            return None
        return self._unknown()

    def _is_odd_one_out(self) -> bool:
        """In `a = b = c`, whether `a = c` holds, and `b` has no symbol of its own that could explain it."""
        step, sides = self.step, self.around.sides
        signs = [sign.text for sign in step.statement.chain.signs[step.place : step.place + 2]]
        if signs != ["=", "="] or step.node is not step.relation or self.found.reservations:
            return False
        (first, middle), last = step.node.args, sides[step.place + 2]
        if last.kind is Kind.UNREADABLE or first == last or not mentions(middle) <= mentions(first) | mentions(last):
            return False
        bridge = examine(self.context, relation(first, "=", last), step.statement.chain.conditions)
        return bridge.held and bridge.posed is not None and not any(fact.where for fact in bridge.posed.used)

    def _works_out(self) -> bool:
        """Whether it expands a moment or a derivative, which must not become a hypothesis for later steps."""
        conclusion = self.claim.conclusion
        return self.step.is_computation and any(part.op in _WORKED for part in subterms(conclusion))

    def _repair(self, weight: Weight) -> Repair | None:
        # Many edits make an inequality hold, by making it say less.
        if not self.step.is_equation and (weight is not Weight.TELLING or self.step.relation.text != r"\sim"):
            return None
        left, right = self.sides()
        if weight is not Weight.WEAK and self.brings_in(right - left - self.tied()):
            return None
        if len(right - left - self.tied()) > 1 + (weight is Weight.WEAK) and left - right:
            return None  # no one edit could connect the sides
        return repair(self.context, self.found, [weight], mentions(self.step.node) - self.context.seen)

    def _rows(self) -> list[str]:
        """The earlier conditions under which it was tried."""
        return list(dict.fromkeys(fact.where for fact in self.posed.used if fact.where))

    def _judgement(self, verdict: Verdict) -> Judgement:
        trial = thoroughly(self.claim)
        return Judgement(verdict, self.claim, trial.reason, self.claim.hypotheses, counterexample=trial.counterexample)

    def _arithmetic(self) -> Finding | None:
        if (
            all(side.kind in (Kind.NUMBER, Kind.SIGNED) for side in self.step.relation.args)
            or self.step.passage.gist.hedges
        ):
            return self._unknown()
        if "%" in self.step.statement.math.text:
            return self.step.finding(Verdict.UNKNOWN, "it fails if its percent sign means a hundredth, and not a unit")
        if _nearly(self.claim.conclusion):
            return self.step.finding(
                Verdict.UNKNOWN, "the two sides are close, and may differ only by earlier rounding"
            )
        if may_define(self.step) and self.step.role is not Role.ASSERTED:
            return None
        return self._refuted(self._repair(Weight.TELLING))

    def _refuted(self, mended: Repair | None) -> Finding:
        judgement = self._judgement(Verdict.REFUTED)
        if judgement.counterexample is None:
            return self._unknown()
        reason = f"it does not follow from {' and '.join(self._rows())}" if self._rows() else judgement.reason
        return replace(
            self.step.finding(Verdict.REFUTED, reason, judgement), fix=self.step.fix(mended) if mended else None
        )

    def _conditional(self, assumption: Assumption) -> Finding | None:
        step, claim = self.step, assuming(self.claim, assumption)
        words = _SYNONYMS.get(assumption.name, {assumption.name})
        is_deviation = assumption.name == "positive" and all(r"\sigma" in symbol.name for symbol in assumption.symbols)
        if (words & step.passage.gist.stray or is_deviation or assumption.name in _TACIT) and (
            judgement := judge(claim)
        ).verdict in HOLDS:
            reason = f"taking the text to mean: {assumption.sentence}"
            return step.finding(judgement.verdict, "; ".join(filter(None, (judgement.reason, reason))), judgement)
        needed = f"it holds under one more assumption: {assumption.sentence}"
        unsure = (
            self.doubts
            or words & self.context.stray
            or (not assumption.standard and (self.strangers or self.around.puzzles))
        )
        unsure = unsure or (self.around.puzzles and any(symbol in assumption.symbols for symbol in self.strangers))
        if unsure or (
            not assumption.standard and assumption.name != "orthogonal" and not self._is_declared_all(assumption)
        ):
            return (
                None
                if may_define(step) and not is_meant(self.context, step)
                else step.finding(Verdict.UNKNOWN, needed, Judgement(Verdict.UNKNOWN, self.claim), assumption.sentence)
            )
        judgement = replace(self._judgement(Verdict.CONDITIONAL), assumptions=claim.hypotheses)
        return step.finding(Verdict.CONDITIONAL, f"false as declared; {needed}", judgement, assumption.sentence)

    def _is_declared_all(self, assumption: Assumption) -> bool:
        return all(map(self.is_declared, assumption.symbols))

    def _unknown(self) -> Finding:
        advice = ""
        if self.doubts:
            why = self.doubts[0]
        elif self.strangers:
            why = f"nothing in this section says what ${self.strangers[0].name}$ is"
        else:
            why = "it may be a condition, or rest on something that is not stated"
        unexplained = self.strangers or [
            s for s in self.quantities if any(k in self.context.doubts for k in self.keys_of(s))
        ]
        if unexplained:
            name = unexplained[0].name
            advice = rf"Define ${name}$ by a formula, as in “Let ${name} = \dots$”, or say what it satisfies."
        judgement = Judgement(Verdict.UNKNOWN, self.claim, assumptions=self.claim.hypotheses)
        return self.step.finding(Verdict.UNKNOWN, f"it does not hold in general, but {why}", judgement, advice)


def _only_orders(step: Step) -> bool:
    """Whether an inequality compares two members of one list, which says how the list is numbered."""
    sides = {re.sub(r"_\s*(\{[^{}]*\}|\w)|\s", "", side.latex) for side in step.relation.args}
    return not step.is_equation and len(sides) == 1


def _nearly(conclusion: Term) -> bool:
    """Whether both sides of a worked example agree to two percent, where one of them was rounded."""
    rounded = any(term.op is Op.NUMBER and not term.is_integer for term in subterms(conclusion))
    if conclusion.op not in (Op.EQ, Op.ROUNDS_TO):
        return False
    left, right = conclusion.args
    limit = 50 if rounded else 200
    whole = right.op is Op.NUMBER and any(term.op in (Op.DIV, Op.SQRT, Op.EXP, Op.LOG) for term in subterms(left))
    return (rounded or whole) and quickly(Claim(le(limit * norm(left - right), norm(left)))).outcome is Outcome.HELD
