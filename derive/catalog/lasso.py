"""The lasso and the elastic net: their optimality conditions, and the zeros that follow."""

from derive import kernel
from derive.catalog.absolute_penalties import balanced, norm1_step, norm1_zero, penalised_quadratic
from derive.catalog.entry import Entries
from derive.kernel import Theorem, assume
from derive.proof import Proof
from derive.tactics import Context, lemmas
from derive.tactics.abstraction import as_symbols, from_given
from derive.tactics.congruence import by_arguments
from derive.tactics.inference import conjuncts
from derive.tactics.prover import evident, propositionally
from derive.tactics.substitution import backwards, substitution
from derive.terms import (
    E,
    Lambda,
    P,
    Term,
    all_of,
    between,
    column,
    definite,
    derivative,
    eq,
    for_each,
    forall,
    identity,
    if_else,
    iff,
    implies,
    indicator,
    integer,
    largest,
    matrix,
    minimises,
    minimum,
    moments,
    named,
    ne,
    norm,
    norm1,
    only_minimiser,
    same_law,
    scalar,
    semidefinite,
    sign,
    size,
    substitute,
    surely,
    total,
    vector,
    zeros,
)

entries = Entries()

n, p = size("n"), size("p")
j, k = integer("j"), integer("k")
X, y, a, b, beta = matrix("X", n, p), vector("y", n), vector("a", p), vector("b", p), vector(r"\beta", p)
lam, alpha, t, z, g = map(scalar, (r"\lambda", r"\alpha", "t", "z", "g"))


def regressor(index: Term) -> Term:
    return named("x_{#1}", column(X, index), index)


def loss(at: Term) -> Term:
    return named("L(#1)", norm(y - X * at) ** 2 + lam * norm1(at), at)


def soft(value: Term, threshold: Term) -> Term:
    shrunk = if_else(abs(value) <= threshold, 0, if_else(value > 0, value - threshold, value + threshold))
    return named("S(#1, #2)", shrunk, value, threshold)


def pull(at: Term, index: Term = j) -> Term:
    """Minus the slope of the squared error in one coefficient."""
    return named("g_{#1}", 2 * regressor(index).T * (y - X * at), index)


def optimal(at: Term) -> Term:
    return for_each(j, 1, p, balanced(pull(at), at[j], lam))


solves = minimises(a, b, loss(a))

entries.define(
    "lasso.objective",
    "The lasso",
    loss(b),
    assuming=[lam >= 0],
    remark="A lasso estimate is a $b$ that minimises this. The 1-norm is not squared. Software often divides the "
    r"squared error by 2 or by $2n$, which rescales $\lambda$.",
)

_subgradient = iff(forall(t, lam * abs(t) >= g * t), abs(g) <= lam)


@entries.theorem(
    "lasso.penalty_derivative",
    "The slope of an absolute penalty",
    implies(ne(z, 0), eq(derivative(lam * abs(z), z), lam * sign(z))),
    _subgradient,
    assuming=[lam >= 0],
    remark=r"At 0 there is no derivative: each slope from $-\lambda$ to $\lambda$ gives a line below the penalty.",
)
def penalty_derivative(proof: Proof) -> None:
    proof.have(proof.claim.conclusion.args[0], "away from 0 the penalty is linear")
    below, small = _subgradient.args
    with proof.suppose(below):
        proof.have(small, "taking $t = 1$ and $t = -1$", proof.apply(below, 1), proof.apply(below, -1), by=from_given)
    with proof.suppose(small), proof.suppose(any=[t]):
        proof.have(lam * abs(t) >= g * t, "$gt$ is at most $|g| |t|$", by=from_given)


entries.mistake(
    "lasso.penalty_derivative",
    "A penalty with one slope everywhere",
    eq(derivative(lam * abs(z), z), lam),
    assuming=[lam > 0, ne(z, 0)],
    instance={lam: 1, z: -1},
    see=penalty_derivative,
    remark="The slope has the sign of the coefficient, so the penalty always pulls towards 0.",
)

_scalar_loss = (z - t) ** 2 + lam * abs(t)


