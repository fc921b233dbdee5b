"""What a figure shows, as plain data. Nothing here draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._results.summary import Summary

# More would be unreadable; the tables and files have the rest.
MOST_PANELS, MOST_METHODS = 24, 30


@dataclass(frozen=True)
class Chart:
    kind: str
    """The function of `drawing` that takes `data` as its keywords."""
    words: Sequence[str]
    """For its files' names."""
    caption: str
    data: Mapping[str, Any]
    in_markdown: bool = False


def with_error_bar(summary: Summary) -> tuple[float, float, float]:
    """The mean, and how far its interval reaches below and above it."""
    mean = summary.mean or 0.0
    low, high = summary.interval or (mean, mean)
    return mean, max(mean - low, 0), max(high - mean, 0)
