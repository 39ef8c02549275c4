"""Sources for the campaign that exercise laws, conditioning, integrals, densities and limits.

Each gives a claim and, if the kernel accepts it, the theorem. Parameters are left free, or get only some of the signs
that they need, so a rule that lacks a condition meets values at which it is false.
"""

from derive import kernel
from derive import terms as T
from derive.kernel import conditioning, integrals, laws
from derive.tactics import OutOfSteps, Prover, attempt
from derive.tactics.context import Search
from derive.tactics.inference import conjuncts
from derive.tactics.search import search
from derive.terms import INFINITY, LAWS, MINUS_INFINITY, Claim, Lambda, Op, exp, log
from tests.derive.mutations import mutated_claim
from tests.derive.textbook_cases import TRUE

a, b, c, x, y, z = map(T.scalar, "abcxyz")
k, m, n = T.integer("k"), T.integer("m"), T.size("n")
X, Y, Z = (T.scalar(name, random=True) for name in "XYZ")
NUMBERS = [T.number(text) for text in ("-2", "-1/2", "1/3", "1/2", "1", "3/2", "2", "3")]


def _as_claim(theorem):
    return Claim(theorem.conclusion, tuple(sorted(theorem.hypotheses, key=lambda term: term.key))), theorem


def _parameter(rng):
    return rng.choice([a, b, a, b, a + 1, -b, *NUMBERS[2:]])


def _signs(rng):
    return [fact for fact in (a > 0, b > 0, c > 0, rng.choice([a < 1, a > 2]), b > a, m >= 0) if rng.random() < 0.45]


def _times(rng, factors, most):
    return T.make(Op.MUL, *rng.sample(factors, rng.randint(1, most)))


def _closed_form(term, hypotheses):
    context = Prover(Search(900, standing=term.free)).supposing(*hypotheses)
    try:
        theorem = context.simplified(term)
    except OutOfSteps:
        return None
    return None if term.op in (part.op for part in T.subterms(theorem.conclusion.args[1])) else _as_claim(theorem)


def _law(rng, scalar=True):
    op = rng.choice([op for op in LAWS if not scalar or op is Op.NORMAL or set(op.letters) <= set("si")])
    samples = {"i": rng.choice([m, n, T.number(3)]), "c": T.vector("u", 2), "q": T.matrix("S", 2, 2)}
    plain = scalar and op is Op.NORMAL
    return T.make(op, *(_parameter(rng) if letter == "s" or plain else samples[letter] for letter in op.letters))


def law_rule(rng):
    law = _law(rng, scalar=rng.random() < 0.5)
    fact = T.distributed(T.matrix("X", *law.shape, random=True), law)
    t = T.matrix("t", *law.shape)
    body = rng.choice([x, x**2, x**3 - a * x, T.indicator(x <= 1), T.indicator(T.eq(x, 0))])
    rule = rng.choice([
        lambda: laws.law_properties(fact),
        lambda: laws.named_law(fact, Lambda((x,), body)),
        lambda: laws.generated_moment(fact, T.matrix("s", *law.shape), t, []),
    ])  # fmt: skip
    return _as_claim(rng.choice(conjuncts(rule())))


def standard_value(rng):
    if rng.random() < 0.5:
        name = rng.choice(["gamma", "beta", "gaussian", "gaussian_tail"])
        return _as_claim(conjuncts(integrals.standard_integral(name, rng.randint(0, 1), rng.randint(0, 1)))[0])
    if rng.random() < 0.2:
        return _as_claim(integrals.binomial_sum(rng.randint(0, 2)))
    name = rng.choice(integrals.POWER_SERIES)
    return _as_claim(conjuncts(integrals.power_series(name, rng.randint(0, 2), rng.randint(0, 2)))[0])


