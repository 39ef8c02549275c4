"""Exact mathematics: prove a formula for every size, or refute it with a small counterexample.

derive.prove(r"(AB)^\\top = BA", assume=r"Let $A$ and $B$ be symmetric $n \\times n$ matrices")
derive.find(r"\\operatorname{Var}(Ax)", assume=r"Let $x$ be a random vector with covariance $\\Sigma$")
derive.catalog["ols.normal_equations"].latex()
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.results import Counterexample, Judgement, Step, Verdict
from derive.terms import Claim

if TYPE_CHECKING:
    from derive.catalog import catalog
    from derive.finding import Derivation, find
    from derive.proof import Proof, StepError
    from derive.prover import prove

__all__ = [
    "Claim",
    "Counterexample",
    "Derivation",
    "Judgement",
    "Proof",
    "Step",
    "StepError",
    "Verdict",
    "catalog",
    "find",
    "prove",
]

_HOMES = {
    "find": "derive.finding",
    "Derivation": "derive.finding",
    "prove": "derive.prover",
    "Proof": "derive.proof",
    "StepError": "derive.proof",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a command pays only for what it needs.
    if name == "catalog":
        return import_module("derive.catalog")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'derive' has no attribute {name!r}")
