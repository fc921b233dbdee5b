"""Reading and releasing a process's memory."""

import ctypes
import os
from contextlib import suppress

import psutil

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def release_freed_memory() -> None:
    """A worker keeps freed memory for speed, in which the next fit's own would not show."""
    if _trim:
        _trim(0)


def has_children() -> bool:
    """Whether this process has any. Unlike listing them, it takes no pass over all processes."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    except AttributeError:  # macOS, before Python 3.13
        return bool(psutil.Process().children())
    return True


def memory_of_children(process: psutil.Process) -> int:
    """What each holds alone, since a forked one shares most of its pages with its parent."""
    total = 0
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_full_info().uss
    return total
