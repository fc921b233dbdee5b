"""Fits and scores on disk, by key. An entry that cannot be read counts as absent."""

import os
import zipfile
from pathlib import Path

import numpy as np
import platformdirs
from pydantic import TypeAdapter

from .._files import replacing
from ..method import Embedding
from .jobs import Fit, FitNotes, JobResult, Outcome

_OUTCOME, _NOTES = TypeAdapter(Outcome), TypeAdapter(FitNotes)
_UNREADABLE = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)


class Cache:
    def __init__(self, readable: bool = True) -> None:
        root = os.environ.get("BENCHKIT_CACHE") or platformdirs.user_cache_dir("benchkit")
        self._root, self._readable = Path(root).expanduser(), readable
        self._root.mkdir(parents=True, exist_ok=True)

    def outcome(self, key: str) -> Outcome | None:
        if not self._readable:
            return None
        try:
            return _OUTCOME.validate_json(self._path("scores", key, "json").read_bytes())
        except _UNREADABLE:
            return None

    def fit(self, key: str) -> Fit | None:
        if not self._readable:
            return None
        try:
            with self._path("fits", key, "npz").open("rb") as file:
                saved = np.load(file, allow_pickle=False)
                embedding = Embedding(saved["vectors"], list(saved["communities"]))
                return Fit(embedding, _NOTES.validate_json(saved["notes"].item()))
        except _UNREADABLE:
            return None

    def store(self, result: JobResult) -> None:
        for key, fit in result.fits.items():
            with replacing(self._path("fits", key, "npz")) as path:
                np.savez(
                    path,
                    vectors=fit.embedding.vectors,
                    communities=np.array(fit.embedding.communities),
                    notes=_NOTES.dump_json(fit.notes),
                )
        for key, outcome in result.outcomes.items():
            if not outcome.failed:
                with replacing(self._path("scores", key, "json")) as path:
                    path.write_bytes(_OUTCOME.dump_json(outcome))

    def _path(self, kind: str, key: str, extension: str) -> Path:
        return self._root / kind / key[:2] / f"{key}.{extension}"
