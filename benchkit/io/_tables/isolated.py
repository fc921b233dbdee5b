"""Making nodes of the rows about ids that have no edge."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pyarrow as pa

from .joining import locate
from .node_data import Opener, Role
from .notes import Notes
from .options import ReadingOptions
from .raw import RawGraph, check_nodes, in_order


def with_isolated(
    raw: RawGraph,
    file: ReadingOptions,
    notes: Notes,
    open_file: Callable[[RawGraph, Notes], Opener],
) -> RawGraph:
    roles: dict[Role, Path | None] = {"features": file.features, "labels": file.labels}
    for role, path in (*roles.items(), ("splits", file.splits)):
        if path is None or path == file.path:
            continue
        nodes = open_file(raw, found := Notes())(path, cast(Role, role)).nodes
        if not found.unmatched:
            continue
        side = 0 if raw.sides is None else round(raw.sides[nodes[nodes >= 0]].mean())
        prefix = raw.prefixes[side] if raw.prefixes else ""
        own = [name if name.startswith(prefix) else prefix + name for name in found.unmatched]
        new = np.array(own)[locate(pa.array(own, pa.large_string()), raw.ids) < 0]
        check_nodes(path, len(raw.ids) + len(new))
        raw = _with_nodes(raw, sorted(set(new.tolist())), side)
        notes.say(path, f"{len(new):,} ids have no edge, and are kept as nodes")
    return raw


def _with_nodes(raw: RawGraph, new: list[str], side: int) -> RawGraph:
    sides = None if raw.sides is None else np.append(raw.sides, [side] * len(new))
    aliases = {name: ids + new for name, ids in raw.aliases.items()}
    raw = replace(raw, ids=raw.ids + new, sides=sides, aliases=aliases)
    if raw.file_order is not None or raw.prefixes:  # which rely on the nodes' present numbers
        return raw
    ids, place = in_order(pa.array(raw.ids, pa.large_string()))
    sides = None if sides is None else sides[np.argsort(place)]
    return replace(raw, ids=ids, pairs=place[raw.pairs], sides=sides)
