"""A plugin keeps its name when a later release has a built-in of that name."""

import shutil

import pytest

import benchkit
from benchkit._contract import is_built_in
from benchkit._plugins.registry import Registry
from benchkit._suite.bundled import find_suite
from benchkit._suite.load import load_suite

from ..helpers import command, saved

PLUGIN = """
import numpy as np
import benchkit

class Mine(benchkit.Method):
    name = "{}"

    def embed(self, graph, context):
        return np.full((graph.num_nodes, 3), 7.0)

benchkit_methods = benchkit.hookimpl(lambda: [Mine])
"""


def test_a_later_built_in_gives_way_but_not_in_a_bundled_suite():
    registry = Registry([saved("mine.py", PLUGIN.format("GRACE"))])
    assert not is_built_in(registry.find("method", "grace"))
    cells = load_suite(find_suite("baselines"), registry).seeded_cells()
    used = {type(c.method.plugin) for c, _ in cells if c.method.label == "grace"}
    assert list(map(is_built_in, used)) == [True]
    with pytest.raises(benchkit.InputError, match="two plugins offer"):
        Registry([saved("old.py", PLUGIN.format("dgi"))])


def test_stored_rows_are_fitted_again_by_the_plugin_that_made_them():
    saved("mine.py", PLUGIN.format("degrees"))
    command("eval sbm --plugin mine.py --method degrees --jobs 1 --out r")
    shutil.rmtree("cache")
    vectors = benchkit.load_results("r").vectors("degrees", task="classification")
    assert set(vectors.to_numpy().flat) == {7}
