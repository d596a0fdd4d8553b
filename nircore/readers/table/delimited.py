"""A text table as a Grid."""

import csv
import io
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, product
from math import isfinite

import numpy as np

from nircore.arrays import Ints
from nircore.dataset import MAX_VALUES
from nircore.errors import NircoreError
from nircore.readers.encodings import encoding_of
from nircore.readers.options import ReadOptions
from nircore.readers.scans import Account
from nircore.readers.sources import Source
from nircore.readers.table.bulk import fill_in_bulk
from nircore.readers.table.grid import Grid, number, plain_number

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
DECIMALS = {"point": ".", "comma": ","}
_HELD = "\x1f"  # stands for a delimiter inside a quoted cell
_MAX_CELLS = MAX_VALUES * 1.01  # with room for headings and names


def text_grid(source: Source, options: ReadOptions, account: Account) -> Grid:
    lines, encoding = _lines(source, options.encoding)
    delimiter, decimal = _marks(lines, options)
    account.understood |= {"encoding": encoding, "delimiter": delimiter, "decimal": decimal}
    mark, point = DELIMITERS[delimiter], DECIMALS[decimal]
    records = list(_records(iter(lines), mark))
    widths = np.array([record.count(mark) + 1 for record in records])
    _align_row_names(records, widths, mark)
    _check_cells(len(records) * int(widths.max()))

    def cells(index: int) -> list[str]:
        parts = records[index].split(mark)
        return [part.replace(_HELD, mark) for part in parts] if _HELD in records[index] else parts

    @cache
    def row(index: int) -> list[str]:
        return cells(index) + [""] * int(widths.max() - widths[index])

    @cache
    def column(index: int) -> list[str]:
        pairs = zip(records, widths.tolist(), strict=True)
        return [_cell(record, width, index, mark) for record, width in pairs]

    numbers = np.full((len(records), widths.max()), np.nan)
    for index in fill_in_bulk(numbers, records, widths, mark, point):
        numbers[index, : widths[index]] = [number(cell, point) for cell in cells(index)]
    _note_thousands(row(len(records) // 2), point, account)
    return Grid(numbers, row, column, widths)


def _lines(source: Source, encoding: str | None) -> tuple[list[str], str]:
    if source.size > 2 * _MAX_CELLS:
        _count_cells(source)
    with source.open() as file:
        encoding = encoding or encoding_of(file)
    try:
        with io.TextIOWrapper(source.open(), encoding) as text:
            lines = [line.rstrip("\n\x1a") for line in text]
    except LookupError:
        raise NircoreError(
            f"there is no encoding called '{encoding}'. Try utf-8, gb18030 or cp1252."
        ) from None
    except UnicodeError:
        raise NircoreError(f"it is not {encoding} text. If it is a table, set --encoding.") from None
    if not any(line.strip("\ufeff \t") for line in lines):
        raise NircoreError("it is empty. Export the spectra again.")
    lines[0] = lines[0].removeprefix("\ufeff")
    return lines, encoding.replace("_", "-")


def _count_cells(source: Source) -> None:
    counts = dict.fromkeys((b",", b";", b"\t", b"\n"), 0)
    with source.open() as file:
        while chunk := file.read(1 << 24):
            counts = {mark: seen + chunk.count(mark) for mark, seen in counts.items()}
            _check_cells(max(counts.values()))


def _check_cells(cells: int) -> None:
    if cells > _MAX_CELLS:
        raise NircoreError(f"it has over {cells:,} cells, past the limit of {MAX_VALUES:,} values. Split it.")


def _marks(lines: list[str], options: ReadOptions) -> tuple[str, str]:
    """The delimiter and decimal mark under which most of the text reads as numbers."""
    filled = [line for line in lines if line]
    sample = [line[:600] for line in filled[:: -max(1, len(filled) // 8)]]
    text = "".join(sample)
    present = [name for name, mark in DELIMITERS.items() if mark in text] or ["comma"]
    decimals = ["point", "comma"] if "," in text else ["point"]

    def digits(pair: tuple[str, str]) -> tuple[int, int, int]:
        mark, point = DELIMITERS[pair[0]], DECIMALS[pair[1]]
        rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in sample]
        cells = [cell for row in rows if len(row) > 1 for cell in row]
        read = [cell for cell in cells if isfinite(number(cell, point))]
        plain = sum(isfinite(plain_number(cell, point)) for cell in read)
        return (
            sum(map(str.isdigit, "".join(read))),
            plain - len(read),
            0 if read else len(cells) * (mark != " "),
        )

    choices = [options.delimiter] if options.delimiter else present
    return max(product(choices, [options.decimal] if options.decimal else decimals), key=digits)


def _records(lines: Iterator[str], mark: str) -> Iterator[str]:
    """One string per row, without quotes, so that every delimiter in it ends a cell."""
    for line in lines:
        if mark == " ":
            line = re.sub(r"[ \t]+", " ", line.strip())
        if '"' in line:
            spans_lines = line.count('"') % 2 == 1
            cut = -1 if spans_lines else line.find(mark, line.rfind('"'))
            head, rest = (line, "") if cut < 0 else (line[:cut], line[cut:])
            pieces = (piece + "\n" for piece in chain([head], lines))
            try:
                cells = next(csv.reader(pieces, delimiter=mark, skipinitialspace=True, strict=spans_lines))
            except csv.Error:
                raise NircoreError(f"the quote in the row starting {line[:30]!r} is never closed.") from None
            line = mark.join(cell.replace(mark, _HELD) for cell in cells) + rest
        yield line


def _align_row_names(records: list[str], widths: Ints, mark: str) -> None:
    """R writes no heading over its row names, so its header is one cell short."""
    full = np.flatnonzero(widths == widths.max())
    header, first = full[0] - 1, records[full[0]].split(mark)
    if header < 0 or widths[header] != len(first) - 1 or len(first) < 3 or not first[-1].strip():
        return
    if len(full) > 0.6 * np.count_nonzero(widths[header + 1 :] > 1):
        named = not isfinite(number(first[0])) or isfinite(number(first[-1].replace(",", ".")))
        records[header], widths[header] = mark * named + records[header], widths[header] + named


def _cell(record: str, width: int, index: int, mark: str) -> str:
    """One cell, found from the nearer end of its row."""
    if index >= width:
        return ""
    parts = record.split(mark, index + 1) if index < width / 2 else record.rsplit(mark, width - index)
    return parts[index if index < width / 2 else index - width].replace(_HELD, mark)


def _note_thousands(cells: list[str], point: str, account: Account) -> None:
    """'1,234' is a thousand or just over one, by the decimal mark. Say which it was taken for."""
    marked = [cell.strip() for cell in cells[:200] if re.fullmatch(r"[\d\s+-]*[.,][\d\s.,]*", cell)]
    unsure = [cell for cell in marked if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", cell)]
    if unsure and (point not in unsure[0] or (point == "," and len(unsure) == len(marked) > 2)):
        account.assume("decimal", f"{unsure[0]} was read as {number(unsure[0], point):g}.")
