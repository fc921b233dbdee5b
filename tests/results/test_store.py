"""The parts of a results folder."""

import json
import os
import shutil
from itertools import count
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchkit
from benchkit import InputError
from benchkit._results import store as store_module
from benchkit._results.columns import RESULT_COLUMNS, TABLES
from benchkit._results.parts import Part
from benchkit._results.records import Record
from benchkit._results.store import Store

HERE = Path(__file__).parent


def run_of(name):
    run = {"id": name, "hardware": {}, "device": "cpu", "threads": 1, "datasets": {}}
    return run | {"suite": {"name": "s", "experiments": [{"name": "e", "datasets": []}]}}


def record(cell, value=0.5, run="a", **columns):
    given = {"cell": cell, "seed": "0", "value": repr(value), "status": "ok", "experiment": "e"}
    given |= {"run": run, "stale": "False", "index": "0", **columns}
    results, splits = ({c: given.get(c, "") for c in TABLES[t]} for t in ("results", "splits"))
    return Record([results], {"splits": [splits]})


def add(folder, run, **values):
    store = Store(Path(folder))
    for cell, value in values.items():
        store.put(record(cell, value, run), run_of(run))
    store.save()


def values(folder, table="results"):
    return {row["cell"]: float(row["value"]) for row in Store(Path(folder)).rows(table)}


def parts(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).glob("parts/*/*")}


def test_the_newest_part_wins_and_the_older_one_stays_as_it_is():
    add("out", "a", x=0.1, y=0.2)
    before = parts("out")
    add("out", "b", y=0.3)
    assert before.items() < parts("out").items()
    assert values("out") == values("out", "splits") == {"x": 0.1, "y": 0.3}
    assert pd.read_csv("out/results.csv").value.tolist() == [0.1, 0.3]
    assert len(list(Path("out/suites").iterdir())) == 1, "both runs had one suite"


def test_a_part_has_types_for_other_programs():
    add("out", "a", x=0.1)
    schema = pq.read_schema(next(Path("out/parts/a").glob("results-*")))
    types = [str(schema.field(name).type) for name in ("seed", "value", "method")]
    assert types == ["int64", "double", "string"]


@given(st.text(max_size=5), st.floats())
def test_any_text_and_any_number_come_back(text, number):
    stored = record("x", number, reason=text)
    found = Part.of([stored]).record(("x", 0))
    found.mark(stale=False)
    assert (found.results, found.rows("splits")) == (stored.results, stored.rows("splits"))


def test_half_a_character_in_a_message_does_not_stop_a_save():
    assert Part.of([record("x", reason="a\udcff")]).record(("x", 0))["reason"] == r"a\udcff"


def test_a_long_run_leaves_few_parts(monkeypatch):
    monkeypatch.setattr(store_module, "_MOST_SLICES", 4)
    store = Store(Path("out"))
    for index in range(11):
        store.put(record(f"c{index}"), run_of("a"))
        store.save(last=False)
        assert len(values("out", "splits")) == index + 1
    store.save()
    assert len(list(Path("out").glob("parts/a/results-*"))) == 3
    assert len(values("out", "splits")) == 11


def test_taken_parts_are_the_same_files_and_only_the_taken_records_count():
    add("base", "a", x=0.1, y=0.2, z=0.3)
    add("more", "b", x=0.7, y=0.8)
    store = Store(Path("more"))
    store.take(Store(Path("base")), [("x", 0)])
    store.save()
    assert parts("base").items() < parts("more").items()
    shutil.rmtree("base")
    assert values("more") == values("more", "splits") == {"x": 0.1, "y": 0.8}


def test_a_record_that_is_moved_leaves_its_old_cell():
    add("out", "a", x=0.1, y=0.2)
    store = Store(Path("out"))
    store.move(("x", 0), "z", "renamed")
    store.save()
    assert values("out") == values("out", "splits") == {"y": 0.2, "z": 0.1}
    (run,) = Store(Path("out")).runs
    assert [e["name"] for e in run["suite"]["experiments"]] == ["e", "renamed"]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("start", [None, "format-1", "format-3", "format-4"])
def test_a_kill_at_any_step_of_any_save_loses_no_saved_row(start, monkeypatch):
    def every_row(folder):
        store = Store(folder)
        return {table: sorted(sorted(r.items()) for r in store.rows(table)) for table in TABLES}

    def dying(function):
        def step(*arguments, **options):
            if next(steps) >= last_step:
                raise Killed
            return function(*arguments, **options)

        return step

    for last_step in count():
        folder, steps, saved = Path(f"out{last_step}"), count(), set()
        if start:
            shutil.copytree(HERE / start, folder)
        before, store = every_row(folder), Store(folder)
        try:
            with monkeypatch.context() as patch:
                for name in ("replace", "unlink"):
                    patch.setattr(os, name, dying(getattr(os, name)))
                for cell in "xyz":
                    store.put(record(cell), run_of("a"))
                    store.save(last=cell == "z")
                    saved.add(cell)
        except Killed:
            pass
        for _ in ("as it was left", "after the next run"):
            after = every_row(folder)
            assert all(row in after[table] for table in TABLES for row in before[table])
            assert saved <= {row["cell"] for row in Store(folder).rows("splits")}
            Store(folder).save()
        assert not (folder / "trials.csv").exists(), "it would go out of date unseen"
        if len(saved) == 3:
            break
    assert last_step > 15


def test_a_file_of_the_users_may_have_the_name_of_an_older_formats():
    Path("out").mkdir()
    Path("out/trials.csv").write_text("mine")
    for run in "ab":
        add("out", run, x=0.1)
    assert Path("out/trials.csv").read_text() == "mine"


def test_results_csv_is_no_part_of_the_store():
    add("out", "a", x=0.1)
    Path("out/results.csv").write_text(",".join(RESULT_COLUMNS))
    assert benchkit.load_results("out").frame().value.tolist() == [0.1]


@pytest.mark.parametrize("pattern", ["parts/a/results-*", "parts/a/splits-*", "suites/*", "run.*"])
@pytest.mark.parametrize("cause", ["is missing", "not as benchkit wrote it"])
def test_a_lost_or_damaged_file_is_named(pattern, cause):
    add("out", "a", x=0.1)
    (path,) = Path("out").glob(pattern)
    path.unlink() if cause == "is missing" else path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=f"{path}:? {cause}"):
        benchkit.load_results("out").summary()


@pytest.mark.parametrize(
    "change",
    [
        {"to_delete": ["../thesis.tex"]},
        {"parts": [{"run": "a", "hashes": {"results": "../../secret"}}]},
        {"parts": [{"run": "a", "hashes": {}}]},
        {"runs": [run_of("a") | {"suite": {}}]},
        {"runs": [run_of("a") | {"suite": {}}], "format_version": 3},
        {"stale": 1},
    ],
)
def test_a_manifest_of_another_shape_is_refused(change):
    add("out", "a", x=0.1)
    path = Path("out/run.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=r"run\.json: not as benchkit wrote it"):
        benchkit.load_results("out")
