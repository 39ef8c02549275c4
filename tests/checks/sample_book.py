"""A small book whose judgements are written out, so that its layout can be tested without proving anything."""

from dataclasses import replace
from types import SimpleNamespace

from checks.book.outline import outline
from derive.catalog import Topic
from derive.results import Counterexample, Judgement, Shown, Step, Verdict
from derive.terms import (
    INFINITY,
    Claim,
    E,
    Op,
    cov,
    eq,
    forall,
    full_column_rank,
    identity,
    iff,
    implies,
    indicator,
    integer,
    inv,
    invertible,
    make,
    matrix,
    named,
    ne,
    norm,
    only_minimiser,
    recurrence,
    roots_inside,
    scalar,
    semidefinite,
    size,
    stationary,
    symmetric,
    total,
    tr,
    var,
    vector,
    white_noise,
    zeros,
)
from tests.derive.random_terms import RandomTerms

TOPICS = [Topic("ols", "Least squares", "It projects $y$.", ()), Topic("ar", "Autoregressions", "Noise & echoes.", ())]
n, p = size("n"), size("p")
i, j, k, t = map(integer, "ijkt")
X, y, b = matrix("X", n, p), vector("y", n), vector("b", p)
A, B = matrix("A", n, n), matrix("B", n, n)
fit = named(r"\hat\beta", inv(X.T * X) * X.T * y)
loss = norm(y - X * b) ** 2


def entry(id, title, judgement, declared=None, remark="", see=None, written=""):
    topic = id.removeprefix("mistake.").partition(".")[0]
    verdict, claim = judgement.verdict, judgement.claim
    return SimpleNamespace(**locals() | {"declared": declared or verdict})


def chain(first, *links):
    steps = []
    for right, reason, *cites in links:
        steps.append(Step(eq(first, right), reason, tuple(cites), continues=bool(steps)))
        first = right
    return steps


def proved(conclusion, hypotheses, steps, axioms=()):
    return Judgement(Verdict.PROVED, Claim(conclusion, tuple(hypotheses)), "", tuple(hypotheses), axioms, tuple(steps))


NORMAL_EQUATIONS = proved(
    eq(X.T * (y - X * fit), zeros(p)),
    [full_column_rank(X)],
    [
        Step(invertible(X.T * X), "since $X$ has full column rank"),
        *chain(
            X.T * (y - X * fit),
            (X.T * y - X.T * X * fit, "expanding"),
            (X.T * y - X.T * X * inv(X.T * X) * X.T * y, r"by the definition of $\hat\beta$", "ols.fit"),
            (zeros(p), "cancelling the inverse"),
        ),
    ],
)
WRONG_ORDER = Judgement(
    Verdict.REFUTED,
    Claim(eq((A * B).T, A.T * B.T)),
    counterexample=Counterexample(
        (
            (n, Shown("2", "2")),
            (A, Shown("", r"\begin{pmatrix} 0 & 1 \\ 0 & 0 \end{pmatrix}")),
            (B, Shown("", r"\begin{pmatrix} 1 & 0 \\ 0 & 0 \end{pmatrix}")),
        ),
        eq((A * B).T, A.T * B.T),
        Shown("", r"\begin{pmatrix} 0 & 0 \\ 0 & 0 \end{pmatrix}"),
        Shown("", r"\begin{pmatrix} 0 & 0 \\ 1 & 0 \end{pmatrix}"),
    ),
)
HOSTILE = r"\input{x} </p><script>alert(1)</script> 50% & #1 ^^5c $\write18{ls}$ $\href{javascript:1}{x}$ 因此 $5"


