"""Make shapes fit: settle provisional sizes, correct guesses, and tell a clash of declared shapes from the rest."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NoReturn

from derive.latex.reading.context import About, ReadingContext, Restart
from derive.latex.reading.errors import Misfit, ReadError, ShapeClash
from derive.latex.reading.heads import is_capital
from derive.latex.reading.scope import NO_HINT, Form, Signature
from derive.latex.reading.tree import Node
from derive.terms import Op, Sort, Term, TermError, block, make, ones, size, substitute, unnamed, zeros
from derive.terms.term import ONE, SCALAR, ZERO, Shape, dimension
from derive.terms.typing import describe

PROVISIONAL = "?"


def open_size(context: ReadingContext, owner: Hashable, *, firm: bool = False) -> Term:
    """A size that use will settle. A firm one cannot turn out to be 1."""
    unknown = _provisional(owner)
    if firm:
        context.learnt.firm.add(unknown)
    return context.learnt.sizes.get(unknown, unknown)


@lru_cache(maxsize=4096)
def _provisional(owner: Hashable) -> Term:
    return size(f"{PROVISIONAL}{owner}")


def is_open(term: Term) -> bool:
    return term.op is Op.SYMBOL and term.name.startswith(PROVISIONAL)


def can_settle(context: ReadingContext, first: Term, second: Term) -> bool:
    return first is second or any(
        is_open(one) and one not in other.free and not (other is ONE and one in context.learnt.firm)
        for one, other in ((first, second), (second, first))
    )


def settle(context: ReadingContext, *pairs: tuple[Term, Term], go_on: bool = False) -> bool:
    """Whether the sizes in each pair are equal. If they can be made so, the pass starts again.

    With `go_on` it may carry on instead, to learn more first. The caller must then take the `current` terms.
    """
    if context.stale:
        pairs = tuple((current(context, first), current(context, second)) for first, second in pairs)
    if not all(can_settle(context, *pair) for pair in pairs):
        return False
    learnt = context.learnt
    for place, (first, second) in enumerate(pairs):
        if first is second:
            continue
        unknown, value = (second, first) if is_open(second) and second not in first.free else (first, second)
        for old, new in learnt.sizes.items():
            if unknown in new.free:
                learnt.sizes[old] = value if new is unknown else dimension(substitute(new, {unknown: value}))
        learnt.sizes[unknown] = value
        if unknown in learnt.firm and is_open(value):
            learnt.firm.add(value)
        if not go_on or value is ONE:
            raise Restart
        context.stale = True
        context.current.clear()
        return settle(context, *pairs[place + 1 :], go_on=True)
    return True


def current(context: ReadingContext, term: Term) -> Term:
    """The term with the sizes settled so far. A pass in which it differs only learns, and is then redone."""
    sizes = context.learnt.sizes
    if not context.stale or term.free.isdisjoint(sizes):
        return term
    if term not in context.current:
        context.current[term] = substitute(term, {old: sizes[old] for old in term.free if old in sizes})
    return context.current[term]


def clash(
    context: ReadingContext, cause: str, node: Node, *terms: Term, certain: bool = True, added: bool = False
) -> NoReturn:
    for term in map(unnamed, terms):
        for part in term.args if term.op is Op.BLOCK else ():
            if part.op is Op.SYMBOL and len(terms) > 1 and not any(other.is_scalar for other in terms):
                promote(context, part)
    symbols = set().union(*map(_shape_givers, terms))
    # A guessed size on one side only might be another name for one on the other.
    sides = [term.shape[0].free | term.shape[1].free for term in terms if not term.is_scalar]
    sizes = frozenset().union(*sides) - (sides[0].intersection(*sides) if sides[1:] else frozenset())
    hinted = {symbol for sign, symbol in context.made.items() if context.scope.hints.get(sign.key, NO_HINT).form}
    guessed = sorted(
        symbol.name
        for symbol in (symbols | sizes) - hinted
        if symbol in context.shape_guessed or symbol.name in context.scope.guessed
    )
    names = ", ".join(f"${name}$" for name in guessed if not name.startswith(PROVISIONAL))
    kind = ShapeClash if certain and not guessed and not context.is_entrywise else Misfit
    error = kind(cause, node.span, f"declare the shape of {names}" if names else "")
    error.broadcasts = added
    raise error


def _shape_givers(term: Term) -> set[Term]:
    """The symbols on whose shapes this term's shape rests. A matrix that is written out shows its own."""
    found, seen, pending = set(), set(), [term]
    while pending:
        part = pending.pop()
        if part not in seen and part.op is not Op.TABLE:
            seen.add(part)
            found |= {part} if part.op is Op.SYMBOL and not part.is_integer else set()
            written = part.op is Op.BLOCK and any(arg.op is Op.TABLE for arg in part.args)
            pending += () if written else part.args[:1] if part.op is Op.NAMED else part.args
    return found


