"""Solving equations for named unknowns, a move at a time.

2Σw - ν1 = 0 and 1ᵀw = 1
w = (ν/2) Σ⁻¹1                solving for w
(ν/2) 1ᵀΣ⁻¹1 = 1              substituting
ν = 2/(1ᵀΣ⁻¹1)                solving for ν
w = Σ⁻¹1/(1ᵀΣ⁻¹1)             substituting
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from derive import kernel
from derive.kernel import Theorem
from derive.latex.writing import to_latex
from derive.latex.writing.values import replaced
from derive.results import Step
from derive.steps import guesses
from derive.steps.calculation import calculated
from derive.steps.fractions import in_lowest_terms
from derive.steps.integrals import polynomial
from derive.steps.labels import labels_in, unfolded
from derive.steps.linear import linear_parts
from derive.steps.products import Product, length, negated, plus, times, written, written_sum
from derive.steps.shortening import shortest
from derive.steps.worksheet import STEPS_A_LINE, Worksheet, is_worked
from derive.tactics.context import Context, attempt
from derive.tactics.inequalities import by_real_arithmetic
from derive.tactics.inference import mapped, right_side
from derive.terms import (
    ONE,
    ZERO,
    Op,
    Term,
    derivative,
    eq,
    exp,
    identity,
    inv,
    jacobian,
    kronecker,
    log,
    make,
    matrix,
    number,
    scalar,
    sqrt,
    substitute,
    subterms,
    vec,
    zeros,
)

Wrap = Callable[[Term], Term]


class Move(NamedTuple):
    """An equation that follows from an earlier one. `wrap` turns the difference of that one's sides into this one's."""

    equation: Term
    reason: str
    source: Term | None = None
    wrap: Wrap = lambda gap: gap
    whole: Wrap | None = None  # or else, what is done to both sides


class Solution(NamedTuple):
    values: dict[Term, Term]
    moves: tuple[Move, ...]


def solutions(sheet: Worksheet, equations: Sequence[Term], unknowns: Sequence[Term]) -> Iterator[Solution]:
    """By solving one equation for one unknown, and substituting in the others."""
    if not equations or not unknowns:
        yield from [Solution({}, ())] * (not unknowns)
        return
    pairs = [(equation, unknown) for equation in equations for unknown in unknowns if unknown in equation.free]
    options = ((pair, found) for pair in pairs if (found := attempt(_isolated, sheet, *pair)))
    (equation, unknown), ways = next(options, ((ZERO, ZERO), []))
    for moves in ways:
        value = moves[-1].equation.args[1]
        rest = [other for other in equations if other is not equation]
        reduced = [eq(*(shortest(sheet, substitute(side, {unknown: value})) for side in other.args)) for other in rest]
        moves += tuple(Move(new, "substituting") for old, new in zip(rest, reduced, strict=True) if unknown in old.free)
        for later in solutions(sheet, reduced, [other for other in unknowns if other is not unknown]):
            final = shortest(sheet, substitute(value, later.values))
            back = [Move(eq(unknown, final), "substituting back")] * (not value.free.isdisjoint(later.values))
            yield Solution({unknown: final, **later.values}, (*moves, *later.moves, *back))


def _isolated(sheet: Worksheet, equation: Term, unknown: Term) -> list[tuple[Move, ...]]:
    """For each root, the moves that end in unknown = a value."""
    gap = make(Op.ADD, equation.args[0], -equation.args[1])
    gap = unfolded(gap, [label for label in labels_in(gap) if unknown not in label.free])
    if moves := _linear(sheet, equation, gap, unknown):
        return [moves]
    if not unknown.is_scalar and (moves := _through_an_inverse(sheet, equation, gap, unknown)):
        return [moves]
    return list(_scalar_roots(sheet, equation, gap, unknown)) if unknown.is_scalar and gap.is_scalar else []


def _coefficients(sheet: Worksheet, gap: Term, unknown: Term) -> tuple[Term, Term, Term] | None:
    """A, B and C, where the gap is A unknown B - C."""
    constant, parts = linear_parts(sheet.symmetric, gap, lambda part: unknown in part.free)
    if parts and all(part.core is unknown for part in parts):
        if len(parts) == 1:
            return parts[0].left, parts[0].right, -constant
        if all(not sheet.plain.product(part.left).word for part in parts):
            scales = [sheet.plain.product(part.left) for part in parts]
            rights = [
                times(written_sum([c]), part.right, identity(gap.shape[1]))
                for c, part in zip(scales, parts, strict=True)
            ]
            return ONE, plus(*rights), -constant
    if unknown.shape[1] is not ONE or gap.shape[1] is not ONE:
        return None
    slope = calculated(sheet, (derivative if unknown.is_scalar else jacobian)(gap, unknown)).result
    if unknown in slope.free or not is_worked(slope):
        return None
    return slope, ONE, -substitute(gap, {unknown: zeros(*unknown.shape)})


def _linear(sheet: Worksheet, equation: Term, gap: Term, unknown: Term) -> tuple[Move, ...]:
    turned = unknown.T in subterms(gap) and unknown.shape[1] is not ONE and _coefficients(sheet, gap, unknown) is None
    found = _coefficients(sheet, gap.T if turned else gap, unknown)
    if found is None:
        return ()
    left, right, constant = (shortest(sheet, part) for part in found)
    size = sheet.plain.product(left).number * sheet.plain.product(right).number
    if not size:
        return ()
    left, right = (sheet.plain.simplified(side / number(sheet.plain.product(side).number)) for side in (left, right))
    constant = shortest(sheet, constant / number(size))
    collected = eq(sheet.plain.simplified(times(left, unknown, right)), constant)
    if not sheet.plain.product(left).word and not sheet.plain.product(right).word:
        undo: Wrap = partial(
            _between, 1 / written_sum([sheet.plain.product(left)]), 1 / written_sum([sheet.plain.product(right)])
        )
    elif left.shape[0] is left.shape[1] or sheet.holds(make(Op.FULL_COLUMN_RANK, left)):
        before = inv(left) if left.shape[0] is left.shape[1] else times(inv(times(left.T, left)), left.T)
        undo = partial(_between, before, inv(right))
    else:
        return ()
    solved = eq(unknown, shortest(sheet, undo(constant)))
    first = Move(collected, "rearranging", equation, lambda old: (old.T if turned else old) / number(size))
    last = Move(solved, f"solving for ${to_latex(unknown)}$", collected, undo)
    if collected.args[0] is unknown:
        return (first._replace(equation=solved),)
    return (last._replace(source=equation),) if collected is equation else (first, last)


def _through_an_inverse(sheet: Worksheet, equation: Term, gap: Term, unknown: Term) -> tuple[Move, ...]:
    """Where the unknown stands only within one inverse: solve for that, invert both sides, and go on."""
    inverse = next((part for part in subterms(gap) if part.op is Op.INVERSE and unknown in part.free), unknown)
    slot = matrix("?U", *inverse.shape)
    outer = _coefficients(sheet, replaced(gap, inverse, slot), slot) if inverse is not unknown else None
    if outer is None or any(unknown in part.free for part in outer):
        return ()
    undo = partial(_between, inv(outer[0]), inv(outer[1]))
    alone = eq(inverse, shortest(sheet, undo(outer[2])))
    inverted = eq(inverse.args[0], shortest(sheet, inv(alone.args[1])))
    moves = Move(alone, "rearranging", equation, undo), Move(inverted, "inverting both sides", alone, whole=inv)
    rest = [()] if inverse.args[0] is unknown else _isolated(sheet, inverted, unknown)
    return (*moves, *rest[0]) if rest else ()


def _between(left: Term, right: Term, middle: Term) -> Term:
    return times(left, middle, right)


def _scalar_roots(sheet: Worksheet, equation: Term, gap: Term, unknown: Term) -> Iterator[tuple[Move, ...]]:
    """From the factors of the numerator."""
    _, factors = in_lowest_terms(sheet.plain, sheet.plain.terms(gap))
    vanishing = [written_sum(factor) for factor, power in factors if power > 0 and unknown in written_sum(factor).free]
    vanishing = [factor for factor in vanishing if not sheet.is_positive(factor)]
    for factor in vanishing:
        products = sheet.plain.terms(factor)
        moving = [product for product in products if unknown in written_sum([product]).free]
        fixed = negated(product for product in products if product not in moving)
        sign = -1 if moving[0].number < 0 else 1
        cleared = eq(*(shortest(sheet, sign * written_sum(side)) for side in (moving, fixed)))
        multiple = sheet.tidied(sign * factor / gap)
        moves = [Move(cleared, "clearing denominators", equation, partial(times, multiple))] * (not vanishing[1:])
        for root in _roots(sheet, factor, unknown) or guesses.roots(sheet, factor, unknown):
            solved = eq(unknown, shortest(sheet, root))
            reason = f"solving for ${to_latex(unknown)}$"
            yield (*(move for move in moves if move.equation is not solved), Move(solved, reason))


def _roots(sheet: Worksheet, term: Term, unknown: Term) -> list[Term]:
    """Where a term is linear in a power, a logarithm or an exponential of the unknown, or is a quadratic."""
    if found := _coefficients(sheet, term, unknown):
        return [found[2] / found[0]]
    slot = scalar("?u")
    for inner in (part for part in subterms(term) if part.op in (Op.EXP, Op.LOG) and unknown in part.free):
        outer = replaced(term, inner, slot)
        if unknown not in outer.free:
            undone = [(log if inner.op is Op.EXP else exp)(root) for root in _roots(sheet, outer, slot)]
            return [root for value in undone for root in _roots(sheet, inner.args[0] - value, unknown)]
    powers = polynomial(sheet, term, unknown) or {}
    if len(powers) == 2 and ZERO in powers:
        [(degree, slope)] = [pair for pair in powers.items() if pair[0] is not ZERO]
        ratio = sheet.tidied(-powers[ZERO] / slope)
        return [sqrt(ratio), -sqrt(ratio)] if degree is number(2) else [ratio ** (1 / degree)]
    if set(powers) == {ZERO, ONE, number(2)}:
        a, b, c = (powers[number(degree)] for degree in (2, 1, 0))
        return sorted(((-b + sign * sqrt(sheet.tidied(b**2 - 4 * a * c))) / (2 * a) for sign in (1, -1)), key=length)
    return []


def stacked(sheet: Worksheet, equation: Term, unknown: Term) -> tuple[Move, ...]:
    """For Σ AXB = C, which no inverse solves: the same equation in vec X, and its solution."""
    gap = make(Op.ADD, equation.args[0], -equation.args[1])
    constant, parts = linear_parts(sheet.symmetric, gap, lambda part: unknown in part.free)
    if len(parts) < 2 or any(part.core is not unknown for part in parts) or gap.shape != unknown.shape:
        return ()
    blocks = []
    for part in parts:
        left, right = (sheet.plain.product(side) for side in (part.left, part.right.T))
        sides = (
            written(Product(word=side.word), (size, size))
            for side, size in ((right, gap.shape[1]), (left, gap.shape[0]))
        )
        blocks.append(times(written(left._replace(word=())), written(right._replace(word=())), kronecker(*sides)))
    system, target = sheet.plain.simplified(plus(*blocks)), vec(sheet.plain.simplified(-constant))
    first = Move(
        eq(system * vec(unknown), target), r"$\operatorname{vec}(AXB) = (B^\top \otimes A) \operatorname{vec}(X)$"
    )
    return first, Move(eq(vec(unknown), inv(system) * target), "solving", first.equation, partial(times, inv(system)))


def accepted(sheet: Worksheet, moves: Sequence[Move], depth: int = 0) -> tuple[list[Step], Theorem | None]:
    """The moves that the kernel accepts, as steps, and the theorem of the last if it is among them."""
    steps, theorem = [], None
    for move in moves:
        proofs = [partial(_moved, sheet.context, move), partial(sheet.context.prove, move.equation)]
        if all(symbol.is_scalar and not symbol.data.arity for symbol in move.equation.free):
            proofs.insert(0, partial(by_real_arithmetic, sheet.context, move.equation))
        theorem = next(filter(None, (sheet.within(STEPS_A_LINE // 3, proof) for proof in proofs)), None)
        if theorem:
            steps.append(Step(move.equation, move.reason, depth=depth))
            sheet = sheet.knowing(theorem)
    return steps, theorem


def _moved(context: Context, move: Move) -> Theorem:
    left, right = move.equation.args
    if move.source is None:
        return context.prove(move.equation)
    source = context.prove(move.source)
    both = mapped(source, move.whole or (lambda side: plus(right, move.wrap(plus(side, -right_side(source))))))
    ends = eq(left, both.conclusion.args[0]), eq(right_side(both), right)
    return kernel.chain(context.prove(ends[0]), both, context.prove(ends[1]))
