"""What passes between the client and the workers."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np

from .._plugins.usage import observer
from .._plugins.usage.record import Usage
from .._util.errors import Skip, describe, shortened
from ..graph import Graph
from ..method import Embedding, Labels
from ..task import Problem, Score
from .parcels import Parcel
from .pickled import PickledPlugin

_T = TypeVar("_T")

# torch and CUDA's libraries report these as plain RuntimeErrors, or as AcceleratorErrors.
_OUT_OF_MEMORY = (
    "_STATUS_ALLOC_FAILED",
    "CUDA error: out of memory",
    "CUDA driver error: out of memory",
    "[CUDA]: out of memory",
    "DefaultCPUAllocator: can't allocate memory",
)


@dataclass(frozen=True)
class Settings:
    device: str
    """The type, cpu or cuda: which GPU a job gets changes no key."""
    threads: int
    kernels: Literal[False, "gpu"] | None = None
    """False if they are off, and `gpu` if a GPU's are on. Unset by default, and then in no key."""


@dataclass(frozen=True)
class FitNotes:
    """What is recorded about a fit."""

    seconds: float
    log: Mapping[str, float]
    warnings: Sequence[str]
    curves: Mapping[str, Sequence[tuple[int, float]]] = field(default_factory=dict)
    """For each logged name, some of its values, each with its number from 1."""
    peak_memory_mb: float = 0
    peak_gpu_mb: float = 0
    checkpoint_of: int | None = None
    """The epochs of the longer fit that this was taken from."""
    cost: float = 0
    """Its threads' seconds, in units of a fixed job on the same machine."""


@dataclass(frozen=True)
class Outcome:
    """How one fit did on one task, or why there is no score."""

    status: str = "ok"
    reason: str = ""
    scores: Sequence[Score] = ()
    notes: FitNotes | None = None
    log: str = ""
    """Of a failure: what the job printed, and its traceback."""
    picture: Sequence[Sequence[int]] = ()
    """At seed 0, the x and the y of some nodes."""
    used: Mapping[str, Usage] = field(default_factory=dict)
    """By the kind of plugin: method, task or dataset."""
    answer: str = ""
    """The hash of what was scored."""
    width: int = 0
    """Of the vectors, if it was vectors."""
    origin: str = ""
    """Names the run that put it into the cache."""

    @classmethod
    def from_error(cls, error: BaseException) -> "Outcome":
        if isinstance(error, Fault):
            return error.outcome
        if isinstance(error, Skip):
            return cls("skipped", shortened(describe(error)))
        # By name, since the client does not import torch.
        full = isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
        full = full or any(words in str(error) for words in _OUT_OF_MEMORY)
        log = "".join(traceback.format_exception(error))
        return cls("oom" if full else "error", shortened(describe(error)), log=log)

    @classmethod
    def edited(cls, *names: str) -> "Outcome":
        cause = "was edited during the run, or differs between the workers and this process"
        return cls("error", f"{names[0]} {cause}: run again")

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "skipped")


def caught(step: Callable[..., _T], *arguments: Any) -> _T | Outcome:
    """A plugin's exception as an outcome. Outside a worker it goes on, to the debugger."""
    try:
        return step(*arguments)
    except (Exception, SystemExit) as error:
        if observer.current is None and not isinstance(error, Skip):
            raise
        return Outcome.from_error(error)


class Fault(Exception):
    """A plugin failed in another process. Its one argument is the outcome."""

    @property
    def outcome(self) -> Outcome:
        return self.args[0]


@dataclass(frozen=True, eq=False)
class Question:
    """What a task asks of a model."""

    answers: Mapping[str, str]
    """The abilities that it can judge, the preferred first, each with the name of its answer."""
    graph: Graph | None = None
    """To embed or predict on, if not the fitted one."""
    pairs: np.ndarray | None = None
    moments: np.ndarray | None = None

    def ability_among(self, abilities: Sequence[str]) -> str | None:
        return next((ability for ability in self.answers if ability in abilities), None)


@dataclass(frozen=True)
class Fit:
    """A model's answers. One that learns from labels has an array for each split."""

    abilities: Sequence[str]
    answers: Mapping[str, Sequence[Embedding] | Outcome]
    notes: FitNotes
    usage: Usage = field(default_factory=Usage)
    origin: str = ""

    def freeze(self) -> None:
        """Large arrays that are read-only pass from process to process without a copy."""
        for answer in self.answers.values():
            for part in () if isinstance(answer, Outcome) else answer:
                part.vectors.flags.writeable = False

    def settles(self, question: Question) -> bool:
        ability = question.ability_among(self.abilities)
        return ability is None or question.answers[ability] in self.answers


@dataclass(frozen=True, eq=False)
class FitOrder:
    key: str
    method: PickledPlugin
    epochs: int | None = None
    checkpoint_of: int | None = None
    """The one length of fit that this may be a checkpoint of. None: any."""
    labels: Sequence[Labels] | None = None
    worth_caching: bool = True


@dataclass(frozen=True, eq=False)
class Request:
    """One score that is wanted: of a fit, or else of the reference row that the task computes."""

    key: str
    fit: FitOrder | None
    task: PickledPlugin
    problem: Parcel[Problem]
    """Without its graph. It stays closed, since what a task holds out may need the task's code."""
    question: Question
    reference: str = ""


@dataclass(frozen=True)
class Job:
    """Requests on one graph, whose methods differ at most in their number of epochs."""

    requests: Sequence[Request]
    graph_key: str
    seed: int
    settings: Settings
    cached: Mapping[str, Fit] = field(default_factory=dict)
    longest: Sequence[FitOrder] = ()
    """Fits that are not asked for themselves, but whose checkpoints are."""


@dataclass(frozen=True)
class JobResult:
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)
    fits: Mapping[str, Fit] = field(default_factory=dict)
    """The new fits that are worth caching."""
    fit_count: int = 0
