"""The tables of points that tasks keep, drawn side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from .._files import replacing
from .._results.csvfile import Row
from .plots import COLOURS, MARKERS

_IN_A_ROW = 3


def draw(title: str, panels: Mapping[str, Sequence[Row]], path: Path) -> None:
    """Each panel's rows have x, y and, if they are to be told apart, a label."""
    columns = min(len(panels), _IN_A_ROW)
    rows = -(-len(panels) // columns)
    with matplotlib.rc_context({"text.parse_math": False}):
        figure = Figure((3.6 * columns, 3.3 * rows + 0.4), layout="constrained")
        for index, (name, points) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, index, xticks=[], yticks=[])
            axes.set_title(name, fontsize=9)
            places = np.array([[point["x"], point["y"]] for point in points], float)
            _, classes = np.unique([point["label"] for point in points], return_inverse=True)
            shapes = classes // len(COLOURS) % len(MARKERS)
            for shape in np.unique(shapes):
                colours = np.take(COLOURS, classes[shapes == shape], mode="wrap")
                x, y = places[shapes == shape].T
                axes.scatter(x, y, 7, colours, marker=MARKERS[shape], linewidths=0)
        figure.suptitle(title)
        with replacing(path) as temporary:
            figure.savefig(temporary, dpi=90, metadata={"Software": None})
