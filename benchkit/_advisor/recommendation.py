"""The row that validation chooses, what the test shows of it, and what `eval` says."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._results.attachments import artefacts_of
from .._results.records import title_in
from .._suite.usual_tasks import NODE_TASKS
from .._util.csvfile import read_csv, write_csv
from .._util.errors import InputError, Say
from .._util.ownership import MarkedFile
from .predictor_file import Measured
from .ranking import RankedMethod, Ranking

# Standard errors. Advice that is no better than chance is the worse mistake.
_OVER_CHANCE, _OVER_A_RIVAL = 2.576, 1.960
_OVER_CHANCE_IN_AP = 2.8  # at 2.576, 1.4% of shuffled labels pass
_UNSEEN_ERRORS = 3  # so many may be expected of a test that had none: the rule of three
_NEAR = 0.005  # of the best validation score: a cheaper rival that is so near is taken


@dataclass(frozen=True)
class Lead:
    """How much better one row's test score is than another, with its interval."""

    ours: float
    theirs: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return self.low > 0


@dataclass(frozen=True)
class Verdict:
    best: RankedMethod
    chosen: RankedMethod
    """The best on validation, or a cheaper rival that is as good there."""
    measured: Measured
    over_chance: Lead | None
    rival: RankedMethod | None
    """The best of the other rows that need no embedding."""
    over_rival: Lead | None
    beats_chance: bool

    @property
    def recommended(self) -> RankedMethod | None:
        return self.chosen if self.beats_chance else None


class _Resamples(NamedTuple):
    """A row's score and chance's: on the test items, and then on each resample of them."""

    scores: np.ndarray
    chance: np.ndarray
    items: int
    """How many the score rests on, or 0 if the table does not say."""


def verdict_on(ranking: Ranking) -> Verdict | None:
    """None for the results of any other suite than `eval`'s. The test chooses nothing."""
    places = [place for place in ranking.places if not place.is_chance]
    if not places or not ranking.is_of_eval:
        return None
    best, top = places[0], places[0].mean("validation")
    near = (p for p in places if p.is_rival and abs(p.mean("validation") - top) <= _NEAR * abs(top))
    chosen = min([best, *near], key=lambda place: place.cost)
    rival = next((place for place in places if place.is_rival and place is not chosen), None)
    if not chosen.task_params.get("bootstrap"):  # a contributor's task need keep no resamples
        chance = [ranking.sign * p.mean("value") for p in ranking.places if p.is_chance]
        measured = Measured(ranking.metric, float(chosen.rows[0]["value"]))
        is_ahead = ranking.sign * chosen.mean("value") > max(chance, default=-np.inf)
        return Verdict(best, chosen, measured, None, rival, None, is_ahead)

    ours = _resamples(chosen, ranking)
    over_chance, over_rival = _lead(ours.scores, ours.chance, ranking, is_chance=True), None
    if rival:
        theirs = _resamples(rival, ranking)
        over_rival = _lead(ours.scores, theirs.scores, ranking, is_chance=False)
    measured = _measured(ours, ranking)
    return Verdict(best, chosen, measured, over_chance, rival, over_rival, over_chance.clear)


def _measured(test: _Resamples, ranking: Ranking) -> Measured:
    score, *resampled = test.scores
    variance, (worst, best) = float(np.var(resampled, ddof=1)), ranking.bounds
    if test.items and np.isfinite(best - worst):
        # Resamples of a perfect score never vary, though new data will have its errors.
        variance = max(variance, _UNSEEN_ERRORS * ((best - worst) / test.items) ** 2)
    # The new data has luck of its own, as much as the test had.
    reach = _OVER_A_RIVAL * np.sqrt(2 * variance)
    low, high = np.clip([score - reach, score + reach], worst, best)
    return Measured(ranking.metric, float(score), float(low), float(high))


def _lead(ours: np.ndarray, theirs: np.ndarray, ranking: Ranking, is_chance: bool) -> Lead:
    """Each has a score, and then its resamples."""
    gaps = ranking.sign * (ours - theirs)
    reach = (_OVER_CHANCE if is_chance else _OVER_A_RIVAL) * gaps[1:].std(ddof=1)
    low, high = gaps[0] - reach, gaps[0] + reach
    if is_chance and ranking.metric == "ap":
        # With few positives only its logarithm is near normal. Percentiles pass 8% of noise.
        logs = np.log(ours.clip(min=1e-9) / theirs.clip(min=1e-9))
        reach = _OVER_CHANCE_IN_AP * logs[1:].std(ddof=1)
        low, high = (theirs[0] * np.exp([logs[0] - reach, logs[0] + reach])).clip(max=1) - theirs[0]
    elif is_chance and (ranking.task_plugin == "link-ranking" or ranking.metric == "mae"):
        # A mean of a few large terms among many small ones is far from normal.
        low, high = np.quantile(gaps[1:], [0.005, 0.995])
    return Lead(ours[0], theirs[0], low - 1e-9, high + 1e-9)


def _table_of(place: RankedMethod, ranking: Ranking) -> str | None:
    return artefacts_of(place.rows[0], ranking.directory).get("bootstrap")


def _resamples(place: RankedMethod, ranking: Ranking) -> _Resamples:
    columns, table = ["value", "chance", "items"], _table_of(place, ranking)
    rows = read_csv(ranking.directory / table, columns, columns, ["items"]) if table else []
    if not rows:
        raise InputError(
            f"{ranking.directory} has lost the test's resamples: run eval again, into a new folder"
        )
    scores, chance, items = np.array([[float(row[name] or 0) for row in rows] for name in columns])
    return _Resamples(scores, chance, int(items[0]))


