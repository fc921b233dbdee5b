"""Every format that was released opens, whole."""

import csv
import gzip
import json
import shutil
from pathlib import Path

import pytest

import benchkit
from benchkit import InputError
from benchkit._results.store import FORMAT_VERSION, Store

from ..helpers import command

HERE = Path(__file__).parent
VERSIONS = range(1, FORMAT_VERSION + 1)


def copy_of(version, name="stored"):
    return Path(shutil.copytree(HERE / f"format-{version}", name))


def table(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("version", VERSIONS)
def test_the_api_opens_it_and_changes_nothing(version):
    stored = copy_of(version)
    before = {path: path.read_bytes() for path in stored.rglob("*.*")}
    assert json.loads(before[stored / "run.json"])["format_version"] == version
    frame = benchkit.load_results(stored).frame()
    written = table(stored / "results.csv")
    assert frame.value.dropna().tolist() == [float(r["value"]) for r in written if r["value"]]
    assert set(frame.data) == {"83e1097d74ebbf4d"}
    assert {path: path.read_bytes() for path in stored.rglob("*.*")} == before


def same(text, value):
    if isinstance(value, list):
        return text.split() == list(map(str, value))
    if isinstance(value, str | bool):
        return text == str(value)
    return float(text) == value if text else value != value


@pytest.mark.parametrize("version", VERSIONS)
def test_saving_it_in_todays_format_keeps_every_value(version):
    stored = copy_of(version)
    before = Store(stored)
    before.save()
    assert [path.name for path in stored.glob("*.csv*")] == ["results.csv"]
    results = benchkit.load_results(stored)
    for path in (HERE / f"format-{version}").glob("*.csv*"):
        name = path.name.partition(".")[0]
        frame = getattr(results, "frame" if name == "results" else name)()
        for old, new in zip(table(path), frame.to_dict("records"), strict=True):
            if name == "curves":
                new["loss"] = new["value"] if new["name"] == "loss" else ""
            assert all(same(text, new[column]) for column, text in old.items())
    after = Store(stored)
    assert (after.records, list(after.runs)) == (before.records, list(before.runs))
    if version < 4:
        original = json.loads((HERE / f"format-{version}/run.json").read_text())
        assert list(after.runs) == original["runs"]
    assert len(results.splits()) >= 20


@pytest.mark.parametrize("version", VERSIONS)
def test_report_opens_it_and_changes_no_stored_file(version):
    stored = copy_of(version)
    before = {path: path.read_bytes() for path in stored.rglob("*.*")}
    command(f"report {stored}")
    assert {path: path.read_bytes() for path in before} == before
    means = [float(row["mean"]) for row in table(stored / "summary.csv") if row["mean"]]
    page = (stored / "report.html").read_text("utf-8")
    assert means and all(f">{mean:.3f}<" in page for mean in means)
    assert "2 trials" in page


@pytest.mark.parametrize("new", VERSIONS)
@pytest.mark.parametrize("base", VERSIONS)
def test_compare_opens_it(base, new):
    lacks_a_metric = base >= 4 > new  # classification has had `ap` since
    both = f"{copy_of(base, 'a')} {copy_of(new, 'b')}"
    said = command(f"compare {both} --method spectral", int(lacks_a_metric))
    if lacks_a_metric:
        assert "ok: 6, skipped: 1, missing: 1." in said
    else:
        assert f"passed\n\nok: {6 + (base >= 4)}, skipped: 1." in said


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("run.json", lambda _: b'{"format_version": 99}', "format 99 need a newer benchkit"),
        ("run.json", lambda content: content[:50], "run.json: not as benchkit wrote it"),
        ("run.json", lambda c: c.replace(b'"suite"', b'"x"'), "run.json: not as benchkit wrote it"),
        ("run.json", lambda _: b"[" * 10**6, "run.json: not as benchkit wrote it"),
        ("results.csv", lambda c: c.replace(b",", b";"), "results.csv:1: .*comma-separated"),
        ("results.csv", lambda content: content[:-40], "results.csv:19: "),
        ("splits.csv.gz", lambda content: content[:-30], "splits.csv.gz"),
    ],
)
def test_a_folder_that_cannot_be_read_is_refused_by_name(name, damage, message):
    stored = copy_of(1)
    (stored / name).write_bytes(damage((stored / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        benchkit.load_results(stored)
    assert name in command(f"compare {stored} {stored}", 2)
