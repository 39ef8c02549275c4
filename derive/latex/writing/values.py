r"""Values and laws as LaTeX, with the fewest brackets that keep their structure.

X.T * (y - X * b)          X^\top (y - X b)
total(i, 1, n, x[i]) * c   \left(\sum_{i=1}^{n} x_i\right) c
x ** (a / 2)               x^{a/2}
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import pairwise

from derive.latex.writing.notation import Level, Piece, call, fence, numeral, script, symbol_name, with_indices, written
from derive.terms import (
    LAWS,
    ONE,
    ZERO,
    Domain,
    Op,
    Sort,
    Term,
    as_term,
    body_at,
    fresh,
    integer,
    make,
    rebuild,
    subterms,
)
from derive.terms.ops import RELATIONS

_BRACES, _SQUARE = (r"\{", r"\}"), ("[", "]")
_PARTINGS = (r"\mid", r"\,\|\,")
_WIDEST_MATRIX = 10  # amsmath's matrices stop here


class ValuePrinter(ABC):
    """Prints the values within one term. Its letters (e, B, z) keep clear of that term's names."""

    def __init__(self, whole: Term) -> None:
        self.names = {
            part.name if part.op is Op.SYMBOL else part.data
            for part in subterms(whole)
            if part.op in (Op.SYMBOL, Op.NAMED)
        }
        self.inline = False  # in a script, where fractions take a slash

    @abstractmethod
    def event(self, term: Term) -> str:
        """A proposition inside a formula."""

    def spare(self, *letters: str) -> str:
        return next((letter for letter in letters if letter not in self.names), letters[0])

    def latex(self, term: Term) -> str:
        return self.value(term).latex

    def small(self, term: Term) -> str:
        """For a subscript or a superscript."""
        before, self.inline = self.inline, True
        latex = self.latex(term)
        self.inline = before
        return re.sub(r" ([-+]) ", r"\1", latex)

    def beside(self, term: Term, others: tuple[Term, ...]) -> Piece:
        """A zero matrix needs no size where another term shows it."""
        if term.op is Op.ZEROS and any(other.op is not Op.ZEROS for other in others):
            return Piece(r"\mathbf{0}")
        return self.value(term)

    def value(self, term: Term) -> Piece:
        """A value, a law or information, by its operator's row. A proposition is shown as an event."""
        if term.sort is Sort.PROPOSITION and term.op is not Op.SYMBOL:
            return Piece(self.event(term), Level.SUM)
        return ROWS[term.op](self, term)

    def exponential(self, term: Term) -> Piece:
        (power,) = term.args
        if "e" not in self.names and len(list(subterms(power))) <= 8:
            exponent = self.small(power)
            if power is ONE:
                return Piece(r"\mathrm{e}")
            if not re.search(r"\\(sum|prod|int|left)|\^.*\^", exponent):
                return Piece("e^" + script(exponent), Level.POWER)
        return Piece(call(r"\exp", self.latex(power)), Level.POWER)

    def determinant(self, term: Term) -> Piece:
        if term.args[0].op is Op.BLOCK:
            return Piece(r"\det " + self.latex(term.args[0]), Level.POWER, greedy=True)
        return Piece(call(r"\det", self.latex(term.args[0])), Level.POWER)

    def polygamma(self, term: Term) -> Piece:
        name = self.spare(r"\psi", r"\operatorname{digamma}")
        marks = "'" * term.data if term.data < 4 else f"^{{({term.data})}}"
        return Piece(call(name + marks, self.latex(term.args[0])), Level.INDEXED)

    def application(self, term: Term) -> Piece:
        name, *arguments = term.args
        if name.data.smooth:
            return Piece(call(self.latex(name), *map(self.latex, arguments)), Level.INDEXED)
        return self.indexed(name, [self.small(index) for index in arguments])

    def law(self, term: Term) -> Piece:
        shown = [self.beside(arg, term.args if term.op is Op.NORMAL else ()).latex for arg in term.args]
        return Piece(call(LAWS[term.op].latex, *shown), Level.INDEXED)

    def constant_matrix(self, term: Term) -> Piece:
        size = self.small(term.args[0]) if term.args[1] is ONE else self.dimensions(term)
        return Piece(rf"\mathbf{{{int(term.op is Op.ONES)}}}_{script(size)}", Level.INDEXED)

    def entry(self, term: Term) -> Piece:
        whole, row, column = term.args
        indices = (row,) if whole.shape[1] is ONE and column is ONE else (row, column)
        return self.indexed(whole, [self.small(index) for index in indices])

    def blocks(self, term: Term) -> Piece:
        entries, width = [self.storey(arg).latex for arg in term.args], term.data
        rows = [entries[start : start + width] for start in range(0, len(entries), width)]
        if width > _WIDEST_MATRIX:
            return Piece(fence("; ".join(", ".join(row) for row in rows), *_SQUARE))
        return Piece(_environment("pmatrix", [" & ".join(row) for row in rows]))

    def eigenvalue(self, term: Term) -> Piece:
        name = self.spare(r"\lambda", r"\operatorname{eig}") + "_" + script(self.small(term.args[1]))
        return Piece(call(name, self.latex(term.args[0])), Level.INDEXED)

    def mean(self, term: Term) -> Piece:
        subject, *given = map(self.latex, term.args)
        inside = subject + (r" \mid " + " = ".join(given) if given else "")
        return Piece(call(r"\mathbb{E}", inside, brackets=_SQUARE), Level.INDEXED)

    def history(self, term: Term) -> Piece:
        r"""`x_1, \dots, x_t`, or from the last member backwards where there is no first."""
        _, first, last, _ = term.args
        if first.op is Op.INFINITY and last.op is Op.INFINITY:
            places = [None, ZERO, ONE, None]
        elif first.op is Op.INFINITY:
            places = [last, _moved(last, -1), None]
        else:
            places = [first, _moved(first, 1), None] if last.op is Op.INFINITY else [first, None, last]
        members = [r"\dots" if place is None else self.latex(body_at(term, place)) for place in places]
        return Piece(", ".join(members), Level.SUM)

    def density(self, term: Term) -> Piece:
        whole, *points = term.args
        shown = [
            self.latex(point) if _lies_in(point, space) else f"{written(space).latex} = {self.latex(point)}"
            for space, point in zip(term.data, points, strict=True)
        ]
        return Piece(call(self.latex(whole), *shown), Level.INDEXED)

    def dimensions(self, term: Term) -> str:
        return r" \times ".join(self.value(size).at(Level.PRODUCT) for size in term.shape)

    def raised(self, base: Term, exponent: str) -> Piece:
        return Piece(f"{self.value(base).at(Level.INDEXED)}^{script(exponent)}", Level.POWER)

    def indexed(self, base: Term, indices: list[str]) -> Piece:
        short = len(indices) == 2 and all(len(index) == 1 or index in (r"\cdot", r"\ell") for index in indices)
        subscript = "_" + script(
            re.sub(r"(?<!\\cdot)(?<!\\ell) ", "", " ".join(indices)) if short else ",".join(indices)
        )
        piece = self.value(base)
        if base.op is Op.SYMBOL and (filled := with_indices(base.name, indices)) is not None:
            return filled
        marked = re.fullmatch(r"([^_^']+)('+|\^\*|\^\{\*\}|\^\\ast|\^\{\\ast\})", piece.latex)
        if marked and base.op in (Op.SYMBOL, Op.NAMED) and piece.level is Level.POWER:
            return Piece(piece.latex + subscript, Level.POWER)
        return Piece(piece.at(Level.ATOM) + subscript, Level.INDEXED)

    def label(self, label: str, shown: tuple[Term, ...]) -> Piece:
        def filled(slot: re.Match[str]) -> str:
            place, before, after = int(slot[1]), label[: slot.start()].rstrip(), label[slot.end() :].lstrip()
            if place > len(shown):
                return slot[0]
            argument = shown[place - 1]
            if before.endswith(("_", "^")):
                return "{" + self.small(argument) + "}"
            alone = before.endswith((*"{([,;=", *_PARTINGS)) and after.startswith((*"})],;", *_PARTINGS))
            piece = self.storey(argument)
            latex = self.small(argument) if re.search(r"[_^]\{[^}]*$", before) else piece.latex
            if not alone and piece.level < (Level.INDEXED if after.startswith(("^", "_", "'")) else Level.PRODUCT):
                return fence(latex)
            return " " * before[-1:].isalpha() + latex + " " * after[:1].isalpha()

        return written(re.sub(r"#([1-9])", filled, label))

    def addition(self, terms: tuple[Term, ...]) -> Piece:
        first, *rest = [self.beside(term, terms) for term in terms]
        if not rest:
            return first
        latex = first.at(Level.NEGATIVE)
        for piece in rest:
            negative = piece.level is Level.NEGATIVE
            latex += " - " + piece.latex[1:] if negative else " + " + piece.at(Level.OPERATION)
        return Piece(latex, Level.SUM)

    def multiplication(self, factors: tuple[Term, ...]) -> Piece:
        pieces = [self.value(factor) for factor in factors]
        if len(pieces) == 1:
            return pieces[0]
        negative = pieces[0].level is Level.NEGATIVE
        if negative:
            pieces[0] = (
                self.value(_without_sign(factors[0])) if _is_signed(factors[0]) else Piece(fence(pieces[0].latex))
            )
            negative = _is_signed(factors[0])
        parts = []
        for place, piece in enumerate(pieces, 1):
            is_last = place == len(pieces) and factors[-1].op is not Op.MUL
            trailing = is_last and piece.greedy and piece.level >= Level.PRODUCT
            bare = trailing or (piece.level > Level.PRODUCT and not piece.greedy)
            parts.append(piece.latex if bare else fence(piece.latex))
        latex = parts[0]
        for before, part in pairwise(parts):
            latex += _gap(before, part) + part
        greedy = pieces[-1].greedy and parts[-1] == pieces[-1].latex
        return Piece("-" + latex, Level.NEGATIVE) if negative else Piece(latex, Level.PRODUCT, greedy)

    def division(self, numerator: Term, denominator: Term) -> Piece:
        if not self.inline:
            top, bottom = self.storey(numerator), self.storey(denominator)
            return Piece(rf"\frac{{{top.latex}}}{{{bottom.latex}}}", Level.FRACTION)
        top, bottom = self.value(numerator), self.value(denominator)
        negative = top.level is Level.NEGATIVE and r"\sum" not in top.latex and "/" not in top.latex
        above = top.latex if negative or (top.level >= Level.PRODUCT and not top.greedy) else fence(top.latex)
        return Piece(f"{above}/{bottom.at(Level.POWER)}", Level.NEGATIVE if negative else Level.OPERATION)

    def storey(self, term: Term) -> Piece:
        """A part of a fraction, a matrix or a label, which takes a slash if it is a fraction itself."""
        before = self.inline
        self.inline = before or term.op is Op.DIV or (term.op is Op.NUMBER and abs(term.data) < 1)
        piece = self.value(term)
        self.inline = before
        return piece

    def cases(self, term: Term) -> Piece:
        if term.args[1:] == (ONE, ZERO):
            return Piece(call(r"\mathbf{1}", self.event(term.args[0]), brackets=_BRACES), Level.INDEXED)
        rows = []
        while term.op is Op.IF:
            condition, then, term = term.args
            rows.append(rf"{self.latex(then)} & \text{{if }} {self.event(condition)}")
        rows.append(rf"{self.latex(term)} & \text{{otherwise}}")
        return Piece(_environment("cases", rows), Level.SUM)

    def quantile(self, law: Term, tail: Term) -> Piece:
        level = "_" + script(self.small(tail))
        if law.op is Op.NORMAL and law.args == (ZERO, ONE):
            return Piece("z" + level, Level.INDEXED)
        if law.op in (Op.CHI_SQUARE, Op.STUDENT, Op.FISHER):
            return Piece(call(LAWS[law.op].latex + level, *map(self.latex, law.args)), Level.INDEXED)
        return Piece(call("q" + level, self.latex(law)), Level.INDEXED)

    def prefixed(self, sign: str, body: Term, after: str = "") -> Piece:
        """An operator that takes the rest of the product."""
        return Piece(f"{sign} {self.value(body).at(Level.PRODUCT)}{after}", Level.PRODUCT, greedy=True)

    def ranged(self, term: Term) -> Piece:
        index, first, last = map(self.small, term.args[:3])
        if term.op is Op.LARGEST:
            return self.prefixed(rf"\max_{{{first} \le {index} \le {last}}}", term.args[3])
        sign = r"\prod" if term.op is Op.PRODUCT else r"\sum"
        return self.prefixed(f"{sign}_{{{index}={first}}}^{{{last}}}", term.args[3])

    def integral(self, term: Term) -> Piece:
        variable, body = term.args[0], term.args[-1]
        if term.op is Op.INTEGRAL:
            limits = f"_{{{self.small(term.args[1])}}}^{{{self.small(term.args[2])}}}"
        elif term.op is Op.VOLUME_INTEGRAL:
            limits = rf"_{{\mathbb{{R}}^{script(self.small(variable.shape[0]))}}}"
        else:
            limits = "" if _is_whole_space(term) else "_" + script(written(term.data).latex)
        return self.prefixed(rf"\int{limits}", body, rf" \, d{self.latex(variable)}")

    def sum_over(self, term: Term) -> Piece:
        within = "" if _is_whole_space(term) else rf" \in {written(term.data).latex}"
        return self.prefixed(rf"\sum_{{{self.latex(term.args[0])}{within}}}", term.args[1])

    def approach(self, term: Term) -> str:
        r"""The `x \to 0^+` of a limit."""
        variable, point = term.args[:2]
        target = self.raised(point, "+" if term.data > 0 else "-").latex if term.data else self.small(point)
        return rf"{self.latex(variable)} \to {target}"

    def over(self, variable: Term, constraint: Term) -> str:
        """A variable with the constraint on it, if there is one."""
        if constraint.op is Op.TRUE:
            return self.latex(variable)
        parts = constraint.args if constraint.op is Op.AND else (constraint,)
        bounds = ", ".join(map(self.event, parts))
        is_bound = len(parts) == 1 and constraint.op in RELATIONS - {Op.EQ} and constraint.args[0] is variable
        return bounds if is_bound else f"{self.latex(variable)} : {bounds}"

    def optimum(self, term: Term) -> Piece:
        variable, constraint, body = term.args
        sign = {Op.INFIMUM: r"\inf", Op.SUPREMUM: r"\sup", Op.ARGMIN: r"\arg\min", Op.ARGMAX: r"\arg\max"}[term.op]
        return self.prefixed(f"{sign}_{{{self.over(variable, constraint)}}}", body)._replace(level=Level.SUM)

    def table(self, term: Term) -> Piece:
        if counted := _from_zero(term):
            limits = f"_{{{self.latex(counted[0])}=0}}^{{{self.small(counted[1])}}}"
            return Piece(fence(self.latex(counted[2]), *_SQUARE) + limits, Level.POWER)
        row, column, rows, columns, body = term.args
        if columns is ONE and column not in body.free:
            limits = f"_{{{self.latex(row)}=1}}^{{{self.small(rows)}}}"
        else:
            limits = f"_{{{self.latex(row)},{self.latex(column)}=1}}^{{{self.small(rows)},{self.small(columns)}}}"
        return Piece(fence(self.latex(body), *_SQUARE) + limits, Level.POWER)

    def operator(self, term: Term) -> Piece:
        """A lag or a derivative, at a point."""
        op, variable, point, body = term.op, term.args[0], term.args[-2], term.args[-1]
        if point.op is Op.SYMBOL and point not in body.free and point.data[1:] == variable.data[1:]:
            variable, body = point, body_at(term, point)
        name = self.latex(variable)
        if op is Op.JACOBIAN and body.op is Op.GRADIENT and body.args[:2] == (variable, variable):
            sign, body = r"\nabla^2_" + script(name), body.args[2]
        elif op is Op.LAG:
            power = term.args[1]
            sign = self.spare("B", "L", r"\mathsf{B}") + ("" if power is ONE else "^" + script(self.small(power)))
        elif op is Op.GRADIENT:
            sign = r"\nabla_" + script(name)
        elif op is Op.JACOBIAN:
            sign = rf"\frac{{\partial}}{{\partial {self.value(variable).at(Level.INDEXED)}^\top}}"
        elif all(symbol is variable or symbol.data.domain is not Domain.REAL for symbol in body.free):
            sign = rf"\frac{{d}}{{d{name}}}"
        else:
            sign = rf"\frac{{\partial}}{{\partial {name}}}"
        operand = self.value(body)
        if operand.latex[0].isdigit():
            operand = Piece(fence(operand.latex))
        latex = f"{sign} {operand.latex if body.op is op else operand.at(Level.FRACTION)}"
        if point is variable and (body.op is not op or operand.level >= Level.PRODUCT):
            return Piece(latex, Level.PRODUCT, greedy=True)
        return Piece(rf"\left. {latex} \right|_{{{name}={self.small(point)}}}", Level.OPERATION)

    def series_coefficient(self, term: Term) -> Piece:
        """A recurrence that has no label, as a coefficient of its generating function."""
        index, order, at, coefficient, forcing = term.args
        k, z = self.latex(index), self.spare("z", "w", r"\zeta")
        power = f"{z}^{script(k)}"
        top = "1" if is_impulse(forcing, index) else rf"\sum_{{{k} \ge 0}} {self.factor(forcing)} {power}"
        bottom = rf"1 - \sum_{{{k}=1}}^{{{self.small(order)}}} {self.factor(coefficient)} {power}"
        return Piece(rf"[{z}^{script(self.small(at))}] \frac{{{top}}}{{{bottom}}}", Level.PRODUCT, greedy=True)

    def factor(self, term: Term) -> str:
        piece = self.value(term)
        return fence(piece.latex) if piece.greedy else piece.at(Level.PRODUCT)


