"""What adjectives say: of each subject, of a family as a whole, and of several subjects together."""

from __future__ import annotations

from itertools import combinations, product

from derive.latex.reading import Form, relation
from derive.prose import properties
from derive.prose.declaration import Declaration
from derive.prose.subjects import Subject
from derive.prose.supposing import template

_MOST_PAIRED = 5


def _form(said: Declaration, one: Subject) -> Form | None:
    known = said.context.symbols.get(one.key)
    return None if known is None else known.hint.form


def enter(said: Declaration, one: Subject) -> None:
    tags = said.tags
    is_vector = "vector" in tags or _form(said, one) is Form.VECTOR
    own = tags - {"normal"}
    if is_vector:  # vectors are orthogonal to one another, and a matrix by itself
        own = own - {"orthogonal", "orthonormal"} | ({"unit"} if "orthonormal" in tags else set())
    if "random" in tags and not said.is_derived(one):
        own -= {"centred", "unit_variance"}  # entered with its other moments
    if own & {"definite", "semidefinite"}:
        own.discard("symmetric")
    if "function" in tags:
        if own & properties.OF_EACH.keys():
            said.doubt("of what is said of this function")
        return
    if ("identity" in own and one.key in ("I", r"\mathbf{I}")) or ("ones" in own and not one.key):
        return
    for tag, total in (("centred", "0"), ("sum_one", "1")):
        if tag in own and one.key and "random" not in tags and (one.indices or tag == "sum_one"):
            own.remove(tag)
            said.state([one], template(rf"{_sum_over(one)} #1 = {total}", one.indexed("i").node), each=False)
    for tag in sorted(own & properties.OF_EACH.keys()):
        said.state([one], one.node, build=properties.OF_EACH[tag], name=tag)
    if one.indices:
        _of_family(said, one, is_vector)


def _sum_over(one: Subject) -> str:
    index = one.indexed("i").indices[0]
    if one.members is None:
        return rf"\sum_{{{index}}}"
    return rf"\sum_{{{index}={one.members[0].latex}}}^{{{one.members[1].latex}}}"


def _of_family(said: Declaration, one: Subject, is_vector: bool) -> None:
    tags = said.tags - {"orthogonal"}
    if is_vector and said.tags & {"orthogonal", "orthonormal"}:
        tags.add("orthogonal")
    if any(fact.name in ("law", "noise") for fact in said.context.facts(one.key)):
        tags -= {"identical", "uncorrelated", "stationary"}
    if said.description.of and "iid" not in tags:  # independent of something else, and not of one another
        tags &= {"stationary"}
    for tag in sorted(tags & properties.OF_FAMILY.keys()):
        said.state([one], one.node, build=properties.OF_FAMILY[tag], name=tag, each=False)


def enter_joint(said: Declaration) -> None:
    tags = said.tags | ({"orthogonal"} if "orthonormal" in said.tags else set())
    single = [one for one in said.subjects if not one.indices]
    others = [] if said.description.meaning else said.named(said.description.of)
    if "iid" in tags and len(others) == 1:  # "independent copies of $X$"
        for one, attribute in product(said.subjects, ("mean", "variance")):
            own, shared = (template(properties.ATTRIBUTES[attribute], part.node) for part in (one, others[0]))
            said.state([one], relation(own, "=", shared), name=attribute)
        return
    if "matrix" in tags or any(_form(said, one) in (Form.MATRIX, Form.SQUARE) for one in single):
        tags.discard("orthogonal")
    if "independent" in tags:
        growing = [single[:count] for count in range(2, min(len(single), _MOST_PAIRED) + 1)]
        for group in [list(pair) for pair in product(said.subjects, others)] or growing:
            said.state(group, *(one.node for one in group), build=properties.apart, name="apart")
        if 1 < len(said.subjects) > len(single):
            said.doubt("two families are said to be independent")
    pairs = list(product(single, others)) or list(combinations(single[:_MOST_PAIRED], 2))
    for tag, (one, other) in product(sorted(tags & properties.OF_PAIR.keys()), pairs):
        said.state([one, other], one.node, other.node, build=properties.OF_PAIR[tag], name=tag)
    if len(said.subjects) == 1 and single and not others:
        said.context.stray |= tags & {"independent", "uncorrelated"}
