"""The suite that `eval` makes to fit one graph."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

import scipy.sparse as sp
import yaml

from .._adjacency import edge_count
from .._contract import parameter_types
from .._plugins.registry import Registry
from .._suite.usual_tasks import LINK_TASKS, NODE_TASKS, is_dated
from .._util.errors import InputError, Say
from .._util.files import all_or_nothing
from .._util.ownership import add_receipt, has_receipt
from ..dataset import Data
from ..graph import Graph
from .ranking import HEADING, SUITE, lineup
from .source import Source

JOINED = " + table"
"""Ends the label of a row whose probe also gets the nodes' features."""

_MOST_MADE_DENSE = 2 * 10**7  # values of sparse features


def suite_text(
    source: Source,
    tasks: Sequence[dict[str, Any]],
    methods: Sequence[str],
    embeddings: Sequence[Path],
    trained_on: Path | None,
    seeds: int | None,
    registry: Registry,
    out: Path,
    say: Say,
) -> str:
    """Its paths start from `out`."""

    def portable(value: Any) -> Any:
        if isinstance(value, tuple):
            return list(value)
        return os.path.relpath(value.resolve(), out.resolve()) if isinstance(value, Path) else value

    dataset = {"name": source.dataset.name, "label": source.label}
    for field in fields(source.dataset):
        value = getattr(source.dataset, field.name)
        if field.default_factory is MISSING and value != field.default:
            dataset[field.name] = portable(value)
    for file in filter(None, [*embeddings, trained_on]):
        if not file.is_file():
            raise InputError(f"there is no file {file}")
    if trained_on and (not embeddings or (seeds or 1) > 1):
        raise InputError("--trained-on goes with --embedding, and with one seed")

    origin = {"trained_on": portable(trained_on)} if trained_on else {}
    plain = len({file.name for file in embeddings}) == len(embeddings)
    files = [
        {"label": file.name if plain else str(file), "path": portable(file), **origin}
        for file in embeddings
    ]
    suite = {"plugins": list(map(portable, registry.files))} if registry.files else {}
    suite |= suite_of(dataset, source.data, tasks, methods, files, seeds or 1, registry, say)
    options: Any = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None}
    return HEADING + yaml.dump(suite, Dumper=_WithoutAliases, **options)


