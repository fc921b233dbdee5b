"""The layout of the tables, as plain text that each format then escapes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from .._results.layout import CellLayout, Scoring, Section
from .._results.standings import MeanRanks, columns_of, leaders, mean_ranks_of
from .._results.summary import SHORTFALL, Summaries, Summary, mean_seconds
from .._suite.model import TIE_MARGIN
from .._util.errors import shortened

LEGEND = (
    "Test scores: mean ± standard deviation over seeds, then the mean's 95% interval. Bold: the "
    "best embedding, and those whose paired difference from it has its whole interval within "
    f"{TIE_MARGIN}, or the margin that the experiment states. [?]: too few seeds to tell whether "
    "it is tied with the best or behind. Controls learn nothing, and references use no "
    "embedding. Supervised methods learn from each split's training and validation labels. "
    "[n=k]: k seeds, not as many as the suite asks for. [stale]: made with code, data or settings "
    "that have changed since. [last]: validation chose the last checkpoint, so more epochs might "
    f"help. [short]: over {SHORTFALL} worse than the published figure. "
    "Fit, s: the seconds of the chosen fit, averaged over the datasets."
)
_MOST_LISTED = 30


@dataclass(frozen=True)
class Field:
    """One entry of a table."""

    text: str = ""
    value: float | None = None
    """To sort by."""
    interval: str = ""
    flags: str = ""
    bold: bool = False
    published: bool = False
    """It is the published figure for the field before it."""
    subject: str = ""
    """The title of the method that it names, which a page links to."""
    bar: Sequence[float] = ()
    """To draw, each from 0 to 1: the interval's low end, the value, and the high end."""


@dataclass(frozen=True)
class ScoreTable:
    """One metric of one task: a row per method, a column per dataset."""

    title: str
    primary: bool
    header: Sequence[str]
    rows: Sequence[Sequence[Field]]
    notes: Sequence[str]
    rankings: Sequence[MeanRanks]
    best_first: Sequence[str]
    """For each column, the order that puts the best on top: ascending or descending."""
    opening: Sequence[str] = ()
    """What it shows, in words, to stand above it."""


def tables_of(section: Section, summaries: Summaries) -> list[ScoreTable]:
    return [
        _table(section, scoring, metric, summaries)
        for scoring in section.scorings
        for metric in scoring.metrics
        if _tells_more(scoring, metric, summaries)
    ]


def _tells_more(scoring: Scoring, metric: str, summaries: Summaries) -> bool:
    """Not if it applies to none of the data, or repeats the primary metric, as micro-F1 may."""

    def values(name: str) -> list[float]:
        found = (summaries.get((place.id, name)) for place in scoring.places)
        return [round(x, 9) for summary in found if summary for x in summary.values]

    if not (own := values(metric)):
        return metric not in scoring.optional
    is_published = any(metric in place.published for place in scoring.places)
    return metric == scoring.primary or is_published or own != values(scoring.primary)


def row_title(place: CellLayout) -> str:
    return title_with_role(place.method.title, place.role)


def title_with_role(method: str, role: str) -> str:
    return method + ("" if role == "method" else f" ({role})")


def seconds_text(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:,.{(seconds < 10) + (seconds < 1)}f}"


