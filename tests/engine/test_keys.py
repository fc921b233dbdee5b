from pathlib import Path

import pytest

from benchkit._engine.keys import Keys
from benchkit._engine.sources import logic_digest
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


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("10 - error", "11 - error", True),
        ("In split i,", "In each split i,", False),
        ("    primary =", "    # a comment\n\n    primary =", False),
        ("rng.normal", "rng.uniform", False),  # in a method of the same file
    ],
)
def test_a_protocol_follows_a_tasks_logic_alone(old, new, matters):
    text, found = Path(__file__).with_name("toys.py").read_text(), []
    for version in (text, text.replace(old, new)):
        Path("toys.py").write_text(version)
        found.append(logic_digest(Registry(["toys.py"]).find("task", "contrary")))
    assert old in text
    assert (found[0] != found[1]) == matters
