"""Inputs for a user's formula, built to satisfy its assumptions.

Under "A is positive definite and 0 < p < 1", noise B becomes BB' + εI, and p is folded into its interval, close to an
end under the themes that ask for that. What is not built, such as a < b, is met by drawing again. The evaluator has the
last word on every input.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random

import numpy as np

from checks.audit.exact import ExactCase, ExactFormula, NoValue, holds
from checks.audit.inputs import (
    Argument,
    Drawn,
    Floats,
    InputFamily,
    InputStyle,
    Theme,
    bend,
    bend_all,
    cast,
    length,
    noise,
)
from derive.terms import ONE, Domain, Op, Term, dimension, make, norm, number, rebuild, substitute, unnamed

_THEMES = (
    *(Theme.ORDINARY, Theme.SHORT, Theme.TIES, Theme.PATTERN, Theme.SMALL, Theme.LARGE, Theme.EXTREME),
    *(Theme.OFFSET, Theme.OUTLIER, Theme.UNITS, Theme.COLLINEAR, Theme.SATURATED, Theme.BOUNDARY),
)
_REACH = 30  # a formula may hold any power, so its magnitudes stop well short of a named quantity's
_ATTEMPTS = 8


def up_to_rounding(hypothesis: Term) -> Term:
    """Floats seldom sum to exactly 1 or form an orthogonal matrix, so an equation need hold only to the last bits."""
    if hypothesis.op is Op.ORTHOGONAL:
        [square] = hypothesis.args
        hypothesis = make(Op.EQ, square.T * square, make(Op.IDENTITY, square.shape[0]))
    if hypothesis.op is not Op.EQ or hypothesis.args[0].is_integer:
        return hypothesis
    left, right = hypothesis.args
    return norm(left - right) <= Fraction(1, 2**50) * norm(right)


def family_for(parameters: Mapping[str, Term], hypotheses: Sequence[Term]) -> InputFamily:
    return InputFamily(_Generator(parameters, hypotheses).draw, _THEMES)


@dataclass
class _Demands:
    """What the assumptions ask of one symbol."""

    low: float = -np.inf
    high: float = np.inf
    choices: tuple[float, ...] = ()
    form: str = ""


class _Generator:
    def __init__(self, parameters: Mapping[str, Term], hypotheses: Sequence[Term]) -> None:
        self.parameters = parameters
        self.symbols = tuple(parameters.values())
        self.conditions = [up_to_rounding(hypothesis) for hypothesis in hypotheses]
        self.demands = {symbol: _Demands() for symbol in self.symbols}
        self.equations = [hypothesis for hypothesis in hypotheses if hypothesis.op is Op.EQ]
        for hypothesis in hypotheses:
            for part in _atoms(hypothesis):
                self._note(part)

    def _note(self, part: Term) -> None:
        if part.op in (Op.LT, Op.LE, Op.GT, Op.GE):
            small, large = part.args if part.op in (Op.LT, Op.LE) else part.args[::-1]
            bounded = small.args[0] if small.op is Op.ABS else small
            if (high := _constant(large)) is not None and (demands := self.demands.get(_whole(bounded))):
                demands.high = min(demands.high, high)
                demands.low = demands.low if bounded is small else max(demands.low, -high)
            if (low := _constant(small)) is not None and (demands := self.demands.get(_whole(large))):
                demands.low = max(demands.low, low)
        elif part.op is Op.OR and all(each.op is Op.EQ for each in part.args):
            if demands := self.demands.get(_whole(part.args[0].args[0])):
                demands.choices = tuple(c for each in part.args if (c := _constant(each.args[1])) is not None)
        else:
            for symbol in part.free.intersection(self.demands):
                self.demands[symbol].form = _form(part, symbol) or self.demands[symbol].form

    def draw(self, rng: Random, style: InputStyle) -> Drawn:
        for _ in range(_ATTEMPTS):
            sizes = self._sizes(rng, style)
            drawn = {name: self._value(rng, style, symbol, sizes) for name, symbol in self.parameters.items()}
            for equation in self.equations:
                drawn = self._balanced(drawn, equation)
            finite = all(np.isfinite(value).all() for value in drawn.values())
            if finite and holds(self.conditions, self.symbols, tuple(drawn.values())):
                break
        return drawn

    def _sizes(self, rng: Random, style: InputStyle) -> dict[Term, int]:
        """Columns are few, and there are more rows, as most formulas with an inverse need."""
        sizes = sorted({s for symbol in self.symbols for s in symbol.free if _is_size(s)}, key=lambda s: s.name)
        narrow = frozenset().union(*(symbol.shape[1].free for symbol in self.symbols))
        found = {size: rng.choice((1, 2, 3) if style.theme is Theme.SHORT else (2, 3, 3, 4)) for size in sizes}
        least = max((found[size] for size in sizes if size in narrow), default=1)
        return {size: found[size] if size in narrow else length(rng, style, least) for size in sizes}

    def _value(self, rng: Random, style: InputStyle, symbol: Term, sizes: dict[Term, int]) -> Argument:
        demands = self.demands[symbol]
        if symbol.is_integer:
            first = int(max(demands.low, 0 if demands.high > 0 else demands.high - 8))
            return sizes.get(symbol) or rng.randint(first, max(first, int(min(demands.high, first + 8))))
        rows, columns = (int(dimension(substitute(size, sizes)).data) for size in symbol.shape)
        style = InputStyle(style.theme) if symbol.is_scalar else style
        if demands.choices:
            values = np.array([rng.choice(demands.choices) for _ in range(rows * columns)]).reshape(rows, columns)
        else:
            values = _within(rng, style, _table(rng, style, rows, columns), demands.low, demands.high)
            values = _shaped(values, demands.form, style)
        if symbol.is_scalar:
            return float(values.item())
        return cast(values.ravel() if ONE in symbol.shape else values, style.dtype)

    def _balanced(self, drawn: dict[str, Argument], equation: Term) -> dict[str, Argument]:
        """Meet an equation such as Σ w_i = 1 or 1'x = 0, by scaling or centring the one array in it."""
        names = [name for name, symbol in self.parameters.items() if symbol in equation.free and not symbol.is_integer]
        if not names or self.demands[self.parameters[names[-1]]].form:
            return drawn
        name, (left, right) = names[-1], equation.args
        values = drawn[name]
        try:
            have, want = (
                ExactCase.solve(ExactFormula(s, self.symbols), (*drawn.values(),)).exact.values for s in (left, right)
            )
        except NoValue:
            return drawn
        if isinstance(values, np.ndarray) and not want.any():
            whole = np.rint(values.astype(float))
            return drawn | {name: (len(whole) * whole - whole.sum(axis=0)).astype(values.dtype)}
        if have.size > 1 or not have:
            return drawn
        if len(names) > 1:  # such as p + q = 1
            return drawn | {name: values + float(want - have)}
        return drawn | {name: values * float(want / have)}


