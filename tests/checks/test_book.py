import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from checks.book import as_html, as_latex, catalog_book
from derive.catalog import Entries, catalog
from derive.latex.writing import derivation, derivation_html
from derive.results import Judgement, Verdict
from derive.terms import Claim, eq, named, scalar
from tests.checks.sample_book import NORMAL_EQUATIONS, WRONG_ORDER, entry, hostile_entry, sample_book, unwieldy_entry

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def complaints(latex, folder):
    """pdflatex's errors, and the lines that it found too wide."""
    (folder / "book.tex").write_text(latex, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "-draftmode", "book.tex"]
    subprocess.run(command, cwd=folder, capture_output=True, timeout=300, check=False)
    return re.findall(r"^(?:!|Overfull).*", (folder / "book.log").read_text(encoding="latin-1"), re.MULTILINE)


def paper(body):
    return rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}\end{{document}}"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


def check_page(page):
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert len(set(page.values("id"))) == len(page.values("id"))
    assert set(page.values("href")) <= {"#" + name for name in page.values("id")}


@needs_pdflatex
def test_long_and_odd_entries_stay_inside_the_margins(tmp_path):
    assert complaints(as_latex(sample_book(hostile_entry(), *map(unwieldy_entry, range(5)))), tmp_path) == []


@needs_pdflatex
def test_a_derivation_pastes_into_a_paper(tmp_path):
    judgements = [NORMAL_EQUATIONS, WRONG_ORDER, unwieldy_entry(7).judgement]
    assert complaints(paper("".join(map(derivation, judgements))), tmp_path) == []


@needs_pdflatex
def test_a_line_in_the_margin_is_noticed(tmp_path):
    assert complaints(paper(r"\begin{align*}" + "x + " * 60 + r"\end{align*}"), tmp_path)


def test_a_derivation_states_assumes_and_gives_reasons():
    latex = derivation(NORMAL_EQUATIONS, "Normal equations")
    assert r"\textbf{Theorem (Normal equations).} Let $X$ be an $n \times p$ matrix" in latex
    assert "Suppose that $X$ has full column rank. Then" in latex
    assert r"where $\hat{\beta} = (X^\top X)^{-1} X^\top y$." in latex
    assert r"&= \mathbf{0}. \tag*{\footnotesize cancelling the inverse" in latex


def test_a_refuted_claim_shows_both_sides():
    latex = derivation(WRONG_ORDER)
    assert r"\textbf{False claim.}" in latex
    assert r"A^\top B^\top = \begin{pmatrix} 0 & 0 \\ 1 & 0 \end{pmatrix}" in latex
    assert "math" in Page(derivation_html(WRONG_ORDER)).tags


def test_only_what_was_proved_is_called_a_theorem():
    book = sample_book()
    assert [item.name for item in book.chapters[0].items] == [
        "Definition 1.1",
        "Theorem 1.2",
        "Theorem 1.3",
        "Claim 1.4",
    ]
    assert "Not proved. The verdict is “tested”: it held on 40 instances." in re.sub(
        " +", " ", Page(as_html(book)).text
    )


def test_the_page_stands_alone_and_its_links_lead_somewhere():
    page = Page(as_html(sample_book(hostile_entry())))
    check_page(page)
    assert "<script>alert(1)</script>" in page.text
    assert "The right statement is Theorem 1.2." in page.text
    assert "Used by 1.3" in page.text


def test_a_definition_comes_before_its_first_use_and_is_cited_there():
    x = scalar("x")
    long = named("u", sum((x**power for power in range(2, 16)), x))
    uses = entry("ar.uses", "It is real", Judgement(Verdict.PROVED, Claim(long**2 >= 0)))
    defines = entry("ar.defines", "A polynomial", Judgement(Verdict.GIVEN, Claim(eq(long, long.args[0]))))
    book = sample_book(uses, defines)
    assert [item.id for item in book.chapters[1].items[-2:]] == ["ar.defines", "ar.uses"]
    assert "is as in Definition 2.4" in Page(as_html(book)).text


def test_reference_formulas_leave_their_chapter_for_an_appendix():
    chapters = sample_book(reference=["ols.fit"]).chapters
    assert [chapter.number for chapter in chapters] == ["1", "2", "A", "B"]
    assert [item.name for item in chapters[2].items] == ["Definition A.1"]
    assert "ols.fit" not in [item.id for item in chapters[0].items]


def test_an_entry_that_raises_is_named_and_the_rest_is_printed():
    broken = Entries().theorem("ar.broken", "A faulty script", eq(scalar("x"), scalar("x")))(lambda proof: 1 / 0)
    book = sample_book(broken)
    assert "ar.broken is unknown, not proved: checking it raised ZeroDivisionError: division by zero" in book.faults
    assert [item.name for item in book.chapters[1].items[-2:]] == ["Theorem 2.3", "Claim 2.4"]


@pytest.mark.xdist_group("catalog")
def test_the_whole_catalog(tmp_path):
    book = catalog_book()
    assert book.faults == []
    page = Page(as_html(book))
    check_page(page)
    assert set(catalog) <= set(page.values("id"))
    assert "\\" not in page.text, "some mathematics is shown as its source"
    if shutil.which("pdflatex"):
        assert complaints(as_latex(book), tmp_path) == []