@entries.theorem(
    "lasso.soft_threshold",
    "The soft threshold",
    only_minimiser(t, soft(z, lam / 2), _scalar_loss),
    assuming=[lam >= 0],
    remark=r"This is the lasso with one regressor of length 1. It moves $z$ by $\lambda/2$ towards 0, and stops there.",
)
def soft_threshold(proof: Proof) -> None:
    best = named("s", soft(z, lam / 2))
    signs = proof.have(balanced(2 * (z - best), best, lam), r"whether or not $|z| > \lambda/2$", by=from_given)
    least, bare = substitute(_scalar_loss, {t: best}), as_symbols(best, then=from_given)
    with proof.suppose(ne(t, best), any=[t]):
        corner = proof.have(lam * (abs(t) - abs(best)) >= 2 * (z - best) * (t - best), "by cases", signs, by=bare)
        rise = proof.have(_scalar_loss >= least + (t - best) ** 2, "expanding the square", corner, by=bare)
        proof.have(least < _scalar_loss, "that square is positive", rise, assume(ne(t, best)), by=bare)


def _conditions(proof: Proof, objective: Term, curvature: Term, penalty: Term, conditions: Term) -> None:
    """Prove that the conditions are those for a minimum, where the objective is a penalised quadratic plus y'y."""
    cited = proof.cite(penalised_quadratic, A=curvature, c=X.T * y, lam=penalty)
    general = conjuncts(cited)[0]
    standard, wanted = general.conclusion.args[0], minimises(a, b, objective)
    proof.have(eq(objective, y.T * y + standard.args[2]), "expanding")
    meanings = [proof.unfold(minimum) for minimum in (wanted, standard)]
    same = proof.note(iff(*(meaning.conclusion.args[1] for meaning in meanings)), by=evident)
    restated = proof.note(iff(general.conclusion.args[1], conditions), by=evident)
    proof.have(iff(wanted, conditions), "", cited, *meanings, same, restated, by=_by_logic)


def _by_logic(context: Context, goal: Term) -> Theorem:
    return kernel.tautology(goal, *context.given)


@entries.theorem(
    "lasso.optimality",
    "The optimality conditions of the lasso",
    iff(solves, optimal(b)),
    assuming=[lam >= 0],
    remark="$g_j$ is how fast the squared error falls as $b_j$ grows. $X$ may have any rank.",
)
def optimality(proof: Proof) -> None:
    _conditions(proof, loss(a), X.T * X, lam, optimal(b))


def _condition(proof: Proof) -> Theorem:
    """Show what the optimality conditions say of coefficient j of a solution."""
    cited = proof.cite(optimality)
    one = proof.apply(proof.note(optimal(b), cited, assume(solves), by=_by_logic), j)
    return proof.have(one.conclusion, "", cited, one, by=_by_logic)


def _vanishing(proof: Proof, column: Term, *facts: Theorem) -> Theorem:
    """A column is 0, where these facts of arithmetic leave it no length."""
    only_zero = lemmas.vanishing_square(proof.context, u=column)
    no_length = proof.note(only_zero.conclusion.args[0], *facts, by=from_given)
    return proof.note(only_zero.conclusion.args[1], only_zero, no_length, by=_by_logic)


partial_residual = named("r", y - X * b + b[j] * regressor(j))
_product = regressor(j).T * partial_residual
_length = norm(regressor(j)) ** 2


@entries.theorem(
    "lasso.zero_threshold",
    "When a lasso coefficient is zero",
    iff(eq(b[j], 0), abs(_product) <= lam / 2),
    eq(_length * b[j], soft(_product, lam / 2)),
    assuming=[lam > 0, solves, between(1, j, p)],
    remark="$r$ is what the other regressors leave of $y$. The second part is the step of coordinate descent.",
)
def zero_threshold(proof: Proof) -> None:
    signs = _condition(proof)
    split = proof.have(eq(_product, pull(b) / 2 + _length * b[j]), "by the definition of $r$")
    with proof.suppose(eq(_length, 0)):
        zero = _vanishing(proof, regressor(j), assume(eq(_length, 0)))
        proof.have(eq(pull(b), 0), "$x_j$ is then 0", zero, by=substitution)
    facts = signs, split, proof.last, proof.note(_length >= 0)
    bare = as_symbols(pull(b), _product, _length, b[j], then=from_given)
    for part, reason in zip(proof.claim.conclusion.args, ("by the sign of $b_j$", "likewise"), strict=True):
        proof.have(part, reason, *facts, by=bare)


