"""From a results folder back to its graph, or next week's, and to the row to use on it."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

from .._contract import Plugin, is_built_in, revision_of
from .._models.rebuilding import add_plugin_files, stored_values
from .._plugins.registry import Registry, build
from .._suite.given import InMemory
from .._util.digest import digest
from .._util.errors import InputError, Say
from ..io import GraphFile
from ..io._external import External
from ..method import Method
from ..task import Task
from .encodings import stored_encoding
from .ranking import RankedMethod, Ranking, rank
from .recommendation import RANKING
from .source import Source, is_graph_file, load_source, open_graph, told

_ANSWERS = ("labels", "splits", "label_column", "value_column", "split_column", "label_time")


def open_ranking(
    directory: Path, dataset: str | None, registry: Registry, say: Say, among: Container[str] = ()
) -> Ranking:
    ranking = rank(directory, dataset, among)
    if ranking.is_of_eval and not (ranking.is_whole and RANKING.is_ours(directory)):
        raise InputError(f"eval has not finished in {directory}, or rows are lost: run it again")
    for file in add_plugin_files(ranking.run, directory, registry):
        say(f"loaded the suite's plugin {file}")
    return ranking


def method_of(
    place: RankedMethod, registry: Registry, say: Say
) -> tuple[type[Plugin], dict[str, Any]]:
    """With the values that validation chose."""
    if place.role == "external":  # the whole graph has the edges that were held out from it
        return External, stored_values(External, place.params) | {"trained_on": None}
    cls = registry.find("method", place.name)
    if place.revision != revision_of(cls):
        changed = f"{cls.name} has had a new revision since it was ranked"
        if not is_built_in(cls):
            raise InputError(f"{changed}: rank the methods again")
        say(f"warning: {changed}")
    if any(row["checkpoint_of"] for row in place.rows) and not is_built_in(cls):
        say(
            f"warning: {cls.name} was ranked by a checkpoint of a longer fit. `benchkit check "
            f"{cls.name}` tells whether a fit of the chosen length equals that"
        )
    return cls, stored_values(cls, place.params)


def subject_of(place: RankedMethod, registry: Registry, say: Say) -> Method | str:
    """The row's method, or the name of its task's reference."""
    return place.name if place.role == "reference" else build(*method_of(place, registry, say))


def task_of(ranking: Ranking, place: RankedMethod, registry: Registry) -> Task:
    cls = registry.find("task", ranking.task_plugin)
    return build(cls, stored_values(cls, place.task_params))


def graph_of(
    ranking: Ranking,
    graph: str | None,
    options: Mapping[str, Any],
    registry: Registry,
    say: Say,
    with_answers: bool,
) -> Source:
    """The ranked graph; or another, read by the same options unless `options` has others."""
    if ranking.dataset["name"] == InMemory.name:
        if not graph:
            raise InputError(f"{ranking.directory} is of data that a program held: name a GRAPH")
        return told(open_graph(graph, options, registry), say)
    cls = registry.find("dataset", ranking.dataset["name"])
    encoding = stored_encoding(ranking.directory, ranking.run["datasets"].values())
    stored = ranking.dataset["candidates"][0]
    values = stored_values(cls, stored)
    if not graph and not options:
        source = load_source(build(cls, values), encoding)
        if digest(source.data) not in ranking.run["datasets"].values():
            again = f", or name {values['path']} to use it as it is now" if "path" in values else ""
            raise InputError(
                f"the graph has changed since {ranking.directory} was made: "
                f"rank the methods again{again}"
            )
        return source
    if not issubclass(cls, GraphFile) or (graph and not is_graph_file(graph)):
        if not graph:
            raise InputError(f"{ranking.directory} is of no file, so options need a GRAPH")
        return told(open_graph(graph, options, registry), say)

    given = {"path": Path(graph) if graph else values["path"], **options}
    # A file that served twice, as for labels and for features, is replaced in both roles.
    renamed = {values[name]: new for name, new in given.items() if isinstance(new, Path)}
    values = {k: renamed.get(v, v) if isinstance(v, Path) else v for k, v in values.items()}
    chosen_anew = {"encode", "feature_columns", "ignore_columns"} & set(options)
    if not with_answers and not chosen_anew and (encoding or not values["features"]):
        values = {name: value for name, value in values.items() if name not in _ANSWERS}
    return told(load_source(build(cls, values | given), () if chosen_anew else encoding), say)
