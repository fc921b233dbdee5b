"""Skip-gram's updates, one pair at a time, with both tables kept non-negative."""

import numba
import numpy as np
from numpy import ndarray


@numba.njit(cache=True, fastmath=True)
def update(
    contexts: ndarray, targets: ndarray, lr: float, inputs: ndarray, outputs: ndarray
) -> None:
    """Each context has a row of `targets`: its true one, then the negatives."""
    change, zero = np.empty(inputs.shape[1], np.float32), np.float32(0)
    for i in range(len(contexts)):
        x = inputs[contexts[i]]
        change[:] = 0
        for k in range(targets.shape[1]):
            if k and targets[i, k] == targets[i, 0]:
                continue
            y, logit = outputs[targets[i, k]], zero
            for j in range(len(x)):
                logit += x[j] * y[j]
            step = np.float32(lr * ((k == 0) - 1 / (1 + np.exp(-logit))))
            for j in range(len(x)):
                change[j] += step * y[j]
                y[j] = max(y[j] + step * x[j], zero)
        for j in range(len(x)):
            x[j] = max(x[j] + change[j], zero)
