"""The kinds of passage, under the names that authors and tools give them."""

from __future__ import annotations

import re

_NAMES = {
    "theorem": "thm theo teorema théorème satz 定理",
    "lemma": "lem lemme 引理",
    "proposition": "prop prp 命题",
    "corollary": "cor corr coro 推论",
    "definition": "def defn defi dfn 定义",
    "example": "exm exmp ex eg examples 例 例题 例子",
    "exercise": "exr exer ques question 习题 练习",
    "problem": "prob 问题",
    "proof": "pf ieeeproof derivation 证明 证",
    "solution": "sol soln answer 解 解答",
    "remark": "rem rmk 注 注记",
    "assumption": "assum asm assumptions 假设",
    "conjecture": "cnj conj 猜想",
    "algorithm": "alg 算法",
    "property": "性质",
    **dict.fromkeys(["claim", "fact", "observation", "axiom", "criterion", "hypothesis", "case"], ""),
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in (kind, *names.split())}
_WORD = re.compile(r"[^\W\d_]+")


def passage(name: str) -> str | None:
    """The kind for the name of an environment, a directive or a class."""
    return _KINDS.get(name.lower().rstrip("*"))


def titled(title: str) -> str | None:
    """The kind that a title such as "Theorem 2 (Bayes)" or "Sketch of the proof" announces."""
    words = _WORD.findall(title.lower())
    return (passage(words[0]) or ("proof" if words[-1] == "proof" else None)) if words else None