Row = Callable[[ValuePrinter, Term], Piece]


def _called(name: str, level: Level = Level.INDEXED) -> Row:
    return lambda printer, term: Piece(call(name, *map(printer.latex, term.args)), level)


def _fenced(side: str, kind: Callable[[Term], str] = lambda _: "") -> Row:
    def row(printer: ValuePrinter, term: Term) -> Piece:
        return Piece(fence(printer.latex(term.args[0]), rf"\l{side}", rf"\r{side}") + kind(term.args[0]), Level.INDEXED)

    return row


def _raised_to(mark: str) -> Row:
    return lambda printer, term: printer.raised(term.args[0], mark)


def _between(sign: str) -> Row:
    def row(printer: ValuePrinter, term: Term) -> Piece:
        return Piece(f" {sign} ".join(printer.value(arg).at(Level.FRACTION) for arg in term.args), Level.OPERATION)

    return row


def _transpose(printer: ValuePrinter, term: Term) -> Piece:
    (matrix,) = term.args
    if matrix.op is Op.INVERSE and not matrix.is_scalar:
        return printer.raised(matrix.args[0], r"-\top")
    return printer.raised(matrix, r"\top")


def _probability(printer: ValuePrinter, term: Term) -> Piece:
    return Piece(call(r"\mathbb{P}", r" \mid ".join(map(printer.event, term.args))), Level.INDEXED)


