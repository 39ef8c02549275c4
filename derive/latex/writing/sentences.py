r"""Sentences about a claim: what its symbols are, what it assumes, and what its labels stand for.

Each is prose with mathematics between dollars:

    Let $X$ be an $n \times p$ matrix and $y$ a vector of length $n$.
    $X$ has full column rank
    $H = X (X^\top X)^{-1} X^\top$
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from derive.latex.writing.notation import Level, listed
from derive.latex.writing.propositions import Printer, chains, conjuncts, to_latex
from derive.latex.writing.prose import as_prose
from derive.latex.writing.values import is_impulse
from derive.terms import (
    Claim,
    Op,
    Term,
    TermError,
    alike,
    all_of,
    body_at,
    fresh,
    integer,
    rebuild,
    substitute,
    subterms,
)
from derive.terms.term import ONE, ZERO, Domain

_VOWEL_SOUND = re.compile(r"[aeiou]|\$\(?([aefhilmnorsxAEFHILMNORSX8]|1[18]\b|\\(ell|alpha|eta|omega))")


def describe(hypothesis: Term) -> str:
    """A proposition as a clause, with no full stop."""
    return as_prose(to_latex(hypothesis))


def clauses(hypotheses: Iterable[Term]) -> list[str]:
    """The hypotheses as clauses, with chains joined up and like properties gathered: "$A$ and $B$ are symmetric"."""
    parts = list(dict.fromkeys(part for whole in hypotheses for part in conjuncts(whole) if part.op is not Op.TRUE))
    subjects: dict[str, list[str]] = {}
    for links in chains(parts):
        clause = describe(all_of(*links))
        simple = re.fullmatch(r"(\$[^$]+\$)( (?:is|has) [a-z ]+)", clause)
        if simple and "white" not in clause:
            subjects.setdefault(simple[2], []).append(simple[1])
        else:
            subjects[f"either {clause}" if links[0].op is Op.OR else clause] = []
    plural = {" is ": " are ", " has a finite mean": " have finite means", " has ": " have "}
    return [
        listed(names) + (re.sub("|".join(plural), lambda verb: plural[verb[0]], rest, count=1) if names[1:] else rest)
        for rest, names in subjects.items()
    ]


def joined(parts: list[str]) -> str:
    """Clauses as one, kept apart by semicolons where they hold commas or conjunctions of their own."""
    words = [re.sub(r"\$[^$]*\$", "", part) for part in parts]
    if len(parts) > 2 and any("," in part for part in words):
        return "; ".join(parts[:-1]) + "; and " + parts[-1]
    if len(parts) > 1 and any(re.search(r",| (and|or|for) ", part) for part in words):
        return ", ".join(parts[:-1]) + ", and " + parts[-1]
    return listed(parts)


def declarations(claim: Claim | Term) -> str:
    """One sentence that says what each symbol is, or "" if there is none."""
    whole = claim.proposition if isinstance(claim, Claim) else claim
    symbols = [part for part in subterms(whole) if part in whole.free]
    in_shapes = {size for symbol in symbols for side in symbol.shape for size in side.free}
    groups: dict[tuple[str, str], list[str]] = {}
    for symbol in sorted(symbols, key=_rank):
        if symbol not in in_shapes:
            groups.setdefault(_kind(symbol), []).append(f"${_mention(symbol, whole)}$")
    parts: list[str] = []
    for (one, many), names in groups.items():
        names.sort(key=lambda name: ("\\" in name, name))
        kind = many if names[1:] else ("an " if _VOWEL_SOUND.match(one) else "a ") + one
        parts.append(f"{listed(names)} {'' if parts else 'be '}{kind}")
    return f"Let {joined(parts)}." if parts else ""


def _rank(symbol: Term) -> tuple[bool, int]:
    return symbol.is_integer, -sum(side is not ONE for side in symbol.shape) - bool(symbol.data.arity)


def _mention(symbol: Term, whole: Term) -> str:
    """A family appears with the indices that the claim gives it, as in (x_t)."""
    if not symbol.data.arity or symbol.data.smooth:
        return to_latex(symbol)
    for use in subterms(whole):
        indices = use.args[1:]
        if use.op is Op.APPLY and use.args[0] is symbol and all(map(_is_variable, indices)):
            return f"({to_latex(use)})"
    return f"({to_latex(symbol(*(integer(chr(ord('i') + place)) for place in range(symbol.data.arity))))})"


def _is_variable(term: Term) -> bool:
    return term.op is Op.SYMBOL and term.data.domain is not Domain.SIZE


def _kind(symbol: Term) -> tuple[str, str]:
    """What the symbol is, in the singular and the plural."""
    rows, columns = symbol.shape
    domain, random = symbol.data.domain, "random " * symbol.is_random
    if domain is Domain.EVENT:
        return "event", "events"
    if domain is not Domain.REAL:
        one = "positive integer" if domain is Domain.SIZE else random + "integer"
        many = one + "s"
    elif columns is not ONE:
        size = f"${Printer(symbol).dimensions(symbol)}$ {random}"
        one, many = size + "matrix", size + "matrices"
    elif rows is not ONE:
        one, many = (f"{random}{noun} of length ${to_latex(rows)}$" for noun in ("vector", "vectors"))
    else:
        one, many = ("random variable", "random variables") if random else ("real number", "real numbers")
    if symbol.data.smooth:
        values = "" if symbol.shape == (ONE, ONE) else f" whose values are {many}"
        return "smooth function" + values, "smooth functions" + values
    if symbol.data.arity:
        one, plural = ("sequence", "sequences") if symbol.data.arity == 1 else ("array", "arrays")
        return f"{one} of {many}", f"{plural} of {many}"
    return one, many


def labelled(*terms: Term, opaque: Callable[[Term], object] = lambda term: False) -> list[Term]:
    """The labelled subterms, outermost first, but for those that are instances of another.

    The labels inside an `opaque` one are not looked for.
    """
    found: list[Term] = []
    seen, pending = set(), list(reversed(terms))
    while pending:
        if (term := pending.pop()) not in seen:
            seen.add(term)
            is_label = term.op is Op.NAMED
            if is_label and to_latex(term) != to_latex(term.args[0]):
                found.append(term)
            pending += reversed(term.args[1:] if is_label and opaque(term) else term.args)
    return _most_general([_generalised(term) for term in _most_general(found)])


def _most_general(found: list[Term]) -> list[Term]:
    kept: list[Term] = []
    for term in sorted(found, key=lambda term: not _is_generic(term)):
        if not any(covers(other, term) for other in kept):
            kept.append(term)
    return [term for term in dict.fromkeys(found) if term in kept]


def _generalised(term: Term) -> Term:
    """a_k in place of a_{i-j}, if the label's meaning depends on i and j only through i - j."""
    shown = term.args[1:]
    if len(set(shown)) != 1 or shown[0].op is not Op.ADD or not shown[0].is_integer:
        return term
    index = fresh(integer("k"), [part for part in subterms(term) if part.op is Op.SYMBOL])

    def replaced(part: Term) -> Term:
        return index if part is shown[0] else rebuild(part, [replaced(arg) for arg in part.args])

    try:
        general = replaced(term)
    except TermError:
        return term
    variables = filter(_is_variable, shown[0].free)
    return general if general.free.isdisjoint(variables) and covers(general, term) else term


