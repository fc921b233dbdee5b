"""Whether the row that validation chose beats chance and its best rival, and what `eval` says."""

import shlex
from dataclasses import dataclass

import numpy as np

from .._results.attachments import artefacts_of
from .._results.records import title_in
from .._suite.usual_tasks import NODE_TASKS
from .._util.csvfile import read_csv, write_csv
from .._util.errors import InputError, Say
from .._util.ownership import MarkedFile
from .ranking import RankedMethod, Ranking

# Standard errors. Advice that is no better than chance is the worse mistake.
_OVER_CHANCE, _OVER_A_RIVAL = 2.576, 1.960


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
class Recommendation:
    winner: RankedMethod
    """The best on validation."""
    over_chance: Lead
    rival: RankedMethod | None
    """The best of the other rows that need no embedding."""
    over_rival: Lead | None
    recommended: RankedMethod | None


def recommend(ranking: Ranking) -> Recommendation | None:
    """None for results that kept no resampled scores, as those of most suites."""
    places = [place for place in ranking.places if not place.is_chance]
    if not places or not any(_table_of(place, ranking) for place in ranking.places):
        return None
    winner, rival = places[0], next((place for place in places[1:] if place.is_rival), None)

    def lead(place: RankedMethod, other: RankedMethod | None) -> Lead:
        ours, chance = _resamples(place, ranking)
        theirs = _resamples(other, ranking)[0] if other else chance
        gaps = ranking.sign * (ours - theirs)
        reach = (_OVER_A_RIVAL if other else _OVER_CHANCE) * gaps[1:].std(ddof=1) + 1e-9
        low, high = gaps[0] - reach, gaps[0] + reach
        if ranking.task_plugin == "link-ranking" and not other:
            # A mean over few users, most of whom score 0, is far from normal. For average
            # precision, though, percentiles would pass 3% of shuffled labels.
            low, high = np.quantile(gaps[1:], [0.005, 0.995]) + np.array([-1e-9, 1e-9])
        return Lead(ours[0], theirs[0], low, high)

    over_chance, over_rival = lead(winner, None), lead(winner, rival) if rival else None
    recommended = winner if over_chance.clear else None
    tied = over_rival and not over_rival.clear
    if recommended and rival and tied and rival.cost < winner.cost and lead(rival, None).clear:
        recommended = rival
    return Recommendation(winner, over_chance, rival, over_rival, recommended)


def _table_of(place: RankedMethod, ranking: Ranking) -> str | None:
    return artefacts_of(place.rows[0], ranking.directory).get("bootstrap")


def _resamples(place: RankedMethod, ranking: Ranking) -> np.ndarray:
    """Its score and chance's: on the test nodes, and then on each resample of them."""
    columns, table = ["value", "chance"], _table_of(place, ranking)
    if not (rows := read_csv(ranking.directory / table, columns, columns) if table else []):
        raise InputError(f"{ranking.directory} has lost the resampled scores of {place.title}")
    return np.array([[float(row[name]) for row in rows] for name in columns])


_COLUMNS = ["rank", "method", "role", "task", "metric", "validation", "test", "recommended"]
RANKING = MarkedFile.table("ranking.csv", _COLUMNS)
_TOO_GOOD = 0.99


def write_ranking(ranking: Ranking, recommendation: Recommendation | None) -> None:
    rows = []
    for number, place in enumerate(ranking.places, 1):
        scores = place.mean("validation"), place.mean("value")
        chosen = bool(recommendation and place is recommendation.recommended)
        values = number, place.title, place.role, ranking.task, ranking.metric, *scores, chosen
        rows.append(dict(zip(_COLUMNS, map(str, values), strict=True)))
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


def recommendation_text(
    ranking: Ranking, recommendation: Recommendation | None, has_table: bool
) -> str:
    lines = [
        f"Not ranked: {title_in(row, 'method')} ({row['status']}: {row['reason'][:200]})."
        for row in ranking.absent
    ]
    if recommendation is None:
        return "\n".join([*lines, "No recommendation: no method has a score to judge."])
    winner, rival, chosen = recommendation.winner, recommendation.rival, recommendation.recommended
    score = f"{recommendation.over_chance.ours:.3f}"
    lines.append(f"{winner.title} is best on validation. On test, its {ranking.metric} is {score}:")
    lines.append(_against("chance", recommendation.over_chance, 99))
    if rival and recommendation.over_rival:
        lines.append(_against(f"the best rival, {rival.title}", recommendation.over_rival, 95))
    table = next((p for p in ranking.places if has_table and p.name == "features"), None)
    if (
        table
        and ranking.task_plugin in NODE_TASKS
        and ranking.sign * table.mean("value") > _TOO_GOOD
    ):
        lines.append(
            "The table alone is nearly perfect. If a column is known only after the answer is, "
            "leave it out with --ignore-columns."
        )
    if chosen is None:
        last = "No recommendation: nothing is shown to beat chance on this data."
        return "\n".join([*lines, last])

    if chosen is not winner:
        why = "which is cheaper, and not shown to be worse"
    elif recommendation.over_rival is None or recommendation.over_rival.clear:
        why = "which beats chance" + (" and that rival" if rival else "")
    else:
        why = "which beats chance, but is not shown to beat that rival"
    tried = not all(place.is_rival for place in ranking.places)
    helps = " No embedding helps: none is shown to do better." if tried and chosen.is_rival else ""
    lines += [f"Recommended: {chosen.title}, {why}.{helps}", "To use it:"]
    commands = [("predict", "predictions.csv"), ("embed", "embedding.csv")]
    for command, out in commands[: 1 + chosen.can_embed]:
        words = ["benchkit", command, "--from", str(ranking.directory), "--out", out]
        lines.append(f"  {shlex.join(words)}")
    return "\n".join(lines)


def _against(what: str, lead: Lead, level: int) -> str:
    word = "better" if lead.clear else "worse" if lead.high < 0 else "too close to tell"
    interval = f"{level}% interval of the lead {lead.low:+.3f} to {lead.high:+.3f}"
    return f"  against {what} ({lead.theirs:.3f}): {word}; {interval}"


def choose(ranking: Ranking, method: str | None, say: Say, to_embed: bool) -> RankedMethod:
    """The row that is named, or else the recommended one."""
    recommendation = recommend(ranking)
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
