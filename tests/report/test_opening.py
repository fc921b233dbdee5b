"""What a report says first, and what its tables leave out or point to."""

from pathlib import Path

import pytest

from benchkit._report.labels import shortened_apart

from ..helpers import command
from .folders import graph, run, table, told

pytestmark = pytest.mark.runs

BeautifulSoup = pytest.importorskip("bs4").BeautifulSoup


def opening():
    page = BeautifulSoup(Path("out/report.html").read_text("utf-8"), "html.parser")
    rows = [[cell.text for cell in row(["th", "td"])] for row in page.select(".opening tbody tr")]
    return page.select_one("header strong").text, rows


def test_it_names_the_best_row_its_lead_and_its_cost():
    run([told("b", 0.5, 0.6, 0.7), told("a", 0.6, 0.71, 0.82)], datasets=[graph(), graph("h")])
    state, ((*words, seconds),) = opening()
    assert state == "Complete: all 12 results are in."
    assert words == ["echo: score", "a", "0.710 over 2 datasets", "ahead of b: +0.085 to +0.135"]
    assert 0 <= float(seconds) < 1
    assert "| echo: score | a | 0.710 over 2 datasets |" in Path("out/tables.md").read_text()


def test_a_lead_within_the_noise_or_of_one_seed_is_not_called_one():
    methods = [told("a", 0.9, 0.5, 0.8), told("b", 0.6, 0.7, 0.8)]
    run(methods, options={"seeds": 1})
    assert opening()[1][0][3] == "too few seeds to compare with b"
    run(methods)
    assert opening()[1][0][3].startswith("too close to b to tell: -0.5")


def test_less_is_best_where_the_metric_says_so():
    run([told("a", 0.9), told("b", 0.6)], tasks=[{"name": "echo", "select_on": "loss"}])
    assert opening()[1][0][:3] == ["echo: loss", "a", "0.100"]


def test_a_partial_run_says_so_and_compares_only_rows_with_the_same_datasets():
    methods = [told("a", 0.7), told("b", 0.6), told("once", 0.99), told("broken", 0.9, -1, 0.9)]
    both = {"datasets": [graph(), graph("h")]}
    run(methods, options={"methods": ["a", "b", "broken"]}, **both)
    run(methods, options={"methods": ["once"], "datasets": ["g"]}, **both)
    state, (row,) = opening()
    assert state == "Partial: 19 of 24 results are in; 2 failed, 3 not run."
    assert row[1:3] == ["a", "0.700 over 2 datasets, among 2 of 4 rows"]
    assert state in Path("out/tables.md").read_text()
    page = BeautifulSoup(Path("out/report.html").read_text("utf-8"), "html.parser")
    logs = [Path("out", link["href"]).read_text() for link in page.select("#failures a")]
    assert ["it</b> broke" in log for log in logs] == [True, True]


def test_a_fits_warning_reaches_the_tables():
    run([{"name": "spectral", "dim": 40}], options={"seeds": 1})
    (warning,) = {row["warnings"] for row in table("out/results.csv")}
    assert f"spectral on g: warning: {warning}" in Path("out/report.html").read_text("utf-8")


def test_intervals_stay_in_the_metrics_range_and_no_table_repeats_another():
    methods = [{"name": "spectral", "dim": 3}, "random"]
    task = {"name": "classification", "train": 0.5, "repeats": 1}
    run(methods, tasks=[task], datasets=[graph(p=0.6)], options={"seeds": 2})
    rows = [row for row in table("out/summary.csv") if row["metric"] == "accuracy"]
    assert {0, 1} & {float(row[end]) for row in rows for end in ("ci_low", "ci_high")}
    assert all(0 <= float(row["ci_low"]) <= float(row["ci_high"]) <= 1 for row in rows)
    written = table("out/summary.csv")
    command("report out")
    assert table("out/summary.csv") == written
    text = Path("out/tables.md").read_text()
    assert "macro_f1" in text
    assert "micro_f1" not in text


def test_long_labels_are_cut_to_what_tells_them_apart():
    stem = "a method with a very long name (alpha=0.5, beta=100, clusters="
    names = [f"{stem}{k}, dim={dim})" for k in (32, 128) for dim in (16, 64)] + ["short"]
    labels = shortened_apart(names, 32, 1)
    assert len(set(labels.values())) == len(names)
    assert labels["short"] == "short"
    assert all(len(line) <= 40 for label in labels.values() for line in label.splitlines())
