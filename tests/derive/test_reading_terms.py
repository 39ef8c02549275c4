"""From trees to terms: what each notation means, what is guessed, and what is refused."""

import pytest

from derive import terms as T
from derive.latex.reading import (
    About,
    Ambiguous,
    Form,
    Hint,
    Misfit,
    Operator,
    ReadError,
    Scope,
    ShapeClash,
    expression,
    membership,
    parse,
    read,
    readings,
    sizes,
    values_in,
)
from derive.terms import Op, alike, make

n, p = T.size("n"), T.size("p")
a, b, c, eps = map(T.scalar, ["a", "b", "c", r"\epsilon"])
i, j, k, t = map(T.integer, "ijkt")
A, X = T.matrix("A", n, n), T.matrix("X", n, p)
u, v, w = T.vector("u", n), T.vector("v", n), T.vector("w", p)
x, phi = T.scalar("x", indices=1), T.scalar(r"\phi", indices=1)
Y, Z = T.scalar("Y", random=True), T.scalar("Z", random=True)
f = T.function("f")


def declared():
    scope = Scope.of(a, b, c, eps, i, j, t, A, X, u, v, w, x, phi, Y, Z, f)
    scope.operators["B"] = Operator.BACKSHIFT
    return scope


def meanings(text, scope=None):
    return [reading.term for reading in readings(expression(text), scope or Scope())]


def shapes(text):
    found = read(expression(text), Scope()).undeclared
    return {name: "×".join(map(repr, symbol.shape)) for name, symbol in found.items() if not symbol.is_scalar}


