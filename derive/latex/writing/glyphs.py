"""The LaTeX commands that Quod will write, with their Unicode. All of them come with amsmath and amssymb."""

from __future__ import annotations


def _table(rows: str) -> dict[str, str]:
    return {"\\" + name: glyph for name, _, glyph in (row.partition(":") for row in rows.split())}


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


LETTERS = _table("""
    alpha:α beta:β gamma:γ delta:δ varepsilon:ε epsilon:ϵ zeta:ζ eta:η theta:θ vartheta:ϑ iota:ι kappa:κ lambda:λ
    mu:μ nu:ν xi:ξ pi:π varpi:ϖ rho:ρ varrho:ϱ sigma:σ varsigma:ς tau:τ upsilon:υ phi:φ varphi:φ chi:χ psi:ψ omega:ω
    Gamma:Γ Delta:Δ Theta:Θ Lambda:Λ Xi:Ξ Pi:Π Sigma:Σ Upsilon:Υ Phi:Φ Psi:Ψ Omega:Ω varGamma:Γ varDelta:Δ
    varTheta:Θ varLambda:Λ varPi:Π varSigma:Σ varPhi:Φ varPsi:Ψ varOmega:Ω ell:ℓ hbar:ℏ imath:ı jmath:ȷ infty:∞
    partial:∂ nabla:∇ top:⊤ intercal:⊤ bot:⊥ prime:′ dots:… ldots:… cdots:⋯ vdots:⋮ ddots:⋱ forall:∀ exists:∃ neg:¬
    emptyset:∅ varnothing:∅ dagger:† square:□ vert:| Vert:‖ |:‖ backslash:\\ %:% #:# &:& _:_ $:$
""")
BINARY = {"+": "+", "-": "−"} | _table("""
    pm:± mp:∓ times:× cdot:· div:÷ odot:⊙ otimes:⊗ oplus:⊕ circ:∘ bullet:• ast:∗ star:⋆ cap:∩ cup:∪ wedge:∧ vee:∨
    land:∧ lor:∨ setminus:∖
""")
RELATION = {"=": "=", "<": "<", ">": ">", ":": ":"} | _table("""
    ne:≠ neq:≠ le:≤ leq:≤ ge:≥ geq:≥ leqslant:≤ geqslant:≥ approx:≈ sim:∼ simeq:≃ equiv:≡ propto:∝ in:∈ notin:∉
    subset:⊂ subseteq:⊆ succ:≻ succeq:⪰ prec:≺ preceq:⪯ perp:⟂ mid:| to:→ rightarrow:→ leftarrow:← mapsto:↦
    Rightarrow:⇒ Leftarrow:⇐ Leftrightarrow:⇔ implies:⟹ iff:⟺ Longrightarrow:⟹ Longleftrightarrow:⟺ ll:≪ gg:≫
    nsim:≁ triangleq:≜
""")
OPENING = {"(": "(", "[": "["} | _table("{:{ langle:⟨ lvert:| lVert:‖ lfloor:⌊ lceil:⌈")
CLOSING = {")": ")", "]": "]"} | _table("}:} rangle:⟩ rvert:| rVert:‖ rfloor:⌋ rceil:⌉")
LARGE = _table("sum:∑ prod:∏ int:∫ bigcup:⋃ bigcap:⋂")
FUNCTIONS = {
    name: name[1:] for name in _commands("arg arccos arcsin arctan cos cosh cot det dim exp inf ker lim ln log max min")
} | _table("Pr:Pr sin:sin sinh:sinh sup:sup tan:tan tanh:tanh")
GLYPHS = LETTERS | BINARY | RELATION | OPENING | CLOSING | LARGE | FUNCTIONS
DELIMITERS = frozenset({*OPENING, *CLOSING, ".", "|", "/", r"\|", r"\vert", r"\Vert"})

# In ems.
SPACES = {r"\,": 0.17, r"\:": 0.22, r"\;": 0.28, r"\!": -0.17, "\\ ": 0.33, "~": 0.33, r"\quad": 1.0, r"\qquad": 2.0}
STYLES = _commands("displaystyle textstyle")
SIZES = frozenset(size + side for size in _commands("big Big bigg Bigg") for side in ("", "l", "r"))

ACCENTS = _table("""
    hat:\u0302 widehat:\u0302 bar:\u0304 overline:\u0305 tilde:\u0303 widetilde:\u0303 vec:\u20d7 dot:\u0307
    ddot:\u0308 check:\u030c breve:\u0306 underline:\u0332
""")
FONTS = _commands("mathrm mathbf mathit mathsf mathtt mathbb mathcal mathfrak boldsymbol operatorname")
FRACTIONS = _commands("frac tfrac dfrac")
ARGUMENTS = dict.fromkeys([*ACCENTS, *FONTS, r"\sqrt"], 1) | dict.fromkeys(
    FRACTIONS | _commands("binom overset underset stackrel"), 2
)
TEXTS = _commands("text textrm textit textbf textsf texttt mbox")
ENVIRONMENTS = frozenset({"pmatrix", "bmatrix", "vmatrix", "matrix", "smallmatrix", "cases", "aligned"})
# Commands of packages that a paper may not load.
SYNONYMS = {r"\bm": r"\boldsymbol", r"\mathscr": r"\mathcal", r"\mathds": r"\mathbb", r"\lt": "<", r"\gt": ">"}

SUPERSCRIPTS = dict(zip("0123456789+−=()⊤Tijkmnpt′*∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵀᵀⁱʲᵏᵐⁿᵖᵗ′**", strict=True))
SUBSCRIPTS = dict(zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))

# How to write, in mathematics, a character that pdflatex does not know.
FROM_UNICODE = (
    {glyph: "^{" + plain.replace("−", "-") + "}" for plain, glyph in SUPERSCRIPTS.items() if not glyph.isascii()}
    | {glyph: "_{" + plain.replace("−", "-") + "}" for plain, glyph in SUBSCRIPTS.items()}
    | {glyph: command for command, glyph in reversed(GLYPHS.items()) if not glyph.isascii()}
    | {"ᵀ": r"^{\top}", "′": "'", "ℝ": r"\mathbb{R}", "ℤ": r"\mathbb{Z}", "½": r"\tfrac{1}{2}", "µ": r"\mu"}
)
