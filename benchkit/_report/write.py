"""Writes the files that are derived from the stored rows."""

from pathlib import Path

from .._files import file_stem, write_text
from .._results.csvfile import write_csv
from .._results.summary import SUMMARY_COLUMNS, Summaries
from .._suite.model import Suite
from . import latex, markdown
from .tables import tables_of


def write_report(directory: Path, suite: Suite, summaries: Summaries) -> None:
    write_csv(directory / "summary.csv", SUMMARY_COLUMNS, (s.as_row() for s in summaries.values()))
    tables = {e.name: tables_of(e, summaries) for e in suite.experiments}
    write_text(directory / "tables.tex", latex.render(suite, tables))
    images = _write_plots(directory, suite, summaries)
    write_text(directory / "tables.md", markdown.render(suite, tables, images))


def _write_plots(directory: Path, suite: Suite, summaries: Summaries) -> dict[str, list[str]]:
    images: dict[str, list[str]] = {experiment.name: [] for experiment in suite.experiments}
    taken: set[str] = set()
    for experiment in suite.experiments:
        for plot in experiment.plots:
            from .plots import draw  # matplotlib is slow to import

            stem = file_stem(experiment.name, plot.metric, "by", plot.x)
            name = f"{stem}-{len(taken)}" if stem in taken else stem
            taken.add(name)
            if draw(plot, experiment, summaries, directory / f"{name}.png"):
                images[experiment.name].append(f"{name}.png")
    return images