def shown(shape: Shape) -> str:
    if shape == SCALAR:
        return "a scalar"
    if not any(is_open(symbol) for side in shape for symbol in side.free):
        return describe(shape)
    return "a column" if shape[1] is ONE else "a row" if shape[0] is ONE else "a matrix"


def guessed_scalar(context: ReadingContext, term: Term) -> Signature | None:
    """The symbol, only guessed to be a scalar, whose shape this term would take."""
    if term.op is Op.SYMBOL:
        signature = context.signature_of(term) if term in context.shape_guessed and not term.is_integer else None
        return signature if term.shape == SCALAR and signature not in context.learnt.forms else None
    if term.op is Op.MUL and not all(factor.is_scalar for factor in term.args):
        return None
    parts: Sequence[Term] = ()
    if term.op in (Op.APPLY, Op.NAMED, Op.NEG, Op.DIV, Op.EXPECTATION, Op.VARIANCE):
        parts = term.args[:1]
    elif term.op in (Op.ADD, Op.MUL, Op.SUM):
        parts = term.args if term.op is Op.ADD else term.args[-1:]
    return next(filter(None, (guessed_scalar(context, part) for part in parts)), None)


def promote(context: ReadingContext, term: Term, form: Form | None = None, *, transposed: bool = False) -> None:
    """If a symbol was only guessed to be a scalar, start again with it as a vector or a matrix."""
    signature = guessed_scalar(context, term)
    if signature is not None and not context.plan.get("scalars"):
        context.learnt.forms[signature] = form or (Form.MATRIX if is_capital(signature.key) else Form.VECTOR)
        if transposed:
            context.learnt.transposed.add(signature)
        raise Restart


def scalar(context: ReadingContext, term: Term, node: Node, role: str) -> Term:
    if term.sort is not Sort.VALUE:
        raise ReadError(f"{role} must be a number", node.span)
    if not settle(context, (term.shape[0], ONE), (term.shape[1], ONE)):
        clash(context, f"{role} must be a scalar, and is {shown(term.shape)}", node, term, certain=False)
    return term


def square(context: ReadingContext, term: Term, node: Node, role: str, *, certain: bool = True) -> Term:
    if term.shape[0] is not term.shape[1]:
        _line_up(context, _cut(term, 0), _cut(term, 1))
    if not settle(context, term.shape):
        clash(context, f"{role} must be square, and is {shown(term.shape)}", node, term, certain=certain)
    if term.shape[0] is not term.shape[1]:
        raise Restart
    return term


def column(context: ReadingContext, term: Term, node: Node, role: str) -> Term:
    if not settle(context, (term.shape[1], ONE)):
        clash(context, f"{role} must be a column, and is {shown(term.shape)}", node, term, certain=False)
    return term


def is_zero(term: Term) -> bool:
    return term is ZERO or (term.op is Op.NAMED and term.args[0] is ZERO)


