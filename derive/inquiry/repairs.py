"""The smallest edit, or the usual missing assumption, under which a failing step holds."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from derive.evaluate import Effort, Outcome, screen, trial
from derive.inquiry.assumptions import Assumption, assumptions
from derive.inquiry.edits import OF_SHAPES, TELLING, Edit, Slip, edits
from derive.inquiry.evidence import Repair
from derive.inquiry.posing import Posed, Setting, at_one_outcome, averages, pose
from derive.inquiry.ratios import scalings, solved_numbers
from derive.latex.reading import Kind, Node, ReadError, head, mentions
from derive.latex.reading.heads import INDEX_LETTERS
from derive.scoping import Task
from derive.scoping.forms import calls, sides, sign_of
from derive.terms import AVERAGING, Claim, Op, TermError, eq, subterms, zeros

# Parts of formulas typed in one search. A long step gets fewer edits.
_WORK = {Task.CLAIM: 3_500, Task.EITHER: 900, Task.DEFINITION: 2_500}
_SWEEPING = (Slip.LETTER, Slip.FACTOR, Slip.TERM)
_THOROUGH = 8
_MOST_UNDECIDED = 3  # screens that end without an answer: these are the slow ones
_MOST_ASSUMPTIONS = 14


def holds(claim: Claim) -> bool:
    return screen(claim).outcome is Outcome.HELD and trial(claim, effort=Effort.QUICK).outcome is Outcome.HELD


def assuming(claim: Claim, assumption: Assumption) -> Claim:
    return Claim(claim.conclusion, (*claim.hypotheses, *assumption.propositions))


def rescue(claim: Claim, denied: Collection[str] = (), only: Collection[str] = ()) -> Assumption | None:
    """The first usual assumption under which a false claim holds."""
    offered = (one for one in assumptions(claim) if one.name not in denied and (not only or one.name in only))
    for assumption in islice(offered, _MOST_ASSUMPTIONS):
        wider = assuming(claim, assumption)
        if screen(wider).outcome is Outcome.HELD and trial(wider).outcome is Outcome.HELD:
            return assumption
    return None


def repair(posed: Posed, claim: Claim) -> Repair | None:
    """The first edit after which the step holds under the same hypotheses, and still says something."""
    step, obligation = posed.step, posed.setting.obligation
    setting = _with_types_fixed(posed)

    def typed(mended: Node) -> Claim | None:
        try:
            new = next(pose(setting, mended, limit=1))
        except (ReadError, TermError):
            return None
        if new.reading.loose or new.reading.doubtful or _loses_a_matrix(new, posed):
            return None
        whole = Claim(new.conclusion, (*claim.hypotheses, *new.own, *new.reading.conditions))
        return whole if claim.proposition.is_random or averages(claim.proposition) else at_one_outcome(whole)

    hidden = [Node(Kind.NAME, one.name) for one in claim.symbols if not one.data.arity and "_" not in one.name]
    blind = edits(step, hidden, obligation.lone)
    # The edits of signs, ratios and powers read better than a factor put in front.
    first = list(islice(blind, 12))
    candidates = chain(first, scalings(step, claim), blind)
    count = _WORK[obligation.task] * (_THOROUGH if obligation.thorough else 1) // (len(step.walk()) + 15)
    undecided, is_long = 0, obligation.thorough or (obligation.task is Task.CLAIM and head(sides(step)[0]) is None)
    for edit in chain(
        islice(_worth_trying(candidates, claim, is_long=is_long), count), solved_numbers(step, claim, typed)
    ):
        if edit.slip is Slip.LETTER and not obligation.continues and not obligation.thorough and _is_called(edit, step):
            continue
        mended = typed(edit.step)
        outcome = Outcome.REFUTED if mended is None else screen(mended).outcome
        if mended is not None and outcome is Outcome.HELD and not _is_vacuous(mended, claim) and holds(mended):
            return Repair(edit, mended, _is_explicable(edit, claim, obligation.restricted))
        if (undecided := undecided + (outcome is Outcome.UNDECIDED)) > _MOST_UNDECIDED * (1 + obligation.thorough):
            break
    return None


def _is_called(edit: Edit, step: Node) -> bool:
    return any(call.args[0].core == edit.old.core for call in calls(step))


def _is_explicable(edit: Edit, claim: Claim, restricted: frozenset[str]) -> bool:
    """Whether it only negates a random variable, or raises a quantity to a power, that may be symmetric or binary."""
    changed = mentions(edit.old) - INDEX_LETTERS
    random = {symbol.name for symbol in claim.conclusion.free if symbol.is_random}
    is_own = len(edit.old.walk()) < 8 and not changed.isdisjoint(restricted)
    return is_own and (edit.slip is Slip.POWER or (edit.slip is Slip.SIGN and not random.isdisjoint(changed)))


def shape_repair(setting: Setting, step: Node, places: Collection[int], is_declared: bool) -> Repair | None:
    """An edit after which shapes that clashed fit, and the step holds. For guessed shapes, a transpose or a swap."""
    count = _WORK[Task.CLAIM] // (len(step.walk()) + 15) // (2 if is_declared else 5)
    offered = sorted(islice(edits(step), 200), key=lambda edit: edit.slip not in OF_SHAPES)
    offered = [
        edit
        for edit in offered
        if (is_declared or edit.slip in OF_SHAPES) and edit.slip not in (Slip.SIGN, Slip.NUMBER)
    ]
    for edit in islice((edit for edit in offered if not _says_nothing(edit)), count):
        try:
            next(pose(setting, edit.step, limit=1))
            new = next(pose(setting, edit.step, places, limit=1))
        except (ReadError, TermError):
            continue
        if not new.reading.loose and not new.reading.doubtful and holds(claim := new.under(places)[0]):
            return Repair(edit, claim)
    return None


def _with_types_fixed(posed: Posed) -> Setting:
    """The symbols as one reading typed them. Reading an edit then takes one pass."""
    scope = posed.setting.scope.copy()
    if all(not key.endswith("_") for key in posed.reading.undeclared):
        scope.symbols.update(posed.reading.undeclared)
        scope.guessed.update(posed.reading.undeclared)
    return replace(posed.setting, scope=scope)


def _worth_trying(candidates: Iterable[Edit], claim: Claim, *, is_long: bool) -> Iterator[Edit]:
    # Under $P^2 = P$ an inverse exists only for $P = I$, where anything holds.
    is_constrained = any(one.op is Op.EQ and one.args[0].op not in AVERAGING for one in claim.hypotheses)
    has_matrices = any(not symbol.is_scalar and symbol.shape[0].data != 1 for symbol in claim.conclusion.free)
    has_densities = any(part.op is Op.DENSITY for part in subterms(claim.conclusion))
    # A symbol is often given another value, so that dropping or swapping a part of that value means little.
    for edit in (one for one in candidates if one.slip not in _SWEEPING or is_long):
        inverts = edit.new.latex.count("^{-1}") > edit.old.latex.count("^{-1}")
        is_idle = (
            edit.slip in OF_SHAPES
            and not has_matrices
            and (edit.slip is Slip.TRANSPOSE or edit.old.kind is Kind.PRODUCT)
        )
        # Many edits make an inequality hold, by making it say less.
        is_loose = sign_of(edit.step) not in ("=", r"\sim", r"\propto", r"\to", r"\approx") and edit.slip not in (
            *TELLING,
            Slip.DIRECTION,
        )
        is_idle |= edit.slip is Slip.POWER and any(
            part.op is Op.BIG_O and part.args[0].name in mentions(edit.old) for part in subterms(claim.conclusion)
        )
        if (
            not (inverts and (is_constrained or has_densities))
            and not is_idle
            and not is_loose
            and not _says_nothing(edit)
        ):
            yield edit


def _says_nothing(edit: Edit) -> bool:
    """Any equation can be "mended" into $a = a$."""
    spelt = [re.sub(r"[(){}\[\] +]|\\cdot", "", side.latex) for side in sides(edit.step)]
    left, right = (sorted(part.text for part in side.walk() if part.kind is Kind.NAME) for side in sides(edit.step))
    is_rearranged = edit.slip in (Slip.LETTER, Slip.FACTOR, Slip.TERM) and left == right
    return spelt[0] == spelt[1] or is_rearranged or (edit.slip is Slip.TERM and not mentions(edit.step))


def _loses_a_matrix(new: Posed, old: Posed) -> bool:
    """Whether an edit would hold only because it made the reader guess that a vector or a matrix is a scalar."""
    matrices = {symbol.name for symbol in old.conclusion.free if symbol.shape[0].data != 1}
    return any(symbol.name in matrices and symbol.is_scalar for symbol in new.conclusion.free)


def _is_vacuous(mended: Claim, claim: Claim) -> bool:
    """Whether an edit has made both sides zero, where neither was."""
    if mended.conclusion.op is not Op.EQ or claim.conclusion.op is not Op.EQ:
        return False
    side = mended.conclusion.args[0]
    is_zero = screen(Claim(eq(side, zeros(*side.shape)), mended.hypotheses)).outcome is Outcome.HELD
    return is_zero and all(one.free for one in claim.conclusion.args) and side is not claim.conclusion.args[0]
