"""used.json.gz: what the work behind each row used. Most rows share a few lists."""

import gzip
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from .._plugins.usage.record import Usage
from .._util.digest import digest
from .._util.errors import not_ours

UNRECORDED = "unrecorded"
"""For a row of format 1 or 2 that was not stale."""


@dataclass(frozen=True)
class PluginUsage:
    kind: str
    """dataset, method, task, a task's reference, or engine."""
    name: str
    usage: Usage


@dataclass
class UsageTable:
    lists: dict[str, list[tuple[str, str, str]]] = field(default_factory=dict)
    usages: dict[str, Usage] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "UsageTable":
        if not path.exists():
            return cls()
        try:
            return _ADAPTER.validate_json(gzip.decompress(path.read_bytes()))
        except (ValueError, EOFError, gzip.BadGzipFile, zlib.error):
            raise not_ours(path) from None

    def add(self, uses: Iterable[PluginUsage]) -> str:
        """Return the id that a row names the list by."""
        listed = set()
        for use in uses:
            self.usages[use.usage.id] = use.usage
            listed.add((use.kind, use.name, use.usage.id))
        self.lists[key := digest(sorted(listed))] = sorted(listed)
        return key

    def get(self, key: str) -> list[PluginUsage] | None:
        listed = self.lists.get(key)
        if listed is None or any(usage not in self.usages for *_, usage in listed):
            return None
        return [PluginUsage(kind, name, self.usages[usage]) for kind, name, usage in listed]

    def content(self) -> bytes:
        ordered = UsageTable(dict(sorted(self.lists.items())), dict(sorted(self.usages.items())))
        return gzip.compress(_ADAPTER.dump_json(ordered), 6, mtime=0)


_ADAPTER = TypeAdapter(UsageTable)
