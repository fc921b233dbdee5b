"""`extends`: a suite that adds to another's experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .bundled import find_suite
from .document import Node

Parts = dict[str, Node]
"""An experiment's values, by key."""

_ADDED = ("datasets", "methods", "tasks", "embeddings", "published", "plots", "claims")
_REPLACED = ("description", "seeds", "most_seeds")
_MOST_LEVELS = 8


@dataclass(frozen=True)
class Extension:
    suite: Path
    results: Path | None
    """If the suite says where its rows are."""

    @classmethod
    def read(cls, node: Node, extending: Sequence[Path]) -> "Extension":
        """`extending` are the files that have led here."""
        keys, folder = ["suite", "results"], node.path.parent
        given = node.mapping(keys, "extends", ["suite"]) if node.is_mapping else {"suite": node}
        name = given["suite"].text("extends")
        with given["suite"].blamed():
            suite = find_suite(name, folder)
        if suite.resolve() in [path.resolve() for path in extending]:
            node.fail(f"{suite} would extend itself")
        if len(extending) > _MOST_LEVELS:
            node.fail(f"suites may extend each other {_MOST_LEVELS} deep at most")
        if "results" not in given:
            return cls(suite, None)
        results = folder / given["results"].text("results")
        if not (results / "run.json").is_file():
            given["results"].fail(f"{results} is no results folder: it has no run.json")
        return cls(suite, results)

    def stored(self, name: str) -> Path:
        """Where the rows of that suite are looked for."""
        shipped = self.suite.with_suffix(".results.zip")
        return self.results or (shipped if shipped.is_file() else Path("results", name))


@dataclass(frozen=True)
class _Joined(Node):
    """A list that continues another, of another file."""

    first: Node

    def items(self, what: str) -> list[Node]:
        return self.first.items(what) + super().items(what)


def added_to(base: Parts, more: Mapping[str, Node]) -> Parts:
    parts = dict(base)
    for key, node in more.items():
        if key in _ADDED:
            parts[key] = _Joined(node.path, node.yaml, base[key]) if key in base else node
        elif key in _REPLACED:
            parts[key] = node
        elif key != "name":
            node.fail(
                f"this experiment is the extended suite's, whose {key} it keeps: "
                f"it may add {', '.join(_ADDED)}; set {', '.join(_REPLACED)}; "
                "or have a name of its own"
            )
    return parts
