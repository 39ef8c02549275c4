r"""Operators that stand before their operand: `\sum`, `\int`, and those that are words. How far does each reach?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.latex.reading import functions, shapes
from derive.latex.reading import lexicon as lex
from derive.latex.reading.analysis import integrals, optima
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.factors import Factors
from derive.latex.reading.heads import BINDERS, bound_by, head, mentions
from derive.latex.reading.probability import information, laws, moments
from derive.latex.reading.ranges import over_range, scripts
from derive.latex.reading.symbols import has_value
from derive.latex.reading.tree import Kind, Node, combined
from derive.terms import PI, Op, Term, log, make, number, subterms
from derive.terms.term import ONE

_LOGARITHMS = ("log", "ln")


def ranged(run: Factors, op: Op, operator: Node) -> Term:
    inner = run.remaining(operator).factors[0]
    if (
        operator.kind is Kind.NAME
        and inner.core.text == operator.text
        and inner.kind is not Kind.NAME
        and (len(bound_by(inner)) > 1 or any(part.kind is Kind.RELATION and part.text != "=" for part in inner.walk()))
    ):
        return ranged(run, op, run.pending.pop())  # two signs over one pair of indices
    body = run.take(_range_reach(run.context, op, _variables(operator), run.remaining(operator)), operator)
    if (term := integrals.over_values(run.context, op, operator, body)) is not None:
        return term
    if op is Op.SUM and operator.kind is Kind.NAME and (squares := _sum_of_squares(run.context, body)) is not None:
        return squares
    return over_range(run.context, op, operator, body, lambda: run.context.value(body))


def _variables(operator: Node) -> set[str]:
    r"""The indices under a sign, or the `x_2` of `\sum_{x_2}`."""
    below = scripts(operator)[0]
    names = [] if below is None else [item.args[0] if item.kind is Kind.RELATION else item for item in below.items]
    return set(bound_by(operator)) or {name.latex for name in names if head(name) is not None}


def _range_reach(context: ReadingContext, op: Op, indices: set[str], rest: Node) -> int:
    """How many factors a sum or a product takes. Those without its index change a product, but not a sum."""
    factors, everything = rest.factors, len(rest.factors)
    starts = [place for place, factor in enumerate(factors) if place and factor.core.text in BINDERS]
    if not indices:
        return starts[0] - (factors[starts[0] - 1].kind is Kind.MARK) if starts else everything
    apart = next((k for k in starts if not indices & mentions(combined(Kind.PRODUCT, factors[k:]))), everything)
    needed = max((k + 1 for k in range(apart) if indices & mentions(factors[k])), default=0)
    if not needed:
        return everything
    if any(k < needed for k in starts):  # an inner operator decides for itself
        needed = apart - (apart < everything and factors[apart - 1].kind is Kind.MARK)
    stops = [k for k in range(needed, everything) if factors[k].kind is Kind.MARK or k in starts]
    if op is Op.SUM:
        return next((k for k in stops if factors[k].core.text in ("/", r"\sum")), everything)
    limit = next((k - (factors[k - 1].kind is Kind.MARK) for k in starts if k >= needed), everything)
    bracketed = needed == 1 and factors[0].kind is Kind.GROUP
    counts = list(
        dict.fromkeys([*([needed] if bracketed else []), *(k for k in stops[:1] if k < limit), limit, needed])
    )
    counts = [count for count in counts if count == limit or not _splits_a_call(factors, count)]
    if len(counts) == 1:
        return counts[0]
    sentences = [f"the product takes ${combined(Kind.PRODUCT, factors[:count]).latex}$" for count in counts]
    return counts[context.choose(About.GROUPING, ("product", rest), rest, *sentences)]


def _splits_a_call(factors: Sequence[Node], count: int) -> bool:
    return factors[count].core.is_a(Kind.GROUP, "()") and factors[count - 1].core.kind is Kind.NAME


def _sum_of_squares(context: ReadingContext, body: Node) -> Term | None:
    r"""`\sum (y - X\beta)^2`, where what is squared is a vector."""
    if body.kind is not Kind.SUP or body.args[1].text != "2" or any(part.kind is Kind.SUB for part in body.walk()):
        return None
    term = context.value(body.args[0])
    return make(Op.NORM, term) ** 2 if term.shape[1] is ONE and not term.is_scalar else None


def worded(run: Factors, word: str, operator: Node) -> Term:
    context = run.context
    below, above = scripts(operator)
    if word in ("min", "max", "sup", "inf", "argmin", "argmax") and (below is not None or word.startswith("arg")):
        return _extreme(run, word, operator)
    if below is not None and word not in (*_LOGARITHMS, *functions.MOMENTS, "P"):
        raise ReadError(f"a subscript on {word} is not read", operator.span)
    term, scripted = _argument(run, word, operator)
    if word in _LOGARITHMS and (base := _base(context, word, below, term, operator)) is not None:
        term = term / log(base)
    if above is not None and above.latex == "-1":
        term = _inverse(context, word, term, operator)
    elif above is not None:
        term = context.with_scripts(replace(operator, args=(operator.core, above)), term)
    return context.with_scripts(scripted, term)


def _inverse(context: ReadingContext, word: str, term: Term, operator: Node) -> Term:
    r"""`\tan^{-1} x` is a function's inverse, and `\mathrm{Var}^{-1}(x)` that of a value."""
    if word in ("Var", "Cov", "det", "diag"):
        return make(Op.INVERSE, shapes.square(context, term, operator, "what is inverted"))
    if word not in ("sin", "cos", "tan", "tanh", "logit") or not term.is_scalar:
        raise ReadError("the inverse of a function is not read", operator.span)
    return functions.scalar_function("sigmoid" if word == "logit" else "arc" + word, term.args[-1])


