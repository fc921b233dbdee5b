"""`benchkit rank`: one method, on a leaderboard's terms, beside its stored rows."""

import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from .._contract import Plugin, defaults_of, parameter_types
from .._engine.run import Options, execute
from .._plugins.registry import Registry
from .._plugins.usage.snapshot import Snapshot
from .._results.layout import layout_of
from .._results.records import ROUNDING, CellSeed, Record
from .._results.runs import draw_alike
from .._results.shipped import stored_rows
from .._results.statistics import noise_between
from .._results.store import Store
from .._reuse.keys import Keys
from .._reuse.validity import Validity
from .._suite.bundled import find_suite
from .._suite.load import load_suite, suite_from
from .._suite.model import Leaderboard, Suite, criterion_of, epochs_of
from .._suite.search import CHECKPOINTS
from .._suite.settings import parse_settings
from .._util.errors import InputError, SuiteError
from .board import board_in
from .newcomer import print_standing

_SAMPLE, _FALSE_ALARMS = 6, 0.01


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
        whole = whole.narrowed({"dataset": _scaled_datasets(whole, terms, quick)}, None)
        return cls(label, whole, registry, list(_remarks(method, label, whole, terms)))

    def rank(self, out: Path | None, options: Options) -> bool:
        """Fit it, and print its standing. Return whether it has a place."""
        directory, wanted = out or Path("results", self.whole.name), _only(self.whole, self.label)
        execute(self.whole, wanted, self.registry, directory, options)
        board = board_in(Store(directory), self.whole)
        print_standing(board, self.label)
        return self.label in board.ranks()

    def verify(self, submitted: Path, options: Options) -> bool:
        """Print how some of a folder's rows compare with new fits. Return whether all agree."""
        lines = list(self._faults_in(submitted, options))
        for line, is_amiss in lines:
            print(f"{'differs' if is_amiss else 'agrees'}: {line}")
        return not any(is_amiss for _, is_amiss in lines)

    def _faults_in(self, submitted: Path, options: Options) -> Iterator[tuple[str, bool]]:
        """Refit a random sample of a folder's rows: a line for each, and whether it is amiss."""
        theirs, wanted = Store.existing(submitted), _only(self.whole, self.label)
        Validity(theirs, self.whole, Keys(Snapshot()), {}).review()
        cells = {(cell.id, seed): cell for cell, seed in wanted.seeded_cells()}
        valid = [p for p in cells if (r := theirs.records.get(p)) and not r.stale and not r.failed]
        if len(valid) < len(cells):
            yield f"{len(valid)} of {len(cells)} results are there, and of this method", True
            return
        sample = frozenset(random.SystemRandom().sample(valid, min(_SAMPLE, len(valid))))
        ours = self._refitted(sample, options)
        for place in sorted(sample):
            cell, sent, new = cells[place], theirs.records[place], ours.records[place]
            where, metric = f"{cell.task.title} on {cell.dataset.title}", criterion_of(cell.task)
            line, is_amiss = _compared(sent, new, metric)
            if is_amiss and not draw_alike(theirs.run_of(sent), ours.run_of(new)):
                seeds = frozenset(at for at in cells if at[0] == cell.id)
                again = self._refitted(seeds, options)
                pairs = [(theirs.records[at], again.records[at]) for at in seeds]
                more, is_amiss = _compared_over_seeds(pairs, metric)
                line += f". {more}"
            yield f"{where}, seed {place[1]}: {line}", is_amiss

    def _refitted(self, sample: frozenset[CellSeed], options: Options) -> Store:
        wanted = _only(self.whole, self.label)
        options = replace(options, sample=sample, cache=False, quiet=True)
        with tempfile.TemporaryDirectory() as folder:
            execute(replace(wanted, leaderboard=None), wanted, self.registry, Path(folder), options)
            return Store(Path(folder))


def _compared(theirs: Record, ours: Record, metric: str) -> tuple[str, bool]:
    """By the ranked metric alone: another processor moves others, such as ARI, further."""
    old, new = theirs.scores.get(metric), ours.scores.get(metric)
    if old is None or new is None:
        return f"{theirs['status']}, here {ours['status']}", old != new or ours.failed
    line, is_amiss = f"{metric} {old:.3f}, here {new:.3f}", ours.differs_from(theirs, metric)
    if is_amiss and (margin := _margin_over(theirs["params"], ours)) is not None:
        line += f". Validation chose other settings here, by a margin of {margin:.4f}"
    return line, is_amiss


