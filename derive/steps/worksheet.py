"""What a calculation may use: the hypotheses, the prover, and algebra that knows their signs and symmetries."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from derive.kernel import Theorem, TooMuchWork, assume
from derive.kernel.domain import assumable
from derive.latex.writing import clauses, to_latex
from derive.latex.writing.notation import listed
from derive.latex.writing.propositions import printed_parts
from derive.steps.algebra import Algebra
from derive.steps.factoring import factored
from derive.tactics.context import Context, OutOfSteps, attempt
from derive.tactics.equations import simplified
from derive.tactics.inference import right_side
from derive.tactics.presentation import readable
from derive.tactics.search import starting_from
from derive.terms import AVERAGING, Claim, Op, Term, between, eq, rebuild, subterms, unnamed

STEPS_A_LINE = 1500
STEPS_A_SIGN = 30
Result = TypeVar("Result")
Tactic = Callable[[Context, Term], Theorem]
_UNWORKED = {
    *(Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN, Op.INTEGRAL, Op.VOLUME_INTEGRAL, Op.LIMIT),
    *(Op.INFIMUM, Op.SUPREMUM, Op.ARGMIN, Op.ARGMAX, *AVERAGING),
}
MOMENTS = (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE)
_POSITIVE = (Op.EXP, Op.PI, Op.FACTORIAL, Op.NORMAL_CDF)


class Line(NamedTuple):
    """What the line before equals, and why. Nothing has checked it yet."""

    term: Term
    reason: str
    lemmas: tuple[Calculation, ...] = ()  # to show before the calculation
    via: tuple[Line, ...] = ()  # lines on the way to this one, which are shown just as they are written
    facts: tuple[tuple[Term, Tactic], ...] = ()  # equations that the search would not find, each with its proof
    rule: Rule | None = None  # the one that wrote it
    is_leap: bool = False  # the prover made it, by steps that it does not show


class Calculation(NamedTuple):
    start: Term
    lines: tuple[Line, ...]

    @property
    def result(self) -> Term:
        return self.lines[-1].term if self.lines else self.start


class Worksheet:
    def __init__(self, claim: Claim, labels: Iterable[Term] = ()) -> None:
        self.claim = claim
        named = (part for part in subterms(claim.proposition) if part.op is Op.NAMED)
        self.labels = list(dict.fromkeys([*named, *labels]))  # the author's definitions
        self.hypotheses = [part for whole in claim.hypotheses for part in printed_parts(whole)]
        self.context = starting_from(claim, STEPS_A_LINE, *assumable(claim))
        self.in_detail = False  # whether to pass over the rules that do several things at once
        self.is_an_aside = False  # the claim is about an objective or an equation, and is not what is asked
        self.avoided: frozenset[Rule] = frozenset()  # the rules whose lines the kernel did not accept
        self.guessed: dict[Hashable, list[Any]] = {}  # what SymPy has answered
        self.convergence: list[Term] = []  # what the rules so far need, for their integrals and series to converge
        self._signs: dict[Term, bool] = {}
        self._values: dict[Term, Theorem | None] = {}
        self.plain = Algebra(self.is_positive)
        self.symmetric = replace(self.plain, symmetric=frozenset(self._symmetric_matrices()))
        self.cancelling = replace(self.symmetric, cancels=True)
        author = replace(self.plain, as_written=True)
        for part in subterms(claim.proposition):
            if part.op in (Op.ADD, Op.MUL, Op.TRACE):  # the author's spellings come first
                attempt(author.product, part)

    @classmethod
    def about(cls, term: Term, hypotheses: Iterable[Term], labels: Iterable[Term] = ()) -> Worksheet:
        return cls(Claim(eq(term, term), tuple(hypotheses)), labels)

    def inside(self, term: Term, *bounds: Term) -> Worksheet:
        """A new sheet for the body of an integral, whose algebra knows where the variable lies."""
        sheet = Worksheet.about(term, (*self.claim.hypotheses, *bounds))
        sheet.in_detail, sheet.convergence = self.in_detail, self.convergence
        return sheet

    def towards(self, claim: Claim) -> Worksheet:
        """For checking the lines that lead to a claim, which may assume that it is defined."""
        return self.supposing(*(need for need in assumable(claim) if need not in self.context.base))

    def supposing(self, *propositions: Term) -> Worksheet:
        return self.knowing(*map(assume, propositions))

    def knowing(self, *theorems: Theorem) -> Worksheet:
        sheet = copy(self)
        sheet.context, sheet._values, sheet._signs = self.context.knowing(*theorems), {}, {}
        return sheet

    def has_a_model(self, term: Term) -> bool:
        """Whether a law or an equation is assumed of a random quantity in it."""
        laws = (Op.DISTRIBUTED, Op.DISTRIBUTED_GIVEN, Op.EQ, Op.WHITE_NOISE)
        parts = (part for whole in self.hypotheses for part in subterms(whole) if part.op in laws)
        subjects = (part.args[-1 if part.op is Op.WHITE_NOISE else 0] for part in parts)
        return any(s.is_random and s in term.free for subject in subjects if subject.is_random for s in subject.free)

    def within(self, budget: int, work: Callable[[], Result]) -> Result | None:
        """The result of some work by the prover, or None if it fails or takes more steps."""
        search = self.context.search
        before, search.steps_left = search.steps_left, budget
        try:
            return attempt(work)
        except (OutOfSteps, TooMuchWork, RecursionError):
            return None
        finally:
            search.steps_left = before

    def proof(self, goal: Term) -> Theorem | None:
        return self.within(STEPS_A_LINE, lambda: self.context.prove(goal))

    def holds(self, goal: Term) -> bool:
        """Whether a side condition is quickly proved."""
        return self.within(STEPS_A_LINE // 5, lambda: self.context.briefly(goal)) is not None

    def is_positive(self, term: Term) -> bool:
        if term.op is Op.NUMBER or term.op in _POSITIVE:
            return term.op is not Op.NUMBER or term.data > 0
        if term not in self._signs:
            self._signs[term] = self.within(STEPS_A_SIGN, lambda: self.context.algebra(term > 0)) is not None
        return self._signs[term]

    def normal_form(self, term: Term) -> Theorem | None:
        """⊢ term = what the prover makes of it, with all that it knows."""
        if term not in self._values:
            self._values[term] = self.within(STEPS_A_LINE, lambda: simplified(self.context, term))
        return self._values[term]

    def value(self, term: Term) -> Term | None:
        """The prover's closed form for a term, written tidily."""
        theorem = self.normal_form(term)
        if theorem is None or not is_closed(right_side(theorem)):
            return None
        return self.tidied(self._defined(readable(right_side(theorem), self.claim.proposition.free | term.free)))

    def _defined(self, term: Term) -> Term:
        """The normal form ignores the sign of what it takes a logarithm or a root of. A reader does not."""
        args = [self._defined(arg) for arg in term.args]
        is_negative = term.op in (Op.LOG, Op.SQRT) and self.is_positive(-args[0])
        return rebuild(term, [-args[0]] if is_negative else args)

    def tidied(self, term: Term) -> Term:
        found = attempt(factored, self.cancelling, term)
        is_polynomial = found is not None and found.is_scalar and any(not part.free for part in found.args)
        return term if found is None else self.cancelling.argument(found) if is_polynomial else found

    def grounds(self, *terms: Term) -> str:
        """In words, the hypotheses from which the prover got the values of some terms."""
        telling: dict[Term, None] = {}
        for term in terms:
            theorem = self.normal_form(term)
            wholes = [whole for whole in self.claim.hypotheses if theorem and whole in theorem.hypotheses]
            used = [part for whole in wholes for part in printed_parts(whole) if _is_telling(part)]
            telling |= dict.fromkeys([part for part in used if part.op is Op.EQ and term in part.args] or used)
        said = list(dict.fromkeys(clause for part in telling for clause in _briefly(part)))
        return listed(said) if 0 < len(said) <= 3 else "by the assumptions" if said else ""

    def _symmetric_matrices(self) -> Iterable[Term]:
        for hypothesis in self.hypotheses:
            if hypothesis.op in (Op.SYMMETRIC, Op.DEFINITE, Op.SEMIDEFINITE, Op.IS_DIAGONAL):
                yield from (one for one in hypothesis.args if one.shape[0] is one.shape[1])
            elif (hypothesis.op is Op.EQ and unnamed(hypothesis.args[0]).op is Op.VARIANCE) or (
                hypothesis.op is Op.EQ and hypothesis.args[0] is hypothesis.args[1].T
            ):
                yield hypothesis.args[1]
        for part in (*subterms(self.claim.proposition), *self.labels):
            if part.op is Op.NORMAL:
                yield part.args[1]
            elif part.op is Op.NAMED and part.shape[0] is part.shape[1] and self._is_zero(part - part.T):
                yield part

    def _is_zero(self, term: Term) -> bool:
        return not term.is_scalar and self.within(STEPS_A_SIGN, lambda: self.context.poly(term)) == {}