def same(context: ReadingContext, terms: Sequence[Term], node: Node, verb: str) -> list[Term]:
    """The terms with one shape. A plain 0 takes the shape of the others."""
    for term in terms:
        if term.sort is not Sort.VALUE:
            raise ReadError(f"cannot {verb} an infinity or a statement", node.span)
    terms = [current(context, term) for term in terms]
    model = next((term for term in terms if not term.is_scalar), terms[0])
    for term in (term for term in terms if term.shape != model.shape and not term.is_scalar):
        for axis in (0, 1):
            _line_up(context, _cut(term, axis), _cut(model, axis))
        if Op.BLOCK not in (unnamed(term).op, unnamed(model).op):
            settle(context, *zip(model.shape, term.shape, strict=True), go_on=True)
    if context.stale:
        model, *terms = (current(context, term) for term in (model, *terms))
    fitted = []
    for term in terms:
        if term.shape == model.shape:
            fitted.append(term)
        elif is_zero(term):
            fitted.append(zeros(*model.shape))
        else:
            fitted.append(_fitted(context, term, model, node, verb, first=term is terms[0]))
    return fitted


def _fitted(context: ReadingContext, term: Term, model: Term, node: Node, verb: str, *, first: bool) -> Term:
    rows, columns = model.shape
    for one, other in ((term, model), (model, term)):
        if unnamed(one).op is Op.BLOCK and other.shape[0] is other.shape[1] and not other.is_scalar:
            square(context, one, node, "this block matrix", certain=False)
    pairs = list(zip(model.shape, term.shape, strict=True))
    if term.op is Op.VARIANCE and term.is_scalar and rows is columns:
        promote(context, term, Form.VECTOR)
    capital = term.op is Op.SYMBOL and is_capital(term.name)
    if term.is_scalar and (columns is ONE or capital or not all(can_settle(context, *pair) for pair in pairs)):
        promote(context, term, Form.VECTOR if columns is ONE else Form.ROW if rows is ONE else Form.MATRIX)
    for one, other in ((term, model), (model, term)):
        product = one.args[0] if one.op is Op.NEG else one
        if product.op is Op.MUL and other.shape[1] is ONE and not can_settle(context, one.shape[1], ONE):
            promote(context, product.args[-1], Form.VECTOR)  # the γ of Xβ + Zγ
    settle(context, *pairs)
    if term.is_scalar and verb == "add" and ONE in model.shape:
        context.guess(About.CONVENTION, "a scalar added to a vector is added to each entry", node)
        return make(Op.MUL, term, ones(rows, columns))
    shapes = [shown(part.shape) for part in ((term, model) if first else (model, term))]
    habit = term.is_scalar and verb == "add"
    clash(
        context, f"cannot {verb} {shapes[0]} and {shapes[1]}", node, term, model, certain=not habit, added=verb == "add"
    )


def add(context: ReadingContext, terms: Sequence[Term], node: Node) -> Term:
    return terms[0] if len(terms) == 1 else make(Op.ADD, *same(context, terms, node, "add"))


def multiply(context: ReadingContext, factors: Sequence[Term], node: Node) -> Term:
    r"""The product. A scalar such as `x^\top y` may stand anywhere in it."""
    if len(factors) == 1:
        return factors[0]
    factors = [current(context, factor) for factor in factors]
    done: list[Term] = []
    shape, place = SCALAR, 0
    while place < len(factors):
        factor = factors[place]
        place += 1
        if factor.sort is not Sort.VALUE:
            raise ReadError("an infinity cannot be a factor", node.span)
        if shape != SCALAR and not factor.is_scalar and shape[1] is not factor.shape[0]:
            _line_up(context, _cut(done[-1], 1), _cut(factor, 0))
            ends = [k for k in range(place, len(factors)) if factors[k].shape[1] is ONE and not factors[k].is_scalar]
            if factor.shape[0] is ONE and ends:
                factor, place = multiply(context, factors[place - 1 : ends[0] + 1], node), ends[0] + 1
            elif not settle(context, (shape[1], factor.shape[0]), go_on=True):
                _try_as_row(context, done[-1], factor)
                clash(context, f"cannot multiply {shown(shape)} by {shown(factor.shape)}", node, *done, factor)
            if context.stale:
                done, factors = ([current(context, part) for part in parts] for parts in (done, factors))
                factor, shape = current(context, factor), (current(context, shape[0]), current(context, shape[1]))
        if not factor.is_scalar:
            shape = factor.shape if shape == SCALAR else (shape[0], factor.shape[1])
        done.append(factor)
    return make(Op.MUL, *done)


