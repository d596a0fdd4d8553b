"""Read spectra from files as instruments and labs write them."""

from nircore.readers.options import ReadOptions
from nircore.readers.reading import Reading, examine

__all__ = ["ReadOptions", "Reading", "examine"]
