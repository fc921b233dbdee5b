"""A model's rows for nodes that are each judged at a time of their own."""

import numpy as np

from .._util.errors import Skip
from ..graph import Graph
from .fitted import Fitted


def rows_at(model: Fitted, ability: str, graph: Graph, moments: np.ndarray) -> np.ndarray:
    """Each from the edges before its node's moment. The model meets them in order of time."""

    def answer(time: float) -> np.ndarray:
        earlier = graph.before(time)
        return model.embed(earlier).vectors if ability == "embed" else model.predict(earlier)

    assert graph.events
    times = np.unique(moments)
    try:
        # An earlier graph first: a model that takes no other could never be used on a later one.
        rows = answer(float(np.median(graph.events.times[graph.events.times < times[0]])))
    except Skip as why:
        raise Skip(f"labels with times need a model that takes a later graph, but {why}") from None
    for time in times.tolist():
        rows[moments == time] = answer(time)[moments == time]
    return rows
