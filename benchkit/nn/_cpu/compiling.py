"""How kernels are compiled, cached and spread over threads."""

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

import numba
import torch

_OPTIONS = {"nogil": True, "error_model": "numpy"}

kernel = numba.njit(cache=True, **_OPTIONS)
inlined = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def thread_count() -> int:
    """As many as torch uses, which in a worker is what `--threads` gives."""
    return min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS)


def threaded(function: Any) -> Callable[..., None]:
    """A kernel whose `prange` is shared out. Jobs of one thread never pay to compile that."""
    twin = FunctionType(function.__code__, function.__globals__)
    twin.__qualname__ = f"{function.__qualname__}_threaded"  # the cache goes by this name
    serial, parallel = kernel(function), numba.njit(cache=True, parallel=True, **_OPTIONS)(twin)

    @wraps(function)
    def run(*arguments: Any) -> None:
        if (threads := thread_count()) == 1:
            return serial(*arguments)
        numba.set_num_threads(threads)
        return parallel(*arguments)

    return run


@inlined
def share(count: int, part: int, parts: int) -> range:
    """The indices below `count` that fall to one of `parts` threads."""
    return range(count * int(part) // parts, count * (int(part) + 1) // parts)
