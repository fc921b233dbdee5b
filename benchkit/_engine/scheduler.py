"""Feeds the workers until every evaluation has its verdict."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from .cache import Cache
from .evaluation import Evaluation, Verdict
from .jobs import Job, Outcome, Request, Settings
from .plan import share_fits
from .pool import Pool


@dataclass
class _Batch:
    open: list[Evaluation]
    known: dict[str, Outcome] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)


class Scheduler:
    def __init__(self, pool: Pool, cache: Cache, settings: Settings) -> None:
        self._pool, self._cache, self._settings = pool, cache, settings
        self._queue: deque[tuple[_Batch, int, list[Request]]] = deque()
        self.fit_count = 0

    def run(self, batches: Iterator[list[Evaluation]]) -> Iterator[tuple[Evaluation, Verdict]]:
        owners: dict[int, _Batch] = {}
        while True:
            while self._queue and self._pool.has_room:
                batch, seed, requests = self._queue.popleft()
                fits = {key: self._cache.fit(key) for key in {r.fit_key for r in requests}}
                job = Job(requests, seed, self._settings, {k: f for k, f in fits.items() if f})
                owners[id(job)] = batch
                self._pool.submit(job)
            # The next batch is planned while the workers are busy with the last of this one.
            if not self._queue and (evaluations := next(batches, None)) is not None:
                yield from self._advance(_Batch(evaluations))
            elif self._pool.busy:
                job, result = self._pool.next_finished()
                self._cache.store(result)
                self.fit_count += result.fit_count
                batch = owners.pop(id(job))
                batch.known.update(result.outcomes)
                yield from self._advance(batch)
            else:
                return

    def _advance(self, batch: _Batch) -> Iterator[tuple[Evaluation, Verdict]]:
        """Yield what can be concluded, and queue the jobs that the rest now waits for."""
        waiting, wanted = [], []
        for evaluation in batch.open:
            state = evaluation.advance(batch.known)
            while isinstance(state, list) and (new := _not_asked(state, batch)):
                for request in new:
                    if outcome := self._cache.outcome(request.key):
                        batch.known[request.key] = outcome
                    else:
                        wanted.append(request)
                state = evaluation.advance(batch.known)
            if isinstance(state, Verdict):
                yield evaluation, state
            else:
                waiting.append(evaluation)
        batch.open = waiting
        self._queue += [(batch, waiting[0].seed, group) for group in share_fits(wanted)]


def _not_asked(requests: list[Request], batch: _Batch) -> list[Request]:
    new = [request for request in requests if request.key not in batch.asked]
    batch.asked.update(request.key for request in new)
    return new
