"""The notation that the time-series modules share, and their way of writing a chain of substitutions."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derive import kernel
from derive.kernel import Theorem
from derive.proof import Proof
from derive.tactics import Context
from derive.tactics.inference import axiom_part, conjuncts, mapped
from derive.tactics.library import Citable
from derive.tactics.substitution import substitution
from derive.terms import (
    INFINITY,
    ZERO,
    Lambda,
    Operand,
    Term,
    all_of,
    as_term,
    cov,
    eq,
    forall,
    fresh,
    implies,
    indicator,
    integer,
    named,
    number,
    recurrence,
    roots_inside,
    scalar,
    size,
    stationary,
    surely,
    total,
    white_noise,
)

Values = Callable[[Term], Term]  # a sequence, or a process

n, p, q = size("n"), size("p"), size("q")
h, i, j, k, m, s, t = map(integer, "hijkmst")
f, g, u, phi, theta = (scalar(name, indices=1) for name in ("f", "g", "u", r"\phi", r"\theta"))
x, y, eps = (scalar(name, random=True, indices=1) for name in ("x", "y", r"\varepsilon"))
sigma, mu, intercept = scalar(r"\sigma"), scalar(r"\mu"), scalar("c")

noise = white_noise(t, sigma**2, eps[t])
is_stationary = stationary(t, x[t])


HALF = number("1/2")


def impulse(at: Term) -> Term:
    return named(r"\delta_{#1}", indicator(eq(at, 0)), at)


class LagPolynomial(NamedTuple):
    """1 - Σ c_k B^k."""

    letter: str
    coefficients: Values
    order: Term
    variable: Term
    inverse_letter: str

    def past(self, values: Values, at: Term) -> Term:
        index = fresh(self.variable, at.free | values(at).free)
        return total(index, 1, self.order, self.coefficients(index) * values(-index if at is ZERO else at - index))

    def __call__(self, values: Values, at: Term) -> Term:
        return named(self.letter + "(B) #1", values(at) - self.past(values, at), values(at))

    def inverse(self, at: Term) -> Term:
        """A coefficient of the reciprocal, as a power series."""
        weight = recurrence(
            self.variable, self.order, at, self.coefficients(self.variable), indicator(eq(self.variable, 0))
        )
        return named(self.inverse_letter + "_{#1}", weight, at)

    @property
    def at_one(self) -> Term:
        return named(self.letter + "(1)", 1 - total(self.variable, 1, self.order, self.coefficients(self.variable)))

    @property
    def stable(self) -> Term:
        return roots_inside(self.variable, self.order, self.coefficients(self.variable))

    def of_order(self, order: int, coefficients: Values | None = None) -> LagPolynomial:
        return self._replace(order=number(order), coefficients=coefficients or self.coefficients)

    @property
    def for_phi(self) -> dict[Term, Term | Lambda]:
        """What puts this polynomial in the place of Φ, in a theorem that is cited."""
        return {p: self.order, phi: family(self.coefficients)}

    @property
    def for_theta(self) -> dict[Term, Term | Lambda]:
        return {q: self.order, theta: family(self.coefficients)}


Phi = LagPolynomial(r"\Phi", phi, p, k, r"\psi")
Theta = LagPolynomial(r"\Theta", theta, q, i, r"\pi")


def family(values: Values) -> Lambda:
    place = integer("l")
    return Lambda((place,), values(place))


def series(body: Term, first: Operand = 0) -> Term:
    return total(j, first, INFINITY, body)


def filtered(weights: Values, values: Values, at: Term) -> Term:
    index = fresh(j, at.free)
    return total(index, 0, INFINITY, weights(index) * values(at - index))


def one_sided(weights: Values) -> Term:
    return forall(j, implies(j < 0, eq(weights(j), 0)))


def convolved(coefficients: Values, values: Values, at: Term) -> Term:
    return total(m, 0, n, coefficients(m) * values(at - m))


def constant(value: Operand) -> Lambda:
    return family(lambda _: as_term(value))


def always(left: Term, right: Operand) -> Term:
    return surely(forall(t, eq(left, right)))


def gamma(at: Operand) -> Term:
    return named(r"\gamma_{#1}", cov(x[t] if as_term(at) is ZERO else x[t + at], x[t]), at)


def rho(at: Operand) -> Term:
    return named(r"\rho_{#1}", gamma(at) / gamma(0), at)


def parts(theorem: Theorem) -> list[Theorem]:
    return conjuncts(theorem)


def given(proposition: Term) -> Theorem:
    """A hypothesis or a supposition, to be substituted."""
    return kernel.assume(proposition)


def step(proof: Proof, statement: Term, reason: str | None, *using: Theorem | Citable) -> Theorem:
    """A step by substitution, which is hidden if it has no reason."""
    if reason is None:
        return proof.note(statement, *using, by=substitution)
    return proof.have(statement, reason, *using, by=substitution)


def steps(proof: Proof, start: Term, *links: tuple[Operand | str | Theorem | Citable, ...]) -> Theorem:
    """A chain in which each link is proved by substitution."""
    return proof.calc(start, *links, by=substitution)


def mean_square(quantity: Term) -> list[Theorem]:
    """That E[X^2] is not negative, and that it is 0 only if X^2 is."""
    square = kernel.instantiate(kernel.by_algebra(mu**2 >= 0), {mu: quantity})
    return parts(kernel.cut(axiom_part("monotone", X=quantity**2), kernel.almost_surely(square)))


def entrywise(proof: Proof, equation: Term, entries: Theorem) -> Theorem:
    """An equation of columns, from one for their entries."""
    meaning = kernel.definition(equation)
    return proof.use(kernel.tautology(equation, meaning, step(proof, meaning.conclusion.args[1], None, entries)))


def conclude_stationary(proof: Proof, process: Term, reason: str, *using: Theorem) -> Theorem:
    """That a process in t is stationary, from equations for its mean and its covariances."""
    meaning = proof.unfold(stationary(t, process))
    finite, *steady = meaning.conclusion.args[1].args
    known = [proof.note(finite), *(step(proof, part, None, *using) for part in steady)]
    return proof.have(stationary(t, process), reason, kernel.tautology(stationary(t, process), meaning, *known))


def weights_in(proof: Proof, existence: Term) -> list[Theorem]:
    """Name the weights f that are supposed to exist, without repeating the supposition. Returns what they satisfy."""
    with proof.quietly():
        return parts(proof.obtain(f, existence.args[1], ""))


def divided(equation: Theorem, divisor: Term) -> Theorem:
    return mapped(equation, lambda side: side / divisor)


def by_numbers(context: Context, goal: Term) -> Theorem:
    """By real arithmetic, from the theorems that the step was given and no others."""
    premises = all_of(*(theorem.conclusion for theorem in context.given))
    return kernel.tautology(
        goal, context.settled(kernel.by_arithmetic(implies(premises, goal), context.signs)), *context.given
    )
