"""A hash of a method's own code, for a saved model whose method has no revision to go by."""

import ast
import sys
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

from .._contract import Plugin, is_built_in, revision_of
from .._plugins.files import file_of
from .._plugins.usage.definitions import of_definition
from .._plugins.usage.fingerprints import of_source
from .._plugins.usage.libraries import OURS, Libraries
from .._util.digest import digest


def code_of(cls: type[Plugin]) -> str:
    """Its file and all that this imports, but for libraries; less comments and docstrings."""
    bases = [revision_of(base) for base in cls.__mro__ if is_built_in(base)]
    module, plugin_file = sys.modules.get(cls.__module__), file_of(cls)
    start = str(plugin_file or getattr(module, "__file__", None))
    if not start.endswith(".py"):
        return digest([bases, of_definition(cls)])  # a notebook's
    libraries, files = Libraries(), {start}
    own_library = libraries.holding(start)
    waiting = [(start, "" if plugin_file else getattr(module, "__package__", "") or "")]
    while waiting:
        for name in _imports_in(*waiting.pop()):
            file = libraries.file_of(name, Path(start).parent)
            if not file or file in files or not file.endswith(".py") or libraries.is_standard(file):
                continue
            is_own = libraries.holding(file) in (None, own_library)
            if is_own and name.partition(".")[0] not in OURS:
                files.add(file)
                is_package = Path(file).name == "__init__.py"
                waiting.append((file, name if is_package else name.rpartition(".")[0]))
    return digest([bases, sorted(map(of_source, files))])


def _imports_in(file: str, package: str) -> Iterator[str]:
    """The names that may be of modules, with those of the packages above them."""
    try:
        tree = ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError):
        return
    depth = len(package.split(".")) if package else 0
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.level <= depth:
            source = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{source}.{alias.name}" for alias in node.names]
        for parts in (name.split(".") for name in names):
            yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))
