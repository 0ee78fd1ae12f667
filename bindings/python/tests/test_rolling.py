import copy
import pickle
from fractions import Fraction

import dicevm
import pytest
from dicevm import DiceError, Limits, Roller


def test_a_roll_explains_itself():
    roll = dicevm.compile("2d20kh1 + (1d6ro1+3)[fire] # at the troll").replay([4, 20, 1, 5])
    assert (int(roll), roll.critical, roll.comment) == (28, "success", "at the troll")
    assert roll.totals_by_label == {None: 20, "fire": 8}
    assert [(die.value, die.kept) for die in roll.terms[0].dice] == [(4, False), (20, True)]
    assert roll.terms[1].dice[0].replaced == (1,)
    assert roll.to_dict()["faces"] == roll.faces == [4, 20, 1, 5]
    assert "~~4~~" in roll.markdown
    assert len(roll.markdown_within(20)) <= 20


def test_parameters_may_come_early_or_late():
    program = dicevm.compile("(@n)d6 + @Mod")
    assert program.open_params == ["n", "mod"]
    totals = {
        dicevm.roll("(@n)d6 + @Mod", n=3, mod=2, seed=1).total,
        program.total(n=3, mod=2, seed=1),
        program.total(N=3, mod="2", seed=1),
        program.bind(n=3).roll(params={"@mod": 2}, seed=1).total,
        Roller(1).total(program, n=3, mod=2),
    }
    assert len(totals) == 1
    with pytest.raises(DiceError, match="`@n` and `@mod`") as caught:
        program.total()
    assert caught.value.kind == "unbound"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rules_come_from_files_as_people_save_them(tmp_path, encoding):
    path = tmp_path / "a.dice"
    path.write_bytes("def one = 1 # é\r\n".encode(encoding))
    assert dicevm.roll("one + two", rules=[path, "def two = 2 * one"]).total == 3
    path.write_bytes("# é".encode("latin-1"))
    with pytest.raises(DiceError, match="a.dice is not UTF-8"):
        dicevm.roll("1", rules=path)


def test_settings_reach_the_compiler():
    assert dicevm.compile("1d20", advantage="disadvantage").replay([3, 9]).total == 3
    assert dicevm.compile("1d6", critical=True).replay([3, 4]).total == 7
    assert dicevm.roll("@a.b * 3", dialect="foundry", params={"a.b": 0.5}).value == 1.5
    assert dicevm.roll("5000d6").total >= 5000
    with pytest.raises(DiceError, match="limit"):
        dicevm.roll("5000d6", limits=Limits.public_bot())
    assert Limits.public_bot().replace(dice=5).to_dict()["length"] == 500


def test_an_error_points_at_its_cause_in_characters():
    with pytest.raises(ValueError, match="division by zero") as caught:
        dicevm.roll("１d６ + 1/0")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.span) == ("division_by_zero", (8, 9))
    assert str(error).endswith("^")


def test_text_is_compiled_once_and_the_cache_keeps_settings_apart():
    for _ in range(2):
        assert [dicevm.roll("@n", n=n).total for n in range(1500)] == list(range(1500))
        assert [dicevm.roll("a", rules=f"def a = {n}").total for n in range(20)] == list(range(20))


def test_odds_as_floats_and_fractions():
    program = dicevm.compile("4d6kh3")
    odds, exact = program.odds(), program.fractions()
    assert exact.exactly(18) == exact.at_least(18) == Fraction(7, 432)
    assert exact.mean == Fraction(15869, 1296)
    assert odds.pmf == pytest.approx({total: float(chance) for total, chance in exact.pmf.items()})
    assert odds.variance == pytest.approx(float(exact.variance))
    assert odds.to_pandas().chance.sum() == pytest.approx(1)
    assert dicevm.compile("1d2").odds().against(dicevm.compile("1d2").odds()) == (0.25, 0.5, 0.25)


