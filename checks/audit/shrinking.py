"""Make a failing input small enough to check on paper.

The one-pass variance might first fail on 23 float32 values near −1000. Shrinking widens the type, deletes rows and
tries plainer values, until it is left with something like (1e8, 1e8 + 1).

A candidate replaces the input if it is simpler, is still valid, and fails in the same way and about as badly: a fault
shrunk to the edge of the tolerance would convince nobody. Work is counted in trials, so a seed gives one result.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from checks.audit.inputs import Argument, Arguments, Floats
from checks.audit.trial import AuditSubject, Failure
from derive.terms import ONE, Op, Term

_BUDGET = 260


def shrink(subject: AuditSubject, failure: Failure) -> Failure:
    symbols = tuple(subject.quantity.parameters.values())
    severity, excess = min(failure.severity, 0.1) / 3, min(failure.excess / 3, 100)
    best, budget = failure, float(_BUDGET)
    tried: set[bytes] = set()

    def improves(candidate: Arguments) -> bool:
        nonlocal best, budget
        key = b"|".join(repr(np.shape(part)).encode() + np.asarray(part).tobytes() for part in candidate)
        if key in tried or _complexity(candidate) >= _complexity(best.call.arguments):
            return False
        tried.add(key)
        problem = subject.problem(candidate)
        if problem is None:
            return False
        budget -= 1 + sum(map(np.size, candidate)) / 200
        found = subject.judge(subject.call(candidate), problem)
        if not found or found.fault is not best.fault or type(found.call.error) is not type(best.call.error):
            return False
        if found.severity < severity or found.excess < excess:
            return False
        best = found
        return True

    passes: tuple[Callable[[Arguments], Iterator[Arguments]], ...] = (
        _plainer_types,
        _smaller_counts,
        lambda arguments: _deletions(symbols, arguments),
        _plainer_columns,
        _plainer_entries,
    )
    while budget > 0:
        before = best
        for candidates in passes:
            while any(budget > 0 and improves(candidate) for candidate in candidates(best.call.arguments)):
                pass
        if best is before:
            break
    return _worsened(subject, best)


def _worsened(subject: AuditSubject, failure: Failure) -> Failure:
    """Move data that sit far from zero further out, while that makes a slight error plainer to see."""
    for _ in range(6):
        if failure.severity >= 0.5:
            break
        arguments = failure.call.arguments
        for place, table in _reals(failure.call.arguments):
            offsets = _decimal(table[0], 1) * (np.ptp(table, axis=0) < abs(table[0]) / 100) * (abs(table[0]) > 1)
            arguments = _replaced(arguments, place, table + 9 * offsets * (len(table) > 1))
        found = subject.failure(arguments)
        if not found or found.fault is not failure.fault or found.severity <= failure.severity:
            break
        failure = found
    return failure


def _complexity(arguments: Arguments) -> tuple[float, ...]:
    """Fewer entries, then the usual type, then fewer characters, then magnitudes nearer to 1."""
    arrays = [np.asarray(argument) for argument in arguments]
    entries = sum(
        argument if isinstance(argument, int) and argument > 0 else np.size(argument) for argument in arguments
    )
    unusual = sum(array.dtype != np.float64 for array in arrays if array.ndim)
    if entries > 200:
        return entries, unusual
    values = np.concatenate([array.ravel() for array in arrays], dtype=float)
    texts = [np.format_float_scientific(entry + 0.0, trim="-") for array in arrays for entry in array.flat]
    characters = sum(len(text.partition("e")[0]) for text in texts) + int(np.sum(values != np.rint(values)))
    return entries, unusual, characters, float(np.sum(abs(np.log(abs(values[values != 0]))) + 0.1))


def _replaced(arguments: Arguments, place: int, values: NDArray[Any]) -> Arguments:
    old = arguments[place]
    with np.errstate(all="ignore"):
        new: Argument = values.reshape(old.shape).astype(old.dtype) if isinstance(old, np.ndarray) else values.item()
    return (*arguments[:place], new, *arguments[place + 1 :])


def _plainer_types(arguments: Arguments) -> Iterator[Arguments]:
    for place, argument in enumerate(arguments):
        if isinstance(argument, np.ndarray) and argument.dtype != np.float64:
            yield (*arguments[:place], argument.astype(float), *arguments[place + 1 :])


def _smaller_counts(arguments: Arguments) -> Iterator[Arguments]:
    for place, count in enumerate(arguments):
        if isinstance(count, int):
            for smaller in (1, 2, count // 2, count - 1):
                if smaller > 0:
                    yield (*arguments[:place], smaller, *arguments[place + 1 :])


def _deletions(symbols: tuple[Term, ...], arguments: Arguments) -> Iterator[Arguments]:
    """Delete the same stretch from every axis that has the same size symbol: halves first, single rows last."""
    axes = [[size for size in symbol.shape if size is not ONE] for symbol in symbols]
    lengths = {
        size: np.shape(argument)[axis]
        for sizes, argument in zip(axes, arguments, strict=True)
        for axis, size in enumerate(sizes)
        if size.op is not Op.NUMBER
    }
    for size, length in sorted(lengths.items(), key=lambda item: item[1]):
        stretch = length // 2
        while stretch and length <= 16 * stretch:
            for start in reversed(range(0, length, stretch)):
                kept = np.r_[:start, min(start + stretch, length) : length]
                yield tuple(
                    argument[
                        np.ix_(*(kept if s is size else np.arange(argument.shape[k]) for k, s in enumerate(sizes)))
                    ]
                    if isinstance(argument, np.ndarray)
                    else argument
                    for sizes, argument in zip(axes, arguments, strict=True)
                )
            stretch //= 2


def _decimal(values: Floats, digits: int = 15) -> Floats:
    return np.array([float(f"{value:.{digits - 1}e}") for value in values])


def _plainer_forms(column: Floats) -> Iterator[Floats]:
    steps, size, spread = np.arange(len(column), dtype=float), abs(column).max(), np.ptp(column)
    ranks = np.unique(column, return_inverse=True)[1].astype(float)
    yield from (steps, steps + 1, ranks, np.rint(column), abs(column))
    if not size:
        return
    unit = 10.0 ** np.floor(np.log10(size))
    yield from (_decimal(unit * steps), _decimal(unit * (ranks + 1)), _decimal(unit * np.rint(column / unit)))
    if 0 < spread < size / 10:  # an offset, and steps that are small beside it
        offset, step = float(f"{size:.0e}"), 10.0 ** np.floor(np.log10(spread))
        for pattern in (steps, ranks):
            yield from (_decimal(offset * factor + step * pattern) for factor in (0.1, 1, 10))
    for power in (np.log10(unit), np.log10(unit) // 2, np.sign(np.log10(unit))):
        yield _decimal(column / 10.0**power)
    yield from (_decimal(column, digits) for digits in (1, 2, 3, 5, 8, 11))


def _reals(arguments: Arguments) -> Iterator[tuple[int, Floats]]:
    for place, argument in enumerate(arguments):
        if not isinstance(argument, int):
            array = np.array(argument, dtype=float, ndmin=1)
            yield place, array.reshape(len(array), -1)


def _plainer_columns(arguments: Arguments) -> Iterator[Arguments]:
    for place, table in _reals(arguments):
        for digits in (1, 2, 4):  # all at once, which keeps a symmetric matrix symmetric
            yield _replaced(arguments, place, _decimal(table.ravel(), digits))
        for index, column in enumerate(table.T):
            for form in _plainer_forms(column):
                changed = table.copy()
                changed[:, index] = form
                yield _replaced(arguments, place, changed)


def _plainer_entries(arguments: Arguments) -> Iterator[Arguments]:
    for place, table in _reals(arguments):
        for index, entry in enumerate(table.flat if table.size <= 24 else ()):
            for value in (0.0, 1.0, abs(entry), float(f"{entry:.0e}"), np.trunc(entry / 2)):
                changed = table.copy()
                changed.flat[index] = value
                yield _replaced(arguments, place, changed)
