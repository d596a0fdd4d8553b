"""Read spectra from files as instruments and labs write them."""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from nircore.dataset import Dataset
from nircore.readers.options import ReadOptions

__all__ = ["ReadOptions", "read"]


def read(*paths: Any, progress: Any = None, **options: Any) -> Dataset:
    """Read the plain table."""
    chosen = ReadOptions.parse(options)
    path = Path(paths[0][0] if isinstance(paths[0], list | tuple) else paths[0])
    header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    first = next(i for i, name in enumerate(header) if name[0].isdigit())
    columns = {name: [row[i] for row in rows] for i, name in enumerate(header[:first])}
    return Dataset.of(
        np.array([row[first:] for row in rows], dtype=float),
        np.array(header[first:], dtype=float),
        samples=columns.pop("sample", None),
        labels=columns.pop(chosen.label or "label", None),
        groups=columns.pop(chosen.group or "group", None),
        batches=columns.pop(chosen.batch or "batch", None),
        split=columns.pop("split", None),
        axis_unit=columns.pop("axis_unit", [""])[0],
        y_unit=columns.pop("y_unit", [""])[0],
        columns=columns,
        name=path.name,
    )
