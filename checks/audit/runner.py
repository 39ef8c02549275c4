"""An audit from start to finish: recognise the convention, try hard inputs, diagnose, shrink, report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from checks.audit.calling import Caller
from checks.audit.diagnosis import AuditVerdict, Diagnosis, diagnose
from checks.audit.errors import AuditError
from checks.audit.inputs import Arguments, InputStyle, Theme, schedule
from checks.audit.quantities import QUANTITIES
from checks.audit.recognition import followed, resemblance
from checks.audit.report import Report, account, evidence
from checks.audit.shrinking import shrink
from checks.audit.specification import Variant
from checks.audit.trial import AuditSubject, Call, Failure, Mismatch

_ORDINARY = 8
_ENOUGH_FAILURES = 10
_FEWEST_INPUTS = 10


class _Finding(NamedTuple):
    failure: Failure
    style: InputStyle
    diagnosis: Diagnosis

    @property
    def rank(self) -> int:
        """Lowest first. A wrong formula outranks rounding, and a diagnosis that is certain outranks a guess."""
        if self.diagnosis.verdict is AuditVerdict.WRONG:
            return 0 if self.diagnosis.certain else 1 if self.style.theme is Theme.ORDINARY else 3
        return 2 if self.diagnosis.certain else 4


def run(
    caller: Caller,
    *,
    convention: str | None,
    dtypes: tuple[str, ...],
    seed: int,
    rounds: int,
) -> Report:
    quantity, rng = caller.quantity, Random(seed)
    meant = quantity.variants[0] if convention is None else quantity.variant(convention)
    plain = InputStyle(Theme.ORDINARY, dtypes[0])
    draws = (quantity.draw(rng, plain) for _ in range(40 * _ORDINARY))
    ordinary = list(islice(filter(AuditSubject(print, quantity, meant).problem, draws), _ORDINARY))
    subject = caller.subject(ordinary).held_to(meant)
    calls = [subject.call(arguments) for arguments in ordinary]
    report = partial(_report, caller.name, seed)
    variant = followed(subject, calls)
    if variant and quantity.is_formula:  # its variants are readings, none of which is the default
        meant = variant
    departs = variant is not None and variant is not meant

    if variant and departs and convention is not None:
        reason = f"It {variant.description} ({variant.name}), but the convention is pinned to {meant.name}."
        return report(subject, AuditVerdict.WRONG, variant, reason, _contrast(subject, calls), len(calls))

    held = subject.held_to(variant or meant)
    hard = ((style, quantity.draw(rng, style)) for style in schedule(quantity.family, dtypes, rounds))
    findings, tried = _search(held, chain(((plain, call.arguments) for call in calls), hard))
    tried = max(tried, len(calls))
    if findings:
        failure, style, diagnosis = min(findings, key=lambda found: (found.rank, *_unwieldiness(found.failure)))
        smallest = shrink(held, failure)
        sentences = [account(smallest, style.theme), diagnosis.cause]
        if variant is None:
            sentences.append(resemblance(held, calls, QUANTITIES.values()))
        if not diagnosis.certain:
            sentences.append(f"The audit cannot tell unstable from wrong here; {diagnosis.verdict} is the likelier.")
        if departs:
            sentences.append(f"Otherwise it {held.variant.description} ({held.variant.name}).")
        reason = " ".join(filter(None, sentences))
        return report(held, diagnosis.verdict, held.variant, reason, smallest, tried)
    if tried < _FEWEST_INPUTS:
        raise AuditError(
            f"only {tried} inputs were found that satisfy the assumptions and give the formula a value, "
            "which is too few for a verdict; check that the assumptions can hold for floating-point numbers"
        )
    agreement = f"within the error that conditioning explains, on all {tried} inputs. That is a test, not a proof."
    if departs:
        reason = f"It {held.variant.description}. It matches that formula, {agreement}"
        return report(held, AuditVerdict.CONVENTION, held.variant, reason, _contrast(subject, calls), tried)
    return report(held, AuditVerdict.CORRECT, meant, f"It matches the exact value, {agreement}", None, tried)


def _failures(subject: AuditSubject, inputs: Iterable[Arguments]) -> Iterator[Failure]:
    return filter(None, map(subject.failure, inputs))


def _search(subject: AuditSubject, inputs: Iterable[tuple[InputStyle, Arguments]]) -> tuple[list[_Finding], int]:
    """Go on past the first failure, because another may be easier to diagnose, or may show a graver fault."""
    findings: list[_Finding] = []
    tried = 0
    for style, arguments in inputs:
        if sum(found.style.theme is style.theme for found in findings) >= 3:
            continue
        if problem := subject.problem(arguments):
            tried += 1
            if failure := subject.judge(subject.call(arguments), problem):
                findings.append(_Finding(failure, style, diagnose(subject, failure, style.theme)))
                if findings[-1].rank == 0 or len(findings) >= _ENOUGH_FAILURES:
                    break
    return findings, tried


def _unwieldiness(failure: Failure) -> tuple[bool, bool, float, int]:
    """The best example is in float64, and is badly wrong, and is short."""
    entries = sum(array.size for array in failure.tolerance.problem.reals)
    unusual = any(getattr(argument, "dtype", "float64") != "float64" for argument in failure.call.arguments)
    return entries > 200, unusual, -min(failure.severity, 0.1), entries


def _contrast(subject: AuditSubject, calls: list[Call]) -> Failure | None:
    """A small input on which the function's convention differs from the one meant."""
    found = _failures(subject, (call.arguments for call in calls))
    failure = next((each for each in found if each.fault in (Mismatch.VALUE, Mismatch.SHAPE)), None)
    return shrink(subject, failure) if failure else None


def _report(
    name: str,
    seed: int,
    subject: AuditSubject,
    verdict: AuditVerdict,
    variant: Variant,
    reason: str,
    shown: Failure | None,
    tried: int,
) -> Report:
    wrapper = subject.wrapper.text if subject.wrapper else ""
    is_plain = wrapper == f"function{subject.quantity.signature}"
    return Report(
        function=name,
        quantity=subject.quantity.name,
        verdict=verdict,
        convention=variant.name if variant.conventions and not subject.quantity.is_formula else None,
        reason=reason,
        entry=subject.variant.entry,
        inputs_tried=tried,
        seed=seed,
        reading=next((c.definition for c in variant.conventions if c.definition), subject.quantity.definition).reading,
        wrapper="" if is_plain else wrapper.replace("function", name.partition(".")[0]),
        evidence=evidence(subject, shown, is_fault=verdict is not AuditVerdict.CONVENTION) if shown else None,
    )
