"""Draws the charts. All have one width, at which their text can still be read on a phone."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import LogLocator, MaxNLocator

from .._util.files import replacing
from .labels import shortened_apart
from .tables import title_with_role

INK = "#222222"  # report.html lightens this colour in dark mode
# Okabe and Ito's colours, which colour-blind readers can tell apart; grey stands in for black.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#888888"]
MARKERS = "osD^vP"
_DASHES = [(6, 2), (3, 2), (1, 1.5), (6, 2, 1, 2)]
_WIDTH = 6.0
_INKED = ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"]
_STYLE: dict[Any, Any] = dict.fromkeys(_INKED, INK) | {
    "text.parse_math": False,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#888888",
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "font.sans-serif": ["DejaVu Sans"],
    "pdf.fonttype": 42,  # TrueType: publishers refuse the default, Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "benchkit",
}
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {"Software": None}}
KINDS_OF_FILE = list(_UNDATED)


def draw(kind: str, data: Mapping[str, Any], paths: Iterable[Path]) -> None:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of glyphs that the font lacks
        figure = _KINDS[kind](**data)
        for path in paths:
            with replacing(path, durable=False) as temporary:
                suffix = path.suffix.lower()
                figure.savefig(
                    temporary, dpi=120, transparent=suffix != ".png", metadata=_UNDATED[suffix]
                )
            figure.set_layout_engine(None)  # once is enough


def _grid(count: int, most_columns: int, height: float) -> tuple[Figure, list[Axes]]:
    columns = min(count, most_columns)
    rows = -(-count // columns)
    figure = Figure((_WIDTH, rows * (height if columns > 1 else 3.2)), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def _legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    names = [*shortened_apart(handles, 60, 1).values()]
    columns = max(1, min(4, 64 // (max(map(len, names)) + 6)))
    figure.set_figheight(figure.get_figheight() + 0.22 * -(-len(names) // columns))
    place: Any = "outside lower center" if figure.get_layout_engine() else "lower center"
    figure.legend([*handles.values()], names, loc=place, ncols=columns, fontsize=9)


def _look(index: int) -> dict[str, Any]:
    """Seven colours and six markers make 42 pairs, of which neighbours differ in both."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def _sweep(panels: Sequence[Any], x: str, y: str, is_cost: bool) -> Figure:
    figure, grid = _grid(len(panels), 2, 2.5)
    every = [line for _, lines in panels for line in lines]
    datasets, methods = ([*dict.fromkeys(line[i] for line in every)] for i in (0, 1))
    handles: dict[str, Any] = {}
    titles = shortened_apart((title for title, _ in panels), 32)
    for axes, (title, lines) in zip(grid, panels, strict=True):
        ticks = [*dict.fromkeys(at for *_, points in lines for at, _ in points if at is not None)]
        numeric = not any(isinstance(at, str) for at in ticks)
        words = shortened_apart(map(str, ticks), 16)
        for dataset, method, points in lines:
            index = methods.index(method)
            look, name = _look(index), f"{method} on {dataset}" if dataset else method
            look["color"] = (
                _look(datasets.index(dataset))["color"] if datasets[1:] else look["color"]
            )
            if points[0][0] is None:  # a row that x does not apply to
                level, dashes = points[0][1][0], _DASHES[index % len(_DASHES)]
                handles[name] = axes.axhline(level, color=look["color"], dashes=dashes)
                continue
            places, scores = zip(*(sorted(points) if numeric else points), strict=True)
            shown = places if numeric else [words[str(place)] for place in places]
            means, *reaches = np.transpose(scores)
            handles[name] = axes.errorbar(shown, means, reaches, capsize=2, ms=4, **look)
        if numeric and ticks:
            if min(ticks) > 0 and max(ticks) >= 10 * min(ticks):
                axes.set_xscale("log")
            axes.set_xticks(*_readable_ticks(axes, ticks))
        heights = [mean for *_, points in lines for _, (mean, *_) in points]
        if is_cost and 0 < 10 * min(heights) <= max(heights):
            axes.set(yscale="log", ylim=(min(heights) / 2, max(heights) * 2))
            axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.set(title=titles[title], xlabel=x, ylabel=y)
        axes.grid()
    _legend(figure, handles)
    return figure


