r"""The small edits that undo a slip of the pen, made on the syntax tree.

If a step fails and one such edit makes it hold, that says something. How much depends on the slip:

    x - 2y   for   x + 2y       telling: no forgotten hypothesis turns a plus into a minus
    A^\top   for   A            the author may have meant a symmetric matrix
    a + b    for   a            b may be zero, for a reason that was not understood
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from itertools import combinations, pairwise, permutations

from derive.latex.reading import Kind, Node, mentions
from derive.latex.reading.heads import INDEX_LETTERS, is_symbol
from derive.scoping.forms import TRANSPOSES, calls, is_derivative, is_probability, main_relation, replaced, sides

Path = tuple[int, ...]


class Slip(Enum):
    SIGN = "a sign"
    NUMBER = "a number"
    POWER = "a power or a root"
    RATIO = "a ratio upside down"
    LOGARITHM = "a logarithm"
    COUNT = "a factor of the sample size"
    LIMIT = "an index or a limit that is off by one"
    STRAY = "a letter that is used nowhere else"
    DIRECTION = "the direction of an inequality"
    TRANSPOSE = "a transpose"
    ORDER = "the order of factors or arguments"
    INDEX = "an index"
    LETTER = "a letter"
    FACTOR = "a factor"
    TERM = "a term"


# No hypothesis that was missed would explain these away.
TELLING = frozenset(
    {Slip.SIGN, Slip.NUMBER, Slip.POWER, Slip.RATIO, Slip.LOGARITHM, Slip.COUNT, Slip.LIMIT, Slip.STRAY, Slip.INDEX}
)
SWEEPING = frozenset({Slip.LETTER, Slip.FACTOR, Slip.TERM})  # one of these mends almost any short formula
OF_SHAPES = frozenset({Slip.TRANSPOSE, Slip.ORDER})


@dataclass(frozen=True)
class Edit:
    slip: Slip
    step: Node  # as mended
    path: Path  # to the part that a reader is shown
    old: Node
    new: Node

    @property
    def hint(self) -> str:
        return f"did you mean ${self.new.latex}$ for ${self.old.latex}$?"


@dataclass(frozen=True)
class Site:
    node: Node
    path: Path
    parent: Node
    in_script: bool = False
    in_index: bool = False
    is_copied: bool = False  # the other side has it too

    @property
    def is_term(self) -> bool:
        """A whole summand, side or bracket's content, without its sign."""
        holders = (Kind.SUM, Kind.SIGNED, Kind.RELATION, Kind.GROUP, Kind.FRACTION, Kind.ROW, Kind.ROOT, Kind.LIST)
        is_exponent = self.parent.kind is Kind.SUP and self.path[-1] == 1
        return (self.parent.kind in holders or is_exponent) and self.node.kind not in _NOT_TERMS

    @property
    def is_factor(self) -> bool:
        """A symbol or a bracket, with its scripts."""
        scripted = self.parent.kind in (Kind.SUB, Kind.SUP) and self.path[-1] == 0
        return not scripted and not self.in_index and (self.node.core.kind is Kind.GROUP or _is_symbol(self.node))


_NOT_TERMS = {Kind.SUM, Kind.SIGNED, Kind.LIST, Kind.RELATION, Kind.DOTS, Kind.TEXT, Kind.GIVEN, Kind.LOGIC, Kind.MARK}
_BINDERS = (r"\sum", r"\prod", r"\int")
_LOGARITHMS = (r"\log", r"\ln", r"\operatorname{log}", r"\operatorname{ln}")
_OPPOSITE = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}
_COUNTS = "hijkmnpqtdNT"
_ONE, _TWO = Node(Kind.NUMBER, "1"), Node(Kind.NUMBER, "2")
_HALF = Node(Kind.FRACTION, "", (_ONE, _TWO))
_MOST_SYMBOLS = 10


