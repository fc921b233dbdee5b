import re
from pathlib import Path

import numpy as np
import pytest

from benchkit._engine.pictures import project, sample_of
from benchkit._report import gallery
from benchkit._report.drawing import clear_offsets
from benchkit._results.store import Store

from .folders import graph, run, told

SWEEP = [told("m", 0.9, 0.8, sweep={"step": [1, 3]}), told("$flat", 0.5)]


@pytest.mark.runs
@pytest.mark.draws
def test_figures_are_saved_as_svg_and_pdf():
    run(SWEEP, datasets=[graph(), graph("h")], plots=[{"x": "step"}])
    kinds = ["score-by-step", "echo-score-ranks", "echo-costs", "curves", "embeddings"]
    for kind in kinds:
        assert Path(f"out/plots/e-{kind}.pdf").read_bytes().startswith(b"%PDF")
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


def test_the_numbers_of_crowded_points_cover_no_point_and_no_other_number():
    from scipy.spatial.distance import cdist, pdist

    spots = np.array([[0, 0], [0, 0], [7, 0], [7, 7], [100, 100]])
    offsets = clear_offsets(spots, reach=7)
    assert np.linalg.norm(offsets, axis=1) == pytest.approx(7)
    assert cdist(spots + offsets, spots).min() == pytest.approx(7)
    assert pdist(spots + offsets).min() >= 7
    assert offsets[-1] == (7, 0)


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
