"""Edge lists and triples: which columns mean what."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._util.errors import InputError
from . import cells, edge_columns, names, plausibility, two_mode
from .advice import option
from .edge_header import with_edge_header
from .encoding import values_of
from .matrix import is_matrix, read_matrix
from .notes import Notes
from .options import ReadingOptions
from .raw import RawGraph, from_columns
from .shapes import adjlist_advice, holds_triples
from .table import TOP_ROWS, Table

_LIKE_A_TIME = 10**8  # seconds since 1970 have been more since 1973
_FEW_ODD_IDS = 3


def read_graph_table(table: Table, file: ReadingOptions, notes: Notes) -> RawGraph:
    """As edges, triples or a matrix, by `file.format` or else by its looks."""
    if file.format == "matrix" or (
        not file.format and not any(file.edge_columns) and is_matrix(table, file)
    ):
        return read_matrix(table, file, notes)
    if table.width < 2:
        table.fail(
            0,
            "an edge needs two fields, but there is one: "
            f"put a comma, semicolon, tab, bar or space between them; or, {adjlist_advice()}",
        )
    table = with_edge_header(table, file, notes)
    given = [file.time_column, file.edge_split_column, file.weight_column]
    time, part, weight = (None if name is None else table.find(name) for name in given)
    source, target = _ends(table, file, [time, part, weight], notes)
    table = _without_empty_rows(table, source, target)
    advice = "" if table.names or file.format else f"; {adjlist_advice()}"
    table.check_filled(source)
    table.check_filled(target, advice)
    raw = from_columns(table, source, target)
    rest = [c for c in range(table.width) if c not in (source, target, time, part, weight)]
    raw.end_columns = source, target
    for end in (table.columns[end] for end in (source, target)):
        if pa.types.is_floating(end.type):
            plausibility.check_float_ids(end.to_numpy(False), table.path, file.accept)
    if notes.format != "triples":
        edge_columns.check_ends(table, raw, rest, file)
    if file.weights == "ignored":
        weight = None
    elif weight is None:
        weight = _weight_column(table, [column for column in rest if column > target])
    if weight is not None:
        raw.weights = read_weights(table, weight, advice)
        if not file.weight_column and not table.name(weight):
            options = option("weight_column", weight + 1), option("weights", "ignored")
            plausibility.check_weights(
                raw.weights, f"{table.path}: {table.title(weight)}", *options
            )
    edge_columns.check_left(table, source, [column for column in rest if column != weight], file)
    if time is not None:
        raw.times, raw.first_date = table.times(time)
    if part is not None:
        table.check_filled(part)
        raw.parts = table.parts(part)

    notes.count(table.path, table.skipped)
    uses = {"source": source, "target": target, "weight": weight, "time": time, "split": part}
    notes.edge_columns(table, uses)
    check_cuts(raw, table, file, notes)
    sign = (
        "fields parted by :: are usually users and items, and " if table.separator == "::" else ""
    )
    return two_mode.settle(raw, [table.name(source), table.name(target)], file, notes, sign)


def read_weights(table: Table, column: int, advice: str = "") -> np.ndarray:
    if table.text(column, 1)[0].as_py().lower() in ("true", "false", "yes", "no"):
        table.check_filled(column)
        return values_of(table, column, "flag")
    try:
        return table.numbers(column, advice)
    except InputError as error:
        raise InputError(
            f"{error}; {option('weights', 'ignored')} reads the edges without it"
        ) from None


def _without_empty_rows(table: Table, source: int, target: int) -> Table:
    """Neo4j exports its nodes as rows of the same table."""
    empty = table.holds(source, [""]) & table.holds(target, [""])
    if empty.all():
        return table
    doubt = f"they may be about nodes; give such a table as {option('labels')}"
    return table.without(empty, "neither source nor target", doubt)


def check_cuts(raw: RawGraph, table: Table, file: ReadingOptions, notes: Notes) -> None:
    """Signs among the ids that a row was cut wrongly, or is no edge."""
    ids = pa.array(raw.ids, pa.large_string())
    for line, fields in table.above if not file.format and not table.names else ():
        ends = [field for field in (fields[0], fields[-1]) if not cells.is_number(field)]
        if known := pc.is_in(pa.array(ends, ids.type), ids).true_count:
            raise InputError(
                f"{table.path}:{line}: {len(fields)} fields, where most rows have {table.width}, "
                f"and {'a node' if known == 1 else 'nodes'} among them: {adjlist_advice()}; "
                f"if this line is a title, {option('format', 'edges')}"
            )
    if pc.all(pc.ascii_is_decimal(ids)).as_py():  # which spares millions of them the patterns
        return
    cut = ids.filter(pc.match_substring_regex(ids, r"^\([^)]*$|^\[[^\]]*$|^\{'[^}]*$"))
    if len(cut) and 4 * len(cut) >= len(ids) and not file.format:
        table.fail(
            0,
            f"the id {cut[0].as_py()!r} seems cut short at a separator: put each id in double "
            f"quotes, or give {option('format', 'edges')} if it is whole",
        )
    keys = cells.loosely(ids).dictionary_encode().indices.to_numpy()
    if len(shared := np.flatnonzero(np.bincount(keys) > 1)):
        a, b, *_ = ids.filter(keys == shared[0]).to_pylist()
        notes.warnings.append(
            f"{len(shared)} ids have a lookalike, which counts as another node: {a!r} and {b!r}"
        )
    odd = ids.filter(pc.invert(cells.are_numbers(ids)))
    if 0 < len(odd) <= _FEW_ODD_IDS and len(ids) > TOP_ROWS:
        shown = ", ".join(map(repr, odd.to_pylist()))
        notes.warn(table.path, f"the ids are numbers but for {shown}, taken for nodes too")


def _ends(
    table: Table, file: ReadingOptions, taken: list[int | None], notes: Notes
) -> tuple[int, int]:
    ends = [None if c is None else table.find(c) for c in (file.source_column, file.target_column)]
    free = [
        c
        for c in range(table.width)
        if c not in taken + ends and (not table.names or table.name(c))
    ]
    notes.format = file.format or "edges"
    relations = table.called(["predicate"] if not file.format else names.RELATION)
    if ends == [None, None] and file.format != "edges" and len(relations) == 1:
        around = relations[0] - 1, relations[0] + 1
        if set(around) <= set(free):
            notes.format = "triples"
            return around
    for side, words in enumerate([names.SOURCE, names.TARGET]):
        exact = [c for c in table.called(words) if c in free]
        found = exact or [
            c for c in free if names.has(table.name(c), words) and not _is_time(table, c)
        ]
        if ends[side] is None and len(found) == 1:
            ends[side] = found[0]
            free.remove(found[0])
    if ends == [None, None] and len(free) > 1:
        if file.format == "triples" or (not file.format and holds_triples(table, free)):
            if len(free) < 3:
                table.fail(0, "a triple needs a source, a relation and a target")
            notes.format = "triples"
            return free[0], free[2]
    elif ends[1] is None and len(free) == 2 and names.key(table.name(free[0])) in names.RELATION:
        del free[0]
    free = [c for c in free if c not in table.called(names.WEIGHT)] if len(free) > 2 else free
    wanted = ends.count(None)
    sure = file.format == "edges" and wanted == 2
    if wanted and len(free) > wanted and not sure and not _is_pair(table, free[0], free[1], wanted):
        kinds = {column: names.kind(table.name(column)) for column in free}
        people, things = ([c for c in free if kinds[c] in k] for k in (names.PEOPLE, names.THINGS))
        free = people + things if (wanted, len(people), len(things)) == (2, 1, 1) else []
    if len(free) < wanted or set(free[:wanted]) & set(table.called(names.WEIGHT[:2])):
        raise InputError(
            f"{file.path}: which columns hold the two nodes? Give {option('source_column')} and "
            f"{option('target_column')}, from {table.titles(range(table.width))}"
            + (f", or {option('format', 'matrix')} if it is one" if table.width > TOP_ROWS else "")
        )
    source, target = (free.pop(0) if end is None else end for end in ends)
    if source == target:
        raise InputError(f"{file.path}: {table.title(source)} is both source and target")
    return source, target


def _is_time(table: Table, column: int) -> bool:
    return names.has(table.name(column), names.TIME)


def _is_pair(table: Table, first: int, second: int, wanted: int) -> bool:
    """Whether these look like the two ends, and the first not like a row number or a date."""
    if table.names is None:
        return True
    if _is_time(table, first) or _is_time(table, second):
        return False
    if table.names is table.commented:  # which changes no reading that a bare table has
        return True
    distinct = len(table) > TOP_ROWS and pc.count_distinct(table.text(first)).as_py() == len(table)
    return wanted == 2 and not distinct and names.key(table.name(first)) not in names.ROW_NUMBER


def named_weight(table: Table) -> int | None:
    found = table.called(names.WEIGHT[:2]) or table.called(names.WEIGHT)
    found = found or [
        column
        for column in range(table.width)
        if names.has(table.name(column), {"weight"})
        and not names.has(table.name(column), names.SOURCE | names.TARGET)
        and table.is_numeric(column)
    ]
    if len(found) > 1:
        raise InputError(
            f"{table.path}: the weight could be {table.titles(found)}: "
            f"give {option('weight_column')}, or {option('weights', 'ignored')}"
        )
    return found[0] if found else None


def _weight_column(table: Table, rest: list[int]) -> int | None:
    """The one named so; or, without a header, the first after the ends if it has numbers."""
    if table.names:
        found = named_weight(table)
        if found is not None or table.names is not table.commented:
            return found
    if not rest or names.has(table.name(rest[0]), {"id"} | names.TIME):
        return None
    first = table.text(rest[0], TOP_ROWS).to_pylist()
    if not any(cells.is_number(text) or text.lower() in ("nan", "inf", "-inf") for text in first):
        return None
    if table.numbers(rest[0], f"; {adjlist_advice()}").min() > _LIKE_A_TIME:
        column = rest[0] + 1
        table.fail(
            0,
            f"column {column} looks like a time, not a weight: "
            f"give {option('time_column', column)}, {option('weight_column', column)} or "
            f"{option('weights', 'ignored')}",
        )
    return rest[0]
