r"""From the parse of a clause to what it says of its subjects, still in the tags of the phrase tables.

$x$ is a random vector of length $p$ with mean $\mu$

Description([x], tags={random, vector}, nouns={vector}, values={size: [p], mean: [\mu]})
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from derive.discourse.chart import Tree
from derive.discourse.laws import is_law
from derive.discourse.subjects import Subject, subject
from derive.discourse.tokens import EQUALITIES, WordToken, text_of
from derive.latex.reading import Node


@dataclass
class Description:
    subjects: list[Subject]
    words: str
    is_predicate: bool = False  # said by a verb, and not in passing as by "the matrix $A$"
    is_attribute: bool = False  # as "the covariance of $X$ and $Y$ is $c$"
    has_formula: bool = False  # the subject is written with its value: "the matrix $A = B + C$"
    law: Node | None = None  # ... or the sentence writes out its law
    article: str = ""
    is_plural: bool = False
    nouns: set[str] = field(default_factory=set)  # the tags of its head noun
    known_as: set[str] = field(default_factory=set)  # those of the noun before the subject
    adjectives: set[str] = field(default_factory=set)
    denied: set[str] = field(default_factory=set)
    waived: set[str] = field(default_factory=set)  # "not necessarily independent"
    size: list[Node] = field(default_factory=list)
    values: dict[str, list[Node]] = field(default_factory=dict)  # by attribute
    meaning: list[str] = field(default_factory=list)  # the attribute that it is: "$\mu$ is the mean of $X$"
    owners: list[Subject] = field(default_factory=list)  # what it is the mean of
    others: list[tuple[str, list[Subject]]] = field(default_factory=list)  # "independent of $Z$"
    given: list[Node] = field(default_factory=list)  # what it is conditional on
    parts: list[tuple[str, set[str]]] = field(default_factory=list)  # "with orthonormal columns"
    unknown: list[WordToken] = field(default_factory=list)  # modifiers, or the head noun
    rest: list[WordToken] = field(default_factory=list)  # what follows the last word that was understood
    inner: list[Description] = field(default_factory=list)  # of other symbols, in passing

    @property
    def tags(self) -> set[str]:
        return self.nouns | self.adjectives

    @property
    def is_only_a_type(self) -> bool:
        plain = {
            "matrix",
            "vector",
            "row",
            "scalar",
            "real",
            "random",
            "variable",
            "function",
            "role",
            "data",
            "sample",
        }
        is_plain = self.tags <= (plain if self.is_predicate else plain | {"fixed", "integer"})
        return is_plain and not (self.values or self.others or self.parts or self.meaning)


def descriptions_of(tree: Tree, topic: list[Subject]) -> Iterator[Description]:
    """Those of the clause's subject, of its predicate, and of whatever else it describes in passing."""
    phrase = tree if tree.all("Names", "Listed") else next(iter(tree.all("Phrase", "Several", "Other")), None)
    found = _of_phrase(phrase, topic) if phrase is not None else []
    named = subjects_of(phrase) if phrase is not None else topic
    for predicate in tree.all("Predicate", "Plural", "Complement", "Equal", "Reported", "Features"):
        said = _new(named, predicate, phrase)
        said.is_predicate, said.known_as = True, found[0].tags if found else set()
        for leaf in tree.all("law_of"):
            said.adjectives |= _tags(leaf)
        if tree.label == "Possessed":
            _possessed(said, tree, predicate)
        else:
            _gather(said, predicate)
        _gather(said, Tree(tree.label, tuple(tree.all("Given"))))
        if found:
            # What stands before a bare noun may be no adjective, as "hardly" is not.
            said.unknown += found[0].rest + (found[0].unknown[1:] if found[0].article else found[0].unknown)
            if phrase is not None and phrase.all("Trailer") and (said.unknown or said.rest):
                found[0].rest = [*said.unknown, *said.rest]  # "$X$ independent of $Y$ is unrealistic"
            said.given, found[0].given = said.given + found[0].given, []
        said.owners = said.owners or (topic if said.article == "its" else [])
        found.append(said)
    while found:
        yield (one := found.pop(0))
        found += one.inner


def subjects_of(phrase: Tree) -> list[Subject]:
    listed = phrase.all("Names", "Listed") or [phrase]
    return [one for token in listed[0].tokens for one in token.named]


def _new(named: list[Subject], tree: Tree, phrase: Tree | None) -> Description:
    names = [] if phrase is None else phrase.all("Names", "Listed")
    signs = {token.kinds.get("relation") for part in names for token in part.tokens}
    words = text_of(tree.tokens)
    return Description(named, words, has_formula=not signs.isdisjoint(EQUALITIES))


