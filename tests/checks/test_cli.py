"""The command, as a user runs it."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import checks
from checks.cli import main
from checks.cli.console import UsageError, emit
from checks.documents.formats import FORMATS

ROOT = Path(__file__).parents[2]
QUOD = [sys.executable, "-m", "checks"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}
SETTING = "Let $a$ and $b$ be real numbers. Then\n\n"
RIGHT = SETTING + "$$(a + b)^2 = a^2 + 2ab + b^2$$\n"
WRONG = SETTING + "$$(a + b)^2 = a^2 - 2ab + b^2$$\n"
SQUARE = r"Let $A$ and $B$ be $n \times n$ matrices"


@pytest.fixture
def quod(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder with right.md and wrong.md, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    Path("right.md").write_text(RIGHT)
    Path("wrong.md").write_text(WRONG)
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def results(output):
    return json.loads(output)["results"]


def test_the_example_has_exactly_one_mistake():
    note = ROOT / "examples" / "note.md"
    findings = checks.check_document(note)
    [wrong] = [finding for finding in findings if finding.verdict not in ("proved", "tested", "given")]
    assert wrong.verdict == "refuted"
    assert r"-\lambda" in note.read_text().splitlines()[wrong.line - 1]


def test_the_status_says_whether_a_step_is_wrong(quod):
    assert quod("check", "right.md") == (0, "1 of 1 claim checked in 1 file: 1 proved\n", "")
    status, output, _ = quod("check", "wrong.md")
    assert status == 1
    assert output.startswith("wrong.md:3:13: refuted")


def test_a_malformed_formula_fails_only_a_strict_check(quod):
    Path("broken.md").write_text("$$\\frac{a = b$$\n\n$$ c = d\n\n" + RIGHT)
    status, output, _ = quod("check", "broken.md", "--format", "json")
    assert status == 0
    assert [(r["line"], r["verdict"]) for r in results(output)] == [(1, "unknown"), (3, "unknown"), (7, "proved")]
    assert quod("check", "--strict", "broken.md")[0] == 1


def test_a_comment_silences_a_mistake(quod):
    Path("guess.md").write_text(WRONG.replace("$$(", "<!-- quod: ignore -->\n$$("))
    assert quod("check", "guess.md")[0] == 0


@pytest.mark.parametrize("how", ["option", "comment", "settings"])
def test_an_assumption_settles_a_step(quod, how):
    text, sentence = f"{SQUARE}. Then\n\n$$(AB)^\\top = BA$$", "$A$ and $B$ are symmetric"
    Path("a.md").write_text(text)
    assert quod("check", "--strict", "a.md")[0] == 1
    Path("a.md").write_text(f"<!-- quod: assume {sentence} -->\n\n" * (how == "comment") + text)
    Path("pyproject.toml").write_text(f"[tool.quod]\nassume = ['{sentence}']" * (how == "settings"))
    assert quod("check", "--strict", "a.md", *["--assume", sentence] * (how == "option"))[0] == 0


def test_several_cores_give_the_report_that_one_does(quod):
    alone = quod("check", ".", "-j", "1", "--format", "json")
    assert [result["file"] for result in results(alone[1])] == ["right.md", "wrong.md"]
    assert quod("check", ".", "-j", "2", "--format", "json", "--no-cache") == alone


def test_data_in_a_folder_is_passed_over_with_a_word(quod):
    Path("run.txt").write_text("epoch=1 loss=0.25113\n" * 300_000)
    status, output, errors = quod("check", ".", "-j", "1")
    assert (status, "in 2 files" in output, "run.txt" in errors) == (1, True, True)


def test_the_hook_checks_every_format_but_not_what_is_excluded(quod):
    pytest.importorskip("pre_commit")
    import yaml

    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert all(re.search(hook["files"], f"a{suffix}") for suffix in FORMATS if suffix)
    hook |= {"language": "system", "entry": hook["entry"].replace("quod", shlex.join(QUOD), 1)}
    Path(".pre-commit-config.yaml").write_text(yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]}))
    Path("pyproject.toml").write_text('[tool.quod]\nexclude = ["drafts"]')
    Path("drafts/old").mkdir(parents=True)
    Path("drafts/old/a.md").write_text(WRONG)
    Path("wrong.md").rename("wrong.myst")
    subprocess.run("git init -q && git add .", shell=True, check=True)
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PRE_COMMIT_HOME": str(Path(".home").absolute())}
    ended = subprocess.run([sys.executable, "-m", "pre_commit", "run"], capture_output=True, text=True, env=environment)
    assert (ended.returncode, re.findall(r"(\S+):3:13: refuted", ended.stdout)) == (1, ["wrong.myst"])
    assert quod("check", "--force-exclude", "drafts/old/a.md")[0] == 0


def test_an_unreadable_file_does_not_cost_the_others(quod):
    Path("bad.ipynb").write_text("{")
    status, output, errors = quod("check", "bad.ipynb", "wrong.md", "-j", "1")
    assert (status, errors.count("\n")) == (2, 1)
    assert "refuted" in output
    assert "bad.ipynb" in errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "gone\x1b.md"], "gone\ufffd.md: no such file"),
        (["check"], "PATH"),
        (["check", "right.md", "--format", "pdf"], "invalid choice"),
        (["check", "right.md", "-o", "right.md"], "being checked"),
        (["check", "right.md", "-o", "gone/report.html"], "no such folder"),
        (["prove"], "give an id"),
        (["prove", "moments.avrage"], "the nearest are moments.average"),
        (["prove", "moments.average", "--assume", "x"], "typed formula"),
        (["book", "-o", "book.pdf"], ".tex or .html"),
        (["chekc"], "invalid choice"),
    ],
)
def test_bad_usage_gets_one_line(quod, arguments, cause):
    status, output, errors = quod(*arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert Path("right.md").read_text() == RIGHT


def test_the_outputs_name_chooses_its_format(quod):
    assert quod("check", "wrong.md", "-o", "report.html")[:2] == (1, "")
    assert Path("report.html").read_text(encoding="utf-8").startswith("<!doctype html>")


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    report = tmp_path / "report.html"
    report.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(UsageError, match="no space"):
        emit("new", report)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(report, "old")]


def test_prove_takes_a_typed_formula(quod):
    status, output, _ = quod("prove", r"(AB)^\top = B^\top A^\top", "--assume", SQUARE, "--format", "json")
    [result] = results(output)
    assert (status, result["id"], result["verdict"]) == (0, None, "proved")
    assert {"latex", "reason"} <= result["steps"][0].keys()
    status, output, _ = quod("prove", "AB = BA", "--assume", SQUARE)
    assert status == 1
    assert "Counterexample" in output
    assert r"\begin{align*}" in quod("prove", "a + a = 2a", "--format", "latex")[1]


def test_list_finds_entries_by_a_word(quod):
    found = results(quod("list", "Pearson", "--format", "json")[1])
    assert "corr.sample_correlation" in [entry["id"] for entry in found]
    assert len(found) < len(results(quod("list", "--format", "json")[1]))


def test_proving_an_entry_imports_nothing_heavy():
    script = "import sys, checks.cli; checks.cli.main(['prove', 'ols.normal_equations']); print(*sys.modules)"
    output = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, encoding="utf-8", env=ENVIRONMENT
    ).stdout
    assert "\nproved" in output
    assert not {"numba", "scipy", "sympy", "hypothesis", "markdown_it", "rich"} & set(output.split())


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([*QUOD, "--version"], stdout=writing, stderr=subprocess.PIPE, env=ENVIRONMENT)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, b"")


def test_ctrl_c_on_a_terminal_ends_every_worker_and_writes_nothing(tmp_path):
    pty = pytest.importorskip("pty")
    for name in "ab":
        (tmp_path / f"{name}.md").write_text(WRONG * 3000)
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [*QUOD, "check", ".", "-j", "2", "-o", "report.html", "--no-cache"],
        stderr=terminal,
        cwd=tmp_path,
        env={**ENVIRONMENT, "TERM": "xterm"},
        start_new_session=True,
        # A job that a shell starts in the background inherits the order to ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    shown = b""
    while b"0:00:01" not in shown:  # the progress bar's clock
        shown += os.read(screen, 4096)
    os.killpg(process.pid, signal.SIGINT)
    with contextlib.suppress(OSError):  # reading fails once no process has the terminal open
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    assert process.wait() == 130
    assert shown.rstrip().endswith(b"quod: interrupted")
    assert b"Traceback" not in shown
    assert not (tmp_path / "report.html").exists()
