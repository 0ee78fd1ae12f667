"""Dice that nobody can predict, and work that stays within bounds."""

import copy
import os
import pickle
import signal
import subprocess
import sys
import threading

import dicevm
import pytest
from dicevm import Roller

WIDE = "1d1000000000000"


def test_a_key_keeps_its_dice_and_its_state():
    roller = Roller(key=bytes(32))
    # The first word of ChaCha20 with a key of zeros, by the draw rule.
    assert roller.total(WIDE) == (0x903DF1A0ADE0B876 * 10**12 >> 64) + 1
    assert roller.state.startswith("dicevm-roller-2-")
    assert Roller.from_state(roller.state).total(WIDE) == roller.total(WIDE)
    with pytest.raises(ValueError, match="32 bytes"):
        Roller(key=b"short")


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda roller: pickle.loads(pickle.dumps(roller))])
def test_only_an_unseeded_roller_gets_fresh_dice_in_a_copy(duplicate):
    for roller, is_fixed in [(Roller(), False), (Roller(1), True), (Roller(key=bytes(32)), True)]:
        assert (duplicate(roller).total(WIDE) == roller.total(WIDE)) == is_fixed


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_can_use_a_roller_that_another_thread_was_sampling_from():
    roller = Roller()
    roller.sample("8d6!", 10)
    done = threading.Event()

    def sample():
        while not done.is_set():
            roller.sample("8d6!", 100_000)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        for _ in range(30):
            child = os.fork()
            if child == 0:
                # A child that hangs dies of this.
                signal.alarm(20)
                os._exit(roller.total("3d1"))
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3
    finally:
        done.set()
        thread.join()


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on memory is Linux's")
def test_texts_that_expand_do_not_pile_up():
    script = """
import resource, dicevm
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
for index in range(150):
    dicevm.compile("def a=d6*d2;" + "def a=a+a;" * 13 + f"a+{index}")
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_table_of_ten_thousand_arms():
    arms = ", ".join(f"{face}: {face % 4}" for face in range(1, 10_001))
    table = dicevm.compile("table", rules=f"def table = match(d10000, {arms})")
    assert table.odds().mean == pytest.approx(1.5)
    assert table.replay([9_999]).total == 3
    assert set(table.sample(1_000, seed=1)) == {0, 1, 2, 3}
