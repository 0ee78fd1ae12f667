"""Whole outcomes, each with a chance or a count."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from ._errors import DiceError

if TYPE_CHECKING:
    from fractions import Fraction

    import pandas

Field: TypeAlias = int | str | tuple[int, ...]
Outcome: TypeAlias = Field | dict[str, Field]
Weight = TypeVar("Weight", int, float, "Fraction")

MOST_WORDS_SHOWN = 12


def weight_of(wanted: Outcome, outcomes: Sequence[tuple[Outcome, Weight]], words: Sequence[str]) -> Weight | int:
    """Adds up the weights of the outcomes that match. A question that none could match is an error.

    `words` are those of the program's text. One of them may be asked about even if no outcome has it.
    """
    weights = [weight for outcome, weight in outcomes if _matches(outcome, wanted)]
    if not weights:
        known = {word.casefold(): word for word in words}
        for outcome, _ in outcomes:
            known |= {word.casefold(): word for word in _words_in(outcome)}
        for word in _words_in(wanted):
            if word.casefold() not in known:
                raise _unknown_word(word, list(known.values()))
    return sum(weights)


def _words_in(outcome: Outcome) -> Iterator[str]:
    for value in outcome.values() if isinstance(outcome, dict) else [outcome]:
        if isinstance(value, str):
            yield value


def _unknown_word(word: str, known: list[str]) -> DiceError:
    shown = [repr(it) for it in known[:MOST_WORDS_SHOWN]]
    if len(known) > MOST_WORDS_SHOWN:
        shown.append("…")
    message = f"no part of the program gives the word {word!r}; its words are {', '.join(shown) or 'none'}"
    return DiceError(message, "invalid", message, None, None)


def _matches(outcome: Outcome, wanted: Outcome) -> bool:
    if isinstance(outcome, dict) and isinstance(wanted, dict):
        if unknown := wanted.keys() - outcome.keys():
            raise KeyError(f"there is no field {min(unknown)!r}; the fields are {', '.join(outcome)}")
        return all(_matches(outcome[name], value) for name, value in wanted.items())
    if isinstance(outcome, str) and isinstance(wanted, str):
        return outcome.casefold() == wanted.casefold()
    if isinstance(outcome, tuple) and isinstance(wanted, tuple | list):
        return sorted(outcome) == sorted(wanted)
    if isinstance(outcome, int) and hasattr(wanted, "__index__"):
        return outcome == wanted
    raise TypeError(f"the outcomes are such as {outcome!r}, so none can be {wanted!r}")


def frame(outcomes: Sequence[tuple[Outcome, Weight]], heading: str) -> "pandas.DataFrame":
    """A column for each field, or one for the whole outcome, and then the weights."""
    import pandas

    rows = [outcome if isinstance(outcome, dict) else {"outcome": outcome} for outcome, _ in outcomes]
    table = pandas.DataFrame(rows)
    table.insert(len(table.columns), heading, pandas.Series([weight for _, weight in outcomes]), allow_duplicates=True)
    return table
