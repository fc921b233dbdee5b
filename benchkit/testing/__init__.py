"""The conformance kit: what every method, task and dataset must do."""

import warnings
from dataclasses import dataclass
from functools import partial

from .._contract import Plugin
from .._plugins.files import with_local_modules
from .._util.errors import describe
from .._workers.device import check_device, limited_threads, usable_gpus
from ..dataset import Dataset
from ..method import Method
from ..task import Task
from . import _datasets, _methods, _tasks
from ._shared import NotApplicable

__all__ = ["Finding", "assert_conforms", "check"]

_PLACE = "put every tensor and module on context.device, and read them with .numpy(force=True)"


@dataclass(frozen=True)
class Finding:
    """The outcome of one check and, if it failed, how to fix the plugin."""

    check: str
    status: str
    """passed, failed or skipped."""
    detail: str = ""
    fix: str = ""

    def __str__(self) -> str:
        detail = f": {self.detail}" if self.detail else ""
        return f"{self.status:7} {self.check}{detail}" + (
            f"\n        Fix: {self.fix}" if self.fix else ""
        )


def check(plugin: Plugin, device: str = "auto") -> list[Finding]:
    """Run every check on a method, task or dataset, built with the parameters to try.

    They run on the CPU. If `device` gives a GPU, a method or a task is also tried there.
    """
    kinds = {Method: _methods.CHECKS, Task: _tasks.CHECKS, Dataset: _datasets.CHECKS}
    checks = next((checks for kind, checks in kinds.items() if isinstance(plugin, kind)), None)
    if checks is None:
        raise TypeError(f"expected an instance of a method, task or dataset, not {plugin!r}")
    if not isinstance(plugin, Dataset):
        on_gpu = _methods.on_gpu if isinstance(plugin, Method) else _tasks.on_gpu
        for gpu in usable_gpus(check_device(device), warnings.warn)[:1]:
            checks = checks | {f"works on {gpu.name}": (partial(on_gpu, device=gpu.name), _PLACE)}
    findings = []
    for name, (test, fix) in checks.items():
        try:
            # As in a job. On more threads, some of torch's sums come out in a varying order.
            with (
                warnings.catch_warnings(action="ignore"),
                limited_threads(1),
                with_local_modules(plugin),
            ):
                fault = test(plugin)
        except NotApplicable as why:
            findings.append(Finding(name, "skipped", str(why)))
            continue
        except (Exception, SystemExit) as error:
            fault = describe(error)
        findings.append(Finding(name, "failed", fault, fix) if fault else Finding(name, "passed"))
    return findings


def assert_conforms(plugin: Plugin) -> None:
    """For pytest: raise `AssertionError` with each failure and how to fix it."""
    if failures := [str(finding) for finding in check(plugin) if finding.status == "failed"]:
        raise AssertionError("\n".join([f"{plugin.name} does not conform:", *failures]))
