"""The fingerprints of code, files and folders."""

import ast
import hashlib
import os
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..._util.errors import InputError
from .record import ABSENT

MOST_FILES = 100_000
"""In a folder that is given as a parameter."""


def of_code(source: bytes, without: Collection[str] = ()) -> str:
    """Of its syntax tree, less comments, docstrings and the top-level definitions `without`."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # the fit that imports it will say so
        return _short(source)
    tree.body = [node for node in tree.body if getattr(node, "name", None) not in without]
    return _short(repr(_structure(tree)).encode())


def _structure(node: Any) -> Any:
    """Empty fields are left out, since each version of Python adds some."""
    if isinstance(node, list):
        return [_structure(item) for item in node if not _is_text(item)]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
    return type(node).__name__, [(name, x) for name, value in fields if (x := _structure(value))]


def _is_text(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


_of_whole_code = lru_cache(maxsize=512)(of_code)


def of_source(path: str) -> str:
    if not path.endswith(".py"):
        return of_file(path)
    try:
        return _of_whole_code(Path(path).read_bytes())
    except OSError:
        return ABSENT


def of_file(path: str) -> str:
    try:
        if not Path(path).is_file():  # reading a pipe would empty it
            return ABSENT
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return ABSENT


def of_listing(path: str) -> str:
    try:
        return _short(
            repr(sorted(p.name for p in Path(path).iterdir() if _counts(p.name))).encode()
        )
    except OSError:
        return ABSENT


def of_presence(path: str) -> str:
    try:
        return "folder" if Path(path).is_dir() else "file" if Path(path).exists() else ABSENT
    except OSError:
        return ABSENT


OF_PATH: dict[str, Callable[[str], str]] = {
    "file": of_file,
    "source": of_source,
    "listing": of_listing,
    "exists": of_presence,
}


def files_at(path: Path) -> Iterator[Path]:
    """The file itself, or all below a folder but for hidden ones and Python's caches."""
    if not path.is_dir():
        yield path
        return
    count, visited = 0, set()
    for folder, below, names in os.walk(path, followlinks=True):
        again = (real := os.path.realpath(folder)) in visited  # links may form a loop
        visited.add(real)
        below[:] = [] if again else sorted(filter(_counts, below))
        if (count := count + len(names) + 1) > MOST_FILES:
            raise InputError(f"{path}: a folder given as a parameter may have {MOST_FILES:,} files")
        yield from (Path(folder, name) for name in sorted(names) if _counts(name))


def _counts(name: str) -> bool:
    return name != "__pycache__" and not name.startswith(".")


def _short(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
