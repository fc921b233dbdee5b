"""`benchkit new`: a plugin package that works as it is."""

import importlib.resources
import importlib.util
import keyword
import re
from pathlib import Path
from string import Template

from .._util.errors import InputError
from .._util.names import fold
from .registry import Registry

_SUITE_PARTS = {
    "method": ("digits", "{name}, spectral, propagated", "classification, link-prediction"),
    "task": ("digits", "spectral, propagated, random", "{name}"),
    "dataset": ("{name}", "spectral, deepwalk, random", "classification, link-prediction"),
}


def create(kind: str, name: str, template: str, folder: Path) -> list[Path]:
    if not re.fullmatch(r"[A-Za-z]([A-Za-z0-9_-]{0,48}[A-Za-z0-9])?", name):
        raise InputError(
            f"{name!r} cannot name a package: use letters, digits, - and _, from a letter on"
        )
    if fold(name) in map(fold, Registry().classes[kind]):
        raise InputError(f"there is already a {kind} named {name!r}")
    if template != "plain" and kind != "method":
        raise InputError(f"the {template} template is for methods")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists")

    words = re.split(r"[-_]+", name)
    module, cls = "_".join(words).lower(), "".join(word[0].upper() + word[1:] for word in words)
    if keyword.iskeyword(module) or module == "tests" or importlib.util.find_spec(module):
        module = f"benchkit_{module}"
    parts = (part.format(name=f'"{name}"') for part in _SUITE_PARTS[kind])
    values = dict(zip(["datasets", "methods", "tasks"], parts, strict=True))
    values |= {"name": name, "module": module, "kind": kind, "cls": cls + kind.title()}
    files = {
        "README.md": "README.md",
        "pyproject.toml": "pyproject.toml",
        f"{module}.py": f"{kind}.py" if template == "plain" else f"{kind}_{template}.py",
        "suite.yaml": "suite.yaml",
        f"tests/test_{module}.py": "test.py",
    }
    templates = importlib.resources.files(__package__) / "templates"
    (folder / "tests").mkdir(parents=True)
    for target, source in files.items():
        text = Template((templates / f"{source}.txt").read_text("utf-8")).substitute(values)
        (folder / target).write_text(text, "utf-8")
    return [folder / target for target in files]
