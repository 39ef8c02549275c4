"""Densities, conditioning, laws, limits, optima and proportions, in their usual notations."""

import pytest

from derive import terms as T
from derive.latex.reading import (
    Form,
    Hint,
    ReadError,
    Scope,
    defines,
    expression,
    formula,
    read,
    readings,
)
from derive.terms import Op, alike, make

a, b, x, y, z, theta = map(T.scalar, ["a", "b", "x", "y", "z", r"\theta"])
i, k, t, n = *map(T.integer, "ikt"), T.size("n")
X, Y, Z, N = (T.scalar(name, random=True) for name in "XYZN")
W = T.scalar("W", random=True, indices=1)
A, w = T.matrix("A", n, n), T.vector("w", n)
p, q = T.joint("p"), T.joint("q")


def declared():
    return Scope.of(a, b, t, X, Y, Z, N, W, A, w)


def reading(text, scope=None, *hypotheses):
    chain = formula(text).chains[0]
    node = chain.step(0) if chain.signs else chain.sides[0]
    return read(node, scope or declared(), extra=[expression(line) for line in hypotheses])


def of(whole=p, given=None, **points):
    return T.density(whole, points, given or {})


def over(variable, body, space=None):
    return T.integral_over({space or variable.name: variable}, body, counting=True)


