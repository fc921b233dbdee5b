"""`benchkit.recommend`: `eval` for data that a program holds."""

import tempfile
import warnings
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .._engine.run import Options, check_count, execute
from .._models.text import with_text_encoded
from .._plugins.registry import Registry
from .._results.store import folder_lock
from .._suite.load import suite_from
from .._suite.usual_tasks import tasks_for
from .._util.arguments import Names, Paths, checked
from .._util.errors import InputError
from .._util.names import fold, listed
from .._workers.device import check_device, resolve_devices
from ..dataset import Data, Dataset
from ..graph import Graph
from ..method import Context
from .eval_suite import suite_of
from .evaluation import clear_advice, conclude
from .predictor import Predictor
from .ranking import rank
from .recommendation import ranking_rows, ranking_text
from .source import load_source, open_graph


@dataclass(frozen=True, repr=False)
class Recommendation:
    """What `recommend` found. Printed, it says what `benchkit eval` would."""

    ranking: Any
    """A data frame with the columns of `ranking.csv`."""
    method: str | None
    """The recommended row, or None if nothing was shown to beat chance."""
    predictor: Predictor | None
    text: str

    def __repr__(self) -> str:
        return self.text

    def predict(self, data: Data | Graph, top: int = 10) -> Any:
        """As `Predictor.predict`."""
        if self.predictor is None:
            raise InputError(f"there is no predictor. {self.text.splitlines()[-1]}")
        return self.predictor.predict(data, top)


@checked
def recommend(
    data: Data | Graph | Dataset | str,
    *,
    methods: Names = (),
    metric: str | None = None,
    task: str | None = None,
    train: float | None = None,
    label_time: Any = None,
    seeds: int = 1,
    out: str | Path | None = None,
    device: str = "auto",
    jobs: int | None = None,
    threads: int = 1,
    plugins: Paths = (),
    quiet: bool = False,
) -> Recommendation:
    """Rank embeddings and their simpler rivals on the data, and learn a predictor by the best.

    The arguments are those of `benchkit eval`. `label_time` is `"static"`, a number on the clock of
    the edges, or one for each node; for a date or a column, give it to `Data.from_pandas`. With
    `out`, the results and the predictor are kept in that folder.
    """
    import pandas as pd

    check_count("seeds", seeds)
    options = Options(device, jobs, threads, quiet=quiet, keep_warm=True)
    registry = Registry(listed(plugins))
    data = _with_label_time(_loaded(data, registry), label_time)
    tasks, reasons = tasks_for(data, registry, metric, train, task)
    for name, reason in reasons.items():
        warnings.warn(f"no {name}: {reason}", stacklevel=3)

    def say(message: str) -> None:
        if message.startswith(("warning: ", "note: ")):
            warnings.warn(message.partition(" ")[2], stacklevel=2)

    dataset = {"name": data, "label": "data"}
    written = suite_of(dataset, data, tasks, listed(methods), [], seeds, registry, say)
    suite = suite_from({"name": "recommendation", **written}, registry)
    with ExitStack() as held:
        directory = Path(out or held.enter_context(tempfile.TemporaryDirectory()))
        held.enter_context(folder_lock(directory))
        clear_advice(directory)
        execute(suite, suite, registry, directory, options)
        ranking = replace(rank(directory), is_of_eval=True)
        context = Context(0, resolve_devices(check_device(device))[0], threads)
        verdict, predictor, lines = conclude(ranking, data, {}, registry, context, say)
    chosen = verdict.recommended if verdict else None
    frame, text = pd.DataFrame(ranking_rows(ranking, verdict)), [ranking_text(ranking), "", *lines]
    return Recommendation(frame, chosen.title if chosen else None, predictor, "\n".join(text))


def _loaded(data: Data | Graph | Dataset | str, registry: Registry) -> Data:
    if isinstance(data, str):
        return open_graph(data, {}, registry).data
    if isinstance(data, Dataset):
        return load_source(data).data
    data = Data(data) if isinstance(data, Graph) else data
    return replace(data, graph=with_text_encoded(data.graph))


def _with_label_time(data: Data, label_time: Any) -> Data:
    if label_time is None:
        return data
    is_static = isinstance(label_time, str) and fold(label_time) == "static"
    return replace(data, label_times=np.array(np.inf) if is_static else label_time)
