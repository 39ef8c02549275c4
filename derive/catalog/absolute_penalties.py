"""The minimum of a convex quadratic plus a 1-norm, which the lasso and the elastic net share."""

from derive.catalog.entry import Entries
from derive.kernel import assume
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols, from_given
from derive.tactics.inference import conjuncts
from derive.tactics.prover import propositionally
from derive.tactics.substitution import substitution
from derive.terms import (
    FALSE,
    Lambda,
    Term,
    between,
    column,
    eq,
    for_each,
    forall,
    identity,
    iff,
    implies,
    indicator,
    integer,
    matrix,
    minimises,
    named,
    ne,
    norm1,
    scalar,
    semidefinite,
    sign,
    size,
    substitute,
    total,
    vector,
    zeros,
)

entries = Entries()

p, i, j = size("p"), integer("i"), integer("j")
a, b, c, A = vector("a", p), vector("b", p), vector("c", p), matrix("A", p, p)
lam, q, g, u, t = scalar(r"\lambda"), *map(scalar, "qgut")


def balanced(pull: Term, coefficient: Term, penalty: Term) -> Term:
    """The pull is a subgradient of the penalty times the absolute value, at the coefficient."""
    return implies(eq(coefficient, 0), abs(pull) <= penalty) & implies(
        ne(coefficient, 0), eq(pull, penalty * sign(coefficient))
    )


def _rise(step: Term) -> Term:
    return q * step**2 - g * step + lam * (abs(u + step) - abs(u))


_never_falls = forall(t, _rise(t) >= 0)


@entries.theorem(
    "algebra.corner_minimum",
    "A minimum of a parabola plus an absolute value",
    iff(_never_falls, balanced(g, u, lam)),
    assuming=[q >= 0, lam >= 0],
)
def corner_minimum(proof: Proof) -> None:
    s, h, k = map(scalar, "shk")
    proof.note(q * u**2 >= 0)
    small = (s > 0) & (s < 1)
    for_small = forall(s, implies(small, h <= k * s))
    with proof.quietly(), proof.suppose(any=[h, k]), proof.suppose(k >= 0), proof.suppose(for_small, show=h <= 0):
        short = h / (1 + h + k)
        with proof.suppose(h > 0):
            proof.note(FALSE, proof.apply(for_small, short), by=from_given)
    in_the_limit = proof.last
    with proof.suppose(_never_falls):
        limits = []
        for slope, curvature, step, growth, label in (
            (g - lam, q, s, s, "s"),
            (-g - lam, q, -s, s, "-s"),
            (lam * abs(u) - g * u, q * u**2, -s * u, -s * abs(u), "-su"),
        ):
            with proof.suppose(small, any=[s]):
                proof.have(
                    slope <= curvature * s,
                    f"taking $t = {label}$, and dividing by $s$",
                    proof.apply(_never_falls, step),
                    proof.note(abs(u + step) - abs(u) <= growth, by=from_given),
                    by=as_symbols(abs(u + step), abs(u), then=from_given),
                )
            limits.append(proof.apply(in_the_limit, slope, curvature))
        both = proof.have((abs(g) <= lam) & (lam * abs(u) <= g * u), "letting $s$ tend to 0", *limits, by=from_given)
        proof.have(balanced(g, u, lam), "by the sign of $u$", both, by=from_given)
    with proof.suppose(balanced(g, u, lam)), proof.suppose(any=[t]):
        corner = proof.have(
            lam * (abs(u + t) - abs(u)) >= g * t, "by the sign of $u$", assume(balanced(g, u, lam)), by=from_given
        )
        proof.have(_rise(t) >= 0, "adding $qt^2$", corner, by=as_symbols(abs(u + t), abs(u), then=from_given))


