"""tables.md."""

import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

from .._suite.model import Cell, Suite
from .tables import LEGEND, Table

# An underscore inside a word and a bracket that starts no link are plain text as they are.
_MARKUP = re.compile(r"[\\`*<>|#~$&]|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])|^[-+]")

Files = Mapping[Cell, Mapping[str, str]]
"""The paths of the tables that each cell's task kept, by name."""


def render(
    suite: Suite,
    tables: Mapping[str, Sequence[Table]],
    images: Mapping[str, Sequence[str]],
    files: Mapping[str, Files],
) -> str:
    blocks = [f"# {escape(suite.name)}", LEGEND]
    for experiment in suite.experiments:
        blocks.append(f"## {escape(experiment.name)}")
        blocks.append(f"{escape(experiment.description)} Seeds: {experiment.seeds}.".strip())
        blocks += [f"![plot]({quote(image)})" for image in images[experiment.name]]
        for each in tables[experiment.name]:
            blocks.append(f"### {escape(each.title)}")
            blocks.append(table(each.header, each.rows, "l".ljust(len(each.header), "r")))
            blocks.append("\n".join(f"- {escape(note)}" for note in each.notes))
        if kept := files[experiment.name]:
            blocks += ["### Files, at seed 0", "\n".join(map(_links, kept, kept.values()))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], alignment: str) -> str:
    """`alignment` has an l or an r for each column."""
    rule = "|" + "".join("---|" if side == "l" else "---:|" for side in alignment)
    return "\n".join([_row(header), rule, *map(_row, rows)])


def escape(text: str) -> str:
    entities = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
    return _MARKUP.sub(lambda m: entities.get(m[0], f"\\{m[0]}"), " ".join(text.split()))


def _links(cell: Cell, paths: Mapping[str, str]) -> str:
    place = escape(f"{cell.method.title} on {cell.dataset.title}, {cell.task.title}")
    return f"- {place}: " + ", ".join(f"[{escape(n)}]({quote(path)})" for n, path in paths.items())


def _row(cells: Iterable[str]) -> str:
    # A number's minus sign starts no list inside a table.
    return "| " + " | ".join(escape(cell).replace("\\-", "-", 1) for cell in cells) + " |"
