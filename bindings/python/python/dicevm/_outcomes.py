"""Whole outcomes, each with a chance or a count."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from collections.abc import Sequence
    from fractions import Fraction

    import pandas

Field: TypeAlias = int | float | str | tuple[int, ...] | tuple[str, ...]
Outcome: TypeAlias = Field | dict[str, Field]


def fraction(numerator: str, denominator: str) -> Fraction:
    from decimal import Decimal
    from fractions import Fraction

    # `int` itself refuses a text of more than 4,300 digits.
    return Fraction(int(Decimal(numerator)), int(Decimal(denominator)))


def frame(outcomes: Sequence[tuple[Outcome, float | Fraction]], heading: str) -> pandas.DataFrame:
    """A column for each field, or one for the whole outcome, and then the weights."""
    import pandas

    rows = [outcome if isinstance(outcome, dict) else {"outcome": outcome} for outcome, _ in outcomes]
    table = pandas.DataFrame(rows)
    table.insert(len(table.columns), heading, pandas.Series([weight for _, weight in outcomes]), allow_duplicates=True)
    return table