entries.mistake(
    "lasso.zero_threshold",
    "The threshold without its half",
    eq(soft(z, lam / 2), 0),
    assuming=[lam > 0, abs(z) < lam],
    instance={lam: 4, z: 3},
    see=zero_threshold,
    remark=r"The squared error has slope $2|z|$ at 0, and it is this that must not exceed $\lambda$.",
)


@entries.theorem(
    "lasso.orthonormal_design",
    "The lasso with orthonormal regressors",
    eq(b[j], soft(regressor(j).T * y, lam / 2)),
    assuming=[lam > 0, eq(X.T * X, identity(p)), solves, between(1, j, p)],
    remark="Each least-squares coefficient is thresholded. Other designs couple the coefficients, and need iteration.",
)
def orthonormal_design(proof: Proof) -> None:
    unit = proof.have(eq(_length, 1), "the columns are orthonormal")
    alone = proof.have(eq(_product, regressor(j).T * y), "likewise")
    proof.calc(
        b[j],
        (_length * b[j], "as shown", unit),
        (soft(_product, lam / 2), "", proof.cite(zero_threshold)),
        (soft(regressor(j).T * y, lam / 2), "as shown", alone),
    )


_leans = eq(2 * (X * b).T * (y - X * b), lam * norm1(b))


@entries.theorem(
    "lasso.residual_identity",
    "The lasso's residuals lean towards its fit",
    _leans,
    assuming=[lam >= 0, solves],
    remark="Least squares would make the left side 0.",
)
def residual_identity(proof: Proof) -> None:
    with proof.suppose(between(1, j, p), any=[j]):
        signs = _condition(proof)
        bare = as_symbols(pull(b), b[j], then=from_given)
        proof.have(eq(b[j] * pull(b), lam * abs(b[j])), "multiplying by $b_j$", signs, by=bare)
    proof.calc(
        2 * (X * b).T * (y - X * b),
        (total(j, 1, p, b[j] * pull(b)), "column by column"),
        (lam * norm1(b), "as shown", proof.last),
        by=substitution,
    )


lam_max = named(r"\lambda_{\max}", 2 * largest(j, 1, p, abs(regressor(j).T * y)))
_zero_solves = minimises(a, zeros(p), loss(a))
_normal_equations = eq(X.T * X * b, X.T * y)
_consequences = [
    implies(lam >= lam_max, eq(b, zeros(p))),
    implies(ne(b, zeros(p)), ~_normal_equations),
    implies(eq(y, X * beta) & ne(beta, zeros(p)), ne(b, beta)),
]


