import json
import sys

import pytest

from checks.cli import main

CODE = """
import os
import numpy as np

print("importing")


def noisy(x):
    print("from Python")
    os.write(1, b"from C")
    return np.var(x, ddof=1)


def doubled(x):
    return 2 * np.mean(x)


def decay(rate, t):
    return np.exp(-rate * t)


constant = 3
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "my code.py").write_text(CODE)
    (tmp_path / "broken.py").write_text("raise SystemExit('no licence')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    return tmp_path


def test_what_the_function_prints_stays_out_of_the_json(capfd):
    assert main(["audit", "my code.py:noisy", "--as", "variance", "--format", "json"]) == 0
    [result] = json.loads(capfd.readouterr().out)["results"]
    assert result["verdict"] == "correct"
    assert {"quantity", "convention", "input", "expected", "got", "reason"} <= set(result)


def test_a_fault_exits_1_with_a_test_that_runs(capfd):
    assert main(["audit", "my code.py:doubled", "--as", "mean"]) == 1
    report, _, test = capfd.readouterr().out.partition("To reproduce it with pytest:")
    assert report.startswith("wrong: doubled as mean\n")
    assert "  input    x = [1.0]\n  exact    1.0\n  got      2.0\n" in report
    namespace = {}
    exec(test, namespace)
    with pytest.raises(AssertionError):
        namespace["test_doubled"]()


def test_a_convention_exits_0_until_another_is_pinned():
    assert main(["audit", "numpy:var", "--as", "variance"]) == 0
    assert main(["audit", "numpy:var", "--as", "variance", "--convention", "default"]) == 1


def test_a_file_inside_a_package_can_import_its_neighbours(project):
    package = project / "audited_package"
    package.mkdir()
    (package / "__init__.py").write_text("from numpy import mean")
    (package / "stats.py").write_text("from . import mean")
    assert main(["audit", "audited_package/stats.py:mean", "--as", "mean"]) == 0


def test_a_formula_with_a_map():
    command = ["audit", "my code.py:decay", "--formula", r"e^{-\lambda t}", "--symbol", r"rate=\lambda"]
    assert main([*command, "--assume", r"Let $\lambda > 0$ and $t > 0$"]) == 0


def test_the_list_shows_signatures_and_conventions(capfd):
    assert main(["audit", "--list"]) == 0
    [line] = [line for line in capfd.readouterr().out.splitlines() if line.startswith("ridge(X, y, lam)")]
    assert "penalty_times_n" in line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py:f", "--as", "acf"], "no file missing.py; acf expects a function with the signature (x, nlags)"),
        (["no_such_module:f", "--as", "mean"], "cannot import no_such_module"),
        (["broken.py:f", "--as", "mean"], "SystemExit: no licence"),
        (["my code.py:dubled", "--as", "mean"], "did you mean doubled?"),
        (["my code.py:constant", "--as", "mean"], "not a function"),
        (["my code.py:doubled", "--as", "ridge"], "expects the signature (X, y, lam)"),
        (["numpy.var", "--as", "variance"], "MODULE:FUNCTION"),
        (["numpy:var"], "either --as QUANTITY or --formula"),
        (["numpy:exp", "--formula", "e^x", "--symbol", "x"], "ARGUMENT=LATEX"),
    ],
)
def test_bad_usage_exits_2_with_one_line(arguments, message, capfd):
    assert main(["audit", *arguments]) == 2
    out, err = capfd.readouterr()
    assert not out
    assert message in err.splitlines()[-1]
    assert "Traceback" not in err
