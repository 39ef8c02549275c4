"""Each dialect gives up its formulas, its structure and its labels."""

import json

import pytest

from checks.documents.formats import load, read
from checks.documents.source import Boundary, Heading, Macro, MathBlock, Problem, Prose, Reference, formulas


def written(text, suffix):
    document = read(text, suffix)
    assert not [block for block in document.blocks if isinstance(block, Problem)]
    return [" ".join(math.latex.text.split()) for block in document.blocks for math in formulas(block)]


def outline(text, suffix=".md"):
    def brief(block):
        match block:
            case Boundary(name, True, _, title):
                return f"<{name}{': ' + title.text if title else ''}>"
            case Boundary():
                return "</>"
            case MathBlock(latex):
                return f"$${latex.text.strip()}$$"
            case Heading(_, title):
                return f"# {title.text}"
            case Macro():
                return "macro"
            case Prose():
                return block.text.replace("\ufffc", "?")

    return " ".join(map(brief, read(text, suffix).blocks))


PANDOC = [
    "(iv) One.\n\n     So $a = b$.",
    "#. One.\n\n    $$a = b$$",
    "(@good) One.\n\n    So $a = b$.",
    "B)  One.\n\n    i.  Two.\n\n        So $a = b$.",
    "Term\n  ~ One.\n\n    So $a = b$.",
    "Word.[^n]\n\n[^n]: One.\n\n    So $a = b$.",
    "[^never]: $a = b$",
    "One\nA. Two.\n\n    $$a = b$$",
    "```{r}\n#| fig-subcap:\n#|   - $a = b$\n```",
    "Word.^[So $a = b$.]",
    "![So $a = b$](f.png){#fig-one width=50%}",
    '![](f.png "So $a = b$")',
    "[Step 1]: $a = b$",
    '[one]: f.html "So $a = b$"',
    "| x |\n|---|\n| 1 |\n\n: So $a = b$ {#tbl-one}",
    "| x |\n|---|\n| 1 | $a = b$ |",
    "      Rule  Form\n    ------  -------\n       one  $a = b$",
    "+-----+---------+\n| one | $a = b$ |\n+=====+=========+",
    "| A line\n|     $a = b$",
    "::: columns\n\n    ::: column\n    $$a = b$$\n    :::\n\n:::",
    '::: {.callout-tip title="Why $a = b$"}\nWords.\n:::',
    '```{r}\n#| fig-cap: "So $a = b$"\nd$x = e$y\n```',
    "```{r one, fig.cap='So $a = b$', echo=FALSE}\nd$x = e$y\n```",
    "```{block2, type='rmdnote'}\n$a = b$\n```",
    "```{asis}\n$a = b$\n```",
    "```{=latex}\n\\[a = b\\]\n```",
    "So `\\(a = b\\)`{=latex}.",
    "\\begin{itemize}\n\n    \\item $a = b$\n\\end{itemize}",
    "(ref:cap) So $a = b$.",
    "---\nabstract: |\n  We show\n  $a = b$.\nformat: html\n---\n",
    "```{cpp11}\n$c = d$\n```\n$a = b$",
]
MARKDOWN = [
    "```{figure} f.png\n:name: one\n\nSo $a = b$.\n```",
    "```{list-table}\n* - One\n  - $a = b$\n```",
    "```{grid-item-card}\n---\nclass: wide\n---\n$a = b$\n```",
    "```{note} So $a = b$.\n```",
    "```{prf:criterion}\n$a = b$\n```",
    "```{code-cell} ipython3\n$c = d$\n```\n$a = b$",
    ":::{code-block}\n$c = d$\n:::\n$a = b$",
    "```{eval-rst}\n.. math::\n   :label: one\n\n   a = b\n```",
    "::::{tab-set}\n:::{tab-item} One\n```{math}\na = b\n```\n:::\n::::",
    "%$c = d$\n\n(target)=\n$a = b$",
    "[//]: # ($c = d$)\n\n$a = b$",
    '??? note "Why"\n    - one\n\n\n    ```py\n    $c = d$\n    ```\n\n    $$a = b$$',
    '=== "Tab"\n\n    !!! tip\n\n        $a = b$',
    "!!! note\n    One.\n\n\t* $a = b$",
    "/// details | Why\n$a = b$\n///",
    "```{raw} latex\n\\[a = b\\]\n```",
    "<d-math block>a = b</d-math>",
    "See https://example.org,$a = b$",
    "%%\n$c = d$\n%%\n$a = b$",
    "> [!NOTE]\n> $a = b$",
    "<details>\n\n    $$a = b$$\n\n</details>",
    '<script type="math/tex; mode=display">% <![CDATA[\na = b %]]></script>',
    "{% math %}\na = b\n{% endmath %}",
    "So {% m %}a = b{% em %}.",
    "{% raw %}\n$$a = b$$\n{% endraw %}",
    "{% sidenote 'one' 'So $$a = b$$.' %}",
    "{% highlight tex %}$c = d${% endhighlight %}{::comment}$e = f${:/}$a = b$",
    "{{< math >}}\n$$a = b$$\n{{< /math >}}",
    "{{< katex display >}}a = b{{< /katex >}}",
    "- ```math\n  a = b\n  ```",
    "# Why $a = b$",
]
LATEX = [
    r"\begin{figure}[h]\caption[Short]{So $a = b$}\end{figure}",
    r"\begin{theorem}[$a = b$]\end{theorem}",
    r"\begin{mybox}[$a = b$]\end{mybox}",
    r"\begin{description}\item[$a = b$] One\end{description}",
    r"\begin{frame}[t]{So $a = b$}\end{frame}",
    r"\begin{alertblock}<2->{So $a = b$}\end{alertblock}",
    r"\begin{algorithmic}[1]\State $a = b$\end{algorithmic}",
    r"\begin{tabular}{ll}\multicolumn{2}{c}{$a = b$}\end{tabular}",
    r"\ensuremath{a = b}",
    r"\author{Name\thanks{$a = b$}}",
    r"\cite[where $a = b$]{key}",
    r"\NewDocumentCommand{\eq}{O{x} m}{\[#2\]}\eq{a = b}",
    r"\let\be\displaymath \let\ee\enddisplaymath \be a = b \ee",
    r"\iffalse \ifx\a\b \fi $c = d$ \fi $a = b$",
    r"\newcommand{\eq}[1]{\[#1\]}\eq{a = b}",
    r"\def\beq#1\eeq{$$#1$$}\beq a = b \eeq",
    r"\newcommand{\open}{\[}\newcommand{\shut}{\]}\open a = b \shut",
    r"\newenvironment{wide}{\small\[}{\]}\begin{wide}a = b\end{wide}",
    r"\NewEnviron{wide}{\[\BODY\]}\begin{wide}a = b\end{wide}",
    r"\newcommand{\hide}[1]{}\hide{$c = d$}$a = b$",
    r"\[a \pause \uncover<2->{= b}\]",
    r"$$a = b \eqno(3)$$",
    r"\title{Why $a = b$}\begin{document}",
]


