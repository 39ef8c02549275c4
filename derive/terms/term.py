"""Terms: immutable, typed when they are made, and shared, so that equal terms are the same object.

    n, p = size("n"), size("p")
    X, y = matrix("X", n, p), vector("y", n)
    (X.T * y).shape      # (p, 1)
    X * y                # ShapeError: cannot multiply n × p by n × 1

`==` compares terms as written. `eq(a, b)` states an equation, as `<`, `&`, `|` and `~` state the rest.
"""

from __future__ import annotations

import threading
import zlib
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn, TypeAlias, cast
from weakref import WeakValueDictionary

from derive.terms.ops import AVERAGING, Op
from derive.terms.sorts import Domain, Sort, TermError
from derive.terms.typing import is_integer, shape_of

Shape: TypeAlias = "tuple[Term, Term]"
Operand: TypeAlias = "Term | int | Fraction"


class Declaration(NamedTuple):
    """What a symbol stands for. Symbols that differ in any field are different symbols."""

    name: str  # LaTeX
    shape: Shape
    domain: Domain = Domain.REAL
    random: bool = False
    arity: int = 0  # the indices of a family, which runs over all integers, or the arguments of a function
    smooth: bool = False  # an unspecified smooth function, whose arguments are any values


class _Draft:
    """A term's fields, while they can still be set."""

    __slots__ = (
        "__weakref__",
        "args",
        "data",
        "free",
        "is_integer",
        "is_random",
        "key",
        "op",
        "outline",
        "shape",
        "sort",
    )

    op: Op
    args: tuple[Term, ...]
    data: Any
    sort: Sort
    shape: Shape  # 1 x 1 for what is not a value
    free: frozenset[Term]  # free symbols, with the sizes in their shapes
    is_random: bool
    is_integer: bool
    key: int  # orders terms the same way in every run
    outline: int  # the same for terms that differ only in labels and in the names of bound variables

    def sealed(self) -> Term:
        self.__class__ = Term
        return cast(Term, self)