MEANINGS = {
    "2 price": 2 * T.scalar(r"\mathrm{price}"),
    r"P(Y = 1 \cap Z = 2)": T.P(T.eq(Y, 1) & T.eq(Z, 2)),
    r"x_1 + x_2 + \dots x_n": T.total(k, 1, n, x[k]),
    r"\frac{1,200}{3} + (2,500 + 1) + 0{,}5": make(Op.ADD, T.number(1200) / 3, T.number(2500) + 1, T.number("0.5")),
    r"\|u\|_A + \|u\|_3": T.sqrt(u.T * A * u) + T.total(i, 1, n, abs(u[i]) ** 3) ** (1 / T.number(3)),
    r"\binom{a}{b, c}": T.factorial(a) / (T.factorial(b) * T.factorial(c)),
    r"[e^{-a}]_0^\infty": T.limit(a, T.INFINITY, T.exp(-a)) - T.exp(-T.number(0)),
    r"E\|u Y\|^2 + E|Z|": T.E(T.norm(u * Y) ** 2) + T.E(abs(Z)),
    r"\lambda_{\max}(A + A^T) - \lambda_{min}(A)": T.eigenvalue(A + A.T, 1) - T.eigenvalue(A, n),
    r"d(a^2)/da": T.derivative(a**2, a),
    r"1\frac{1}{2} + 2\frac{3}{2}": make(Op.ADD, T.number(1) + T.number(1) / 2, 2 * (T.number(3) / 2)),
    r"\sigma(Y + Z)": T.sqrt(T.var(Y + Z)),
    r"\Phi^{-1}(a)": T.quantile(T.normal(0, 1), 1 - a),
    r"(X'X)^{-1} X^T u": T.inv(X.T * X) * X.T * u,
    r"A^{-\top}": T.inv(A).T,
    r"A u^\top v": make(Op.MUL, A, u.T * v),
    r"u \cdot v + \langle u, v \rangle": u.T * v + u.T * v,
    r"|A| + |a|": T.det(A) + abs(a),
    r"X^T X + a I = 0": T.eq(X.T * X + a * T.identity(p), T.zeros(p, p)),
    r"\|u\|_2^2 + \|u\|_1 + \|X\|_F": T.norm(u) ** 2 + T.norm1(u) + T.norm(X),
    r"u_i + A_{ij} + X_{12}": u[i] + A[i, j] + X[1, 2],
    r"X_{:,j} + A_{i\cdot}^T": T.column(X, j) + T.row(A, i).T,
    r"\begin{pmatrix} A & 0 \\ u^T & a \end{pmatrix}": T.block([[A, T.zeros(n)], [u.T, a]]),
    r"[[1, 2], [3, 4]]": T.block([[1, 2], [3, 4]]),
    r"[x_1 x_2 \ldots x_n]^T": T.tabulate(i, n, x[i]),
    r"(A \;\; u)": T.block([[A, u]]),
    r"(u \; v)": T.block([[u, v]]),
    r"(a \; b)": a * b,
    r"(1, x_2, \dots, x_n)^T": T.tabulate(i, n, T.if_else(T.eq(i, 1), 1, x[i])),
    r"u^t A v": u.T * A * v,
    r"A^t u_t": A**t * u[t],
    r"\sum_i -u_i a + b": T.total(i, 1, n, -(u[i] * a)) + b,
    r"A_{i*} A_{*j}": T.row(A, i) * T.column(A, j),
    r"\sum_i (u_i - \bar{u_i})": T.total(i, 1, n, u[i] - T.total(j, 1, n, u[j]) / n),
    r"\sum\sum_{1 \le i < j \le n} A_{ij}": T.total(i, 1, n, T.total(j, i + 1, n, A[i, j])),
    r"\frac{\partial \log a}{\partial a^2}": T.derivative(T.log(T.sqrt(b)), b, a**2),
    r"1 - a + a^2 - \dots": 1 - T.total(k, 1, T.INFINITY, T.number(-1) ** (k - 1) * a**k),
    r"\sin^2 a \cos b": T.sin(a) ** 2 * T.cos(b),
    r"\log 2\pi - e^{-a}": T.log(2 * T.PI) - T.exp(-a),
    r"a(b + c) + f(b + c)": a * (b + c) + f(b + c),
    r"(a - b)_+": T.maximum(a - b, 0),
    r"\mathbb{1}\{a > 0\}": T.indicator(a > 0),
    r"\sum_{i=1}^n x_i a + b": T.total(i, 1, n, x[i] * a) + b,
    r"\sum_i u_i": T.total(i, 1, n, u[i]),
    r"\sum w_j^2": T.total(j, 1, p, w[j] ** 2),
    r"\sum_{1 \le i < j \le n} A_{ij}": T.total(i, 1, n, T.total(j, i + 1, n, A[i, j])),
    r"\sum_{j \ge 0} a^j": T.total(j, 0, T.INFINITY, a**j),
    r"\prod_{i=1}^n x_i \prod_{j=1}^p w_j": T.product(i, 1, n, x[i]) * T.product(j, 1, p, w[j]),
    r"a + \phi_1 x_{t-1} + \dots + \phi_p x_{t-p}": a + T.total(k, 1, p, phi[k] * x[t - k]),
    r"1 - a - a^2 - \cdots - a^p": 1 - T.total(k, 1, p, a**k),
    r"1 + 3 + \dots + (2n - 1)": T.total(k, 1, n, 2 * k - 1),
    r"x_1 + \dots + x_{10}": T.total(k, 1, 10, x[k]),
    r"x_1 x_2 \cdots x_n": T.product(k, 1, n, x[k]),
    r"(x_1, \dots, x_n)^T": T.tabulate(i, n, x[i]),
    r"\operatorname{diag}(x_1, \dots, x_n)": T.diag(T.tabulate(i, n, x[i])),
    r"(1 - aB) x_t": x[t] - a * T.lag(x[t], t),
    r"\frac{\partial}{\partial u} u^T A u": T.gradient(u.T * A * u, u),
    r"\frac{\partial A u}{\partial u^T}": T.jacobian(A * u, u),
    r"\frac{\partial \|u\|}{\partial u_i}": T.gradient(T.norm(u), u)[i],
    r"\frac{d^2}{da^2} a^3": T.derivative(T.derivative(a**3, a), a),
    r"f'(2a)": T.derivative(f(b), b, 2 * a),
    r"\int_0^1 a + b \, da": T.integral(a, 0, 1, a + b),
    r"Var(aY) - Cov[Y, Z] + \E\{Y\}": T.var(a * Y) - T.cov(Y, Z) + T.E(Y),
    r"P(|Y| > a \mid Z < 0)": T.conditional(abs(Y) > a, Z < 0),
    r"Y \sim \mathcal{N}(a, b^2)": T.distributed(Y, T.normal(a, b**2)),
    r"Y \sim a \chi^2_n": T.distributed(Y / a, T.chi_square(n)),
    r"a \pm b < 1": (a + b < 1) & (a - b < 1),
    r"a = \pm b": T.eq(a, b) | T.eq(a, -b),
    r"a \in \{0, 1\}": T.eq(a, 0) | T.eq(a, 1),
    r"a \in (0, 1]": T.lt(0, a) & (a <= 1),
    r"i = 1, 2, \dots, n": T.between(1, i, n),
    r"A \succeq 0": T.semidefinite(A),
    r"\sqrt{2} \approx 1.41": T.rounds_to(T.sqrt(2), "1.41"),
    r"w = \arg\min_w \|u - Xw\|": T.minimises(w, w, T.norm(u - X * w)),
    r"e^\epsilon = 1 + O(\epsilon)": make(Op.BIG_O, eps, 1, T.exp(eps) - (1 + T.number(0))),
    r"\begin{cases} a & a > 0 \\ 0 & a \le 0 \end{cases}": T.if_else(a > 0, a, 0),
}


