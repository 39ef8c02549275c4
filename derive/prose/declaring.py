"""Entering what a sentence says of its symbols into the context."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations, product

from derive.latex.reading import (
    Form,
    Formula,
    Hint,
    Kind,
    Node,
    Operator,
    ReadError,
    Scope,
    expression,
    formula,
    head,
    mentions,
    relation,
    sizes,
)
from derive.prose import properties
from derive.prose.context import Context, Life, Standing, variants
from derive.prose.cues import SUPPOSING, Mood
from derive.prose.descriptions import Description, Gist
from derive.prose.sentences import Math
from derive.prose.subjects import Subject, subject, subjects
from derive.prose.supposing import define, hint, is_circular, moments, spread, state, suppose, template
from derive.terms import ONE, Term, TermError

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
# What a symbol must be like, if it is called this and nothing says of what.
_IMPLIED = {
    "deviation": "positive",
    "variance": "positive",
    "correlation": "correlation",
    "covariance_matrix": "definite",
    "precision": "definite",
}
_VARIANCES = ("variance", "covariance", "covariance_matrix")
_SAMPLE = {
    "sample_variance": r"\frac{1}{n-1} \sum_{i=1}^n ({#1}_i - \bar{#1})^2",
    "sample_covariance": r"\frac{1}{n-1} \sum_{i=1}^n ({#1}_i - \bar{#1}) ({#2}_i - \bar{#2})",
}


def declare(context: Context, gist: Gist, formulas: Mapping[Math, Formula]) -> None:
    context.stray |= gist.stray
    context.frobenius |= "frobenius" in gist.stray or any("frobenius" in one.tags for one in gist.descriptions)
    if gist.stray & {"row_layout", "column_layout"}:
        context.row_gradients = "row_layout" in gist.stray
    for description in gist.descriptions:
        declaration = _Declaration(context, description, formulas)
        try:
            declaration.enter()
        except (ReadError, TermError):
            declaration.doubt("its description could not be read")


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


class _Declaration:
    def __init__(self, context: Context, description: Description, formulas: Mapping[Math, Formula]) -> None:
        self.context, self.description, self.formulas = context, description, formulas
        self.tags = set(description.tags)
        self.subjects = self._named(description.subjects) if description.subjects else list(map(subject, context.topic))
        if any(one.key for one in self.subjects):
            self.subjects = [one for one in self.subjects if one.key]
        self.life = Life.DOCUMENT
        self.standing = Standing.STATED
        if description.mood in (Mood.CONSEQUENCE, Mood.CRITERION, Mood.CONDITION, Mood.DENIED):
            self.standing, self.life = Standing.POSSIBLE, Life.SECTION
        elif description.mood is Mood.LOCAL:
            self.life = Life.PARAGRAPH

    def _parsed(self, math: Math) -> Formula:
        return self.formulas.get(math) or formula(math.text, self.context.macros)

    def _named(self, maths: list[Math]) -> list[Subject]:
        return [one for math in maths for one in named_in(self._parsed(math))]

    def _is_stated(self, maths: list[Math]) -> bool:
        """Whether one of these formulas goes on to give its subject a value."""
        return any(
            sign.text in ("=", ":=") for math in maths for chain in self._parsed(math).chains for sign in chain.signs
        )

    def doubt(self, why: str) -> None:
        self.context.doubt(
            (key for one in self.subjects for key in ({one.key} if one.key else mentions(one.node))), why
        )

    def _state(self, about: list[Subject], *nodes: Node, build=None, name: str = "", each: bool = True) -> None:  # type: ignore[no-untyped-def]
        state(self.context, about, *nodes, build=build, name=name, life=self.life, standing=self.standing, each=each)

    def enter(self) -> None:
        context, description, tags = self.context, self.description, self.tags
        if self._names_operator() or not self.subjects:
            return
        if not description.subjects and tags and description.mood not in SUPPOSING:
            return
        if "iid" in tags:
            tags |= {"independent", "identical"}
        if "series" in tags and all(head(one.node) for one in self.subjects):
            self.subjects = [one.indexed("t") for one in self.subjects]
        if description.values.keys() & {"mean", "deviation", "correlation", *_VARIANCES} and not tags & {
            "sample",
            "fixed",
        }:
            tags.add("random")
        for one in self.subjects:
            if one.key:
                self._shape(one)
        for place, one in enumerate(self.subjects):
            self._attributes(one, place)
            self._qualities(one)
        self._jointly()
        self._meaning()
        is_role = (
            description.is_named and not description.is_tied and not tags & {"matrix", "vector", "random", "function"}
        )
        if description.unread and is_role:
            context.account(one.key for one in self.subjects if description.mood in SUPPOSING)
        elif description.unread and not self._is_stated(description.subjects):
            joiner = " " if description.unread[0].isascii() else ""
            self.doubt(f"it is described as “{joiner.join(description.unread)}”")
        if description.subjects and (tags or description.values):
            context.topic = [one.node for one in self.subjects]

    def _names_operator(self) -> bool:
        r""" "Let $B$ be the backshift operator", and "writing $\mathbb V$ for the variance"."""
        operator = next((_OPERATORS[tag] for tag in self.tags if tag in _OPERATORS), None)
        if len(self.subjects) != 1:
            return False
        name = self.subjects[0].node.factors[0]
        if name.kind is Kind.NAME and name.text.startswith((r"\mathbb", r"\mathcal", r"\mathsf")):
            operator = operator or _NAMED_OPERATORS.get(self.description.meaning)
        if operator is not None and name.kind is Kind.NAME:
            self.context.symbol(name.text).operator = operator
        elif "sigmoid" in self.tags and name.kind is Kind.NAME and not self.context.meanings(name.text):
            define(self.context, template("#1(z)", name), template(r"\frac{1}{1 + \exp(-z)}"))
        return operator is not None or "sigmoid" in self.tags

    def _shape(self, one: Subject) -> None:
        context, description, tags = self.context, self.description, self.tags
        shape = self._size(self.subjects.index(one))
        form = next((form for tag, form in _FORMS.items() if tag in tags), None)
        if len(shape) == 2 and form is not Form.MATRIX:
            form = Form.VECTOR if shape[1] is ONE else Form.ROW if shape[0] is ONE else Form.MATRIX
        elif len(shape) == 1 and form in (None, Form.SCALAR):
            form = Form.SQUARE if tags & properties.SQUARE else Form.VECTOR
        elif form is Form.SCALAR and "variable" in tags and one.key.startswith((r"\mathbf", r"\boldsymbol")):
            form = None
        known = context.symbols.get(one.key)
        if tags & properties.SQUARE and form in (None, Form.MATRIX) and not shape and not tags & {"series", "function"}:
            form = Form.SQUARE if known is None or known.hint.rows is None else known.hint.form
        if len(shape) == 1 and form in (Form.MATRIX, Form.SQUARE):
            shape = (shape[0], shape[0])
        rows, columns = (None, shape[0]) if len(shape) == 1 and form is Form.ROW else (*shape, None, None)[:2]
        if known is not None and description.introduces and description.mood in SUPPOSING:
            if known.paragraph != context.paragraph and (
                shape or form is Form.SCALAR or known.section != context.section
            ):
                context.forget(one.key)
        elif known is None and description.introduces and description.mood in SUPPOSING:
            if any(
                entry.paragraph != context.paragraph for entry in (*context.meanings(one.key), *context.facts(one.key))
            ):
                if context.accounted.get(one.key) != context.section:
                    context.forget(one.key)
        if not (tags or description.values or description.denied):
            return
        random = True if "random" in tags and "function" not in tags else False if "fixed" in tags else None
        if random and tags & {"independent", "uncorrelated"} and not tags & {"variable", "iid"} and "real" in tags:
            random = None
        is_function = True if "function" in tags and not context.meanings(one.key) else None
        if is_function and form is None and "real" in tags:
            form = Form.SCALAR
        symbol = hint(context, one, Hint(form, rows, columns, random, function=is_function))
        symbol.tags |= tags
        symbol.denied |= description.denied - {"random"}
        for space in description.values.get("within", ()):
            member = relation(one.node, r"\in", expression(space.text, context.macros))
            if member.args[1].core.text.startswith(r"\mathbb") or not tags & properties.LAWS.keys():
                suppose(context, self._parsed(space).chains[0], member)

    def _size(self, place: int) -> tuple[Term, ...]:
        written = self.description.values.get("size")
        counts = [self.description.values.get(f"count of {side}") for side in ("rows", "columns")]
        if counts[0] and counts[1]:
            written = [Math(rf"({counts[0][0].text}) \times ({counts[1][0].text})")]
        if not written:
            return ()
        found = sizes(
            expression(written[place if len(written) == len(self.subjects) else 0].text, self.context.macros),
            Scope(macros=self.context.macros),
        )
        self.context.account(part.name for size in found for part in size.free)
        return tuple(found)

    def _values(self, attribute: str) -> list[Node]:
        """The values given for an attribute. Of one that is an equation, its left side."""
        chains = [
            chain for math in self.description.values.get(attribute, ()) for chain in self._parsed(math).chains[:1]
        ]
        sides = (next((side for side in chain.sides if mentions(side)), chain.sides[0]) for chain in chains)
        return [item for side in sides for item in side.items]

    def _value(self, attribute: str, place: int) -> Node | None:
        values = self._values(attribute)
        return values[place if len(values) == len(self.subjects) else 0] if values else None

    def _attributes(self, one: Subject, place: int) -> None:
        context, tags = self.context, self.tags
        for attribute in self.description.values:
            value = self._value(attribute, place)
            if value is None or attribute in ("size", "within", "success", "law") or attribute.startswith("count of"):
                continue
            if attribute in ("entries", "rows", "columns"):
                if subject(value).indices and one.key and subject(value).key != one.key:
                    context.symbol(subject(value).key).part_of = (attribute, one.key)
                elif not subject(value).indices:
                    self.doubt(f"of what is said of its {attribute}")
            elif attribute == "value":
                self._name_attribute(one.node, value, attribute)
            elif attribute == "between":
                self._state(
                    [one],
                    template(r"#1 \le #2 \le #3", self._values(attribute)[0], one.node, self._values(attribute)[-1]),
                )
            elif attribute == "rank":
                self._state([one], one.node, value, build=properties.has_rank, name="rank")
            elif attribute in self._joint_attributes():
                pair = template(properties.JOINT_ATTRIBUTES[attribute], *(each.node for each in self.subjects))
                self._state(self.subjects, relation(pair, "=", value), name=attribute)
                context.account(mentions(value))
            elif attribute == "eigenvalue" and self.description.meaning == "eigenvector" and self.description.of:
                matrix = self._named(self.description.of)[0]
                self._state([one], template("#1 #2 = #3 #2", matrix.node, one.node, value), each=False)
            elif (attribute in properties.ATTRIBUTES and self._is_derived(one, attribute)) or attribute in (
                "transpose",
                "inverse",
                "trace",
                "determinant",
            ):
                self._name_attribute(value, template(properties.ATTRIBUTES[attribute], one.node), attribute)
            elif attribute not in ("mean", "deviation", "autocovariance", "autocorrelation", *_VARIANCES):
                self.doubt(f"of what is said of its {attribute}")
        if self._is_derived(one, ""):
            return
        mean = self._value("mean", place) or (template("0") if "centred" in tags and "random" in tags else None)
        variance = next(
            filter(None, (self._value(name, place) for name in _VARIANCES if name not in self._joint_attributes())),
            None,
        )
        if deviation := self._value("deviation", place):
            variance = template("{#1}^2" if head(deviation) else "(#1)^2", deviation)
        if variance is None and "unit_variance" in tags:
            variance = template("I" if tags & {"vector"} else "1")
        if "random" not in tags:
            return
        own = context.symbols[one.key].hint
        square = Hint(Form.MATRIX, own.rows, own.rows) if own.form is Form.VECTOR and own.rows is not None else Hint()
        for value, shape in ((mean, Hint(own.form, own.rows, own.columns)), (variance, square)):
            context.account(mentions(value) if value else ())
            if value and subject(value).key in mentions(value) - {"I", r"\mathbf{I}"} and not subject(value).indices:
                hint(context, subject(value), replace(shape, random=False))
        if variance is not None and one.key:
            context.symbol(one.key).variance = variance
            spread(context, variance)
        if "noise" in tags:
            moments(context, one, mean, variance, white=True)
            if "normal" in tags:
                variance = variance or template(r"\sigma_{#1}^2", one.key)
                self._state([one], template(r"#1 \sim \mathcal{N}(0, #2)", one.node, variance), name="law")
                tags.add("independent")
        elif "normal" in tags and mean is not None and variance is not None:
            self._state([one], template(r"#1 \sim \mathcal{N}(#2, #3)", one.node, mean, variance), name="law")
        else:
            moments(context, one, mean, variance, white=False)
            if "normal" in tags and not self._has_law(one):
                self._state([one], one.node, build=properties.OF_EACH["normal"], name="law")
        tags -= {"centred", "unit_variance"} if place == len(self.subjects) - 1 else set()
        self._law(one, mean)

    def _joint_attributes(self) -> set[str]:
        """Those of "$X$ and $Y$, with variances $a$ and $b$ and covariance $c$" that belong to the pair."""
        values = self.description.values
        if len(self.subjects) != 2:
            return set()
        shared = "variable" in self.tags or values.keys() & {"variance", "deviation"}
        return {"correlation"} | ({"covariance"} if shared else set())

    def _has_law(self, one: Subject) -> bool:
        signs = (sign.text for math in self.description.subjects for c in self._parsed(math).chains for sign in c.signs)
        return (
            r"\sim" in signs
            or "law" in self.description.values
            or any(f.name == "law" for f in self.context.facts(one.key))
        )

    def _is_derived(self, one: Subject, attribute: str) -> bool:
        """Whether the subject's moments follow from what is known, so that the sentence can only be naming them."""
        stated = self._is_stated(self.description.values.get(attribute, [])) and self.description.mood not in SUPPOSING
        modelled = self.context.process is not None and one.key == self.context.process[1]
        defined = any(meaning.standing is Standing.STATED for meaning in self.context.meanings(one.key))
        return not one.key or stated or defined or (modelled and self.description.mood not in SUPPOSING)

    def _name_attribute(self, name: Node, value: Node, attribute: str) -> None:
        if head(name) is not None and not is_circular(self.context, name, value):
            if not any(
                fact.name == attribute
                for key in mentions(value)
                for fact in self.context.facts(key)
                if name in fact.nodes[0].args
            ):
                define(self.context, name, value)

    def _law(self, one: Subject, mean: Node | None) -> None:
        law = next((properties.LAWS[tag] for tag in self.tags if tag in properties.LAWS), None)
        given = [*self._values("success"), *self._values("within")] or (
            [mean] if mean and "poisson" in self.tags else []
        )
        given = [item for part in given for item in (part.args[0].items if part.kind is Kind.GROUP else [part])]
        if law is not None and given:
            arguments = Node(Kind.LIST, ",", tuple(given))
            self._state([one], template(rf"#1 \sim {law}(#2)", one.node, arguments), name="law")
            self.context.account(mentions(arguments))
        elif law is not None and not self._has_law(one):
            self.doubt("the parameters of its law were not understood")

    def _qualities(self, one: Subject) -> None:
        context, tags = self.context, self.tags
        for math in self.description.values.get("law", ()):
            chain = self._parsed(math).chains[0]
            if (
                "random" in tags
                or (chain.sides[0].factors[-1].kind is Kind.GROUP and head(chain.sides[0]) is None)
                or chain.sides[0].latex.startswith(("N(", r"\mathcal{N}"))
            ):
                suppose(context, chain, relation(one.node, r"\sim", chain.sides[0]), self.life, self.standing)
            elif (
                self.description.mood is Mood.DEFINITION
                and not self.description.is_tied
                and len(self.subjects) == 1
                and not self._is_stated(self.description.subjects)
            ):
                self._name_attribute(one.node, chain.sides[0], "value")
            elif one.key and not self._is_stated(self.description.subjects):
                self.doubt(f"it is said to be ${chain.sides[0].latex}$")
        vectors = "vector" in tags or (one.key in context.symbols and context.symbols[one.key].hint.form is Form.VECTOR)
        own = tags - {"normal"} - ({"orthogonal", "orthonormal"} if vectors else set())
        if vectors and "orthonormal" in tags:
            own.add("unit")
        if "random" in tags and not self._is_derived(one, ""):
            own -= {"centred", "unit_variance"}
        if "definite" in own or "semidefinite" in own:
            own.discard("symmetric")
        if "function" in tags:
            if own & properties.OF_EACH.keys():
                self.doubt("of what is said of this function")
            return
        if ("identity" in own and one.key in ("I", r"\mathbf{I}")) or ("ones" in own and not one.key):
            return
        for tag in sorted(own & properties.OF_EACH.keys()):
            if not (tag == "centred" and one.indices and "random" not in tags):
                self._state([one], one.node, build=properties.OF_EACH[tag], name=tag)
        for tag, total in (("centred", "0"), ("sum_one", "1")):
            if tag in own and (one.indices or tag == "sum_one") and "random" not in tags and one.key:
                member = one.indexed("i")
                limits = (
                    f"_{{{member.indices[0]}={one.members[0].latex}}}^{{{one.members[1].latex}}}"
                    if one.members
                    else f"_{{{member.indices[0]}}}"
                )
                self._state([one], template(rf"\sum{limits} #1 = {total}", member.node), each=False)
        if one.indices:
            family = tags | ({"orthogonal"} if vectors and "orthonormal" in tags else set())
            if "noise" in tags or any(fact.name in ("law", "noise") for fact in context.facts(one.key)):
                family -= {"identical", "uncorrelated", "stationary"}
            for tag in sorted(family & properties.OF_FAMILY.keys()):
                if (tag != "orthogonal" or vectors) and not (
                    self.description.of and tag != "stationary" and "iid" not in tags
                ):
                    self._state([one], one.node, build=properties.OF_FAMILY[tag], name=tag, each=False)

    def _jointly(self) -> None:
        tags = self.tags | ({"orthogonal"} if "orthonormal" in self.tags else set())
        own = [one for one in self.subjects if not one.indices]
        others = self._named(self.description.of) if not self.description.meaning else []
        if "iid" in tags and len(others) == 1:  # "independent copies of $X$"
            for one, attribute in product(self.subjects, ("mean", "variance")):
                same = relation(
                    template(properties.ATTRIBUTES[attribute], one.node),
                    "=",
                    template(properties.ATTRIBUTES[attribute], others[0].node),
                )
                self._state([one], same, name=attribute)
            return
        if "matrix" in tags or any(self._is_matrix(one) for one in own):
            tags = tags - {"orthogonal"}
        if not tags & {"independent", *properties.OF_PAIR}:
            return
        if "independent" in tags:
            for count in range(2, len(own) + 1 if not others else 0):
                self._state(own[:count], *(one.node for one in own[:count]), build=properties.apart, name="apart")
            for one, other in ((one, other) for one in self.subjects for other in others):
                self._state([one, other], one.node, other.node, build=properties.apart, name="apart")
            if len(self.subjects) > 1 and len(own) < len(self.subjects):
                self.doubt("two families are said to be independent")
        pairs = [(one, other) for one in own for other in others] or list(combinations(own[:5], 2))
        for tag in sorted(tags & properties.OF_PAIR.keys()):
            for one, other in pairs:
                self._state([one, other], one.node, other.node, build=properties.OF_PAIR[tag], name=tag)
        if len(self.subjects) == 1 and own and not others:
            self.context.stray |= tags & {"independent", "uncorrelated"}

    def _is_matrix(self, one: Subject) -> bool:
        known = self.context.symbols.get(one.key)
        return known is not None and known.hint.form in (Form.MATRIX, Form.SQUARE)

    def _meaning(self) -> None:
        r""" "$\mu$ is the mean of $X$"."""
        context, meaning = self.context, self.description.meaning
        if not meaning or not self.description.subjects:
            return
        if self._is_stated(self.description.subjects) and self.description.mood in SUPPOSING:
            return
        of = self._named(self.description.of)
        names = [one for one in self.subjects if one.key]
        for one in names:
            barred = one.key.startswith(r"\bar{")
            if meaning in ("average", "mean") and barred:
                for key in variants(one.key.partition("_")[0]) - {one.key}:
                    if key in context.symbols or rf"\bar{{{key}}}" == one.key.partition("_")[0]:
                        context.symbol(key).tags.add("averaged")
                context.account([one.key])
            elif (
                meaning in _SAMPLE
                and len(of) == _SAMPLE[meaning].count(r"\bar") * len(names)
                and all(p.key for p in of)
            ):
                # Whether it divides by n or by n - 1 is not said.
                body = template(_SAMPLE[meaning], *(part.key for part in of[names.index(one) :]))
                define(context, one.node, body, standing=Standing.POSSIBLE)
            elif len(names) == 1 and len(of) == 2 and meaning in properties.JOINT_ATTRIBUTES:
                self._name_attribute(
                    one.node, template(properties.JOINT_ATTRIBUTES[meaning], *(p.node for p in of)), meaning
                )
            elif len(of) == len(names) and meaning in properties.ATTRIBUTES and not of[0].members:
                source = of[names.index(one)]
                if source.key and meaning in ("mean", "deviation", *_VARIANCES) and not context.meanings(source.key):
                    hint(context, source, Hint(random=True))
                self._name_attribute(one.node, template(properties.ATTRIBUTES[meaning], source.node), meaning)
            elif meaning != "eigenvector" or "eigenvalue" not in self.description.values:
                if meaning in _IMPLIED and not of:
                    root = subject(one.node.args[0]) if one.squared and not one.arguments else one
                    build = properties.OF_EACH[_IMPLIED[meaning]]
                    if meaning == "covariance_matrix":
                        hint(context, one, Hint(Form.SQUARE))
                    state(context, [root], root.node, build=build, name=_IMPLIED[meaning], standing=Standing.USUAL)
                    context.account([one.key, root.key])
                if self.description.mood not in SUPPOSING or meaning not in _IMPLIED:
                    context.doubt([one.key], f"it is called the {meaning.replace('_', ' ')}")
