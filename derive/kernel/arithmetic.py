"""Statements about real numbers, decided by z3. Each atom of the normal form becomes an unknown.

`|x| < 1 ⇒ x^2 < 1` is sent as `a = (x if x >= 0 else -x)`, `a < 1`, `not x x < 1`, which has no solution.
"""

from __future__ import annotations

from functools import lru_cache
from threading import Lock

from derive.kernel.errors import KernelError, TooMuchWork
from derive.kernel.normal import Normaliser, normaliser
from derive.kernel.normal.polynomials import Poly, Rational, atom, is_integral, power_term, shifted
from derive.kernel.theorem import Theorem, concluded
from derive.terms import RELATIONS, Op, Term, body_at

# z3's own count of steps, so that the answer is the same on every machine. The clock only guards against a hang.
EFFORTS = (("smt", 30_000), ("nlsat", 400_000))
QUANTIFIED_EFFORTS = (("nlqsat", 400_000),)
MOST_SMT_DEGREE = 12  # beyond it, the first method's Gröbner bases heed neither limit
MOST_MILLISECONDS = 8000
MOST_DEGREE = 40
_CONNECTIVES = {Op.NOT: "not", Op.AND: "and", Op.OR: "or", Op.IMPLIES: "=>", Op.IFF: "="}
_Z3_TURN = Lock()  # z3's context may be used by one thread at a time, even to free an object


def by_arithmetic(proposition: Term, facts: tuple[Term, ...] = (), expand: bool = False) -> Theorem:
    """⊢ a proposition that holds in the ordered field of real numbers."""
    space = normaliser(facts, expand)
    problem = _Problem(space)
    script, conditions = space.run(lambda: problem.negating(proposition), proposition)
    efforts = EFFORTS if problem.degree <= MOST_SMT_DEGREE else EFFORTS[1:]
    confirmed = _has_no_solution(script, QUANTIFIED_EFFORTS if problem.quantified else efforts)
    if confirmed is None:
        raise TooMuchWork("z3 gives up")
    if not confirmed:
        raise KernelError("z3 does not confirm it")
    return concluded(proposition, conditions, ["z3"])


@lru_cache(maxsize=4096)
def _has_no_solution(script: str, efforts: tuple[tuple[str, int], ...]) -> bool | None:
    with _Z3_TURN:
        answers = (_ask_z3(script, method, steps) for method, steps in efforts)
        return next((answer for answer in answers if answer is not None), None)


def _ask_z3(script: str, method: str, steps: int) -> bool | None:
    import z3

    clauses = "tseitin-cnf" if method == "nlsat" else "skip"
    solver = z3.Then("simplify", "solve-eqs", "elim-term-ite", clauses, method).solver()
    solver.set(rlimit=steps, timeout=MOST_MILLISECONDS, ctrl_c=False)  # z3 would swallow the interrupt
    solver.from_string(script)
    answer = solver.check()
    return None if answer == z3.unknown else bool(answer == z3.unsat)


def _number(value: Rational) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return size if value >= 0 else f"(- {size})"


