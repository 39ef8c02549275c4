"""The trusted kernel: the only code that makes a `Theorem`. This is its whole interface.

Logic       assume  discharge  cut  tautology  generalise  specialise  instantiate  induction
Outcomes    almost_surely  at_outcome
Equality    congruence  chain
Meaning     definition  same_optimiser
Algebra     normalise  by_algebra  finite_moments  lyapunov
Axioms      axiom  by_arithmetic (z3), and the schemas: fundamental_theorem  taylor  independent_images
            independent_part  independent_pair  same_law_images  same_named_law  named_law
            and those of the modules `laws`, `conditioning`, `integrals` and `limits`, which are used by their names
Verdicts    `certificate.confirmed`, which `domain.examine` guards with the conditions in `definedness`

A rule that does not apply raises `KernelError`. A side condition is never assumed in silence: it is a hypothesis of
the theorem, until `cut` removes it with a proof.
"""

from derive.kernel import matrix_axioms as _matrix_axioms  # noqa: F401  (states its axioms)
from derive.kernel.algebra import by_algebra, finite_moments, lyapunov, normalise
from derive.kernel.arithmetic import by_arithmetic
from derive.kernel.axioms import AXIOMS, Axiom, axiom
from derive.kernel.definitions import definition, same_optimiser
from derive.kernel.errors import KernelError, TooMuchWork
from derive.kernel.laws import named_law
from derive.kernel.logic import (
    almost_surely,
    assume,
    at_outcome,
    chain,
    congruence,
    cut,
    discharge,
    generalise,
    induction,
    instantiate,
    same,
    specialise,
    tautology,
)
from derive.kernel.schemas import (
    fundamental_theorem,
    independent_images,
    independent_pair,
    independent_part,
    same_law_images,
    same_named_law,
    taylor,
)
from derive.kernel.theorem import Theorem

__all__ = [
    "AXIOMS",
    "Axiom",
    "KernelError",
    "Theorem",
    "TooMuchWork",
    "almost_surely",
    "assume",
    "at_outcome",
    "axiom",
    "by_algebra",
    "by_arithmetic",
    "chain",
    "congruence",
    "cut",
    "definition",
    "discharge",
    "finite_moments",
    "fundamental_theorem",
    "generalise",
    "independent_images",
    "independent_pair",
    "independent_part",
    "induction",
    "instantiate",
    "lyapunov",
    "named_law",
    "normalise",
    "same",
    "same_law_images",
    "same_named_law",
    "same_optimiser",
    "specialise",
    "tautology",
    "taylor",
]
