"""Programs of AnyDice."""

import pickle

import dicevm
import pytest

PROGRAM = 'output 2d6 named "sword" output d{} output d12 <= {3}'


def test_outputs_have_odds_that_can_be_compared_rolled_and_pickled():
    run = dicevm.anydice(PROGRAM)
    assert [name for name, _ in run.outputs] == ["sword", "output 2", "output 3"]
    sword, empty, test = (odds for _, odds in run.outputs)
    assert empty is None and "differs" in run.warnings[0]
    assert sword.against(test).beats == pytest.approx(1)
    assert set(sword.sample(2_000, seed=1)) == set(range(2, 13))
    assert pickle.loads(pickle.dumps(sword)).pmf == pytest.approx(sword.pmf)
    assert "sword" in str(sword) and "sword" in run._repr_html_()
    assert "1/36" in run.report(fractions=True).text


def test_errors_have_their_place_and_limits_hold():
    with pytest.raises(dicevm.DiceError) as caught:
        dicevm.anydice("output 2D6")
    assert caught.value.span == (8, 9)
    with pytest.raises(dicevm.DiceError, match="budget"):
        dicevm.anydice("output 100d100", limits=dicevm.Limits(odds_work=10_000))