_COLUMNS = ["rank", "method", "role", "task", "metric", "validation", "test", "recommended"]
RANKING = MarkedFile.table("ranking.csv", _COLUMNS)
_TOO_GOOD = 0.99


def ranking_rows(ranking: Ranking, verdict: Verdict | None) -> list[dict[str, Any]]:
    rows = []
    for number, place in enumerate(ranking.places, 1):
        scores = place.mean("validation"), place.mean("value")
        chosen = bool(verdict and place is verdict.recommended)
        values = number, place.title, place.role, ranking.task, ranking.metric, *scores, chosen
        rows.append(dict(zip(_COLUMNS, values, strict=True)))
    return rows


def write_ranking(ranking: Ranking, verdict: Verdict | None) -> None:
    rows = ({name: str(x) for name, x in row.items()} for row in ranking_rows(ranking, verdict))
    write_csv(ranking.directory / RANKING.name, _COLUMNS, rows)


def ranking_text(ranking: Ranking) -> str:
    width = max(len(place.title) for place in ranking.places) + len(" (supervised)")
    lines = [
        f"Ranking by validation {ranking.metric} in {ranking.task}",
        f"      {'':{width}}  validation    test",
    ]
    for number, place in enumerate(ranking.places, 1):
        title = place.title + ("" if place.role == "method" else f" ({place.role})")
        scores = f"{place.mean('validation'):10.3f}  {place.mean('value'):6.3f}"
        lines.append(f"  {number:2}. {title:{width}}  {scores}")
    return "\n".join(lines)


def verdict_lines(ranking: Ranking, verdict: Verdict | None, has_table: bool) -> list[str]:
    lines = [
        f"Not ranked: {title_in(row, 'method')} ({row['status']}: {row['reason'][:200]})."
        for row in ranking.absent
    ]
    if verdict is None:
        return [*lines, "No recommendation: no method has a score to judge."]
    best, chosen, rival = verdict.best, verdict.chosen, verdict.rival
    why = "is best on validation"
    if chosen is not best:
        why = f"is as good on validation as {best.title}, and cheaper"
    lines.append(f"{chosen.title} {why}. Its {verdict.measured}.")
    if verdict.over_chance:
        lines.append(_against("chance", verdict.over_chance, 99))
    if rival and verdict.over_rival:
        lines.append(_against(f"the best rival, {rival.title}", verdict.over_rival, 95))
    table = next((p for p in ranking.places if has_table and p.title == "features"), None)
    is_of_nodes = ranking.task_plugin in NODE_TASKS
    if table and is_of_nodes and ranking.sign * table.mean("value") > _TOO_GOOD:
        lines.append(
            "The table alone is nearly perfect. If a column is known only after the answer is, "
            "leave it out with --ignore-columns."
        )
    if not verdict.recommended:
        return [*lines, "No recommendation: nothing is shown to beat chance on this data."]
    if not verdict.over_chance:
        why = "though its task gives no interval to tell it from chance by"
    elif verdict.over_rival is None or verdict.over_rival.clear:
        why = "which beats chance" + (" and that rival" if rival else "")
    elif verdict.over_rival.high < 0:
        why = "which beats chance, but did worse than that rival on the test, so try both"
    else:
        why = "which beats chance, but is not shown to beat that rival"
    lines.append(f"Recommended: {chosen.title}, {why}.")
    embeddings = [place.title for place in ranking.places if not place.is_rival]
    if embeddings and chosen.is_rival:
        absent = [title_in(row, "method") for row in ranking.absent if row["role"] == "method"]
        not_run = f", of those that ran; {', '.join(absent)} did not" if absent else ""
        lines[-1] += f" No embedding does better on validation{not_run}."
    return lines


def _against(what: str, lead: Lead, level: int) -> str:
    word = "better" if lead.clear else "worse" if lead.high < 0 else "too close to tell"
    interval = f"{level}% interval of the lead {lead.low:+.3f} to {lead.high:+.3f}"
    return f"  against {what} ({lead.theirs:.3f}): {word}; {interval}"


def choose(ranking: Ranking, method: str | None, say: Say, to_embed: bool) -> RankedMethod:
    """The row that is named, or else the recommended one."""
    recommendation = verdict_on(ranking)
    if method:
        place = ranking.named(method)
        if to_embed and not place.can_embed:
            raise InputError(f"{place.title} ({place.role}) cannot be fitted to give vectors")
        if recommendation and not recommendation.recommended:
            say(f"warning: nothing in {ranking.directory} was shown to beat chance")
        return place
    usable = [p for p in ranking.places if not p.is_chance and (p.can_embed or not to_embed)]
    if recommendation and not recommendation.recommended:
        raise InputError(
            f"nothing in {ranking.directory} was shown to beat chance, so there is no "
            "recommendation: name a method with --method to use it anyway"
        )
    if not usable:
        raise InputError("no method that can be fitted again has a result on every seed")
    if recommendation and recommendation.recommended:
        if recommendation.recommended in usable:
            return recommendation.recommended
        say(
            f"warning: the recommended {recommendation.recommended.title} gives no vectors; "
            f"`benchkit predict` runs it. The best row that gives some is {usable[0].title}"
        )
    return usable[0]
