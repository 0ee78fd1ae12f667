"""Threads, signals, forks and many machines."""

import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import dicevm
import pytest

SHARED = dicevm.Roller()
SEEDED = dicevm.Roller(1)


def test_threads_that_share_a_roller_get_each_of_its_dice_once():
    shared, alone = dicevm.Roller(5), dicevm.Roller(5)
    with ThreadPoolExecutor(4) as pool:
        totals = list(pool.map(lambda _: shared.total("1d1000000000"), range(4000)))
        mixed = [
            pool.submit(shared.sample, "3d6", 200_000) if n % 2 else pool.submit(shared.roll, "3d6") for n in range(40)
        ]
    assert sorted(totals) == sorted(alone.total("1d1000000000") for _ in range(4000))
    assert all(job.exception() is None for job in mixed)


@pytest.fixture
def ctrl_c_raises():
    """Python leaves SIGINT ignored if it starts so, as it does after a shell's `&`."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.usefixtures("ctrl_c_raises")
@pytest.mark.parametrize(
    "endless",
    [
        lambda: dicevm.compile("1000d6").simulate(10**15),
        lambda: dicevm.compile("100000d6").sample(10**8),
        lambda: dicevm.compile("(a: 100000d6, b: 1)").sample(10**7),
        lambda: dicevm.report("1000d6", rolls=10**15),
        lambda: [dicevm.compile("500d500kh250").odds() for _ in range(10**6)],
    ],
)
def test_long_work_lets_other_threads_run_and_stops_on_ctrl_c(endless):
    # The timer's thread can send the signal only if the work has let go of the GIL.
    timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        endless()


def roll_in_child(results):
    die = dicevm.compile("1d1000000000000")
    results.put([die.total(), SHARED.total(die), int(die.sample(1)[0]), die.simulate(200_000).mean, SEEDED.total(die)])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork here")
def test_forked_children_roll_their_own_dice_unless_seeded():
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    dicevm.compile("1d6").simulate(1_000_000)
    dicevm.roll("1d6")
    for _ in range(3):
        child = context.Process(target=roll_in_child, args=[results])
        child.start()
        child.join()
    *unseeded, seeded = zip(*(results.get(timeout=60) for _ in range(3)), strict=True)
    assert [len(set(totals)) for totals in unseeded] == [3, 3, 3, 3]
    assert len(set(seeded)) == 1


def test_a_missing_shard_is_an_error_unless_that_is_allowed():
    parts = [dicevm.compile("3d6").simulate(10**6, seed=1, shard=(index, 3)) for index in (1, 3)]
    with pytest.raises(dicevm.DiceError, match="2/3"):
        dicevm.merge(parts)
    assert dicevm.merge(parts, partial=True).is_partial
