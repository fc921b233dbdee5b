"""The models in format-1 were saved by commit 88e9d76, and vectors.npz is what they gave there.

None of those files may ever be made again.
"""

from pathlib import Path

import numpy as np
import pytest

from benchkit import load_model

from ..helpers import assert_close, command
from ..methods.small import answer, blocks

pytestmark = pytest.mark.filterwarnings("ignore:.*does not say what code fitted it")

FOLDER = Path(__file__).with_name("format-1")
VECTORS = dict(np.load(FOLDER / "vectors.npz"))


@pytest.mark.parametrize("name", sorted(VECTORS.keys() - {"table"}))
def test_it_gives_the_same_vectors(name):
    model = load_model(FOLDER / f"{name}.model", [FOLDER / "plugin.py"])
    assert_close(answer(model, blocks(20, seed=1)).vectors, VECTORS[name], 1e-5)


def test_it_encodes_categories_numbers_dates_and_text_as_it_did():
    graph = f"{FOLDER}/june.csv --features {FOLDER}/june-nodes.csv"
    command(f"embed {graph} --model {FOLDER}/table.model --out v.npy")
    assert_close(np.load("v.npy"), VECTORS["table"], 1e-5)
