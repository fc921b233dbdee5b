"""`benchkit list`: the plugins that a suite can name, and the bundled suites."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._contract import Plugin, summary_line
from .._plugins.registry import KINDS, Registry
from .bundled import bundled_suites

_Item = dict[str, Any]


def catalogue(only: str | None = None, plugins: Sequence[Path] = ()) -> dict[str, list[_Item]]:
    registry = Registry(plugins)
    sections = {
        f"{kind}s": [
            _plugin_item(cls, registry.origins[cls])
            for _, cls in sorted(registry.classes[kind].items())
        ]
        for kind in KINDS
    }
    sections["suites"] = [_suite_item(name, path) for name, path in bundled_suites().items()]
    if only:
        sections = {only: sections[only]}
    sections["broken"] = [{"name": n, "summary": why} for n, why in registry.broken.items()]
    return sections


def _plugin_item(cls: type[Plugin], origin: str) -> _Item:
    return {
        "name": cls.name,
        "summary": summary_line(cls),
        "parameters": {f.name: _default(f) for f in dataclasses.fields(cls) if f.init},
        "origin": origin,
    }


def _default(field: dataclasses.Field[Any]) -> Any:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return "(required)" if field.default is dataclasses.MISSING else field.default


def _suite_item(name: str, path: Path) -> _Item:
    first_line = path.read_text(encoding="utf-8").partition("\n")[0]
    return {"name": name, "summary": first_line.removeprefix("# ")}


def catalogue_text(sections: dict[str, list[_Item]]) -> str:
    blocks = []
    for title, items in sections.items():
        width = max((len(item["name"]) for item in items), default=0)
        lines = ["plugins that did not load" if title == "broken" else title]
        for item in items:
            lines.append(f"  {item['name']:{width}}  {item['summary']}")
            if values := item.get("parameters"):
                shown = (f"{k}: {json.dumps(v, default=str)}" for k, v in values.items())
                lines.append(f"  {'':{width}}    {', '.join(shown)}")
        if items:
            blocks.append("\n".join(lines))
    return "\n\n".join(blocks)
