"""One description, with its formulas parsed and its subjects found."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from derive.latex.reading import Formula, Kind, Node, formula, head, mentions
from derive.prose.context import Context, Life, Standing
from derive.prose.cues import SUPPOSING, Mood
from derive.prose.descriptions import Description
from derive.prose.sentences import Math
from derive.prose.subjects import Subject, subject, subjects
from derive.prose.supposing import define, is_circular, state
from derive.terms import Term

VARIANCES = ("variance", "covariance", "covariance_matrix")
_MOMENTS = {"mean", "deviation", "correlation", *VARIANCES}


def named_in(parsed: Formula) -> list[Subject]:
    r"""What a formula is about: itself, or the $\theta$ of $0 < \theta < 1$."""
    found: list[Subject] = []
    for chain in parsed.chains:
        if chain.label is not None and [sign.text for sign in chain.signs] == [r"\to"]:
            found.append(subject(chain.label))
        elif not chain.signs:
            found += subjects(chain.sides[0])
        elif side := next((side for side in chain.sides if mentions(side)), None):
            found += subjects(side)
            break
    return [one for one in found if one.node.kind is not Kind.UNREADABLE]


class Declaration:
    def __init__(self, context: Context, description: Description, formulas: Mapping[Math, Formula]) -> None:
        self.context, self.description, self._formulas = context, description, formulas
        self.supposes = description.mood in SUPPOSING
        self.tags = set(description.tags)
        if "iid" in self.tags:
            self.tags |= {"independent", "identical"}
        if description.values.keys() & _MOMENTS and not self.tags & {"sample", "fixed"}:
            self.tags.add("random")
        found = self.named(description.subjects) if description.subjects else list(map(subject, context.topic))
        self.subjects = [one for one in found if one.key] or found
        if "series" in self.tags:
            self.subjects = [one.indexed("t") for one in self.subjects]
        self.life, self.standing = Life.DOCUMENT, Standing.STATED
        if description.mood in (Mood.CONSEQUENCE, Mood.CRITERION, Mood.CONDITION, Mood.DENIED):
            self.life, self.standing = Life.SECTION, Standing.POSSIBLE
        elif description.mood is Mood.LOCAL:
            self.life = Life.PARAGRAPH

    def parsed(self, math: Math) -> Formula:
        return self._formulas.get(math) or formula(math.text, self.context.macros)

    def named(self, maths: list[Math]) -> list[Subject]:
        return [one for math in maths for one in named_in(self.parsed(math))]

    def signs(self, maths: list[Math]) -> set[str]:
        return {sign.text for math in maths for chain in self.parsed(math).chains for sign in chain.signs}

    def is_stated(self, maths: list[Math] | None = None) -> bool:
        """Whether one of these formulas, or else of the subjects, goes on to give its symbol a value."""
        return not self.signs(self.description.subjects if maths is None else maths).isdisjoint({"=", ":="})

    def values(self, attribute: str) -> list[Node]:
        """The values given for an attribute. Of one that is a relation, its symbol."""
        maths = self.description.values.get(attribute, ())
        chains = (chain for math in maths for chain in self.parsed(math).chains[:1])
        sides = (next((side for side in chain.sides if mentions(side)), chain.sides[0]) for chain in chains)
        return [item for side in sides for item in side.items]

    def value(self, attribute: str, one: Subject) -> Node | None:
        """Its own, if there is one for each subject."""
        values = self.values(attribute)
        return values[self.subjects.index(one) if len(values) == len(self.subjects) else 0] if values else None

    def is_derived(self, one: Subject) -> bool:
        """Whether the subject's moments follow from what is known, so that the sentence can only be naming them."""
        context = self.context
        modelled = context.process is not None and one.key == context.process[1] and not self.supposes
        return not one.key or modelled or any(m.standing is Standing.STATED for m in context.meanings(one.key))

    def state(
        self,
        about: list[Subject],
        *nodes: Node,
        build: Callable[..., Term] | None = None,
        name: str = "",
        each: bool = True,
    ) -> None:
        state(self.context, about, *nodes, build=build, name=name, life=self.life, standing=self.standing, each=each)

    def name(self, symbol: Node, value: Node) -> None:
        """Define a symbol as what the sentence calls it, unless a hypothesis already says just that."""
        facts = (fact for key in mentions(value) for fact in self.context.facts(key))
        known = any(fact.nodes[0].args == (value, symbol) for fact in facts)
        if head(symbol) is not None and not known and not is_circular(self.context, symbol, value):
            define(self.context, symbol, value)

    def doubt(self, why: str) -> None:
        self.context.doubt(
            (key for one in self.subjects for key in ([one.key] if one.key else mentions(one.node))), why
        )