@pytest.mark.parametrize("text", MEANINGS)
def test_meaning(text):
    assert alike(parse(text, declared()), MEANINGS[text])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a / b c", [a / (b * c), a / b * c]),
        (r"\log a b", [T.log(a * b), T.log(a) * b]),
        ("E(Y - a)^2", [T.E((Y - a) ** 2), T.E(Y - a) ** 2]),
        ("E(Y)^2", [T.E(Y) ** 2, T.E(Y**2)]),
        (r"\sum_{i=1}^n a + x_i", [T.total(i, 1, n, a + x[i]), T.total(i, 1, n, a) + x[i]]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_where_writers_disagree_both_groupings_are_offered_and_parse_refuses(text, expected):
    assert meanings(text, declared()) == expected
    with pytest.raises(Ambiguous):
        parse(text, declared())


def test_conventions_are_offered_as_further_readings():
    gradient = T.gradient(T.norm(u), u)
    assert meanings(r"\nabla_u \|u\|", declared()) == [gradient, gradient.T]
    assert meanings("a = 0.33", declared()) == [T.eq(a, T.number("0.33")), T.rounds_to(a, "0.33")]
    assert [T.unnamed(term).op for term in meanings(r"\|X\|", declared())] == [Op.NORM, Op.SQRT]
    assert [term.args[0].is_scalar for term in meanings("AB = BA")] == [False, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"1 + 2 + 4 + \dots + 2^n", "no pattern"),
        (r"\frac12 + \frac14 + \dots", "no pattern"),
        (r"x_1 + x_3 + x_4 + \dots", "no pattern"),
        (r"\frac{db}{da}", "not known to depend"),
        ("p(a + 1 | b)", "density"),
        (r"\theta(B) x_t", "not defined"),
        ("x_t B", "no series"),
        (r"e^{i \omega}", "complex"),
        (r"\int a \, da = a^2 / 2", "indefinite"),
        (r"\operatorname{tr}(I) + a + b", "size"),
        (r"dy = 2 a da", "differential"),
        ("2 3", "two numbers"),
        (r"a \approx b", "not an exact statement"),
        (r"a = b + \text{const}", "up to a constant"),
    ],
)
def test_what_would_be_a_guess_too_far_is_refused(text, cause):
    scope = declared()
    scope.forget("i")
    with pytest.raises(ReadError, match=cause):
        parse(text, scope)


