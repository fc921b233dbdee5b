"""The update of Adam (Kingma and Ba 2015), with its usual constants."""

import numpy as np
from numba import prange
from numpy import float32, ndarray

from .compiling import threaded

_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8


@threaded
def update(x: ndarray, grad: ndarray, mean: ndarray, square: ndarray, lr: float, step: int) -> None:
    """On flat arrays, in place. `step` counts from 1."""
    size = float32(lr / (1 - _BETA1**step))
    unbias = float32((1 - _BETA2**step) ** -0.5)
    for i in prange(len(x)):
        m = mean[i] + float32(1 - _BETA1) * (grad[i] - mean[i])
        v = float32(_BETA2) * square[i] + float32(1 - _BETA2) * grad[i] * grad[i]
        mean[i], square[i] = m, v
        x[i] -= size * m / (np.sqrt(v) * unbias + float32(_EPSILON))
