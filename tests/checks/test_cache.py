"""The cache saves work, and whatever befalls it, changes no report."""

import os
import pickle
import shutil
from pathlib import Path

import pytest

from checks.cache import disk, evidence
from checks.cache.disk import DiskCache
from checks.cache.evidence import EvidenceCache
from checks.cli import main
from checks.documents.checking import findings
from checks.documents.formats import read
from derive import inquiry

WRONG = "Let $a$ and $b$ be real numbers. Then\n\n$$(a + b)^2 = a^2 - 2ab + b^2$$\n"


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    Path("a.md").write_text(WRONG)
    return lambda *arguments: (main(["check", "-j", "1", *(arguments or ["a.md"])]), *capsys.readouterr())


def entries():
    return [path for path in Path(".cache/quod").iterdir() if not path.name.startswith("secret")]


def test_a_second_check_reads_no_document(check, monkeypatch):
    first = check()
    monkeypatch.setattr("checks.cli.batch.load", None)
    assert check() == first
    assert '"refuted"' in check("a.md", "--format", "json")[1]
    assert "internal error" in check("a.md", "--no-cache")[2]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("part.tex", r"\def\s{-}"),
        ("late.tex", r"\def\s{-}"),
        ("style.sty", r"\def\s{-}"),
        ("a.tex", "$1 + 1 = 3$"),
    ],
)
def test_a_change_to_any_file_that_is_read_is_seen(check, name, text):
    Path("a.tex").write_text(r"\def\s{+}\usepackage{style}\input{part}\input{late} So $2 \s 1 = 3$.")
    Path("part.tex").write_text("")
    assert check("a.tex")[0] == 0
    Path(name).write_text(text)
    assert check("a.tex")[0] == 1


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"refuted", b"tested ")]
)
def test_a_damaged_entry_is_a_miss(check, damage):
    first = check()
    for path in entries():
        path.write_bytes(damage(path.read_bytes()))
    assert check() == first


def test_a_cache_that_cannot_be_made_or_filled_changes_nothing(check, monkeypatch):
    def full(path, data):
        raise OSError(28, "No space left on device")

    expected = check("a.md", "--no-cache")
    assert not Path(".cache").exists()
    Path(".cache").write_text("a file")
    assert check() == expected
    Path(".cache").unlink()
    monkeypatch.setattr(Path, "write_bytes", full)
    assert (check(), entries()) == (expected, [])


def test_after_an_edit_only_the_changed_step_is_examined(check, monkeypatch):
    first, examined, examine = check()[1], [], inquiry.examine
    monkeypatch.setattr(inquiry, "examine", lambda obligation: examined.append(obligation) or examine(obligation))
    Path("a.md").write_text("\n" + WRONG.replace("$$(", "$$ (") + "\nAlso $$1 + 1 = 2$$")
    second = check()[1]
    assert (len(examined), second) == (1, check("a.md", "--no-cache")[1])
    assert second.startswith("a.md:4:14: refuted") and first.startswith("a.md:3:13: refuted")


def test_sharing_out_the_steps_changes_no_verdict(monkeypatch):
    def share(work, stretches):
        shared.extend(stretches)
        return [(one, pickle.loads(pickle.dumps(work(pickle.loads(pickle.dumps(one)))))) for one in stretches]

    monkeypatch.setattr(evidence, "_SECONDS_ALONE", 0)
    monkeypatch.setattr(evidence, "_SHORTEST_STRETCH", 1)
    document, shared = read(WRONG + "\nHence $$(a + b)^2 + 2ab = a^2 + b^2$$ and $$a + a = 2a$$"), []
    assert EvidenceCache(DiskCache()).findings(document, share, 2, lambda: None) == list(findings(document))
    assert len(shared) == 3


def test_an_entry_is_believed_only_under_its_own_name(check):
    cache = DiskCache.of_user()
    cache.put("one", 1)
    cache.put("two", 2)
    first, second = entries()
    shutil.copy(first, second)
    assert [cache.get("one"), cache.get("two")] in ([1, None], [None, 2])


def test_a_cache_that_came_with_the_folder_is_not_even_unpickled(check, monkeypatch):
    DiskCache.of_user().put("verdict", "proved")
    assert DiskCache.of_user().get("verdict") == "proved"
    os.rename(".cache", "theirs")
    shutil.copytree("theirs", ".cache")
    monkeypatch.setattr(pickle, "loads", None)
    assert DiskCache.of_user().get("verdict") is None


def test_a_secret_that_others_can_read_is_replaced(check):
    DiskCache.of_user()
    [secret] = Path(".cache/quod").iterdir()
    known = secret.read_bytes()
    secret.chmod(0o644)
    DiskCache.of_user()
    assert secret.read_bytes() != known


def test_other_code_has_other_entries(check, monkeypatch):
    DiskCache.of_user().put("verdict", "proved")
    monkeypatch.setattr(disk, "code_digest", lambda: b"edited")
    assert DiskCache.of_user().get("verdict") is None


def test_pruning_deletes_old_entries_and_nothing_else(check, monkeypatch):
    cache = DiskCache.of_user()
    cache.put("old", 1)
    os.utime(entries()[0], (0, 0))
    cache.put("new", 2)
    Path(".cache/quod/mine.txt").write_text("x" * 50_000)
    monkeypatch.setattr(disk, "MAX_BYTES", 10_000)
    cache.prune()
    assert (cache.get("old"), cache.get("new"), len(entries())) == (None, 2, 2)
