"""The checks of a method."""

from copy import deepcopy
from dataclasses import fields, replace
from typing import Any

import numpy as np

from .._models import Fitted, checked_output, fit_model, graph_for
from .._util.digest import digest
from .._util.errors import InputError
from ..graph import Graph
from ..method import Context, Embedding, Labels, Method
from ._shared import BLOCKS, Checks, NotApplicable, easy_blocks

_FEW_EPOCHS = 20
_CLEARLY_ABOVE_CHANCE = 0.4
_CLEARLY_ABOVE_HALF = 0.54


def _epochs(method: Method) -> int | None:
    """Their number, if it is a parameter."""
    epochs = getattr(method, "epochs", None)
    settable = "epochs" in {field.name for field in fields(method)}
    return epochs if settable and isinstance(epochs, int) else None


def _lasting(method: Method, epochs: int) -> Method:
    return replace(method, epochs=epochs)  # type: ignore[call-arg]


def _brief(method: Method) -> Method:
    return _lasting(method, _FEW_EPOCHS) if (_epochs(method) or 0) > _FEW_EPOCHS else method


def _labels_for(method: Method, classes: np.ndarray) -> Labels | None:
    """A supervised method learns from the even nodes; the odd ones are kept for the test."""
    if not method.needs_labels:
        return None
    flags, nodes = np.eye(BLOCKS, dtype=bool)[classes], np.arange(len(classes))
    return Labels(nodes[::4], flags[::4], nodes[2::4], flags[2::4])


