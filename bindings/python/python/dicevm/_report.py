"""Tables and charts: several expressions side by side, and sweeps."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ._native import _report

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    import pandas

    Targets: TypeAlias = int | str | Iterable[int | str]

# One past the most that the library takes, so that an endless sweep is refused there.
MOST_READ = 10_001


class Report(NamedTuple):
    """An answer, in each of the command's formats. A notebook shows its table and its chart."""

    text: str
    csv: str
    json: str
    """One line for each result."""
    svg: str | None
    notices: list[str]
    """The warnings, and the failures of results that are missing."""

    def to_pandas(self) -> pandas.DataFrame:
        """The CSV as a `DataFrame`."""
        import io

        import pandas

        return pandas.read_csv(io.StringIO(self.csv), keep_default_na=False, na_values=[""])

    def __str__(self) -> str:
        return self.text.rstrip()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from ._html import page

        return page([*self.notices, *self.text.split("\n\n")], self.svg)


def report(
    *expressions: str | Iterable[str] | Mapping[str, str],
    sweep: Mapping[str, Iterable[int] | Iterable[str]] | None = None,
    at_least: Targets = (),
    at_most: Targets = (),
    exactly: Targets = (),
    names: Mapping[int | range, str] | None = None,
    view: str | None = None,
    fractions: bool = False,
    rolls: int | None = None,
    seed: int | None = None,
    **settings: Any,
) -> Report:
    """Compares expressions, as the command `dist` does, or as `sim` does if `rolls` is given.

    An expression is a text, a list of texts, or a mapping from names to texts. `sweep` has the values of
    up to two parameters. `at_least`, `at_most` and `exactly` ask for chances, and `view` picks one of those
    for every total. `names` gives words for totals. The other keywords are those of `compile`.
    """
    series = [named for given in expressions for named in _series(given)]
    if not series:
        raise TypeError("a report needs an expression")
    asked = {"at_least": at_least, "at_most": at_most, "exactly": exactly}
    question = {
        "series": series,
        "sweeps": [(name, _listed(values)) for name, values in _items("sweep", sweep)],
        "chances": [(name, target) for name, targets in asked.items() for target in _listed(targets)],
        "names": [(*_ends(totals), name) for totals, name in _items("names", names)],
        "view": view,
        "fractions": fractions,
        "rolls": rolls,
        "seed": seed,
    }
    return _report(question, settings)


def _series(given: Any) -> list[tuple[str, str]]:
    """The name and the text of each expression in one argument. The name may be empty."""
    named = list(given.items()) if hasattr(given, "items") else [("", text) for text in _listed(given)]
    for _, text in named:
        if not isinstance(text, str):
            raise TypeError(f"an expression must be a str, not {type(text).__name__}")
    return named


def _items(keyword: str, mapping: Any) -> Iterable[tuple[Any, Any]]:
    if mapping is None:
        return []
    if not hasattr(mapping, "items"):
        raise TypeError(f"`{keyword}` must be a mapping, not {type(mapping).__name__}")
    return list(mapping.items())


def _listed(values: Any) -> list[Any]:
    is_one = isinstance(values, str) or not hasattr(values, "__iter__")
    return [values] if is_one else list(islice(values, MOST_READ))


def _ends(totals: int | range) -> tuple[int, int]:
    if not isinstance(totals, range):
        return totals, totals
    if totals.step != 1 or not totals:
        raise ValueError(f"a name is for totals that follow each other, not {totals}")
    return totals[0], totals[-1]