def edits(
    step: Node,
    symbols: Collection[Node] = (),
    lone: Collection[str] = (),
    weighted: Collection[Path] = (),
    neighbours: Collection[Node] = (),
) -> Iterator[Edit]:
    """The commonest slips first, and within each the parts that changed, from the right side to the left.

    `symbols` may be put in where they are missing. `lone` are keys that the document uses nowhere else. The
    signs and coefficients of the summands at `weighted` have been tried already. A factor of one of the `neighbours`
    may have been lost.
    """
    found = sites(step)
    own = [site.node for site in found if _is_symbol(site.node) and site.is_factor]
    everywhere = [part for part in step.walk() if part.kind is Kind.SUB and _is_symbol(part)]
    pool = list(dict.fromkeys([*(_bare(node) for node in own), *symbols, *everywhere]))[:_MOST_SYMBOLS]
    indices = list(dict.fromkeys(part for part in step.walk() if part.kind is Kind.NAME and part.text in _COUNTS))
    rules: list[tuple[Slip, Callable[[Site], Iterator[Node]]]] = [
        (Slip.STRAY, lambda site: _strays(site, [*indices, *pool], lone)),
        (Slip.INDEX, lambda site: _renamings(site, indices)),
        (Slip.FACTOR, lambda site: _lost_factors(site, step, neighbours)),
        (Slip.SIGN, lambda site: _signs(site) if _has_sign(site) and site.path not in weighted else iter(())),
        (Slip.RATIO, _ratios),
        (Slip.LOGARITHM, lambda site: _logarithms(site, step)),
        (Slip.POWER, _fewer_powers),
        (Slip.NUMBER, _numbers),
        (Slip.TRANSPOSE, lambda site: _transposes(site) if _has_transposes(step) else iter(())),
        (Slip.INDEX, lambda site: _indices(site, indices)),
        (Slip.SIGN, lambda site: iter(()) if _has_sign(site) or site.path in weighted else _signs(site)),
        (Slip.POWER, _more_powers),
        (Slip.LIMIT, _off_by_one),
        (Slip.NUMBER, lambda site: iter(()) if _is_weighted(site, weighted) else _coefficients(site)),
        (Slip.COUNT, lambda site: _counts(site, indices)),
        (Slip.ORDER, _orders),
        (Slip.LETTER, _labels),
        (Slip.LETTER, lambda site: _letters(site, pool)),
        (Slip.TERM, lambda site: _omissions(site, Kind.SUM)),
        (Slip.FACTOR, lambda site: _omissions(site, Kind.PRODUCT)),
        (Slip.FACTOR, lambda site: _insertions(site, pool)),
    ]
    if step.kind is Kind.RELATION and step.text in _OPPOSITE:
        turned = replace(step, text=_OPPOSITE[step.text])
        yield Edit(Slip.DIRECTION, turned, (), step, turned)
    seen = {step}
    for slip, rule in rules:
        for site in found:
            for edit in (edit_at(step, site.path, new, slip) for new in rule(site)):
                if edit.step not in seen:
                    seen.add(edit.step)
                    yield edit


def sites(step: Node) -> list[Site]:
    """Where a slip may stand: not inside a part that the other side has too, nor in the name of a bound index."""
    left, right = (frozenset(side.walk()) for side in sides(step))
    prefix, relation = main_relation(step)
    if relation.kind is not Kind.RELATION:
        return []
    found = [
        site
        for place, other in ((1, left), (0, right))
        for site in _below(Site(relation.args[place], (*prefix, place), relation), other)
    ]
    bound = {id(part) for node in step.walk() for part in (*_bound_names(node), *_remainders(node))}
    return sorted((site for site in found if id(site.node) not in bound), key=lambda site: site.is_copied)


def _below(site: Site, other: frozenset[Node]) -> Iterator[Site]:
    node = site.node
    is_copied = node in other
    yield replace(site, is_copied=is_copied)
    if (is_copied and len(node.walk()) > 8) or (node.kind is Kind.FRACTION and is_derivative(node)):
        return
    for place, child in enumerate(node.args):
        script = place == 1 and node.kind in (Kind.SUB, Kind.SUP)
        index = script and (node.kind is Kind.SUB or node.core.text in _BINDERS)
        yield from _below(
            Site(child, (*site.path, place), node, site.in_script or script, site.in_index or index), other
        )


def _bound_names(node: Node) -> Iterator[Node]:
    if node.kind is Kind.SUB and node.args[0].text in (r"\sum", r"\prod", r"\nabla", r"\partial"):
        for item in node.args[1].items:
            yield from (item.args[0] if item.kind in (Kind.RELATION, Kind.GIVEN) else item).walk()


def _remainders(node: Node) -> Iterator[Node]:
    """Any expansion is true to a lower order."""
    for name, group in pairwise(node.factors):
        yield from group.walk() if name.text in ("O", "o", r"\mathcal{O}") and group.kind is Kind.GROUP else ()


