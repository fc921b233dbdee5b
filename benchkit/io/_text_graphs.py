"""Graphs in delimited text, and the dialects of the tools that write them."""

import re
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from .._util.errors import InputError
from ._bytes import format_of
from ._delimited import Lines, as_lists, as_table
from ._pieces import lines_in_pieces
from ._separators import DICTIONARY, SEPARATORS, TUPLES, Rows, find_separator, usual_width
from ._table_files import EDGE_SHEETS, WORKBOOKS, read_lines
from ._tables.adjacency_lists import read_lists
from ._tables.advice import option
from ._tables.edges import read_graph_table
from ._tables.notes import Notes
from ._tables.options import ReadingOptions
from ._tables.raw import RawGraph
from ._tables.shapes import adjlist_advice
from ._tables.table import SAMPLE, Skipped, Table

_BY_SUFFIX = {".sif": "triples", ".adjlist": "adjlist"}
_OTHER_FORMATS = {
    r"(?i)\*(vertices|network)\b": "Pajek: name it .net",
    r'graph\s*\[|Creator "': "GML: name it .gml",
    r"<\?xml|<graphml|<gexf": "XML: name it .graphml or .gexf",
    r'[\[{\s]*\{\s*"|[\[{]$': "JSON: name it .json, with one object or list in it",
    r"(strict )?(di)?graph\b.*\{$": "DOT, which is not read: save it as GraphML or CSV",
    r"(?i)dl[ ,]+n ?=|dl$|nodedef>|p (edge|sp|col) \d+ \d+$": (
        "DL, GDF or DIMACS, which are not read: save it as GraphML or CSV"
    ),
}
_MOST_ATTRIBUTES = 20


