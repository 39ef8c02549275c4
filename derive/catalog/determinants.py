"""Determinants of matrices that are partitioned or updated."""

from derive.catalog.entry import Entries
from derive.catalog.inverses import A, D, I_n, I_p, S, U, V, n, p, partitioned
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols
from derive.tactics.inverses import block_by_block
from derive.terms import Term, block, det, eq, inv, invertible, zeros

entries = Entries()

_above, _below = zeros(n, p), zeros(p, n)


def _factorised(proof: Proof, lower: Term, upper: Term, *, lower_first: bool) -> None:
    """That the determinant of the partitioned matrix is the product of those of its triangular factors."""
    factors = (lower, upper) if lower_first else (upper, lower)
    product = proof.have(eq(factors[0] * factors[1], partitioned), "eliminating a block", by=block_by_block)
    with proof.quietly():
        first, _, beside, last = lower.args
        turned = block([[first.T, beside.T], [_below, last.T]])
        proof.axiom("triangular_determinant", 0, A=first.T, B=beside.T, D=last.T)
        proof.note(eq(det(lower), det(turned)), proof.note(eq(lower.T, turned)), by=as_symbols(lower, turned))
        proof.axiom("triangular_determinant", 0, A=upper.args[0], B=upper.args[1], D=upper.args[3])
    hidden = as_symbols(lower, upper, partitioned)
    proof.have(eq(det(partitioned), det(lower) * det(upper)), "determinants multiply", product, by=hidden)


@entries.theorem(
    "matrix.block_determinant",
    "The determinant of a partitioned matrix",
    eq(det(partitioned), det(A) * det(S)),
    assuming=[invertible(A)],
)
def block_determinant(proof: Proof) -> None:
    _factorised(proof, block([[I_n, _above], [V * inv(A), I_p]]), block([[A, U], [_below, S]]), lower_first=True)
    proof.have(proof.claim.conclusion, "both factors are triangular")


@entries.theorem(
    "matrix.block_determinant_lower",
    "The same, from the lower block",
    eq(det(partitioned), det(D) * det(A - U * inv(D) * V)),
    assuming=[invertible(D)],
)
def block_determinant_lower(proof: Proof) -> None:
    lower, upper = block([[A - U * inv(D) * V, _above], [V, D]]), block([[I_n, U * inv(D)], [_below, I_p]])
    _factorised(proof, lower, upper, lower_first=False)
    proof.have(proof.claim.conclusion, "both factors are triangular")


@entries.theorem(
    "matrix.determinant_lemma",
    "The matrix determinant lemma",
    eq(det(A + U * V), det(A) * det(I_p + V * inv(A) * U)),
    assuming=[invertible(A)],
    remark="With $A = I$ this is Sylvester's identity.",
)
def determinant_lemma(proof: Proof) -> None:
    proof.calc(
        det(A + U * V),
        (det(block([[A, -U], [V, I_p]])), "", proof.cite(block_determinant_lower, U=-U, D=I_p)),
        (det(A) * det(I_p + V * inv(A) * U), "", proof.cite(block_determinant, U=-U, D=I_p)),
    )