def _try_as_row(context: ReadingContext, left: Term, right: Term) -> None:
    r"""In `\mathbf{x} \mathbf{W}`, an undeclared vector can only be a row."""
    symbol = left.args[0] if left.op is Op.APPLY else left
    signature = context.signature_of(symbol) if symbol in context.shape_guessed else None
    is_open_to_it = (
        signature is not None and signature not in context.learnt.forms and not context.scope.knows(signature.key)
    )
    if signature is not None and is_open_to_it and left.shape[1] is ONE and ONE not in right.shape:
        context.learnt.forms[signature] = Form.ROW
        context.restart_afresh()


_Cut = list[tuple[Term, int]]  # the blocks along one side of a matrix, each with its own axis along that side


def _cut(term: Term, axis: int) -> _Cut:
    """How the rows or the columns are parted, if a matrix of blocks shows it."""
    if term.op is Op.BLOCK:
        return [(part, axis) for part in (term.args[: term.data] if axis else term.args[:: term.data])]
    if term.op in (Op.TRANSPOSE, Op.INVERSE):
        return _cut(term.args[0], 1 - axis)
    if term.op in (Op.VARIANCE, Op.COVARIANCE):
        return _cut(term.args[-axis], 0)
    if term.op is Op.MUL and (wholes := [factor for factor in term.args if not factor.is_scalar]):
        return _cut(wholes[-axis], axis)
    parts = term.args if term.op is Op.ADD else term.args[: term.op in (Op.NAMED, Op.NEG, Op.DIV, Op.EXPECTATION)]
    return next(filter(None, (_cut(part, axis) for part in parts)), [])


def _line_up(context: ReadingContext, first: _Cut, second: _Cut) -> None:
    """Two sides that meet, and are parted into as many blocks, are parted alike."""
    for pair in zip(first, second, strict=True) if len(first) == len(second) > 1 else ():
        for (one, axis), (other, across) in (pair, pair[::-1]):
            if one.is_scalar and other.shape[across] is not ONE:
                promote(context, one, Form.ROW if axis else None)
        settle(context, (pair[0][0].shape[pair[0][1]], pair[1][0].shape[pair[1][1]]), go_on=True)


def blocks(context: ReadingContext, rows: list[list[Term]], node: Node) -> Term:
    """The matrix of these blocks. A plain 0 takes the shape of its place."""
    if len({len(row) for row in rows}) != 1:
        raise ReadError("the rows of this matrix have different lengths", node.span)
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    _like_their_kin(context, [part for row in rows for part in row])
    heights = [next((part.shape[0] for part in row if not is_zero(part)), ONE) for row in rows]
    widths = [next((part.shape[1] for part in line if not is_zero(part)), ONE) for line in zip(*rows, strict=True)]
    for height, row in zip(heights, rows, strict=True):
        for place, (width, part) in enumerate(zip(widths, row, strict=True)):
            if is_zero(part):
                row[place] = zeros(height, width)
                continue
            if part.is_scalar and (height, width) != SCALAR and not (is_open(height) or is_open(width)):
                promote(context, part, Form.VECTOR if width is ONE else Form.MATRIX)
            if not settle(context, (height, part.shape[0]), (width, part.shape[1]), go_on=True):
                cause = f"a block is {shown(part.shape)} where its neighbours need {shown((height, width))}"
                clash(context, cause, node, part, certain=False)
    return block([[current(context, part) for part in row] for row in rows])


def _like_their_kin(context: ReadingContext, parts: list[Term]) -> None:
    """Where the block `x_2` is a vector, so is the block `x_1`."""
    symbols = [part for part in parts if part.op is Op.SYMBOL]
    wholes = {part.name.partition("_")[0] for part in symbols if part.shape[1] is ONE and not part.is_scalar}
    for part in symbols:
        if part.is_scalar and part.name.partition("_")[0] in wholes and not part.name.endswith("_{0}"):
            promote(context, part, Form.VECTOR)


def as_size(term: Term) -> Term | None:
    try:
        return dimension(term)
    except TermError:
        return None
