"""The steps that simple and multiple regression share: from the residuals `e = Mε` to laws, tests and intervals."""

from __future__ import annotations

from dataclasses import dataclass

from derive.catalog import normal_pivots
from derive.catalog.entry import Entry
from derive.catalog.normal_pivots import alpha, covers, errors, new_error, normal_errors, sigma, t_cutoff
from derive.kernel import Theorem
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols
from derive.terms import (
    Operand,
    P,
    Term,
    chi_square,
    distributed,
    eq,
    fisher,
    independent,
    named,
    norm,
    normal,
    quantile,
    student,
)


@dataclass(frozen=True)
class Estimate:
    """An estimate of a target, whose error has variance `factor` times sigma^2."""

    value: Term
    target: Term
    factor: Term

    @property
    def error(self) -> Term:
        return self.value - self.target

    @property
    def error_law(self) -> Term:
        return distributed(self.error, normal(0, self.factor * sigma**2))


@dataclass(frozen=True)
class Residuals:
    """The residuals of a fit, with the projection that makes them from the errors and the entry that says so."""

    values: Term
    projection: Term
    freedom: Term
    source: Entry
    summaries: tuple[Term, ...]  # of the design: no step here needs to look inside them

    @property
    def squares(self) -> Term:
        return named(r"\mathrm{SSE}", norm(self.values) ** 2)

    @property
    def variance(self) -> Term:
        return named("s^2", self.squares / self.freedom)

    @property
    def variance_law(self) -> Term:
        return distributed(self.freedom * self.variance / sigma**2, chi_square(self.freedom))

    def projected(self, proof: Proof) -> Theorem:
        return proof.have(eq(self.values, self.projection * errors), "", self.source)

    def prove_variance_law(self, proof: Proof) -> Theorem:
        """Returns the fact that the residuals are the projected errors."""
        projected = self.projected(proof)
        law = proof.cite(normal_pivots.projection_chi_square, M=self.projection, d=self.freedom)
        proof.have(self.variance_law, "", law, projected, by=as_symbols(self.values, self.projection))
        return projected

    def prove_independent(self, proof: Proof, quantity: Term, weights: Term, *facts: Theorem) -> None:
        """A quantity is independent of s^2. The facts write it with `weights`, which M annihilates, and give e = Mε."""
        plainly = as_symbols(quantity, weights, self.values, self.projection)
        why = "they are jointly normal and uncorrelated"
        apart = proof.have(independent(quantity, self.values), why, proof.note(normal_errors), *facts, by=plainly)
        self.pass_to_variance(proof, quantity, apart)

    def pass_to_variance(self, proof: Proof, quantity: Term, apart: Theorem) -> None:
        plainly = as_symbols(quantity, self.values)
        proof.have(independent(quantity, self.variance), "$s^2$ is a function of $e$", apart, by=plainly)

    def prove_prediction_error(self, proof: Proof, law: Term, weights: Term, *facts: Theorem) -> None:
        """The law of a prediction's error, and that it is independent of the residuals.

        The facts give the error and its variance by `weights`, which M is known to annihilate.
        """
        error = law.args[0]
        lemma = proof.cite(normal_pivots.new_errors, a=weights, b=1, eta=new_error, M=self.projection)
        plainly = as_symbols(error, weights, self.values, self.projection, *self.summaries)
        proof.have(law, "", lemma, *facts, by=plainly)
        proof.have(independent(error, self.values), "", lemma, self.projected(proof), *facts, by=plainly)

    def prove_interval(self, proof: Proof, estimate: Estimate, squared_error: Term) -> None:
        """The t interval with this squared standard error, once the laws and the independence are known."""
        values = {"U": estimate.value, "Y": estimate.target, "c": estimate.factor}
        lemma = proof.cite(normal_pivots.t_interval, V=self.variance, d=self.freedom, **values)
        interval = covers(estimate.value, estimate.target, squared_error, self.freedom)
        proof.have(interval, "", lemma, by=as_symbols(estimate.value, estimate.target, self.variance, *self.summaries))

    def t_test(self, statistic: Term) -> tuple[Term, Term]:
        """The statistic's law, and the size of the two-sided test."""
        return distributed(statistic, student(self.freedom)), eq(P(abs(statistic) > t_cutoff(self.freedom)), alpha)

    def f_test(self, statistic: Term, tested: Operand) -> tuple[Term, Term]:
        """The statistic's law, and the size of the test that rejects when it is large."""
        law = fisher(tested, self.freedom)
        return distributed(statistic, law), eq(P(statistic > quantile(law, alpha)), alpha)

    def prove_t_size(self, proof: Proof, statistic: Term) -> None:
        proof.have(self.t_test(statistic)[1], "", proof.cite(normal_pivots.t_two_sided, T=statistic, d=self.freedom))

    def prove_f_size(self, proof: Proof, statistic: Term, tested: Operand) -> None:
        tail = proof.axiom("quantiles", 3, X=statistic, c=tested, d=self.freedom)
        proof.have(self.f_test(statistic, tested)[1], "the definition of the quantile", tail, by=as_symbols(statistic))
