"""Real faults in real processes."""

import signal
import subprocess
from pathlib import Path

import psutil
import pytest

import benchkit

from ..engine.runs import COMMAND, SMALL, gone, numbers, rows, run, shell, wait_for, write_suite

pytestmark = pytest.mark.runs


def start(*arguments):
    # A shell starts background jobs with Ctrl-C ignored, and their children inherit that.
    return subprocess.Popen(
        [*COMMAND, "run", "s.yaml", "--jobs", "1", "--device", "cpu", *arguments],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize(
    ("limit", "victim"),
    [
        ({"timeout": 3}, {"hang": ("timeout", "the limit of 3 s", "in misbehave")}),
        ({"memory_limit": "1.2GB"}, {"hog": ("oom", "over the limit of 1.2 GB", "")}),
    ],
)
@pytest.mark.cold
def test_a_method_that_dies_hangs_or_swells_costs_its_own_cell(limit, victim):
    expected = victim | {
        "raise": ("error", "RuntimeError: on purpose", "in embed"),
        "segfault": ("error", "Segmentation fault", "in misbehave"),
    }
    faulty = [{"name": "faulty", "label": fault, "fault": fault} for fault in expected]
    write_suite([*faulty, {"name": "sketch", "sweep": {"dim": [2, 3]}}], ["contrary"])
    of_other_tests = set(psutil.Process().children(recursive=True))
    found = rows(run(jobs=2, **limit), "error")
    assert found.status["sketch"].tolist() == ["ok", "ok"]
    for fault, (status, reason, where) in expected.items():
        assert found.status[fault] == status
        assert reason in found.reason[fault]
        log = Path("results/s", found.log_file[fault]).read_text()
        assert all(text in log for text in (f"about to {fault}", reason, where))
    assert all(map(gone, set(psutil.Process().children(recursive=True)) - of_other_tests))

    Path("mended").touch()
    assert rows(run(methods=["raise"]), "error").log_file["raise"] == ""
    assert not Path("results/s", found.log_file["raise"]).exists()


def test_a_task_or_dataset_that_dies_costs_no_cell_that_shares_its_fit():
    tasks = [
        {"name": "touchy", "label": "scoring", "scoring": "segfault"},
        {"name": "touchy", "label": "preparing", "preparing": "hang"},
        "contrary",
    ]
    cursed = [{"name": "cursed", "label": fault, "fault": fault} for fault in ("segfault", "exit")]
    write_suite(["sketch"], tasks, [*cursed, SMALL])
    results = run(timeout=2)
    status = results.frame().set_index(["dataset", "task"]).status
    assert status["sbm"].to_dict() == {"scoring": "error", "preparing": "timeout", "contrary": "ok"}
    assert (results.failed, results.fits) == (8, 1)


@pytest.mark.parametrize(
    ("how", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 130)]
)
def test_a_killed_run_leaves_no_process_even_of_a_hung_plugin(how, status):
    write_suite(["sketch", {"name": "faulty", "fault": "hang"}], ["contrary"])
    process = start()
    wait_for(Path("hanging").exists)
    with pytest.raises(benchkit.InputError, match="another run is writing to results/s"):
        run()
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(how)
    assert process.wait(60) == status
    wait_for(lambda: all(map(gone, family)))
    assert rows(benchkit.load_results("results/s"), "error").status.to_dict() == {"sketch": "ok"}


def test_a_run_that_is_killed_as_it_writes_ends_with_the_numbers_of_an_unbroken_one():
    write_suite([{"name": "sketch", "sweep": {"dim": list(range(1, 41))}}], ["contrary"], seeds=2)
    moments = [
        lambda: Path("results/s/run.json").exists(),
        lambda: len(list(Path("cache/fits").glob("*/*"))) > 25,
        lambda: any(Path("results/s").glob("*tables.*")),
    ]
    for moment in moments:
        process = start()
        wait_for(moment)
        process.kill()
        process.wait()
    Path("results/s/.unfinished-0-results.csv").write_text("half")
    assert numbers(run()) == numbers(run(out="unbroken", cache=False))
    assert not list(Path("results").rglob(".unfinished*"))


def test_two_runs_share_a_cache():
    write_suite([{"name": "sketch", "sweep": {"dim": list(range(1, 31))}}], ["contrary"])
    assert [process.wait(120) for process in [start("--out", out) for out in "ab"]] == [0, 0]
    third = run()
    assert third.fits == 0
    assert numbers(third) == numbers(benchkit.load_results("a")) == numbers(run(out="b"))


def test_a_plugin_that_is_edited_during_the_run_stores_no_result_under_its_old_key():
    write_suite([{"name": "faulty", "fault": "hang"}, "sketch"], ["contrary"])
    process = start("--timeout", "2")
    wait_for(Path("hanging").exists)
    Path("toys.py").write_text(
        Path("toys.py").read_text().replace("adjacency @", "adjacency * 2 @")
    )
    assert process.wait(60) == 1
    assert "edited during" in rows(benchkit.load_results("results/s"), "error").reason["sketch"]


def test_a_cache_that_cannot_be_written_is_an_error_but_loses_no_result():
    write_suite(["sketch"], ["contrary"])
    Path("cache").write_text("a file")
    done = shell("run", "s.yaml")
    assert done.returncode == 2
    assert "error: cannot write " in done.stderr
    assert "The results in results/s are whole" in done.stderr
    Path("cache").unlink()
    assert run().reused == 1
