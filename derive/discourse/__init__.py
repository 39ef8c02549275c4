r"""From sentences to assertions.

    pieces --text--> sentences --tokens, grammar--> clauses --descriptions, meanings--> assertions

    for sentence in sentences(pieces_of(r"Let $A$ be a symmetric $n \times n$ matrix.")):
        analysis = analyse(sentence, {math: formula(math.text) for math in sentence.formulas})

`supposed` gives what a relation asserts once it is taken as given, and `proposition` the term of a hypothesis.
"""

from derive.discourse.analysis import analyse
from derive.discourse.assertions import (
    SUPPOSING,
    Analysis,
    Assertion,
    Declares,
    Defines,
    Depends,
    Force,
    Said,
    Supposes,
    Turn,
    Unread,
    Varies,
    Withdraws,
)
from derive.discourse.propositions import proposition
from derive.discourse.relations import supposed
from derive.discourse.subjects import Subject, named_in, subject, subjects, template
from derive.discourse.text import Break, Citation, Math, Piece, Sentence, assumption_pieces, pieces_of, sentences

__all__ = [
    "SUPPOSING",
    "Analysis",
    "Assertion",
    "Break",
    "Citation",
    "Declares",
    "Defines",
    "Depends",
    "Force",
    "Math",
    "Piece",
    "Said",
    "Sentence",
    "Subject",
    "Supposes",
    "Turn",
    "Unread",
    "Varies",
    "Withdraws",
    "analyse",
    "assumption_pieces",
    "named_in",
    "pieces_of",
    "proposition",
    "sentences",
    "subject",
    "subjects",
    "supposed",
    "template",
]
