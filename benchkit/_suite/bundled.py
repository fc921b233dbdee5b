"""The suites that come with benchkit."""

import importlib.resources
from functools import cache
from pathlib import Path

from .._util.errors import InputError
from .._util.names import match


@cache
def _folder() -> Path:
    return Path(str(importlib.resources.files("benchkit_suites")))


def bundled_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_folder().glob("*.yaml"))}


def find_suite(given: str | Path, folder: Path = Path()) -> Path:
    """A file, as seen from `folder`, or else a bundled suite's name."""
    if (folder / given).is_file():
        return folder / given
    bundled = bundled_suites()
    try:
        return bundled[match(str(given), bundled, "bundled suite")]
    except InputError as error:
        raise InputError(f"there is no file {folder / given}, and it is an {error}") from None
