"""The exact text of each report, for findings made by hand."""

import html
import json
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from checks.documents.finding import Finding, Fix, Ground
from checks.documents.formats import read
from checks.documents.source import Place, Source, SourceSpan
from checks.reports.data import check_result, json_report
from checks.reports.github import github_report
from checks.reports.manuscript import manuscript
from checks.reports.page import page
from checks.reports.records import CheckRun, checked
from checks.reports.sarif import sarif_report
from checks.reports.terminal import Terminal
from checks.reports.text import check_report
from checks.reports.typesetting import typeset
from derive.latex.reading import Macros
from derive.results import Basis, Cause, Counterexample, Judgement, Shown, Step, Verdict
from derive.terms import Claim, eq, scalar

a, b = scalar("a"), scalar("b")
NOTE = Source("note.md", "# Squares\n\nSo $(a + b)^2 = a^2 + b^2$, and\n$a + b = b + a$ and $a \\star b = 1$.\n")
HOSTILE = "</pre><script>alert(1)</script><img src=x onerror=alert(1)>\x1b[2J\x9b\u202e\r::error::%0A"


def finding(verdict, step, source=NOTE, **fields):
    start = source.text.index(step)
    sign = start + step.index("=")
    return Finding(
        verdict, SourceSpan(source, sign, sign + 1), step, step=SourceSpan(source, start, start + len(step)), **fields
    )


def number(value):
    return Shown(str(value), str(value))


def run_of(*findings):
    source, results = findings[0].sign.source, tuple(checked(found, derivation=True) for found in findings)
    return CheckRun((source.file,), results, (manuscript(read(source.text, name=source.file), results),))


@pytest.fixture
def run():
    example = Counterexample(((a, number(1)), (b, number(1))), left=number(4), right=number(2))
    wrong = Judgement(Verdict.REFUTED, Claim(eq((a + b) ** 2, a**2 + b**2)), "the sides differ", counterexample=example)
    right = Judgement(Verdict.PROVED, Claim(eq(a + b, b + a)), steps=(Step(eq(a + b, b + a), "addition commutes"),))
    fix = Fix("(a + b)^2 = a^2 + 2ab + b^2", "did you leave out $2ab$?", SourceSpan(NOTE, 31, 31), "+ 2ab ")
    grounds = (Ground(Basis.HYPOTHESIS, "$a$ is real", Place("note.md", 1)), Ground(Basis.GUESS, "$b$ is a number"))
    return run_of(
        finding(Verdict.REFUTED, "(a + b)^2 = a^2 + b^2", judgement=wrong, fix=fix),
        finding(Verdict.PROVED, "a + b = b + a", judgement=right, grounds=grounds, rule="holds"),
        finding(Verdict.UNKNOWN, "a \\star b = 1", reason="the operator has no meaning here", cause=Cause.NOTATION),
    )


@pytest.fixture
def hostile():
    source = Source(f"a,b:{HOSTILE}.md", f"x = {HOSTILE}")
    example = Counterexample(((a, Shown(HOSTILE, HOSTILE)),), left=Shown(HOSTILE, HOSTILE), note=HOSTILE)
    judgement = Judgement(Verdict.REFUTED, None, counterexample=example)
    words = f"{HOSTILE}\n$\\text{{{HOSTILE}}} \\href{{javascript:alert(1)}}{{x}}$"
    fields = {"reason": words, "fix": Fix(HOSTILE, words), "advice": words, "judgement": judgement}
    fields |= {"rule": HOSTILE, "grounds": (Ground(Basis.GUESS, words, Place(HOSTILE, 1)),)}
    return run_of(*(finding(verdict, source.text, source, **fields) for verdict in Verdict))


def test_the_text_report_reads_like_a_compilers(run):
    assert check_report(run, Terminal()).splitlines() == [
        "note.md:3:15: refuted: the sides differ",
        "  3 | So $(a + b)^2 = a^2 + b^2$, and",
        "    |     ~~~~~~~~~~^~~~~~~~~~~",
        "    read as  (a + b)² = a² + b²",
        "    when     a = 1, b = 1",
        "    left     4",
        "    right    2",
        "    help     did you leave out 2ab?",
        "    mended   (a + b)² = a² + 2ab + b²",
        "",
        "1 unknown because its notation was not read",
        "  note.md:4:32: the operator has no meaning here",
        "",
        "2 of 3 claims checked in 1 file: 1 refuted, 1 unknown, 1 proved",
    ]


