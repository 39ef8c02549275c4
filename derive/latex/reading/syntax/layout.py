r"""A displayed formula, taken apart into chains of relations.

    a &= b + c            one chain, a = b + c - d = e, with the condition i = 1, ..., n
      &\quad - d
      &= e, \quad i = 1, \dots, n
    \Rightarrow f &= g    a second chain, linked to the first by IMPLIES

Rows are first joined into lines, where one plainly carries on from another. Each line is then cut at commas, wide
spaces, arrows and words, and each piece becomes a chain, a side condition, a label or a remark.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum
from functools import lru_cache
from itertools import pairwise

from derive.latex.reading import lexicon as lex
from derive.latex.reading.errors import ReadError, Span
from derive.latex.reading.heads import INDEX_LETTERS, constrained, has_optimum, mentions
from derive.latex.reading.scanner import Lexeme
from derive.latex.reading.syntax.brackets import Run, cut, is_operand, relates, statements
from derive.latex.reading.syntax.grammar import noted, relation, tree, without_displays
from derive.latex.reading.syntax.habits import with_thousands
from derive.latex.reading.syntax.macros import Macros
from derive.latex.reading.syntax.rows import BINARY, SPACING, is_solid, joined_lines, solid_tokens
from derive.latex.reading.syntax.tokeniser import expanded, tokenise
from derive.latex.reading.syntax.tokens import Token, Type
from derive.latex.reading.tree import Kind, Node, combined


class Link(Enum):
    """How a chain is joined to the one before."""

    NONE = "none"
    IMPLIES = "implies"
    IMPLIED = "impliedby"
    IFF = "iff"
    WHERE = "where"
    AND = "and"
    OR = "or"


@dataclass(frozen=True)
class Sign:
    text: str
    span: Span
    note: str = ""  # what \overset put on it
    approach: Node | None = None  # of an arrow, its n \to \infty


@dataclass(frozen=True)
class Chain:
    sides: tuple[Node, ...]
    signs: tuple[Sign, ...] = ()
    link: Link = Link.NONE
    conditions: tuple[Node, ...] = ()
    remarks: tuple[str, ...] = ()
    label: Node | None = None  # what stands before a colon
    row: int = 0  # chains on one line share it
    continues: bool = False  # it opens with a sign, so its first side is in an earlier formula

    @property
    def span(self) -> Span:
        return self.sides[0].span.to(self.sides[-1].span)

    def step(self, place: int) -> Node:
        """The relation that one sign states."""
        sign = self.signs[place]
        return relation(self.sides[place], sign.text, noted(self.sides[place + 1], sign.text, sign.note, sign.approach))


@dataclass(frozen=True)
class Formula:
    chains: tuple[Chain, ...] = ()
    labels: tuple[str, ...] = ()  # from \label and \tag
    remarks: tuple[str, ...] = ()  # all its words


def formula(text: str, macros: Macros | None = None) -> Formula:
    """The chains of a formula. Nothing is raised: a side that cannot be read is an UNREADABLE node."""
    try:
        return _formula(expanded(text, macros))
    except ReadError as error:
        return Formula((Chain((_unreadable(error.cause, error.span),)),))


@lru_cache(maxsize=4096)  # a document repeats its short formulas, and an editor all of them
def _formula(lexemes: tuple[Lexeme, ...]) -> Formula:
    tokens = without_displays(tokenise(lexemes))
    labels = tuple(token.text for token in tokens if token.type is Type.LABEL)
    drafts: list[_OpenChain] = []
    layout = _Layout(drafts)
    for line in joined_lines([token for token in tokens if token.type is not Type.LABEL]):
        layout.take(line)
    chains = _with_constraints([_chain(draft) for draft in drafts], drafts)
    return Formula(chains, labels, tuple(token.text for token in tokens if token.type is Type.TEXT))


def _with_constraints(chains: list[Chain], drafts: list[_OpenChain]) -> tuple[Chain, ...]:
    r"""Move what follows "subject to" under the optimum before it, so that no reading can leave it out."""
    optimum, is_subject = -1, False
    for place, (chain, draft) in enumerate(zip(chains, drafts, strict=True)):
        is_subject = draft.is_constraint or (is_subject and chain.link in (Link.NONE, Link.AND))
        if any(map(has_optimum, chain.sides)):
            optimum, is_subject = place, False
        elif is_subject and optimum >= 0:
            stated = [chain.step(at) for at in range(len(chain.signs))] or [
                _unreadable("a constraint is not read", chain.span)
            ]
            if chain.conditions:
                stated.append(_unreadable("a constraint for each index is not read", chain.span))
            sides = tuple(constrained(side, stated) for side in chains[optimum].sides)
            chains[optimum] = replace(chains[optimum], sides=sides)
    return tuple(chains)


def branches(step: Node) -> list[tuple[Span, Node]]:
    """A relation with `cases` as one side, as one implication for each branch. Any other is returned whole."""
    for place, side in enumerate(step.args if step.kind is Kind.RELATION else ()):
        if side.kind is not Kind.CASES:
            continue
        stated = [branch.args[1] for branch in side.args if len(branch.args) > 1]
        others = [Node(Kind.LOGIC, "not", (condition,), condition.span) for condition in stated]
        found = []
        for branch in side.args:
            claim = replace(step, args=(step.args[0], branch.args[0]) if place else (branch.args[0], step.args[1]))
            conditions = branch.args[1:] or others
            if conditions:
                claim = Node(Kind.LOGIC, "implies", (combined(Kind.LIST, conditions, ","), claim), step.span)
            found.append((branch.span, claim))
        return found
    return [(step.span, step)]


def _unreadable(cause: str, span: Span) -> Node:
    return Node(Kind.UNREADABLE, cause, (), span)


def _side(tokens: Run, span: Span) -> Node:
    try:
        return tree(tokens, span)
    except ReadError as error:
        return _unreadable(error.cause, error.span)


_REMARKS = {
    "since": "impliedby",
    "because": "impliedby",
    **dict.fromkeys(("s.t", "subject to", "such that"), "subject"),
}


@dataclass
class _Piece:
    tokens: list[Token]
    opener: str = ""  # a connective, or "comma", "colon", "space" or "remark"
    remarks: list[str] = field(default_factory=list)


@dataclass
class _OpenChain:
    tokens: list[Token]
    link: Link
    row: int
    label: Node | None = None
    conditions: list[Node] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    approach: Node | None = None
    is_constraint: bool = False  # it follows "subject to"


def _pieces(line: list[Token]) -> list[_Piece]:
    pieces = [_Piece([])]
    solid_after: list[Token | None] = [None] * (len(line) + 1)
    for place in range(len(line) - 1, -1, -1):
        solid_after[place] = line[place] if is_solid(line[place]) else solid_after[place + 1]
    related = False
    for place, token in enumerate(line):
        current, following = pieces[-1], solid_after[place + 1]
        last = current.tokens[-1] if current.tokens else None
        opener = None
        if token.sign in SPACING:
            joins = following is None or following.sign in lex.RELATIONS or following.sign in BINARY - {"-"}
            if following is not None and following.sign == "-":
                joins = not relates(cut(line[place:][:200], {","})[0][0])
            if related and [part.sign for part in line[place : place + 2]] == ["&", "&"] and following is not None:
                joins = joins and following.sign not in lex.RELATIONS  # the next column
            ended = last is not None and (is_operand(last) or last.sign in (",", r"\dots"))
            if joins or not ended or (token.sign == "&" and not related) or _inside_list(last, following):
                continue
            opener = "space"
        elif token.sign in lex.ARROWS:
            opener = token.text[1:]
        elif token.sign in (";", ".", r"\land"):
            opener = "comma"
        elif token.sign in (r"\forall", r"\lor"):
            opener = "if" if token.sign == r"\forall" else "or"
        elif token.sign == ":" and last is not None:
            opener = "colon"
        elif token.type is Type.TEXT and not _is_operand_text(token, last, following):
            opener = lex.connective(token.text)
            if opener in (None, "remark", "otherwise", "not"):
                current.remarks.append(token.text)
                opener = _REMARKS.get(token.text.lower().strip(" ,."), "remark")
        if opener is None:
            current.tokens += [token] if following and following.sign in ("_", "^") else solid_tokens([token])
            related = related or token.sign in lex.RELATIONS
        elif current.tokens:
            pieces.append(_Piece([], opener))
            related = False
        elif opener not in ("space", "comma", "") and not (opener == "if" and current.opener in ("where", "subject")):
            current.opener = opener
    return [part for piece in pieces for part in _at_commas(piece)]


def _inside_list(last: Token | None, following: Token | None) -> bool:
    dots = following is not None and following.sign == r"\dots"
    return last is not None and last.sign == "," and dots


def _is_operand_text(token: Token, last: Token | None, following: Token | None) -> bool:
    r"""Whether words stand for a quantity, as in `\text{total cost} = a + \text{fixed part}`."""
    if lex.connective(token.text) is not None:
        return False
    if last is not None:
        return last.sign in lex.RELATIONS or last.sign in BINARY
    return following is not None and (following.sign in lex.RELATIONS or following.sign in (":", "_", "^", "+"))


def _at_commas(piece: _Piece) -> list[_Piece]:
    tokens = with_thousands(piece.tokens)
    punctuated = bool(tokens) and tokens[-1].sign == ","
    while tokens and tokens[-1].sign == ",":
        tokens = tokens[:-1]
    # In `a = \dots, = b` the comma parts nothing.
    tokens = [
        t
        for t, after in zip(tokens, [*tokens[1:], None], strict=False)
        if not (t.sign == "," and after and after.sign == "=")
    ]
    parts = statements(tokens) if relates(tokens) else [tokens]
    pieces = [_Piece(part, "comma" if place else piece.opener) for place, part in enumerate(parts)]
    pieces[-1].remarks = piece.remarks
    return [*pieces, _Piece([], "comma")] if punctuated else pieces


class _Layout:
    def __init__(self, drafts: list[_OpenChain]) -> None:
        self.drafts = drafts
        self.open: list[_OpenChain] = []  # those that a line starting with a sign would carry on, by column
        self.link = Link.NONE
        self.row = -1
        self.is_subject = False

    def take(self, line: list[Token]) -> None:
        self.row += 1
        own: list[_OpenChain] = []
        early: list[Node] = []
        remarks: list[str] = []
        label, conditional, punctuated = None, False, False
        pieces = _pieces(line)
        for place, piece in enumerate(pieces):
            if piece.opener in {link.value for link in Link}:
                self.link = Link(piece.opener)
            elif piece.opener == "subject":
                self.link, self.is_subject = Link.WHERE, True
            conditional = piece.opener == "if" or (conditional and piece.opener in ("comma", "space", "and"))
            tokens, targets = piece.tokens, own or self.open
            before_colon = place + 1 < len(pieces) and pieces[place + 1].opener == "colon"
            if not tokens:
                pass
            elif own and _is_approach(_unbracketed(tokens), own[-1]):
                own[-1].approach = _side(_unbracketed(tokens), tokens[0].span)
            elif conditional or (own and self.link is Link.NONE and _is_condition(tokens, own[-1])):
                condition = _side(_unbracketed(tokens), tokens[0].span)
                trailing = bool(own) or not any(later.tokens for later in pieces[place + 1 :])
                if relates(_unbracketed(tokens)) or condition.kind in (Kind.UNREADABLE, Kind.LOGIC):
                    for conditions in [draft.conditions for draft in targets] if trailing else [early]:
                        conditions.append(condition)
                # A leading condition ends with its first statement, unless more bounds follow.
                conditional = conditional and trailing
                self.link = Link.NONE if self.link is Link.AND else self.link
            elif before_colon and not relates(tokens):
                label = _side(tokens, tokens[0].span)
            elif before_colon and not own and len(tokens) == 3 and pieces[place + 1].tokens:  # as in t = 1: ...
                early.append(_side(tokens, tokens[0].span))
            elif tokens[0].sign in lex.RELATIONS and self.open and self.link in (Link.NONE, Link.IMPLIES):
                draft = own[-1] if len(own) >= len(self.open) else self.open[len(own)]
                draft.tokens += tokens
                own += [] if any(draft is other for other in own) else [draft]
                self.link = Link.NONE
            elif own and not relates(tokens) and piece.opener in ("space", "remark") and relates(own[-1].tokens):
                earlier = pieces[:place]
                worded = any(part.opener == "if" or " " in "".join(part.remarks) for part in earlier)
                if not punctuated and not worded and not _is_aside(tokens):
                    own[-1].tokens.append(Token(Type.BAD, "it is not clear how this joins the formula", tokens[0].span))
            else:
                draft = _OpenChain(tokens, self.link, self.row, label, list(early), remarks, None, self.is_subject)
                self.is_subject = False
                if self.link in (Link.IMPLIES, Link.IFF, Link.IMPLIED):
                    own, self.open = [], []
                own.append(draft)
                self.drafts.append(draft)
                self.link, remarks = Link.NONE, []
            punctuated = not tokens and piece.opener == "comma"
            (own[-1].remarks if own else remarks).extend(piece.remarks)
        if own:
            stated = [draft for draft in own if draft.link is not Link.WHERE] or own
            aligned = _aligned_signs(line)
            self.open = [draft for draft in stated if any(token.span in aligned for token in draft.tokens)] or stated[
                -1:
            ]
        elif self.open:
            self.open[0].remarks += remarks


def _aligned_signs(line: Run) -> set[Span]:
    """Where the relation signs stand that the next row lines up with."""
    pairs = [pair for pair in pairwise(line) if "&" in (pair[0].sign, pair[1].sign)]
    return {token.span for pair in pairs for token in pair if token.sign in lex.RELATIONS}


def _unbracketed(tokens: list[Token]) -> Run:
    return tokens[0].inner if len(tokens) == 1 and tokens[0].type is Type.GROUP and tokens[0].text == "()" else tokens


def _is_approach(tokens: Run, main: _OpenChain) -> bool:
    r"""Whether a piece after an arrow only says what tends where: `n \to \infty`."""
    is_arrow = 3 <= len(tokens) <= 5 and tokens[0].type is Type.NAME and tokens[1].sign == r"\to" and not tokens[1].note
    return is_arrow and any(token.sign == r"\to" for token in main.tokens) and len(main.tokens) > 3


def _is_aside(tokens: Run) -> bool:
    """A number or words in brackets, or a lone word."""
    if len(tokens) > 1:
        return False
    parts = tokens[0].inner if tokens[0].text in ("()", "[]") else tokens
    worded = any(part.type is Type.TEXT or part.text.startswith(r"\mathrm") for part in parts)
    numbered = tokens[0].type is Type.GROUP and all(
        part.type is Type.NUMBER or part.sign in ("*", ".") for part in parts
    )
    return worded or numbered or tokens[0].sign == r"\dots" or relates(parts)


def _is_condition(tokens: list[Token], main: _OpenChain) -> bool:
    r"""Whether a piece after a statement only says where that holds: `i = 1, \dots, n`, `h > 0`, `(x \ne 0)`."""
    inner = _unbracketed(tokens)
    signs = {token.sign for token in inner} & lex.RELATIONS
    if not signs or not relates(main.tokens) or any(token.type is Type.TEXT for token in inner):
        return False
    if inner is not tokens or (signs == {"="} and any(token.sign == "," for token in inner)):
        return True
    main_signs = {token.sign for token in main.tokens} & lex.RELATIONS
    node = _side(inner, inner[0].span)
    plain = not any(part.kind in (Kind.SUB, Kind.UNREADABLE) for part in node.walk())
    if signs == {"="}:
        indices = mentions(node) <= INDEX_LETTERS and _names(inner) & _names(main.tokens[1:])
        return plain and bool(indices) and len(inner) <= 5
    if not signs <= lex.ORDERS | {r"\in"}:
        return False
    if main_signs <= lex.ORDERS | {r"\in"}:  # one bound among others, unless it is on an index or a lone symbol
        lone = len(inner) == 3 and len(main.tokens) > 5
        return plain and (lone or mentions(node) <= INDEX_LETTERS) and bool(_names(inner) & _names(main.tokens))
    return plain or (len(inner) <= 7 and not any(token.type is Type.GROUP and token.text for token in inner))


def _names(tokens: Run) -> set[str]:
    found, pending = set(), list(tokens)
    while pending:
        token = pending.pop()
        found |= {token.text} if token.type is Type.NAME else set()
        pending += token.inner
    return found


def _chain(draft: _OpenChain) -> Chain:
    pieces, separators = cut(draft.tokens, lex.RELATIONS)
    sides, signs = [_side(pieces[0], draft.tokens[0].span)], list[Sign]()
    for place, (sign, piece) in enumerate(zip(separators, pieces[1:], strict=True), 1):
        inner = place < len(separators)
        if inner and piece and all(token.sign == r"\dots" for token in piece) and sign.text == separators[place].text:
            continue
        side = _side(piece, sign.span)
        if inner and (seam := _seam(piece)) is not None:
            side = _unreadable("it is not clear whether a new equation starts here", seam)
        sides.append(side)
        approach = _side(sign.inner, sign.span) if sign.inner else draft.approach if sign.text == r"\to" else None
        signs.append(Sign(sign.text, sign.span, sign.note, approach))
    conditions, remarks = tuple(draft.conditions), tuple(draft.remarks)
    return Chain(tuple(sides), tuple(signs), draft.link, conditions, remarks, draft.label, draft.row, not pieces[0])


def _seam(side: Run) -> Span | None:
    r"""Where `a = b \; c = d` may be two equations: a lone symbol after a space, just before the next sign."""
    for place in range(len(side) - 1, max(len(side) - 6, 0), -1):
        token = side[place]
        if token.type is Type.NAME:
            return token.span if token.wide and is_operand(side[place - 1]) else None
        if token.sign not in ("_", "^") and (token.type is not Type.GROUP or token.text):
            break
    return None