def read_text_graph(file: ReadingOptions, notes: Notes) -> RawGraph:
    sif = format_of(file.path) == ".sif"
    if not file.format and not any(file.edge_columns):
        file = replace(file, format=_BY_SUFFIX.get(format_of(file.path)))  # type: ignore[arg-type]
    rows: Rows = "tabbed" if sif else "ragged" if file.format == "adjlist" else "even"
    find_mark = partial(find_separator, rows=rows)
    if file.format in (None, "edges") and not sif and format_of(file.path) not in WORKBOOKS:
        mark = SEPARATORS.get(file.separator or "")
        lines = lines_in_pieces(file.path, (lambda _: mark) if mark else find_mark)
    else:
        lines = read_lines(file.path, file.separator, EDGE_SHEETS, find_mark)
    _refuse_other_formats(lines)
    if file.bipartite is None and any(re.match(r"%\s*bip\b", line) for line in lines.comments):
        file = replace(file, bipartite=True)  # as KONECT declares it
    widths = list(map(len, lines.sample()))
    ragged = len(set(widths[len(widths) // 10 :])) > 1  # below any titles
    lists = file.format == "triples" and (sif or ragged) and not any(file.edge_columns)
    if file.format == "adjlist" or lists:
        return read_lists(as_lists(_with_heads_apart(lines)), file, notes)
    table = _edge_table(_without_counts(lines), file)
    del lines
    return read_graph_table(table, file, notes)


def _with_heads_apart(lines: Lines) -> Lines:
    """In such rows as `a: b, c` and `1 2,3`, another mark ends the first field."""
    head = r'^\s*([^\s,;|"]+:|\d+) +([^\s,;|])'
    heads = pc.match_substring_regex(lines.texts[:SAMPLE], head).true_count
    if lines.mark == " " or 2 * heads < len(lines.texts[:SAMPLE]):
        return lines
    return replace(lines, texts=pc.replace_substring_regex(lines.texts, head, rf"\1{lines.mark}\2"))


def _without_counts(lines: Lines) -> Lines:
    """Drop lines at the top that do not fit the table, and end with the number of its rows."""
    rows = lines.sample()
    for count, row in enumerate(rows[:2], 1):
        if len(row) == usual_width(rows) or not all(map(str.isdecimal, row)):
            break
        if row[-1] == str(len(lines) - count) != "0":
            skipped = lines.skipped + Skipped.of("counts", lines.numbers[:count])
            return replace(
                lines, texts=lines.texts[count:], numbers=lines.numbers[count:], skipped=skipped
            )
    return lines


def _edge_table(lines: Lines, file: ReadingOptions) -> Table:
    if re.match(TUPLES, lines.texts[len(lines.texts) - 1].as_py()):
        lines = replace(lines, texts=pc.replace_substring_regex(lines.texts, TUPLES, r'"\1"\2"\3"'))
    ended = pc.match_substring_regex(lines.texts[:SAMPLE], DICTIONARY)
    if ended.true_count > ended.false_count:
        return _with_dictionaries(lines)
    if file.format == "matrix":  # of which a triangle may be left out
        return as_table(lines, width=max(map(len, lines.sample())))
    advice = (
        f"; {adjlist_advice()}, or {option('format', 'triples')} if a relation stands between them"
    )
    return as_table(lines, "" if file.format else advice)


def _refuse_other_formats(lines: Lines) -> None:
    for number, line in zip(lines.numbers, lines.texts[:10].to_pylist(), strict=False):
        for pattern, what in _OTHER_FORMATS.items():
            if re.match(pattern, line.strip()[:200]):
                raise InputError(f"{lines.path}:{number}: this looks like {what}")
    if _is_metis(lines):
        raise InputError(
            f"{lines.path}:{lines.numbers[0]}: this looks like METIS, which is not read: "
            "save it as a source and a target in each row"
        )


def _is_metis(lines: Lines) -> bool:
    """Its first line counts nodes and edges. Each other has a node's weights and neighbours."""
    first, *rows = lines.sample()
    if not 2 <= len(first) <= 4 or not all(x.isdecimal() and len(x) < 12 for x in first):
        return False
    nodes, edges, kind, per_node = [*map(int, first), *[0, 1][len(first) - 2 :]]
    is_named = format_of(lines.path) == ".graph"
    if lines.plain or not nodes / 2 < len(lines) - 1 <= nodes or set(str(kind)) - {"0", "1"}:
        return False
    if all(len(row) == 2 for row in rows) and not is_named:  # as the edges under their counts are
        return False
    fields = pc.sum(pc.count_substring_regex(lines.texts[1:], r"[^\s,;|]+")).as_py()
    of_nodes = nodes * (per_node * (kind // 10 % 10) + kind // 100)
    return bool(fields == 2 * edges * (1 + kind % 10) + of_nodes)


def _with_dictionaries(lines: Lines) -> Table:
    """NetworkX's edge lists: two nodes, then the attributes, which become columns."""
    ends = replace(lines, texts=pc.replace_substring_regex(lines.texts, DICTIONARY, ""))
    advice = "; a name seems to hold the separator: write the file with another, such as a tab"
    if (width := usual_width(ends.sample())) > 2:
        row = [len(fields) for fields in ends.sample()].index(width)
        raise InputError(f"{lines.path}:{lines.numbers[row]}: {width} fields for two nodes{advice}")
    table = as_table(ends, advice, width=2)
    for number, fields in table.above:
        if re.search(DICTIONARY, lines.texts[int(lines.numbers.searchsorted(number))].as_py()):
            raise InputError(f"{lines.path}:{number}: {len(fields)} fields for two nodes{advice}")
    texts = lines.texts.filter(pc.is_in(pa.array(lines.numbers), pa.array(table.lines)))
    weighted = pc.any(pc.match_substring(texts, "'weight': ")).as_py()
    found = re.findall(r"[{ ]'(\w+)': ", "\n".join(texts[:SAMPLE].to_pylist()))
    keys = list(dict.fromkeys([*(["weight"] if weighted else []), *found]))[:_MOST_ATTRIBUTES]
    columns = list(table.columns)
    for key in keys:
        value = rf"[{{ ]'{key}': (?:np\.\w+\()?'?(?P<value>[^,)}}']*)"
        absent = "1" if key == "weight" else ""
        columns.append(pc.struct_field(pc.extract_regex(texts, value), 0).fill_null(absent))
    return replace(table, columns=columns, names=["source", "target", *keys], commented=None)
