"""A table's cells, as numbers at once and as text on demand."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from math import nan

from nircore.arrays import Floats, Ints

_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?([1-9]\d{0,2}([. ']\d{3})+,\d*|[1-9]\d?([. ']\d{3})+)"),
}


@dataclass(frozen=True)
class Grid:
    numbers: Floats  # (rows, columns); NaN where a cell is not a number
    row: Callable[[int], list[str]]
    column: Callable[[int], list[str]]
    widths: Ints | None = None  # the cells on each line of a text file
    transposed: bool = False

    @property
    def T(self) -> "Grid":
        return Grid(self.numbers.T, self.column, self.row, self.widths, not self.transposed)

    @property
    def line(self) -> str:
        """What the file calls a row of this grid."""
        return "column" if self.transposed else "row"

    @property
    def across(self) -> str:
        return "row" if self.transposed else "column"


def plain_number(cell: str, decimal: str = ".") -> float:
    if "_" in cell or (decimal == "," and "." in cell):
        return nan
    try:
        return float(cell.replace(",", ".") if decimal == "," else cell)
    except ValueError:
        return nan


def number(cell: str, decimal: str = ".") -> float:
    """A cell's value, or NaN. It may have thousands separators, full-width digits or a typeset minus."""
    value = plain_number(cell, decimal)
    if value == value or not cell:
        return value
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if _GROUPED[decimal].fullmatch(cell):
        cell = re.sub(rf"[^\d+\-{decimal}]", "", cell)
    return plain_number(cell, decimal)
