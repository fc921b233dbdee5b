"""JSON files, and the node-link graphs that NetworkX, D3, Cytoscape and sigma.js keep in them."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Any

from .._util.errors import InputError
from ._bytes import MOST_BYTES, parsing, read_text
from ._tables.document import Document

_ENDS = [("source", "target"), ("from", "to")]


def read_json(path: Path, most: int = MOST_BYTES) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            keys = sorted(key for key, _ in pairs)
            twice = next(a for a, b in pairwise(keys) if a == b)
            raise InputError(f"{path}: the key {twice!r} is given twice")
        return found

    with parsing(path, "JSON"):
        try:
            return json.loads(read_text(path, most), object_pairs_hook=unique)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None


def are_records(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, dict) for value in values)


def node_link(path: Path, content: Any) -> Document:
    """Not through NetworkX, which would invent a node for each end that it does not know."""
    content = content if isinstance(content, dict) else {}
    parts = content["elements"] if isinstance(content.get("elements"), dict) else content
    listed, links = parts.get("nodes"), parts.get("links", parts.get("edges"))
    if not are_records(listed) or not are_records(links):
        raise InputError(
            f"{path}:1: a graph in JSON needs a list of objects under 'nodes' and one under "
            "'links' or 'edges', or is one list of objects with 'source' and 'target'"
        )
    edges = [_edge(path, index, _flat(values)) for index, values in enumerate(links)]
    ends = {end for *pair, _ in edges for end in pair}
    by_name = ends <= {str(values.get("name")) for values in listed}
    nodes: dict[Any, dict[str, Any]] = {}
    for index, values in enumerate(map(_flat, listed)):
        fallback = values.get("name", index) if by_name else index
        name = _name(values.pop("id" if "id" in values else "key", fallback))
        if name in nodes:
            raise InputError(f"{path}: two nodes have the id {name!r}")
        nodes[name] = values
    # Older files give each end by its place in the list of nodes.
    places = dict(enumerate(nodes))
    if ends.isdisjoint(nodes) and ends <= set(map(str, places)):
        edges = [(places[int(a)], places[int(b)], values) for a, b, values in edges]
    elif unknown := ends - set(nodes):
        raise InputError(f"{path}: an edge has the end {min(unknown)!r}, which is no node's id")
    directed = content.get("directed")
    named_by = None if any({"id", "key"} & set(_flat(v)) for v in listed[:1]) else "name"
    return Document(nodes, edges, directed if isinstance(directed, bool) else None, named_by)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    inner = [record[key] for key in ("data", "attributes") if isinstance(record.get(key), dict)]
    return {key: value for part in (*inner, record) for key, value in part.items()}


def _name(value: Any) -> str:
    """JSON turns NetworkX's tuples into lists, and D3 puts whole nodes at the ends of links."""
    if isinstance(value, dict):
        return str(value.get("id", value.get("index")))
    return str(tuple(value) if isinstance(value, list) else value)


def _edge(path: Path, index: int, values: dict[str, Any]) -> tuple[str, str, dict[str, Any]]:
    for source, target in _ENDS:
        if source in values and target in values:
            return _name(values.pop(source)), _name(values.pop(target)), values
    raise InputError(f"{path}: edge {index + 1} lacks 'source' or 'target'")
