"""Sentences, and what the grammar makes of them. The long lists are in `sentences/`."""

from collections import Counter
from pathlib import Path

import pytest

from derive.discourse import (
    Defines,
    Force,
    Supposes,
    Unread,
    Withdraws,
    analyse,
    assumption_pieces,
    pieces_of,
    sentences,
)
from derive.latex.reading import formula

LASTING = (Force.DEFINED, Force.SUPPOSED, Force.STATED, Force.CONCLUDED)


def lines(name):
    text = (Path(__file__).parent / "sentences" / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def analyses(text, *, assumed=False):
    found, topic = [], ()
    for sentence in sentences((assumption_pieces if assumed else pieces_of)(text)):
        found.append(analyse(sentence, {math: formula(math.text) for math in sentence.formulas}, topic, assumed=assumed))
        topic = found[-1].topic
    return found


def said(text, *kinds, assumed=False):
    every = (one for analysis in analyses(text, assumed=assumed) for one in analysis.assertions)
    return [one.assertion for one in every if isinstance(one.assertion, kinds)]


def forces(text):
    every = (pair for analysis in analyses(text) for pair in analysis.forces)
    return [force for math, force in every if any(chain.signs for chain in formula(math.text).chains)]


def restrictions(text, *, assumed=False):
    return [one for one in said(text, Unread, Withdraws, assumed=assumed) if getattr(one, "restricts", True)]


@pytest.mark.parametrize("text", lines("not_supposed"))
def test_what_is_denied_doubted_or_qualified_is_not_supposed(text):
    found = [one for analysis in analyses(text) for one in analysis.assertions if one.force in LASTING]
    assert not [one for one, _, _ in found if isinstance(one, Supposes | Defines) and not one.conventional]
    assert not set(forces(text)).intersection(LASTING)


@pytest.mark.parametrize("line", lines("restricting"))
def test_no_restriction_is_missed_in_silence(line):
    key, text = line.split(": ", 1)
    assert [one for one in restrictions(text) if (key in one.keys if key != "-" else not one.keys)]


@pytest.mark.parametrize("text", lines("harmless"))
def test_a_mention_or_a_role_restricts_nothing(text):
    assert not restrictions(text)


@pytest.mark.parametrize("line", lines("understood"))
def test_a_declaration_is_wholly_understood(line):
    text, names = line.split("=>")
    found = [one for one in said(text, Supposes, Defines) if isinstance(one, Defines) or not one.conventional]
    assert not restrictions(text)
    assert Counter(getattr(one, "name", "defines") or "relation" for one in found) == Counter(names.split())


@pytest.mark.parametrize("line", lines("forces"))
def test_a_force_reaches_only_what_its_cue_governs(line):
    text, wanted = line.split("=>")
    assert [force.value for force in forces(text)] == wanted.split()
