"""Times AnyDice programs in the Python package, and in dyceum.

usage: anydice.py [CASES.jsonl]    Each line has a `program`, and its `outputs` if it is valid.
"""

import json
import signal
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import dicevm
from dyceum import anydice as dyceum  # type: ignore[import-untyped,unused-ignore]

OWN_CASES = Path(__file__).parent.parent / "tests/cases/anydice/programs.jsonl"
TURNS = 3
PATIENCE_IN_SECONDS = 5


def give_up(*_: object) -> None:
    raise TimeoutError


def seconds(run: Callable[[str], object], program: str) -> float:
    signal.alarm(PATIENCE_IN_SECONDS)
    try:
        start = time.perf_counter()
        run(program)
        return time.perf_counter() - start
    finally:
        signal.alarm(0)


def main() -> None:
    signal.signal(signal.SIGALRM, give_up)
    warnings.simplefilter("ignore")
    lines = Path(sys.argv[1] if sys.argv[1:] else OWN_CASES).read_text().splitlines()
    programs = [case["program"] for case in map(json.loads, lines) if "outputs" in case]
    own_times = []
    ratios = []
    for program in programs:
        own = min(seconds(dicevm.anydice, program) for _ in range(TURNS))
        own_times.append(own)
        try:
            ratios.append(min(seconds(dyceum.run, program) for _ in range(TURNS)) / own)
        except (TimeoutError, RecursionError) as error:
            print(f"dyceum gave {type(error).__name__} for {program[:50]!r}")
    median, longest = statistics.median(own_times), max(own_times)
    print(f"{len(programs)} programs: median {median * 1e3:.3f} ms, longest {longest * 1e3:.1f} ms")
    mean, least = statistics.geometric_mean(ratios), min(ratios)
    print(f"On the {len(ratios)} that dyceum finished: {mean:.0f} times as fast, and {least:.1f} at the least")


if __name__ == "__main__":
    main()
