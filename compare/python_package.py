"""Prints the speed of the Python package against `d20`, `random` and numpy, on the ten workloads."""

import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from random import randint
from statistics import geometric_mean

import d20  # type: ignore[import-untyped]
import dicevm

from python_peers import NUMPY, ROLLS


def exploding(count: int) -> list[int]:
    faces = []
    while count:
        faces.append(face := randint(1, 6))
        count -= face < 6
    return faces


def rerolled_once() -> int:
    face = randint(1, 6)
    return face if face > 2 else randint(1, 6)


# Each workload, with what `d20` calls it and a roll by hand.
WORKLOADS: dict[str, tuple[str | None, Callable[[], int]]] = {
    "1d20+5": ("1d20+5", lambda: randint(1, 20) + 5),
    "3d6": ("3d6", lambda: randint(1, 6) + randint(1, 6) + randint(1, 6)),
    "8d6!": ("8d6e6", lambda: sum(exploding(8))),
    "4d6kh3": ("4d6kh3", lambda: sum(sorted([randint(1, 6) for _ in range(4)])[1:])),
    "2d20kh1+7": ("2d20kh1+7", lambda: max(randint(1, 20), randint(1, 20)) + 7),
    "10d10>=8": (None, lambda: sum([randint(1, 10) >= 8 for _ in range(10)])),
    "2d6ro<=2+5": ("2d6ro<3+5", lambda: rerolled_once() + rerolled_once() + 5),
    "100d6": ("100d6", lambda: sum([randint(1, 6) for _ in range(100)])),
    "20d6!kh10": ("20d6e6kh10", lambda: sum(sorted(exploding(20))[-10:])),
    "(1d10+5)*10+(1d20-10)": (
        "(1d10+5)*10+(1d20-10)",
        lambda: (randint(1, 10) + 5) * 10 + randint(1, 20) - 10,
    ),
}


# Each message for `reply`, with the text and the settings that give `d20` the same roll.
MESSAGES: dict[str, tuple[str, dict[str, object]]] = {
    "1d20+5": ("1d20+5", {}),
    "!r 1d20+5 sneak attack": ("1d20+5 sneak attack", {"allow_comments": True}),
    "1d20+7 adv": ("1d20+7", {"advantage": d20.AdvType.ADV}),
    "4d6kh3": ("4d6kh3", {}),
    "2d6[fire]+1d8+3": ("2d6[fire]+1d8+3", {}),
    "8d6 fireball": ("8d6 fireball", {"allow_comments": True}),
}


def race(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    """Our seconds for a call, and how many times as long theirs takes. Each keeps its best of 15 turns."""
    jobs = [(job, max(1, int(0.005 / min(timeit.repeat(job, number=1, repeat=3))))) for job in (ours, theirs)]
    turns = [[timeit.timeit(job, number=calls) / calls for job, calls in jobs] for _ in range(15)]
    our_time, their_time = map(min, zip(*turns, strict=True))
    return our_time, their_time / our_time


def as_text(roll: Callable[[str], object], text: str) -> Callable[[], str]:
    return lambda: str(roll(text))


def import_seconds(module: str) -> float:
    script = f"import time; start = time.perf_counter(); import {module}; print(time.perf_counter() - start)"
    return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(7))


def main() -> None:
    print("| Workload | Text, ns | Against `d20` | `total`, ns | Against `randint` | `sample`, ns | Against numpy |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    rows = []
    for text, (spelled, by_hand) in WORKLOADS.items():
        program = dicevm.compile(text)
        shown = race(as_text(dicevm.roll, text), as_text(d20.roll, spelled)) if spelled else None
        seconds, ratio = race(partial(program.sample, ROLLS), NUMPY[text])
        rows.append([shown, race(program.total, by_hand), (seconds / ROLLS, ratio)])
        cells = (f"{it[0] * 1e9:.3g} | {it[1]:.3g}×" if it else "|" for it in rows[-1])
        print(f"| `{text}` | {' | '.join(cells)} |")
    means = (geometric_mean(it[1] for it in column if it) for column in zip(*rows, strict=True))
    print("| Geometric mean |", *(f"| {mean:.3g}× |" for mean in means))
    print("\n| Message | `reply`, ns | Against `d20` |\n| --- | --: | --: |")
    for message, (text, settings) in MESSAGES.items():
        seconds, ratio = race(as_text(dicevm.reply, message), as_text(partial(d20.roll, **settings), text))
        print(f"| `{message}` | {seconds * 1e9:.4g} | {ratio:.3g}× |")
    print(
        "\nImporting, in ms:",
        *(f"{name} {import_seconds(name) * 1e3:.3g}" for name in ("dicevm", "d20")),
    )


if __name__ == "__main__":
    main()