def _is_generic(term: Term) -> bool:
    shown = term.args[1:]
    return all(map(_is_variable, shown)) and len(set(shown)) == len(shown)


def covers(general: Term, term: Term) -> bool:
    """Whether the definition of the first labelled term also says what the second is."""
    if general.data != term.data or len(general.args) != len(term.args):
        return False
    if alike(general, term) and general.args[1:] == term.args[1:]:
        return True
    if not _is_generic(general):
        return False
    try:
        return alike(substitute(general.args[0], dict(zip(general.args[1:], term.args[1:], strict=True))), term)
    except TermError:
        return False


def definition(term: Term) -> str:
    """A labelled term and what it stands for, as LaTeX."""
    meant = term.args[0]
    if meant.op is not Op.RECURRENCE or term.args[1:] != meant.args[2:3]:
        return f"{to_latex(term)} = {to_latex(meant)}"
    index, order, at, coefficient, forcing = meant.args
    printer = Printer(term)
    time = at if at.op is Op.SYMBOL and at is not index and at is not order else fresh(index, term.free | {index})

    def member(place: Term) -> str:
        return printer.label(term.data, (place,)).latex

    past = (
        rf"\sum_{{{to_latex(index)}=1}}^{{{printer.small(order)}}} {printer.factor(coefficient)} {member(time - index)}"
    )
    now, j = member(time), to_latex(time)
    before = rf"{now} = 0 \text{{ for }} {j} < 0"
    if is_impulse(forcing, index):
        start = member(ZERO)
        return rf"{start} = 1, \quad {now} = {past} \text{{ for }} {j} > 0, \quad \text{{and}} \quad {before}"
    pushed = printer.value(body_at(meant, time)).at(Level.SUM)
    return rf"{now} = {pushed} + {past} \text{{ for }} {j} \ge 0, \quad \text{{and}} \quad {before}"


def definitions(*terms: Term) -> list[str]:
    """The "H = ..." for each label that these terms use, as LaTeX."""
    return list(dict.fromkeys(map(definition, labelled(*terms))))
