"""A text file as a stream of words, read a piece at a time."""

import bz2
import gzip
import io
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import benchkit

_PIECE = 2**20
_LONGEST_WORD = 100
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".dz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError)
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
_WORD = re.compile(rf"(?:[^\W\d_]+[{_MARKS}]*)+")


def words_in(file: IO[bytes], name: Path, encoding: str) -> Iterator[list[str]]:
    """Runs of letters, in lower case. `name` says by its suffix how the file is compressed."""
    line, suffix = 1, name.suffix.lower()
    try:
        for stream in _members(file) if suffix == ".zip" else [_OPENERS.get(suffix, _as_is)(file)]:
            # Undecodable bytes become surrogates, so that the error below can give their line.
            text, rest = io.TextIOWrapper(stream, encoding, "surrogateescape"), ""
            while piece := text.read(_PIECE):
                if bad := re.search("[\0\udc80-\udcff]", piece):
                    line += piece.count("\n", 0, bad.start())
                    raise benchkit.InputError(
                        f"{name}:{line}: not {encoding} text; `encoding` names another, "
                        "such as latin-1 or utf-16"
                    )
                line += piece.count("\n")
                whole = rest + piece
                words = _WORD.findall(whole)
                rest = (
                    words.pop()[: _LONGEST_WORD + 1] if words and whole.endswith(words[-1]) else ""
                )
                yield _folded(words)
            yield _folded([rest])
    except (OSError, EOFError, LookupError, UnicodeError, *_DAMAGE) as error:
        raise benchkit.InputError(f"{name}:{line}: cannot be read: {error}") from None


def _folded(words: list[str]) -> list[str]:
    joined = " ".join(word for word in words if len(word) <= _LONGEST_WORD)
    return unicodedata.normalize("NFC", joined.lower()).split()


def _members(file: IO[bytes]) -> Iterator[IO[bytes]]:
    archive = zipfile.ZipFile(file)
    names = sorted(
        name for name in archive.namelist() if not re.search(r"(^|/)(\.|__MACOSX)", name)
    )
    return map(archive.open, names)


def _as_is(file: IO[bytes]) -> IO[bytes]:
    return file
