r"""What a sentence says of its symbols.

    Let $x$ be a random vector of length $p$ with mean $\mu$, and $A$ a symmetric $p \times p$ matrix.

        x   tags: random, vector        values: size = p, mean = \mu
        A   tags: symmetric, matrix     values: size = p \times p

A description is a run of known words before its subjects ("a fixed vector $t$"), after them, or both. One grammar
serves English and Chinese. Words inside a description that no table has are kept in `unread`, so that a checker
knows what it does not know.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import groupby

from derive.prose.cues import SUPPOSING, Mood, moods
from derive.prose.sentences import Math, Sentence
from derive.prose.tokens import COPULAS, END, Token, is_relation, tokenise

_TUPLE = re.compile(r"=\s*(\\left)?[(\[][^=]*,\s*\\[lc]?dots[^=]*$")
_MEMBERSHIP = re.compile(r"[∈∼]|\\(?:in|sim)(?![a-zA-Z])")


@dataclass
class Description:
    subjects: list[Math]
    mood: Mood = Mood.PLAIN
    tags: set[str] = field(default_factory=set)
    denied: set[str] = field(default_factory=set)  # "not necessarily independent"
    values: dict[str, list[Math]] = field(default_factory=dict)  # by attribute
    meaning: str = ""  # the attribute that the subject is: "$\mu$ is the mean of $X$"
    of: list[Math] = field(default_factory=list)  # what it is the mean of, or independent of
    introduces: bool = False  # "let $A$ be a matrix" starts afresh; "since $A$ is symmetric" adds
    unread: list[str] = field(default_factory=list)
    is_tied: bool = False  # the unread words relate it to something else: "the slope of the line"
    is_named: bool = False  # they follow an article, as the name of a role does: "the learning rate"


@dataclass
class Gist:
    """All that was understood of a sentence."""

    moods: dict[Math, Mood]
    descriptions: list[Description]
    stray: set[str]  # tags that found no subject: "the errors are independent"
    loaded: list[str]  # words that tie symbols together in some way that is not modelled
    tied: dict[Math, str]  # the formulas that stand near such a word
    hedges: list[str]  # words that put the sentence's own formulas in doubt


_NOUNS = {"scalar", "vector", "row", "matrix", "variable", "function", "series", "integer", "event", "sample"}
_NEAR = 8  # words
_PROVISOS = ("if", "when", "whenever", "provided", "unless", "若", "如", "当")
_PARTS = ("entries", "rows", "columns")
_MODIFIERS = ("quality", "size", "filler", "'s")


def gist(sentence: Sentence) -> Gist:
    in_force = moods(sentence)
    reader = _Reader(tokenise(sentence, in_force))
    reader.read()
    stray = [t for place, t in enumerate(reader.tokens) if place not in reader.used and reader[place - 1].kind != "not"]
    loaded = [token for token in reader.tokens if token.kind == "loaded"]
    # "... with mean $m$" that found no subject.
    orphans = [
        token.value.replace("_", " ")
        for place, token in enumerate(reader.tokens)
        if token.kind == "attribute" and place not in reader.used and reader[place + 1].kind in ("math", "number")
    ]
    return Gist(
        {atom: mood for atom, mood in zip(sentence.atoms, in_force, strict=True) if isinstance(atom, Math)},
        reader.found,
        {tag for token in stray if token.kind in ("quality", "attribute") for tag in token.value.split()},
        [token.value for token in loaded if not token.hedges] + orphans,
        {
            near.math: token.value
            for place, token in enumerate(reader.tokens)
            if (token.kind == "loaded" and not token.hedges) or (token.value.replace("_", " ") in orphans)
            # "The density is $f(t) = ...$" is about the symbol that it defines.
            if not any(ahead.math and "=" in ahead.value for ahead in reader.tokens[place : place + 3])
            for near in reader.tokens[max(0, place - _NEAR) : place + _NEAR]
            if near.math is not None
        },
        [token.value for token in loaded if token.hedges or Mood.RECALLED in in_force] + _provisos(reader),
    )


def _provisos(reader: _Reader) -> list[str]:
    """Each "if" whose clause has neither a relation nor a description, as in "if the model has an intercept"."""
    found = []
    for is_local, run in groupby(enumerate(reader.tokens), key=lambda item: item[1].mood is Mood.LOCAL):
        clause = list(run)
        understood = any(place in reader.used or (token.math and is_relation(token.math)) for place, token in clause)
        if is_local and not understood and clause[0][1].word in _PROVISOS:
            found.append(clause[0][1].word)
    return found


def _is_comparison(math: Math) -> bool:
    return is_relation(math) and not _MEMBERSHIP.search(math.text)


class _Reader:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.used: set[int] = set()
        self.found: list[Description] = []
        self.has_copula = False

    def __getitem__(self, place: int) -> Token:
        return self.tokens[place] if 0 <= place < len(self.tokens) else END

    def read(self) -> None:
        place = 0
        while place < len(self.tokens):
            kind = self[place].kind
            if kind == "math" and self._is_alias(place):
                value, name = self[place].math, self[place + 2].math
                alias = Description([name] if name else [], Mood.DEFINITION, values={"value": [value] if value else []})
                self._keep(alias, place, place := place + 3)
            elif kind == "math":
                place = self._subjects(place)
            elif kind in ("its", "it"):
                place = self._pronoun(place)
            elif kind == "attribute":
                place = self._attribute_of(place)
            else:
                place += 1

        self._describe_tuple()

    def _is_alias(self, place: int) -> bool:
        """As in "denote $A^\\top A$ by $G$"."""
        joins = self[place + 1].kind == "alias" or (self[place + 1].kind == "by" and self[place - 1].value == "denote")
        return joins and self[place + 2].kind == "math" and not is_relation(self[place].math or Math(""))

    def _describe_tuple(self) -> None:
        """In "a random vector with mean $m$, $$x = (x_1, ..., x_p)$$", the subject comes last."""
        last = self[len(self.tokens) - 1].math
        if last is None or not last.display or not _TUPLE.search(last.text):
            return
        whole = Description([last], Mood.DEFINITION, introduces=True)
        for place, token in enumerate(self.tokens):
            if token.kind == "quality" and place not in self.used:
                whole.tags.update(token.value.split())
                self.used.add(place)
        orphans = [description for description in self.found if not description.subjects]
        if "vector" in whole.tags:
            for description in orphans:
                whole.values.update(description.values)
                self.found.remove(description)
            self.found.append(whole)

    def _keep(self, description: Description, start: int, end: int) -> None:
        if description.tags or description.denied or description.values or description.meaning or description.unread:
            self.found.append(description)
            self.used.update(range(start, end))

    def _group(self, place: int) -> tuple[list[Math], int]:
        """Formulas joined by commas and "and", and the place after the last."""
        group: list[Math] = []
        while (math := self[place].math) is not None and self[place].kind == "math":
            group.append(math)
            step = 3 if (self[place + 1].kind, self[place + 2].kind) == (",", "and") else 2
            if self[place + 1].kind not in (",", "and") or self[place + step].kind != "math":
                return group, place + 1
            following = self[place + step].math
            if math.display or (following and following.display) or (step == 3 and len(group) == 1):
                return group, place + 1
            if following and "=" in following.text and not is_relation(math):
                return group, place + 1
            place += step
        return group, place

    def _subjects(self, place: int) -> int:
        group, end = self._group(place)
        start = self._prefix_start(place)
        before = self[start - 1]
        singular = self[end].kind in ("is", "a") or (self[end].kind == "be" and self[end + 1].kind == "a")
        singular &= not {"sample", "iid", "series"} & {
            tag for t in self.tokens[end : end + 5] for tag in t.value.split()
        }
        if len(group) > 1 and (singular or (self[start].kind == "a" and not self[place - 1].plural)):
            group, end = group[:1], place + 1
        elif start == place and _is_comparison(group[0]) and not is_relation(group[-1]):
            return place + 1
        description = Description(group, self[place].mood)
        if start < place:
            self._describe(description, start, place)
            description.introduces = self[start].kind == "a" and bool(description.tags & _NOUNS)
        # In "the eigenvalues of $A$ are positive", it is not $A$ that is positive.
        governed = before.kind in ("of", "in", "beside", "between") or (
            before.kind == "by" and self[end].kind not in ("a", "the")
        )
        # In "for $h > 0$ the mean is ...", the article begins another phrase.
        has_article = self[end].kind in ("a", "the", "its")
        governed |= has_article and _is_comparison(group[-1]) and not self.has_copula and before.kind != "by"
        if self._opens_predicate(end, governed):
            end = self._describe(description, end, len(self.tokens))
        self._keep(description, start, end)
        return max(end, place + 1)

    def _prefix_start(self, place: int) -> int:
        """Where the words begin that stand in apposition before a subject."""
        is_list = self[place - 1].kind == ":" and not is_relation(self[place].math or Math(""))
        start = place - (is_list and self[place - 2].kind == "quality")
        if self[start - 1].kind == "attribute" and self[start - 2].kind in ("with", "and"):
            return place  # "... has covariance $Q$" is about something else
        if self[start - 1].kind not in ("quality", "attribute", "loaded") or start - 1 in self.used:
            return place
        start -= 1
        while start - 1 not in self.used and self[start - 1].kind in (*_MODIFIERS, "loaded", "not"):
            start -= 1
        return start - (self[start - 1].kind in ("a", "the", "its") and start - 1 not in self.used)

    def _opens_predicate(self, place: int, governed: bool) -> bool:
        kind, following = self[place].kind, self[place + 1].kind
        if kind == "'s" and following != "attribute":
            return False
        if kind == "with" or (kind in ("of", "'s") and following in ("attribute", "quality")):
            return kind != "'s" or (following == "attribute" and self[place + 2].kind in COPULAS)
        if governed:
            return False
        if kind in COPULAS:
            self.has_copula = True
            return True
        if kind == "," and following in COPULAS and self[place - 1].kind == "math":
            return True
        if kind in (",", ":", "(", "for", "filler"):
            return following in ("a", "quality", "not", "which", "with") or (
                kind != "," and following in ("the", "its", "attribute")
            )
        return kind in ("a", "the", "between", "which", "its", "quality", "not", "size", "in", "respectively")

    def _describe(self, description: Description, place: int, limit: int) -> int:
        """Read words into the description until they stop being about it. Gives the place after the last one."""
        end = place
        negated = having = stated = False
        while place < limit:
            token = self[place]
            kind = token.kind
            place += 1
            if kind == "quality":
                (description.denied if negated else description.tags).update(token.value.split())
                description.introduces |= stated and bool(_NOUNS.intersection(token.value.split()))
                if self[place].kind == "of" and {"independent", "uncorrelated", "iid"} & set(token.value.split()):
                    others, after = self._group(place + 1)
                    description.of, place = others, after if others else place
                elif self[place].kind == "with" and token.value == "random uncorrelated" and self[place + 1].math:
                    description.of, place = self._group(place + 1)
                elif self[place].kind == "math" and limit == len(self.tokens):
                    place = self._law_arguments(description, token, place)
                negated = False
            elif kind == "count" and token.math:  # "$n$ rows and $p$ columns"
                description.values[f"count of {token.value}"] = [token.math]
            elif kind == "size" and token.math:
                description.values["size"] = [token.math]
            elif kind == "attribute":
                place = self._attribute(description, place - 1, limit, having)
            elif kind == "math" and self[place].kind == "'s" and self[place + 1].kind == "word" and stated:
                description.tags.clear()  # what came before was about this formula, as in "是矩阵 $A$ 的对角元"
                description.unread.append(token.value)
                description.is_tied = True
                break
            elif kind == "math" and token.math:
                if (
                    self[place].kind == "'s"
                    and stated
                    and (self[place + 1].kind == "attribute" or "iid" in self[place + 1].value)
                ):
                    description.of = [token.math]
                elif self[place - 2].kind in ("in", "filler", *COPULAS) and not is_relation(token.math):
                    description.values["within" if self[place - 2].kind == "in" else "law"] = [token.math]
                    description.is_tied |= self[place].kind not in ("end", ".", "。", ",", ";", "and", "stop")
                else:
                    break
            elif kind in (",", "and", "(", ":"):
                has_begun = place - 1 > end or (end > 0 and self[place - 2].kind != "math") or description.values
                if has_begun and not self._goes_on(place, having):
                    break
                continue
            elif kind in ("word", "loaded", "number"):
                if description.tags & _NOUNS and token.value.isascii() and not having:
                    break
                description.unread += [] if token.hedges else [token.value]
                description.is_tied |= kind == "loaded" or self[place].kind in ("of", "between", "in", "for", "beside")
                continue
            elif token.word in ("or", "或") and self[self._skip(place, ("a",))].kind == "quality":
                description.tags -= _NOUNS  # "vectors or matrices" are of no one shape
                description.unread.append(token.word)
                description.is_tied = True
                return self._skip(place, ("a", "quality"))
            elif kind == "not":
                negated = True
                continue
            elif kind == "with" and self._names_another(place):
                break
            elif kind in ("with", "its") or (kind == "'s" and not stated and not description.tags):
                having = having or kind != "its" or bool(description.tags)
                continue
            elif kind in COPULAS:
                if stated and not having and self[place - 2].kind not in ("and", ","):
                    break
                stated = True
                continue
            elif kind == "of":
                if self[place].kind not in ("attribute", "quality", "the", "size"):
                    break
                having = True
                continue
            elif kind == "between" and (limits := self._limits(place)):
                description.values["between"], place = limits, place + 3
            elif kind == "in" and self[place].kind in ("math", "a", "the"):
                continue
            elif kind in ("a", "the", "filler", "which", "'s", "respectively") or (kind == "for" and place - 1 == end):
                stated |= kind in ("a", "for")
                description.is_named |= kind in ("a", "the")
                continue
            else:
                break
            end = place
        return end

    def _limits(self, place: int) -> list[Math]:
        ends = (self[place], self[place + 2])
        if self[place + 1].kind != "and" or any(end.kind not in ("math", "number") for end in ends):
            return []
        return [end.math or Math(end.value) for end in ends]

    def _names_another(self, place: int) -> bool:
        """As in "with a symmetric matrix $A$"."""
        ahead = self._skip(place, ("a", "the", *_MODIFIERS))
        return self[ahead].kind == "math" and self[ahead - 1].kind == "quality" and "_" not in self[ahead - 1].value

    def _goes_on(self, place: int, having: bool) -> bool:
        """Whether the words after a comma or an "and" still describe the same subjects."""
        while self[place].kind in (",", "and"):
            place += 1
        if self[place].kind == "its":
            return self[place + 1].kind == "attribute" and self[place].mood in SUPPOSING
        if self[place].kind in ("with", "count", "which", "not", "of", "respectively", *COPULAS):
            return True
        ahead = place + (self[place].kind in ("a", "the"))
        while self[ahead].kind in _MODIFIERS:
            ahead += 1
        if self[ahead].kind == "attribute":
            return having or self[ahead + 1].kind in COPULAS
        if self[ahead].kind == "math":
            return self[ahead - 1].kind == "quality" and self[ahead - 1].value.startswith("random ") and having
        described = any(token.kind == "quality" for token in self.tokens[place:ahead])
        return described and self[place].kind != "the" and self[ahead].kind not in COPULAS

    def _law_arguments(self, description: Description, token: Token, place: int) -> int:
        """The "$(n, p)$" of "binomial $(n, p)$"."""
        math = self[place].math
        if math and token.value.startswith("random ") and math.text.lstrip().startswith(("(", "[")):
            description.values["success"] = [math]
            return place + 1
        return place

    def _attribute(self, description: Description, place: int, limit: int, having: bool) -> int:
        names = [self[place].value]
        place += 1
        while self[place].kind in ("and", ",") and self[place + 1].kind == "attribute":
            names.append(self[place + 1].value)
            place += 2
        if place >= limit and limit < len(self.tokens):
            description.meaning = names[0]
            return place
        if not having and self[place].kind in ("of", "between"):
            description.meaning = names[0]
            description.of, end = self._object(place + 1)
            if not description.of:
                description.unread.append("of")
            return end if description.of else place
        after = self._skip(place, ("respectively", "filler", "of", *COPULAS))
        values, end = self._values(after, len(names) if len(names) > 1 else len(description.subjects))
        if len(names) > 1 and len(values) == 1:
            values = [Math(part) for part in values[0].text.split(",")]
        if not values or (len(names) > 1 and len(values) != len(names)):
            if having:
                description.tags.update({"random"} if names[0] in ("mean", "variance", "covariance") else ())
            else:
                description.meaning = names[0]
            return place
        relative = end + (self[end].kind == ",")
        if self[relative].kind == "which":  # "with covariance $V$, which is positive definite"
            of_value = Description(values[-1:], self[relative].mood)
            end = self._describe(of_value, relative, len(self.tokens))
            self._keep(of_value, relative, end)
        for number, name in enumerate(names):
            description.values[name] = [values[number]] if len(names) > 1 else values
        return end

    def _object(self, place: int) -> tuple[list[Math], int]:
        """The formulas after an "of", which may have a description of their own."""
        after = self._skip(place, ("the", "a", "quality", "size"))
        group, end = self._group(after)
        # "$v$ is the variance of $x$ and $c$ is ...", but not "the covariance of $x$ and $y$ is ..."
        is_predicate = any(token.kind in COPULAS for token in self.tokens[max(0, place - 5) : place])
        if is_predicate and len(group) > 1 and self[end - 2].kind == "and" and self[end].kind in ("is", "a", "the"):
            group, end = group[:-1], end - 2
        if group and after > place:
            own = Description(group, self[after].mood)
            self._describe(own, place, after)
            self._keep(own, place, end)
        return group, end

    def _skip(self, place: int, kinds: tuple[str, ...]) -> int:
        while self[place].kind in kinds:
            place += 1
        return place

    def _values(self, place: int, most: int) -> tuple[list[Math], int]:
        token = self[place]
        if token.kind == "number":
            return [Math(token.value)], place + 1
        if token.math is None:
            return [], place
        group, end = self._group(place)
        listed = self[place - 1].value == "success" and len(group) == 2
        # "means $a$ and $b$" gives a value each, but not "mean $a$ and $b$ a constant".
        if (len(group) == most or listed) and self[end].kind not in ("a", *COPULAS) and group:
            return group, end
        return [token.math], place + 1

    def _pronoun(self, place: int) -> int:
        """ "Its mean is $m$" and "it is symmetric" have no subjects of their own: the caller knows the last one."""
        description = Description([], self[place].mood)
        described = self.found[-1].subjects if self.found else []
        earlier = (token.math for token in reversed(self.tokens[:place]) if token.math)
        antecedent = next((math for math in earlier if math in described or "=" in math.text), None)
        if antecedent is not None and antecedent not in described and self[place + 1].value in _PARTS:
            description.subjects = [antecedent]
        if self[place].kind == "its":
            start = self._skip(place + 1, ("word", "number", "filler"))
            if self[start].kind != "attribute":
                return place + 1
            end = self._stated_value(description, start, start + 1)
            end = end if description.values else self._describe(description, place, len(self.tokens))
            if description.meaning and self[end].kind != "math":
                return place + 1
        else:
            end = self._describe(description, place + 1, len(self.tokens)) if self[place + 1].kind in COPULAS else place
            description.unread.clear()
        self._keep(description, place, end)
        return max(end, place + 1)

    def _attribute_of(self, place: int) -> int:
        """ "The variance of $X$ is $v$"."""
        if self[place + 1].kind != "of":
            return place + 1
        subjects, end = self._object(place + 2)
        description = Description(subjects, self[place].mood)
        if subjects and self[place - 1].kind not in ("word", "loaded"):
            end = self._stated_value(description, place, end)
            self._keep(description, place, end)
        return end if description.values else place + 1

    def _stated_value(self, description: Description, attribute: int, place: int) -> int:
        if self[attribute].value in ("autocovariance", "autocorrelation"):
            place = self._skip(place, ("beside", "quality", "number", "math"))
        after = self._skip(place + 1, ("filler", "stop", ":"))
        if self[place].kind not in COPULAS:
            return place
        values, end = self._values(after, 1)
        if values:
            description.values[self[attribute].value] = values
        return end
