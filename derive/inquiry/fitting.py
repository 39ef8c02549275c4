r"""Data stay as they are while a parameter is varied to fit them.

The model $y = X\beta + \varepsilon$ looks like a definition of $y$. Taken so, $\|y - X\beta\|^2$ would not depend on
$\beta$, and every derivation of least squares would be refuted. So where a step differentiates, optimises or calls a
function of the parameter, the model is a hypothesis about $y$ instead.
"""

from __future__ import annotations

from dataclasses import replace

from derive.discourse import Declares, Defines, Supposes, subject
from derive.inquiry.parts import summands
from derive.inquiry.posing import Setting, setting_for
from derive.latex.reading import Hint, Kind, Node, head, mentions, relation
from derive.latex.reading.heads import letter_of
from derive.scoping import Premise, Standing
from derive.scoping.forms import varies_something

_NOISE_LETTERS = (r"\varepsilon", "e", "u", r"\eta", r"\xi")


def with_data_fixed(setting: Setting, step: Node) -> Setting | None:
    """None if the step uses no model, or varies nothing."""
    used = setting.definitions_of(step)
    models = {place: said for place, said in used.items() if _noise(said, setting) and not _parameters(said)}
    others = [said for place, said in used.items() if place not in models]
    parameters = frozenset().union(*(mentions(said.body) for said in models.values()))
    is_varied = any(varies_something(said.body) or _parameters(said) & parameters for said in others)
    if not models or not (is_varied or varies_something(step)):
        return None
    premises = list(setting.obligation.premises)
    for place, said in models.items():
        data = subject(said.left)
        model = Supposes((relation(said.left, "=", said.body),), frozenset([data.key]), "model", data.indices)
        premises[place] = premises[place]._replace(content=model)
        keys = (data.key, _noise(said, setting))
        premises += [Premise(Declares(key, Hint(random=True)), Standing.POSSIBLE) for key in keys]
    return setting_for(replace(setting.obligation, premises=tuple(premises)))


def _parameters(said: Defines) -> frozenset[str]:
    written = head(said.left)
    return frozenset().union(*map(mentions, () if written is None else written.arguments))


def _noise(said: Defines, setting: Setting) -> str:
    """The last summand of its right side, if that is a random symbol or has a usual name for one."""
    last = head(summands(said.body)[-1]) if said.body.kind is Kind.SUM else None
    if last is None or last.arguments:
        return ""
    is_noise = setting.scope.hints.get(last.base, Hint()).random or letter_of(last.base) in _NOISE_LETTERS
    return last.base if is_noise else ""
