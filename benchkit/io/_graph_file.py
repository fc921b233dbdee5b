"""A graph file and how to read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from .._util.errors import InputError
from .._util.names import listed, match
from ..dataset import Data, Dataset
from ._ogb_folder import is_ogb_folder
from ._tables.assemble import data_of
from ._tables.options import ReadingOptions
from ._tables.plausibility import Oddity


@dataclass(frozen=True)
class GraphFile(ReadingOptions, Dataset):
    """Your own graph: an edge list, a matrix, GML, GraphML, GEXF, Pajek, JSON or arrays.

    Columns are given by name, or by number from 1. What is left as None is worked out.
    """

    def __post_init__(self) -> None:
        for name in ("path", "labels", "features", "splits"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, Path(given))
                if Path(given).is_dir():
                    _check_folder(name, Path(given))
                elif not Path(given).is_file():
                    raise InputError(f"there is no file {given}")
        for name in ("feature_columns", "ignore_columns", "accept"):
            object.__setattr__(self, name, tuple(map(str, listed(getattr(self, name)))))
        if self.label_time is not None:
            object.__setattr__(self, "label_time", str(self.label_time))
        accepted = (match(word, get_args(Oddity), "oddity to accept") for word in self.accept)
        object.__setattr__(self, "accept", tuple(accepted))
        if self.kernel and not self.neighbors:
            raise InputError("kernel needs neighbors")

    def load(self, seed: int = 0) -> Data:
        """Read the files. The seed plays no part."""
        from ._formats import read  # the parsers are slow to import

        return data_of(read(self))


def _check_folder(name: str, path: Path) -> None:
    if name != "path" or not is_ogb_folder(path):
        raise InputError(f"{path} is a folder: name a file in it. Only OGB's are read whole")
