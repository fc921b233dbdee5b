"""What a probe is given: the vectors scaled, and perhaps the nodes' features beside them."""

from typing import Any, Literal

import numpy as np
import scipy.sparse as sp

import benchkit

from .._kept import Kept, once
from .._rows import scale_rows

Scale = Literal["rows", "length", "columns", "none"]
_ROUNDING = 1e-4  # of a value: a smaller spread is noise, which scaling must not blow up


def probe_input(
    vectors: np.ndarray, scale: Scale, features: Any = None, kept: Kept | None = None
) -> Any:
    """Sparse if the features are."""
    blocks = [_scaled(vectors, scale, kept, "vectors")]
    if features is None:
        return blocks[0]
    # A table may be stored in another way next week, and only a dense one is centred.
    if once(kept, "sparse", lambda: np.array(sp.issparse(features))):
        features = sp.csr_array(features)
    elif sp.issparse(features):
        features = features.toarray()
    blocks.append(_scaled(features, scale, kept, "features"))
    return sp.hstack(blocks, "csr") if sp.issparse(blocks[1]) else np.hstack(blocks)


def features_of(graph: benchkit.Graph, wanted: bool) -> Any:
    if wanted and graph.features is None:
        raise benchkit.Skip("the dataset has no features to join the vectors to")
    return graph.features if wanted else None


def _scaled(matrix: Any, scale: Scale, kept: Kept | None, name: str) -> Any:
    if scale in ("rows", "none"):
        return scale_rows(matrix) if scale == "rows" else matrix
    peak = once(kept, f"peak of {name}", lambda: abs(matrix).max() or 1)
    small = matrix / np.asarray(peak).item()  # so that no square overflows
    if scale == "columns":
        return _standard(small, kept, name)
    lengths = np.sqrt((small * small).sum(axis=1, dtype=np.float64))
    least = once(kept, f"least of {name}", lambda: lengths[lengths > 0].min(initial=1))
    logs = np.log(lengths.clip(min=least))[:, None]
    logs = 1 + logs - once(kept, f"least log of {name}", logs.min)
    blocks = [scale_rows(small), _standard(logs, kept, name).astype(small.dtype) / 2]
    return sp.hstack(blocks, "csr") if sp.issparse(small) else np.hstack(blocks)


def _standard(matrix: Any, kept: Kept | None, name: str) -> Any:
    """Columns of equal variance, which adds up to 1 as it about does for unit rows."""
    mean = once(kept, f"mean of {name}", lambda: matrix.mean(axis=0, dtype=np.float64))
    is_sparse = sp.issparse(matrix)  # and then not centred, which the probe's bias makes up for
    x = matrix if is_sparse else matrix - mean.astype(matrix.dtype)
    factors = once(kept, f"factors of {name}", lambda: _factors(x, mean)).astype(x.dtype)
    return sp.csr_array(x * factors) if is_sparse else x * factors


def _factors(x: Any, mean: np.ndarray) -> np.ndarray:
    if sp.issparse(x):
        spread = np.sqrt((x.astype(np.float64).power(2).mean(axis=0) - mean**2).clip(min=0))
    else:
        spread = np.sqrt(np.einsum("ij,ij->j", x, x, dtype=np.float64) / len(x))
    varies = spread > _ROUNDING * abs(mean)
    return varies / np.where(varies, spread, 1) / np.sqrt(max(varies.sum(), 1))
