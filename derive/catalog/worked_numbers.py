"""Worked examples of the five distributions. Each rounded figure is right to the digits that it shows."""

from collections.abc import Callable

from derive.catalog.distributions import (
    U,
    X,
    bernoulli_moments,
    binomial_moments,
    geometric_moments,
    i,
    is_normal,
    mean_under,
    mu,
    normal_interval,
    normal_probabilities,
    sigma,
    uniform_max,
    uniform_sample,
    w,
)
from derive.catalog.entry import Entries, Entry
from derive.kernel import Theorem
from derive.proof import Proof
from derive.tactics.equations import rewriting_with
from derive.tactics.inference import conjuncts
from derive.terms import (
    ONE,
    E,
    Op,
    Operand,
    P,
    Term,
    as_term,
    bernoulli,
    between,
    binomial,
    distributed,
    eq,
    geometric,
    indicator,
    largest,
    named,
    normal,
    normal_cdf,
    number,
    rounds_to,
    sqrt,
    subterms,
    var,
)

entries = Entries()

sd = named(r"\mathrm{sd}(X)", sqrt(var(X)))
Facts = Callable[[Proof], list[Theorem]]


def score(value: Operand) -> Term:
    return named("z(#1)", (as_term(value) - E(X)) / sd, value)


def example(id: str, title: str, law: Term, facts: Facts, *figures: Term, remark: str = "", reason: str = "") -> Entry:
    """Figures that follow by arithmetic, once the general theorems have given the moments and probabilities."""

    @entries.theorem(f"prob.{id}", title, *figures, assuming=[distributed(X, law)], remark=remark)
    def script(proof: Proof) -> None:
        cited = facts(proof)
        equations = [part for theorem in cited for part in conjuncts(theorem) if part.conclusion.op is Op.EQ]
        for place, figure in enumerate(figures):
            proof.have(
                figure, "likewise" if place else reason, *cited[: 0 if place else None], by=rewriting_with(*equations)
            )

    return script


def coin(id: str, title: str, p: str, *figures: Term, remark: str = "") -> Entry:
    return example(
        id,
        title,
        bernoulli(number(p)),
        lambda proof: [proof.cite(bernoulli_moments, p=number(p))],
        *figures,
        remark=remark,
    )


_half = number("0.5")
_distance = E(abs(X - _half))
example(
    "bernoulli_coin",
    "A fair coin",
    bernoulli(_half),
    lambda proof: [proof.cite(bernoulli_moments, p=_half), mean_under(proof, bernoulli(_half), abs(w - _half))],
    eq(E(X), _half),
    eq(var(X), number("0.25")),
    eq(sd, _half),
    eq(_distance, _half),
)
coin(
    "bernoulli_shot",
    "A shot that scores 40% of the time",
    "0.4",
    eq(E(X), number("0.4")),
    eq(var(X), number("0.24")),
    var(X) < number("0.25"),
)
coin("bernoulli_click", "A click rate of 2%", "0.02", eq(100 * E(X), 2), eq(var(X), number("0.0196")))


def count(id: str, title: str, n: int, p: str, *figures: Term, remark: str = "") -> Entry:
    law = binomial(n, number(p))
    return example(
        id, title, law, lambda proof: [proof.cite(binomial_moments, n=n, p=number(p))], *figures, remark=remark
    )


count("binomial_coin", "A hundred tosses", 100, "0.5", eq(E(X), 50), eq(sd, 5), eq(score(60), 2))
_twenty = binomial(20, number("0.4"))
example(
    "binomial_shots",
    "Twenty shots",
    _twenty,
    lambda proof: [proof.cite(binomial_moments, n=20, p=number("0.4")), _chance(proof, _twenty, 6, 10)],
    eq(E(X), 8),
    rounds_to(sd, "2.2"),
    rounds_to(P(between(6, X, 10)), "0.747"),
)
count(
    "binomial_clicks",
    "Ten thousand views",
    10_000,
    "0.02",
    eq(E(X), 200),
    eq(sd, 14),
    eq(E(X) - sd, 186),
    eq(E(X) + sd, 214),
    rounds_to(score(150), "-3.6"),
)
count(
    "binomial_days",
    "A year of trading days",
    252,
    "0.5",
    eq(E(X), 126),
    rounds_to(sd, "7.9"),
    rounds_to(E(X) - sd, "118"),
    rounds_to(E(X) + sd, "134"),
)
_hundred = binomial(100, _half)
example(
    "binomial_coin_coverage",
    "Within five of fifty heads",
    _hundred,
    lambda proof: [_chance(proof, _hundred, 45, 55)],
    rounds_to(P(between(45, X, 55)), "0.729"),
    reason="adding the eleven binomial probabilities",
    remark="The normal rule of thumb gives 68%, because it counts only half of each end point.",
)


def _chance(proof: Proof, law: Term, first: int, last: int) -> Theorem:
    summed = mean_under(proof, law, indicator(between(first, w, last)))
    return proof.note(eq(P(between(first, X, last)), summed.conclusion.args[1]), summed)


def wait(id: str, title: str, p: Term, figure: Term) -> Entry:
    return example(id, title, geometric(p), lambda proof: [proof.cite(geometric_moments, p=p)], figure)


