"""How much an event still counts: shared by the rivals for nodes and for links."""

import numpy as np

import benchkit


def half_life(events: benchkit.Events, share: float) -> float:
    """The time in which the latest `share` of the events happened, whatever its unit."""
    ages = ages_of(events)
    older = ages[ages > 0]
    return float(max(np.quantile(ages, share), older.min())) if len(older) else 1.0


def ages_of(events: benchkit.Events) -> np.ndarray:
    """From the latest."""
    return events.times[-1:] - events.times


def faded(events: benchkit.Events, half_life: float) -> np.ndarray:
    return 0.5 ** (ages_of(events) / half_life)
