"""Skip-gram, a window at a time: all its contexts against all its targets, then one update."""

from typing import Any

import numpy as np
from numba import prange
from numpy import float32, int32, ndarray, uint64

from .compiling import inlined, kernel, threaded
from .elementary import sigmoid
from .simd import LANES, lanes, load, prefetch, store, total, zeros
from .walks import END

_WIDEST = 8 * LANES
_CACHED = 2**21  # entries of a table above which its rows are fetched ahead


@threaded
def train(
    training: tuple[ndarray, ndarray, ndarray, ndarray],
    inputs: ndarray,
    outputs: ndarray,
    parts: int,
    shift: int,
) -> None:
    """Node i belongs to part i % parts, and each negative to the part of its window's centre.

    A thread takes the contexts of one part and the centres of the part `shift` further on, so no
    two write to one vector. Going through all shifts covers all pairs.
    """
    for part in prange(parts):
        mine = np.int64(part)
        _train(training, inputs, outputs, parts, mine, (mine + shift) % parts)


@kernel
def _train(
    training: Any,
    inputs: ndarray,
    outputs: ndarray,
    parts: int,
    context_part: int,
    centre_part: int,
) -> None:
    walks, reaches, negatives, rates = training
    length, most_targets = walks.shape[1], negatives.shape[2] + 1
    contexts, targets = np.empty(length + 1, int32), np.empty(most_targets, int32)
    repeats, slot_of = np.empty(length + 1, float32), np.zeros(len(inputs), int32)
    part_of = np.empty(length, int32)
    steps = np.zeros((length, (most_targets + 7) // 8 * 8), float32)
    labels = np.zeros((1, steps.shape[1]), float32)
    labels[0, 0] = 1
    old = np.empty((most_targets, inputs.shape[1]), float32)

    for w in range(len(walks)):
        end = 0
        while end < length and walks[w, end] != END:
            part_of[end] = walks[w, end] % parts if parts > 1 else 0
            end += 1
        for position in range(end):
            if inputs.size > _CACHED and position + 1 < end:
                _fetch(outputs, walks[w, position + 1])
                _fetch(inputs, walks[w, min(position + 8, end - 1)])
                for k in range(most_targets - 1):
                    _fetch(outputs, negatives[w, position + 1, k])
            if part_of[position] != centre_part:
                continue
            # Walks double back, and a context that repeats needs computing only once.
            count, reach = 0, reaches[w, position]
            for near in range(max(position - reach, 0), min(position + reach + 1, end)):
                if near != position and part_of[near] == context_part:
                    node = uint64(walks[w, near])
                    contexts[count], repeats[count] = node, 0
                    slot = min(slot_of[node], count)
                    slot = slot if contexts[slot] == walks[w, near] else count
                    slot_of[node] = slot
                    repeats[slot] += rates[w]
                    count += slot == count
            targets[0], wanted = walks[w, position], 1
            for k in range(most_targets - 1):
                targets[wanted] = negatives[w, position, k]
                wanted += targets[wanted] != targets[0]

            _logits(inputs, contexts, count, outputs, targets, wanted, steps)
            for c in range(count):
                for t in range(0, wanted, 8):
                    error = load(labels, 0, t, zeros(8)) - sigmoid(load(steps, c, t, zeros(8)))
                    store(steps, c, t, error * repeats[c])
            window = contexts, count, targets, wanted
            if inputs.shape[1] % _WIDEST == 0:
                _update(zeros(_WIDEST), inputs, outputs, window, steps, old)
            elif inputs.shape[1] % 64 == 0:
                _update(zeros(64), inputs, outputs, window, steps, old)
            else:
                _update(zeros(32), inputs, outputs, window, steps, old)


@inlined
def _fetch(table: ndarray, row: int) -> None:
    for j in range(0, table.shape[1], 16):
        prefetch(table, row, j)


@inlined
def _logits(
    inputs: ndarray,
    contexts: ndarray,
    count: int,
    outputs: ndarray,
    targets: ndarray,
    wanted: int,
    out: ndarray,
) -> None:
    """Two contexts against three targets at a time; past the end, the last is done again."""
    zero = zeros(LANES)
    for c in range(0, count, 2):
        c0, c1 = uint64(c), uint64(min(c + 1, count - 1))
        for t in range(0, wanted, 3):
            t0, t1, t2 = uint64(t), uint64(min(t + 1, wanted - 1)), uint64(min(t + 2, wanted - 1))
            s00 = s01 = s02 = s10 = s11 = s12 = zero
            for j in range(0, inputs.shape[1], LANES):
                x0, x1 = load(inputs, contexts[c0], j, zero), load(inputs, contexts[c1], j, zero)
                y = load(outputs, targets[t0], j, zero)
                s00, s10 = s00 + x0 * y, s10 + x1 * y
                y = load(outputs, targets[t1], j, zero)
                s01, s11 = s01 + x0 * y, s11 + x1 * y
                y = load(outputs, targets[t2], j, zero)
                s02, s12 = s02 + x0 * y, s12 + x1 * y
            out[c0, t0], out[c0, t1], out[c0, t2] = total(s00), total(s01), total(s02)
            out[c1, t0], out[c1, t1], out[c1, t2] = total(s10), total(s11), total(s12)


@inlined
def _update(
    zero: Any, inputs: ndarray, outputs: ndarray, window: Any, steps: ndarray, old: ndarray
) -> None:
    contexts, count, targets, wanted = window
    for j in range(0, inputs.shape[1], lanes(zero)):
        for t in range(wanted):
            store(old, t, j, load(outputs, targets[t], j, zero))
        for t in range(wanted):
            sums = load(outputs, targets[t], j, zero)
            for c in range(count):
                sums = sums + load(inputs, contexts[c], j, zero) * steps[c, t]
            store(outputs, targets[t], j, sums)
        for c in range(count):
            sums = load(inputs, contexts[c], j, zero)
            for t in range(wanted):
                sums = sums + load(old, t, j, zero) * steps[c, t]
            store(inputs, contexts[c], j, sums)