@pytest.mark.parametrize(
    ("text", "suffix"),
    [*((text, ".qmd") for text in PANDOC), *((text, ".md") for text in MARKDOWN), *((text, ".tex") for text in LATEX)],
)
def test_the_formula_is_found_and_nothing_else(text, suffix):
    assert written(text, suffix) == ["a = b"]


@pytest.mark.parametrize(
    ("text", "suffix", "expected"),
    [
        (r"\begin{empheq}[box=\fbox]{align*}a&=b\end{empheq}", ".tex", [r"\begin{aligned}a&=b\end{aligned}"]),
        (r"\begin{IEEEeqnarray*}{rCl}a&=&b\end{IEEEeqnarray*}", ".tex", [r"\begin{aligned}a&=&b\end{aligned}"]),
        (r"\begin{numcases}{f=}1&if $x$\end{numcases}", ".tex", [r"f=\begin{cases}1&\text{if $x$}\end{cases}"]),
        (r"\begin{empheq}[left={f=\empheqlbrace}]{align}1&x\end{empheq}", ".tex", [r"f=\begin{cases}1&x\end{cases}"]),
        (r"\[\begin{multlined}[t][9cm]a\end{multlined}\]", ".tex", [r"\begin{multlined} a\end{multlined}"]),
        (r"\newcommand{\x}{\mbox{\boldmath$x$}}$\x = b$", ".tex", [r"\x = b"]),
        ("```{math} a = b\n```\n```{math}\nc = d\n\ne = f\n```", ".md", ["a = b", "c = d", "e = f"]),
        (r"$x\_1 &lt; y^\*$ and \\(\\{z\\}\\)", ".md", ["x_1 < y^*", r"\{z\}"]),
        ("$x = `r mean(d$x)`$ and $`r 2` = y$", ".Rmd", ["x = \ufffc", "\ufffc = y"]),
        ('```{r}\n#| fig-cap: "$\\\\mu = 0$"\n```', ".qmd", [r"\mu = 0"]),
        ("    $a = b$", ".mdx", ["a = b"]),
    ],
)
def test_a_formula_comes_as_its_renderer_gets_it(text, suffix, expected):
    assert written(text, suffix) == expected


