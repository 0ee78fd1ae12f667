"""The reference cases and the pinned seeds, through the package."""

import re

import dicevm
import pytest
from conftest import ROOT, as_json, cases, settings

DISTRIBUTIONS = ["odds", "games", "questions"]
FIGURES = ["choices", "conditions"]
ROLLS = sorted({path.stem for path in (ROOT / "tests/cases").glob("*.jsonl")} - {*DISTRIBUTIONS, *FIGURES})


def rolled(case):
    program = dicevm.compile(case["expr"], **settings(case))
    return program.replay(case["faces"]) if case.get("faces") else program.roll(seed=0)


@pytest.mark.parametrize("file", ROLLS)
def test_scripted_faces_give_the_expected_results(file):
    checked = 0
    for case in cases(file):
        if case.get("error"):
            with pytest.raises(dicevm.DiceError) as caught:
                rolled(case)
            assert all(word.lower() in caught.value.message.lower() for word in case.get("mentions", [])), case
        elif "total" in case:
            roll = rolled(case)
            got = {"total": roll.total, "text": roll.text, "comment": roll.comment, "crit": roll.critical}
            got |= {"outcome": as_json(roll.outcome), "warning": bool(roll.warnings)}
            got |= {"value": pytest.approx(roll.value)}
            assert all(got[name] == case[name] for name in got.keys() & case.keys()), case
            assert "values" not in case or sorted(roll.values) == sorted(case["values"]), case
        elif "min" in case:
            assert dicevm.compile(case["expr"], **settings(case)).bounds()[:2] == (case["min"], case["max"]), case
        else:
            continue
        checked += 1
    assert checked


# A case with flags needs a larger budget than the default.
@pytest.mark.parametrize("case", [it for it in cases(*FIGURES) if "flags" not in it], ids=lambda case: case["id"])
def test_figures_are_the_expected_ones(case):
    odds = dicevm.compile(case["expr"], **settings(case)).odds()
    [(question, total)] = case["ask"].items()
    assert (odds.mean if question == "mean" else getattr(odds, question)(total)) == pytest.approx(case["expected"])


@pytest.mark.parametrize("case", cases(*DISTRIBUTIONS), ids=lambda case: case["id"])
def test_odds_are_the_expected_ones(case):
    odds = dicevm.compile(case["expr"], **settings(case)).odds()
    if "outcomes" in case:
        chances = {repr(as_json(outcome)): chance for outcome, chance in odds.outcomes}
        pairs = [(chances[repr(outcome)], chance) for outcome, chance in case["outcomes"]]
    else:
        pairs = [(odds.exactly(int(total)), chance) for total, chance in case["pmf"].items()]
    assert pairs
    assert all(abs(ours - theirs) < 1e-11 for ours, theirs in pairs)


def pinned(name):
    """Each text of the standard dialect in a file of pins, with the lines under it."""
    body = (ROOT / f"tests/pinned/{name}.snap").read_text("utf-8").split("---\n")[2]
    entries = re.findall(r"^(\S.*)\n((?:  .*\n)+)", body, re.MULTILINE)
    standard = entries[: [text for text, _ in entries].index("6d3x")]
    assert len(standard) > 50
    return standard


def test_a_seed_gives_the_dice_that_rust_has_pinned():
    for text, lines in pinned("rolls"):
        roller = dicevm.Roller(seed=42)
        for line in lines.splitlines():
            if " = " not in line:
                break
            roll = roller.roll(text)
            assert f"  {roll.text} = {roll.total}" == line, text


def test_a_seed_gives_the_fills_and_simulations_that_rust_has_pinned():
    for text, line in pinned("simulations"):
        if found := re.search(r"fill Some\((\[.*?\])\).*batch Some\(\(\d+, (\S+)\)\)", line):
            program = dicevm.compile(text)
            assert str(program.sample(200, seed=42)[195:].tolist()) == found[1], text
            assert program.simulate(66_000, seed=42).mean == float(found[2]), text
