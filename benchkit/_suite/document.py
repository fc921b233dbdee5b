"""YAML as a tree that remembers its lines, and whose values are typed only when asked for."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import yaml
from pydantic import ConfigDict, TypeAdapter, ValidationError

from .._util.errors import InputError, SuiteError
from .._util.names import fold, match
from .._util.text import decode

MOST_BYTES = 1_000_000
MOST_DEPTH = 32
MOST_VALUES = 200_000  # with aliases expanded

_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


class Object(yaml.Node):
    """Stands in the tree for one of a program's objects."""

    def __init__(self, thing: Any, place: Any) -> None:
        super().__init__("object", None, place, None)
        self.thing = thing


@dataclass(frozen=True)
class Node:
    """A value in a YAML file. Every method raises `InputError` with the file and line."""

    path: Path
    yaml: yaml.Node

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.yaml, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.yaml, yaml.SequenceNode)

    def fail(self, message: str) -> NoReturn:
        mark = self.yaml.start_mark  # or, in a suite given as a mapping, the keys that lead here
        place = mark if isinstance(mark, str) else f"{self.path}:{mark.line + 1}"
        raise SuiteError(place, message) from None

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a ValueError from inside as the fault of this line."""
        try:
            yield
        except ValueError as error:
            self.fail(str(error))

    def text(self, what: str) -> str:
        if not isinstance(self.yaml, yaml.ScalarNode) or not self.yaml.value.strip():
            self.fail(f"{what} must be text")
        return " ".join(self.yaml.value.split())

    def one_of(self, valid: Iterable[str], what: str) -> str:
        given = self.text(what)
        with self.blamed():
            return match(given, valid, what)

    def items(self, what: str) -> list["Node"]:
        """The items of a list, less blank ones; a lone value is a list of one."""
        if self.is_list:
            items = [Node(self.path, item) for item in self.yaml.value if item.value != ""]
        else:
            items = [] if self.yaml.tag == _NULL else [self]
        return items or self.fail(f"{what} is empty")

    def pairs(self, what: str) -> list[tuple["Node", "Node"]]:
        """The keys and values of a mapping, followed by those that `<<` merges in."""
        if self.yaml.tag == _NULL:
            return []
        if not self.is_mapping:
            self.fail(f"{what} must be a mapping, written as key: value")
        own: dict[str, tuple[Node, Node]] = {}
        merged = []
        for raw_key, raw_value in self.yaml.value:
            key, value = Node(self.path, raw_key), Node(self.path, raw_value)
            if raw_key.tag == _MERGE:
                merged += [pair for source in value.items("<<") for pair in source.pairs("<<")]
            elif own.setdefault(fold(key.text("a key")), (key, value))[0] is not key:
                key.fail(f"{raw_key.value!r} is given twice")
        for key, value in merged:
            own.setdefault(fold(key.text("a key")), (key, value))
        return list(own.values())

    def mapping(
        self, valid: Iterable[str], what: str, required: Iterable[str] = ()
    ) -> dict[str, "Node"]:
        """The values of a mapping by their valid keys."""
        names = list(valid)
        found = {key.one_of(names, f"key of {what}"): value for key, value in self.pairs(what)}
        for name in required:
            if name not in found:
                self.fail(f"{what} needs {name!r}")
        return found

    def typed(self, annotation: Any, what: str) -> Any:
        """Convert by the wanted type, not by YAML's guess: 1e-3 is a number, `no` may be text."""
        adapter = _adapter(annotation)
        with suppress(ValidationError):
            return adapter.validate_python(self._plain(literal=True), strict=True)
        text = self._plain(literal=False)
        try:
            return adapter.validate_python(text)
        except ValidationError as error:
            faults = error.errors()
        schema = adapter.json_schema()
        choices = [c for part in schema.get("anyOf", [schema]) for c in part.get("enum", [])]
        if choices and all(isinstance(choice, str) for choice in choices):
            return adapter.validate_python(self.one_of(choices, what))
        expected = " or ".join(fault["msg"].removeprefix("Input should be ") for fault in faults)
        nullable = "; null is allowed too" if {"type": "null"} in schema.get("anyOf", []) else ""
        self.fail(
            f"{what} cannot be {json.dumps(text, default=repr)}: expected {expected}{nullable}"
        )

    def _plain(self, literal: bool) -> Any:
        """Lists, dicts and text; with `literal`, also what is spelt as a number or a boolean."""
        if self.is_mapping:
            return {key.text("a key"): value._plain(literal) for key, value in self.pairs("it")}
        if self.is_list:
            return [Node(self.path, item)._plain(literal) for item in self.yaml.value]
        if isinstance(self.yaml, Object):
            return self.yaml.thing
        if self.yaml.tag == _NULL:
            return None
        if literal and isinstance(self.yaml, yaml.ScalarNode) and not self.yaml.style:
            with suppress(ValueError):
                return json.loads(self.yaml.value.lower())
        return self.yaml.value


def read(path: Path) -> Node:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise InputError(f"{path}: a suite may have at most {MOST_BYTES:,} bytes")
        # Composing builds no objects, so no tag in the file can run code.
        root = yaml.compose(text := decode(content, path).replace("\xa0", " "), yaml.SafeLoader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}:{line}: not text ({error.reason})") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_message(path, error)) from None
    except RecursionError:
        raise InputError(f"{path}: nested more than {MOST_DEPTH} levels deep") from None
    if root is None:
        raise InputError(f"{path}:1: the suite is empty")
    _check_size(path, root)
    return Node(path, root)


def _syntax_message(path: Path, error: yaml.MarkedYAMLError) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    message = f"{path}:{line}: not valid YAML: {error.problem}"
    if error.context_mark:
        message += f" ({error.context}, from line {error.context_mark.line + 1})"
    return message + ("; use spaces, not tabs" if r"'\t'" in message else "")


def _check_size(path: Path, root: yaml.Node) -> None:
    pending, values = [(root, 1)], 1
    while pending:
        node, depth = pending.pop()
        if isinstance(node, yaml.ScalarNode):
            continue
        is_mapping = isinstance(node, yaml.MappingNode)
        children = [part for pair in node.value for part in pair] if is_mapping else node.value
        values += len(children)
        if depth > MOST_DEPTH:
            Node(path, node).fail(f"nested more than {MOST_DEPTH} levels deep")
        if values > MOST_VALUES:
            Node(path, node).fail(f"more than {MOST_VALUES:,} values, with aliases expanded")
        pending += [(child, depth + 1) for child in children]


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(
        annotation, config=ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    )
