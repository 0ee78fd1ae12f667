"""Figures keep their fractions and their certainty, and reports agree with the other interfaces."""

import json
import pickle
import re
from fractions import Fraction

import dicevm
import pytest
from conftest import ROOT

REQUESTS = [json.loads(line) for line in (ROOT / "tests/interfaces/requests.jsonl").read_text("utf-8").splitlines()]


def rounded(text):
    """Processors differ in the last digits of a float."""
    return re.sub(r"\d\.\d{9,}(e-?\d+)?", lambda found: f"{float(found[0]):.8g}", text.strip())


@pytest.mark.parametrize("case", REQUESTS, ids=lambda case: case["id"])
def test_every_interface_gives_the_same_figures(case):
    keywords = {name: value for name, value in case.items() if name not in ("id", "series")}
    report = dicevm.report(*case.get("series", []), **keywords)
    expected = (ROOT / f"tests/interfaces/{case['id']}.snap").read_text("utf-8").split("---\n", 2)[2]
    assert rounded(report.text + report.csv) == rounded(expected)
    assert pickle.loads(pickle.dumps(report)).csv == report.csv


def test_a_total_keeps_its_fraction():
    half = dicevm.compile("1d6/2", dialect="foundry")
    assert (half.replay([3]).total, half.replay([4]).total, half.bounds()) == (1.5, 2, (0.5, 3, True))
    assert half.average() == (1.75, True, None)
    assert half.odds().at_most(1) == pytest.approx(1 / 3)
    assert (half.fractions().exactly(Fraction(3, 2)), half.fractions().mean) == (Fraction(1, 6), Fraction(7, 4))
    assert set(half.sample(500, seed=1)) == set(half.simulate(500, seed=1).histogram) == {0.5, 1, 1.5, 2, 2.5, 3}
    share = dicevm.compile("3/@n", dialect="foundry")
    assert (share.total(n=2), share.sample(n=[1, 2, 4]).tolist()) == (1.5, [3, 1.5, 0.75])


def test_what_has_no_mean_is_given_none():
    words = dicevm.compile('d{"hit", "miss"}')
    assert [words.odds().mean, words.simulate(9).mean, words.fractions().mean, words.average()] == [None] * 4
    endless = dicevm.compile("2**count(1d2!)")
    assert (endless.odds().mean, endless.odds().std, endless.average().exact) == (None, None, False)


def test_pandas_has_the_words_as_they_are():
    words = ["+1 sword", "007", "1e2", "NA"]
    assert dicevm.report(f"d{{{', '.join(map(json.dumps, words))}}}").to_pandas()["outcome"].tolist() == words


def test_best_play_is_data_and_a_table():
    text = "let first = 1d6 in if choose(0..1) then 1d6 else first"
    [choice] = dicevm.compile(text).strategy()
    assert choice["names"] == ["first"]
    assert [(row["state"], row["pick"]) for row in choice["rows"]] == [([[1, 3]], 1), ([[4, 6]], 0)]
    table = dicevm.report(text, choices=True).to_pandas()
    assert list(table["first_to"]) == [3, 6]
    assert abs(dicevm.compile(text).sample(100_000, seed=1).mean() - 4.25) < 0.03


def test_a_condition_has_its_chance_and_its_tries():
    program = dicevm.compile("let n = 1d4 in n given n > 3")
    assert (program.odds().given, program.fractions().given * 4) == (0.25, 1)
    assert program.replay([1, 2, 4]).tries == 3
    assert dicevm.roll('(2 of "ash")').outcome == ("ash", "ash")
