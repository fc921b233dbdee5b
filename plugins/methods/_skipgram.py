"""Compiled skip-gram with negative sampling (Mikolov et al. 2013).

A window shares one draw of negatives, so their vectors stay in the processor's cache.
"""

import numba
import numpy as np
from numpy import float32

from ._walks import END

_kernel = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")

_NOISE_POWER = 0.75
_LAST_LR_SHARE = 1e-4
_CHUNK = 1024  # walks whose random numbers are drawn at once


def skipgram(
    walks: np.ndarray,
    num_nodes: int,
    rng: np.random.Generator,
    *,
    dim: int,
    window: int,
    negatives: int,
    subsample: float,
    epochs: int,
    lr: float,
) -> np.ndarray:
    """Return a vector per node. The learning rate falls linearly over all epochs."""
    chunks = [walks[start : start + _CHUNK] for start in range(0, len(walks), _CHUNK)]
    visits = np.zeros(num_nodes)
    for chunk in chunks:
        np.add.at(visits, chunk[chunk != END], 1.0)
    rarity = subsample * visits.sum() / visits if subsample else np.ones(num_nodes)
    keep_chance = np.sqrt(rarity) + rarity
    noise = _noise_table(visits**_NOISE_POWER)

    inputs = (rng.random((num_nodes, dim), dtype=float32) * 2 - 1) / dim
    outputs = np.zeros_like(inputs)
    done = 0
    for chunk in chunks * epochs:
        progress = (done + np.arange(len(chunk))) / (len(walks) * epochs)
        done += len(chunk)
        train_on(
            np.where(rng.random(chunk.shape) < keep_chance[chunk], chunk, END),
            rng.integers(1, window + 1, chunk.shape),
            noise[rng.integers(len(noise), size=(*chunk.shape, negatives))],
            (lr * np.maximum(1 - progress, _LAST_LR_SHARE)).astype(float32),
            inputs,
            outputs,
        )
    return inputs


def _noise_table(weights: np.ndarray) -> np.ndarray:
    """Each node repeated in proportion to its weight, so that a draw is one lookup."""
    repeats = np.ceil(weights / weights.mean() * 64).astype(np.int64)
    return np.repeat(np.arange(len(weights), dtype=np.int32), repeats)


@_kernel
def train_on(
    walks: np.ndarray,
    reaches: np.ndarray,
    negatives: np.ndarray,
    rates: np.ndarray,
    inputs: np.ndarray,
    outputs: np.ndarray,
) -> None:
    """Each node within reach of a position learns to tell the node there from its negatives."""
    targets = np.empty(negatives.shape[2] + 1, np.int32)
    steps = np.empty(len(targets), float32)
    change = np.empty(inputs.shape[1], float32)
    dim = len(change)
    for w in range(len(walks)):
        walk = walks[w][walks[w] != END]
        for position in range(len(walk)):
            targets[0], count = walk[position], 1
            for negative in negatives[w, position]:
                if negative != walk[position]:
                    targets[count] = negative
                    count += 1
            reach = reaches[w, position]
            for near in range(max(position - reach, 0), min(position + reach + 1, len(walk))):
                if near == position:
                    continue
                source = walk[near]
                for t in range(count):
                    target, logit = targets[t], float32(0)
                    for j in range(dim):
                        logit += inputs[source, j] * outputs[target, j]
                    steps[t] = logit
                for t in range(count):
                    chance = float32(1) / (float32(1) + np.exp(min(-steps[t], float32(30))))
                    steps[t] = rates[w] * (float32(t == 0) - chance)
                change[:] = 0
                for t in range(count):
                    target, step = targets[t], steps[t]
                    for j in range(dim):
                        change[j] += step * outputs[target, j]
                        outputs[target, j] += step * inputs[source, j]
                for j in range(dim):
                    inputs[source, j] += change[j]
