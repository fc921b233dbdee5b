"""Amounts of memory and disk, as people write them."""

import re

from .errors import InputError

_UNITS = "BKMGT"


def parse_size(text: str, what: str) -> int:
    """Bytes, from such as 500MB, 4g or 1.5 GiB. Units are powers of 1,024, as in SLURM."""
    found = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]*)?) *(?:([KMGT])I?B?|B)", text.strip().upper())
    if not found:
        raise InputError(f"{what} must be a number with a unit, such as 500MB or 4GB, not {text!r}")
    return int(float(found[1]) * 1024 ** _UNITS.index(found[2] or "B"))


def size_text(size: int) -> str:
    power = min(max(size.bit_length() - 1, 0) // 10, len(_UNITS) - 1)
    return f"{size / 1024**power:.4g} {_UNITS[power].strip('B')}B"
