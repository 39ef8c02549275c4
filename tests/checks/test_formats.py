"""What each format's reader finds, and where it says that it stands."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.documents import source
from checks.documents.formats import read
from checks.documents.source import Boundary, Directive, Macro, Problem, UnreadableError


def maths(document):
    return [math for block in document.blocks for math in source.formulas(block)]


def formulas(text, suffix=".md"):
    return [" ".join(math.latex.text.split()) for math in maths(read(text, suffix))]


def of_kind(kind, text, suffix=".md"):
    return [block for block in read(text, suffix).blocks if isinstance(block, kind)]


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]})


@pytest.mark.parametrize(
    "text",
    [
        "So $a = b$.",
        "So $ a = b $ holds.",
        "So $`a = b`$.",
        "So {math}`a = b`.",
        r"So \(a = b\).",
        r"So \\(a = b\\).",
        "$$a = b$$",
        "$$\na\n=\nb\n$$",
        "$$\na =\n\nb\n$$",
        "$$\na = b % by symmetry\n$$ {#eq-one}",
        "\\[\na = b\n\\]",
        "```math\na = b\n```",
        "```{math}\n:label: one\na = b\n```",
        ":::{math}\n:label: one\na = b\n:::",
        "````{note}\n```python\n$c = d$\n```\nSo $a = b$.\n````",
        "> So\n> $$\n> a =\n> b\n> $$",
        "> ```math\n> a = b\n> ```",
        "1. First\n\n    $$a = b$$",
        "!!! note\n\n    So $a = b$.",
        "<div>\n$$a = b$$\n</div>",
        "| x | y |\n| - | - |\n| $a = b$ | 2 |",
        "It costs $5, or $10 with tax, so $a = b$.",
        "Between $5-$10 and \\$3, $a = b$ as in \\[1\\].",
        "Set $HOME first. Then $a = b$.",
        "`$c = d$` and ``x ` $e = f$`` and $a = b$",
        "```{r}\nfit$coef = d$x\n```\n$a = b$",
        "~~~\n$$c = d$$\n~~~\n$a = b$",
        "<!--\n$$c = d$$\n\n-->\n$a = b$ <code>$e = f$</code> ~~$g = h$~~",
        "---\nprice: $c = d$\n---\n$a = b$",
        "# One\n~~~\n$a = b$\n\n---\n# Two\n~~~\n",
        "So\u00a0$a\u00a0＝\u200b b$，",
    ],
)
def test_markdown_gives_its_formula_and_nothing_else(text):
    assert formulas(text) == ["a = b"]
    assert not of_kind(Problem, text)


def test_rows_that_look_like_markdown_stay_in_their_formula():
    text = "Then\n\\begin{align}\na &= b_1\n+ c_1 * d\n- e * f \\\\\n&> g\n\\end{align}"
    assert formulas(text) == [r"\begin{align} a &= b_1 + c_1 * d - e * f \\ &> g \end{align}"]


@pytest.mark.parametrize("suffix", [".md", ".tex", ".txt"])
@pytest.mark.parametrize(
    "broken",
    [
        "Let $x = 1 be given, and then ",
        "Let $x = 1 be given.\n\n",
        "$$ x = 1\n\nThen\n\n",
        "$$ x = 1\n\n",
        "$$\nx = 1\nand so we have\n",
        "\\[ x = 1\n\n",
        "\\begin{align} x &= 1\n\n",
    ],
)
def test_an_unclosed_delimiter_loses_only_itself(broken, suffix):
    text = broken + "$$a = b$$\n\nSo $c = d$ and\n\\begin{align}e = f\\end{align}\n\\[g = h\\]"
    assert formulas(text, suffix)[-4:] == ["a = b", "c = d", r"\begin{align}e = f\end{align}", "g = h"]
    [problem] = of_kind(Problem, text, suffix)
    assert problem.span.place.line == 1
    assert "never closed" in problem.reason


def test_a_lost_dollar_does_not_take_the_next_one():
    assert formulas("Let $x = 1 be given, and $y = 2$ too.") == ["y = 2"]
    assert formulas(r"Either $x = \pi or $y = 2$, for an $n \times n $matrix $A$.") == ["y = 2", r"n \times n", "A"]


def test_prose_is_plain_and_knows_its_neighbours():
    heading, before, display, after, _, _, item, _, _ = read(
        "## The *mean*\n\nLet **$A$** be [symmetric](notes.html)\nand `code` real:\n$$a = b$$\nwhere\n\n- so $c$"
    ).blocks
    assert (heading.level, heading.title.text) == (2, "The mean")
    assert before.text == "Let $A$ be symmetric and \ufffc real:"
    assert (before.continues, display.display, display.continues, after.continues) == (False, True, True, True)
    assert (item.text, item.item, item.continues) == ("so $c$", True, False)
    words = before.parts[2]
    assert words.span(words.text.index("symmetric")).place.column == 17


def test_double_dollars_within_a_sentence_are_inline():
    [prose] = read("Let $$A$$ be symmetric.").blocks
    assert prose.text == "Let $A$ be symmetric."


@pytest.mark.parametrize(
    ("text", "suffix", "expected"),
    [
        ("x\r\n\r\n> $$\r\n> a\r\n>  b = c\r\n> $$", ".md", (None, 5, 6)),
        ("% note\n\\[ a % = \n  = b \\]", ".tex", (None, 3, 3)),
        ("标题\n- 记\\mu=0", ".txt", (None, 2, 7)),
        (notebook(("code", "a = 1"), ("markdown", "One\n\nso $a = b$")), ".ipynb", (2, 3, 7)),
    ],
)
def test_a_sign_is_placed_exactly(text, suffix, expected):
    [math] = maths(read(text, suffix))
    place = math.latex.place(math.latex.text.index("="))
    assert (place.cell, place.line, place.column) == expected


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("::: {#thm-one}\n$a = b$\n:::", ".qmd"),
        ("```{prf:theorem}\n:label: one\n$a = b$\n```", ".md"),
        ("\\begin{thm}[Name]\n$a = b$\n\\end{thm}", ".tex"),
    ],
)
def test_a_theorem_has_a_start_and_an_end(text, suffix):
    start, prose, end = read(text, suffix).blocks
    assert isinstance(start, Boundary)
    assert (start.name, start.opens, prose.text, end.opens) == ("theorem", True, "$a = b$", False)


@pytest.mark.parametrize("suffix", [".md", ".tex", ".txt"])
def test_macros_come_whole_and_before_their_use(suffix):
    definitions = [
        r"\newcommand{\n}[1][x]{\|{#1}\|}",
        r"\def\f#1{f(#1)}",
        r"\DeclareMathOperator*{\tr}{tr}",
        r"\let\e=\eta",
    ]
    text = "\n".join(definitions[:2]) + "\n$$" + " ".join(definitions[2:]) + "$$\n$$a = b$$"
    *macros, math = read(text, suffix).blocks
    assert [macro.latex.text for macro in macros if isinstance(macro, Macro)] == definitions
    assert math.latex.text.strip() == "a = b"


@pytest.mark.parametrize(
    "text",
    [
        "% $c = d$\n50\\% of ``it'' is $a = b$ % $e = f$",
        "\\begin{verbatim}\n$c = d$\n\\end{verbatim}\\verb|$e = f$| $a = b$",
        "\\iffalse\n$c = d$\n\\fi\n\\begin{comment}$e = f$\\end{comment}$a = b$",
        "\\begin{document}\\url{a%b} $a = b$\n\\end{document}\n$c = d$",
        "line\\\\[2pt] \\textcolor{red}{$a = b$}",
        "<<fit>>=\nd$x = e$y\n@\n$a = b$",
        "{" * 5000 + "}" * 5000 + "$a = b$",
        "} \\end{itemize} \\emph{ $a = b$",
    ],
    ids=range(8),
)
def test_latex_gives_its_formula_and_nothing_else(text):
    assert formulas(text, ".tex") == ["a = b"]


def test_latex_prose_is_plain():
    heading, prose, _, note, _ = read(
        "\\section*{Means}\\label{s}\nLet~$A$\\footnote{See $B$.} be\n% a remark\n\\emph{symmetric} \\cite[p. 2]{k}.",
        ".tex",
    ).blocks
    assert (heading.title.text, prose.text, note.text) == ("Means", "Let $A$ be symmetric \ufffc.", "See $B$.")


def test_latex_shorthands_for_environments_are_followed():
    text = "\\newcommand{\\be}{\\begin{equation}}\\def\\ee{\\end{equation}}\n\\be \\beta = b \\ee"
    assert formulas(text, ".tex") == [r"\begin{equation} \beta = b \end{equation}"]


def test_words_in_a_formula_may_hold_formulas():
    assert formulas(r"$a = b \text{ if $c > 0$}$", ".tex") == [r"a = b \text{ if $c > 0$}"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (r"Let A be an n \times n matrix.", r"Let $A$ be an $n \times n$ matrix."),
        (r"So \bar x = \frac{s}{n}, where n is a count.", r"So $\bar x = \frac{s}{n}$, where $n$ is a count."),
        (r"The line y = ax + b (with a > 0) rises.", r"The line $y = ax + b$ (with $a > 0$) rises."),
        (
            r"Then Var(X + Y) = Var(X) + Var(Y). A proof follows.",
            r"Then $Var(X + Y) = Var(X) + Var(Y)$. A proof follows.",
        ),
        (r"Hence x = 1 \text{ for all of them} here.", r"Hence $x = 1 \text{ for all of them}$ here."),
        (r"Here total + b = c holds.", r"Here total + b = c holds."),
        (r"See my_notes.txt and data_set.", r"See my_notes.txt and data_set."),
        (r"设\mu=\mathrm E(z)，\mu是p维向量", r"设$\mu=\mathrm E(z)$,$\mu$是$p$维向量"),
        (r"样本z_1，\cdots，z_m独立", r"样本$z_1,\cdots,z_m$独立"),
        (r"对于MA(1)，\rho_2=0", r"对于MA(1),$\rho_2=0$"),
        (r"已有 $a = b$ 和c=d", r"已有 $a = b$ 和$c=d$"),
    ],
)
def test_plain_text_needs_no_delimiters(line, expected):
    [prose] = read(line, ".txt").blocks
    assert prose.text == expected


def test_plain_text_joins_the_rows_of_one_formula():
    text = "1.2 Steps\nf = \\begin{cases}\n1 & x > 0\n\\\\\n0 & x \\le 0\n\\end{cases}\n\n"
    text += "a = b\n\\\\\n\\Downarrow\n\\\\\nc = d\n= e\ng = h"
    heading, *displays = read(text, ".txt").blocks
    assert heading.title.text == "Steps"
    assert [(math.display, math.latex.place().line, math.latex.span().last.line) for math in displays] == [
        (True, 2, 6),
        (True, 8, 13),
        (True, 14, 14),
    ]


def test_a_notebook_gives_only_what_it_typesets():
    text = notebook(("markdown", "$a = b$"), ("code", "# $c = d$"), ("code", "%%latex\n$e = f$"), ("raw", "$g = h$"))
    assert formulas(text, ".ipynb") == ["a = b", "e = f"]


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"cells": 3}', '{"cells": [3]}', '{"cells": [{"source": [1]}]}', "[" * 10**5], ids=range(6)
)
def test_a_broken_notebook_is_refused(text):
    with pytest.raises(UnreadableError, match=r"notebook|cell 1"):
        read(text, ".ipynb")


@pytest.mark.parametrize(
    ("text", "suffix"),
    [("<!-- quod: assume $A$ is symmetric -->", ".md"), ("x % Quod: assume $A$ is symmetric", ".tex")],
)
def test_a_comment_adds_an_assumption(text, suffix):
    [directive] = of_kind(Directive, text, suffix)
    assert (directive.action, directive.sentence.text) == ("assume", "$A$ is symmetric")


def test_a_misspelt_directive_is_reported():
    [problem] = of_kind(Problem, "<!-- quod: ignroe -->")
    assert "assume" in problem.reason


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("$a = 1$\n\n<!-- quod: ignore -->\n$$b = 2$$\n$$c = 3$$", ".md"),
        ("$a = 1$\n\n<!-- quod: ignore -->\nFor $x$ we guess\n$$b = 2$$\n\n$c = 3$", ".md"),
        ("$a = 1$\n$b = 2$ <!-- quod: ignore, a guess -->\n$c = 3$", ".md"),
        ("$a = 1$\n\n$$\nb = 2\n$$ <!-- quod: ignore -->\n\n$c = 3$", ".md"),
        ("$a = 1$\n\n<!-- quod: off -->\n\n$b = 2$\n\n<!-- quod: on -->\n\n$c = 3$", ".md"),
        ("$a = 1$\n<!-- quod: ignore -->\n$b = 2$\n\n$c = 3$", ".md"),
        ("$a = 1$\n% quod: off\n$b = 2$\n% quod: on\n$c = 3$", ".tex"),
        ("\\begin{align}\na = 1 \\\\\nb = 2 \\\\ % quod: ignore\nc = 3\n\\end{align}", ".tex"),
        ("\\begin{align}\na = 1 \\\\\n% quod: ignore\nb = 2 \\\\\nc = 3\n\\end{align}", ".tex"),
    ],
)
def test_a_comment_silences_just_its_step(text, suffix):
    document = read(text, suffix)
    steps = {
        name: document.silences(math.latex.span(math.latex.text.index(f"{name} =") + 2))
        for math in maths(document)
        for name in "abc"
        if f"{name} =" in math.latex.text
    }
    assert steps == {"a": False, "b": True, "c": False}


_PIECES = [
    *"$${}[]()\\`~%#>-*_=&|,.:;a1 \t\n\n\r\0\ue000\ue001\u200b设，。",
    *[
        "$$",
        "\n\n",
        "```",
        "```math\n",
        "```{note}\n",
        "~~~\n",
        "\n---\n",
        ":::{math}\n",
        "\n:::\n",
        "    ",
        "<!--",
        "-->",
    ],
    *["\\[", "\\]", "\\(", "\\)", "\\\\", "\\begin{align}", "\\end{align}", "\\begin{cases}", "\\end{cases}", "\\item"],
    *[
        "\\begin{proof}",
        "\\end{proof}",
        "\\section",
        "\\footnote",
        "\\input",
        "\\verb",
        "\\def\\a",
        "\\newcommand",
        "\\cite",
    ],
    *[
        "quod: ignore",
        "quod: off",
        "quod: assume ",
        "&#xE000;",
        "&#xE001;",
        "<code>",
        "x = y",
        " and ",
        "1.2 ",
        "\\alpha",
    ],
    *["\n- ", "\n> ", "\n!!! a\n    ", "[^1]", "\n[^1]: ", "^[", "![", "](a)", "<li>", "</div>", "<div>", "\n:   "],
    *[
        "\n|-|-|\n",
        "\n-- --\n",
        "\n::: proof\n",
        "\\begin{tabular}",
        "\\frametitle",
    ],
]


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=30).map("".join))
def test_any_text_is_read_and_every_letter_is_where_it_is_said_to_be(text):
    for suffix in (".md", ".tex", ".txt"):
        document, opened = read(text, suffix), []
        for boundary in (block for block in document.blocks if isinstance(block, Boundary)):
            if boundary.opens:
                opened.append(boundary.name)
            else:
                assert opened.pop() == boundary.name
        assert not opened
        for math in maths(document):
            for offset, character in enumerate(math.latex.text):
                if character.isalnum():
                    place = math.latex.place(offset)
                    assert math.latex.source.line(place.line)[place.column - 1] == character
