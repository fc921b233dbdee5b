"""A graph file and how to read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from .._errors import InputError
from ..dataset import Data, Dataset


@dataclass(frozen=True)
class GraphFile(Dataset):
    """Your own graph: an edge list, GML, GraphML, Pajek, MatrixMarket, .mat or .npz file.

    Columns are given by name, or by number from 1. What is left as None is worked out.
    """

    path: Path
    labels: Path | None = None
    features: Path | None = None
    splits: Path | None = None
    directed: bool = False
    weights: Literal["signed", "positive", "ignored"] = "signed"
    separator: Literal["comma", "semicolon", "tab", "bar", "space"] | None = None
    header: bool | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    time_column: str | None = None
    edge_split_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    split_column: str | None = None
    neighbors: Annotated[int, Field(ge=1, le=1000)] | None = None
    """If set, `path` is a table of features, and each row is joined to so many nearest rows."""
    kernel: bool = False
    """With `neighbors`: Gaussian weights in place of 1."""

    def __post_init__(self) -> None:
        for name in ("path", "labels", "features", "splits"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, Path(given))
                if not Path(given).is_file():
                    raise InputError(f"there is no file {given}")
        if self.kernel and not self.neighbors:
            raise InputError("kernel needs neighbors")

    def load(self, seed: int = 0) -> Data:
        from ._assemble import read  # the parsers are slow to import

        return read(self).data
