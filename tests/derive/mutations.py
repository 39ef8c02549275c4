"""Small slips, made on purpose: a sign, a factor, a transpose, an order, an index, a relation or a lost hypothesis."""

from derive.terms import Claim, Op, Sort, TermError, make, number, rebuild

_RELATIONS = {Op.LT: Op.GT, Op.GT: Op.LT, Op.LE: Op.LT, Op.GE: Op.GT, Op.NE: Op.EQ, Op.IMPLIES: Op.IFF}
_LOOKALIKES = {
    Op.SEMIDEFINITE: Op.DEFINITE,
    Op.MINIMISES: Op.ONLY_MINIMISER,
    Op.TRACE: Op.DET,
    Op.EXPECTATION: Op.VARIANCE,
    Op.EXP: Op.LOG,
    Op.SIN: Op.COS,
    Op.MIN: Op.MAX,
}
_DROPPED = (Op.NEG, Op.TRANSPOSE, Op.INVERSE, Op.ABS, Op.SQRT, Op.EXPECTATION, Op.NOT)


def _slips_at(term):
    op, args = term.op, term.args
    if op in _DROPPED:
        yield lambda: args[0]
    if op in _RELATIONS or op in _LOOKALIKES:
        yield lambda: make({**_RELATIONS, **_LOOKALIKES}[op], *args)
    if op in (Op.MUL, Op.DIV, Op.COVARIANCE, Op.IMPLIES):
        yield lambda: make(op, *args[::-1])
    if op in (Op.ADD, Op.MUL, Op.AND) and len(args) > 1:
        yield lambda: make(op, *args[1:]) if len(args) > 2 else args[1]
    if term.sort is not Sort.VALUE:
        return
    if term.is_integer:
        yield lambda: number(term.data + 1) if op is Op.NUMBER else make(Op.ADD, term, 1)
        yield lambda: number(term.data - 1) if op is Op.NUMBER else make(Op.ADD, term, -1)
    elif not term.is_scalar:
        yield lambda: term.T
    yield lambda: -term
    yield lambda: 2 * term


def _places(term, path=()):
    yield path, term
    meant = term.args[:1] if term.op is Op.NAMED else term.args
    for place, arg in list(enumerate(meant))[term.op.binds :]:
        yield from _places(arg, (*path, place))


def _with(term, path, new):
    if not path:
        return new
    args = list(term.args)
    args[path[0]] = _with(args[path[0]], path[1:], new)
    return rebuild(term, args)


def mutated(term, rng):
    """The term with one slip that is still well typed, or as it is if thirty tries make none."""
    places = [place for place, _ in zip(_places(term), range(3000), strict=False)]
    for _ in range(30):
        path, part = rng.choice(places)
        slips = list(_slips_at(part))
        try:
            result = _with(term, path, rng.choice(slips)()) if slips else term
        except TermError:
            continue
        if result is not term and result.sort is term.sort:
            return result
    return term


def mutated_claim(claim, rng):
    hypotheses = list(claim.hypotheses)
    if hypotheses and rng.random() < 0.3:
        hypotheses.pop(rng.randrange(len(hypotheses)))
        return Claim(claim.conclusion, tuple(hypotheses))
    return Claim(mutated(claim.conclusion, rng), claim.hypotheses)