def test_undeclared_shapes_are_the_most_general_that_fit():
    assert shapes("x^T A y") == {"x": "n×1", "A": "n×p", "y": "p×1"}
    assert shapes(r"\operatorname{tr}(AB) = \operatorname{tr}(BA)") == {"A": "n×p", "B": "p×n"}
    assert shapes(r"y = X\beta + \lambda X (X'X)^{-1} z") == {"y": "n×1", "X": "n×p", r"\beta": "p×1", "z": "p×1"}
    assert shapes(r"\log(A + 1) = x^2") == {}
    assert first(r"u + X \gamma", declared()).args[1] is X * T.vector(r"\gamma", p)
    assert shapes(r"(A \quad B) \begin{pmatrix} x \\ y \end{pmatrix}") == {
        "A": "n×p",
        "B": "n×m",
        "x": "p×1",
        "y": "m×1",
    }


@pytest.mark.parametrize("text", [r"\min_{i \le n} x_i = c", r"\lim_{k \to \infty} a_k = c", "E[X_i] E[Y_i] = c"])
def test_an_index_beside_an_operator_is_not_summed_over(text):
    found = readings(expression(text), Scope())
    assert not any("summed" in str(guess) for reading in found for guess in reading.guesses)


def test_a_prime_and_a_t_are_told_by_use():
    assert parse("x'x").args[0].op is Op.TRANSPOSE
    assert parse("b' + b").args[0].name == "b'"
    assert parse("(x^3)'").op is Op.DERIVATIVE
    assert parse(r"\sum_{t=1}^T a^T").args[-1].op is Op.POW


def test_guesses_are_reported_and_declarations_are_not():
    reading = read(expression("E[a W]"), declared())
    assert [(guess.about, guess.key) for guess in reading.guesses] == [(About.SYMBOL, "W")]
    assert reading.undeclared["W"].is_random
    assert read(expression("A u"), declared()).guesses == ()


@pytest.mark.parametrize("text", ["X A", "A + X", "u = w", r"\det X", "u v"])
def test_declared_shapes_clash(text):
    with pytest.raises(ShapeClash):
        parse(text, declared())


@pytest.mark.parametrize("text", [r"\mathbf{g} \mathbf{h}", r"\exp(A)", "u^2", "A + 1", r"A + \mathbf{g}"])
def test_a_guess_or_a_habit_of_notation_is_never_a_clash(text):
    with pytest.raises(Misfit) as raised:
        parse(text, declared())
    assert not isinstance(raised.value, ShapeClash)


def test_hints_leave_the_rest_to_use():
    scope = declared()
    scope.hint(r"\bm r", Hint(Form.VECTOR, random=True))
    reading = read(expression(r"X \mathbf{r}"), scope)
    assert reading.term is X * T.vector(r"\mathbf{r}", p, random=True)
    assert reading.hinted == {r"\mathbf{r}"}


def test_definitions_take_parameters_without_capture():
    scope = declared()
    scope.define(expression("g(j)"), expression(r"\sum_{i=1}^n x_{i+j}"))
    assert alike(parse("g(i)", scope), T.total(k, 1, n, x[k + i]))


def test_a_parameter_reaches_into_other_definitions():
    scope = declared()
    scope.define(expression("r"), expression("u - X w"))
    scope.define(expression("L(w)"), expression(r"\|r\|"))
    assert alike(parse("L(2w)", scope), T.norm(u - X * (2 * w)))
    assert alike(parse(r"\nabla L", scope), T.gradient(T.norm(u - X * w), w))


def test_an_argument_that_is_an_index_leaves_a_family_of_its_name_alone():
    scope = declared()
    scope.define(expression("g(t, s)"), expression("y_t y_s"))
    scope.define(expression("y_t"), expression("s_t"))
    season = T.scalar("s", indices=1)
    assert alike(parse("g(t, t + k)", scope), season[t] * season[t + k])


