"""`dicevm.d20`, beside the package that it stands in for."""

import doctest
import random

import d20 as original
import dicevm
import pytest
from dicevm import d20


def formula(generator, depth=0):
    def dice():
        sides = generator.choice([4, 6, 8, 20])
        operations = generator.choice(
            ["", "", "kh1", "kh2", "kl1", "ph1", "pl1", "k>2", "p1", "ro1", "ro<3", "rr1", "mi2", "ma3", f"e{sides}"]
            + [f"ra{sides}", "ro1kh2", f"e{sides}kh2", "mi2kl2", "kh1kl1"]
        )
        # The original draws for `rr` in waves and dicevm die by die, so the same faces suit both only for one die.
        count = 1 if operations == "rr1" else generator.choice(["", 1, 2, 3, 4, 5])
        return f"{count}d{sides}{operations}"

    def operand():
        kind = generator.random()
        if kind < 0.55 or depth == 2:
            return dice() + generator.choice(["", "", "", "[fire]", " [cold iron]"])
        if kind < 0.75:
            return generator.choice(["1", "3", "12", "1.5", "-2", "d%"])
        if kind < 0.85:
            return f"({formula(generator, depth + 1)})"
        members = ", ".join(formula(generator, 2) for _ in range(generator.randint(2, 3)))
        return f"({members}){generator.choice(['', 'kh1', 'kl1', 'kh2', 'pl1', 'ph1'])}"

    text = operand()
    for _ in range(generator.randint(0, 2)):
        text += generator.choice(["+", " + ", "-", " * "]) + operand()
    return text


@pytest.fixture(autouse=True)
def reroll_from_the_left(monkeypatch):
    """The original rerolls dice in the order of their addresses in memory."""
    select = original.SetOperator.select

    def select_in_order(self, target, max_targets=None):
        selected = select(self, target, max_targets)
        return [die for die in target.values if die in selected] if self.op in ("ro", "rr") else selected

    monkeypatch.setattr(original.SetOperator, "select", select_in_order)


def same_roll(ours, text, monkeypatch, **options):
    """The original's roll of the faces that we drew."""
    faces = iter(ours._roll.faces)

    def next_face(*limits):
        # Percentile dice are drawn by tens, and others from 0.
        return next(faces) if len(limits) > 1 else next(faces) - 1

    monkeypatch.setattr(random, "randrange", next_face)
    return original.roll(text, **options)


def test_generated_formulas_have_the_same_text(monkeypatch):
    generator = random.Random(1)
    roller = dicevm.Roller(1)
    monkeypatch.setattr(dicevm, "roll", roller.roll)
    for _ in range(3_000):
        text = formula(generator)
        advantage = generator.choice([0, 1, -1]) if text.startswith(("1d20+", "d20 ", "1d20 ")) else 0
        ours = d20.roll(text, advantage=d20.AdvType(advantage))
        theirs = same_roll(ours, text, monkeypatch, advantage=original.AdvType(advantage))
        assert (str(ours), ours.total, ours.crit) == (str(theirs), theirs.total, theirs.crit), text
        assert str(ours.ast) == str(theirs.ast), text


@pytest.mark.parametrize("text", ["1d20+5 to hit", "d6 [fire] burns", "1d20 keep the dragon grappled", "(1,) a set"])
def test_comments(text, monkeypatch):
    ours = d20.roll(text, allow_comments=True)
    theirs = same_roll(ours, text, monkeypatch, allow_comments=True)
    assert (ours.result, ours.comment, str(ours.ast)) == (theirs.result, theirs.comment, str(theirs.ast))
    assert d20.roll(ours.ast).comment == ours.comment


@pytest.mark.parametrize("text", ["1d20 to hit", "1d", "", "1d6/0", "1d0", "1001d6", "1d6rr<7", "600d6+600d6"])
def test_errors_have_the_same_class(text):
    with pytest.raises(original.RollError) as theirs:
        str(original.roll(text))
    with pytest.raises(d20.RollError) as ours:
        d20.roll(text)
    assert type(ours.value).__name__ == type(theirs.value).__name__


def test_the_docstring_prints_what_it_shows():
    result = doctest.testmod(d20)
    assert result.attempted and not result.failed
