r"""Propositions as LaTeX, in words where a textbook would use words.

(0 < p) & (p < 1)                   0 < p < 1
for_each(i, 1, n, x[i] > 0)         x_i > 0 \quad \text{for } i = 1, \dots, n
~invertible(A)                      A \text{ is not invertible}
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from derive.latex.writing.notation import Level, Piece, call, decimal, fence, script
from derive.latex.writing.tokens import text
from derive.latex.writing.values import ValuePrinter
from derive.terms import ONE, Domain, Op, Sort, Term, all_of, body_at, fresh, make, scalar, substitute

_SIGNS = {Op.EQ: "=", Op.NE: r"\ne", Op.LT: "<", Op.LE: r"\le", Op.GT: ">", Op.GE: r"\ge"}
_OTHER_SIGNS = {Op.ROUNDS_TO: r"\approx", Op.DISTRIBUTED: r"\sim", Op.SAME_LAW: r"\overset{d}{=}"}
_MIRRORED = {Op.LT: Op.GT, Op.LE: Op.GE, Op.GT: Op.LT, Op.GE: Op.LE, Op.NE: Op.NE}
_CHAINS = ({Op.EQ, Op.LT, Op.LE}, {Op.EQ, Op.GT, Op.GE})
_ADJECTIVES = {
    Op.SYMMETRIC: "symmetric",
    Op.ORTHOGONAL: "orthogonal",
    Op.INVERTIBLE: "invertible",
    Op.SEMIDEFINITE: "positive semidefinite",
    Op.DEFINITE: "positive definite",
    Op.IS_DIAGONAL: "diagonal",
    Op.STATIONARY: "weakly stationary",
    Op.POSITIVE_DENSITY: "positive everywhere",
}
_MOMENTS = {1: "a finite mean", 2: "finite second moments", 3: "finite third moments", 4: "finite fourth moments"}


@lru_cache(maxsize=4096)
def to_latex(term: Term) -> str:
    """Any term, as LaTeX mathematics that needs only amsmath and amssymb."""
    printer = Printer(term)
    return (printer.proposition(term) if term.sort is Sort.PROPOSITION else printer.value(term)).latex


def plain(term: Term) -> Term:
    """Without the "almost surely" that readers take for granted."""
    while term.op is Op.ALMOST_SURELY:
        term = term.args[0]
    return term


def printed_parts(term: Term) -> list[Term]:
    term = plain(term)
    return [part for arg in term.args for part in printed_parts(arg)] if term.op is Op.AND else [term]


def chains(propositions: list[Term]) -> list[list[Term]]:
    """Group neighbours that read as one chain, as 0 < p and p < 1 do."""
    groups: list[list[Term]] = []
    for term in map(plain, propositions):
        last = groups[-1] if groups else []
        candidates = [[*last, term]]
        if len(last) == 1 and last[0].op in _MIRRORED and term.op in _MIRRORED:
            # Python turns `0 < p` into `p > 0`, so two bounds on one quantity are put in rising order.
            low, high = (last[0], term) if last[0].op in (Op.GT, Op.GE) else (term, last[0])
            candidates.append([make(_MIRRORED[low.op], *low.args[::-1]), high])
        if last and (chain := next(filter(_is_chain, candidates), None)):
            groups[-1] = chain
        else:
            groups.append([term])
    return groups


def _is_chain(links: list[Term]) -> bool:
    return any({link.op for link in links} <= signs for signs in _CHAINS) and all(
        first.args[1] is second.args[0] and second.args[0].op not in (Op.NUMBER, Op.ZEROS)
        for first, second in pairwise(links)
    )


def sides(term: Term) -> tuple[str, str, str] | None:
    """The left side, the sign and the right side of a relation."""
    term = plain(term)
    return Printer(term).sides(term) if term.op in _SIGNS or term.op in _OTHER_SIGNS else None


def is_formula(term: Term) -> bool:
    """Whether it is mostly symbols, and so reads best in a display."""
    term = plain(term)
    if term.op is Op.FORALL:
        body = plain(term.args[1])
        return is_formula(body.args[1] if body.op is Op.IMPLIES else body)
    if term.op in (Op.AND, Op.IFF):
        return all(map(is_formula, term.args))
    return _is_relation(term) or term.op in (Op.BIG_O, Op.SUMMABLE, Op.DISTRIBUTED_GIVEN, *_ASYMPTOTIC)


def is_by_cases(term: Term) -> bool:
    """Whether it says which of several relations holds in which case."""
    parts = printed_parts(term)
    return len(parts) > 1 and all(part.op is Op.IMPLIES and all(map(_is_relation, part.args)) for part in parts)


def _is_relation(term: Term) -> bool:
    return plain(term).op in _SIGNS or plain(term).op in _OTHER_SIGNS


class Printer(ValuePrinter):
    def event(self, term: Term) -> str:
        term = plain(term)
        if term.op in (Op.AND, Op.OR, Op.NOT) and _is_set(term):
            parts = [self.event(arg) if arg.op in (Op.SYMBOL, Op.NOT) else fence(self.event(arg)) for arg in term.args]
            if term.op is Op.NOT:
                return (fence(parts[0]) if term.args[0].op is Op.NOT else parts[0]) + "^c"
            return (r" \cap " if term.op is Op.AND else r" \cup ").join(parts)
        return self.proposition(term).latex.replace(r"\quad \text{", r"\text{ ").replace(r"} \quad", " }")

    def sides(self, term: Term) -> tuple[str, str, str]:
        left, right = (self.beside(arg, term.args).latex for arg in term.args)
        rounded = term.args[1]
        if term.op is Op.ROUNDS_TO and rounded.op is Op.NUMBER and term.data >= 0:
            exact = (rounded.data * 10**term.data).denominator == 1
            right = decimal(rounded.data, term.data) if exact else right
        return left, (_SIGNS | _OTHER_SIGNS)[term.op], right

    def chain(self, links: list[Term]) -> Piece:
        if len(links) == 1:
            return self.proposition(links[0])
        rest = [part for link in links[1:] for part in self.sides(link)[1:]]
        return Piece(" ".join([*self.sides(links[0]), *rest]), Level.RELATION)

    def proposition(self, term: Term) -> Piece:
        term = plain(term)
        op, args = term.op, term.args
        if op in _SIGNS or op in _OTHER_SIGNS:
            return Piece(" ".join(self.sides(term)), Level.RELATION)
        match op:
            case Op.SYMBOL:
                return self.value(term)
            case Op.TRUE | Op.FALSE:
                return Piece(text(op.label))
            case Op.NOT:
                denial = self.predicate(plain(args[0]), holds=False)
                return Piece(denial or text("not ") + " " + self.proposition(args[0]).at(Level.ATOM), Level.RELATION)
            case Op.AND if is_by_cases(term):
                cases = [[self.proposition(side).latex for side in part.args] for part in printed_parts(term)]
                said = [f"{result} {text(' when ')} {condition}" for condition, result in cases]
                return Piece(r", \quad ".join(said[:-1]) + rf", \quad {text('and')} \quad {said[-1]}", Level.AND)
            case Op.AND:
                return self.series([self.chain(links) for links in chains(printed_parts(term))], "and", Level.AND)
            case Op.OR:
                return self.series([self.proposition(arg) for arg in args], "or", Level.OR)
            case Op.IMPLIES:
                condition, result = self.proposition(args[0]).at(Level.IFF), self.proposition(args[1]).at(Level.IFF)
                return Piece(f"{text('if ')} {condition} {text(', then ')} {result}", Level.CLAUSE)
            case Op.IFF:
                first, second = map(plain, args)
                if first.op is Op.EXISTS and second.op is not Op.EXISTS:  # at the end, it needs no brackets
                    first, second = second, first
                left, right = self.proposition(first), self.proposition(second)
                last = right.latex if second.op in (Op.EXISTS, Op.FORALL) else right.at(Level.QUANTIFIED)
                return Piece(rf"{left.at(Level.QUANTIFIED)} \quad \iff \quad {last}", Level.IFF)
            case Op.FORALL:
                return self.universal(term)
            case Op.EXISTS:
                variables, body = _variables(term)
                words = text("there is " if len(variables) == 1 else "there are ")
                things = self.things(variables, article=True)
                kind, *rest = printed_parts(body)
                if rest and kind.op in _ADJECTIVES and list(kind.args) == variables and not kind.is_random:
                    adjective = _ADJECTIVES[kind.op]
                    words, body = (
                        text(f"there is {'an' if adjective[0] in 'aeiou' else 'a'} {adjective} "),
                        all_of(*rest),
                    )
                return Piece(f"{words} {things} {text(' such that ')} {self.proposition(body).latex}", Level.CLAUSE)
            case Op.DISTRIBUTED_GIVEN:
                quantity, law, given = map(self.latex, args)
                return Piece(rf"{quantity} \mid {given} \sim {law}", Level.RELATION)
            case Op.BIG_O:
                small = self.value(args[0])
                order = small.latex if args[1] is ONE else self.raised(args[0], self.small(args[1])).latex
                limit = rf"\quad {text('as ')} {small.latex} \to 0"
                return Piece(f"{self.latex(args[2])} = {call('O', order)} {limit}", Level.QUANTIFIED)
        if op in _ASYMPTOTIC:
            return Piece(_ASYMPTOTIC[op](self, term), Level.QUANTIFIED)
        if (sentence := self.predicate(term, holds=True)) is None:
            raise KeyError(op)
        return Piece(sentence, Level.RELATION)

    def in_variable(self, term: Term, sign: str, after: str = "") -> str:
        """Two sides that are compared as functions of a variable."""
        variable, constraint, left, right = term.args
        scope = f"{text('in ')} {self.over(variable, constraint)}"
        return rf"{self.latex(left)} {sign} {self.latex(right)}{after} \quad {scope}"

    def converges(self, term: Term, arrow: str) -> str:
        approach = self.approach(term) if term.op is Op.TENDS_TO else rf"{self.latex(term.args[0])} \to \infty"
        limit = self.beside(term.args[-2], term.args[-1:]).latex
        return rf"{self.latex(term.args[-1])} {arrow} {limit} \quad {text('as ')} {approach}"

    def series(self, pieces: list[Piece], word: str, level: Level) -> Piece:
        if len(pieces) == 1:
            return pieces[0]
        # "For all" may trail a conjunct unbracketed, since its variable shows how far back it reaches.
        parts = [
            piece.latex if level is Level.AND and piece.level is Level.QUANTIFIED else piece.at(Level.RELATION)
            for piece in pieces
        ]
        latex = r", \quad ".join(parts[:-1]) + rf" \quad {text(word)} \quad " + parts[-1]
        return Piece(latex, level)

    def predicate(self, term: Term, *, holds: bool) -> str | None:
        """A property in words, or its denial."""
        op, args = term.op, term.args
        be, are, have = (" is ", " are ", " has ") if holds else (" is not ", " are not ", " does not have ")
        if op in _ADJECTIVES:
            return f"{self.latex(args[-1])} {text(be + _ADJECTIVES[op])}"
        match op:
            case Op.FULL_COLUMN_RANK:
                return f"{self.latex(args[0])} {text(have + 'full column rank')}"
            case Op.MOMENTS:
                moments = _MOMENTS.get(term.data, f"finite moments up to order {term.data}")
                return f"{self.latex(args[0])} {text(have + moments)}"
            case Op.INDEPENDENT | Op.INDEPENDENT_GIVEN:
                verb = be if args[0].sort is Sort.VALUE else are
                given = "".join(f" {text(' given ')} {self.latex(part)}" for part in args[2:])
                return f"{self.latex(args[0])} {text(verb + 'independent of ')} {self.latex(args[1])}{given}"
            case Op.MUTUALLY_INDEPENDENT | Op.MUTUALLY_INDEPENDENT_GIVEN:
                members = f"{text('the ')} {self.latex(args[-1])} {text(', for ')} {self.range(args[:1], *args[1:3])}"
                given = "".join(f" {text(' given ')} {self.latex(part)}" for part in args[3:-1])
                return f"{members} {text(',' + are + 'independent')}{given}"
            case Op.IN_SUPPORT:
                return f"{self.latex(args[1])} {text(be + 'in the support of ')} {self.latex(args[0])}"
            case Op.INTEGRABLE:
                return f"{self.latex(args[1])} {text(be + 'integrable in ')} {self.latex(args[0])}"
            case Op.INTEGRABLE_ON:
                variable, first, last, body = map(self.latex, args)
                return f"{body} {text(be + 'integrable over ')} {first} < {variable} < {last}"
            case Op.MINIMISES_WITHIN:
                verb = text(" minimises " if holds else " does not minimise ")
                where = self.over(args[0], args[2])
                return f"{self.latex(args[1])} {verb} {self.latex(args[3])} {text(' over ')} {where}"
            case Op.WHITE_NOISE:
                return f"{self.latex(args[2])} {text(be + 'white noise with variance ')} {self.latex(args[1])}"
            case Op.SUMMABLE:
                series = rf"\sum_{{{self.latex(args[0])}={self.small(args[1])}}}^{{\infty}}"
                size = fence(self.latex(args[2]), r"\lvert", r"\rvert")
                return rf"{series} {size} {'<' if holds else '='} \infty"
            case Op.ROOTS_INSIDE:
                words = text("every root of " if holds else "not every root of ")
                return f"{words} {self.characteristic(*args)} {text(' lies inside the unit circle')}"
            case Op.MINIMISES | Op.ONLY_MINIMISER:
                verb = be + "the only minimiser of " if op is Op.ONLY_MINIMISER else " minimises "
                verb = verb if holds or op is Op.ONLY_MINIMISER else " does not minimise "
                variable, point, body = map(self.latex, args)
                if args[2].op is Op.NAMED and args[2].args[1:] == args[:1] and args[2].data.endswith("(#1)"):
                    return f"{point} {text(verb)} {self.label(args[2].data.removesuffix('(#1)'), ()).latex}"
                if args[0] in args[1].free:
                    other = fresh(args[0], term.free)
                    variable, body = self.latex(other), self.latex(body_at(term, other))
                return f"{point} {text(verb)} {body} {text(' over ')} {variable}"
        return None

    def characteristic(self, index: Term, order: Term, coefficient: Term) -> str:
        k, z = self.latex(index), self.spare("z", "w", r"\zeta")
        degree = self.small(order)
        if order.op is Op.NUMBER and 1 <= order.data <= 4:
            root, top = scalar(z), int(order.data)
            powers_of_z = [[], [root], *([root**power] for power in range(2, top + 1))]
            weights = [_chosen(substitute(coefficient, {index: lag})) for lag in range(1, top + 1)]
            lower = [-make(Op.MUL, weight, *powers_of_z[top - lag]) for lag, weight in enumerate(weights, 1)]
            return self.latex(make(Op.ADD, *powers_of_z[top], *lower))
        powers = f"{self.factor(coefficient)} {z}^{{{degree}-{k}}}"
        return rf"{z}^{script(degree)} - \sum_{{{k}=1}}^{{{degree}}} {powers}"

    def range(self, indices: tuple[Term, ...], first: Term, last: Term) -> str:
        names = ", ".join(map(self.latex, indices))
        if first.op is Op.INFINITY:
            return names + (r" \in \mathbb{Z}" if last.op is Op.INFINITY else rf" \le {self.latex(last)}")
        if last.op is Op.INFINITY:
            return rf"{names} \ge {self.latex(first)}"
        if first.op is Op.NUMBER and last.op is Op.NUMBER and 0 <= last.data - first.data <= 2:
            return f"{names} = " + ", ".join(map(str, range(int(first.data), int(last.data) + 1)))
        return rf"{names} = {self.latex(first)}, \dots, {self.latex(last)}"

    def things(self, variables: list[Term], *, article: bool = False, singular: bool = False) -> str:
        """Bound variables, with what they range over."""
        parts = []
        for place, variable in enumerate(variables):
            name, following = self.latex(variable), variables[place + 1 : place + 2]
            if following and following[0].data[1:] == variable.data[1:] and not variable.is_random:
                parts.append(name + ",")
                continue
            space = r"\mathbb{Z}" if variable.is_integer else r"\mathbb{R}"
            if variable.shape != (ONE, ONE):
                size = self.small(variable.shape[0]) if variable.shape[1] is ONE else self.dimensions(variable)
                space += "^" + script(size)
            if variable.data.domain is Domain.EVENT or variable.data.arity:
                kind = "function" if variable.data.smooth else "sequence" if variable.data.arity else "event"
                kind = "random " + kind if variable.is_random and variable.data.arity else kind
                one = f"an {kind} " if kind == "event" else f"a {kind} "
                name = text(one if article else kind + "s" * (not singular) + " ") + name
            elif article and variable.is_integer and len(variables) == 1 and not variable.is_random:
                name = text("an integer ") + name
            else:
                name = text("a random " if article else "random ") * variable.is_random + rf"{name} \in {space}"
            parts.append(name + (" " + text(" and ") if following else ""))
        return " ".join(parts)

    def universal(self, term: Term) -> Piece:
        ranges: list[tuple[tuple[Term, ...], tuple[Term, Term] | None]] = []
        guards: list[Term] = []
        while term.op is Op.FORALL:
            variables, term = _variables(term)
            while term.op is Op.IMPLIES and any(variable in term.args[0].free for variable in variables):
                guards += printed_parts(term.args[0])
                term = plain(term.args[1])
            for variable in variables:
                limits = _take_limits(variable, guards)
                if ranges and ranges[-1][1] == limits:
                    ranges[-1] = (*ranges[-1][0], variable), limits
                else:
                    ranges.append(((variable,), limits))
        phrases = [
            self.range(indices, *limits) if limits else text("all ") + " " + self.things(list(indices))
            for indices, limits in ranges
        ]
        only = ranges[0][0][0] if len(ranges) == len(ranges[0][0]) == len(guards) == 1 and not ranges[0][1] else None
        if only is not None and only.is_integer and (bound := self.bound(only, guards[0])):
            phrases, guards = [f"{text('every integer ')} {bound}"], []
        scope = text("for ") + " " + f" {text(' and ')} ".join(phrases)
        if guards:
            conditions = [self.chain(links).at(Level.RELATION) for links in chains(guards)]
            scope += f" {text(' such that ')} " + f" {text(' and ')} ".join(conditions)
        scope = scope.replace(r" } \text{", " ")
        body = self.proposition(term)
        if body.level <= Level.IFF or printed_parts(term)[-1].op is Op.FORALL or is_by_cases(term):
            return Piece(rf"{scope} {text(', ')} {body.latex}", Level.CLAUSE)
        return Piece(rf"{body.latex} \quad {scope}", Level.QUANTIFIED)

    def bound(self, variable: Term, guard: Term) -> str | None:
        """The guard with the variable on its left, if it can be read so."""
        if guard.op not in _MIRRORED or variable not in guard.args:
            return None
        left, right = guard.args
        op, limit = (guard.op, right) if left is variable else (_MIRRORED[guard.op], left)
        return f"{self.latex(variable)} {_SIGNS[op]} {self.latex(limit)}"


# Relations that hold in a variable, or in its limit.
_ASYMPTOTIC: dict[Op, Callable[[Printer, Term], str]] = {
    Op.PROPORTIONAL: lambda p, term: p.in_variable(term, r"\propto"),
    Op.UP_TO_CONSTANT: lambda p, term: p.in_variable(term, "=", r" + \mathrm{const}"),
    Op.TENDS_TO: lambda p, term: p.converges(term, r"\overset{\mathrm{a.s.}}{\to}" if term.is_random else r"\to"),
    Op.CONVERGES_IN_PROBABILITY: lambda p, term: p.converges(term, r"\overset{p}{\to}"),
    Op.CONVERGES_IN_LAW: lambda p, term: p.converges(term, r"\overset{d}{\to}"),
}


def _chosen(term: Term) -> Term:
    """The branch or the entry that a numeral picks."""
    args = term.args
    if term.op is Op.IF and args[0].op is Op.EQ and all(side.op is Op.NUMBER for side in args[0].args):
        return _chosen(args[1] if args[0].args[0] is args[0].args[1] else args[2])
    if term.op is Op.ENTRY and args[0].op is Op.BLOCK and args[0].shape[1] is ONE and args[1].op is Op.NUMBER:
        entries = args[0].args
        if all(entry.is_scalar for entry in entries) and 1 <= args[1].data <= len(entries):
            return entries[int(args[1].data) - 1]
    return term


def _is_set(term: Term) -> bool:
    return term.op is Op.SYMBOL or (term.op in (Op.AND, Op.OR, Op.NOT) and all(map(_is_set, term.args)))


def _variables(term: Term) -> tuple[list[Term], Term]:
    op, variables = term.op, []
    while term.op is op:
        variables.append(term.args[0])
        term = plain(term.args[1])
    return variables, term


def _take_limits(variable: Term, guards: list[Term]) -> tuple[Term, Term] | None:
    """Remove `first <= variable` and `variable <= last` from the guards, if both are there."""
    if not variable.is_integer:
        return None
    found: dict[int, tuple[Term, Term]] = {}
    for guard in guards:
        if guard.op in (Op.LE, Op.GE):
            pair = guard.args if guard.op is Op.LE else guard.args[::-1]
            for side in (0, 1):
                if pair[1 - side] is variable and variable not in pair[side].free and pair[side].is_integer:
                    found.setdefault(side, (guard, pair[side]))
    if len(found) < 2:
        return None
    guards.remove(found[0][0])
    guards.remove(found[1][0])
    return found[0][1], found[1][1]