@pytest.mark.parametrize(
    ("text", "suffix", "expected"),
    [
        ("- a\n  - b\n- c\n\nd", ".md", "<list> <item> a <list> <item> b </> </> </> <item> c </> </> d"),
        ("- a\n  - b\n- c\n\nd", ".txt", "<list> <item> $a$ <list> <item> $b$ </> </> </> <item> $c$ </> </> $$d$$"),
        ("Cases:\n(a) one\n(b) two", ".md", "Cases: <list> <item> one </> <item> two </> </>"),
        ("by rule\n(a) it holds", ".md", "by rule (a) it holds"),
        ("a | b\n--|--\nc | d", ".md", "<table> <row> a b </> <row> c d </> </>"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", ".md", "<table> <row> a b </> <row> c </> </>"),
        ("a[^1] b\n\nc\n\n[^1]: d", ".md", "a b <footnote> d </> c"),
        ("a `x` [@key] ![b](f.png)", ".md", "a ? ? ? <caption> b </>"),
        ("> a\n> ```\n> x\n> ```\n> b", ".md", "<quote> a b </>"),
        ("::: {#thm-x}\n## Bayes\n- a\n:::\nb", ".qmd", "<theorem: Bayes> <list> <item> a </> </> </> b"),
        ("- a\n::: proof\nb\n\nc\n:::", ".qmd", "<list> <item> a </> </> <proof> b c </>"),
        ('```{lemma, one, name="Gibbs"}\na\n```', ".Rmd", "<lemma: Gibbs> a </>"),
        ("```{admonition} Example 2\na\n```", ".md", "<example: Example 2> a </>"),
        ('!!! example "Coins"\n    a\n\nb', ".md", "<example: Coins> a </> b"),
        ("> [!theorem]\n> a", ".md", "<theorem> a </>"),
        ("<details><summary>Proof</summary>\n\na\n\n</details>", ".md", "<proof> Proof a </>"),
        (r"\newtheorem{bsp}[thm]{Example}\begin{bsp}[Coins]a\end{bsp}", ".tex", "<example: Coins> a </>"),
        (r"\begin{steps}\item a \item[(b)] b\end{steps}", ".tex", "<list> <item> a </> <item> b </> </>"),
        (r"\begin{parts}\part[5] a \part b\end{parts}\part{C}", ".tex", "<list> <item> a </> <item> b </> </> # C"),
        (r"{\global\long\def\f{1}}", ".tex", "<group> macro </> macro"),
        (r"\begin{tabular}{l|l}a & b\\\hline c\\\end{tabular}", ".tex", "<table> <row> a b </> <row> c </> </>"),
        (r"\begin{frame}\frametitle{T}a\end{frame}\frame{b}", ".tex", "<frame: T> a </> <frame> b </>"),
        (r"\begin{quote}\begin{proof}a\end{quote}b\end{proof}", ".tex", "<quote> <proof> a </> </> b"),
        (r"\def\psd{positive\xspace}is \psd{} \mystery\ It\^o", ".tex", "macro is positive ? Itô"),
        (r"{\def\f{1} $\f$} $\f$", ".tex", r"<group> macro $\f$ </> $\f$"),
        (r"\begingroup\gdef\f{1}\endgroup", ".tex", "<group> macro </> macro"),
        (r"\begin{proof}\def\f{1}\end{proof}", ".tex", "<proof> <group> macro </> </>"),
        (r"\AtBeginDocument{\def\f{1}}", ".tex", "macro"),
        (r"$\f$ \def\f{1} $\f$", ".tex", r"$\f$ macro $\f$"),
        (r"\[\def\f{1} \f\]", ".tex", r"<group> macro $$\f$$ </>"),
        (r"$$\def\f{1} \f$$", ".md", r"macro $$\f$$"),
        ("---\nmath:\n  '\\f': '\\mu'\n---\n", ".md", "macro"),
    ],
)
def test_the_structure_is_kept(text, suffix, expected):
    assert outline(text, suffix) == expected


@pytest.mark.parametrize(
    ("text", "suffix", "name"),
    [
        (r"\begin{equation}a = b \label{eq:x}\end{equation} By \eqref{eq:x}", ".tex", "eq:x"),
        (r"\[a = b \label{x}\] By $\eqref{x}$", ".tex", "x"),
        ("$$a = b$$ {#eq-x}\n\nBy @eq-x.", ".qmd", "eq-x"),
        ("\\begin{equation}a = b (\\#eq:x)\\end{equation} By \\@ref(eq:x)", ".Rmd", "eq:x"),
        ("```{math}\n:label: x\na = b\n```\nBy {eq}`x`", ".md", "x"),
        ("$$a = b$$ (x)\n\nBy [](#x)", ".md", "x"),
        ("$$a = b$$\n:eqlabel:`x`\n\nBy :eqref:`x`", ".md", "x"),
    ],
)
def test_a_reference_names_its_label(text, suffix, name):
    math, prose = read(text, suffix).blocks
    assert [label.name for label in math.labels] == [name]
    assert "#" not in math.latex.text
    assert [part.label for part in prose.parts if isinstance(part, Reference)] == [name]


@pytest.mark.parametrize(
    ("text", "suffix", "cause"),
    [
        ("Code:\n\n    $$a = b$$", ".md", "indented"),
        ("```python\nx = 1\n\nSo $a = b$.", ".md", "never closed"),
        ("<math><mi>a</mi></math>", ".md", "MathML"),
        (r"\begin{mathpar} a^2 = \frac{b}{c} \end{mathpar}", ".tex", "looks like a formula"),
    ],
)
def test_a_formula_that_is_passed_over_is_reported(text, suffix, cause):
    blocks = read(text, suffix).blocks
    [problem] = [block for block in blocks if isinstance(block, Problem)]
    assert cause in problem.reason
    assert not any(map(formulas, blocks))


def test_a_label_knows_its_row():
    [math] = read(r"\begin{align}a &= b \tag{1} \\ c &= d \label{two}\end{align}", ".tex").blocks
    assert [(label.name, math.latex.text[: label.offset].count("=")) for label in math.labels] == [("1", 1), ("two", 2)]


def test_a_raw_cell_of_latex_is_read():
    cell = {"cell_type": "raw", "metadata": {"raw_mimetype": "text/latex"}, "source": "$a = b$"}
    assert written(json.dumps({"cells": [cell]}), ".ipynb") == ["a = b"]


@pytest.mark.parametrize("command", ["{{< include part.md >}}", "```{include} part.md\n```"])
def test_markdown_includes_a_file(tmp_path, command):
    (tmp_path / "part.md").write_text("$$a = b$$")
    (tmp_path / "main.md").write_text(command)
    [math] = load(tmp_path / "main.md").blocks
    assert math.latex.place().file.endswith("part.md")


def test_a_shorthand_that_multiplies_is_refused(monkeypatch):
    monkeypatch.setattr("checks.documents.formats.shorthands.MAX_GROWTH", 2000)
    with pytest.raises(ValueError, match="expands without end"):
        read(r"\def\a{\item\a\a\a\a}\a", ".tex")
