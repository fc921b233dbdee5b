"""The pluggy hooks through which methods, tasks and datasets register."""

import pluggy

from ..dataset import Dataset
from ..method import Method
from ..task import Task

hookimpl = pluggy.HookimplMarker("benchkit")
_hookspec = pluggy.HookspecMarker("benchkit")


@_hookspec
def benchkit_methods() -> list[type[Method]]:  # type: ignore[empty-body]
    """Return the plugin's method classes."""


@_hookspec
def benchkit_tasks() -> list[type[Task]]:  # type: ignore[empty-body]
    """Return the plugin's task classes."""


@_hookspec
def benchkit_datasets() -> list[type[Dataset]]:  # type: ignore[empty-body]
    """Return the plugin's dataset classes."""
