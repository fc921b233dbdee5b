"""How often the gate cries wolf, and how often it sees a drop, on resamples of one pool."""

import numpy as np

import benchkit
from benchkit._compare.findings import CellFinding
from benchkit._compare.gate import gate_findings
from benchkit._compare.pairing import Side, pair_up
from benchkit._results.records import Record
from benchkit._results.store import Store

POOL, SEEDS, FEW, DROP = 40, 15, 5, 0.03
DRAWS, DRAWS_FOR_A_CELL = 1000, 100
CHANCE = {"accuracy": 0.2, "auc": 0.5}


def test_false_alarms_and_detection(tmp_path, note):
    benchkit.run("ci", out=tmp_path, seeds=POOL, device="cpu", quiet=True)
    pool, rng = Side.of(Store(tmp_path)), np.random.default_rng(0)

    def side(seeds, harm):
        cells = {
            cell: {i: harm(cell, i, records[seed]) for i, seed in enumerate(seeds)}
            for cell, records in pool.cells.items()
        }
        return Side(cells, pool.origins)

    def alarms(seeds, harm=_none):
        """The two sides share no seed, as if a change had reshuffled every random draw."""
        base, new = rng.permutation(POOL)[: 2 * seeds].reshape(2, seeds)
        findings = gate_findings(pair_up(side(base, _none), side(new, harm), {}), {})
        return {(finding.cell, finding.metric) for finding in findings if finding.fails}

    def detection(seeds, change):
        """In the cell where it is lowest, of a change to one cell's main metric."""
        shares = []
        for records in pool.cells.values():
            if (row := records[0].results[0])["role"] != "reference":
                place, harm = (CellFinding.about(row, "").cell, row["metric"]), _harm(row, change)
                shares.append(
                    np.mean([place in alarms(seeds, harm) for _ in range(DRAWS_FOR_A_CELL)])
                )
        return min(shares)

    def fall(seed, row):
        return CHANCE[row["metric"]] if seed % 5 == 0 else row["value"]

    false_alarms = {n: np.mean([bool(alarms(n)) for _ in range(DRAWS)]) for n in (SEEDS, FEW)}
    found = {
        "a three-point drop": detection(SEEDS, lambda _, row: float(row["value"]) - DROP),
        **{f"one in five of {n} seeds at chance": detection(n, fall) for n in (SEEDS, FEW)},
    }
    note({f"false alarms at {n} seeds": share for n, share in false_alarms.items()} | found)
    assert max(false_alarms.values()) < 0.05
    assert min(found.values()) >= 0.95


def _none(cell, seed, record):
    return record


def _harm(target, change):
    def harm(cell, seed, record):
        if cell != target["cell"]:
            return record
        main, *others = record.results
        return Record([main | {"value": str(change(seed, main))}, *others])

    return harm
