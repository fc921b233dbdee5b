"""The warm parent: a process that has the libraries loaded, runs no plugin, and forks workers."""

import atexit
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .._plugins.usage.record import Usage
from .._plugins.usage.snapshot import PluginPaths, Snapshot
from .jobs import Fault, Outcome
from .serving import NUMBER

_SERVE = (
    "import sys; start = set(sys.modules); sys.path[:] = sys.argv[3:]; "
    "import benchkit._workers.serving as s; "
    "s.serve_forks(int(sys.argv[1]), sys.argv[2].split(), start)"
)
_THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_READ_AT_IMPORT = (
    *_THREAD_VARIABLES,
    "CUDA",
    "LD_",
    "MKL",
    "NUMBA",
    "OMP",
    "PYTHON",
    "TORCH_",
)
# glibc would hand each epoch's freed buffers back to the system, and fault them in again.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
# Larger buffers it does hand back. In huge pages they return with a 512th of the faults.
_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
# A parent that had asked the driver for its GPUs could fork no worker that uses one.
_FORKABLE = {"PYTORCH_NVML_BASED_CUDA_CHECK": "1"}


@dataclass(frozen=True)
class Limits:
    seconds: float | None = None
    """For each step: a fit, or one scoring of it."""
    memory: int | None = None
    """Resident bytes, with any processes that the worker starts."""


@dataclass(frozen=True)
class Launch:
    """What the workers start with."""

    limits: Limits = field(default_factory=Limits)
    threads: int = 1
    environment: Mapping[str, str] = field(default_factory=dict)
    search_path: Sequence[str] = ()
    """Goes before this process's own."""
    folder: Path | None = None
    preload: Sequence[str] = ()
    """Modules that nearly every worker would import."""


class WarmParent:
    """Any thread may use it. It starts when first needed, and again if it was killed."""

    def __init__(self, launch: Launch) -> None:
        self.launch, self._turn = launch, threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._loaded: Usage | None = None
        """Known once it is ready."""
        self._forked: set[int] = set()
        self._started_with: object = None

    def warm_up(self) -> None:
        if self._process and self._process.poll() is None:
            return
        self.close()
        (folder, environment), self._started_with = self.surroundings(), self._start()
        self._control, theirs = socket.socketpair()
        arguments = [" ".join(self.launch.preload), *self._search_path()]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-u", "-c", _SERVE, str(theirs.fileno()), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd=folder,
                env=environment,
                start_new_session=True,  # Ctrl-C is the client's to act on
            )

    def surroundings(self) -> tuple[Path, dict[str, str]]:
        """A worker's folder and environment."""
        threads = dict.fromkeys(_THREAD_VARIABLES, str(self.launch.threads))
        tuning = KEEP_FREED_MEMORY | _HUGE_PAGES | _FORKABLE | threads
        return self.launch.folder or Path.cwd(), {**os.environ, **tuning, **self.launch.environment}

    def serve_again(self, launch: Launch, snapshot: Snapshot) -> None:
        """For another run. It starts anew unless it has loaded just what a new one would."""
        self.launch = launch
        current = self._loaded and snapshot.holds(self._loaded, PluginPaths(None))
        if not current or self._start() != self._started_with:
            self.close()

    def fork(self, channel: int, output: int) -> int:
        """Return the id of a worker that takes calls on `channel`, and prints to `output`."""
        with self._turn:
            self.warm_up()
            if self._loaded is None and (size := self._reply()):
                self._loaded = pickle.loads(self._control.recv(size, socket.MSG_WAITALL))
            if (pid := self._ask(0, [channel, output])) is None:
                raise Fault(Outcome("error", "the worker process failed: it could not be started"))
            self._forked.add(pid)
            return pid

    def exit_status(self, pid: int) -> int | None:
        """Of a worker that has ended. Until this is asked, no other process gets its id."""
        with self._turn:
            return self._ask(pid, []) if pid in self._forked else None

    def close(self) -> None:
        if self._process:
            self._control.close()
            if self._loaded is None:
                self._process.kill()
            self._process.wait()
        self._process, self._loaded, self._forked = None, None, set()

    def _search_path(self) -> list[str]:
        return [*self.launch.search_path, *(str(Path(entry).absolute()) for entry in sys.path)]

    def _start(self) -> object:
        """What its imports depend on."""
        variables = self.surroundings()[1].items()
        return self._search_path(), {k: v for k, v in variables if k.startswith(_READ_AT_IMPORT)}

    def _ask(self, number: int, fds: list[int]) -> int | None:
        self._forked.discard(number)
        try:
            socket.send_fds(self._control, [NUMBER.pack(number)], fds)
        except OSError:
            return None
        return self._reply()

    def _reply(self) -> int | None:
        try:
            return int(NUMBER.unpack(self._control.recv(NUMBER.size, socket.MSG_WAITALL))[0])
        except KeyboardInterrupt:  # the reply would be taken for that of the next question
            self.close()
            raise
        except Exception:
            return None


_kept: list[WarmParent] = []


@contextmanager
def warm_parent(launch: Launch, snapshot: Snapshot, keep: bool) -> Iterator[WarmParent]:
    """With `keep`, it waits for the next run, which then starts some seconds sooner."""
    try:
        parent = _kept.pop()
    except IndexError:
        parent = WarmParent(launch)
    try:
        parent.serve_again(launch, snapshot)
        yield parent
    except BaseException:
        keep = False
        raise
    finally:
        if keep:
            _kept.append(parent)
        else:
            parent.close()


@atexit.register
def _close_kept() -> None:
    while _kept:
        _kept.pop().close()


os.register_at_fork(after_in_child=_kept.clear)