def _readable_ticks(axes: Axes, values: Sequence[float]) -> tuple[list[float], list[str]]:
    """The values themselves, less those that would be printed over the one before."""
    ordered = sorted(values)
    places = axes.xaxis.get_transform().transform(ordered)
    kept, last = [], -np.inf
    for value, place in zip(ordered, places, strict=True):
        if place - last >= (places[-1] - places[0]) * 0.035 * len(_number(value)):
            kept.append(value)
            last = place
    return kept, list(map(_number, kept))


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:g}"


def _ranks(
    ranks: Sequence[tuple[str, float]], groups: Sequence[tuple[int, int]], test: str
) -> Figure:
    """A critical-difference diagram, with a row for each method so that long names fit."""
    names, means = zip(*ranks, strict=True)
    figure = Figure((_WIDTH, 0.9 + 0.22 * len(names)), layout="constrained")
    axes, bars = figure.subplots(1, 2, width_ratios=[5, 1], sharey=True)
    rows = np.arange(len(names))
    axes.plot(means, rows, "o", color=COLOURS[0])
    axes.set_yticks(rows, [*shortened_apart(names, 32, 1).values()])
    axes.set(xlim=(0.7, len(names) + 0.3), ylim=(len(names) - 0.5, -0.5))
    axes.set_xlabel(f"Mean rank (bars: not told apart by {test})")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid()
    for column, group in enumerate(groups):
        bars.plot([column, column], group, color=COLOURS[1], linewidth=3)
    bars.set_xlim(-0.5, max(len(groups), 4))
    bars.set_axis_off()
    return figure


