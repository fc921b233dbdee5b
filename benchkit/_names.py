"""Matching the names that people type."""

import difflib
from collections.abc import Iterable

from ._errors import InputError

_MOST_LISTED = 20


def fold(name: str) -> str:
    """Names that differ only in letter case or word separator are the same name."""
    return name.strip().casefold().replace("_", "-").replace(" ", "-")


def match(given: str, valid: Iterable[str], what: str) -> str:
    """Return the valid name meant by `given`, or raise naming the nearest one."""
    names = list(dict.fromkeys(valid))
    if given in names:
        return given
    by_fold = {fold(name): name for name in names}
    if fold(given) in by_fold:
        return by_fold[fold(given)]
    message = f"unknown {what} {given!r}."
    for nearest in difflib.get_close_matches(fold(given), by_fold, n=1, cutoff=0.4):
        message += f" Did you mean {by_fold[nearest]!r}?"
    listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
    raise InputError(f"{message} Valid: {listed or 'none'}")
