"""Running the code on a few instances beside the exact evaluator, so that a mistranslation is never handed out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from derive.evaluate import generic_values
from derive.finding.code.loading import loaded
from derive.finding.code.source import NoCode
from derive.steps.worksheet import is_closed
from derive.terms import ONE, Term

TOLERANCE = 1e-6


def require_agreement(term: Term, source: str, arguments: Mapping[str, Term], hypotheses: Sequence[Term]) -> None:
    """Raises `NoCode` if there are instances to try, and the code agrees with the formula on none."""
    values = [term, *arguments.values()]
    sizes = list({size: None for value in values for size in value.shape})
    plain = [part for part in hypotheses if is_closed(part) and not any(symbol.is_random for symbol in part.free)]
    function, agreements = loaded(source), []
    for instance in generic_values([*values, *sizes], plain):
        entries = {one: cells for one, cells in zip([*values, *sizes], instance, strict=True) if cells is not None}
        if len(entries) < len({*values, *sizes}):
            continue
        arrays = {
            value: np.reshape(
                np.array(entries[value], dtype=int if value.is_integer else float),
                [int(entries[size][0]) for size in value.shape if size is not ONE],
            )
            for value in values
        }
        try:
            with np.errstate(all="ignore"):
                given = {
                    name: arrays[one] if arrays[one].ndim else arrays[one].item() for name, one in arguments.items()
                }
                got = np.asarray(function(**given), dtype=float)
        except (ArithmeticError, IndexError, TypeError, ValueError):
            agreements.append(False)
        else:
            agreements.append(got.shape == arrays[term].shape and np.allclose(got, arrays[term], rtol=TOLERANCE))
    if agreements and not any(agreements):
        raise NoCode("its translation does not agree with the formula, which is a fault in Quod: please report it")