MEANINGS = {
    r"p(x \mid y, z)": of(x=x, given={"y": y, "z": z}),
    r"p(x; \theta) + p_\theta(x)": of(x=x, given={r"\theta": theta}) + of(x=x, given={r"\theta": theta}),
    r"p(x, z = a)": of(x=x, z=a),
    r"f_{X|Y}(a \mid b)": of(T.joint("f"), x=a, given={"y": b}),
    r"\int p(x, y) \, dy": T.integral_over({"y": y}, of(x=x, y=y)),
    r"\int_{-\infty}^\infty dz \, f_X(z)": T.integral_over({"x": z}, of(T.joint("f"), x=z)),
    r"\sum_{x'} p(x')": over(T.scalar("x'"), of(x=T.scalar("x'")), "x"),
    r"\sum_{x \in \mathcal{X}} p(x)": over(x, of(x=x)),
    r"\sum_{x \in D} p(x)": over(x, of(x=x), "D"),
    r"\sum_{k=1}^K p(x, z_k)": over(k, of(x=x, z=k), "z"),
    r"E_q[z] - q(z)": over(z, of(q, z=z) * z) - of(q, z=z),
    r"D_{KL}(q(z) || p(z))": T.divergence(of(q, z=z), of(z=z), {"z": z}, counting=True),
    r"H(X \mid Y)": T.entropy(p, {"x": x}, {"y": y}, counting=True),
    r"I(X; Y)": T.mutual_information(p, {"x": x}, {"y": y}, counting=True),
    r"E[Y \mid X, Z]": T.mean_given(Y, X, Z),
    r"E[Y \mid X = a]": T.mean_given(Y, T.eq(X, a)),
    r"E[Y \mid X > 0]": T.mean_given(Y, X > 0),
    r"E[Y \mid a]": T.E(Y),
    r"\mathrm{Cov}(X, Y | Z)": T.cov_given(X, Y, Z),
    r"P(Y > 0 | X)": T.probability_given(Y > 0, X),
    r"E[Y | W_t, W_{t-1}, \dots]": T.mean_given(Y, T.history(i, T.MINUS_INFINITY, t, W[i])),
    r"E[Y | W_{1:t}]": T.mean_given(Y, T.history(i, 1, t, W[i])),
    r"\sum_{i=1}^N W_i": T.random_sum(i, 1, N, W[i]),
    r"X \perp Y \mid Z": T.independent_given(X, Y, Z),
    r"Y \mid N \sim \mathrm{Bin}(N, a)": T.distributed_given(Y, T.binomial(N, a), N),
    r"Y \sim N(X, 1)": T.distributed_given(Y, T.normal(X, 1), X),
    r"X \sim \text{i.i.d.} \; \mathrm{Gamma}(a, \mathrm{scale} = b)": T.distributed(X, T.gamma_law(a, 1 / b)),
    r"X \sim \mathrm{Geometric}_0(a)": T.distributed(X, make(Op.NEGATIVE_BINOMIAL, 1, a)),
    r"X \sim \mathcal{IG}(a, b)": T.distributed(X, make(Op.INVERSE_GAMMA, a, b)),
    r"\mathrm{Beta}(\theta \mid a, b)": T.law_density(T.beta_law(a, b), theta),
    r"\text{dpois}(x, a)": T.law_density(T.poisson(a), x),
    r"p(x) = \mathcal{N}(a, b)": T.eq(of(x=x), T.law_density(T.normal(a, b), x)),
    r"\int \theta^a (1 - \theta)^b d\theta": T.integral(theta, 0, 1, theta**a * (1 - theta) ** b),
    r"\int_1^a \frac{dx}{x}": T.integral(x, 1, a, 1 / x),
    r"\lim_{x \downarrow 0} x + x^2": T.limit(x, 0, x + x**2, 1),
    r"\lim_{x \to \infty} x = \infty": T.tends_to(x, T.INFINITY, x, T.INFINITY),
    r"e^{-x} \to 0 \text{ as } x \to \infty": T.tends_to(x, T.INFINITY, T.exp(-x), 0),
    r"W_m \xrightarrow{d} N(0, 1)": T.converges_in_law(i, W[i], T.normal(0, 1)),
    r"W_k \xrightarrow[k \to \infty]{P} a": T.converges_in_probability(i, W[i], a),
    r"X \overset{d}{=} -X": T.same_law(X, -X),
    r"\max_{\|w\| = 1} w^T A w": T.supremum(w, w.T * A * w, T.eq(T.norm(w), 1)),
    r"\arg\min_{w : \mathbf{1}^T w = 1} w^T A w": T.argmin(w, w.T * A * w, T.eq(T.ones(n).T * w, 1)),
    r"\arg\max_{x > 0} (\log x - x) = 1": T.minimises_within(x, T.ONE, -(T.log(x) - x), x > 0),
    r"\operatorname{vec}(A)": T.vec(A),
    r"A^+ \mathrm{softmax}(w)": make(Op.PSEUDOINVERSE, A) * T.softmax(w),
    r"\tanh(w)": T.entrywise(lambda entry: make(Op.TANH, entry), w),
    r"\langle z \rangle_{q(z)} - q(z)": over(z, of(q, z=z) * z) - of(q, z=z),
    r"F_X(a) + M_X(b)": T.P(X <= a) + T.E(T.exp(b * X)),
    r"\mathrm{Bias}(X, a)^2 + \mathrm{MSE}(X, a)": (T.E(X) - a) ** 2 + T.E((X - a) ** 2),
    r"1_{[0, 1]}(a) + \mathbb{1}_{a > 0}(a)": T.indicator(T.between(0, a, 1)) + T.indicator(a > 0),
    r"b = \min_x x^2 \quad \text{s.t.} \quad x \ge a": T.eq(b, T.infimum(x, x**2, x >= a)),
    r"\max(0, w)": T.entrywise(lambda entry: T.maximum(0, entry), w),
    r"\frac{a}{w}": T.entrywise(lambda entry: a / entry, w),
    r"P(\bigcup_{i=1}^n (W_i > a))": T.P(T.total(i, 1, n, T.indicator(W[i] > a)) > 0),
    r"X \sim NB(a, b)": T.distributed(X, make(Op.NEGATIVE_BINOMIAL, a, b)),
    r"\mathbb{V}\mathrm{ar}[X] + \mathbb{C}[X, Y] + \mathbb{C}ov(X, Z)": T.var(X) + T.cov(X, Y) + T.cov(X, Z),
    r"E[X; X > a]": T.E(X * T.indicator(X > a)),
    r"E[\mathbb{1}_B]": T.E(T.indicator(T.event("B"))),
    r"\mathrm{plim}_{k \to \infty} W_k = a": T.converges_in_probability(i, W[i], a),
    r"\phi(a) / \Phi(a)": T.law_density(T.normal(0, 1), a) / T.normal_cdf(a),
    r"{}_nC_a - C(n, b)": T.choose(n, a) - T.choose(n, b),
    r"\sum_{i \in [n]} W_i + \sum_{k \in \mathbb{N}_0} a^k": T.total(i, 1, n, W[i]) + T.total(k, 0, T.INFINITY, a**k),
    r"\iota_n' w^{\otimes 2}": T.ones(n).T * make(Op.MUL, w, w.T),
    r"\sum_{\text{all } x} p(x \mid I)": over(x, of(x=x, given={"I": T.scalar("I")})),
    r"X \sim \text{negative binomial}(a, b)": T.distributed(X, make(Op.NEGATIVE_BINOMIAL, a, b)),
    r"\sum_{i=1}^n p(x_i)": T.total(i, 1, n, T.density(p, {r"x_{\cdot}": T.scalar("x", indices=1)[i]})),
    r"E_{q(z)}[z]": over(z, of(q, z=z) * z),
    r"\psi(a)": T.digamma(a),
}


@pytest.mark.parametrize("text", MEANINGS)
def test_meaning(text):
    assert alike(reading(text).term, MEANINGS[text])


def test_a_proportion_is_in_the_variables_of_its_left_side_or_of_the_scope():
    assert reading(r"f(x) \propto a x").term.args[0] is x
    assert reading(r"a x \propto x").loose
    scope = declared()
    scope.variables = ["x"]
    assert reading(r"a x \propto x", scope, "x > 1").term is T.proportional(a * x, x, x, x > 1)
    assert reading(r"\log(a x) = \log x + \text{const}", scope).term.op is Op.UP_TO_CONSTANT


