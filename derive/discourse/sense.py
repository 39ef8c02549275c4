"""A description that is being turned into assertions. Each pass takes the values that it understands."""

from __future__ import annotations

from derive.discourse.descriptions import Description
from derive.discourse.laws import FORMS, name_of
from derive.discourse.subjects import Subject, subjects, template
from derive.latex.reading import Kind, Node

VARIANCES = ("variance", "covariance", "covariance_matrix")
OF_CHANCE = frozenset({"independent", "pairwise", "iid", "identical", "uncorrelated", "unit_variance", *FORMS})
_STANDARD_NORMAL = frozenset({"random", "normal", "centred", "unit_variance"})
_PARAMETERS = frozenset({"parameter", "rate", "scale", "shape", "success", "trials", "location", "freedom"})
_OF_PARTS = {
    ("columns", "orthonormal"): "orthonormal_columns",
    ("rows", "orthonormal"): "orthonormal_rows",
    ("columns", "linear"): "column_rank",
    ("rows", "linear"): "row_rank",
    ("columns", "centred"): "centred",
    ("entries", "sum_one"): "sum_one",
    ("entries", "real"): "",
    **{("entries", tag): f"all_{tag}" for tag in ("positive", "negative", "nonnegative", "binary")},
}


class NoSense(Exception):
    """The words are known, but not what they mean together."""


class Sense:
    def __init__(self, said: Description) -> None:
        self.said, self.subjects = said, said.subjects
        self.values = dict(said.values)
        self.used: set[str] = set()
        self.tags = said.tags
        for part, tags in said.parts:
            if part == "entries" and tags - {"iid", "independent"} == _STANDARD_NORMAL < tags:
                self.tags |= _STANDARD_NORMAL | {"isotropic"}
                continue
            if not tags or any((part, tag) not in _OF_PARTS for tag in tags):
                raise NoSense
            self.tags |= {_OF_PARTS[part, tag] for tag in tags}
        if said.law is not None:
            self._name_parameters(said.law)
        has_law = "law" in self.values or not self.tags.isdisjoint(("distributed", *FORMS))
        if "iid" in self.tags or ("sample" in self.tags and (has_law or bool(said.owners))):
            self.tags |= {"random", "iid", "independent", "identical"}
        self.context = self.tags | said.known_as  # with what the words before the subject said of it
        # The mean of data is their average, and that of anything else an expectation.
        self.is_data = (
            not self.context.isdisjoint(("data", "sample", "scalar", "fixed")) and "random" not in self.context
        )
        self.is_data |= any(value.latex.startswith(r"\bar") for value in self.values.get("mean", ()))
        has_moments = not self.values.keys().isdisjoint(("mean", "deviation", "correlation", "precision", *VARIANCES))
        is_apart = any(name in OF_CHANCE for name, _ in said.others)
        if has_law or is_apart or (has_moments and not self.is_data) or {"centred", "random"} <= self.context:
            self.tags.add("random")

    def _name_parameters(self, law: Node) -> None:
        r"""Words may say what a written law's parameters are: "$X \sim \mathrm{Gamma}(a, b)$ with rate $b$"."""
        name = name_of(law)
        if name == "geometric" and self.tags & {"failures", "trials"}:
            self.values.setdefault("parameter", [law.factors[-1]])
        if name == "gamma" and self.values.keys() & {"rate", "scale"} and law.factors[-1].args:
            self.values.setdefault("shape", [law.factors[-1].args[0].items[0]])
        if name and (self.values.keys() & _PARAMETERS or (name == "exponential" and "mean" in self.values)):
            self.tags.add(name)

    def take(self, attribute: str) -> list[Node]:
        self.used.add(attribute)
        return [item for value in self.values.get(attribute, ()) for item in value.items]

    def own(self, attribute: str, one: Subject) -> list[Node]:
        """A subject's value, if any: its own where each has one, and otherwise the one that they share."""
        values = self.take(attribute)
        if len(values) > 1 and one.indices and len(self.subjects) == 1:
            return [template("{#1}_{#2}", family(values).key, one.indices[0])]
        if values and len(values) not in (1, len(self.subjects)):
            raise NoSense
        return [values[self.subjects.index(one) % len(values)]] if values else []


def family(values: list[Node]) -> Subject:
    """The one family that some values list."""
    found = list(subjects(Node(Kind.LIST, ",", tuple(values))))
    if len(found) != 1 or not found[0].indices:
        raise NoSense
    return found[0]
