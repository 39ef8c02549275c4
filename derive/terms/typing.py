"""Which arguments each operator takes, and the shape of its result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from derive.terms.ops import Op, Trait
from derive.terms.sorts import Domain, ShapeError, Sort, TermError

if TYPE_CHECKING:
    from derive.terms.term import Shape, Term

    # The sum or the product of sizes; of none, 1. Terms are built on these rules, so they lend their own arithmetic.
    Combine = Callable[..., Term]


def describe(shape: Shape) -> str:
    return " × ".join(f"({_size_text(size)})" if size.op is Op.ADD else _size_text(size) for size in shape)


def _size_text(size: Term) -> str:
    return (" + " if size.op is Op.ADD else "").join(map(_size_text, size.args)) or repr(size)


def _is_one(size: Term) -> bool:
    return size.op is Op.NUMBER and bool(size.data == 1)


def _is_index(term: Term) -> bool:
    return term.is_scalar and term.is_integer and not term.is_random


def _is_variable(term: Term) -> bool:
    return term.op is Op.SYMBOL and term.data.domain is not Domain.SIZE


_LETTERS: dict[str, tuple[str, Callable[[Term], bool]]] = {
    "v": ("a value", lambda term: term.sort is Sort.VALUE),
    "s": ("a scalar", lambda term: term.is_scalar),
    "q": ("a square matrix", lambda term: term.sort is Sort.VALUE and term.shape[0] is term.shape[1]),
    "c": ("a column", lambda term: term.sort is Sort.VALUE and _is_one(term.shape[1])),
    "i": ("an integer", _is_index),
    "d": ("a size", _is_index),
    "b": ("an integer or an infinity", lambda term: term.sort is Sort.INFINITY or _is_index(term)),
    "r": ("a scalar or an infinity", lambda term: term.sort is Sort.INFINITY or term.is_scalar),
    "p": ("a proposition", lambda term: term.sort is Sort.PROPOSITION),
    "l": ("a law", lambda term: term.sort is Sort.LAW),
    "w": ("a value or an infinity", lambda term: term.sort in (Sort.VALUE, Sort.INFINITY)),
    "k": ("a value or a history", lambda term: term.sort in (Sort.VALUE, Sort.INFORMATION)),
    "j": ("a joint density", lambda term: term.sort is Sort.DENSITY),
    "f": ("a family or a function", lambda term: term.sort is Sort.FAMILY),
    "I": ("an integer variable", lambda term: _is_variable(term) and _is_index(term)),
    "S": ("a real variable", lambda term: _is_variable(term) and term.is_scalar),
    "V": ("a variable", _is_variable),
}
# The arguments that may not be random, by their places.
_CONSTANT = {
    Op.WHITE_NOISE: 1,
    Op.DISTRIBUTED: 1,
    Op.QUANTILE: 0,
    Op.CONVERGES_IN_LAW: 1,
    Op.MEAN_AT: 2,
    Op.IN_SUPPORT: 1,
}
# Two arguments that must have one shape. An infinity counts as a scalar.
_MATCHED = {
    Op.DISTRIBUTED: (0, 1),
    Op.DISTRIBUTED_GIVEN: (0, 1),
    Op.QUANTILE: (0, 1),
    Op.MEAN_AT: (1, 2),
    Op.LIMIT: (0, 1),
    Op.TENDS_TO: (2, 3),
    Op.PROPORTIONAL: (2, 3),
    Op.UP_TO_CONSTANT: (2, 3),
    Op.CONVERGES_IN_PROBABILITY: (1, 2),
    Op.CONVERGES_IN_LAW: (1, 2),
}
_OVER_THE_REALS = {Op.INTEGRAL, Op.INTEGRABLE_ON, Op.VOLUME_INTEGRAL, Op.BIG_O} | {
    op for op in Op if op.traits is Trait.AT_A_POINT
}
_DATA: dict[Op, Callable[[Any], bool]] = {
    Op.INFINITY: lambda data: data in (1, -1),
    Op.NAMED: lambda data: isinstance(data, str),
    Op.BLOCK: lambda data: isinstance(data, int) and data > 0,
    Op.MOMENTS: lambda data: isinstance(data, int) and data > 0,
    Op.ROUNDS_TO: lambda data: isinstance(data, int) and abs(data) <= 10_000,
    Op.POLYGAMMA: lambda data: isinstance(data, int) and data >= 0,
    Op.DENSITY: lambda data: isinstance(data, tuple) and list(data) == sorted(set(map(str, data))),
    **dict.fromkeys((Op.LIMIT, Op.TENDS_TO), lambda data: data in (-1, 0, 1)),
    **dict.fromkeys((Op.INTEGRAL_OVER, Op.SUM_OVER, Op.INTEGRABLE), lambda data: isinstance(data, str)),
}


def shape_of(op: Op, args: tuple[Term, ...], data: Any, combine: Combine) -> Shape:
    _check_arguments(op, args, data)
    one = combine(Op.MUL)
    scalar = one, one
    if Trait.ONE_SHAPE in op.traits:
        for other in args[1:]:
            _require_same(args[0].shape, other.shape, "add" if op is Op.ADD else "compare")
    if op in _MATCHED or Trait.AT_A_POINT in op.traits:
        first, second = _MATCHED.get(op, (0, 1))
        _require_same(args[first].shape, args[second].shape, "match")
    if op.shaped_like is not None:
        return args[op.shaped_like].shape
    match op:
        case Op.MUL:
            return _product_shape(args, scalar)
        case Op.TRANSPOSE | Op.PSEUDOINVERSE:
            return args[0].shape[1], args[0].shape[0]
        case Op.IF:
            return _require_same(args[1].shape, args[2].shape, "choose between")
        case Op.IDENTITY:
            return args[0], args[0]
        case Op.ZEROS | Op.ONES:
            return args[0], args[1]
        case Op.TABLE:
            return args[2], args[3]
        case Op.ROW:
            return one, args[0].shape[1]
        case Op.COLUMN | Op.DIAGONAL:
            return args[0].shape[0], one
        case Op.DIAG | Op.VARIANCE | Op.COVARIANCE:
            return args[0].shape[0], args[-1].shape[0]
        case Op.BLOCK:
            return _block_shape(args, data, combine)
        case Op.KRONECKER:
            rows, columns = (combine(Op.MUL, args[0].shape[k], args[1].shape[k]) for k in (0, 1))
            return rows, columns
        case Op.JACOBIAN:
            return args[2].shape[0], args[0].shape[0]
        case Op.NORMAL | Op.MULTIVARIATE_T:
            return _require_same(args[-2].shape, (args[-1].shape[0], one), "match")
        case Op.MULTINOMIAL | Op.DIRICHLET | Op.WISHART:
            return args[-1].shape
        case Op.TENDS_TO:
            _require_same(args[0].shape, scalar, "match")
        case Op.VOLUME_INTEGRAL:
            _require_same(args[0].shape, (args[0].shape[0], one), "match")
    return scalar


def _check_arguments(op: Op, args: tuple[Term, ...], data: Any) -> None:
    letters = op.letters
    if op.variadic:
        letters += letters[-1] * (len(args) - len(letters))
    if op in (Op.NUMBER, Op.SYMBOL) or len(args) != len(letters):
        raise TermError(f"{op.label} cannot take {len(args)} arguments")
    if not (_DATA[op](data) if op in _DATA else data is None):
        raise TermError(f"{op.label} cannot take the data {data!r}")
    for letter, arg in zip(letters[:1] if op is Op.NAMED else letters, args, strict=False):
        wanted, fits = _LETTERS[letter]
        random_count = letter == "i" and op.result == "l" and arg.is_scalar and arg.is_random
        if not fits(arg) and not random_count:
            if letter in "sqc" and arg.sort is Sort.VALUE:
                raise ShapeError(f"{op.label} needs {wanted}, not a {describe(arg.shape)} matrix")
            raise TermError(f"{op.label} needs {wanted}, not {arg!r}")
    if op is Op.APPLY:
        head, *indices = args
        if len(indices) != head.data.arity or not (head.data.smooth or all(map(_is_index, indices))):
            raise TermError(f"{head.name} takes {head.data.arity} {'arguments' if head.data.smooth else 'integers'}")
    elif op is Op.POW and not args[0].is_scalar and not _is_index(args[1]):
        raise TermError("a power of a matrix needs an integer exponent")
    elif op in _CONSTANT and args[_CONSTANT[op]].is_random:
        raise TermError(f"in {op.label}, {args[_CONSTANT[op]]!r} cannot be random")
    elif op is Op.DENSITY and len(data) != len(args) - 1:
        raise TermError(f"a density needs one point in each of its {len(data)} spaces")
    elif op is Op.TABLE and args[0] is args[1]:
        raise TermError("a table needs two different indices")
    elif op.binds and letters[0] in "SV" and op not in (Op.FORALL, Op.EXISTS):
        variable = args[0]
        if variable.sort is not Sort.VALUE or variable.is_random or (variable.is_integer and op in _OVER_THE_REALS):
            raise TermError(f"{op.label} needs a real variable that is not random, not {variable!r}")


def _require_same(first: Shape, second: Shape, verb: str) -> Shape:
    if first != second:
        raise ShapeError(f"cannot {verb} {describe(first)} and {describe(second)}")
    return first


def _product_shape(factors: tuple[Term, ...], scalar: Shape) -> Shape:
    shape = scalar
    for factor in factors:
        if shape == scalar:
            shape = factor.shape
        elif factor.shape != scalar:
            if shape[1] is not factor.shape[0]:
                raise ShapeError(f"cannot multiply {describe(shape)} by {describe(factor.shape)}")
            shape = shape[0], factor.shape[1]
    return shape


def _block_shape(blocks: tuple[Term, ...], width: int, combine: Combine) -> Shape:
    if len(blocks) % width:
        raise ShapeError(f"{len(blocks)} blocks do not fill rows of {width}")
    heights = [block.shape[0] for block in blocks[::width]]
    widths = [block.shape[1] for block in blocks[:width]]
    for place, block in enumerate(blocks):
        _require_same(block.shape, (heights[place // width], widths[place % width]), "line up blocks of")
    return combine(Op.ADD, *heights), combine(Op.ADD, *widths)


def is_integer(op: Op, args: tuple[Term, ...]) -> bool:
    """Whether the result is a scalar that is certainly an integer."""
    match op:
        case Op.ADD | Op.MUL | Op.NEG | Op.ABS | Op.MIN | Op.MAX:
            return all(arg.is_integer for arg in args)
        case Op.APPLY | Op.NAMED:
            return args[0].is_integer
        case Op.IF:
            return args[1].is_integer and args[2].is_integer
        case Op.POW:
            return args[0].is_integer and args[1].op is Op.NUMBER and args[1].is_integer and args[1].data >= 0
    return op in (Op.FLOOR, Op.SIGN, Op.RANK)
