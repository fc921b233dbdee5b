"""The graph that a command names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._contract import inputs_of, parameter_types
from .._engine.prepare import load_data
from .._models.text import with_text_encoded
from .._plugins.registry import Registry, build
from .._util.errors import InputError, Say
from ..dataset import Data, Dataset
from ..io import GraphFile
from ..io._ogb_folder import is_ogb_folder
from ..io._tables.assemble import data_of
from ..io._tables.encoding import Recipe


@dataclass(frozen=True)
class Source:
    """A dataset, its data at seed 0, and what reading it turned up."""

    dataset: Dataset
    data: Data
    details: Mapping[str, Any]

    @property
    def label(self) -> str:
        if isinstance(self.dataset, GraphFile):
            return self.dataset.path.name.partition(".")[0] or "graph"
        return self.dataset.name

    @property
    def files(self) -> list[Path]:
        return inputs_of(self.dataset)


def is_graph_file(graph: str) -> bool:
    return Path(graph).is_file() or is_ogb_folder(Path(graph))


def open_graph(
    graph: str, options: Mapping[str, Any], registry: Registry, encoding: Sequence[Recipe] = ()
) -> Source:
    """`graph` is a file, or else a dataset's name. `options` are those that the user gave."""
    if is_graph_file(graph):
        file = registry.find("dataset", "file")(Path(graph), **options)  # type: ignore[call-arg]
        return load_source(file, encoding)
    try:
        cls = registry.find("dataset", graph)
    except InputError as error:
        if Path(graph).is_dir():
            raise InputError(f"{graph} is a folder: name a file in it") from None
        raise InputError(f"there is no file {graph}, and it is an {error}") from None
    if unknown := [name for name in options if name not in parameter_types(cls)]:
        raise InputError(f"--{unknown[0].replace('_', '-')} is for files, not for {cls.name}")
    return load_source(build(cls, options))


def load_source(dataset: Any, encoding: Sequence[Recipe] = ()) -> Source:
    if not isinstance(dataset, GraphFile):
        return Source(dataset, load_data(dataset, 0), {})
    from ..io._formats import read

    reading = read(dataset, encoding)
    data, details = data_of(reading), vars(reading.notes)
    if dataset.largest_component:  # the file's counts are no longer the graph's
        data = data.largest_component()
    else:
        details = reading.counts | details
    if data.graph.texts:
        data = replace(data, graph=with_text_encoded(data.graph))
    return Source(dataset, data, details)


def told(source: Source, say: Say) -> Source:
    for remark in remarks(source.details):
        say(remark)
    return source


def remarks(details: Any) -> list[str]:
    guesses = [f"read {guess}" for guess in details.get("guesses", ())]
    return guesses + [f"warning: {warning}" for warning in details.get("warnings", ())]
