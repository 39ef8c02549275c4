"""Which symbol of a formula each argument of the code stands for."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping, Sequence

from checks.audit.errors import AuditError
from derive.latex.reading import key
from derive.terms import Term, scalar

_SPELLINGS = {"lambda": ("lam", "lamb", "lmbda", "lambd"), "epsilon": ("eps",), "varepsilon": ("eps", "epsilon")}


def match_arguments(
    signature: Sequence[inspect.Parameter], free: frozenset[Term], mapped: Mapping[str, str]
) -> tuple[dict[str, Term], dict[Term, Term]]:
    """Each argument's symbol, and a new symbol for each σ that arrives as σ²."""
    symbols = sorted(free, key=lambda s: (s.name, s.key))
    reals = [symbol for symbol in symbols if not symbol.is_integer]
    declared = {each.name: each for each in signature} or {
        name: inspect.Parameter("x", inspect.Parameter.POSITIONAL_ONLY) for name in [*mapped] or ["x"]
    }
    if unknown := [name for name in mapped if name not in declared]:
        raise AuditError(f"the function has no argument {unknown[0]}; it has ({', '.join(declared)})")
    required = [name for name, parameter in declared.items() if parameter.default is parameter.empty]
    chosen: dict[str, Term] = {}
    squares: dict[Term, Term] = {}
    for name in sorted(declared, key=lambda name: (name not in mapped, not any(s.name == name for s in symbols))):
        left = [symbol for symbol in symbols if symbol not in chosen.values()]
        symbol, squared = symbol_written(mapped[name], left) if name in mapped else namesake(name, left)
        if symbol is None and required == [name] and len(reals) == 1 and reals[0] in left:
            symbol = reals[0]
        if symbol is not None:
            chosen[name] = symbol
            if squared and symbol.is_scalar:
                squares[symbol] = scalar(f"{symbol.name}^2")
    if lost := [name for name in required if name not in chosen]:
        expected = ", ".join(_plain(symbol.name) for symbol in reals)
        raise AuditError(
            f"the argument {lost[0]} matches no symbol of the formula, which expects the signature ({expected}) "
            f"in any order; map it with --symbol {lost[0]}=LATEX"
        )
    if not chosen and declared and len(reals) == 1:
        chosen[next(iter(declared))] = reals[0]
    if not chosen:
        raise AuditError("no argument of the function is a symbol of the formula, so there is no input to vary")
    return {name: chosen[name] for name in declared if name in chosen}, squares


def symbol_written(latex: str, symbols: Sequence[Term]) -> tuple[Term, bool]:
    root = re.sub(r"\^(2|\{2\})$", "", latex.strip("$ "))
    for symbol in symbols:
        if key(symbol.name) == key(root):
            return symbol, root != latex.strip("$ ")
    raise AuditError(f"the formula has no free symbol {latex}; it has {', '.join(symbol.name for symbol in symbols)}")


def namesake(name: str, symbols: Sequence[Term]) -> tuple[Term | None, bool]:
    r"""`beta_hat` is \hat\beta, `lam` is \lambda and `sigma2` is \sigma^2. Case matters only to tell two apart."""
    for fold in (str, str.lower):
        for suffix in ("", "2", "sq"):
            wanted = fold(name.replace("_", ""))
            found = [s for s in symbols if wanted in (fold(each + suffix) for each in _spellings(s.name))]
            if len(found) == 1:
                return found[0], bool(suffix)
    return None, False


def _words(latex: str) -> list[str]:
    return [word for word in re.findall(r"[A-Za-z]+|\d+", latex) if not word.startswith(("math", "operatorname"))]


def _plain(latex: str) -> str:
    return "lam" if latex == r"\lambda" else "_".join(_words(latex))


def _spellings(latex: str) -> set[str]:
    words = _words(latex)
    accent_last = words[1:] + words[:1] if words[:1] in (["hat"], ["bar"], ["tilde"]) else words
    return {"".join(words), "".join(accent_last), *_SPELLINGS.get("".join(words), ())}
