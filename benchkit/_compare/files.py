"""The files of `benchkit compare --markdown` and `--junit`."""

from pathlib import Path

from .._results.store import stored_files
from .._util.files import check_outputs, write_text
from . import Comparison


def check_files(base: Path, new: Path, *outputs: Path | None) -> None:
    check_outputs(list(filter(None, outputs)), [*stored_files(base), *stored_files(new)])


def write_files(comparison: Comparison, markdown: Path | None, junit: Path | None) -> None:
    if markdown:
        write_text(markdown, comparison.markdown())
    if junit:
        write_text(junit, comparison.junit())