def _of_phrase(phrase: Tree, topic: list[Subject]) -> list[Description]:
    parts = phrase.all("Nominal", "Plurals", "Brief", "Bare", "Headed", "Known", "Trailer")
    if not parts:
        return []
    said = _new(subjects_of(phrase), phrase, phrase)
    for part in parts:
        (_gather if part.label == "Trailer" else _nominal)(said, part)
    if "distributed" in said.adjectives and not (
        said.nouns or phrase.tokens[-1].is_a("member") or phrase.all("Trailer")
    ):
        said.unknown += phrase.tokens  # "a normal distribution $P$" is no random variable
    if said.is_plural and said.has_formula and len(said.subjects) == 1 and not said.subjects[0].indices:
        said.unknown += phrase.tokens  # "with positive coefficients $$y = ...$$"
    said.owners = said.owners or (topic if said.article == "its" else [])
    return [said]


def _possessed(said: Description, tree: Tree, predicate: Tree) -> None:
    """ "The mean of $X$ is $m$", and "the columns of $X$ are orthonormal"."""
    name = next(_value(part) for part in tree.all("attribute", "part"))
    own = Description(said.subjects, said.words)
    _gather(own, predicate)
    said.is_attribute = True
    said.words = text_of(tree.tokens)
    said.unknown, said.rest, said.inner = own.unknown, own.rest, own.inner
    if own.has_formula and not own.tags:
        said.has_formula = True  # "the variance of $X$ is $v = 2$": the formula speaks for itself
    elif "value" in own.values and not own.tags:
        said.values = {name if key == "value" else key: value for key, value in own.values.items()}
    else:
        said.parts.append(
            (name, own.tags | own.denied | own.waived | set(own.values) | ({"not"} if own.denied else set()))
        )


def _value(leaf: Tree) -> str:
    return leaf.token.kinds[leaf.label] if leaf.token else ""


def _tags(*leaves: Tree) -> set[str]:
    return {tag for leaf in leaves for tag in _value(leaf).split()}


def _node(tree: Tree) -> Node:
    r"""A value. Of "$\sigma > 0$", its symbol."""
    token = tree.tokens[0]
    named = token.named if "relation" in token.kinds else []
    return named[0].node if named else token.node


def _gather(said: Description, tree: Tree) -> None:
    for part in tree.parts:
        if part.label in _READERS:
            _READERS[part.label](said, part)


def _nominal(said: Description, tree: Tree) -> None:
    nouns, counts = tree.all("noun"), tree.all("count")
    _gather(said, Tree(tree.label, tuple(part for part in tree.parts if part.label not in ("noun", "count"))))
    said.nouns |= _tags(*nouns[-1:])
    said.is_plural |= any("plural" in token.kinds for noun in nouns[-1:] for token in noun.tokens)
    # In "the noise vector" the first noun adds to the second, but in "the matrix function" it does not.
    for noun in nouns[:-1]:
        if _tags(noun) <= {"role", "rate", "kind", "data", "sample", "fixed", "random", "scalar", "integer"}:
            said.adjectives |= _tags(noun) & {"fixed", "random"} if "function" not in said.nouns else set()
        elif noun.token:
            said.unknown.append(noun.token)
    said.size = [_node(count) for count in counts] or said.size


def _having(said: Description, tree: Tree) -> None:
    """Only a law or a density can be had: "a normal distribution", "the joint density $p$"."""
    own = Description(said.subjects, said.words)
    _nominal(own, tree.parts[0])
    if "density" in own.nouns and own.adjectives <= {"positive"} and not (own.unknown or own.owners):
        said.adjectives.add("random")
    elif "distributed" in own.adjectives and not own.nouns and not tree.all("symbol"):
        _gather(said, tree)
    else:
        said.unknown += tree.tokens


def _relative(said: Description, tree: Tree) -> None:
    """In "with covariance $V$, which is positive definite", it is $V$ that is."""
    values = [subject(node) for nodes in list(said.values.values())[-1:] for node in nodes[-1:]]
    own = Description([one for one in values if one.key], text_of(tree.tokens), is_predicate=True)
    _gather(own, tree)
    if own.subjects and "random" not in own.tags and not own.others:
        said.inner.append(own)
    else:
        _gather(said, tree)


def _size(said: Description, tree: Tree) -> None:
    sizes = [_node(part) for part in tree.all("shape", "count")]
    said.size = sizes * 2 if tree.all("order") else sizes


def _denial(said: Description, tree: Tree) -> None:
    tags = _tags(*tree.all("adjective", "attribute", "noun"))
    (said.waived if tree.all("need_not") else said.denied).update(tags - {"random", "series"} or tags)


