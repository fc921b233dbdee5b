"""Reading people's own graphs."""

from ._graph_file import GraphFile

__all__ = ["GraphFile"]
