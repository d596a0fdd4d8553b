"""The one error that users see, and wording shared by messages."""

import errno
from collections.abc import Iterable


class NircoreError(ValueError):
    """A fault the user can act on. The message is plain text: the file or sample, the value, the fix."""


def message(error: BaseException) -> str:
    """Any failure as a sentence for the user."""
    if isinstance(error, NircoreError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There was not enough memory. Crop the spectra, use fewer of them, or pick a smaller model."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full, so this was not stored. Earlier work is intact. Free some space and retry."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'A file'} could not be used: {error.strerror}."
    return f"Something unexpected went wrong ({type(error).__name__}: {error})."


def listing(names: Iterable[object], limit: int = 5) -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    words = [str(name) for name in names]
    if len(words) > limit + 1:
        words = [*words[:limit], f"{len(words) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def count(number: int, singular: str, plural: str = "") -> str:
    """'1 spectrum' or '1,200 spectra'."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"
