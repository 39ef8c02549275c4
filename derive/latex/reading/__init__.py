r"""LaTeX to terms.

    text --scanner, syntax--> chains of untyped trees --search--> readings

`search` makes passes over a tree. In each, `propositions` and `values` give every node its term, with the help of the
modules named for a notation (`products`, `scripts`, `probability/`, `analysis/`), and `context` keeps what is learnt.

`parse(text, scope)` does it all for one value or statement. A document's reader takes the stages apart:

    chain = formula(r"(AB)^\top &= B^\top A^\top \\ &= BA").chains[0]     # spans, signs, side conditions
    head(chain.sides[0]), mentions(chain.sides[0])                        # a definition, or a claim?
    for reading in readings(chain.step(1), scope):                        # likeliest first
        reading.term, reading.guesses

What cannot be read raises `ReadError`, with the place and the cause. Only `ShapeClash` means that it is wrong.
"""

from derive.latex.reading.analysis.proportions import variables_of
from derive.latex.reading.context import About, Guess
from derive.latex.reading.declarations import membership, sizes
from derive.latex.reading.errors import Ambiguous, LimitExceeded, Misfit, ReadError, ShapeClash, Span
from derive.latex.reading.heads import Head, head, mentions
from derive.latex.reading.scope import Definition, Form, Hint, Operator, Scope, Signature, defines
from derive.latex.reading.search import Reading, parse, read, readings
from derive.latex.reading.syntax.grammar import expression, key, relation
from derive.latex.reading.syntax.layout import Chain, Formula, Link, Sign, branches, formula
from derive.latex.reading.syntax.macros import Macros
from derive.latex.reading.tree import Kind, Node
from derive.latex.reading.usage import values_in

__all__ = [
    "About",
    "Ambiguous",
    "Chain",
    "Definition",
    "Form",
    "Formula",
    "Guess",
    "Head",
    "Hint",
    "Kind",
    "LimitExceeded",
    "Link",
    "Macros",
    "Misfit",
    "Node",
    "Operator",
    "ReadError",
    "Reading",
    "Scope",
    "ShapeClash",
    "Sign",
    "Signature",
    "Span",
    "branches",
    "defines",
    "expression",
    "formula",
    "head",
    "key",
    "membership",
    "mentions",
    "parse",
    "read",
    "readings",
    "relation",
    "sizes",
    "values_in",
    "variables_of",
]
