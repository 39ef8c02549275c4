"""Proof search. It only ever asks the kernel for theorems, so a fault here can lose a proof but not fake one."""

from derive.tactics.context import Context, NotProved, OutOfSteps, Search, attempt
from derive.tactics.inference import axiom_part, instance_of
from derive.tactics.prover import Prover

__all__ = ["Context", "NotProved", "OutOfSteps", "Prover", "Search", "attempt", "axiom_part", "instance_of"]
