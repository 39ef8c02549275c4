r"""Smaller or simpler steps that imply a written one, for where the whole cannot be read or decided.

    \int_\Theta g(\theta) (a + b)^2 d\theta = \int_\Theta g(\theta) (a^2 + 2ab + b^2) d\theta

holds, whatever the integral means, if the two brackets are equal. Each function here gives such a step, and its
converse need not hold: a part that fails accuses nobody without a repair.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from derive.latex.reading import Form, Hint, Kind, Node, Span, head, mentions, relation
from derive.latex.reading.heads import INDEX_LETTERS, is_bold, is_symbol
from derive.scoping.forms import TRANSPOSES, averaged, is_derivative, is_probability, replaced

OPAQUE = r"\mathrm{part"  # how the name of an arbitrary quantity begins
_LINEAR = (r"\sum", r"\int")
_EXPECTATIONS = ("E", r"\mathbb{E}", r"\mathbf{E}", r"\operatorname{E}")
_REACHING = (*_LINEAR, r"\prod", r"\lim", r"\max", r"\min", r"\sup", r"\inf")
_DIFFERENTIALS = (r"\mathrm{d}", "d")
_TRANSPARENT = (
    Kind.GROUP,
    Kind.FRACTION,
    Kind.ROOT,
    Kind.SIGNED,
    Kind.SUP,
    Kind.LIST,
    Kind.GIVEN,
    Kind.MATRIX,
    Kind.ROW,
)
_NOT_VALUES = (Kind.LIST, Kind.GIVEN, Kind.RELATION, Kind.ROW, Kind.MARK, Kind.DOTS, Kind.LOGIC, Kind.TEXT)


def differences(left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
    """Pairs whose equality makes the sides equal, from the outside in."""
    while (pair := _within(left, right) or _unbound(left, right)) is not None:
        left, right = pair
        if left.kind not in _NOT_VALUES and right.kind not in _NOT_VALUES:
            yield pair


def _within(left: Node, right: Node) -> tuple[Node, Node] | None:
    if Kind.SUM in (left.kind, right.kind):
        return _other_summands(left, right)
    if Kind.PRODUCT in (left.kind, right.kind):
        return _other_factors(left.factors, right.factors)
    if (left.kind, left.text, len(left.args)) != (right.kind, right.text, len(right.args)):
        return None
    differing = [(one, other) for one, other in zip(left.args, right.args, strict=True) if one != other]
    is_script = left.kind is Kind.SUP and (left.args[0] == right.args[0]) and not _is_base(left.args[0])
    return differing[0] if len(differing) == 1 and left.kind in _TRANSPARENT and not is_script else None


def _is_base(node: Node) -> bool:
    return node.kind in (Kind.GROUP, Kind.NUMBER) or node.text in ("e", r"\mathrm{e}")


def summands(node: Node) -> list[Node]:
    parts = node.args if node.kind is Kind.SUM else (node,)
    return [part.args[0] if part.is_a(Kind.SIGNED, "+") else part for part in parts]


def _sum(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Node(Kind.SUM, "", tuple(parts))


def product(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Node(Kind.PRODUCT, "", tuple(parts))


def _other_summands(left: Node, right: Node) -> tuple[Node, Node] | None:
    ours, theirs = Counter(summands(left)), Counter(summands(right))
    if not ours & theirs or any(
        part.kind is Kind.DOTS for part in (*left.walk(), *right.walk()) if part in ours + theirs
    ):
        return None
    if any(_is_reaching(factor) for part in ours & theirs for factor in part.factors) and (
        bound_in(left) & (mentions(left) | mentions(right))
    ):
        return None  # a sum may reach over the plus sign after it
    own, other = list((ours - theirs).elements()), list((theirs - ours).elements())
    return (_sum(own), _sum(other)) if own and other else None


def _other_factors(left: Sequence[Node], right: Sequence[Node]) -> tuple[Node, Node] | None:
    shortest = min(len(left), len(right))
    start = next((place for place in range(shortest) if left[place] != right[place]), shortest)
    end = next((place for place in range(shortest - start) if left[-1 - place] != right[-1 - place]), shortest - start)
    own, other = left[start : len(left) - end], right[start : len(right) - end]
    if len(own) == len(other) == 1:
        return own[0], other[0]
    # Several factors are one value only where nothing before them takes just the first, as a logarithm would.
    end = min(end, len(left) - _integrand_end(left))
    start = next((place for place in range(start, 0, -1) if _ends_cleanly(left[:place])), 0)
    own, other = left[start : len(left) - end], right[start : len(right) - end]
    is_clean = start and own and other and Kind.MARK not in (own[0].kind, other[0].kind)
    return (product(own), product(other)) if is_clean and _integrand_end(own) == len(own) else None


def _integrand_end(factors: Sequence[Node]) -> int:
    """Where the differentials that close an integral begin."""
    end = len(factors)
    while end >= 2 and factors[end - 2].is_a(Kind.NAME, *_DIFFERENTIALS) and head(factors[end - 1]) is not None:
        end -= 2
    return end


def _is_reaching(factor: Node) -> bool:
    return factor.core.is_a(Kind.NAME, *_REACHING) or factor.core.text.startswith(r"\operatorname{arg")


def _ends_cleanly(prefix: Sequence[Node]) -> bool:
    return _is_reaching(prefix[-1]) or all(map(_is_coefficient, prefix))


def _is_coefficient(factor: Node) -> bool:
    is_number = factor.core.kind in (Kind.NUMBER, Kind.ROOT) or (
        factor.kind is Kind.FRACTION and not is_derivative(factor)
    )
    return is_number or factor.is_a(Kind.MARK, r"\cdot", r"\times")


def _unbound(left: Node, right: Node) -> tuple[Node, Node] | None:
    """The integrands, where every term of both sides is under the same sum, integral or expectation."""
    terms = [part for side in (left, right) for part in summands(side)]
    operators = [factor for factor in terms[0].unsigned.factors if factor.core.text in (*_LINEAR, *_EXPECTATIONS)]
    if not operators:
        return None
    stripped = [_without(term, operators[0]) for term in terms]
    found = [pair for pair in stripped if pair is not None]
    if len(found) < len(terms) or len({measure for _, measure in found}) > 1:
        return None
    cut = len(summands(left))
    return _sum([body for body, _ in found[:cut]]), _sum([body for body, _ in found[cut:]])


def _without(term: Node, operator: Node) -> tuple[Node, tuple[Node, ...]] | None:
    """A term with its operator taken off, and the differentials that went with that."""
    factors = term.unsigned.factors
    if operator not in factors:
        return None
    place = factors.index(operator)
    end = _integrand_end(factors) if operator.core.text == r"\int" else len(factors)
    outside, body = factors[:place], factors[place + 1 : end]
    if operator.core.text in _EXPECTATIONS:
        is_linear = all(map(_is_coefficient, outside)) and not any(map(mentions, outside))
        is_linear &= len(body) == 1 and body[0].kind is Kind.GROUP and body[0].args[0].kind is not Kind.GIVEN
    else:
        is_value = not outside or outside[-1].kind is Kind.MARK or not _is_operator(outside[-1])
        is_free = bound_in(product([operator, *factors[end:]])).isdisjoint(
            key for part in outside for key in mentions(part)
        )
        is_linear = (
            is_value
            and is_free
            and not any(_is_reaching(part) or part.text == "/" or is_derivative(part) for part in outside)
        )
        is_linear &= operator.core.text != r"\int" or end == len(factors) - 2
    if not is_linear or not body:
        return None
    joined = [*outside, *[Node(Kind.MARK, r"\cdot")] * bool(outside and outside[-1].kind is not Kind.MARK), *body]
    inner = product(joined)
    return (replace(term, args=(inner,)) if term.kind is Kind.SIGNED else inner), tuple(factors[end:])


def _is_operator(factor: Node) -> bool:
    return factor.core.kind is Kind.NAME and not is_symbol(factor.core.text)


def bound_in(node: Node) -> frozenset[str]:
    """The letters that a sum, an integral, a limit, an optimum or a derivative in it may bind."""
    found: set[str] = set()
    for part in node.walk():
        if part.kind is Kind.SUB and (_is_reaching(part) or part.core.text in (*_EXPECTATIONS, r"\nabla", r"\partial")):
            scripts = (item.args[0] if item.kind is Kind.RELATION else item for item in part.args[1].items)
            found.update(key for script in scripts for key in mentions(script) if part.core.text != r"\int")
        factors = part.args if part.kind is Kind.PRODUCT else ()
        for place, factor in enumerate(factors):
            if factor.core.text == r"\sum" and not any(one.kind is Kind.SUB for one in factor.walk()):
                found.update(INDEX_LETTERS - {"n", "N"})
            if place and factors[place - 1].core.is_a(Kind.NAME, *_DIFFERENTIALS, r"\partial"):
                found.update(mentions(factor) if head(factor) else ())
    return frozenset(found)


def rewritten(step: Node, equations: Mapping[int, Node]) -> tuple[Node, tuple[int, ...]]:
    """The step with the left side of each earlier equation replaced by its right side, and the equations so used."""
    rules = {equation.args[0]: place for place, equation in equations.items() if mentions(equation.args[0])}
    used: dict[int, None] = {}

    def put(place: int, *, bracketed: bool) -> Node:
        used[place] = None
        value = equations[place].args[1]
        return Node(Kind.GROUP, "()", (value,)) if bracketed else value

    def call(node: Node) -> Node | None:
        factors = list(node.factors)
        for at in range(len(factors) - 1):
            place = rules.get(product(factors[at : at + 2])) if factors[at + 1].kind is Kind.GROUP else None
            is_free = place is not None and (mentions(equations[place].args[1]) or not bound_in(step))
            if place is not None and is_free and _is_call(factors[at], factors[at + 1]):
                times = [Node(Kind.MARK, r"\cdot")] * (at > 0 and head(factors[at - 1]) is not None)
                before, after = ([replaced(part, call) for part in run] for run in (factors[:at], factors[at + 2 :]))
                rest = call(product(after)) if len(after) > 1 else None
                return product(
                    [*before, *times, put(place, bracketed=True), *(after if rest is None else rest.factors)]
                )
        return None

    left, right = step.args
    # Where both sides have been given values, the earlier line that gave one to the left side is the thread.
    new = [put(rules[side], bracketed=False) if side in rules else replaced(side, call) for side in (left, right)]
    return renumbered(relation(new[0], step.text, new[1])), tuple(used)


def _is_call(symbol: Node, group: Node) -> bool:
    whole = product([symbol, group])
    return _is_operator(symbol) or symbol.core.text in _EXPECTATIONS or is_probability(whole) or head(whole) is not None


def renumbered(node: Node) -> Node:
    """The same tree, with spans that tell its parts apart wherever they came from."""
    positions = count(1)

    def visit(part: Node) -> Node:
        start = next(positions)
        children = tuple(map(visit, part.args))
        return replace(part, args=children, span=Span(start, next(positions)))

    return visit(node)


def with_opaque(step: Node, spot: Span, number: int) -> tuple[Node, dict[str, Hint]] | None:
    """The step with the value that holds this spot replaced, wherever it occurs, by an arbitrary quantity.

    That is a function of each bound variable that it mentions, and is random if the step takes moments. What may be a
    matrix, or may vary unseen under a derivative, is left alone.
    """
    piece = _piece_at(step, spot)
    if piece is None or (_has_matrices(step) and not _is_scalar(piece)):
        return None
    key = f"{OPAQUE}{'ABCDEFGH'[number]}}}"
    name = Node(Kind.NAME, key)
    rest = _put(step, piece, [name])
    variables = sorted(bound_in(rest) & mentions(product(piece)))
    is_random = any(key in mentions(operand) for operand in averaged(rest))
    if any(is_derivative(part) for part in rest.walk()) or (is_random and variables):
        return None
    arguments = Node(Kind.GROUP, "()", (_listed([Node(Kind.NAME, one) for one in variables]),)) if variables else None
    new = rest if arguments is None else _put(step, piece, [name, arguments])
    return renumbered(new), {key: Hint(Form.SCALAR, random=is_random, function=bool(variables) or None)}


def _listed(items: list[Node]) -> Node:
    return items[0] if len(items) == 1 else Node(Kind.LIST, ",", tuple(items))


def _piece_at(node: Node, spot: Span) -> tuple[Node, ...] | None:
    """The shortest run of factors that holds the spot and is surely one value."""
    if node.kind in (Kind.RELATION, Kind.SUM, Kind.SIGNED):
        inside = next((part for part in node.args if part.span.start <= spot.start and spot.end <= part.span.end), None)
        return None if inside is None else _piece_at(inside, spot)
    factors = node.factors
    hit = [at for at, part in enumerate(factors) if part.span.start < spot.end and spot.start < part.span.end]
    if not hit or node.kind in _NOT_VALUES:
        return None
    first, last = hit[0], hit[-1]
    is_argument = first > 0 and factors[first].core.kind is Kind.GROUP and factors[first - 1].core.kind is Kind.NAME
    is_unknown_call = is_argument and (
        is_probability(product(factors[first - 1 : first + 1])) or not _is_operator(factors[first - 1])
    )
    only = factors[first]
    if (
        first == last
        and not is_unknown_call
        and only.kind in (Kind.GROUP, Kind.FRACTION, Kind.ROOT)
        and only.span != spot
    ):
        inner = (_piece_at(part, spot) for part in only.args if part.span.start <= spot.start < part.span.end)
        if (found := next(inner, None)) is not None:
            return found
    first -= is_argument and not _is_reaching(factors[first - 1])
    if any(_is_reaching(part) or is_derivative(part) for part in factors[first : last + 1]):
        last = len(factors) - 1
    elif factors[last].core.kind is Kind.NAME and last + 1 < len(factors) and factors[last + 1].core.kind is Kind.GROUP:
        last += 1
    elif _is_operator(factors[last]):
        last = len(factors) - 1
    piece = factors[first : last + 1]
    return None if any(part.kind in _NOT_VALUES for part in (piece[0], piece[-1])) else piece


def _put(step: Node, piece: tuple[Node, ...], new: list[Node]) -> Node:
    is_open = any(_is_reaching(part) or _is_operator(part) for part in piece) and piece[-1].core.kind is not Kind.GROUP

    def change(node: Node) -> Node | None:
        factors, size = node.factors, len(piece)
        at = next((at for at in range(len(factors) - size + 1) if factors[at : at + size] == piece), None)
        if at is None or ((is_open or _is_reaching(piece[0])) and at + size < len(factors)):
            return None
        before = [replaced(part, change) for part in factors[:at]]
        after = replaced(product(factors[at + size :]), change).factors if factors[at + size :] else ()
        return product([*before, *new, *after])

    return replaced(step, change)


def _has_matrices(node: Node) -> bool:
    return any(
        part.text in TRANSPOSES - {"T"} or is_bold(part.text.replace(r"\mathbb", "")) for part in node.walk()
    ) or any(
        part.kind is Kind.MATRIX or (part.kind is Kind.SUP and part.args[1].latex in ("T", "-1", "'"))
        for part in node.walk()
    )


def _is_scalar(piece: tuple[Node, ...]) -> bool:
    whole = product(piece)
    is_size = len(piece) == 1 and piece[0].core.is_a(Kind.GROUP, "||", "‖‖")
    return (
        is_size
        or is_probability(whole)
        or (not _has_matrices(whole) and all(not part.text[:1].isupper() for part in whole.walk()))
    )