def test_each_density_of_one_letter_has_its_own_definition():
    scope = declared()
    for left, body in [("p(x | y)", "x y"), ("p(y | x)", "x + y"), ("p(x)", "2x")]:
        scope.define(expression(left), expression(body))
    assert alike(reading("p(y | x) p(x = a | y) p(x)", scope).term, make(Op.MUL, x + y, a * y, 2 * x))
    assert reading("p(x, y) = p(x)", scope).unrefutable
    assert defines(expression("P(A | B)"), expression("1")) is None


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (r"p(x | z) = \int p(x | y, z) p(y) dy", True),
        (r"p(x | y) = p(y | x)", True),
        (r"p(x) = \prod_{i=1}^n p(x_i)", False),
        (r"\log p(x) = -x^2", False),
        (r"p(x) = P(X > a)", False),
        (r"\int_0^a p(x) dx = \int p(x) dx", False),
        (r"\sum_x x^2 = 1", False),
    ],
)
def test_a_counterexample_counts_only_against_what_is_about_densities_alone(text, counts):
    assert (not reading(text).unrefutable) == counts


def test_a_function_of_a_density_is_read_only_at_that_density():
    scope = declared()
    scope.define(expression("L(q)"), expression(r"\sum_z q(z) \log q(z)"))
    assert alike(reading("L(q)", scope).term, over(z, of(q, z=z) * T.log(of(q, z=z))))
    with pytest.raises(ReadError, match="takes a function"):
        reading("L(r)", scope)


def test_letters_share_a_joint_only_as_bayesians_mix_them():
    def joints(text):
        return {symbol.name for symbol in reading(text).term.free if symbol.sort is T.Sort.DENSITY}

    assert joints(r"\pi(\theta | y) = p(y | \theta) \pi(\theta) / p(y)") == {"p"}
    assert joints(r"\pi(y | x) = p(y | x)") == {"p", r"\pi"}
    assert joints(r"q(z) = p(z | x)") == {"p", "q"}


def test_a_shared_condition_is_a_constant_unless_it_is_declared_random():
    assert reading("E[y | x] = 2 E[z | x]").term.args[0].op is Op.EXPECTATION
    scope = Scope()
    scope.hint("x", Hint(Form.SCALAR, random=True))
    assert reading("E[y | x] = 2 E[z | x]", scope).term.args[0].op is Op.MEAN_GIVEN
    for hypothesis in (r"y \sim N(0, 1)", r"y \sim N(x, 1)"):
        assert reading("E[y | x] = 0", Scope(), hypothesis).term.args[0].args[1].is_random
    assert reading(r"E[X^T y | X] = 0", Scope(), r"y \sim N(0, I)").term.args[0].op is Op.EXPECTATION
    assert reading("E[y | x = 1] = 0", Scope()).term.args[0].op is Op.MEAN_AT
    assert reading("E[y | x] = 0", Scope(), "E[y] = 0").term.args[0].op is Op.MEAN_GIVEN
    assert reading("E[YZ | X] = 0", Scope(), r"Y \perp Z").term.args[0].op is Op.MEAN_GIVEN


def test_a_value_of_what_may_be_continuous_is_no_event_to_divide_by():
    found = reading("P(Z = 1 | Y = a)", None, r"Y \sim N(0, 1)").term
    assert found == T.probability_given(T.eq(Z, 1), T.eq(Y, a))
    assert reading("P(Z = 1 | Y = a)").term.op is Op.CONDITIONAL


@pytest.mark.parametrize("given", ["B^c", r"\bar B", r"(A \cup B)^c", r"(A \cap B)", "A, B^c"])
def test_a_condition_may_be_built_from_declared_events(given):
    scope = Scope(hints=dict.fromkeys("AB", Hint(Form.EVENT, random=True)))
    assert reading(f"P(A | {given})", scope).term.op is Op.CONDITIONAL


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (r"P(A \subseteq B)", r"P(A^c \cup B)"),
        ("1_{A^c}", r"\mathbb{1}_{\bar A}"),
        ("E[X | A^c]", r"E[X | \bar A]"),
    ],
)
def test_declared_events_are_sets(text, meant):
    scope = Scope(hints=dict.fromkeys("AB", Hint(Form.EVENT, random=False)))
    assert reading(text, scope).term == reading(meant, scope).term


def test_a_declared_family_of_events_has_members():
    scope = Scope(hints={"A": Hint(Form.EVENT, indices=1)})
    assert reading(r"P(\bigcup_{i=1}^n A_i) \le \sum_{i=1}^n P(A_i)", scope).term.op is Op.LE


def test_each_usual_parametrisation_is_a_reading():
    laws = [found.term.args[1] for found in readings(expression(r"X \sim \mathrm{Gamma}(a, b)"), declared())]
    assert laws == [T.gamma_law(a, b), T.gamma_law(a, 1 / b)]


@pytest.mark.parametrize(
    ("text", "part"),
    [
        (r"a + \int x \, dF(x)", r"\int x \, dF(x)"),
        (r"a + \sup_f f(a)", r"\sup_f f(a)"),
        (r"a + \frac{b \nosuch a}{2}", r"\nosuch"),
        (r"a + \mathrm{adj} A", r"\mathrm{adj} A"),
        (r"a + \min_x b", r"\min_x b"),
        (r"a + P(X \in R)", "R"),
    ],
)
def test_a_refusal_spans_just_the_construct(text, part):
    with pytest.raises(ReadError) as raised:
        reading(text)
    assert text[slice(*raised.value.span)] == part
