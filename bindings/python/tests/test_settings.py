"""No setting is ignored, and no limit is dropped."""

import dicevm
import pytest
from dicevm import DiceError, Limits, Roller


@pytest.mark.parametrize("keyword", ["disadvantage", "crit", "max_dice", "dialekt", "advantge", "sed"])
def test_a_keyword_that_nothing_uses_is_refused(keyword):
    with pytest.raises(TypeError, match=f"`{keyword}`"):
        dicevm.roll("1d20", **{keyword: 1})
    assert dicevm.roll("1d1", params={keyword: 1}).total == 1


def test_a_call_refuses_what_it_cannot_honour():
    for call in [
        lambda: dicevm.compile("1d6").simulate(n=100),
        lambda: dicevm.compile("1d6", seed=1),
        lambda: Roller(1).roll("1d6", seed=2),
        lambda: dicevm.report("1d6", dialekt="d20"),
    ]:
        with pytest.raises(TypeError):
            call()


def test_later_limits_go_on_top_of_earlier_ones():
    program = dicevm.compile("(@n)d1", limits=Limits.public_bot())
    with pytest.raises(DiceError, match="1000 dice"):
        program.roll(n=5000, limits=Limits(odds_work=10**6))
    assert program.total(n=5000, limits=Limits(dice=5000)) == 5000


def test_a_roll_is_as_true_as_its_total():
    assert not dicevm.roll("1d20+5 >= 99")
    assert dicevm.roll("1d20+5 >= 6")
    with pytest.raises(TypeError):
        bool(dicevm.roll('"hit"'))


def test_a_word_that_the_program_lacks_has_no_chance_to_ask_for():
    program = dicevm.compile('d{"hit", "miss"}')
    for answer in [program.odds(), program.fractions(), program.simulate(100)]:
        with pytest.raises(DiceError, match='"hit", "miss"'):
            answer.chance("hti")


def test_a_small_float_is_pasted_in_plain_digits():
    assert dicevm.roll("1d1+@{a}", dialect="roll20", a=0.00001).value == 1.00001


def test_a_list_of_series_is_a_report():
    assert dicevm.report(["2d6", "1d12"]).csv == dicevm.report("2d6", "1d12").csv


def test_markdown_fits_a_message_and_is_never_empty():
    for text in ["999d100", "each(700d6)"]:
        assert 0 < len(dicevm.roll(text).markdown) <= 2000
