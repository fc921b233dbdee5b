"""Trying the GPUs, in another process: this one must not hold a GPU that a worker needs."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_TRIAL = """
import json, sys, torch
found = []
for index in map(int, sys.argv[1:]):
    try:
        (torch.ones(2, device=f"cuda:{index}") + 1).sum().item()
        uuid = str(torch.cuda.get_device_properties(index).uuid)
        found.append([uuid, "", torch.cuda.mem_get_info(index)[0]])
    except Exception as error:
        found.append(["", str(error).strip().partition("\\n")[0] or type(error).__name__, 0])
print(json.dumps(found))
"""
_MODES = ["nvidia-smi", "--query-gpu=uuid,compute_mode", "--format=csv,noheader"]
_WORKER_BYTES = 0.75 * 2**30  # of the GPU, for a process that has started CUDA and cuBLAS
VISIBLE = "CUDA_VISIBLE_DEVICES"


@dataclass(frozen=True)
class Gpu:
    name: str
    fault: str
    """Why torch cannot compute on it, as when its build has no kernels for so old a GPU."""
    exclusive: bool
    """Whether it takes one process at a time."""
    free_bytes: int

    @property
    def most_idle_workers(self) -> int:
        """They may take a third of its memory."""
        return 0 if self.exclusive else int(self.free_bytes / 3 / _WORKER_BYTES)


def try_gpus(indices: Sequence[int]) -> list[Gpu]:
    try:
        trial = [sys.executable, "-c", _TRIAL, *map(str, indices)]
        found = json.loads(_output_of(trial).splitlines()[-1])
    except (IndexError, ValueError):
        found = [["", "trying it ended the process", 0]] * len(indices)
    exclusive = [line for line in _output_of(_MODES).splitlines() if "Exclusive" in line]
    return [
        Gpu(f"cuda:{index}", fault, bool(uuid) and any(uuid in line for line in exclusive), free)
        for index, (uuid, fault, free) in zip(indices, found, strict=True)
    ]


def visible_name(index: int, environment: Mapping[str, str]) -> str:
    """What `VISIBLE` must say for a process to see that GPU alone."""
    listed = environment.get(VISIBLE)
    return listed.split(",")[index].strip() if listed else str(index)


def _output_of(command: list[str]) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout
    except OSError:
        return ""
