"""The arrays in MatrixMarket, MATLAB and NumPy files. Nothing is unpickled."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

from .._util.errors import InputError
from ._bytes import check_size, format_of, open_archive, parsing, read_bytes, read_text
from ._tables.raw import check_nodes

ARRAY_FORMATS = {".mtx": "MatrixMarket", ".mat": "MATLAB", ".npy": "NumPy", ".npz": "NumPy"}
SYMMETRIC = "a symmetric matrix"

_BANNER = re.compile(r"\A\s*%+\s*MatrixMarket", re.IGNORECASE)


def read_arrays(path: Path) -> dict[str, Any]:
    """The file's arrays and sparse matrices, by name."""
    kind = format_of(path)
    with parsing(path, f"a {ARRAY_FORMATS[kind]} file"):
        arrays = {".mtx": _mtx, ".mat": _mat, ".npy": _npy, ".npz": _npz}[kind](path)
        for matrix in arrays.values():
            if sp.issparse(matrix) and hasattr(matrix, "check_format"):
                matrix.check_format()  # SciPy's compiled code trusts the indices
    return arrays


def has_banner(path: Path) -> bool:
    return bool(_BANNER.match(read_text(path)))


def _needs_pickle(content: bytes) -> bool:
    return b"'|O'" in content[:128]


def _npy(path: Path) -> dict[str, Any]:
    content = read_bytes(path)
    if not content.startswith(b"\x93NUMPY") or _needs_pickle(content):
        raise InputError(f"{path}: this is not a plain array of numbers or text, as np.save writes")
    return {"": np.load(io.BytesIO(content), allow_pickle=False)}


def _mtx(path: Path) -> dict[str, Any]:
    text, banners = _BANNER.subn("%%MatrixMarket", read_text(path))
    if not banners:
        raise InputError(f"{path}:1: a MatrixMarket file starts with %%MatrixMarket")
    content = text.encode() + b"\n"
    rows, columns, entries, _, field, symmetry = scipy.io.mminfo(io.BytesIO(content))
    check_nodes(path, max(rows, columns))
    if entries > len(content):
        raise InputError(f"{path}: {entries:,} entries are declared, but the file is too short")
    matrix = scipy.io.mmread(io.BytesIO(content), spmatrix=False)
    name = SYMMETRIC if symmetry == "symmetric" else ""
    return {
        name: sp.coo_array((matrix.data != 0, matrix.coords), matrix.shape)
        if field == "pattern"
        else matrix
    }


def _mat(path: Path) -> dict[str, Any]:
    content = read_bytes(path)
    if content.startswith(b"MATLAB 7.3"):
        raise InputError(f"{path}: MATLAB's format 7.3 is not read; save it with -v7")
    for _, shape, kind in scipy.io.whosmat(io.BytesIO(content)):
        check_size(path, 0 if kind in ("sparse", "logical") else int(np.prod(shape, dtype=float)))
    found = scipy.io.loadmat(io.BytesIO(content), spmatrix=False)
    problem = found.get("Problem")  # as in the SuiteSparse collection
    found |= {"A": problem["A"][0, 0]} if problem is not None else {}
    return {k: v for k, v in found.items() if hasattr(v, "dtype") and v.dtype.kind in "biuf"}


def _npz(path: Path) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    with open_archive(path, read_bytes(path)) as archive:
        for name in archive.namelist():
            content = archive.read(name)
            if not _needs_pickle(content):
                arrays[name.removesuffix(".npy")] = np.load(io.BytesIO(content), allow_pickle=False)
    if "format" in arrays:
        return {"": sp.load_npz(io.BytesIO(read_bytes(path)))}
    for prefix in [name.removesuffix("indptr") for name in arrays if name.endswith("indptr")]:
        data, indices, indptr, shape = (
            arrays.pop(prefix + part) for part in ("data", "indices", "indptr", "shape")
        )
        name = prefix.rstrip("_.").removesuffix("_matrix")
        arrays[name] = sp.csr_array((data, indices, indptr), shape=tuple(shape))
    return arrays