def _costs(datasets: Sequence[Any], methods: Sequence[str], y: str) -> Figure:
    figure, grid = _grid(2 * len(datasets), 2, 2.1)
    handles, titles = dict.fromkeys(methods), shortened_apart(dict(datasets), 32)
    for index, axes in enumerate(grid):
        (dataset, points), is_memory = datasets[index // 2], index % 2
        for method, (mean, below, above), costs in points:
            cost, look = max(costs[is_memory], 0.001), _look(methods.index(method))
            axes.plot([cost, cost], [mean - below, mean + above], color=look["color"], linewidth=1)
            (handles[method],) = axes.plot(cost, mean, linestyle="", markersize=5, **look)
        if is_memory:
            axes.set_xlabel("Memory (MB)")
            axes.xaxis.set_major_locator(MaxNLocator(4))
        else:
            axes.set(xscale="log", xlabel="Seconds", ylabel=y)
            low, high = np.log10(axes.get_xlim())
            axes.set_xlim(min(10**low, 10 ** np.ceil(high - 2)), 10 ** max(high, np.floor(low) + 1))
            axes.xaxis.set_major_locator(LogLocator(numticks=4))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
        axes.set_title(titles[dataset])
        axes.yaxis.set_major_locator(MaxNLocator(4))
        axes.grid()
    _legend(figure, {method: handle for method, handle in handles.items() if handle})
    return figure


def _leaderboard(points: Sequence[Any]) -> Figure:
    """A row for each method: in a scatter plot, thirty names would cover each other."""
    figure = Figure((_WIDTH, 0.8 + 0.17 * len(points)), layout="constrained")
    scores, times = figure.subplots(1, 2, width_ratios=[2, 1], sharey=True)
    for row, (_, role, seconds, score, ends) in enumerate(points):
        look = _look(role != "method")
        scores.plot(ends or [score, score], [row, row], color=look["color"], linewidth=1.2)
        scores.plot(score, row, linestyle="", markersize=4.5, **look)
        times.plot(max(seconds, 0.001), row, linestyle="", markersize=4.5, **look)
    names = (title_with_role(name, role) for name, role, *_ in points)
    scores.set_yticks(range(len(points)), [*shortened_apart(names, 32, 1).values()], fontsize=9)
    scores.set(xlabel="Score", ylim=(len(points) - 0.4, -0.6))
    times.set(xscale="log", xlabel="Seconds")
    times.xaxis.set_major_locator(LogLocator(100))
    times.xaxis.set_major_formatter("{x:g}")
    times.minorticks_off()
    scores.grid()
    times.grid()
    return figure


def _curves(panels: Sequence[Any], datasets: Sequence[str]) -> Figure:
    """With fixed margins: for so many panels, working them out takes longer than drawing."""
    columns = min(len(panels), 3)
    rows, row_height = -(-len(panels) // columns), 1.7 if columns > 1 else 3.2
    figure = Figure((_WIDTH, rows * row_height))
    handles, titles = {}, shortened_apart(dict(panels), 20)
    grid = [figure.add_axes((0, 0, 1, 1)) for _ in panels]
    for axes, (method, lines) in zip(grid, panels, strict=True):
        for dataset, curve in lines.items():
            look = _look(datasets.index(dataset))
            (handles[dataset],) = axes.plot(*np.transpose(curve), markevery=13, ms=3, lw=1, **look)
        # A given height spares the search for one.
        axes.set_title(titles[method], y=1, pad=11)
        axes.set_xlabel("Step", labelpad=1)
        axes.locator_params(nbins=3)
        axes.ticklabel_format(axis="y", scilimits=(-2, 4), useOffset=False)
        axes.tick_params(labelsize=8)
        axes.yaxis.get_offset_text().set_fontsize(7)
    _legend(figure, handles)
    width, height = _WIDTH / columns, figure.get_figheight()
    for index, axes in enumerate(grid):
        row, column = divmod(index, columns)
        left, bottom = column * width + 0.55, height - (row + 1) * row_height + 0.45
        inches = np.array([left, bottom, width - 0.7, row_height - 0.8])
        axes.set_position(tuple(inches / [_WIDTH, height, _WIDTH, height]))
    return figure


def _points(panels: Sequence[Any]) -> Figure:
    """The panels are frames on one pair of axes, which is several times faster to draw."""
    columns = min(len(panels), 3)
    rows, width, height = -(-len(panels) // columns), _WIDTH / columns, 2.0 if columns > 1 else 3.2
    figure = Figure((_WIDTH, rows * height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(0, rows * height))  # in inches
    axes.set_axis_off()
    titles = shortened_apart((title for title, *_ in panels), 22, 3)
    title_height = 0.1 + 0.15 * max(title.count("\n") + 1 for title in titles.values())
    size = np.array([width - 0.1, height - 0.05 - title_height])
    spots, looks = [], []
    for index, (title, x, y, labels) in enumerate(panels):
        row, column = divmod(index, columns)
        left, bottom = column * width + 0.05, (rows - 1 - row) * height + 0.05
        axes.add_artist(Rectangle((left, bottom), *size, fill=False, color=COLOURS[-1], alpha=0.4))
        middle, top = left + size[0] / 2, bottom + size[1]
        axes.text(middle, top + 0.05, titles[title], fontsize=9, ha="center", va="bottom")
        spots.append((left, bottom) + size * (0.5 + 0.9 * _centred(np.array([x, y], float).T)))
        looks.append(np.unique(labels or [""] * len(x), return_inverse=True)[1])
    places, classes = np.vstack(spots), np.hstack(looks) % (len(COLOURS) * len(MARKERS))
    for index in np.unique(classes):
        own = places[classes == index].T
        axes.plot(*own, linestyle="", ms=2.5, mew=0, rasterized=True, **_look(index))
    return figure


def _centred(points: np.ndarray) -> np.ndarray:
    """Each column moved and scaled to reach from -½ to ½. A point that is not finite is lost."""
    known = np.ma.masked_invalid(points)
    low, high = known.min(axis=0).filled(0), known.max(axis=0).filled(0)
    return (points - (low + high) / 2) / np.where(high > low, high - low, 1)


_KINDS: dict[str, Any] = {
    "sweep": _sweep,
    "ranks": _ranks,
    "costs": _costs,
    "leaderboard": _leaderboard,
    "curves": _curves,
    "points": _points,
}
