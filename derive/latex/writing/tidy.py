"""A judgement without the debris that instantiating a general theorem leaves behind.

    1 r^k + 0        r^k
    -1 (1 - r)^1     -(1 - r)
    not (a <= b)     a > b

Every change keeps the value. It is for the catalog: a formula that a user typed is shown as it was typed.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from derive.latex.writing.propositions import printed_parts
from derive.results import Counterexample, Judgement
from derive.terms import ONE, ZERO, Claim, Op, Term, make, number, rebuild, subterms

_DENIED = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.LT: Op.GE, Op.LE: Op.GT, Op.GT: Op.LE, Op.GE: Op.LT}
_BEYOND_SECOND_ORDER = (Op.EXPECTATION, Op.PROBABILITY, Op.INDEPENDENT, Op.DISTRIBUTED, Op.SAME_LAW, Op.ALMOST_SURELY)


def tidied(judgement: Judgement) -> Judgement:
    claim = judgement.claim
    if claim is None:
        return judgement
    return replace(
        judgement,
        claim=Claim(tidy(claim.conclusion), tuple(map(tidy, claim.hypotheses))),
        assumptions=tuple(map(tidy, judgement.assumptions)),
        steps=tuple(replace(step, statement=tidy(step.statement)) for step in judgement.steps),
        counterexample=judgement.counterexample and _essentials(judgement.counterexample, claim),
    )


def _essentials(example: Counterexample, claim: Claim) -> Counterexample:
    """Without the random quantities that were built only to have the law or the moments that are assumed."""
    assumed = [part for whole in claim.hypotheses for part in printed_parts(whole)]
    random = {symbol for symbol, _ in example.values if symbol.is_random}
    with_law = {part.args[0] for part in assumed if part.op is Op.DISTRIBUTED}
    with_moments = {part.args[0].args[0] for part in assumed if part.op is Op.EQ and part.args[0].op is Op.VARIANCE}
    is_filtered_noise = any(part.op is Op.WHITE_NOISE for part in assumed)
    is_second_order = not any(part.op in _BEYOND_SECOND_ORDER for part in subterms(claim.conclusion))
    is_settled = len(random) == 1 and random <= with_law
    is_settled = is_settled or (
        is_second_order and (is_filtered_noise or (len(random) == 1 and random <= with_moments))
    )
    values = tuple(
        (symbol, value)
        for symbol, value in example.values
        if not (is_settled and symbol in random) and not value.text.startswith("any ")
    )
    describes_chance = any(symbol in random and not value.text.startswith("any ") for symbol, value in example.values)
    note = "" if is_settled and describes_chance else example.note
    return replace(example, values=values, broken=None if example.broken is None else tidy(example.broken), note=note)


@lru_cache(maxsize=8192)
def tidy(term: Term) -> Term:
    if not term.args:
        return term
    args = [tidy(arg) for arg in term.args]
    if term.op in _DENIED and args[0] is args[1] and not any(arg.op is Op.NAMED for arg in term.args):
        return term  # the tidying is the very thing that it states
    match term.op:
        case Op.MUL:
            return _product(args)
        case Op.ADD:
            kept = [arg for arg in args if arg is not ZERO and arg is not -ZERO] or [ZERO]
            return make(Op.ADD, *kept) if kept[1:] else kept[0]
        case Op.POW | Op.DIV if args[1] is ONE:
            return args[0]
        case Op.DIV if args[0].op is Op.SUM and args[1].op is Op.SYMBOL and args[1].is_integer:
            return make(Op.MUL, 1 / args[1], args[0])
        case Op.NOT if args[0].op in _DENIED:
            return make(_DENIED[args[0].op], *args[0].args)
        case Op.NOT if args[0].op is Op.FORALL and args[0].args[1].op is Op.IMPLIES:
            variable, (condition, result) = args[0].args[0], args[0].args[1].args
            if result.op in _DENIED and not result.is_random:
                return make(Op.EXISTS, variable, condition & tidy(~result))
    return rebuild(term, args)


def _product(factors: list[Term]) -> Term:
    factors = [factor for factor in factors if factor is not ONE] or [ONE]
    first, *rest = factors
    if not rest:
        return first
    if first is number(-1) or first is -ONE:
        return -_product(rest)
    if first.op is Op.NUMBER and not rest[1:] and rest[0].op is Op.MUL and rest[0].args[0].op is not Op.NUMBER:
        return make(Op.MUL, first, *rest[0].args)
    return make(Op.MUL, *factors)
