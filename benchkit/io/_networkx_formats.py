"""GML, GraphML and GEXF through NetworkX, after mending what it would refuse or misread."""

import io
import re
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import networkx as nx

from .._util.errors import InputError
from ._bytes import MOST_DOCUMENT_BYTES, parsing, read_bytes, read_text
from ._tables.document import Document

_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
# NetworkX takes 1e-05 for 1, followed by an attribute e. Strings are matched to be passed by.
_GML_NUMBER = re.compile(r'"[^"]*"|(?<![\w.])(\d+)(?=[eE][-+]?\d)|\b(Inf|NaN)\b')
_GEXF_TYPES = ("integer", "long", "float", "double", "boolean", "string")
_GEXF_LIKE = dict.fromkeys(["byte", "short", "biginteger", "int"], "long") | {
    "bigdecimal": "double"
}
_CHANGING = "several, one for each period"


def read_gml(path: Path) -> Document:
    def mended(found: re.Match[str]) -> str:
        return f"{found[1]}.0" if found[1] else found[2].upper() if found[2] else found[0]

    text = _GML_NUMBER.sub(mended, read_text(path, MOST_DOCUMENT_BYTES))
    # NetworkX refuses repeated edges unless the file says that it has some.
    text = re.sub(r"(?m)^[ \t]*multigraph[ \t]+[01]\b", "", text)
    text = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    with parsing(path, "GML"):
        return _document(nx.parse_gml(text, label=None), named_by="label")


def read_graphml(path: Path) -> Document:
    with parsing(path, "GraphML"):
        root = _xml(path)
        if len(graphs := root.findall("{*}graph")) != 1:
            raise InputError(f"{path}: GraphML must hold one graph, not {len(graphs)}")
        for element in root.iter():
            element.tag = element.tag if "}" in element.tag else f"{{{_GRAPHML}}}{element.tag}"
        _declare_keys(root)
        _flatten(graphs[0])
        # NetworkX would keep just one of the parallel edges that share an id.
        for edge in root.iterfind(".//{*}edge"):
            edge.attrib.pop("id", None)
        content = io.BytesIO(ElementTree.tostring(root))
        del root, graphs
        return _document(nx.read_graphml(content, force_multigraph=True))


def _declare_keys(root: ElementTree.Element) -> None:
    """The standard lets a key go without a name, and Neo4j declares none."""
    keys = {key.get("id") for key in root.findall("{*}key")}
    for name in {data.attrib["key"] for data in root.iterfind(".//{*}data")} - keys:
        root.insert(0, ElementTree.Element(f"{{{_GRAPHML}}}key", {"id": name, "for": "all"}))
    for key in root.findall("{*}key"):
        key.attrib.setdefault("attr.name", key.attrib["id"])
        key.attrib.setdefault("attr.type", "string")
        if key.get("for", "all") == "all":  # whose default NetworkX would drop
            root.remove(key)
            for kind in ("node", "edge"):
                root.insert(0, own := deepcopy(key))
                own.attrib |= {"for": kind, "id": f"{key.attrib['id']} of {kind}"}
                for data in root.iterfind(f".//{{*}}{kind}/{{*}}data"):
                    if data.get("key") == key.attrib["id"]:
                        data.attrib["key"] = own.attrib["id"]
            root.insert(0, key)
            key.attrib["for"] = "graph"


def _flatten(graph: ElementTree.Element) -> None:
    """Nested graphs' nodes and edges join the outer one, each edge with its own direction."""
    edges = []
    for own in list(graph.iter(f"{{{_GRAPHML}}}graph")):
        usual = "true" if own.get("edgedefault") == "directed" else "false"
        for edge in own.findall("{*}edge"):
            edges.append((edge, edge.attrib.pop("directed", usual).lower() in ("true", "1")))
            own.remove(edge)
    for holder in [*graph.iter(f"{{{_GRAPHML}}}node"), *(edge for edge, _ in edges)]:
        holder.attrib.pop("yfiles.foldertype", None)
        for inner in holder.findall("{*}graph"):
            holder.remove(inner)
            graph.extend(inner.findall("{*}node"))
    is_directed = any(d for _, d in edges) if edges else graph.get("edgedefault") == "directed"
    graph.attrib["edgedefault"] = "directed" if is_directed else "undirected"
    graph.extend(_in_one_kind(edges, is_directed))


def _in_one_kind(
    edges: list[tuple[ElementTree.Element, bool]], is_directed: bool
) -> Iterator[ElementTree.Element]:
    """Among directed edges, an undirected one goes both ways."""
    for edge, has_direction in edges:
        yield edge
        if is_directed and not has_direction:
            back = deepcopy(edge)
            back.attrib |= {"source": edge.attrib["target"], "target": edge.attrib["source"]}
            back.attrib.pop("id", None)
            yield back


def read_gexf(path: Path) -> Document:
    with parsing(path, "GEXF"):
        root = _xml(path)
        for element in root.iter():  # versions differ in little but their namespace
            namespace, _, tag = element.tag.rpartition("}")
            if "viz" not in namespace:
                element.tag = f"{{http://www.gexf.net/1.2draft}}{tag}"
        _mend_gexf(root)
        graph = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
    for *_, values in graph.edges(data=True):
        values.pop("id", None)
        if values.get("label") == _CHANGING:  # NetworkX keeps the last, which would pass for all
            values["weight"] = values.pop("label")
    return _document(graph)


def _mend_gexf(root: ElementTree.Element) -> None:
    """Version 1.3's types, a direction for each edge, and weights that change over time."""
    for attribute in root.iterfind(".//{*}attribute"):
        kind = attribute.get("type", "").lower()
        attribute.attrib["type"] = kind if kind in _GEXF_TYPES else _GEXF_LIKE.get(kind, "string")
    for graph in root.iterfind("{*}graph"):
        usual = graph.get("defaultedgetype", "undirected")
        lists = graph.findall("{*}edges")
        edges = [(e, e.attrib.pop("type", usual) == "directed") for own in lists for e in own]
        is_directed = any(d for _, d in edges) if edges else usual == "directed"
        graph.attrib["defaultedgetype"] = "directed" if is_directed else "undirected"
        for own in lists:
            own.clear()
        for own in lists[:1]:
            own.extend(_in_one_kind(edges, is_directed))
        for edge, _ in edges:
            values = [x for x in edge.iterfind(".//{*}attvalue") if x.get("for") == "weight"]
            if len({value.get("value") for value in values}) > 1:
                edge.attrib["label"] = _CHANGING


def _xml(path: Path) -> ElementTree.Element:
    return ElementTree.fromstring(read_bytes(path, MOST_DOCUMENT_BYTES).lstrip())


def _document(graph: Any, named_by: str | None = None) -> Document:
    of_nodes, of_edges = (graph.graph.get(f"{kind}_default", {}) for kind in ("node", "edge"))
    return Document(
        {node: of_nodes | values for node, values in graph.nodes(data=True)},
        [(a, b, of_edges | values) for a, b, values in graph.edges(data=True)],
        graph.is_directed(),
        named_by,
    )