def suite_of(
    dataset: Mapping[str, Any],
    data: Data,
    tasks: Sequence[dict[str, Any]],
    methods: Sequence[str],
    files: Sequence[dict[str, Any]],
    seeds: int,
    registry: Registry,
    say: Say,
) -> dict[str, Any]:
    """`dataset` is the suite's item for the data, and `files` are its embeddings."""
    usual, graph, label = lineup(), data.graph, dataset["label"]
    is_of_nodes = tasks[0]["name"] in NODE_TASKS
    named = [registry.find("method", name).name for name in methods]
    costly = _too_costly(graph) - set(named)
    names = named or list(usual["methods"])
    if not named and costly.intersection(names):
        names += usual["methods_that_scale"]
    controls, rivals = usual["controls"], usual["node_rivals"] if is_of_nodes else {}
    if is_of_nodes and (data.has_times or graph.directed or graph.signed):
        rivals = rivals | usual["rivals_by_kind_of_edge"]
    if graph.sides is not None and not rivals:
        controls = usual["two_mode_rivals"] | controls
    # Without features they would get an SVD in their place, and so be embeddings.
    absent = set(usual["of_the_table"]) if graph.features is None else set()
    absent |= set(usual["dense"]) if _is_wide(graph) else set()
    unfit = _of_one_graph(graph, registry) - set(named) if is_of_nodes and is_dated(data) else set()
    reasons = {
        "too costly for a graph of this size": costly,
        "unable to take a later graph, as labels with times need": unfit,
    }
    for reason, own in reasons.items():
        if left_out := [name for name in (*names, *controls, *rivals) if name in own - absent]:
            say(f"note: left out as {reason}: {', '.join(left_out)}. --method NAME tries one")
        absent |= own
    controls, rivals = (
        {name: values for name, values in rows.items() if name not in absent}
        for rows in (controls, rivals)
    )
    settings = usual["methods"] | usual["methods_that_scale"]
    skipped = {*rivals, *absent} - (set(named) - set(rivals))
    tried = {name: settings.get(name, {}) for name in names if name not in skipped}

    def experiment(
        name: str, rows: Mapping[str, Any], judges: Sequence[Any], outside: Sequence[Any] = ()
    ) -> dict[str, Any]:
        sized = any(_has_dim(registry, own.get("name", each)) for each, own in rows.items())
        return {
            "name": name,
            "datasets": [dataset],
            **(
                {"defaults": {"dim": min(usual["dim"], max(2, graph.num_nodes // 4))}}
                if sized
                else {}
            ),
            "methods": [{"name": each} | values for each, values in rows.items()],
            **({"embeddings": list(outside)} if outside else {}),
            "tasks": list(judges),
            "split_seed": 0,  # so that no seed validates on another's test nodes
        }

    # The first task ranks the rows, and the first on links does so for `predict --top`.
    ranking = [tasks[0], *[task for task in tasks if task["name"] in LINK_TASKS][:1]]
    judges = [_resampled(task, registry) if task in ranking else task for task in tasks]
    if not tried | controls:  # an experiment needs a method
        controls, rivals, judges = rivals, {}, judges[:1]
    experiments = [experiment(label, tried | controls, judges, files)]
    if rivals:
        experiments.append(experiment(f"{label}: rivals", rivals, judges[:1]))
    if is_of_nodes and graph.features is not None:
        joined = {
            name: values | {"label": name + JOINED}
            for name, values in (
                tried | {n: rivals[n] for n in rivals if n in usual["also_with_the_table"]}
            ).items()
            if name not in controls and not registry.find("method", name).needs_labels  # type: ignore[attr-defined]
        }
        outside = [file | {"label": file["label"] + JOINED} for file in files]
        with_table = judges[0] | {"with_features": True}
        if _is_wide(graph):  # each probe then takes seconds, and unit rows suit words
            joined |= usual["for_a_wide_table"]
            del with_table["select"]
            with_table["scale"] = "rows"
        if joined:
            experiments.append(
                experiment(f"{label}: with the table", joined, [with_table], outside)
            )
    return {"seeds": seeds, "experiments": experiments}


def write_suite(text: str, out: Path) -> Path:
    SUITE.claim(out)
    path = out / SUITE.name
    if path.exists() and not has_receipt(path) and path.read_bytes() != text.encode():
        again = shlex.join(["benchkit", "run", str(path), "--out", str(out)])
        raise InputError(
            f"{path} may have edits of yours, which eval would replace. Run it as it is with "
            f"`{again}`; or move it, or choose another folder with --out"
        )
    with all_or_nothing(path) as batch:
        batch.new(path).write_bytes(text.encode())
        add_receipt(path, batch)
    return path


def _too_costly(graph: Graph) -> set[str]:
    nodes, edges = graph.num_nodes, edge_count(graph.adjacency, graph.directed)
    limits = lineup()["limits"].items()
    return {name for name, most in limits if nodes > most[0] or edges > most[1]}


def _is_wide(graph: Graph) -> bool:
    x = graph.features
    return x is not None and sp.issparse(x) and x.shape[0] * x.shape[1] > _MOST_MADE_DENSE


def _of_one_graph(graph: Graph, registry: Registry) -> set[str]:
    names = set(lineup()["of_one_graph"])
    if graph.features is None:
        methods: Any = registry.classes["method"]
        names |= {name for name, cls in methods.items() if cls.needs_features}
    return names


def _has_dim(registry: Registry, method: str) -> bool:
    return any(field.name == "dim" for field in fields(registry.find("method", method)))


def _resampled(task: dict[str, Any], registry: Registry) -> dict[str, Any]:
    """It keeps what the recommendation needs."""
    cls: Any = registry.find("task", task["name"])
    resamples = "bootstrap" in parameter_types(cls)
    return task | {"bootstrap": task.get("select_on", cls.primary)} if resamples else task


class _WithoutAliases(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True
