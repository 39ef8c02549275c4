"""Statements that go to both the kernel and the evaluator, which share no code but the term language.

A source turns a seed into a claim and, if the kernel accepts it, the theorem. The evaluator then gets the claim with
every hypothesis of that theorem. If it finds a counterexample, one of the two is wrong.
"""

import random
from functools import cache
from typing import NamedTuple

from derive import kernel
from derive import terms as T
from derive.catalog import catalog
from derive.evaluate import Outcome, screen, trial
from derive.kernel import Theorem
from derive.proof import Proof
from derive.results import Verdict
from derive.tactics import OutOfSteps, attempt
from derive.tactics.inference import conjuncts
from derive.tactics.presentation import readable
from derive.tactics.search import search
from derive.terms import Claim, Lambda, Op, Sort
from tests.derive import chance_campaign
from tests.derive.mutations import mutated, mutated_claim
from tests.derive.random_terms import FAMILIES, RandomTerms

ALGEBRA = {"arithmetic", "matrices"}
MIXES = (
    {*ALGEBRA, "division"},
    {*ALGEBRA, "entries", "sums"},
    {*ALGEBRA, "entries", "structure", "division"},
    {"arithmetic", "division", "functions"},
    {"arithmetic", "sums", "cases", "ranges", "relations"},
    {*ALGEBRA, "calculus", "division", "functions"},
    {*ALGEBRA, "moments", "sums", "entries"},
    {"arithmetic", "moments", "probability", "cases", "relations", "logic"},
    set(FAMILIES) - {"analysis", "processes", "quantifiers"},
)
h, i, j, k = map(T.integer, "hijk")
n, p = T.size("n"), T.size("p")
a, b = T.scalar("a"), T.scalar("b")
x, z = T.scalar("x", indices=1), T.scalar("z", indices=1)


class Result(NamedTuple):
    claim: Claim
    proved: bool
    outcome: Outcome
    clash: bool  # proved, and refuted at an instance where it is defined


def _terms(rng):
    return RandomTerms(rng.getrandbits(32), rng.choice(MIXES))


def _as_claim(theorem):
    return Claim(theorem.conclusion, tuple(sorted(theorem.hypotheses, key=lambda term: term.key))), theorem


def _searched(claim):
    return claim, search(claim)


