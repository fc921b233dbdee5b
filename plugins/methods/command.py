"""Other people's code, run as a program in its own environment."""

import os
import re
import shutil
import subprocess
import tempfile
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import PositiveInt

import benchkit

from ._exchange import read_vectors, write_edges, write_features

_LAST_LINES = 5
_OUR_PYTHON = ("PYTHONHOME", "PYTHONPATH", "VIRTUAL_ENV")
_THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@dataclass(frozen=True)
class Command(benchkit.Method):
    """Runs a program, such as the authors' script, on files of the training graph.

    The guide to running other people's code has an example, and the placeholders.
    """

    name = "command"
    _runs_other_code = True
    revision = 1

    arguments: tuple[str | int | float, ...]
    """The program and its arguments, with `{edges}`, `{out}` and the like to fill in."""
    directory: Path
    """The program's code. It runs in a fresh copy, less hidden entries and `__pycache__`."""
    dim: PositiveInt | None = None
    """If set, the width that the vectors must have."""
    output: str = "benchkit-vectors.txt"
    """The name of `{out}` within the copy. An `.npy` file has a row for each node, in order."""
    line: str = "{source} {target}"
    """The form of an edge's line. Add `{weight}` to pass the weights, divided by their mean."""
    first_id: Literal[0, 1] = 0
    """The first node's number: 0 or 1."""
    both_ways: bool = False
    """Write an undirected edge twice."""
    loops: bool = False
    """Give a node without edges a loop, for programs that count the nodes in the edge list."""
    directed: bool = False
    """Pass a directed graph as it is, not symmetrised."""

    def __post_init__(self) -> None:
        if isinstance(self.arguments, str) or not (self._uses("edges") or self._uses("features")):
            raise ValueError(
                "arguments must be a list that hands the program {edges} or {features}, "
                'such as [python, main.py, "{edges}", "{out}"]'
            )
        if self._uses("dim") and self.dim is None:
            raise ValueError("{dim} is among the arguments, so dim must be given")
        output = Path(self.output)
        if output.anchor or ".." in output.parts or not output.name:
            raise ValueError(f"output must name a file within the directory, not {self.output!r}")
        if set(re.findall(r"{(\w*)}", self.line)) - {"weight"} != {"source", "target"}:
            raise ValueError("line needs {source} and {target}, and may have {weight}")

    @property
    def needs_features(self) -> bool:  # type: ignore[override]
        return self._uses("features")

    @property
    def accepts_directed(self) -> bool:  # type: ignore[override]
        return self.directed

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> np.ndarray:
        if not Path(self.directory).is_dir():
            raise benchkit.InputError(f"there is no directory {self.directory}")
        with tempfile.TemporaryDirectory(prefix="benchkit-command-") as scratch:
            code, edges, features = (Path(scratch, f) for f in ("code", "edges.txt", "x.npy"))
            self._copy_to(code)
            out = code / self.output
            out.parent.mkdir(parents=True, exist_ok=True)
            out.unlink(missing_ok=True)  # the authors' own result would pass for this fit's
            if self._uses("edges"):
                write_edges(edges, graph, self.line, self.first_id, self.both_ways, self.loops)
            if self.needs_features:
                write_features(features, graph)
            values = {"edges": edges, "features": features, "out": out, "nodes": graph.num_nodes}
            values |= {name: getattr(context, name) for name in ("seed", "device", "threads")}
            _run(self._filled(values | {"dim": self.dim}), code, context)
            if not out.is_file():
                raise benchkit.InputError(
                    f"the program wrote no {self.output}: give it {{out}}, "
                    "or name the file that it writes in `output`"
                )
            return read_vectors(out, graph, self.first_id)

    def _uses(self, placeholder: str) -> bool:
        return any(f"{{{placeholder}}}" in str(argument) for argument in self.arguments)

    def _copy_to(self, code: Path) -> None:
        def left_out(folder: str, names: list[str]) -> list[str]:
            # The copy itself may lie within the directory.
            ours = [name for name in names if Path(folder, name).resolve() == code.parent.resolve()]
            return ours + [name for name in names if name[0] == "." or name == "__pycache__"]

        shutil.copytree(self.directory, code, ignore=left_out, ignore_dangling_symlinks=True)
        for path in [code, *code.rglob("*")]:  # the original may be read-only
            path.chmod(path.stat().st_mode | 0o200)

    def _filled(self, values: Mapping[str, object]) -> list[str]:
        program, *rest = (
            re.sub(r"{(\w+)}", lambda found: str(values.get(found[1], found[0])), str(argument))
            for argument in self.arguments
        )
        if any(
            part[0] == "." for part in Path(program).parts
        ):  # such as .venv, which is not copied
            program = str(Path(self.directory).absolute() / program)
        return [str(Path(program).expanduser()) if program[:1] == "~" else program, *rest]


def _run(arguments: list[str], folder: Path, context: benchkit.Context) -> None:
    environment = {name: value for name, value in os.environ.items() if name not in _OUR_PYTHON}
    environment |= dict.fromkeys(_THREADS, str(context.threads))
    environment["PYTHONHASHSEED"] = str(context.seed)
    try:
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="backslashreplace",
        )
    except OSError as error:
        raise benchkit.InputError(
            f"cannot run {arguments[0]!r}: {error.strerror}. No shell reads the arguments, "
            "so give each word as an item of the list"
        ) from None
    last: deque[str] = deque(maxlen=_LAST_LINES)
    with process:
        try:
            for line in process.stdout or ():
                print(line, end="")
                last.append(line.strip()[-200:])
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        said = " | ".join(filter(None, last)) or "it printed nothing"
        raise RuntimeError(f"{arguments[0]} ended with status {process.returncode}: {said}")


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [Command]
