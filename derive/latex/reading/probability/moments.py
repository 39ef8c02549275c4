r"""Moments and probabilities, plain or given something.

    E[Y \mid X]      \operatorname{Var}(Y \mid X = x)      P(Y > 0 \mid X)      E[x_{t+1} \mid x_t, x_{t-1}, \dots]

Where everything is conditional on the same undeclared quantity, as on the `X` of a regression, that is read as a
constant, which says the same and is far easier to decide.
"""

from __future__ import annotations

from derive.latex.reading import matrices, shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.ellipsis import combination, linear, written
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import head, is_capital, letter_of, mentions
from derive.latex.reading.probability.density_calls import is_event, listed, variable_of
from derive.latex.reading.scope import NO_HINT
from derive.latex.reading.symbols import constant, randomised, whole_number
from derive.latex.reading.tree import Kind, Node
from derive.latex.reading.usage import is_transposed
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    Op,
    Sort,
    Term,
    all_of,
    cov_given,
    history,
    integer,
    make,
    mean_given,
    named,
    probability_given,
    scalar,
    sqrt,
    var_given,
)


def probability(context: ReadingContext, inside: Node) -> Term:
    subject, condition = inside.args if inside.is_a(Kind.GIVEN, "") else (inside, None)
    event = context.proposition(subject)
    randomised(context, inside, event)
    if condition is not None and all(_is_event(context, item) for item in listed(condition)):
        _stop_holding_fixed(context)
        if observed := _observations(context, condition):
            return probability_given(event, *observed)
        other = context.proposition(condition)
        randomised(context, inside, other)
        return make(Op.CONDITIONAL, event, other)
    given = conditions(context, condition)
    if given and all(part.sort is Sort.PROPOSITION for part in given):
        return make(Op.CONDITIONAL, event, all_of(*given))
    return probability_given(event, *given) if given else make(Op.PROBABILITY, event)


def _observations(context: ReadingContext, condition: Node) -> tuple[Term, ...]:
    """The events, if one is `Y = y` and a law may make Y continuous. A ratio of probabilities is then 0/0."""
    items = list(listed(condition))
    has_law = any(root.is_a(Kind.RELATION, r"\sim") for root in context.roots)
    if not has_law or not any(item.is_a(Kind.RELATION, "=") for item in items):
        return ()
    events = information(context, items, condition)
    is_observed = any(part.op is Op.EQ and part.args[0].is_random and not part.args[1].is_random for part in events)
    return events if is_observed else ()


def moment(context: ReadingContext, word: str, inside: Node, node: Node) -> Term:
    subjects, condition = inside.args if inside.is_a(Kind.GIVEN, "") else (inside, None)
    given = conditions(context, condition)
    return moment_of(context, word, [context.value(item) for item in subjects.items], node, given)


def moment_of(
    context: ReadingContext, word: str, arguments: list[Term], node: Node, given: tuple[Term, ...] = ()
) -> Term:
    if len(arguments) not in {"Cov": (1, 2), "Corr": (2,)}.get(word, (1,)):
        raise ReadError(f"{word} cannot take {len(arguments)} argument{'s' * (len(arguments) > 1)}", node.span)
    for argument in arguments:
        randomised(context, node, argument)
    if not any(argument.is_random for argument in arguments) and any(argument.free for argument in arguments):
        context.guess(About.SYMBOL, f"nothing in ${node.latex}$ is random", node)
    if word == "E":
        return mean_given(*arguments, *given) if given else make(Op.EXPECTATION, *arguments)
    fit = shapes.scalar if word in ("Corr", "sd") else shapes.column
    parts = [fit(context, argument, node, f"the argument of {word}") for argument in arguments]
    if word == "Corr" and given:
        return cov_given(*parts, *given) / sqrt(make(Op.MUL, *(var_given(part, *given) for part in parts)))
    if given:
        spread = (cov_given if parts[1:] else var_given)(*parts, *given)
        return sqrt(spread) if word == "sd" else spread
    if word == "sd":
        return named(r"\operatorname{sd}(#1)", sqrt(make(Op.VARIANCE, *parts)), *parts)
    return make(Op.CORRELATION if word == "Corr" else Op.COVARIANCE if parts[1:] else Op.VARIANCE, *parts)