def _compared_over_seeds(pairs: Sequence[tuple[Record, Record]], metric: str) -> tuple[str, bool]:
    """By the spread of our own seeds, since a submission could widen its own."""
    theirs, ours = (
        [record.scores[metric] for record in side if metric in record.scores]
        for side in zip(*pairs, strict=True)
    )
    cause = "The two devices draw other random numbers"
    if len(pairs) < 2 or not len(pairs) == len(theirs) == len(ours):
        return f"{cause}, and too few seeds have a score to allow for that", True
    old, new = fmean(theirs), fmean(ours)
    allowed = max(ROUNDING, noise_between(ours, len(ours), _FALSE_ALARMS))
    means = f"{old:.3f}, here {new:.3f}, where {allowed:.3f} apart would be chance"
    return f"{cause}; the mean of {len(ours)} seeds is {means}", abs(old - new) > allowed


def _margin_over(params: str, record: Record) -> float | None:
    """How narrowly these settings lost on validation, if they were tried and lost."""
    if params == record["params"]:
        return None
    scored = [
        (trial, float(trial["validation"]))
        for trial in record.rows("trials")
        if trial["validation"]
    ]
    won = [x for t, x in scored if t["params"] == record["params"] and t["times_chosen"] != "0"]
    lost = [x for t, x in scored if t["params"] == params]
    return min((abs(winner - loser) for winner in won for loser in lost), default=None)


def _only(suite: Suite, label: str) -> Suite:
    """By its label alone, since a baseline may be the same plugin."""
    experiments = (
        replace(e, cells=[cell for cell in e.cells if cell.method.label == label])
        for e in suite.experiments
    )
    return replace(suite, experiments=[e for e in experiments if e.cells])


def _axes(method: type[Plugin], settings: Mapping[str, Any], terms: Leaderboard) -> dict[str, Any]:
    shared = {name: axis for name, axis in terms.select.items() if name in parameter_types(method)}
    axes = shared | _declared(method)
    if late := _late_checkpoints(method, terms):
        early = [epochs for epochs in axes[CHECKPOINTS] if epochs not in [*late, terms.epochs]]
        axes[CHECKPOINTS] = [*early, terms.epochs]
    return {name: axis for name, axis in axes.items() if name not in settings}


def _late_checkpoints(method: type[Plugin], terms: Leaderboard) -> list[int]:
    """Those of its own search that lie past the baselines' last."""
    axis = _declared(method).get(CHECKPOINTS)
    if terms.epochs is None or not isinstance(axis, list | tuple):
        return []
    return [epochs for epochs in axis if isinstance(epochs, int) and epochs > terms.epochs]


def _declared(method: type[Plugin]) -> dict[str, Any]:
    search = getattr(method, "search", None)
    return dict(search) if isinstance(search, Mapping) else {}


def _scaled_datasets(whole: Suite, terms: Leaderboard, quick: bool) -> list[str]:
    """Those on which a score would count."""
    if quick and not terms.quick:
        raise InputError("this leaderboard names no datasets for --quick")
    stored = stored_rows(whole.inherited[0])
    Validity(stored, whole, Keys(Snapshot()), {}).review()
    cells = (c for c in board_in(stored, whole).cells if c.rows)
    datasets = [c.dataset for c in cells if not quick or c.dataset in terms.quick]
    if not datasets:
        raise InputError(f"{whole.inherited[0]} has no valid rows to rank against: run that suite")
    return datasets


def _remarks(method: type[Plugin], label: str, whole: Suite, terms: Leaderboard) -> Iterator[str]:
    section = layout_of(_only(whole, label)).experiments[0]
    place, cells = section.scorings[0].places[0], _only(whole, label).experiments[0].cells
    yield f"{label} gets {place.budget} a seed; a baseline gets {terms.trials} at most."
    if not _declared(method):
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
        yield f"warning: {method.name} has {own}, where the baselines have {terms.dim} dimensions"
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