def edit_at(step: Node, path: Path, new: Node, slip: Slip) -> Edit:
    """Shown as the smallest parts that make sense to a reader: a changed script is shown on its symbol."""
    mended = _put(step, path, new)
    old, new, depth = step, mended, 0
    for place in path:
        if old.kind in (Kind.SUB, Kind.SUP) or old.kind is not new.kind or len(old.args) != len(new.args):
            break
        if old.args[place].kind is Kind.NUMBER and old.kind in (Kind.PRODUCT, Kind.SUM, Kind.SIGNED):
            break
        old, new, depth = old.args[place], new.args[place], depth + 1
    return Edit(slip, mended, path[:depth], old, new)


def _put(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    child = _put(node.args[path[0]], path[1:], new)
    spliced = child.args if child.kind is node.kind and node.kind in (Kind.SUM, Kind.PRODUCT) else (child,)
    return replace(node, args=(*node.args[: path[0]], *spliced, *node.args[path[0] + 1 :]))


def _is_symbol(node: Node) -> bool:
    core = node.core
    is_operator = (
        core.text in ("E", "P") or core.text.startswith((r"\mathbb{", r"\mathcal{N")) or core.text in TRANSPOSES
    )
    return core.kind is Kind.NAME and is_symbol(core.text) and not is_operator


def _bare(node: Node) -> Node:
    return node.args[0] if node.kind is Kind.SUP else node


def product(*factors: Node) -> Node:
    flat = tuple(part for factor in factors for part in factor.factors)
    return flat[0] if len(flat) == 1 else Node(Kind.PRODUCT, "", flat) if flat else _ONE


def signed(sign: str, node: Node) -> Node:
    return Node(Kind.SIGNED, sign, (node,))


def bracketed(node: Node) -> Node:
    return Node(Kind.GROUP, "()", (node,)) if node.kind in (Kind.SUM, Kind.SIGNED) else node


def _raised(base: Node, exponent: Node) -> Node:
    return Node(Kind.SUP, "", (base, exponent))


def _is_transposed(node: Node) -> bool:
    return node.kind is Kind.SUP and node.args[1].latex in (*TRANSPOSES, "'")


def _has_transposes(step: Node) -> bool:
    return any(
        _is_transposed(part) or part.text[:1].isupper() or "bf{" in part.text or "bold" in part.text
        for part in step.walk()
    )


def _has_sign(site: Site) -> bool:
    """Whether a sign is written here. Turning one makes a better suggestion than adding one in front."""
    return site.node.kind is Kind.SIGNED or (site.parent.kind is Kind.SUM and site.path[-1] > 0)


def _signs(site: Site) -> Iterator[Node]:
    node = site.node
    if node.is_a(Kind.SIGNED, "-") and node.args[0] == _ONE and site.parent.kind is Kind.SUP:
        return  # the inverse is dropped with the other powers
    if node.is_a(Kind.SIGNED, "-", "+"):
        leads = site.parent.kind is not Kind.SUM or site.path[-1] == 0
        yield signed("-", node.args[0]) if node.text == "+" else node.args[0] if leads else signed("+", node.args[0])
        inner = node.args[0].factors[-1]
        if node.text == "-" and leads and inner.is_a(Kind.GROUP, "()") and inner.args[0].kind is not Kind.SUM:
            yield product(*node.args[0].factors[:-1], replace(inner, args=(signed("-", inner.args[0]),)))
    elif site.in_index:
        return
    elif site.is_term and site.parent.kind is not Kind.SIGNED and not _is_transposed(site.parent) and node.text != "0":
        yield signed("-", node)
    elif node.kind is Kind.SUM and site.parent.kind is Kind.RELATION:
        yield signed("-", bracketed(node))
    if node.kind is Kind.SUM and len(node.args) == 2 and node.args[1].is_a(Kind.SIGNED, "-", r"\pm"):
        first, second = node.args
        if first.kind is not Kind.SIGNED:
            yield replace(node, args=(second.args[0], signed(second.text, first)))
        if second.args[0].kind is Kind.GROUP:
            yield product(first, second.args[0])


def _numbers(site: Site) -> Iterator[Node]:
    node = site.node
    is_label = site.parent.kind is Kind.SUB  # of $\lambda_2$, which may equal $\lambda_1$ for good reason
    if node.kind is Kind.NUMBER and node.text.isdigit() and len(node.text) < 6 and not is_label and not site.in_index:
        value = int(node.text)
        least = 2 if site.parent.kind in (Kind.SUP, Kind.PRODUCT) else 1
        others = (value - 1, value + 1, 2 * value, value // 2) if value > 1 else (2,) * value
        if site.parent.kind is not Kind.RELATION or value > 1:
            yield from (Node(Kind.NUMBER, str(other)) for other in others if other >= least)


def _ratios(site: Site) -> Iterator[Node]:
    node = site.node
    if node.kind is Kind.FRACTION and not is_derivative(node):
        yield replace(node, args=node.args[::-1]) if node.args[0] != _ONE else bracketed(node.args[1])
        above, below = node.args[0].factors, node.args[1].factors
        if len(above) > len(below) and above[-len(below)].core == below[0].core:  # as P(A) and P(B) in Bayes' rule
            yield replace(node, args=(product(*above[: -len(below)], *below), product(*above[-len(below) :])))
    elif node.kind is Kind.PRODUCT and len(node.args) == 3 and node.args[1].is_a(Kind.MARK, "/"):
        yield replace(node, args=node.args[::-1])
    elif site.parent.kind is Kind.RELATION and node.kind is Kind.PRODUCT and node.args[0].kind is Kind.FRACTION:
        top, bottom = node.args[0].args
        yield Node(Kind.FRACTION, "", (bottom, product(*[top] * (top != _ONE), *node.args[1:])))


def _fewer_powers(site: Site) -> Iterator[Node]:
    node = site.node
    if node.kind is Kind.ROOT:
        yield bracketed(node.args[0]) if site.parent.kind in (Kind.PRODUCT, Kind.SIGNED, Kind.SUP) else node.args[0]
    elif node.kind is Kind.SUP and not _is_transposed(node) and node.core.text not in _BINDERS:
        if node.args[1].kind is Kind.MARK:
            yield from (_raised(node.args[0], Node(Kind.MARK, "'" * count)) for count in (1, 2, 3))
        elif not mentions(node.args[1]):
            yield node.args[0]
        inner = node.args[0].args[0] if node.args[0].is_a(Kind.GROUP, "()") and node.args[0].args else node
        if inner.kind is Kind.SUM and inner.args[-1].kind is Kind.SIGNED:  # (1 - a)^2 for 1 - a^2
            last = inner.args[-1]
            yield bracketed(
                replace(inner, args=(*inner.args[:-1], replace(last, args=(_raised(last.args[0], node.args[1]),))))
            )
    elif node.kind is Kind.SUP and node.args[1].is_a(Kind.MARK, "'") and node.args[0].text in ("f", "g", "h"):
        yield _raised(node.args[0], Node(Kind.MARK, "''"))
    if node.kind is Kind.PRODUCT:
        for place, factor in enumerate(node.args[1:], 1):
            if factor == node.args[place - 1] and factor.kind is Kind.NAME:
                yield product(*node.args[:place], *node.args[place + 1 :])


def _more_powers(site: Site) -> Iterator[Node]:
    node = site.node
    if site.is_factor and node.kind is not Kind.SUP and not _is_transposed(site.parent):
        yield _raised(node, _TWO)
        if node.core.kind is Kind.GROUP or not node.core.text.islower():
            yield _raised(node, signed("-", _ONE))
    for place, (first, second) in enumerate(pairwise(node.factors)):
        if _is_transposed(first) and first.args[0] == second:  # a Gram matrix is inverted as one
            inverse = _raised(Node(Kind.GROUP, "()", (product(first, second),)), signed("-", _ONE))
            yield product(*node.factors[:place], inverse, *node.factors[place + 2 :])
    is_side = site.parent.is_a(Kind.RELATION, "=") and node.kind in (Kind.PRODUCT, Kind.FRACTION)
    if (
        is_side
        or node.is_a(Kind.GROUP, "||")
        or (site.parent.kind is Kind.FRACTION and node.kind not in (Kind.ROOT, Kind.NUMBER))
    ):
        yield Node(Kind.ROOT, "", (node,))


def _logarithms(site: Site, step: Node) -> Iterator[Node]:
    logarithm = next((part for part in step.walk() if part.is_a(Kind.NAME, *_LOGARITHMS)), None)
    node = site.node
    if logarithm is not None and node.kind is Kind.PRODUCT and logarithm in node.args:
        place = node.args.index(logarithm)
        yield product(*node.args[:place], *node.args[place + 1 :])
    if (
        logarithm is not None
        and not site.in_script
        and (node.kind is Kind.FRACTION or (site.is_term and _is_call(node)))
    ):
        yield product(logarithm, node)
    if logarithm is not None and site.is_factor and node.kind is Kind.NAME and not site.in_script:
        yield product(logarithm, Node(Kind.GROUP, "()", (node,)))


def _is_call(node: Node) -> bool:
    return is_probability(node) or (
        _is_symbol(node.factors[0]) and all(part.kind is Kind.GROUP for part in node.factors[1:])
    )


def _coefficients(site: Site) -> Iterator[Node]:
    node = site.node
    if site.in_index or node.kind is Kind.NUMBER or _is_transposed(site.parent) or site.parent.kind is Kind.LIST:
        return
    first, *rest = node.factors
    if site.is_term and rest and not mentions(first) and first.kind in (Kind.NUMBER, Kind.FRACTION):
        yield product(*rest[rest[0].kind is Kind.MARK :])
    elif site.is_term and site.parent.kind is not Kind.RELATION:
        yield product(_TWO, node)
        yield product(_HALF, node)


def _counts(site: Site, indices: list[Node]) -> Iterator[Node]:
    """A factor of the sample size, lost or gained. No hypothesis makes that 1."""
    node = site.node
    if not site.is_term or site.in_script or node.text == "0":
        return
    for count in (symbol for symbol in indices if symbol.text in "nN"):
        if count in node.factors:
            yield product(*(factor for factor in node.factors if factor != count))
        else:
            yield product(count, node)
            yield Node(Kind.FRACTION, "", (node, count))


def _off_by_one(site: Site) -> Iterator[Node]:
    node = site.node
    is_whole_script = (
        site.parent.kind in (Kind.SUB, Kind.SUP) and site.path[-1] == 1 and not _is_transposed(site.parent)
    )
    if node.kind is Kind.SUM:
        for place, term in enumerate(node.args[1:], 1):
            if term.kind is Kind.SIGNED and term.args[0].kind is Kind.NUMBER:
                rest = (*node.args[:place], *node.args[place + 1 :])
                yield rest[0] if len(rest) == 1 else replace(node, args=rest)
    elif node.kind is Kind.NUMBER and node.text.isdigit() and site.in_index and site.parent.kind is not Kind.SUB:
        yield from (Node(Kind.NUMBER, str(other)) for other in (int(node.text) - 1, int(node.text) + 1) if other >= 0)
    elif (node.is_a(Kind.NAME, *_COUNTS) and (is_whole_script or site.parent.kind not in (Kind.SUB, Kind.SUP))) or (
        is_whole_script and site.parent.kind is Kind.SUP and _is_symbol(node)
    ):
        for sign in "-+":
            moved = Node(Kind.SUM, "", (node, signed(sign, _ONE)))
            yield bracketed(moved) if site.parent.kind in (Kind.PRODUCT, Kind.SIGNED) else moved


def _toggled(node: Node) -> Node:
    return node.args[0] if _is_transposed(node) else _raised(node, Node(Kind.NAME, r"\top"))


def _transposes(site: Site) -> Iterator[Node]:
    node = site.node
    if site.is_factor and not _is_transposed(site.parent) and (node.kind is not Kind.SUP or _is_transposed(node)):
        yield _toggled(node)
        if _is_transposed(node):
            yield _raised(node.args[0], signed("-", _ONE))
    elif node.kind is Kind.PRODUCT and not site.in_index:
        for first, second in combinations(range(len(node.args)), 2):
            left, right = node.args[first], node.args[second]
            is_pair = (second == first + 1 or left.core == right.core) and _is_symbol(left) and _is_symbol(right)
            if is_pair and _is_transposed(left) != _is_transposed(right):
                factors = list(node.args)
                factors[first], factors[second] = _toggled(left), _toggled(right)
                yield product(*factors)


def _orders(site: Site) -> Iterator[Node]:
    node = site.node
    if node.kind is Kind.PRODUCT or (node.kind in (Kind.LIST, Kind.GIVEN) and len(node.args) == 2):
        movable = [_is_symbol(factor) or factor.core.kind is Kind.GROUP for factor in node.args]
        for place in range(len(node.args) - 1):
            if movable[place] and movable[place + 1]:
                before, after = node.args[:place], node.args[place + 2 :]
                yield replace(node, args=(*before, node.args[place + 1], node.args[place], *after))
        if len(node.args) > 2 and all(movable):
            yield replace(node, args=node.args[::-1])


def _indices(site: Site, indices: list[Node]) -> Iterator[Node]:
    node = site.node
    if site.in_index and node.kind is Kind.NAME and node.text in {*INDEX_LETTERS, *_COUNTS}:
        yield from (other for other in indices if other != node)


def _renamings(site: Site, indices: list[Node]) -> Iterator[Node]:
    """A summand that was copied from its neighbour, and whose index or value was not changed."""
    node = site.node
    if site.parent.kind is not Kind.SUM or [one.unsigned for one in site.parent.args].count(node.unsigned) < 2:
        return
    numbers = [Node(Kind.NUMBER, digit) for digit in "012"]
    for group in (indices, numbers):
        for old, new in permutations(group, 2):
            yield from [replaced(node, {old: new}.get)] if old in node.walk() else ()


def _is_weighted(site: Site, weighted: Collection[Path]) -> bool:
    return site.path in weighted or (site.parent.kind is Kind.SIGNED and site.path[:-1] in weighted)


def _lost_factors(site: Site, step: Node, neighbours: Collection[Node]) -> Iterator[Node]:
    """A density or an inverse that only the other side has, put back."""
    node = site.node
    if node.kind not in (Kind.PRODUCT, Kind.FRACTION) or site.in_script or site.is_copied:
        return
    own, other = sides(step)[::-1] if site.path[len(main_relation(step)[0])] else sides(step)
    other = product(other, *neighbours)
    inverses = (part for part in other.walk() if part.kind is Kind.SUP and part.args[1].latex == "-1")
    lost = [
        one for one in dict.fromkeys([*filter(is_probability, calls(other)), *inverses]) if one.latex not in own.latex
    ]
    for factor in lost[:2]:
        places = range(len(node.factors) + 1) if factor.kind is Kind.SUP else (0,) if node.kind is Kind.FRACTION else ()
        yield from (product(*node.factors[:place], factor, *node.factors[place:]) for place in places)


def _labels(site: Site) -> Iterator[Node]:
    node = site.node
    if node.kind is Kind.NUMBER and site.parent.kind in (Kind.SUB, Kind.RELATION) and len(site.path) > 1:
        yield from (Node(Kind.NUMBER, digit) for digit in "012" if abs(int(digit) - float(node.text[:1])) == 1)


def _strays(site: Site, pool: list[Node], lone: Collection[str]) -> Iterator[Node]:
    node = site.node
    if node.latex in lone and _is_symbol(node) and (site.is_factor or site.in_index):
        yield from (
            other for other in pool if other.latex not in lone and site.in_index == other.is_a(Kind.NAME, *_COUNTS)
        )
        yield from (_ONE, _TWO) if site.parent.kind is Kind.SIGNED else ()


def _letters(site: Site, pool: list[Node]) -> Iterator[Node]:
    node = site.node
    if _is_symbol(node) and node.kind is not Kind.SUP and not site.in_index and not _is_transposed(site.parent):
        scripted = site.parent.kind is Kind.SUB
        yield from (other.core if scripted else other for other in pool if other.core != node.core)
    elif _is_symbol(node) and _is_transposed(site.parent) and not site.path[-1]:
        yield from (other for other in pool if other != node)


def _omissions(site: Site, kind: Kind) -> Iterator[Node]:
    node = site.node
    for place in range(len(node.args)) if node.kind is kind else ():
        if kind is Kind.SUM or _is_symbol(node.args[place]) or node.args[place].kind is Kind.FRACTION:
            rest = (*node.args[:place], *node.args[place + 1 :])
            yield rest[0] if len(rest) == 1 else replace(node, args=rest)


def _insertions(site: Site, pool: list[Node]) -> Iterator[Node]:
    if site.is_term and not site.in_script and site.node.text != "0":
        yield from (symbol if site.node == _ONE else product(symbol, site.node) for symbol in pool)
