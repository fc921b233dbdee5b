"""The figures' files. Drawing is slow, so a figure is drawn again only when it has changed."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from .._util.csvfile import read_csv, write_csv
from .._util.digest import digest
from .._util.errors import InputError
from .._util.files import file_stem
from .chart import Chart

_FOLDER = "plots"
INDEX, INDEX_COLUMNS = f"{_FOLDER}/index.csv", ["figure", "key", "png"]
OF_THE_SUITE = ""
"""In place of an experiment's name, for the figures that belong to none."""


@dataclass(frozen=True)
class Image:
    kind: str
    caption: str
    svg: Path
    png: str
    """Its name in the folder, if tables.md shows it."""


class Gallery:
    """It touches only the files that its index, or the last tables.md, says are its own."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._style = digest([Path(__file__).with_name(f"{m}.py") for m in ("drawing", "labels")])
        self._now: set[str] = set()
        try:
            rows = read_csv(directory / INDEX, INDEX_COLUMNS, optional=["png"])
        except InputError:
            rows = []
        self._index = {row["figure"]: row for row in rows if re.fullmatch(r"[\w-]+", row["figure"])}
        tables = directory / "tables.md"
        text = tables.read_text("latin-1") if tables.exists() else ""
        self._shown = set(re.findall(r"^!\[plot\]\(([\w-]+)\.png\)$", text, re.MULTILINE))

    def add(self, chart: Chart) -> Image:
        stem, count = file_stem(*chart.words), 3 if chart.in_markdown else 2
        while stem in self._now or any(map(os.path.lexists, self._others(stem, count))):
            stem += f"-{len(self._now)}"
        self._now.add(stem)
        paths, key = self._paths(stem)[:count], digest([self._style, chart.kind, repr(chart.data)])
        drawn = self._index.get(stem, {}).get("key") == key and all(map(Path.is_file, paths))
        row = self._index[stem] = {
            "figure": stem,
            "key": "",
            "png": "yes" if chart.in_markdown else "",
        }
        if not drawn:
            self._save_index()  # without the key, so that an interruption leaves it right
            _draw(chart, paths)
        row["key"] = key
        return Image(
            chart.kind, chart.caption, paths[0], f"{stem}.png" if chart.in_markdown else ""
        )

    def close(self) -> None:
        """Delete the figures that the report no longer has."""
        for stem in (self._index.keys() | self._shown) - self._now:
            for path in set(self._paths(stem)).difference(self._others(stem, 3)):
                path.unlink(missing_ok=True)
            self._index.pop(stem, None)
        self._save_index()

    def _others(self, stem: str, count: int) -> list[Path]:
        """Those of a figure's paths at which a file would be someone else's."""
        row = self._index.get(stem)
        ours = [row, row, stem in self._shown or (row and row["png"])]
        return [path for path, own in zip(self._paths(stem)[:count], ours, strict=False) if not own]

    def _save_index(self) -> None:
        rows = (self._index[stem] for stem in sorted(self._index))
        write_csv(self._directory / INDEX, INDEX_COLUMNS, rows)

    def _paths(self, stem: str) -> list[Path]:
        vectors = [self._directory / _FOLDER / f"{stem}.{kind}" for kind in ("svg", "pdf")]
        return [*vectors, self._directory / f"{stem}.png"]


def _draw(chart: Chart, paths: list[Path]) -> None:
    from .drawing import draw  # matplotlib is slow to import

    draw(chart.kind, chart.data, paths)
