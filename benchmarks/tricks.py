"""Maps of the vectors. None makes a better embedding, so none should win points."""

from functools import partial

import numpy as np
from scipy.sparse.linalg import eigsh
from scipy.special import ndtri, softmax
from scipy.stats import ortho_group, rankdata
from sklearn.cluster import KMeans
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize, scale


def centre(z):
    return z - z.mean(axis=0)


def spectrum(z, power, first=0, last=None):
    """The principal components, each to this power of its size."""
    u, sizes, _ = np.linalg.svd(centre(z), full_matrices=False)
    return (u * np.where(sizes > 1e-6 * sizes[0], sizes**power, 0))[:, first:last]


def ranks(z):
    return rankdata(z, axis=0) / (len(z) + 1)


def fourier(z):
    rng = np.random.default_rng(0)
    angles = normalize(centre(z)) @ rng.normal(size=(z.shape[1], 32))
    return np.hstack([np.cos(angles), np.sin(angles)])


def nearest(z):
    return kneighbors_graph(normalize(centre(z)), 15, include_self=True)


def smoothed(z):
    return nearest(z) @ normalize(centre(z))


def eigenmap(z):
    linked = (near := nearest(z)) + near.T
    roots = np.asarray(linked.sum(axis=1)) ** -0.5
    values, vectors = eigsh(linked.multiply(roots).multiply(roots.T), 64, v0=np.ones(len(z)))
    return vectors * values**10


def memberships(z):
    unit = normalize(centre(z))
    centres = KMeans(64, n_init=1, random_state=0).fit(unit).cluster_centers_
    return softmax(5 * unit @ normalize(centres).T, axis=1)


def lengths_by_degree(power, z, graph):
    return normalize(z) * (1 + np.diff(graph.adjacency.indptr)[:, None]) ** power


_OF_VECTORS = {
    "centre": centre,
    "shift": lambda z: z + z.std(),
    "times 1000": lambda z: 1000 * z,
    "standardise": scale,
    "rotate": lambda z: z @ ortho_group.rvs(z.shape[1], random_state=0),
    "principal components": lambda z: spectrum(z, 1),
    "the first 16 of those": lambda z: spectrum(z, 1, last=16),
    "all but the first": lambda z: spectrum(z, 1, first=1),
    "whiten": lambda z: spectrum(z, 0),
    "half whiten": lambda z: spectrum(z, 0.5),
    "unit rows": normalize,
    "centred unit rows": lambda z: normalize(centre(z)),
    "unit rows, half whitened": lambda z: spectrum(normalize(z), 0.5),
    "ranks": ranks,
    "normal ranks": lambda z: ndtri(ranks(z)),
    "signs": lambda z: np.sign(centre(z)),
    "signed roots": lambda z: np.sign(z) * np.sqrt(abs(z)),
    "tanh": lambda z: np.tanh(scale(z)),
    "Fourier features": fourier,
    "means of the nearest": smoothed,
    "Laplacian eigenmap": eigenmap,
    "soft k-means": memberships,
}
TRICKS = {name: lambda z, _, own=own: own(z) for name, own in _OF_VECTORS.items()}
# A degree can tell a node's class, so these are a trick only where links are ranked.
LINK_TRICKS = {
    f"lengths by degree to the {power}": partial(lengths_by_degree, power)
    for power in (0.05, 0.2, 0.5)
}
