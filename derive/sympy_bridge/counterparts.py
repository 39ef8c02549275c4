"""The operators that mean the same in both languages."""

from __future__ import annotations

import sympy

from derive.terms import Op


class NoCounterpart(ValueError):
    """One language cannot say what the other did."""


# Operators whose arguments match one for one, in both directions.
SAME = {
    Op.EXP: sympy.exp,
    Op.LOG: sympy.log,
    Op.ABS: sympy.Abs,
    Op.SIGN: sympy.sign,
    Op.FLOOR: sympy.floor,
    Op.SIN: sympy.sin,
    Op.COS: sympy.cos,
    Op.TAN: sympy.tan,
    Op.TANH: sympy.tanh,
    Op.ARCTAN: sympy.atan,
    Op.GAMMA: sympy.gamma,
    Op.FACTORIAL: sympy.factorial,
    Op.CHOOSE: sympy.binomial,
    Op.MIN: sympy.Min,
    Op.MAX: sympy.Max,
    Op.IDENTITY: sympy.Identity,
    Op.ZEROS: sympy.ZeroMatrix,
    Op.ONES: sympy.OneMatrix,
    Op.NOT: sympy.Not,
    Op.AND: sympy.And,
    Op.OR: sympy.Or,
    Op.IMPLIES: sympy.Implies,
}
OF_MATRICES = {
    Op.TRANSPOSE: sympy.Transpose,
    Op.TRACE: sympy.Trace,
    Op.DET: sympy.Determinant,
    Op.HADAMARD: sympy.HadamardProduct,
    Op.KRONECKER: sympy.KroneckerProduct,
    Op.DIAG: sympy.DiagMatrix,
}
RELATIONS = {Op.EQ: sympy.Eq, Op.NE: sympy.Ne, Op.LT: sympy.Lt, Op.LE: sympy.Le, Op.GT: sympy.Gt, Op.GE: sympy.Ge}
PROPERTIES = {
    Op.SYMMETRIC: "symmetric",
    Op.ORTHOGONAL: "orthogonal",
    Op.INVERTIBLE: "invertible",
    Op.IS_DIAGONAL: "diagonal",
    Op.DEFINITE: "positive_definite",
}