wait("geometric_die", "Rolls until a six", ONE / 6, eq(E(X), 6))
wait("geometric_shot", "Shots until one scores", number("0.4"), eq(E(X), number("2.5")))
wait("geometric_offer", "Interviews until an offer", number("0.1"), eq(E(X), 10))
wait("geometric_trade", "Trades until a profit", number("0.6"), rounds_to(E(X), "1.67"))


def best_of(draws: int, printed: str) -> Entry:
    mean = E(largest(i, 1, draws, U[i]))
    figures = eq(mean, number(draws) / (draws + 1)), rounds_to(mean, printed)

    @entries.theorem(f"prob.uniform_max_{draws}", f"The best of {draws}", *figures, assuming=uniform_sample(draws))
    def script(proof: Proof) -> None:
        exact = proof.have(figures[0], "", proof.cite(uniform_max, n=draws))
        proof.have(figures[1], "dividing", by=rewriting_with(exact))

    return script


best_of(5, "0.833")
best_of(100, "0.99")

_RULE = [
    (P(between(mu - width * sigma, X, mu + width * sigma)), width, share)
    for width, share in ((1, "0.6827"), (2, "0.9545"), (3, "0.9973"))
]


@entries.theorem(
    "prob.normal_rule",
    "The 68–95–99.7 rule",
    *(rounds_to(chance, share) for chance, _, share in _RULE),
    assuming=is_normal,
)
def normal_rule(proof: Proof) -> None:
    for chance, width, share in _RULE:
        interval = proof.cite(normal_interval, a=mu - width * sigma, b=mu + width * sigma)
        exact = proof.have(eq(chance, normal_cdf(width) - normal_cdf(-width)), "", interval)
        proof.have(rounds_to(chance, share), r"evaluating $\Phi$", by=rewriting_with(exact))


def bell(mean: str, deviation: str) -> Term:
    return normal(number(mean), number(deviation) ** 2)


def measurement(id: str, title: str, mean: str, deviation: str, *figures: Term, remark: str = "") -> Entry:
    """Figures about a normal quantity, whose probabilities are those of intervals and of lower and upper tails."""
    values = {"mu": number(mean), "sigma": number(deviation)}

    def facts(proof: Proof) -> list[Theorem]:
        found = [proof.note(eq(E(X), values["mu"]) & eq(var(X), values["sigma"] ** 2))]
        for chance in (part for figure in figures for part in subterms(figure) if part.op is Op.PROBABILITY):
            happens = chance.args[0]
            if happens.op is Op.AND:
                found.append(
                    proof.cite(normal_interval, None, a=happens.args[0].args[0], b=happens.args[1].args[1], **values)
                )
            else:
                found.append(tail := proof.cite(normal_probabilities, None, c=happens.args[1], **values))
                if happens.op is Op.GT:
                    found.append(proof.note(eq(chance, 1 - tail.conclusion.args[0].args[1]), tail))
        return found

    return example(id, title, bell(mean, deviation), facts, *figures, remark=remark)


def _within(first: str, last: str) -> Term:
    return P(between(number(first), X, number(last)))


measurement(
    "normal_exam",
    "Exam scores",
    "70",
    "10",
    rounds_to(_within("60", "80"), "0.68"),
    rounds_to(_within("50", "90"), "0.95"),
    eq(score(90), 2),
)
measurement(
    "normal_height", "Heights", "170", "6", rounds_to(_within("164", "176"), "0.68"), rounds_to(score(190), "3.3")
)
measurement(
    "normal_return",
    "Daily returns, in per cent",
    "0.05",
    "2",
    rounds_to(_within("-1.95", "2.05"), "0.68"),
    _within("-2", "2") > _half,
    eq(score(-5), number("-2.525")),
)
measurement(
    "normal_part",
    "A machined part",
    "10",
    "0.1",
    rounds_to(_within("9.8", "10.2"), "0.95"),
    eq(score(number("10.3")), 3),
)

for _id, _title, _mean, _deviation, _tail, _right, _wrong, _remark in (
    (
        "normal_exam_percentile",
        "The share below a score of 90",
        "70",
        "10",
        X <= 90,
        "0.977",
        "0.95",
        "95% is the share within two standard deviations on both sides. The whole lower tail is below the score too.",
    ),
    (
        "normal_height_rarity",
        "The share taller than 190",
        "170",
        "6",
        X > 190,
        "0.00043",
        "0.001",
        "It is about 1 in 2,300. Counting both tails gives the figure near 1 in 1,000.",
    ),
    (
        "normal_return_rarity",
        "The chance of a 5% fall",
        "0.05",
        "2",
        X < -5,
        "0.0058",
        "0.010",
        "It is about one day in 173. Counting both tails gives the figure near one in 100.",
    ),
):
    entries.mistake(
        f"prob.{_id}",
        f"{_title}, from both tails",
        rounds_to(P(_tail), _wrong),
        assuming=[distributed(X, bell(_mean, _deviation))],
        see=measurement(_id, _title, _mean, _deviation, rounds_to(P(_tail), _right)),
        remark=_remark,
    )
