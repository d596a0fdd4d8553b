"""Small simulated files, written here as instruments and labs write theirs."""

import csv
import struct

import numpy as np

from tests.support import simulated

AXIS = 1000 + 2.0 * np.arange(40)


def spectra(n, seed=0):
    return np.round(
        simulated(sizes=(n,), points=len(AXIS), seed=seed).spectra + np.linspace(0, 3, 40) ** 2, 5
    )


def table(n=6, **columns):
    """A header and rows, with these columns before the spectra."""
    rows = [
        [*(cells[i] for cells in columns.values()), *values] for i, values in enumerate(spectra(n).tolist())
    ]
    return [[*columns, *AXIS.tolist()], *rows]


def write(path, rows, delimiter=",", encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def two_columns(path, values=None, axis=AXIS, header=()):
    values = spectra(1, seed=len(path.name) + sum(path.name.encode()))[0] if values is None else values
    return write(path, [*[header] * bool(header), *zip(axis.tolist(), values.tolist(), strict=True)])


def transposed(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def jcamp(lines, points, y_unit="ABSORBANCE"):
    return (
        f"##TITLE=simulated\n##JCAMP-DX=4.24\n##XUNITS=1/CM\n##YUNITS={y_unit}\n##FIRSTX=1000\n"
        f"##LASTX={999 + points}\n##YFACTOR=0.5\n##NPOINTS={points}\n##XYDATA=(X++(Y..Y))\n{lines}\n##END=\n"
    ).encode()


def spc(integers, exponent, order="<", short=False):
    version = 0x4B if order == "<" else 0x4C
    header = struct.pack(order + "BBBbI2dI2B", short, version, 0, exponent, len(integers), 900, 1700, 1, 3, 2)
    return header.ljust(512 + 32, b"\0") + np.array(integers, order + ("i2" if short else "i4")).tobytes()


def perkinelmer(values):
    def block(kind, content):
        return struct.pack("<HI", kind, len(content)) + content

    members = [
        block(35698, struct.pack("<H2d", 0, 4000, 700)),
        block(35701, struct.pack("<HI", 0, len(values))),
        block(35703, b"#u\4\0cm-1"),
        block(35704, b"#u\2\0%T"),
        block(35708, struct.pack("<HI", 0, 8 * len(values)) + np.array(values, "<f8").tobytes()),
    ]
    return b"PEPE".ljust(44, b"\0") + block(120, b"".join(members))


def asd(counts, white):
    header = b"as7".ljust(186, b"\0") + struct.pack("<B4xffB4xH", 1, 350, 1, 2, len(counts))
    between = struct.pack("<H16xH", 0xFFFF, 5) + b"panel"
    return (
        header.ljust(484, b"\0")
        + np.array(counts, "<f8").tobytes()
        + between
        + np.array(white, "<f8").tobytes()
    )
