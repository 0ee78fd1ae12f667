"""Rolls RPG dice notation millions of times a second, or works out its exact odds.

>>> import dicevm
>>> print(dicevm.roll("2d20kh1 + @mod", mod=5, seed=42))
2d20kh1 + @mod: [12, 10d]+5 = 17
>>> round(dicevm.compile("8d6!").odds().at_least(40), 4)
0.2365
"""

import os

from . import _native
from ._anydice import AnyDice, Output, anydice
from ._errors import DiceError
from ._native import (
    Fractions,
    Limits,
    Odds,
    Program,
    Reply,
    Roll,
    Roller,
    Simulation,
    __version__,
    compile,
    markdown_text,
    merge,
    reply,
    roll,
)
from ._outcomes import Outcome
from ._records import Average, Bounds, Contest, Die, Estimate, Part, Term
from ._report import Report, report

__all__ = [
    "AnyDice",
    "Average",
    "Bounds",
    "Contest",
    "DiceError",
    "Die",
    "Estimate",
    "Fractions",
    "Limits",
    "Odds",
    "Outcome",
    "Output",
    "Part",
    "Program",
    "Reply",
    "Report",
    "Roll",
    "Roller",
    "Simulation",
    "Term",
    "__version__",
    "anydice",
    "compile",
    "markdown_text",
    "merge",
    "reply",
    "report",
    "roll",
]

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_native._before_fork,
        after_in_parent=_native._after_fork_in_parent,
        after_in_child=_native._after_fork_in_child,
    )
