"""Programs of AnyDice."""

from typing import Any, NamedTuple

from ._native import Limits, Odds, _anydice
from ._report import Report, report


class Output(NamedTuple):
    """One output of an AnyDice program."""

    name: str
    odds: Odds | None
    """It is `None` for the empty die."""


class AnyDice:
    """What an AnyDice program gave. `print` shows its tables, and a notebook its chart too."""

    __module__ = "dicevm"

    def __init__(self, text: str, limits: Limits | None) -> None:
        outputs, warnings = _anydice(text, limits)
        self._text = text
        self._limits = limits
        self.outputs = [Output(*output) for output in outputs]
        """In the order in which the program gave them."""
        self.warnings = warnings
        """Where the results were cut short, or where the site's answer may differ."""

    def report(self, **flags: Any) -> Report:
        """The outputs side by side. The keywords are those of `dicevm.report`, such as `at_least` and `fractions`."""
        return report(anydice=self._text, limits=self._limits, **flags)

    def __str__(self) -> str:
        return str(self.report())

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def anydice(text: str, /, *, limits: Limits | None = None) -> AnyDice:
    """Runs a program of AnyDice. A mistake in it raises `DiceError`."""
    return AnyDice(text, limits)
