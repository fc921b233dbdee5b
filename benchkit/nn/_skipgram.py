"""Random walks, and skip-gram with negative sampling on them (Mikolov et al. 2013)."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from . import _ops
from ._cpu import skipgram as kernels
from ._cpu.compiling import thread_count
from ._cpu.walks import END, extend, running_sums, thinned

_NOISE_POWER = 0.75
_LAST_LR_SHARE = 1e-4
_CHUNK = 2048  # walks whose random numbers are drawn at once
_NODES_IN_A_PART = 256  # at least, or a part has too few to draw negatives from
_COLLISIONS = 8  # on a GPU, how often the likeliest target may come up in one update


class Lesson(NamedTuple):
    """Some walks, with each position's window and negatives, and each walk's learning rate."""

    walks: np.ndarray
    reaches: np.ndarray
    negatives: np.ndarray
    rates: np.ndarray


def random_walks(
    adjacency: sp.csr_array, per_node: int, length: int, rng: np.random.Generator
) -> np.ndarray:
    """A row per walk, padded with -1. A step takes an edge in proportion to its weight."""
    n, weights = adjacency.shape[0], adjacency.data.astype(np.float64)
    walks = np.empty((per_node * n, length), dtype=np.int32)
    walks[:, 0] = np.concatenate([rng.permutation(n) for _ in range(per_node)])
    sums = running_sums(adjacency.indptr, weights) if np.diff(weights).any() else np.empty(0)
    extend(adjacency.indptr, adjacency.indices, sums, int(rng.integers(2**63)), walks)
    return walks


def skipgram(
    walks: np.ndarray,
    num_nodes: int,
    rng: np.random.Generator,
    device: str,
    *,
    dim: int,
    window: int,
    negatives: int,
    subsample: float,
    epochs: int,
    lr: float,
) -> np.ndarray:
    """Return a vector per node. The learning rate falls linearly over all epochs.

    A window shares one draw of negatives, which makes its update three small matrix products.
    """
    if walks.min() < END or walks.max() >= num_nodes:
        raise ValueError(f"walks must hold nodes below {num_nodes}, or -1")
    chunks = [walks[start : start + _CHUNK] for start in range(0, len(walks), _CHUNK)]
    visits = np.zeros(num_nodes)
    for chunk in chunks:
        np.add.at(visits, chunk[chunk != END], 1.0)
    visits = visits.clip(min=1)
    rarity = subsample * visits.sum() / visits if subsample else np.ones(num_nodes)
    keep_chance, noise = np.sqrt(rarity) + rarity, visits**_NOISE_POWER

    start = (rng.random((num_nodes, dim), dtype=np.float32) * 2 - 1) / dim
    inputs, outputs = torch.tensor(start, device=device), torch.zeros(start.shape, device=device)
    compiled = _ops.has_kernels(inputs)
    parts = max(1, min(thread_count(), num_nodes // _NODES_IN_A_PART)) if compiled else 1
    table = _NoiseTable(noise, parts)
    together = max(1, int(_COLLISIONS * noise.sum() / noise.max() / (negatives + 1)))
    done = 0
    for chunk in chunks * epochs:
        progress = (done + np.arange(len(chunk))) / (len(walks) * epochs)
        done += len(chunk)
        kept = thinned(chunk, keep_chance, rng.random(chunk.shape))
        lesson = Lesson(
            kept,
            rng.integers(1, window + 1, chunk.shape, np.int32),
            table.draw(kept, negatives, rng),
            (lr * np.maximum(1 - progress, _LAST_LR_SHARE)).astype(np.float32),
        )
        if compiled:
            for shift in range(parts):
                kernels.train(tuple(lesson), inputs.numpy(), outputs.numpy(), parts, shift)
        else:
            train_together(lesson, inputs, outputs, together)
    return inputs.numpy(force=True)


def train_together(lesson: Lesson, inputs: Tensor, outputs: Tensor, together: int) -> None:
    """In plain torch: so many walks advance side by side, and their updates are summed."""
    window, device = min(int(lesson.reaches.max()), lesson.walks.shape[1]), inputs.device
    distances = torch.arange(-window, window + 1, device=device).abs()
    labels = (torch.arange(lesson.negatives.shape[2] + 1, device=device) == 0).float()
    batches = (torch.from_numpy(part).to(device).split(together) for part in lesson)
    for walks, reaches, negatives, rates in zip(*batches, strict=True):
        padded = torch.nn.functional.pad(walks, (window, window), value=END)
        contexts, centres = padded.unfold(1, len(distances), 1), walks[:, :, None]
        in_reach = (contexts != END) & (distances > 0) & (distances <= reaches[:, :, None])
        targets = torch.cat([centres, negatives], dim=2)
        usable = (centres != END) & ((targets != centres) | (labels > 0))
        weights = usable * rates[:, None, None]
        parts = (contexts.clamp(min=0), targets.clamp(min=0), in_reach[..., None], weights)
        for near, far, reached, weight in zip(*(part.unbind(1) for part in parts), strict=True):
            x, y = inputs[near], outputs[far]
            steps = (labels - x.bmm(y.mT).sigmoid()) * reached * weight[:, None]
            inputs.index_add_(0, near.flatten(), steps.bmm(y).flatten(0, 1))
            outputs.index_add_(0, far.flatten(), steps.mT.bmm(x).flatten(0, 1))


class _NoiseTable:
    """Each node repeated in proportion to its weight, so that a draw is one lookup."""

    def __init__(self, weights: np.ndarray, parts: int) -> None:
        repeats = np.ceil(weights / weights.mean() * 64).astype(np.int64)
        members = [np.arange(part, len(weights), parts, dtype=np.int32) for part in range(parts)]
        self._nodes = np.concatenate([nodes.repeat(repeats[nodes]) for nodes in members])
        self._sizes = np.array([repeats[nodes].sum() for nodes in members])
        self._starts = self._sizes.cumsum() - self._sizes

    def draw(self, centres: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """For each centre, so many nodes of its own part."""
        part = centres[..., None] % len(self._sizes) if len(self._sizes) > 1 else 0
        places = (rng.random((*centres.shape, count)) * self._sizes[part]).astype(np.int64)
        return self._nodes.take(places + self._starts[part])