def _table(section: Section, scoring: Scoring, metric: str, summaries: Summaries) -> ScoreTable:
    places, better = scoring.places, scoring.metrics[metric]
    found = {p.id: summary for p in places if (summary := summaries.get((p.id, metric)))}
    competing = columns_of(scoring, metric, summaries)
    top = {name: leaders(column, better, section.tie_margin) for name, column in competing.items()}
    ranked = mean_ranks_of(competing, better)
    compared = {place.dataset.title for place in places if metric in place.published}
    selects = any(place.candidates > 1 for place in places)
    is_primary = metric == scoring.primary
    timed = {p.dataset.title for p in places if p.id in found and found[p.id].values and is_primary}

    header = ["method"]
    for dataset in competing:
        header += [dataset, "published"] if dataset in compared else [dataset]
    by_method: dict[str, dict[str, CellLayout]] = {}
    for place in places:
        by_method.setdefault(place.method.title, {})[place.dataset.title] = place
    rows = []
    for method, own in by_method.items():
        row = [Field(row_title(next(iter(own.values()))))]
        for dataset in competing:
            cell = own.get(dataset)
            if cell and cell.id in found:
                ours = _ours(
                    found[cell.id], section.seeds_of(cell), method in top[dataset].unsure, better
                )
                row.append(replace(ours, bold=method in top[dataset].bold))
            else:
                row.append(
                    Field("" if cell and (cell.id, scoring.primary) in summaries else "not run")
                )
            if dataset in compared:
                figure = cell.published.get(metric) if cell else None
                shown = _number(figure.value, figure.deviation) if figure else Field()
                row.append(replace(shown, published=True))
        for ranking in ranked[:1]:
            rank = ranking.ranks.get(method)
            row.append(Field(f"{rank:.1f}", rank) if rank else Field())
        # Last, so that a narrow screen starts with the scores.
        fits = [found[p.id] for dataset, p in own.items() if dataset in timed and p.id in found]
        seconds = mean_seconds(fits) if len(fits) == len(timed) else None
        row += [Field(seconds_text(seconds), seconds)] * bool(timed)
        row += [Field(" or ".join(dict.fromkeys(p.budget for p in own.values())))] * selects
        rows.append(row)
    scores = ["ascending" if better == "min" else "descending"] * (len(header) - 1)
    header += (
        more := ["mean rank"] * bool(ranked) + ["fit, s"] * bool(timed) + ["budget"] * selects
    )
    best_first = ["ascending", *scores, *["ascending"] * len(more)]
    notes = _notes(places, metric, found, is_primary) + list(map(ranking_text, ranked[:1]))
    title = f"{scoring.task.title}: {metric}"
    return ScoreTable(title, is_primary, header, rows, notes, ranked, best_first)


def ranking_text(ranking: MeanRanks) -> str:
    return (
        f"Mean ranks are over {listed_briefly(ranking.datasets)}. Nemenyi's test tells apart "
        f"those that differ by more than {ranking.critical_difference:.1f}."
    )


def _notes(
    places: Sequence[CellLayout], metric: str, found: Mapping[str, Summary], with_warnings: bool
) -> list[str]:
    sources: dict[str, list[str]] = {}
    remarks: dict[str, list[str]] = {}
    for place in places:
        if figure := place.published.get(metric):
            sources.setdefault(figure.source, []).append(place.method.title)
        for remark in _remarks(found[place.id], with_warnings) if place.id in found else []:
            remarks.setdefault(remark, []).append(f"{place.method.title} on {place.dataset.title}")
    notes = [
        f"Published, for {listed_briefly(names)}: {source}" for source, names in sources.items()
    ]
    return notes + [f"{listed_briefly(where)}: {remark}" for remark, where in remarks.items()]


def _remarks(summary: Summary, with_warnings: bool) -> list[str]:
    """Why there is no score, or else the first thing that a fit warned of."""
    if summary.breach:
        return [f"[terms] no place: {summary.breach}"]
    if summary.unscored:
        return [f"{row['status']}: {shortened(row['reason'])}" for row in summary.unscored[:1]]
    warnings = [row["warnings"] for row in summary.rows if row["warnings"] and with_warnings]
    share = (
        f" ({len(warnings)} of {len(summary.rows)} seeds)"
        if len(warnings) < len(summary.rows)
        else ""
    )
    return [f"warning{share}: {shortened(warning)}" for warning in warnings[:1]]


def _ours(summary: Summary, seeds: int, unsure: bool, better: str) -> Field:
    count, flags = len(summary.rows), ["[stale]"] * summary.stale
    if summary.breach:
        flags.append("[terms]")
    if summary.mean is None:
        unscored = summary.unscored
        share = f" ({len(unscored)} of {count} seeds)" if len(unscored) < count else ""
        return Field(unscored[0]["status"] + share, flags=" ".join(flags))
    interval = "[{:z.3f}, {:z.3f}]".format(*summary.interval) if summary.interval else ""
    flags = ["[?]"] * unsure + [f"[n={count}]"] * (count != seeds) + flags
    if summary.still_improving:
        flags.append("[last]")
    if summary.is_short(better):
        flags.append("[short]")
    return replace(_number(summary.mean, summary.std), interval=interval, flags=" ".join(flags))


def _number(value: float, deviation: float | None) -> Field:
    return Field(f"{value:z.3f}" + ("" if deviation is None else f" ± {deviation:.3f}"), value)


def listed_briefly(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MOST_LISTED
    return ", ".join(distinct[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
