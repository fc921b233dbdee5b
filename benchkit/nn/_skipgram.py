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
from ._ops import sent

_NOISE_POWER = 0.75
_LAST_LR_SHARE = 1e-4
_CHUNK = 2048  # walks whose random numbers are drawn at once
_NODES_IN_A_PART = 256  # at least, or a part has too few to draw negatives from

# In plain torch, how often the busiest node may come up in one update, at up to the usual push of
# a window (the rate times its contexts). Harder pushes get far fewer, or training would diverge.
_COLLISIONS, _USUAL_PUSH = 80, 0.0125 * 11


class TrainingData(NamedTuple):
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
    tables = torch.zeros(2, num_nodes, dim, dtype=torch.float32, device=device)
    inputs, outputs = tables[0].copy_(torch.from_numpy(start)), tables[1]
    compiled = _ops.has_kernels(inputs)
    parts = max(1, min(thread_count(), num_nodes // _NODES_IN_A_PART)) if compiled else 1
    table = _NoiseTable(noise, parts)
    busiest = max(x.max() / x.sum() for x in (noise, visits * keep_chance.clip(max=1)))
    collisions = _COLLISIONS / max(1, lr * (window + 1) / _USUAL_PUSH) ** 2
    together = max(1, int(collisions / busiest / (negatives + 1)))
    done = 0
    for chunk in chunks * epochs:
        progress = (done + np.arange(len(chunk))) / (len(walks) * epochs)
        done += len(chunk)
        kept = thinned(chunk, keep_chance, rng.random(chunk.shape))
        training = TrainingData(
            kept,
            rng.integers(1, window + 1, chunk.shape, np.int32),
            table.draw(kept, negatives, rng),
            (lr * np.maximum(1 - progress, _LAST_LR_SHARE)).astype(np.float32),
        )
        if compiled:
            for shift in range(parts):
                kernels.train(tuple(training), inputs.numpy(), outputs.numpy(), parts, shift)
        else:
            train_together(training, tables, together)
    return inputs.numpy(force=True).copy()


def train_together(training: TrainingData, table: Tensor, together: int) -> None:
    """In plain torch: about so many windows at a time, whose updates are summed.

    `table` has the input vectors above the output ones. The windows are those of walks that
    advance side by side, by several positions if there are too few walks.
    """
    window, (n, dim) = min(int(training.reaches.max()), training.walks.shape[1]), table.shape[1:]
    distances = torch.arange(-window, window + 1, device=table.device).abs()
    labels = (torch.arange(training.negatives.shape[2] + 1, device=table.device) == 0).float()
    rows, (walks, reaches, negatives, rates) = (
        table.view(-1, dim),
        (sent(x, table.device) for x in training),
    )

    padded = torch.nn.functional.pad(walks, (window, window), value=END)
    contexts, centres = padded.unfold(1, len(distances), 1), walks[:, :, None]
    in_reach = (contexts != END) & (distances > 0) & (distances <= reaches[:, :, None])
    targets = torch.cat([centres, negatives], dim=2)
    usable = (centres != END) & ((targets != centres) | (labels > 0))
    parts = contexts.clamp(min=0), targets.clamp(min=0) + n, in_reach, usable * rates[:, None, None]
    for batch in zip(*(part.split(together) for part in parts), strict=True):
        near, far, reached, rate = (part.transpose(0, 1).flatten(0, 1) for part in batch)
        size = together // len(batch[0]) * len(batch[0])
        weights = reached[:, :, None] * rate[:, None]
        for i, j, weight in zip(*(part.split(size) for part in (near, far, weights)), strict=True):
            x, y = (rows.index_select(0, k.flatten()).view(*k.shape, dim) for k in (i, j))
            steps = (labels - x.bmm(y.mT).sigmoid_()).mul_(weight)
            rows.index_add_(0, i.flatten(), steps.bmm(y).flatten(0, 1))
            rows.index_add_(0, j.flatten(), steps.mT.bmm(x).flatten(0, 1))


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
