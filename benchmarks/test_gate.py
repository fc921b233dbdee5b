"""How often the gate cries wolf, and how often it sees a drop, on resamples of one pool."""

from collections import Counter

import numpy as np

import benchkit
from benchkit._compare.gate import judge
from benchkit._compare.pairing import Side, pair_up
from benchkit._results.records import Record
from benchkit._results.store import Store

POOL, SEEDS, DROP = 40, 15, 0.03
DRAWS, DRAWS_FOR_A_CELL = 1000, 100


def test_false_alarms_and_detection(tmp_path, note):
    benchkit.run("ci", out=tmp_path, seeds=POOL, device="cpu", quiet=True)
    pool, rng = Side.of(Store(tmp_path)), np.random.default_rng(0)

    def side(seeds, dropped):
        cells = {
            cell: {i: _lowered(records[seed], cell, dropped) for i, seed in enumerate(seeds)}
            for cell, records in pool.cells.items()
        }
        return Side(cells, pool.runs)

    def alarms(dropped=None):
        """The two sides share no seed, as if a change had reshuffled every random draw."""
        base, new = rng.permutation(POOL)[: 2 * SEEDS].reshape(2, SEEDS)
        findings = judge(pair_up(side(base, None), side(new, dropped), {}), {})
        return {finding.metric for finding in findings if finding.fails}

    false_alarms = np.mean([bool(alarms()) for _ in range(DRAWS)])
    seen = Counter()
    for cell, records in pool.cells.items():
        if records[0]["role"] != "reference":
            metric = records[0].results[0]["metric"]
            seen[cell] = np.mean(
                [metric in alarms((cell, metric)) for _ in range(DRAWS_FOR_A_CELL)]
            )
    note({"false alarms": false_alarms, "detection in the worst cell": min(seen.values())})
    assert false_alarms < 0.05
    assert min(seen.values()) >= 0.9


def _lowered(record, cell, dropped):
    return Record(
        [
            row | {"value": str(float(row["value"]) - DROP)}
            if (cell, row["metric"]) == dropped
            else row
            for row in record.results
        ]
    )
