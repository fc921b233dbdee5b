"""The road of every file: bytes, then a table or a document, then its reader, then the data."""

from collections.abc import Sequence
from functools import partial

from .._util.errors import InputError
from .._util.progress import working
from ._arrays import ARRAY_FORMATS, has_banner
from ._bytes import MOST_DOCUMENT_BYTES, format_of
from ._json import are_records, by_type, node_link, read_json
from ._matrices import read_matrices
from ._neighbors import link_nearest, read_rows
from ._node_files import opener
from ._ogb_folder import check_alone, read_folder
from ._pajek import read_pajek
from ._table_files import PARQUET, read_parquet
from ._tables.assemble import Reading, assemble
from ._tables.document import Document, read_document
from ._tables.edges import read_graph_table
from ._tables.encoding import Recipe
from ._tables.isolated import with_isolated
from ._tables.joining import NodeTable
from ._tables.node_data import NodeData
from ._tables.notes import Notes
from ._tables.options import ReadingOptions
from ._tables.raw import RawGraph
from ._tables.table import Table
from ._text_graphs import read_text_graph

_DOCUMENTS = {
    ".gml": "GML",
    ".graphml": "GraphML",
    ".gexf": "GEXF",
    ".json": "node-link JSON",
    ".jsonl": "node-link JSON",
    ".ndjson": "node-link JSON",
    ".cyjs": "node-link JSON",
    ".net": "Pajek",
    ".paj": "Pajek",
    ".pajek": "Pajek",
}


def read(file: ReadingOptions, encoding: Sequence[Recipe] = ()) -> Reading:
    """With an earlier reading's `encoding`, a table's features mean what they did then."""
    with working(f"reading {file.path.name}"):
        return _read(file, encoding)


def _read(file: ReadingOptions, encoding: Sequence[Recipe]) -> Reading:
    notes = Notes()
    if file.neighbors:
        raw, rows = read_rows(file, notes)
    else:
        raw, rows = _read_graph(file, notes), None
    if raw.attributes and raw.file_order is not None:
        rows = NodeTable(raw.attributes, raw.file_order)
    if file.keep_isolated and not file.neighbors:
        raw = with_isolated(raw, file, notes, partial(opener, file=file))
    nodes = NodeData(file, raw, rows, notes, opener(raw, notes, file), encoding)
    if file.neighbors:
        link_nearest(raw, nodes.features, file)
    return assemble(raw, nodes, file, notes)


def _read_graph(file: ReadingOptions, notes: Notes) -> RawGraph:
    if file.path.is_dir():
        return read_folder(file, notes)
    check_alone(file)
    kind = format_of(file.path)
    if kind in ARRAY_FORMATS and (kind != ".mtx" or has_banner(file.path)):
        return read_matrices(file, notes)
    if kind in PARQUET:
        return read_graph_table(read_parquet(file.path), file, notes)
    # A .net file is as often a plain list, which --format then says.
    if kind not in _DOCUMENTS or (file.format and kind == ".net"):
        return read_text_graph(file, notes)
    notes.format = _DOCUMENTS[kind]
    content = _parse(file, notes)
    if isinstance(content, Table):
        return read_graph_table(content, file, notes)
    if file.format:
        raise InputError(f"{file.path}: --format is for tables, and this is {notes.format}")
    return read_document(content, file, notes)


def _parse(file: ReadingOptions, notes: Notes) -> Document | Table:
    path = file.path
    if notes.format == "Pajek":
        return read_pajek(path, file.directed, notes)
    if notes.format == "node-link JSON":
        content = read_json(path, MOST_DOCUMENT_BYTES)
        is_list = content and are_records(content) and any(content)
        if is_list and not by_type(content):
            return Table.from_records(path, content)
        content = by_type(content) if is_list else content
        return node_link(path, content, notes)
    from ._networkx_formats import read_gexf, read_gml, read_graphml  # NetworkX is slow to import

    return {"GML": read_gml, "GraphML": read_graphml, "GEXF": read_gexf}[str(notes.format)](path)
