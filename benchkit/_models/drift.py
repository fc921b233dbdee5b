"""Whether a later graph's columns are still spread as the fitted ones were."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..graph import Graph

_LEVELS = np.linspace(0.05, 0.95, 10)
_MOST_COLUMNS, _MOST_NODES = 500, 20_000
_LEAST = 0.05  # of the nodes; fewer that have moved are not worth a word
_BY_CHANCE = 1.63  # Kolmogorov's bound on a sample's drift, at 1%
_MOST_NAMED = 5


def profile_of(graph: Graph) -> dict[str, Any]:
    """Some quantiles of each column, and the share of the nodes up to each, as plain values."""
    columns = _columns(graph)
    if not columns.size:
        return {}
    cuts = np.quantile(columns, _LEVELS, axis=0, method="lower")
    return {"nodes": len(columns), "cuts": cuts.tolist(), "shares": _shares(columns, cuts).tolist()}


def warn_of_drift(profile: Mapping[str, Any], graph: Graph) -> None:
    columns, cuts = _columns(graph), np.array(profile["cuts"], np.float32)
    if not len(columns) or columns.shape[1] != cuts.shape[1]:
        return
    moved = abs(_shares(columns, cuts) - profile["shares"]).max(axis=0)
    limit = max(_LEAST, _BY_CHANCE / min(len(columns), profile["nodes"]) ** 0.5)
    names = graph._table.column_names if graph._table else []
    drifted: dict[str, float] = {}
    for column in np.argsort(-moved, kind="stable")[: (moved > limit).sum()].tolist():
        name = repr(names[column]) if column < len(names) else f"feature {column + 1}"
        drifted.setdefault(name, moved[column])
    if drifted:
        listed = [f"{name} ({share:.0%})" for name, share in drifted.items()]
        more = f" and {len(listed) - _MOST_NAMED} more" if listed[_MOST_NAMED:] else ""
        warnings.warn(
            f"drift since the fit, by the share of the nodes that have moved: "
            f"{', '.join(listed[:_MOST_NAMED])}{more}. Check the columns' units and meanings",
            stacklevel=4,
        )


def _columns(graph: Graph) -> np.ndarray:
    """Not those of its texts."""
    if graph.features is None:
        return np.empty((0, 0))
    of_texts = graph.texts.encoding.width if graph.texts and graph.texts.encoding else 0
    width = min(graph.features.shape[1] - of_texts, _MOST_COLUMNS)
    some: Any = graph.features[:: -(-graph.num_nodes // _MOST_NODES) or 1][:, :width]
    return some.toarray() if sp.issparse(some) else some


def _shares(columns: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return np.array([(columns <= cut).mean(axis=0) for cut in cuts])
