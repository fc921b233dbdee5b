"""Intervals, ties and ranks, on boards whose scores are given."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchkit._leaderboard.board import Board, ScaledCell
from benchkit._leaderboard.certainty import Estimate
from benchkit._leaderboard.newcomer import _cost_lines, _place_text
from benchkit._leaderboard.tables import BoardReport
from benchkit._leaderboard.verification import _is_a_shift
from benchkit._results.summary import Summary
from benchkit._suite.model import Leaderboard


def board(**scores):
    """Each method's are by task, graph and seed."""

    def summary(values):
        row = {"status": "ok", "peak_gpu_mb": "", "search_seconds": "", "search_cost": ""}
        return Summary([row | {"seed": s, "value": x} for s, x in enumerate(values)], None, "")

    cells = [
        ScaledCell(
            f"t{t}", f"g{g}", "max", {m: summary(x[t][g]) for m, x in scores.items()}, 0, 100
        )
        for t, g in np.ndindex(np.shape(next(iter(scores.values())))[:2])
    ]
    terms = Leaderboard("2", "chance", list(scores), {"first": ["g0"]}, [], {}, None, 1, {})
    return Board(terms, cells, [], [], dict.fromkeys(scores, "method"), {})


def test_with_one_seed_the_interval_is_students_over_the_graphs():
    values = [60, 90, 72, 81, 55]
    (standing,) = board(a=np.reshape(values, (1, 5, 1))).standings
    assert standing.estimate.interval == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_the_interval_covers_the_truth_when_graphs_and_seeds_both_vary():
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        x = 10 * rng.normal(size=(9, 1)) + 2 * rng.normal(size=3) + 5 * rng.normal(size=(9, 3))
        without = {graph: np.delete(x, graph, axis=0).mean() for graph in range(9)}
        low, high = Estimate(dict(enumerate(x.mean(axis=0))), without).interval
        covered.append(low < 0 < high)
    assert 0.93 < np.mean(covered) < 0.99


def test_a_lead_that_is_owed_to_one_graph_is_none_however_many_seeds_agree():
    steady = np.full((2, 6, 5), 70.0) + np.arange(5) / 10
    lucky = steady - 1
    lucky[0, 0] += 60
    found = board(lucky=lucky, steady=steady, poor=steady - 30)
    places = {m: (p.rank, p.best, p.worst, round(p.mean_rank, 2)) for m, p in found.places.items()}
    assert places == {"lucky": (1, 1, 2, 1.92), "steady": (2, 1, 2, 1.08), "poor": (3, 3, 3, 3)}
    assert BoardReport(found).table.opening == [
        "Overall: nobody leads. lucky scores highest, but cannot be told from steady.",
        "first: lucky leads, on g0 alone.",
        "t0: nobody leads. lucky scores highest, but cannot be told from steady.",
        "t1: steady leads.",
    ]


def test_an_interval_from_one_graph_claims_nothing_of_other_graphs():
    whole = board(a=[[[90, 80, 70], [60, 70, 80]]], b=[[[70, 80, 85], [80, 70, 60]]])
    notes = {view.kind: view.table.notes[0] for view in BoardReport(whole).views}
    assert "allow for the choice of graphs and for 3 seeds." in notes["all"]
    assert "allow for 3 seeds, but not for the choice of graphs." in notes["first"]
    assert _place_text(whole.narrowed(None, ["g0"]), "a").splitlines()[-2:] == [
        "With other seeds it could be number 1 to 2: it cannot be told from b.",
        "That is on g0 alone, and says nothing of other graphs.",
    ]


def test_one_score_shows_no_lead():
    assert board(a=[[[90]]], b=[[[10]]]).places["a"].tied == ["b"]


@pytest.mark.parametrize(
    ("gaps", "shifted"),
    [
        ([0] * 8, False),
        ([0, 0, 0.004, 0, -0.001, 0.01, 0, 0], False),
        ([0.019, 0.0001, 0.0002, 0.0001, 0.0001, 0.0003, 0.0001, 0.0001], True),
        ([0.005, 0.009, -0.001, 0.005, 0.005, 0.006, 0.005, 0.005], True),
    ],
)
def test_rounding_is_told_from_a_shift(gaps, shifted):
    assert _is_a_shift(gaps) == shifted


def test_a_task_that_borrows_its_search_counts_that_searchs_seconds_once():
    def rows(seconds):
        row = {"status": "ok", "peak_gpu_mb": "", "search_cost": "", "seed": 0, "value": 1}
        return {"a": Summary([row | {"search_seconds": seconds}], None, "")}

    links = ScaledCell("links", "g", "max", rows(100), 0, 1)
    clusters = ScaledCell("clusters", "g", "max", rows(4), 0, 1, ("links", links.rows))
    whole = replace(board(a=[[[1]]]), cells=[links, clusters])
    seconds = [whole.narrowed(tasks, None).standings[0].seconds for tasks in (None, ["clusters"])]
    assert seconds == [104, 104]


@pytest.mark.parametrize(
    ("ours", "theirs", "ending"),
    [
        ("", "", "2 times those of the dearest baseline, a."),
        ("", "9", "40 times those of the dearest baseline, a. But only a ran on a GPU."),
        ("9", "", "baseline, a. But only mine ran on a GPU."),
        ("9", "9", "baseline, a. That compares seconds from different machines."),
    ],
)
def test_a_gpus_seconds_are_not_taken_for_a_cpus(ours, theirs, ending):
    def summary(seconds, cost, megabytes):
        row = {"status": "ok", "seed": 0, "value": 1, "peak_gpu_mb": megabytes}
        spent = {"search_seconds": seconds, "search_cost": "" if megabytes else cost}
        return Summary([row | spent], None, "")

    rows = {"mine": summary(80, 6, ours), "a": summary(2, 3, theirs)}
    cells, roles = [ScaledCell("t", "g", "max", rows, 0, 1)], dict.fromkeys(rows, "method")
    whole = replace(board(a=[[[1]]]), cells=cells, roles=roles)
    (line,) = _cost_lines(whole, whole.standings[0])
    assert line.endswith(ending)
    on_chart = {name for name, *_ in BoardReport(whole).points}
    assert on_chart == {"mine (GPU)" if ours else "mine", "a (GPU)" if theirs else "a"}
