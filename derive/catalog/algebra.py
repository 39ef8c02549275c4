"""Facts of algebra that several topics cite."""

from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.terms import FALSE, as_term, eq, forall, ne, scalar

entries = Entries()

a, b, c, t = map(scalar, "abct")
never_negative = forall(t, a * t**2 + 2 * b * t + c >= 0)


@entries.theorem("algebra.discriminant", "A quadratic that is never negative", b**2 <= a * c, assuming=[never_negative])
def discriminant(proof: Proof) -> None:
    with proof.suppose(eq(a, 0), ne(b, 0), show=FALSE):
        proof.have(
            as_term(0) <= -1, "its value at $t = -(c + 1)/(2b)$", proof.apply(never_negative, -(c + 1) / (2 * b))
        )
    with proof.suppose(ne(a, 0), show=b**2 <= a * c):
        proof.have(a > 0, "otherwise it is negative for large $t$")
        proof.have(c - b**2 / a >= 0, "its value at $t = -b/a$", proof.apply(never_negative, -b / a))
    proof.have(b**2 <= a * c, "if $a$ is 0, so is $b$")
