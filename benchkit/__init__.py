"""A plugin-based benchmark framework for node embeddings.

The public interface is the names below and those of `benchkit.nn`, `.io` and `.testing`.
"""

from typing import TYPE_CHECKING, Any

from ._errors import InputError, Skip
from ._hooks import hookimpl
from .dataset import Data, Dataset, EdgeTable, Split
from .graph import Graph
from .method import Context, Embedding, Method
from .task import Problem, Score, Task

if TYPE_CHECKING:
    from ._run import Results, run

__version__ = "0.1.0"

__all__ = [
    "Context",
    "Data",
    "Dataset",
    "EdgeTable",
    "Embedding",
    "Graph",
    "InputError",
    "Method",
    "Problem",
    "Results",
    "Score",
    "Skip",
    "Split",
    "Task",
    "hookimpl",
    "run",
]


def __getattr__(name: str) -> Any:
    # Every plugin imports this package, and none of them needs the engine or pandas.
    if name in ("Results", "run"):
        from . import _run

        return getattr(_run, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
