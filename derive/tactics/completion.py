"""New rules from overlapping ones (noncommutative Buchberger), until a term reduces to 0.

The rules `AB -> P` and `BC -> Q` rewrite `ABC` in two ways, so `PC = AQ`. That may be a rule that neither gave alone.
Running out of overlaps, or of patience, means only that nothing was proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count

from derive.kernel import chain
from derive.kernel.normal.polynomials import Monomial, ordered, term_of
from derive.tactics.context import attempt
from derive.tactics.inference import mapped, reverse
from derive.tactics.rewriting import Rewriter
from derive.tactics.rules import RewriteRule, matched, pieces
from derive.terms import Op, Term, eq, make

MOST_OVERLAPS = 60
MOST_NEW_RULES = 24


def _overlaps(rewriter: Rewriter, first: RewriteRule, second: RewriteRule) -> Iterator[Monomial]:
    """Monomials that both rules rewrite, and that are smaller than the two leads side by side."""
    (ours, left), (theirs, right) = first.lead, second.lead
    factors = ordered({base: max(dict(ours).get(base, 0), dict(theirs).get(base, 0)) for base, _ in ours + theirs})
    if first is not second and matched(first.lead, second.lead):
        yield first.lead
    elif first is not second and not right and not dict(ours).keys().isdisjoint(dict(theirs)):
        yield factors, left
    for shared in range(1, min(len(left), len(right))):
        if left[-shared:] == right[:shared]:
            yield from rewriter.context.poly(make(Op.MUL, term_of({(factors, ()): 1}), *left, *right[shared:]))


def _resolve(rewriter: Rewriter, monomial: Monomial, first: RewriteRule, second: RewriteRule) -> list[RewriteRule]:
    ways = []
    for rule in (first, second):
        wrap = matched(monomial, rule.lead)
        if wrap is None:  # a scalar word may stand the other way round
            return []
        ways.append(mapped(rule.theorem, wrap))
    starts = eq(ways[0].conclusion.args[0], ways[1].conclusion.args[0])
    return rewriter.add(chain(reverse(ways[0]), rewriter.context.algebra(starts), ways[1]))


def complete(rewriter: Rewriter, about: Term, done: Callable[[], bool]) -> None:
    """Add rules that bear on a term, smallest overlap first, until `done` says that they suffice."""
    queue: list[tuple[int, int, Monomial, RewriteRule, RewriteRule]] = []
    tick, paired = count(), list[RewriteRule]()
    limit = len(rewriter.rules) + MOST_NEW_RULES
    tried = rewriter.context.notes.setdefault(complete, set())
    for _ in range(MOST_OVERLAPS):
        for rule in rewriter.rules[len(paired) :]:
            paired.append(rule)
            for other in paired:
                for first, second in dict.fromkeys([(rule, other), (other, rule)]):
                    for monomial in _overlaps(rewriter, first, second):
                        strangers = sum(not piece.free <= about.free for piece in pieces(monomial))
                        if (monomial, first, second) not in tried:
                            heappush(queue, (len(pieces(monomial)) + strangers, next(tick), monomial, first, second))
        if not queue or len(rewriter.rules) > limit:
            return
        _, _, monomial, first, second = heappop(queue)
        tried.add((monomial, first, second))
        if attempt(_resolve, rewriter, monomial, first, second) and done():
            return
