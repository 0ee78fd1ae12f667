"""The small named tuples that results are made of."""

from typing import Literal, NamedTuple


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


class Part(NamedTuple):
    """One part of a roll's explanation. Its text may be the user's own, so escape it for where it goes."""

    kind: Literal["text", "operator", "label", "word", "term", "modifiers", "member_start", "member_end"]
    text: str
    """For a term, its notation. For the end of a member of a group or a list, its result unless that is plain to see."""
    dice: tuple[Die, ...]
    """Those of a term."""
    flags: tuple[str, ...]
    """For the start of a member, what became of it, if modifiers worked on the members' totals."""
    rank: int
    """For the start of such a member, how many of those totals are lower than its own."""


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
