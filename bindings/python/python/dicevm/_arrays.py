"""`sample`: checks the arrays that go in, and makes those that come out. Only this module imports numpy."""

import operator
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from ._errors import DiceError
from ._native import Program, Roller, compile

try:
    import numpy as np
    from numpy.typing import NDArray
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("`sample` needs numpy: pip install numpy", name="numpy") from error

Totals: TypeAlias = NDArray[np.int64]
Sample: TypeAlias = NDArray[Any] | dict[str, NDArray[Any]]

# Whole outcomes are made this many at a time, so that Ctrl-C is seen.
SLICE = 4096


def sample(
    roller: Roller | None, what: str | Program, size: int | None, out: Totals | None, keywords: dict[str, Any] | None
) -> Sample:
    settings, columns = _split(keywords or {})
    program = compile(what, **settings)
    if unused := columns.keys() - program.open_params:
        raise TypeError(f"`@{min(unused)}` is given an array, but it is not an open parameter of {program!r}")
    rows = _rows(size, out, columns)
    if not columns and not program._has_plain_total:
        _refuse_out(out)
        return _outcomes(roller, rows, [(program, np.arange(rows))])
    if columns and rows and not _bound(program, columns, 0)._has_plain_total:
        _refuse_out(out)
        return _outcomes(roller, rows, _groups(program, columns))
    if not columns and program._may_end_on_fraction:
        return _fractions(roller, rows, out, [(program, np.arange(rows))])
    totals = np.empty(rows, np.int64) if out is None else out
    # Only a column that shares memory with the totals has to be copied.
    values = [columns[name] for name in program.open_params] if columns and rows else []
    if rows:
        extremes = [[int(it.min()) for it in values], [int(it.max()) for it in values]]
        values = [it.copy() if np.may_share_memory(it, totals) else it for it in values]
        try:
            program._fill(roller, totals, values, extremes)
        except DiceError as error:
            if error.kind != "fraction":
                raise
            return _fractions(roller, rows, out, _groups(program, columns))
    return totals


def _fractions(
    roller: Roller | None, size: int, out: Totals | None, groups: Iterable[tuple[Program, NDArray[np.intp]]]
) -> Sample:
    if out is not None:
        raise TypeError("`out` holds only whole totals, but this may end on a fraction; write `floor(…)` around it")
    values = np.empty(size, np.float64)
    for program, rows in groups:
        for first in range(0, len(rows), SLICE):
            some = rows[first : first + SLICE]
            values[some] = program._columns(roller, len(some))[None]
    return values


def _split(keywords: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Totals]]:
    """The keywords that hold for every roll, and the parameters that have a value for each."""
    settings = {name: keywords[name] for name in keywords.keys() & {"rules"}}
    named = {name: value for name, value in keywords.items() if name not in ("rules", "params")}
    columns: dict[str, Totals] = {}
    params: dict[str, Any] = {}
    for source, fixed in ((named, settings), (keywords.get("params") or {}, params)):
        for name, value in source.items():
            if hasattr(value, "__len__") and not isinstance(value, str):
                columns[Program._param_name(name)] = _column(name, value)
            else:
                fixed[name] = value
    return (settings | {"params": params} if params else settings), columns


def _column(name: str, values: object) -> Totals:
    array = np.asarray(values)
    if np.ma.is_masked(values):
        raise TypeError(f"the array for `@{name}` has masked values")
    if array.ndim != 1 or array.size and not np.can_cast(array.dtype, np.int64):
        raise TypeError(f"`@{name}` needs whole numbers that fit int64, in one dimension, not {_describe(array)}")
    return np.require(array, np.int64, ["C", "A", "E"])


def _rows(size: int | None, out: Totals | None, columns: dict[str, Totals]) -> int:
    lengths = {f"`@{name}`": len(column) for name, column in columns.items()}
    if size is not None:
        lengths["size"] = operator.index(size)
    if out is not None:
        _check_out(out)
        lengths["out"] = len(out)
    if not lengths:
        raise TypeError("`sample` needs a size, an array to fill, or an array for a parameter")
    rows = min(lengths.values())
    if rows < 0:
        raise ValueError(f"the size must be 0 or more, not {rows}")
    if rows != max(lengths.values()):
        raise ValueError("the lengths differ: " + ", ".join(f"{name} has {it}" for name, it in lengths.items()))
    return rows


def _check_out(out: object) -> None:
    if not isinstance(out, np.ndarray) or out.dtype != np.int64 or out.ndim != 1:
        raise TypeError(f"`out` must be a numpy array of int64 in one dimension, not {_describe(out)}")
    if not (out.flags.writeable and out.flags.c_contiguous and out.flags.aligned):
        raise TypeError("`out` must be writeable, aligned and contiguous")


def _refuse_out(out: Totals | None) -> None:
    if out is not None:
        raise TypeError("`out` holds only totals, but this result is a word, a list or a record")


def _describe(value: object) -> str:
    return f"{value.dtype} of shape {value.shape}" if isinstance(value, np.ndarray) else type(value).__name__


def _bound(program: Program, columns: dict[str, Totals], row: int) -> Program:
    try:
        return program.bind(params={name: int(column[row]) for name, column in columns.items()})
    except DiceError as error:
        raise DiceError(f"row {row}: {error}", error.kind, f"row {row}: {error.message}", error.span, row) from None


def _groups(program: Program, columns: dict[str, Totals]) -> Iterator[tuple[Program, NDArray[np.intp]]]:
    """Each set of values has one program, and the rows that it is rolled for."""
    table = np.stack(list(columns.values()))
    order = np.lexsort(table)
    changes = np.flatnonzero((table[:, order[1:]] != table[:, order[:-1]]).any(axis=0))
    for rows in np.split(order, changes + 1):
        yield _bound(program, columns, int(rows[0])), rows


def _outcomes(roller: Roller | None, size: int, groups: Iterable[tuple[Program, NDArray[np.intp]]]) -> Sample:
    fields: dict[str | None, NDArray[Any]] = {}
    for program, rows in groups:
        # Even no rolls have the names of their fields.
        for first in range(0, max(len(rows), 1), SLICE):
            some = rows[first : first + SLICE]
            for name, values in program._columns(roller, len(some)).items():
                if name not in fields:
                    fields[name] = np.empty(size, values.dtype)
                fields[name][some] = values
    return fields[None] if None in fields else {str(name): values for name, values in fields.items()}
