"""Sentences, and what the grammar makes of them. The long lists are in `sentences/`."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

from derive.discourse import (
    Break,
    Declares,
    Defines,
    Depends,
    Force,
    Math,
    Supposes,
    Turn,
    Unread,
    Varies,
    Withdraws,
    analyse,
    assumption_pieces,
    pieces_of,
    proposition,
    sentences,
    supposed,
)
from derive.latex.reading import Form, Hint, Operator, expression, formula
from derive.terms import Op, TermError, all_of, eq, integer, matrix, orthogonal, scalar, size, vector

LASTING = (Force.DEFINED, Force.SUPPOSED, Force.STATED, Force.CONCLUDED)


def lines(name):
    text = (Path(__file__).parent / "sentences" / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def analyses(text, *, assumed=False):
    found, topic = [], ()
    for sentence in sentences((assumption_pieces if assumed else pieces_of)(text)):
        found.append(
            analyse(sentence, {math: formula(math.text) for math in sentence.formulas}, topic, assumed=assumed)
        )
        topic = found[-1].topic
    return found


def said(text, *kinds, assumed=False):
    every = (one for analysis in analyses(text, assumed=assumed) for one in analysis.assertions)
    return [one.assertion for one in every if isinstance(one.assertion, kinds)]


def forces(text):
    every = (pair for analysis in analyses(text) for pair in analysis.forces)
    return [force for math, force in every if any(chain.signs for chain in formula(math.text).chains)]


def restrictions(text, *, assumed=False):
    return [one for one in said(text, Unread, Withdraws, assumed=assumed) if getattr(one, "restricts", True)]


@pytest.mark.parametrize("text", lines("not_supposed"))
def test_what_is_denied_doubted_or_qualified_is_not_supposed(text):
    found = [one for analysis in analyses(text) for one in analysis.assertions if one.force in LASTING]
    assert not [one for one, _, _ in found if isinstance(one, Supposes | Defines) and not one.conventional]
    assert not set(forces(text)).intersection(LASTING)


@pytest.mark.parametrize("line", lines("restricting"))
def test_no_restriction_is_missed_in_silence(line):
    key, text = line.split(": ", 1)
    assert [one for one in restrictions(text) if (key in one.keys if key != "-" else not one.keys)]


@pytest.mark.parametrize("text", lines("harmless"))
def test_a_mention_or_a_role_restricts_nothing(text):
    assert not restrictions(text)


@pytest.mark.parametrize("line", lines("understood"))
def test_a_declaration_is_wholly_understood(line):
    text, names = line.split("=>")
    found = [one for one in said(text, Supposes, Defines) if isinstance(one, Defines) or not one.conventional]
    assert not restrictions(text)
    assert Counter(getattr(one, "name", "defines") or "relation" for one in found) == Counter(names.split())


@pytest.mark.parametrize("line", lines("forces"))
def test_a_force_reaches_only_what_its_cue_governs(line):
    text, wanted = line.split("=>")
    assert [force.value for force in forces(text)] == wanted.split()


def hypotheses(text, *, assumed=False):
    found = said(text, Supposes, assumed=assumed)
    return [(one.name, *(node.latex for node in one.nodes)) for one in found if not one.conventional]


def given(latex):
    chain = formula(latex).chains[0]
    return supposed(chain, chain.step(0))


def shown(text):
    return [" ".join(getattr(atom, "text", atom) for atom in one.atoms) for one in sentences(pieces_of(text))]


def test_a_sentence_runs_through_a_display_and_past_abbreviations():
    text = r"Let $x$ be i.i.d. normal, e.g. as in Fig. 2. Then $$a = b,$$ where $c$ is small. So $$d = e.$$ Next."
    assert shown(text) == [
        "let x be iid normal , eg as in fig 2 .",
        "then a = b, where c is small .",
        "so d = e.",
        "next .",
    ]


def test_where_goes_on_from_a_display_in_a_new_paragraph():
    pieces = [Math("a = b", display=True), Break.PARAGRAPH, "where ", Math("c = d"), ".", Break.PARAGRAPH, "Next."]
    assert [(len(one.formulas), one.opens_paragraph) for one in sentences(pieces)] == [(2, True), (0, True)]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Substituting (3) into Eq. 2.1 and equation (A.4b) gives it.", ["3", "2.1", "A.4b"]),
        ("由式（12.17）和(5)式可得", ["12.17", "5"]),
        ("(1) Consider an AR(1) or ARMA (1, 1) model.", []),
    ],
)
def test_references_to_equations_are_citations(text, labels):
    assert [one.label for sentence in sentences(pieces_of(text)) for one in sentence.citations] == labels


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Theorem 2 (Gauss).", "theorem"),
        ("Proof: we have $a = b$.", "proof"),
        ("Example 3.1 Let $a = b$.", "example"),
        ("证明：由定义可知", "proof"),
        ("定理1 设 $a > 0$。", "theorem"),
        ("Example 3.1 shows why.", ""),
        ("Note that $a = b$.", ""),
        ("定义 $a = b$。", ""),
    ],
)
def test_a_run_in_heading_is_told_from_a_sentence(text, kind):
    assert analyses(text)[0].opens == kind


@pytest.mark.parametrize(
    ("text", "turn"),
    [
        ("Now suppose that $A$ is diagonal.", Turn.OTHER),
        ("Case 2: $a < 0$.", Turn.OTHER),
        ("(b) Suppose that $A$ is diagonal.", Turn.OTHER),
        ("（2）设 $A$ 为对角矩阵。", Turn.OTHER),
        ("In the remaining case, $a = b$.", Turn.OTHER),
        ("Under $H_1$, $a = b$.", Turn.OTHER),
        ("Correlated errors", Turn.OTHER),
        ("Suppose first that $A$ is diagonal.", Turn.EXAMPLE),
        ("Now assume in addition that $A$ is diagonal.", Turn.FURTHER),
        ("The general case", Turn.GENERAL),
        ("Now let $y = 2x$.", Turn.NONE),
        ("Now we expand the square.", Turn.NONE),
    ],
)
def test_a_turn_needs_something_to_be_supposed_or_changed(text, turn):
    assert analyses(text)[0].turn is turn


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("The entropy in bits", {"entropy", "log_base"}, set()),
        ("It has five degrees of freedom, a bit fewer.", set(), {"degrees", "log_base"}),
        ("The series is not stationary.", {"nonstationary"}, {"stationary"}),
        ("Substituting (3) into (5) gives it.", set(), {"substitution"}),
        ("The errors are independent.", {"independent"}, set()),
        ("This is a mistake.", {"wrong_before"}, {"wrong_ahead"}),
        ("令导数为零", {"stationary_point"}, set()),
    ],
)
def test_cues(text, present, absent):
    cues = analyses(text)[0].cues
    assert present <= cues
    assert not absent & cues


def test_an_unknown_modifier_leaves_the_type_of_its_noun():
    text = r"Let $A$ be a symmetric Toeplitz $n \times n$ matrix."
    assert said(text, Declares)[0].hint == Hint(Form.MATRIX, size("n"), size("n"), indices=0)
    assert not hypotheses(text)


@pytest.mark.parametrize(
    ("text", "law", "ambiguous"),
    [
        (r"normal with mean $m$ and standard deviation $s$", r"\mathcal{N}(m, s^2)", False),
        (r"exponential with mean $m$", r"\mathrm{Exponential}(\mathrm{scale} = m)", False),
        (r"gamma with rate $b$ and shape $a$", r"\mathrm{Gamma}(a, \mathrm{rate} = b)", False),
        (r"gamma with parameters $a$ and $b$", r"\mathrm{Gamma}(a, b)", True),
        (r"geometric with parameter $p$", r"\mathrm{Geometric}(p)", True),
        (r"geometric with parameter $p$, counting failures", r"\mathrm{Geometric}_0(p)", False),
    ],
)
def test_a_law_keeps_the_parametrisation_that_the_words_give(text, law, ambiguous):
    (found,) = [one for one in said(f"Let $X$ be {text}.", Supposes) if one.name == "law"]
    assert (found.nodes[0].args[1], found.ambiguous) == (expression(law), ambiguous)


def test_the_mean_of_data_is_no_expectation():
    text = r"Let $x_1, \dots, x_n$ be numbers with mean $\bar x$."
    assert not hypotheses(text)
    assert [one.key for one in said(text, Declares) if one.averaged] == ["x"]
    assert not any(one.hint.random for one in said(text, Declares))


def test_two_members_say_nothing_of_their_families():
    (found,) = said("Let $X_i$ and $Y_i$ be independent.", Supposes)
    assert (len(found.nodes), found.indices) == (2, ("i",))
    assert not hypotheses("Let $X_i$ and $X_j$ be independent.")


def test_a_range_limits_what_is_said_of_a_family():
    (found,) = said("Let $x_i$ be positive for $i > 1$.", Supposes)
    assert found.provided == (expression("i > 1"),)


def test_a_pronoun_means_the_last_subject():
    text = "Let $X$ and $Y$ be independent. Then $E[XY] = 0$. Now let them be correlated."
    assert Withdraws(frozenset("XY"), "independent") in said(text, Withdraws)
    assert hypotheses("Let $A$ be a matrix. It is symmetric.") == [("symmetric", "A")]


def test_what_follows_a_condition_lasts_no_longer_than_it():
    found = analyses("If $A$ is symmetric, then $B$ is diagonal.")[0].assertions
    assert {one.force for one in found if isinstance(one.assertion, Supposes)} == {Force.CASE}


def test_words_do_not_prove_the_formula_that_spells_them_out():
    found = analyses(r"The covariance of $X$ and $Y$ is zero: $$\mathrm{Cov}(X, Y) = 0.$$")[0].assertions
    assert {one.force for one in found if isinstance(one.assertion, Supposes)} == {Force.CONCLUDED}


def test_a_reason_is_told_from_a_change_of_setting():
    assert [one.is_reason for one in said("Since the mean is zero, $a = b$.", Unread)] == [True]
    assert [one.is_reason for one in said("Among the survivors, $a = b$.", Unread)] == [False]


def test_dependence_and_the_variable_of_a_proportion():
    assert said("The weight $w$ depends on $i$.", Depends) == [Depends("w", frozenset("i"))]
    assert said(r"Regard both sides as functions of $\theta$.", Varies) == [Varies(frozenset([r"\theta"]))]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("A and B are symmetric n x n matrices", ["symmetric", "symmetric"]),
        (r"A positive definite, x \in \mathbb{R}^n", ["definite"]),
        (r"let a be a constant. X has mean \mu", ["mean"]),
        ("X ~ N(0, 1)", []),
        ("use numerator layout", []),
    ],
)
def test_an_assumption_needs_no_dollars(text, names):
    assert [name for name, *_ in hypotheses(text, assumed=True)] == names
    assert not restrictions(text, assumed=True)


@pytest.mark.parametrize(
    "text",
    ["everything is nice", "$A$", "if $a > 0$ then $b > 0$", "$f$ is convex", "$I(p)$ is the Fisher information"],
)
def test_an_assumption_that_is_not_understood_is_named(text):
    assert restrictions(text, assumed=True)
    assert Force.SUPPOSED not in [force for math, force in analyses(text, assumed=True)[0].forces if ">" in math.text]


def test_a_membership_gives_a_shape_and_whatever_else_its_set_says():
    assert [one.hint.form for one in given(r"A, B \in \mathbb{R}^{n \times p}")] == [Form.MATRIX, Form.MATRIX]
    assert [type(one) for one in given(r"s \in \mathbb{R}_+")] == [Declares, Supposes]
    assert [type(one) for one in given(r"y \in \{0, 1\}")] == [Supposes]
    assert given("a = b + c") == given("a < b") == ()


@pytest.mark.parametrize(
    ("latex", "stated", "usual"),
    [
        (r"X_1, \dots, X_n \overset{iid}{\sim} N(0, 1)", ["law", "independent"], []),
        (r"X_i \sim N(0, \sigma^2)", ["law"], ["positive", "independent"]),
        (r"w_t \sim WN(0, 1)", ["noise"], []),
        (r"x \sim (m, 1)", ["mean", "variance"], []),
        (r"Y_i \mid p \overset{iid}{\sim} \mathrm{Bernoulli}(p)", ["law", "members_given"], []),
        (r"Y_i \mid p \sim \mathrm{Bernoulli}(p)", ["law"], []),
        (r"T \overset{\text{approx}}{\sim} N(0, 1)", [], []),
    ],
)
def test_what_a_law_says_and_what_goes_without_saying(latex, stated, usual):
    found = [one for one in given(latex) if isinstance(one, Supposes)]
    assert [[one.name for one in found if one.conventional is kind] for kind in (False, True)] == [stated, usual]


def test_equations_that_name_an_operator_or_some_parts():
    assert given("B x_t = x_{t-1}") == (Declares("B", operator=Operator.BACKSHIFT),)
    assert given(r"\mathbf{x} = (x_1, \dots, x_n)^\top")[1].part_of == ("entries", r"\mathbf{x}")
    assert given(r"X = [\mathbf{x}_1, \dots, \mathbf{x}_n]")[1].part_of == ("columns", "X")
    assert given(r"X = [\mathbf{x}_1, \dots, \mathbf{x}_n]^\top")[1].part_of == ("rows", "X")


def test_a_word_means_what_the_shapes_make_of_it():
    n = size("n")
    u, v, Q, R = vector("u", n), vector("v", n), matrix("Q", n, n), matrix("R", n, n)
    (both,) = said("Let $a$ and $b$ be orthogonal.", Supposes)
    assert proposition(both, [u, v]) is eq(u.T * v, 0)
    assert proposition(both, [Q, R]) is all_of(orthogonal(Q), orthogonal(R))
    with pytest.raises(TermError):
        proposition(both, [scalar("a"), scalar("b")])


def test_a_family_is_independent_of_something_else_as_a_whole():
    X, N, i = scalar("X", random=True, indices=1), scalar("N", random=True), integer("i")
    (apart,) = said("Let the $X_i$ be independent of $N$.", Supposes)
    assert [part.op for part in proposition(apart, [X[i], N]).args] == [Op.HISTORY, Op.SYMBOL]


def test_any_run_of_known_words_is_read_to_its_end():
    words = " ".join(line.split("=>")[0] for name in ("understood", "not_supposed", "forces") for line in lines(name))
    pieces = re.findall(r"\$\$.*?\$\$|\$.*?\$|[a-zA-Z]+|\S", words)
    choose = random.Random(0).randrange
    for _ in range(300):
        starts = [choose(len(pieces)) for _ in range(4)]
        text = " ".join(piece for start in starts for piece in pieces[start : start + 1 + choose(6)])
        written = [math.text for sentence in sentences(pieces_of(text)) for math in sentence.formulas]
        assert [math.text for analysis in analyses(text) for math, _ in analysis.forces] == written
