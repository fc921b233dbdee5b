"""A name belongs to one plugin, and a suite's key to no parameter."""

import pytest

import benchkit
from benchkit._plugins.registry import Registry

from ..engine.plugin_files import run, write_method, write_suite


@pytest.mark.parametrize("name", ["GRACE", "dgi"])
def test_a_built_ins_name_is_taken(name):
    write_method(f"{name}.py", "1")
    with pytest.raises(benchkit.InputError, match=r"two plugins offer.*another name"):
        Registry([f"{name}.py"])


@pytest.mark.parametrize("key", ["trials", "label"])
def test_a_key_that_is_also_a_parameter_is_refused(key):
    write_method("mine.py", "1", members=f"{key}: int = 1")
    write_suite([{"name": "mine", key: 3}], ["mine.py"])
    with pytest.raises(benchkit.InputError, match=rf"s.yaml:\d+: {key} is a key of suites"):
        run(dry_run=True)
