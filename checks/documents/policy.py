r"""What to say of a step that does not hold.

Most equations that fail are not mistakes: they are conditions, or rest on something that was not understood. So a
counterexample alone accuses nobody. There must also be evidence that the text meant an identity, in one of two ways:

- A telling edit mends it. $\sum (x_i - \bar x)^2 = \sum x_i^2 + n \bar x^2$ holds with one sign turned, and no
  unread hypothesis would make that so.
- The text asserts it, and everything that it says of the step's symbols was understood.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from checks.documents.finding import Finding
from checks.documents.steps import Role, Step
from derive.evaluate import Outcome
from derive.inquiry.assumptions import Assumption
from derive.inquiry.edits import Weight
from derive.inquiry.examination import (
    HOLDS,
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
from derive.latex.reading import Kind, Misfit, Node, ReadError, ShapeClash, head, key, mentions, relation
from derive.latex.reading.heads import letter_of
from derive.prose.context import Context, Standing, variants
from derive.prose.cues import SUPPOSING, Mood
from derive.prose.passage import is_constant
from derive.prose.posing import Posed
from derive.prose.supposing import is_moment, meaning_of
from derive.results import Counterexample, Judgement, Verdict
from derive.terms import AVERAGING, RELATIONS, Claim, Op, Term, le, norm, subterms

_ABOUT_CHANCE = {"independent", "iid", "uncorrelated", "normal", "stationary", "centred", "noise", "identical"}
_ABOUT_MATRICES = {"symmetric", "orthogonal", "orthonormal", "diagonal", "idempotent", "unit", "identity", "centred"}
_TACIT = ("usual", "range")  # assumptions that go without saying
_TRIED = {"independent", "uncorrelated", "normal", "centred", "symmetric", "orthogonal"}
_SYNONYMS = {
    "independent": {"independent", "iid", "uncorrelated", "noise"},
    "symmetric": {"symmetric", "definite", "semidefinite"},
}


@dataclass(frozen=True)
class Surroundings:
    sides: tuple[Node, ...] = ()  # of the step's chain
    verdicts: tuple[Verdict, ...] = ()  # of the signs before it
    puzzles: int = 0  # equations of the section that were not understood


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
    redefines = _may_define(step)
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
        if step.role is Role.SUPPOSED or (redefines and step.role is Role.OPEN and not _is_meant(context, step)):
            return None
        reason = found.undecided.reason if found.undecided else "it could not be decided"
        return step.finding(Verdict.UNKNOWN, reason, Judgement(Verdict.UNKNOWN, found.posed.claim, reason))
    return _Case(context, step, found, found.posed, around).decide()


def _may_define(step: Step) -> bool:
    written = head(step.relation.args[0])
    return step.is_equation and not step.is_continuation and written is not None and written.is_pattern


def _is_meant(context: Context, step: Step) -> bool:
    """Whether the left side has its meaning from a model or from the prose, so that this is a claim about it."""
    known = meaning_of(context, *step.relation.args)
    if known is None and (written := head(step.relation.args[0])) is not None and written.subscripts:
        wholes = (meaning for name in variants(written.base) for meaning in context.meanings(name))
        return any(not whole.signature.indices and context.is_current(whole.section) for whole in wholes)
    if known is None:
        return False
    is_power = step.relation.args[0].latex == known.left.latex + "^{2}"
    return known.standing is Standing.USUAL or is_moment(known.body) or is_power


def _equals_earlier(context: Context, step: Step, around: Surroundings) -> bool:
    signs = step.statement.chain.signs[step.place - 1 : step.place + 1]
    if any(sign.text != "=" for sign in signs) or step.node is not step.relation:
        return False
    bridge = relation(around.sides[step.place - 1], "=", step.relation.args[1])
    return examine(context, bridge, step.statement.chain.conditions).held


def _clash(context: Context, step: Step, found: Examination, clash: ShapeClash, defining: bool) -> Finding | None:
    keys = context.through_definitions(mentions(step.node)).intersection(context.symbols)
    stale = sorted(name for name in keys if not context.is_current(context.symbols[name].section))
    if stale and _may_define(step) and not defining:
        return None
    unsure = any(name in context.doubts for name in context.through_definitions(mentions(step.node)))
    if any("as a row" in context.doubts.get(name, "") for name in mentions(step.node)):
        return step.unread(clash)
    mended = None if defining or not step.is_equation else repair(context, found, [Weight.FAIR])
    if mended is None and not (defining or stale or unsure) and step.is_equation:
        mended = repair(context, found, [Weight.TELLING, Weight.WEAK])
    if mended is None or mended.edit.weight is Weight.WEAK:
        if _may_define(step) and not defining and step.role is not Role.ASSERTED:
            return None
        # A scalar added to a vector, or a row to a matrix, may be meant for every entry or row.
        broadcasts = "add" in clash.cause and any(part in clash.cause for part in ("1 × ", r"1 \times"))
        if stale or broadcasts or step.passage.gist.hedges or (unsure and not defining):
            advice = f"Declare the shape of ${stale[0]}$ in this section." if stale else ""
            return step.finding(
                Verdict.UNKNOWN, f"{clash.cause}, if the shapes are as they were understood", advice=advice
            )
    return _clashing(step, clash, mended)


def _clashing(step: Step, clash: ReadError, mended: Repair | None) -> Finding:
    judgement = Judgement(Verdict.REFUTED, None, clash.cause, counterexample=Counterexample(note=clash.cause))
    return replace(step.finding(Verdict.REFUTED, "its shapes clash", judgement), fix=mended and step.fix(mended))


class _Case:
    """The evidence on one step that has a counterexample."""

    def __init__(self, context: Context, step: Step, found: Examination, posed: Posed, around: Surroundings) -> None:
        self.context, self.step, self.found, self.around = context, step, found, around
        self.posed, self.claim = posed, posed.claim
        self.quantities = sorted(
            (s for s in self.claim.conclusion.free if not s.is_integer or s.is_random), key=lambda s: s.name
        )
        self.doubts = list(self._doubts())
        self.strangers = [symbol for symbol in self.quantities if not self._is_declared(symbol)]

    def decide(self) -> Finding | None:
        step = self.step
        follows = step.statement.mood is Mood.CONDITION and self.context.conditions
        if (step.role is Role.SUPPOSED and not (follows or step.is_computation)) or self._only_sets_a_value():
            return None
        if not self.quantities and not self.claim.conclusion.free:
            return self._arithmetic()
        stated = next(posed.claim for posed in self.found.failures if not any(fact.where for fact in posed.used))
        if step.role is not Role.SUPPOSED and (tacit := rescue(stated, only=_TACIT)):
            self.claim = stated
            return self._conditional(tacit)
        # Against a bare 0 or 1, an edit may hold by accident.
        is_balance = any(is_constant(side) for side in step.relation.args) and not step.is_continuation
        if not (is_balance and self.doubts) and (mended := self._repair(Weight.TELLING)):
            return None if self._is_variant(mended) else self._refuted(mended)
        if step.role is Role.SUPPOSED or (
            _may_define(step) and step.role is Role.OPEN and not _is_meant(self.context, step)
        ):
            return None
        mended = None if self.doubts else self._repair(Weight.FAIR)
        looks_given = self._looks_given()
        assumption = None if looks_given and step.role is Role.OPEN else rescue(self.claim, self._denied())
        if assumption is not None and assumption.name == "centred" and not self.doubts:
            mended = mended or self._repair(Weight.WEAK)
            assumption = None if mended and len(mended.edit.new.latex) >= len(mended.edit.old.latex) else assumption
        if assumption is not None:
            return self._conditional(assumption)
        if mended is not None and not self.doubts and not (looks_given and step.role is Role.OPEN):
            return self._refuted(mended)
        if not self.doubts:
            mended = self._repair(Weight.WEAK)
            if self._is_convincing(mended, looks_given) and not thoroughly(self.claim).edge:
                return self._refuted(mended)
        if _may_define(step) and not _is_meant(self.context, step):
            return None
        if not _may_define(step) and step.role is Role.OPEN and (looks_given or not step.is_equation):
            return None
        return self._unknown()

    # What the step looks like

    def _sides(self) -> tuple[frozenset[Term], frozenset[Term]]:
        relations = (
            term for term in subterms(self.claim.conclusion) if term.op in (*RELATIONS, Op.BIG_O, Op.ROUNDS_TO)
        )
        term = next(relations, self.claim.conclusion)
        left, right = term.args if len(term.args) == 2 else (term, term)
        return left.free.intersection(self.quantities), right.free.intersection(self.quantities)

    def _is_variant(self, mended: Repair) -> bool:
        """Whether this is another version of an earlier definition, such as the same with $n$ for $n - 1$."""
        step = self.step
        if not _may_define(step) or step.role is Role.ASSERTED or step.node is not step.relation:
            return False
        known = meaning_of(self.context, *step.relation.args)
        if known is None or known.standing is not Standing.STATED:
            return any(fact.nodes == (mended.edit.step,) for fact in self.posed.used)
        return not self.context.is_current(known.section) or known.body == mended.edit.step.args[1]

    def _only_sets_a_value(self) -> bool:
        """As in "the derivative ... $= 0$", or "$\\sigma^2 = Var(x) = 4$"."""
        step = self.step
        if not is_constant(step.relation.args[1]) or not step.is_equation:
            return False
        first = step.statement.chain.sides[0]
        differentiates = any(mark in first.latex for mark in (r"\partial", r"\nabla", r"\mathrm{d}", r"\frac{d", "'("))
        supposed = step.statement.mood in (*SUPPOSING, Mood.CONDITION)
        return supposed or (differentiates and step.relation.args[1].latex in ("0", r"\mathbf{0}"))

    def _looks_given(self) -> bool:
        """Whether it has the form of a constraint: it ties down a symbol that only one side has."""
        step = self.step
        if any(is_constant(side) for side in step.relation.args):
            return True
        if not step.is_continuation and any(
            head(side) and not meaning_of(self.context, side, side) for side in step.relation.args
        ):
            return not _is_meant(self.context, step)
        left, right = self._sides()
        tied = self._tied()
        unmoored = is_moment(step.relation.args[0]) and left.isdisjoint(tied) and not any(s.is_random for s in right)
        return bool(right - left - tied) or unmoored

    def _tied(self) -> frozenset[Term]:
        """The symbols whose values the hypotheses link to others, and do not merely bound."""
        links = (Op.EQ, Op.DISTRIBUTED, Op.WHITE_NOISE, Op.MINIMISES)
        parts = (part for hypothesis in self.claim.hypotheses for part in subterms(hypothesis) if part.op in links)
        return frozenset().union(*(part.free for part in parts))

    def _is_convincing(self, mended: Repair | None, looks_given: bool) -> bool:
        """Whether to refute a step of which nothing is in doubt, without a telling edit."""
        step, (left, right) = self.step, self._sides()
        if any(symbol in left ^ right for symbol in self.strangers) or (mended is None and right - left - self._tied()):
            return False
        if mended is None and any(is_constant(side) for side in step.relation.args) and not self._is_determined():
            return False
        if self.strangers:
            has_chance = any(symbol.is_random for symbol in self.quantities)
            if has_chance and not all(symbol.is_random for symbol in self.strangers):
                return False
            if self.around.puzzles and mended is None:
                return False
        if step.role is Role.ASSERTED:
            if _may_define(step) and not meaning_of(self.context, *step.relation.args):
                return mended is not None or (not looks_given and not self.strangers) or self._is_process(left)
            return (
                mended is not None
                or not looks_given
                or not (self.strangers or self.around.puzzles or right - left - self._tied())
            )
        if _may_define(step):
            return _is_meant(self.context, step) and not self.strangers and (mended is not None or not looks_given)
        if not step.is_equation:
            return step.statement.math.display and not looks_given and not self.strangers and self._applies_operator()
        if mended is not None:
            return not self.strangers or self._applies_operator()
        return not looks_given and (self._applies_operator() or not self.strangers) and not self.around.puzzles

    def _is_determined(self) -> bool:
        """Whether definitions or laws could fix the value of the step, so that it need not be a constraint."""
        defined = any(self.context.meanings(name) for name in mentions(self.step.node))
        return defined or self.step.is_continuation or self._tied().issuperset(self.quantities)

    def _brings_in(self, symbols: frozenset[Term]) -> bool:
        """Whether the right side uses one of these just once, and plainly, so that no sign or factor could cancel it."""
        conclusion = self.claim.conclusion
        right = (conclusion.args[0] if conclusion.op is Op.ALMOST_SURELY else conclusion).args[-1]
        parts = list(subterms(right))
        if any(part.op in (*AVERAGING, Op.DERIVATIVE, Op.GRADIENT, Op.NAMED) for part in parts):
            return False
        written = [part.text for part in self.step.relation.args[1].walk()]
        is_run = any(part.kind is Kind.DOTS for part in self.step.relation.args[1].walk())
        return any(
            written.count(symbol.name.partition("_")[0]) == 1 or (is_run and symbol.data.arity) for symbol in symbols
        )

    def _is_process(self, left: frozenset[Term]) -> bool:
        process = self.context.process
        return process is not None and not self.strangers and any(symbol.name == process[1] for symbol in left)

    def _applies_operator(self) -> bool:
        """Whether the left side asks for something to be worked out."""
        asking = (
            Op.EXPECTATION,
            Op.VARIANCE,
            Op.COVARIANCE,
            Op.CORRELATION,
            Op.PROBABILITY,
            Op.DERIVATIVE,
            Op.GRADIENT,
        )
        asking += (Op.JACOBIAN, Op.SUM, Op.INTEGRAL, Op.TRACE, Op.DET, Op.PRODUCT, Op.NORM, Op.INVERSE)
        return any(term.op in asking for term in subterms(self.claim.conclusion))

    # What may have been missed

    def _keys(self, symbol: Term) -> set[str]:
        name = key(symbol.name)
        alike = (other for other in variants(name) if not self.context.is_stale(other) and other in self.context.seen)
        return {
            name,
            name + "^{2}",
            *(other for other in alike if symbol.data.arity or letter_of(other) == letter_of(name)),
        }

    def _is_declared(self, symbol: Term) -> bool:
        context = self.context
        name = key(symbol.name)
        names = self._keys(symbol) | ({name.partition("_")[0]} if name[-2:-1].isdigit() else set())
        sections = [context.accounted[other] for other in names if other in context.accounted]
        return any(context.is_current(section) for section in sections)

    def _doubts(self) -> Iterator[str]:
        context, step = self.context, self.step
        written = context.through_definitions(mentions(step.node))
        names = written.union(*map(self._keys, self.quantities))
        names -= {
            meaning.signature.key for meaning in self.posed.setting.meanings if meaning.standing is Standing.STATED
        }
        yield from (
            f"${name}$ may be constrained: {context.doubts[name]}" for name in sorted(names) if name in context.doubts
        )
        yield from self.found.reservations
        for meaning in self.posed.setting.meanings:
            if meaning.signature.key in written and not (meaning.pinned or context.is_current(meaning.section)):
                yield f"${meaning.left.latex}$ was defined in another section, and may mean something else here"
        if step.passage.gist.hedges:
            yield f"its sentence says “{step.passage.gist.hedges[0]}”, which was not understood"
        has_chance = any(symbol.is_random for symbol in self.quantities)
        has_matrices = any(symbol.shape[0].op is not Op.NUMBER for symbol in self.quantities)
        loose = context.stray & (
            (_ABOUT_CHANCE if has_chance else set()) | (_ABOUT_MATRICES if has_matrices else set())
        )
        # One of the usual assumptions alone is tried anyway.
        if len(loose) > 1 or loose - _TRIED:
            yield f"the text says “{min(loose)}”, and it is not clear of what"
        for symbol in self.quantities:
            decorated = symbol.name.startswith((r"\hat", r"\tilde", r"\bar", r"\dot")) or any(
                mark in symbol.name for mark in "*'"
            )
            if (decorated or symbol.data.smooth) and not self._is_declared(symbol):
                yield f"${symbol.name}$ is not defined"
        if any(
            meaning.standing is Standing.USUAL
            and meaning.signature.key in written
            and meaning.signature.key in (r"\sigma", r"\mu")
            for meaning in self.posed.setting.meanings
        ):
            yield "one of its symbols has only its usual meaning"

    def _denied(self) -> set[str]:
        records = (self.context.symbols.get(name) for symbol in self.quantities for name in self._keys(symbol))
        return {tag for record in records if record is not None for tag in record.denied}

    def _repair(self, weight: Weight) -> Repair | None:
        # Many edits make an inequality hold, by making it say less.
        if not self.step.is_equation and (weight is not Weight.TELLING or self.step.relation.text != r"\sim"):
            return None
        left, right = self._sides()
        if any(symbol.data.smooth for symbol in self.strangers if symbol in left ^ right):
            return None
        if weight is not Weight.WEAK and self._brings_in(right - left - self._tied()):
            return None
        if len(right - left - self._tied()) > 1 + (weight is Weight.WEAK) and left - right:
            return None  # no one edit could connect the sides
        return repair(self.context, self.found, [weight], mentions(self.step.node) - self.context.seen)

    # Findings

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
        if _may_define(self.step) and self.step.role is not Role.ASSERTED:
            return None
        return self._refuted(self._repair(Weight.TELLING))

    def _refuted(self, mended: Repair | None) -> Finding:
        judgement = self._judgement(Verdict.REFUTED)
        if judgement.counterexample is None:
            return self._unknown()
        rows = list(dict.fromkeys(fact.where for fact in self.posed.used if fact.where))
        reason = f"it does not follow from {' and '.join(rows)}" if rows else judgement.reason
        return replace(self.step.finding(Verdict.REFUTED, reason, judgement), fix=mended and self.step.fix(mended))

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
                if _may_define(step) and not _is_meant(self.context, step)
                else step.finding(Verdict.UNKNOWN, needed, Judgement(Verdict.UNKNOWN, self.claim), assumption.sentence)
            )
        judgement = replace(self._judgement(Verdict.CONDITIONAL), assumptions=claim.hypotheses)
        return step.finding(Verdict.CONDITIONAL, f"false as declared; {needed}", judgement, assumption.sentence)

    def _is_declared_all(self, assumption: Assumption) -> bool:
        return all(map(self._is_declared, assumption.symbols))

    def _unknown(self) -> Finding:
        advice = ""
        if self.doubts:
            why = self.doubts[0]
        elif self.strangers:
            why = f"nothing in this section says what ${self.strangers[0].name}$ is"
        else:
            why = "it may be a condition, or rest on something that is not stated"
        unexplained = self.strangers or [
            s for s in self.quantities if any(k in self.context.doubts for k in self._keys(s))
        ]
        if unexplained:
            name = unexplained[0].name
            advice = rf"Define ${name}$ by a formula, as in “Let ${name} = \dots$”, or say what it satisfies."
        judgement = Judgement(Verdict.UNKNOWN, self.claim, assumptions=self.claim.hypotheses)
        return self.step.finding(Verdict.UNKNOWN, f"it does not hold in general, but {why}", judgement, advice)


def _nearly(conclusion: Term) -> bool:
    """Whether both sides of a worked example agree to two percent, where one of them was rounded."""
    rounded = any(term.op is Op.NUMBER and not term.is_integer for term in subterms(conclusion))
    if conclusion.op not in (Op.EQ, Op.ROUNDS_TO):
        return False
    left, right = conclusion.args
    limit = 50 if rounded else 200
    whole = right.op is Op.NUMBER and any(term.op in (Op.DIV, Op.SQRT, Op.EXP, Op.LOG) for term in subterms(left))
    return (rounded or whole) and quickly(Claim(le(limit * norm(left - right), norm(left)))).outcome is Outcome.HELD
