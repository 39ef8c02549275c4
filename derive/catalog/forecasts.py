"""Forecasts of linear processes, and the variance of conditionally heteroscedastic ones."""

from derive import terms as T
from derive.catalog.entry import Entries
from derive.evaluate import Outcomes
from derive.proof import Proof
from derive.terms import INFINITY, MINUS_INFINITY, E, Term, eq, forall, mean_given

entries = Entries()

x, e = T.scalar("x", random=True, indices=1), T.scalar(r"\varepsilon", random=True, indices=1)
phi, theta, sigma, omega, alpha, beta = map(T.scalar, (r"\phi", r"\theta", r"\sigma", r"\omega", r"\alpha", r"\beta"))
t, s, h = map(T.integer, "tsh")
past = T.history(s, MINUS_INFINITY, t, x[s])


def _driven(value: Term) -> list[Term]:
    noise = [T.white_noise(t, sigma**2, e[t]), T.mutually_independent(t, MINUS_INFINITY, INFINITY, e[t])]
    return [*noise, T.stationary(t, x[t]), forall(t, eq(x[t], value)), abs(phi) < 1]


@entries.theorem(
    "forecast.ar1",
    "Forecasts of an AR(1)",
    eq(mean_given(x[t + h], past), phi**h * x[t]),
    eq(T.var_given(x[t + h], past), sigma**2 * (1 - phi ** (2 * h)) / (1 - phi**2)),
    assuming=[*_driven(phi * x[t - 1] + e[t]), h >= 1],
    remark="The noise must be independent. If it is only uncorrelated, this is the best linear forecast.",
)
def ar1(proof: Proof) -> None:
    mean, variance = proof.claim.conclusion.args
    proof.have(mean, "by induction on $h$, as new noise is independent of the past")
    proof.have(variance, r"likewise: each step multiplies it by $\phi^2$ and adds $\sigma^2$")


@entries.theorem(
    "forecast.arma11",
    "The one-step forecast of an ARMA(1, 1)",
    eq(mean_given(x[t + 1], past), phi * x[t] - theta * e[t]),
    assuming=[*_driven(phi * x[t - 1] + e[t] - theta * e[t - 1]), abs(theta) < 1],
)
def arma11(proof: Proof) -> None:
    proof.have(eq(mean_given(e[t + 1], past), 0), "new noise is independent of the past")
    proof.have(eq(mean_given(e[t], past), e[t]), "the process is invertible, so its past fixes its noise")
    proof.have(proof.claim.conclusion, "the model's equation")


r, before = T.scalar("r", random=True), T.scalar("r_{-}", random=True)
v, earlier = T.scalar("v", random=True), T.scalar("v_{-}", random=True)


@entries.theorem(
    "forecast.garch_variance",
    "The variance of a GARCH(1, 1)",
    eq(E(r**2), omega / (1 - alpha - beta)),
    assuming=[
        eq(mean_given(r**2, v), v),
        eq(mean_given(before**2, earlier), earlier),
        eq(v, omega + alpha * before**2 + beta * earlier),
        eq(E(before**2), E(r**2)),
        alpha + beta < 1,
    ],
    instance={**dict.fromkeys((r, before, v, earlier), Outcomes([1], [1])), omega: 1, alpha: 0, beta: 0},
    remark="Here $r$ is a return and $v$ its conditional variance, and $r_{-}$ and $v_{-}$ are those of the period "
    "before. Stationarity gives both returns one mean square.",
)
def garch_variance(proof: Proof) -> None:
    proof.calc(
        E(r**2),
        (E(v), "the tower rule"),
        (omega + alpha * E(before**2) + beta * E(earlier), "the model's equation"),
        (omega + (alpha + beta) * E(r**2), "the tower rule again, and stationarity"),
    )
    proof.have(proof.claim.conclusion, "solving")
