"""Whether a table whose ends no one has named looks like an edge list, or like something else."""

import re
from collections import Counter
from collections.abc import Sequence

from . import names
from .advice import option
from .cells import is_number
from .table import TOP_ROWS, Table

_ROWS = 50_000  # enough for a node to come up in two columns
_FEWEST_ROWS = 5  # in fewer, small whole weights pass for neighbours
_SCALE = 10  # a column with no more different numbers may be a rating
_FAR_FEWER = 4  # times, for numbered relations or layers to stand out from numbered nodes
_DATE = re.compile(r"\d{4}-\d\d|\d+[./]\d+[./]\d+|\d+:\d\d")


def adjlist_advice() -> str:
    return f"if each row is a node and its neighbours, give {option('format', 'adjlist')}"


class _Column:
    def __init__(self, table: Table, index: int) -> None:
        self.title, self.name = table.title(index), table.name(index)
        self.cells = table.text(index, _ROWS).to_pylist()
        self.values = set(self.cells) - {""}
        self.numeric, self.number = table.is_numeric(index), index + 1
        self.named_as_nodes = names.is_of_edges(self.name) or names.kind(self.name) in names.KINDS

    def __len__(self) -> int:
        return len(self.values)

    def share_in(self, other: "_Column") -> float:
        return len(self.values & other.values) / max(len(self), 1)


def holds_triples(table: Table, columns: Sequence[int]) -> bool:
    """True for a source, a relation and a target; False for edges. Anything else stops."""
    first, second, *rest = (_Column(table, column) for column in columns[:4])
    if _lists_in_a_cell(first, second) or _neighbours(first, second, rest):
        table.fail(
            0,
            f"the fields after the first look like a list of nodes: {adjlist_advice()}; "
            f"if the first two fields are an edge, {option('format', 'edges')}"
            + (f"; if the first numbers the rows, {_later(second, rest[0])}" if rest else ""),
        )
    if not rest:
        return False
    third = rest[0]
    if names.key(second.name) in names.RELATION and names.key(third.name) not in names.WEIGHT:
        return True
    if not _could_be_nodes(third):
        return False
    if table.separator == " " and rest[1:] and _names_cut_in_two(first, second, *rest):
        table.fail(
            0,
            "the nodes' names seem to have spaces, which also part the fields: save the file with "
            "commas or tabs. If the first two fields are the nodes, give "
            f"{option('format', 'edges')}",
        )
    if not first.named_as_nodes and _ends_come_later(first, second, third):
        table.fail(
            0,
            f"{second.title} shares its nodes with {third.title}, not with the first. If those are "
            f"the ends, give {_later(second, third)}; if not, {option('format', 'edges')}",
        )
    if not _relation_between(first, second, third):
        return False
    padded = all(len(value) > 1 and value[0] == "0" for value in third.values)
    alone = not rest[1:] or rest[1].values == {"."}  # as N-Triples end
    if third.share_in(first) and (padded or not third.numeric) and alone and _few(second, third):
        return True
    table.fail(
        0,
        f"{second.title} ({', '.join(sorted(second.values)[:3])[:60]}) looks like a relation "
        f"between {first.title} and {third.title}. If it is, give {option('format', 'triples')}; "
        f"if it holds the targets, {option('format', 'edges')}",
    )


def _later(second: _Column, third: _Column) -> str:
    return f"{option('source_column', second.number)} {option('target_column', third.number)}"


def _few(relations: _Column, nodes: _Column, times: int = 2) -> bool:
    return times * len(relations) <= len(nodes)


def _could_be_nodes(column: _Column) -> bool:
    if names.has(column.name, names.TIME | set(names.WEIGHT)) or _DATE.match(column.cells[0]):
        return False
    return not column.numeric or all(v.isdecimal() or not is_number(v) for v in column.values)


def _relation_between(first: _Column, second: _Column, third: _Column) -> bool:
    """The first column's nodes come again in the third, rather than in the second."""
    again = third.share_in(first)
    named = second.named_as_nodes or (bool(second.name) and second.numeric)
    if third.numeric:  # which is as likely a weight, so it takes more to doubt
        if named or not first.numeric:
            return False
        if second.numeric:
            return again > 0.5 and _few(second, third, _FAR_FEWER) and len(third) > _SCALE
        return again > 0 and _few(second, third)
    if again:
        return again > second.share_in(first)
    words_apart = not named and not second.numeric and not second.share_in(first)
    return words_apart and _few(second, third)


def _ends_come_later(first: _Column, second: _Column, third: _Column) -> bool:
    """As where a time, a row number or a layer comes first."""
    counting = first.cells[1:] in ([str(i + s) for i in range(1, len(first))] for s in (0, 1))
    by_chance = 0.5 if counting or _few(first, second, _FAR_FEWER) else 0
    if second.share_in(first) > by_chance or third.share_in(second) <= 0.5:
        return False
    return not third.numeric or (len(third) > _SCALE and not _few(third, second))


def _names_cut_in_two(first: _Column, second: _Column, third: _Column, fourth: _Column) -> bool:
    alternate = third.share_in(first) and fourth.share_in(second) and not second.share_in(first)
    return bool(alternate) and not first.numeric


def _lists_in_a_cell(first: _Column, second: _Column) -> bool:
    """Some targets are no nodes themselves, but several of them joined."""
    if len(first) < len(first.cells):
        return False
    lists = [re.findall(r"[^\s,;|\[\]']+", value) for value in second.values - first.values]
    of_nodes = any(len(parts) > 1 and first.values.issuperset(parts) for parts in lists)
    return of_nodes or are_lists_of_items(second.values)


def are_lists_of_items(cells: set[str]) -> bool:
    """Unlike the words of names, many of their words also stand alone, or in another place."""
    lists = [parts for cell in cells if len(parts := cell.split()) > 1]
    places = {(word, place) for parts in lists for place, word in enumerate(parts)}
    uses = Counter(word for word, _ in places)
    loose = [word for word, count in uses.items() if count > 1 or word in cells]
    return len(lists) >= _FEWEST_ROWS and 2 * len(loose) > len(uses)


def _neighbours(first: _Column, second: _Column, rest: Sequence[_Column]) -> bool:
    """Each node starts one row, and the third fields are as much nodes as the second."""
    if not rest or len(first) < len(first.cells):
        return False
    if second.name.rstrip("0123456789") != rest[0].name.rstrip("0123456789"):
        return False
    if first.cells[0].endswith(":") and all(value.endswith(":") for value in first.values):
        return True
    third, rows = rest[0], zip(first.cells, second.cells, rest[0].cells, strict=True)
    uneven = any("" in column.cells for column in rest)
    if not _could_be_nodes(third) or any(c and c in (a, b) for a, b, c in rows):
        return False
    if third.numeric and not uneven and (len(first) < _FEWEST_ROWS or _few(third, second)):
        return False
    known = (first.values | second.values) & third.values
    return second.share_in(first) > 0 and (
        2 * len(known) > len(third) or (len(first) > TOP_ROWS and uneven and bool(known))
    )
