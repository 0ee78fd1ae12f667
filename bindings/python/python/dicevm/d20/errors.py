"""The errors of the package `d20`."""


class RollError(Exception):
    """Any error of a roll."""


class RollSyntaxError(RollError):
    """Text that is not dice notation. Its `line` and `col` count from 1, and `got` is the text from there on."""

    def __init__(self, message: str, text: str = "", start: int = 0) -> None:
        super().__init__(message)
        self.line = text.count("\n", 0, start) + 1
        self.col = start - text.rfind("\n", 0, start)
        self.got = text[start:]
        self.expected: set[str] = set()


class RollValueError(RollError):
    """Notation that cannot be rolled, such as a division by zero."""


class TooManyRolls(RollError):
    """A roll that needs over 1,000 dice."""
