import re
from pathlib import Path

import numpy as np
import pytest

from benchkit._engine.pictures import project, sample_of
from benchkit._report import gallery
from benchkit._report.labels import axis_title
from benchkit._results.store import Store

from .folders import graph, run, told

SWEEP = [told("m", 0.9, 0.8, sweep={"step": [1, 3]}), told("$flat", 0.5)]


@pytest.mark.runs
@pytest.mark.draws
def test_figures_are_saved_as_svg_and_pdf():
    run(SWEEP, datasets=[graph(), graph("h")], plots=[{"x": "step"}])
    kinds = ["score-by-step", "echo-score-ranks", "echo-costs", "curves", "embeddings"]
    for kind in kinds:
        pdf = Path(f"out/plots/e-{kind}.pdf").read_bytes()
        assert b"/FontFile2" in pdf  # an embedded TrueType font
        assert b"/Type3" not in pdf
        assert re.search(r"<text[^>]*>\$flat", Path(f"out/plots/e-{kind}.svg").read_text())
    assert Path("out/e-score-by-step.png").read_bytes().startswith(b"\x89PNG")
    assert "![plot](e-score-by-step.png)" in Path("out/tables.md").read_text()


@pytest.mark.runs
def test_only_changed_figures_are_drawn_again_and_outdated_ones_go(monkeypatch):
    drawn, draw = [], gallery._draw
    monkeypatch.setattr(gallery, "_draw", lambda c, paths: (drawn.append(c), draw(c, paths)))
    run([*SWEEP, told("far below", 0.1)], plots=[{"x": "step"}])
    ((title, (line, flat)),) = drawn[0].data["panels"]
    assert [x for x, _ in line[2]] == [1, 3]
    assert [mean for _, (mean, *_) in line[2]] == pytest.approx([2 / 3, 2.6 / 3])
    assert (title, *flat) == ("g", "", "$flat", [(None, (0.5, 0, 0))])
    assert drawn[0].caption.endswith("Too far behind to show: far below.")
    drawn.clear()
    Path("out/plots/mine.svg").touch()
    run([*SWEEP, told("far below", 0.1)], plots=[{"x": "step", "metric": "loss"}])
    assert [chart.kind for chart in drawn] == ["sweep"]
    assert drawn[0].caption.endswith("show: far below.")  # whose loss is far above
    assert not [*Path("out").rglob("e-score-by-step.*")]
    assert Path("out/plots/mine.svg").exists()


@pytest.mark.runs
def test_a_cost_is_plotted_against_the_graphs_size(monkeypatch):
    drawn, draw = [], gallery._draw
    monkeypatch.setattr(gallery, "_draw", lambda c, paths: (drawn.append(c), draw(c, paths)))
    graphs = [graph(), graph("twin"), graph("h", size=40)]
    plot = {"x": "nodes", "metric": "fit_seconds"}
    frame = run([told("m", 0.5)], datasets=graphs, plots=[plot]).frame()
    seconds = frame.groupby("dataset").fit_seconds.mean()
    ((_, (line, twin)),) = drawn[0].data["panels"]
    assert [(x, mean) for x, (mean, *_) in line[2]] == [
        (30, pytest.approx(seconds["g"])),
        (120, pytest.approx(seconds["h"])),
    ]
    assert twin[:2] == ("twin", "m")  # of the same size, and not drawn over
    assert (drawn[0].data["x"], drawn[0].data["y"]) == ("Nodes", "Seconds of the chosen fit")


def test_axes_are_in_words():
    titles = map(axis_title, ["train_per_class", "micro_f1", "ndcg@10", "p", "shape"])
    assert list(titles) == ["Train per class", "Micro F1", "NDCG@10", "p", "Shape"]


@pytest.mark.parametrize("width", [8, 700])
def test_the_picture_has_the_principal_components(width):
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import normalize

    vectors = np.random.default_rng(0).normal(size=(900, width))
    vectors[:, :2] *= [9, 4]
    wanted = PCA(2, svd_solver="full").fit_transform(normalize(vectors[sample_of(900)]))
    for ours, theirs in zip(project(1e200 * vectors), wanted.T, strict=True):
        assert abs(np.corrcoef(ours, theirs)[0, 1]) > 0.999
    assert project(np.zeros((3, width))) == [[0, 0, 0], [0, 0, 0]]


@pytest.mark.runs
def test_the_pictures_classes_are_those_of_its_nodes():
    blocks = graph(size=300, degree=20, mixing=0.02)
    run([{"name": "spectral", "dim": 3}], datasets=[blocks], options={"seeds": 1})
    (row,) = Store(Path("out")).rows("pictures")
    x, y, classes = (np.array(row[name].split(), int) for name in ("x", "y", "class"))
    assert len(x) == 500
    assert all(x[classes == c].std() + y[classes == c].std() < 30 for c in range(3))