@entries.theorem(
    "algebra.norm1_step",
    "The 1-norm when one entry moves",
    eq(norm1(b + t * column(identity(p), j)), norm1(b) + abs(b[j] + t) - abs(b[j])),
    assuming=[between(1, j, p)],
)
def norm1_step(proof: Proof) -> None:
    moved = b + t * column(identity(p), j)
    changed = abs(b[i]) + indicator(eq(i, j)) * (abs(b[j] + t) - abs(b[j]))
    with proof.quietly(), proof.suppose(between(1, i, p), any=[i], show=eq(abs(moved[i]), changed)):
        with proof.suppose(eq(i, j)):
            proof.note(eq(abs(moved[i]), changed), assume(eq(i, j)), by=substitution)
        with proof.suppose(ne(i, j)):
            proof.note(eq(abs(moved[i]), changed))
    proof.calc(
        norm1(moved),
        (total(i, 1, p, abs(moved[i])), "by definition"),
        (total(i, 1, p, changed), "only term $j$ changes", proof.last),
        (norm1(b) + abs(b[j] + t) - abs(b[j]), "summing"),
        by=substitution,
    )


@entries.theorem("algebra.norm1_zero", "Only 0 has 1-norm 0", implies(norm1(b) <= 0, eq(b, zeros(p))))
def norm1_zero(proof: Proof) -> None:
    terms = conjuncts(proof.axiom("nonnegative_sum", a=1, b=p, f=Lambda((j,), abs(b[j]))))[1]
    with proof.suppose(norm1(b) <= 0, show=eq(b, zeros(p))), proof.suppose(between(1, j, p), any=[j]):
        small = proof.have(abs(b[j]) <= norm1(b), "no term of the sum is negative", proof.apply(terms, j))
        proof.have(eq(b[j], 0), "only 0 has absolute value 0", small, by=from_given)


def _objective(at: Term) -> Term:
    return named("f(#1)", at.T * A * at - 2 * c.T * at + lam * norm1(at), at)


_pull = named("g", 2 * (c - A * b))
_optimal = for_each(j, 1, p, balanced(_pull[j], b[j], lam))


@entries.theorem(
    "algebra.penalised_quadratic",
    "The minimum of a convex quadratic plus a 1-norm",
    iff(minimises(a, b, _objective(a)), _optimal),
    implies(_optimal, forall(a, _objective(a) >= _objective(b) + (a - b).T * A * (a - b))),
    assuming=[semidefinite(A), lam >= 0],
)
def penalised_quadratic(proof: Proof) -> None:
    least = minimises(a, b, _objective(a))
    form = conjuncts(proof.unfold(semidefinite(A)))[1]
    with proof.suppose(least), proof.suppose(between(1, j, p), any=[j]):
        unit = named("e_{#1}", column(identity(p), j), j)
        rise = substitute(_rise(t), {q: A[j, j], g: _pull[j], u: b[j]})
        with proof.suppose(any=[t]):
            change = _objective(b + t * unit) - _objective(b)
            same = proof.have(eq(rise, change), "", proof.cite(norm1_step), by=substitution)
            lowest = proof.apply(proof.unfold(least), b + t * unit)
            proof.have(rise >= 0, "$b$ is a minimum", same, lowest, by=from_given)
        proof.note(A[j, j] >= 0, proof.apply(form, unit), by=from_given)
        corner = proof.cite(corner_minimum, q=A[j, j], g=_pull[j], u=b[j])
        proof.have(balanced(_pull[j], b[j], lam), "", corner, by=propositionally)
    curved = (a - b).T * A * (a - b)
    with proof.suppose(_optimal), proof.suppose(any=[a]):
        gap = lam * abs(a[j]) - lam * abs(b[j]) - _pull[j] * (a[j] - b[j])
        with proof.suppose(between(1, j, p), any=[j]):
            bare = as_symbols(_pull[j], a[j], b[j], then=from_given)
            proof.have(gap >= 0, "by the sign of $b_j$", proof.apply(_optimal, j), by=bare)
        rest = proof.axiom("nonnegative_sum", a=1, b=p, f=Lambda((j,), gap))
        proof.calc(
            _objective(a),
            (_objective(b) + curved + total(j, 1, p, gap), "expanding about $b$"),
            (">=", _objective(b) + curved, "no term is negative", rest),
        )
    growth = proof.last
    with proof.suppose(_optimal, show=least), proof.suppose(any=[a]):
        bounds = proof.apply(growth, a), proof.apply(form, a - b)
        proof.have(_objective(b) <= _objective(a), "$A$ is semidefinite", *bounds, by=from_given)