def _feature(said: Description, tree: Tree) -> None:
    names = [_value(part) for part in tree.all("attribute")] or [f"count of {_value(tree.all('part')[0])}"]
    values = [_node(part) for part in tree.all("Value", "count")]
    if any(_speaks_for_itself(part.tokens[0]) for part in tree.all("Value")):
        said.adjectives |= {"random"} if names[0] in ("mean", "variance", "covariance") else set()
        return
    if len(names) > 1:
        values = [item for value in values for item in value.items]
    if len(names) > 1 and len(names) != len(values):
        said.unknown += tree.tokens
        return
    for place, name in enumerate(names):
        if name in said.values:
            said.unknown += tree.tokens
        said.values[name] = [values[place]] if len(names) > 1 else values


def _speaks_for_itself(token: WordToken) -> bool:
    r"""As the formula of "with mean $E(X) = \mu$" does. That of "with mean $\mu = 0$" also names the mean."""
    return "relation" in token.kinds and not any(one.key and not one.arguments for one in token.named[:1])


def _parts(said: Description, tree: Tree) -> None:
    own = Description(said.subjects, said.words)
    _gather(own, tree)
    said.unknown += own.unknown
    said.parts.append((_value(tree.all("part")[0]), own.tags | set(own.values)))


def _others(said: Description, tree: Tree) -> list[Subject]:
    phrases = tree.all("Other") or [tree]
    said.inner += [inner for phrase in phrases for inner in _of_phrase(phrase, [])]
    return [one for phrase in phrases for one in subjects_of(phrase)]


def _apart(said: Description, tree: Tree) -> None:
    tags = _tags(*tree.all("adjective"))
    if tree.all("each_other"):
        said.adjectives |= tags
    else:
        said.others.append((" ".join(sorted(tags - {"random"})), _others(said, tree)))


def _owner(said: Description, tree: Tree) -> None:
    said.owners += _others(said, tree)


def _listing(name: str, *labels: str) -> Callable[[Description, Tree], None]:
    def read(said: Description, tree: Tree) -> None:
        nodes = [_node(part) for part in tree.all(*labels) or [tree]]
        said.values.setdefault("listed" if tree.all("values") else name, []).extend(nodes)

    return read


def _between(said: Description, tree: Tree) -> None:
    low, high = map(_node, tree.all("count"))
    is_strict = _value(tree.parts[0]) == "strictly"
    said.values |= {"above": [low], "below": [high]} if is_strict else {"between": [low, high]}


def _adjective(said: Description, leaf: Tree) -> None:
    said.adjectives |= _tags(leaf)


def _article(said: Description, leaf: Tree) -> None:
    said.article = said.article or leaf.label


def _value_or_law(said: Description, tree: Tree) -> None:
    node = _node(tree)
    if tree.tokens[0].is_a("shape"):
        said.size = [node]
    elif tree.tokens[0].is_a("relation"):
        said.has_formula = True
    else:
        said.values["law" if is_law(node) else "value"] = [node]


_READERS: dict[str, Callable[[Description, Tree], None]] = {
    **dict.fromkeys(("adjective", "property", "possessed", "finite", "counting"), _adjective),
    **dict.fromkeys(("a", "the", "its", "every"), _article),
    **dict.fromkeys(("Nominal", "Plurals", "Kind"), _nominal),
    **dict.fromkeys(("Denied", "Unnegated"), _denial),
    **dict.fromkeys(("Feature", "Counted"), _feature),
    **dict.fromkeys(("Of", "Other"), _owner),
    "Features": _gather,
    "Relative": _relative,
    "Given": lambda said, tree: said.given.extend(item for part in tree.all("symbol") for item in _node(part).items),
    "Having": _having,
    "Size": _size,
    "Parts": _parts,
    "Apart": _apart,
    "Value": _value_or_law,
    "Space": _listing("within", "symbol", "number"),
    "Interval": _listing("within", "symbol"),
    "Between": _between,
    "applied": _listing("law"),
    "Parameters": _listing("parameter", "symbol"),
    "Bound": lambda said, tree: said.values.setdefault(_value(tree.parts[0]), []).append(_node(tree.parts[1])),
    "call": _listing("call"),
    "bracketed": _listing("parameter"),
    "attribute": lambda said, leaf: said.meaning.append(_value(leaf)),
    "distributed": lambda said, leaf: said.adjectives.add("distributed"),
    "word": lambda said, leaf: said.unknown.extend(leaf.tokens),
    **dict.fromkeys(("loose", "listing"), lambda said, leaf: said.rest.extend(leaf.tokens)),
}
