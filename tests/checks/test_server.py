"""The language server, driven by a client over its standard streams, and its parts on their own."""

import json
import os
import queue
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from checks.cache.disk import DiskCache
from checks.documents.checking import findings
from checks.documents.formats import read
from checks.server.analysis import Analyst, Draft
from checks.server.fixes import quick_fixes
from derive import inquiry

SETTING = "Let $a$ and $b$ be real numbers.\n\n"
WRONG = "(a + b)^2 = a^2 - 2ab + b^2"


class Client:
    def __init__(self, folder):
        environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
        command = [sys.executable, "-m", "checks", "server", "--no-cache"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self.document, self.version = {"uri": (folder / "a note.md").as_uri()}, 0
        self.ask("initialize", capabilities={})
        self.send("textDocument/didOpen", textDocument={**self.document, "languageId": "", "version": 0, "text": ""})

    def send(self, method, id=None, **params):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **({"id": id} if id else {})}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def messages(self):
        while True:
            [length, *_] = iter(self.process.stdout.readline, b"\r\n")
            yield json.loads(self.process.stdout.read(int(length.split()[1])))

    def ask(self, method, **params):
        self.send(method, 1, **params)
        return next(message["result"] for message in self.messages() if "id" in message)

    def change(self, text):
        self.version += 1
        document = {**self.document, "version": self.version}
        self.send("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def type(self, text):
        """The diagnostics for this text."""
        self.change(text)
        published = (message["params"] for message in self.messages())
        return next(params["diagnostics"] for params in published if params["version"] == self.version)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    client = Client(tmp_path_factory.mktemp("notes"))
    with client.process:
        yield client
        client.ask("shutdown")
        client.send("exit")
    assert client.process.returncode == 0


def test_a_mistake_is_underlined_explained_and_mended(client):
    text = f"{SETTING}😀 So ${WRONG}$.".replace("\n", "\r\n")
    [diagnostic] = client.type(text)
    extent = {"start": {"line": 2, "character": 7}, "end": {"line": 2, "character": 7 + len(WRONG)}}
    assert (diagnostic["severity"], diagnostic["range"]) == (1, extent)
    hover = client.ask("textDocument/hover", textDocument=client.document, position=extent["start"])
    assert "(a + b)² = a² − 2ab + b²" in hover["contents"]["value"]
    actions = client.ask(
        "textDocument/codeAction", textDocument=client.document, range=extent, context={"diagnostics": []}
    )
    [edit] = actions[0]["edit"]["changes"][client.document["uri"]]
    start, end = (text.index("😀") + edit["range"][side]["character"] - 1 for side in ("start", "end"))
    assert (actions[0]["isPreferred"], actions[0]["title"]) == (True, "Replace - 2ab with + 2ab")
    assert client.type(text[:start] + edit["newText"] + text[end:]) == []
    assert "proved" in str(client.ask("textDocument/hover", textDocument=client.document, position=extent["start"]))


def test_a_hover_waits_for_the_text_that_was_just_typed(client):
    client.change("So $17 + 4 = 21$.")
    hover = client.ask("textDocument/hover", textDocument=client.document, position={"line": 0, "character": 5})
    assert "proved" in hover["contents"]["value"]


def test_half_typed_latex_is_never_an_internal_error(client):
    text = r"Let $x > 0$. $$\begin{aligned}\frac{x^{2}}{\left(x\right)} &= x \\ &= \sqrt{x}\end{aligned}$$"
    for length in range(0, len(text), 3):
        assert all(diagnostic["severity"] < 3 for diagnostic in client.type(text[:length]))
    assert client.type(f"{SETTING}$${WRONG}$$")


def test_only_what_the_newest_edit_changed_is_examined(monkeypatch):
    started, edited, delivered, examined = threading.Event(), threading.Event(), queue.Queue(), []
    examine = inquiry.examine

    def slow(obligation):
        examined.append(obligation.step.args[1].text)
        started.set()
        edited.wait()
        return examine(obligation)

    def draft(version, *sums):
        return Draft("a", version, "\n\n".join(f"Then $${n} + {n} = {2 * n}$$" for n in sums), ".md", None)

    monkeypatch.setattr(inquiry, "examine", slow)
    analyst = Analyst(delivered.put, DiskCache())
    analyst.submit(draft(1, 1, 2, 3))
    started.wait()
    analyst.submit(draft(2, 4, 1))
    edited.set()
    assert (delivered.get(timeout=60).draft.version, examined) == (2, ["2", "8"])


def applied(text, suffix, title):
    document = read(text, suffix)
    fixes = (fix for found in findings(document) for fix in quick_fixes(found, document, latex=suffix == ".tex"))
    fix = next(fix for fix in fixes if fix.title.startswith(title))
    return [
        finding.verdict for finding in findings(read(text[: fix.span.start] + fix.text + text[fix.span.end :], suffix))
    ]


LAYOUTS = [
    ("So $STEP$ holds.", ".md"),
    ("Then\n$$STEP$$", ".md"),
    ("> Then\n> $$\n> STEP\n> $$", ".md"),
    ("- Then\n\n  ```math\n  STEP\n  ```", ".md"),
    ("So $STEP$. % a remark", ".tex"),
    ("Then\n\\begin{align}\nSTEP\n\\end{align}", ".tex"),
]


@pytest.mark.parametrize(("layout", "suffix"), LAYOUTS)
def test_the_ignore_comment_silences_the_step(layout, suffix):
    assert applied(SETTING + layout.replace("STEP", WRONG) + "\n\n$$a + a = 2a$$", suffix, "Ignore") == ["proved"]


@pytest.mark.parametrize(("layout", "suffix"), LAYOUTS)
def test_the_assume_comment_settles_the_step(layout, suffix):
    setting = "Let $A$ be an $n \\times n$ matrix and $x$ a vector of length $n$.\n"
    assert applied(setting + layout.replace("STEP", r"x^\top A^\top = x^\top A"), suffix, "Assume") == ["proved"]