def integral_value(rng):
    s, t = _parameter(rng), _parameter(rng)
    ends = rng.choice(
        [
            (0, INFINITY),
            (0, INFINITY),
            (MINUS_INFINITY, INFINITY),
            (0, 1),
            (c, INFINITY),
            (MINUS_INFINITY, c),
            (1, 2),
            (0, c),
            (c, 1),
        ]
    )
    factors = [x, x**2, x**s, exp(-t * x), exp(-t * x**2), exp(-t / x), (1 - x) ** t, (1 + x) ** -t, (1 + x**2) ** -t]
    factors += [log(x), 1 / x, abs(x - 1), T.indicator(x > s), exp(-abs(x)), T.cos(t * x), x + s]
    return _closed_form(T.integral(x, *ends, _times(rng, factors, 3)), _signs(rng))


def substitution_rule(rng):
    """The new integral equals the old. Where either diverges the evaluator says so, and that is no clash."""
    ends = rng.choice([(0, INFINITY), (2, INFINITY), (MINUS_INFINITY, INFINITY), (MINUS_INFINITY, 1), (1, 3)])
    whole = T.integral(x, *ends, rng.choice([exp(-(x**2)), x**-3, x * exp(-x), 1 / (1 + x**2)]))
    rules = (attempt(integrals.substituted, whole, how, rng.choice(NUMBERS)) for how in integrals.Substitution)
    rule = rng.choice(list(filter(None, rules)))
    conditions = [need for need in rule.hypotheses if need.op is not Op.INTEGRABLE_ON]
    return Claim(rule.conclusion.args[0], tuple(conditions)), kernel.assume(T.TRUE)


def series_value(rng):
    s = rng.choice([a, a, -a, *NUMBERS[1:4]])
    factors = [
        k,
        k**2,
        k + 1,
        1 / T.factorial(k),
        1 / T.factorial(k + 1),
        1 / (k + 1),
        T.indicator(k > 2),
        T.choose(k + 2, k),
        T.cos(b * k),
    ]
    last = rng.choice([INFINITY, INFINITY, n, m])
    factors += [T.choose(last, k)] * 3 if last is not INFINITY else []
    return _closed_form(T.total(k, rng.randint(0, 2), last, s**k * _times(rng, factors, 2)), _signs(rng))


def moment_value(rng):
    factors = [
        X,
        X,
        X**2,
        1 / X,
        log(X),
        exp(c * X),
        exp(-X),
        abs(X),
        T.indicator(X > c),
        T.indicator(X <= 2),
        1 / (X + 1),
        T.sqrt(X),
    ]
    hypotheses = [T.distributed(X, _law(rng)), *_signs(rng)]
    if rng.random() < 0.3:
        inner = rng.choice(
            [T.poisson(X), T.normal(X, b), T.binomial(n, X), T.binomial(X, a), T.uniform(0, X), T.exponential(X)]
        )
        hypotheses.append(T.distributed_given(Y, inner, X))
        return _closed_form(
            rng.choice([T.E(Y), T.E(Y**2), T.E(X * Y), T.mean_given(X, Y), T.mean_given(Y**2, X)]), hypotheses
        )
    return _closed_form(T.E(_times(rng, factors, 2)), hypotheses)


def _conditioned(rng, depth):
    if not depth or rng.random() < 0.2:
        return rng.choice([X, Y, Z, X, Y, a, X**2, T.indicator(Z > 0)])
    left, right = _conditioned(rng, depth - 1), _conditioned(rng, depth - 1)
    given = rng.choice([[X], [Z], [X, Z], [X**2], [X + Z], [Y, X]])
    return rng.choice(
        [left + right, left * right, T.mean_given(left * right, *given), T.mean_given(left, *given), T.E(left)]
    )


def conditional_form(rng):
    facts = [
        T.independent(X, Y),
        T.independent(T.block([[X], [Y]]), Z),
        T.independent_given(X, Y, Z),
        T.eq(T.mean_given(Y, X), 0),
    ]
    term = _conditioned(rng, 3)
    context = Prover(Search(900, standing=frozenset({X, Y, Z, a}))).supposing(
        *map(T.surely, rng.sample(facts, rng.randint(0, 1)))
    )
    try:
        return _as_claim(context.simplified(term))
    except OutOfSteps:
        return None


