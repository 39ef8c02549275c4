"""The book for pdflatex, using only what Debian's texlive-latex-recommended brings."""

from __future__ import annotations

import re
import unicodedata

from checks.book.outline import SUBTITLE, TITLE, Book, Chapter, Item
from derive.latex.writing import prose_to_latex
from derive.latex.writing.render import LOOSE_LINES, anchor, blocks_to_latex, phrase_to_latex
from derive.latex.writing.tokens import escape

_ROOM = 38.5  # ems: the line holds 41.5, and displays are indented by 2
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
_PREAMBLE = r"""\documentclass[11pt,a4paper,fleqn]{article}
\usepackage[hmargin=25mm,top=27mm,bottom=27mm]{geometry}
\usepackage{amsmath,amssymb,xcolor}
\definecolor{link}{rgb}{0.10,0.25,0.55}
\usepackage[colorlinks,linkcolor=link,bookmarksnumbered]{hyperref}
\setlength{\mathindent}{2em}
\setlength{\parindent}{0pt}
\setlength{\parskip}{3pt}
\clubpenalty=10000 \widowpenalty=10000 \postdisplaypenalty=500
\raggedbottom \setlength{\topskip}{11pt plus 70pt}
\pagestyle{myheadings}
\renewcommand{\sectionmark}[1]{\markright{\thesection\quad #1}}
\makeatletter
\newcommand{\keepwithentry}{\par\nobreak\@nobreaktrue}
% \entry{label}{name}{title}{id}. The id moves to a line of its own if the title leaves it no room.
\newcommand{\entry}[4]{%
  \par\addpenalty{-200}\@nobreakfalse\addvspace{14pt plus 3pt}%
  {\raggedright\parfillskip=0pt \leavevmode\phantomsection\label{#1}\textbf{#2}\quad\textbf{#3}%
   \nobreak\hfill\penalty-1\hskip1em\null\nobreak\hfill\mbox{\color{gray}\scriptsize\ttfamily #4}\par}\nobreak}
% The axioms under a proof, and the results under an axiom.
\newcommand{\quietly}[1]{\par\nobreak{\parskip=0pt \raggedleft\scriptsize\color{gray}\hypersetup{linkcolor=gray}#1\par}}
\makeatother
"""


def as_latex(book: Book) -> str:
    parts = [
        _PREAMBLE + rf"\hypersetup{{pdftitle={{{TITLE}}}}}",
        r"\begin{document}",
        LOOSE_LINES + r" \abovedisplayskip=5pt plus 2pt \belowdisplayskip=5pt plus 2pt",
        rf"\title{{\Huge {TITLE}\\[1ex]\Large {SUBTITLE}}}\author{{}}\date{{}}\maketitle",
        blocks_to_latex(book.preface, _ROOM),
        r"{\parskip=0pt \tableofcontents}\clearpage",
        *map(_chapter, book.chapters),
        r"\end{document}",
    ]
    return re.sub(r"[^\x00-\x7f]", _known_to_pdflatex, "\n\n".join(parts)) + "\n"


def _known_to_pdflatex(match: re.Match[str]) -> str:
    """Accented Latin letters stay. Any other character would stop the run, so its code stands in for it."""
    return match[0] if _ACCENTED.fullmatch(unicodedata.normalize("NFD", match[0])) else f"[U+{ord(match[0]):04X}]"


def _chapter(chapter: Chapter) -> str:
    heading = rf"\section{{{prose_to_latex(chapter.title)}}}\label{{{anchor(chapter.anchor)}}}"
    parts = [
        r"\clearpage\appendix" * (chapter.number == "A") + heading,
        blocks_to_latex(chapter.introduction, _ROOM) + r"\keepwithentry",
        *map(_item, chapter.items),
        *[r"\subsection*{Common mistakes}"] * bool(chapter.mistakes),
        *map(_item, chapter.mistakes),
    ]
    return "\n\n".join(parts)


def _item(item: Item) -> str:
    name = escape(item.id).replace(r"\_", r"\char95{}")  # the typewriter font's own underscore
    heading = rf"\entry{{{anchor(item.anchor)}}}{{{item.name}}}{{{prose_to_latex(item.title)}}}{{{name}}}"
    said = [blocks_to_latex(item.statement, _ROOM), "", blocks_to_latex(item.discussion, _ROOM)]
    return "\n".join([heading, *said, *[rf"\quietly{{{phrase_to_latex(item.footnote)}}}"] * bool(item.footnote)])
