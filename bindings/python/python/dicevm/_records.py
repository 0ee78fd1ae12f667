"""The small named tuples that results are made of."""

from typing import NamedTuple


class Die(NamedTuple):
    """One die of a roll."""

    value: int
    kept: bool
    flags: tuple[str, ...]
    """Such as `"dropped"` or `"exploded"`."""
    natural: int
    """The face, before any modifier changed its value."""
    replaced: tuple[int, ...]
    """The faces that it showed before it was rerolled."""


class Term(NamedTuple):
    """The dice of one term, such as `4d6kh3`."""

    dice: tuple[Die, ...]
    sides: int | None
    total: int | None
    label: str | None
    span: tuple[int, int]


class Bounds(NamedTuple):
    """The lowest and highest totals. Unless they are `exact`, the totals only lie within them."""

    min: float | None
    max: float | None
    exact: bool


class Average(NamedTuple):
    """A mean. Unless it is `exact` it is an estimate, and there may be no true mean."""

    value: float
    exact: bool
    interval: tuple[float, float] | None
    """The 95% interval of an estimate that was made by rolling."""


class Contest(NamedTuple):
    """The chances of one roll against another."""

    beats: float
    ties: float
    loses: float


class Estimate(NamedTuple):
    """A chance from a simulation, with its 95% interval. It is `coarse` if bins made that wider."""

    chance: float
    low: float
    high: float
    coarse: bool

    def __float__(self) -> float:
        return self.chance
