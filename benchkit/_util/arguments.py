"""Checking what a program passes, so that a wrong argument is an `InputError` that names it."""

import inspect
import sys
import typing
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .errors import InputError
from .names import match

Names = str | Iterable[str]
Paths = str | Path | Iterable[str | Path]

_P = ParamSpec("_P")
_T = TypeVar("_T")
_ALSO: dict[Any, Any] = {int: Integral, float: Real, bool: object, Path: PathLike, Any: object}
_WORDS = {"str": "text", "int": "a whole number", "float": "a number", "NoneType": "None"}


def checked(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """By its annotations. What they say of the items holds for lists and tuples."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: _P.args, **keywords: _P.kwargs) -> _T:
        for name in keywords.keys() - signature.parameters.keys():
            meant = match(name, signature.parameters, f"argument of {function.__name__}")
            raise InputError(f"{function.__name__} has no argument {name}. Did you mean {meant}?")
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}") from None
        for name, value in given.items():
            if not _fits(value, hint := function.__annotations__.get(name, Any)):
                raise InputError(f"{name} must be {_in_words(hint)}, not {repr(value)[:80]}")
        return function(*arguments, **keywords)

    return call


def _fits(value: Any, hint: Any) -> bool:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (UnionType, typing.Union):
        return any(_fits(value, part) for part in parts)
    if origin is Iterable and value is None:
        return True  # as for none
    if not isinstance(value, _ALSO.get(hint, origin or hint)):
        return False
    return (
        origin is not Iterable
        or not isinstance(value, list | tuple)
        or all(_fits(item, parts[0]) for item in value)
    )


def _in_words(hint: Any) -> str:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (UnionType, typing.Union):
        return " or ".join(map(_in_words, parts))
    if origin is Iterable:
        return f"a list of {_in_words(parts[0])}"
    return _WORDS.get(name := (origin or hint).__name__, f"a {name.lower()}")


@contextmanager
def expecting(what: str) -> Iterator[None]:
    """Say what was wanted, in place of NumPy's complaint about what came."""
    try:
        yield
    except (TypeError, ValueError, OverflowError):
        raise InputError(what) from None


def is_a(value: Any, module: str, *classes: str) -> bool:
    """Without importing the library: if no one has, this is none of its objects."""
    library = sys.modules.get(module)
    return bool(library) and isinstance(value, tuple(getattr(library, name) for name in classes))


def in_node_order(
    values: Any, ids: Sequence[Hashable], what: str, fill: float | None = None
) -> Any:
    """A Series or DataFrame as an array, joined by its index. Anything else is left as it is."""
    if not is_a(values, "pandas", "Series", "DataFrame"):
        return values
    # As text, since ids from a file are text and pandas reads the same ids as numbers.
    row_of = {_as_text(name): row for row, name in enumerate(values.index)}
    if len(row_of) < len(values):
        raise InputError(f"the index of the {what} has an id twice")
    rows = np.array([row_of.get(_as_text(name), -1) for name in ids], np.int64)
    absent, unnamed = rows < 0, list(values.index) == list(range(len(ids)))
    if absent.any() and (unnamed or absent.all() or fill is None):
        raise InputError(
            f"the {what} are joined by their index, which lacks the node "
            f"{ids[int(absent.argmax())]!r}: set the index, or give an array in the nodes' order"
        )
    if strays := len(values) - int((~absent).sum()):
        warnings.warn(f"{strays} ids of the {what} match no node and are left out", stacklevel=4)
    joined = values.to_numpy()[rows]
    if absent.any():
        joined = joined.astype(type(fill)) if joined.dtype.kind in "biu" else joined
        joined[absent] = fill
    return joined


def _as_text(name: Any) -> str:
    """The node 3.0 is the node 3, as it is to Python."""
    is_whole = isinstance(name, float | np.floating) and float(name).is_integer()
    return str(int(name) if is_whole else name)
