"""That the formulas by which code is judged are the moments and the weights of the models that they name."""

from derive import kernel
from derive.catalog import mixed_models, moving_averages, quantities
from derive.catalog.autocorrelations import ar1_acf, ar1_model, slope
from derive.catalog.entry import Entries
from derive.catalog.lags import (
    Phi,
    Theta,
    by_numbers,
    eps,
    f,
    family,
    g,
    gamma,
    given,
    h,
    impulse,
    j,
    mu,
    noise,
    one_sided,
    parts,
    phi,
    q,
    sigma,
    step,
    steps,
    t,
    theta,
)
from derive.catalog.series import recurrence_unique
from derive.proof import Proof
from derive.tactics.congruence import replaced
from derive.terms import Op, Term, between, body_at, eq, named, rebuild, substitute, subterms, unnamed

entries = Entries()

_REMARK = "The column $g$ is the one against which code is audited. It holds lag $h$ in entry $h + 1$."
_DEFINED = {entry.id: entry for entry in quantities.entries}
_listed = between(0, h, quantities.m)
_columns = {phi: family(lambda at: quantities.phi[at]), theta: family(lambda at: quantities.theta[at])}


def _listed_at(id: str, label: str) -> Term:
    """An oracle's entry for lag h."""
    listing = substitute(_DEFINED[id].term, {quantities.sigma2: sigma**2})
    return named(label, unnamed(listing))[h + 1]


_first_order = _listed_at("ar.ar1_autocovariances", "g")


@entries.theorem(
    "ar.ar1_listed",
    "The listed autocovariances are those of an AR(1)",
    eq(gamma(h), _first_order),
    assuming=[*ar1_model, sigma > 0, _listed],
    remark=_REMARK,
)
def ar1_listed(proof: Proof) -> None:
    known = proof.cite(ar1_acf)
    variance, decay, _ = parts(known)
    steps(
        proof,
        gamma(h),
        (slope**h * gamma(0), "", decay, known),
        (slope**h * sigma**2 / (1 - slope**2), "", variance, known),
        (_first_order, "by definition"),
    )


_average = _listed_at("ma.autocovariances_minus", "g")


@entries.theorem(
    "ma.listed",
    "The listed autocovariances are those of a moving average",
    eq(gamma(h), _average),
    assuming=[noise, substitute(moving_averages.model, _columns), _listed],
    remark=_REMARK,
)
def ma_listed(proof: Proof) -> None:
    moving_averages.note_moments(proof, proof.claim.hypotheses[1], substitute(mu + Theta(eps, t), _columns))
    general = proof.cite(moving_averages.shock_response, {theta: _columns[theta]})
    value = step(proof, parts(general)[2].conclusion, "", general)
    with proof.suppose(eq(h, 0)):
        agreement = eq(value.conclusion.args[1], _average)
        moved = replaced(proof.context, agreement, {h: given(eq(h, 0))})
        assert moved is not None
        same = kernel.tautology(agreement, moved, proof.use(kernel.by_algebra(moved.conclusion.args[1])))
        proof.have(eq(gamma(h), _average), "each shock meets itself", kernel.chain(value, same))
    for case, reason in (((h > 0) & (h <= q), "keeping the shared shocks"), (h > q, "both sides are 0")):
        with proof.suppose(case):
            same = step(proof, eq(value.conclusion.args[1], _average), None, value)
            proof.have(eq(gamma(h), _average), reason, kernel.chain(value, same))
    proof.note(eq(h, 0) | ((h > 0) & (h <= q)) | (h > q), given(_listed), by=by_numbers)


_green = _listed_at("arma.green_weights_minus", "g")
_quotient = substitute(mixed_models.psi(h), _columns)


@entries.theorem(
    "arma.weights_listed",
    "The listed weights are those of the quotient",
    eq(_quotient, _green),
    assuming=[substitute(Phi.stable, _columns), _listed],
    remark=_REMARK,
)
def weights_listed(proof: Proof) -> None:
    [listed] = [part for part in subterms(_green) if part.op is Op.RECURRENCE]
    ours, theirs = (
        Phi._replace(coefficients=lambda at: quantities.phi[at]),
        Theta._replace(coefficients=lambda at: quantities.theta[at]),
    )

    def weight(at: Term) -> Term:
        return named("w_{#1}", rebuild(listed, [*listed.args[:2], at, *listed.args[3:]]), at)

    def quotient(at: Term) -> Term:
        return substitute(_quotient, {h: at})

    before, after = parts(kernel.definition(unnamed(weight(j))))
    known = proof.cite(mixed_models.quotient, _columns)
    step(proof, one_sided(weight), None, before)
    with proof.suppose(j >= 0, any=[j]):
        forcing = body_at(listed, j)
        for case in (eq(j, 0), ~eq(j, 0)):
            with proof.quietly(), proof.suppose(case):
                step(proof, eq(theirs(impulse, j), forcing), None, given(case))
        same = proof.note(eq(theirs(impulse, j), forcing))
        steps(
            proof,
            ours(quotient, j),
            (theirs(impulse, j), "", known),
            (forcing, "the coefficient of $B^j$", same),
            (ours(weight, j), "the listed weights obey this recurrence", after),
        )
    agree = proof.cite(recurrence_unique, {phi: _columns[phi], f: family(quotient), g: family(weight)})
    steps(proof, _quotient, (weight(h), "", agree), (_green, "by definition"))
