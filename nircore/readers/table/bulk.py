"""The fast path for large text tables."""

from itertools import groupby
from math import isfinite

import numpy as np

from nircore.arrays import Floats, Ints
from nircore.readers.table.grid import number

_WORTH_IT = 300_000  # cells; fewer are parsed in less time than Arrow takes to load
_BATCH = 400_000


def fill_in_bulk(numbers: Floats, records: list[str], widths: Ints, mark: str, point: str) -> list[int]:
    """Fill the rows of `numbers` that are regular, and return the others, to be read cell by cell."""
    if numbers.size < _WORTH_IT:
        return list(range(len(records)))
    width = int(np.bincount(widths, weights=widths).argmax())
    regular, rest = np.flatnonzero(widths == width), np.flatnonzero(widths != width).tolist()
    start, stop = _numeric_stretch(
        [records[i] for i in regular[len(regular) // 4 :: len(regular) // 4 + 1]], mark, point
    )
    if start == stop:
        return list(range(len(records)))
    # The first rows go singly, since they are often headings.
    pending = [*np.array_split(regular[3:], 1 + numbers.size // _BATCH), *regular[:3, None]]
    while pending:
        if not len(rows := pending.pop()):
            continue
        heads = [records[row].split(mark, start) for row in rows]
        tails = [head.pop().rsplit(mark, width - stop) for head in heads]
        values = _parsed(mark.join(tail.pop(0) for tail in tails), mark, point)
        if values is not None and len(values) == len(rows) * (stop - start):
            numbers[rows, start:stop] = values.reshape(len(rows), -1)
            numbers[rows, :start] = [[number(cell, point) for cell in head] for head in heads]
            numbers[rows, stop:width] = [[number(cell, point) for cell in tail] for tail in tails]
        elif len(rows) * width > 5_000 and len(rows) > 1:
            pending += np.array_split(rows, 8)
        else:
            rest += rows.tolist()
    return rest


def _numeric_stretch(records: list[str], mark: str, point: str) -> tuple[int, int]:
    """The longest run of columns that hold a number in any of these rows."""
    columns = zip(*(record.split(mark) for record in records), strict=True)
    numeric = [any(isfinite(number(cell, point)) for cell in column) for column in columns]
    runs = [list(run) for found, run in groupby(range(len(numeric)), numeric.__getitem__) if found]
    longest = max(runs, key=len, default=[])
    return (longest[0], longest[-1] + 1) if longest else (0, 0)


def _parsed(cells: str, mark: str, point: str) -> Floats | None:
    """Arrow reads the cells as one column, several times faster than it reads thousands of columns."""
    import pyarrow
    from pyarrow import csv

    try:
        table = csv.read_csv(
            pyarrow.py_buffer((cells + mark).encode().replace(mark.encode(), b"\n")),
            csv.ReadOptions(column_names=["value"]),
            csv.ParseOptions(delimiter="\x1e", quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types={"value": pyarrow.float64()}, decimal_point=point),
        )
    except pyarrow.ArrowInvalid:
        return None
    # A tensor, because a column's own `to_numpy` loads pandas.
    return np.concatenate([batch.to_tensor(null_to_nan=True).to_numpy() for batch in table.to_batches()])[
        :, 0
    ]
