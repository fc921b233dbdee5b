"""Reading people's own graphs."""

from .._util.steps import cached
from ._bytes import read_text
from ._graph_file import GraphFile

__all__ = ["GraphFile", "cached", "read_text"]
