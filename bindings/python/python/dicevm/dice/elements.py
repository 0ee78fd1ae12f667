"""The types that a roll gives."""

import random
from typing import Any

from .. import _native
from .constants import DiceExtreme
from .exceptions import translated


class Element:
    """Any result or expression."""


class Integer(int, Element):
    """A result that is a number."""


class IntegerList(list[int], Element):
    """A result that is a list. `int()` adds it up."""

    def __int__(self) -> int:
        return sum(self)

    def copy(self) -> "IntegerList":
        return type(self)(self)


class Roll(IntegerList):
    """A list of dice."""


class WildRoll(Roll):
    """A list of dice with a wild one."""


class ExplodedRoll(Roll):
    """A list of dice, and those that their explosions added."""


# The kinds of node whose result is a plain list, even where their operand is dice.
MAKE_PLAIN_LISTS = {"Array", "ArrayAdd", "ArraySub", "Extend", "Negate"}

# `dice` reads the first three. It would ignore any other keyword, and then a misspelt limit would not hold.
KEYWORDS = ("force_extreme", "max_dice", "random", "limits")


def check_keywords(kwargs: dict[str, Any]) -> None:
    """Refuses a keyword that would change nothing."""
    for name in kwargs:
        if name not in KEYWORDS:
            raise TypeError(f"there is no keyword `{name}`; the keywords are {', '.join(KEYWORDS)}")


class Expression(Element):
    """What `raw=True` gives: an expression, which is rolled when its result is first wanted."""

    def __init__(self, string: str, **kwargs: Any) -> None:
        check_keywords(kwargs)
        self.string = string
        self._kwargs = kwargs
        self._kept: tuple[_native.Roll, Integer | IntegerList] | None = None
        self._program = self._compiled(string, kwargs)

    @property
    def result(self) -> Integer | IntegerList:
        """The result of its first roll."""
        return self.evaluate_cached()

    def evaluate_cached(self, **kwargs: Any) -> Integer | IntegerList:
        """Rolls it, unless it has a result already."""
        return self._first(kwargs)[1]

    def evaluate(self, **kwargs: Any) -> Integer | IntegerList:
        """Rolls it again, and leaves `result` as it is."""
        return _result_of(self._rolled(kwargs))

    def _first(self, kwargs: dict[str, Any]) -> tuple[_native.Roll, Integer | IntegerList]:
        check_keywords(kwargs)
        if self._kept is None:
            roll = self._rolled(kwargs)
            self._kept = roll, _result_of(roll)
        return self._kept

    def _compiled(self, what: str | _native.Program, kwargs: dict[str, Any]) -> _native.Program:
        """`what`, with the limits in `kwargs` laid over any that it has."""
        limits = kwargs.get("limits") or _native.Limits()
        if "max_dice" in kwargs:
            limits = limits.replace(dice=kwargs["max_dice"])
        with translated(self.string):
            return _native.compile(what, dialect="pydice", limits=limits)

    def _rolled(self, kwargs: dict[str, Any]) -> _native.Roll:
        check_keywords(kwargs)
        program = self._compiled(self._program, kwargs)
        kwargs = self._kwargs | kwargs
        # The seed comes from `random`, so that `random.seed` still fixes the dice.
        roller = _native.Roller(kwargs.get("random", random).getrandbits(64))
        forced = {DiceExtreme.EXTREME_MIN: roller.roll_min, DiceExtreme.EXTREME_MAX: roller.roll_max}
        roll = forced[kwargs["force_extreme"]] if kwargs.get("force_extreme") else roller.roll
        with translated(self.string):
            return roll(program)

    def __str__(self) -> str:
        return self.string

    def __repr__(self) -> str:
        return f"Expression({self.string!r})"


def _result_of(roll: _native.Roll) -> Integer | IntegerList:
    values = roll.values
    if values is None:
        return Integer(int(roll))
    kinds, first_term = roll._spine
    if MAKE_PLAIN_LISTS.intersection(kinds):
        return IntegerList(values)
    if "Explode" in kinds:
        return ExplodedRoll(values)
    return WildRoll(values) if "w" in first_term.lower() else Roll(values)
