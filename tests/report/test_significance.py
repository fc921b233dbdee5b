"""`report --ranks`."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

from benchkit._results.standings import alike_groups
from benchkit._results.statistics import LEVEL, fewest_graphs, wilcoxon_holm

from ..helpers import command
from .folders import graph, run, told


def by_every_sign(differences):
    ranks = np.argsort(np.argsort(abs(differences))) + 1
    sums = np.array([ranks @ signs for signs in product((-1, 1), repeat=len(ranks))])
    return np.mean(abs(sums) >= abs(ranks @ np.sign(differences)))


def test_it_is_the_exact_test_times_holms_factors():
    scores = np.random.default_rng(0).normal([[2], [0], [0.3]], size=(3, 9))
    found = wilcoxon_holm(scores)
    plain = {(a, b): by_every_sign(scores[a] - scores[b]) for a, b in found}
    order = sorted(plain, key=plain.get)
    wanted = np.maximum.accumulate(
        [plain[pair] * k for pair, k in zip(order, (3, 2, 1), strict=True)]
    )
    assert [found[pair] for pair in order] == pytest.approx(wanted.clip(max=1))
    assert wilcoxon_holm([[1, 2], [1, 2]]) == {(0, 1): 1}


@pytest.mark.parametrize("rows", [2, 3, 6])
def test_the_fewest_graphs_are_just_enough_for_a_row_that_always_wins(rows):
    def least_p(graphs):
        return min(wilcoxon_holm(np.outer(np.arange(rows), np.arange(1, graphs + 1))).values())

    assert least_p(fewest_graphs(rows)) < LEVEL <= least_p(fewest_graphs(rows) - 1)


def test_a_bar_holds_no_two_rows_that_are_told_apart():
    apart = {(0, 2), (0, 3), (0, 4), (1, 4), (2, 4), (3, 4)}
    assert alike_groups(5, lambda a, b: (a, b) in apart) == [(0, 1), (1, 3)]
    assert alike_groups(3, lambda a, b: (a, b) == (0, 1)) == [(1, 2)]
    assert alike_groups(3, lambda a, b: True) == []


@pytest.mark.runs
@pytest.mark.draws
def test_chosen_rows_are_tested_and_drawn():
    graphs = [graph(f"g{number}") for number in range(7)]
    mixed = {f"g{number}": {"scores": [0.5 + (-1) ** number * number / 100]} for number in range(7)}
    methods = [told("low", 0.5), told("mixed", per_dataset=mixed), told("top", 0.9)]
    methods.append(told("broken", 0.7, per_dataset={"g3": {"scores": [-1]}}))
    run(methods, datasets=graphs, options={"seeds": 1})
    text = command("report out --ranks --out ranks.PDF")
    assert "| top (1.0) | low (2.5) | 7 to 0 | 0.047 | yes |" in text
    assert "| low (2.5) | mixed (2.5) | 3 to 3 |" in text
    assert "broken (" not in text
    assert Path("ranks.PDF").read_bytes().startswith(b"%PDF")
    pair = command("report out --ranks --method top --method low --metric loss")
    assert "| top (1.0) | low (2.0) | 7 to 0 | 0.016 | yes |" in pair
    assert "needs two rows" in command("report out --ranks --method top", 2)
    assert "ends in one of" in command("report out --ranks --out ranks.tex", 2)


@pytest.mark.runs
def test_no_graph_counts_twice():
    tasks = ["echo", {"name": "echo", "label": "again"}]
    run([told("a", 0.5), told("b", 0.6)], datasets=[graph(), graph("h")], tasks=tasks)
    assert "choose --task among echo, again" in command("report out --ranks", 2)
