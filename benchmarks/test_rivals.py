"""One epoch of each trained rival, against the last release's, each in a process like a worker."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchkit._workers.parent import Launch, WarmParent
from tests.project.test_released_interface import released  # noqa: F401

UNSUPERVISED = ["gae", "vgae", "argva", "gmi", "mvgrl", "cca-ssg"]
CASES = {
    **{f"{name}-64": (name, {"dim": 64}) for name in UNSUPERVISED},
    **{f"{name}-default": (name, {}) for name in [*UNSUPERVISED, "gcn", "gat", "sage", "monet"]},
}


@pytest.fixture(scope="module")
def trainers(released, context):  # noqa: F811
    if context.device != "cpu":
        pytest.skip("a GPU is given many epochs at once")
    _, environment = WarmParent(Launch(threads=context.threads)).surroundings()

    def start(registry, **more):
        command = [sys.executable, "-P", Path(__file__).with_name("stepping.py"), registry]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=environment | more, **pipes)

    with (
        start("benchkit._plugins.registry") as ours,
        start("benchkit._registry", PYTHONPATH=str(released)) as theirs,
    ):
        yield ours, theirs


def loss_after(trainer, line=""):
    print(line, file=trainer.stdin, flush=True)
    return float(trainer.stdout.readline())


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("dataset", ["cora", "amazon-photo"])
def test_rival(dataset, case, trainers, load, context, race):
    load(dataset)
    name, parameters = CASES[case]
    order = json.dumps([dataset, name, parameters, context.device, context.threads])
    epochs = 5 if name == "argva" else 1  # with a round against the discriminator
    ours, theirs = (lambda t=t: [loss_after(t) for _ in range(epochs)] for t in trainers)
    try:
        first, second = (loss_after(trainer, order) for trainer in trainers)
        assert first == pytest.approx(second, rel=1e-3)
        notes = race(ours, {"release": theirs}, rounds=7 if dataset == "cora" else 3, seconds=0.1)
        notes |= {key: value / epochs for key, value in notes.items() if key.endswith(" ms")}
    finally:
        for trainer in trainers:
            print("end", file=trainer.stdin, flush=True)
