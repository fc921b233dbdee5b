"""The options that say how to read a graph."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field


@dataclass(frozen=True)
class ReadingOptions:
    """Columns are given by name, or by number from 1. What is left as None is worked out."""

    path: Path
    """The graph's file."""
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
    bipartite: bool | None = None
    """Whether sources and targets, or rows and columns, are two kinds of node."""
    format: Literal["edges", "triples", "adjlist", "matrix"] | None = None
    """What the rows of a table are."""
    value_column: str | None = None
    """A number to predict for each node, in place of a label."""
    encode: bool = True
    """Make features of every kind of column, and put numbers of unlike sizes on one scale."""
    feature_columns: tuple[str, ...] = ()
    """The only columns to make features of."""
    ignore_columns: tuple[str, ...] = ()
    keep_isolated: bool = False
    """Whether an id that has a row about it, but no edge, is a node."""
    label_time: str | None = None
    """When the labels were decided: a time, a column of their table, or `static`."""
    text_model: str = "tfidf"
    """What encodes columns of text: `tfidf`, or a sentence-transformers model."""
    accept: tuple[str, ...] = ()
    """Oddities that are right as they are. A stop names the word for its own."""

    @property
    def node_columns(self) -> list[str | None]:
        """What was given for the columns of a table about the nodes."""
        return [self.id_column, self.label_column, self.value_column, self.split_column]

    @property
    def edge_columns(self) -> list[str | None]:
        """What was given for each column of an edge list."""
        ends = [self.source_column, self.target_column]
        return [*ends, self.weight_column, self.time_column, self.edge_split_column]
