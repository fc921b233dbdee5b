"""The stages of the check, each within its time, and the archive of their output."""

import os
import signal
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from . import ROOT, pack

SHARES = {"paper": 0.5, "tests": 0.3, "epochs": 0.2}
"""Of the time. What one stage leaves goes to the next."""
_RESULTS = "results/gpu"
_SECONDS_TO_STOP, _SECONDS_TO_ARCHIVE = 8, 4
_MOST_TEST_PROCESSES = 6
_MACHINE = """
import sys
from benchkit import InputError
from benchkit._workers.device import hardware, library_versions, resolve_devices
try:
    print(hardware(resolve_devices(sys.argv[1])), library_versions(), sys.version, sep="\\n")
except InputError as error:
    sys.exit(f"error: {error}")
"""

Command = Sequence[str]


def commands_of(stage: str, device: str, logs: Path) -> list[Command]:
    """Each is what follows `python`."""
    if stage == "machine":
        return [["-c", _MACHINE, device]]
    if stage == "paper":
        run = ["-m", "benchkit", "run", "suites/paper.yaml", "--dataset", "cora", "--seeds", "1"]
        run += ["--device", device, "--out", _RESULTS]
        if (ROOT / _RESULTS).exists():
            run.append("--no-cache")  # or its earlier rows would pass for new ones
        return [run, ["-m", "gpu_check.agreement", "results/paper", _RESULTS]]
    pytest = ["-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
    if stage == "tests":
        processes = ["--numprocesses", "auto", "--maxprocesses", str(_MOST_TEST_PROCESSES)]
        return [[*pytest, "-m", "gpu", "-rfE", *processes, "tests"]]
    graphs = "cora" if device == "cpu" else "cora or physics or million"
    options = ["--benchmark-quiet", f"--benchmark-json={logs / 'epochs.json'}", "--device", device]
    return [[*pytest, "benchmarks/test_epochs.py", "-k", graphs, *options]]


def check(stages: Sequence[str], device: str, seconds: float, archive: Path) -> int:
    end = time.monotonic() + seconds - _SECONDS_TO_STOP - _SECONDS_TO_ARCHIVE
    # A shell's `&` ignores SIGINT, and so would the stages, which are stopped by it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name, tarfile.open(archive, "w:gz") as packed:
        scratch, outcomes, lines = Path(name), dict.fromkeys(["machine", *stages], "not run"), []
        (logs := scratch / "logs").mkdir()
        try:
            environment, remark = pack.opened(scratch / "site")
            environment |= {"BENCHKIT_CACHE": str(scratch / "cache"), "PYTHONUNBUFFERED": "1"}
            lines.append(remark)
            for index, stage in enumerate(outcomes):
                start, left = time.monotonic(), sum(SHARES[s] for s in stages[max(index - 1, 0) :])
                deadline = start + (end - start) * SHARES.get(stage, left) / left
                outcomes[stage] = "interrupted"
                commands = commands_of(stage, device, logs)
                own = environment | ({"BENCHKIT_KERNELS": "gpu"} if stage == "epochs" else {})
                outcomes[stage] = _run(commands, own, logs / f"{stage}.txt", deadline)
                lines.append(f"{stage} took {time.monotonic() - start:.0f} s.")
                if outcomes["machine"] != "passed":
                    break
        except KeyboardInterrupt:
            pass
        finally:
            lines += [f"{stage}: {outcome}" for stage, outcome in outcomes.items()]
            if device == "cpu":
                lines.append("This was a rehearsal: nothing ran on a GPU, and its tests skipped.")
            (logs / "summary.txt").write_text("\n".join(lines) + "\n")
            packed.add(logs, "gpu")
            if outcomes.get("paper", "not run") != "not run" and (ROOT / _RESULTS).is_dir():
                packed.add(ROOT / _RESULTS, "gpu/results")
    print("", *lines, f"Archive: {archive}", sep="\n")
    return int(set(outcomes.values()) != {"passed"})


def _run(
    commands: Sequence[Command], environment: Mapping[str, str], log: Path, deadline: float
) -> str:
    """Each runs although the one before it failed, since part of a run can still be compared."""
    statuses = []
    for command in commands:
        process = subprocess.Popen(
            [sys.executable, *command],
            cwd=ROOT,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        copier = threading.Thread(target=_copy_output, args=[process, log], daemon=True)
        copier.start()
        try:
            statuses.append(process.wait(max(deadline - time.monotonic(), 0)))
        except subprocess.TimeoutExpired:
            return "out of time"
        finally:
            _stop(process)
            copier.join(1)
    return "failed" if any(statuses) else "passed"


def _copy_output(process: "subprocess.Popen[bytes]", log: Path) -> None:
    assert process.stdout
    with log.open("ab", buffering=0) as file:
        while chunk := os.read(process.stdout.fileno(), 2**16):
            file.write(chunk)
            sys.stdout.buffer.write(chunk)
            sys.stdout.flush()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """First as by Ctrl-C, on which a run saves its rows and pytest says what failed."""
    for how in (signal.SIGINT, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, how)
            process.wait(_SECONDS_TO_STOP)