def test_whole_outcomes_have_chances():
    program = dicevm.compile('let d = 1d4 in (face: d, mood: if d > 1 then "Calm" else "Wild")')
    assert program.odds().chance({"mood": "calm"}) == program.fractions().chance({"mood": "Calm"}) == 0.75
    estimate = program.simulate(100_000, seed=1).chance({"face": 1})
    assert estimate.low < 0.25 < estimate.high
    assert list(program.odds().to_pandas()) == ["face", "mood", "chance"]
    with pytest.raises(dicevm.DiceError, match="face, mood"):
        program.odds().chance({"mod": 1})


def test_reports_compare_and_sweep():
    report = dicevm.report({"sword": "1d8+@str", "axe": "1d12+@str"}, sweep={"str": range(3)}, at_least=10)
    assert len(report.to_pandas()) == 6
    assert "sword" in report.text and report.svg.startswith("<svg")
    assert "low" in dicevm.report("2d6", names={range(2, 7): "low"}, rolls=1000, seed=1).text
    with pytest.raises(DiceError, match="10,000|10000"):
        dicevm.report("@n", sweep={"n": range(10**15)})
    with pytest.raises(DiceError, match="sides"):
        dicevm.report("1d")


def test_a_notebook_gets_a_table_and_a_chart_in_which_words_stay_text():
    program = dicevm.compile('if 1d2 == 1 then "<script>" else "a|b"')
    for result in program.odds(), program.simulate(1000, seed=1):
        html = result._repr_html_()
        assert "<table>" in html and "data:image/svg+xml" in html
        assert "<script>" not in html and ">a|b</td>" in html


def test_everything_pickles():
    def again(thing):
        return pickle.loads(pickle.dumps(thing))

    limits = Limits(dice=2**21)
    program = dicevm.compile("hit + @w + @m", rules="def hit = 1d20", limits=limits, w="2d6", advantage="advantage")
    assert again(program) == program != program.bind(m=1)
    assert again(program).limits == limits
    roller = Roller(8)
    assert str(again(roller).roll("9d100")) == str(copy.copy(roller).roll("9d100")) == str(roller.roll("9d100"))
    roll, odds, run = program.roll(m=1), program.odds(m=1), program.simulate(1000, m=1)
    assert again(roll).to_dict() == roll.to_dict()
    assert again(odds).pmf == odds.pmf
    assert again(run) == run
    assert again(program.fractions(m=1)).mean == program.fractions(m=1).mean
    assert again(odds.report()) == odds.report()


WRONG = [None, -1, 0, 2**64, 1.5, float("nan"), "", "x", "\ud800", b"1", [], [[1]], {1: 2}, (0, 0), (5, 2), object()]
PROGRAM = dicevm.compile("2d6")
CALLS = [
    dicevm.roll,
    dicevm.merge,
    dicevm.report,
    Roller,
    lambda it: Roller(key=it),
    Roller.from_state,
    dicevm.Simulation.from_json,
    PROGRAM.replay,
    PROGRAM.sample,
    PROGRAM.simulate,
    PROGRAM.roll().markdown_within,
    PROGRAM.odds().percentile,
    PROGRAM.odds().chance,
    PROGRAM.simulate(10).percentile,
    lambda it: PROGRAM.simulate(10).between(it, -5),
    lambda it: PROGRAM.odds().between(it, -5),
    lambda it: dicevm.roll("1d6", limits=Limits(dice=it, nesting=it, steps=it)),
    lambda it: dicevm.compile("(@n)d6").sample(n=it),
    *(lambda it, name=name: dicevm.roll("@n", **{name: it}) for name in ["n", "dialect", "rules", "params", "seed"]),
    *(lambda it, name=name: PROGRAM.simulate(9, seed=1, **{name: it}) for name in ["shard", "threads", "engine"]),
    *(
        lambda it, name=name: dicevm.report("1d6", **{name: it})
        for name in ["at_least", "view", "rolls", "sweep", "names"]
    ),
]


def test_wrong_arguments_never_panic():
    refused = 0
    for call in CALLS:
        for argument in WRONG:
            try:
                call(argument)
            except (OverflowError, TypeError, ValueError):
                refused += 1
    assert refused > len(CALLS) * len(WRONG) / 2
