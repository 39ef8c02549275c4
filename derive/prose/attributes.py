r"""What a symbol is said to have ("with mean $\mu$") or to be ("the variance of $X$")."""

from __future__ import annotations

from dataclasses import replace

from derive.latex.reading import Form, Hint, Kind, Node, head, mentions, relation
from derive.prose import properties
from derive.prose.context import Standing, variants
from derive.prose.cues import Mood
from derive.prose.declaration import VARIANCES, Declaration
from derive.prose.subjects import Subject, subject
from derive.prose.supposing import define, hint, moments, spread, state, suppose, template

_OWN_MOMENTS = ("mean", "deviation", *VARIANCES)
_READ_ELSEWHERE = (
    "size",
    "count of rows",
    "count of columns",
    "within",
    "success",
    "autocovariance",
    "autocorrelation",
)
# What a symbol must be like, if it is called this and nothing says of what.
_IMPLIED = {
    "deviation": "positive",
    "variance": "positive",
    "correlation": "correlation",
    "covariance_matrix": "definite",
    "precision": "definite",
}
_SAMPLE = {
    "sample_variance": (1, r"\frac{1}{n-1} \sum_{i=1}^n ({#1}_i - \bar{#1})^2"),
    "sample_covariance": (2, r"\frac{1}{n-1} \sum_{i=1}^n ({#1}_i - \bar{#1}) ({#2}_i - \bar{#2})"),
}


def enter(said: Declaration, one: Subject) -> None:
    for attribute in said.description.values:
        value = said.value(attribute, one)
        if value is not None and attribute not in _READ_ELSEWHERE:
            _attribute(said, one, attribute, value)
    if "random" in said.tags and not said.is_derived(one):
        _distribution(said, one)


def _attribute(said: Declaration, one: Subject, attribute: str, value: Node) -> None:
    description = said.description
    if attribute in ("entries", "rows", "columns") and subject(value).indices:
        if one.key and subject(value).key != one.key:
            said.context.symbol(subject(value).key).part_of = (attribute, one.key)
    elif attribute == "value":
        said.name(one.node, value)
    elif attribute == "law":
        _follows(said, one, value)
    elif attribute == "between":
        limits = said.values(attribute)
        said.state([one], template(r"#1 \le #2 \le #3", limits[0], one.node, limits[-1]))
    elif attribute == "rank":
        said.state([one], one.node, value, build=properties.has_rank, name="rank")
    elif attribute in _of_the_pair(said):
        pair = template(properties.JOINT_ATTRIBUTES[attribute], *(each.node for each in said.subjects))
        said.state(said.subjects, relation(pair, "=", value), name=attribute)
        said.context.account(mentions(value))
    elif attribute == "eigenvalue" and description.meaning == "eigenvector" and (owners := said.named(description.of)):
        said.state([one], template("#1 #2 = #3 #2", owners[0].node, one.node, value), each=False)
    elif attribute not in properties.ATTRIBUTES:
        said.doubt(f"of what is said of its {attribute.replace('_', ' ')}")
    elif attribute not in _OWN_MOMENTS or said.is_derived(one) or _is_claimed(said, attribute):
        said.name(value, template(properties.ATTRIBUTES[attribute], one.node))


def _is_claimed(said: Declaration, attribute: str) -> bool:
    """As in "so the variance of $X$ is $v = 2$"."""
    return not said.supposes and said.is_stated(said.description.values.get(attribute, []))


def _of_the_pair(said: Declaration) -> set[str]:
    """Those of "$X$ and $Y$, with variances $a$ and $b$ and covariance $c$" that belong to the two together."""
    if len(said.subjects) != 2:
        return set()
    shared = "variable" in said.tags or said.description.values.keys() & {"variance", "deviation"}
    return {"correlation", "covariance"} if shared else {"correlation"}


def _follows(said: Declaration, one: Subject, value: Node) -> None:
    """A formula after "be" is a law, or else the subject's value."""
    description = said.description
    is_called = value.factors[-1].kind is Kind.GROUP and head(value) is None
    if "random" in said.tags or is_called or value.latex.startswith(("N(", r"\mathcal{N}")):
        chain = said.parsed(description.values["law"][0]).chains[0]
        suppose(said.context, chain, relation(one.node, r"\sim", value), said.life, said.standing)
    elif said.is_stated():
        return
    elif description.mood is Mood.DEFINITION and not description.is_tied and len(said.subjects) == 1:
        said.name(one.node, value)
    else:
        said.doubt(f"it is said to be ${value.latex}$")


def _mean_and_variance(said: Declaration, one: Subject) -> tuple[Node | None, Node | None]:
    def given(attribute: str) -> Node | None:
        return None if attribute in _of_the_pair(said) or _is_claimed(said, attribute) else said.value(attribute, one)

    mean = given("mean") or (template("0") if "centred" in said.tags else None)
    variance = next(filter(None, map(given, VARIANCES)), None)
    if deviation := given("deviation"):
        variance = template("{#1}^2" if head(deviation) else "(#1)^2", deviation)
    if variance is None and "unit_variance" in said.tags:
        variance = template("I" if "vector" in said.tags else "1")
    return mean, variance


