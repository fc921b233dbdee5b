"""Decoding people's files, and writing ours so that a killed run leaves none half written."""

import os
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ._errors import InputError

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


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Give a temporary path to write to, which then takes the place of `path`.

    If `durable`, the content is on the disk by then, so that a power cut leaves one of the two.
    """
    temporary = path.with_name(f"{_UNFINISHED}{secrets.token_hex(4)}-{path.name}")
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            if durable:
                with temporary.open("ab") as file:
                    os.fsync(file.fileno())
            temporary.replace(path)
        except BaseException:
            with suppress(OSError):
                temporary.unlink()
            raise


def remove_unfinished(directory: Path) -> None:
    """What a killed writer left behind. Only for a folder that no one else is writing to."""
    for pattern in (f"{_UNFINISHED}*", f"*/{_UNFINISHED}*", f"parts/*/{_UNFINISHED}*"):
        for path in directory.glob(pattern):
            if re.match(rf"{re.escape(_UNFINISHED)}[0-9a-f]+-.", path.name) and path.is_file():
                path.unlink()


def is_foreign(path: Path, is_ours: Callable[[bytes], object]) -> bool:
    """Whether something lies there that benchkit did not write, as its first megabyte tells."""
    if not path.is_file():
        return os.path.lexists(path)
    with path.open("rb") as file:
        return not is_ours(file.read(2**20))


def refuse_unless_ours(path: Path, is_ours: Callable[[bytes], object]) -> None:
    if is_foreign(path, is_ours):
        raise InputError(
            f"{path} was not written by benchkit, which needs that name: move it, "
            "or choose another folder with --out"
        )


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


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="replace", newline="\n")


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def file_stem(*words: str) -> str:
    """People's words as part of a file's name, on any system."""
    return re.sub(r"\W+", "-", "-".join(words).lower(), flags=re.ASCII).strip("-")[:80]


def decode(content: bytes) -> str:
    """By its byte-order mark, or else as UTF-8, or else as Windows saves Western text."""
    import chardet

    allowed = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=allowed)
    return content.decode(found["encoding"] or "cp1252", "replace")