# How each operator that is no proposition is written.
ROWS: dict[Op, Row] = {
    Op.NUMBER: lambda p, term: numeral(term.data, inline=p.inline),
    Op.SYMBOL: lambda p, term: symbol_name(term.name),
    Op.PI: lambda p, term: Piece(r"\pi"),
    Op.INFINITY: lambda p, term: Piece(r"\infty") if term.data > 0 else Piece(r"-\infty", Level.NEGATIVE),
    Op.APPLY: ValuePrinter.application,
    Op.NAMED: lambda p, term: p.label(term.data, term.args[1:]),
    Op.ADD: lambda p, term: p.addition(term.args),
    Op.NEG: lambda p, term: Piece("-" + p.value(term.args[0]).at(Level.OPERATION), Level.NEGATIVE),
    Op.MUL: lambda p, term: p.multiplication(term.args),
    Op.DIV: lambda p, term: p.division(*term.args),
    Op.POW: lambda p, term: p.raised(term.args[0], p.small(term.args[1])),
    Op.SQRT: lambda p, term: Piece(rf"\sqrt{{{p.latex(term.args[0])}}}", Level.POWER),
    Op.EXP: ValuePrinter.exponential,
    # A power of one of these would be misread as a power of its argument.
    **{op: _called("\\" + op.label, Level.POWER) for op in (Op.LOG, Op.SIN, Op.COS, Op.TAN, Op.TANH, Op.ARCTAN)},
    Op.TRACE: _called(r"\operatorname{tr}", Level.POWER),
    Op.ABS: _fenced("vert"),
    Op.SIGN: _called(r"\operatorname{sign}"),
    Op.FLOOR: _fenced("floor"),
    Op.GAMMA: _called(r"\Gamma"),
    Op.POLYGAMMA: ValuePrinter.polygamma,
    Op.FACTORIAL: lambda p, term: Piece(p.value(term.args[0]).at(Level.INDEXED) + "!", Level.POWER),
    Op.CHOOSE: lambda p, term: Piece(r"\binom{{{}}}{{{}}}".format(*map(p.latex, term.args)), Level.INDEXED),
    Op.NORMAL_CDF: _called(r"\Phi"),
    Op.MIN: _called(r"\min"),
    Op.MAX: _called(r"\max"),
    Op.IF: ValuePrinter.cases,
    Op.IDENTITY: lambda p, term: Piece("I_" + script(p.small(term.args[0])), Level.INDEXED),
    Op.ZEROS: ValuePrinter.constant_matrix,
    Op.ONES: ValuePrinter.constant_matrix,
    Op.TRANSPOSE: _transpose,
    Op.INVERSE: _raised_to("-1"),
    Op.PSEUDOINVERSE: _raised_to("+"),
    Op.DET: ValuePrinter.determinant,
    Op.RANK: _called(r"\operatorname{rank}"),
    Op.NORM: _fenced("Vert", lambda inside: "" if ONE in inside.shape else "_F"),
    Op.NORM1: _fenced("Vert", lambda _: "_1"),
    Op.ENTRY: ValuePrinter.entry,
    Op.ROW: lambda p, term: p.indexed(term.args[0], [p.small(term.args[1]), r"\cdot"]),
    Op.COLUMN: lambda p, term: p.indexed(term.args[0], [r"\cdot", p.small(term.args[1])]),
    Op.DIAG: _called(r"\operatorname{diag}"),
    Op.DIAGONAL: _called(r"\operatorname{diag}"),
    Op.BLOCK: ValuePrinter.blocks,
    Op.TABLE: ValuePrinter.table,
    Op.HADAMARD: _between(r"\odot"),
    Op.KRONECKER: _between(r"\otimes"),
    Op.EIGENVALUE: ValuePrinter.eigenvalue,
    **dict.fromkeys((Op.SUM, Op.PRODUCT, Op.LARGEST, Op.RANDOM_SUM), ValuePrinter.ranged),
    Op.RECURRENCE: ValuePrinter.series_coefficient,
    **dict.fromkeys((Op.LAG, Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN), ValuePrinter.operator),
    **dict.fromkeys((Op.INTEGRAL, Op.VOLUME_INTEGRAL, Op.INTEGRAL_OVER), ValuePrinter.integral),
    Op.SUM_OVER: ValuePrinter.sum_over,
    Op.LIMIT: lambda p, term: p.prefixed(rf"\lim_{{{p.approach(term)}}}", term.args[-1]),
    **dict.fromkeys((Op.INFIMUM, Op.SUPREMUM, Op.ARGMIN, Op.ARGMAX), ValuePrinter.optimum),
    Op.DENSITY: ValuePrinter.density,
    **dict.fromkeys((Op.EXPECTATION, Op.MEAN_GIVEN, Op.MEAN_AT), ValuePrinter.mean),
    Op.COVARIANCE: _called(r"\operatorname{Cov}"),
    Op.VARIANCE: _called(r"\operatorname{Var}"),
    Op.CORRELATION: _called(r"\operatorname{Corr}"),
    Op.PROBABILITY: _probability,
    Op.CONDITIONAL: _probability,
    Op.QUANTILE: lambda p, term: p.quantile(*term.args),
    Op.HISTORY: ValuePrinter.history,
    Op.JOINTLY: lambda p, term: Piece(", ".join(map(p.latex, term.args)), Level.SUM),
    **dict.fromkeys(LAWS, ValuePrinter.law),
}


