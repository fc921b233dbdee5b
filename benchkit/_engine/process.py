"""A child process for plugins' code, which may crash, hang or eat memory and harm nothing else."""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from subprocess import PIPE
from typing import Any

import cloudpickle
import psutil

from .._sizes import size_text
from .jobs import Fault, Outcome
from .serve import unpack

_SERVE = "import sys; sys.path[:] = sys.argv[1:]; import benchkit._engine.serve as s; s.serve()"
# Its input ends when we close it, or die. A thread of the child could be kept waiting for the GIL.
_GUARD = """
import contextlib, os, sys
sys.stdin.read()
with contextlib.suppress(OSError):
    getattr(os, "killpg", os.kill)(int(sys.argv[1]), 9)
"""
_WATCH_SECONDS = 0.05
_STARTING_SECONDS = 120  # for imports and the transfer of data, beyond the limit
_GRACE_SECONDS = 0.2  # for the child to write where it hangs
_KEPT_OUTPUT = 2**16
_spawn: Callable[..., Any] = subprocess.Popen  # whose type makes every pipe optional


@dataclass(frozen=True)
class Limits:
    seconds: float | None = None
    """For each step: a fit, or one scoring of it."""
    memory: int | None = None
    """Resident bytes, with any processes that the child starts."""


@dataclass(frozen=True)
class Launch:
    """What a child starts with."""

    plugin_files: Mapping[str, Path]
    """By module name."""
    limits: Limits
    environment: Mapping[str, str] = field(default_factory=dict)
    search_path: Sequence[str] = ()
    """Goes before this process's own."""
    folder: Path | None = None


@dataclass(frozen=True)
class Packed:
    """A pickle that arrives in the child as its content, and is never opened on this side."""

    pickled: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return unpack, (self.pickled,)


class Process:
    def __init__(self, launch: Launch, abandoned: Callable[[], bool] = bool) -> None:
        """`abandoned` is asked now and then whether the child should be ended."""
        self._limits, self._abandoned = launch.limits, abandoned
        own_path = [str(Path(entry).absolute()) for entry in sys.path]
        self._child = _spawn(
            [sys.executable, "-u", "-c", _SERVE, *launch.search_path, *own_path],
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            cwd=launch.folder,
            env={**os.environ, **launch.environment},
            start_new_session=True,  # Ctrl-C is the client's to act on
        )
        self._guard = _spawn(
            [sys.executable, "-I", "-S", "-c", _GUARD, str(self._child.pid)],
            stdin=PIPE,
            start_new_session=True,
        )
        pickle.dump((launch.plugin_files, launch.limits.seconds), self._child.stdin)
        os.set_blocking(self._child.stderr.fileno(), False)
        self._output, self._reading = b"", threading.Lock()
        self._deadline = math.inf
        self._breach: Outcome | None = None
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    @property
    def alive(self) -> bool:
        return self._child.poll() is None and not self._guard.stdin.closed

    def stream(self, function: Callable[..., Iterator[Any]], *arguments: Any) -> Iterator[Any]:
        """Yield what a generator yields in the child. The time limit starts anew at each value.

        Raises its `InputError` or `Skip`. Anything else is a `Fault`, and ends the child.
        """
        self._output, seconds = b"", self._limits.seconds or math.inf
        self._deadline = time.monotonic() + seconds + _STARTING_SECONDS
        try:
            cloudpickle.dump((function, arguments), self._child.stdin)
            self._child.stdin.flush()
            kind, value = pickle.load(self._child.stdout)
            while kind == "yield":
                self._deadline = time.monotonic() + seconds + _GRACE_SECONDS
                yield value
                kind, value = pickle.load(self._child.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self._watcher.join(1)  # the pipes close a moment before the child is gone
            self.close()
            raise Fault(self.explained(self._breach or _death(self._child.returncode))) from None
        finally:
            self._deadline = math.inf
        if isinstance(value, Fault):
            self.close()
            raise Fault(self.explained(value.outcome))
        self._read_output(echo=True)
        if kind == "raise":
            raise value

    def explained(self, outcome: Outcome) -> Outcome:
        """A failure's log starts with the end of what the child has printed in this call."""
        if not outcome.failed:
            return outcome
        self._read_output(echo=self.alive)
        return replace(outcome, log=self._output.decode(errors="replace") + outcome.log)

    def kill(self) -> None:
        """End the child and all that it started. Any thread may call this."""
        self._guard.stdin.close()
        self._guard.wait()
        self._child.wait()

    def close(self) -> None:
        self.kill()
        self._watcher.join()
        self._read_output(echo=False)
        for pipe in (self._child.stdin, self._child.stdout, self._child.stderr):
            with suppress(BrokenPipeError):
                pipe.close()

    def _watch(self) -> None:
        while self.alive and not self._abandoned():
            if breach := self._broken_limit():
                self._breach = breach
                break
            self._read_output(echo=time.monotonic() < self._deadline - _GRACE_SECONDS)
            time.sleep(_WATCH_SECONDS)
        self.kill()

    def _broken_limit(self) -> Outcome | None:
        seconds, memory = self._limits.seconds, self._limits.memory
        if time.monotonic() > self._deadline:
            return Outcome("timeout", f"still running after the limit of {seconds:g} s")
        if memory and (held := _resident(self._child.pid)) > memory:
            return Outcome("oom", f"took {size_text(held)}, over the limit of {size_text(memory)}")
        return None

    def _read_output(self, echo: bool) -> None:
        with self._reading, suppress(BlockingIOError):
            if not self._child.stderr.closed:
                new = os.read(self._child.stderr.fileno(), 2**20)
                self._output = (self._output + new)[-_KEPT_OUTPUT:]
                with suppress(OSError, ValueError):  # our own output may have been closed
                    sys.stderr.write(new.decode(errors="replace") if echo else "")


def _resident(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        child = psutil.Process(pid)
        for process in [child, *child.children(recursive=True)]:
            total += process.memory_info().rss
    return total


def _death(status: int) -> Outcome:
    if status >= 0:
        return Outcome("error", f"the worker process failed: it exited with status {status}")
    hint = ", as the system does when memory runs out" if status == -9 else ""
    how = f"ended by signal {-status} ({signal.strsignal(-status)}){hint}"
    return Outcome("error", f"the worker process failed: {how}")
