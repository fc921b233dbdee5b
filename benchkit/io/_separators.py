"""What parts the fields of a text's lines. Every kind of table asks here."""

import csv
import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import Any, Literal

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
# NetworkX ends an edge with a dictionary, and its nodes may be tuples.
DICTIONARY = r"([\s,;|])\{('.*)?\}\s*$"
TUPLES = r"^\s*(\([^()]*\))([\s,;|]+)(\([^()]*\))"

_ABOUT_AS_REGULAR = 0.1  # a share of the rows, such as titles make up
_DECIMAL_COMMAS = r"\s*[^\s,]+(\s+([^\s,]+|[-+]?\d+,\d+([eE][-+]?\d+)?)){2,}\s*"

Rows = Literal["even", "ragged", "tabbed"]
"""Of one length; of any, as lists are; or of any, and parted by tabs if there are any."""


def find_separator(lines: list[str], rows: Rows = "even", ids: Container[str] = ()) -> str:
    """If the rows should start with some of the `ids`, a mark that shows those comes first."""
    if rows == "tabbed" and any("\t" in line.strip() for line in lines):
        return "\t"
    if rows == "ragged":
        return _earliest(lines)
    if lines[-1].rstrip().endswith("}") and (found := re.search(DICTIONARY, lines[-1])):
        return found[1]
    usual = _most_regular([re.sub(TUPLES, r"a\2b", line) for line in lines])
    for mark in (usual, *"\t;,| ") if ids else ():
        firsts = {row[0] for line in lines if (row := split(line, mark))[1:]}
        if sum(first in ids for first in firsts) > len(lines) / 2:
            return mark
    is_mostly_lone = sum(line.strip() in ids for line in lines) > len(lines) / 2
    return _earliest(lines) if is_mostly_lone else usual


def _most_regular(lines: list[str]) -> str:
    """The mark that gives most rows the same number of fields."""

    def regularity(mark: str) -> float:
        rows = [split(line, mark) for line in lines]
        width = usual_width(rows)
        return sum(len(row) == width for row in rows) / len(rows) if width > 1 else 0

    # Commas inside a field, or in a decimal, are as regular as those between fields.
    scores, last = {mark: regularity(mark) for mark in "\t;,|"}, lines[len(lines) // 2 :]
    best, spaces = max(scores.values()), regularity(" ")
    if regularity("::") > max(best, spaces):
        return "::"
    if not best:
        return " "
    mark = next(m for m, score in scores.items() if score >= best - _ABOUT_AS_REGULAR)
    if spaces > 1 - 2 * _ABOUT_AS_REGULAR:
        if mark == "," and all(re.fullmatch(_DECIMAL_COMMAS, line) for line in last):
            return " "
        if mark != "\t" and spaces > best and any(mark not in line for line in last):
            return " "
    uneven = any("\t" not in line or "\t\t" in line.strip() or line[0] == "\t" for line in last)
    return " " if mark == "\t" and uneven and spaces >= scores[mark] else mark


def _earliest(lines: list[str]) -> str:
    """For rows of any length, where no number of fields is usual: the mark that comes first."""
    unquoted = [re.sub(r'"[^"]*"', "", line).strip() for line in lines]
    marks = Counter(found[0] for line in unquoted if (found := re.search(r"\t|[;,|]", line)))
    spaced = sum(" " in line and not re.search(r"[\t;,|]", line) for line in unquoted)
    if "\t" in marks:
        return "\t"
    return marks.most_common(1)[0][0] if marks.total() > spaced else " "


def split(line: str, mark: str) -> list[str]:
    if '"' in line and len(line) < csv.field_size_limit():
        return [field.strip() for field in next(reader_of([line], mark))]
    return line.split() if mark == " " else [field.strip() for field in line.split(mark)]


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width == len(rows[-1])))


def reader_of(lines: Iterable[str], mark: str, strict: bool = False) -> Any:
    if mark == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    elif mark == "::":  # the csv module takes one character
        lines, mark = (line.replace("::", "\x1f") for line in lines), "\x1f"
    lines = (line + "\n" for line in lines)  # or the lines of a quoted field would run together
    return csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=strict)
