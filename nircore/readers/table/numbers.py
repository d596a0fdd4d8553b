"""The numbers of a text table. Large ones are parsed by Arrow, in place and on every core."""

import os
from concurrent.futures import ThreadPoolExecutor
from math import isfinite

import numpy as np

from nircore.arrays import Bools, Floats, Ints
from nircore.readers.table.grid import number
from nircore.readers.table.records import Records

_WORTH_ARROW = 300_000  # cells; fewer are parsed in less time than Arrow takes to load
_BATCH = 100_000


def numbers_of(records: Records, point: str) -> Floats:
    """(rows, widest row), with NaN where a cell is absent or not a number."""
    numbers = np.empty((len(records), records.widths.max()))
    if numbers.size < _WORTH_ARROW:
        _one_by_one(numbers, records, range(len(records)), point)
        return numbers
    typical = [records.row(len(records) * fifth // 5) for fifth in (2, 3, 4)]
    numeric = np.zeros(max(map(len, typical)), dtype=bool)
    for cells in typical:
        numeric[: len(cells)] |= [isfinite(number(cell, point)) for cell in cells]

    def fill(rows: range) -> None:
        if not _at_once(numbers, records, rows, numeric, point):
            _one_by_one(numbers, records, rows, point)

    # The first rows and the last go apart, since titles and footers would hold up a whole batch.
    edges = {1, 4, len(records) - 2, *range(0, len(records), 1 + _BATCH // len(numeric))}
    starts = sorted(edge for edge in edges if 0 <= edge < len(records))
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as threads:
        list(threads.map(fill, map(range, starts, [*starts[1:], len(records)])))
    return numbers


def _one_by_one(numbers: Floats, records: Records, rows: range, point: str) -> None:
    width = numbers.shape[1]
    parsed = ([number(cell, point) for cell in records.row(row)] for row in rows)
    numbers[rows.start : rows.stop] = [values + [np.nan] * (width - len(values)) for values in parsed]


def _at_once(numbers: Floats, records: Records, rows: range, numeric: Bools, point: str) -> bool:
    """False unless the rows are all as wide as `numeric` and Arrow can parse what looks like numbers."""
    if records.mark == point:
        return False
    raw = records.content[records.starts[rows.start] : records.starts[rows.stop]]
    text = np.frombuffer(raw if point == "." else raw.replace(b".", b"?").replace(b",", b"."), np.uint8)
    ends = np.flatnonzero((text == ord(records.mark)) | (text == ord("\n")))
    shape = len(rows), len(numeric)
    if len(ends) != shape[0] * shape[1] or (records.widths[rows.start : rows.stop] != shape[1]).any():
        return False
    # Cells alternate with what parts them, and those slots count as null, so no text has to move.
    offsets = np.zeros(2 * len(ends) + 1, np.int32)
    offsets[1::2], offsets[2::2] = ends, ends + 1
    line_ends = offsets[2 * shape[1] - 1 :: 2 * shape[1]]
    line_ends -= text[line_ends - 1] == ord("\r")
    wanted = np.tile(numeric, shape[0])
    values = _parsed(text, offsets, wanted)
    if values is None:  # such as NA, or an empty cell
        wanted &= np.isin(text[offsets[1::2] - 1], list(b"0123456789")) & (offsets[1::2] > offsets[:-1:2])
        values = _parsed(text, offsets, wanted)
    if values is None:
        return False
    block = numbers[rows.start : rows.stop]
    block[:, : shape[1]], block[:, shape[1] :] = values.reshape(shape), np.nan
    others = np.flatnonzero(~wanted)
    spans = zip(offsets[2 * others].tolist(), offsets[2 * others + 1].tolist(), strict=True)
    block[np.divmod(others, shape[1])] = [number(records.cell(raw[a:b]), point) for a, b in spans]
    return True


def _parsed(text: Ints, offsets: Ints, wanted: Bools) -> Floats | None:
    """A value for each cell, meaningless where it is not `wanted`."""
    import pyarrow

    # One little-endian 16-bit word per cell is its two slots: the cell's flag, then a zero.
    valid = np.packbits(wanted.astype("<u2").view(np.uint8), bitorder="little")
    buffers = list(map(pyarrow.py_buffer, (valid, offsets, text)))
    try:
        cast = pyarrow.Array.from_buffers(pyarrow.string(), 2 * len(wanted), buffers).cast(pyarrow.float64())
    except pyarrow.ArrowInvalid:
        return None
    return np.frombuffer(cast.buffers()[1], np.float64, 2 * len(wanted))[::2]
