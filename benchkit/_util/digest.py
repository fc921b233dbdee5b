"""Hashing by content."""

import dataclasses
import hashlib
import json
import pickle
from collections.abc import Iterator, Mapping
from enum import Enum
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import scipy.sparse as sp

UNHASHED = {"hashed": False}
"""The metadata of a dataclass's field that is no part of its content."""


def digest(value: Any) -> str:
    """Sixteen hex digits that depend on the content alone, not on the process or a dict's order."""
    state = hashlib.sha256()
    for part in _parts(value):
        state.update(part)
    return state.hexdigest()[:16]


def derive_seed(purpose: str, seed: int) -> int:
    """A seed whose random numbers are unrelated to those of any other purpose."""
    return int(digest([purpose, seed])[:8], 16)


def _parts(value: Any) -> Iterator[Any]:
    if value is None or isinstance(value, str | int | float):
        yield json.dumps(value).encode() + b";"
    elif isinstance(value, tuple) and value and set(map(type, value)) == {str}:
        yield json.dumps(value).encode()  # a graph's ids, which may be millions
    elif isinstance(value, list | tuple):
        yield b"["
        for item in value:
            yield from _parts(item)
        yield b"]"
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield f"{value.dtype.str}{value.shape}".encode()
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8)
    elif isinstance(value, np.ndarray | np.generic):
        yield from _parts(value.tolist())
    elif isinstance(value, Mapping):
        yield from _parts(sorted(value.items(), key=lambda item: repr(item[0])))
    elif isinstance(value, set | frozenset):
        yield from _parts(sorted(map(digest, value)))
    elif isinstance(value, Path) and value.is_file():  # a file is its content, wherever it lies
        with value.open("rb") as file:
            yield hashlib.file_digest(file, "sha256").digest()
    elif isinstance(value, Enum | PurePath):
        yield from _parts(str(value))
    elif sp.issparse(value):
        csr = value.tocsr()
        yield from _parts([csr.shape, csr.indptr, csr.indices, csr.data])
    elif dataclasses.is_dataclass(value):
        # Without what is unset, so that a new optional field changes no key.
        compared = (f for f in dataclasses.fields(value) if f.metadata.get("hashed", True))
        fields = ((f.name, getattr(value, f.name)) for f in compared)
        yield from _parts({name: item for name, item in fields if item is not None})
    else:
        yield pickle.dumps(value)