def _moved(place: Term, step: int) -> Term:
    """`t - 2` for one before `t - 1`."""
    if place.op is Op.NUMBER:
        return as_term(place.data + step)
    last = place.args[-1] if place.op is Op.ADD and len(place.args) == 2 else place
    if last.op is Op.NUMBER or (last.op is Op.NEG and last is not place and last.args[0].op is Op.NUMBER):
        place, step = place.args[0], step + (last.data if last.op is Op.NUMBER else -last.args[0].data)
    return place if not step else place + step if step > 0 else place - -step


def _lies_in(point: Term, space: str) -> bool:
    """Whether a point's name shows its space."""
    name = point.args[0] if point.op in (Op.APPLY, Op.ENTRY) else point
    return name.op is Op.SYMBOL and space.startswith(name.name.rstrip("'").partition("^")[0])


def _is_whole_space(term: Term) -> bool:
    """Whether a sum or an integral is over all the values of its variable, and not over a named set."""
    spaces = (space for part in subterms(term) if part.op is Op.DENSITY for space in part.data)
    return _lies_in(term.args[0], term.data) or term.data in spaces


def replaced(term: Term, old: Term, new: Term) -> Term:
    """With `new` wherever `old` stands, and means what it does outside."""
    if term is old or not old.free <= term.free:
        return new if term is old else term
    return rebuild(term, [replaced(arg, old, new) for arg in term.args])


