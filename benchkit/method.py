"""The contract of an embedding method."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ._contract import Plugin, is_built_in
from ._util.digest import digest
from ._util.errors import InputError, Skip
from .graph import Graph

__all__ = ["Context", "Embedding", "Labels", "Method", "Model", "Supervised"]


@dataclass(frozen=True, eq=False)
class Embedding:
    """A row of `vectors` per node and, optionally, each node's community at each level."""

    vectors: np.ndarray
    communities: Sequence[np.ndarray] = ()


_Output = np.ndarray | Embedding


@dataclass(frozen=True, eq=False)
class Labels:
    """What one split shows of the labels: two arrays of nodes, and a row of flags for each node."""

    train: np.ndarray
    train_flags: np.ndarray
    validation: np.ndarray
    validation_flags: np.ndarray
    exclusive: bool = True
    """Whether each node has exactly one class."""
    numeric: bool = False
    """If so, a node's row is one number to predict, for a method that `accepts_numbers`."""


@dataclass(frozen=True)
class Context:
    """What a fit, or the scoring of one, may use besides its data."""

    seed: int = 0
    device: str = "cpu"
    threads: int = 1
    checkpoints: frozenset[int] = frozenset()
    """The epochs at which `checkpoint` keeps what it is offered."""

    labels: Labels | None = field(default=None, kw_only=True, repr=False)
    """One split's, for a method that `needs_labels`."""

    _log: dict[str, float] = field(default_factory=dict, init=False, repr=False)
    _curves: dict[str, list[float]] = field(default_factory=dict, init=False, repr=False)
    _on_checkpoint: Callable[[int, _Output], None] | None = field(default=None, repr=False)

    def log(self, **values: float) -> None:
        """Note the state of training. Each name's values make a curve."""
        for name, value in values.items():
            self._log[name] = float(value)
            self._curves.setdefault(name, []).append(self._log[name])

    def checkpoint(self, epoch: int, embedding: _Output) -> None:
        """Offer what a fit with `epochs=epoch` would return, and so spare that fit."""
        if epoch in self.checkpoints and self._on_checkpoint:
            self._on_checkpoint(epoch, embedding)

    def _settings(self) -> "Context":
        """Without the log and the checkpoints, for a model to keep."""
        return Context(self.seed, self.device, self.threads, labels=self.labels)


