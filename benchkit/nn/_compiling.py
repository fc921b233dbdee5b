"""Marks the compilation of a GPU kernel, which is no part of a fit."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from numba.core import event

from .._plugins.usage import observer

EVENT = "numba:compiler_lock"
"""A fit's stopwatch pauses for this, whichever compiler is at work."""


@contextmanager
def compiling() -> Iterator[None]:
    """The files that a compiler reads, such as its cache, are no input of the fit either."""
    unobserved = observer.current.looking() if observer.current else nullcontext()
    with event.trigger_event(EVENT), unobserved:
        yield
