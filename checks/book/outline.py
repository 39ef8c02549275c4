"""What the book says, and in what order, whatever the format."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Protocol

from derive.catalog import TOPICS, Entry, Topic, catalog
from derive.latex.writing import tidied
from derive.latex.writing.blocks import Block, DisplayedLink, Lead, Phrase, flow
from derive.latex.writing.exposition import evidence, sentence, stated_labels, statement
from derive.latex.writing.meanings import covers, is_definition
from derive.latex.writing.notation import listed
from derive.latex.writing.propositions import printed_parts
from derive.latex.writing.reasons import linked
from derive.results import Judgement, Verdict
from derive.terms import Claim, Op, Term, subterms

TITLE = "Formulas of Statistics"
SUBTITLE = "with checked proofs and common mistakes"
# The audited formulas that a course teaches too, each with the entry that it stands before, or "" for the last place.
_TAUGHT = {
    "moments.cov_divisor_n": "moments.cov_from_gram",
    "ols.sums_of_squares": "ols.anova_decomposition",
    "pca.contribution": "pca.correlation_matrix",
    "ts.sample_mean_variance": "",
    "ts.sample_acf": "",
    "sharpe.definition": "sharpe.total_return",
}
_REFERENCE = Topic(
    "reference",
    "Formulas that judge code",
    "The command “quod audit” evaluates these exactly, and compares a function's results with them. Where software "
    "differs by a convention, each variant is listed. A column over the lags $0, \\dots, m$ holds lag $k$ in entry "
    "$k + 1$. We write $[z^k] f(z)$ for the coefficient of $z^k$ in a power series.",
    (),
)
_PREFACE = (
    "This book is printed from Quod's catalog. Each statement is typeset from the formula that was checked, and each "
    "proof shows the main steps of one that Quod's kernel accepted in full. "
    "A theorem holds for every size and every value that its "
    "assumptions allow, wherever both of its sides are defined. The proofs rest on the kernel's rules and on the "
    "axioms that are listed at the end.",
    r"Vectors are columns, and rows and columns count from 1. We write $A^\top$ for a transpose, $I_n$ for the "
    r"identity, $\mathbf{1}_n$ for a column of ones, and $\mathbf{1}\{x > 0\}$ for 1 if $x > 0$ and 0 otherwise. The "
    r"variance of a random vector is its covariance matrix, and the second parameter of $\mathcal{N}(\mu, \sigma^2)$ "
    r"is a variance. "
    r"The lag operator $B$ takes $x_t$ to $x_{t-1}$. "
    r"Quantiles are upper ones, so $t_\alpha(n)$ is exceeded with probability $\alpha$. A relation "
    r"between random quantities holds almost surely, and $\approx$ means equal to the digits shown.",
    "Beside each heading stands the entry's id, which the command “quod prove” takes to check it again. Below "
    "a proof, in small type, are the axioms that it rests on, those of the results that it cites included.",
)


class AxiomListing(Protocol):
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
    footnote: Phrase = ()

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
    faults: list[str]  # for each entry that missed its declared verdict, the id and the reason


def catalog_book() -> Book:
    """The whole catalog. This proves every entry."""
    from derive.catalog import process_oracles, quantities
    from derive.kernel import AXIOMS

    audited = [entry.id for module in (quantities, process_oracles) for entry in module.entries]
    reference = [id for id in audited if id not in _TAUGHT]
    return outline(TOPICS, list(catalog.values()), list(AXIOMS.values()), reference)


def outline(
    topics: Sequence[Topic], entries: Sequence[Entry], axioms: Sequence[AxiomListing], reference: Sequence[str] = ()
) -> Book:
    """The entries whose ids are in `reference` leave their topics for an appendix, in that order."""
    judgements = {entry.id: _judged(entry) for entry in entries}
    by_id = {entry.id: entry for entry in entries}
    groups = {
        topic: _in_reading_order([entry for entry in entries if entry.topic == topic.key and entry.id not in reference])
        for topic in sorted(topics, key=lambda topic: topic.is_technical)
    } | {_REFERENCE: [by_id[id] for id in reference]}
    groups = {topic: group for topic, group in groups.items() if group}
    letters = iter(ascii_uppercase)
    numbers = {
        topic: next(letters) if topic.is_technical or topic is _REFERENCE else str(number)
        for number, topic in enumerate(groups, 1)
    }
    links = {
        entry.id: DisplayedLink(f"{_kind(entry, judgements[entry.id], topic)} {numbers[topic]}.{place}", entry.id)
        for topic, group in groups.items()
        for place, entry in enumerate(group, 1)
    }
    letter = next(letters)
    axiom_links = {
        axiom.name: DisplayedLink(f"Axiom {letter}.{k}", "axiom." + axiom.name) for k, axiom in enumerate(axioms, 1)
    }
    editor = _Editor([by_id[id] for id in links], judgements, links, axiom_links)
    chapters = [editor.chapter(topic, numbers[topic], group) for topic, group in groups.items()]
    if axioms:
        introduction = flow("These are the facts that the proofs take on trust. Everything else is derived.")
        chapters.append(Chapter("axioms", letter, "The axioms", introduction, list(map(editor.axiom, axioms)), []))
    paragraphs = [_census(links.values()) + " " + _PREFACE[0], *_PREFACE[1:]]
    faults = [
        f"{id} is {judgement.verdict}, not {by_id[id].declared}: {judgement.reason}"
        for id, judgement in judgements.items()
        if judgement.verdict is not by_id[id].declared
    ]
    return Book([block for paragraph in paragraphs for block in flow(paragraph)], chapters, faults)


def _judged(entry: Entry) -> Judgement:
    try:
        return tidied(entry.judgement)
    except Exception as error:  # a proof is a script, and a fault in one should not cost the reader the others
        return Judgement(Verdict.UNKNOWN, entry.claim, f"checking it raised {type(error).__name__}: {error}")


def _in_reading_order(entries: list[Entry]) -> list[Entry]:
    """Mistakes come last, and a definition comes before the first statement that uses most of its notation."""
    ordered = sorted(entries, key=_is_mistake)
    used = {entry.id: set(subterms(entry.claim.proposition)) if entry.claim else set() for entry in entries}
    for entry in entries:
        if defined := _defined(entry.claim) if entry.declared is Verdict.GIVEN else []:
            users = (
                other
                for other in ordered
                if other.id == _TAUGHT.get(entry.id) or 2 * len(used[other.id].intersection(defined)) >= len(defined)
            )
            place = ordered.index(next(users))
            ordered.remove(entry)
            ordered.insert(place, entry)
    return ordered


def _defined(claim: Claim | None) -> list[Term]:
    return [part.args[0] for part in printed_parts(claim.conclusion) if is_definition(part)] if claim else []


def _is_mistake(entry: Entry) -> bool:
    return entry.declared is Verdict.REFUTED


def _kind(entry: Entry, judgement: Judgement, topic: Topic) -> str:
    """Only what was proved is called a theorem, a lemma or an example."""
    if _is_mistake(entry):
        return "Mistake"
    if judgement.verdict is not Verdict.PROVED or judgement.claim is None:
        return "Definition" if judgement.verdict is Verdict.GIVEN else "Claim"
    whole = judgement.claim.proposition
    has_figures = any(part.op is Op.NUMBER and abs(part.data) not in (0, 1, 2) for part in subterms(whole))
    is_worked = has_figures and all(symbol.is_random for symbol in whole.free)
    return "Lemma" if topic.is_technical else "Example" if is_worked else "Theorem"


def _census(links: Iterable[DisplayedLink]) -> str:
    counts = Counter(link.words.partition(" ")[0] for link in links)
    nouns = {
        "Definition": "definition",
        "Theorem": "theorem",
        "Lemma": "lemma",
        "Example": "worked example",
        "Claim": "unproved claim",
        "Mistake": "common mistake",
    }
    parts = [f"{counts[kind]} {noun}{'s' * (counts[kind] > 1)}" for kind, noun in nouns.items() if counts[kind]]
    return f"The pages that follow hold {listed(parts)}." if parts else ""


class _Editor:
    """Writes the entries in order, and remembers where each label was given its meaning."""

    def __init__(
        self,
        entries: Collection[Entry],
        judgements: Mapping[str, Judgement],
        links: dict[str, DisplayedLink],
        axiom_links: dict[str, DisplayedLink],
    ) -> None:
        self.entries, self.judgements, self.links, self.axiom_links = entries, judgements, links, axiom_links
        self.defined: dict[str, list[tuple[Term, DisplayedLink]]] = defaultdict(
            list
        )  # by definitions, for the whole book
        self.met: dict[str, list[tuple[Term, DisplayedLink]]] = defaultdict(list)  # by any statement, for one chapter

    def cite(self, name: str) -> DisplayedLink:
        return self.links.get(name) or self.axiom_links.get(name, DisplayedLink(name))

    def source(self, term: Term) -> DisplayedLink | None:
        places = (*self.met[term.data], *self.defined[term.data])
        return next((link for defined, link in places if covers(defined, term)), None)

    def chapter(self, topic: Topic, number: str, entries: list[Entry]) -> Chapter:
        self.met.clear()
        items = [self.item(entry) for entry in entries if not _is_mistake(entry)]
        mistakes = [self.item(entry) for entry in entries if _is_mistake(entry)]
        return Chapter("topic." + topic.key, number, topic.title, flow(topic.introduction), items, mistakes)

    def item(self, entry: Entry) -> Item:
        judgement, link = self.judgements[entry.id], self.links[entry.id]
        discussion: list[Block] = []
        if judgement.verdict not in (Verdict.GIVEN, Verdict.REFUTED if _is_mistake(entry) else Verdict.PROVED):
            why = f": {judgement.reason.removesuffix('.')}" if judgement.reason else ""
            heading = Lead("Not refuted." if _is_mistake(entry) else "Not proved.")
            discussion = flow(heading, f" The verdict is “{judgement.verdict}”{why}.")
        discussion += evidence(replace(judgement, reason="") if discussion else judgement, self.cite, self.source)
        notes: list[str | DisplayedLink] = [" " + sentence(entry.remark)] if entry.remark else []
        if entry.see:
            notes += [" The right statement is ", self.cite(entry.see), "."]
        if mistakes := [self.cite(other.id) for other in self.entries if other.see == entry.id]:
            notes += [" Compare ", *linked(mistakes), "."]
        discussion += flow(Lead("Remark."), *notes) if entry.remark else flow(*notes)
        axioms = [link for name, link in self.axiom_links.items() if name in judgement.axioms]
        said = statement(judgement, written=entry.written, source=self.source)
        if not _is_mistake(entry):
            for term in stated_labels(judgement, self.source).spelled:
                self.met[term.data].append((term, link))
        if judgement.verdict is Verdict.GIVEN:
            for term in _defined(judgement.claim):
                self.defined[term.data].append((term, link))
                self.met[term.data].append((term, link))
        return Item(entry.id, link.words, entry.title, entry.id, said, discussion, tuple(linked(axioms)))

    def axiom(self, axiom: AxiomListing) -> Item:
        link = self.axiom_links[axiom.name]
        said = flow(sentence(axiom.words))
        if (proposition := axiom.statement) is not None:
            claim = (
                Claim(proposition.args[1], proposition.args[:1]) if proposition.op is Op.IMPLIES else Claim(proposition)
            )
            said += statement(tidied(Judgement(Verdict.PROVED, claim)), (Lead("In symbols."),) if said else ())
        users = [self.cite(entry.id) for entry in self.entries if axiom.name in self.judgements[entry.id].axioms]
        numbers = [user._replace(words=user.words.partition(" ")[2]) for user in users]
        footnote = ("Used by ", *linked(numbers)) if users else ()
        return Item(link.target, link.words, axiom.title, axiom.name, said, [], footnote)
