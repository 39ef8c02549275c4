r"""Wrong signs and coefficients, found with one typing.

Each summand, however deep, gets a symbolic weight: $a - 2(b + c)$ becomes $w_1 a - w_2 2(w_3 b + w_4 c)$. Trying a
sign, a factor of two or a lost term is then a substitution in a term, which costs far less than reading an edit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import combinations, product, takewhile

from derive.evaluate import Outcome, screen
from derive.inquiry.edits import Edit, Path, Site, Slip, edit_at, sites
from derive.inquiry.posing import Setting, at_one_outcome, pose
from derive.inquiry.ratios import times
from derive.latex.reading import Kind, Node, ReadError
from derive.scoping.forms import main_relation
from derive.terms import Claim, TermError, number, scalar, substitute

_FACTORS = (Fraction(-1), Fraction(2), Fraction(1, 2))
_MOST_PAIRED = 5
_MOST_SUMMANDS = 40


def reweighted(setting: Setting, step: Node, claims: Sequence[Claim]) -> tuple[frozenset[Path], Iterator[Edit]]:
    """The summands that were tried, and the edits of them after which one of these claims passes the screen."""
    summands = {site.path: site.node for site in sites(step) if _is_own_summand(site)}
    paths = [path for path, node in summands.items() if _can_be_weighted(node)][:_MOST_SUMMANDS]
    weights = {path: scalar(rf"\mathrm{{weight{_letters(place)}}}") for place, path in enumerate(paths)}
    scope = setting.scope.copy()
    scope.declare(*weights.values())
    names = {path: Node(Kind.NAME, weight.name) for path, weight in weights.items()}
    try:
        general = (
            next(pose(replace(setting, scope=scope), _weighted(step, (), names), limit=1)).conclusion if paths else None
        )
    except (ReadError, TermError):
        general = None
    if general is None:
        return frozenset(), iter(())

    depth = len(main_relation(step)[0]) + 1
    paths.sort(key=lambda path: path[:depth], reverse=True)

    def found() -> Iterator[Edit]:
        # The right side is the new one, and so is mended first.
        for side, factor in product(dict.fromkeys(path[:depth] for path in paths), _FACTORS):
            for path in (path for path in paths if path[:depth] == side):
                outcomes = outcomes_with({path: factor})
                if Outcome.UNDECIDED in outcomes and Outcome.HELD not in outcomes and path == paths[0]:
                    return  # these are the slow ones
                if Outcome.HELD in outcomes:
                    new = times(summands[path], factor, leads=not path[-1])
                    yield edit_at(step, path, new, Slip.SIGN if factor == -1 else Slip.NUMBER)
        # A bracket that stands twice, as in a quadratic form, has its wrong sign twice.
        for group in _twins(step, paths):
            if Outcome.HELD in outcomes_with(dict.fromkeys(group, Fraction(-1))):
                yield _turned(step, group)
        # A minus sign that was not carried through a bracket leaves two wrong signs.
        last = [path for path in paths if path[:-1] == paths[0][:-1]]
        for pair in combinations(last, 2) if len(last) <= _MOST_PAIRED else ():
            if any(one is Outcome.HELD for one in outcomes_with(dict.fromkeys(pair, Fraction(-1)))):
                yield _turned(step, pair)

    def outcomes_with(factors: dict[Path, Fraction]) -> list[Outcome]:
        values = {weight: number(factors.get(path, 1)) for path, weight in weights.items()}
        conclusion = substitute(general, values)
        return [screen(at_one_outcome(Claim(conclusion, claim.hypotheses))).outcome for claim in claims]

    return frozenset(paths), found()


def _at(step: Node, path: Path) -> Node:
    return reduce(lambda node, place: node.args[place], path, step)


def _twins(step: Node, paths: list[Path]) -> list[list[Path]]:
    """The like summands of each sum that stands more than once on one side."""
    groups: dict[tuple[int, Node, int], list[Path]] = {}
    for path in paths:
        groups.setdefault((path[len(main_relation(step)[0])], _at(step, path[:-1]), path[-1]), []).append(path)
    return [group for group in groups.values() if len(group) > 1]


def _turned(step: Node, paths: Sequence[Path]) -> Edit:
    """With the signs of these summands changed, as one edit of the part that holds them all."""
    mended = step
    for path in paths:
        mended = edit_at(mended, path, times(_at(step, path), Fraction(-1), leads=not path[-1]), Slip.SIGN).step
    shared = tuple(places[0] for places in takewhile(lambda places: len({*places}) == 1, zip(*paths, strict=False)))
    return edit_at(step, shared, _at(mended, shared), Slip.SIGN)


def _letters(place: int) -> str:
    return "".join("abcdefghij"[int(digit)] for digit in str(place))


def _is_own_summand(site: Site) -> bool:
    """Not one of the two before a row of dots or the one after, which set its pattern."""
    dots = [place for place, part in enumerate(site.parent.args) if part.walk()[-1].kind is Kind.DOTS]
    return site.parent.kind is Kind.SUM and not site.in_index and all(not -2 <= site.path[-1] - at <= 1 for at in dots)


def _can_be_weighted(node: Node) -> bool:
    inner = node.args[0] if node.is_a(Kind.SIGNED, "+", "-") else node
    return inner.kind not in (Kind.DOTS, Kind.SIGNED, Kind.TEXT) and inner.factors[0].text not in (
        "O",
        r"\mathrm{const}",
    )


def _weighted(node: Node, path: Path, names: dict[Path, Node]) -> Node:
    if not any(other[: len(path)] == path for other in names):
        return node
    new = replace(node, args=tuple(_weighted(part, (*path, place), names) for place, part in enumerate(node.args)))
    if path not in names:
        return new
    inner = new.unsigned
    weighted = Node(Kind.PRODUCT, "", (names[path], Node(Kind.MARK, r"\cdot"), *inner.factors), inner.span)
    return replace(new, args=(weighted,)) if new.kind is Kind.SIGNED else weighted
