import pickle

import pytest

from derive.terms import (
    ONE,
    SCALAR,
    E,
    Lambda,
    Op,
    ShapeError,
    TermError,
    alike,
    block,
    dimension,
    forall,
    integer,
    inv,
    make,
    matrix,
    named,
    normal,
    number,
    ones,
    scalar,
    size,
    substitute,
    total,
    tr,
    vector,
)

n, p = size("n"), size("p")
i, j, k = map(integer, "ijk")
X, y, c = matrix("X", n, p), vector("y", n), scalar("c")
x, u = scalar("x", indices=1), scalar("u", random=True)


def test_shapes_follow_the_operators():
    assert (inv(X.T * X) * X.T * y).shape == (p, ONE)
    assert (y.T * y * X).shape == (n, p)
    assert block([[ones(n), X]]).shape == matrix("Z", n, 1 + p).shape


def test_a_clash_names_both_shapes():
    with pytest.raises(ShapeError, match="cannot multiply n × p by n × 1"):
        X * y


@pytest.mark.parametrize(
    "build",
    [
        lambda: vector("v", n - 1),
        lambda: x[c],
        lambda: number(0.1),
        lambda: make(Op.DISTRIBUTED, u, normal(u, 1)),
        lambda: forall(n, n > 0),
    ],
    ids=["a size that may be 0", "a real subscript", "a float", "a random parameter", "a bound size"],
)
def test_ill_formed_terms_are_refused(build):
    with pytest.raises(TermError):
        build()


def test_equal_terms_are_one_object_even_after_pickling():
    term = total(i, 1, n, x[i] * tr(X.T * X))
    assert pickle.loads(pickle.dumps(term)) is term is total(i, 1, n, x[i] * tr(X.T * X))


def test_a_term_cannot_be_changed_or_used_as_a_truth():
    with pytest.raises(AttributeError):
        X.shape = SCALAR
    with pytest.raises(TypeError):
        bool(c > 0)


def test_substitution_does_not_capture():
    moved = substitute(total(i, 1, n, x[i] * x[j]), {j: i})
    assert alike(moved, total(k, 1, n, x[k] * x[i]))
    assert not alike(moved, total(k, 1, n, x[k] * x[k]))


def test_a_family_is_replaced_without_capture():
    moved = substitute(total(i, 1, n, x[i]), {x: Lambda((j,), j * i)})
    assert alike(moved, total(k, 1, n, k * i))


def test_replacing_a_size_reshapes_the_symbols():
    assert substitute(X.T * y, {p: n + 1}).shape == (dimension(n + 1), ONE)


def test_a_constant_under_an_expectation_cannot_become_random():
    assert substitute(c * E(u), {c: u}).is_random
    with pytest.raises(TermError, match="constant inside expectation"):
        substitute(E(c * u), {c: u})


def test_labels_do_not_count_but_shadowing_does():
    assert alike(named("H", X * X.T) * y, make(Op.MUL, X * X.T, y))
    assert not alike(total(i, 1, n, total(j, 1, n, x[i])), total(i, 1, n, total(i, 1, n, x[i])))