def _base(context: ReadingContext, word: str, below: Node | None, logarithm: Term, node: Node) -> Term | None:
    """The base of a logarithm, unless it is e. Worked numbers are often in bits or in tens without saying so."""
    if below is not None:
        natural = below.is_a(Kind.NAME, "e", lex.EULER)
        return None if natural else shapes.scalar(context, context.value(below), below, "the base of a logarithm")
    base = context.scope.log_base if word == "log" else None
    if word == "log" and base is None and not logarithm.free and PI not in subterms(logarithm):
        options = "", "logarithms are to base 2", "logarithms are to base 10"
        base = (None, 2, 10)[context.choose(About.CONVENTION, "base", node, *options, doubtful=True)]
    return None if base is None else number(base)


def _argument(run: Factors, word: str, operator: Node) -> tuple[Term, Node]:
    """The operator's value, and the node whose scripts are still to be put on it."""
    context, rest = run.context, run.remaining(operator)
    first = rest.factors[0]
    bracket = first.core
    if bracket.is_a(Kind.GROUP, "()", "[]", "{}", ""):
        if count := _reaches_further(run, word, rest):
            return _applied(context, word, run.take(count, operator), operator, operator), operator.core
        inside = bracket.args[0]
        run.pending.pop()
        return _applied(context, word, inside, operator, combined(Kind.PRODUCT, [operator, bracket])), first
    count = _unbracketed_reach(run, word, rest)
    return _applied(context, word, run.take(count, operator), operator, operator), operator.core


def _applied(context: ReadingContext, word: str, inside: Node, operator: Node, node: Node) -> Term:
    below = scripts(operator)[0]
    if word == "E" and (term := information.mean(context, below, inside, node)) is not None:
        return term
    if below is not None and word not in _LOGARITHMS:
        # A definition's parameter at its own name is no bound variable.
        bound = {key for key, term in context.locals.items() if not context.expanding or repr(term) != key}
        if not mentions(below).isdisjoint(bound):
            raise ReadError("a distribution that changes with a bound variable is not read", node.span)
        moments.same_law(context, below, operator)
        if below.is_a(Kind.RELATION, r"\sim") and laws.is_law(below.args[1]):
            context.conditions.setdefault(context.proposition(below))
        else:
            context.guess(
                About.CONVENTION, f"the subscript of ${operator.latex}$ only names the distribution", operator
            )
    return functions.applied(context, word, inside, node)


