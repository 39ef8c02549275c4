"""What two correlations imply about the third."""

from derive.catalog.algebra import discriminant
from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.terms import (
    ONE,
    ZERO,
    Operand,
    Term,
    all_of,
    as_term,
    between,
    block,
    corr,
    det,
    eq,
    iff,
    moments,
    named,
    number,
    rounds_to,
    scalar,
    semidefinite,
    sqrt,
    var,
    vector,
)

entries = Entries()

X, Y, Z = (scalar(name, random=True) for name in "XYZ")
a, b, c = map(scalar, "abc")


def correlation_matrix(first: Operand, second: Operand, third: Operand) -> Term:
    return named("R", block([[1, first, third], [first, 1, second], [third, second, 1]]))


def determinant(first: Term, second: Term, third: Term) -> Term:
    return 1 - first**2 - second**2 - third**2 + 2 * first * second * third


R = correlation_matrix(a, b, c)
correlated = [
    *(moments(quantity, 2) for quantity in (X, Y, Z)),
    *(var(quantity) > 0 for quantity in (X, Y, Z)),
    eq(a, corr(X, Y)),
    eq(b, corr(Y, Z)),
    eq(c, corr(X, Z)),
]


@entries.theorem(
    "corr.semidefinite",
    "When three numbers form a semidefinite matrix",
    iff(semidefinite(R), all_of(abs(a) <= 1, abs(b) <= 1, determinant(a, b, c) >= 0)),
)
def when_semidefinite(proof: Proof) -> None:
    def form(*parts: Operand) -> Term:
        direction = block([[part] for part in parts])
        return direction.T * R * direction

    with proof.suppose(semidefinite(R), show=all_of(abs(a) <= 1, abs(b) <= 1, determinant(a, b, c) >= 0)):
        proof.calc(1 - a**2, (form(1, -a, 0), "expanding"), (">=", 0, "$R$ is semidefinite"))
        proof.calc(1 - b**2, (form(0, -b, 1), "expanding"), (">=", 0, "likewise"))
        t = scalar("t")
        with proof.suppose(any=[t]):
            quadratic = (1 - a**2) * t**2 + 2 * (c - a * b) * t + (1 - b**2)
            proof.calc(quadratic, (form(t, -a * t - b, 1), "expanding"), (">=", 0, "likewise"))
        proof.have(determinant(a, b, c) >= 0, "", proof.cite(discriminant, a=1 - a**2, b=c - a * b, c=1 - b**2))
    v = vector("v", 3)
    with (
        proof.suppose(abs(a) <= 1, abs(b) <= 1, determinant(a, b, c) >= 0, show=semidefinite(R)),
        proof.suppose(any=[v]),
    ):
        remainder = (1 - a**2) * v[1] ** 2 + 2 * (c - a * b) * v[1] * v[3] + (1 - b**2) * v[3] ** 2
        proof.calc(
            v.T * R * v,
            ((v[2] + a * v[1] + b * v[3]) ** 2 + remainder, "completing the square"),
            (">=", remainder, "dropping it"),
            (">=", 0, "the discriminant is not positive"),
        )


@entries.theorem(
    "corr.determinant",
    "The determinant of a correlation matrix",
    semidefinite(R),
    eq(det(R), determinant(a, b, c)),
    det(R) >= 0,
    assuming=correlated,
)
def correlation_determinant(proof: Proof) -> None:
    standardised = named("u", block([[quantity / sqrt(var(quantity))] for quantity in (X, Y, Z)]))
    same = proof.have(eq(R, var(standardised)), "each quantity is scaled to variance 1")
    proof.have(semidefinite(R), "it is a covariance matrix", same, proof.note(semidefinite(var(standardised))))
    proof.calc(det(R), (determinant(a, b, c), "expanding"), (">=", 0, "", when_semidefinite))


