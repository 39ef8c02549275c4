"""The packages import each other only as docs/architecture.md says."""

import ast
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# What each part of `derive` may import of the rest of it.
BASE = {"terms", "results", "precision"}
DERIVE = {
    "terms": set(),
    "precision": set(),
    "results": {"terms"},
    "kernel": BASE,
    "evaluate": BASE,
    "latex": BASE,
    "sympy_bridge": {*BASE, "latex"},
    "tactics": {*BASE, "kernel"},
    "discourse": {*BASE, "latex"},
    "scoping": {*BASE, "latex", "discourse"},
    "inquiry": {*BASE, "latex", "discourse", "scoping", "evaluate", "judge"},
    "verdicts": {*BASE, "scoping", "inquiry"},
    "checker": {*BASE, "latex", "discourse", "scoping", "inquiry", "verdicts"},
    "certify": {*BASE, "kernel", "tactics", "evaluate"},
    "judge": {*BASE, "kernel", "tactics", "evaluate", "certify", "catalog"},
    "steps": {*BASE, "kernel", "tactics", "evaluate", "latex", "sympy_bridge"},
    "finding": {*BASE, "kernel", "tactics", "evaluate", "latex", "judge", "steps", "prover"},
    "proof": {*BASE, "kernel", "tactics", "evaluate", "certify", "latex"},
    "catalog": {*BASE, "kernel", "tactics", "evaluate", "certify", "latex", "proof"},
}


@cache
def nodes(path):
    kinds = (ast.Import, ast.ImportFrom, ast.Call, ast.Assert)
    return [node for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if isinstance(node, kinds)]


def imports(path):
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def sources(part):
    place = ROOT / part
    found = sorted(place.rglob("*.py")) if place.is_dir() else [place.with_suffix(".py")]
    assert found
    return found


@pytest.mark.parametrize(("package", "barred"), [("derive", {"numeric", "checks"}), ("numeric", {"derive", "checks"})])
def test_a_package_stands_alone(package, barred):
    assert not [(path, name) for path in sources(package) for name in imports(path) if name.split(".")[0] in barred]


@pytest.mark.parametrize("part", DERIVE)
def test_imports_within_derive_run_one_way(part):
    used = {
        name.split(".")[1] for path in sources(f"derive/{part}") for name in imports(path) if name.startswith("derive.")
    }
    assert used - {part} <= DERIVE[part]


def test_only_the_kernel_makes_theorems():
    outside = [path for part in ("derive", "checks") for path in sources(part) if "kernel" not in path.parts]
    makers = ("derive.kernel.theorem", "derive.kernel.logic.concluded", "derive.kernel.logic.following")
    assert not [path for path in outside if any(name.startswith(makers) for name in imports(path))]
    assert not [path for path in outside if "__new__(Theorem" in path.read_text(encoding="utf-8")]


def test_only_the_kernel_confirms():
    def confirming(path):
        calls = [node for node in nodes(path) if isinstance(node, ast.Call)]
        made = [call for call in calls if getattr(call.func, "id", "") in ("Judgement", "replace")]
        given = [ast.unparse(arg) for call in made for arg in (*call.args, *(word.value for word in call.keywords))]
        return {"Verdict.PROVED", "Verdict.TESTED"} & set(given)

    assert [path.name for path in sources("derive") if confirming(path)] == ["certificate.py"]


def test_the_kernel_guards_nothing_with_assert():
    trusted = [*sources("derive/kernel"), *sources("derive/terms")]
    assert not [path for path in trusted if any(isinstance(node, ast.Assert) for node in nodes(path))]


def test_no_source_evaluates_text():
    def called(path):
        calls = [node.func for node in nodes(path) if isinstance(node, ast.Call)]
        return {call.id for call in calls if isinstance(call, ast.Name)} | {
            call.attr for call in calls if isinstance(call, ast.Attribute)
        } - {"eval"}

    every = [path for part in ("derive", "numeric", "checks") for path in sources(part)]
    every = [path for path in every if path != ROOT / "derive/finding/code/loading.py"]  # runs a tree that Quod built
    assert not [path for path in every if called(path) & {"eval", "exec", "sympify", "parse_expr"}]


def test_proving_an_entry_loads_no_heavy_library():
    script = (
        "import sys, derive\n"
        "print(derive.catalog['ols.normal_equations'].verdict, {'numba', 'scipy', 'sympy'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT, check=True)
    assert run.stdout.strip() == "proved set()"


def test_a_class_name_has_one_meaning():
    sources = [path for package in ("derive", "numeric", "checks") for path in (ROOT / package).rglob("*.py")]
    names = Counter(
        name for path in sources for name in re.findall(r"^class ([A-Z]\w*)", path.read_text("utf-8"), re.M)
    )
    # `derive` and `numeric` may not import each other, and each has an error for shapes that do not fit.
    assert {name for name, count in names.items() if count > 1} == {"ShapeError"}