class Model:
    """What a fit gives. A subclass defines those abilities that it has."""

    def embed(self, graph: Graph) -> np.ndarray | Embedding:
        """Return a row per node of the fitted graph or, if the model can, of any other."""
        raise Skip("this model cannot embed nodes")

    def score_pairs(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return a number for each pair of the fitted graph's nodes: higher for a likelier edge."""
        raise Skip("this model cannot score pairs")

    def predict(self, graph: Graph) -> np.ndarray:
        """Return every node's score for each class."""
        raise Skip("this model cannot predict labels")

    def arrays(self) -> Mapping[str, np.ndarray]:
        """To be saved, return all that the method's `restore` needs."""
        raise Skip("this model cannot be saved: it defines no `arrays`")


@dataclass(frozen=True, eq=False)
class _OfOneGraph(Model):
    method: str
    graph: Graph
    output: Any

    def _output_for(self, graph: Graph, verb: str) -> Any:
        if graph is not self.graph and digest(graph) != digest(self.graph):
            raise Skip(
                f"{self.method} cannot {verb} nodes that it never saw: "
                "it knows only the graph that it was fitted on"
            )
        return self.output

    def arrays(self) -> Mapping[str, np.ndarray]:
        raise Skip(f"{self.method} has no model to save: it cannot take nodes that it never saw")


class FixedVectors(_OfOneGraph):
    def embed(self, graph: Graph) -> np.ndarray | Embedding:
        return self._output_for(graph, "embed")


class _FixedScores(_OfOneGraph):
    def predict(self, graph: Graph) -> np.ndarray:
        return self._output_for(graph, "classify")


class Method(Plugin):
    """Learns from a graph. Subclass it as a frozen dataclass, with `embed` or `fit`."""

    needs_features: ClassVar[bool] = False
    """If so, a graph without features arrives with its adjacency's truncated SVD as features."""

    accepts_features: ClassVar[bool] = False
    """If so, it uses features where a graph has some, and gets no SVD where it has none."""

    needs_labels: ClassVar[bool] = False
    """If so, it is fitted once for each split, and `context.labels` has that split's."""

    accepts_numbers: ClassVar[bool] = False
    """If so, it can learn from `Labels` that are `numeric`; if not, regression skips it."""

    accepts_signed: ClassVar[bool] = False
    """If not, graphs with negative weights are skipped."""

    accepts_directed: ClassVar[bool] = False
    """If not, directed graphs arrive symmetrised."""

    scale_weights: ClassVar[bool] = True
    """If so, weights arrive divided by their mean size, so that their unit changes no result."""

    control: ClassVar[bool] = False
    """A baseline that learns nothing, marked as such in tables."""

    restores: ClassVar[tuple[int | str, ...]] = ()
    """Earlier revisions whose saved models still give the same, since only the training changed."""

    _runs_other_code: ClassVar[bool] = False

    def embed(self, graph: Graph, context: Context) -> np.ndarray | Embedding:
        """Return one finite row per node, `dim` wide if the method has that field."""
        raise NotImplementedError(f"{self.name} defines no embed: use benchkit.fit_model")

    def fit(self, graph: Graph, context: Context) -> Model:
        """What benchkit calls. By default, its model has what `embed` gives for this one graph."""
        return FixedVectors(self.name, graph, self.embed(graph, context))

    def least_memory(self, graph: Graph) -> int:
        """The bytes that a fit surely needs beside the graph. One that cannot have them is refused.

        By default, those of its vectors and of the copy that benchkit checks.
        """
        dim = getattr(self, "dim", None)
        return 2 * 4 * graph.num_nodes * dim if isinstance(dim, int) else 0

    def restore(self, arrays: Mapping[str, np.ndarray], context: Context) -> Model:
        """Make a saved model again from its `arrays`."""
        raise Skip(f"{self.name} cannot load a model: it defines no `restore`")


class Supervised(Method):
    """A reference that learns from labels. It is fitted once per split, and bypasses the probe."""

    needs_labels = True

    @abstractmethod
    def predict(self, graph: Graph, labels: Labels, context: Context) -> np.ndarray:
        """Return every node's score for each class."""

    def fit(self, graph: Graph, context: Context) -> Model:
        if context.labels is None:
            raise Skip(f"{self.name} is supervised: it needs labels to learn from")
        return _FixedScores(self.name, graph, self.predict(graph, context.labels, context))


def scaled_weights_until_0_2(cls: type[Method]) -> bool:
    """For rows and models of those releases, which did not say. It was off unless asked for."""
    asked = any("scale_weights" in vars(base) for base in cls.__mro__ if base is not Method)
    return cls.scale_weights and (asked or any(map(is_built_in, cls.__mro__)))


def check_fit(cls: type[Method]) -> None:
    """Refuse a class whose `embed` or `fit` would go unused, or be called in a way not meant."""
    owner: Any = next(base for base in cls.__mro__ if "fit" in vars(base))
    if owner is Method and cls.embed is Method.embed:
        raise InputError(f"{cls.__name__} must define embed or fit")
    if owner is not Method and owner.embed is Method.embed and cls.embed is not Method.embed:
        raise InputError(
            f"{cls.__name__} defines embed, which the fit of {owner.__name__} never calls: "
            "define fit in its place"
        )
    try:
        inspect.signature(cls.fit).bind("self", "graph", "context")
    except TypeError:
        raise InputError(
            f"benchkit calls {cls.__name__}.fit(graph, context): give a helper another name"
        ) from None
