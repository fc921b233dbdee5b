"""Delimited text, as people and spreadsheets save it: its separator, its rows, and their table."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.errors import InputError
from ._plain_rows import PlainRows, merged
from ._separators import reader_of, split, usual_width
from ._tables.cells import is_number
from ._tables.table import MOST_CELLS, SAMPLE, TOP_ROWS, Skipped, Table

_CHARACTERS_AT_ONCE = 2**23


def _quotes_hide_nothing(quoted: pa.Array, mark: str) -> bool:
    """R and Arrow quote every name, though few hold a separator or a quotation mark."""
    if not len(quoted) or mark == "::":
        return not len(quoted)
    between = rf"\x{ord(mark):02x}"
    text = r'[^"\pZ\pC]+' if mark == " " else f'[^"{between}]*'
    field = f'("{text}"|{text})'
    return pc.all(pc.match_substring_regex(quoted, f"^{field}({between}{field})*$")).as_py()


def split_all(
    path: Path, lines: pa.Array, numbers: np.ndarray, mark: str
) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Lists of fields and their line numbers, some megabytes at a time."""
    step = max(1, _CHARACTERS_AT_ONCE * len(lines) // lines.nbytes)
    quoted = lines.filter(pc.match_substring(lines, '"'))
    if _quotes_hide_nothing(quoted, mark):
        for start in range(0, len(lines), step):
            some = lines[start : start + step]
            some = pc.replace_substring(some, '"', "") if len(quoted) else some
            if mark == " ":
                rows = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(some))
            else:
                rows = pc.split_pattern(some, mark)
            yield rows, numbers[start : start + step]
        return
    # Quoted fields may hold separators and line breaks, which takes the slower csv module.
    one_by_one = (x for at in range(0, len(lines), step) for x in lines[at : at + step].to_pylist())
    reader, batch, firsts, done = reader_of(one_by_one, mark, strict=True), [], [], 0
    try:
        for row in reader:
            batch.append(row)
            firsts.append(done)
            done = reader.line_num
            if len(batch) == step or done == len(lines):
                yield pa.array(batch, pa.list_(pa.large_string())), numbers[firsts]
                batch, firsts = [], []
    except csv.Error:
        raise InputError(f"{path}:{numbers[done]}: a quotation mark is unpaired") from None


_BLANK = r'^[\s,;|"\x{A0}\x{1A}]*$|^"?sep=.\W*$|^```\w*$'
_COMMENT = r'^\s*"?([#%]|//)'
_SPREADSHEET_ERROR = r'^\s*"?#(N/A|NAME\?|(DIV/0|REF|VALUE|NUM|NULL)!)'
_LIKE_AN_ID = r'^\s*"?[#%][^\s#%",;|]'  # such as a hashtag


@dataclass(frozen=True)
class Lines:
    path: Path
    texts: pa.Array
    numbers: np.ndarray
    mark: str
    """What parts their fields."""
    skipped: tuple[Skipped, ...]
    comments: list[str]
    """Those above the first row."""
    plain: Sequence[PlainRows] = ()
    """Further rows, which are parsed already. None of them is among the first hundreds."""

    def __len__(self) -> int:
        return len(self.texts) + sum(rows.count for rows in self.plain)

    def sample(self) -> list[list[str]]:
        return [split(line, self.mark) for line in self.texts[:SAMPLE].to_pylist()]


