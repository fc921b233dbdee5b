"""The built-ins' own search spaces, and the checkpoints that make their `epochs` free."""

import json
from dataclasses import replace

import pytest

from benchkit._plugins.registry import Registry
from benchkit._suite.load import load_suite
from benchkit._util.digest import digest

from ..helpers import embed, saved
from .small import METHODS, SELF_CONTAINED, blocks, small

SEARCHES = {name: cls.search for name, cls in METHODS.items() if getattr(cls, "search", None)}


def test_every_embedding_that_learns_has_one():
    learning = [n for n in SELF_CONTAINED if not (METHODS[n].control or METHODS[n].needs_labels)]
    assert set(learning) <= set(SEARCHES)


def test_each_is_a_select_that_a_suite_takes():
    methods = [{"name": name, "trials": 4, "select": axes} for name, axes in SEARCHES.items()]
    experiment = {"name": "e", "datasets": ["sbm"], "methods": methods, "tasks": ["classification"]}
    suite = load_suite(saved("s.yaml", json.dumps({"experiments": [experiment]})), Registry())
    tried = {cell.method.label: cell.method.candidates for cell in suite.experiments[0].cells}
    assert all(len(set(tried[name])) > 2 for name in SEARCHES)


@pytest.mark.parametrize("name", ["bgrl", "graphmae"])
def test_an_annealed_fit_offers_no_checkpoints_and_a_searched_one_exact_ones(name):
    graph, kept = blocks(30), {}
    wanted = {"checkpoints": frozenset({3, 7}), "_on_checkpoint": kept.__setitem__}
    embed(small(name), graph, **wanted)
    assert not kept
    (annealed,) = SEARCHES[name]["annealed"]
    steady = small(name, annealed=annealed)
    final = embed(steady, graph, **wanted)
    for epoch, offered in {3: kept[3], 7: kept[7], 12: final}.items():
        assert digest(offered) == digest(embed(replace(steady, epochs=epoch), graph))
