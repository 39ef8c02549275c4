r"""Edits that are worked out from the values of the two sides, and not guessed.

If $L - R$ is always twice one summand of $R$, that summand lacks a factor of 3. If it is always that summand times
$n - 1$, the factor is $n$. If it is linear in one written number, that number can be solved for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations, combinations_with_replacement
from operator import mul

from derive.evaluate import generic_values
from derive.inquiry.edits import Edit, Path, Slip, bracketed, edit_at, product, signed, sites
from derive.inquiry.parts import summands
from derive.latex.reading import Kind, Node, head, mentions
from derive.terms import Claim, Op, Term

_INSTANCES = 3
_MOST_NUMBERS = 6
Column = list[float]  # every entry of one term, instance after instance


def scalings(step: Node, claim: Claim) -> Iterator[Edit]:
    """A side or a summand multiplied by a number or by a symbol."""
    conclusion = claim.conclusion
    if step.kind is not Kind.RELATION or conclusion.op is not Op.EQ:
        return
    parts = [part for place in (1, 0) for part in _parts(step.args[place], conclusion.args[place], place)]
    symbols = [symbol for symbol in claim.symbols if symbol.is_scalar and symbol in conclusion.free]
    terms = [*conclusion.args, *(term for _, _, term in parts), *symbols]
    left, right, *others = _columns(terms, claim.hypotheses)
    if not left or len(left) != len(right):
        return
    named = list(zip(symbols, others[len(parts) :], strict=True))
    for (path, node, _), column in zip(parts, others, strict=False):
        if len(column) == len(left) and any(column):
            direction = 1 if path[0] else -1
            ratios = [1 + direction * (a - b) / own for a, b, own in zip(left, right, column, strict=True) if own]
            yield from (edit_at(step, path, new, slip) for slip, new in _scaled(node, path, ratios, named))


def lost_terms(step: Node, claim: Claim) -> Iterator[Edit]:
    r"""The right side with one more summand: one of the left side's, or a product of one or two of its symbols."""
    conclusion = claim.conclusion
    if step.kind is not Kind.RELATION or conclusion.op is not Op.EQ or not mentions(step.args[1]) or head(step.args[1]):
        return
    terms = {
        node: term for _, node, term in _parts(step.args[0], conclusion.args[0], 0)[:-1] if node.kind is not Kind.DOTS
    }
    written = [one for one in claim.symbols if one.is_scalar and one.name in mentions(step)][:_MOST_NUMBERS]
    for group in (*combinations(written, 1), *combinations_with_replacement(written, 2)):
        names = [Node(Kind.NAME, symbol.name) for symbol in group]
        is_square = len(names) > len({*names})
        node = Node(Kind.SUP, "", (names[0], Node(Kind.NUMBER, "2"))) if is_square else product(*names)
        terms[node] = reduce(mul, group)
    present = {mentions(part) for part in summands(step.args[1])}  # these would have another coefficient instead
    terms = {node: term for node, term in terms.items() if mentions(node) not in present}
    left, right, *others = _columns([*conclusion.args, *terms.values()], claim.hypotheses)
    for node, column in zip(terms, others, strict=True):
        if len(column) == len(left) == len(right) > 1 and all(column):
            factor = _simple([(a - b) / own for a, b, own in zip(left, right, column, strict=True)])
            if factor:
                whole = (*summands(step.args[1]), times(node, factor, leads=False))
                yield edit_at(step, (1,), Node(Kind.SUM, "", whole), Slip.TERM)


def _parts(side: Node, term: Term, place: int) -> list[tuple[Path, Node, Term]]:
    found: list[tuple[Path, Node, Term]] = []
    if side.kind is Kind.SUM and term.op is Op.ADD and len(side.args) == len(term.args):
        found = [((place, at), node, part) for at, (node, part) in enumerate(zip(side.args, term.args, strict=True))]
    return [*found, ((place,), side, term)] if mentions(side) and head(side) is None else found


def _columns(terms: Sequence[Term], hypotheses: Sequence[Term]) -> list[Column]:
    rows = [row for row in generic_values(terms, hypotheses, count=_INSTANCES) if None not in row[:2]]
    try:
        return [[float(entry) for row in rows for entry in row[place] or ()] for place in range(len(terms))]
    except OverflowError:
        return [[] for _ in terms]


