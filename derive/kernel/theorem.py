"""The type that only the kernel's rules make."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NoReturn

from derive.kernel.errors import KernelError
from derive.terms import Sort, Term


class Theorem:
    """`hypotheses ⊢ conclusion`: whatever the free symbols stand for, the conclusion holds at almost every outcome at
    which the hypotheses do. A proposition with nothing random in it is the same at every outcome.

    Python cannot seal a class. The constructor refuses, and a test checks that only the kernel calls `concluded`.
    """

    __slots__ = ("axioms", "conclusion", "hypotheses")

    hypotheses: frozenset[Term]
    conclusion: Term
    axioms: frozenset[str]

    def __init__(self, *args: object) -> None:
        raise KernelError("only the kernel's rules make a theorem")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise KernelError("a theorem cannot be changed")

    def __reduce__(self) -> NoReturn:
        raise KernelError("a theorem cannot be stored: prove it again")

    def __repr__(self) -> str:
        return f"{', '.join(sorted(map(repr, self.hypotheses)))} ⊢ {self.conclusion!r}"


def concluded(conclusion: Term, hypotheses: Iterable[Term] = (), axioms: Iterable[str] = ()) -> Theorem:
    if conclusion.sort is not Sort.PROPOSITION:
        raise KernelError(f"{conclusion!r} is not a proposition")
    theorem = object.__new__(Theorem)
    object.__setattr__(theorem, "hypotheses", frozenset(hypotheses))
    object.__setattr__(theorem, "conclusion", conclusion)
    object.__setattr__(theorem, "axioms", frozenset(axioms))
    return theorem


def following(conclusion: Term, *premises: Theorem) -> Theorem:
    """A conclusion that rests on all that its premises rest on."""
    if not all(type(premise) is Theorem for premise in premises):
        raise KernelError("a premise is not a theorem")
    hypotheses = frozenset().union(*[premise.hypotheses for premise in premises])
    return concluded(conclusion, hypotheses, frozenset().union(*[premise.axioms for premise in premises]))