def test_members_that_are_vectors_are_no_entries():
    assert shapes(r"\|y - y_i\|") == {"y": "n×1", "y_": "n×1"}
    assert first("u_i^T u", declared()).is_scalar


def test_a_value_of_a_random_variable_is_not_random():
    assert [
        name for name, symbol in read(expression(r"P(X \le x)"), Scope()).undeclared.items() if symbol.is_random
    ] == ["X"]


def test_a_defined_square_gives_its_root():
    scope = declared()
    scope.define(expression(r"s^2"), expression("a + b"))
    assert alike(parse("s^2 + s", scope), make(Op.ADD, a + b, T.sqrt(a + b)))


def test_a_defined_polynomial_acts_as_an_operator():
    scope = declared()
    scope.define(expression(r"\theta(z)"), expression("1 + a z"))
    assert parse(r"\theta(B) x_t", scope) is x[t] + a * T.lag(x[t], t)


def test_linked_symbols_are_not_read_apart():
    scope = declared()
    scope.forget("a")
    scope.ranges["x"] = (T.number(1), p)
    assert parse("a_{ij}", scope) is A[i, j]
    assert alike(parse(r"\bar x", scope), T.total(i, 1, p, x[i]) / p)
    assert shapes(r"\mathbf{1}^T z = n \bar z") == {"z": "n×1"}
    scope.declare(T.scalar("x_0"))
    assert read(expression("x_0 + x_i"), scope).conditions == (T.eq(x[0], T.scalar("x_0")),)


def test_entries_count_from_zero_in_a_vector_of_length_p_plus_one():
    beta = T.vector(r"\beta", p + 1)
    assert meanings(r"\beta_j", Scope.of(beta, j)) == [beta[j + 1], beta[j]]


def test_extra_nodes_share_the_guesses_and_cannot_fail_the_goal():
    extra = [expression(text) for text in (r"M \in \mathbb{R}^{3 \times 2}", "M + M^T = 0", r"M \approx 0")]
    reading = read(expression("M z"), Scope(), extra=extra)
    assert reading.term.shape == (T.number(3), T.number(1))
    assert reading.extra == (T.TRUE, None, None)


def test_moments_under_different_conditions_are_not_mixed():
    assert read(expression("E[y | x] = x"), Scope()).term is T.eq(T.E(T.scalar("y", random=True)), T.scalar("x"))
    x, y = (T.scalar(name, random=True) for name in "xy")
    assert parse("E[y | x] = E[y]") is T.eq(T.mean_given(y, x), T.E(y))


def test_memberships_and_sizes_declare():
    found = membership(expression(r"C, D \in ℝ^{n×(p+1)}"), Scope())
    assert [(node.latex, hint.form, hint.rows) for node, hint in found] == [
        ("C", Form.MATRIX, n),
        ("D", Form.MATRIX, n),
    ]
    assert sizes(expression(r"n \times 3"), Scope()) == (n, T.number(3))


def first(text, scope=None):
    return read(expression(text), scope or Scope()).term


@pytest.mark.parametrize(
    "text",
    [
        r"\sigma^2(Y + Z) = \sigma^2(Y) + \sigma^2(Z)",
        r"h(a + b) = h(a) + h(b)",
        r"\eta(a + b) - \eta(a - b) = 0",
        r"c(a + b) = c(a) + c(b)",
    ],
)
def test_a_function_is_taken_for_a_factor_only_in_a_doubtful_reading(text):
    found = list(readings(expression(text), declared()))
    factors = [any(part.op is Op.MUL for part in T.subterms(reading.term)) for reading in found]
    assert factors == [reading.doubtful for reading in found]
    assert not factors[0]


