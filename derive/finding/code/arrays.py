"""Terms as arrays. A bound index becomes a leading axis, so a sum over observations is never a loop.

Under Σᵢ, the scalar yᵢ(Xw)ᵢ is the vector `y * (X @ w)`, and the vector Xᵢ.ᵀ is the matrix `X`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import mul

from derive.finding.code import scalars, words
from derive.finding.code.parameters import RANGES, Parameters, ranges_of
from derive.finding.code.source import Binding, Expression, NoCode, call, listed, literal
from derive.finding.code.words import Array, own_axes
from derive.steps.algebra import Algebra
from derive.steps.products import Product, constant_of
from derive.terms import ONE, Op, Term, unnamed

_FUNCTIONS = {
    **{op: f"np.{op.label}" for op in (Op.LOG, Op.ABS, Op.SIGN, Op.FLOOR, Op.SIN, Op.COS, Op.TAN, Op.TANH, Op.ARCTAN)},
    **{op: f"special.{op.label}" for op in (Op.GAMMA, Op.FACTORIAL)},
    Op.CHOOSE: "special.binom",
    Op.NORMAL_CDF: "special.ndtr",
}
_OF_A_MATRIX = {
    Op.INVERSE: "np.linalg.inv",
    Op.DET: "np.linalg.det",
    Op.RANK: "np.linalg.matrix_rank",
    Op.PSEUDOINVERSE: "np.linalg.pinv",
    Op.DIAG: "np.diag",
    Op.DIAGONAL: "np.diag",
}
_FOLDED = {Op.MIN: "np.minimum", Op.MAX: "np.maximum", Op.AND: "np.logical_and", Op.OR: "np.logical_or"}
_SIGNS = {Op.EQ: "==", Op.NE: "!=", Op.LT: "<", Op.LE: "<=", Op.GT: ">", Op.GE: ">="}
_REDUCTIONS = {Op.SUM: "np.sum", Op.PRODUCT: "np.prod", Op.LARGEST: "np.max"}
_ARITHMETIC = {Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.SQRT, Op.EXP, Op.NUMBER, Op.TRANSPOSE, Op.INVERSE}


class Translator:
    def __init__(
        self, algebra: Algebra, parameters: Parameters, ranges: dict[Term, tuple[Term, Term]] | None = None
    ) -> None:
        self.algebra, self.parameters, self.ranges = algebra, parameters, ranges or {}

    def under(self, binder: Term) -> Translator:
        own = {index: (first, last) for index, first, last in ranges_of(binder)}
        outer = {index: limits for index, limits in self.ranges.items() if index not in own}
        if any(limit.op is Op.INFINITY or not limit.free.isdisjoint(outer) for pair in own.values() for limit in pair):
            raise NoCode("a range is infinite, or depends on another index")
        return Translator(self.algebra, self.parameters, outer | own)

    def code(self, term: Term) -> Expression:
        """Of a term that is the same for every index."""
        array = self.array(term)
        if array.indices:
            raise NoCode("an operator on matrices stands under a sum")
        return array.code

    def each(self, function: Callable[..., Expression], *operands: Term | Array) -> Array:
        """A function that works entry by entry, on operands lined up for broadcasting."""
        arrays = [self.array(one) if isinstance(one, Term) else one for one in operands]
        indices = tuple(index for index in self.ranges if any(index in array.indices for array in arrays))
        rank = max(array.rank for array in arrays)
        return Array(function(*(array.spread(indices, rank) for array in arrays)), indices, rank)

    def array(self, term: Term) -> Array:
        rank = own_axes(term.shape)
        if term in self.ranges:
            first, last = self.ranges[term]
            return Array(call("np.arange", self.code(first), self.simple(last + 1), options="dtype=float"), (term,))
        if term in self.parameters.names:
            return Array(self.parameters.expression(term), rank=rank)
        if (special := scalars.careful(self, term)) is not None:
            return special
        if term.op not in _ARITHMETIC:
            return self.operator(term)
        products = self.algebra.terms(term)
        if not products:
            return Array(words.filled("np.zeros", self, term.shape), rank=rank)
        signs = [-1 if place and product.number < 0 else 1 for place, product in enumerate(products)]

        def summed(first: Expression, *parts: Expression) -> Expression:
            for sign, part in zip(signs[1:], parts, strict=True):
                first = first + part if sign > 0 else first - part
            return first

        return self.each(
            summed, *(self.product(one.scaled(sign), term) for sign, one in zip(signs, products, strict=True))
        )

    def simple(self, term: Term) -> Expression:
        return self.code(self.algebra.simplified(term))

    def product(self, product: Product, whole: Term) -> Array:
        product = scalars.with_weights_normalised(self, product)
        is_bare = not product.word and not whole.is_scalar
        matrix = Array(call("np.eye", self.code(whole.shape[0])), rank=2) if is_bare else None
        matrix = words.multiplied(self, product.word) if product.word else matrix
        return scalars.scaled(self, product._replace(word=()), matrix)

    def factor(self, term: Term) -> Array:
        """One base or letter of a product, which the algebra does not take apart."""
        if term.op is Op.MUL and not any(letter.is_scalar for letter in term.args):
            return words.multiplied(self, term.args)
        if term.op is Op.TRANSPOSE:
            return self.array(term.args[0]).transposed()
        if term.op is Op.POW and not term.is_scalar:
            return Array(call("np.linalg.matrix_power", *map(self.code, term.args)), rank=2)
        return self.operator(term) if term.op is Op.INVERSE else self.array(term)

    def operator(self, term: Term) -> Array:
        op, args, rank = term.op, term.args, own_axes(term.shape)
        if op in _FUNCTIONS:
            return self.each(lambda *parts: call(_FUNCTIONS[op], *parts), *args)
        if op in _OF_A_MATRIX:
            return Array(call(_OF_A_MATRIX[op], self.code(args[0])), rank=rank)
        if op in _FOLDED:
            return self.each(lambda *parts: reduce(lambda a, b: call(_FOLDED[op], a, b), parts), *args)
        if op in _SIGNS:
            return self.each(lambda *parts: Expression(f"{{}} {_SIGNS[op]} {{}}", parts, Binding.COMPARISON), *args)
        if op in RANGES:
            return self.over_range(term)
        match op:
            case Op.NAMED if term.data.startswith(r"\operatorname{vec}"):
                return Array(self.code(args[1]).then('.ravel(order="F")'), rank=1)
            case Op.NAMED:
                return self.array(args[0])
            case Op.PI:
                return Array(Expression("np.pi"))
            case Op.IDENTITY:
                return Array(call("np.eye", self.code(args[0])), rank=2)
            case Op.ONES | Op.ZEROS:
                return Array(words.filled(f"np.{op.label}", self, term.shape), rank=rank)
            case Op.IF | Op.NOT:
                return self.each(lambda *parts: call("np.where" if op is Op.IF else "np.logical_not", *parts), *args)
            case Op.KRONECKER if all(own_axes(arg.shape) == rank for arg in args):
                return Array(call("np.kron", *map(self.code, args)), rank=rank)
            case Op.HADAMARD:
                return self.each(mul, *args)
            case Op.TRACE:
                return words.trace(self, args[0])
            case Op.NORM | Op.NORM1:
                inside = self.array(args[0])
                options = ["1"] * (op is Op.NORM1) + [f"axis={inside.last_axes}"] * bool(inside.indices)
                return Array(call("np.linalg.norm", inside.code, options=", ".join(options)), inside.indices)
            case Op.ENTRY | Op.ROW | Op.COLUMN | Op.APPLY:
                return self.picked(term)
            case Op.BLOCK:
                return Array(self.blocks(term), rank=rank)
            case Op.POLYGAMMA:
                order = [literal(term.data)] * bool(term.data)
                return self.each(lambda x: call("special.polygamma" if order else "special.digamma", *order, x), *args)
            case Op.EIGENVALUE:
                return Array(call("np.linalg.eigvalsh", self.code(args[0])).then("[{}]", -self.code(args[1])))
        raise NoCode(f"NumPy has no {op.label.replace('_', ' ')}")

    def blocks(self, term: Term) -> Expression:
        if own_axes(term.shape) < 2:
            return call("np.hstack", listed([self.code(block) for block in term.args]))
        cells = [
            self.code(block).then("[:, None]") if block.shape[1] is ONE and not block.is_scalar else self.code(block)
            for block in term.args
        ]
        return call("np.block", listed([listed(cells[at : at + term.data]) for at in range(0, len(cells), term.data)]))

    def over_range(self, term: Term) -> Array:
        inner, body = self.under(term), term.args[-1]
        own = [index for index, _, _ in ranges_of(term)]
        if term.op is Op.SUM and (contracted := words.contracted(inner, own[0], body)) is not None:
            return contracted
        array = inner.array(body)
        for index in (index for index in own if index not in array.indices):
            array = inner.each(lambda value, at: value + call("np.zeros_like", at), array, index)
        kept = tuple(index for index in array.indices if index not in own)
        if term.op is Op.TABLE:
            return Array(array.code, kept, len(own))
        axis = f"axis={len(kept)}" if kept or array.rank else ""
        return Array(call(_REDUCTIONS[term.op], array.code, options=axis), kept, array.rank)

    def picked(self, term: Term) -> Array:
        """An entry, a row, a column or a member. A bound index takes a slice."""
        whole, *places = term.args
        if term.op is Op.APPLY:
            source = Array(self.parameters.expression(whole))
            axes = [(whole, axis) for axis in range(len(places))]
            picks = [
                (at, self.parameters.starts[axis], self.parameters.lengths.get(axis))
                for at, axis in zip(places, axes, strict=True)
            ]
        else:
            source = self.array(whole)
            sizes = whole.shape[::-1] if term.op is Op.COLUMN else whole.shape
            source = source.transposed() if term.op is Op.COLUMN else source
            picks = [(at, 1, size) for at, size in zip(places, sizes, strict=False) if size is not ONE]
        if source.indices:
            raise NoCode("an entry is taken of what varies with an index")
        subscripts = [self.subscript(*pick) for pick in picks]
        code, indices = source.code, [index for _, index in subscripts if index is not None]
        if any(part.template != ":" for part, _ in subscripts):
            code = code.then(f"[{', '.join(['{}'] * len(picks))}]", *(part for part, _ in subscripts))
        if len(set(indices)) < len(indices):
            code, indices = call("np.diag", code), indices[:1]
        ordered = tuple(index for index in self.ranges if index in indices)
        if ordered != tuple(indices):
            code = call("np.swapaxes", code, literal(0), literal(1)) if own_axes(term.shape) else code.T
        return Array(code, ordered, own_axes(term.shape))

    def subscript(self, place: Term, start: int, size: Term | None) -> tuple[Expression, Term | None]:
        """Python's subscript for a place that counts from `start`, and the bound index that it runs with."""
        moving = [index for index in self.ranges if index in unnamed(place).free]
        if not moving:
            return self.simple(place - start), None
        index, (first, last) = moving[0], self.ranges[moving[0]]
        offset = self.algebra.expanding.simplified(place - index)
        if moving[1:]:
            raise NoCode("a subscript holds two indices")
        if index in offset.free:
            return self.array(place - start).code.then(".astype(int)"), index
        low, high = (
            self.algebra.expanding.simplified(end) for end in (first + offset - start, last + offset - start + 1)
        )
        ends = {"low": self.code(low)} if constant_of(low) != 0 else {}
        ends |= {"high": self.code(high)} if high is not size else {}
        return Expression("{}" * ("low" in ends) + ":" + "{}" * ("high" in ends), tuple(ends.values())), index
