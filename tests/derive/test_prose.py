"""Sentences to descriptions and moods."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from derive.prose import chinese, english
from derive.prose.context import Context
from derive.prose.descriptions import gist
from derive.prose.passage import assume
from derive.prose.sentences import Break, Math, pieces_of, sentences


def described(text):
    found = {}
    for sentence in sentences(pieces_of(text)):
        for one in gist(sentence).descriptions:
            values = {name: [math.text for math in maths] for name, maths in one.values.items()}
            for subject in one.subjects:
                found[subject.text] = (one.tags, values, one)
    return found


def moods(text):
    found = (item for sentence in sentences(pieces_of(text)) for item in gist(sentence).moods.items())
    return {math.text: mood.value for math, mood in found}


@pytest.mark.parametrize(
    ("text", "symbol", "tags", "values"),
    [
        (r"Let $K$ be a symmetric $d \times d$ matrix.", "K", {"symmetric", "matrix"}, {"size": [r"d \times d"]}),
        (r"Let $K$ be a matrix, and $v$ a $d$-vector.", "v", {"vector"}, {"size": ["d"]}),
        ("Take an $m$ by $k$ matrix $G$.", "G", {"matrix"}, {"size": [r"m \times k"]}),
        ("Suppose $u$, $v$ and $w$ are i.i.d. random variables.", "v", {"iid", "random", "variable"}, {}),
        ("Here $e$ has mean zero and variance $v$.", "e", set(), {"mean": ["0"], "variance": ["v"]}),
        ("Let $e$ have covariance $V$, which is positive definite.", "V", {"definite"}, {}),
        ("Let $a$ and $b$ be random, with means $p$ and $q$.", "b", {"random"}, {"mean": ["p", "q"]}),
        ("设 $K$ 为 $d$ 阶对称矩阵。", "K", {"symmetric", "matrix"}, {"size": [r"d \times d"]}),
        ("设 $z$ 是 $d$ 维随机向量，其均值为 $m$。", "z", {"random", "vector"}, {"size": ["d"], "mean": ["m"]}),
        ("随机变量 $U$ 与 $V$ 相互独立。", "V", {"random", "variable", "independent"}, {}),
    ],
)
def test_a_description_reaches_its_symbol(text, symbol, tags, values):
    assert described(text)[symbol][:2] == (tags, values)


def test_a_denied_quality_is_not_given():
    tags, _, description = described("Let $U$ and $V$ be random variables, not necessarily independent.")["U"]
    assert "independent" in description.denied - tags


def test_the_object_of_a_preposition_is_not_the_subject():
    assert "K" not in described("The eigenvalues of $K$ are positive.")


def test_unknown_words_are_kept():
    assert described("Let $K$ be a Toeplitz matrix.")["K"][2].unread == ["toeplitz"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("If $a=1$, then $b=2$, where $c=3$.", {"a=1": "local", "b=2": "consequence", "c=3": "definition"}),
        ("If $a=1$, $b=2$.", {"a=1": "local", "b=2": "plain"}),
        ("Setting it to zero gives $$a=1,$$ and so $$b=2.$$", {"a=1,": "condition", "b=2.": "consequence"}),
        ("For every $a>0$ we always have $$b=2$$", {"a>0": "local", "b=2": "consequence"}),
        ("It is tempting to write $a=1$.", {"a=1": "denied"}),
        ("若 $a=1$，则 $b=2$，其中 $c=3$。", {"a=1": "local", "b=2": "consequence", "c=3": "definition"}),
    ],
)
def test_moods(text, expected):
    assert moods(text) == expected


def test_a_sentence_runs_through_a_display_but_not_past_its_full_stop():
    found = list(sentences(pieces_of("Then $$a=b$$ where $b=1$, i.e. one. So $$c=d.$$ and more")))
    assert [len(sentence.formulas) for sentence in found] == [2, 1, 0]


PHRASES = [
    phrase.replace("(", "").replace(")", "")
    for language in (english, chinese)
    for table in (language.CUES, language.GRAMMAR, language.QUALITIES, language.ATTRIBUTES)
    for phrases in table.values()
    for phrase in phrases.split("|")[:3]
]
FORMULAS = [
    *[
        r"x",
        r"A",
        r"n",
        r"0",
        r"x_t",
        r"\mu",
        r"\sigma^2",
        r"x_1,\dots,x_n",
        r"\{w_t\}",
        r"(a,b)",
        r"[0,1]",
        r"f(x)",
        r"X^\top{X}",
        r"\bar{x}",
        r"n\times{p}",
        r"\frac{",
        r"=",
        r",",
        r"^",
    ],
    *[
        r"x=1",
        r"x=y+1",
        r"0<a<1",
        r"A\in\mathbb{R}^{n\times{p}}",
        r"x\sim{N(0,1)}",
        r"x_t=ax_{t-1}+w_t",
        r"E[x]=m",
        r"a,b>0",
        r"x=(x_1,\dots,x_p)",
    ],
    "",
]
PIECES = st.one_of(
    st.sampled_from(PHRASES).map(" {} ".format),
    st.sampled_from([" be ", " is ", " a ", " and ", " with ", " of ", ", ", ". ", "(", ")", "的", "为"]),
    st.builds(Math, st.sampled_from(FORMULAS), st.sampled_from([False, False, False, True])),
    st.sampled_from(list(Break)),
    st.text(max_size=4),
)


@settings(max_examples=250, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(PIECES, max_size=25))
def test_any_text_is_read_without_an_error_and_no_formula_is_lost(pieces):
    context = Context()
    found = list(sentences(pieces))
    for sentence in found:
        assert all(isinstance(part, str) for part in assume(context, sentence))
    assert [math for sentence in found for math in sentence.formulas] == [p for p in pieces if isinstance(p, Math)]
