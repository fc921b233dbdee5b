"""The reference, made from the code. Running this renews the pages in docs/reference."""

import ast
import dataclasses
import inspect
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import typer

import benchkit
from benchkit._cli import app
from benchkit._cli.shared import READING_OPTIONS
from benchkit._contract import defaults_of, is_built_in
from benchkit._plugins.registry import Registry
from benchkit._report.markdown import escape

FOLDER = Path(__file__).parents[1] / "reference"
_MARK = "<!-- What follows is made from the code, by scripts/docs --renew. -->\n"
_TRAITS = {
    "control": "control",
    "needs_labels": "supervised",
    "needs_features": "uses features",
    "accepts_features": "uses any features",
    "accepts_directed": "directed",
    "accepts_signed": "signed",
}


def api_page() -> str:
    """For the site alone, where mkdocstrings fills it in."""
    blocks = ["# The Python interface"]
    for module in (benchkit, benchkit.nn, benchkit.io, benchkit.testing):
        blocks.append(f"## `{module.__name__}`")
        for name in module.__all__:
            blocks.append(f"::: {module.__name__}.{name}\n    options: {{heading_level: 3}}")
    return "\n\n".join(blocks) + "\n"


def pages() -> dict[Path, str]:
    """Each with its introduction as it stands."""
    bodies = {"commands": _commands(typer.main.get_command(app))}
    for kind, classes in Registry().classes.items():
        built_in = [cls for _, cls in sorted(classes.items()) if is_built_in(cls)]
        bodies[f"{kind}s"] = _plugins(built_in, _introduction(f"{kind}s"))
    return {
        FOLDER / f"{name}.md": "\n\n".join([_introduction(name), *filter(None, body)]) + "\n"
        for name, body in bodies.items()
    }


def _introduction(name: str) -> str:
    return (FOLDER / f"{name}.md").read_text("utf-8").partition(_MARK)[0] + _MARK.strip()


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Of cells that are Markdown already."""
    lines = [" | ".join(" ".join(c.split()).replace("|", r"\|") for c in row) for row in rows]
    top = [" | ".join(header), " | ".join(["---"] * len(header))]
    return "\n".join(f"| {line} |" for line in top + lines) if lines else ""


def _commands(program: Any) -> Iterator[str]:
    reading: list[Any] = []
    for name, command in _below(program, "benchkit"):
        own = [p for p in command.params if p.name not in READING_OPTIONS]
        yield from [f"## `{name}`", escape(command.help or ""), _options(own)]
        if len(own) < len(command.params):
            reading = [p for p in command.params if p not in own]
            yield "It also takes [the options that read a graph](#options-that-read-a-graph)."
    yield from ["## Options that read a graph", _options(reading)]


def _below(group: Any, name: str) -> Iterator[tuple[str, Any]]:
    for word, command in getattr(group, "commands", {}).items():
        yield f"{name} {word}", command
        yield from _below(command, f"{name} {word}")


def _options(parameters: Sequence[Any]) -> str:
    def usage(p: Any) -> str:
        if not p.opts[0].startswith("-"):
            return f"`{(p.metavar or p.name).upper()}`"
        return "`" + ", ".join(p.opts + p.secondary_opts) + (f" {p.metavar}`" if p.metavar else "`")

    return _table(["Argument", "Meaning"], ([usage(p), escape(p.help or "")] for p in parameters))


def _plugins(classes: Sequence[Any], introduction: str) -> Iterator[str]:
    def row(cls: Any) -> list[str]:
        traits = ", ".join(word for name, word in _TRAITS.items() if getattr(cls, name, False))
        summary = cls.__doc__.partition("\n")[0] + f" *({traits})*" * bool(traits)
        return [f"[`{cls.name}`](#{cls.name})", summary]

    yield _table(["Name", "What it is"], map(row, classes))
    for cls in classes:
        yield f"## `{cls.name}`"
        yield from _descriptions(cls)
        yield from _parameters(cls, introduction)
        if search := getattr(cls, "search", None):
            yield "Search space: " + ", ".join(_setting(*axis) for axis in search.items()) + "."


def _descriptions(cls: Any) -> Iterator[str]:
    """With its file's citation, and the docstrings of the bases that only share code."""
    summary, _, details = inspect.cleandoc(cls.__doc__).partition("\n\n")
    yield from [summary, f"*{' '.join(str(sys.modules[cls.__module__].__doc__).split())}*"]
    for base in cls.__mro__[1:]:
        is_written = base.__doc__ and not base.__doc__.startswith(f"{base.__name__}(")
        if is_written and is_built_in(base) and "name" not in vars(base):
            yield inspect.cleandoc(base.__doc__)
    yield details


def _parameters(cls: Any, introduction: str) -> Iterator[str]:
    meanings = {name: text for name, (_, text) in READING_OPTIONS.items()}
    meanings = meanings if issubclass(cls, benchkit.io.GraphFile) else {}
    meanings |= _field_docstrings(cls)
    defaults, common, own = defaults_of(cls), [], []
    for name in (field.name for field in dataclasses.fields(cls)):
        shown = _setting(name, defaults[name]) if name in defaults else f"`{name}` (required)"
        if name in benchkit.Dataset.__dataclass_fields__:
            continue
        if name in meanings:
            own.append([shown, meanings[name].replace("None:", "`null`:")])
        elif f"| `{name}` |" in introduction:
            common.append(shown)
        else:
            raise ValueError(f"{cls.name}'s parameter {name} needs a docstring")
    yield f"Defaults: {', '.join(common)}." * bool(common)
    yield _table(["Parameter and default", "Meaning"], own)


def _setting(name: str, value: Any) -> str:
    """As it is written in a suite."""
    text = json.dumps(value, default=str)
    plain = text if "{source}" in text else text.replace('"', "")
    return f"`{name}: {plain}`"


def _field_docstrings(cls: type) -> dict[str, str]:
    found = {}
    for base in reversed([base for base in cls.__mro__ if dataclasses.is_dataclass(base)]):
        (definition,) = ast.parse(inspect.getsource(base)).body
        for pair in pairwise(getattr(definition, "body", ())):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = text
    return found


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_text(page, "utf-8")
