import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import yaml

import benchkit

COMMAND = [sys.executable, "-m", "benchkit"]
SMALL = {"name": "sbm", "communities": 3, "size": 40, "degree": 10, "features": 4}


def write_suite(methods, tasks=("classification",), datasets=(SMALL,), seeds=1, name="e"):
    experiment = {"name": name, "datasets": [*datasets], "methods": methods, "tasks": [*tasks]}
    suite = {"seeds": seeds, "plugins": ["toys.py"], "experiments": [experiment]}
    Path("s.yaml").write_text(yaml.safe_dump(suite))
    if not Path("toys.py").exists():
        shutil.copy(Path(__file__).with_name("toys.py"), "toys.py")


def run(**options):
    return benchkit.run("s.yaml", **{"jobs": 1, "quiet": True, "device": "cpu"} | options)


def rows(results, metric="accuracy"):
    frame = results.frame()
    return frame[frame.metric == metric].set_index("method")


def shell(*arguments, **environment):
    """The command in a process of its own."""
    command = [*COMMAND, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def on_small_disk(script):
    """With a disk of 1 MB at `disk`, in a namespace of its own."""

    def mounted(script):
        whole = f"mkdir -p disk && mount -t tmpfs -o size=1m none disk || exit; {script}"
        command = ["sh", "-c", f"unshare -rm sh -c {shlex.quote(whole)}"]
        return subprocess.run(command, capture_output=True, text=True)

    if mounted("true").returncode:
        pytest.skip("needs unshare, and the right to mount a tmpfs in a namespace")
    return mounted(script)


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("waited for a minute")


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def numbers(results):
    return results.frame()[["key", "metric", "value", "validation"]].fillna(-1).values.tolist()