class _Problem:
    def __init__(self, space: Normaliser) -> None:
        self.space = space
        self.names: dict[Term, str] = {}
        self.lines: list[str] = []
        self.quantified = False
        self.degree = 0

    def negating(self, proposition: Term) -> str:
        goal = self.formula(proposition)
        return "\n".join([*self.lines, f"(assert (not {goal}))"])

    def formula(self, proposition: Term) -> str:
        op, args = proposition.op, proposition.args
        if op in (Op.TRUE, Op.FALSE):
            return op.label
        if op in _CONNECTIVES:
            return f"({_CONNECTIVES[op]} {' '.join(map(self.formula, args))})"
        if op in RELATIONS and args[0].is_scalar:
            relation, gap, negated = self.space.relation(proposition)
            value = self.value(gap)
            if is_integral(gap):
                below, above = self.value(shifted(gap, 1)), self.value(shifted(gap, -1))
                self.lines.append(f"(assert (or (<= {below} 0.0) (= {value} 0.0) (>= {above} 0.0)))")
            text = f"({'=' if relation is Op.EQ else '<='} 0.0 {value})"
            return f"(not {text})" if negated else text
        if op in (Op.FORALL, Op.EXISTS) and (text := self._quantifier(proposition)):
            return text
        whole = self.space.canonical(proposition)
        return f"(not {self._name(whole.args[0], 'Bool')})" if whole.op is Op.NOT else self._name(whole, "Bool")

    def _quantifier(self, proposition: Term) -> str:
        """A quantifier over a real that occurs only in polynomials. Any other is left as an opaque statement."""
        like = proposition.args[0]
        if not like.is_scalar or like.is_integer or like.is_random:
            return ""
        variable = self.space.variable(like, proposition.free.union(*(known.free for known in self.names)))
        name = self.names[variable] = f"q{len(self.names)}"
        body = self.formula(body_at(proposition, variable))
        if any(variable in known.free and known is not variable for known in self.names):
            # Unknowns that were made on the way stand for one arbitrary value of the variable, and do no harm.
            self.lines.insert(0, f"(declare-const {name} Real)")
            return ""
        self.quantified = True
        return f"({proposition.op.label} (({name} Real)) {body})"

    def value(self, poly: Poly) -> str:
        summands = ["0.0"]
        for (factors, _), coefficient in poly.items():
            parts = [_number(coefficient)]
            for base, exponent in factors:
                if exponent.denominator != 1 or abs(exponent.numerator) > MOST_DEGREE:
                    base, exponent = power_term(base, exponent), 1
                name = self._unknown(base)
                parts += [name if exponent > 0 else f"(/ 1.0 {name})"] * abs(int(exponent))  # then an exponential
            self.degree = max(self.degree, len(parts) - 1)
            summands.append(f"(* 1.0 {' '.join(parts)})")
        return f"(+ 0.0 {' '.join(summands)})"

    def _name(self, term: Term, sort: str) -> str:
        if term not in self.names:
            self.names[term] = f"v{len(self.names)}"
            self.lines.append(f"(declare-const {self.names[term]} {sort})")
        return self.names[term]

    def _unknown(self, base: Term) -> str:
        if base not in self.names:
            self._name(base, "Real")
            self.lines += [f"(assert {fact})" for fact in list(self._meaning(base, self.names[base]))]
        return self.names[base]

    def _meaning(self, base: Term, name: str) -> list[str]:
        space, op = self.space, base.op
        if op is Op.IF:
            return [f"(= {name} (ite {self.formula(base.args[0])} 1.0 0.0))"]
        if op is Op.POW and base.args[1].op is Op.NUMBER:  # too high a degree to be worth stating
            return []
        if op is Op.PI:
            return [f"(< 3.14159 {name} 3.1416)"]
        if op is Op.NORM:
            return [f"(>= {name} 0.0)", f"(= (* {name} {name}) {self.value(space.power(atom(base), 2))})"]
        if op in (Op.INVERSE, Op.ABS, Op.SQRT):
            inner = self.value(space.normal(base.args[0]))
            if op is Op.INVERSE:
                return [f"(ite (= {inner} 0.0) (= {name} 0.0) (= (* {name} {inner}) 1.0))"]
            size = name if op is Op.ABS else f"(* {name} {name})"
            return [f"(>= {name} 0.0)", f"(ite (>= {inner} 0.0) (= {size} {inner}) (= {size} (- {inner})))"]
        if op is Op.EXP:
            return [f"(> {name} 0.0)"]
        if base.op is Op.SYMBOL and not base.is_integer:
            return []
        if base.is_integer and space.positive(atom(base)):
            return [f"(>= {name} 1.0)"]
        return [f"(>= {name} 0.0)"] if space.nonnegative(atom(base)) else []