@entries.theorem(
    "lasso.sparsity",
    "The lasso is sparse, and biased",
    iff(_zero_solves, lam >= lam_max),
    implies(solves, all_of(*_consequences)),
    assuming=[lam > 0],
    remark=r"From $\lambda_{\max}$ on, 0 is the only solution. Any other solution fails the normal equations, and the "
    r"lasso misses a $\beta \ne 0$ even where there is no noise.",
)
def sparsity(proof: Proof) -> None:
    size_of = abs(regressor(j).T * y)
    each = for_each(j, 1, p, 2 * size_of <= lam)
    with proof.quietly(), proof.suppose(any=[j]):
        sides = [
            implies(between(1, j, p), part) for part in (balanced(pull(zeros(p)), zeros(p)[j], lam), 2 * size_of <= lam)
        ]
        proof.note(iff(*sides), by=from_given)
    at_zero = proof.note(iff(optimal(zeros(p)), each), by=by_arguments)
    proof.have(iff(_zero_solves, each), "", proof.cite(optimality, b=zeros(p)), at_zero, by=_by_logic)
    bound, attained = conjuncts(proof.unfold(lam_max.args[0].args[1]))
    with proof.quietly():
        with proof.suppose(lam >= lam_max), proof.suppose(between(1, j, p), any=[j]):
            proof.note(2 * size_of <= lam, proof.apply(bound, j), by=from_given)
        with proof.suppose(each):
            top = between(1, k, p) & eq(lam_max.args[0].args[1], abs(regressor(k).T * y))
            where = proof.obtain(k, top, "", proof.apply(attained))
            proof.note(lam >= lam_max, where, proof.apply(each, k), by=from_given)
    proof.have(iff(_zero_solves, lam >= lam_max), "the greatest term decides")
    with proof.suppose(solves, show=all_of(*_consequences)):
        lean = proof.have(_leans, "", proof.cite(residual_identity))
        vanishes = proof.cite(norm1_zero)

        def is_zero(equation: Theorem, reason: str) -> Theorem:
            flat = proof.have(eq((X * b).T * (y - X * b), 0), reason, equation, by=substitution)
            short = proof.note(norm1(b) <= 0, lean, flat, by=from_given)
            return proof.have(eq(b, zeros(p)), "", vanishes, short, by=_by_logic)

        with proof.suppose(lam >= lam_max):
            proof.note(_zero_solves, by=propositionally)
            rival = proof.apply(proof.unfold(_zero_solves), b)
            flat = proof.have(norm(X * b) ** 2 <= 0, "0 is a solution too", rival, lean, by=from_given)
            is_zero(_vanishing(proof, X * b, flat), "$Xb$ is 0")
        with proof.suppose(_normal_equations):
            is_zero(
                proof.note(eq(b.T * _normal_equations.args[0], b.T * _normal_equations.args[1]), by=by_arguments),
                "multiplying by $b$",
            )
        with proof.suppose(eq(y, X * beta), eq(b, beta)):
            exact = proof.note(eq(y, X * b), assume(eq(y, X * beta)), assume(eq(b, beta)), by=substitution)
            zero = is_zero(exact, "there is no residual")
            proof.use(kernel.chain(backwards(assume(eq(b, beta))), zero))


errors = scalar(r"\varepsilon", random=True)
slope = scalar(r"\beta")
_estimate = named(r"\hat{\beta}", soft(slope + errors, lam / 2))
_inside = abs(errors) <= lam / 2


@entries.theorem(
    "lasso.bias",
    "The soft threshold is biased towards zero",
    E(_estimate) <= slope - minimum(slope, lam / 2) * P(_inside) / 2,
    assuming=[lam > 0, slope > 0, moments(errors, 1), same_law(errors, -errors)],
    remark=r"The least-squares estimate is $\beta + \varepsilon$, with a symmetric error. For a normal error the "
    "probability is positive.",
)
def bias(proof: Proof) -> None:
    mirrored, least = soft(slope - errors, lam / 2), minimum(slope, lam / 2)
    images = proof.use(kernel.same_law_images(same_law(errors, -errors), Lambda((t,), soft(slope + t, lam / 2))))
    same = proof.have(eq(E(_estimate), E(mirrored)), "the error is symmetric", conjuncts(images)[2], by=from_given)
    slack = 2 * slope - least * indicator(_inside) - _estimate - mirrored
    proof.have(
        surely(slack >= 0), "by cases", by=lambda context, goal: kernel.almost_surely(from_given(context, goal.args[0]))
    )
    mean = conjuncts(proof.axiom("monotone", X=slack))[0]
    proof.have(proof.claim.conclusion, "taking expectations", same, mean, by=from_given)


_twins = [between(1, j, p), between(1, k, p), ne(j, k), eq(regressor(j), regressor(k))]


def _unit(index: Term) -> Term:
    return named("e_{#1}", column(identity(p), index), index)


_merged = named("c", b + b[k] * _unit(j) - b[k] * _unit(k))


