import os
import time
from pathlib import Path

import numpy as np
import pytest

from benchkit import Embedding, InputError, Score
from benchkit._reuse.cache import Cache
from benchkit._util.sizes import parse_size, size_text
from benchkit._workers.jobs import Fit, FitNotes, JobResult, Outcome

from ..helpers import command

KEYS = [f"{i:016x}" for i in range(3)]
VECTORS = np.arange(6.0).reshape(3, 2)
FIT = Fit(["embed"], {"embed": [Embedding(VECTORS, [np.arange(3)])]}, FitNotes(1.5, {}, []))
OUTCOME = Outcome(scores=[Score({"auc": 0.75})])


def test_no_damaged_byte_gives_a_wrong_entry():
    cache = Cache()
    cache.store(JobResult({KEYS[0]: OUTCOME}, {KEYS[0]: FIT}))

    def read():
        fit = cache.fit(KEYS[0])
        found = fit and (fit.answers["embed"][0].vectors.tolist(), fit.notes.seconds)
        return {"fits": found, "scores": cache.outcome(KEYS[0])}

    right = read()
    assert right["fits"] == (VECTORS.tolist(), 1.5)
    assert right["scores"].scores[0].test == {"auc": 0.75}
    for entry in cache.entries():
        whole = entry.path.read_bytes()
        for i in range(len(whole)):
            entry.path.write_bytes(whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :])
            assert read()[entry.kind] in (None, right[entry.kind])


def test_the_command_shows_the_size_and_prunes_the_least_recently_used():
    cache = Cache()
    cache.store(JobResult({}, dict.fromkeys(KEYS, FIT)))
    paths, size = sorted(entry.path for entry in cache.entries()), cache.entries()[0].size
    (stranger := paths[0].with_name("notes.txt")).write_text("mine")
    for path, days in zip([*paths, stranger], [50, 40, 5, 99], strict=True):
        os.utime(path, (time.time() - days * 86400,) * 2)
    assert f"3 fits, {size_text(3 * size)}" in command("cache")
    cache.fit(KEYS[0])
    assert "deleted 1 entries" in command("cache prune")
    command(f"cache prune --max-size {size}B")
    assert [path.exists() for path in paths] == [True, False, False]
    command("cache prune --older-than 0")
    assert list(Path("cache").rglob("*.*")) == [stranger.relative_to(Path.cwd())]


def test_sizes():
    assert [parse_size(t, "it") for t in ("2GB", "2 gib", "2g", "2048M")] == [2**31] * 4
    assert list(map(size_text, [0, 1536, 2**31])) == ["0 B", "1.5 KB", "2 GB"]
    for text in ("2", "-1GB", "1,5GB", "GB"):
        with pytest.raises(InputError, match="with a unit"):
            parse_size(text, "it")
