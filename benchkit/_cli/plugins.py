"""The commands for plugins."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .shared import Device, Json, Plugins, Settings, plain_errors

_Section = StrEnum("_Section", "methods tasks datasets suites")
_Kind = StrEnum("_Kind", "method task dataset")
_Template = StrEnum("_Template", "plain layers pyg")


def list_(
    kind: Annotated[
        _Section | None,
        Argument(case_sensitive=False, help="methods, tasks, datasets or suites. Default: all."),
    ] = None,
    as_json: Json = False,
    plugin: Plugins = None,
) -> None:
    """List the methods, tasks, datasets and bundled suites, with their parameters."""
    from .._suite.catalogue import catalogue, catalogue_text

    with plain_errors():
        sections = catalogue(kind and kind.value, plugin or ())
        print(json.dumps(sections, indent=2, default=str) if as_json else catalogue_text(sections))


def new(
    kind: Annotated[_Kind, Argument(case_sensitive=False, help="method, task or dataset.")],
    name: Annotated[str, Argument(help="What suites will call it.")],
    template: Annotated[
        _Template,
        Option(metavar="plain|layers|pyg", help="The last two start a graph neural network."),
    ] = _Template.plain,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The folder to write.", show_default="NAME")
    ] = None,
) -> None:
    """Write a plugin package that works as it is, with a test and a suite."""
    from .._plugins.scaffold import create

    with plain_errors():
        folder = out or Path(name)
        for path in create(kind.value, name, template.value, folder):
            print(f"wrote {path}")
        print(f"Try it: benchkit run {folder / 'suite.yaml'}")


def check(
    name: Annotated[str, Argument(help="A method, task or dataset.")],
    plugin: Plugins = None,
    settings: Settings = None,
    device: Device = "auto",
) -> None:
    """Check that a plugin keeps its contract. Exits 1 if it does not."""
    from ..testing._by_name import check_by_name

    with plain_errors():
        findings = check_by_name(name, plugin or (), settings or (), device)
    print(*findings, sep="\n")
    raise typer.Exit(1 if any(finding.status == "failed" for finding in findings) else 0)
