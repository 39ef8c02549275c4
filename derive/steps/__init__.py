"""Derivations as a lecturer writes them: one idea a line, with its reason, ending in the form that a textbook has.

Nothing here is trusted. Rules write lines, and `checking.py` puts each to the kernel.

    products, algebra, fractions, factoring, linear      algebra that keeps an author's brackets
    worksheet                                            what the rules may use, and how a rule is applied
    calculus, moments, laws, processes, integrals, sums, labels, inverses, guesses      the rules
    calculation, shortening                              the order of the rules
    solving, optima, proofs                              equations, optima, and statements that are already proved
"""

from derive.steps.proofs import explained

__all__ = ["explained"]
