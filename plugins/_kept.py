"""Measuring once: what a fit takes from its data is kept, so that later data is treated alike."""

from collections.abc import Callable
from typing import Any

Kept = dict[str, Any]


def once(kept: Kept | None, name: str, measure: Callable[[], Any]) -> Any:
    """Without `kept`, it is measured each time."""
    if kept is None:
        return measure()
    if name not in kept:
        kept[name] = measure()
    return kept[name]