class Term(_Draft):
    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms are immutable")

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value; prove or evaluate it")

    def __reduce__(self) -> tuple[Any, ...]:
        return (number, (self.data,)) if self.op is Op.NUMBER else (_rebuild, (self.op.name, self.args, self.data))

    def __repr__(self) -> str:
        if self.op is Op.SYMBOL:
            return self.name
        if self.op is Op.NUMBER:
            return str(self.data)
        parts = [*map(repr, self.args), *([] if self.data is None else [repr(self.data)])]
        return f"{self.op.label}({', '.join(parts)})"

    @property
    def name(self) -> str:
        return str(self.data.name)

    @property
    def is_scalar(self) -> bool:
        return self.sort is Sort.VALUE and self.shape == SCALAR

    @property
    def T(self) -> Term:
        return make(Op.TRANSPOSE, self)

    def _extend(self, op: Op, other: Operand) -> Term:
        return make(op, *(self.args if self.op is op else (self,)), other)

    def __add__(self, other: Operand) -> Term:
        return self._extend(Op.ADD, other)

    def __radd__(self, other: Operand) -> Term:
        return make(Op.ADD, other, self)

    def __sub__(self, other: Operand) -> Term:
        return self + make(Op.NEG, other)

    def __rsub__(self, other: Operand) -> Term:
        return make(Op.ADD, other, -self)

    def __neg__(self) -> Term:
        return make(Op.NEG, self)

    def __mul__(self, other: Operand) -> Term:
        return self._extend(Op.MUL, other)

    __matmul__ = __mul__

    def __rmul__(self, other: Operand) -> Term:
        return make(Op.MUL, other, self)

    def __truediv__(self, other: Operand) -> Term:
        return make(Op.DIV, self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return make(Op.DIV, other, self)

    def __pow__(self, other: Operand) -> Term:
        return make(Op.POW, self, other)

    def __rpow__(self, other: Operand) -> Term:
        return make(Op.POW, other, self)

    def __abs__(self) -> Term:
        return make(Op.ABS, self)

    def __lt__(self, other: Operand) -> Term:
        return make(Op.LT, self, other)

    def __le__(self, other: Operand) -> Term:
        return make(Op.LE, self, other)

    def __gt__(self, other: Operand) -> Term:
        return make(Op.GT, self, other)

    def __ge__(self, other: Operand) -> Term:
        return make(Op.GE, self, other)

    def __and__(self, other: Term) -> Term:
        return self._extend(Op.AND, other)

    def __or__(self, other: Term) -> Term:
        return self._extend(Op.OR, other)

    def __invert__(self) -> Term:
        return make(Op.NOT, self)

    def __call__(self, *arguments: Operand) -> Term:
        return make(Op.APPLY, self, *arguments)

    def __getitem__(self, index: Operand | tuple[Operand, ...]) -> Term:
        """A member of a family, or an entry of a column or a matrix."""
        indices = index if isinstance(index, tuple) else (index,)
        if self.sort is Sort.FAMILY:
            return self(*indices)
        if len(indices) == 1 and self.shape[1] is ONE:
            indices = (*indices, ONE)
        return make(Op.ENTRY, self, *indices)

    def __iter__(self) -> NoReturn:
        raise TypeError("a term is not iterable; see .args and subterms()")


_shared: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_interning = threading.Lock()  # two threads must not each make the same term
_recent: deque[Term] = deque(maxlen=40_000)  # kept alive, since a search builds the same terms again and again
_OP_KEYS = {op: zlib.crc32(op.label.encode()) for op in Op}
_RESULTS = {"": Sort.VALUE, "p": Sort.PROPOSITION, "l": Sort.LAW, "k": Sort.INFORMATION}
_SYMBOL_SORTS = {Domain.EVENT: Sort.PROPOSITION, Domain.DENSITY: Sort.DENSITY}
_NOTHING: frozenset[Term] = frozenset()


def _leaf(op: Op, data: Any, sort: Sort, key: int) -> _Draft:
    leaf = _Draft()
    leaf.op, leaf.args, leaf.data, leaf.sort, leaf.key, leaf.outline = op, (), data, sort, key, key
    return leaf


def _interned(identity: tuple[Any, ...], draft: _Draft) -> Term:
    with _interning:
        return _shared.setdefault(identity, draft.sealed())


def _rebuild(name: str, args: tuple[Term, ...], data: Any) -> Term:
    return declare(data) if name == "SYMBOL" else make(Op[name], *args, data=data)


def number(value: int | Fraction | str) -> Term:
    """An exact number: `number(3)`, `number("0.05")`. Floats are refused, because 0.1 is not one."""
    if isinstance(value, float):
        raise TermError(f"{value!r} is a float; write number({str(value)!r})")
    exact = value if isinstance(value, int | Fraction) else Fraction(value)
    identity = (Op.NUMBER, exact.numerator, exact.denominator)
    term = _shared.get(identity)
    if term is None:
        # The numerator is doubled because hash(-1) == hash(-2).
        leaf = _leaf(Op.NUMBER, Fraction(exact), Sort.VALUE, hash((exact.numerator * 2, exact.denominator)))
        leaf.free, leaf.is_random, leaf.is_integer = _NOTHING, False, exact.denominator == 1
        leaf.shape = cast(Shape, (leaf, leaf)) if exact == 1 else SCALAR
        term = _interned(identity, leaf)
    return term


ONE = number(1)
SCALAR: Shape = (ONE, ONE)
ZERO = number(0)


def as_term(operand: Operand) -> Term:
    return operand if isinstance(operand, Term) else number(operand)


def declare(declaration: Declaration) -> Term:
    """The symbol with this declaration."""
    name, shape, domain, random, arity, smooth = declaration
    shape = (dimension(shape[0]), dimension(shape[1]))
    declaration = declaration._replace(shape=shape)
    term = _shared.get((Op.SYMBOL, declaration))
    if term is not None:
        return term
    if domain is not Domain.REAL and shape != SCALAR:
        raise TermError(f"{name} is not real, so it cannot be a matrix")
    if (domain in (Domain.SIZE, Domain.DENSITY) and (random or arity)) or (domain is Domain.EVENT and arity):
        raise TermError(f"{name} must be a single {domain.value}")
    if smooth and (random or not arity or domain is not Domain.REAL):
        raise TermError(f"the function {name} must be real, take an argument and not be random")
    sort = Sort.FAMILY if arity else _SYMBOL_SORTS.get(domain, Sort.VALUE)
    key = hash((zlib.crc32(f"{name} {domain.value}".encode()), shape[0].key, shape[1].key, random, arity))
    leaf = _leaf(Op.SYMBOL, declaration, sort, key)
    leaf.shape, leaf.is_random, leaf.is_integer = shape, random, domain in (Domain.INTEGER, Domain.SIZE)
    leaf.free = shape[0].free | shape[1].free | {cast(Term, leaf)}
    return _interned((Op.SYMBOL, declaration), leaf)


def make(op: Op, *operands: Operand, data: Any = None) -> Term:
    """Apply an operator, or raise `TermError`. Nothing is simplified, except that sizes take one form."""
    args = tuple([operand if isinstance(operand, Term) else number(operand) for operand in operands])
    term = _shared.get((op, args, data))
    if term is not None:
        return term
    if "d" in op.letters and len(args) == len(op.letters):
        sized = tuple(dimension(arg) if letter == "d" else arg for letter, arg in zip(op.letters, args, strict=True))
        if sized != args:
            return make(op, *sized, data=data)
    draft = _Draft()
    draft.op, draft.args, draft.data = op, args, data
    draft.sort = Sort.INFINITY if op is Op.INFINITY else _RESULTS[op.result]
    draft.shape = shape_of(op, args, data, _combined_size)
    outer, bodies = (args[op.binds : op.first_body], args[op.first_body :]) if op.binds else (args, ())
    draft.free = _NOTHING.union(*[arg.free for arg in outer])
    if op.binds:
        variables = args[: op.binds]
        inside = _NOTHING.union(*[body.free for body in bodies]).difference(variables)
        draft.free = draft.free.union(inside, *[size.free for variable in variables for size in variable.shape])
    meant = args[:1] if op is Op.NAMED else args[op.binds :]
    if op in AVERAGING:
        meant = args[1:] if op is Op.MEAN_GIVEN else ()
    draft.is_random = True in [arg.is_random for arg in meant]
    draft.is_integer = is_integer(op, args)
    tag = _OP_KEYS[op], 0 if data is None else zlib.crc32(str(data).encode())
    draft.key = hash((*tag, *[arg.key for arg in args]))
    draft.outline = args[0].outline if op is Op.NAMED else hash((*tag, *[arg.outline for arg in outer]))
    term = _interned((op, args, data), draft)
    _recent.append(term)
    return term


def dimension(size: Operand) -> Term:
    """The one form of a size: a polynomial in size symbols with positive integer coefficients, so at least 1."""
    size = as_term(size)
    if size is ONE or (size.op is Op.SYMBOL and size.data.domain is Domain.SIZE):
        return size
    counts = {symbols: count for symbols, count in _size_polynomial(size).items() if count}
    if not counts or min(counts.values()) < 0:
        raise TermError(f"{size!r} may be less than 1, so it cannot be a size")
    parts = []
    for symbols in sorted(counts, key=lambda symbols: (-len(symbols), [symbol.name for symbol in symbols])):
        factors = symbols if symbols and counts[symbols] == 1 else (number(counts[symbols]), *symbols)
        parts.append(factors[0] if len(factors) == 1 else make(Op.MUL, *factors))
    return parts[0] if len(parts) == 1 else make(Op.ADD, *parts)


def _combined_size(op: Op, *sizes: Term) -> Term:
    return dimension(make(op, *sizes)) if sizes else ONE


def _size_polynomial(size: Term) -> dict[tuple[Term, ...], int]:
    if size.op is Op.NUMBER and size.is_integer:
        return {(): int(size.data)}
    if size.op is Op.SYMBOL and size.data.domain is Domain.SIZE:
        return {(size,): 1}
    if size.op is Op.NEG:
        return {symbols: -count for symbols, count in _size_polynomial(size.args[0]).items()}
    if size.op not in (Op.ADD, Op.MUL):
        raise TermError(f"{size!r} is not a size")
    result = _size_polynomial(size.args[0])
    for part in map(_size_polynomial, size.args[1:]):
        pairs = [*result.items(), *part.items()]
        if size.op is Op.MUL:
            pairs = [(left + right, a * b) for left, a in result.items() for right, b in part.items()]
        result = {}
        for symbols, count in pairs:
            ordered = tuple(sorted(symbols, key=lambda symbol: symbol.name))
            result[ordered] = result.get(ordered, 0) + count
    return result


def subterms(term: Term) -> Iterator[Term]:
    """Each distinct subterm once, outermost and leftmost first. Bound variables are among them."""
    seen, pending = set(), [term]
    while pending:
        current = pending.pop()
        if current not in seen:
            seen.add(current)
            yield current
            pending.extend(reversed(current.args))