def _awkward_sum(rng, depth=2, indices=()):
    """Sums whose ranges may be empty, depend on each other or reuse an index, with shifts, brackets and powers."""

    def integer():
        parts = [rng.choice([*indices, *indices, h, n, p]) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
        return T.make(Op.ADD, *(part if rng.random() < 0.75 else -part for part in parts), rng.randint(-2, 2))

    def factor():
        kind = rng.randrange(8)
        if kind < 3:
            return rng.choice([x, x, z])[integer()]
        if kind == 3:
            return T.indicator(T.make(rng.choice([Op.EQ, Op.LE, Op.LT, Op.NE]), integer(), integer()))
        if kind == 4:
            return rng.choice([a, -a, a * b, T.number(2), T.number(-1), 1 - a]) ** integer()
        if kind == 5:
            return rng.choice([T.vector("y", n), T.ones(n), T.vector("w", p + 1)])[integer()]
        return integer() if kind == 6 or not depth else _awkward_sum(rng, depth - 1, indices)

    first, last = rng.choice([T.ONE, T.ZERO, integer()]), rng.choice([n, p, integer()])
    index = rng.choice([i, j, k])
    indices = (*indices, index)
    body = T.make(Op.MUL, *(factor() for _ in range(rng.randint(1, 3))))
    return T.make(rng.choice([Op.SUM] * 5 + [Op.PRODUCT]), index, first, last, body)


def _facts(rng):
    pool = (
        h >= 0,
        h >= 1,
        h <= n,
        h < 0,
        p <= n,
        n > p,
        n >= 2,
        T.ne(h, 0),
        T.eq(h, n - 1),
        a > 0,
        a < 0,
        T.ne(a, 0),
        b >= a,
        a <= 1,
    )
    return tuple(rng.sample(pool, rng.randint(0, 3)))


def normal_form(rng):
    """A term equals its normal form."""
    term = _terms(rng).value(depth=rng.randint(1, 4))
    return _as_claim(kernel.normalise(term, _facts(rng), expand=rng.random() < 0.1))


def sum_form(rng):
    return _as_claim(kernel.normalise(_awkward_sum(rng), _facts(rng)))


def power_form(rng):
    """Powers of powers, roots, exponentials and logarithms, with exponents that are fractions or unknown integers."""

    def tower(depth):
        if not depth:
            return rng.choice([a, b, -a, a * b, a + 1, T.number(2), T.number(-2), T.ZERO])
        inner = tower(depth - 1)
        if rng.random() < 0.6:
            return inner ** rng.choice(
                [h, -h, n, 2 * n - 1, h + 1, b, *map(T.number, ("1/3", "-2/3", "1/2", "2", "-1"))]
            )
        return rng.choice([T.sqrt, T.exp, T.log, abs, T.inv, lambda term: term * tower(depth - 1)])(inner)

    return _as_claim(kernel.normalise(tower(rng.randint(1, 3)), _facts(rng)))


def small_matrices(rng):
    """Matrices of sizes 1 to 3, written out or not. Many are singular."""
    term = _terms(rng).value(depth=rng.randint(1, 3))
    term = T.substitute(term, {n: rng.randint(1, 3), p: rng.randint(1, 2)})
    return _as_claim(kernel.normalise(term, expand=rng.random() < 0.7))


def kronecker_form(rng):
    """Products, transposes and stacked columns of Kronecker products, whose blocks may or may not line up."""

    def leaf(rows, columns):
        return rng.choice([T.matrix("A", rows, columns), T.matrix("B", columns, rows).T, a * T.ones(rows, columns)])

    def product(rows, columns):
        first, second = (leaf(*pair) for pair in zip(rows, columns, strict=True))
        return T.kronecker(first, second + leaf(*second.shape) if rng.random() < 0.3 else second)

    sizes = [(rng.choice([n, p, T.ONE]), rng.choice([n, p])) for _ in range(3)]
    inner = rng.choice([sizes[1], sizes[1], sizes[1][::-1]])
    right = T.vec(leaf(*inner)) if rng.random() < 0.3 else product(inner, sizes[2])
    return _as_claim(kernel.normalise(T.make(Op.MUL, product(sizes[0], sizes[1]), right)))


def optimum(rng):
    """What the definition of an optimum says at some point, which may not be the best."""
    body, where = rng.choice([1, -1]) * (a - rng.randint(-1, 2)) ** 2, rng.choice([T.TRUE, a >= 0, a <= 1])
    term = rng.choice([T.argmin, T.argmax, T.infimum, T.supremum])(a, body, where)
    meaning = kernel.specialise(kernel.definition(term), rng.randint(-1, 2))
    premise, value = meaning.conclusion.args
    best = search(Claim(premise))
    return Claim(value), best and kernel.tautology(value, best, meaning)


def near_identity(rng):
    """A true identity with one slip in it, for the whole search."""
    term = _awkward_sum(rng, 1) if rng.random() < 0.2 else _terms(rng).value(depth=rng.randint(1, 3))
    facts = _facts(rng)
    identity = T.eq(term, readable(kernel.normalise(term, facts).conclusion.args[1]))
    return _searched(Claim(mutated(identity, rng), facts))


def consequence(rng):
    """A proposition, from hypotheses that are slips of it and of others. They often contradict each other."""
    families = {"relations", "logic", *rng.choice([*MIXES, {*ALGEBRA, "properties", "quantifiers"}, set(FAMILIES)])}
    terms = RandomTerms(rng.getrandbits(32), families)
    goal = terms.proposition(depth=rng.randint(1, 3))
    hypotheses = [mutated(goal, rng), *(terms.proposition(depth=2) for _ in range(rng.randint(0, 2)))]
    return _searched(Claim(goal, (*hypotheses, *_facts(rng)[:1])))


def _any_instance(theorem, rng):
    terms = RandomTerms(rng.getrandbits(32), {"arithmetic"})
    table = {}
    for symbol in sorted(theorem.conclusion.free, key=lambda symbol: symbol.key):
        if symbol.is_scalar and not symbol.is_random and symbol.data.domain is not T.Domain.SIZE and rng.random() < 0.4:
            table[symbol] = T.number(rng.randint(-1, 3)) if symbol.is_integer else terms.scalar(depth=1)
        elif symbol.sort is Sort.FAMILY and not symbol.is_random and symbol.shape == T.SCALAR and rng.random() < 0.7:
            table[symbol] = Lambda((k,), rng.choice([k, a**k, T.indicator(k <= 2), T.number("1/2") ** k, k * x[k]]))
    return kernel.instantiate(theorem, table)


def axiom_instance(rng):
    name = rng.choice([name for name, axiom in kernel.AXIOMS.items() if axiom.build])
    return _as_claim(_any_instance(rng.choice(conjuncts(kernel.axiom(name))), rng))


def definition(rng):
    terms = RandomTerms(rng.getrandbits(32), {*ALGEBRA, "properties", "analysis", "ranges", "relations"})
    for _ in range(20):
        term = terms.proposition(depth=1) if rng.random() < 0.7 else terms.scalar(depth=1)
        if theorem := attempt(kernel.definition, term):
            return _as_claim(theorem)
    return _as_claim(kernel.definition(T.norm(T.vector("y", n))))


def named_law(rng):
    X, w = T.scalar("X", random=True), T.scalar("w")
    law = rng.choice([
        T.bernoulli(a), T.binomial(h, a), T.geometric(a), T.uniform(a, b), T.normal(a, b), T.chi_square(a),
        T.student(a), T.fisher(a, b), T.make(Op.POISSON, a), T.make(Op.EXPONENTIAL, a),
    ])  # fmt: skip
    body = rng.choice([w, w**2, w**3 - a * w, T.indicator(w <= 1), T.indicator(T.eq(w, 0))])
    return _as_claim(rng.choice(conjuncts(kernel.named_law(T.distributed(X, law), Lambda((w,), body)))))


def rule_chain(rng):
    """The rules of logic, applied blindly to what earlier ones gave. Most applications are refused."""
    terms = RandomTerms(rng.getrandbits(32), {"arithmetic", "relations", "sums", *rng.choice([(), ("moments",)])})
    theorems = [kernel.assume(terms.proposition(depth=1)) for _ in range(2)] + [kernel.normalise(terms.scalar(depth=2))]

    def symbol(theorem):
        return rng.choice(sorted(theorem.conclusion.free | {a}, key=lambda symbol: symbol.key))

    def slip(theorem):
        return mutated(theorem.conclusion, rng)

    def congruent(theorem):
        sides = theorem.conclusion.args if theorem.conclusion.op is Op.EQ else (theorem.conclusion, slip(theorem))
        wrap = rng.choice([T.E, T.var, abs, lambda side: T.total(i, 1, n, side), lambda side: T.derivative(side, a)])
        return kernel.cut(kernel.congruence(*(wrap(side) if side.is_scalar else side for side in sides)), theorem)

    rules = (
        lambda theorem: kernel.generalise(symbol(theorem), theorem),
        lambda theorem: kernel.specialise(theorem, terms.value(theorem.conclusion.args[0].shape, depth=1)),
        lambda theorem: kernel.instantiate(theorem, {symbol(theorem): rng.choice([terms.scalar(depth=1), i, n + 1])}),
        lambda theorem: kernel.discharge(
            rng.choice([*sorted(theorem.hypotheses, key=lambda h: h.key), slip(theorem)]), theorem
        ),
        lambda theorem: kernel.cut(theorem, rng.choice(theorems)),
        lambda theorem: kernel.chain(theorem, rng.choice(theorems)),
        lambda theorem: kernel.tautology(rng.choice([slip(theorem), theorem.conclusion | slip(theorem)]), theorem),
        lambda theorem: kernel.induction(h, rng.randint(0, 1), T.substitute(theorem.conclusion, {a: h})),
        kernel.almost_surely,
        congruent,
    )
    for _ in range(12):
        premise = rng.choice(theorems[-3:])
        if premise.conclusion.args and (theorem := attempt(rng.choice(rules), premise)):
            theorems.append(theorem)
    # A hypothesis about one outcome is not an almost sure one, so the sequent is put to the evaluator whole.
    last = theorems[-1]
    for hypothesis in sorted(last.hypotheses, key=lambda term: term.key):
        last = kernel.discharge(hypothesis, last)
    return _as_claim(kernel.almost_surely(last) if last.conclusion.is_random else last)


@cache
def theorems_of_catalog():
    return [entry for entry in catalog.values() if entry.declared is Verdict.PROVED]


def replayed(entry, claim):
    """The theorem that an entry's own proof gives for another claim, if it gives one."""
    proof = Proof(claim.conclusion, claim.hypotheses)
    proof.explains = False
    try:
        entry.script(proof)
        return proof.theorem()
    except (ValueError, IndexError, OutOfSteps):
        return None


def catalog_slip(rng, entry=None):
    """A catalog claim with one slip, given to the search and to the entry's own proof."""
    entry = entry or rng.choice(theorems_of_catalog())
    claim = mutated_claim(entry.claim, rng)
    return (claim, replayed(entry, claim)) if rng.random() < 0.5 else _searched(claim)


SOURCES = {
    source.__name__: source
    for source in (
        normal_form,
        sum_form,
        power_form,
        small_matrices,
        kronecker_form,
        optimum,
        near_identity,
        consequence,
        axiom_instance,
        definition,
        named_law,
        rule_chain,
        catalog_slip,
    )
} | chance_campaign.SOURCES


def compared(claim, theorem: Theorem | None, seed=0):
    if theorem is None:
        return Result(claim, False, screen(claim).outcome, False)
    needed = sorted(theorem.hypotheses.difference(claim.hypotheses), key=lambda term: term.key)
    whole = Claim(claim.conclusion, (*claim.hypotheses, *needed))
    tried = trial(whole, seed=seed) if seed % 50 == 0 else screen(whole)
    example = tried.counterexample
    # The kernel gives every operator a value everywhere, so it has nothing to say about a side that has none.
    clash = tried.outcome is Outcome.REFUTED and "defined" not in (example.note if example else "")
    return Result(whole, True, tried.outcome, clash)


def run(source, seed):
    """The result for one seed, or None where no statement was made."""
    made = attempt(SOURCES[source], random.Random(f"{source} {seed}"))
    return compared(*made, seed) if made else None
