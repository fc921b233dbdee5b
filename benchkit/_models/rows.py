"""A model's row for each node: its vector, or its score for each class."""

import numpy as np

from .._util.errors import Skip
from ..graph import Graph
from .fitted import Fitted


def rows_of(model: Fitted, ability: str, graph: Graph | None) -> np.ndarray:
    return model.embed(graph).vectors if ability == "embed" else model.predict(graph)


def rows_at(model: Fitted, ability: str, graph: Graph, moments: np.ndarray) -> np.ndarray:
    """Each from the edges before its node's moment. The model meets them in order of time."""
    assert graph.events
    times = np.unique(moments)
    try:
        # An earlier graph first: a model that takes no other could never be used on a later one.
        midway = float(np.median(graph.events.times[graph.events.times < times[0]]))
        rows = rows_of(model, ability, graph.before(midway))
    except Skip as why:
        raise Skip(f"labels with times need a model that takes a later graph, but {why}") from None
    for time in times.tolist():
        rows[moments == time] = rows_of(model, ability, graph.before(time))[moments == time]
    return rows
