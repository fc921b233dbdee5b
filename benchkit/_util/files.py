"""Writing files, so that a run that is killed, or fills the disk, leaves none half written."""

import os
import re
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError

_UNFINISHED = ".unfinished-"


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Report a failure as one to write `path`, whichever file it was that failed."""
    try:
        yield
    except OSError as error:
        if error.strerror is None:  # already put into words
            raise
        raise type(error)(f"cannot write {path}: {error.strerror}") from None


class Batch:
    """Files that take their places only once all of them are whole."""

    def __init__(self) -> None:
        self._temporaries: dict[Path, Path] = {}
        self._outdated: list[Path] = []

    def new(self, path: Path) -> Path:
        """Where to write what will replace `path`."""
        if path not in self._temporaries:
            path.parent.mkdir(parents=True, exist_ok=True)
            name = f"{_UNFINISHED}{secrets.token_hex(4)}-{path.name}"
            self._temporaries[path] = path.with_name(name)
        return self._temporaries[path]

    def delete(self, path: Path) -> None:
        self._outdated.append(path)

    def _finish(self, durable: bool) -> None:
        for temporary in self._temporaries.values() if durable else ():
            with temporary.open("ab") as file:
                os.fsync(file.fileno())
        for path in self._outdated:
            path.unlink(missing_ok=True)
        for path, temporary in self._temporaries.items():
            temporary.replace(path)

    def _abandon(self) -> None:
        for temporary in self._temporaries.values():
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def all_or_nothing(chief: Path, durable: bool = True) -> Iterator[Batch]:
    """A failure is reported as one to write `chief`.

    If `durable`, the content is on the disk before any file is replaced, so that a power cut
    leaves the old file or the new.
    """
    batch = Batch()
    with writing_to(chief):
        try:
            yield batch
            batch._finish(durable)
        except BaseException:
            batch._abandon()
            raise


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Give a temporary path to write to, which then takes the place of `path`."""
    if path.name.startswith(_UNFINISHED):  # a batch's, which sees to that
        yield path
        return
    with all_or_nothing(path, durable) as batch:
        yield batch.new(path)


def remove_unfinished(directory: Path) -> None:
    """What a killed writer left behind. Only for a folder that no one else is writing to."""
    for pattern in (f"{_UNFINISHED}*", f"*/{_UNFINISHED}*", f"parts/*/{_UNFINISHED}*"):
        for path in directory.glob(pattern):
            if re.match(rf"{re.escape(_UNFINISHED)}[0-9a-f]+-.", path.name) and path.is_file():
                path.unlink()


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path]) -> None:
    """A file that the user names is replaced, unless the command also reads it."""
    present = [path for path in inputs if path.exists()]
    for index, out in enumerate(outputs):
        if out.resolve() in [earlier.resolve() for earlier in outputs[:index]]:
            raise InputError(f"{out} would be written twice: choose another name")
        if out.is_dir():
            raise InputError(f"{out} is a directory: name a file")
        for path in present if out.exists() else ():
            if out.samefile(path) or out.resolve().is_relative_to(path.resolve()):
                raise InputError(f"{out} is one of the input files: choose another name")
        _check_writable(out)


def _check_writable(path: Path) -> None:
    """Before the work, so that none is wasted."""
    folder = next(folder for folder in path.absolute().parents if os.path.lexists(folder))
    with writing_to(path):
        tempfile.TemporaryFile(dir=folder).close()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def file_stem(*words: str) -> str:
    """People's words as part of a file's name, on any system."""
    return re.sub(r"\W+", "-", "-".join(words).lower(), flags=re.ASCII).strip("-")[:80]