def conditioning_rule(rng):
    """The rules applied blindly, so that only their own guards stand in the way."""

    def information():
        return T.jointly(*rng.choice([[X], [Y], [Z], [X, Z], [X**2], [X + Z], [Y, Z]]))

    def independence():
        return (
            T.independent_given(information(), information(), Z)
            if rng.random() < 0.5
            else T.independent(information(), information())
        )

    rule = rng.choice([
        lambda: conditioning.tower(_conditioned(rng, 1), information(), information()),
        lambda: conditioning.independence_from(independence(), independence()),
        lambda: conditioning.irrelevance(independence()),
    ])  # fmt: skip
    return _as_claim(rule())


def _of_densities(rng, depth):
    points = {"x": x, "y": y, "z": z}
    if not depth or rng.random() < 0.15:
        names = rng.sample("xyz", rng.randint(1, 3))
        cut = rng.randint(1, len(names))
        moved = points | ({"x": y} if rng.random() < 0.3 else {})
        groups = ({name: moved[name] for name in part} for part in (names[:cut], names[cut:]))
        density = T.density(T.joint(rng.choice("pppq")), *groups)
        return rng.choice([density, density, density, log(density), points[names[0]] * density])
    left, right = _of_densities(rng, depth - 1), _of_densities(rng, depth - 1)
    name = rng.choice("xyz")
    return rng.choice(
        [
            left + right,
            left * right,
            *(T.integral_over({name: points[name]}, body) for body in (left, left, left * right)),
        ]
    )


def density_form(rng):
    return _as_claim(kernel.normalise(_of_densities(rng, 3)))


def gamma_form(rng):
    def argument():
        return rng.choice([a, m, n, a / 2, n - m, a + m, T.ZERO]) + rng.choice([0, 1, 2, 3, -1, NUMBERS[3]])

    parts = [
        T.gamma(argument()),
        1 / T.gamma(argument()),
        T.factorial(argument()),
        T.digamma(argument(), rng.randint(0, 1)),
    ]
    parts += [
        T.choose(argument(), rng.choice([m, m + 1, 2, a])),
        (rng.choice([a - 1, 1 - a, -a, b - a])) ** (m + rng.randint(0, 1)),
    ]
    return _as_claim(kernel.normalise(_times(rng, parts, 2), tuple(_signs(rng))))


def limit_value(rng):
    variable, point, side = rng.choice(
        [(m, INFINITY, 0), (m, INFINITY, 0), (x, INFINITY, 0), (x, 0, 0), (x, 0, 1), (x, 1, -1), (x, MINUS_INFINITY, 0)]
    )
    v, s = variable, _parameter(rng)
    factors = [
        v,
        1 / v,
        1 / (v + s),
        v**2 + s,
        log(v),
        exp(-s * v),
        s**v,
        (1 + s / v) ** v,
        T.sin(v),
        exp(v) - 1,
        T.sqrt(v),
        1 / (1 - v),
        abs(v),
        (1 + v) ** (1 / v),
    ]
    body = _times(rng, factors, 3) + rng.choice([0, _times(rng, factors, 2)])
    return _closed_form(T.limit(v, point, body, side), _signs(rng))


def textbook_slip(rng):
    conclusion, *hypotheses = rng.choice(list(TRUE.values()))
    claim = mutated_claim(Claim(conclusion, tuple(hypotheses)), rng)
    return claim, attempt(search, claim)


SOURCES = {
    source.__name__: source
    for source in (
        law_rule,
        standard_value,
        integral_value,
        substitution_rule,
        series_value,
        conditioning_rule,
        moment_value,
        conditional_form,
        density_form,
        gamma_form,
        limit_value,
        textbook_slip,
    )
}
