"""Link ranking against all nodes, which Li et al. 2023 show to be harder than against a sample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal, get_args

import numpy as np
import scipy.sparse as sp
from pydantic import PositiveInt

import benchkit

from .._kept import Kept
from ._bootstrap import mean_of, with_resamples
from ._heuristics import DegreeProduct, neighbours
from ._link_splits import Division, Pairs, divide, known_nodes, with_all_edges
from ._links import LinkTask
from ._negatives import oriented, redrawn
from ._neighbourhoods import REFERENCES, RowScorer
from ._noise import NoisyTask
from ._ranks import Queries, by_chance, by_node, candidates_of
from ._readings import Reading, read
from ._recent import RECENT
from ._scorers import Scorer, factors, for_ranking, probe_edges
from ._suggestions import by_model, by_reference, by_vectors

_Metric = Literal["mrr", "hits@10", "recall@10", "ndcg@10"]
_NODES_A_LOG = 1000


@dataclass(frozen=True, eq=False)
class _HeldOut:
    test: Queries
    validation: Queries
    candidates: np.ndarray
    probe: Pairs
    of_validation: np.ndarray | None = None
    """Its candidates, if they are fewer."""


@dataclass(frozen=True)
class LinkRanking(NoisyTask, LinkTask):
    """Rank each node's held-out edges against all the nodes that it has no edge to.

    Edges are held out as for `link-prediction`, so the two tasks share their fits. An undirected
    edge is ranked from both ends, and a directed one from its source. In a bipartite graph, the
    first side ranks the second. A split by time ranks only nodes that have a training edge. A model
    that has no vectors is skipped.

    In a directed graph that is split by `time` or as `given`, a reply to an earlier edge is a new
    edge like any other. A random split holds out both directions together. There a reply could
    never be right, so it is no candidate, in `predict` as little as here.

    - `mrr`: the mean over the edges of 1 / rank. The rank is 1 + higher + equal / 2, among the
      nodes that are no neighbour.
    - `hits@10`: the share of the edges whose rank is at most 10.
    - `recall@10`: the mean over the nodes of the share of their held-out edges in their first ten.
    - `ndcg@10`: likewise their discounted gain, as a share of the best possible. Nodes that tie
      share their places.

    The reference rows are `popularity` (the target's degree), `common-neighbours`, `adamic-adar`,
    `resource-allocation` and `personalised-pagerank` (20 steps, restarting with probability 0.15).
    None uses weights. In a bipartite graph, the three that count shared neighbours count paths of
    three steps. On a graph of over 25,000 nodes, or a smaller one whose nodes × edges pass 10¹⁰,
    PageRank is approximated by local pushes.

    A split by time adds rows in which an edge fades by half in the time that the latest 5% took:
    `recent-activity` (the target's edges), `recent-popularity` (those that it received),
    `recent-neighbours` (a walk of two steps along each node's 50 strongest ties) and `unanswered`
    (whoever wrote to the source). `recency` weighs all of these, at three half-lives, by how well
    they foretold the latest 15% of the training edges.
    """

    name = "link-ranking"
    revision = 1
    metrics: ClassVar = dict.fromkeys(get_args(_Metric), "max")
    metric_bounds: ClassVar = dict.fromkeys(metrics, (0, 1))
    primary = "mrr"
    abilities = ("embed",)
    selectable = ("scorer", "vectors")
    _about_vectors = ("scorer", "vectors")

    split: Division = "random"
    """As for `link-prediction`."""
    scorer: Scorer = "cosine"
    """As for `link-prediction`."""
    vectors: Reading = "given"
    """As for `classification`."""
    queries: PositiveInt = 1000
    """At most so many nodes have their held-out edges ranked, for validation and for test."""
    bootstrap: _Metric | None = None
    """Keep this metric's values on 300 resamples of the test nodes."""
    same_period: bool = False
    """Split by time: validation and test each get half of the sources, over the whole held-out
    period. So the test begins where the training edges end, as a prediction does.
    """

    def prepare(self, data: benchkit.Data, seed: int) -> benchkit.Problem:
        whole, rng = with_all_edges(data), np.random.default_rng(seed)
        with_replies, probed = self._has_replies(data.graph), probe_edges(self.scorer)
        graph, split = divide(data, self.split, self.shares, seed, probed, with_replies)
        known = known_nodes(graph, self.split)
        parts = (part.nodes[part.is_edge] for part in (split.validation, split.test))
        edges = split.arrivals or [oriented(pairs, whole, True, True) for pairs in parts]
        validation, test = (_as_matrix(own, whole.num_nodes) for own in edges)
        linked = self._barred(graph).astype(bool)
        has_no_replies = graph.directed and graph.sides is None and not with_replies
        validated = validation + validation.T if has_no_replies else validation
        of_validation = None
        if self.same_period and self.split == "time":
            later, tested = validation + test, rng.random(whole.num_nodes) < 0.5
            test, validation = (sp.csr_array(later * half[:, None]) for half in (tested, ~tested))
            validated = sp.csr_array(linked.shape, dtype=bool)
            if graph.sides is None and not with_replies:  # an edge is then tested from either end
                validation, of_validation = sp.csr_array(validation * ~tested), known & ~tested
        # What validation chooses by must not depend on the test edges.
        held_out = _HeldOut(
            self._sample(test, linked + validated, rng),
            self._sample(validation, linked, rng),
            known & candidates_of(graph),
            redrawn(split, whole, known, seed, by_degree=False, ordered=False, sided=True).train
            if probed
            else split.train,
            of_validation,
        )
        return self._with_noise(benchkit.Problem(graph, held_out), seed, whole, known)

    def _has_replies(self, graph: benchkit.Graph) -> bool:
        """Whether the reverse of a training edge can be held out, and so is a candidate."""
        return graph.directed and graph.sides is None and self.split in ("time", "given")

    def _barred(self, graph: benchkit.Graph) -> sp.csr_array:
        """For each node, those that it does not rank."""
        return graph.adjacency if self._has_replies(graph) else neighbours(graph)

    def _sample(
        self, wanted: sp.csr_array, barred: sp.csr_array, rng: np.random.Generator
    ) -> Queries:
        wanted = wanted > barred  # a dataset's own split may hold out a repeat
        nodes = np.sort(rng.permutation(np.flatnonzero(np.diff(wanted.indptr)))[: self.queries])
        if not len(nodes):
            raise benchkit.InputError(
                "too few held-out edges: validation or the test has none to rank"
            )
        return Queries(nodes, wanted[nodes], barred[nodes])

    def score(
        self, problem: benchkit.Problem, embedding: benchkit.Embedding, context: benchkit.Context
    ) -> list[benchkit.Score]:
        held_out = problem.held_out
        left, right = self._factors(embedding.vectors, problem.graph, held_out.probe, context)
        return self._judge(held_out, partial(for_ranking, left, right))

    def references(self) -> Mapping[str, Callable[[benchkit.Problem], list[benchkit.Score]]]:
        rows: dict[str, Callable[[benchkit.Graph], RowScorer]] = dict(REFERENCES)
        if self.split == "time":
            rows |= RECENT

        def judged(name: str, problem: benchkit.Problem) -> list[benchkit.Score]:
            scorer = rows[name](problem.graph)
            return self._judge(problem.held_out, lambda _: scorer)

        return {name: partial(judged, name) for name in rows}

    def prepare_predictor(
        self, data: benchkit.Data, seed: int, everything: bool
    ) -> benchkit.Problem:
        """New links are sought from all the edges there are."""
        probe = self.prepare(data, seed).held_out.probe if probe_edges(self.scorer) else None
        graph = data.graph_with_events() if self.split == "time" else data.graph
        return benchkit.Problem(graph, probe)

    def learn(
        self,
        data: benchkit.Data,
        problem: benchkit.Problem,
        output: benchkit.Output,
        context: benchkit.Context,
    ) -> Mapping[str, np.ndarray]:
        learnt: Kept = {}
        if output.vectors is not None:
            self._factors(output.vectors, problem.graph, problem.held_out, context, learnt)
        return learnt

    def predict(
        self,
        learnt: Mapping[str, np.ndarray],
        graph: benchkit.Graph,
        output: benchkit.Output,
        top: int,
        context: benchkit.Context,
    ) -> Mapping[str, np.ndarray]:
        barred = self._barred(graph)
        if output.reference:
            name = "popularity" if output.reference == DegreeProduct.name else output.reference
            found = by_reference(graph, barred, name, top)
        elif output.score_pairs:
            found = by_model(graph, barred, output.score_pairs, top)
        else:
            assert output.vectors is not None
            left, right = self._factors(output.vectors, graph, None, context, dict(learnt))
            found = by_vectors(graph, barred, left, right, top, context.threads)
        rows = []
        for row in found:
            rows.append(row)
            if not len(rows) % _NODES_A_LOG:
                context.log(share_done=row[0] / graph.num_nodes)
        nodes, targets, scores = zip(*rows, strict=True)
        return {
            "source": np.repeat(nodes, list(map(len, targets))),
            "target": np.concatenate(targets),
            "rank": np.concatenate([np.arange(1, len(own) + 1) for own in targets]),
            "score": np.concatenate(scores),
        }

    def _factors(
        self,
        vectors: np.ndarray,
        graph: benchkit.Graph,
        probe: Pairs | None,
        context: benchkit.Context,
        kept: Kept | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        vectors = read(vectors, self.vectors, kept)
        # Of a size whose products neither overflow nor vanish.
        vectors = np.ldexp(vectors, -np.frexp(max(vectors.max(), -vectors.min()))[1])
        return factors(vectors, self.scorer, graph, probe, context.device, kept)

    def _judge(
        self, held_out: _HeldOut, scorer_for: Callable[[Queries], RowScorer]
    ) -> list[benchkit.Score]:
        candidates = held_out.candidates
        test = by_node(scorer_for(held_out.test), held_out.test, candidates)
        fewer = candidates if held_out.of_validation is None else held_out.of_validation
        validation = by_node(scorer_for(held_out.validation), held_out.validation, fewer)
        score = benchkit.Score(_means(test), _means(validation))
        if not self.bootstrap:
            return [score]
        chance = by_chance(held_out.test, candidates)[self.bootstrap]
        measures = mean_of(*test[self.bootstrap]), mean_of(*chance)
        return [with_resamples(score, len(held_out.test.nodes), *measures)]


def _means(sums: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> dict[str, float]:
    return {name: values.sum() / sizes.sum() for name, (values, sizes) in sums.items()}


def _as_matrix(pairs: np.ndarray, n: int) -> sp.csr_array:
    return sp.csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), (n, n))


@benchkit.hookimpl
def benchkit_tasks() -> list[type[benchkit.Task]]:
    return [LinkRanking]
