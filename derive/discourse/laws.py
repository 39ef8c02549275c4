"""A law named in words, with its parameters, as the formula that says the same."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from derive.discourse.subjects import template
from derive.latex.reading import Kind, Node

# For each law, the attributes that can fix it. A "parameter" is one that the text does not name.
FORMS: dict[str, dict[str, str]] = {
    "normal": {
        "mean variance": r"\mathcal{N}(#1, #2)",
        "parameter parameter": r"\mathcal{N}(#1, #2)",
    },
    "bernoulli": dict.fromkeys(("parameter", "success", "mean"), r"\mathrm{Bernoulli}(#1)"),
    "binomial": dict.fromkeys(
        ("parameter parameter", "trials success", "size success", "trials parameter"), r"\mathrm{Binomial}(#1, #2)"
    ),
    "poisson": dict.fromkeys(("parameter", "rate", "mean"), r"\mathrm{Poisson}(#1)"),
    "geometric": dict.fromkeys(("parameter", "success"), r"\mathrm{Geometric}(#1)"),
    "exponential": {
        "parameter": r"\mathrm{Exponential}(#1)",
        "rate": r"\mathrm{Exponential}(\mathrm{rate} = #1)",
        "scale": r"\mathrm{Exponential}(\mathrm{scale} = #1)",
        "mean": r"\mathrm{Exponential}(\mathrm{scale} = #1)",
    },
    "uniform": {"parameter parameter": r"\mathrm{Uniform}(#1, #2)", "between between": r"\mathrm{Uniform}(#1, #2)"},
    "gamma": {
        "parameter parameter": r"\mathrm{Gamma}(#1, #2)",
        "shape rate": r"\mathrm{Gamma}(#1, \mathrm{rate} = #2)",
        "shape scale": r"\mathrm{Gamma}(#1, \mathrm{scale} = #2)",
    },
    "beta": dict.fromkeys(("parameter parameter", "shape shape"), r"\mathrm{Beta}(#1, #2)"),
    "chi_square": dict.fromkeys(("freedom", "parameter"), r"\chi^2(#1)"),
    "student": dict.fromkeys(("freedom", "parameter"), "t(#1)"),
    "negative_binomial": dict.fromkeys(("parameter parameter", "size success"), r"\mathrm{NegativeBinomial}(#1, #2)"),
    "log_normal": {"parameter parameter": r"\mathrm{LogNormal}(#1, #2)"},
    "laplace": dict.fromkeys(("parameter parameter", "location scale", "mean scale"), r"\mathrm{Laplace}(#1, #2)"),
    "cauchy": dict.fromkeys(("parameter parameter", "location scale"), r"\mathrm{Cauchy}(#1, #2)"),
    "inverse_gamma": dict.fromkeys(("parameter parameter", "shape scale"), r"\mathrm{InverseGamma}(#1, #2)"),
    "multinomial": dict.fromkeys(("parameter parameter", "trials success"), r"\mathrm{Multinomial}(#1, #2)"),
    "dirichlet": {"parameter": r"\mathrm{Dirichlet}(#1)"},
    "wishart": {"freedom scale": r"\mathrm{Wishart}(#1, #2)"},
}
_COUNTING = {"failures": r"\mathrm{Geometric}_0(#1)", "trials": r"\mathrm{Geometric}_1(#1)"}
_NAMES = re.compile(r"n|u|chi|wn|(norm|gauss|ber|bin|poi|geo|expo|unif|gam|beta|neg|logn|lap|cau|inv|mult|dir|wish)\w*")
_AMBIGUOUS = re.compile(r"geo(m|metric)?|exp(o|onential)?|ga(m|mma)?|n(eg(ative)?)?b(in(om(ial)?)?)?")


def law_of(name: str, values: Mapping[str, Sequence[Node]], tags: set[str]) -> tuple[Node, set[str]] | None:
    """The law, and the attributes that went into it."""
    if "standard" in tags and not values:
        values = {"parameter": [template("0"), template("1")]}
    for attributes, latex in FORMS[name].items():
        wanted = list(dict.fromkeys(attributes.split()))
        parameters = [item for attribute in wanted for value in values.get(attribute, ()) for item in _items(value)]
        if len(parameters) == len(attributes.split()) and all(attribute in values for attribute in wanted):
            counted = [_COUNTING[tag] for tag in tags & _COUNTING.keys() if name == "geometric"]
            return template(counted[0] if counted else latex, *parameters), set(wanted)
    return None


def _items(value: Node) -> tuple[Node, ...]:
    return (value.args[0] if value.kind is Kind.GROUP and value.text and value.args else value).items


def _name(law: Node) -> str:
    return re.sub(r"\\(math[a-z]+|operatorname|text)|[\\{} -]", "", law.factors[0].core.text).lower()


def name_of(law: Node) -> str:
    """The key in `FORMS` of a law that is written with at least three letters of its name."""
    written = _name(law)
    found = [name for name in FORMS if len(written) > 2 and name.replace("_", "").startswith(written)]
    return found[0] if len(found) == 1 else ""


def is_law(node: Node) -> bool:
    """Whether this is written like a law with its parameters."""
    name, *rest = node.factors
    if len(rest) != 1 or rest[0].kind is not Kind.GROUP or not rest[0].args:
        return name.core.text == r"\chi" and not rest
    is_letter = len(_name(node)) == 1 or name.core.text == r"\Gamma"
    is_spelt = bool(_NAMES.fullmatch(_name(node))) and name.core.text not in (r"\gamma", r"\beta")
    return is_spelt and (not is_letter or len(rest[0].args[0].items) == 2)


def is_ambiguous(law: Node) -> bool:
    """Whether books differ on what its parameters mean, and nothing in it says which is meant."""
    is_settled = law.factors[0].kind is Kind.SUB or any(part.kind is Kind.RELATION for part in law.walk())
    return bool(_AMBIGUOUS.fullmatch(_name(law))) and not is_settled
