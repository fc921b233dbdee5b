"""How kernels are compiled, cached and spread over threads."""

import hashlib
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import torch

_OPTIONS = {"nogil": True, "error_model": "numpy"}

_SOURCES = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
).hexdigest()[:12]

inlined = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def kernel(function: Any, parallel: bool = False) -> Any:
    """Compiled on first use, and cached on the disk until any file of this folder changes."""
    # numba watches only the function's own file, not those of what it inlines; but it also goes
    # by this name.
    twin = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    twin.__qualname__ = f"{function.__qualname__}{'_threaded' if parallel else ''}_{_SOURCES}"
    return numba.njit(cache=True, parallel=parallel, **_OPTIONS)(twin)


def thread_count() -> int:
    """As many as torch uses, which in a worker is what `--threads` gives."""
    return min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS)


def threaded(function: Any) -> Callable[..., None]:
    """A kernel whose `prange` is shared out. Jobs of one thread never pay to compile that."""
    serial, parallel = kernel(function), kernel(function, parallel=True)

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
