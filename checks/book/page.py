"""The book as one HTML file, with MathML and no script."""

from __future__ import annotations

import html

from checks.book.outline import SUBTITLE, TITLE, Book, Chapter, Item
from derive.latex.writing import prose_to_html
from derive.latex.writing.render import STYLE, anchor, blocks_to_html, phrase_to_html

_STYLE = """
:root { color-scheme: light dark; --ink: #1c1c1c; --paper: #fffefb; --faint: #666; --link: #1a408c; --rule: #d8d5cc;
  --wrong: #b3382c; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e2dc; --paper: #1b1c1e; --faint: #a0a0a0; --link: #94b8ff; --rule: #45464a; --wrong: #f08b80; }
}
body { margin: 0; color: var(--ink); background: var(--paper);
  font: 17px/1.5 Charter, "Bitstream Charter", Cambria, Georgia, serif; }
main, header, nav { max-width: 44em; margin: 0 auto; padding: 0 1em; }
main { padding-bottom: 5em; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
h1 { margin: 1.6em 0 0; font-size: 2.3em; font-weight: normal; line-height: 1.15; text-align: center; }
.subtitle { margin-bottom: 2em; color: var(--faint); font-size: 1.2em; text-align: center; }
main h2 { margin: 2.4em 0 .5em; padding-bottom: .2em; border-bottom: 1px solid var(--rule); font-size: 1.6em; }
main h3.mistakes { margin: 2em 0 0; font-size: 1.2em; }
article { margin: 1.9em 0; }
.heading { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 1em;
  margin: 0; font-size: 1em; }
.heading a { color: var(--faint); font: .72em ui-monospace, monospace; overflow-wrap: anywhere; }
.statement { padding-left: .9em; border-left: 3px solid var(--rule); }
.footnote, .footnote a { color: var(--faint); text-align: right; }
.footnote { clear: both; font-size: .72em; }
:is(.theorem, .lemma, .example) .statement { border-color: var(--link); }
.mistake .statement { border-color: var(--wrong); }
article:target .heading span { background: color-mix(in srgb, var(--link) 15%, transparent); }
nav { font-size: .88em; }
nav summary { padding: .12em 0; cursor: pointer; }
nav ul { margin: .2em 0 .6em; padding-left: 1.2em; list-style: none; font-size: .93em; }
nav li { margin: .2em 0; line-height: 1.3; }
@media screen and (min-width: 1150px) {
  body { padding-left: 19rem; }
  nav { position: fixed; inset: 0 auto 0 0; width: 17rem; padding: 1rem; overflow-y: auto;
    border-right: 1px solid var(--rule); }
}
@media print { nav { display: none; } }
"""


def as_html(book: Book) -> str:
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{TITLE}</title>
<style>{_STYLE}{STYLE}</style>
</head>
<body class="quod">
<header><h1>{TITLE}</h1><div class="subtitle">{SUBTITLE}</div>
{blocks_to_html(book.preface)}
</header>
<nav aria-label="Contents"><h2>Contents</h2>
{"".join(map(_contents, book.chapters))}</nav>
<main>
{"".join(map(_chapter, book.chapters))}</main>
</body>
</html>
"""


def _contents(chapter: Chapter) -> str:
    items = "".join(
        f'<li><a href="#{anchor(item.anchor)}">{item.name}&ensp;{prose_to_html(item.title)}</a></li>'
        for item in (*chapter.items, *chapter.mistakes)
    )
    link = f'<a href="#{anchor(chapter.anchor)}">{chapter.number}&ensp;{prose_to_html(chapter.title)}</a>'
    return f"<details><summary>{link}</summary><ul>{items}</ul></details>\n"


def _chapter(chapter: Chapter) -> str:
    parts = [
        f'<section id="{anchor(chapter.anchor)}"><h2>{chapter.number}&ensp;{prose_to_html(chapter.title)}</h2>',
        blocks_to_html(chapter.introduction),
        *map(_item, chapter.items),
        *['<h3 class="mistakes">Common mistakes</h3>'] * bool(chapter.mistakes),
        *map(_item, chapter.mistakes),
        "</section>\n",
    ]
    return "\n".join(parts)


def _item(item: Item) -> str:
    target = anchor(item.anchor)
    footnote = f'<div class="footnote">{phrase_to_html(item.footnote)}</div>'
    return f"""<article id="{target}" class="{item.kind}">
<h3 class="heading"><span>{item.name}&emsp;{prose_to_html(item.title)}</span>
<a href="#{target}">{html.escape(item.id)}</a></h3>
<div class="statement">{blocks_to_html(item.statement)}</div>
{blocks_to_html(item.discussion)}
{footnote if item.footnote else ""}</article>"""
