"""Feeds the workers until every evaluation has its verdict."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .cache import Cache
from .evaluation import Evaluation, Verdict
from .jobs import Job, Outcome, Request, Settings
from .keys import Keys
from .plan import share_fits
from .pool import Pool


@dataclass
class _Batch:
    known: dict[str, Outcome] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)
    waiting: dict[str, list[Evaluation]] = field(default_factory=dict)
    """Each open evaluation, under one of the keys that it waits for."""


class Scheduler:
    def __init__(self, pool: Pool, cache: Cache, keys: Keys, settings: Settings) -> None:
        self.pool, self.cache, self._keys, self._settings = pool, cache, keys, settings
        self._queue: deque[tuple[_Batch, list[Request]]] = deque()
        self.fit_count = 0

    def run(self, batches: Iterator[list[Evaluation]]) -> Iterator[tuple[Evaluation, Verdict]]:
        running: dict[int, _Batch] = {}
        searching = _Batch()  # the seeds of a frozen search all wait for the same trials
        while True:
            while self._queue and self.pool.has_room:
                batch, requests = self._queue.popleft()
                job = self._job(requests)
                running[id(job)] = batch
                self.pool.submit(job)
            # The next batch is planned while the workers are busy with the last of this one.
            if not self._queue and (evaluations := next(batches, None)):
                frozen = any(e.cell.search_seed is not None for e in evaluations)
                yield from self._advance(searching if frozen else _Batch(), evaluations)
            elif running:
                job, result = self.pool.next_finished()
                self.cache.store(result)
                self.fit_count += result.fit_count
                batch = running.pop(id(job))
                batch.known.update(result.outcomes)
                woken = [e for key in result.outcomes for e in batch.waiting.pop(key, ())]
                yield from self._advance(batch, woken)
            else:
                return

    def _job(self, requests: list[Request]) -> Job:
        fits = {key: self.cache.fit(key) for key in {request.fit_key for request in requests}}
        classes = {type(p) for r in requests for p in (r.subject, r.task) if not isinstance(p, str)}
        code = {cls: self._keys.code(cls) for cls in classes}
        cached = {key: fit for key, fit in fits.items() if fit}
        return Job(requests, requests[0].seed, self._settings, cached, code)

    def _advance(
        self, batch: _Batch, evaluations: Iterable[Evaluation]
    ) -> Iterator[tuple[Evaluation, Verdict]]:
        """Yield what can be concluded, and queue the jobs that the rest now waits for."""
        wanted = []
        for evaluation in evaluations:
            state = evaluation.advance(batch.known)
            while isinstance(state, list) and (new := _not_asked(state, batch)):
                for request in new:
                    if outcome := self.cache.outcome(request.key):
                        batch.known[request.key] = outcome
                    else:
                        wanted.append(request)
                state = evaluation.advance(batch.known)
            if isinstance(state, Verdict):
                yield evaluation, state
            else:
                batch.waiting.setdefault(state[-1].key, []).append(evaluation)
        self._queue += [(batch, group) for group in share_fits(wanted)]


def _not_asked(requests: list[Request], batch: _Batch) -> list[Request]:
    new = [request for request in requests if request.key not in batch.asked]
    batch.asked.update(request.key for request in new)
    return new
