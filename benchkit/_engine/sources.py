"""Finds, without importing anything, the source files that a plugin's results depend on."""

import ast
import importlib.util
import inspect
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from .._digest import digest
from .._plugin import Plugin


def source_digest(cls: type, packages: Iterable[str] = ()) -> str:
    """Hash a class's file and its bases', the local modules they import, and whole `packages`."""
    return digest([cls.__qualname__, sorted(source_texts([cls], packages).values())])


def logic_digest(cls: type) -> str:
    """The same files as syntax, less comments, docstrings, hooks and the plugins beside `cls`."""
    neighbours = {
        name
        for name, other in vars(sys.modules[cls.__module__]).items()
        if isinstance(other, type) and issubclass(other, Plugin) and other not in cls.__mro__
    }

    def matters(node: ast.stmt) -> bool:
        name = getattr(node, "name", "")
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        return not (is_text or name in neighbours or name.startswith("benchkit_"))

    def logic(text: str) -> str:
        with suppress(SyntaxError):
            for node in ast.walk(tree := ast.parse(text)):
                if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                    node.body = list(filter(matters, node.body))
            return "".join(ast.unparse(tree).split())  # whose layout varies with Python's version
        return text

    return digest(sorted(map(logic, source_texts([cls]).values())))


def source_texts(classes: Iterable[type], packages: Iterable[str] = ()) -> dict[Path, str]:
    """The files of the classes, their bases and `packages`, and the local modules they import.

    Local means: of the same package, `benchkit.nn`, or not installed by a package manager.
    """
    pending = [
        (Path(inspect.getfile(base)), _top(base.__module__))
        for cls in classes
        for base in cls.__mro__
        if _top(base.__module__) not in {"benchkit", *sys.stdlib_module_names}
    ]
    for name in packages:
        if root := _root_of(name):
            files = root.parent.rglob("*.py") if root.name == "__init__.py" else [root]
            pending += [(file, name) for file in files]
    texts: dict[Path, str] = {}
    while pending:
        path, package = pending.pop()
        if path not in texts and path.suffix == ".py":
            texts[path] = importlib.util.decode_source(path.read_bytes())
            pending += _imported_by(path, texts[path], package)
    return texts


def is_installed(name: str) -> bool:
    """Whether a package manager put it there, so that its version stands for its source."""
    root = _root_of(name)
    return root is not None and bool({"site-packages", "dist-packages"} & set(root.parts))


def _imported_by(path: Path, text: str, package: str) -> Iterator[tuple[Path, str]]:
    try:
        tree = ast.parse(text)
    except SyntaxError:  # the fit that imports it will say so
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _absolute(alias.name.split("."), package)
        elif isinstance(node, ast.ImportFrom):
            module = node.module.split(".") if node.module else []
            for alias in node.names:
                if node.level:
                    files = _files_along(path.parents[node.level - 1], [*module, alias.name])
                    files += [] if module else [path.parents[node.level - 1] / "__init__.py"]
                    # benchkit.nn reaches up for the contracts, which the version stands for.
                    if package != "benchkit" or node.level == 1:
                        yield from ((file, package) for file in files if file.is_file())
                else:
                    yield from _absolute([*module, alias.name], package)


def _absolute(parts: list[str], importer: str) -> Iterator[tuple[Path, str]]:
    top = parts[0]
    if top in sys.stdlib_module_names or not (root := _root_of(top)):
        return
    files = _files_along(root.parent, parts[1:]) if root.name == "__init__.py" else []
    if top == "benchkit":
        files = files if parts[1:2] == ["nn"] else []
    elif top == importer or not is_installed(top):
        files.append(root)
    else:
        files = []
    yield from ((file, top) for file in files if file.is_file())


def _files_along(folder: Path, parts: list[str]) -> list[Path]:
    """Every file that importing `parts` from `folder` could run."""
    files = []
    for part in parts:
        files += [folder / f"{part}.py", folder / part / "__init__.py"]
        folder /= part
    return files


def _root_of(name: str) -> Path | None:
    """A top-level module's file, or where a package's __init__.py is or would be."""
    try:
        spec = importlib.util.find_spec(_top(name))
    except (ImportError, ValueError):
        return None
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations)), "__init__.py")
    return Path(spec.origin) if spec and spec.origin else None


def _top(module: str) -> str:
    return module.partition(".")[0]
