"""numeric's closed forms against the catalog's oracles."""

import numpy as np
import pytest

import checks
import numeric
from checks.audit import ROUNDS
from checks.audit.crosscheck import CLOSED_FORMS, ClosedForm, hold
from checks.audit.quantities import QUANTITIES

# The rest get one round: every kind of hard input in every dtype, once.
IN_FULL = {"mean", "variance", "correlation", "ols", "ols_se", "ridge", "pca_variance", "acf", "impulse_response"}


@pytest.mark.parametrize("form", CLOSED_FORMS, ids=str)
def test_closed_form_matches_its_oracle(form):
    assert hold(form, examples=12) >= 2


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
    assert {form.quantity for form in CLOSED_FORMS} == set(QUANTITIES)


def test_the_property_can_fail():
    with pytest.raises(AssertionError, match="variance"):
        hold(ClosedForm("variance", np.var), examples=20)