def content_lines(
    path: Path,
    text: str,
    find_mark: Callable[[list[str]], str],
    marked_ids: bool = False,
    in_file: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> Lines:
    """With `marked_ids`, ids are known to start with # or %, as comments do.

    `in_file` gives lines' numbers in the file, if this text is only part of it.
    """
    texts = pc.split_pattern(pa.array([text], pa.large_string()), "\n").values
    texts = texts[:-1] if text.endswith("\n") else texts
    del text
    blank, comment = (_matching(texts, pattern) for pattern in (_BLANK, _COMMENT))
    comment[comment] = ~_matching(texts.filter(comment), _SPREADSHEET_ERROR)
    plain, unsure = ~blank & ~comment, np.flatnonzero(comment)
    unsure = unsure[_matching(texts.take(unsure), _LIKE_AN_ID)]
    some = np.flatnonzero(plain)[:SAMPLE]
    if not len(some := some if len(some) > 1 else np.union1d(some, unsure[:SAMPLE])):
        raise InputError(f"{path}:1: the file has no rows")
    sample = texts.take(some).to_pylist()
    mark, fitting = find_mark(sample), unsure[:0]
    if len(unsure):
        width = usual_width([_fields(line, mark) for line in sample])
        rows = [_fields(line, mark) for line in texts.take(unsure[: 50 * SAMPLE]).to_pylist()]
        fits = np.array([len(row) == width and all(row[:2]) for row in rows])
        fitting, rows = unsure[: len(rows)][fits], [r for r, f in zip(rows, fits, strict=True) if f]
        if marked_ids or (rows and _are_rows(rows, texts.take(fitting), texts.filter(plain), mark)):
            plain[unsure], comment[unsure], fitting = True, False, unsure[:0]
    if not plain.any():
        raise InputError(f"{path}:1: the file has no rows")
    start = int(plain.argmax())
    comments = texts.take(np.flatnonzero(comment[:start])[-TOP_ROWS:]).to_pylist()
    if len(fitting):  # above the rows it is a header or a remark, unless it has one of their nodes
        known = {field for line in sample for field in split(line, mark)[:2]}
        fitting = fitting[(fitting > start) | [not known.isdisjoint(row[1:2]) for row in rows]]
    comment[fitting] = False
    doubt = "if such a line is a row, put its first field in double quotes"
    skipped = Skipped.of("blank", in_file(np.flatnonzero(blank) + 1))
    skipped += Skipped.of("comment", in_file(np.flatnonzero(comment) + 1))
    skipped += Skipped.of("comment, but shaped like the rows", in_file(fitting + 1), doubt)
    kept = texts.filter(plain)
    if mark == " " and pc.any(pc.match_substring(kept, "#")).as_py():
        kept = pc.replace_substring_regex(kept, r'\s#(\s[^"]*)?$', "")
    numbers = in_file(np.flatnonzero(plain).astype(np.int32) + 1)
    return Lines(path, kept, numbers, mark, skipped, comments)


def _matching(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(False)


def _fields(line: str, mark: str) -> list[str]:
    """A dictionary of attributes at the end, as NetworkX writes one, counts as one field."""
    return split(line.partition("{'")[0] + "{}" if "{'" in line else line, mark)


def _are_rows(rows: list[list[str]], lines: pa.Array, plain: pa.Array, mark: str) -> bool:
    """Whether lines that start like comments, but have the rows' fields, are rows."""
    if pc.match_substring_regex(lines, r'^\s*"').true_count:
        return True
    # If a row's second field starts with #, so may its first.
    between = r"\s" if mark == " " else re.escape(mark[0])
    symbols = "".join({row[0][0] for row in rows})
    tagged = rf'^\s*[^{between}]+[{between}]+\s*"?[{symbols}][^\s#%]'
    if _matching(plain, tagged).any() or _matching(lines, tagged).sum() > 1:
        return True
    # An edge that is commented out names a node, without the #, that other rows have too.
    bare = {row[0][1:] for row in rows}
    if mark == " " or len(bare) < 2 or not all(name[0].isalpha() for name in bare):
        return False
    others = {field for line in plain[: 50 * SAMPLE].to_pylist() for field in split(line, mark)[:2]}
    return bare.isdisjoint(others) and not others.isdisjoint(row[1] for row in rows if row[1:])


MOST_COLUMNS = 100_000


def as_table(lines: Lines, advice: str = "", width: int | None = None) -> Table:
    """The rows come without names: whether one is a header depends on their use.

    `advice` ends the message about a row with too many fields.
    """
    path, sample = lines.path, lines.sample()
    width = width or usual_width(sample)
    if width > MOST_COLUMNS or width * len(lines) > MOST_CELLS:
        raise InputError(
            f"{path}: a table may have {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells"
        )
    start, texts = _title_lines(sample, width), lines.texts
    if (header := _header_without_corner(sample, start, width)) is not None:
        start = header
        cornered = pa.array([f'""{lines.mark}{texts[start]}'], texts.type)
        texts = pa.concat_arrays([texts[:start], cornered, texts[start + 1 :]])

    pieces: list[list[pa.Array]] = [[] for _ in range(width)]
    numbers = []
    for rows, row_numbers in split_all(path, texts[start:], lines.numbers[start:], lines.mark):
        cells = _cells(lines, rows, row_numbers, width, advice)
        for column, piece in enumerate(pieces):
            piece.append(cells.take(np.arange(column, len(cells), width)))
        numbers.append(row_numbers)
    columns = [pa.concat_arrays(pieces.pop(0)) for _ in range(width)]
    row_lines = np.concatenate(numbers)
    if lines.plain:
        columns, row_lines = merged(columns, row_lines, lines.plain)
    table = Table(
        path,
        columns,
        lines=row_lines,
        separator=lines.mark,
        skipped=lines.skipped + Skipped.of("title", lines.numbers[:start]),
        above=tuple(zip(lines.numbers[:start].tolist(), sample[:start], strict=True)),
        commented=_commented_names(lines, width),
    )
    filled = [c for c in range(width) if not table.holds(c, [""]).all()]
    return table.select(filled) if filled else table


def as_lists(lines: Lines) -> Table:
    """Two columns: each row's first field, and the list of its other fields that are filled."""
    firsts, rests, numbers = [], [], []
    for rows, row_numbers in split_all(lines.path, lines.texts, lines.numbers, lines.mark):
        cells = pc.utf8_trim_whitespace(rows.flatten())
        filled = pc.not_equal(cells, "").to_numpy(False)
        cells, owners = cells.filter(filled), pc.list_parent_indices(rows).to_numpy()[filled]
        first = np.diff(owners, prepend=-1) > 0
        starts = np.append(np.flatnonzero(first), len(cells)) - np.arange(first.sum() + 1)
        firsts.append(cells.filter(first))
        rests.append(pa.LargeListArray.from_arrays(starts, cells.filter(~first)))
        numbers.append(row_numbers[owners[first]])
    columns = [pa.concat_arrays(firsts), pa.concat_arrays(rests)]
    table = Table(lines.path, columns, lines=np.concatenate(numbers), separator=lines.mark)
    return replace(table, skipped=lines.skipped)


def _title_lines(rows: Sequence[Sequence[str]], width: int) -> int:
    """How many rows at the top are words that do not fit the table."""
    for index, row in enumerate(rows[:TOP_ROWS]):
        filled = [field for field in row if field]
        fits = len(row) == width and len(filled) >= min(width, 2)
        if fits or all(map(is_number, filled)):
            return index
    return 0


def _header_without_corner(rows: Sequence[Sequence[str]], start: int, width: int) -> int | None:
    """R writes no name above the names of its rows: those count from 1, or repeat the header."""
    for index in (start - 1, start):
        if index >= 0 and len(rows[index]) == width - 1 > 1 and rows[index + 1 :]:
            below = [row[0] for row in rows[index + 1 :][: width - 1]]
            if (index < start and below[0] == "1") or below == rows[index][: len(below)]:
                return index
    return None


def _commented_names(lines: Lines, width: int) -> list[str] | None:
    for comment in reversed(lines.comments):
        names = split(comment.lstrip().lstrip("#%/").lstrip(" "), lines.mark)
        if len(names) == width and all(names) and not any(map(is_number, names)):
            return names
    return None


def _cells(lines: Lines, rows: pa.Array, numbers: np.ndarray, width: int, advice: str) -> pa.Array:
    """`width` trimmed cells for each row: short rows are padded, and empty extras dropped."""
    cells, lengths = pc.utf8_trim_whitespace(rows.flatten()), rows.value_lengths().to_numpy()
    if (lengths == width).all():
        return cells
    starts = np.cumsum(lengths) - lengths
    row_of = np.repeat(np.arange(len(rows)), lengths)
    extra = np.arange(len(cells)) - starts[row_of] >= width
    for row in row_of[extra & pc.not_equal(cells, "").to_numpy(False)][:1]:
        raise InputError(
            f"{lines.path}:{numbers[row]}: {lengths[row]} fields, "
            f"where most rows have {width}{advice}"
        )
    places = starts[:, None] + np.arange(width)
    absent = np.arange(width) >= lengths[:, None]
    return cells.take(pa.array(places.ravel(), mask=absent.ravel())).fill_null("")
