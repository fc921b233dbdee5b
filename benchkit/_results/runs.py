"""The runs that made a folder's rows, with each of their resolved suites kept once."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from .._util.errors import not_ours
from .parts import hash_of

FOLDER = "suites"


@dataclass
class _Entry:
    label: str
    name: str
    variant: dict[str, Any]
    candidates: list[Any]
    on: list[str]


@dataclass
class _Experiment:
    name: str
    datasets: list[_Entry]
    methods: list[_Entry] = field(default_factory=list)
    tasks: list[_Entry] = field(default_factory=list)


@dataclass
class _Suite:
    """What every reader relies on. A suite says more."""

    experiments: list[_Experiment]
    name: str = ""


_SUITE = TypeAdapter(_Suite)


def draw_alike(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Whether a seed gives two runs the same random numbers, and so the same scores.

    On a GPU they depend on its model, and the order of its sums varies from run to run.
    """
    on_cpus = first.get("device") == second.get("device") == "cpu"
    return on_cpus and first.get("kernels", True) == second.get("kernels", True)


def check_suite(suite: Any) -> None:
    """Raises `ValueError`."""
    _SUITE.validate_python(suite)


class Runs:
    """Oldest first. Going through them gives each with its suite, which is read only then."""

    def __init__(self, folder: Path, listed: Iterable[dict[str, Any]] = ()) -> None:
        self._folder = folder
        self.listed = {run["id"]: run for run in listed}
        """By id, as run.json has them: with the hash of the suite."""
        self._packed: dict[str, bytes] = {}
        self._suites: dict[str, dict[str, Any]] = {}
        for name in {str(run["suite"]) for run in self.listed.values()}:
            if not name.isalnum():
                raise not_ours(folder / "run.json")
            self._packed[name] = (folder / _file_name(name)).read_bytes()
            if hash_of(self._packed[name]) != name:
                raise not_ours(folder / _file_name(name))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (run | {"suite": self._suite(run["suite"])} for run in self.listed.values())

    @property
    def fingerprints(self) -> dict[str, str]:
        """The hash of each dataset, as the last run to load it found it."""
        return {k: data for run in self.listed.values() for k, data in run["datasets"].items()}

    @property
    def files(self) -> dict[str, bytes]:
        names = (run["suite"] for run in self.listed.values())
        return {_file_name(name): self._packed[name] for name in names}

    def add(self, run: Mapping[str, Any]) -> None:
        """In the place of any run with its id."""
        text = json.dumps(run["suite"], separators=(",", ":"), default=str).encode()
        packed = gzip.compress(text, mtime=0)
        self._packed[name := hash_of(packed)] = packed
        self.listed[run["id"]] = json.loads(json.dumps({**run, "suite": name}, default=str))

    def take(self, other: "Runs", ids: set[str]) -> None:
        """They come before this folder's own."""
        taken = {name: run for name, run in other.listed.items() if name in ids}
        self._packed = other._packed | self._packed
        self.listed = {k: run for k, run in taken.items() if k not in self.listed} | self.listed

    def copy_experiment(self, run_id: str, old: str, new: str) -> None:
        """Have a run describe one of its experiments under another name too."""
        if (run := self.listed.get(run_id)) is None:
            return
        suite = self._suite(run["suite"])
        described = {experiment["name"]: experiment for experiment in suite["experiments"]}
        if new not in described and old in described:
            experiments = [*suite["experiments"], described[old] | {"name": new}]
            self.add(run | {"suite": suite | {"experiments": experiments}})

    def _suite(self, name: str) -> dict[str, Any]:
        if name not in self._suites:
            try:
                check_suite(suite := json.loads(gzip.decompress(self._packed[name])))
            except (ValueError, EOFError, RecursionError, gzip.BadGzipFile, zlib.error):
                raise not_ours(self._folder / _file_name(name)) from None
            self._suites[name] = suite
        return self._suites[name]


def _file_name(suite_hash: str) -> str:
    return f"{FOLDER}/{suite_hash}.json.gz"