def test_right_steps_are_shown_only_on_request(run):
    assert "note.md:4:8: proved: a + b = b + a" in check_report(run, Terminal(), everything=True)


def test_a_confirmation_shows_what_it_rests_on(run):
    explained = check_report(run, Terminal(), explain=True)
    assert re.search(r"hypothesis +a is real \(line 1\)\n +guess +b is a number\n +rule +holds", explained)
    assert "a is real (line 1)" in check_report(run, Terminal(), everything=True)


def test_mistakes_come_first_and_unknown_steps_are_grouped_by_cause():
    step = "a + b = b + a"
    unread = [finding(Verdict.UNKNOWN, step, cause=Cause.NOTATION, advice="Let $b > 0$.")] * 2
    undefined = [finding(Verdict.UNKNOWN, step, cause=Cause.UNDEFINED, advice="Let $a > 0$.")] * 25
    others = [finding(verdict, step) for verdict in (Verdict.GIVEN, Verdict.SUSPECT, Verdict.REFUTED)]
    report = check_report(run_of(*unread, *undefined, *others), Terminal())
    marks = [
        "refuted:",
        "suspect:",
        "25 unknown because nothing",
        "22 more",
        "2 unknown because its",
        "settle 25",
        "$a > 0$",
    ]
    assert sorted(marks, key=report.index) == marks
    assert report.endswith("1 of 29 claims checked in 1 file: 1 refuted, 1 suspect, 27 unknown; 1 given\n")


@pytest.mark.parametrize("padding", ["于是", "于是" * 300, "so " * 900, "\t"], ids=range(4))
def test_the_caret_stands_under_the_sign(padding):
    source = Source("note.md", f"{padding}$a = b${padding}")
    _, line, marks, *_ = check_report(run_of(finding(Verdict.REFUTED, "a = b", source)), Terminal()).splitlines()
    columns = re.sub("[于是]", "..", line)
    assert columns.index("=") == marks.index("^")
    assert len(columns) <= 100


def test_json_has_the_promised_fields(run):
    wrong, right, _ = json.loads(json_report(map(check_result, run.results)))["results"]
    assert (wrong["file"], wrong["cell"], wrong["line"], wrong["verdict"]) == ("note.md", None, 3, "refuted")
    assert (wrong["statement"], wrong["reason"]) == ("(a + b)^2 = a^2 + b^2", "the sides differ")
    assert wrong["counterexample"]["values"] == {"a": "1", "b": "1"}
    assert wrong["fix"] == "(a + b)^2 = a^2 + 2ab + b^2"
    assert (right["assumptions"], right["counterexample"], right["fix"]) == ([], None, None)
    assert right["grounds"][0] == {
        "basis": "hypothesis",
        "text": "$a$ is real",
        "file": "note.md",
        "cell": None,
        "line": 1,
    }


def test_sarif_places_the_step_and_its_repair(run):
    [log] = json.loads(sarif_report(run))["runs"]
    [result] = log["results"]
    assert (result["level"], log["tool"]["driver"]["rules"][result["ruleIndex"]]["id"]) == ("error", "refuted")
    region = {"startLine": 3, "startColumn": 5, "endLine": 3, "endColumn": 26}
    assert result["locations"] == [{"physicalLocation": {"artifactLocation": {"uri": "note.md"}, "region": region}}]
    [replacement] = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert (replacement["deletedRegion"]["startColumn"], replacement["insertedContent"]["text"]) == (21, "+ 2ab ")


def test_github_is_shown_the_refutations_first():
    found = [
        finding(verdict, "a + b = b + a") for verdict in [Verdict.UNKNOWN, Verdict.SUSPECT] * 9 + [Verdict.REFUTED]
    ]
    assert "refuted" in github_report(run_of(*found), strict=True).partition("\n")[0]


