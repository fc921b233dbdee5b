"""JSON files, and the node-link graphs that NetworkX, D3, Cytoscape and sigma.js keep in them."""

import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

from .._util.errors import InputError
from ._bytes import MOST_BYTES, parsing, read_text
from ._tables.document import Document
from ._tables.notes import Notes

_ENDS = [("source", "target"), ("from", "to"), ("start", "end")]
_LISTS = ["links", "edges", "rels", "relationships"]
_FILLED = re.compile(r"\S")


def read_json(path: Path, most: int = MOST_BYTES) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            keys = sorted(key for key, _ in pairs)
            twice = next(a for a, b in pairwise(keys) if a == b)
            raise InputError(f"{path}: the key {twice!r} is given twice")
        return found

    with parsing(path, "JSON"):
        text, start, values = read_text(path, most), 0, list[Any]()
        decoder = json.JSONDecoder(object_pairs_hook=unique)
        try:
            while (found := _FILLED.search(text, start)) or not values:
                value, start = decoder.raw_decode(text, found.start() if found else 0)
                values.append(value)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    if len(values) > 1 and not are_records(values):
        raise InputError(f"{path}: in JSON Lines, each line must be an object")
    return values if len(values) > 1 else values[0]


def by_type(records: list[dict[str, Any]]) -> dict[str, Any] | None:
    """Neo4j lists its nodes and its relationships together."""
    kinds = [record.get("type") for record in records]
    if any(kind not in ("node", "relationship") for kind in kinds) or "node" not in kinds:
        return None
    return {
        key: [{k: v for k, v in r.items() if k != "type"} for r in records if r["type"] == kind]
        for key, kind in (("nodes", "node"), ("links", "relationship"))
    }


def are_records(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, dict) for value in values)


def node_link(path: Path, content: Any, notes: Notes) -> Document:
    """Not through NetworkX, which would invent a node for each end that it does not know."""
    content = content if isinstance(content, dict) else {}
    parts = content["elements"] if isinstance(content.get("elements"), dict) else content
    listed: Any = parts.get("nodes")
    links: Any = next((parts[key] for key in _LISTS if key in parts), None)
    rows = parts.get("adjacency")
    if links is None and are_records(listed) and _are_rows(rows, len(listed)):
        links = _from_adjacency(listed, rows, content.get("directed") is True)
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
    if (
        not ends <= set(nodes)
        and ends <= set(map(str, places))
        and ("0" in ends or ends.isdisjoint(nodes))
    ):
        notes.say(path, "an edge's ends are places in the list of nodes")
        edges = [(places[int(a)], places[int(b)], values) for a, b, values in edges]
    elif unknown := ends - set(nodes):
        raise InputError(f"{path}: an edge has the end {min(unknown)!r}, which is no node's id")
    directed = content.get("directed")
    named_by = None if any({"id", "key"} & set(_flat(v)) for v in listed[:1]) else "name"
    return Document(nodes, edges, directed if isinstance(directed, bool) else None, named_by)


def _are_rows(rows: Any, count: int) -> bool:
    return isinstance(rows, list) and len(rows) == count and all(map(are_records, rows))


def _from_adjacency(nodes: list[Any], rows: list[Any], directed: bool) -> list[dict[str, Any]]:
    """NetworkX's form, which lists an undirected edge at both of its ends."""
    places = {_name(node.get("id")): place for place, node in enumerate(nodes)}
    return [
        {**values, "source": node.get("id"), "target": values.get("id")}
        for place, (node, row) in enumerate(zip(nodes, rows, strict=True))
        for values in row
        if directed or places.get(_name(values.get("id")), place) >= place
    ]


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    inner = [
        record[key]
        for key in ("data", "attributes", "properties")
        if isinstance(record.get(key), dict)
    ]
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
