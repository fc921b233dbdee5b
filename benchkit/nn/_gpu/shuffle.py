"""A random permutation in two kernels, where torch's sort takes ten."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from .launching import kernel


def permutation(count: int, device: torch.device) -> Tensor:
    """The ranks of random keys. Of equal keys, which are rare, the first comes first."""
    keys = torch.empty(count, dtype=torch.int32, device=device).random_()
    ranks = torch.empty(count, dtype=torch.int64, device=device)
    _ranks((triton.cdiv(count, 8),), keys, ranks, count)
    return ranks


@kernel
def _ranks(keys: tl.tensor, ranks: tl.tensor, count: int) -> None:
    i = tl.program_id(0) * 8 + tl.arange(0, 8)
    own = tl.load(keys + i, i < count, 0)[:, None]
    before = tl.zeros([8, 1024], tl.int32)
    for first in range(0, count, 1024):
        j = (first + tl.arange(0, 1024))[None, :]
        other = tl.load(keys + j, j < count, 0)
        earlier = (other < own) | ((other == own) & (j < i[:, None]))
        before += (earlier & (j < count)).to(tl.int32)
    tl.store(ranks + i, tl.sum(before, 1), i < count)