def _least_squares():
    gap = norm(X * (b - fit)) ** 2
    best = named(r"\mathrm{SSE}", norm(y - X * fit) ** 2)
    hat = named("H", X * inv(X.T * X) * X.T)
    expanded = y.T * y - 2 * b.T * X.T * y + b.T * X.T * X * b
    minimum = [
        *chain(
            loss,
            (expanded + 2 * (b - fit).T * X.T * (y - X * fit) - 2 * (b - fit).T * X.T * (y - X * fit), "expanding"),
            (
                best + gap,
                "completing the square, where the cross term vanishes because the residual is orthogonal "
                "to every column of $X$, and so to each of their combinations",
                "ols.normal_equations",
            ),
        ),
        Step(ne(b, fit), "", supposed=True),
        Step(gap > 0, "", ("positive_norm",), depth=1),
        Step(loss > best, "by the first step", depth=1),
        Step(only_minimiser(b, fit, loss), "since $b$ was arbitrary"),
    ]
    projection = symmetric(hat) & eq(hat * hat, hat) & eq(tr(hat), p) & semidefinite(identity(n) - hat)
    clash = Judgement(
        Verdict.REFUTED, None, counterexample=Counterexample(note=r"$X y$ multiplies $n \times p$ by $n \times 1$")
    )
    return [
        entry("ols.fit", "The estimate", Judgement(Verdict.GIVEN, Claim(eq(fit, fit.args[0]), (full_column_rank(X),)))),
        entry("mistake.ols.order", "Transposing in place", WRONG_ORDER, see="ols.normal_equations"),
        entry("ols.normal_equations", "The normal equations", NORMAL_EQUATIONS, remark="R² is not needed – 0 ≤ λ."),
        entry(
            "ols.minimum",
            "The only minimum",
            proved(minimum[-1].statement, [full_column_rank(X)], minimum, ("positive_norm",)),
        ),
        entry(
            "ols.hat",
            "The hat matrix",
            Judgement(Verdict.TESTED, Claim(projection), "it held on 40 instances"),
            Verdict.PROVED,
        ),
        entry(
            "mistake.ols.shapes",
            "A missing transpose",
            clash,
            see="ols.fit",
            written=r"\hat\beta = (X^\top X)^{-1} X y",
        ),
    ]


def _autoregressions():
    x, noise = scalar("x", random=True, indices=1), scalar(r"\varepsilon", random=True, indices=1)
    phi, sigma = scalar(r"\phi", indices=1), scalar(r"\sigma")
    model = forall(t, eq(x[t], total(k, 1, p, phi[k] * x[t - k]) + noise[t]))
    weight = named(r"\psi_{#1}", recurrence(k, p, j, phi[k], indicator(eq(k, 0))), j)
    variance = eq(var(x[t]), sigma**2 * total(j, 0, INFINITY, weight**2))
    causal = [model, white_noise(t, sigma**2, noise[t]), stationary(t, x[t]), roots_inside(k, p, phi[k]), sigma > 0]
    region = iff(
        roots_inside(k, 2, phi[k]), (phi[2] > -1) & (phi[2] < 1) & (phi[2] + phi[1] < 1) & (phi[2] - phi[1] < 1)
    )
    steps = chain(
        var(x[t]),
        (E(total(j, 0, INFINITY, weight * noise[t - j]) ** 2), "by the moving-average form"),
        (total(i, 0, INFINITY, total(j, 0, INFINITY, weight * cov(noise[t - i], noise[t - j]))), "by linearity"),
        (variance.args[1], "since the noise is uncorrelated"),
    )
    return [
        entry("ar.model", "The model", Judgement(Verdict.GIVEN, Claim(model & causal[1]))),
        entry("ar.variance", "The variance", proved(variance, causal, steps)),
        entry("ar.region", "The triangle of AR(2)", proved(region, [], [Step(region, "by real algebra")])),
    ]


def hostile_entry():
    odd = scalar(r"\def\x{\x}\x<img src=x onerror=1>")
    claim = eq(named(r"}\end{document}#2$", odd), scalar(r"\text{\input{y} <b>&amp;}"))
    return entry("ar.hostile", HOSTILE, proved(claim, [], [Step(claim, HOSTILE, (HOSTILE,))] * 2), remark=HOSTILE)


def unwieldy_entry(seed):
    """Formulas and reasons far longer than a line, under suppositions nested deeper than LaTeX's lists go."""
    terms = RandomTerms(seed, without=[Op.NAMED])
    shape = terms.shape()

    def long():
        return make(Op.ADD, *(terms.value(shape, 4) for _ in range(1 + seed % 5)))

    steps = chain(long(), *((long(), "for a reason that goes on " * (1 + 3 * place)) for place in range(3)))
    steps += [Step(terms.proposition(4), "since $x > 0$", depth=depth, supposed=depth < 7) for depth in range(8)]
    steps += [replace(step, depth=7) for step in steps[:3]]
    judgement = proved(eq(long() / sum(terms.scalar(3) for _ in range(6)), long()), [terms.proposition(4)], steps)
    return entry(f"ar.unwieldy_{seed}", "A title that goes on " * (1 + seed % 6), judgement)


def sample_book(*extra, reference=()):
    words = "a vector that is not zero has a positive length"
    axiom = SimpleNamespace(
        name="positive_norm", title="Lengths", statement=implies(ne(y, zeros(n)), norm(y) > 0), words=words
    )
    return outline(TOPICS, [*_least_squares(), *_autoregressions(), *extra], [axiom], reference)