def _distribution(said: Declaration, one: Subject) -> None:
    context, tags = said.context, said.tags
    mean, variance = _mean_and_variance(said, one)
    symbol = context.symbol(one.key)
    own = symbol.hint
    square = Hint(Form.MATRIX, own.rows, own.rows) if own.form is Form.VECTOR and own.rows is not None else Hint()
    for value, shape in ((mean, Hint(own.form, own.rows, own.columns)), (variance, square)):
        context.account(mentions(value) if value else ())
        if value and subject(value).key in mentions(value) - {"I", r"\mathbf{I}"} and not subject(value).indices:
            hint(context, subject(value), replace(shape, random=False))
    if variance is not None:
        symbol.variance = variance
        spread(context, variance)
    has_law = r"\sim" in said.signs(said.description.subjects) or any(f.name == "law" for f in context.facts(one.key))
    if "noise" in tags:
        mean, variance = template("0"), variance or template(r"\sigma_{#1}^2", one.key)
        moments(context, one, mean, variance, white=True)
        tags |= {"independent"} if "normal" in tags else set()
    if "normal" in tags and mean is not None and variance is not None:
        said.state([one], template(r"#1 \sim \mathcal{N}(#2, #3)", one.node, mean, variance), name="law")
    elif "noise" not in tags:
        moments(context, one, mean, variance, white=False)
        if "normal" in tags and not has_law:
            said.state([one], one.node, build=properties.OF_EACH["normal"], name="law")
    law = next((properties.LAWS[tag] for tag in sorted(tags) if tag in properties.LAWS), None)
    listed = [*said.values("success"), *said.values("within")] or ([mean] if mean and "poisson" in tags else [])
    parameters = tuple(item for part in listed for item in (part.args[0] if part.kind is Kind.GROUP else part).items)
    if law is not None and parameters:
        arguments = Node(Kind.LIST, ",", parameters)
        said.state([one], template(rf"#1 \sim {law}(#2)", one.node, arguments), name="law")
        context.account(mentions(arguments))
    elif (law is not None and not has_law) or (law is None and "success" in said.description.values):
        said.doubt("the parameters of its law were not understood")


def enter_meaning(said: Declaration) -> None:
    context, description = said.context, said.description
    meaning = description.meaning
    if meaning in ("", "size") or not description.subjects or (said.is_stated() and said.supposes):
        return
    owners = said.named(description.of)
    names = [one for one in said.subjects if one.key]
    for place, one in enumerate(names):
        count, sample = _SAMPLE.get(meaning, (0, ""))
        if meaning in ("average", "mean") and one.key.startswith(r"\bar{"):
            barred = one.key.partition("_")[0]
            for key in sorted(variants(barred)):
                if key != barred and (key in context.symbols or rf"\bar{{{key}}}" == barred):
                    context.symbol(key).tags.add("averaged")
            context.account([one.key])
        elif sample and len(owners) == count * len(names) and all(owner.key for owner in owners):
            # Whether it divides by n or by n - 1 is not said.
            body = template(sample, *(owner.key for owner in owners[place:]))
            define(context, one.node, body, standing=Standing.POSSIBLE)
        elif len(names) == 1 and len(owners) == 2 and meaning in properties.JOINT_ATTRIBUTES:
            said.name(one.node, template(properties.JOINT_ATTRIBUTES[meaning], *(owner.node for owner in owners)))
        elif len(owners) == len(names) and meaning in properties.ATTRIBUTES and not owners[0].members:
            if owners[place].key and meaning in _OWN_MOMENTS and not context.meanings(owners[place].key):
                hint(context, owners[place], Hint(random=True))
            said.name(one.node, template(properties.ATTRIBUTES[meaning], owners[place].node))
        elif meaning != "eigenvector" or "eigenvalue" not in description.values:
            _only_called(said, one, meaning, has_owner=bool(owners))


def _only_called(said: Declaration, one: Subject, meaning: str, *, has_owner: bool) -> None:
    """A standard deviation is positive, whatever it is the deviation of."""
    context, implied = said.context, _IMPLIED.get(meaning)
    if implied is not None and not has_owner:
        root = subject(one.node.args[0]) if one.squared and not one.arguments else one
        if meaning == "covariance_matrix":
            hint(context, one, Hint(Form.SQUARE))
        state(context, [root], root.node, build=properties.OF_EACH[implied], name=implied, standing=Standing.USUAL)
        context.account([one.key, root.key])
    if implied is None or has_owner or not said.supposes:
        context.doubt([one.key], f"it is called the {meaning.replace('_', ' ')}")
