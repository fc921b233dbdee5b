"""Writes the files that are derived from the stored rows."""

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path

from .._claims.answers import ANSWER_COLUMNS
from .._leaderboard.tables import FILES as BOARD_FILES
from .._results.columns import NAMES
from .._results.layout import Layout
from .._results.store import RESULTS_FILE, Store, check_folder, stored_files
from .._results.summary import SUMMARY_COLUMNS, summarise
from .._util.csvfile import write_csv
from .._util.errors import InputError
from .._util.files import check_outputs, write_text
from .._util.ownership import MarkedFile, claim_free
from . import html, latex, markdown
from .charts import charts_of, leaderboard_charts
from .chosen_cells import Only
from .content import Report, report_of
from .fragment import Fragment
from .gallery import INDEX, INDEX_COLUMNS, OF_THE_SUITE, Gallery
from .significance import Significance
from .tables import LEGEND

_ALWAYS = [
    *(
        MarkedFile(name, re.escape(LEGEND.partition(" ±")[0]))
        for name in ("tables.md", "tables.tex", "report.html")
    ),
    MarkedFile.table("summary.csv", SUMMARY_COLUMNS[:8]),
    MarkedFile.table(INDEX, INDEX_COLUMNS[:2]),
    MarkedFile.table(RESULTS_FILE, NAMES),
]
_OF_SOME_SUITES = {"claims.csv": ANSWER_COLUMNS, "nudges.csv": ANSWER_COLUMNS, **BOARD_FILES}


def check_names(store: Store, layout: Layout) -> None:
    """Refuse a folder in which someone else's file has a name that the report needs."""
    names = list(BOARD_FILES) if layout.leaderboard else []
    if any(section.claims for section in layout.sections):
        names.append("claims.csv")
    if any(section.nudge for section in layout.sections):
        names.append("nudges.csv")
    ran_here = (store.directory / "run.json").exists()
    for file in (*_ALWAYS, *map(_marked, names)):
        if file.name == RESULTS_FILE and store.is_of_older_format:
            continue  # it has been read as ours
        file.claim(store.directory) if ran_here else claim_free(store.directory / file.name)


def _marked(name: str) -> MarkedFile:
    return MarkedFile.table(name, _OF_SOME_SUITES[name][:8])


def write_report(store: Store) -> Report:
    directory, report = store.directory, report_of(store)
    check_names(store, store.layout)
    summaries = (summary.as_row() for summary in report.summaries.values())
    write_csv(directory / "summary.csv", SUMMARY_COLUMNS, summaries)
    tables = report.leaderboard.rows if report.leaderboard else {}
    if answers := [asdict(answer) for part in report.parts for answer in part.answers]:
        tables["claims.csv"] = answers
    if nudged := [asdict(answer) for part in report.parts for answer in part.nudged]:
        tables["nudges.csv"] = nudged
    for name, columns in _OF_SOME_SUITES.items():
        if name in tables:
            write_csv(directory / name, columns, tables[name])
        else:
            _marked(name).remove(directory)
    write_text(directory / "tables.tex", latex.render(report))
    gallery = Gallery(directory)
    images = {
        part.section.name: list(map(gallery.add, charts_of(part, report.summaries, store)))
        for part in report.parts
    }
    images[OF_THE_SUITE] = list(map(gallery.add, leaderboard_charts(report)))
    gallery.close()
    write_text(directory / "tables.md", markdown.render(report, images))
    write_text(directory / "report.html", html.render(report, images, store))
    return report


def report_folder(directory: Path) -> None:
    """`benchkit report`. It changes no stored row, and needs neither the suite nor its plugins."""
    check_folder(directory)
    with Store.locked(directory) as store:
        write_report(store)
        store.write_results_csv()


def latex_table(
    directory: Path,
    only: Only,
    metric: str | None,
    labels: Mapping[str, str],
    with_published: bool,
    out: Path | None,
    say: Callable[[str], None],
) -> str:
    """`benchkit report --latex`. It is also saved, if there is an `out`."""
    check_outputs([out] if out else [], stored_files(directory))
    store = Store.existing(directory)
    summaries = summarise(store.rows(), store.layout)
    fragment = Fragment(
        summaries, only, metric, labels, with_published, lambda text: say(f"warning: {text}")
    )
    text = fragment.render(store.layout)
    if out:
        write_text(out, text)
    return text


def ranks_diagram(
    directory: Path, only: Only, metric: str | None, out: Path | None, say: Callable[[str], None]
) -> str:
    """`benchkit report --ranks`. Returns the tests' table, and draws the diagram to `out`."""
    from .drawing import KINDS_OF_FILE, draw  # matplotlib is slow to import

    if out and out.suffix.lower() not in KINDS_OF_FILE:
        raise InputError(f"{out}: a diagram's name ends in one of {', '.join(KINDS_OF_FILE)}")
    check_outputs([out] if out else [], stored_files(directory))
    store = Store.existing(directory)
    summaries = summarise(store.rows(), store.layout)
    found = Significance.of(
        store.layout, summaries, only, metric, lambda text: say(f"warning: {text}")
    )
    if out:
        draw("ranks", found.diagram, [out])
    return str(found)