def _reaches_further(run: Factors, word: str, rest: Node) -> int:
    r"""How many factors the operator takes, where that is more than its bracket: `E(X - \mu)^2`, `\log(1 - p)^n`."""
    first, *others = rest.factors
    bracket = first.core
    inside, word = bracket.args[0], "log" if word in _LOGARITHMS else word
    if bracket.text != "()" or inside.kind in (Kind.LIST, Kind.GIVEN) or word not in ("E", "log", "tr"):
        return 0
    paired = bool(others) and others[0].core.is_a(Kind.GROUP, "()") and others[0].core.args[0].kind is Kind.SUM
    paired = paired and inside.kind is Kind.SUM
    paired = paired or (word == "log" and bool(others) and others[0].core.is_a(Kind.GROUP, "()"))
    if first.kind is not Kind.SUP and not paired:
        return 0
    count = 2 if paired else 1
    if word == "tr":
        inner = paired or first.args[1].kind is not Kind.NUMBER
    elif word == "log":
        inner = not paired and inside.kind in (Kind.SUM, Kind.PRODUCT, Kind.FRACTION)
    else:
        inner = inside.kind is Kind.SUM
    if (
        word == "E"
        and not paired
        and first.args[1].kind is not Kind.NUMBER
        and first.args[1].text in ("T", r"\top", "'")
    ):
        return 0  # the same either way
    options = [f"{word} takes only its bracket", f"{word} takes what follows its bracket too"]
    topic = ("reach", word, rest.factors[:count])
    return count if run.context.choose(About.GROUPING, topic, first, *options[:: -1 if inner else 1]) != inner else 0


def _unbracketed_reach(run: Factors, word: str, rest: Node) -> int:
    r"""How many factors `\log` takes without a bracket: those up to the next operator."""
    context, factors = run.context, rest.factors
    ends: list[int] = []
    for place, factor in enumerate(factors):
        following = factors[place + 1] if place + 1 < len(factors) else None
        operator = factor.core.text in lex.PREFIXES or bool(functions.operator_word(context, factor, following))
        if factor.core.kind in (Kind.MARK, Kind.DOTS) or (ends and operator):
            break
        if factor.core.text in lex.PREFIXES:
            return len(factors)
        bracketed = following is not None and following.core.is_a(Kind.GROUP, "()") and head(factor) is not None
        if not operator and not (bracketed and not has_value(context, factor.latex)):
            ends.append(place + 1)
    if not ends:
        raise ReadError(f"{word} has nothing to act on", rest.span)
    after = factors[ends[-1] : ends[-1] + 2]
    options = (
        [ends[-1], ends[0]] if len(ends) > 1 and not (len(ends) == 2 and factors[0].kind is Kind.NUMBER) else ends[-1:]
    )
    if len(after) == 2 and after[0].is_a(Kind.MARK, "/") and after[1].core.kind in (Kind.NAME, Kind.NUMBER):
        options += [] if lex.is_operator(after[1].core.text) else [ends[-1] + 2]
    if len(options) == 1:
        return options[0]
    sentences = [f"{word} takes ${combined(Kind.PRODUCT, factors[:count]).latex}$" for count in options]
    return options[context.choose(About.GROUPING, ("reach", word, rest), rest, *sentences)]


def _extreme(run: Factors, word: str, operator: Node) -> Term:
    context, letters = run.context, bound_by(operator)
    body = run.take(len(run.pending), operator)
    indices = {key for part in body.walk() if part.kind is Kind.SUB for key in mentions(part.args[1])}
    counted = all(name.rstrip("'") in "ijkl" or (name == "t" and name in indices) for name in letters)
    if word.startswith("arg") or not letters or not counted:
        return optima.extreme(context, word, operator, body)
    if body.is_a(Kind.GROUP, "{}"):
        body = body.args[0]
    if word in ("max", "sup"):
        return over_range(context, Op.LARGEST, operator, body, lambda: context.value(body))
    return -over_range(context, Op.LARGEST, operator, body, lambda: -context.value(body))