def same_law(context: ReadingContext, mark: Node, node: Node) -> None:
    if context.learnt.facts.setdefault(("averaged over", ""), mark) != mark:
        raise ReadError("moments under different distributions are not read together", node.span)


def conditions(context: ReadingContext, condition: Node | None) -> tuple[Term, ...]:
    """What stands after the bar, less what is constant."""
    parts = () if condition is None else condition.args if condition.is_a(Kind.LIST, ";") else (condition,)
    items = list(listed(parts[0])) if parts else []  # parameters follow a semicolon
    items = [item for item in items if not _is_declared_constant(context, item)]
    if _holds_fixed(context, items, condition):
        return ()
    return information(context, items, condition) if condition and items else ()


def _is_declared_constant(context: ReadingContext, item: Node) -> bool:
    keys = {key for key in mentions(variable_of(item)) if context.scope.knows(key)}
    if item.kind is Kind.RELATION or not keys or any(context.is_random(k) or context.declared_event(k) for k in keys):
        return False
    stated = all(key in context.scope.symbols or context.scope.hints.get(key, NO_HINT).random is False for key in keys)
    return stated and item.core.text in keys and not context.value(item).is_random


def _holds_fixed(context: ReadingContext, items: list[Node], condition: Node | None) -> bool:
    """Whether the condition can be read as constant, which is so until two moments differ in what they are given."""
    variables = [variable_of(item) for item in items]
    first = context.learnt.given = tuple(items) if context.learnt.given is None else context.learnt.given
    is_hypothesis = context.place >= context.claimed
    if first != tuple(items) and not (is_hypothesis and not items and all(_is_design(context, item) for item in first)):
        _stop_holding_fixed(context)
    if not items or condition is None:
        return True
    keys = frozenset().union(*map(mentions, variables))
    plain = all((symbol := head(part)) and not symbol.arguments and not _is_field(part) for part in variables)
    if not plain or any(_is_event(context, part) for part in variables) or not keys.isdisjoint(context.locals):
        return False
    # Given X = x is given X, with its value renamed. Given X = 1 is less than that, as is a definition's argument.
    values = [item.args[1] for item in items if item.kind is Kind.RELATION]
    if any(head(value) is None or not mentions(value).isdisjoint(context.locals) for value in values):
        return False
    if any(map(context.is_random, keys)) or context.fact("conditional"):
        return False
    if _relates_random_quantities(context) and not all(_is_design(context, item) for item in items):
        return False
    for variable in variables:
        if constant(context, context.value(variable), always=True).is_random:
            return False
    context.conditions |= dict.fromkeys(context.proposition(item) for item in items if item.kind is Kind.RELATION)
    context.guess(About.CONVENTION, f"everything is conditional on ${condition.latex}$", condition)
    return True


def _stop_holding_fixed(context: ReadingContext) -> None:
    if not context.learnt.facts.get(("conditional", "")):
        context.learnt.constant.clear()
        context.note("conditional")


def _relates_random_quantities(context: ReadingContext) -> bool:
    """Whether a hypothesis ties two of the claim's random symbols. Independence need not survive a condition."""
    hypotheses = context.roots[context.claimed :]
    if any(root.is_a(Kind.RELATION, r"\perp") for root in hypotheses):
        return True
    subjects = {root.latex for root in hypotheses if root.kind is not Kind.RELATION}
    return sum(map(context.is_random, subjects & mentions(context.roots[0]))) > 1


def _is_design(context: ReadingContext, item: Node) -> bool:
    """Whether this is the `X` of a regression, which the hypotheses hold fixed without saying so."""
    claim = context.roots[0]
    is_used = any(is_transposed(part) or part.text.startswith(r"\hat") or part.text == "'" for part in claim.walk())
    return letter_of(item.latex) == "X" and is_used and not context.value(item).is_scalar


