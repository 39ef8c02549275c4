r"""What a stated model implies about the symbols that go with it, in the text's own signs.

From $x_t = \varepsilon_t - \theta \varepsilon_{t-1}$ a reader knows that $\varepsilon_t$ is white noise, that
$\gamma_k$ and $\rho_k$ will be the autocovariance and autocorrelation of $x_t$, and that "invertible" will mean that
the root of $z - \theta$ is inside the unit circle.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.latex.reading import Form, Hint, Kind, Node, head, mentions
from derive.prose import properties
from derive.prose.context import Context, Fact, Life, Standing, variants
from derive.prose.subjects import Subject, subject
from derive.prose.supposing import define, hint, meaning_of, spread, state, template
from derive.terms import (
    ONE,
    Op,
    Term,
    TermError,
    eq,
    fresh,
    if_else,
    integer,
    make,
    number,
    roots_inside,
    substitute,
    unnamed,
)

_NOISE_NAMES = (r"\varepsilon", "w", "W", "Z", "a", "e", "u", r"\eta", "z", r"\xi")
_LAGS = frozenset("hk")
_MOMENTS = {
    r"\gamma": r"\mathrm{Cov}({#1}_{#2+k}, {#1}_{#2})",
    r"\rho": r"\mathrm{Corr}({#1}_{#2+k}, {#1}_{#2})",
}
NAMES_PROCESS = re.compile(r"\b(?:ar|ma|arma|arima|autoregress\w*|moving average)\b|自 回 归|移 动 平 均|滑 动 平 均")


def note_model(context: Context, step: Node, *, named: bool) -> None:
    """Learn from an equation that has been taken as given. `named` is whether the text speaks of AR or MA models."""
    if step.kind is Kind.RELATION and not _process(context, step, named):
        _linear_model(context, step)


def is_another_model(context: Context, step: Node) -> bool:
    """Whether this is an equation for the current model's series and noise, with other coefficients."""
    if context.process is None:
        return False
    model, series, noise = context.process
    own, others = ({key for key in mentions(node) if not key.startswith((series, noise))} for node in (step, model))
    has_sum = any(part.text in (r"\infty", "B") for part in step.walk())
    return step.args[0] == model.args[0] and noise in mentions(step) and own != others and not has_sum


def _process(context: Context, step: Node, named: bool) -> bool:
    members = [part for part in step.walk() if part.kind is Kind.SUB and head(part) is not None]
    time = next((part.args[1].text for part in members if part.args[1].is_a(Kind.NAME, "t", "n", "k", "i")), "")
    timed = [part for part in members if time in mentions(part.args[1])]
    families = list(dict.fromkeys(part.args[0].latex for part in timed))
    if len(families) != 2 or time not in mentions(step) or all(part.args[1].text == time for part in timed):
        return False
    declared = [key for key in families if key in context.symbols and context.symbols[key].hint.random]
    noises = [key for key in declared if "noise" in context.symbols[key].tags]
    noises = noises or [key for key in _NOISE_NAMES if key in families and (named or key in declared)]
    if not noises or families[0] == noises[0]:
        return False
    series, noise = (subject(template("{#1}_{#2}", key, time)).indexed(time) for key in (families[0], noises[0]))
    for key in (series.key, noise.key):
        if context.process is None or key not in context.process[1:]:
            for old in context.facts(key):
                old.alive = old.pinned or context.is_current(old.section)
            known = context.symbols.get(key)
            if known is not None and not known.pinned and not context.is_current(known.section):
                del context.symbols[key]
    if context.meanings(time):  # the $t$ of an earlier test is now the time
        context.forget(time)
    for row in context.conditions:
        row.alive &= context.process is None or row.nodes != context.process[:1] or row.nodes == (step,)
    context.process = (step, series.key, noise.key)
    context.topic = [series.node]
    context.account(mentions(step))
    _white_noise(context, noise)
    for fact in context.facts(series.key):  # what was said of the series under another model
        is_own = fact.paragraph == context.paragraph and (fact.build is not None or not fact.indices)
        fact.alive = fact.pinned or (fact.name != "causal" and (is_own or step in fact.nodes))
    if any(part.args[0].latex == series.key and part.args[1].text != time for part in timed):
        for meaning in context.meanings(series.key):
            meaning.alive = False
        tags = hint(context, series, Hint(random=True)).tags
        build = properties.OF_FAMILY["stationary"]
        if not any(fact.name == "stationary" for fact in context.facts(series.key)):
            state(context, [series], series.node, build=build, name="stationary", each=False, standing=Standing.USUAL)
        standing = Standing.STATED if "causal" in tags else Standing.USUAL
        causal = Fact(
            standing, nodes=(series.node, step), subjects=frozenset([series.key]), build=_causal, name="causal"
        )
        context.add(causal)
    _conventions(context, series, time, step)
    return True


def _causal(member: Term, equation: Term) -> Term:
    if member.op is not Op.APPLY:
        raise TermError("the series has since been given another meaning")
    return region(equation, member.args[0])


def _white_noise(context: Context, noise: Subject) -> None:
    symbol = hint(context, noise, Hint(random=True))
    own = template(r"\sigma_{#1}", noise.key)
    if not any(fact.name == "noise" for fact in context.facts(noise.key)):
        variance = symbol.variance or template("{#1}^2", own)
        standing = Standing.USUAL if context.facts(noise.key) else Standing.STATED
        state(
            context, [noise], noise.node, variance, build=properties.noise, name="noise", each=False, standing=standing
        )
    if symbol.variance is None:
        context.account([own.latex])
        spread(context, template("{#1}^2", own))
        if not context.meanings(r"\sigma"):
            define(context, template(r"\sigma"), own, standing=Standing.USUAL)


