"""How a graph's files were read, kept beside results or in a model, to read later graphs alike."""

import json
from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from .._util.digest import digest
from .._util.errors import InputError
from .._util.files import write_text
from .._util.ownership import MarkedFile
from ..io._tables.encoding import Recipe
from ..io._tables.recoding import as_plain, as_recipes
from .source import Source

_FILE = MarkedFile.starting("encoding.json", '{"benchkit_encoding": ')


def plain_encoding(source: Source) -> list[Any]:
    return as_plain(source.details.get("encoding", []))


def store_encoding(source: Source, directory: Path) -> None:
    if recipes := plain_encoding(source):
        _FILE.claim(directory)
        content = {"benchkit_encoding": recipes, "data": digest(source.data)}
        write_text(directory / _FILE.name, json.dumps(content))


def stored_encoding(directory: Path, data: Collection[str]) -> Sequence[Recipe]:
    """None unless it is of that data: the suite may have been changed and run again."""
    try:
        content = json.loads((directory / _FILE.name).read_bytes())
        plain = content["benchkit_encoding"] if content["data"] in data else []
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError):
        plain = None
    return as_recipes(plain, directory / _FILE.name)


_SHAPING = ("weights", "neighbors", "kernel")  # options that change what an edge means


def reading_notes(source: Source) -> dict[str, Any]:
    return {
        "feature_names": source.details.get("feature_names") or [],
        "encoding": plain_encoding(source),
        "options": {o: getattr(source.dataset, o) for o in _SHAPING if hasattr(source.dataset, o)},
        "weighted": bool((source.data.graph.adjacency.data != 1).any()),
    }


def check_read_alike(
    then: Mapping[str, Any], num_features: int | None, source: Source
) -> list[str]:
    """Raise if the graph was read unlike the one of those notes. Return what cannot be checked."""
    now = reading_notes(source)
    for option, value in then.get("options", {}).items():
        if now["options"].get(option, value) != value:
            raise InputError(
                f"the model's graph was read with --{option} as {value}, "
                f"and this one with {now['options'][option]}"
            )
    has_edges = source.data.graph.adjacency.nnz
    if has_edges and then.get("weighted", now["weighted"]) != now["weighted"]:
        which = "this graph" if now["weighted"] else "the model's graph"
        raise InputError(f"only {which} has weights: both need them, or neither")
    if not num_features or source.data.graph.features is None:
        return []
    by_name = all(each["kind"] != "vector" and "width" not in each for each in now["encoding"])
    if by_name and now["encoding"] and now["encoding"] == then.get("encoding"):
        return []
    if not (then.get("feature_names") and now["feature_names"]):
        return ["the features have no names to check: they must be the fitted ones, in their order"]
    pairs = zip_longest(then["feature_names"], now["feature_names"], fillvalue="missing")
    for place, (old, new) in enumerate(pairs, 1):
        if old != new:
            raise InputError(
                f"feature {place} was {old} when the model was fitted, and here is {new}: "
                "give the same features in the same order"
            )
    return []
