"""The far side of `process.py`: runs the calls that arrive, and sends back what they yield."""

import faulthandler
import io
import os
import pickle
import sys
from pathlib import Path
from typing import Any, BinaryIO

import cloudpickle

from .._errors import InputError, Skip
from .._registry import import_file
from .jobs import Fault, Outcome

_PLUGIN_FILES: dict[str, Path] = {}


class _Unpickler(pickle.Unpickler):
    """Imports a plugin's file when it is needed, so that a broken one costs only its own jobs."""

    def find_class(self, module: str, name: str) -> Any:
        if module in _PLUGIN_FILES and module not in sys.modules:
            import_file(_PLUGIN_FILES[module], module)
        return super().find_class(module, name)


def unpack(pickled: bytes) -> Any:
    return _Unpickler(io.BytesIO(pickled)).load()


def serve() -> None:
    # Plugins may print and read as they like: the pipes move out of their way.
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    plugin_files, seconds = pickle.load(calls)
    _PLUGIN_FILES.update(plugin_files)
    while calls.peek(1):
        try:
            _answer(calls, replies, seconds)
        except BaseException as error:
            plain = type(error) in (InputError, Skip)
            _send(replies, "raise", error if plain else Fault(Outcome.from_error(error)))
        faulthandler.cancel_dump_traceback_later()


def _answer(calls: BinaryIO, replies: BinaryIO, seconds: float | None) -> None:
    function, arguments = _Unpickler(calls).load()
    for value in function(*arguments):
        _send(replies, "yield", value)
        if seconds:  # so that the log of a timeout says where it hung
            faulthandler.dump_traceback_later(seconds)
    _send(replies, "return", None)


def _send(replies: BinaryIO, kind: str, value: Any) -> None:
    replies.write(cloudpickle.dumps((kind, value)))
    replies.flush()
