"""A claim about a large stated size is an instance of a claim about every size, which is cheap to try.

With x in R^100, `sum_i (x_i - mean)^2 / 99` becomes the same with m for 100 and m - 1 for 99. If that holds, so does
the original. If it fails, nothing follows, and the original has to be tried at its own size.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise

from derive.evaluate.structure import literal, parts_of
from derive.terms import Claim, Domain, Op, Term, TermError, all_of, declare, fresh, make, size

_LARGE, _BULKY = 9, 300  # a size, and a number of entries


def is_bulky(symbols: Iterable[Term]) -> bool:
    """Whether a stated shape has too many entries to draw. Each entry of a random one may depend on all the others."""
    for symbol in symbols:
        rows, columns = (literal(length) or 3 for length in symbol.shape)
        if rows * columns > (12 if symbol.is_random else 3 * _BULKY if 1 in (rows, columns) else _BULKY):
            return True
    return False


def _lengths(term: Term) -> Sequence[Term]:
    """The places in which a number says how many values have to be drawn."""
    if term.op is Op.SYMBOL:
        return term.shape
    if term.op in (Op.SUM, Op.PRODUCT) and any(part.op is Op.APPLY for part in parts_of(term.args[3])):
        return term.args[2:3]
    if term.op is Op.EQ and any(arg.op is Op.SYMBOL and arg.data.domain is Domain.SIZE for arg in term.args):
        return term.args
    return ()


@lru_cache(maxsize=1024)
def for_any_size(claim: Claim) -> Claim | None:
    """With a size symbol for each large stated size, in the same order; `None` if there is none, or it cannot be
    done.
    """
    whole = all_of(claim.conclusion, *claim.hypotheses)
    lengths = {count for part in parts_of(whole) for length in _lengths(part) if (count := literal(length))}
    if max(lengths, default=0) < _LARGE:
        return None
    symbols: dict[int, Term] = {}
    for count in sorted(count for count in lengths if count >= _LARGE):
        symbols[count] = fresh(size("m"), whole.free.union(symbols.values()))
    table: dict[Fraction | int, Term] = {}
    for count, m in symbols.items():
        table |= {Fraction(1, count): 1 / m, Fraction(1, count - 1): 1 / (m - 1), count**2: m * m, 2 * count: 2 * m}
        table |= {Fraction(count, 2): m / 2} if count > 20 else {}
        table |= {count - 2: m - 2, count - 1: m - 1, count + 1: m + 1}
    for (small, m), (large, n) in combinations(symbols.items(), 2):
        table |= {large - small - 1: n - m - 1, large - small: n - m, large + small: n + m, large * small: n * m}
        table |= {Fraction(1, large - small): 1 / (n - m)}
    table = {value: term for value, term in table.items() if max(value.numerator, value.denominator) > 4}
    table |= symbols.items()
    done: dict[Term, Term] = {}

    def general(term: Term) -> Term:
        if term not in done:
            if term.op is Op.NUMBER:
                done[term] = table.get(term.data, term)
            elif term.op is Op.SYMBOL:
                done[term] = declare(term.data._replace(shape=tuple(map(general, term.shape))))
            else:
                done[term] = make(term.op, *map(general, term.args), data=term.data)
        return done[term]

    floor = max(length for length in (1, *lengths) if length < _LARGE)
    order = [a < b for a, b in pairwise(symbols.values())] + [symbols[min(symbols)] > floor] * (floor > 1)
    try:
        return Claim(general(claim.conclusion), (*map(general, claim.hypotheses), *order))
    except TermError:
        return None
