"""Terms, sentences and derivations as LaTeX, MathML and Unicode.

A function that returns words returns prose with mathematics between dollars, which `prose_to_latex`, `prose_to_html`
and `prose_to_text` finish. Whatever a name, a label or a reason holds, it comes out as text or as harmless mathematics.
"""

from derive.latex.writing.blocks import DisplayedLink
from derive.latex.writing.mathml import to_mathml
from derive.latex.writing.meanings import definitions
from derive.latex.writing.propositions import to_latex
from derive.latex.writing.prose import prose_to_html, prose_to_latex, prose_to_text
from derive.latex.writing.render import derivation, derivation_html
from derive.latex.writing.sentences import clauses, declarations, describe
from derive.latex.writing.tidy import tidied
from derive.latex.writing.tokens import safe_math
from derive.latex.writing.unicode import latex_to_text, to_text

__all__ = [
    "DisplayedLink",
    "clauses",
    "declarations",
    "definitions",
    "derivation",
    "derivation_html",
    "describe",
    "latex_to_text",
    "prose_to_html",
    "prose_to_latex",
    "prose_to_text",
    "safe_math",
    "tidied",
    "to_latex",
    "to_mathml",
    "to_text",
]
