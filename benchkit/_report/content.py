"""All that a folder's report says, before any format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .._claims.answers import Answer, answers_to
from .._leaderboard.tables import BoardReport, board_report
from .._results.attachments import artefacts_of
from .._results.layout import Section
from .._results.overview import Completeness, completeness_of
from .._results.store import Store
from .._results.summary import Summaries, summarise
from .._suite.model import TIE_MARGIN
from .._util.names import grouped
from . import opening
from .tables import ScoreTable, tables_of


@dataclass(frozen=True)
class ExperimentReport:
    """One experiment."""

    section: Section
    tables: Sequence[ScoreTable]
    answers: Sequence[Answer]
    nudged: Sequence[Answer]
    files: Mapping[tuple[str, str, str], Mapping[str, str]]
    """By method, dataset and task: the paths of the tables that the task kept, by name."""

    @property
    def introduction(self) -> str:
        section = self.section
        places = (place for scoring in section.scorings for place in scoring.places)
        fewer = {p.dataset.title: p.seeds for p in places if p.seeds not in (None, section.seeds)}
        seeds = "; ".join([str(section.seeds), *(f"{n} on {name}" for name, n in fewer.items())])
        ties = f" Ties: within {section.tie_margin:g}." if section.tie_margin != TIE_MARGIN else ""
        return f"{section.description} Seeds: {seeds}.{ties}".strip()

    @property
    def nudge_rows(self) -> list[list[str]]:
        return [[a.claim, a.dataset, a.nudges, a.verdict, a.evidence] for a in self.nudged]

    @property
    def by_claim(self) -> dict[str, list[Answer]]:
        return grouped(self.answers, lambda answer: answer.claim)


@dataclass(frozen=True)
class Report:
    name: str
    parts: Sequence[ExperimentReport]
    summaries: Summaries
    completeness: Completeness
    opening: Sequence[Sequence[str]]
    """The rows under `opening.HEADER`."""
    leaderboard: BoardReport | None


def report_of(store: Store) -> Report:
    summaries, parts = summarise(store.rows(), store.layout), []
    for section in store.layout.experiments:
        files = {
            (place.method.title, place.dataset.title, scoring.task.title): found
            for scoring in section.scorings
            for place in scoring.places
            if (record := store.records.get((place.id, 0)))
            and (found := artefacts_of(record.results[0], store.directory))
        }
        answers = answers_to(section, store.layout, summaries)
        parts.append(ExperimentReport(section, tables_of(section, summaries), *answers, files))
    completeness = completeness_of(store.layout, store)
    board = board_report(store.layout, summaries)
    best = list(opening.rows_of(store.layout, summaries))
    return Report(store.layout.name, parts, summaries, completeness, best, board)
