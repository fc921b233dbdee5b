"""Matching the names that people type."""

import difflib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from .errors import InputError

_MOST_LISTED = 20
_T = TypeVar("_T")
_K = TypeVar("_K")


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
    shown = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
    raise InputError(f"{message} Valid: {shown or 'none'}")


def listed(values: Any) -> list[Any]:
    """An argument that takes several names or paths also takes one."""
    return [values] if isinstance(values, str | Path) else list(() if values is None else values)


def grouped(items: Iterable[_T], name: Callable[[_T], _K]) -> dict[_K, list[_T]]:
    groups: dict[_K, list[_T]] = {}
    for item in items:
        groups.setdefault(name(item), []).append(item)
    return groups


def only_named(
    cells: Sequence[_T], only: Mapping[str, Any], names: Callable[[_T, str], Sequence[str]]
) -> list[_T]:
    """`only` has the names asked for under experiment, dataset or method; none means all."""
    kept = list(cells)
    for kind, given in only.items():
        if given:
            valid = [name for cell in cells for name in names(cell, kind)]
            wanted = {match(name, valid, kind) for name in listed(given)}
            kept = [cell for cell in kept if wanted.intersection(names(cell, kind))]
    if not kept:
        raise InputError("no cell passes all of these filters")
    return kept
