"""The encoding of a lab's text."""

import re
from collections.abc import Iterable
from itertools import islice


def encoding_of(lines: Iterable[bytes], western: str = "cp1252") -> str:
    """Judged from the cells that are not ASCII, which a table's digits would otherwise drown."""
    telling = islice((line for line in lines if not line.isascii() or b"\0" in line), 100)
    evidence = b"".join(telling)
    if not evidence:
        return "utf_8"
    from charset_normalizer import from_bytes

    if b"\0" in evidence[:200]:
        evidence, candidates = evidence[:200], ["utf_16", "utf_16_le", "utf_16_be"]
    else:
        evidence = b" ".join(cell for cell in re.split(rb"[,;|\t\r\n]", evidence) if not cell.isascii())
        candidates = ["utf_8", "gb18030", western]
    matches = list(from_bytes(evidence, cp_isolation=candidates, threshold=1))
    return min(matches, key=lambda match: match.encoding != "utf_8").encoding if matches else western
