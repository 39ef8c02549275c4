"""Files as people save them, the files that a document may include, folders and settings."""

import json
import os
from pathlib import Path

import pytest

from checks.documents.config import find_config
from checks.documents.formats import load
from checks.documents.formats.files import MAX_BYTES, decode
from checks.documents.formats.search import documents, is_data, without_parts
from checks.documents.source import Directive, Macro, MathBlock, Problem, Prose, UnreadableError


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files under a working folder, which has room for others beside it."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")

    return write


def outline(path, config=None):
    def brief(block):
        match block:
            case MathBlock(latex) | Macro(latex):
                return latex.text
            case Prose():
                return block.text
            case Directive():
                return block.sentence.text
            case Problem(reason):
                return f"! {reason}"

    return [brief(block) for block in load(path, config).blocks]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030"])
@pytest.mark.parametrize(
    "text",
    [
        "令$x=1$",
        "其中 $x>0$",
        "$x’y ≤ α$",
        "\\begin{align}" + "a&=b\\\\" * 200 + "\\end{align}其中的向量都是列向量，矩阵是对称的",
    ],
    ids=range(4),
)
def test_short_and_symbolic_text_is_decoded(text, encoding):
    assert decode(text.encode(encoding), "note") == text


@pytest.mark.parametrize("text", ["Café – “so”", "Größe $a = b$", "D'où\\[a = b\\]", "It’s $x²$", "A função é\\(x\\)"])
def test_western_windows_text_is_decoded(text):
    assert decode(text.encode("cp1252"), "note") == text


@pytest.mark.parametrize("suffix", [".MD", ".Tex", ".IPYNB"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_file_from_windows_reads_as_the_clean_one(tmp_path, suffix, encoding):
    text = "设\u00a0$A$\u3000对称，则\r\n$$f（A）＝A$$\r\n"
    if suffix == ".IPYNB":
        text = json.dumps({"cells": [{"cell_type": "markdown", "source": text}]}, ensure_ascii=False)
    path = tmp_path / f"my notes{suffix}"
    path.write_bytes(text.encode(encoding))
    assert outline(path) == ["设 $A$ 对称,则", "f(A)=A"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", b"\x89PNG\0\0\1", "not text"),
        ("a.pdf", b"%PDF", "cannot read .pdf"),
        ("a.md", b"a" * (MAX_BYTES + 1), "limit"),
    ],
    ids=range(3),
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableError, match=f"{name}.*{cause}"):
        load(tmp_path / name)


def test_a_pipe_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.md")
    with pytest.raises(UnreadableError, match="not a regular file"):
        load(tmp_path / "a.md")


def test_inputs_and_local_styles_are_followed(project):
    project(
        {
            "main.tex": "\\documentclass{book}\\usepackage{bm, mine}\n\\begin{document}\\input{parts/one} $$c$$",
            "mine.sty": "words \\newcommand{\\E}{E} $x = y$",
            "parts/one.tex": "\n$$a$$\\input parts/two.tex",
            "parts/two.tex": "$$b$$",
        }
    )
    assert outline("main.tex") == [r"\newcommand{\E}{E}", "a", "b", "c"]
    assert str(load("main.tex").blocks[1].latex.place()) == "parts/one.tex:2:3"
    assert outline("parts/one.tex") == [r"\newcommand{\E}{E}", "a", "b"]
    assert without_parts(documents([Path()])) == [Path("main.tex")]


def test_a_fragment_takes_the_styles_beside_it(project):
    project({"sheet.tex": "$$a$$", "macros.sty": "\\def\\x{y}"})
    assert outline("sheet.tex") == [r"\def\x{y}", "a"]


@pytest.mark.parametrize("name", ["../private", "ABSOLUTE", "link", "door/private"])
def test_an_input_stays_inside(project, tmp_path, name):
    name = name.replace("ABSOLUTE", str(tmp_path / "private"))
    project({"../private.tex": "$$secret$$", "../private.sty": "\\def\\secret{}"})
    project({"main.tex": f"\\usepackage{{{name}}}\\input{{{name}}}$$a$$"})
    Path("link.tex").symlink_to(tmp_path / "private.tex")
    Path("link.sty").symlink_to(tmp_path / "private.sty")
    Path("door").symlink_to(tmp_path)
    assert outline("main.tex") == [
        f"! {name} was not read: it is outside the working folder and the document's own",
        "a",
    ]


def test_a_file_that_inputs_itself_is_read_once(project):
    project({"a.tex": "\\input{b}$$a$$", "b.tex": "\\input{a}\\input{gone}$$b$$"})
    assert outline("a.tex") == [
        "! a.tex inputs itself, and was read only once",
        "! gone was not read: no such file",
        "b",
        "a",
    ]
    assert len(without_parts(documents([Path()]))) == 1


def test_inputs_that_multiply_are_cut_off(project):
    project({f"{level}.tex": f"\\input{{{level + 1}}}" * 4 for level in range(14)} | {"14.tex": ""})
    project({"main.tex": "\\input{0}$$a$$"})
    *problems, last = outline("main.tex")
    assert last == "a"
    assert "limited to" in problems[0]


def test_a_folder_gives_its_documents_once(project, tmp_path):
    skipped = [
        ".git/a.md",
        "env/a.md",
        "env/pyvenv.cfg",
        "node_modules/a.md",
        "drafts/a.md",
        "requirements.txt",
        "a.py",
    ]
    project(dict.fromkeys(["b.MD", "sub/a.ipynb", "../private.md", *skipped], ""))
    project({"pyproject.toml": '[tool.quod]\nexclude = ["drafts/"]'})
    Path("link.md").symlink_to(tmp_path / "private.md")
    Path("loop.md").symlink_to("loop.md")
    assert documents([Path(), Path("b.MD")]) == [Path("b.MD"), Path("sub/a.ipynb")]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("{0},0.{0}25,{0}e-3", True),
        ("INFO worker started job={0} queue=default user=admin path=C:\\bar\\jobs", True),
        ("({0} + 1)^2 = {0}^2 + 1", False),
        ("So $x = {0}$.", False),
    ],
)
def test_records_are_told_from_notes(project, line, expected):
    project({"a.txt": "\n".join(map(line.format, range(500)))})
    assert is_data(Path("a.txt")) is expected


def test_settings_come_before_the_document(project):
    settings = "[tool.quod]\nassume = 'Let $n > 0$'\nmacros = { norm = '|#1|' }\nmacro-files = ['m.tex']"
    project({"pyproject.toml": settings, "m.tex": "\\def\\x{y}", "sub/pyproject.toml": "", "sub/a.md": "$$a$$"})
    config = find_config(Path("sub/a.md")).assuming("Let $p > 0$")
    assert outline("sub/a.md", config) == [
        r"\def\x{y}",
        r"\newcommand{\norm}[1]{|#1|}",
        "Let $n > 0$",
        "Let $p > 0$",
        "a",
    ]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("asume = []", "no setting 'asume'"),
        ("assume = 3", "list of strings"),
        ('assume = "$\\beta$"', "single quotes"),
        ('assume = "$n \\times n$"', "single quotes"),
        ("assume = [", "not valid TOML"),
        ("macro-files = ['../m.tex']", "outside the project"),
    ],
)
def test_a_bad_setting_is_named(project, setting, cause):
    project({"pyproject.toml": f"[tool.quod]\n{setting}"})
    with pytest.raises(UnreadableError, match=cause):
        find_config(Path("a.md"))
