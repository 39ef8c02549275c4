"""What the book says, and in what order, whatever the format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from derive.catalog import TOPICS, Entry, Topic, catalog
from derive.latex.writing.blocks import Block, Lead, Link, flow
from derive.latex.writing.exposition import evidence, is_definition, sentence, statement
from derive.latex.writing.notation import listed
from derive.latex.writing.propositions import conjuncts
from derive.latex.writing.sentences import covers, definition, labelled
from derive.latex.writing.widths import is_inline
from derive.results import Judgement, Verdict
from derive.terms import Claim, Op, Term

TITLE = "Formulas of Statistics"
SUBTITLE = "with checked proofs and common mistakes"
_KINDS = {Verdict.GIVEN: "Definition", Verdict.PROVED: "Theorem"}
_PREFACE = (
    "This book is printed from Quod's catalog. Each statement is the very formula that was checked, and each proof "
    "is the chain of steps that Quod's kernel accepted. A theorem holds for every size and every value that its "
    "assumptions allow, wherever both of its sides are defined. The proofs rest on the kernel's rules and on the "
    "axioms that are listed at the end.",
    r"Vectors are columns, and rows and columns count from 1. We write $A^\top$ for a transpose, $I_n$ for the "
    r"identity, $\mathbf{1}_n$ for a column of ones, and $\mathbf{1}\{x > 0\}$ for 1 if $x > 0$ and 0 otherwise. The "
    r"variance of a random vector is its covariance matrix, and the second parameter of $\mathcal{N}(\mu, \sigma^2)$ "
    r"is a variance. Quantiles are upper ones, so $t_\alpha(n)$ is exceeded with probability $\alpha$. A relation "
    r"between random quantities holds almost surely, and $\approx$ means equal to the digits shown.",
    "Beside each heading stands the entry's id, which the command “quod prove” takes to check it again.",
)


class Axiom(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def statement(self) -> Term | None: ...
    @property
    def words(self) -> str: ...


@dataclass(frozen=True)
class Item:
    """A definition, a theorem, a mistake or an axiom."""

    anchor: str
    name: str  # such as "Theorem 2.3"
    title: str
    id: str
    statement: list[Block]
    discussion: list[Block]

    @property
    def kind(self) -> str:
        return self.name.partition(" ")[0].lower()


@dataclass(frozen=True)
class Chapter:
    anchor: str
    number: str
    title: str
    introduction: list[Block]
    items: list[Item]
    mistakes: list[Item]


@dataclass(frozen=True)
class Book:
    preface: list[Block]
    chapters: list[Chapter]


def catalog_book() -> Book:
    """The whole catalog. This proves every entry."""
    from derive.kernel import AXIOMS

    return outline(TOPICS, list(catalog.values()), list(AXIOMS.values()))


def outline(topics: Iterable[Topic], entries: Sequence[Entry], axioms: Sequence[Axiom]) -> Book:
    topics = [topic for topic in topics if any(entry.topic == topic.key for entry in entries)]
    members = [sorted((entry for entry in entries if entry.topic == topic.key), key=_is_mistake) for topic in topics]
    links = {
        entry.id: Link(f"{_kind(entry)} {chapter}.{place}", entry.id)
        for chapter, group in enumerate(members, 1)
        for place, entry in enumerate(group, 1)
    }
    axiom_links = {axiom.name: Link(f"Axiom A.{k}", "axiom." + axiom.name) for k, axiom in enumerate(axioms, 1)}
    editor = _Editor(entries, axiom_links | links, axiom_links)
    chapters = [
        Chapter(
            "topic." + topic.key,
            str(number),
            topic.title,
            flow(topic.introduction),
            [editor.item(entry) for entry in group if not _is_mistake(entry)],
            [editor.item(entry) for entry in group if _is_mistake(entry)],
        )
        for number, (topic, group) in enumerate(zip(topics, members, strict=True), 1)
    ]
    if axioms:
        introduction = flow("These are the facts that the proofs take on trust. Everything else is derived.")
        chapters.append(Chapter("axioms", "A", "The axioms", introduction, list(map(editor.axiom, axioms)), []))
    paragraphs = [_census(entries) + " " + _PREFACE[0], *_PREFACE[1:]]
    return Book([block for paragraph in paragraphs for block in flow(paragraph)], chapters)


def _is_mistake(entry: Entry) -> bool:
    return entry.declared is Verdict.REFUTED


def _kind(entry: Entry) -> str:
    """Only what was proved is called a theorem."""
    return "Mistake" if _is_mistake(entry) else _KINDS.get(entry.verdict, "Claim")


def _census(entries: Sequence[Entry]) -> str:
    counts = Counter(map(_kind, entries))
    nouns = {
        "Definition": "definition{}",
        "Theorem": "theorem{}",
        "Claim": "unproved claim{}",
        "Mistake": "common mistake{}",
    }
    parts = [f"{counts[kind]} {noun.format('s' * (counts[kind] > 1))}" for kind, noun in nouns.items() if counts[kind]]
    return f"The pages that follow hold {listed(parts)}." if parts else ""


def _linked(links: Sequence[Link]) -> list[str | Link]:
    """Such as "Theorems 2.1, 2.4 and 3.2"."""
    kinds = {link.words.partition(" ")[0] for link in links}
    parts: list[str | Link] = []
    if len(kinds) == 1 and links[1:]:
        parts.append(f"{kinds.pop()}s ")
        links = [link._replace(words=link.words.partition(" ")[2]) for link in links]
    for place, link in enumerate(links):
        parts += ["" if not place else " and " if place == len(links) - 1 else ", ", link]
    return parts


class _Editor:
    def __init__(self, entries: Sequence[Entry], links: dict[str, Link], axiom_links: dict[str, Link]) -> None:
        self.entries, self.links, self.axiom_links = entries, links, axiom_links
        self.defined: list[tuple[Term, Link]] = []

    def cite(self, name: str) -> Link:
        return self.links.get(name, Link(name))

    def item(self, entry: Entry) -> Item:
        judgement = entry.judgement

        def source(term: Term) -> Link | None:
            """The definition that gave this label its meaning, if the reader has already passed it."""
            return next((link for defined, link in self.defined if covers(defined, term)), None)

        discussion: list[Block] = []
        if judgement.verdict not in (Verdict.GIVEN, Verdict.REFUTED if _is_mistake(entry) else Verdict.PROVED):
            why = f": {judgement.reason.removesuffix('.')}" if judgement.reason else ""
            heading = Lead("Not refuted." if _is_mistake(entry) else "Not proved.")
            discussion = flow(heading, f" The verdict is “{judgement.verdict}”{why}.")
        discussion += evidence(replace(judgement, reason="") if discussion else judgement, self.cite, source)
        notes: list[str | Link] = [" " + sentence(entry.remark)] if entry.remark else []
        if entry.see:
            notes += [" The right statement is ", self.cite(entry.see), "."]
        if mistakes := [self.cite(other.id) for other in self.entries if other.see == entry.id]:
            notes += [" Compare ", *_linked(mistakes), "."]
        if axioms := [link for name, link in self.axiom_links.items() if name in judgement.axioms]:
            notes += [" The proof rests on ", *_linked(axioms), "."]
        discussion += flow(Lead("Remark."), *notes) if entry.remark else flow(*notes)
        said = statement(judgement, written=entry.written, source=source)
        if judgement.verdict is Verdict.GIVEN and judgement.claim:
            named = [part.args[0] for part in conjuncts(judgement.claim.conclusion) if is_definition(part)]
            # A short abbreviation is quicker to repeat than to look up.
            long = [term for term in labelled(*named, opaque=source) if not is_inline(definition(term))]
            self.defined += [(term, self.links[entry.id]) for term in (*named, *long)]
        return Item(entry.id, self.links[entry.id].words, entry.title, entry.id, said, discussion)

    def axiom(self, axiom: Axiom) -> Item:
        link = self.axiom_links[axiom.name]
        said = flow(sentence(axiom.words))
        if (proposition := axiom.statement) is not None:
            claim = (
                Claim(proposition.args[1], proposition.args[:1]) if proposition.op is Op.IMPLIES else Claim(proposition)
            )
            said += statement(Judgement(Verdict.PROVED, claim), (Lead("In symbols."),) if said else ())
        users = [self.cite(entry.id) for entry in self.entries if axiom.name in entry.judgement.axioms]
        return Item(
            link.target,
            link.words,
            axiom.title,
            axiom.name,
            said,
            flow("Used by ", *_linked(users), ".") if users else [],
        )
