"""Exact odds as fractions."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from ._outcomes import Outcome, frame, weight_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from fractions import Fraction

    import pandas

Digits: TypeAlias = tuple[str, str]


class Fractions:
    """The exact odds of a program, as `fractions.Fraction`."""

    __module__ = "dicevm"
    # A pickle from an earlier release has no words of its own.
    _words: Sequence[str] = ()

    def __init__(
        self, pmf: dict[int, Fraction], outcomes: list[tuple[Outcome, Fraction]], words: Sequence[str] = ()
    ) -> None:
        self._words = words
        self.pmf = pmf
        """The chance of each total, in ascending order."""
        self.outcomes = outcomes
        """Each whole outcome, such as a word or a record, with its chance."""

    @property
    def mean(self) -> Fraction:
        """The mean total."""
        return _sum(total * chance for total, chance in self.pmf.items())

    @property
    def variance(self) -> Fraction:
        """The variance of the total."""
        return _sum(total * total * chance for total, chance in self.pmf.items()) - self.mean**2

    def chance(self, outcome: Outcome) -> Fraction:
        """The chance of one outcome. Of a record, only the fields that are given must match."""
        return _sum([weight_of(outcome, self.outcomes, self._words)])

    def exactly(self, total: int) -> Fraction:
        """The chance of this total."""
        return self.between(total, total)

    def at_least(self, total: int) -> Fraction:
        """The chance of this total or more."""
        return self.between(total, max(self.pmf))

    def at_most(self, total: int) -> Fraction:
        """The chance of this total or less."""
        return self.between(min(self.pmf), total)

    def between(self, low: int, high: int) -> Fraction:
        """The chance of a total from `low` to `high`, with both ends."""
        return _sum(chance for total, chance in self.pmf.items() if low <= total <= high)

    def to_pandas(self) -> pandas.DataFrame:
        """A `DataFrame` with a row for each outcome, and its `chance`."""
        return frame(self.outcomes, "chance")

    def __repr__(self) -> str:
        return f"<Fractions of {len(self.outcomes)} outcomes>"


def _sum(parts: Iterable[Fraction | int]) -> Fraction:
    from fractions import Fraction

    return Fraction(sum(parts))


def from_digits(pmf: list[tuple[int, Digits]], outcomes: list[tuple[Outcome, Digits]], words: list[str]) -> Fractions:
    from decimal import Decimal
    from fractions import Fraction

    def chance(digits: Digits) -> Fraction:
        # `int` itself refuses a text of more than 4,300 digits.
        return Fraction(int(Decimal(digits[0])), int(Decimal(digits[1])))

    totals = {total: chance(it) for total, it in pmf}
    return Fractions(totals, [(outcome, chance(it)) for outcome, it in outcomes], words)
