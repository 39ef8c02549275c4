r"""The small edits that undo a slip of the pen, made on the syntax tree.

If a step fails and one such edit makes it hold, that says something. How much depends on the edit:

    x - 2y   for   x + 2y       telling: no forgotten hypothesis turns a plus into a minus
    A^\top   for   A            fair: the author may have meant a symmetric matrix
    a + b    for   a            weak: b may be zero for a reason that was not understood
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import combinations

from derive.latex.reading import Kind, Node

Path = tuple[int, ...]


class Weight(IntEnum):
    WEAK = 1
    FAIR = 2
    TELLING = 3


@dataclass(frozen=True)
class Edit:
    step: Node  # as mended
    old: Node  # the part that changed, with its place in the source
    new: Node
    weight: Weight


@dataclass(frozen=True)
class _Site:
    node: Node
    path: Path
    parent: Node
    in_script: bool
    in_index: bool

    @property
    def is_term(self) -> bool:
        """A whole summand, side or bracket's content, without its sign."""
        holders = (Kind.SUM, Kind.SIGNED, Kind.RELATION, Kind.GROUP, Kind.FRACTION, Kind.ROW, Kind.ROOT)
        is_exponent = self.parent.kind is Kind.SUP and self.path[-1] == 1
        return (self.parent.kind in holders or is_exponent) and self.node.kind not in _NOT_TERMS

    @property
    def is_factor(self) -> bool:
        """A symbol or a bracket, with its scripts."""
        scripted = self.parent.kind in (Kind.SUB, Kind.SUP) and self.path[-1] == 0
        return not scripted and not self.in_script and (self.node.core.kind is Kind.GROUP or _is_symbol(self.node))


_NOT_TERMS = {Kind.SUM, Kind.SIGNED, Kind.LIST, Kind.RELATION, Kind.DOTS, Kind.TEXT, Kind.GIVEN, Kind.LOGIC, Kind.MARK}
_OPERATORS = [
    r"\sum",
    r"\prod",
    r"\int",
    r"\log",
    r"\ln",
    r"\exp",
    r"\sin",
    r"\cos",
    r"\tan",
    r"\tanh",
    r"\partial",
    r"\nabla",
    r"\det",
    r"\max",
    r"\min",
    r"\top",
    r"\infty",
    r"\mathrm{d}",
]
_TRANSPOSES = {r"\top", "T", r"\mathrm{T}", "'", r"\intercal", r"\mathsf{T}"}
_OPPOSITE = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}
_ONE, _TWO = Node(Kind.NUMBER, "1"), Node(Kind.NUMBER, "2")
_HALF = Node(Kind.FRACTION, "", (_ONE, _TWO))


def edits(step: Node, symbols: Collection[Node], strangers: Collection[str], weight: Weight) -> Iterator[Edit]:
    """The edits of one weight, the commonest slips first, and those of the right side before those of the left.

    `symbols` may be put in where they are missing. `strangers` are keys that the document has not used before.
    """
    sites = sorted(_sites(step, (), step, False, False), key=lambda site: -site.path[0])
    # The index that a sum binds is not edited: that would make another sum altogether.
    bound = {id(part) for node in step.walk() for part in _bound_names(node)}
    sites = [site for site in sites if id(site.node) not in bound]
    own = [site.node for site in sites if _is_symbol(site.node) and (site.is_factor or site.in_script)]
    pool = list(dict.fromkeys([*own, *symbols]))[:10]
    rules: list[tuple[Weight, Callable[[_Site], Iterator[Node]]]] = [
        (Weight.TELLING, lambda site: _other_symbols(site, pool) if _is_stray(site, strangers) else iter(())),
        (Weight.TELLING, lambda site: _signs(site) if _has_sign(site) else iter(())),
        (Weight.TELLING, lambda site: iter(()) if _has_sign(site) else _signs(site)),
        (Weight.TELLING, _numbers),
        (Weight.TELLING, _powers),
        (Weight.TELLING, _coefficients),
        (Weight.TELLING, _off_by_one),
        (Weight.TELLING, lambda site: _counts(site, pool)),
        (Weight.FAIR, _transposes),
        (Weight.FAIR, _orders),
        (Weight.WEAK, lambda site: _other_symbols(site, pool)),
        (Weight.WEAK, _omissions),
        (Weight.WEAK, lambda site: _insertions(site, pool)),
    ]
    seen = {step}
    for rule in (rule for own_weight, rule in rules if own_weight is weight):
        for site in sites:
            for new in rule(site):
                mended = _put(step, site.path, new)
                if mended not in seen:
                    seen.add(mended)
                    yield Edit(mended, *_shown(step, mended, site.path), weight)
    if weight is Weight.WEAK and step.kind is Kind.RELATION and step.text in _OPPOSITE:
        turned = replace(step, text=_OPPOSITE[step.text])
        yield Edit(turned, step, turned, Weight.WEAK)