@entries.theorem(
    "lasso.correlated_choice",
    "The lasso may drop either of two equal regressors",
    eq(_merged[k], 0),
    loss(_merged) <= loss(b),
    assuming=[lam >= 0, *_twins],
    remark="So if $b$ is a solution, so is $c$. Nothing is random: the objective does not prefer either.",
)
def correlated_choice(proof: Proof) -> None:
    halfway = b + b[k] * _unit(j)
    same_fit = proof.have(eq(X * _merged, X * b), "the two columns are equal")
    steps = proof.cite(norm1_step, t=b[k]), proof.cite(norm1_step, b=halfway, t=-b[k], j=k)
    moved = norm1(b) + abs(b[j] + b[k]) - abs(b[j]) - abs(b[k])
    proof.have(eq(norm1(_merged), moved), "", *steps, by=from_given)
    shorter = proof.have(norm1(_merged) <= norm1(b), "the triangle inequality", proof.last, by=from_given)
    proof.have(
        loss(_merged) <= loss(b),
        "the squared error is the same",
        proof.note(eq(norm(y - X * _merged) ** 2, norm(y - X * b) ** 2), same_fit),
        shorter,
        by=as_symbols(norm(y - X * _merged) ** 2, norm(y - X * b) ** 2, norm1(_merged), norm1(b), then=from_given),
    )


def net_loss(at: Term) -> Term:
    return named("L(#1)", norm(y - X * at) ** 2 + lam * (alpha * norm1(at) + (1 - alpha) * norm(at) ** 2), at)


mixing = [lam >= 0, between(0, alpha, 1)]
net_solves = minimises(a, b, net_loss(a))
net_optimal = for_each(j, 1, p, balanced(pull(b) - 2 * lam * (1 - alpha) * b[j], b[j], lam * alpha))
_net_curvature = X.T * X + lam * (1 - alpha) * identity(p)

entries.define(
    "enet.objective",
    "The elastic net",
    net_loss(b),
    assuming=mixing,
    remark=r"An estimate is a $b$ that minimises this. It is the lasso at $\alpha = 1$, and ridge at $\alpha = 0$.",
)


@entries.theorem(
    "enet.optimality", "The optimality conditions of the elastic net", iff(net_solves, net_optimal), assuming=mixing
)
def net_optimality(proof: Proof) -> None:
    proof.have(semidefinite(_net_curvature), "both of its terms are")
    _conditions(proof, net_loss(a), _net_curvature, lam * alpha, net_optimal)


_strictly = [lam > 0, alpha >= 0, alpha < 1, net_solves]


@entries.theorem(
    "enet.unique",
    "The elastic net has only one solution",
    only_minimiser(a, b, net_loss(a)),
    assuming=_strictly,
    remark="$X$ may have any rank.",
)
def net_unique(proof: Proof) -> None:
    proof.note(lam * (1 - alpha) > 0)
    positive = proof.have(definite(_net_curvature), r"$\lambda (1 - \alpha)$ is positive")
    proof.note(net_optimal, proof.cite(net_optimality), assume(net_solves), by=_by_logic)
    general = proof.cite(penalised_quadratic, A=_net_curvature, c=X.T * y, lam=lam * alpha)
    growth = conjuncts(general)[1]
    proof.note(iff(growth.conclusion.args[0], net_optimal), by=evident)
    there, curved = net_loss(a), (a - b).T * _net_curvature * (a - b)
    with proof.suppose(ne(a, b), any=[a]):
        proof.note(ne(a - b, zeros(p)))
        bound = proof.have(there >= net_loss(b) + curved, "", general, proof.apply(growth, a), by=substitution)
        strict = proof.apply(conjuncts(proof.unfold(positive.conclusion))[1], a - b)
        proof.have(net_loss(b) < there, "the last term is positive", bound, strict, by=from_given)


@entries.theorem(
    "enet.grouping",
    "The elastic net gives equal regressors equal coefficients",
    eq(b[j], b[k]),
    assuming=[*_strictly, *_twins],
)
def grouping(proof: Proof) -> None:
    conditions = proof.have(net_optimal, "", proof.cite(net_optimality), assume(net_solves), by=_by_logic)
    same = proof.have(eq(pull(b, j), pull(b, k)), "the two columns are equal", assume(_twins[-1]), by=substitution)
    proof.have(
        eq(b[j], b[k]),
        "the slope of the penalty increases strictly with the coefficient",
        proof.apply(conditions, j),
        proof.apply(conditions, k),
        same,
        by=as_symbols(pull(b, j), pull(b, k), b[j], b[k], then=from_given),
    )