def limits(first: Operand, second: Operand) -> tuple[Term, Term]:
    first, second = as_term(first), as_term(second)
    reach = sqrt((1 - first**2) * (1 - second**2))
    return first * second - reach, first * second + reach


def within_limits(first: Operand, second: Operand) -> Term:
    return between(limits(first, second)[0], c, limits(first, second)[1])


@entries.theorem(
    "corr.attainable",
    "The possible values of a third correlation",
    iff(semidefinite(R), within_limits(a, b)),
    assuming=[abs(a) <= 1, abs(b) <= 1],
    remark="Every semidefinite matrix is a covariance matrix, so each value between the limits occurs.",
)
def attainable(proof: Proof) -> None:
    proof.have(iff(semidefinite(R), determinant(a, b, c) >= 0), "", proof.cite(when_semidefinite))
    proof.have(eq(determinant(a, b, c), (1 - a**2) * (1 - b**2) - (c - a * b) ** 2), "completing the square in $c$")
    proof.have(iff(determinant(a, b, c) >= 0, within_limits(a, b)), "taking roots")


@entries.theorem("corr.range", "The range of a third correlation", within_limits(a, b), assuming=correlated)
def correlation_range(proof: Proof) -> None:
    known = proof.have(semidefinite(R), "", proof.cite(correlation_determinant))
    bounded = proof.have((abs(a) <= 1) & (abs(b) <= 1), "", known, proof.cite(when_semidefinite))
    proof.have(within_limits(a, b), "", known, bounded, proof.cite(attainable))


@entries.theorem(
    "corr.positive_transitive",
    "When positive correlation carries over",
    c >= 0,
    assuming=[*correlated, a > 0, b > 0, a**2 + b**2 >= 1],
    remark="Less is not enough: with $a = b = 0.7$, $c = -0.01$ is possible.",
)
def positive_transitive(proof: Proof) -> None:
    limit = proof.cite(correlation_range)
    bounded = proof.note(
        (abs(a) <= 1) & (abs(b) <= 1), proof.use(correlation_determinant.theorem), proof.use(when_semidefinite.theorem)
    )
    proof.calc(c, (">=", limits(a, b)[0], "", limit), (">=", 0, "$(1 - a^2)(1 - b^2)$ is at most $a^2 b^2$", bounded))


_a, _b = number("0.8"), number("0.9")


@entries.theorem(
    "corr.height_example",
    "An impossible third correlation",
    ~semidefinite(correlation_matrix(_a, _b, -_b)),
    rounds_to(limits(_a, _b)[0], "0.4585"),
    rounds_to(limits(_a, _b)[1], "0.9815"),
    remark="With correlations 0.8 and 0.9, the third lies between these limits, and so cannot be $-0.9$.",
)
def height_example(proof: Proof) -> None:
    proof.have(rounds_to(limits(_a, _b)[0], "0.4585"), "the lower limit")
    proof.have(rounds_to(limits(_a, _b)[1], "0.9815"), "the upper limit")
    proof.have(
        ~semidefinite(correlation_matrix(_a, _b, -_b)), "$-0.9$ is outside", proof.cite(attainable, a=_a, b=_b, c=-_b)
    )


_high, _low, _most = number("0.8"), number("0.6"), number("0.96")
_TABLE = ((ONE, ONE, ONE, ONE), (ZERO, ZERO, -ONE, ONE), (_high, _low, ZERO, _most), (_high, -_low, -_most, ZERO))


def _row(first: Term, second: Term, least: Term, most: Term) -> Term:
    rows: list[list[Operand]] = [[1, first, c], [first, 1, second], [c, second, 1]]
    return iff(semidefinite(block(rows)), between(least, c, most))


@entries.theorem("corr.range_table", "Four ranges", *(_row(*line) for line in _TABLE))
def range_table(proof: Proof) -> None:
    for line in _TABLE:
        proof.have(_row(*line), "", proof.cite(attainable, a=line[0], b=line[1]))