def test_github_gets_one_command_for_each_alarm(run):
    command, _ = github_report(run).splitlines()
    assert command.startswith("::error file=note.md,title=Quod%3A refuted,line=3,col=15::the sides differ%0Aread as: ")
    assert github_report(run, strict=True).count("::error") == 2


def test_github_is_not_given_a_cells_line_as_the_files():
    found = finding(Verdict.CONDITIONAL, "a = b", Source("n.ipynb", "$a = b$", 4))
    assert github_report(run_of(found)).startswith(
        "::warning file=n.ipynb,title=Quod%3A conditional in cell 4 at line 1::"
    )


def test_a_document_cannot_command_the_terminal_or_the_workflow(hostile):
    commands = github_report(hostile, everything=True)
    data = json_report(map(check_result, hostile.results))
    for report in (check_report(hostile, Terminal(), explain=True), commands, data, sarif_report(hostile)):
        assert report.replace("\n", "").isprintable()
    assert [line.split(" ")[0] for line in commands.splitlines()] == [
        "::error",
        "::warning",
        "::warning",
        "::notice",
        "4",
    ]
    assert "file=a%2Cb%3A" in commands
    assert json.loads(data)["results"][0]["statement"] == f"x = {HOSTILE}"


def test_a_document_cannot_add_markup_to_the_page(hostile):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            seen.add(tag)
            seen.update(name for name, value in attributes if not (name == "href" and value.startswith("#")))

    seen = set()
    Tags().feed(page(hostile))
    markup = "<script>alert(1)</script> [x](javascript:y) ![x](y.png) &lt;img src=x&gt; `<img src=x>`"
    text = f'# {markup}\n::: {{.lemma name="{markup}"}}\n{markup} $\\text{{{markup}}} \\href{{y}}{{x}}$ @eq-x\n:::'
    Tags().feed(manuscript(read(text), ()))
    assert "math" in seen
    assert not seen & {"script", "img", "onerror", "href", "src"}


@pytest.mark.parametrize(
    ("latex", "at", "expected"),
    [
        (r"a \not= b", 2, "a[≠]b"),
        (r"a \not= b", None, "a≠b"),
        (r"a \overset{d}{=} b", 2, "a[=]db"),
        (r"\R &< b", 4, "ℝ[<]b"),
    ],
)
def test_a_sign_becomes_a_button_and_keeps_its_meaning(latex, at, expected):
    typed = typeset(latex, Macros(), {} if at is None else {at: "[{}]".format}, display=True)
    assert html.unescape(re.sub("<[^>]*>", "", typed)) == expected


def test_the_page_shows_the_document_in_a_narrow_browser(run, tmp_path):
    browser = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if browser is None:
        pytest.skip("Chromium is not installed")
    long = "$$x = " + " + ".join(f"y_{{{number}}}" for number in range(60)) + "$$"
    run = replace(run, manuscripts=(run.manuscripts[0] + manuscript(read(long), ()),))
    # The page forbids scripts, so the probe looks at it from a frame's parent.
    (tmp_path / "report.html").write_text(page(run), encoding="utf-8")
    (tmp_path / "probe.html").write_text(
        """<iframe src="report.html" width="360" height="700" onload="
            const page = this.contentDocument, box = selector => page.querySelector(selector).getBoundingClientRect();
            const raised = box('main msup > :last-child').bottom < box('main msup > :first-child').bottom;
            const fits = [page.documentElement, ...page.querySelectorAll('.rows')].every(e => e.scrollWidth <= 360);
            const worded = page.querySelector('main').innerText.includes('Squares');
            const proof = () => page.body.innerText.includes('addition commutes'), before = proof();
            page.querySelector('math .sign.proved').click();
            document.body.textContent = [raised, fits, worded, before, proof()].join(' ');
        "></iframe>"""
    )
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files", "--dump-dom"]
    options += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
    command = [browser, *options, (tmp_path / "probe.html").as_uri()]
    assert "true true true false true" in subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
