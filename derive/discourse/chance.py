"""What a description says of chance: moments, laws, and how several quantities stand to one another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from derive.discourse import laws
from derive.discourse.assertions import Assertion, Supposes
from derive.discourse.relations import declares, distributed, moment, of_all, of_each, spread
from derive.discourse.sense import VARIANCES, NoSense, Sense
from derive.discourse.subjects import Subject, keys_of, subject, template
from derive.latex.reading import Form, Hint, Kind, Node, head, relation

JOINT = {
    "covariance": r"\mathrm{Cov}\left(#1, #2\right)",
    "covariance_matrix": r"\mathrm{Cov}\left(#1, #2\right)",
    "correlation": r"\mathrm{Corr}\left(#1, #2\right)",
}
_TOGETHER = ("independent", "pairwise", "uncorrelated", "identical", "distinct", "disjoint", "linear")
_APART = {
    "independent": "independent",
    "uncorrelated": "uncorrelated",
    "orthogonal": "perpendicular",
    "distinct": "distinct",
}


def of_the_pair(sense: Sense) -> Iterator[Assertion]:
    """What belongs to two subjects together: "with variances $a$ and $b$ and covariance $c$"."""
    if len(sense.subjects) != 2:
        return
    are_numbers = "variable" in sense.context or not sense.values.keys().isdisjoint(("variance", "deviation"))
    names = ("correlation", "covariance") if are_numbers or sense.said.is_attribute else ("correlation",)
    shared = {name: sense.values.pop(name)[0] for name in names if name in sense.values}
    if shared and sense.said.given:
        raise NoSense
    moments = [_moments(sense, one) for one in sense.subjects] if "jointly" in sense.tags else [{}]
    if len(shared) == 1 and all(len(own) == 2 for own in moments):
        yield from _bivariate_normal(sense, moments, *shared.popitem())
    for name, value in shared.items():
        left = template(JOINT[name], *(one.node for one in sense.subjects))
        yield Supposes((relation(left, "=", value),), keys_of(sense.subjects), name, _indices(sense.subjects))


def _bivariate_normal(sense: Sense, moments: list[dict[str, Node]], name: str, value: Node) -> Iterator[Assertion]:
    """One law for the two, which says all that their own would."""
    means, variances = ([own[key] for own in moments] for key in ("mean", "variance"))
    if name == "correlation":
        yield of_each(subject(value), name, conventional=True)
        roots = [
            v.args[0] if v.kind is Kind.SUP and v.args[1].text == "2" else template(r"\sqrt{#1}", v) for v in variances
        ]
        value = template("(#1) #2 #3" if value.args and not head(value) else "#1 #2 #3", value, *roots)
    pair, square = r"\begin{pmatrix} #1 \\ #2 \end{pmatrix}", r"\begin{pmatrix} #1 & #3 \\ #3 & #2 \end{pmatrix}"
    law = template(r"\mathcal{N}(#1, #2)", template(pair, *means), template(square, *variances, value))
    stacked = template(pair, *(one.node for one in sense.subjects))
    yield from (found for variance in variances for found in spread(variance))
    yield from (declares(one, Hint(Form.SCALAR)) for one in sense.subjects if one.key)
    yield Supposes((relation(stacked, r"\sim", law),), keys_of(sense.subjects), "law", _indices(sense.subjects))
    sense.tags -= {"random", "jointly"}


def distribution(sense: Sense, one: Subject) -> Iterator[Assertion]:
    if "random" not in sense.tags:
        return
    if one.arguments and not sense.tags.isdisjoint(laws.FORMS):
        raise NoSense  # "$p(y)$ is normal" speaks of a density
    given = _condition(sense)
    moments = _moments(sense, one)
    yield from spread(moments["variance"]) if "variance" in moments else ()
    if "noise" in sense.tags:
        if given or moments.get("mean", template("0")).text != "0":
            raise NoSense
        variance = moments.get("variance") or template(r"\sigma_{#1}^2", one.key)
        yield Supposes((one.node, variance), one.keys, "noise")
        moments = {"mean": template("0"), "variance": variance} if "normal" in sense.tags else {}
        yield from [of_all([one], "independent")] if "normal" in sense.tags else ()
    named = sense.tags & laws.FORMS.keys()
    if len(named) > 1:
        raise NoSense
    if "law" in sense.values:
        yield from (distributed(one, law, given) for law in sense.own("law", one))
    elif named:
        yield from _named_law(sense, one, named.pop(), moments)
    yield from (moment(one, name, value, given) for name, value in moments.items())


def _condition(sense: Sense) -> Node | None:
    nodes = tuple(sense.said.given)
    return Node(Kind.LIST, ",", nodes) if nodes[1:] else nodes[0] if nodes else None


def _moments(sense: Sense, one: Subject) -> dict[str, Node]:
    def power(value: Node, exponent: str) -> Node:
        return template("{#1}^{#2}" if head(value) or not value.args else "(#1)^{#2}", value, exponent)

    means = sense.own("mean", one) + [template("0")] * ("centred" in sense.tags)
    variances = [value for name in VARIANCES for value in sense.own(name, one)]
    variances += [power(value, "2") for value in sense.own("deviation", one)]
    variances += [power(value, "-1") for value in sense.own("precision", one)]
    if "unit_variance" in sense.tags:
        variances.append(template("I" if sense.context & {"vector", "isotropic"} or sense.said.size else "1"))
    if len(set(means)) > 1 or len(set(variances)) > 1:
        raise NoSense
    return {name: values[0] for name, values in (("mean", means), ("variance", variances)) if values}


def _named_law(sense: Sense, one: Subject, name: str, moments: dict[str, Node]) -> Iterator[Assertion]:
    """Takes out of the moments those that fix the law."""
    values = {**sense.values, **{attribute: [value] for attribute, value in moments.items()}}
    if name == "geometric" and (support := sense.values.get("within")) and support[0].is_a(Kind.GROUP, "{}"):
        first = sense.take("within")[0].args[0].items[0].text
        sense.tags.add({"0": "failures", "1": "trials"}.get(first, ""))
    for call in sense.take("call"):  # "the Poisson distribution $P(m)$"
        values["parameter"] = [call.factors[1]]
    interval = values.get("within", ()) if name == "uniform" else ()
    if len(interval) == 1 and interval[0].is_a(Kind.GROUP, "()", "[]", "[)", "(]"):
        values["parameter"] = sense.take("within")
    values |= {single: sense.own(single, one) for single in sense.values.keys() & laws.FORMS[name].keys()}
    if (found := laws.law_of(name, values, sense.tags)) is not None:
        law, attributes = found
        sense.used |= attributes
        for attribute in attributes:
            moments.pop(attribute, None)
        yield distributed(one, law, _condition(sense))
    elif name == "normal" and not sense.said.given:
        yield from [] if sense.said.law else [of_each(one, "normal")]
    elif not sense.said.law:
        raise NoSense


def together(sense: Sense) -> Iterator[Assertion]:
    listed, tags, given = sense.subjects, sense.tags, sense.said.given
    yield from (declares(one, Hint(random=True)) for node in given if (one := subject(node)).key)
    has_law = "law" in sense.values or not tags.isdisjoint(("noise", *laws.FORMS))
    for tag in (tag for tag in _TOGETHER if tag in tags and not (tag == "identical" and has_law)):
        # "$X_i$ and $Y_i$ are independent" says nothing of $X_1$ and $X_2$.
        families = [one for one in listed if one.indices and (len(listed) == 1 or one.members or "iid" in tags)]
        yield from (_group([one], tag, given) for one in families)
        if len(listed) > 1:
            yield _group(listed, tag, given)
        elif not families and not (tags & {"noise", "copies", "iid"} and listed[0].node.kind is Kind.NAME):
            raise NoSense
    yield from (_group(listed, tag, given) for tag in sorted(tags & {"orthogonal", "orthonormal"}))
    if "jointly" in tags and (len(listed) > 1 or listed[0].indices):
        yield _group(listed, "jointly_normal", given)
    for tag, others in sense.said.others:
        if tag not in _APART:
            raise NoSense
        yield from (declares(one, Hint(random=True)) for one in others if one.key and tag == "independent")
        if tag == "independent" and others[1:] and not given and not any(one.indices for one in (*listed, *others)):
            yield from (of_all([one, *others], "independent_of") for one in listed)  # of them all together
        else:
            yield from (_group(pair, _APART[tag], given) for pair in product(listed, others))


def _indices(listed: Sequence[Subject]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(index for one in listed for index in one.indices))


def _group(listed: Sequence[Subject], name: str, given: Sequence[Node]) -> Supposes:
    """Several subjects are taken member by member, unless no index is shared or they are written as whole runs."""
    families = [one for one in listed if one.indices]
    if len(families) > len({one.key for one in families}) or (name == "jointly_normal" and len(listed) == 1):
        raise NoSense  # "$X_i$ and $X_j$" leaves out i = j
    is_alone = len(families) == 1 and not any(
        set(families[0].indices) & _letters(one) for one in listed if not one.indices
    )
    is_whole = len(listed) == 1 or (name == "independent" and (is_alone or all(one.members for one in families)))
    found = replace(of_all(listed, name), indices=() if is_whole else _indices(listed))
    if not given:
        return found
    if name != "independent" or len(listed) > 2:
        raise NoSense
    return replace(found, nodes=(*found.nodes, *given), name="independent_given" if listed[1:] else "members_given")


def _letters(one: Subject) -> set[str]:
    return {part.text for part in one.node.walk() if part.kind is Kind.NAME}
