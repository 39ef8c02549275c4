"""From a description to assertions: the types that it declares, and the hypotheses that it states.

A description counts whole or not at all. With a word that is not known, or one that does not suit its noun ("a normal
matrix", "a symmetric random variable"), it gives only the type of its noun, and `Unread`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from derive.discourse import laws
from derive.discourse.assertions import Assertion, Declares, Defines, Supposes, Unread, Withdraws
from derive.discourse.descriptions import Description
from derive.discourse.propositions import OF_EACH
from derive.discourse.relations import MOMENTS, declares, distributed, in_set, moment, of_all, of_each, spread
from derive.discourse.subjects import Subject, keys_of, subject, subjects, template
from derive.latex.reading import Form, Hint, Kind, Node, Operator, ReadError, Scope, head, relation, sizes
from derive.terms import ONE, Term, TermError

_SQUARE = {"square", "symmetric", "skew", "definite", "semidefinite", "negative_definite", "invertible", "idempotent"}
_OF_MATRICES = _SQUARE | {"diagonal", "lower", "upper", "column_rank", "row_rank", "full_rank"}
_OF_VECTORS = {"orthogonal", "orthonormal", "unit", "ones", "linear"}
_OF_CHANCE = {"independent", "pairwise", "iid", "identical", "uncorrelated", "unit_variance", *laws.FORMS}
# The adjectives that mean something else, or nothing, with a noun of each kind.
_UNSUITED = {
    "matrix": {*laws.FORMS, "smooth", "unit", "positive", "nonnegative", "negative", "stationary", "linear"},
    "vector": _OF_MATRICES | {"smooth"},
    "scalar": _OF_MATRICES | _OF_VECTORS | {"smooth"},
    "variable": _OF_MATRICES | _OF_VECTORS | {"smooth"},
    "series": _OF_MATRICES | _OF_VECTORS | (laws.FORMS.keys() - {"normal"}),
    "function": _OF_MATRICES | _OF_VECTORS | _OF_CHANCE | {"fixed", "centred", "nonzero", "binary", "stationary"},
    "fixed": _OF_CHANCE,
    "role": _OF_MATRICES | _OF_VECTORS | {"stationary"},
}
_FORMS = {
    "matrix": Form.MATRIX,
    "row": Form.ROW,
    "vector": Form.VECTOR,
    "event": Form.EVENT,
    "integer": Form.INTEGER,
    "scalar": Form.SCALAR,
    "variable": Form.SCALAR,
}
_OPERATORS = {"backshift": Operator.BACKSHIFT, "difference": Operator.DIFFERENCE, "normal_cdf": Operator.NORMAL_CDF}
_NAMED_OPERATORS = {"mean": Operator.EXPECTATION, "variance": Operator.VARIANCE, "covariance": Operator.COVARIANCE}
_TOGETHER = ("independent", "pairwise", "uncorrelated", "identical", "distinct", "disjoint", "linear")
_VARIANCES = ("variance", "covariance", "covariance_matrix")
# An attribute of one formula, or of two.
_ATTRIBUTES = {
    **MOMENTS,
    "covariance": MOMENTS["variance"],
    "covariance_matrix": MOMENTS["variance"],
    "deviation": r"\sqrt{\mathrm{Var}\left(#1\right)}",
    "precision": r"\left(\mathrm{Var}\left(#1\right)\right)^{-1}",
    "transpose": r"\left(#1\right)^\top",
    "inverse": r"\left(#1\right)^{-1}",
    "trace": r"\mathrm{tr}\left(#1\right)",
    "determinant": r"\det\left(#1\right)",
}
_JOINT_ATTRIBUTES = {
    "covariance": r"\mathrm{Cov}\left(#1, #2\right)",
    "covariance_matrix": r"\mathrm{Cov}\left(#1, #2\right)",
    "correlation": r"\mathrm{Corr}\left(#1, #2\right)",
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
# What a symbol must be like, if it is called this and nothing says of what.
_IMPLIED = {
    "deviation": "positive",
    "variance": "positive",
    "correlation": "correlation",
    "covariance_matrix": "definite",
    "precision": "variance_like",
    "success": "probability",
    "rate": "positive",
    "scale": "variance_like",
}
_FREE = {"mean", "size", "parameter", "shape", "location", "freedom", "trials", "covariance"}
_OF_PARTS = {
    ("columns", "orthonormal"): "orthonormal_columns",
    ("rows", "orthonormal"): "orthonormal_rows",
    ("columns", "linear"): "column_rank",
    ("rows", "linear"): "row_rank",
    ("columns", "centred"): "centred",
    ("entries", "sum_one"): "sum_one",
    ("entries", "real"): "real",
    ("mean", "finite"): "random",
    **{("entries", tag): tag for tag in ("positive", "negative", "nonnegative", "binary")},
}


class NotUnderstood(Exception):
    """The words are known, but not what they mean together."""


def withdrawn(tags: set[str]) -> list[str]:
    """The names of the hypotheses that go when these qualities are denied."""
    names = {"law" if tag in laws.FORMS else "independent" if tag == "iid" else tag for tag in tags}
    return sorted(names | ({"independent"} if "uncorrelated" in names else set()))


def assertions_of(said: Description, *, whole: bool = True) -> list[Assertion]:
    """Without `whole`, something outside the description qualifies it."""
    if "series" in said.tags:
        said = replace(said, subjects=[one.indexed("t") for one in said.subjects])
    keys = keys_of(said.subjects)
    found: list[Assertion] = [Withdraws(keys, name) for name in withdrawn(said.denied | said.waived)]
    for token in (*said.unknown, *said.rest):
        found += [Withdraws(keys, name) for name in token.kinds.get("contrary", "").split()]
    unsuited = any(said.adjectives & _UNSUITED.get(noun, set()) for noun in said.nouns or said.known_as)
    if whole and not (said.unknown or said.rest or unsuited):
        try:
            return [*found, *_Meaning(said).assertions(), *([Unread(keys, said.words)] if said.denied else [])]
        except (NotUnderstood, ReadError, TermError):
            pass
    kept = said.nouns & {*_FORMS, "function", "random", "series"} | said.adjectives & {"random"}
    kept -= (
        {"random"} if said.adjectives & _OF_CHANCE and not said.nouns & {"random", "vector"} and said.nouns else set()
    )
    if any("tie" in token.kinds and token.text.startswith(("estimator", "sample", "估计量")) for token in said.unknown):
        kept.add("random")
    bare = Description(said.subjects, said.words, said.is_predicate, article=said.article, nouns=kept)
    try:
        found += _Meaning(replace(bare, size=said.size if kept & {"matrix", "vector", "row"} else [])).types()
    except (NotUnderstood, ReadError, TermError):
        found += _Meaning(bare).types()
    only_a_name = said.has_formula and not said.is_predicate and not said.rest
    return [*found, Unread(keys, said.words, restricts=not (only_a_name or (whole and _is_role(said))))]


def _is_role(said: Description) -> bool:
    """As "the learning rate" and "the number of trees" are, and "the optimal rate" is not."""
    words = (*said.unknown, *said.rest)
    is_plain = bool(said.nouns) and said.nouns <= {"role", "fixed", "data", "sample", "scalar", "integer", "random"}
    tied = any(token.math or not token.kinds.keys().isdisjoint(("tie", "adjective", "attribute")) for token in words)
    has_more = said.adjectives - {"real", "fixed"} or said.values or said.owners or said.others or said.parts
    return is_plain and not tied and not has_more and (not said.rest or "of" in said.rest[0].kinds)


class _Meaning:
    """Each method takes what it understands out of `values`. Anything left over was not understood."""

    def __init__(self, said: Description) -> None:
        self.said, self.subjects = said, said.subjects
        self.values = dict(said.values)
        self.used: set[str] = set()
        self.tags = set(said.tags)
        for part, tags in said.parts:
            if not tags or any((part, tag) not in _OF_PARTS for tag in tags):
                raise NotUnderstood
            self.tags |= {_OF_PARTS[part, tag] for tag in tags}
        if "iid" in self.tags:
            self.tags |= {"independent", "identical"}
        self.context = self.tags | said.known_as
        self.is_data = bool(self.context & {"data", "sample", "scalar", "fixed"}) and "random" not in self.context
        self.is_data |= any(value.latex.startswith(r"\bar") for value in self.values.get("mean", ()))
        has_moments = not self.values.keys().isdisjoint(("mean", "deviation", "correlation", "precision", *_VARIANCES))
        if (has_moments and not self.is_data) or "law" in self.values or "distributed" in self.tags:
            self.tags.add("random")
        if any(name in _OF_CHANCE for name, _ in said.others) or (self.tags & {"centred"} and "random" in self.context):
            self.tags.add("random")

    def assertions(self) -> list[Assertion]:
        found = list(self._operator())
        if found:
            return found
        found = [*self.types(), *self._pair()]
        for one in self.subjects:
            found += [*self._distribution(one), *self._attributes(one), *self._qualities(one)]
        found += [*self._together(), *self._named()]
        if self.values.keys() - self.used or not self.subjects:
            raise NotUnderstood
        return found

    def _take(self, attribute: str, one: Subject | None = None) -> list[Node]:
        """The values of an attribute. With a subject, its own, if there is one for each."""
        self.used |= {attribute}
        values = [item for value in self.values.get(attribute, ()) for item in value.items]
        if one is None or not values or (one.indices and len(self.subjects) == 1 and len(values) > 1):
            return values if one is None or not values else [_general(values, one)]
        if len(values) not in (1, len(self.subjects)):
            raise NotUnderstood
        return [values[self.subjects.index(one) % len(values)]]

    def _operator(self) -> Iterator[Assertion]:
        r"""As in "let $B$ be the backshift operator", and "writing $\mathbb V$ for the variance"."""
        if "notation" in self.tags:
            yield Unread(frozenset(), self.said.words, restricts=False)
        if len(self.subjects) != 1 or (name := self.subjects[0].node.factors[0]).kind is not Kind.NAME:
            return
        operators = [_OPERATORS[tag] for tag in self.tags & _OPERATORS.keys()]
        if name.text.startswith((r"\mathbb", r"\mathcal", r"\mathsf")):
            operators += [_NAMED_OPERATORS[meaning] for meaning in self.said.meaning if meaning in _NAMED_OPERATORS]
        yield from (Declares(name.text, operator=operator) for operator in operators)
        if "sigmoid" in self.tags and not self.said.has_formula:
            yield Defines(template("#1(z)", name), template(r"\frac{1}{1 + \exp(-z)}"))

    def types(self) -> Iterator[Assertion]:
        tags, said = self.tags, self.said
        random = True if "random" in tags else False if tags & {"fixed", "design"} else None
        function = True if "function" in tags and not said.has_formula and "density" not in tags else None
        introduces = said.article == "a" and bool(said.nouns - {"role", "data"})
        for one in self.subjects:
            shape = self._shape(one)
            form = self._form(one, shape)
            if len(shape) == 1:
                shape = (None if form is Form.ROW else shape[0], None if form is Form.VECTOR else shape[0])
            hint = Hint(form, *shape, random=None if "function" in tags else random, function=function)
            if one.key and (hint != Hint() or one.members):
                yield declares(one, hint, introduces=introduces)

    def _shape(self, one: Subject) -> tuple[Term | None, ...]:
        if self.tags & laws.FORMS.keys() and not self.tags & {"vector", "matrix"} and not self.said.size:
            return ()
        written = self.said.size or self._take("size", one) or [*self._take("count of entries")]
        if "sample" in self.tags and not self.said.size:
            return ()
        rows, columns = self._take("count of rows"), self._take("count of columns")
        if rows or columns:
            self.tags.add("matrix")
            return tuple(sizes(count[0], Scope())[0] if count else None for count in (rows, columns))
        shape = tuple(size for node in written for size in sizes(node, Scope()))
        if len(shape) > 2 or (shape and self.tags & {"function", "series", "role"} and not self.said.size):
            raise NotUnderstood
        return shape

    def _form(self, one: Subject, shape: tuple[Term | None, ...]) -> Form | None:
        tags = self.tags
        form = next((form for tag, form in _FORMS.items() if tag in tags), None)
        is_square = bool(tags & {*_SQUARE, "identity"}) and not self.context & {"series", "function"}
        if len(shape) == 2:
            return Form.VECTOR if shape[1] is ONE else Form.ROW if shape[0] is ONE else Form.MATRIX
        if shape and form in (None, Form.SCALAR, Form.MATRIX):
            return Form.SQUARE if is_square or form is Form.MATRIX else Form.VECTOR
        if "variable" in tags and form is Form.SCALAR and (one.key.startswith(r"\mathbf") or "within" in self.values):
            return None
        if form is None and "real" in tags and not is_square and self.said.nouns <= {"fixed", "function"}:
            return Form.SCALAR
        return Form.SQUARE if is_square and form in (None, Form.MATRIX) else form

    def _pair(self) -> Iterator[Assertion]:
        """What belongs to two subjects together: "with variances $a$ and $b$ and covariance $c$"."""
        if len(self.subjects) != 2:
            return
        shared = "variable" in self.context or self.values.keys() & {"variance", "deviation"}
        for name in ("correlation", "covariance") if shared else ("correlation",):
            for value in self.values.pop(name, ()):
                left = template(_JOINT_ATTRIBUTES[name], *(one.node for one in self.subjects))
                yield Supposes((relation(left, "=", value),), keys_of(self.subjects), name)

    def _distribution(self, one: Subject) -> Iterator[Assertion]:
        if self.is_data and "random" not in self.tags:
            for mean in self._take("mean", one):
                yield from _average(subject(mean), one)
            return
        moments = self._moments(one)
        yield from spread(moments["variance"]) if "variance" in moments else ()
        if "noise" in self.tags:
            if "mean" in moments and moments.pop("mean").text != "0":
                raise NotUnderstood
            variance = moments.pop("variance", None) or template(r"\sigma_{#1}^2", one.key)
            yield Supposes((one.node, variance), one.keys, "noise")
            moments = {"mean": template("0"), "variance": variance} if "normal" in self.tags else {}
            yield from [of_all([one], "independent")] if "normal" in self.tags else ()
        named = sorted(self.tags & laws.FORMS.keys())
        if len(named) > 1:
            raise NotUnderstood
        if "law" in self.values and not (named == ["uniform"] and self.values["law"][0].kind is Kind.GROUP):
            yield distributed(one, self._take("law")[0])
        elif named:
            yield from self._law(one, named[0], moments)
        yield from (moment(one, name, value) for name, value in moments.items())

    def _moments(self, one: Subject) -> dict[str, Node]:
        means = self._take("mean", one) or ([template("0")] if {"centred", "random"} <= self.tags else [])
        variances = [value for name in _VARIANCES for value in self._take(name, one)]
        variances += [template("{#1}^2" if head(root) else "(#1)^2", root) for root in self._take("deviation", one)]
        variances += [template("{#1}^{-1}" if head(one) else "(#1)^{-1}", one) for one in self._take("precision", one)]
        if "unit_variance" in self.tags:
            variances.append(template("I" if "vector" in self.context or self.said.size else "1"))
        return {name: values[0] for name, values in (("mean", means), ("variance", variances)) if values}

    def _law(self, one: Subject, name: str, moments: dict[str, Node]) -> Iterator[Assertion]:
        values = {**self.values, **{attribute: [value] for attribute, value in moments.items()}}
        interval = [*values.get("within", ()), *values.get("law", ())] if name == "uniform" else []
        if len(interval) == 1 and interval[0].is_a(Kind.GROUP, "()", "[]", "[)", "(]"):
            values["parameter"] = interval
            self.used |= {"within", "law"}
        if len(self.subjects) > 1 and all(len(form.split()) == 1 for form in laws.FORMS[name]):
            values |= {key: self._take(key, one) for key in self.values.keys() & laws.FORMS[name].keys()}
        found = laws.law_of(name, values, self.tags)
        if found is not None:
            self.used |= found[1]
            for attribute in found[1]:
                moments.pop(attribute, None)
            yield distributed(one, found[0])
        elif name == "normal":
            yield from [] if self.said.has_law else [of_each(one, "normal")]
        elif moments or not self.said.has_law:
            raise NotUnderstood

    def _attributes(self, one: Subject) -> Iterator[Assertion]:
        for name in self.values.keys() & {"transpose", "inverse", "trace", "determinant"}:
            value, own = self._take(name, one)[0], template(_ATTRIBUTES[name], one.node)
            yield Defines(value, own) if head(value) else of_each(one, name, relation(own, "=", value))
        for name in self.values.keys() & {"entries", "rows", "columns"}:
            self.used |= {name}
            member = _family(self.values[name])
            if member.key != one.key:
                yield Declares(member.key, part_of=(name, one.key))
        for name in self.values.keys() & {"average", *_OF_SAMPLES, *_OF_SERIES}:
            yield from _called(subject(self._take(name, one)[0]), name, [one])
        if "eigenvalue" in self.values and not self.said.meaning:
            self.used |= {"eigenvalue"}
            yield from _eigenvalues(_family(self.values["eigenvalue"]), one, self.context)
        yield from (Supposes((one.node, count), one.keys, "rank", one.indices) for count in self._take("rank", one))
        if not self.tags & {"uniform"}:
            yield from (found for group in self._take("within") for found in in_set(one, group))
            if limits := self._take("between"):
                yield of_each(one, "", template(r"#1 \le #2 \le #3", limits[0], one.node, limits[-1]))
        if listed := self._take("listed"):
            both = [part for node in listed for part in _both_signs(node)]
            yield of_each(one, "", template(r"#1 \in \{#2\}", one.node, ", ".join(both)))
        for value in self._take("value", one):
            if self.tags - {"real"} or head(one.node) is None:
                raise NotUnderstood
            yield Defines(one.node, value)

    def _qualities(self, one: Subject) -> Iterator[Assertion]:
        own = self.tags & OF_EACH.keys() - {"normal", "unit_variance", "orthogonal", "orthonormal"}
        own -= {"centred"} if "random" in self.tags else set()
        own -= {"symmetric"} if own & {"definite", "semidefinite"} else set()
        own -= {"invertible"} if "series" in self.context else set()
        if "function" in self.context and own:
            if "density" not in self.context:
                raise NotUnderstood
            return
        if one.key in ("I", r"\mathbf{I}") or not one.key:
            own -= {"identity", "ones"}
        for tag, total in (("centred", "0"), ("sum_one", "1")):
            if tag in own and one.indices:
                own.remove(tag)
                yield Supposes((template(f"{_sum_over(one)} #1 = {total}", one.node),), one.keys, tag)
        yield from (of_each(one, tag) for tag in sorted(own))
        if "stationary" in self.tags and "noise" not in self.tags:
            yield of_all([one], "stationary")

    def _together(self) -> Iterator[Assertion]:
        families = [one for one in self.subjects if one.indices]
        has_law = bool(self.tags & {"noise", *laws.FORMS}) or "law" in self.values
        for tag in (tag for tag in _TOGETHER if tag in self.tags and not (tag == "identical" and has_law)):
            yield from (of_all([one], tag) for one in families)
            if len(self.subjects) > 1:
                yield of_all(self.subjects, tag)
            elif not families and not self.tags & {"noise", "copies"} and "iid" not in self.tags:
                raise NotUnderstood
        yield from (of_all(self.subjects, tag) for tag in sorted(self.tags & {"orthogonal", "orthonormal"}))
        if "jointly" in self.tags and len(self.subjects) > 1:
            yield of_all(self.subjects, "jointly_normal")
        for tag, others in self.said.others:
            if tag not in ("independent", "uncorrelated", "orthogonal", "distinct"):
                raise NotUnderstood
            for pair in product(self.subjects, others):
                yield replace(
                    of_all(pair, "perpendicular" if tag == "orthogonal" else tag), indices=_indices(pair, tag)
                )

    def _named(self) -> Iterator[Assertion]:
        """What the subjects are said to be: "the means of $X$ and $Y$"."""
        said, owners = self.said, self.said.owners
        if "copies" in self.tags and len(owners) == 1:
            yield from (replace(of_all([one, *owners], "identical"), indices=one.indices) for one in self.subjects)
        elif "function" in self.tags or "information" in self.tags:
            yield from (
                [Unread(keys_of(self.subjects), said.words, restricts=False)] if "information" in self.tags else ()
            )
        elif "eigenvalue" in self.values and said.meaning == ["eigenvector"] and len(owners) == 1:
            value = self._take("eigenvalue")[0]
            yield from (
                of_each(one, "", template("#1 #2 = #3 #2", owners[0].node, one.node, value)) for one in self.subjects
            )
        elif said.meaning and not (said.has_formula and not owners):
            if len(said.meaning) not in (1, len(self.subjects)):
                raise NotUnderstood
            for place, one in enumerate(self.subjects):
                own = owners[place : place + 1] if len(owners) == len(self.subjects) > 1 else owners
                yield from _called(one, said.meaning[place % len(said.meaning)], own) if not said.has_formula else ()
        elif owners and not said.has_formula:
            raise NotUnderstood


def _indices(pair: tuple[Subject, Subject], tag: str) -> tuple[str, ...]:
    """Independence is said of whole families, and the rest of their members."""
    return () if tag == "independent" else tuple(dict.fromkeys(index for one in pair for index in one.indices))


def _both_signs(node: Node) -> list[str]:
    return [f"-{node.args[0].latex}", node.args[0].latex] if node.is_a(Kind.SIGNED, r"\pm") else [node.latex]


def _family(values: list[Node]) -> Subject:
    found = list(subjects(Node(Kind.LIST, ",", tuple(item for value in values for item in value.items))))
    if len(found) != 1 or not found[0].indices:
        raise NotUnderstood
    return found[0]


def _general(values: list[Node], one: Subject) -> Node:
    r"""The $\mu_i$ of "with means $\mu_1, \dots, \mu_n$"."""
    return template("{#1}_{#2}", _family(values).key, one.indices[0])


def _sum_over(one: Subject) -> str:
    limits = f"={one.members[0].latex}}}^{{{one.members[1].latex}" if one.members else ""
    return rf"\sum_{{{one.indices[0]}{limits}}}"


def _average(name: Subject, of: Subject | None) -> Iterator[Assertion]:
    if name.node.core.text.startswith(r"\bar{"):
        yield Declares(of.key if of else name.node.core.text[5:-1], averaged=True)
    elif of is not None and of.members and of.members[0].text == "1" and name.key:
        yield Defines(name.node, template(rf"\frac{{1}}{{#1}} {_sum_over(of)} #2", of.members[1], of.node))
    else:
        raise NotUnderstood


def _eigenvalues(values: Subject, matrix: Subject, tags: set[str]) -> Iterator[Assertion]:
    if not tags & {"symmetric", "definite", "semidefinite"}:
        raise NotUnderstood  # they may be complex
    yield declares(values, Hint(Form.SCALAR))
    yield Supposes((values.node, matrix.node), values.keys, "eigenvalues")


def _called(one: Subject, meaning: str, owners: list[Subject]) -> Iterator[Assertion]:
    nodes, written = [owner.node for owner in owners], head(one.node)
    is_barred = one.key.startswith(r"\bar{")
    if written is None:
        raise NotUnderstood
    if meaning == "average" or (meaning == "mean" and (is_barred or any(owner.members for owner in owners))):
        yield from _average(one, owners[0] if len(owners) == 1 else None)
    elif meaning in _OF_SAMPLES and len(owners) == 1 + (meaning == "sample_covariance") and all(o.key for o in owners):
        yield Defines(one.node, template(_OF_SAMPLES[meaning], *(owner.key for owner in owners)), conventional=True)
    elif meaning in _OF_SERIES and len(owners) == 1 and len(lags := written.arguments or written.subscripts) == 1:
        yield Defines(one.node, template(_OF_SERIES[meaning], owners[0].key, lags[0]), conventional=True)
    elif meaning in _OF_SERIES and not owners:
        yield Unread(one.keys, meaning, restricts=False)
    elif len(owners) == 2 and meaning in _JOINT_ATTRIBUTES:
        yield from (declares(owner, Hint(random=True)) for owner in owners if owner.key)
        yield Defines(one.node, template(_JOINT_ATTRIBUTES[meaning], *nodes))
    elif len(owners) == 1 and meaning in _ATTRIBUTES and not owners[0].members:
        if owners[0].key and "Var" in _ATTRIBUTES[meaning] + "Var" * (meaning == "mean"):
            yield declares(owners[0], Hint(random=True))
        yield Defines(one.node, template(_ATTRIBUTES[meaning], *nodes))
    elif meaning in _IMPLIED and not owners:
        yield from [declares(one, Hint(Form.SQUARE))] if meaning == "covariance_matrix" else ()
        root = subject(one.node.args[0]) if one.squared and not one.arguments else one
        yield of_each(root, _IMPLIED[meaning], conventional=True)
    elif meaning in _FREE and not owners:
        yield Unread(one.keys, meaning, restricts=False)
    else:
        raise NotUnderstood
