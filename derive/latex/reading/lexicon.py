"""The words and signs of mathematical LaTeX, each with the one spelling that the rest of the reader uses."""

from __future__ import annotations


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: canonical for canonical, spellings in table.items() for spelling in spellings.split()}


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = _commands(
    "alpha beta gamma delta varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi rho varrho "
    "sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
LETTERS = GREEK | _commands("ell hbar imath jmath")
PREFIXES = _commands("sum prod int iint iiint oint partial nabla lim limsup liminf bigcup bigcap")
CONSTANTS = _commands("infty top emptyset")

SYNONYMS = _spellings(
    {
        r"\varepsilon": r"\epsilon ε ϵ",
        r"\phi": "φ ϕ",
        r"\mu": "µ",
        r"\ell": "ℓ",
        r"\Delta": r"\varDelta ∆",
        r"\Sigma": r"\varSigma",
        r"\Lambda": r"\varLambda",
        r"\Gamma": r"\varGamma",
        r"\Phi": r"\varPhi",
        r"\Psi": r"\varPsi",
        r"\Theta": r"\varTheta",
        r"\Omega": r"\varOmega",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": "∫",
        r"\iint": "∬",
        r"\bigcup": "⋃",
        r"\bigcap": "⋂",
        r"\partial": "∂",
        r"\nabla": r"∇ \triangledown \bigtriangledown",
        r"\infty": r"∞ \infin",
        r"\top": r"\intercal ⊤ ⊺",
        r"\emptyset": r"\varnothing ∅",
        r"\sqrt": "√",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \dotsi \dotso \hdots \vdots \ddots … ⋯ ⋮ ⋱",
        "-": "− – — ‐ ‑",
        "'": r"′ ’ ‘ ´ ʹ \prime",
        "*": r"\ast \star ∗ ⋆",
        ",": "、",
        ".": "。",
        ":": r"\colon ∶",
        "/": r"\div ÷ ∕ ⁄ \slash",
        r"\cdot": r"· ⋅ ∙ • \cdotp \bullet \centerdot",
        r"\times": "×",
        r"\odot": "⊙",
        r"\circ": "∘",
        r"\otimes": "⊗",
        r"\pm": "±",
        r"\mp": "∓",
        r"\cap": "∩",
        r"\cup": "∪",
        r"\setminus": r"\backslash",
        "[": r"\lbrack 【",
        "]": r"\rbrack 】",
        "(": r"\lparen",
        ")": r"\rparen",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "|": r"\vert \mid ∣",
        r"\|": r"\Vert \parallel ‖ ∥",
        r"\langle": "⟨ 〈",
        r"\rangle": "⟩ 〉",
        r"\lfloor": "⌊",
        r"\rfloor": "⌋",
        r"\lceil": "⌈",
        r"\rceil": "⌉",
        "<": r"\lt",
        ">": r"\gt",
        r"\le": r"\leq \leqslant \leqq ≤ ⩽ ≦",
        r"\ge": r"\geq \geqslant \geqq ≥ ⩾ ≧",
        r"\ne": r"\neq ≠",
        ":=": r"\coloneqq \coloneq \triangleq \doteq \defeq \eqdef ≔ ≜ ≝",
        "=:": r"\eqqcolon ≕",
        r"\equiv": "≡",
        r"\approx": r"\simeq \cong \approxeq \thickapprox \asymp ≈ ≃ ≅",
        r"\propto": r"\varpropto ∝",
        r"\sim": r"\thicksim \backsim ∼",
        r"\in": "∈ ∊",
        r"\notin": "∉",
        r"\subset": r"\subseteq ⊂ ⊆",
        r"\perp": r"\bot \Perp \upmodels ⊥ ⟂ ⫫",
        r"\succ": "≻",
        r"\succeq": r"\succcurlyeq ⪰ ≽",
        r"\prec": "≺",
        r"\preceq": r"\preccurlyeq ⪯ ≼",
        r"\ll": "≪",
        r"\gg": "≫",
        r"\to": r"\rightarrow \longrightarrow \rarr → ⟶",
        r"\mapsto": r"\longmapsto ↦",
        r"\rightsquigarrow": r"\leadsto ⇝",
        r"\downarrow": r"\searrow ↓",
        r"\uparrow": r"\nearrow ↑",
        r"\gets": r"\leftarrow \longleftarrow ←",
        r"\implies": r"\Rightarrow \Longrightarrow \Downarrow \therefore \Rarr ⇒ ⟹ ⇓ ∴",
        r"\impliedby": r"\Leftarrow \Longleftarrow \Uparrow \because ⇐ ⟸ ∵",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow \Updownarrow ⇔ ⟺ ↔ ⇕",
        r"\land": r"\wedge ∧",
        r"\lor": r"\vee ∨",
        r"\neg": r"\lnot ¬",
        r"\forall": "∀",
        r"\exists": "∃",
        r"\\": r"\cr \newline",
        r"\quad": r"\qquad \hfill",
        r"\hat": r"\widehat",
        r"\bar": r"\overline \widebar",
        r"\tilde": r"\widetilde",
        r"\check": r"\widecheck",
        r"\vec": r"\overrightarrow",
    }
)

RELATIONS = frozenset({"=", "<", ">", ":=", "=:"}) | _commands(
    "le ge ne equiv approx propto sim in notin subset perp succ succeq prec preceq ll gg to mapsto gets lesssim gtrsim"
)
ORDERS = frozenset({"<", ">", r"\le", r"\ge", r"\ne"})
ARROWS = _commands("implies impliedby iff")
SIGNS = frozenset({"+", "-", r"\pm", r"\mp"})
TIMES = frozenset({"*", "/"}) | _commands("cdot times odot circ otimes cap cup setminus")
SET_SIGNS = _commands("cap cup setminus bigcup bigcap")
ACCENTS = _commands("hat bar tilde check vec dot ddot breve acute grave mathring underline")
BRACKETS = {"(": "(", "[": "[", r"\{": "{", r"\langle": "⟨", r"\lfloor": "⌊", r"\lceil": "⌈"}
CLOSERS = {")": ")", "]": "]", r"\}": "}", r"\rangle": "⟩", r"\rfloor": "⌋", r"\rceil": "⌉"}
BARS = frozenset({"|", r"\|"}) | _commands("lvert rvert lVert rVert")
STRUCTURE = _commands("dots land lor neg forall exists over choose quad dagger % #") | {r"\\"}

FONTS = _spellings(
    {
        "bold": r"\mathbf \boldsymbol \bm \pmb \bold \mathbfit \symbf \boldmath \bf",
        "upright": r"\mathrm \operatorname \mathsf \mathtt \mathup \rm \sf \tt",
        "italic": r"\mathit \it",
        "mathbb": r"\mathbb \Bbb \mathds \mathbbm",
        "mathcal": r"\mathcal \mathscr \cal",
        "mathfrak": r"\mathfrak",
    }
)
FONT_SWITCHES = _commands("bf rm sf tt it cal boldmath")
TEXTS = _commands(
    "text textrm textit textsf texttt textnormal textup textsc textbf emph mbox hbox intertext shortintertext"
)
SIZERS = _commands(
    "left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm biggm mleft mright"
)
IGNORED = _commands(
    "displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag hline hdashline strut "
    "mathstrut allowbreak nobreak relax protect xspace qed qedhere square blacksquare Box checkmark centering small "
    "tiny scriptsize footnotesize normalsize large Large LARGE huge Huge ! , / thinspace negthinspace displaybreak "
    "pause"
) | {"$", r"\(", r"\)", r"\[", r"\]"}
SPACES = _commands(": ; > enspace medspace thickspace space") | {"\\ ", "~"}
SKIPPED_WITH_ARGUMENT = _commands("phantom hphantom vphantom vspace color cline noalign mspace")
SKIPS = _commands("kern mkern hskip mskip")  # a length follows, with no braces
REVEALS = _commands("alert uncover visible onslide structure action")
REPLACES = _commands("only alt temporal invisible")
TRANSPARENT = _commands("cancel bcancel xcancel mathllap mathrlap fbox alert") | _commands(
    "boxed mathop mathrel mathbin mathord ensuremath smash mathclap mathnormal lefteqn substack"
)

DISPLAYS = frozenset(
    {"equation", "displaymath", "math", "align", "aligned", "alignat", "alignedat", "flalign", "eqnarray", "gather"}
    | {"gathered", "multline", "multlined", "split", "subequations", "dmath", "IEEEeqnarray", "subarray"}
)
MATRICES = frozenset({"matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "smallmatrix", "array"})
MATRICES |= {"psmallmatrix", "bsmallmatrix"}

# Operators that are written as words, by their lower-case spellings.
OPERATOR_WORDS = _spellings(
    {
        "Var": "var variance",
        "Cov": "cov covariance",
        "Corr": "corr cor",
        "sd": "sd std",
        "tr": "tr trace",
        "sign": "sign sgn",
        "rank": "rank rk",
        "arctan": "arctan atan",
        "sigmoid": "sigmoid expit",
        **{
            word: word
            for word in ("log", "ln", "exp", "det", "diag", "sin", "cos", "tan", "cot", "sec", "sinh", "cosh", "tanh")
        },
        **{word: word for word in ("min", "max", "argmin", "argmax", "arg", "sup", "inf", "logit", "lg", "sqrt")},
        **{word: word for word in ("arcsin", "arccos", "csc", "abs", "erf", "erfc", "digamma", "trigamma")},
        **{word: word for word in ("softmax", "softplus", "relu")},
        "arctanh": "arctanh artanh atanh",
        "plim": "plim",
    }
)
EXPECTATION, PROBABILITY, VARIANCE = r"\mathbb{E}", r"\mathbb{P}", r"\mathbb{V}"
DIFFERENTIAL, EULER, CONSTANT = r"\mathrm{d}", r"\mathrm{e}", r"\mathrm{const}"
SPECIAL_WORDS = {
    "lim": r"\lim",
    "vec": r"\operatorname{vec}",
    **{"E": EXPECTATION, "P": PROBABILITY, "Pr": PROBABILITY, "Prob": PROBABILITY, "d": DIFFERENTIAL, "e": EULER},
    **dict.fromkeys(("const", "constant", "Const", "constants", "cst"), CONSTANT),
}
# Runs of italic letters that are one name, not a product.
ACRONYMS = frozenset(
    {"SSE", "SSR", "SST", "RSS", "TSS", "ESS", "MSE", "MSR", "RMSE", "MAE", "SSTO", "AIC", "BIC", "VIF", "ACF", "PACF"}
    | {"SXX", "SXY", "SYY", "Bias", "bias", "lim", "const", "ELBO", "MLE", "OLS", "ARMA", "ARIMA", "GARCH"}
    | {"Bernoulli", "Binomial", "Poisson", "Beta", "Gamma", "Uniform", "Unif", "Normal", "Bern", "Bin", "Pois"}
)
CALLED_ACRONYMS = frozenset(
    {"SE", "se", "KL", "Pr", "AR", "MA", "WN", "Exp", "IG", "LL", "NLL", "vec", "Dir", "ReLU"}
)  # names only before a bracket

CONNECTIVES = {
    **dict.fromkeys(("for", "for all", "for any", "for each", "for every", "if", "when", "whenever"), "if"),
    **dict.fromkeys(("provided", "provided that", "as long as", "当", "若", "如果", "对", "对于", "对任意"), "if"),
    **dict.fromkeys(("where", "with", "其中"), "where"),
    **dict.fromkeys(("and", "且", "和", "并且"), "and"),
    **dict.fromkeys(("or", "或", "或者"), "or"),
    **dict.fromkeys(("so", "so that", "hence", "thus", "then", "therefore", "implies", "则", "所以", "故"), "implies"),
    **dict.fromkeys(("iff", "if and only if", "i.e", "that is", "即", "当且仅当"), "iff"),
    **dict.fromkeys(("otherwise", "else", "elsewhere", "o.w", "o/w", "其他", "其它", "否则"), "otherwise"),
    **dict.fromkeys(("s.t", "subject to", "such that", "since", "because", "as", "by", "iid", "i.i.d"), "remark"),
    "not": "not",
    "时": "",
}


def operator(word: str) -> str:
    return rf"\operatorname{{{word}}}"


def is_operator(name: str) -> bool:
    """Whether a name is an operator whatever is declared."""
    return name in PREFIXES or name.startswith(r"\operatorname") or name in (EXPECTATION, PROBABILITY, VARIANCE)


def connective(words: str) -> str | None:
    return CONNECTIVES.get(" ".join(words.lower().strip(" ,.:;").split()))
