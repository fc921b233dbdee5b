"""The labels, features and splits of a graph's nodes, from wherever each is kept."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow.compute as pc

from ..._util.errors import InputError
from . import column_kinds, copies, label_times, names, targets
from . import features as _features
from . import labels as _labels
from .advice import option
from .encoding import Recipe
from .joining import NodeTable, NodeValues, positional
from .notes import Notes
from .options import ReadingOptions
from .raw import RawGraph
from .recoding import FeatureTable

Role = Literal["labels", "features", "splits"]
Opener = Callable[[Path, Role], NodeTable | NodeValues]

_ONLY_LABELS = names.LABEL[:5]  # the other names are as often those of features


class NodeData:
    def __init__(
        self,
        file: ReadingOptions,
        raw: RawGraph,
        rows: NodeTable | None,
        notes: Notes,
        open_file: Opener,
        encoding: Sequence[Recipe] = (),
        may_lack_features: bool = False,
    ) -> None:
        """`rows` is the table that the graph's own file has about its nodes.

        `encoding` is that of an earlier reading, by which the features are then made.
        """
        if file.label_column and file.value_column:
            raise InputError(f"give either {option('label_column')} or {option('value_column')}")
        self._file, self._raw, self._rows, self._notes = file, raw, rows, notes
        self._open_file, self._may_lack_features = open_file, may_lack_features
        self._opened: list[NodeTable | NodeValues] = []
        self._taken: dict[Path, list[int]] = {}
        self.splits = self._read_splits()
        self.targets: np.ndarray | None = None
        self.labels = self._read_labels()
        self.label_times = self._read_label_times()
        self.texts: list[str] | None = None
        self.table: FeatureTable | None = None
        self.features = self._read_features(encoding)
        for source in {id(s): s for s in (rows, *self._opened)}.values():
            if isinstance(source, NodeTable):
                self._account_for(source)

    def _account_for(self, source: NodeTable) -> None:
        table, notes = source.table, self._notes
        notes.count(table.path, table.skipped)
        if source.id_column is not None:
            notes.say(table.path, f"ids are {table.title(source.id_column)}")
        taken = set(self._taken.get(table.path, ()))
        if left := [column for column in source.free if column not in taken]:
            notes.say(table.path, f"not used, of the nodes: {table.titles(left)}")
            notes.node_columns_left += [table.name(c) or table.title(c) for c in left]

    def _open(self, path: Path) -> NodeTable | NodeValues:
        """The labels' file, or else the features', which may have further columns."""
        return self._open_as(path, "labels" if path == self._file.labels else "features")

    def _open_as(self, path: Path, role: Role) -> NodeTable | NodeValues:
        if path == self._file.path and self._rows:
            return self._rows
        self._opened.append(self._open_file(path, role))
        return self._opened[-1]

    def _read_splits(self) -> list[Sequence[np.ndarray]]:
        file = self._file
        splits: list[Sequence[np.ndarray]] = []
        path = file.splits or file.labels or file.features
        source: NodeTable | NodeValues | None = self._rows
        if path:
            source = self._open_as(path, "splits") if file.splits else self._open(path)
        if not isinstance(source, NodeTable):
            if file.splits or file.split_column:
                raise InputError(f"{path or file.path}: splits need a table of ids and their parts")
            return list(self._raw.splits)
        table = source.table
        if file.split_column:
            columns = [table.find(file.split_column)]
        elif file.splits and file.splits not in (file.labels, file.features):
            columns = table.called(names.SPLIT) or source.free
        else:
            named = table.called(names.SPLIT)
            columns = [
                c
                for c in named
                if pc.any(pc.starts_with(table.text(c), "train", ignore_case=True)).as_py()
            ]
        self._taken[table.path] = list(columns)
        if columns:
            self._notes.say(table.path, f"splits are {table.titles(columns)}")
        for column in columns:
            parts = np.where(source.nodes >= 0, table.parts(column), -1)
            train, validation, test = (np.unique(source.nodes[parts == part]) for part in range(3))
            if not len(validation):
                self._notes.warnings.append(
                    "the split has no validation nodes: a fifth of its training nodes serve"
                )
                validation, train = np.split(
                    np.random.default_rng(0).permutation(train), [-(-len(train) // 5)]
                )
            splits.append((train, validation, test))
        return splits or list(self._raw.splits)

    def _read_labels(self) -> np.ndarray | None:
        file, n, notes = self._file, len(self._raw.ids), self._notes
        path = file.labels or (file.features if not self._rows else None)
        source = self._open(path) if path else self._rows
        if own := not file.labels and self._raw.labels is not None:
            source = positional(file.path, self._raw.labels, self._raw, notes)
        if isinstance(source, NodeValues) and (file.labels or own):
            if (table := targets.as_table(source)) and not self._may_be_classes(table, 0):
                return None
            if file.value_column:
                raise InputError(
                    f"{source.path}: {option('value_column')} needs one number for each node"
                )
            return _labels.from_values(source, n, notes)
        if not isinstance(source, NodeTable):
            if file.label_column or file.value_column:
                given = option("label_column") if file.label_column else option("value_column")
                raise InputError(
                    f"{file.path}: {given} needs a table to find it in: give {option('labels')}"
                )
            return None
        taken = self._taken.setdefault(source.table.path, [])
        attributes = source.table is self._raw.attributes
        others = [*taken, *source.table.called([names.key(file.label_time or "static")])]
        column = _labels.label_column(
            source, file.label_column or file.value_column, bool(file.labels), others, attributes
        )
        if column is None:
            if attributes and source.free:
                notes.warnings.append(
                    f"{file.path.name}: no labels are taken; {option('label_column')} "
                    "names one of the "
                    f"attributes {source.table.titles(source.free)}"
                )
            return None
        taken.append(column)
        if not self._may_be_classes(source, column):
            return None
        return _labels.from_column(source, column, n, notes)

    def _read_label_times(self) -> np.ndarray | None:
        file = self._file
        if file.label_time is None:
            return None
        if self.labels is None and self.targets is None:
            raise InputError(f"{option('label_time')} needs labels: give {option('labels')}")
        path = file.labels or (file.features if not self._rows else None)
        source = self._open(path) if path else self._rows
        known = label_times.known_nodes(self.labels, self.targets)
        times, column = label_times.read(file.label_time, source, self._raw, known)
        if column is not None and isinstance(source, NodeTable):
            self._taken[source.table.path].append(column)
            self._notes.say(source.table.path, f"labels' times are {source.table.title(column)}")
        return times

    def _may_be_classes(self, source: NodeTable, column: int) -> bool:
        """Numbers that look like amounts become the targets. In doubt, they are classes too."""
        table = source.table
        amounts = "surely" if self._file.value_column else targets.are_amounts(source, column)
        if amounts:
            self.targets = targets.from_column(source, column, len(self._raw.ids))
            what = f"{table.title(column)} is a number to predict"
            if amounts == "surely":
                self._notes.say(table.path, what)
            else:
                self._notes.warn(table.path, f"{what}; eval --metric accuracy takes it for classes")
        return amounts != "surely"

    def _read_features(self, encoding: Sequence[Recipe]) -> Any:
        file, n = self._file, len(self._raw.ids)
        if file.features:
            source = self._open_as(file.features, "features")
        elif self._raw.features is not None:
            source = positional(file.path, self._raw.features, self._raw, self._notes)
        elif file.neighbors and self._rows:
            source = self._rows
        else:
            source = None
        if isinstance(source, NodeTable):
            recipes = self._notes.encoding = list(encoding or self._recipes(source))
            if not recipes and self._may_lack_features:
                return None
            if not recipes:
                why = "no column is left to take features from, but for ids, labels and constants"
                source.table.fail(0, why)
            places = [recipe.place_in(source.table) for recipe in recipes]
            self._taken.setdefault(source.table.path, []).extend(places)
            features, self.texts, widths = _features.from_columns(source, recipes, n, self._notes)
            self.table = FeatureTable(source, recipes, widths, n)
            return features
        is_chosen = isinstance(source, NodeValues) and (source.is_chosen or not file.features)
        if (file.feature_columns and not is_chosen) or file.ignore_columns:
            raise InputError(
                f"{option('feature_columns')} and {option('ignore_columns')} need a table "
                f"as {option('features')}"
            )
        if source and any(recipe.kind not in ("plain", "vector") for recipe in encoding):
            raise InputError(f"{source.path}: the fitted features were a table, as these must be")
        return source and _features.by_node(source, n, self._notes)

    def _recipes(self, source: NodeTable) -> list[Recipe]:
        file, table = self._file, source.table
        taken = self._taken.setdefault(table.path, [])
        if file.feature_columns:
            columns = sorted(set(map(table.find, file.feature_columns)))
            for column in set(taken).intersection(columns):
                raise InputError(f"{table.path}: {table.title(column)} is what is to be predicted")
        else:
            columns = self._free_columns(source)
        ignored = set(map(table.find, file.ignore_columns))
        columns = [column for column in columns if column not in ignored]
        repeats = self._copies(source, columns)
        columns = [column for column in columns if column not in repeats]
        taken += [*columns, *repeats]
        if not file.encode:
            return column_kinds.plain_recipes(table, columns, self._notes)
        of_nodes = table.without(source.nodes < 0, None)  # a row of totals must not set the scale
        return column_kinds.fitting_recipes(
            of_nodes, columns, bool(file.feature_columns), not file.neighbors, self._notes
        )

    def _free_columns(self, source: NodeTable) -> list[int]:
        """Never the labels, under whatever name: methods would read the answers."""
        file, table = self._file, source.table
        usual = _ONLY_LABELS if file.encode else names.LABEL
        label_names = [*usual, names.key(file.label_column or "label")]
        barred = {
            *self._taken[table.path],
            *(c for c in table.called(label_names) if _few(source, c)),
        }
        return [column for column in source.free if column not in barred]

    def _copies(self, source: NodeTable, columns: list[int]) -> list[int]:
        """Of a column that the user has asked for, only an exact copy of the labels is barred."""
        table, labels, known, found = source.table, self.labels, source.nodes >= 0, []
        chosen = bool(self._file.feature_columns)
        if labels is not None and (labels.ndim == 1 or self._file.encode):
            if labels.ndim == 2:  # each set of labels as one class
                sets = np.unique(np.packbits(labels, axis=1), axis=0, return_inverse=True)[1]
                labels = np.where(labels.any(axis=1), sets.ravel(), -1)
            own = np.where(known, labels[source.nodes], -1)
            found += copies.of_labels(own, table, columns, near=self._file.encode and not chosen)
        if self.targets is not None and not chosen:
            found += copies.of_targets(
                np.where(known, self.targets[source.nodes], np.nan), table, columns
            )
        if found := sorted(set(found)):
            what = "labels" if self.targets is None else "number to predict"
            self._notes.warn(
                table.path, f"{table.titles(found)} repeats the {what}, and is no feature"
            )
        return found


def _few(source: NodeTable, column: int) -> bool:
    """Whether it has few enough values to be labels: y may be a coordinate."""
    return bool(pc.count_distinct(source.table.text(column)).as_py() <= len(source.table) / 2)
