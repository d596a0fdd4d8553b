"""The file formats. Each is one module and one line here; the first to claim a file reads it."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import numpy as np

from nircore.errors import NircoreError
from nircore.readers.scans import Format
from nircore.readers.sources import Source

_MODULES = (
    "opus",
    "omnic",
    "perkinelmer",
    "asd",
    "matlab",
    "excel",
    "spc",
    "jcamp",
    "text",
)
FORMATS: list[Format] = [import_module(f"{__name__}.{name}").FORMAT for name in _MODULES]
# Text that would pass for a table, though its columns are one spectrum's raw signals.
_RAW_EXPORT = "it is a {} export, which nircore cannot read. Export its axis and result as two columns."
_REFUSED = {
    b"ENVI": "it is a hyperspectral image. Open it on the Images page or with nircore extract.",
    b"/*** Spectra Vista": _RAW_EXPORT.format("Spectra Vista"),
    b"File Version;BW": _RAW_EXPORT.format("B&W Tek"),
}
_DAMAGE = (ValueError, LookupError, ArithmeticError, EOFError, struct.error, zlib.error, zipfile.BadZipFile)


def format_of(source: Source) -> Format:
    try:
        head = source.read(1024)
    except (RuntimeError, *_DAMAGE) as error:
        raise NircoreError(
            "it is damaged or locked inside its zip. Zip it again without a password."
        ) from error
    if not head:
        raise NircoreError("it is empty. Export the spectra again.")
    for start, cause in _REFUSED.items():
        if head.startswith(start):
            raise NircoreError(cause)
    for known in FORMATS:
        if known.claims(head, source.suffix):
            return known
    raise NircoreError("its format is not one that nircore knows. Export it as CSV, JCAMP-DX or SPC.")


@contextmanager
def damage_explained(known: Format) -> Iterator[None]:
    """Whatever a parser trips over becomes a plain cause."""
    try:
        with np.errstate(all="ignore"):
            yield
    except NircoreError:
        raise
    except _DAMAGE as error:
        raise NircoreError(f"it is a cut or damaged {known.name} file. Copy or export it again.") from error
