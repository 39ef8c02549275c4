"""Why a step fails: how far its sides are apart, what would excuse it, and what edit or assumption would mend it."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import islice, permutations

from derive.discourse import Declares
from derive.evaluate import Effort, Outcome, screen, trial
from derive.inquiry import numbers, parts
from derive.inquiry.assumptions import Assumption
from derive.inquiry.attempts import Attempt, described, hypotheses
from derive.inquiry.edits import SWEEPING, TELLING, Edit, Slip
from derive.inquiry.evidence import Evidence, Gap, Missing, Repair, Result, View
from derive.inquiry.posing import Posed, Setting, averages, pose
from derive.inquiry.repairs import assuming, holds, repair, rescue
from derive.latex.reading import Kind, Node, ReadError, head, mentions, relation
from derive.results import Judgement, Verdict
from derive.scoping import Obligation, Standing, Task
from derive.scoping.forms import (
    EQUALITIES,
    ORDERS,
    is_computation,
    is_constant,
    is_unevaluated,
    is_unreadable,
    sides,
    sign_of,
    variants,
)
from derive.scoping.obligation import IN_FORCE
from derive.terms import ONE, Claim, Op, Sort, Term, TermError, make, subterms

_MOST_CLAIMS = 3  # sets of hypotheses under which an edit is tried
_MOST_RANGED = 3
_MENDABLE = (*EQUALITIES, *ORDERS, r"\sim", r"\approx", r"\propto", r"\to")


def diagnosed(failed: Attempt) -> Evidence:
    """All that can be learnt about why it fails."""
    posed, obligation = failed.posed, failed.setting.obligation
    if posed is None or not failed.claims:
        return failed.evidence
    evidence = _measured(failed, posed)
    if obligation.task is Task.EITHER and not is_computation(obligation.step) and not obligation.is_displayed:
        return evidence
    if "{log}" in posed.step.latex and not obligation.thorough and (base := _other_base(posed, failed.claims[0][1])):
        return replace(evidence, gap=None, excused=True, reservation=f"it holds for logarithms to base {base}")
    if evidence.gap is Gap.ROUNDING or (evidence.excused and not obligation.thorough):
        return evidence
    if evidence.view is not View.WHOLE and _may_differ_inside(obligation.step, posed, failed.claims[0][0]):
        return replace(evidence, gap=None)
    if sign_of(posed.step) in ORDERS and not obligation.thorough and _may_hold_if_positive(failed.claims[0][0]):
        return replace(evidence, excused=True, reservation="it may be meant of positive numbers, which is not said")
    evidence = replace(
        evidence,
        equals_before=_equal(failed.setting, obligation.before, sides(obligation.step)[1]),
        equals_after=_equal(failed.setting, sides(obligation.step)[0], obligation.after),
        solves=head(posed.step.args[0]) is not None and _solves(failed.claims),
    )
    mended, (claim, places) = _mended(failed, posed, evidence)
    if mended is not None and mended.edit.slip is Slip.LETTER and _differ_in_font(mended.edit):
        same = f"it holds if ${mended.edit.old.latex}$ is ${mended.edit.new.latex}$"
        return replace(evidence, excused=True, reservation=same)
    missing = _missing(claim, obligation, replace(evidence, repair=mended))
    if mended is None and missing is None and not (obligation.thorough or evidence.one_sided or evidence.gap):
        evidence = _with_range_in_mind(evidence, claim)
    grounds = described(posed, places, Result.FAILS, evidence.view)
    evidence = replace(
        evidence,
        used=tuple(sorted({*evidence.used, *grounds.used})),
        guesses=grounds.guesses,
        conventions=grounds.conventions,
        repair=mended,
        missing=None if missing is None else Missing(missing.name, missing.sentence, missing.standard),
    )
    hints = (mended, missing, evidence.gap, evidence.is_impossible, evidence.equals_after, not evidence.one_sided)
    return (
        replace(evidence, judgement=_refutation(claim, missing, obligation))
        if obligation.thorough or any(hints)
        else evidence
    )


def _measured(failed: Attempt, posed: Posed) -> Evidence:
    """With what the failing claim shows at a glance."""
    claim = failed.claims[0][0]
    one_sided = _one_sided(claim)
    # A symbol inside a definition is no loose end if it is declared, or if a moment or a derivative may lose it.
    premises = failed.setting.obligation.premises
    stated = (said for said, standing in premises if isinstance(said, Declares) and standing is Standing.STATED)
    hidden = {symbol.name for symbol in one_sided} - mentions(posed.step)
    tied = (
        hidden
        if is_unevaluated(sides(posed.step)[0])
        else hidden & {said.key for said in stated if said.hint.rows is not None}
    )
    one_sided = [symbol for symbol in one_sided if symbol.name not in tied]
    is_plain = posed.step.kind is Kind.RELATION and not averages(posed.conclusion)  # a branch may define its function
    return replace(
        failed.evidence,
        judgement=Judgement(Verdict.UNKNOWN, claim, assumptions=claim.hypotheses),
        one_sided=tuple(symbol.name for symbol in one_sided),
        operators=mentions(posed.step) - _quantities(posed),
        open_shapes=_has_open_shapes(posed),
        arbitrary_functions=any(symbol.data.smooth or symbol.sort is Sort.DENSITY for symbol in claim.conclusion.free),
        is_impossible=is_plain and numbers.differ_by_a_constant(posed.under(())[0]),
        is_arithmetic=not mentions(failed.setting.obligation.step),
        gap=numbers.gap(posed, claim) if posed.step.kind is Kind.RELATION else None,
    )


def _has_open_shapes(posed: Posed) -> bool:
    hints, made = posed.setting.scope.hints, posed.reading.undeclared
    oblong = (key for key, symbol in made.items() if len({*symbol.shape, ONE}) == 3 and symbol in posed.conclusion.free)
    return any(key not in hints or hints[key].rows is None for key in oblong)


def _other_base(posed: Posed, places: tuple[int, ...]) -> int | None:
    """Entropies are worked out in bits, and some worked numbers in powers of ten."""
    for base in (2, 10) if any(map(is_constant, sides(posed.step))) else ():
        other = next(
            pose(replace(posed.setting, scope=replace(posed.setting.scope, log_base=base)), posed.step, places, 1)
        )
        claim = other.under(places)[0]
        if screen(claim).outcome is Outcome.HELD or numbers.gap(other, claim) is Gap.ROUNDING:
            return base
    return None


def _with_range_in_mind(evidence: Evidence, claim: Claim) -> Evidence:
    """A slip fails nearly everywhere. What holds on a natural range, as a distribution function does, is no slip."""
    reals = _reals(claim)[:_MOST_RANGED]
    ranges = [[], [symbol < 1 for symbol in reals], *([low < high] for low, high in permutations(reals, 2))]
    if reals and any(holds(_of_positives(claim, *bounds)) for bounds in ranges):
        return replace(evidence, excused=True, reservation="it holds only on a range of values, which is not stated")
    return evidence


def _reals(claim: Claim) -> list[Term]:
    return [one for one in claim.symbols if one.is_scalar and not one.is_random and one in claim.conclusion.free]


def _of_positives(claim: Claim, *bounds: Term) -> Claim:
    return Claim(claim.conclusion, (*claim.hypotheses, *(symbol > 0 for symbol in _reals(claim)), *bounds))


def _may_hold_if_positive(claim: Claim) -> bool:
    """Many an inequality is meant of positive numbers only."""
    tries = (screen, trial) if _reals(claim) else ()
    return bool(tries) and all(test(_of_positives(claim)).outcome is not Outcome.REFUTED for test in tries)


def _mended(failed: Attempt, posed: Posed, evidence: Evidence) -> tuple[Repair | None, tuple[Claim, tuple[int, ...]]]:
    """A repair, if there is one, and the failing claim under whose hypotheses it was found."""
    plainest, *fuller = failed.claims
    mendable = (pair for pair in (plainest, *fuller[::-1]) if evidence.equals_after or _may_be_mended(posed, pair[0]))
    candidates = list(islice(mendable, _MOST_CLAIMS))
    obligation = failed.setting.obligation
    # Read as saying more than it does, a line that gives a value can be mended in many ways.
    gives_a_value = not obligation.continues and any(_is_bare(side) or is_constant(side) for side in sides(posed.step))
    is_moot = evidence.at_edge or (evidence.is_stronger and gives_a_value and not obligation.thorough)
    found = repair(posed, [claim for claim, _ in candidates]) if candidates and not is_moot else None
    if found is None:
        return None, plainest
    mended, under = found[0], candidates[found[1]]
    if mended.edit.slip is Slip.DIRECTION and under is not plainest:
        # A bound that holds the other way whatever was said, as a probability is at most 1, may hold both ways.
        is_weak = holds(Claim(mended.claim.conclusion, plainest[0].hypotheses))
    else:
        is_weak = _says_little(mended, posed, evidence)
    return (None, plainest) if is_weak else (mended, under)


def _says_little(mended: Repair, posed: Posed, evidence: Evidence) -> bool:
    """Whether a right step might be mended in this way too."""
    # What was not taken into account may well make two letters equal, or a term or a side vanish.
    is_sweeping = mended.edit.slip in SWEEPING and not evidence.equals_after
    if evidence.reservation and (is_sweeping or any(side.text == "0" for side in sides(posed.step))):
        return True
    # Few instances tell two probabilities apart, so one that still has a symbol of its own is not mended.
    left_over = {symbol.name for symbol in _one_sided(mended.claim)} & mentions(mended.edit.step)
    return bool(left_over) and any(part.op is Op.PROBABILITY for part in subterms(mended.claim.conclusion))


def _missing(claim: Claim, obligation: Obligation, evidence: Evidence) -> Assumption | None:
    edit = None if evidence.repair is None else evidence.repair.edit
    if evidence.view is not View.WHOLE or obligation.task is not Task.CLAIM or evidence.gap is not None:
        return None
    if (edit is not None and edit.slip in TELLING) or (len(evidence.one_sided) > 2 and not obligation.thorough):
        return None
    missing = rescue(claim, obligation.denied)
    # A lost term or factor is likelier than a mean of zero that leaves the other terms standing.
    is_longer = edit is not None and len(edit.new.latex) > len(edit.old.latex)
    return None if missing is not None and missing.name == "centred" and is_longer else missing


def _refutation(claim: Claim, missing: Assumption | None, obligation: Obligation) -> Judgement:
    effort = Effort.NORMAL if obligation.thorough or screen(claim).outcome is not Outcome.REFUTED else Effort.QUICK
    tried = trial(claim, effort=effort)
    if tried.seems_false:  # a hypothesis that always holds can only be sampled, and is not needed
        needed = tuple(one for one in claim.hypotheses if screen(Claim(one)).outcome is not Outcome.HELD)
        tried = trial(Claim(claim.conclusion, needed), effort=effort)
    assumptions = assuming(claim, missing).hypotheses if missing else claim.hypotheses
    return Judgement(Verdict.REFUTED, claim, tried.reason, assumptions, counterexample=tried.counterexample)


def _quantities(posed: Posed) -> set[str]:
    names = {symbol.name for symbol in posed.conclusion.free} | {key.rstrip("_") for key in posed.reading.undeclared}
    return names.union(*map(variants, names), (key for key in mentions(posed.step) if key.partition("_")[0] in names))


def _differ_in_font(edit: Edit) -> bool:
    old, new = (re.sub(r"\\(mathbf|boldsymbol|vec)|[{}]", "", part.latex) for part in (edit.old, edit.new))
    return old == new


def _may_be_mended(posed: Posed, claim: Claim) -> bool:
    """No one edit connects sides that have little in common, and an inequality between unlike things is no slip."""
    one_sided = _one_sided(claim)
    if sign_of(posed.step) not in _MENDABLE or (
        all(map(_is_bare, sides(posed.setting.obligation.step))) and not posed.setting.obligation.thorough
    ):
        return False
    if any(symbol.name.startswith(parts.OPAQUE) for symbol in one_sided):
        return False
    if sign_of(posed.step) in ORDERS or any(
        symbol.data.smooth for symbol in one_sided if not posed.setting.obligation.continues
    ):
        return not one_sided
    # What it reaches only through a definition may well cancel, and beside a constant every symbol is on one side.
    written = [symbol for symbol in one_sided if symbol.name in mentions(posed.step)]
    is_sum = any(map(is_constant, sides(posed.step))) and any(side.kind is Kind.SUM for side in sides(posed.step))
    return posed.setting.obligation.thorough or len(written) <= 2 or is_sum


def _is_bare(side: Node) -> bool:
    """Whether it is one symbol or number, with whatever scripts."""
    return side.core.kind in (Kind.NAME, Kind.NUMBER, Kind.ACCENT) and len(side.factors) == 1


def _may_differ_inside(step: Node, posed: Posed, claim: Claim) -> bool:
    """Whether equal wholes may have unequal parts: an optimum ignores a factor, and a square or a norm a sign."""
    if r"\operatorname{arg" in step.latex or claim.conclusion.op is not Op.EQ:
        return claim.conclusion.op is Op.EQ
    left, right = claim.conclusion.args
    is_even = any(part.is_a(Kind.GROUP, "||", "‖‖") or part.kind is Kind.SUP for part in step.walk())
    return is_even and screen(Claim(make(Op.EQ, left, -right), claim.hypotheses)).outcome is Outcome.HELD


def _one_sided(claim: Claim) -> list[Term]:
    """The quantities that only one side has, and that no hypothesis ties to a symbol of the other."""
    conclusion = claim.conclusion
    while conclusion.op is Op.ALMOST_SURELY:
        conclusion = conclusion.args[0]
    if len(conclusion.args) != 2:
        return []
    left, right = ({one for one in side.free if not one.is_integer or one.is_random} for side in conclusion.args)
    for hypothesis in claim.hypotheses * 2:
        tied = {one for one in hypothesis.free if not one.is_integer}
        if len(hypothesis.free) > 1 or any(part.op in (Op.EQ, Op.DISTRIBUTED) for part in subterms(hypothesis)):
            left, right = (
                side | tied if len(tied) == 1 or not side.isdisjoint(tied) else side for side in (left, right)
            )
    return sorted((left ^ right) & conclusion.free, key=lambda symbol: symbol.name)


def _equal(setting: Setting, left: Node | None, right: Node | None) -> bool:
    """Whether two sides of a chain that are not neighbours are equal, under what is in force."""
    if left is None or right is None or is_unreadable(left) or is_unreadable(right):
        return False
    places = hypotheses(setting.obligation, *IN_FORCE)
    try:
        posed = next(pose(setting, parts.renumbered(relation(left, "=", right)), places, limit=1))
    except (ReadError, TermError):
        return False
    return not posed.reading.loose and screen(posed.under(places)[0]).outcome is Outcome.HELD


def _solves(claims: tuple[tuple[Claim, tuple[int, ...]], ...]) -> bool:
    stated, conclusion = claims[0][0].hypotheses, claims[0][0].conclusion
    lines = {one for claim, _ in claims[1:] for one in claim.hypotheses if one not in stated and one.op is Op.EQ}
    return conclusion.op is Op.EQ and any(
        screen(Claim(line, (*stated, conclusion))).outcome is Outcome.HELD
        and screen(Claim(line, stated)).outcome is Outcome.REFUTED
        for line in sorted(lines, key=lambda one: one.key)[:2]
    )
