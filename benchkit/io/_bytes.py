"""Opening people's files: compressed or not, within a limit, and with faults put plainly."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from .._util.errors import InputError
from .._util.progress import advance
from .._util.text import decode

MOST_BYTES = 2 * 10**9
MOST_DOCUMENT_BYTES = 300 * 10**6  # as objects, a document takes some twenty times its size

_PIECE = 2**24
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NOT_READ = {
    ".zip .tar .tgz .7z": "unpack it first",
    ".pt .pth .pkl .pickle .gpickle": "opening one would run code; load it yourself, and see "
    "Data.from_pyg and Data.from_networkx",
    ".h5 .hdf5 .feather .arrow .orc .avro .db .sqlite": "save the table as Parquet or CSV",
    ".gephi .cys .dot .gv .lgl .tgf .vna .metis .rds .ttl .rdf": "save it as GraphML or CSV",
}


def format_of(path: Path) -> str:
    """The suffix in lower case, not counting that of compression."""
    suffix = (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()
    for suffixes, advice in _NOT_READ.items():
        if suffix in suffixes.split():
            raise InputError(f"{path}: {suffix} files are not read: {advice}")
    return suffix


def check_size(path: Path, size: int, most: int = MOST_BYTES) -> None:
    if size > most:
        raise InputError(f"{path}: more than the limit of {most:,} bytes, uncompressed")


def pieces_of(path: Path, most: int, first: int, size: int) -> Iterator[bytes]:
    """Of about `size` bytes, after one of `first`. Each ends with a line, unless that is long."""
    with parsing(path, f"a {path.suffix} file"):
        check_size(path, total := path.stat().st_size, most)
        unpacked, count = _OPENERS.get(path.suffix.lower(), nullcontext), 0
        with path.open("rb") as packed, unpacked(packed) as file:
            while piece := file.read(size if count else first):
                piece += file.readline(size)
                check_size(path, count := count + len(piece), most)
                advance(packed.tell() / total if total else None)
                yield piece
    advance(None)


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    return b"".join(pieces_of(path, most, _PIECE, _PIECE))


def read_text(path: Path, most: int = MOST_BYTES) -> str:
    """A file's text, whether it is compressed, UTF-8, UTF-16 or Windows-1252.

    Every line ends in `\\n`. Other bytes, or more than `most` of them, raise `InputError`.
    """
    return text_of(path, read_bytes(path, most))


def text_of(path: Path, content: bytes, in_file: Callable[[Any], Any] = int) -> str:
    """`in_file` gives a line's number in the file, if this is only part of it."""
    text = decode(content, path, in_file)
    if "\0" in text:
        line = in_file(text.count("\n", 0, text.index("\0")) + 1)
        raise InputError(f"{path}:{line}: this is not text; the suffix must say what format it is")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def open_archive(path: Path, content: bytes, most: int = MOST_BYTES) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_size(path, sum(member.file_size for member in archive.infolist()), most)
    return archive


@contextmanager
def parsing(path: Path, what: str) -> Iterator[None]:
    """Libraries raise all manner of things at a damaged file. `what` is what it should be."""
    try:
        yield
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    except Exception as error:
        found = re.search(r"\b[Ll]ine (\d+)|at \((\d+), \d+\)", str(error))
        line = f":{found[1] or found[2]}" if found else ""
        raise InputError(f"{path}{line}: cannot be read as {what}: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"{error} is missing or unknown"
    if isinstance(error, TypeError | AttributeError | IndexError | StopIteration):
        return "it is not laid out as one"  # their own words are about the library's code
    return " ".join(str(getattr(error, "strerror", None) or error).split())[:200]
