"""What passes between the client and the workers."""

import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._errors import Skip, describe
from ..method import Embedding, Method
from ..task import Problem, Score, Task


@dataclass(frozen=True)
class Settings:
    device: str
    """The type, cpu or cuda: which card a job gets changes no key."""
    threads: int


@dataclass(frozen=True)
class FitNotes:
    """What is recorded about a fit."""

    seconds: float
    log: Mapping[str, float]
    warnings: Sequence[str]
    curve: Sequence[tuple[int, float]] = ()
    """Some of the logged losses, each with its number from 1."""
    peak_memory_mb: float = 0
    peak_gpu_mb: float = 0
    """Of the job that made it, so that one which only scores it does not report less."""


@dataclass(frozen=True)
class Fit:
    embedding: Embedding
    notes: FitNotes


@dataclass(frozen=True)
class Outcome:
    """How one embedding did on one task, or why there is no score."""

    status: str = "ok"
    reason: str = ""
    scores: Sequence[Score] = ()
    notes: FitNotes | None = None
    peak_memory_mb: float | None = None
    peak_gpu_mb: float | None = None
    log: str = ""
    """Of a failure: what the job printed, and its traceback."""
    picture: Sequence[Sequence[int]] = ()
    """At seed 0, the x and the y of some nodes."""

    @classmethod
    def from_error(cls, error: BaseException) -> "Outcome":
        if isinstance(error, Fault):
            return error.outcome
        if isinstance(error, Skip):
            return cls("skipped", describe(error))
        # By name, since the client does not import torch.
        full = isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
        log = "".join(traceback.format_exception(error))
        return cls("oom" if full else "error", describe(error), log=log)

    def having_taken(self, peak_memory_mb: float, peak_gpu_mb: float) -> "Outcome":
        """With this job's memory, or that of the job which made the fit if it was more."""
        if self.notes:
            peak_memory_mb = max(peak_memory_mb, self.notes.peak_memory_mb)
            peak_gpu_mb = max(peak_gpu_mb, self.notes.peak_gpu_mb)
        return replace(self, peak_memory_mb=peak_memory_mb, peak_gpu_mb=peak_gpu_mb or None)

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "skipped")


class Fault(Exception):
    """A plugin failed in another process. Its one argument is the outcome."""

    @property
    def outcome(self) -> Outcome:
        return self.args[0]


@dataclass(frozen=True, eq=False)
class Request:
    """One score that is wanted: of a method's embedding, or of the named reference row."""

    key: str
    fit_key: str
    subject: Method | str
    task: Task
    problem: Problem
    graph_key: str
    seed: int = 0

    def on(self, graph: Any) -> "Request":
        """With another graph, or with None while the graph travels by itself."""
        return replace(self, problem=replace(self.problem, graph=graph))


@dataclass(frozen=True)
class Job:
    """Requests whose methods differ at most in their number of epochs, on one graph."""

    requests: Sequence[Request]
    seed: int
    settings: Settings
    cached: Mapping[str, Fit] = field(default_factory=dict)
    code: Mapping[Any, str] = field(default_factory=dict)
    """By plugin class: the hash of the source that the keys were made from."""


@dataclass(frozen=True)
class JobResult:
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)
    fits: Mapping[str, Fit] = field(default_factory=dict)
    """The new fits that are worth caching."""
    fit_count: int = 0
