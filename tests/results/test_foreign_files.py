"""benchkit never removes or overwrites a file that it did not write."""

from pathlib import Path

import pytest

import benchkit

from ..engine.plugin_files import run, write, write_method, write_suite
from ..helpers import command, edit_rows

pytestmark = pytest.mark.runs

EDGES = "\n".join(f"{i},{(i + step) % 60}" for i in range(60) for step in (1, 2, 3))


def test_an_input_with_a_name_of_ours_survives():
    write("data/claims.csv", EDGES)
    command("eval data/claims.csv --out data --method random --seeds 1 --jobs 1")
    command("report data")
    assert Path("data/claims.csv").read_text() == EDGES


@pytest.mark.parametrize(
    "name",
    [
        *["summary.csv", "report.html", "tables.md", "tables.tex", "plots/index.csv", ".lock"],
        *["results.csv", "superseded.csv", "run.json", "layout.json.gz", "used.json.gz"],
    ],
)
def test_a_name_that_is_taken_stops_the_run_before_any_fit(name):
    write_suite(["random"], [])
    write(f"out/{name}", "mine")
    with pytest.raises(benchkit.InputError, match=f"out/{name}.*--out"):
        run(out="out")
    assert Path("out", name).read_text() == "mine"
    assert not Path("cache").exists()


def test_figures_and_later_files_of_the_users_are_left_alone():
    method = {"name": "random", "sweep": {"dim": [1, 2]}}
    write_suite([method], [], plots=[{"x": "dim"}])
    drawn = [p.relative_to("ours") for p in run(out="ours").directory.rglob("*.[sp][vdn][gf]")]
    assert {path.suffix for path in drawn} == {".svg", ".pdf", ".png"}
    theirs = [Path("out", name) for name in (*drawn, "logs/a.log", ".unfinished-thesis.tex")]
    for path in theirs:
        write(path, "mine")
    run(out="out")
    write_suite(["random"], [])
    run(out="out")
    assert {path.read_text() for path in theirs} == {"mine"}
    assert len(list(Path("out").glob("*.png"))) == 1, "its own are gone"
    write("out/summary.csv", "mine")
    assert "out/summary.csv was not written by benchkit" in command("report out", 2)


def test_a_named_output_is_replaced_unless_it_is_an_input():
    write_suite(["random"], [])
    run(out="out")
    write("notes.md", "old")
    command("compare out out --markdown notes.md")
    assert "passed" in Path("notes.md").read_text()
    assert "one of the input files" in command("compare out out --junit out/results.csv", 2)


def test_a_long_message_gives_a_short_reason_and_a_folder_that_opens():
    write_method("p/wordy.py", "1", "raise ValueError('x' * 150_000)")
    write_suite(["wordy"], ["p/wordy.py"])
    row = run(out="out").frame().iloc[0]
    assert len(row.reason) <= 1000
    assert "x" * 150_000 in Path("out", row.log_file).read_text()
    # As an earlier release stored it.
    edit_rows("out", lambda row: row.update(reason="x" * 150_000))
    command("report out")
    command("compare out out")
    assert run(out="out").failed == 1
