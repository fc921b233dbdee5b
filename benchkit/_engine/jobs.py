"""What passes between the client and the workers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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

    @classmethod
    def from_error(cls, error: BaseException) -> "Outcome":
        if isinstance(error, Skip):
            return cls("skipped", describe(error))
        # By name, since the client does not import torch.
        full = isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
        return cls("oom" if full else "error", describe(error))

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "skipped")


@dataclass(frozen=True, eq=False)
class Request:
    """One score that is wanted: of a method's embedding, or of the named reference row."""

    key: str
    fit_key: str
    subject: Method | str
    task: Task
    problem: Problem
    graph_key: str


@dataclass(frozen=True)
class Job:
    """Requests whose methods differ at most in their number of epochs, on one graph."""

    requests: Sequence[Request]
    seed: int
    settings: Settings
    cached: Mapping[str, Fit] = field(default_factory=dict)


@dataclass(frozen=True)
class JobResult:
    outcomes: Mapping[str, Outcome]
    fits: Mapping[str, Fit] = field(default_factory=dict)
    """The new fits that are worth caching."""
    fit_count: int = 0
