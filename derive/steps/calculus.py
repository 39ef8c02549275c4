"""Derivatives, a rule at a time.

    ∇(‖y - Xw‖² + λ wᵀDw) = ∇‖y - Xw‖² + λ ∇wᵀDw          linearity
                          = -2Xᵀ(y - Xw) + λ ∇wᵀDw        ∇‖u‖² = 2u, and the chain rule
                          = -2Xᵀ(y - Xw) + λ(D + Dᵀ)w     the gradient of a quadratic form

A function of scalars gives up one layer a line. A function of matrices is done whole, by the weights of `slopes.py`.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.latex.writing.values import replaced
from derive.steps.products import Product, plus, times, written, written_sum
from derive.steps.slopes import NoSlopeRule, outer_layer, weights
from derive.steps.worksheet import Line, Solver, Worksheet, is_worked
from derive.terms import (
    ONE,
    Op,
    Term,
    derivative,
    diag,
    fresh,
    gradient,
    identity,
    integer,
    inv,
    jacobian,
    matrix,
    norm,
    number,
    rebuild,
    scalar,
    substitute,
    subterms,
    total,
    tr,
    zeros,
)

DERIVATIVES = (Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN)
_CHAIN = "the chain rule"


def second_derivative(solve: Solver, sheet: Worksheet, term: Term) -> Line | None:
    """The first derivative has a calculation of its own."""
    if term.op not in DERIVATIVES or term.args[2].op not in DERIVATIVES or term.args[0] is not term.args[1]:
        return None
    first = solve(sheet, term.args[2])
    if not is_worked(first.result):
        return None
    return Line(rebuild(term, [*term.args[:2], first.result]), "by the first derivative", (first,))


def linearity(sheet: Worksheet, term: Term) -> Line | None:
    if term.op not in DERIVATIVES or not is_worked(term.args[2]):
        return None
    calculus = _Calculus(sheet, term)
    products = sheet.plain.terms(term.args[2])
    _, core, _ = calculus.split(products[0], term.args[2]) if products else (ONE, ONE, ONE)
    is_multiple = sheet.in_detail and core is term.args[0] is not term.args[2]
    if len(products) < 2 and core.op not in (Op.ADD, Op.SUM) and not is_multiple:
        return None
    return Line(calculus.at_point(calculus.spread(term.args[2], calculus.pending)), "differentiating term by term")


def one_rule(sheet: Worksheet, term: Term) -> Line | None:
    if term.op not in DERIVATIVES or not is_worked(term.args[2]):
        return None
    calculus, layers = _Calculus(sheet, term), dict[Term, Line]()

    def whole(stage: Callable[[Line], Line]) -> Term:
        def leaf(core: Term) -> Term:
            return stage(layers.get(core) or layers.setdefault(core, calculus.layer(core))).term

        return calculus.at_point(calculus.spread(term.args[2], leaf))

    result = whole(lambda line: line)
    first = next(iter(layers.values()), Line(result, "a constant has derivative 0"))
    via = [Line(sheet.plain.simplified(whole(lambda line: (*line.via, line)[0])), one.reason) for one in first.via]
    return Line(result, first.reason, via=tuple(via))


class _Calculus:
    def __init__(self, sheet: Worksheet, term: Term) -> None:
        self.sheet, self.algebra = sheet, sheet.plain
        self.op, self.variable, self.point = term.op, term.args[0], term.args[1]

    def at_point(self, term: Term) -> Term:
        return substitute(term, {self.variable: self.point})

    def varies(self, term: Term) -> bool:
        return self.variable in term.free

    def unworked(self, body: Term) -> Term:
        """The derivative of a part, in the layout of the whole."""
        if self.variable.is_scalar:
            return derivative(body, self.variable)
        if not body.is_scalar:
            return jacobian(body, self.variable)
        return gradient(body, self.variable).T if self.op is Op.JACOBIAN else gradient(body, self.variable)

    def pending(self, core: Term) -> Term:
        is_plain = core is self.variable and not self.sheet.in_detail
        return identity(core.shape[0]) if is_plain else self.unworked(core)

    def split(self, product: Product, whole: Term) -> tuple[Term, Term, Term]:
        """The constant on the left, what varies, and the constant on the right."""
        moving = tuple(pair for pair in product.powers if self.varies(pair[0]) or self.varies(pair[1]))
        front = Product(product.number, tuple(pair for pair in product.powers if pair not in moving))
        word = product.word
        places = [place for place, letter in enumerate(word) if self.varies(letter)]
        if not places and word:
            return times(written(front), *word), written(Product(powers=moving)), ONE
        start, end = (places[0], places[-1] + 1) if places else (0, 0)
        end = end if self.variable.is_scalar else len(word)
        left = times(written(front), *word[:start], *[identity(whole.shape[0])] * (not word))
        return left, written(Product(powers=moving, word=word[start:end]), _shape(word[start:end])), times(*word[end:])

    def spread(self, body: Term, leaf: Callable[[Term], Term]) -> Term:
        """The derivative, taken through sums and constant factors."""
        parts = []
        for product in self.algebra.terms(body):
            left, core, right = self.split(product, body)
            if not self.varies(core):
                continue
            if core.op is Op.SUM and core.args[2].op is not Op.INFINITY:
                inner = rebuild(core, [*core.args[:3], self.spread(core.args[3], leaf)])
            else:
                inner = self.spread(core, leaf) if core.op is Op.ADD else leaf(core)
            parts.append(times(left, inner, right))
        return plus(*parts) if parts else zeros(*self.unworked(body).shape)

    def inner(self, body: Term) -> Term:
        """The derivative of a part, worked out if a reader would see it at once."""
        if self.sheet.in_detail and body is not self.variable:
            return self.unworked(body)
        if body.op is Op.SUM or (len(self.algebra.terms(body)) > 2 and not self.is_plain(body)):
            return self.unworked(body)
        return self.spread(body, lambda core: self.layer(core).term if self.is_plain(core) else self.unworked(core))

    def is_plain(self, term: Term) -> bool:
        """Whether it is affine in the variable, or a polynomial in a scalar variable."""
        op, moving = term.op, [arg for arg in term.args if self.varies(arg)]
        if op is Op.POW:
            return not moving or (term.args[0] is self.variable and term.is_scalar and not self.varies(term.args[1]))
        if op in (Op.MUL, Op.DIV):
            return (
                len(moving) < 2 and all(map(self.is_plain, moving)) and not (op is Op.DIV and self.varies(term.args[1]))
            )
        linear = (Op.ADD, Op.NEG, Op.TRANSPOSE, Op.ENTRY, Op.TRACE, Op.ROW, Op.COLUMN)
        return not moving or (op in linear and all(map(self.is_plain, moving)))

    def layer(self, core: Term) -> Line:
        """One rule, for what is neither a sum nor a multiple."""
        product = self.algebra.product(core)
        factors = [written(Product(powers=(pair,))) for pair in product.powers]
        if core is self.variable:
            return Line(identity(core.shape[0]), "differentiating")
        if product.word and factors:
            factor, word = times(*factors), times(*product.word)
            parts = times(factor, self.inner(word)), times(word, self.inner(factor))
            return Line(plus(*parts), "the product rule")
        if product.word:
            return self.of_word(core)
        if factors[1:]:
            return self.of_product(product)
        base, exponent = product.powers[0]
        if base.op is Op.NORM and exponent is number(2) and not self.variable.is_scalar:
            if self.sheet.in_detail and base.args[0] is not self.variable is self.point:
                slot = self.slot(base.args[0], core)
                return Line(
                    self.oriented(self.back(base.args[0], gradient(norm(slot) ** 2, slot, base.args[0]))), _CHAIN
                )
            rule = r"$\nabla_u \lVert u \rVert^2 = 2u$" + (base.args[0] is not self.variable) * f", and {_CHAIN}"
            return Line(self.oriented(self.back(base.args[0], 2 * base.args[0])), rule)
        if base.op is Op.NORM and exponent is ONE and not self.variable.is_scalar:
            return Line(self.unworked(base**2) / (2 * base), f"{_CHAIN}, for the root of the squared norm")
        is_log_determinant = core.op is Op.LOG and core.args[0].op is Op.DET and not self.sheet.in_detail
        if not is_log_determinant and (outer := outer_layer(base, exponent, self.variable)):
            is_simple = [part for part, _ in outer] == [self.variable]
            chained = plus(*(times(slope, self.inner(part)) for part, slope in outer))
            return Line(chained, "differentiating" if is_simple else _CHAIN)
        return self.of_matrices(core)

    def oriented(self, slope: Term) -> Term:
        return slope.T if self.op is Op.JACOBIAN else slope

    def of_product(self, product: Product) -> Line:
        below = tuple(pair for pair in product.powers if pair[1].op is Op.NUMBER and pair[1].data < 0)
        if below and len(below) < len(product.powers) and any(base is not self.variable for base, _ in below):
            top = written(Product(powers=tuple(pair for pair in product.powers if pair not in below)))
            bottom = written(self.algebra.raised(Product(powers=below), number(-1)))
            above = times(bottom, self.inner(top)) - times(top, self.inner(bottom))
            return Line(above / bottom**2, "the quotient rule")
        first, rest = written(Product(powers=product.powers[:1])), written(Product(powers=product.powers[1:]))
        return Line(times(rest, self.inner(first)) + times(first, self.inner(rest)), "the product rule")

    def of_word(self, core: Term) -> Line:
        """A vector or a matrix that is not a sum or a multiple."""
        if self.variable.is_scalar:
            is_inverse = core.op is Op.INVERSE
            if is_inverse and self.sheet.in_detail:
                return Line(-times(core, self.unworked(core.args[0]), core), "the derivative of an inverse")
            return Line(self.forward(core), "the derivative of an inverse" if is_inverse else "the product rule")
        if core.op is Op.TABLE and core.shape[1] is ONE:
            return Line(self.entry_by_entry(core), f"{_CHAIN}, entry by entry")
        if core.op is Op.HADAMARD:
            first, second = core.args
            return Line(diag(second) * self.inner(first) + diag(first) * self.inner(second), "the product rule")
        raise NoSlopeRule

    def entry_by_entry(self, table: Term) -> Term:
        """The Jacobian of a column whose entry i depends on entry i of one vector."""
        index, body = table.args[0], table.args[4]
        entries = [
            part for part in subterms(body) if part.op is Op.ENTRY and part.args[1] is index and self.varies(part)
        ]
        if len(entries) != 1 or entries[0].args[0].shape != table.shape or index in entries[0].args[0].free:
            raise NoSlopeRule
        slot = scalar("?u")
        function = replaced(body, entries[0], slot)
        if self.varies(function):
            raise NoSlopeRule
        slope = substitute(_Calculus(self.sheet, derivative(function, slot)).back(function, ONE), {slot: entries[0]})
        return diag(rebuild(table, [*table.args[:4], slope])) * self.inner(entries[0].args[0])

    def of_matrices(self, core: Term) -> Line:
        """A scalar made from matrices: a form, a trace, an entry or a determinant."""
        is_determinant = Op.DET in (core.op, core.args[0].op)
        if self.variable.is_scalar:
            return Line(self.forward(core), "Jacobi's formula" if is_determinant else "differentiating")
        word = core.args if core.op is Op.MUL else ()
        is_form = word and word[0] is word[-1].T and not self.sheet.in_detail
        if is_form and not any(map(self.varies, word[1:-1])):
            middle = times(*word[1:-1], *[identity(word[-1].shape[0])] * (not word[2:]))
            rule = "the gradient of a quadratic form" + (word[-1] is not self.variable) * f", and {_CHAIN}"
            return Line(self.oriented(self.back(word[-1], (middle + middle.T) * word[-1])), rule)
        if self.sheet.in_detail and self.point is self.variable and (line := self.factor_by_factor(core)):
            return line
        if is_determinant:
            rule = "Jacobi's formula" + (self.variable not in (*core.args, *core.args[0].args[:1])) * f", and {_CHAIN}"
        elif self.is_plain(core):
            rule = "the gradient of a linear function"
        else:
            has_inverse = any(part.op is Op.INVERSE and self.varies(part) for part in subterms(core))
            rule = "$d(A^{-1}) = -A^{-1} (dA) A^{-1}$" if has_inverse else "the product rule"
        return Line(self.oriented(self.back(core, ONE)), rule)

    def slot(self, like: Term, whole: Term) -> Term:
        """A new letter to stand for a part."""
        taken = self.sheet.claim.proposition.free | whole.free
        names = [name for name in ("uvz" if like.shape[1] is ONE else "YZG") if name not in {one.name for one in taken}]
        return fresh(matrix((*names, "Y")[0], *like.shape), taken)

    def factor_by_factor(self, core: Term) -> Line | None:
        """One factor varies at a time, under a letter of its own. A linear function is written in entries."""
        variable, product = self.variable, core.args[0] if core.op in (Op.TRACE, Op.DET) else core
        if self.is_plain(core):
            slope = self.algebra.simplified(self.back(core, ONE))
            i = fresh(integer("i"), core.free)
            j = fresh(integer("j"), core.free | {i}) if variable.shape[1] is not ONE else ONE
            entries = slope[i, j] * variable[i, j]
            entries = total(i, 1, variable.shape[0], entries if j is ONE else total(j, 1, variable.shape[1], entries))
            via = (Line(self.unworked(entries), "in entries"),)
            return Line(self.oriented(slope), "each entry has its coefficient for its slope", via=via)
        letters = product.args if product.op is Op.MUL else (product,)
        if letters == (variable,) or core.op not in (Op.TRACE, Op.DET, Op.MUL):
            return None
        parts = []
        for place, letter in enumerate(letters):
            inner = letter.args[0] if letter.op is Op.TRANSPOSE else letter
            if self.varies(letter):
                slot = self.slot(inner, core)
                held = times(*letters[:place], slot if inner is letter else slot.T, *letters[place + 1 :])
                parts.append(
                    self.back(inner, gradient(held if product is core else rebuild(core, [held]), slot, inner))
                )
        return Line(self.oriented(plus(*parts)), "the product rule" if parts[1:] else _CHAIN)

    def forward(self, term: Term) -> Term:
        """The derivative of matrices in a scalar."""
        op, args = term.op, term.args
        if not self.varies(term):
            return zeros(*term.shape)
        match op:
            case Op.ADD | Op.NEG | Op.TRANSPOSE | Op.TRACE | Op.DIAG | Op.BLOCK:
                return rebuild(term, [self.forward(arg) for arg in args])
            case Op.NAMED if not term.is_scalar:
                return self.forward(args[0])
            case Op.MUL:
                return plus(*(times(*args[:k], self.forward(args[k]), *args[k + 1 :]) for k in range(len(args))))
            case Op.INVERSE:
                return -times(term, self.forward(args[0]), term)
            case Op.DET:
                return term * tr(times(inv(args[0]), self.forward(args[0])))
            case Op.NORM:
                return tr(times(args[0].T, self.forward(args[0]))) / term
            case Op.ENTRY:
                return rebuild(term, [self.forward(args[0]), *args[1:]])
        if not term.is_scalar:
            raise NoSlopeRule
        return self.back(term, ONE)

    def back(self, term: Term, weight: Term) -> Term:
        """The gradient of tr(weightᵀ term), with the weight held fixed."""
        if term is self.variable:
            return weight
        if not self.varies(term):
            return zeros(*self.variable.shape)
        if term.op is Op.SUM and term.args[0] not in weight.free:
            return rebuild(term, [*term.args[:3], self.back(term.args[3], weight)])
        return plus(
            *(self.back(part, self.algebra.simplified(on)) for part, on in weights(term, weight, self.variable))
        )


def _shape(word: tuple[Term, ...]) -> tuple[Term, Term]:
    return (word[0].shape[0], word[-1].shape[1]) if word else (ONE, ONE)


def expanded(sheet: Worksheet, term: Term) -> Line | None:
    """A square multiplied out before it is differentiated, where one rule would be the whole derivation."""
    if term.op not in DERIVATIVES or not sheet.in_detail or not is_worked(term.args[2]):
        return None
    products = sheet.plain.expanding.terms(term.args[2])
    is_bare_norm = term.args[2] is norm(term.args[0]) ** 2
    if not is_bare_norm and not len(sheet.plain.terms(term.args[2])) < len(products) <= 4:
        return None
    return Line(rebuild(term, [*term.args[:2], written_sum(products, term.args[2].shape)]), "expanding")
