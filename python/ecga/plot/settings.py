"""Sorts rows by their settings, and names those."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from ecga.plot.table import Row

_FORMATS = {
    "problem": "{}",
    "order": "order {:g}",
    "layout": "{}",
    "length": "{:,.0f} bits",
    "search": "{}",
    "partners": "{:g} partners",
    "tournament": "tournament {:g}",
    "crossover": "crossover {:g}",
    "requested_population": "population {:,.0f}",
}
SETTING = tuple(_FORMATS)
INSTANCE = ("problem", "order", "layout", "length")

_Key = TypeVar("_Key", bound=Hashable)


def without(*columns: str) -> list[str]:
    return [column for column in SETTING if column not in columns]


def group_by(rows: Iterable[Row], key: Callable[[Row], _Key]) -> dict[_Key, list[Row]]:
    groups: dict[_Key, list[Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def key_of(row: Row, columns: Sequence[str]) -> tuple[tuple[str, float], ...]:
    """Equal for equal settings, however their numbers are spelled, and fit for sorting."""
    return tuple(
        (row.text(column), 0) if _FORMATS[column] == "{}" else ("", _number(row, column))
        for column in columns
    )


def split(rows: Iterable[Row], columns: Sequence[str]) -> list[list[Row]]:
    """The rows of each setting of `columns`, in an order that the file's does not change."""
    groups = group_by(rows, lambda row: key_of(row, columns))
    return [groups[key] for key in sorted(groups)]


def varying(rows: Sequence[Row], columns: Sequence[str]) -> list[str]:
    def values(column: str) -> set[object]:
        # Only screened has partners, and the search's name already tells it from the others.
        return {key_of(r, [column]) for r in rows if r.text(column) or column != "partners"}

    return [column for column in columns if len(values(column)) > 1]


def name(row: Row, columns: Sequence[str]) -> str:
    return ", ".join(
        row.text(c) if _FORMATS[c] == "{}" else _FORMATS[c].format(_number(row, c))
        for c in columns
        if row.text(c)
    )


def shared_name(rows: Sequence[Row]) -> str:
    """What all the rows have in common, less what is rarely changed and has not been."""
    omitted = [*varying(rows, SETTING), "partners"]
    if rows[0].optional("crossover") == 1:
        omitted.append("crossover")
    return name(rows[0], without(*omitted))


def labelled(rows: Sequence[Row], columns: Sequence[str]) -> list[tuple[str, list[Row]]]:
    """As split(), each part with a name that tells it from the others."""
    differing = varying(rows, columns) or ["search"]
    return [(name(part[0], differing), part) for part in split(rows, columns)]


def _number(row: Row, column: str) -> float:
    if not row.text(column):
        return 0
    return row.number(column) if column == "crossover" else row.count(column)
