"""A disk that is really full, or really read-only: a small one, in a namespace of its own."""

import shlex
import subprocess
from pathlib import Path

import pytest

import benchkit

from .conftest import COMMAND, run, write_suite

_MOUNT = "mkdir -p disk && mount -t tmpfs -o size=1m none disk"


def on_small_disk(script):
    command = ["sh", "-c", f"unshare -rm sh -c {shlex.quote(f'{_MOUNT} || exit; {script}')}"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cat /dev/zero > disk/filler 2> /dev/null", "No space left on device"),
        ("mount -o remount,ro disk", "Read-only file system"),
    ],
)
def test_results_that_cannot_be_written_give_an_error_and_lose_nothing(fault, message):
    if on_small_disk("true").returncode:
        pytest.skip("needs unshare, and the right to mount a tmpfs in a namespace")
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
    if "space" in message:
        assert run(out="after", seeds=2).fits == 0, "what was fitted is in the cache"
