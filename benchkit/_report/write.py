"""Writes the files that are derived from the stored rows."""

from collections.abc import Callable, Iterator
from pathlib import Path

from .._files import file_stem, write_text
from .._results.attachments import artefacts_of, points_in
from .._results.csvfile import Row, write_csv
from .._results.summary import SUMMARY_COLUMNS, Summaries
from .._suite.model import Experiment, Suite
from . import latex, markdown
from .tables import tables_of

_MOST_PICTURES = 24  # for each task and table; the files have the rest


def write_report(directory: Path, suite: Suite, summaries: Summaries) -> None:
    write_csv(directory / "summary.csv", SUMMARY_COLUMNS, (s.as_row() for s in summaries.values()))
    tables = {e.name: tables_of(e, summaries) for e in suite.experiments}
    write_text(directory / "tables.tex", latex.render(suite, tables))
    taken: set[str] = set()

    def image_path(*words: str) -> Path:
        stem = file_stem(*words)
        taken.add(name := f"{stem}-{len(taken)}" if stem in taken else stem)
        return directory / f"{name}.png"

    images, files = {}, {}
    for experiment in suite.experiments:
        kept = {
            cell: found
            for cell in experiment.cells
            if (summary := summaries.get((cell.id, cell.task.plugin.primary)))
            and (found := artefacts_of(summary.rows[0], directory))
        }
        files[experiment.name] = kept
        images[experiment.name] = [
            *_write_plots(experiment, summaries, image_path),
            *_write_pictures(kept, directory, image_path),
        ]
    write_text(directory / "tables.md", markdown.render(suite, tables, images, files))


def _write_plots(
    experiment: Experiment, summaries: Summaries, image_path: Callable[..., Path]
) -> Iterator[str]:
    for plot in experiment.plots:
        from .plots import draw  # matplotlib is slow to import

        path = image_path(experiment.name, plot.metric, "by", plot.x)
        if draw(plot, experiment, summaries, path):
            yield path.name


def _write_pictures(
    kept: markdown.Files, directory: Path, image_path: Callable[..., Path]
) -> Iterator[str]:
    sheets: dict[tuple[str, str, str], dict[str, list[Row]]] = {}
    for cell, paths in kept.items():
        for name, file in paths.items():
            panels = sheets.setdefault((cell.experiment, cell.task.title, name), {})
            if len(panels) < _MOST_PICTURES and (points := points_in(directory / file)):
                panels[f"{cell.method.title}\non {cell.dataset.title}"] = points
    for words, panels in sheets.items():
        if panels:
            from .pictures import draw

            draw("{}: {}, {} at seed 0".format(*words), panels, path := image_path(*words))
            yield path.name
