"""Principal components of two variables, with two worked examples."""

from derive.catalog.entry import Entries
from derive.catalog.principal_components import eigenvalue_sums
from derive.kernel import Theorem, assume
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols, from_given
from derive.tactics.inference import conjuncts
from derive.terms import (
    Operand,
    Term,
    as_term,
    block,
    det,
    eigenvalue,
    eq,
    identity,
    implies,
    named,
    ne,
    number,
    ones,
    rounds_to,
    scalar,
    semidefinite,
    sqrt,
    tr,
    unnamed,
    vector,
    zeros,
)

entries = Entries()

a, b, c, t, v = *map(scalar, "abct"), vector("v", 2)


def symmetric_pair(first: Operand, shared: Operand, second: Operand) -> Term:
    return named("C", block([[first, shared], [shared, second]]))


def spectrum(pair: Term) -> list[Term]:
    return [eigenvalue(pair, 1), eigenvalue(pair, 2)]


C = symmetric_pair(a, b, c)
_gap = sqrt((a - c) ** 2 + 4 * b**2)


@entries.theorem(
    "pca.two_variables",
    "The eigenvalues for two variables",
    eq(eigenvalue(C, 1), (a + c + _gap) / 2),
    eq(eigenvalue(C, 2), (a + c - _gap) / 2),
)
def two_variables(proof: Proof) -> None:
    first, second = spectrum(C)
    sums = proof.cite(eigenvalue_sums, C=C)
    added = proof.have(eq(first + second, a + c), "", sums, by=from_given)
    squared = proof.have(eq(first**2 + second**2, a**2 + 2 * b**2 + c**2), "likewise", sums, by=from_given)
    ordered = proof.apply(conjuncts(proof.axiom("spectral", A=C))[1], 1, 2)
    bare = as_symbols(first, second, then=from_given)
    apart = proof.have(
        eq(first - second, _gap), "taking the root that is not negative", added, squared, ordered, by=bare
    )
    proof.have(proof.claim.conclusion, "adding and subtracting", added, apart, by=bare)


def _exact(proof: Proof, pair: Term, centre: Term, reach: Term) -> Theorem:
    first, shared, _, second = unnamed(pair).args
    values = eq(eigenvalue(pair, 1), centre + reach) & eq(eigenvalue(pair, 2), centre - reach)
    return proof.have(values, "", proof.cite(two_variables, a=first, b=shared, c=second), by=from_given)


def _rounded(proof: Proof, exact: Theorem, *roundings: Term) -> None:
    for rounding in roundings:
        meaning = proof.unfold(rounding)
        proof.have(rounding, "evaluating the root", meaning, exact, by=from_given)


small = symmetric_pair(5, 1, 3)
_polynomial = eq(det(small - t * identity(2)), t**2 - 8 * t + 14)
_printed = [rounds_to(value, digits) for value, digits in zip(spectrum(small), ("5.41", "2.59"), strict=True)]
_total = eq(eigenvalue(small, 1) + eigenvalue(small, 2), 8)


@entries.theorem(
    "pca.eigen_example",
    "The eigenvalues of a small covariance matrix",
    _polynomial,
    eq(eigenvalue(small, 1), 4 + sqrt(2)),
    eq(eigenvalue(small, 2), 4 - sqrt(2)),
    *_printed,
    _total,
    semidefinite(small),
    remark="The eigenvalues add up to the total variance, $5 + 3$.",
)
def eigen_example(proof: Proof) -> None:
    proof.have(_polynomial, "expanding the determinant")
    exact = _exact(proof, small, as_term(4), sqrt(2))
    _rounded(proof, exact, *_printed)
    proof.have(_total, "adding", exact, by=from_given)
    with proof.suppose(any=[v]):
        squares = 4 * v[1] ** 2 + (v[1] + v[2]) ** 2 + 2 * v[2] ** 2
        proof.calc(v.T * small * v, (squares, "completing a square"), (">=", 0, "no square is negative"))


scores = named("X", block([[90, 85], [70, 65], [80, 78], [60, 52]]))
_means = named(r"\bar{x}", scores.T * ones(4) / 4)
_centred = named(r"\tilde{X}", scores - ones(4) * _means.T)
_covariance = named("C", _centred.T * _centred / 4)
students = symmetric_pair(125, 140, number("159.5"))
_correlation = named("r", _covariance[1, 2] / sqrt(_covariance[1, 1] * _covariance[2, 2]))


@entries.theorem(
    "pca.students_covariance",
    "The scores of four students in two subjects",
    eq(_means, block([[75], [70]])),
    eq(_centred, block([[15, 15], [-5, -5], [5, 8], [-15, -18]])),
    eq(_covariance, unnamed(students)),
    rounds_to(_correlation, "0.9915"),
    remark="The divisor is $n = 4$. The two scores are highly correlated.",
)
def students_covariance(proof: Proof) -> None:
    reasons = ("averaging each column", "subtracting the means", "multiplying out", "evaluating the root")
    for part, reason in zip(proof.claim.conclusion.args, reasons, strict=True):
        proof.have(part, reason)


_major, _minor = spectrum(students)
_characteristic = eq(det(students - t * identity(2)), t**2 - number("284.5") * t + number("337.5"))
_figures = [
    rounds_to(_major, "283.3"),
    rounds_to(_minor, "1.2"),
    rounds_to(_major / tr(students), "0.996"),
    rounds_to(_minor / tr(students), "0.004"),
]
_directions = [(_major, v[1] * v[2] > 0), (_minor, v[1] * v[2] < 0)]


def _is_eigenvector(value: Term) -> Term:
    return eq(students * v, value * v) & ne(v, zeros(2))


@entries.theorem(
    "pca.students_eigenvalues",
    "The principal components of those scores",
    _characteristic,
    *_figures,
    *(implies(_is_eigenvector(value), signs) for value, signs in _directions),
    remark="The first component weights the subjects with one sign: it is overall ability. The second contrasts them.",
)
def students_eigenvalues(proof: Proof) -> None:
    proof.have(_characteristic, "expanding the determinant")
    exact = _exact(proof, students, number("142.25"), sqrt(318361) / 4)
    _rounded(proof, exact, *_figures)
    with proof.quietly(), proof.suppose(eq(v[1], 0), eq(v[2], 0)):
        proof.calc(v, (block([[v[1]], [v[2]]]), ""), (zeros(2), ""))
    nonzero = proof.last
    for value, signs in _directions:
        with proof.suppose(_is_eigenvector(value)):
            top = proof.note(eq((students * v)[1], (value * v)[1]), assume(eq(students * v, value * v)))
            row_one = proof.have(eq(140 * v[2], (value - 125) * v[1]), "the first row", top, by=from_given)
            some = proof.note(ne(v[1], 0) | ne(v[2], 0), nonzero, assume(ne(v, zeros(2))))
            proof.have(signs, "comparing the eigenvalue with 125", row_one, some, exact, by=from_given)
