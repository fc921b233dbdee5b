"""The workers that wait for their plugin's next call. The job slots of one device share them."""

import threading
import time
from dataclasses import dataclass

from .pickled import Group
from .process import Process

_MOST_FOR_A_SLOT = 14
_LONGEST_WAIT = 120


@dataclass(frozen=True, eq=False)
class _Waiting:
    group: Group
    process: Process
    since: float


class IdleWorkers:
    def __init__(self, slots: int = 1, most_on_gpu: int = 0) -> None:
        """`most_on_gpu` counts those that have started CUDA, and so hold some of the GPU."""
        self._most, self._most_on_gpu = _MOST_FOR_A_SLOT * slots, most_on_gpu
        self._waiting: list[_Waiting] = []
        self._turn = threading.Lock()

    def take(self, group: Group) -> Process | None:
        with self._turn:
            self._end([each for each in self._waiting if not each.process.alive])
            found = next((each for each in self._waiting[::-1] if each.group == group), None)
            if found is None:
                return None
            self._waiting.remove(found)
            return found.process

    def keep(self, group: Group, process: Process) -> None:
        if process.holds_gpu and not self._most_on_gpu:
            process.close()
            return
        with self._turn:
            now = time.monotonic()
            self._end([each for each in self._waiting if now - each.since > _LONGEST_WAIT])
            on_gpu = [each for each in self._waiting if each.process.holds_gpu]
            if process.holds_gpu and len(on_gpu) >= self._most_on_gpu:
                self._end([_needed_last(on_gpu, group)])
            if len(self._waiting) >= self._most:
                self._end([_needed_last(self._waiting, group)])
            self._waiting.append(_Waiting(group, process, now))

    def close(self) -> None:
        with self._turn:
            self._end(list(self._waiting))

    def _end(self, ended: list[_Waiting]) -> None:
        for each in ended:
            self._waiting.remove(each)
            each.process.close()


def _needed_last(waiting: list[_Waiting], group: Group) -> _Waiting:
    """Methods take turns, so the one that ran last is needed again last. So do tasks."""
    alike = [each for each in waiting if each.group[0] == group[0]]
    return alike[-1] if alike else waiting[0]
