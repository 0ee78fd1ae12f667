"""Stands in for the package `dice` 4.0.0: write `from dicevm import dice` in place of `import dice`."""

from typing import Any

from . import constants, elements, exceptions, utilities
from .constants import DiceExtreme
from .exceptions import DiceBaseException, DiceException, DiceFatalException

__all__ = [
    "DiceBaseException",
    "DiceException",
    "DiceExtreme",
    "DiceFatalException",
    "constants",
    "elements",
    "exceptions",
    "roll",
    "roll_max",
    "roll_min",
    "utilities",
]


def roll(string: str, *, single: bool = True, raw: bool = False, return_kwargs: bool = False, **kwargs: Any) -> Any:
    """Rolls an expression, for a list of dice or a number. With `raw`, it gives the expression itself.

    `random` is a `random.Random` to take the seed from, and `max_dice` is the most dice in the roll.
    `limits` takes a `dicevm.Limits`.
    """
    expression = elements.Expression(string, **kwargs)
    result = expression if raw else expression.result
    given = result if single else [result]
    return (given, kwargs) if return_kwargs else given


def roll_min(string: str, **kwargs: Any) -> Any:
    """Rolls with each die at its lowest face."""
    return roll(string, force_extreme=DiceExtreme.EXTREME_MIN, **kwargs)


def roll_max(string: str, **kwargs: Any) -> Any:
    """Rolls with each die at its highest face."""
    return roll(string, force_extreme=DiceExtreme.EXTREME_MAX, **kwargs)
