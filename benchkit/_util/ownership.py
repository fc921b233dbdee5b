"""Telling the files that benchkit wrote from other people's, which it must never replace.

A file that is made again from stored results is known by a mark in its content. One that has no
mark, or that people edit, is known by a receipt: a hidden file beside it with its hash.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError
from .files import Batch

_SEARCHED_BYTES = 2**20


@dataclass(frozen=True)
class MarkedFile:
    name: str
    mark: str
    """A regular expression."""

    @classmethod
    def starting(cls, name: str, start: str) -> "MarkedFile":
        return cls(name, rf"\A{re.escape(start)}")

    @classmethod
    def table(cls, name: str, first_columns: Iterable[str]) -> "MarkedFile":
        return cls.starting(name, ",".join(first_columns))

    def is_ours(self, directory: Path) -> bool:
        if not (directory / self.name).is_file():
            return False
        with (directory / self.name).open("rb") as file:
            return bool(re.search(self.mark.encode(), file.read(_SEARCHED_BYTES)))

    def claim(self, directory: Path) -> None:
        if not self.is_ours(directory):
            claim_free(directory / self.name)

    def remove(self, directory: Path) -> None:
        if self.is_ours(directory):
            (directory / self.name).unlink()


def claim_free(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(
            f"{path} was not written by benchkit, which needs that name: move it, "
            "or choose another place with --out"
        )


def has_receipt(path: Path) -> bool:
    """Whether it is just as benchkit wrote it."""
    receipt = receipt_of(path)
    return path.is_file() and receipt.is_file() and receipt.read_bytes() == _hash_of(path)


def add_receipt(path: Path, batch: Batch) -> None:
    """For a file that the batch has written."""
    batch.new(receipt_of(path)).write_bytes(_hash_of(batch.new(path)))


def receipt_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.benchkit")


def _hash_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