def _any_labels(method: Method, graph: Graph) -> Labels | None:
    return _labels_for(method, np.arange(graph.num_nodes) // 4 % BLOCKS)


def _answer(fitted: Fitted) -> Embedding:
    """Unchecked, from the first ability that the model has; pairs' scores are one column."""
    assert fitted.graph is not None
    model, graph = fitted.model, fitted.graph
    output: np.ndarray | Embedding
    if "predict" in fitted.abilities and fitted.method.needs_labels:
        output = model.predict(graph)
    elif "embed" in fitted.abilities:
        output = model.embed(graph)
    elif "score_pairs" in fitted.abilities:
        nodes = np.arange(graph.num_nodes)
        output = fitted.score_pairs(nodes, np.roll(nodes, 1))[:, None]
    else:
        raise InputError("its model defines none of embed, score_pairs and predict")
    return output if isinstance(output, Embedding) else Embedding(output)


def _checked(fitted: Fitted, output: Embedding) -> Embedding:
    assert fitted.graph is not None
    if fitted.abilities == {"score_pairs"}:
        return output
    labels = fitted.context.labels if "predict" in fitted.abilities else None
    return checked_output(output, fitted.method, fitted.graph, labels)


def _fit(method: Method, graph: Graph, **context: Any) -> Fitted:
    return fit_model(method, graph, Context(labels=_any_labels(method, graph), **context))


def _raw(method: Method) -> tuple[Embedding, Fitted]:
    fitted = _fit(_brief(method), easy_blocks(40).graph)
    return _answer(fitted), fitted


def _shape(method: Method) -> None:
    output, fitted = _raw(method)
    vectors = output.vectors
    finite = np.nan_to_num(vectors) if isinstance(vectors, np.ndarray) else vectors
    _checked(fitted, Embedding(finite, output.communities))


def _finite(method: Method) -> str | None:
    bad = np.count_nonzero(~np.isfinite(_raw(method)[0].vectors))
    return f"{bad} values are NaN or infinite" if bad else None


def _repeatable(method: Method) -> str | None:
    first, second = (digest(_raw(method)[0]) for _ in range(2))
    return "two fits with one seed differ" if first != second else None


def _input_unchanged(method: Method) -> str | None:
    # Its arrays are read-only, so writing to them raises; replacing them does not.
    changed = digest(_raw(method)[1].graph) != digest(graph_for(method, easy_blocks(40).graph))
    return "the graph was changed" if changed else None


def _checkpoints_equal_fits(method: Method) -> str | None:
    if (epochs := _epochs(method)) is None:
        raise NotApplicable("it has no `epochs`")
    graph, length = easy_blocks(40).graph, min(max(epochs, 4), _FEW_EPOCHS)
    offered: dict[int, Any] = {}

    def keep(epoch: int, output: Any) -> None:
        offered[epoch] = deepcopy(output)

    # All are asked for, since a method may offer only some.
    wanted = frozenset(range(1, length))
    _fit(_lasting(method, length), graph, checkpoints=wanted, _on_checkpoint=keep)
    if not offered:
        raise NotApplicable("it offers none")
    ends = sorted(offered)
    for end in sorted({ends[0], ends[len(ends) // 2], ends[-1]}):
        fitted = _fit(_lasting(method, end), graph)
        if digest(_checked(fitted, _answer(fitted))) != digest(_checked(fitted, offered[end])):
            return f"the checkpoint at epoch {end} of {length} is not what `epochs: {end}` gives"
    return None


def _fits(method: Method, edges: list[tuple[int, int]], nodes: int) -> None:
    fitted = _fit(_brief(method), Graph.from_edges(edges, nodes))
    _checked(fitted, _answer(fitted))


def _ring(nodes: range) -> list[tuple[int, int]]:
    return list(zip(nodes, [*nodes[1:], nodes[0]], strict=True))


def _tiny(method: Method) -> None:
    try:
        fitted = _fit(_brief(method), Graph.from_edges([(0, 1), (1, 2), (2, 3), (3, 4)], 5))
        output = _answer(fitted)
    except ValueError as refusal:  # which is fine, if it names both numbers
        if not all(n in str(refusal) for n in ("5", str(getattr(method, "dim", "?")))):
            raise
    else:
        _checked(fitted, output)


def _prefers_pairs_within(fitted: Fitted, classes: np.ndarray) -> str | None:
    from sklearn.metrics import roc_auc_score

    sources, targets = np.random.default_rng(0).integers(len(classes), size=(2, 4000))
    auc = roc_auc_score(classes[sources] == classes[targets], fitted.score_pairs(sources, targets))
    if auc > _CLEARLY_ABOVE_HALF:
        return None
    return f"AUC {auc:.2f} for pairs within {BLOCKS} clear communities, where guessing gives 0.5"


def on_gpu(method: Method, device: str) -> str | None:
    fitted = _fit(_brief(method), easy_blocks(40).graph, device=device)
    _checked(fitted, _answer(fitted))
    return None if method.control else _beats_chance(method, device)


def _beats_chance(method: Method, device: str = "cpu") -> str | None:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import normalize

    if method.control:
        raise NotApplicable("a control need not")
    data = easy_blocks()
    assert data.labels is not None
    context = Context(device=device, labels=_labels_for(method, data.labels))
    fitted = fit_model(method, data.graph, context)
    if fitted.abilities == {"score_pairs"}:
        return _prefers_pairs_within(fitted, data.labels)
    x = normalize(_checked(fitted, _answer(fitted)).vectors)
    if method.needs_labels and "predict" in fitted.abilities:
        guesses = x.argmax(axis=1)
    else:
        x = 4 * x  # the same as the probe's C of 16, whose name scikit-learn is retiring
        guesses = LogisticRegression(max_iter=1000).fit(x[::2], data.labels[::2]).predict(x)
    accuracy = np.mean(guesses[1::2] == data.labels[1::2])
    if accuracy > _CLEARLY_ABOVE_CHANCE:
        return None
    return (
        f"accuracy {accuracy:.2f} on {BLOCKS} clear communities, where guessing gives {1 / BLOCKS}"
    )


CHECKS: Checks = {
    "shape": (
        _shape,
        "return a NumPy array with a row for each node, `dim` wide; from torch, "
        "use .numpy(force=True)",
    ),
    "finite values": (_finite, "guard divisions and logarithms, and lower the learning rate"),
    "same seed, same result": (
        _repeatable,
        "seed every generator from context.seed, and keep no state between fits",
    ),
    "input unchanged": (
        _input_unchanged,
        "work on a copy, such as graph.adjacency.copy() or graph.features.copy()",
    ),
    "checkpoints equal fits": (
        _checkpoints_equal_fits,
        "offer no checkpoints if a step depends on `epochs`, as under a learning-rate schedule, "
        "and draw no random numbers to make one",
    ),
    "isolated nodes": (
        lambda method: _fits(method, _ring(range(1, 600)), 602),
        "take the number of rows from graph.num_nodes, not from the edges, "
        "and divide by no degree of 0",
    ),
    "tiny graph": (
        _tiny,
        "with fewer nodes than dimensions, pad with zero columns and warn, "
        "or raise a ValueError naming both numbers",
    ),
    "disconnected graph": (
        lambda method: _fits(
            method, _ring(range(300)) + _ring(range(300, 597)) + _ring(range(597, 600)), 600
        ),
        "do not assume that a path joins every two nodes, or that the top eigenvalue is single",
    ),
    "better than chance": (
        _beats_chance,
        "keep row i for node i, and see that training changes the output; "
        "a baseline that learns nothing sets control = True",
    ),
}