Rule = Callable[[Worksheet, Term], Line | None]
Solver = Callable[[Worksheet, Term], Calculation]  # all the rules, for a rule that needs a part worked out


def _briefly(hypothesis: Term) -> list[str]:
    """A hypothesis as a reason, which need not repeat its range."""
    if hypothesis.op in (Op.MUTUALLY_INDEPENDENT, Op.INDEPENDENT):
        return ["independence"]
    if hypothesis.op in (Op.FORALL, Op.IMPLIES):
        return [clause for part in printed_parts(hypothesis.args[1]) for clause in _briefly(part)]
    return clauses([hypothesis])


def _is_telling(hypothesis: Term) -> bool:
    """Whether it gives a value, and not merely leave to divide or to average."""
    is_about_chance = any(part.op in AVERAGING and part.op is not Op.MOMENTS for part in subterms(hypothesis))
    return is_about_chance or hypothesis.op in (Op.EQ, Op.ORTHOGONAL)


def is_unworked(term: Term) -> bool:
    """Whether this operator is one that a closed form does without."""
    op = term.op
    if op is Op.SUM:
        return Op.INFINITY in (term.args[1].op, term.args[2].op)
    return op in _UNWORKED


@lru_cache(maxsize=8192)
def is_closed(term: Term) -> bool:
    """A moment that the author has named, such as Σ for Var(x), counts as a letter."""
    if term.op is Op.NAMED and is_parameter(term.args[0]):
        return True
    return not is_unworked(term) and all(map(is_closed, term.args))


