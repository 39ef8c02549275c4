r"""What a symbol is said to have ("with entries $a_{ij}$") or to be ("the variance of $X$"), apart from its law."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from derive.discourse.assertions import Assertion, Declares, Defines, Depends, Supposes, Unread
from derive.discourse.chance import JOINT
from derive.discourse.descriptions import Description
from derive.discourse.laws import is_ambiguous, is_law, law_of, name_of
from derive.discourse.relations import MOMENTS, declares, distributed, in_set, of_all, of_each
from derive.discourse.sense import VARIANCES, NoSense, Sense, family
from derive.discourse.subjects import Subject, keys_of, subject, subjects, template
from derive.latex.reading import Form, Hint, Kind, Node, head, relation

_OF_MATRICES = {
    "transpose": r"\left(#1\right)^\top",
    "inverse": r"\left(#1\right)^{-1}",
    "trace": r"\mathrm{tr}\left(#1\right)",
    "determinant": r"\det\left(#1\right)",
}
_OF_RANDOM = {
    **dict.fromkeys(VARIANCES, MOMENTS["variance"]),
    "mean": MOMENTS["mean"],
    "deviation": r"\sqrt{\mathrm{Var}\left(#1\right)}",
    "precision": r"\left(\mathrm{Var}\left(#1\right)\right)^{-1}",
}
# Of one family or two, by their keys. Whether they divide by n or by n - 1 is not said.
_OF_SAMPLES = {
    "sample_variance": r"\frac{1}{n-1} \sum_{i=1}^n ({#1}_i - \bar{#1})^2",
    "sample_deviation": r"\sqrt{\frac{1}{n-1} \sum_{i=1}^n ({#1}_i - \bar{#1})^2}",
    "sample_covariance": r"\frac{1}{n-1} \sum_{i=1}^n ({#1}_i - \bar{#1}) ({#2}_i - \bar{#2})",
}
_OF_SERIES = {
    "autocovariance": r"\mathrm{Cov}({#1}_{t + #2}, {#1}_t)",
    "autocorrelation": r"\mathrm{Corr}({#1}_{t + #2}, {#1}_t)",
}
_SIGNS = {"above": ">", "below": "<", "from": r"\ge", "up_to": r"\le"}
_PARTS = {"entries": (1, 2), "rows": (1,), "columns": (1,)}  # with how many indices
STATISTICS = frozenset({"average", *_OF_SAMPLES})
# What a symbol must be like, if it is called this and nothing says of what.
_IMPLIED = {
    **dict.fromkeys(("deviation", "variance", "rate"), "positive"),
    **dict.fromkeys(("precision", "scale"), "variance_like"),
    "correlation": "correlation",
    "covariance_matrix": "definite",
    "success": "probability",
}
_ROLES = {"mean", "size", "parameter", "shape", "location", "freedom", "trials", "covariance", *_OF_SERIES}


def had(sense: Sense, one: Subject) -> Iterator[Assertion]:
    names = sense.values.keys()
    for name in sorted(names & _OF_MATRICES.keys()):
        value, own = sense.own(name, one)[0], template(_OF_MATRICES[name], one.node)
        yield Defines(value, own) if head(value) else of_each(one, name, relation(own, "=", value))
    for name in sorted(names & _PARTS.keys()):
        if (member := family(sense.take(name))).key != one.key:
            yield Declares(member.key, part_of=(name, one.key))
    averages = {"mean"} if sense.is_data and "random" not in sense.tags else set()
    for name in sorted(names & {*STATISTICS, *_OF_SERIES, *averages}):
        yield from _called(subject(sense.own(name, one)[0]), "average" if name == "mean" else name, [one])
    if "eigenvalue" in names and not sense.said.meaning:
        if sense.context.isdisjoint(("symmetric", "definite", "semidefinite")):
            raise NoSense  # they may be complex
        values = family(sense.take("eigenvalue"))
        yield declares(values, Hint(Form.SCALAR))
        yield Supposes((values.node, one.node), values.keys, "eigenvalues")
    yield from (Supposes((one.node, count), one.keys, "rank", one.indices) for count in sense.own("rank", one))
    yield from _range(sense, one)


def _range(sense: Sense, one: Subject) -> Iterator[Assertion]:
    if sense.tags.isdisjoint(("uniform", "geometric")):
        yield from (found for group in sense.take("within") for found in _within(one, group))
        if limits := sense.take("between"):
            yield of_each(one, "", template(r"#1 \le #2 \le #3", limits[0], one.node, limits[-1]))
    for sign in sorted(sense.values.keys() & _SIGNS.keys()):
        yield from (of_each(one, "", relation(one.node, _SIGNS[sign], limit)) for limit in sense.take(sign))
    if listed := sense.take("listed"):
        values = [text for node in listed for text in _both_signs(node)]
        yield of_each(one, "", template(r"#1 \in \{#2\}", one.node, ", ".join(values)))
    for value in sense.own("value", one):
        if sense.tags - {"real"} or head(one.node) is None or sense.said.given:
            raise NoSense
        yield (
            Defines(one.node, value)
            if value.kind is not Kind.NUMBER
            else of_each(one, "value", relation(one.node, "=", value))
        )


def _within(one: Subject, group: Node) -> Iterator[Assertion]:
    """ "In" also means "as it stands in" and "in the variable", so only a set will do."""
    if group.kind is not Kind.GROUP and not group.core.text.startswith(r"\mathbb") and group.core.text != "R":
        raise NoSense
    return in_set(one, group)


def _both_signs(node: Node) -> list[str]:
    return [f"-{node.args[0].latex}", node.args[0].latex] if node.is_a(Kind.SIGNED, r"\pm") else [node.latex]


def being(sense: Sense) -> Iterator[Assertion]:
    """What the subjects are said to be: "the means of $X$ and $Y$"."""
    said, owners, listed = sense.said, sense.said.owners, sense.subjects
    if sense.tags & {"copies", "iid"} and len(owners) == 1:
        yield from (replace(of_all([one, *owners], "identical"), indices=one.indices) for one in listed)
    elif said.meaning == ["eigenvector"] and len(owners) == 1 and "eigenvalue" in sense.values:
        for one in listed:
            yield of_each(one, "", template("#1 #2 = #3 #2", owners[0].node, one.node, sense.own("eigenvalue", one)[0]))
    elif said.meaning == ["eigenvalue"] and len(owners) == 1 and "eigenvector" in sense.values:
        for one in listed:
            yield of_each(
                one, "", template("#1 #2 = #3 #2", owners[0].node, sense.own("eigenvector", one)[0], one.node)
            )
    elif said.has_formula or "density" in sense.tags:
        return  # its formula says what it is
    elif "function" in sense.tags and owners:
        for one in (one for one in listed if not one.arguments and "smooth" not in sense.tags):
            yield Depends(one.key, keys_of(owners))
            yield Unread(one.keys, said.words)
    elif said.meaning and len(said.meaning) in (1, len(listed)) and not said.given:
        for place, one in enumerate(listed):
            own = owners[place : place + 1] if len(owners) == len(listed) > 1 else owners
            yield from _called(one, said.meaning[place % len(said.meaning)], own)
    elif owners or said.meaning:
        raise NoSense


def information(said: Description, laws: Iterable[Node]) -> Defines | None:
    """The Fisher information of one observation, if just one law has the argument of "$I(p)$" for a parameter."""
    written = head(said.subjects[0].node)
    if written is None or len(written.arguments) != 1 or said.unknown or said.rest or said.values or said.has_formula:
        return None
    found = [
        law.args
        for law in laws
        if is_law(law.args[1]) and law.args[1].factors[1:] and written.arguments[0] in law.args[1].factors[-1].walk()
    ]
    if len(found) != 1 or written.arguments[0].kind is not Kind.NAME or found[0][0].kind is not Kind.NAME:
        return None  # of a sample, it may be that of one member or of all
    quantity, (name, parameters) = found[0][0], found[0][1].factors
    score = r"\frac{\partial}{\partial #1} \log #2(#3 \mid #4)"
    body = template(
        rf"\mathrm{{E}}\left[\left({score}\right)^2\right]", written.arguments[0], name, quantity, parameters.args[0]
    )
    return Defines(said.subjects[0].node, body)


def parametrised(said: Description, laws: Iterable[Node]) -> Iterator[Supposes]:
    r"""As in "$X \sim \mathrm{Gamma}(a, b)$, where $b$ is the scale"."""
    kinds = {*said.meaning, *said.nouns} & {"rate", "scale"} if not (said.unknown or said.rest) else set()
    for kind, (left, law) in product(kinds, (law.args for law in laws if is_ambiguous(law.args[1]))):
        *first, last = law.factors[-1].args[0].items if law.factors[-1].args else (law,)
        values = {"shape": first, kind: [last]}
        if name_of(law) and said.subjects[0].node == last and (found := law_of(name_of(law), values, set())):
            yield from (distributed(one, found[0]) for one in subjects(left) if one.key)


def sum_over(one: Subject) -> str:
    limits = f"={one.members[0].latex}}}^{{{one.members[1].latex}" if one.members else ""
    return rf"\sum_{{{one.indices[0]}{limits}}}"


def _called(one: Subject, meaning: str, owners: list[Subject]) -> Iterator[Assertion]:
    written = head(one.node)
    if written is None:
        raise NoSense
    is_average = written.base.startswith(r"\bar{") or any(owner.members for owner in owners)
    if meaning == "average" or (meaning == "mean" and is_average):
        yield _average(one, owners)
    elif meaning in _PARTS and len(owners) == 1 and owners[0].key and len(one.indices) in _PARTS[meaning]:
        yield from [Declares(one.key, part_of=(meaning, owners[0].key))] if one.key != owners[0].key else ()
    elif owners:
        yield from _of_owners(one, meaning, owners, written.arguments or written.subscripts)
    elif meaning in _IMPLIED:
        yield from [declares(one, Hint(Form.SQUARE))] if meaning == "covariance_matrix" else ()
        root = subject(one.node.args[0]) if one.squared and not one.arguments else one
        yield of_each(root, _IMPLIED[meaning], conventional=True)
    elif meaning in _ROLES:
        yield Unread(one.keys, meaning, restricts=False)
    else:
        raise NoSense


def _of_owners(one: Subject, meaning: str, owners: list[Subject], lags: tuple[Node, ...]) -> Iterator[Assertion]:
    keys, nodes = [owner.key for owner in owners], [owner.node for owner in owners]
    table = JOINT if len(owners) == 2 else _OF_RANDOM | _OF_MATRICES if len(owners) == 1 else {}
    if meaning in _OF_SAMPLES and len(owners) == 1 + (meaning == "sample_covariance") and all(keys):
        yield Defines(one.node, template(_OF_SAMPLES[meaning], *keys), conventional=True)
    elif meaning in _OF_SERIES and len(owners) == len(lags) == 1 and all(keys):
        yield Defines(one.node, template(_OF_SERIES[meaning], keys[0], lags[0]), conventional=True)
    elif meaning in table and not any(owner.members for owner in owners):
        yield from (declares(owner, Hint(random=True)) for owner in owners if owner.key and meaning not in _OF_MATRICES)
        yield Defines(one.node, template(table[meaning], *nodes))
    else:
        raise NoSense


def _average(name: Subject, owners: list[Subject]) -> Assertion:
    barred = name.node.core.text
    if barred.startswith(r"\bar{") and len(owners) < 2:
        return Declares(owners[0].key if owners else barred[5:-1], averaged=True)
    if len(owners) == 1 and (members := owners[0].members) and members[0].text == "1":
        return Defines(name.node, template(rf"\frac{{1}}{{#1}} {sum_over(owners[0])} #2", members[1], owners[0].node))
    raise NoSense
