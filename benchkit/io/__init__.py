"""Reading people's own graphs."""

from ._bytes import read_text
from ._graph_file import GraphFile

__all__ = ["GraphFile", "read_text"]
