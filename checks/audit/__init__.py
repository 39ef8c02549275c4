"""Test a function against the exact value of the formula that it claims to compute.

    >>> import numpy as np
    >>> audit(np.var, "variance").convention
    'divisor_n'
    >>> print(audit(lambda x: (np.mean(x * x) - np.mean(x) ** 2), "variance").verdict)
    unstable

`import checks` imports this file, so everything heavy waits until a function is audited.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from checks.audit.errors import AuditError

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from checks.audit.introspection import Method
    from checks.audit.report import Report

__all__ = ["AuditError", "assert_correct", "audit"]

ROUNDS = 12


def audit(
    function: Callable[..., object] | property | Method,
    quantity: str | None = None,
    *,
    formula: str | None = None,
    assume: str | Iterable[str] = (),
    symbols: Mapping[str, str] | None = None,
    gradient: str | None = None,
    keywords: Mapping[str, object] | None = None,
    result: str | int | None = None,
    convention: str | None = None,
    dtypes: DTypeLike | Iterable[DTypeLike] | None = None,
    seed: int = 0,
    rounds: int = ROUNDS,
) -> Report:
    """Call `function` on a few hundred hard inputs, and compare each result with the exact one.

    `function` may also be a method, such as `pandas.Series.var`, or an estimator's class. `keywords` are further
    arguments for it, and `result` names the attribute, key or position of its result that is meant.

    Name a `quantity`, or give a LaTeX `formula` with the sentences to `assume` and, where an argument is not named
    after its symbol, `symbols={"rate": r"\\lambda"}`. With `gradient`, a symbol, the formula is a loss and the function
    should compute its gradient by that symbol.

    `convention` pins the one that is meant ("default" included), so that any other is wrong. `dtypes` narrows the types
    of the arrays passed. Each of the `rounds` tries every kind of hard input once. Misuse raises `AuditError`.
    """
    from checks.audit import calling, inputs, introspection, quantities, runner

    target, keywords = introspection.as_target(function), keywords or {}
    if isinstance(seed, bool) or not isinstance(seed, int):
        raise AuditError(f"the seed must be an integer, not {seed!r}")
    if not isinstance(rounds, int) or rounds < 1:
        raise AuditError(f"rounds must be a positive integer, not {rounds!r}")
    if quantity is not None and formula is None:
        if assume or symbols or gradient:
            raise AuditError("assumptions, symbols and gradients belong to a formula, not to a named quantity")
        wanted = quantities.find(quantity)
    elif formula is not None and quantity is None:
        from checks.audit.formula import read_formula

        declared = [each for each in introspection.signature_of(target) if each.name not in keywords]
        sentences = [assume] if isinstance(assume, str) else [*assume]
        wanted = read_formula(declared, formula, sentences, symbols or {}, gradient)
    else:
        raise AuditError("give either a quantity, such as 'variance', or a formula")
    caller = calling.Caller(target, wanted, keywords, result)
    return runner.run(caller, convention=convention, dtypes=inputs.as_dtypes(dtypes), seed=seed, rounds=rounds)


def assert_correct(function: Callable[..., object], quantity: str | None = None, **options: Any) -> Report:
    """`audit` for a test suite: raise `AssertionError`, with the report, if the function is unstable or wrong."""
    __tracebackhide__ = True
    report = audit(function, quantity, **options)
    if not report.passed:
        raise AssertionError(str(report))
    return report
