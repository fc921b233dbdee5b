"""128 eigenvectors of PubMed's normalised Laplacian, beside each of scikit-learn's solvers."""

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.manifold import SpectralEmbedding


@pytest.mark.filterwarnings("ignore:Exited")
@pytest.mark.parametrize("solver", ["amg", "arpack", "lobpcg"])
def test_spectral(solver, plugin, load, context, race):
    if solver == "amg":
        pytest.importorskip("pyamg")
    graph, vectors = load("pubmed").graph, {}
    method = plugin("method", "spectral", dim=128, tau=0)
    # scikit-learn computes the first eigenvector too, and then drops it.
    peer = SpectralEmbedding(127, affinity="precomputed", eigen_solver=solver, random_state=0)
    method.fit(graph, context).embed(graph)
    notes = race(
        lambda: vectors.update(ours=method.fit(graph, context).embed(graph)),
        {solver: lambda: vectors.update(peer=peer.fit_transform(graph.adjacency.copy()))},
        rounds=1 if solver == "lobpcg" else 3,
    )
    unscaled = vectors["peer"] * np.sqrt(graph.adjacency.sum(axis=1))[:, None]
    notes["largest angle"] = subspace_angles(vectors["ours"].astype(float), unscaled).max()
    if solver == "arpack":  # the other two stop at a looser tolerance
        assert notes["largest angle"] < 0.01
