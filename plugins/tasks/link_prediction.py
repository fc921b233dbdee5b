"""Link prediction, with the split of Kipf and Welling's "Variational Graph Auto-Encoders"."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

import benchkit

from ._bootstrap import area_of, with_resamples
from ._heuristics import AdamicAdar, CommonNeighbours, DegreeProduct
from ._link_splits import Division, divide, known_nodes, with_all_edges
from ._links import LinkTask, inner_product, judge_scores, pairs_to_score, scores_of
from ._negatives import redrawn
from ._noise import NoisyTask
from ._readings import Reading, read
from ._scorers import Scorer, factors, probe_edges
from .link_ranking import LinkRanking


@dataclass(frozen=True)
class LinkPrediction(NoisyTask, LinkTask):
    """Rank held-out edges above pairs that are not edges.

    A held-out pair is removed in both directions. Validation and test each get as many negative
    pairs, which are no edge of the whole graph, and none twice. Weights play no part in the
    scoring.

    The metrics are `auc` and `ap`, and the reference rows `common-neighbours` and `degree-product`.

    The values of `split`:

    - `random`: any edges, even if that isolates a node.
    - `connected`: in random order, only edges whose removal splits no component, as GIC's authors
      do.
    - `given`: the dataset's own parts, with `adamic-adar` as a third reference row. If it brings
      negative pairs too, as OGB's do, those are used, its own `hits@k` is reported, and a tie in
      any `hits@k` is lost, by OGB's rule.
    - `time`: the pairs that first appear last, with those of one moment kept together. Training
      weights count no later repeat. Test pairs with a node that has no training edge are reported
      apart, as `auc_unseen` and `ap_unseen`.

    The scorer `hadamard` is a logistic regression on the products of unit rows, fitted on at most
    10,000 training edges and as many negative pairs. `degree-0.1` and `degree-0.3` multiply the
    cosine by that power of 1 + each node's degree in the training graph. Let validation `select`
    among these too, and no method wins by putting the degrees into its vectors' lengths.
    """

    name = "link-prediction"
    revision = 1
    optional_metrics = ("auc_unseen", "ap_unseen", "hits@20", "hits@50", "hits@100")
    selectable = ("scorer", "vectors")

    split: Division = "random"
    """Which edges are held out."""
    scorer: Scorer = "cosine"
    """How a pair is scored: `cosine`, `inner`, `hadamard`, `degree-0.1` or `degree-0.3`."""
    vectors: Reading = "given"
    """As for `classification`."""
    own_scores: bool = True
    """Judge a model that scores pairs itself by those scores, even if it has vectors."""
    hits: tuple[PositiveInt, ...] = ()
    """Each k adds `hits@k`: the share of edges that rank so high among the negative pairs. A tie
    counts half.
    """
    negatives: Literal["uniform", "degree"] = "uniform"
    """`uniform`, or `degree`: both ends are drawn by their degree in the whole graph, so that
    degree alone tells nothing (Aiyappa et al. 2025).
    """
    ordered: bool = False
    """In a directed graph, count a held-out pair in each direction that it has. The reverse of an
    edge may be a negative, and only a model's own scores can tell the two apart.
    """
    across_sides: bool = True
    """In a bipartite graph, a negative pair has a node of each side, as the edges do."""
    bootstrap: Literal["auc", "ap"] | None = None
    """Keep this metric's values on 300 resamples of the test pairs."""

    @property
    def metrics(self) -> Mapping[str, Literal["max", "min"]]:  # type: ignore[override]
        names = ["auc", "ap", *(f"hits@{k}" for k in self.hits), *self.optional_metrics]
        return dict.fromkeys(names, "max")

    @property
    def abilities(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("score_pairs", "embed") if self.own_scores else ("embed", "score_pairs")

    def prepare(self, data: benchkit.Data, seed: int) -> benchkit.Problem:
        graph, split = divide(data, self.split, self.shares, seed, probe_edges(self.scorer))
        whole, known = with_all_edges(data), known_nodes(graph, self.split)
        split = redrawn(
            split,
            whole,
            known,
            seed,
            by_degree=self.negatives == "degree",
            ordered=self.ordered,
            sided=self.across_sides and (split.given_hits is None or self.negatives == "degree"),
        )
        fewest = min((~part.is_edge).sum() for part in (split.validation, split.test))
        if (most := max([0, *self.hits, *(split.given_hits or ())])) > fewest:
            raise benchkit.InputError(
                f"every edge would be a hit at {most}: a part of the split has only "
                f"{fewest} pairs that are no edge"
            )
        problem = benchkit.Problem(graph, split, pairs=pairs_to_score(split))
        return self._with_noise(problem, seed, whole, known)

    def score(
        self, problem: benchkit.Problem, embedding: benchkit.Embedding, context: benchkit.Context
    ) -> list[benchkit.Score]:
        split = problem.held_out
        vectors = read(embedding.vectors, self.vectors)
        left, right = factors(vectors, self.scorer, problem.graph, split.train, context.device)
        scorer = inner_product(left, right)
        return self.score_pair_scores(problem, scores_of(pairs_to_score(split), scorer))

    def score_pair_scores(
        self, problem: benchkit.Problem, scores: np.ndarray
    ) -> list[benchkit.Score]:
        (score,) = judge_scores(problem.held_out, scores, self.hits)
        if not self.bootstrap:
            return [score]
        is_edge = problem.held_out.test.is_edge
        own = scores[: len(is_edge)]
        measures = (area_of(self.bootstrap, is_edge, each) for each in (own, np.zeros(len(own))))
        return [with_resamples(score, len(own), *measures, rarest=int(is_edge.sum()))]

    def references(self) -> Mapping[str, benchkit.Method]:
        rows = [CommonNeighbours(), DegreeProduct()]
        if self.split == "given":
            rows.append(AdamicAdar())
        return {row.name: row for row in rows}

    @property
    def _ranking(self) -> LinkRanking:
        """Its predictor is that task's, which also gives each node's likeliest links."""
        return LinkRanking(self.validation, self.test, self.split, self.scorer, self.vectors)

    def prepare_predictor(self, *arguments: Any) -> benchkit.Problem:
        return self._ranking.prepare_predictor(*arguments)

    def learn(self, *arguments: Any) -> Mapping[str, np.ndarray]:
        return self._ranking.learn(*arguments)

    def predict(self, *arguments: Any) -> Mapping[str, np.ndarray]:
        return self._ranking.predict(*arguments)


@benchkit.hookimpl
def benchkit_tasks() -> list[type[benchkit.Task]]:
    return [LinkPrediction]
