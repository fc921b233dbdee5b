"""Writes the files that are derived from the stored rows."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from .._csvfile import write_csv
from .._files import is_foreign, refuse_unless_ours, write_text
from .._results.claims import ANSWER_COLUMNS
from .._results.columns import RESULT_COLUMNS
from .._results.layout import Layout
from .._results.store import RESULTS_FILE, Store, check_folder
from .._results.summary import SUMMARY_COLUMNS
from . import html, latex, leaderboard, markdown
from .charts import charts_of, leaderboard_charts
from .content import Report, report_of
from .gallery import INDEX, INDEX_COLUMNS, OF_THE_SUITE, Gallery
from .tables import LEGEND

_ANSWERS = {"claims.csv": "answers", "nudges.csv": "nudged"}
_OF_A_LEADERBOARD = {
    "ranking.csv": (leaderboard.RANKING_COLUMNS, leaderboard.ranking_rows),
    "scale.csv": (leaderboard.SCALE_COLUMNS, leaderboard.scale_rows),
}


def check_names(store: Store, layout: Layout) -> None:
    """Refuse a folder in which someone else's file has a name that the report needs."""
    signs: dict[str, Callable[[bytes], bool]] = dict.fromkeys(
        ("tables.md", "tables.tex", "report.html"), _has_legend
    )
    signs["summary.csv"] = _begins_with(SUMMARY_COLUMNS[:8])
    signs[INDEX] = _begins_with(INDEX_COLUMNS[:2])
    if any(section.claims for section in layout.sections):
        signs["claims.csv"] = _has_answers
    if any(section.nudge for section in layout.sections):
        signs["nudges.csv"] = _has_answers
    for name, (columns, _) in _OF_A_LEADERBOARD.items() if layout.leaderboard else ():
        signs[name] = _begins_with(columns)
    if not store.is_of_older_format:
        signs[RESULTS_FILE] = _begins_with(RESULT_COLUMNS[:8])
    ran_here = (store.directory / "run.json").exists()
    for name, is_ours in signs.items():
        refuse_unless_ours(store.directory / name, is_ours if ran_here else lambda _: False)


def _has_legend(content: bytes) -> bool:
    return LEGEND.partition(" ±")[0].encode() in content


def _has_answers(content: bytes) -> bool:
    return _begins_with(ANSWER_COLUMNS[:8])(content)


def _begins_with(columns: Sequence[str]) -> Callable[[bytes], bool]:
    return lambda content: content.startswith(",".join(columns).encode())


def write_report(store: Store) -> Report:
    directory, report = store.directory, report_of(store)
    check_names(store, store.layout)
    summaries = (summary.as_row() for summary in report.summaries.values())
    write_csv(directory / "summary.csv", SUMMARY_COLUMNS, summaries)
    for name, kind in _ANSWERS.items():
        if answers := [asdict(answer) for part in report.parts for answer in getattr(part, kind)]:
            write_csv(directory / name, ANSWER_COLUMNS, answers)
        elif not is_foreign(directory / name, _has_answers):
            (directory / name).unlink(missing_ok=True)
    for name, (columns, rows_of) in _OF_A_LEADERBOARD.items():
        if report.board:
            write_csv(directory / name, columns, rows_of(report.board))
        elif not is_foreign(directory / name, _begins_with(columns)):
            (directory / name).unlink(missing_ok=True)
    write_text(directory / "tables.tex", latex.render(report))
    gallery = Gallery(directory)
    images = {
        part.section.name: list(map(gallery.add, charts_of(part, report.summaries, store)))
        for part in report.parts
    }
    images[OF_THE_SUITE] = list(map(gallery.add, leaderboard_charts(report.board)))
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