def is_worked(term: Term) -> bool:
    """Whether it is closed but for moments such as Var(x), which are constants to any further rule."""
    return is_closed(term) or is_parameter(term) or (not is_unworked(term) and all(map(is_worked, term.args)))


def is_simple(term: Term) -> bool:
    """Whether it is one quantity, with nothing done to it."""
    op = term.op
    return op in (Op.SYMBOL, Op.APPLY) or (op in (Op.ENTRY, Op.TRANSPOSE) and is_simple(term.args[0]))


def is_parameter(term: Term) -> bool:
    """Whether it is a mean, a variance or a covariance that no rule of algebra takes further."""
    return term.op in MOMENTS and all(map(is_simple, term.args))


def searching(context: Context, goal: Term) -> Theorem:
    return context.prove(goal)


def everywhere(sheet: Worksheet, rule: Rule, term: Term) -> Line | None:
    """A rule applied at the outermost places where it applies for one reason. With none, the hypotheses are cited."""
    found: dict[Term, Line] = {}
    sheets: list[Worksheet] = []

    def search(sheet: Worksheet, part: Term) -> None:
        line = attempt(rule, sheet, part) if part.args and part not in found else None
        first = next(iter(found.values()), line)
        if line and first and line.term is not part and (line.reason, len(line.via)) == (first.reason, len(first.via)):
            found[part] = line
            sheets.append(sheet)
        elif part.op is not Op.NAMED and part not in found:
            if part.op in (Op.SUM, Op.PRODUCT) and not is_closed(part.args[3]):
                sheet = sheet.supposing(between(part.args[1], part.args[0], part.args[2]))
            for arg in part.args:
                search(sheet, arg)

    def changed(part: Term, stage: int) -> Term:
        if part in found:
            return (*found[part].via, found[part])[stage].term
        return part if part.op is Op.NAMED else rebuild(part, [changed(arg, stage) for arg in part.args])

    search(sheet, term)
    if not found:
        return None
    lines = list(found.values())
    facts = tuple(fact for part, line in found.items() for fact in line.facts or [(eq(part, line.term), searching)])
    return Line(
        changed(term, -1),
        lines[0].reason or sheets[-1].grounds(*found) or "by the assumptions",
        tuple(dict.fromkeys(lemma for line in lines for lemma in line.lemmas)),
        tuple(Line(changed(term, stage), one.reason, facts=facts, rule=rule) for stage, one in enumerate(lines[0].via)),
        facts,
        rule,
    )


def mention(terms: Sequence[Term]) -> str:
    return listed(list(dict.fromkeys(f"${to_latex(term)}$" for term in terms)))
