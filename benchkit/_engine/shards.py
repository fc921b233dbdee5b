"""Dividing a suite among runs that know nothing of each other."""

import re
from collections.abc import Sequence
from functools import cache

from .._suite.model import Cell, trial_of
from .._util.digest import digest
from .._util.errors import InputError


def shard_of(wanted: Sequence[tuple[Cell, int]], shard: str) -> list[tuple[Cell, int]]:
    """Part I of N. Cells that can share a fit stay together, and no part depends on the cache."""
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", shard)
    index, count = map(int, found.groups()) if found else (0, 0)
    if not count or index > count:
        raise InputError(f"a shard is I/N, with I from 1 to N (or from 0 to N-1), not {shard!r}")
    family = cache(lambda method: trial_of(method.plugin) if method.candidates else "")
    # Hashed, or a count that divides the number of methods would give one part all the slow ones.
    units = [digest([cell.dataset.title, seed, family(cell.method)]) for cell, seed in wanted]
    mine = set(sorted(set(units))[(index - 1) % count :: count])
    return [place for place, unit in zip(wanted, units, strict=True) if unit in mine]
