"""Derivations as a lecturer writes them: one idea a line, with its reason, ending in the form that a textbook has.

Nothing here is trusted. Rules write lines, and `checking.py` puts each to the kernel.

    algebra that keeps brackets   products, algebra, evident, ordering, fractions, factoring, linear
    what a rule may use           worksheet
    the rules                     calculus, slopes, logarithms, moments, laws, models, processes, integrals, sums,
                                  labels, inverses, guesses
    their order                   calculation, shortening
    whole problems                solving, optima, proofs
"""

from derive.steps.proofs import explained

__all__ = ["explained"]
