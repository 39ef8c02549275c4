"""The exact evaluator: values of terms, instances of hypotheses, and counterexamples.

It shares the term language with the kernel and nothing else, so that each can test the other.

    A, B = matrix("A", n, n), matrix("B", n, n)
    trial(Claim(eq((A * B).T, A * B), (symmetric(A), symmetric(B)))).counterexample   # two 2 x 2 matrices
    value(det(A), {A: [[1, 2], [3, 4]]})                                              # -2

The layers, each of which imports only those before it:

    values/      rationals, balls, matrices, power series, polynomials, asymptotic expansions
    chance/      laws, integrals, expectations, conditioning, distributions
    rules/       the meaning of each operator
    instances/   from hypotheses to values that satisfy them

`screening` looks at a claim on pooled instances, `run` and `worst_case` search for a counterexample, and `trials` joins
them.
"""

from derive.evaluate.data import DataError, Outcomes, value
from derive.evaluate.outcome import Effort, Instance, Outcome, Trial
from derive.evaluate.screening import generic_values, screen
from derive.evaluate.trials import check, trial, witness
from derive.evaluate.values.limits import EvaluationError, Undecided, Undefined

__all__ = [
    "DataError",
    "Effort",
    "EvaluationError",
    "Instance",
    "Outcome",
    "Outcomes",
    "Trial",
    "Undecided",
    "Undefined",
    "check",
    "generic_values",
    "screen",
    "trial",
    "value",
    "witness",
]
