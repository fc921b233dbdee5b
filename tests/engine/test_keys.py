from pathlib import Path

import pytest

from benchkit._engine.keys import Keys
from benchkit._registry import Registry

PLUGIN = """
import benchkit

class Mine(benchkit.Method):
    name = "mine"
    depends = ("vendored",)

    def embed(self, graph, context):
        import helper

@benchkit.hookimpl
def benchkit_methods():
    return [Mine]
"""


@pytest.mark.parametrize(
    ("edited", "matters"),
    [
        ("mine.py", True),
        ("helper.py", True),
        ("deeper.py", True),
        ("vendored/a.py", True),
        ("other.py", False),
    ],
)
def test_a_key_follows_the_source_that_a_method_can_reach(edited, matters):
    Path("vendored").mkdir()
    files = {"mine.py": PLUGIN, "helper.py": "from deeper import x", "deeper.py": "x = 1"}
    for name, text in (
        files | {"other.py": "", "vendored/a.py": "", "vendored/__init__.py": ""}
    ).items():
        Path(name).write_text(text)
    registry = Registry()
    registry.add_file(Path("mine.py"))
    mine = registry.find("method", "mine")()
    before = Keys().plugin(mine)
    Path(edited).write_text(Path(edited).read_text() + "\ny = 2\n")
    assert (Keys().plugin(mine) != before) == matters


@pytest.mark.parametrize(
    ("edited", "affected"),
    [
        ("simd.py", {"gic", "spectral"}),
        ("_subspace.py", {"spectral"}),
        ("_probe.py", {"classification"}),
    ],
)
def test_built_in_plugins_follow_their_kernels(edited, affected, monkeypatch):
    registry, read = Registry(), Path.read_bytes
    names = [("method", "gic"), ("method", "spectral"), ("task", "classification")]
    plugins = [registry.find(kind, name)() for kind, name in names]
    before = {plugin: Keys().plugin(plugin) for plugin in plugins}
    monkeypatch.setattr(Path, "read_bytes", lambda p: read(p) + b"#" * (p.name == edited))
    assert {p.name for p in plugins if Keys().plugin(p) != before[p]} == affected
