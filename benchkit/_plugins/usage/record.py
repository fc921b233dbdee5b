"""The list of what one piece of work used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ..._util.digest import digest

ABSENT = ""
CHANGING = "changing"
"""Of a file that changed while it was in use. No later state matches it."""
REWRITTEN = "rewritten"
"""The same, where the plugin itself wrote to it."""
PLUGIN = "plugin:"
PATH_KINDS = ("file", "source", "listing", "exists")


@dataclass(frozen=True)
class Usage:
    """Fingerprints, by kind and name.

    library:NAME   an installed package          file:PATH     a file's bytes
    module:NAME    any other module's code       source:PATH   code that no import name leads to
    plugin:        the plugin file's code        listing:PATH  the names in a folder
    absent:NAME    an import that failed         exists:PATH   what was found at a path
    """

    entries: Mapping[str, str] = field(default_factory=dict)
    anchors: Mapping[str, str] = field(default_factory=dict)
    """The folders that the paths may have been reached from, to follow a project that moves."""

    @cached_property
    def id(self) -> str:
        return digest([self.entries, self.anchors])

    def of_kinds(self, *kinds: str) -> dict[str, str]:
        return {key: value for key, value in self.entries.items() if key.split(":")[0] in kinds}


UNOBSERVED = Usage({"unobserved:": "anything"})
"""Of work that was not watched, and so is never reused."""