def _conventions(context: Context, series: Subject, time: str, model: Node) -> None:
    lag = "h" if time == "k" else "k"
    for letter in sorted(_LAGS - mentions(model) - context.symbols.keys()):
        if not context.meanings(letter):
            context.symbol(letter).hint = Hint(Form.INTEGER)
    named = [
        (template(left.replace("k", lag), letter, series.key), template(body.replace("k", lag), series.key, time))
        for letter, body in _MOMENTS.items()
        if letter not in mentions(model)
        for left in ("#1_k", "#1(k)", "#1_{#2}(k)")
    ]
    if r"\mu" not in mentions(model):
        named.append((template(r"\mu"), template(properties.ATTRIBUTES["mean"], series.node)))
    for left, body in named:
        known = meaning_of(context, left, body)
        declared = left.latex in context.symbols
        if not declared and (known is None or known.standing is Standing.USUAL or series.key not in known.keys):
            define(context, left, body, standing=Standing.USUAL)


def _linear_model(context: Context, step: Node) -> None:
    r"""After $y = X\beta + \varepsilon$, a hat means least squares, unless the text says otherwise."""
    left, right = step.args
    if head(left) is None or right.kind is not Kind.SUM or len(right.args) != 2 or len(right.args[0].factors) != 2:
        return
    design, coefficients = right.args[0].factors
    if design.kind is not Kind.NAME or "X" not in variants(design.text) or coefficients.kind is not Kind.NAME:
        return
    hat = template(r"\hat{#1}", coefficients)
    usual = [
        (hat, template(r"(#1^\top #1)^{-1} #1^\top #2", design, left)),
        (template(r"\hat{#1}", left), template("#1 #2", design, hat)),
        (template(design.text.replace("X", "H")), template(r"#1 (#1^\top #1)^{-1} #1^\top", design)),
    ]
    for name, body in usual:
        if not context.meanings(name.latex) and name.latex not in mentions(body):
            define(context, name, body, Life.DOCUMENT, Standing.POSSIBLE)


def region(equation: Term, family: Term, order: int | None = None) -> Term:
    """That the roots for one family's lags are inside the unit circle: for the series, stationarity; for the noise,
    invertibility. `order` picks one member of a general model. Raises `TermError` if the equation is not linear in it.
    """
    if equation.op is not Op.EQ:
        raise TermError("a model is an equation")
    k = fresh(integer("k"), equation.free)
    single: dict[int, Term] = {}
    runs: list[tuple[Term, Term]] = []
    for sign, part in _summands(make(Op.ADD, equation.args[0], -equation.args[1]), 1):
        if family not in part.free:
            continue
        if part.op is Op.SUM:
            index, first, last, body = part.args
            inner = list(_summands(body, sign))
            lag, factor = _lagged(inner[0][1], family, inner[0][0])
            if first is not ONE or len(inner) > 1 or lag is not index:
                raise TermError("the lags do not run from 1")
            runs.append((last, substitute(factor, {index: k})))
        else:
            lag, factor = _lagged(part, family, sign)
            if lag.op is not Op.NUMBER or int(lag.data) in single:
                raise TermError("a lag is not a number, or is there twice")
            single[int(lag.data)] = factor
    lead = single.pop(0, None)
    if lead not in (ONE, -ONE) or bool(runs) == bool(single) or len(runs) > 1 or max(single, default=0) > 50:
        raise TermError("this is not a lag polynomial")

    def weight(factor: Term) -> Term:
        return factor if lead is not ONE else factor.args[0] if factor.op is Op.NEG else -factor

    if runs:
        return roots_inside(k, runs[0][0] if order is None else order, weight(runs[0][1]))
    if order is not None and order != max(single):
        raise TermError("the model has another order")
    weights = [weight(single[lag]) if lag in single else number(0) for lag in range(1, max(single) + 1)]
    chosen = weights[-1]
    for place in range(len(weights) - 1, 0, -1):
        chosen = if_else(eq(k, place), weights[place - 1], chosen)
    return roots_inside(k, len(weights), chosen)


def _summands(term: Term, sign: int) -> Iterator[tuple[int, Term]]:
    if term.op is Op.ADD:
        for part in term.args:
            yield from _summands(part, sign)
    elif term.op is Op.NEG:
        yield from _summands(term.args[0], -sign)
    else:
        yield sign, term


def _lagged(term: Term, family: Term, sign: int) -> tuple[Term, Term]:
    """The $k$ and the $c$ of $c x_{t-k}$."""
    factors = term.args if term.op is Op.MUL else (term,)
    members = [factor for factor in factors if family in factor.free]
    if len(members) != 1 or unnamed(members[0]).op is not Op.APPLY:
        raise TermError("the model is not linear")
    steps = list(_summands(unnamed(members[0]).args[1], 1))
    if len(steps) > 2 or (len(steps) == 2 and steps[1][0] > 0):
        raise TermError("the model looks ahead")
    rest = [factor for factor in factors if factor is not members[0]]
    coefficient = ONE if not rest else rest[0] if len(rest) == 1 else make(Op.MUL, *rest)
    return steps[1][1] if len(steps) == 2 else number(0), coefficient if sign > 0 else -coefficient
