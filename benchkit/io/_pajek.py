"""Pajek's .net and .paj files. NetworkX reads only one section of edges, and trips over quotes."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from .._util.errors import InputError
from ._bytes import MOST_DOCUMENT_BYTES, read_text
from ._tables.cells import is_number, is_zero
from ._tables.document import Document
from ._tables.notes import Notes
from ._tables.table import Skipped

_FIELD = re.compile(r""""([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+)""")
_LINKS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_OF_NODES = ("*partition", "*vector")
_MOST_UNLISTED = 10**6  # vertices beyond the file's size

_Edge = tuple[int, int, dict[str, str]]


@dataclass
class _Section:
    path: Path
    line: int
    kind: str
    heading: list[str]
    rows: list[tuple[int, list[str]]] = field(default_factory=list)

    def fail(self, line: int, message: str) -> NoReturn:
        raise InputError(f"{self.path}:{line}: {message}")


def read_pajek(path: Path, directed: bool, notes: Notes) -> Document:
    """Where `directed`, the edges of a file that also has arcs go both ways."""
    text = read_text(path, MOST_DOCUMENT_BYTES)
    sections = _sections(path, text, notes)
    networks = [section for section in sections if section.kind == "*vertices"]
    if not networks or not re.fullmatch(r"[0-9]{1,18}", "".join(networks[0].heading[:1])):
        raise InputError(f"{path}:1: a Pajek file needs a line such as *Vertices 34")
    vertices = networks[0]
    for other in networks[1:]:
        other.fail(other.line, "a second network starts here; save each in a file of its own")
    count, *first_side = (int(word) for word in vertices.heading[:2] if word.isdecimal())
    if count > len(text) + _MOST_UNLISTED:
        raise InputError(f"{path}: {count:,} vertices are far more than the file mentions")
    number = {str(n): n for n in range(1, count + 1)}
    names = {n: name for name, n in number.items()}
    for line, (given, *rest) in vertices.rows:
        name = rest[0] if rest else given
        names[_vertex(vertices, line, given, number)] = (
            html.unescape(name) if "&#" in name else name
        )
    distinct = len(set(names.values())) == count
    if not distinct:
        notes.warn(path, "some vertices share a name, so all go by their numbers")
    nodes: dict[Any, dict[str, Any]] = {n: {"name": names[n]} if distinct else {} for n in names}
    number = {name: n for n, name in names.items()} | number
    for node, values in nodes.items() if first_side else ():
        values["bipartite"] = int(node > first_side[0])

    edges: list[_Edge] = []
    arcs = any(s.kind.startswith(("*arcs", "*matrix")) for s in sections)
    for section in sections:
        if section.kind in _LINKS:
            found = list(_links(section, number, count, first_side))
            mutual = arcs and directed and section.kind.startswith("*edges")
            edges += found + ([(b, a, values) for a, b, values in found] if mutual else [])
        elif section.kind in _OF_NODES:
            if len(section.rows) != count:
                section.fail(section.line, f"{len(section.rows)} values for {count} vertices")
            for values, (_, fields) in zip(nodes.values(), section.rows, strict=True):
                values[" ".join(section.heading) or section.kind[1:]] = fields[0]
        elif section.kind != "*vertices":
            notes.count(path, Skipped.of(section.kind, [line for line, _ in section.rows]))
    if (relations := sum(s.kind in _LINKS and bool(s.rows) for s in sections)) > 1:
        notes.say(path, f"its {relations} sections of edges make one graph")
    return Document(nodes, edges, arcs, named_by="name")


def _sections(path: Path, text: str, notes: Notes) -> list[_Section]:
    sections, comments = [_Section(path, 1, "title", [])], []
    for number, line in enumerate(text.split("\n"), 1):
        fields = ["".join(groups) for groups in _FIELD.findall(line)]
        if line.lstrip().startswith("%"):
            comments.append(number)
        elif line.lstrip().startswith("*"):
            kind, last = fields[0].lower(), sections[-1]
            # A partition, a vector and their like each start with a count of the vertices.
            if kind != "*vertices" or last.rows or last.kind in ("title", "*network", *_LINKS):
                sections.append(_Section(path, number, kind, fields[1:]))
        elif fields:
            sections[-1].rows.append((number, fields))
    notes.count(path, Skipped.of("comment", comments))
    for section in sections:
        if section.kind.startswith(("*arc", "*edge")) and section.kind not in _LINKS:
            section.fail(section.line, f"{section.kind} is none of {', '.join(_LINKS)}")
    return sections


def _vertex(section: _Section, line: int, name: str, number: dict[str, int]) -> int:
    if name not in number:
        section.fail(line, f"{name!r} is not among the vertices, which count from 1")
    return number[name]


def _links(
    section: _Section, number: dict[str, int], count: int, first_side: list[int]
) -> Iterator[_Edge]:
    if section.kind == "*matrix":
        yield from _matrix(section, count, first_side)
        return
    for line, (source, *rest) in section.rows:
        start = _vertex(section, line, source, number)
        if section.kind.endswith("list"):
            yield from ((start, _vertex(section, line, end, number), {}) for end in rest)
        elif not rest:
            section.fail(line, "an edge needs two vertices")
        else:
            # Words after the ends, such as c Blue, are about the drawing.
            weighted = rest[1:] and (is_number(rest[1]) or rest[1].lower() in ("nan", "inf"))
            yield (
                start,
                _vertex(section, line, rest[0], number),
                {"weight": rest[1]} if weighted else {},
            )


def _matrix(section: _Section, count: int, first_side: list[int]) -> Iterator[_Edge]:
    """A two-mode network's matrix has one side down and the other across."""
    cells = [(line, cell) for line, fields in section.rows for cell in fields]
    skip = first_side[0] if first_side else 0
    shape = (skip or count, count - skip)
    if len(cells) != shape[0] * shape[1]:
        section.fail(section.line, f"{len(cells)} values for a matrix of {shape[0]} × {shape[1]}")
    for (row, column), (line, cell) in zip(np.ndindex(shape), cells, strict=True):
        if not is_number(cell):
            section.fail(line, f"{cell!r} is not a number")
        if not is_zero(cell):
            yield row + 1, column + skip + 1, {"weight": cell}
