"""A plugin-based benchmark framework for node embeddings.

The public interface is the names below and those of `benchkit.nn`, `.io` and `.testing`.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._plugins.hooks import hookimpl
from ._util.errors import InputError, Skip
from ._version import __version__ as __version__
from .dataset import Data, Dataset, EdgeTable, Negatives, Split
from .graph import Events, Graph, Texts
from .method import Context, Embedding, Labels, Method, Model, Supervised
from .task import Output, Problem, Score, Task

if TYPE_CHECKING:
    from . import io as io
    from . import nn as nn
    from . import testing as testing
    from ._advisor.notebook import Recommendation, recommend
    from ._advisor.predictor import Predictor, load_predictor
    from ._compare import Comparison, compare
    from ._engine.evaluate import evaluate
    from ._engine.results import Results, load_results
    from ._engine.run import run
    from ._models import fit_model
    from ._models.loading import load_model


__all__ = [
    "Comparison",
    "Context",
    "Data",
    "Dataset",
    "EdgeTable",
    "Embedding",
    "Events",
    "Graph",
    "InputError",
    "Labels",
    "Method",
    "Model",
    "Negatives",
    "Output",
    "Predictor",
    "Problem",
    "Recommendation",
    "Results",
    "Score",
    "Skip",
    "Split",
    "Supervised",
    "Task",
    "Texts",
    "compare",
    "evaluate",
    "fit_model",
    "hookimpl",
    "load_model",
    "load_predictor",
    "load_results",
    "recommend",
    "run",
]

# Every plugin imports this package, and none of them needs the engine.
_ON_FIRST_USE = {
    "Comparison": "._compare",
    "Predictor": "._advisor.predictor",
    "Recommendation": "._advisor.notebook",
    "load_predictor": "._advisor.predictor",
    "recommend": "._advisor.notebook",
    "Results": "._engine.results",
    "compare": "._compare",
    "fit_model": "._models",
    "load_model": "._models.loading",
    "evaluate": "._engine.evaluate",
    "load_results": "._engine.results",
    "run": "._engine.run",
}


def __getattr__(name: str) -> Any:
    if name in ("io", "nn", "testing"):
        return importlib.import_module(f".{name}", __name__)
    if name in _ON_FIRST_USE:
        return getattr(importlib.import_module(_ON_FIRST_USE[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
