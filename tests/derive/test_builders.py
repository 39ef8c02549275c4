"""The builders of defined notions give well-typed terms, and refuse what has no meaning."""

import pytest

from derive import terms as T
from derive.terms import LAWS, Op, TermError

n, m = T.size("n"), T.size("m")
X, Y = T.scalar("X", random=True), T.scalar("Y", random=True)
x, y, a = map(T.scalar, "xya")
A = T.matrix("A", n, m)


def test_a_conditional_mean_is_random_only_given_something_random():
    assert T.mean_given(Y, X).is_random and T.var_given(Y, X, X > 0).is_random
    assert not any(T.var_given(Y, given).is_random for given in (T.eq(X, x), X > 0))
    assert T.mean_given(Y, T.eq(x, X)).args == (Y, X, x)
    with pytest.raises(TermError):
        T.substitute(T.mean_given(a * Y, X), {a: Y})


def test_what_information_fixes():
    assert T.is_function_of(a * T.exp(X) + T.mean_given(Y, X), X)
    assert not T.is_function_of(X, X**2) and not T.is_function_of(T.mean_given(X, Y), X)
    i, Z = T.integer("i"), T.scalar("Z", random=True, indices=1)
    assert not T.is_function_of(T.total(i, 1, n, Z[i]), Z[i])


def test_only_a_conditional_law_has_random_parameters():
    assert T.distributed_given(Y, T.binomial(X, a)) is T.distributed_given(Y, T.binomial(X, a), X)
    for build in (lambda law: T.distributed(Y, law), lambda law: T.distributed_given(Y, law, Y)):
        with pytest.raises(TermError):
            build(T.poisson(X))


def test_a_density_does_not_depend_on_the_order_of_its_variables():
    p = T.joint("p")
    assert T.alike(T.density(p, {"x": x, "y": y}), T.density(p, {"y": y, "x": x}))
    assert T.density(p, {"x": x}, {"y": a}).data == r"p(#1 \mid y = #2)"
    assert T.mutual_information(p, {"x": x}, {"y": y}).free == {p}


def test_a_size_varies_only_where_no_shape_has_it():
    assert not T.limit(n, T.INFINITY, 1 / n).free
    with pytest.raises(TermError):
        T.limit(n, T.INFINITY, T.norm(A))


def test_several_variables_are_stacked():
    v = T.vector("v", n)
    best = T.argmin([x, v], x**2 + v.T * v, x > a)
    assert best.shape[0] is T.dimension(n + 1) and best.free == {a, n}


def test_shapes_of_defined_matrices():
    assert T.vec(A).shape == (T.dimension(m * n), T.ONE)
    assert T.entrywise(T.exp, A).shape == A.shape
    assert T.softmax(T.vector("z", n)).shape == (n, T.ONE)


@pytest.mark.parametrize("op", [op for op in Op if op.result == "l"])
def test_every_law_has_a_row(op):
    samples = {"s": a, "i": m, "c": T.vector("c", n), "q": T.matrix("S", n, n)}
    law = T.make(op, *(samples[letter] for letter in op.letters))
    point = T.matrix("x", *law.shape)
    assert len(LAWS[op].parameters) == len(law.args)
    assert T.law_density(law, point).is_scalar
    assert (T.valid_parameters(law) & T.law_support(law, point)).free <= law.free | point.free


def test_a_claim_keeps_one_of_two_hypotheses_that_differ_only_in_labels():
    assert T.Claim(x > 0, (a > 0, T.named("b", a) > 0, y > 0)).hypotheses == (a > 0, y > 0)