def _atoms(hypothesis: Term) -> Iterator[Term]:
    if hypothesis.op is Op.AND:
        for part in hypothesis.args:
            yield from _atoms(part)
    elif hypothesis.op in (Op.FORALL, Op.IMPLIES):
        yield from _atoms(hypothesis.args[1])
    else:
        yield rebuild(hypothesis, [unnamed(arg) for arg in hypothesis.args])


def _is_size(symbol: Term) -> bool:
    return symbol.data.domain is Domain.SIZE


def _whole(part: Term) -> Term:
    return part.args[0] if part.op is Op.ENTRY else part


def _constant(term: Term) -> float | None:
    return None if term.free else float(ExactCase.solve(ExactFormula(term, ()), ()).exact.values)


def _form(part: Term, symbol: Term) -> str:
    if part.op is not Op.EQ:
        return part.op.label if part.args == (symbol,) else ""
    left, right = part.args
    if right.op is Op.IDENTITY or right is ONE:
        if left.args == (symbol.T, symbol) or left is norm(symbol):
            return "orthogonal"
        if left.args == (symbol, symbol.T):
            return "orthogonal_rows"
    if right is symbol and left.args in ((symbol, symbol), (symbol, number(2))):
        return "idempotent"
    return (
        "skew" if left is symbol.T and right is -symbol else "symmetric" if {left, right} == {symbol, symbol.T} else ""
    )


def _table(rng: Random, style: InputStyle, rows: int, columns: int) -> Floats:
    table = [noise(rng, rows) for _ in range(columns)]
    if style.theme is Theme.ORDINARY:
        return np.column_stack(table) / 3
    if style.theme is Theme.SATURATED:
        return np.column_stack(table) * rng.choice((4, 10, 80, 150))
    if style.theme is Theme.COLLINEAR and columns > 1:
        table[-1] = table[0] + table[-1] * 10.0 ** -style.pick(rng, (3, 5, 7), (2, 3))
    if style.theme is Theme.BOUNDARY:  # beside 1, where logarithms and differences cancel
        return 1 + np.column_stack(table) * 10.0 ** -style.pick(rng, (3, 6, 9), (2, 3))
    return np.column_stack(bend_all(rng, style, table, _REACH))


def _within(rng: Random, style: InputStyle, values: Floats, low: float, high: float) -> Floats:
    if np.isinf(low) or np.isinf(high):
        return values if low == -high else low + abs(values) if np.isinf(high) else high - abs(values)
    shares = abs(noise(rng, values.size)).reshape(values.shape) / 10
    if style.theme is Theme.TIES:
        shares = np.rint(4 * shares) / 4
    elif style.theme in (Theme.SMALL, Theme.BOUNDARY):
        shares = abs(bend(rng, InputStyle(Theme.SMALL, style.dtype), shares))
    return high - (high - low) * shares if style.theme is Theme.BOUNDARY else low + (high - low) * shares


def _shaped(values: Floats, form: str, style: InputStyle) -> Floats:
    values = np.rint(values) if style.is_integer and form else values
    match form:
        case "symmetric":
            return np.triu(values) + np.triu(values, 1).T
        case "skew":
            return np.triu(values, 1) - np.triu(values, 1).T
        case "definite" | "semidefinite":
            gram = values.T @ values
            return np.asarray((gram + gram.T) / 2 + np.diag(gram.diagonal()) * (style.theme is Theme.ORDINARY))
        case "is_diagonal":
            return values * np.eye(*values.shape)
        case "orthogonal" if len(values) >= values.shape[1]:
            return np.asarray(np.linalg.qr(values)[0])
        case "orthogonal_rows":
            return _shaped(values.T, "orthogonal", style).T
        case "idempotent":
            basis = np.linalg.qr(values)[0][:, : max(1, len(values) // 2)]
            return _shaped(basis @ basis.T, "symmetric", style)
    return values
