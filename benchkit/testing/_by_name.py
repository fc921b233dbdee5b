"""`benchkit check`."""

from collections.abc import Sequence
from pathlib import Path

from .._plugins.registry import Registry, build
from .._suite.settings import parse_settings
from . import Finding, check


def check_by_name(
    name: str, plugins: Sequence[Path] = (), settings: Sequence[str] = (), device: str = "auto"
) -> list[Finding]:
    """Of every method, task or dataset of that name."""
    found = [build(cls, parse_settings(cls, settings)) for cls in Registry(plugins).named(name)]
    return [finding for plugin in found for finding in check(plugin, device)]
