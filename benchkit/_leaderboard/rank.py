"""`benchkit rank`: one method, on a leaderboard's terms, beside its stored rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._contract import Plugin, defaults_of, is_built_in, parameter_types
from .._engine.run import Options, execute
from .._plugins.registry import Registry
from .._plugins.usage.snapshot import Snapshot
from .._results.layout import layout_of
from .._results.shipped import stored_rows
from .._results.store import Store
from .._results.terms import of_budget
from .._reuse.keys import Keys
from .._reuse.validity import Validity
from .._suite.bundled import find_suite
from .._suite.load import load_suite, suite_from
from .._suite.model import Leaderboard, Suite, epochs_of
from .._suite.search import CHECKPOINTS
from .._suite.settings import parse_settings
from .._util.errors import InputError, SuiteError
from .board import board_in
from .newcomer import print_standing


@dataclass(frozen=True)
class Entrant:
    """A method, and the leaderboard's suite with that method added."""

    label: str
    whole: Suite
    registry: Registry
    remarks: list[str]
    """Of its terms, and where they are not the baselines'."""

    @classmethod
    def of(
        cls,
        method_name: str,
        given: Sequence[str],
        suite: str,
        quick: bool,
        plugins: Sequence[Path],
    ) -> "Entrant":
        """`given` are its settings, as KEY=VALUE."""
        registry = Registry(plugins)
        method = registry.find("method", method_name)
        settings = parse_settings(method, given)
        base = load_suite(path := find_suite(suite), registry)
        if (terms := base.leaderboard) is None:
            raise InputError(f"{path} has no leaderboard")
        if getattr(method, "needs_labels", False):
            raise InputError(
                f"{method.name} learns from labels, and a leaderboard ranks embeddings"
            )
        label = method.name + ("-yours" if method.name in terms.baselines else "")
        entry = {"name": method.name, "label": label, **settings}
        if axes := _axes(method, settings, terms):
            entry |= {"trials": terms.trials, "select": axes}
        name = f"rank-{method.name}" + ("-quick" if quick else "")
        try:
            whole = suite_from({"name": name, "extends": path, "methods": [entry]}, registry)
        except SuiteError as error:
            raise error.within("methods[0]") from None
        whole = whole.narrowed({"dataset": _datasets_to_fit(whole, terms, quick)}, None)
        return cls(label, whole, registry, list(_remarks(method, label, whole, terms)))

    @property
    def alone(self) -> Suite:
        return _only(self.whole, self.label)

    def rank(self, out: Path | None, options: Options) -> bool:
        """Fit it, and print its standing. Return whether it has a place."""
        directory = out or Path("results", self.whole.name)
        execute(self.whole, self.alone, self.registry, directory, options)
        board = board_in(Store(directory), self.whole)
        print_standing(board, self.label)
        return self.label in board.places


def baselines_of(whole: Suite) -> Store:
    """As the leaderboard's own suite stores them."""
    stored = stored_rows(whole.inherited[0])
    Validity(stored, whole, Keys(Snapshot()), {}).review()
    return stored


def _only(suite: Suite, label: str) -> Suite:
    """By its label alone, since a baseline may be the same plugin."""
    experiments = (
        replace(e, cells=[cell for cell in e.cells if cell.method.label == label])
        for e in suite.experiments
    )
    return replace(suite, experiments=[e for e in experiments if e.cells])


def _axes(method: type[Plugin], settings: Mapping[str, Any], terms: Leaderboard) -> dict[str, Any]:
    shared = {name: axis for name, axis in terms.select.items() if name in parameter_types(method)}
    axes = shared | _declared(method, terms)
    if late := _late_checkpoints(method, terms):
        early = [epochs for epochs in axes[CHECKPOINTS] if epochs not in [*late, terms.epochs]]
        axes[CHECKPOINTS] = [*early, terms.epochs]
    if is_built_in(method) and terms.checkpoints and CHECKPOINTS in axes:  # nobody can edit those
        axes[CHECKPOINTS] = axes[CHECKPOINTS][-terms.checkpoints :]
    return {name: axis for name, axis in axes.items() if name not in settings}


def _late_checkpoints(method: type[Plugin], terms: Leaderboard) -> list[int]:
    """Those of its own search that lie past the baselines' last."""
    axis = _declared(method, terms).get(CHECKPOINTS)
    if terms.epochs is None or not isinstance(axis, list | tuple):
        return []
    return [epochs for epochs in axis if isinstance(epochs, int) and epochs > terms.epochs]


def _declared(method: type[Plugin], terms: Leaderboard) -> dict[str, Any]:
    search = getattr(method, "search", None)
    return dict(search) if terms.own_search and isinstance(search, Mapping) else {}


def _datasets_to_fit(whole: Suite, terms: Leaderboard, quick: bool) -> list[str]:
    """Those that the baselines have. One that adds nothing to the score still has its table."""
    if quick and not terms.quick:
        raise InputError("this leaderboard names no datasets for --quick")
    board = board_in(baselines_of(whole), whole).narrowed(None, terms.quick if quick else None)
    if not (counted := [cell.dataset for cell in board.cells if cell.rows]):
        raise InputError(
            f"{whole.inherited[0]} has no valid rows to rank against, or too few to set a scale: "
            "run that suite"
        )
    return [*counted, *(dataset for _, dataset in board.left_out)]


def _remarks(method: type[Plugin], label: str, whole: Suite, terms: Leaderboard) -> Iterator[str]:
    section = layout_of(_only(whole, label)).experiments[0]
    place, cells = section.scorings[0].places[0], _only(whole, label).experiments[0].cells
    yield f"{label} gets {place.budget} a seed; a baseline gets {terms.trials} at most."
    for _, reason in of_budget(place, terms):
        yield f"warning: {label} will get no place: its `search` has {reason}"
    if not terms.own_search:
        yield "This leaderboard takes its defaults, and not its `search`. Change them with --set."
    elif not _declared(method, terms):
        yield (
            f"warning: {method.name} declares no `search`, so its own settings are not tuned, "
            "as the baselines' are"
        )
    if getattr(method, "needs_features", False):
        for name in terms.select.keys() - defaults_of(method).keys():
            yield f"warning: {method.name} has no `{name}`, which is searched for the baselines"
    widths = {getattr(candidate, "dim", None) for candidate in cells[0].method.candidates}
    if terms.dim and widths != {terms.dim}:
        own = "no `dim`" if None in widths else f"a `dim` of {max(filter(None, widths))}"
        yield (
            f"warning: {method.name} has {own}, where the baselines have {terms.dim} dimensions. "
            "With wider vectors it gets no place"
        )
    longest = max(epochs_of(candidate) or 0 for candidate in cells[0].method.candidates)
    if terms.epochs and longest > terms.epochs:
        yield (
            f"warning: {method.name} trains for up to {longest} epochs, "
            f"where the baselines stop at {terms.epochs}"
        )
    elif longest == terms.epochs and (late := _late_checkpoints(method, terms)):
        yield (
            f"It stops at {longest} epochs, as the baselines do, though its search goes to "
            f"{max(late)}. To train for longer, add --set epochs={max(late)}."
        )
