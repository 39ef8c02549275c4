"""numeric against the catalog's oracles."""

import inspect
import sys
from dataclasses import replace
from functools import cached_property, partial
from random import Random

import numpy as np
import pytest

import checks
import numeric
from checks.audit import ROUNDS
from checks.audit.certificates import CASES
from checks.audit.crosscheck import CLOSED_FORMS, ClosedForm, hold
from checks.audit.inputs import InputStyle, Theme
from checks.audit.quantities import QUANTITIES

# The rest get one round: every kind of hard input in every dtype, once.
IN_FULL = {"variance", "correlation", "ols", "ridge", "acf"}
# These show, count or rearrange figures that are checked elsewhere.
NO_ARITHMETIC = {"summary", "plot", "plot_qq", "to_pandas", "dates", "dropped", "gaps", "order"}
NO_ARITHMETIC |= {"intercept", "long_run_variance", "contributions"}


@pytest.mark.parametrize("form", CLOSED_FORMS, ids=str)
def test_closed_form_matches_its_oracle(form):
    assert hold(form, examples=8) >= 1


@pytest.mark.parametrize("form", [form for form in CLOSED_FORMS if form.convention == "default"], ids=str)
def test_closed_form_passes_the_audit(form):
    checks.assert_correct(
        form.function, form.quantity, convention=form.convention, rounds=ROUNDS if form.quantity in IN_FULL else 1
    )


def test_the_mean_of_small_negative_int64():
    assert numeric.mean(np.array([-1, -4], dtype=np.int64)) == -2.5


def test_sums_of_squares_beside_a_huge_outlier():
    table = numeric.ols([[0, 0], [0, 0], [0, 1], [1, 5e11]], [0, 0, 1, 0]).anova()
    assert table.sst == pytest.approx(0.75, rel=1e-14)


def test_every_quantity_is_cross_checked():
    assert {form.quantity for form in CLOSED_FORMS} == {name for name, each in QUANTITIES.items() if not each.law}


def test_the_property_can_fail():
    with pytest.raises(AssertionError, match="variance"):
        hold(ClosedForm("variance", np.var), examples=20)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_certificates_hold_and_could_fail(case):
    certificates = list(case(np.random.default_rng(1)))
    for certificate in certificates:
        certificate.check()
    for certificate in {each.entry: each for each in certificates}.values():
        claimed = np.asarray(certificate.claimed)
        with pytest.raises(AssertionError, match=certificate.entry):
            replace(certificate, claimed=claimed - 0.01 * (abs(claimed).max() or 1)).check()


def test_every_public_function_and_method_meets_an_oracle():
    called, called_directly = set(), set()

    def note(frame, event, _):
        if event == "call":
            called.add(frame.f_code)
            if not frame.f_back.f_globals["__name__"].startswith("numeric"):
                called_directly.add(frame.f_code)

    draws = [QUANTITIES[form.quantity].draw(Random(1), InputStyle(Theme.ORDINARY)) for form in CLOSED_FORMS]
    runs = [partial(form.function, *arguments) for form, arguments in zip(CLOSED_FORMS, draws, strict=True)]
    sys.settrace(note)
    try:
        for run in [*runs, *(partial(list, case(np.random.default_rng(1))) for case in CASES)]:
            run()
    finally:
        sys.settrace(None)
    public = [getattr(numeric, name) for name in numeric.__all__]
    assert [each.__name__ for each in public if inspect.isfunction(each) and each.__code__ not in called_directly] == []
    members = {
        f"{owner.__name__}.{name}": getattr(member, "fget", None) or getattr(member, "func", member)
        for owner in filter(inspect.isclass, public)
        for name, member in inspect.getmembers(owner)
        if isinstance(member, property | cached_property) or inspect.isfunction(member)
        if not name.startswith("_") and name not in NO_ARITHMETIC
    }
    assert [name for name, member in members.items() if member.__code__ not in called] == []
