r"""Where the roots of a time-series model lie, from its equation and in the text's own signs.

For $x_t = \varepsilon_t - \theta \varepsilon_{t-1}$, "invertible" means that the root of $z - \theta$ is inside the
unit circle.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.terms import (
    ONE,
    Op,
    Term,
    TermError,
    eq,
    fresh,
    if_else,
    integer,
    make,
    number,
    roots_inside,
    substitute,
    unnamed,
)


def causal(member: Term, equation: Term) -> Term:
    """That the series of which this is the general member depends only on the past of its noise."""
    if member.op is not Op.APPLY:
        raise TermError("the series has since been given another meaning")
    return region(equation, member.args[0])


def region(equation: Term, family: Term, order: int | None = None) -> Term:
    """That the roots for one family's lags are inside the unit circle: for the series, stationarity; for the noise,
    invertibility. `order` picks one member of a general model. Raises `TermError` if the equation is not linear in it.
    """
    if equation.op is not Op.EQ:
        raise TermError("a model is an equation")
    k = fresh(integer("k"), equation.free)
    single: dict[int, Term] = {}
    runs: list[tuple[Term, Term]] = []
    for sign, part in _summands(make(Op.ADD, equation.args[0], -equation.args[1]), 1):
        if family not in part.free:
            continue
        if part.op is Op.SUM:
            index, first, last, body = part.args
            inner = list(_summands(body, sign))
            lag, factor = _lagged(inner[0][1], family, inner[0][0])
            if first is not ONE or len(inner) > 1 or lag is not index:
                raise TermError("the lags do not run from 1")
            runs.append((last, substitute(factor, {index: k})))
        else:
            lag, factor = _lagged(part, family, sign)
            if lag.op is not Op.NUMBER or int(lag.data) in single:
                raise TermError("a lag is not a number, or is there twice")
            single[int(lag.data)] = factor
    lead = single.pop(0, None)
    if lead not in (ONE, -ONE) or bool(runs) == bool(single) or len(runs) > 1 or max(single, default=0) > 50:
        raise TermError("this is not a lag polynomial")

    def weight(factor: Term) -> Term:
        return factor if lead is not ONE else factor.args[0] if factor.op is Op.NEG else -factor

    if runs:
        return roots_inside(k, runs[0][0] if order is None else order, weight(runs[0][1]))
    if order is not None and order != max(single):
        raise TermError("the model has another order")
    weights = [weight(single[lag]) if lag in single else number(0) for lag in range(1, max(single) + 1)]
    chosen = weights[-1]
    for place in range(len(weights) - 1, 0, -1):
        chosen = if_else(eq(k, place), weights[place - 1], chosen)
    return roots_inside(k, len(weights), chosen)


def _summands(term: Term, sign: int) -> Iterator[tuple[int, Term]]:
    if term.op is Op.ADD:
        for part in term.args:
            yield from _summands(part, sign)
    elif term.op is Op.NEG:
        yield from _summands(term.args[0], -sign)
    else:
        yield sign, term


def _lagged(term: Term, family: Term, sign: int) -> tuple[Term, Term]:
    """The $k$ and the $c$ of $c x_{t-k}$."""
    factors = term.args if term.op is Op.MUL else (term,)
    members = [factor for factor in factors if family in factor.free]
    if len(members) != 1 or unnamed(members[0]).op is not Op.APPLY:
        raise TermError("the model is not linear")
    steps = list(_summands(unnamed(members[0]).args[1], 1))
    if len(steps) > 2 or (len(steps) == 2 and steps[1][0] > 0):
        raise TermError("the model looks ahead")
    rest = [factor for factor in factors if factor is not members[0]]
    coefficient = ONE if not rest else rest[0] if len(rest) == 1 else make(Op.MUL, *rest)
    return steps[1][1] if len(steps) == 2 else number(0), coefficient if sign > 0 else -coefficient
