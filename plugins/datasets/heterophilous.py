"""Graphs whose edges say little about classes, with ten splits each (Platonov et al. 2023)."""

from typing import ClassVar

import numpy as np
import scipy.sparse as sp

import benchkit

from ._files import verified


class _TenSplits(benchkit.Dataset):
    file: ClassVar[str]
    words: ClassVar[bool] = False
    """If so, the features are nearly all zero, though the file stores them densely."""

    def load(self, seed: int) -> benchkit.Data:
        archive = np.load(verified([self.file])[0], allow_pickle=False)
        stored = archive["node_features"]
        features = sp.csr_array(stored) if self.words else stored
        graph = benchkit.Graph.from_edges(archive["edges"], len(stored), features=features)
        masks = (archive[f"{part}_masks"] for part in ("train", "val", "test"))
        splits = benchkit.Split.from_masks(*masks, num_nodes=len(stored))
        return benchkit.Data(graph, archive["node_labels"], {"given": splits})


class Tolokers(_TenSplits):
    """11,758 crowd workers, joined by shared tasks; banned or not. Weak homophily, ten splits.

    519,000 edges and 10 features.
    """

    name = "tolokers"
    revision = 1
    file = "tolokers/tolokers.npz"


class Minesweeper(_TenSplits):
    """10,000 cells of a grid, a fifth of them mines. Half show how many mines are beside them.

    39,402 edges and 7 features. It is usually judged by `auc`.
    """

    name = "minesweeper"
    revision = 1
    file = "heterophilous/minesweeper.npz"


class Actor(_TenSplits):
    """7,600 actors, joined if one's Wikipedia page names the other; keywords, 5 classes.

    26,659 edges and 932 features. The graph is by Tang et al. 2009, and the splits by Pei et al.
    2020.
    """

    name = "actor"
    revision = 1
    file = "heterophilous/actor.npz"
    words = True


class Squirrel(_TenSplits):
    """2,223 Wikipedia pages on squirrels, without duplicates; their nouns, 5 levels of traffic.

    46,998 edges and 2,089 features. The pages were collected by Rozemberczki et al. 2019.
    """

    name = "squirrel-filtered"
    revision = 1
    file = "heterophilous/squirrel_filtered.npz"
    words = True


class Chameleon(_TenSplits):
    """890 Wikipedia pages on chameleons, without duplicates; their nouns, 5 levels of traffic.

    8,854 edges and 2,325 features. The pages were collected by Rozemberczki et al. 2019.
    """

    name = "chameleon-filtered"
    revision = 1
    file = "heterophilous/chameleon_filtered.npz"
    words = True


class RomanEmpire(_TenSplits):
    """22,662 words of one article, joined if adjacent or dependent; 18 syntactic roles.

    300 features. It has not been loaded from the real file, only from others of its form.
    """

    name = "roman-empire"
    revision = 1
    file = "heterophilous/roman_empire.npz"


class AmazonRatings(_TenSplits):
    """24,492 products, joined if bought together, with word vectors; 5 levels of rating.

    300 features. It has not been loaded from the real file, only from others of its form.
    """

    name = "amazon-ratings"
    revision = 1
    file = "heterophilous/amazon_ratings.npz"


class Questions(_TenSplits):
    """48,921 users of a question site, joined if one answered the other; still active or not.

    301 features. It is usually judged by `auc`. It has not been loaded from the real file, only
    from others of its form.
    """

    name = "questions"
    revision = 1
    file = "heterophilous/questions.npz"


@benchkit.hookimpl
def benchkit_datasets() -> list[type[benchkit.Dataset]]:
    return [
        Tolokers,
        Minesweeper,
        Actor,
        Squirrel,
        Chameleon,
        RomanEmpire,
        AmazonRatings,
        Questions,
    ]
