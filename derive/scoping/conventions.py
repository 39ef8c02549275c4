r"""What a stated model implies about the symbols that go with it, where nothing in the text speaks against it.

From $x_t = \varepsilon_t - \theta \varepsilon_{t-1}$ a reader knows that $\varepsilon_t$ is white noise, and that
$\gamma_k$ and $\rho_k$ will be the autocovariance and the autocorrelation of $x_t$.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.discourse import Declares, Defines, Supposes, Unread, Withdraws, subject, template
from derive.latex.reading import Form, Hint, Kind, Node, head, mentions
from derive.scoping.environment import Environment, Origin, ScopeEntry
from derive.scoping.extents import Part
from derive.scoping.forms import variants
from derive.scoping.obligation import Standing

# What a heading or a sentence speaks of goes on mattering to the end of its extent.
LASTING_CUES = frozenset(
    {"process", "nonstationary", "other_estimator", "matrices", "frobenius", "row_layout", "log_base", "degrees"}
    | {"independent", "symmetric", "centred", "normal"}
)
_NOISE_NAMES = (r"\varepsilon", "w", "W", "Z", "a", "e", "u", r"\eta", "z", r"\xi")
_MOMENTS = {
    r"\gamma": r"\mathrm{Cov}({#1}_{#2+#3}, {#1}_{#2})",
    r"\rho": r"\mathrm{Corr}({#1}_{#2+#3}, {#1}_{#2})",
}


def follow_model(environment: Environment, equation: Node, origin: Origin) -> None:
    """Enter the conventions of an equation that has been taken as given, if it is a model."""
    if (process := _process(environment, equation)) is not None:
        _series(environment, equation, *process, origin)
    else:
        _linear_model(environment, equation, origin)


def is_contradicted(environment: Environment, entry: ScopeEntry) -> bool:
    """Whether something in scope speaks against a convention."""
    content, cues = entry.content, environment.extents.cues
    keys = content.subjects if isinstance(content, Supposes) else [entry.signature.key] if entry.signature else []
    said = [other.content for key in keys for other in environment.entries(key) if other.in_force]
    if isinstance(content, Supposes) and content.name in ("stationary", "causal"):
        is_started = any(isinstance(one, Supposes) and one.name == "value" for one in said)
        return is_started or "nonstationary" in cues or any(isinstance(one, Withdraws) for one in said)
    if isinstance(content, Defines) and entry.standing is Standing.POSSIBLE and not content.conventional:
        return "other_estimator" in cues or any(isinstance(one, Unread) and one.restricts for one in said)
    return False


def current_process(environment: Environment) -> tuple[Node, str, str] | None:
    """The last time-series model: its equation, its series and its noise."""
    found = [entry.content for entry in environment.hypotheses(_PROCESS) if entry.in_force]
    last = found[-1] if found else None
    return (last.nodes[0], last.nodes[1].text, last.nodes[2].text) if isinstance(last, Supposes) else None


_PROCESS = "the model"  # no symbol has this key


def _process(environment: Environment, equation: Node) -> tuple[Node, Node] | None:
    """The general members of the series and of its noise."""
    members = [part for part in equation.walk() if part.kind is Kind.SUB and head(part) is not None]
    time = next((part.args[1] for part in members if part.args[1].is_a(Kind.NAME, "t", "n", "k", "i")), None)
    timed = [part for part in members if time is not None and time.text in mentions(part.args[1])]
    families = list(dict.fromkeys(part.args[0] for part in timed))
    if time is None or len(families) != 2 or time.text not in mentions(equation):
        return None
    series, noise = families
    declared = environment.declaration(noise.latex)
    is_white = any(entry.name == "noise" for entry in environment.hypotheses(noise.latex))
    is_named = "process" in environment.extents.cues or (declared is not None and bool(declared.hint.random))
    is_named |= time.text == "t" and noise.latex in _NOISE_NAMES[:2] and not environment.entries(noise.latex)
    if all(part.args[1] == time for part in timed) or not (is_white or (is_named and noise.latex in _NOISE_NAMES)):
        return None
    return Node(Kind.SUB, "", (series, time)), Node(Kind.SUB, "", (noise, time))


def _series(environment: Environment, equation: Node, series: Node, noise: Node, origin: Origin) -> None:
    key, time = series.args[0].latex, series.args[1].text
    extent = environment.extents.innermost(Part.SECTION, Part.PASSAGE, Part.ROW, Part.CASE)

    def usually(name: str, about: Node, *nodes: Node) -> None:
        said = Supposes(nodes or (about,), frozenset([subject(about).key]), name)
        environment.suppose(said, Standing.CONVENTION, extent, origin)

    for entry in environment.hypotheses(key):  # what was said of the series under another model
        is_own = entry.paragraph is environment.extents.paragraph and entry.standing is Standing.STATED
        entry.forgotten = not (entry.pinned or is_own or equation in entry.nodes)
    if environment.definitions(time):  # the $t$ of an earlier test is now the time
        environment.forget(time)
    process = Supposes((equation, series.args[0], noise.args[0]), frozenset())
    environment.add(process, [_PROCESS], Standing.CONVENTION, extent, origin)
    environment.declare(Declares(noise.args[0].latex, Hint(random=True, indices=1)), origin)
    _white_noise(environment, noise, usually, origin)
    if not environment.definitions(key):
        environment.declare(Declares(key, Hint(random=True, indices=1)), origin)
        if not any(entry.name == "stationary" for entry in environment.hypotheses(key)):
            usually("stationary", series)
        if not any(_is_explosive(entry) for name in mentions(equation) for entry in environment.hypotheses(name)):
            usually("causal", series, series, equation)
    lag = "h" if time == "k" else "k"
    for letter in sorted({"h", "k"} - mentions(equation)):
        if not environment.entries(letter):
            environment.declare(Declares(letter, Hint(Form.INTEGER)), origin)
    usual = [
        Defines(template(left, letter, key, lag), template(body, key, time, lag))
        for letter, body in _MOMENTS.items()
        for left in ("#1_{#3}", "#1(#3)", "#1_{#2}(#3)")
    ]
    for said in (*usual, Defines(template(r"\mu"), template(r"\mathrm{E}(#1)", series))):
        letter, known = said.left.factors[0].core.text, environment.definition_of(said.left, said.body)
        is_free = known is None or known.standing is Standing.CONVENTION or not known.in_force
        if is_free and letter not in mentions(equation) and environment.declaration(letter) is None:
            environment.define(said, Standing.CONVENTION, extent, origin)


def _is_explosive(entry: ScopeEntry) -> bool:
    r"""Whether it says something like $|\phi| > 1$, under which a stationary solution is not causal."""
    return entry.in_force and any(node.text in (">", r"\ge") and node.args[1].text == "1" for node in entry.nodes)


def _white_noise(environment: Environment, noise: Node, usually: Callable[..., None], origin: Origin) -> None:
    key = noise.args[0].latex
    said = [entry.content for entry in environment.hypotheses(key) if entry.in_force]
    stated = {one.name: one.nodes for one in said if isinstance(one, Supposes)}
    if "noise" in stated:
        variance = stated["noise"][1]
    else:
        own = template(r"\sigma_{#1}^2", key)
        variance = _variance(stated) or own
        usually("noise", noise, noise, variance)
    root = variance.args[0] if variance.kind is Kind.SUP else variance
    if root.latex.startswith(r"\sigma_") and not environment.entries(r"\sigma"):
        extent = environment.extents.innermost(Part.SECTION, Part.PASSAGE)
        environment.define(Defines(template(r"\sigma"), root), Standing.CONVENTION, extent, origin)
    if root is not variance and head(root) is not None and not environment.hypotheses(root.latex):
        usually("positive", root)


def _variance(stated: dict[str, tuple[Node, ...]]) -> Node | None:
    if "variance" in stated and stated["variance"][0].kind is Kind.RELATION:
        return stated["variance"][0].args[1]
    law = stated["law"][0].args[1].factors[-1] if "law" in stated and stated["law"][0].kind is Kind.RELATION else None
    parameters = law.args[0].items if law is not None and law.kind is Kind.GROUP and law.args else ()
    return parameters[1] if len(parameters) == 2 else None


def _linear_model(environment: Environment, equation: Node, origin: Origin) -> None:
    r"""After $y = X\beta + \varepsilon$, a hat may mean least squares."""
    left, right = equation.args
    if head(left) is None or right.kind is not Kind.SUM or len(right.args) != 2 or len(right.args[0].factors) != 2:
        return
    design, coefficients = right.args[0].factors
    if design.kind is not Kind.NAME or "X" not in variants(design.text) or coefficients.kind is not Kind.NAME:
        return
    hat = template(r"\hat{#1}", coefficients)
    usual = [
        Defines(hat, template(r"(#1^\top #1)^{-1} #1^\top #2", design, left)),
        Defines(template(r"\hat{#1}", left), template("#1 #2", design, hat)),
        Defines(template(design.text.replace("X", "H")), template(r"#1 (#1^\top #1)^{-1} #1^\top", design)),
    ]
    extent = environment.extents.innermost(Part.SECTION, Part.PASSAGE)
    for said in usual:
        if not environment.definitions(said.left.latex) and said.left.latex not in mentions(said.body):
            environment.define(said, Standing.POSSIBLE, extent, origin)
