"""From a description to assertions: the types that it declares, and the hypotheses that it states.

A description counts whole or not at all. With a word that is not known, or one that does not suit its noun ("a normal
matrix", "a symmetric random variable"), it gives only the type of its noun, and `Unread`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from derive.discourse import attributes, chance
from derive.discourse.assertions import Assertion, Declares, Defines, Supposes, Unread, Withdraws
from derive.discourse.descriptions import Description
from derive.discourse.laws import FORMS
from derive.discourse.propositions import NAMES, OF_EACH
from derive.discourse.relations import of_all, of_each
from derive.discourse.sense import OF_CHANCE, VARIANCES, NoSense, Sense
from derive.discourse.shapes import FORM_OF, SQUARE, types
from derive.discourse.subjects import Subject, keys_of, subjects, template
from derive.discourse.tokens import QUALITIES, tags_of
from derive.latex.reading import Kind, Operator, ReadError
from derive.terms import TermError

_FAILURES = (NoSense, ReadError, TermError)
_OF_MATRICES = SQUARE | {"diagonal", "lower", "upper", "column_rank", "row_rank", "full_rank"}
_OF_VECTORS = {"orthogonal", "orthonormal", "unit", "ones", "linear"}
# The adjectives that mean something else, or nothing, with a noun of each kind.
_UNSUITED = {
    "matrix": {
        *FORMS.keys() - {"wishart"},
        "smooth",
        "unit",
        "positive",
        "nonnegative",
        "negative",
        "stationary",
        "linear",
    },
    "vector": _OF_MATRICES | {"smooth"},
    "scalar": _OF_MATRICES | _OF_VECTORS | {"smooth"},
    "variable": _OF_MATRICES | _OF_VECTORS | {"smooth"},
    "event": _OF_MATRICES | _OF_VECTORS | FORMS.keys() | {"uncorrelated"},
    "series": _OF_MATRICES - {"invertible"} | _OF_VECTORS | FORMS.keys() - {"normal"},
    "function": _OF_MATRICES | _OF_VECTORS | OF_CHANCE | {"centred", "nonzero", "binary", "stationary"},
    "fixed": OF_CHANCE | _OF_MATRICES,
    "distributed": _OF_MATRICES | {"stationary", "positive", "fixed"},
    "role": _OF_MATRICES | _OF_VECTORS | {"stationary", "exponential", "geometric", "uniform"},
    "data": {"stationary"},
}
_OPERATORS = {"backshift": Operator.BACKSHIFT, "difference": Operator.DIFFERENCE, "normal_cdf": Operator.NORMAL_CDF}
_NAMED_OPERATORS = {"mean": Operator.EXPECTATION, "variance": Operator.VARIANCE, "covariance": Operator.COVARIANCE}
_PLAIN_NOUNS = {"role", "rate", "kind", "fixed", "data", "sample", "scalar", "integer", "random", "positive"}
# The other hypotheses that cannot stand once one is denied.
_STRONGER = {
    "uncorrelated": ("independent", "noise"),
    "iid": ("independent", "identical"),
    "independent": ("independent_of",),
    "centred": ("mean",),
    "symmetric": ("definite", "semidefinite", "diagonal"),
    "invertible": ("definite", "orthogonal", "full_rank", "column_rank"),
    "full_rank": ("column_rank", "row_rank", "invertible"),
    "semidefinite": ("definite",),
    **dict.fromkeys(VARIANCES, ("variance",)),
    **dict.fromkeys(FORMS, ("law",)),
}


def withdrawals(keys: frozenset[str], tags: Iterable[str]) -> list[Withdraws]:
    """The hypotheses that go when these qualities are denied."""
    names = {name for tag in tags for name in (tag, *_STRONGER.get(tag, ()))}
    return [Withdraws(keys, name) for name in sorted(names & NAMES)]


def assertions_of(said: Description, *, whole: bool = True) -> list[Assertion]:
    """Without `whole`, something outside the description qualifies it."""
    if any(one.key for one in said.subjects):  # a list may run on into the next subject: "for any $Q, (AQ, B)$ is"
        said = replace(said, subjects=[one for one in said.subjects if one.node.kind is not Kind.GROUP or one.key])
    if len(said.subjects) == 1 and said.subjects[0].node.is_a(Kind.GIVEN, ""):  # "$Y \mid X$ is normal"
        left, condition = said.subjects[0].node.args
        said = replace(said, subjects=list(subjects(left)), given=[*said.given, *condition.items])
    if "series" in said.tags:
        said = replace(said, subjects=[one.indexed("t") for one in said.subjects])
    if "normal" in said.tags and len(said.subjects) == 1 and said.subjects[0].node.is_a(Kind.GROUP, "()"):
        pair = list(subjects(said.subjects[0].node.args[0]))
        said = replace(said, subjects=pair, adjectives=said.adjectives | {"jointly"})
    keys, unread = keys_of(said.subjects), (*said.unknown, *said.rest)
    contrary = {tag for token in unread for tag in token.kinds.get("contrary", "").split()}
    found: list[Assertion] = [*withdrawals(keys, said.denied | said.waived | contrary)]
    if "continuous" in said.adjectives and "function" not in said.tags | said.known_as:
        whole = False
    nouns = said.nouns | (said.adjectives & {"distributed"}) or said.known_as
    if whole and not unread and not any(said.adjectives & _UNSUITED.get(noun, set()) for noun in nouns):
        with suppress(*_FAILURES):
            found += _understood(Sense(said)) + [Unread(keys, said.words)] * bool(said.denied)
            return found or [Unread(keys, said.words, restricts=False)] * (bool(said.nouns) and not said.has_formula)
    found += _type_alone(said)
    if said.has_formula and (said.article == "the" or not (said.is_predicate or said.rest)):
        return found  # "the hat matrix $H = ...$": the formula says what it is
    others = [one for token in unread if "symbol" in token.kinds for one in token.named]
    keys |= keys_of(others) if any("listing" in token.kinds for token in unread) else frozenset()
    return [*found, Unread(keys, said.words, restricts=not (whole and _is_role(said)))]


def _understood(sense: Sense) -> list[Assertion]:
    if found := list(_operator(sense)):
        return found
    if not keys_of(sense.subjects) and sense.values:
        raise NoSense
    if "information" in sense.tags and not sense.said.has_formula:
        raise NoSense
    found += [*types(sense), *chance.of_the_pair(sense)]
    for one in sense.subjects:
        found += [*chance.distribution(sense, one), *attributes.had(sense, one), *_qualities(sense, one)]
    found += [*chance.together(sense), *attributes.being(sense)]
    if sense.values.keys() - sense.used or (sense.said.given and "random" not in sense.tags):
        raise NoSense
    if sense.tags & {"failures", "trials"} and "geometric" not in sense.tags:
        raise NoSense
    is_vague = "distributed" in sense.tags and not any(isinstance(one, Supposes) for one in found)
    if (is_vague and not sense.said.law) or ("conditionally" in sense.tags and not sense.said.given):
        raise NoSense
    return found


def _type_alone(said: Description) -> list[Declares]:
    """A Toeplitz matrix is a matrix. To take a quantity as random never assumes too much."""
    kept = said.nouns & {*FORM_OF, "series", *["function"] * (said.article == "a")}
    is_chancy = said.adjectives & OF_CHANCE and said.nouns & {"matrix", "function", "fixed", "role"}
    is_statistic = attributes.STATISTICS.intersection(said.meaning) or any(
        "statistic" in t.kinds for t in said.unknown + said.rest
    )
    if ("random" in said.tags and not is_chancy) or (is_statistic and not said.has_formula):
        kept.add("random")
    bare = Description(said.subjects, said.words, has_formula=said.has_formula, article=said.article, nouns=kept)
    bare.is_plural = said.is_plural
    with suppress(*_FAILURES):
        return list(types(Sense(replace(bare, size=said.size if kept & {"matrix", "vector", "row"} else []))))
    return list(types(Sense(bare)))


def _is_role(said: Description) -> bool:
    """As "the learning rate" and "the vector of responses" are, and "the optimal rate" and "a dummy score" are not."""
    tied = any(token.math or token.is_a("attribute", *QUALITIES) for token in said.unknown)
    is_a_kind = said.unknown and ("kind" in said.nouns or (said.article == "a" and "fixed" not in said.nouns))
    has_more = said.adjectives - {"real", "fixed"} or said.values or said.owners or said.others or said.parts
    if tied or is_a_kind or has_more:
        return False
    if said.rest:
        is_plain = all(token.is_a("of", "the", "noun") for token in said.rest) and not said.unknown
        heads = said.nouns - {"vector", "matrix"} | tags_of(said.rest, "noun") | set(said.meaning) - {"size"}
        return is_plain and heads <= _PLAIN_NOUNS | {"series"}
    return bool(said.nouns) and said.nouns <= _PLAIN_NOUNS


def _operator(sense: Sense) -> Iterator[Assertion]:
    r"""As in "let $B$ be the backshift operator", and "writing $\mathbb V$ for the variance"."""
    if "notation" in sense.tags:
        yield Unread(frozenset(), sense.said.words, restricts=False)
    if len(sense.subjects) != 1 or (name := sense.subjects[0].node.factors[0]).kind is not Kind.NAME:
        return
    operators = [_OPERATORS[tag] for tag in sense.tags & _OPERATORS.keys()]
    if name.text.startswith((r"\mathbb", r"\mathcal", r"\mathsf")):
        operators += [_NAMED_OPERATORS[meaning] for meaning in sense.said.meaning if meaning in _NAMED_OPERATORS]
    yield from (Declares(name.text, operator=operator) for operator in operators)
    if "density" in sense.tags and not sense.said.has_formula:
        yield Declares(name.text, density=True)
    if "sigmoid" in sense.tags and not sense.said.has_formula:
        yield Defines(template("#1(z)", name), template(r"\frac{1}{1 + \exp(-z)}"))


def _qualities(sense: Sense, one: Subject) -> Iterator[Assertion]:
    """What adjectives say of one subject by itself."""
    own = {tag.removeprefix("all_") for tag in sense.tags} & OF_EACH.keys() - {"normal", "unit_variance"}
    own -= {"centred"} if "random" in sense.tags else set()
    own -= {"symmetric"} if own & {"definite", "semidefinite"} else set()
    own -= {"invertible"} if "series" in sense.context else set()
    own -= {"identity", "ones"} if one.key in ("I", r"\mathbf{I}", "") else set()
    if not one.key or one.arguments:
        own -= sense.said.nouns  # "the probability $p(x)$" needs no hypothesis
    if "density" in sense.context:
        own -= {"positive", "nonnegative"}
    if "possible" in own and "event" not in sense.context:
        raise NoSense
    if own and ("function" in sense.context or sense.said.given):
        raise NoSense
    for tag, total in (("centred", "0"), ("sum_one", "1")):
        if tag in own and one.indices and "vector" not in sense.context:
            own.remove(tag)
            yield Supposes((template(f"{attributes.sum_over(one)} #1 = {total}", one.node),), one.keys, tag)
    yield from (of_each(one, tag) for tag in sorted(own))
    if "stationary" in sense.tags and "noise" not in sense.tags:
        yield of_all([one], "stationary")
