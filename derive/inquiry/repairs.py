"""The smallest edit, or the usual missing assumption, under which a failing step holds."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from derive.evaluate import Outcome, screen, trial
from derive.inquiry.assumptions import Assumption, assumptions
from derive.inquiry.edits import OF_SHAPES, SWEEPING, TELLING, Edit, Slip, edits
from derive.inquiry.evidence import Repair
from derive.inquiry.parts import OPAQUE, bound_in
from derive.inquiry.posing import Posed, Setting, at_one_outcome, pose
from derive.inquiry.ratios import lost_terms, scalings, solved_numbers
from derive.inquiry.weights import reweighted
from derive.latex.reading import Kind, Node, ReadError, head, mentions
from derive.latex.reading.heads import INDEX_LETTERS
from derive.scoping import Obligation, Task
from derive.scoping.forms import ORDERS, calls, is_unevaluated, main_relation, relates_quantities, sides, sign_of
from derive.terms import AVERAGING, SCALAR, Claim, Op, Term, TermError, all_of, eq, subterms, zeros

# Parts of formulas typed in one search. A long step gets fewer edits.
_WORK = 3_000
_KEEPING_PARTS = frozenset(Slip) - {*SWEEPING, Slip.STRAY, Slip.POWER}  # these leave an unread part as it is
_RESHAPING = frozenset({*OF_SHAPES, *SWEEPING, Slip.POWER, Slip.INDEX, Slip.STRAY})
_MOST_EDITS = 300
_FEWEST_LEAVES = 7  # below these, swapping or dropping a symbol mends almost anything
_FIRST_EDITS = 8
_THOROUGH_WORK = 30_000
_MOST_UNDECIDED = 3  # screens that end without an answer: these are the slow ones
_MOST_ASSUMPTIONS = 14


def holds(claim: Claim) -> bool:
    return screen(claim).outcome is Outcome.HELD and trial(claim).outcome is Outcome.HELD


def assuming(claim: Claim, assumption: Assumption) -> Claim:
    return Claim(claim.conclusion, (*claim.hypotheses, *assumption.propositions))


def rescue(claim: Claim, denied: Collection[str] = (), only: Collection[str] = ()) -> Assumption | None:
    """The first usual assumption under which a false claim holds."""
    offered = (one for one in assumptions(claim) if one.name not in denied and (not only or one.name in only))
    for assumption in islice(offered, _MOST_ASSUMPTIONS):
        if holds(assuming(claim, assumption)):
            return assumption
    return None


def repair(posed: Posed, claims: Sequence[Claim]) -> tuple[Repair, int] | None:
    """The first edit after which the step holds and still says something, with the claim whose hypotheses it needs."""
    step, obligation = posed.step, posed.setting.obligation
    setting, known = _with_types_fixed(posed), posed.conclusion.free

    def typed(mended: Node) -> list[Claim]:
        try:
            new = next(pose(setting, mended, limit=1))
        except (ReadError, TermError):
            return []
        frees_an_index = any(one.is_integer and one.name in bound_in(step) for one in new.conclusion.free - known)
        if new.reading.loose or new.reading.doubtful or frees_an_index or _loses_a_matrix(new, posed):
            return []
        own = (*new.own, *new.reading.conditions)
        return [at_one_outcome(Claim(new.conclusion, (*claim.hypotheses, *own))) for claim in claims]

    undecided = 0
    of_left: tuple[Repair, int] | None = None
    for edit in _candidates(setting, step, claims, typed):
        is_left = edit.path[len(main_relation(step)[0]) :][:1] == (0,)
        if is_left and of_left is not None:
            continue
        versions = typed(edit.step)
        broken: list[set[Term]] = []
        # What breaks it under many hypotheses does so under some of them, so the fullest are tried first.
        for mended in sorted(versions, key=lambda claim: -len(claim.hypotheses)):
            if not any(hypotheses.issuperset(mended.hypotheses) for hypotheses in broken):
                outcome = screen(mended).outcome
                broken += [{*mended.hypotheses}] * (outcome is Outcome.REFUTED)
                undecided += outcome is Outcome.UNDECIDED
        for place, mended in enumerate(versions):
            is_open = not any(hypotheses.issuperset(mended.hypotheses) for hypotheses in broken)
            if is_open and holds(mended) and not _is_vacuous(mended, claims[place]):
                found = Repair(edit, mended, _is_explicable(edit, claims[place], obligation.restricted)), place
                if not is_left and (of_left is None or edit.slip in TELLING or of_left[0].edit.slip not in TELLING):
                    return found
                of_left = of_left or found  # the right side is the new one, so look on for an edit of that
                break
        if undecided > _MOST_UNDECIDED * (1 + obligation.thorough):
            break
    return of_left


def _candidates(
    setting: Setting, step: Node, claims: Sequence[Claim], typed: Callable[[Node], list[Claim]]
) -> Iterator[Edit]:
    """Those that the values of the sides point to come first, and then blind ones for as long as the budget lasts."""
    obligation, claim = setting.obligation, claims[0]
    is_equation = sign_of(step) not in ORDERS
    weighted, found = reweighted(setting, step, claims) if is_equation else (frozenset(), iter(()))
    hidden = [Node(Kind.NAME, one.name) for one in claim.symbols if not one.data.arity and "_" not in one.name]
    bodies = [said.body for said in setting.definitions.values() if said.left == sides(step)[0]]
    neighbours = [side for side in (obligation.after, obligation.before, *bodies) if side is not None]
    offered = edits(step, hidden, obligation.lone | _escaped(step, claim), weighted, neighbours)
    blind = (edit for edit in offered if _is_worth_trying(edit, claim, obligation))
    scaled = (
        edit
        for edit in chain(scalings(step, claim), lost_terms(step, claim))
        if _is_worth_trying(edit, claim, obligation)
    )
    is_calculation = obligation.task is Task.CLAIM and (
        obligation.continues or is_unevaluated(obligation.step) or not relates_quantities(step)
    )
    work = _THOROUGH_WORK if obligation.thorough else _WORK if is_calculation else _WORK // 3
    count = work // (len(step.walk()) + 15)
    yield from (edit for edit in found if not _says_nothing(edit))
    # A turned sign or ratio reads better than a factor put in front.
    yield from islice(chain(islice(blind, _FIRST_EDITS), scaled, blind), count)
    if is_equation:
        solved = solved_numbers(step, claim, lambda mended: next(iter(typed(mended)), None))
        yield from (edit for edit in solved if not _says_nothing(edit))


def _escaped(step: Node, claim: Claim) -> set[str]:
    """The indices that a sum of the step binds, and that also stand outside any sum."""
    return {symbol.name for symbol in claim.conclusion.free if symbol.is_integer} & bound_in(step)


def _is_called(edit: Edit, step: Node) -> bool:
    return any(call.args[0].core == edit.old.core for call in calls(step))


def _swaps_a_function(edit: Edit, step: Node) -> bool:
    return edit.slip is Slip.LETTER and {edit.old.latex, edit.new.latex} <= {call.args[0].latex for call in calls(step)}


def _is_explicable(edit: Edit, claim: Claim, restricted: frozenset[str]) -> bool:
    """Whether it only negates a random variable, or raises a quantity to a power, that may be symmetric or binary."""
    changed = mentions(edit.old) - INDEX_LETTERS
    random = {symbol.name for symbol in claim.conclusion.free if symbol.is_random}
    is_own = (
        len(edit.old.walk()) < 8
        and changed <= {symbol.name for symbol in claim.conclusion.free} | {edit.old.latex}
        and not changed.isdisjoint(restricted)
    )
    is_power = edit.slip is Slip.POWER and "'" not in edit.old.latex
    return is_own and (is_power or (edit.slip is Slip.SIGN and not random.isdisjoint(changed)))


def shape_repair(setting: Setting, step: Node, places: Collection[int], is_declared: bool) -> Repair | None:
    """An edit after which shapes that clashed fit, and the step holds. For guessed shapes, a transpose or a swap."""
    count = _WORK // (len(step.walk()) + 15) // (2 if is_declared else 5)
    premises = setting.obligation.premises
    lines = [node for premise in premises for node in premise.nodes if not {*node.args}.isdisjoint(step.args)]
    hidden = [Node(Kind.NAME, key) for key in sorted(setting.reach(step, *lines) - mentions(step)) if "_" not in key]
    slips = _RESHAPING if is_declared else OF_SHAPES
    offered = sorted(
        (edit for edit in islice(edits(step, hidden), _MOST_EDITS) if edit.slip in slips),
        key=lambda edit: (not _swaps_a_function(edit, step), edit.slip not in OF_SHAPES, edit.new not in hidden),
    )
    for edit in islice((edit for edit in offered if not _says_nothing(edit)), count):
        try:
            plain = next(pose(setting, edit.step, limit=1))
            new = next(pose(setting, edit.step, places, limit=1))
        except (ReadError, TermError):
            continue
        claims = () if new.reading.loose or new.reading.doubtful else (plain.under(())[0], new.under(places)[0])
        if (claim := next(filter(holds, claims), None)) is not None:
            return Repair(edit, claim)
    return None


def _with_types_fixed(posed: Posed) -> Setting:
    """The symbols as one reading typed them. Reading an edit then takes one pass."""
    scope = posed.setting.scope.copy()
    if all(not key.endswith("_") for key in posed.reading.undeclared):
        scope.symbols.update(posed.reading.undeclared)
        scope.guessed.update(posed.reading.undeclared)
    return replace(posed.setting, scope=scope)


def _is_worth_trying(edit: Edit, claim: Claim, obligation: Obligation) -> bool:
    slip, conclusion = edit.slip, claim.conclusion
    if _says_nothing(edit) or (OPAQUE in edit.new.latex + edit.old.latex and slip not in _KEEPING_PARTS):
        return False
    if sign_of(edit.step) in ORDERS:
        # Most edits that make an inequality hold do so by making it say less.
        is_power = slip is Slip.POWER and edit.old.core == edit.new.core and _is_fixed(edit.old.core, claim)
        is_power &= _raised_to(edit.old) + _raised_to(edit.new) == "2"
        return slip is Slip.DIRECTION or is_power
    if slip in (*SWEEPING, Slip.STRAY):
        return obligation.thorough or _may_sweep(edit, claim, obligation)
    if slip is Slip.TRANSPOSE or (slip is Slip.ORDER and edit.old.kind is Kind.PRODUCT):
        scalars = {symbol.name for symbol in conclusion.free if symbol.shape == SCALAR}
        is_idle = len(scalars) == len(conclusion.free) or scalars >= mentions(edit.old)
        return not is_idle and not _inverts_a_constraint(edit, claim)
    orders = [part.args[0].name for part in subterms(conclusion) if part.op is Op.BIG_O]
    return not (
        slip is Slip.POWER and (not mentions(edit.old).isdisjoint(orders) or _inverts_a_constraint(edit, claim))
    )


def _may_sweep(edit: Edit, claim: Claim, obligation: Obligation) -> bool:
    """Swapping, adding or dropping a symbol means something only in a calculation, and between like things."""
    step, old, new = obligation.step, edit.old, edit.new
    is_worked = is_unevaluated(step) or (obligation.continues and head(sides(step)[0]) is None)
    if sum(not part.args for part in edit.step.walk()) < _FEWEST_LEAVES and not is_worked:
        return False
    if edit.slip is Slip.STRAY:
        return True
    if any(side.text == "0" for side in sides(step)) and not obligation.continues:
        return False  # almost anything can be made to vanish
    random = {symbol.name for symbol in claim.symbols if symbol.is_random}
    kinds = (random,) if len(edit.path) == 1 else (INDEX_LETTERS, random, {"d", "e"})
    is_unlike = any((old.core.text in kind) != (new.core.text in kind) for kind in kinds)
    if edit.slip is Slip.LETTER and (is_unlike or (_is_called(edit, step) and not obligation.continues)):
        return False
    # A symbol is often given another value, so that dropping or swapping a part of that value means little.
    return obligation.continues or (obligation.task is Task.CLAIM and head(sides(step)[0]) is None)


def _raised_to(node: Node) -> str:
    return node.args[1].latex if node.kind is Kind.SUP else ""


def _is_fixed(node: Node, claim: Claim) -> bool:
    return any(symbol.name == node.latex and not symbol.is_random for symbol in claim.conclusion.free)


def _inverts_a_constraint(edit: Edit, claim: Claim) -> bool:
    """Under $P^2 = P$ an inverse exists only for $P = I$, where anything holds."""
    inverts = edit.new.latex.count("^{-1}") > edit.old.latex.count("^{-1}")
    return inverts and any(one.op is Op.EQ and one.args[0].op not in AVERAGING for one in claim.hypotheses)


def _says_nothing(edit: Edit) -> bool:
    """Any equation can be "mended" into $a = a$."""
    spelt = [re.sub(r"[(){}\[\] +]|\\cdot", "", side.latex) for side in sides(edit.step)]
    left, right = (sorted(part.text for part in side.walk() if part.kind is Kind.NAME) for side in sides(edit.step))
    is_rearranged = edit.slip in SWEEPING and left == right
    is_rearranged |= edit.slip is Slip.LETTER and edit.new in sides(edit.step) and len(edit.path) > 1
    is_empty = (
        edit.new.kind is Kind.SUP and edit.new.core.text == r"\int" and edit.new.args[0].args[1:] == edit.new.args[1:]
    )
    return spelt[0] == spelt[1] or is_empty or is_rearranged or (edit.slip is Slip.TERM and not mentions(edit.step))


def _loses_a_matrix(new: Posed, old: Posed) -> bool:
    """Whether an edit would hold only because it made the reader guess that a vector or a matrix is a scalar."""
    matrices = {symbol.name for symbol in old.conclusion.free if symbol.shape[0].data != 1}
    return any(symbol.name in matrices and symbol.is_scalar for symbol in new.conclusion.free)


def _is_vacuous(mended: Claim, claim: Claim) -> bool:
    """Whether an edit has made both sides zero, where neither was."""
    new, old = (
        one.conclusion.args[0] if one.conclusion.op is Op.ALMOST_SURELY else one.conclusion for one in (mended, claim)
    )
    if new.op is not Op.EQ or old.op is not Op.EQ:
        return False
    # The mended claim stays in, since where it has a value may be just where its sides vanish.
    vanishes = all_of(new, eq(new.args[0], zeros(*new.args[0].shape)))
    is_zero = screen(Claim(vanishes, mended.hypotheses)).outcome is Outcome.HELD
    was_zero = (screen(Claim(eq(side, zeros(*side.shape)), claim.hypotheses)) for side in old.args)
    return is_zero and all(tried.outcome is not Outcome.HELD for tried in was_zero)
