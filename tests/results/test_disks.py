"""A disk that is really full, or really read-only: a small one, in a namespace of its own."""

import shlex
from pathlib import Path

import pytest

import benchkit

from ..engine.runs import COMMAND, on_small_disk, run, write_suite

pytestmark = pytest.mark.runs


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cat /dev/zero > disk/filler 2> /dev/null", "No space left on device"),
        ("mount -o remount,ro disk", "Read-only file system"),
    ],
)
def test_results_that_cannot_be_written_give_an_error_and_lose_nothing(fault, message):
    write_suite(["sketch"], ["contrary"])
    before = run(out="before").frame()
    command = shlex.join([*COMMAND, "run", "s.yaml", "--seeds", "2", "--out", "disk/s"])
    done = on_small_disk(f"cp -r before disk/s; {fault}; {command}; echo $?; cp -r disk/s after")
    assert done.stdout.split()[-1] == "2"
    assert "error: cannot write disk/s" in done.stderr
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert benchkit.load_results("after").frame().equals(before)
    assert not list(Path("after").glob(".unfinished*"))


def test_what_was_fitted_while_the_disk_filled_up_is_in_the_cache():
    write_suite(["sketch", {"name": "faulty", "fault": "fill"}], ["contrary"])
    command = shlex.join([*COMMAND, "run", "s.yaml", "--jobs", "1", "--out", "disk/s"])
    assert "No space left on device" in on_small_disk(command).stderr
    again = run(out="after")
    assert (again.fits, again.failed) == (0, 0)
