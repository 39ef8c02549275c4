r"""Values and laws as LaTeX, with the fewest brackets that keep their structure.

X.T * (y - X * b)          X^\top (y - X b)
total(i, 1, n, x[i]) * c   \left(\sum_{i=1}^{n} x_i\right) c
x ** (a / 2)               x^{a/2}
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from itertools import pairwise

from derive.latex.writing.notation import Level, Piece, call, fence, numeral, script, written
from derive.terms import ONE, ZERO, Domain, Op, Term, as_term, body_at, fresh, integer, make, rebuild, subterms

# A power of one of these would be misread as a power of its argument.
_ELEMENTARY = {op: "\\" + op.label for op in (Op.EXP, Op.LOG, Op.SIN, Op.COS, Op.TAN, Op.TANH, Op.ARCTAN, Op.DET)}
_ELEMENTARY[Op.TRACE] = r"\operatorname{tr}"
_CALLS = {
    Op.SIGN: r"\operatorname{sign}",
    Op.GAMMA: r"\Gamma",
    Op.NORMAL_CDF: r"\Phi",
    Op.MIN: r"\min",
    Op.MAX: r"\max",
    Op.RANK: r"\operatorname{rank}",
    Op.DIAG: r"\operatorname{diag}",
    Op.DIAGONAL: r"\operatorname{diag}",
    Op.COVARIANCE: r"\operatorname{Cov}",
    Op.VARIANCE: r"\operatorname{Var}",
    Op.CORRELATION: r"\operatorname{Corr}",
}
_LAWS = {
    Op.NORMAL: r"\mathcal{N}",
    Op.BERNOULLI: r"\operatorname{Bernoulli}",
    Op.BINOMIAL: r"\operatorname{Binomial}",
    Op.GEOMETRIC: r"\operatorname{Geometric}",
    Op.POISSON: r"\operatorname{Poisson}",
    Op.UNIFORM: r"\operatorname{Uniform}",
    Op.EXPONENTIAL: r"\operatorname{Exponential}",
    Op.GAMMA_LAW: r"\operatorname{Gamma}",
    Op.BETA_LAW: r"\operatorname{Beta}",
    Op.CHI_SQUARE: r"\chi^2",
    Op.STUDENT: "t",
    Op.FISHER: "F",
}
_FENCES = {
    Op.ABS: (r"\lvert", r"\rvert"),
    Op.FLOOR: (r"\lfloor", r"\rfloor"),
    Op.NORM: (r"\lVert", r"\rVert"),
    Op.NORM1: (r"\lVert", r"\rVert"),
}
_BRACES, _SQUARE = (r"\{", r"\}"), ("[", "]")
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
        op, args = term.op, term.args
        if op is Op.EXP and "e" not in self.names and len(list(subterms(args[0]))) <= 8:
            exponent = self.small(args[0])
            if args[0] is ONE:
                return Piece(r"\mathrm{e}")
            if not re.search(r"\\(sum|prod|int|left)|\^.*\^", exponent):
                return Piece("e^" + script(exponent), Level.POWER)
        if op is Op.DET and args[0].op is Op.BLOCK:
            return Piece(r"\det " + self.latex(args[0]), Level.POWER, greedy=True)
        if op in _ELEMENTARY:
            return Piece(call(_ELEMENTARY[op], self.latex(args[0])), Level.POWER)
        if op in _CALLS or op in _LAWS:
            shown = [self.beside(arg, args if op is Op.NORMAL else ()).latex for arg in args]
            return Piece(call((_CALLS | _LAWS)[op], *shown), Level.INDEXED)
        if op in _FENCES:
            kind = "_1" if op is Op.NORM1 else "_F" if op is Op.NORM and ONE not in args[0].shape else ""
            return Piece(fence(self.latex(args[0]), *_FENCES[op]) + kind, Level.INDEXED)
        if op.binds:
            return self.binder(term)
        match op:
            case Op.NUMBER:
                return numeral(term.data, inline=self.inline)
            case Op.SYMBOL:
                return written(term.name)
            case Op.PI:
                return Piece(r"\pi")
            case Op.INFINITY:
                return Piece(r"\infty") if term.data > 0 else Piece(r"-\infty", Level.NEGATIVE)
            case Op.APPLY if args[0].data.smooth:
                return Piece(call(self.latex(args[0]), *map(self.latex, args[1:])), Level.INDEXED)
            case Op.APPLY:
                return self.indexed(args[0], [self.small(index) for index in args[1:]])
            case Op.NAMED:
                return self.label(term.data, args[1:])
            case Op.ADD:
                return self.addition(args)
            case Op.NEG:
                negated = self.value(args[0])
                return Piece("-" + negated.at(Level.OPERATION), Level.NEGATIVE)
            case Op.MUL:
                return self.multiplication(args)
            case Op.DIV:
                return self.division(*args)
            case Op.POW:
                return self.raised(args[0], self.small(args[1]))
            case Op.SQRT:
                return Piece(rf"\sqrt{{{self.latex(args[0])}}}", Level.POWER)
            case Op.FACTORIAL:
                return Piece(self.value(args[0]).at(Level.INDEXED) + "!", Level.POWER)
            case Op.CHOOSE:
                return Piece(rf"\binom{{{self.latex(args[0])}}}{{{self.latex(args[1])}}}", Level.INDEXED)
            case Op.IF:
                return self.cases(term)
            case Op.EXPECTATION:
                return Piece(call(r"\mathbb{E}", self.latex(args[0]), brackets=_SQUARE), Level.INDEXED)
            case Op.PROBABILITY | Op.CONDITIONAL:
                return Piece(call(r"\mathbb{P}", r" \mid ".join(map(self.event, args))), Level.INDEXED)
            case Op.QUANTILE:
                return self.quantile(*args)
        return self.matrix(term)

    def matrix(self, term: Term) -> Piece:
        op, args = term.op, term.args
        match op:
            case Op.IDENTITY:
                return Piece("I_" + script(self.small(args[0])), Level.INDEXED)
            case Op.ZEROS | Op.ONES:
                size = self.small(args[0]) if args[1] is ONE else self.dimensions(term)
                return Piece(rf"\mathbf{{{int(op is Op.ONES)}}}_{script(size)}", Level.INDEXED)
            case Op.TRANSPOSE:
                return self.raised(args[0], r"\top")
            case Op.INVERSE:
                return self.raised(args[0], "-1")
            case Op.ENTRY:
                indices = args[1:2] if args[0].shape[1] is ONE and args[2] is ONE else args[1:]
                return self.indexed(args[0], [self.small(index) for index in indices])
            case Op.ROW:
                return self.indexed(args[0], [self.small(args[1]), r"\cdot"])
            case Op.COLUMN:
                return self.indexed(args[0], [r"\cdot", self.small(args[1])])
            case Op.BLOCK:
                entries, width = [self.storey(arg).latex for arg in args], term.data
                rows = [entries[start : start + width] for start in range(0, len(entries), width)]
                if width > _WIDEST_MATRIX:
                    return Piece(fence("; ".join(", ".join(row) for row in rows), *_SQUARE))
                return Piece(_environment("pmatrix", [" & ".join(row) for row in rows]))
            case Op.HADAMARD | Op.KRONECKER:
                sign = r" \odot " if op is Op.HADAMARD else r" \otimes "
                return Piece(sign.join(self.value(arg).at(Level.FRACTION) for arg in args), Level.OPERATION)
            case Op.EIGENVALUE:
                name = self.spare(r"\lambda", r"\operatorname{eig}")
                return Piece(call(name + "_" + script(self.small(args[1])), self.latex(args[0])), Level.INDEXED)
        return Piece(call(rf"\operatorname{{{op.label.replace('_', '')}}}", *map(self.latex, args)), Level.INDEXED)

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
        if base.op is Op.SYMBOL and (slot := re.search(r"\^\{[(\[]\\cdot[)\]]\}$", base.name)):
            above = slot[0].replace(r"\cdot", indices[0])
            below = "_" + script(",".join(indices[1:])) if indices[1:] else ""
            return Piece(written(base.name[: slot.start()]).at(Level.ATOM) + below + above, Level.POWER)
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
            alone = before.endswith(tuple("{([,;")) and after.startswith(tuple("})],;"))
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
            return Piece(call(_LAWS[law.op] + level, *map(self.latex, law.args)), Level.INDEXED)
        return Piece(call("q" + level, self.latex(law)), Level.INDEXED)

    def binder(self, term: Term) -> Piece:
        op, args = term.op, term.args
        variable, body = self.latex(args[0]), self.value(args[-1])
        match op:
            case Op.SUM | Op.PRODUCT:
                sign = r"\sum" if op is Op.SUM else r"\prod"
                limits = f"_{{{variable}={self.small(args[1])}}}^{{{self.small(args[2])}}}"
                return Piece(f"{sign}{limits} {body.at(Level.PRODUCT)}", Level.PRODUCT, greedy=True)
            case Op.LARGEST:
                limits = rf"_{{{self.small(args[1])} \le {variable} \le {self.small(args[2])}}}"
                return Piece(rf"\max{limits} {body.at(Level.PRODUCT)}", Level.PRODUCT, greedy=True)
            case Op.INTEGRAL:
                limits = f"_{{{self.small(args[1])}}}^{{{self.small(args[2])}}}"
                return Piece(rf"\int{limits} {body.at(Level.PRODUCT)} \, d{variable}", Level.PRODUCT, greedy=True)
            case Op.TABLE if counted := _from_zero(term):
                limits = f"_{{{self.latex(counted[0])}=0}}^{{{self.small(counted[1])}}}"
                return Piece(fence(self.latex(counted[2]), *_SQUARE) + limits, Level.POWER)
            case Op.TABLE:
                if args[3] is ONE and args[1] not in args[-1].free:
                    limits = f"_{{{variable}=1}}^{{{self.small(args[2])}}}"
                else:
                    limits = f"_{{{variable},{self.latex(args[1])}=1}}^{{{self.small(args[2])},{self.small(args[3])}}}"
                return Piece(fence(body.latex, *_SQUARE) + limits, Level.POWER)
            case Op.RECURRENCE:
                return self.series_coefficient(term)
            case Op.LAG | Op.DERIVATIVE | Op.GRADIENT | Op.JACOBIAN:
                return self.operator(term)
        return self.matrix(term)

    def operator(self, term: Term) -> Piece:
        """A lag or a derivative, at a point."""
        op, variable, point, body = term.op, term.args[0], term.args[-2], term.args[-1]
        if point.op is Op.SYMBOL and point not in body.free and point.data[1:] == variable.data[1:]:
            variable, body = point, body_at(term, point)
        name = self.latex(variable)
        if op is Op.LAG:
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
