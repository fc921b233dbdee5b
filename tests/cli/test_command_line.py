import json
import os
import pty
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from ..engine.runs import COMMAND, shell, write_suite


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["run", "paper", "--dry-run"]])
def test_quick_commands_do_not_import_torch(arguments):
    done = shell(*arguments, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "typer" in imported
    assert not imported & {"torch", "numba", "sklearn", "pandas", "matplotlib"}


@pytest.mark.runs
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["papr"], "Did you mean 'paper'"),
        (["quick", "--method", "dmcc"], "Did you mean 'dmc'"),
        (["quick", "--seeds", "0"], "seeds must be at least 1"),
        (["quick", "--device", "gpu"], "unknown device 'gpu'"),
        (["quick", "--device", "cuda"], "finds 0 CUDA devices"),
        (["quick", "--timeout", "0"], "seconds above 0"),
        (["quick", "--memory-limit", "4"], "a number with a unit"),
        (["quick", "--shard", "3/2"], "I from 1 to N"),
        (["s.yaml"], "s.yaml:"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(arguments, message):
    write_suite(["skech"])
    done = shell("run", *arguments, CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert not Path("results").exists()


@pytest.mark.runs
def test_a_failed_cell_exits_1_and_a_log_gets_plain_lines():
    write_suite(["faulty", "sketch"])
    done = shell("run", "s.yaml")
    assert done.returncode == 1
    assert "faulty on sbm, classification: RuntimeError: on purpose" in done.stderr
    assert "[1/3]" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr
    assert "0 reused, 2 new from 2 fits, 0 skipped, 1 failed" in done.stdout


@pytest.mark.runs
def test_a_terminal_gets_a_bar_with_the_time_left():
    write_suite(["sketch"])
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    command = [*COMMAND, "run", "s.yaml"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        while b"0:00:00 left" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert "━" in shown.decode(errors="ignore")


@pytest.mark.runs
def test_results_depend_on_neither_the_hash_seed_nor_the_jobs():
    trained = [{"name": name, "dim": 4, "epochs": 5} for name in ("dmc", "dgi", "gic")]
    others = [{"name": "deepwalk", "dim": 4, "walks": 1}, {"name": "spectral", "dim": 4}]
    write_suite(trained + others, ["classification", "link-prediction"], seeds=2)
    for n in "12":
        done = shell(
            "run",
            "s.yaml",
            "--no-cache",
            "--device",
            "cpu",
            "--jobs",
            n,
            "--out",
            n,
            PYTHONHASHSEED=n,
        )
        assert done.returncode == 0, done.stderr
    one, two = (
        pd.read_csv(f"{n}/results.csv")[["key", "metric", "value", "validation"]] for n in "12"
    )
    assert one.equals(two)
    assert one[one.metric == "ap"].value.is_unique, "different seeds differ"


def test_list_finds_files_and_entry_points_and_survives_broken_ones():
    write_suite(["sketch"])
    Path("site/toys-1.dist-info").mkdir(parents=True)
    Path("site/toys-1.dist-info/METADATA").write_text("Name: toys\nVersion: 1\n")
    Path("site/toys-1.dist-info/entry_points.txt").write_text(
        "[benchkit]\na = absent\nb = installed\n"
    )
    Path("site/installed.py").write_text(Path("toys.py").read_text() + "# another")
    for arguments, path in [([], "site"), (["--plugin", "toys.py"], "")]:
        listed = json.loads(shell("list", "--json", *arguments, PYTHONPATH=path).stdout)
        methods = {item["name"]: item for item in listed["methods"]}
        assert methods["sketch"]["parameters"] == {"dim": 16}
        assert "dmc" in methods
        assert [item["name"] for item in listed["broken"]] == (["absent"] if path else [])

    clash = shell("list", "--plugin", "toys.py", PYTHONPATH="site")
    assert clash.returncode == 2
    assert "the method 'sketch': installed and toys.py" in clash.stderr


def test_a_name_that_the_terminal_cannot_show_is_escaped():
    Path("e.csv").write_text("source,target\nZoë,Ann\n", "utf-8")
    done = shell("inspect", "e.csv", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert (done.returncode, "Zo\\xeb" in done.stdout) == (0, True)