def test_a_letter_that_stands_alone_elsewhere_is_a_factor():
    h = T.scalar("h")
    assert meanings("h(a + b) = ha + hb", declared()) == [T.eq(h * (a + b), h * a + h * b)]
    scope = declared()
    scope.values |= values_in(expression("2h + g(a)"))
    assert meanings("h(a + b) - h(a - b)", scope) == [h * (a + b) - h * (a - b)]


@pytest.mark.parametrize("text", ["x^T x = x x^T", "u v^T = v^T u"])
def test_what_is_transposed_never_shrinks_to_a_scalar(text):
    with pytest.raises(Misfit):
        first(text)


def test_t_is_a_power_only_where_it_is_a_number():
    assert first(r"\sum_{t=1}^T w^T x_t").args[-1].args[0].op is Op.TRANSPOSE
    assert first("(1 - a)^T + T", declared()).args[0].op is Op.POW
    with pytest.raises(Ambiguous):
        first("(1 - a)^T", declared())


def test_a_bare_e_is_eulers_number_unless_it_is_used_as_an_error():
    assert first(r"\log(2 \pi e)") is T.log(2 * T.PI * T.exp(1))
    assert first("a + e", declared()) is a + T.scalar("e")


def test_a_superscript_is_an_index_where_the_formula_shows_it():
    z = T.scalar(r"z^{(\cdot)}", indices=1)
    assert first("(z^i)^2 + z^i", declared()) is z[i] ** 2 + z[i]
    assert first("z^{t+1} = z^t - a", declared()) is T.eq(z[t + 1], z[t] - a)
    assert first("z^i", declared()) is T.scalar("z") ** i


def test_the_base_of_a_logarithm_comes_from_the_scope():
    scope = declared()
    scope.log_base = 2
    assert parse(r"\log a + \ln a", scope) is T.log(a) / T.log(2) + T.log(a)


def test_a_function_of_several_numbers_takes_their_column():
    scope = declared()
    scope.define(expression("g(a, b)"), expression("a b^2"))
    z = T.vector("z", 2)
    assert alike(parse("g(z)", scope), z[1] * z[2] ** 2)
    scope.define(expression("y"), expression("(a; b)"))
    assert alike(parse(r"\nabla_y g(y)", scope), T.gradient(z[1] * z[2] ** 2, z, T.block([[a], [b]])))


def test_two_subscripts_on_a_vector_pick_an_entry_of_a_member():
    term = first(r"\mathbf{y}_i^T \mathbf{y}_i + \mathbf{y}_{i,j}")
    assert term.args[1] is term.args[0].args[1][j]


def test_a_digit_after_a_letter_is_no_factor():
    assert first(r"\beta3 + \beta_5") is T.scalar(r"\beta_{3}") + T.scalar(r"\beta_{5}")
    with pytest.raises(Ambiguous):
        first("x2")


def test_blocks_that_meet_are_cut_alike():
    text = r"(x; y)^T \begin{pmatrix} A & B \\ C & D \end{pmatrix}^{-1} (x; y)"
    assert shapes(text) == {"x": "n×1", "y": "p×1", "A": "n×n", "B": "n×p", "C": "p×n", "D": "p×p"}


def test_a_sum_up_to_n_is_known_at_other_sizes():
    scope = declared()
    scope.define(expression("S_n"), expression(r"\sum_{i=1}^n x_i"))
    assert alike(parse("S_{n+1} - S_n", scope), T.total(i, 1, n + 1, x[i]) - T.total(i, 1, n, x[i]))
    assert alike(parse(r"\bar x_{n-1}", scope), T.total(i, 1, n - 1, x[i]) / (n - 1))


@pytest.mark.parametrize("text", ["x^t y = y x^t", r"(a \cdot b)^2 = (a \cdot a)(b \cdot b)"])
def test_what_looks_like_vectors_is_about_numbers_only_in_a_doubtful_reading(text):
    for reading in readings(expression(text), Scope()):
        assert reading.doubtful == all(symbol.is_scalar for symbol in reading.undeclared.values())
