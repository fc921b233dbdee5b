"""A plugin's parameters, as the command line gives them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from .._contract import Plugin, parameter_types
from .._util.errors import InputError, SuiteError
from .._util.names import match
from .document import Node


def parse_settings(cls: type[Plugin], settings: Sequence[str]) -> dict[str, Any]:
    """KEY=VALUE, with values written and checked as in a suite."""
    types, values = parameter_types(cls), {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        try:
            value = yaml.compose(text, yaml.SafeLoader) if equals else None
        except (yaml.YAMLError, RecursionError):
            value = None
        if value is None:
            raise InputError(f"--set takes KEY=VALUE, such as dim=64, not {setting!r}")
        name = match(key, types, f"parameter of {cls.name}")
        try:
            values[name] = Node(Path("--set"), value).typed(types[name], f"{name} of {cls.name}")
        except SuiteError as error:
            raise SuiteError("--set", error.problem) from None
    return values
