"""How a message spells the option that it advises: as a flag, or as an argument in Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_in_python = ContextVar("in_python", default=False)
_ARGUMENTS = {"label_column": "label", "labels": "nodes", "feature_columns": "features"}


@contextmanager
def advising_python() -> Iterator[None]:
    token = _in_python.set(True)
    try:
        yield
    finally:
        _in_python.reset(token)


def option(name: str, value: object = None) -> str:
    """`name` is that of a field of `ReadingOptions`."""
    if _in_python.get():
        return f"{_ARGUMENTS.get(name, name)}={'' if value is None else repr(value)}"
    flag = name.replace("_", "-")
    if value is False:
        return f"--no-{flag}"
    return f"--{flag}" if value is None or value is True else f"--{flag} {value}"
