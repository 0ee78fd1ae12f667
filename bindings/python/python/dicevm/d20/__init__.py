"""Stands in for the function `roll` of the package `d20` 1.1.2. It uses only the public API of dicevm.

>>> from dicevm import d20
>>> print(d20.roll("2d1 + 3 [fire] to hit", allow_comments=True))
2d1 (**1**, **1**) + 3 [fire] = `5`
"""

from enum import IntEnum
from typing import Any

import dicevm

from . import _text
from .errors import RollError, RollSyntaxError, RollValueError, TooManyRolls

__all__ = [
    "AdvType",
    "CritType",
    "RollError",
    "RollResult",
    "RollSyntaxError",
    "RollValueError",
    "TooManyRolls",
    "roll",
]

_LIMITS = dicevm.Limits(dice=1_000)


class AdvType(IntEnum):
    """Whether the first d20 is rolled twice, and which of the two is kept."""

    NONE = 0
    ADV = 1
    DIS = -1


class CritType(IntEnum):
    """Whether a roll is a natural 20, a natural 1, or neither."""

    NONE = 0
    CRIT = 1
    FAIL = 2


_ADVANTAGES = {AdvType.NONE: None, AdvType.ADV: "advantage", AdvType.DIS: "disadvantage"}
_CRITICALS = {None: CritType.NONE, "success": CritType.CRIT, "failure": CritType.FAIL}


class Expression:
    """What was rolled. `str()` gives it in d20's spelling, and `roll` takes it again."""

    def __init__(self, roll: str, comment: str | None) -> None:
        self.roll = roll
        self.comment = comment

    def __str__(self) -> str:
        return f"{self.roll} {self.comment}" if self.comment else self.roll


class RollResult:
    """One roll. `str()` gives its `result`, and `int()` its `total`."""

    def __init__(self, rolled: dicevm.Roll) -> None:
        self._roll = rolled
        self.total = int(rolled)
        self.comment = rolled.comment

    @property
    def result(self) -> str:
        """The roll as Markdown, without its comment."""
        return f"{_text.written(self._roll, with_dice=True)} = `{self.total}`"

    @property
    def crit(self) -> CritType:
        """Whether it starts with a d20 that shows 20 or 1."""
        return _CRITICALS[self._roll.critical]

    @property
    def ast(self) -> Expression:
        """What was rolled, with any advantage."""
        return Expression(_text.written(self._roll, with_dice=False), self.comment)

    def __str__(self) -> str:
        return self.result

    def __int__(self) -> int:
        return self.total

    def __repr__(self) -> str:
        return f"<RollResult total={self.total}>"


def roll(
    expr: str | Expression,
    stringifier: Any = None,
    allow_comments: bool = False,
    advantage: AdvType = AdvType.NONE,
) -> RollResult:
    """Rolls `expr`. Text after the expression is an error, unless `allow_comments` makes it the comment."""
    if stringifier is not None:
        raise TypeError("there are no stringifiers; `dicevm.Roll.explanation` has the parts for a format of your own")
    text = str(expr)
    try:
        rolled = dicevm.roll(text, dialect="d20", limits=_LIMITS, advantage=_ADVANTAGES[AdvType(advantage)])
    except dicevm.DiceError as error:
        raise _translated(error, text) from error
    comment = rolled.comment
    if comment and isinstance(expr, str) and not allow_comments:
        raise RollSyntaxError(f"`{comment}` is not dice notation", text, text.rindex(comment))
    return RollResult(rolled)


def _translated(error: dicevm.DiceError, text: str) -> RollError:
    if error.kind in ("syntax", "ambiguous", "unbound"):
        return RollSyntaxError(error.message, text, error.span[0] if error.span else 0)
    # That package finds dice that never stop by running out of rolls.
    if error.kind in ("limit", "endless"):
        return TooManyRolls(error.message)
    return RollValueError(error.message)
