"""What a sentence does with each of its formulas: defines it, supposes it, or draws it as a conclusion.

    If $A = I$, the gradient becomes $g = 2w$, where $w = x - y$.
       local                         consequence     definition

The nearest cue before a formula decides. A subordinate cue, such as "if", lasts only as far as its clause.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum

from derive.prose import chinese, english
from derive.prose.lexicon import Lexicon
from derive.prose.sentences import Atom, Math, Sentence


class Mood(Enum):
    PLAIN = "plain"
    DEFINITION = "definition"
    SUPPOSITION = "supposition"
    LOCAL = "local"  # supposed for this sentence only
    CONDITION = "condition"  # something to be met or solved
    CRITERION = "criterion"  # what follows "if and only if"
    RECALLED = "recalled"  # a fact brought in from elsewhere
    CONSEQUENCE = "consequence"
    DENIED = "denied"  # shown as wrong, or in question


SUPPOSING = frozenset({Mood.DEFINITION, Mood.SUPPOSITION, Mood.LOCAL})

_CUES = Lexicon(english.CUES, chinese.CUES)
_MOODS = {
    "define": Mood.DEFINITION,
    "where": Mood.DEFINITION,
    "suppose": Mood.SUPPOSITION,
    "aside": Mood.SUPPOSITION,
    "if": Mood.LOCAL,
    "condition": Mood.CONDITION,
    "iff": Mood.CRITERION,
    "recall": Mood.RECALLED,
    "so": Mood.CONSEQUENCE,
    "plain": Mood.PLAIN,
}
_SUBORDINATE = {"where", "aside", "if", "recall"}
_QUANTIFYING = {"for", "every", "any", "at", "对", "任", "by", "from", "using"}
_JOINING = {"and", "or", "且", "和", "或"}
# "The model is ..." supposes, but "the variance of the model is ..." does not.
_NOUNS = {"model", "models", "process", "solution", "recursion", "case", "system", "iteration", "模"}
_POSSESSIVES = {"of", "for", "in", "under", "its", "的"}


def moods(sentence: Sentence) -> list[Mood]:
    """The mood in force at each atom."""
    atoms = sentence.atoms
    found: list[Mood] = []
    main = mood = Mood.PLAIN
    subordinate = conditioned = denied = False
    opened = 0
    for start, end, cue in _CUES.scan(atoms):
        atom = atoms[start]
        if cue == "denied":
            denied = True
        elif cue == "plain":
            pass
        elif cue is not None and not (atom in _NOUNS and _is_passing(atoms, start, end)):
            conditioned |= cue == "condition"
            if atom == "with" and mood not in SUPPOSING and not any(isinstance(a, Math) for a in atoms[end : end + 4]):
                pass  # "variables with finite variance"
            elif cue in _SUBORDINATE:
                # "Let ... with $p < n$" and "setting ... to zero" go on in the mood that they are in.
                if mood not in (Mood.LOCAL, Mood.CRITERION) and (cue != "recall" or main not in SUPPOSING or not start):
                    mood = _MOODS[cue]
                if cue == "recall" and atom not in ("by", "from"):
                    mood = Mood.RECALLED
                if cue == "if" and atom == "for" and main in SUPPOSING:
                    mood = main
                subordinate, opened = True, start
            elif mood is Mood.LOCAL and atom == "satisfy" and atoms[opened] in ("any", "every"):
                main = mood = Mood.CONSEQUENCE
                subordinate = False
            elif not (mood is Mood.LOCAL and cue == "suppose"):
                main = mood = Mood.CONDITION if conditioned and cue == "so" else _MOODS[cue]
                subordinate = False
        elif atom == ";":
            main = mood = Mood.PLAIN
        elif subordinate and _ends_clause(atoms, start, opened):
            mood, subordinate = main, False
        elif isinstance(atom, Math) and mood is Mood.CONDITION and (atom.display or "=" in atom.text):
            conditioned = False  # the condition has been stated, and what comes next may follow from it
        found += [mood] * (end - start)
    return [Mood.DENIED] * len(found) if denied else found


def _is_passing(atoms: Sequence[Atom], start: int, end: int) -> bool:
    """Whether a noun such as "model" does not name the formula after it."""
    following = atoms[end : end + 4]
    if any(isinstance(atom, Math) and not atom.display for atom in following[:1]):
        return False
    named = any(isinstance(atom, Math) for atom in following) and not {",", "has", "have"}.intersection(following)
    return not named or any(atom in _POSSESSIVES for atom in atoms[max(0, start - 6) : start])


def _ends_clause(atoms: Sequence[Atom], place: int, opened: int) -> bool:
    atom, rest = atoms[place], atoms[place + 1 : place + 3]
    if atom in (")", ":", "时"):
        return atom != ")" or "(" not in atoms[max(0, place - 3) : place]
    if isinstance(atom, Math) and atom.display:
        # "The mean for large n is [formula]": the formula belongs to the main clause.
        if atoms[place - 1] in (*_JOINING, "with", "that", "where") or "then" in rest or "则" in rest:
            return False
        if atoms[opened] in _QUANTIFYING or any(isinstance(earlier, Math) for earlier in atoms[opened:place]):
            return place > opened + 1
        return place > 1 and atoms[place - 1] in ("is", "are", "reads", "as", "为") and atoms[0] != "if"
    if atom != "," or not rest:
        return False
    if isinstance(rest[0], Math):
        # A list goes on, as in "if $a > 0$, $b > 0$ and ..."; a formula that ends the sentence is its main clause.
        in_front = not any(isinstance(earlier, Math) and earlier.display for earlier in atoms[:place])
        return rest[0].display or (in_front and all(after in (".", "。") for after in rest[1:]))
    return rest[0] not in _JOINING