def _scaled(node: Node, path: Path, ratios: Column, named: list[tuple[Term, Column]]) -> Iterator[tuple[Slip, Node]]:
    if len(ratios) > 1 and (factor := _simple(ratios)) is not None and factor not in (0, 1):
        yield (Slip.SIGN if factor == -1 else Slip.NUMBER), times(node, factor, leads=len(path) == 1 or not path[-1])
    for symbol, values in named if len(ratios) == _INSTANCES else ():
        name = Node(Kind.NAME, symbol.name)
        for power in (1, -1, 2, -2) if len(values) == len(ratios) and all(values) else ():
            if _simple([ratio / value**power for ratio, value in zip(ratios, values, strict=True)]) == 1:
                written = name if abs(power) == 1 else Node(Kind.SUP, "", (name, Node(Kind.NUMBER, "2")))
                front = written if power > 0 else Node(Kind.FRACTION, "", (Node(Kind.NUMBER, "1"), written))
                new = signed(node.text, product(front, node.args[0])) if node.kind is Kind.SIGNED else None
                slip = Slip.COUNT if symbol.is_integer else Slip.POWER if symbol.name in mentions(node) else Slip.FACTOR
                yield slip, new or product(front, bracketed(node))


def _simple(values: Column) -> Fraction | None:
    """The small fraction that all of these are."""
    guess = Fraction(values[0]).limit_denominator(64) if abs(values[0]) < 1e4 else None
    is_it = guess is not None and all(abs(value - guess) <= 1e-9 * max(1, abs(value)) for value in values)
    return guess if is_it else None


def times(node: Node, factor: Fraction, *, leads: bool) -> Node:
    """With the factor worked into its sign and its coefficient."""
    if node.is_a(Kind.SIGNED, "+", "-"):
        node, factor = node.args[0], -factor if node.text == "-" else factor
    first, *rest = node.factors
    size, body = abs(factor), [bracketed(node)] if node.kind is Kind.SUM else [first, *rest]
    if (own := _number(first)) is not None and not (rest and rest[0].text == "/"):
        size, body = size * own, rest[1:] if rest and rest[0].kind is Kind.MARK else rest
    elif first.kind is Kind.FRACTION and (own := _number(first.args[0])) is not None and (size * own).denominator == 1:
        size, body = Fraction(1), [Node(Kind.FRACTION, "", (_written(size * own), first.args[1])), *rest]
    dot = [Node(Kind.MARK, r"\cdot")] if body and body[0].core.kind is Kind.NUMBER else []
    new = product(*body) if size == 1 and body else product(_written(size), *dot, *body)
    return signed("-", new) if factor < 0 else new if leads else signed("+", new)


def _number(node: Node) -> Fraction | None:
    if node.kind is Kind.FRACTION:
        above, below = map(_number, node.args)
        return above / below if above is not None and below else None
    return Fraction(node.text) if node.kind is Kind.NUMBER and node.text.replace(".", "", 1).isdigit() else None


def _written(value: Fraction) -> Node:
    above, below = (Node(Kind.NUMBER, str(part)) for part in (value.numerator, value.denominator))
    return above if value.denominator == 1 else Node(Kind.FRACTION, "", (above, below))


def solved_numbers(step: Node, claim: Claim, typed: Callable[[Node], Claim | None]) -> Iterator[Edit]:
    """One written number replaced by the one that closes the gap, if that is about as short."""
    numbers = [site for site in sites(step) if site.node.kind is Kind.NUMBER and not site.in_script]
    before = _gaps(claim)
    for site in sorted(numbers, key=lambda site: site.parent.kind is Kind.RELATION)[:_MOST_NUMBERS] if before else ():
        value = _number(site.node)
        other = value and typed(edit_at(step, site.path, _written(value + 1), Slip.NUMBER).step)
        after = _gaps(other) if other else []
        if value is None or len(after) != len(before):
            continue
        roots = [float(value) + one / (one - two) for one, two in zip(before, after, strict=True) if one != two]
        text = f"{roots[0]:.10g}" if roots and max(roots) - min(roots) < 1e-9 * abs(roots[0]) else ""
        is_short = len(text.replace(".", "").strip("0")) <= len(site.node.text.replace(".", "").strip("0")) + 1
        if text.replace(".", "").isdigit() and (is_short or site.parent.kind is Kind.RELATION):
            yield edit_at(step, site.path, Node(Kind.NUMBER, text), Slip.NUMBER)


def _gaps(claim: Claim) -> Column:
    if claim.conclusion.op not in (Op.EQ, Op.ROUNDS_TO):
        return []
    left, right = _columns(claim.conclusion.args, claim.hypotheses)
    return [one - other for one, other in zip(left, right, strict=False)]
