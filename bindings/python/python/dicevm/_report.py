"""Tables and charts: several expressions side by side, and sweeps."""

from __future__ import annotations

import json
import operator
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ._native import Answer, _report

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    import pandas

    Targets: TypeAlias = float | str | Iterable[float | str]

# One past the most that the library takes, so that an endless sweep is refused there.
MAX_READ = 10_001


class Report:
    """An answer, in each of the command's formats. A notebook shows its tables and its chart."""

    __module__ = "dicevm"

    def __init__(self, answer: Answer, notices: list[str]) -> None:
        self._answer = answer
        self._written: dict[str, Any] = {}
        self.notices = notices
        """The warnings, and the failures of results that are missing."""

    def _format(self, name: str) -> Any:
        if name not in self._written:
            self._written[name] = self._answer.write(name)
        return self._written[name]

    @property
    def text(self) -> str:
        """Tables for people, which are also Markdown."""
        return str(self._format("text"))

    @property
    def csv(self) -> str:
        """A row for each total, outcome or result."""
        return str(self._format("csv"))

    @property
    def json(self) -> str:
        """One line for each result."""
        return str(self._format("json"))

    @property
    def svg(self) -> str | None:
        """The chart, if there is anything to draw."""
        return self._format("svg") or None

    def to_pandas(self) -> pandas.DataFrame:
        """The rows of the CSV as a `DataFrame`."""
        import pandas

        headings, *rows = json.loads(self._format("rows"))
        return pandas.DataFrame(rows, columns=headings)

    def __getstate__(self) -> dict[str, Any]:
        written = {name: self._format(name) for name in ("text", "csv", "json", "svg", "blocks", "rows")}
        return {"_written": written, "notices": self.notices}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Report) and (self.text, self.json) == (other.text, other.json)

    def __str__(self) -> str:
        return self.text.rstrip()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from ._html import page

        return page([{"paragraph": it} for it in self.notices] + json.loads(self._format("blocks")), self.svg)


def report(
    *expressions: str | Iterable[str] | Mapping[str, str],
    sheet: str | None = None,
    anydice: str | None = None,
    sweep: Mapping[str, Iterable[int] | Iterable[str]] | None = None,
    at_least: Targets = (),
    at_most: Targets = (),
    exactly: Targets = (),
    names: Mapping[int | range, str] | None = None,
    view: str | None = None,
    order: Iterable[str] = (),
    field: str | None = None,
    reach: float | str | None = None,
    best: Literal["highest", "lowest"] | None = None,
    against: str | None = None,
    title: str | None = None,
    labels: Mapping[str, str] | None = None,
    fractions: bool = False,
    choices: bool = False,
    rolls: int | None = None,
    seed: int | None = None,
    **settings: Any,
) -> Report:
    """Compares expressions, as the command `dist` does, or as `sim` does if `rolls` is given.

    An expression is a text, a list of texts, or a mapping from names to texts. A `sheet` is a text of
    definitions and named rolls, and `anydice` a program of AnyDice. `sweep` has the values of up to three
    parameters. `names` gives words for totals.
    The keywords up to `choices` are the command's flags, and the others are those of `compile`.
    """
    series = [named for given in expressions for named in _series(given)]
    if not series and sheet is None and anydice is None:
        raise TypeError("a report needs an expression or a sheet")
    asked = {"at_least": at_least, "at_most": at_most, "exactly": exactly}
    request = {
        "series": series,
        "sheet": sheet,
        "anydice": anydice,
        "sweeps": [(name, [_text(it) for it in _listed(values)]) for name, values in _items("sweep", sweep)],
        "chances": [(name, target) for name, targets in asked.items() for target in _listed(targets)],
        "names": [(*_ends(totals), name) for totals, name in _items("names", names)],
        "order": _listed(order),
        "reach": None if reach is None else str(reach),
        "labels": dict(_items("labels", labels)),
        "view": view,
        "field": field,
        "best": best,
        "against": against,
        "title": title,
        "fractions": fractions,
        "choices": choices,
    }
    return _report(json.dumps(request, default=_number), rolls, seed, settings)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else str(operator.index(value))


def _number(value: Any) -> float:
    """A number of numpy's, or a `Fraction`."""
    return operator.index(value) if hasattr(value, "__index__") else float(value)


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
    return [values] if is_one else list(islice(values, MAX_READ))


def _ends(totals: int | range) -> tuple[int, int]:
    if not isinstance(totals, range):
        return totals, totals
    if totals.step != 1 or not totals:
        raise ValueError(f"a name is for totals that follow each other, not {totals}")
    return totals[0], totals[-1]
