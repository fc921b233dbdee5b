import pytest

from benchkit import InputError
from benchkit._util.digest import digest
from benchkit._workers.jobs import Settings

from ..engine.plugin_files import run, scores, write_method, write_suite


@pytest.mark.runs
def test_a_run_without_kernels_fits_again_and_leaves_no_row_stale(monkeypatch):
    top = "import torch; from benchkit.nn._ops import has_kernels"
    write_method("p/asks.py", "has_kernels(torch.ones(1))", top=top)
    write_suite(["asks"], ["p/asks.py"])
    assert scores(run(out="out"))["asks"] == 1
    monkeypatch.setenv("BENCHKIT_KERNELS", "0")
    kept = run(out="out", keep_valid=True)
    assert (scores(kept)["asks"], kept.frame().stale.any()) == (1, False)
    assert scores(run(out="out"))["asks"] == 0
    monkeypatch.setenv("BENCHKIT_KERNELS", "off")
    with pytest.raises(InputError, match="BENCHKIT_KERNELS must be 0, 1 or gpu, not 'off'"):
        run()


def test_the_keys_of_a_run_with_kernels_do_not_name_them():
    assert digest(Settings("cpu", 1)) == digest({"device": "cpu", "threads": 1})