def _is_event(context: ReadingContext, item: Node) -> bool:
    if item.kind in (Kind.RELATION, Kind.LOGIC):
        return True
    if (declared := context.declared_event(item.latex)) is not None:
        return declared
    is_complement = item.kind is Kind.SUP and item.args[1].is_a(Kind.NAME, "c", "C")
    if is_complement or (item.is_a(Kind.GROUP, "()") and item.args[0].kind is not Kind.LIST):
        return _is_event(context, item.args[0])
    if any(context.is_random(key) and not context.declared_event(key) for key in mentions(item)):
        return False
    if head(item) is not None and is_capital(item.latex):
        return is_event(item) and (letter_of(item.latex) in "ABCDEH" or bool(context.fact("probability")))
    return (
        is_event(item)
        and item.kind is not Kind.GROUP
        and all(head(part) is None or _is_event(context, part) for part in item.args)
    )


def _is_field(node: Node) -> bool:
    return node.core.text in (
        r"\mathcal{F}",
        r"\mathcal{G}",
        r"\mathcal{H}",
        r"\mathcal{I}",
        r"\mathcal{A}",
        r"\mathcal{B}",
    )


def information(context: ReadingContext, items: list[Node], node: Node) -> tuple[Term, ...]:
    """Random quantities, histories and events."""
    if len(items) == 1 and items[0].is_a(Kind.GROUP, "()", "{}") and items[0].args[0].kind is Kind.LIST:
        items = list(listed(items[0].args[0]))
    dots = [place for place, item in enumerate(items) if matrices.is_dots(item)]
    if not dots:
        return tuple(_known(context, item) for item in items)
    letter = items[dots[0] - 1].core.text
    members = [item for item in items if matrices.is_dots(item) or (item.kind is Kind.SUB and item.core.text == letter)]
    before, after = matrices.around_dots(context, members, node)
    if len(before) == 1 and not after:
        raise ReadError("these dots show no pattern", node.span)
    run = matrices.run_of(context, before, after, node)
    randomised(context, node, run.body, every=True)
    spare = [*before[: len(before) - run.before], *after[run.after :]]
    start = items.index(members[0])
    earlier, later = (
        [_known(context, one) for one in part if one not in members] for part in (items[:start], items[start:])
    )
    return (*earlier, _history(run.index, run.first, run.last, run.body), *spare, *later)


def _history(index: Term, first: Term, last: Term, member: Term) -> Term:
    r"""`x_t, x_{t-1}, \dots` as the members up to `t`, however the dots were counted."""
    if member.op is Op.APPLY and len(member.args) == 2 and (place := linear(member.args[1])).get(index) == -1:
        rest = combination((1, place), (1, {index: 1}))
        ends = [
            MINUS_INFINITY if end is INFINITY else written(combination((1, rest), (-1, linear(end))))
            for end in (last, first)
        ]
        return history(index, ends[0], ends[1], member.args[0](index))
    return history(index, first, last, member)


def _known(context: ReadingContext, item: Node) -> Term:
    if _is_event(context, item):
        event = context.proposition(item)
        if item.is_a(Kind.RELATION, "=") and not is_capital(item.args[1].latex):
            randomised(context, item, context.value(item.args[0]), every=True)
            constant(context, context.value(item.args[1]), always=not is_capital(item.args[1].latex))
        else:
            randomised(context, item, event)
        return event
    if item.kind is Kind.SUB and (_is_field(item) or item.args[1].is_a(Kind.GIVEN, ":")):
        return _up_to(context, item)
    if _is_field(item):
        return scalar(item.latex, random=True)
    term = context.value(item)
    randomised(context, item, term, every=True)
    return term


def _up_to(context: ReadingContext, item: Node) -> Term:
    r"""The filtration `\mathcal{F}_t`, or the members `x_{1:t}`."""
    base, script = item.args
    ends = [whole_number(context, end, "an index") for end in (script.args if script.kind is Kind.GIVEN else (script,))]
    index = context.variable(integer("s"), *ends)
    if script.kind is not Kind.GIVEN:
        context.unrefutable = f"what ${item.latex}$ holds is not stated"
        return history(index, MINUS_INFINITY, ends[0], scalar(base.latex, random=True, indices=1)(index))
    with context.setting(locals=context.locals | {r"\imath": index}):
        member = context.value(Node(Kind.SUB, "", (base, Node(Kind.NAME, r"\imath", (), item.span)), item.span))
    randomised(context, item, member, every=True)
    return history(index, ends[0], ends[1], member)
