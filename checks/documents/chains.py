"""Sentence by sentence and sign by sign: what is given goes into the context, and the rest is examined."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from checks.documents.evidence import Surroundings
from checks.documents.finding import Finding
from checks.documents.policy import weigh
from checks.documents.regions import check_region, like_runs
from checks.documents.source import Excerpt
from checks.documents.steps import Role, Step
from derive.inquiry.consistency import rival_of
from derive.inquiry.examination import HOLDS, Examination, examine, is_transposed, is_vacuous
from derive.latex.reading import Kind, Node, ReadError, ShapeClash, branches, head, mentions, relation
from derive.latex.writing import describe
from derive.prose.context import Context, Standing
from derive.prose.cues import SUPPOSING, Mood
from derive.prose.models import is_another_model
from derive.prose.passage import Passage, Statement, enter, is_constant, is_new, take
from derive.prose.posing import propositions, value_of
from derive.prose.sentences import Math, Sentence
from derive.prose.subjects import subject
from derive.prose.supposing import define, is_circular, meaning_of
from derive.results import Verdict

_NEVER_CLAIMS = (":=", "=:", r"\in", r"\gets", r"\to", r"\mapsto")
_ALARMS = (Verdict.REFUTED, Verdict.CONDITIONAL)


class Checker:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.last_side: Node | None = None  # what a formula that opens with "=" goes on from
        self.last_math: Math | None = None
        self.puzzles = 0  # steps of this section that were not understood

    def open_section(self, level: int) -> None:
        self.context.open_section(level)
        self.last_side, self.puzzles = None, 0

    def sentence(self, sentence: Sentence) -> list[Finding]:
        findings: list[Finding] = []
        try:
            self.context.fresh.clear()
            passage = enter(self.context, sentence)
            findings += self._contradictions(passage)
            for statements in like_runs(passage):
                region = check_region(self.context, passage, statements)
                findings += region
                for statement in () if region else statements:
                    findings += self._chain(passage, statement)
                    findings += self._contradictions(passage)
            for parsed in passage.formulas.values():
                self.context.seen.update(
                    key for chain in parsed.chains for side in chain.sides for key in mentions(side)
                )
        except Exception as error:  # whatever went wrong here, the rest of the document can still be checked
            findings += [_failure(math.origin, error) for math in sentence.formulas[:1]]
        return sorted(findings, key=lambda finding: finding.sign.start)

    def _contradictions(self, passage: Passage) -> Iterator[Finding]:
        """A later hypothesis replaces an earlier one that it contradicts, unless they are stated together."""
        context = self.context
        for fact in [fact for fact in context.fresh if fact.alive and fact.standing is Standing.STATED]:
            rival = rival_of(context, fact)
            if rival is None:
                continue
            if not rival.pinned and (rival.paragraph != fact.paragraph or rival.local or fact.local):
                context.overrule(rival, fact)
            elif passage.formulas:
                first, second = map(describe, propositions(context, (rival, fact)))
                excerpt: Excerpt = [*passage.formulas][-1].origin
                reason = f"these hypotheses contradict each other, so nothing is proved by them: {first}, and {second}"
                yield Finding(Verdict.UNKNOWN, excerpt.span(), excerpt.text.strip(), reason, excerpt.span())
        context.fresh.clear()

    def _chain(self, passage: Passage, statement: Statement) -> list[Finding]:
        chain = statement.chain
        if not chain.signs:
            return self._unreadable(statement)
        sides = list(chain.sides)
        if chain.continues and self.last_side is not None and statement.math.display:
            sides[0] = replace(self.last_side, span=chain.signs[0].span)
        # "Let $a = b = 0$" gives a value to each, and does not define the one by the other.
        sets_all = statement.mood in SUPPOSING and all(map(head, sides[:-1])) and is_constant(sides[-1])
        sets_all &= all(sign.text == "=" for sign in chain.signs)
        findings: list[Finding] = []
        verdicts: list[Verdict] = []
        for place, sign in enumerate(chain.signs):
            # A side that cannot be read is stepped over, where both its signs say "equals".
            start = place
            while start and sides[start].kind is Kind.UNREADABLE and chain.signs[start - 1].text == "=":
                start -= 1
            node = relation(sides[start], sign.text, sides[-1] if sets_all else sides[place + 1])
            step = Step(passage, statement, place, node, sign.span)
            around = Surroundings(tuple(sides), tuple(verdicts), self.puzzles)
            try:
                found = self._step(step, around)
            except Exception as error:  # as above
                found = [step.finding(Verdict.UNKNOWN, _internal(error))]
            verdicts.append(next((one.verdict for one in found if one.verdict not in HOLDS), found[0].verdict))
            if verdicts[-2:] == [Verdict.REFUTED] * 2 and step.left_opens_line:
                reason = f"its right side is the one refuted on {step.where}"
                findings[-1] = replace(findings[-1], verdict=Verdict.UNKNOWN, reason=reason, judgement=None, fix=None)
            findings += found
            if verdicts[-1] is Verdict.UNKNOWN and step.is_equation:
                self.puzzles += 1
        self._settle(statement, sides, verdicts)
        self.context.seen.update(key for side in sides for key in mentions(side))
        if statement.math.display:
            self.last_side = sides[-1]
        return findings

    def _unreadable(self, statement: Statement) -> list[Finding]:
        excerpt: Excerpt = statement.math.origin
        bad = statement.chain.sides[0]
        if not statement.math.display and not any(sign in excerpt.text for sign in "=<>"):
            return []
        spot = excerpt.span(bad.span.start, bad.span.end)
        return [Finding(Verdict.UNKNOWN, spot, " ".join(excerpt.text.split())[:500], bad.text, spot)]

    def _settle(self, statement: Statement, sides: list[Node], verdicts: list[Verdict]) -> None:
        """In `L = a = b`, where `a = b` was not decided, `b` is the form of `L` that the text goes on with."""
        signs = [sign.text for sign in statement.chain.signs]
        if len(sides) < 3 or verdicts[0] not in (Verdict.GIVEN, Verdict.UNKNOWN) or not {"=", ":="}.issuperset(signs):
            return
        written = head(sides[0])
        if written is None or (verdicts[0] is Verdict.UNKNOWN and meaning_of(self.context, sides[0], sides[-1])):
            return
        parameters = frozenset().union(*map(mentions, written.arguments))
        for side in reversed(sides[2:]):
            explicit = parameters <= mentions(side) and not parameters <= mentions(sides[1])
            open_question = (
                any(earlier in (Verdict.UNKNOWN, Verdict.GIVEN) for earlier in verdicts[1:])
                or verdicts[0] is Verdict.UNKNOWN
            )
            if any(one in _ALARMS for one in verdicts) or is_constant(side) or head(side) is not None:
                continue
            if (explicit or open_question) and not is_circular(self.context, sides[0], side):
                try:
                    if not value_of(self.context, side).loose:
                        define(self.context, sides[0], side)
                        return
                except ReadError:
                    continue

    def _step(self, step: Step, around: Surroundings) -> list[Finding]:
        context, node = self.context, step.node
        if step.statement.chain.continues and not step.place and node.args[0].kind is Kind.UNREADABLE:
            return [step.finding(Verdict.GIVEN, "its left side is in words")]
        if bad := next((side for side in node.args if side.kind is Kind.UNREADABLE), None):
            why = f"{step.where} says something of it that could not be read"
            context.doubt((key for side in node.args if head(side) for key in [subject(side).key]), why)
            if step.is_equation and not step.place and head(node.args[0]) and step.role is not Role.ASSERTED:
                context.retract(subject(node.args[0]).key)
            return [step.unread(ReadError(bad.text, bad.span))]
        if self._is_given(step):
            return self._given(step)
        findings = []
        for span, branch in branches(node):
            part = replace(step, node=branch, sign=step.sign if branch is node else span)
            found = examine(context, branch, step.statement.chain.conditions)
            findings.append(self._verdict(part, found, around))
        if all(finding is not None for finding in findings):
            decided = [finding for finding in findings if finding is not None]
            if step.is_equation and not found.failures and any(one.verdict is Verdict.UNKNOWN for one in decided):
                self._remember_puzzle(step)
            return decided
        if any(finding is not None and finding.verdict in _ALARMS for finding in findings):
            return [finding for finding in findings if finding is not None]
        return self._given(step)

    def _remember_puzzle(self, step: Step) -> None:
        """An equation that was not understood may be a constraint on its symbols."""
        if not step.is_continuation:
            self.context.doubt(mentions(step.node), f"{step.where} says something of it that was not understood")

    def _verdict(self, step: Step, found: Examination, around: Surroundings) -> Finding | None:
        """None if the step is to be taken as given after all."""
        if found.judgement is None or found.posed is None:
            return weigh(self.context, step, found, around)
        if found.posed.reading.loose and step.relation.text != r"\approx":
            return step.finding(Verdict.UNKNOWN, f"it is not an exact statement: {found.posed.reading.loose}")
        if (
            step.role is Role.SUPPOSED
            and step.statement.mood in SUPPOSING
            and found.posed.used
            and (not step.is_computation or any(fact.where for fact in found.posed.used))
        ):
            return None
        if any(fact.nodes == (step.node,) for fact in found.posed.used):
            return step.finding(Verdict.GIVEN, "repeats what was given before")
        if is_vacuous(found.posed):
            reason = "it holds only because hypotheses from several paragraphs, taken together, make both sides zero"
            return step.finding(Verdict.UNKNOWN, reason)
        if is_transposed(found.posed):
            self.context.row_gradients = True
        rows = list(dict.fromkeys(fact.where for fact in found.posed.used if fact.where))
        notes = [found.judgement.reason, f"it follows from {' and '.join(rows)}" if rows else ""]
        return step.finding(found.judgement.verdict, "; ".join(filter(None, notes)), found.judgement)

    def _is_given(self, step: Step) -> bool:
        """Whether there is nothing to try: the step introduces a symbol, or supposes something."""
        context, node, mood = self.context, step.node, step.statement.mood
        left, right = node.args
        if node.text in _NEVER_CLAIMS or (right.kind is Kind.LIST and head(left) is not None):
            return True
        if left.is_a(Kind.GROUP, "()") and left.args and all(map(head, left.args[0].items)):
            return True
        if node.text == r"\sim":
            return mood in SUPPOSING or not context.meanings(subject(left).key) or left.kind is Kind.LIST
        if not step.is_equation:
            bare = any(head(side) is not None and not context.meanings(subject(side).key) for side in node.args)
            bare |= is_constant(right) and not step.statement.math.display
            return step.role is Role.SUPPOSED or (
                bare and step.role is Role.OPEN and not step.is_continuation and node.text != r"\approx"
            )
        if is_new(context, right) and not is_circular(context, right, left) and not is_constant(left):
            return True
        if step.is_continuation:
            return mood in SUPPOSING and all(
                head(side) or is_constant(side) or side.kind is Kind.DOTS for side in step.statement.chain.sides
            )
        written = head(left)
        if written is None and right.kind is Kind.CASES and left.core.factors[0].latex.startswith(r"\operatorname{s"):
            return True  # authors differ on the sign of zero
        if written is None or not written.is_pattern:
            return False
        if right.core.factors[0].core.latex.startswith(r"\operatorname{argm") or _is_tuple(right):
            return True
        if step.role is not Role.ASSERTED and is_another_model(context, node):
            return True
        known = meaning_of(context, left, right)
        if known is not None and known.standing is not Standing.POSSIBLE:
            stands_alone = not step.statement.math.display and not any(map(str.isalpha, step.passage.words[:1]))
            return (
                mood in SUPPOSING
                or (stands_alone and known.standing is Standing.STATED)
                or (known.left, known.body) == (left, right)
            )
        if mood in SUPPOSING:
            return True
        return not self._is_constrained(left, right)

    def _is_constrained(self, left: Node, right: Node) -> bool:
        """Whether what the text has said could already fix the value of this symbol."""
        context = self.context
        one, written = subject(left), head(left)
        keys = {one.key, one.key.removesuffix("^{2}")}
        if written is not None and written.subscripts:
            whole = (
                written.base,
                rf"\mathbf{{{written.base}}}",
                written.base.upper(),
                rf"\mathbf{{{written.base.upper()}}}",
            )
            meanings = (meaning for key in whole for meaning in context.meanings(key))
            if any(not meaning.signature.indices and context.is_current(meaning.section) for meaning in meanings):
                return True
        brings_more = any(key not in context.seen for key in mentions(right) if "_" not in key)
        if (one.key.startswith(r"\bar{") or brings_more) and not is_circular(context, left, right):
            return False
        nearby = context.reach(keys | mentions(right))
        equations = [
            fact for key in nearby for fact in context.facts(key) if fact.build is None and fact.name != "value"
        ]
        equations = [
            fact for fact in (*equations, *context.conditions) if fact.alive and fact.nodes[0].text in ("=", r"\sim")
        ]
        return is_circular(context, left, right) or any(not keys.isdisjoint(fact.keys) for fact in equations)

    def _given(self, step: Step) -> list[Finding]:
        if step.statement.mood is Mood.DENIED:
            return [step.finding(Verdict.GIVEN, "the text does not claim it")]
        if step.node.text in (r"\approx", r"\propto"):
            return [step.finding(Verdict.UNKNOWN, "it is not an exact statement")]
        try:
            reason = take(self.context, step.statement, step.node, where=step.where)
        except ShapeClash as clash:
            found = Examination(step.node, error=clash)
            return [weigh(self.context, step, found, Surroundings(), defining=True) or step.unread(clash)]
        except ReadError as error:
            return [step.unread(error)]
        parts = branches(step.node)
        return [
            replace(step, sign=span if len(parts) > 1 else step.sign).finding(Verdict.GIVEN, reason)
            for span, _ in parts
        ]


def _is_tuple(node: Node) -> bool:
    r"""Whether this only lists members, as $(x_1, \dots, x_n)^\top$ does."""
    kinds = {part.kind for part in node.walk()}
    return Kind.DOTS in kinds and bool(kinds & {Kind.LIST, Kind.MATRIX}) and not kinds & {Kind.SUM, Kind.FRACTION}


def _internal(error: Exception) -> str:
    if isinstance(error, RecursionError | MemoryError):
        return "it is too large or too deeply nested to check"
    return f"Quod failed while checking this ({type(error).__name__}), which is a fault in Quod"


def _failure(excerpt: Excerpt, error: Exception) -> Finding:
    return Finding(Verdict.UNKNOWN, excerpt.span(), excerpt.text.strip()[:500], _internal(error), excerpt.span())