def _bound_names(node: Node) -> Iterator[Node]:
    if node.kind is Kind.SUB and node.args[0].text in (r"\sum", r"\prod"):
        for item in node.args[1].items:
            yield from (item.args[0] if item.kind in (Kind.RELATION, Kind.GIVEN) else item).walk()


def _sites(node: Node, path: Path, parent: Node, in_script: bool, in_index: bool) -> Iterator[_Site]:
    if path:
        yield _Site(node, path, parent, in_script, in_index)
    for place, child in enumerate(node.args):
        # The condition of a branch says where to look, and is not the thing in doubt.
        if node.is_a(Kind.LOGIC, "implies") and place == 0:
            continue
        script = place == 1 and node.kind in (Kind.SUB, Kind.SUP)
        index = script and (node.kind is Kind.SUB or node.core.text in (r"\sum", r"\prod"))
        yield from _sites(child, (*path, place), node, in_script or script, in_index or index)


def _put(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    child = _put(node.args[path[0]], path[1:], new)
    spliced = child.args if child.kind is node.kind and node.kind in (Kind.SUM, Kind.PRODUCT) else (child,)
    return replace(node, args=(*node.args[: path[0]], *spliced, *node.args[path[0] + 1 :]))


def _shown(step: Node, mended: Node, path: Path) -> tuple[Node, Node]:
    """The smallest parts that make sense to a reader: a changed script is shown on its symbol."""
    old, new = step, mended
    for place in path:
        if old.kind in (Kind.SUB, Kind.SUP) or old.kind is not new.kind or len(old.args) != len(new.args):
            break
        if old.args[place].kind is Kind.NUMBER and old.kind is not Kind.RELATION:
            break
        old, new = old.args[place], new.args[place]
    return old, new


def _is_symbol(node: Node) -> bool:
    core = node.core
    named = core.text.startswith((r"\mathrm{", r"\operatorname", r"\mathbb{")) or core.text in _TRANSPOSES - {"T"}
    return core.kind is Kind.NAME and core.text not in _OPERATORS and not named


def _is_stray(site: _Site, strangers: Collection[str]) -> bool:
    return site.in_index and site.node.kind is Kind.NAME and site.node.text in strangers


def _product(*factors: Node) -> Node:
    flat = tuple(part for factor in factors for part in factor.factors)
    return flat[0] if len(flat) == 1 else Node(Kind.PRODUCT, "", flat) if flat else _ONE


def _signed(sign: str, node: Node) -> Node:
    return Node(Kind.SIGNED, sign, (node,))


def _bracketed(node: Node) -> Node:
    return Node(Kind.GROUP, "()", (node,)) if node.kind in (Kind.SUM, Kind.SIGNED) else node


def _raised(base: Node, exponent: Node) -> Node:
    return Node(Kind.SUP, "", (base, exponent))


def _is_transposed(node: Node) -> bool:
    return node.kind is Kind.SUP and node.args[1].latex in _TRANSPOSES


def _has_sign(site: _Site) -> bool:
    """Whether a sign is written here. Turning one makes a better suggestion than adding one in front."""
    return site.node.kind is Kind.SIGNED or (site.parent.kind is Kind.SUM and site.path[-1] > 0)


def _signs(site: _Site) -> Iterator[Node]:
    node = site.node
    if node.is_a(Kind.SIGNED, "-") and node.args[0] == _ONE and site.parent.kind is Kind.SUP:
        return  # the inverse is dropped with the other powers
    if node.is_a(Kind.SIGNED, "-", "+"):
        leads = site.parent.kind is not Kind.SUM or site.path[-1] == 0
        yield _signed("-", node.args[0]) if node.text == "+" else node.args[0] if leads else _signed("+", node.args[0])
    elif site.in_index:
        return
    elif site.is_term and site.parent.kind is not Kind.SIGNED and not _is_transposed(site.parent) and node.text != "0":
        yield _signed("-", node)
    elif node.kind is Kind.SUM and site.parent.kind is Kind.RELATION:
        yield _signed("-", _bracketed(node))
    if node.kind is Kind.SUM and len(node.args) == 2 and node.args[1].is_a(Kind.SIGNED, "-", r"\pm"):
        first, second = node.args
        if first.kind is not Kind.SIGNED:
            yield replace(node, args=(second.args[0], _signed(second.text, first)))


def _numbers(site: _Site) -> Iterator[Node]:
    node = site.node
    is_label = site.parent.kind is Kind.SUB  # of $\lambda_2$, which may equal $\lambda_1$ for good reason
    if node.kind is Kind.NUMBER and node.text.isdigit() and len(node.text) < 6 and not is_label:
        value = int(node.text)
        is_exponent = site.parent.kind is Kind.SUP and not site.in_index
        if value > 1 or site.in_index:
            others = (value - 1, value + 1) if site.in_index else (value - 1, value + 1, 2 * value, value // 2)
            least = 0 if site.in_index else 2 if is_exponent or site.parent.kind is Kind.PRODUCT else 1
            yield from (Node(Kind.NUMBER, str(other)) for other in others if other >= least)
        elif value == 1 and site.parent.kind is not Kind.RELATION:
            yield _TWO
    elif node.kind is Kind.FRACTION:
        yield replace(node, args=node.args[::-1])


def _powers(site: _Site) -> Iterator[Node]:
    node = site.node
    if node.kind is Kind.ROOT:
        yield _bracketed(node.args[0])
    elif node.kind is Kind.SUP and not _is_transposed(node) and node.core.text not in (r"\sum", r"\prod", r"\int"):
        yield node.args[0]
        inner = node.args[0].args[0] if node.args[0].is_a(Kind.GROUP, "()") and node.args[0].args else node
        if inner.kind is Kind.SUM and inner.args[-1].kind is Kind.SIGNED:  # (1 - a)^2 for 1 - a^2
            last = inner.args[-1]
            moved = (*inner.args[:-1], replace(last, args=(_raised(last.args[0], node.args[1]),)))
            yield _bracketed(replace(inner, args=moved))
    elif site.is_factor and node.kind is not Kind.SUP:
        yield _raised(node, _TWO)
        yield _raised(node, _signed("-", _ONE))
        if site.parent.kind is Kind.FRACTION:
            yield Node(Kind.ROOT, "", (node,))
    if node.kind is Kind.PRODUCT:
        for place, factor in enumerate(node.args[1:], 1):
            if factor == node.args[place - 1] and factor.kind is Kind.NAME:
                yield _product(*node.args[:place], *node.args[place + 1 :])


def _coefficients(site: _Site) -> Iterator[Node]:
    node = site.node
    if site.in_index or node.kind is Kind.NUMBER or _is_transposed(site.parent):
        return
    is_side = site.parent.kind is Kind.RELATION
    first, *rest = node.factors
    if site.is_term and rest and not any(part.kind is Kind.NAME for part in first.walk()):
        yield _product(*rest[rest[0].kind is Kind.MARK :])
    elif site.is_term or (is_side and node.kind is Kind.SUM):
        yield _product(_TWO, _bracketed(node))
        yield _product(_HALF, _bracketed(node))
        if is_side:
            yield _signed("-", _product(_TWO, _bracketed(node)))
            yield _signed("-", _product(_HALF, _bracketed(node)))


def _counts(site: _Site, pool: list[Node]) -> Iterator[Node]:
    """A factor of the sample size, lost or gained. No hypothesis makes that 1."""
    node = site.node
    if not site.is_term or site.in_script or node.text == "0":
        return
    for count in (symbol for symbol in pool if symbol.is_a(Kind.NAME, "n", "N")):
        if count in node.factors:
            yield _product(*(factor for factor in node.factors if factor != count))
        else:
            yield _product(count, node)
            yield Node(Kind.FRACTION, "", (node, count))


def _off_by_one(site: _Site) -> Iterator[Node]:
    node = site.node
    if node.kind is Kind.SUM:
        for place, term in enumerate(node.args[1:], 1):
            if term.kind is Kind.SIGNED and term.args[0].kind is Kind.NUMBER:
                rest = (*node.args[:place], *node.args[place + 1 :])
                yield rest[0] if len(rest) == 1 else replace(node, args=rest)
    elif (node.is_a(Kind.NAME, *"hijkmnpqtNT") and site.parent.kind not in (Kind.SUB, Kind.SUP)) or _is_script(site):
        for sign in "-+":
            moved = Node(Kind.SUM, "", (node, _signed(sign, _ONE)))
            yield _bracketed(moved) if site.parent.kind in (Kind.PRODUCT, Kind.SIGNED) else moved


def _is_script(site: _Site) -> bool:
    """Whether it is a letter that is a whole index, limit or exponent."""
    is_letter = site.node.is_a(Kind.NAME, *"hijkmnpqtNT") and not _is_transposed(site.parent)
    return is_letter and site.parent.kind in (Kind.SUB, Kind.SUP) and site.path[-1] == 1


def _toggled(node: Node) -> Node:
    return node.args[0] if _is_transposed(node) else _raised(node, Node(Kind.NAME, r"\top"))


def _transposes(site: _Site) -> Iterator[Node]:
    node = site.node
    if site.is_factor:
        yield _toggled(node)
        if _is_transposed(node):
            yield _raised(node.args[0], _signed("-", _ONE))
    elif node.kind is Kind.PRODUCT and not site.in_script:
        for first, second in combinations(range(len(node.args)), 2):
            left, right = node.args[first], node.args[second]
            is_pair = (second == first + 1 or left.core == right.core) and _is_symbol(left) and _is_symbol(right)
            if is_pair and _is_transposed(left) != _is_transposed(right):
                factors = list(node.args)
                factors[first], factors[second] = _toggled(left), _toggled(right)
                yield _product(*factors)


def _orders(site: _Site) -> Iterator[Node]:
    node = site.node
    if node.kind is Kind.PRODUCT or (node.kind is Kind.LIST and len(node.args) == 2):
        movable = [_is_symbol(factor) or factor.core.kind is Kind.GROUP for factor in node.args]
        for place in range(len(node.args) - 1):
            if movable[place] and movable[place + 1]:
                before, after = node.args[:place], node.args[place + 2 :]
                yield replace(node, args=(*before, node.args[place + 1], node.args[place], *after))
        if len(node.args) > 2 and all(movable):
            yield replace(node, args=node.args[::-1])


def _other_symbols(site: _Site, pool: list[Node]) -> Iterator[Node]:
    node = site.node
    if node.kind is Kind.NAME and _is_symbol(node) and not (_is_transposed(site.parent) and site.path[-1]):
        yield from (other.core for other in pool if other.core != node)
    elif node.kind is Kind.NUMBER and site.parent.kind is Kind.SUB:
        yield from (Node(Kind.NUMBER, digit) for digit in "0123")


def _omissions(site: _Site) -> Iterator[Node]:
    node = site.node
    if node.kind in (Kind.SUM, Kind.PRODUCT):
        for place in range(len(node.args)):
            rest = (*node.args[:place], *node.args[place + 1 :])
            yield rest[0] if len(rest) == 1 else replace(node, args=rest)


def _insertions(site: _Site, pool: list[Node]) -> Iterator[Node]:
    if site.is_term and not site.in_script and site.node.text != "0":
        for symbol in pool:
            yield symbol if site.node == _ONE else _product(symbol, site.node)
            if symbol.core.text in ("T", "m"):
                yield Node(Kind.FRACTION, "", (site.node, symbol))