def _from_zero(table: Term) -> tuple[Term, Term, Term] | None:
    """The index, the last index and the body of a column whose entry i depends only on i - 1."""
    place, _, length, width, body = table.args
    if width is not ONE or length.op is not Op.ADD or length.args[-1] is not ONE or place not in body.free:
        return None
    index = fresh(integer("k"), body.free)
    if any(part.op.binds and part.args[0] is index and place in part.free for part in subterms(body)):
        return None
    shifted = replaced(body, place - 1, index)
    return None if place in shifted.free else (index, make(Op.ADD, *length.args[:-1]), shifted)


def is_impulse(forcing: Term, index: Term) -> bool:
    """Whether it is 1 where the index is 0, and 0 elsewhere."""
    if forcing.op is not Op.IF or forcing.args[1:] != (ONE, ZERO):
        return False
    return forcing.args[0].op is Op.EQ and set(forcing.args[0].args) == {index, ZERO}


def _is_signed(term: Term) -> bool:
    return term.op is Op.NEG or (term.op is Op.NUMBER and term.data < 0)


def _without_sign(term: Term) -> Term:
    return term.args[0] if term.op is Op.NEG else as_term(-term.data)


def _gap(before: str, after: str) -> str:
    """What stands between two factors: 2 and 3 must not read as 23, nor 2 and a half as 2½."""
    if after[0].isdigit() or (re.fullmatch(r"[\d.]+", before) and re.match(r"\\frac\{\d+\}\{\d+\}", after)):
        return r" \cdot "
    words = (r"\mathrm", r"\text")
    wide = before.startswith((r"\sqrt", *words)) or before.endswith("!") or after.startswith((r"\mathbb", *words))
    return r" \, " if wide else " "


def _environment(name: str, rows: list[str]) -> str:
    body = r" \\ ".join("{}" * row.startswith("[") + row for row in rows)
    return rf"\begin{{{name}}} {body} \end{{{name}}}"
