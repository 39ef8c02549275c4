"""Run-in headings, such as "Theorem 2 (Gauss)." and "证明："."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from derive.discourse.lexicon import Lexicon
from derive.discourse.text import Atom, Citation, Math

HEADINGS = {
    "theorem": "theorem|lemma|proposition|corollary|claim|fact|result|property|定理|引理|命题|推论|性质|结论",
    "proof": "proof( sketch)|derivation|证明|证|推导",
    "definition": "definition|notation|定义",
    "example": "(worked/) example|counterexample|例|例子|例题|示例",
    "exercise": "exercise|problem|question|quiz|习题|练习|问题|思考题",
    "solution": "solution|answer|解|解答|答案|解析",
    "remark": "remark|note|注|注记|备注",
    "assumption": "assumption(s)|假设",
    "algorithm": "algorithm|算法",
    "case": "case|情形|情况",
    "variant": "model|scenario|setting|模型",  # a case, if it has a number
}
_NUMBER = r"(?:(?:\d[\d.]*|[a-h]|[ivx]+|[一二三四五六七八九]) )"
_TITLE = r"(?:\( [^()]* \) |of (?:\S+ ){1,3})?"
_REST = re.compile(rf"{_NUMBER}*{_TITLE}(?:[.:。—] |$)|{_NUMBER}+{_TITLE}(?=\( \$|let |suppose |assume |if |[㐀-鿿])")
_LONGEST = 24  # atoms


@cache
def _lexicon() -> Lexicon:
    return Lexicon(HEADINGS)


def heading_of(atoms: Sequence[Atom]) -> tuple[str, int]:
    """Its kind, if there is one, and where the sentence proper starts."""
    for _, end, kinds in _lexicon().scan(atoms[:3]):
        words = list(takewhile(lambda atom: not isinstance(atom, Math), atoms[end:_LONGEST])) if kinds else []
        text = "".join("1 " if isinstance(word, Citation) else f"{word} " for word in words)
        if kinds and (rest := _REST.match(text + "$" * (end + len(words) < len(atoms)))):
            kind = next(iter(kinds))
            if kind != "variant" or re.match(_NUMBER, text):
                return kind.replace("variant", "case"), end + rest[0].count(" ")
        break
    return "", 0
