"""Series and recurrences, as the theory of linear filters needs them."""

from derive.catalog.entry import Entries
from derive.catalog.lags import (
    Phi,
    convolved,
    f,
    family,
    g,
    given,
    j,
    k,
    m,
    n,
    one_sided,
    p,
    parts,
    series,
    step,
    steps,
)
from derive.proof import Proof
from derive.terms import (
    Lambda,
    Term,
    between,
    eq,
    for_each,
    forall,
    if_else,
    implies,
    scalar,
    substitute,
    summable,
    total,
)

entries = Entries()

_ends = forall(j, implies(j > m, eq(f[j], 0)))


@entries.theorem(
    "algebra.finite_series",
    "A series that ends",
    summable(j, 0, f[j]),
    eq(series(f[j]), total(j, 0, m, f[j])),
    assuming=[m >= -1, _ends],
)
def finite_series(proof: Proof) -> None:
    tail = step(proof, summable(j, 0, f[j + m + 1]), "every term is 0", proof.axiom("comparison", 0, a=0), given(_ends))
    proof.have(summable(j, 0, f[j]), "the first terms do not matter", tail, proof.axiom("series", 1, a=0, b=m + 1))
    steps(
        proof,
        series(f[j]),
        (total(j, 0, m, f[j]) + series(f[j], m + 1), "splitting the series", proof.axiom("series", 2, a=0, b=m)),
        (total(j, 0, m, f[j]), "the rest is 0", given(_ends)),
    )


@entries.theorem(
    "algebra.delayed_series",
    "Delaying a series",
    summable(j, 0, f[j - k]),
    eq(series(f[j - k]), series(f[j])),
    assuming=[k >= 0, one_sided(f), summable(j, 0, f[j])],
)
def delayed_series(proof: Proof) -> None:
    delayed = family(lambda at: f[at - k])
    step(proof, summable(j, 0, f[j + k - k]), None, given(summable(j, 0, f[j])))
    proof.have(
        summable(j, 0, f[j - k]),
        "the first terms do not matter",
        proof.last,
        proof.axiom("series", 1, a=0, b=k, f=delayed),
    )
    split = proof.axiom("series", 2, a=0, b=k - 1, f=delayed)
    steps(
        proof,
        series(f[j - k]),
        (total(j, 0, k - 1, f[j - k]) + series(f[j - k], k), "splitting the series", split),
        (series(f[j]), "the first $k$ terms are 0", given(one_sided(f))),
    )


F, weight = scalar("F", indices=2), scalar("w", indices=1)
_rows_converge = for_each(k, 1, p, summable(j, 0, F[k, j]))


def _interchanged(last: Term) -> Term:
    inner = total(k, 1, last, weight[k] * F[k, j])
    return summable(j, 0, inner) & eq(series(inner), total(k, 1, last, weight[k] * series(F[k, j])))


@entries.theorem(
    "algebra.series_interchange",
    "A finite sum of series",
    *_interchanged(p).args,
    assuming=[_rows_converge],
    instance={F: Lambda((k, j), if_else(j <= 3, k + j, 0))},
)
def interchange(proof: Proof) -> None:
    statement = implies(m <= p, _interchanged(m))
    step(proof, substitute(statement, {m: 0}), None, proof.axiom("comparison", 0, a=0))
    with proof.induction(m, 0, statement), proof.suppose(m + 1 <= p):
        so_far = proof.apply(given(statement))
        proof.apply(given(_rows_converge), m + 1)
        earlier = family(lambda at: total(k, 1, m, weight[k] * F[k, at]))
        added = proof.axiom("series", 0, a=0, c=1, d=weight[m + 1], f=earlier, g=family(lambda at: F[m + 1, at]))
        inner = total(k, 1, m + 1, weight[k] * F[k, j])
        steps(
            proof,
            series(inner),
            (
                series(total(k, 1, m, weight[k] * F[k, j])) + weight[m + 1] * series(F[m + 1, j]),
                "two series add",
                added,
            ),
            (total(k, 1, m + 1, weight[k] * series(F[k, j])), "the induction hypothesis", so_far),
        )
        step(proof, _interchanged(m + 1), None, proof.last, parts(added)[0])
    proof.apply(proof.last, p)


_same_forcing = forall(j, implies(j >= 0, eq(Phi(f, j), Phi(g, j))))


@entries.theorem(
    "algebra.recurrence_unique",
    "A recurrence has one solution",
    forall(j, eq(f[j], g[j])),
    assuming=[one_sided(f), one_sided(g), _same_forcing],
)
def recurrence_unique(proof: Proof) -> None:
    agree = forall(j, implies(j < m, eq(f[j], g[j])))
    step(proof, substitute(agree, {m: 0}), "both are 0", given(one_sided(f)), given(one_sided(g)))
    with proof.induction(m, 0, agree):
        newest = steps(
            proof,
            f[m],
            (Phi(g, m) + Phi.past(f, m), "the recurrence", given(_same_forcing)),
            (g[m], "the earlier terms agree", given(agree)),
        )
        with proof.quietly(), proof.suppose(j < m + 1, any=[j], show=eq(f[j], g[j])):
            with proof.suppose(j < m):
                proof.apply(given(agree), j)
            with proof.suppose(~(j < m)):
                at_m = proof.note(eq(j, m))
                proof.note(eq(f[j], g[j]), step(proof, eq(f[j], f[m]) & eq(g[j], g[m]), None, at_m), newest)
    below = proof.last
    with proof.quietly(), proof.suppose(any=[j], show=eq(f[j], g[j])):
        with proof.suppose(j >= 0):
            proof.apply(below, j + 1, j)
        with proof.suppose(~(j >= 0)):
            proof.apply(below, 0, j)


@entries.theorem(
    "algebra.convolution",
    "A polynomial times a power series",
    one_sided(lambda at: convolved(weight, f, at)),
    summable(j, 0, convolved(weight, f, j)),
    assuming=[one_sided(f), summable(j, 0, f[j])],
)
def convolution(proof: Proof) -> None:
    step(proof, proof.claim.conclusion.args[0], "every term is 0", given(one_sided(f)))
    with proof.suppose(between(1, k, n + 1), any=[k]):
        step(proof, summable(j, 0, f[j - (k - 1)]), "", proof.cite(delayed_series, k=k - 1))
    added = proof.cite(
        interchange, {p: n + 1, F: Lambda((k, j), f[j - (k - 1)]), weight: family(lambda at: weight[at - 1])}
    )
    step(proof, summable(j, 0, convolved(weight, f, j)), "", added)
