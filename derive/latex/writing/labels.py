"""Telling the reader what each label stands for, once, and before or just after its first use."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from derive.latex.writing.blocks import DisplayedLink, Phrase
from derive.latex.writing.meanings import covers, definition, labelled, name_of
from derive.latex.writing.notation import listed
from derive.latex.writing.prose import as_prose
from derive.latex.writing.sentences import joined
from derive.latex.writing.widths import width
from derive.terms import Op, Term, subterms

Source = Callable[[Term], DisplayedLink | None]  # where a labelled term was defined
_QUICKER_TO_REPEAT = 20  # ems


def nowhere(term: Term) -> None:
    return None


class Labels:
    """The labels that some terms bring in: those to spell out, and those to look up because that would take long."""

    def __init__(self, terms: list[Term], known: Iterable[Term] = (), source: Source = nowhere) -> None:
        known = list(known)

        def unknown(found: list[Term]) -> list[Term]:
            return [term for term in found if not any(covers(other, term) for other in known)]

        self.all = self.spelled = unknown(labelled(*terms))
        self.cited: dict[DisplayedLink, list[Term]] = {}
        if sum(width(definition(term)) for term in self.all) > _QUICKER_TO_REPEAT:
            self.spelled = []
            for term in unknown(labelled(*terms, opaque=source)):
                link = source(term)
                (self.cited.setdefault(link, []) if link else self.spelled).append(term)
            for link, group in list(self.cited.items()):
                if not group[1:] and labelled(*group) == group and width(definition(group[0])) < _QUICKER_TO_REPEAT / 2:
                    self.spelled += self.cited.pop(link)

    def __bool__(self) -> bool:
        return bool(self.all)

    def where(self) -> Phrase:
        """A clause: "$H = ...$, and $e$ is as in Definition 5.2"."""
        parts: list[str | DisplayedLink] = [_spelled(self.spelled)] if self.spelled else []
        for place, (link, terms) in enumerate(self.cited.items(), 1):
            parts += [", and " if place == len(self.cited) else ", "] * bool(parts)
            parts += [f"{_names(terms)} {'are' if terms[1:] else 'is'} as in ", link]
        return tuple(parts)

    def write(self) -> Phrase:
        """A sentence: "Let $e$ be as in Definition 5.2, and write $H = ...$."."""
        parts: list[str | DisplayedLink] = []
        for place, (link, terms) in enumerate(self.cited.items(), 1):
            joint = " Let " if place == 1 else ", and " if place == len(self.cited) else ", "
            parts += [f"{joint}{_names(terms)} {'be ' * (place == 1)}as in ", link]
        if self.spelled:
            verb = " Write " if not parts else ". Write " if len(self.cited) > 1 else ", and write "
            parts.append(verb + _spelled(innermost_first(self.spelled)))
        return (*parts, ".") if parts else ()


def innermost_first(terms: list[Term]) -> list[Term]:
    """Each labelled term after those that its definition uses."""
    ordered: list[Term] = []

    def place(term: Term, pending: list[Term]) -> None:
        inner = {part.data for part in subterms(term.args[0]) if part.op is Op.NAMED}
        for other in pending:
            if other.data in inner and other not in ordered:
                place(other, [rest for rest in pending if rest is not other])
        ordered.append(term)

    for term in terms:
        if term not in ordered:
            place(term, [other for other in terms if other is not term])
    return ordered


def _spelled(terms: list[Term]) -> str:
    return joined(list(dict.fromkeys(as_prose(definition(term)) for term in terms)))


def _names(terms: list[Term]) -> str:
    return listed(list(dict.fromkeys(f"${name_of(term)}$" for term in terms)))
