"""Reads ecga's CSV files, also as a spreadsheet saves them again."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

SCHEMA = 1

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_ONE_MARK = re.compile(r"[+-]?\d*([.,])\d+([eE][+-]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_GUARDED = re.compile(r"'[=+\-@']")


class InputError(Exception):
    """A file is at fault. The message is one line that says where and how."""


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]
    decimal_mark: str | None  # None where the file does not settle it.

    def refuse(self, column: str, problem: str) -> InputError:
        value = self.cells.get(column, "")
        return InputError(f"{self.path}, line {self.line}: {column} is {value[:40]!r}, {problem}")

    def text(self, column: str) -> str:
        """The cell, less the quote that guards it from spreadsheets. Empty if there is none."""
        value = self.cells.get(column, "")
        return value[1:] if _GUARDED.match(value) else value

    def optional(self, column: str) -> float | None:
        return self.number(column) if self.text(column) else None

    def number(self, column: str) -> float:
        value = self.text(column)
        if self.decimal_mark is None and _THOUSANDS.fullmatch(value):
            raise self.refuse(column, "which may be thousands or decimals; save with commas")
        if self.decimal_mark == ",":
            value = value.translate(str.maketrans(",.", ".,"))
        if not _NUMBER.fullmatch(value) or math.isinf(float(value)):
            raise self.refuse(column, "which is not a plain number")
        return float(value)

    def count(self, column: str) -> int:
        value = self.number(column)
        if value < 0 or not value.is_integer() or _THOUSANDS.fullmatch(self.text(column)):
            raise self.refuse(column, "which is not a plain whole number")
        return int(value)

    def flag(self, column: str) -> bool | None:
        flags = {"true": True, "1": True, "false": False, "0": False, "": None}
        if (value := self.text(column).lower()) not in flags:
            raise self.refuse(column, "which is neither true nor false")
        return flags[value]

    def lists(self, column: str) -> list[list[float]]:
        """A cell that holds a JSON list of lists of numbers."""
        try:
            return [[float(x) for x in inner] for inner in json.loads(self.text(column) or "[]")]
        except (ValueError, TypeError):
            raise self.refuse(column, "which is not a list of lists of numbers") from None


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows under the first line that names every required column."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))

    delimiter, header_line, header = _find_header(path, text, [*required, "schema"])
    records = [
        (line, cells)
        for line, cells in _records(path, text, delimiter)
        if line > header_line and any(cells) and _as_header(cells) != header
    ]
    mark = "." if delimiter == "," else _decimal_mark(c for _, cells in records for c in cells)
    rows = []
    for line, cells in records:
        if any(cells[len(header) :]) or len(cells) <= header.index("schema"):
            raise InputError(f"{path}, line {line}: {len(cells)} cells under {len(header)} names")
        row = Row(path, line, dict(zip(header, cells, strict=False)), mark)
        if row.optional("schema") != SCHEMA:
            raise row.refuse("schema", f"but this version reads rows of schema {SCHEMA}")
        rows.append(row)
    return rows


def _records(path: Path, text: str, delimiter: str) -> Iterable[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None


def _as_header(cells: list[str]) -> list[str]:
    return [cell.lower().replace(" ", "_") for cell in cells]


def _find_header(path: Path, text: str, required: list[str]) -> tuple[str, int, list[str]]:
    missing = required
    for delimiter in ",;\t":
        for line, cells in _records(path, text, delimiter):
            header = _as_header(cells)
            absent = [column for column in required if column not in header]
            missing = min(missing, absent, key=len)
            if absent:
                continue
            if twice := [name for name in header if name and header.count(name) > 1]:
                raise InputError(f"{path}, line {line}: two columns are named {twice[0]!r}")
            return delimiter, line, header
    raise InputError(f"{path} has no header with the columns {', '.join(missing)}")


def _decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the numbers that can be read in one way alone, unless there are none."""
    matches = (_ONE_MARK.fullmatch(cell) for cell in cells if not _THOUSANDS.fullmatch(cell))
    return next((match[1] for match in matches if match), None)
