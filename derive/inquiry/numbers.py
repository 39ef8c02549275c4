"""Worked numbers: whether two sides that differ do so by more than rounding can explain."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from derive.evaluate import generic_values
from derive.inquiry.evidence import Gap
from derive.inquiry.posing import Posed, pose
from derive.latex.reading import Kind, Node, ReadError
from derive.scoping.forms import replaced
from derive.terms import Claim, Op, Term, subterms

_MOST_ROUNDED = 10
_SMALL = 0.05  # relative to the larger side


def gap(posed: Posed, claim: Claim) -> Gap | None:
    """None unless both sides of an equation have one value, whatever the instance."""
    sides = _values(claim.conclusion, claim.hypotheses)
    if sides is None:
        return None
    left, right = sides
    apart = max(abs(one - other) for one, other in zip(left, right, strict=True))
    size = max(abs(value) for value in (*left, *right))
    decimals = [part for part in posed.step.walk() if part.kind is Kind.NUMBER and _last_place(part) is not None]
    is_exact = not decimals and all(value == round(value) and abs(value) < 1e4 for value in (*left, *right))
    if apart <= sum(_effects(posed, claim, decimals, sides)) or (apart <= size * _SMALL / 10 and not is_exact):
        return Gap.ROUNDING
    printed = [side for side in posed.step.args if side.kind is Kind.NUMBER]
    if printed and not is_exact and not decimals and apart < 1:
        return Gap.ROUNDING  # to a whole number
    if not is_exact and not decimals and all(float(f"{a:.1e}") == b for a, b in zip(left, right, strict=True)):
        return Gap.ROUNDING  # to two digits, as 10^{12} for 1.024 \cdot 10^{12}
    ratio = abs(left[0] / right[0]) if left[0] and right[0] else 1.0
    is_unit = ratio != 1 and abs(math.log10(ratio) - round(math.log10(ratio))) < _SMALL / 10
    is_given = bool(claim.conclusion.free) and apart <= size * _SMALL
    return Gap.SMALL if is_unit or is_given or (apart <= size * _SMALL and not is_exact) else Gap.LARGE


def differ_by_a_constant(claim: Claim) -> bool:
    """Whether an equation with symbols in it misses by the same amount, whatever they are."""
    conclusion = claim.conclusion
    if conclusion.op is not Op.EQ or not conclusion.free or any(part.op is Op.DENSITY for part in subterms(conclusion)):
        return False
    gaps = [row[0] for row in generic_values([conclusion.args[0] - conclusion.args[1]], claim.hypotheses)]
    return (
        len(gaps) > 2 and all(one == gaps[0] for one in gaps) and any(abs(float(one)) > 1e-9 for one in gaps[0] or ())
    )


def _values(conclusion: Term, hypotheses: tuple[Term, ...]) -> tuple[list[float], list[float]] | None:
    if conclusion.op not in (Op.EQ, Op.ROUNDS_TO) or conclusion.is_random:
        return None
    found = generic_values(list(conclusion.args), hypotheses, count=2 if conclusion.free else 1)
    if not found or any(None in sides or sides != found[0] for sides in found):
        return None
    if conclusion.free and len(found) < 2:
        return None
    try:
        left, right = ([float(entry) for entry in side or ()] for side in found[0])
    except OverflowError:
        return None
    return (left, right) if len(left) == len(right) > 0 else None


def _last_place(number: Node) -> Decimal | None:
    """One unit in the last place of a decimal. A lone digit, as in 0.5 or 0.001, is taken to be exact."""
    try:
        _, digits, exponent = Decimal(number.text.removesuffix(r"\%")).as_tuple()
    except InvalidOperation:
        return None
    return Decimal(1).scaleb(exponent) if isinstance(exponent, int) and exponent < 0 and len(digits) > 1 else None


def _effects(
    posed: Posed, claim: Claim, decimals: list[Node], sides: tuple[list[float], list[float]]
) -> Iterator[float]:
    """How far each decimal moves the sides when it moves by half a unit, or by a whole one if it is the result."""
    for number in list(dict.fromkeys(decimals))[:_MOST_ROUNDED]:
        digits, percent, _ = number.text.partition(r"\%")
        shift = (_last_place(number) or Decimal(0)) / (1 if number in posed.step.args else 2)
        moved = Node(Kind.NUMBER, f"{Decimal(digits) + shift:f}{percent}")
        step = replaced(posed.step, {number: moved}.get)
        try:
            values = _values(next(pose(posed.setting, step, limit=1)).conclusion, claim.hypotheses)
        except ReadError:
            continue
        for before, after in zip(sides, values or sides, strict=True):
            yield max(abs(one - other) for one, other in zip(before, after, strict=False))
