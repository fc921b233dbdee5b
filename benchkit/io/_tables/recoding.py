"""The table behind a graph's features, kept so that it can be encoded as an earlier one was."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse as sp
from pydantic import TypeAdapter

from ..._util.errors import InputError
from ...graph import Graph, Texts
from .encoding import Recipe
from .features import from_columns
from .joining import NodeTable
from .notes import Notes

_RECIPES = TypeAdapter(list[Recipe])


@dataclass(frozen=True, eq=False)
class FeatureTable:
    rows: NodeTable
    recipes: Sequence[Recipe]
    widths: Sequence[int]
    """For each recipe but those of texts, how many columns of features it made."""
    num_nodes: int

    @property
    def column_names(self) -> list[str]:
        """For each column of features, that of the table which it is from."""
        names = [recipe.column for recipe in self.recipes if recipe.kind != "texts"]
        return [name for name, width in zip(names, self.widths, strict=True) for _ in range(width)]

    def of_nodes(self, nodes: Sequence[int]) -> "FeatureTable":
        new = np.full(self.num_nodes + 1, -1)  # the last is for the rows of no node
        new[nodes] = np.arange(len(nodes))
        rows = replace(self.rows, nodes=new[self.rows.nodes])
        return replace(self, rows=rows, num_nodes=len(nodes))


def as_plain(recipes: Sequence[Recipe]) -> list[Any]:
    return _RECIPES.dump_python(list(recipes), mode="json", exclude_defaults=True)


def as_recipes(plain: Any, origin: object) -> Sequence[Recipe]:
    try:
        return _RECIPES.validate_python(plain)
    except ValueError:
        raise InputError(
            f"{origin} is damaged: the encoding of its columns is unreadable"
        ) from None


def plain_recipes_of(graph: Graph) -> list[Any]:
    return as_plain(graph._table.recipes) if graph._table else []


def without_table(graph: Graph) -> Graph:
    """For a method, which must not see the table's other columns: the labels may be there."""
    return replace(graph, _table=None) if graph._table else graph


def encoded_as(graph: Graph, plain: Any) -> Graph:
    """With its features made by those recipes, if they come from a table."""
    table = graph._table
    if not plain or not table or plain_recipes_of(graph) == plain:
        return graph
    if not _has_its_features(graph, table):
        raise InputError(
            "this graph's features were changed after they were read from their table, so they "
            "cannot be encoded as the fitted ones were: build the graph from plain arrays"
        )
    recipes, notes = as_recipes(plain, "the model"), Notes()
    features, texts, widths = from_columns(table.rows, recipes, graph.num_nodes, notes)
    for message in notes.warnings:
        warnings.warn(message, stacklevel=2)
    table = replace(table, recipes=recipes, widths=widths)
    return replace(graph, features=features, texts=Texts(texts) if texts else None, _table=table)


def _has_its_features(graph: Graph, table: FeatureTable) -> bool:
    made = from_columns(table.rows, table.recipes, graph.num_nodes, Notes())[0]
    of_texts = graph.texts.encoding.width if graph.texts and graph.texts.encoding else 0
    width = 0 if graph.features is None else graph.features.shape[1] - of_texts
    if graph.features is None or made is None or width != made.shape[1]:
        return made is None and not width
    return not (sp.csr_array(graph.features[:, :width]) != sp.csr_array(made)).nnz
