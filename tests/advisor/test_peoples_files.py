"""`embed` and `eval` lose no file of the user's, and leave none that misleads."""

import subprocess
from pathlib import Path

import pytest

from benchkit._advisor import embedding
from benchkit._results.store import folder_lock

from ..engine.plugin_files import write_method
from ..engine.runs import COMMAND, on_small_disk, shell
from ..helpers import command, saved

DMC = "embed sbm --method dmc --set epochs=2 --set dim=4"
EVAL = "eval sbm --method random --jobs 1 --out out"


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["v.ids.csv", "v.communities.csv"])
@pytest.mark.parametrize("was_ours", [False, True])
def test_a_companions_name_that_is_taken_stops_the_fit(name, was_ours):
    if was_ours:
        command(f"{DMC} --out v.npy")
    saved(name, "id\nmine\n")
    before = files()
    assert f"{name} was not written by benchkit" in command(f"{DMC} --out v.npy", 2)
    assert files() == before


def test_an_earlier_embeddings_communities_go_with_it():
    command(f"{DMC} --out v.npy")
    assert Path("v.communities.csv").exists()
    command("embed sbm --method spectral --out v.npy")
    assert sorted(path.name for path in Path().glob("v.*")) == ["v.ids.csv", "v.npy"]


def test_python_can_call_what_the_command_does():
    said = []
    written = embedding.embed(Path("v.npy"), "sbm", {}, method="random", say=said.append)
    assert (written, said) == ([Path("v.npy"), Path("v.ids.csv")], ["fitting random"])


@pytest.mark.runs
def test_a_disk_that_fills_leaves_the_old_vectors_beside_the_old_ids():
    saved("old.csv", "a,b\nb,c\nc,a")
    saved("new.csv", "\n".join(f"{i:0900},{i + 1:0900}" for i in range(2000)))
    embed = " ".join([*COMMAND, "embed --method random --set dim=1 --out disk/v.npy"])
    done = on_small_disk(f"{embed} old.csv; cp -r disk a; {embed} new.csv; cp -r disk b")
    assert "error: cannot write disk/v.npy: No space left" in done.stderr
    assert subprocess.run(["diff", "-r", "a", "b"]).returncode == 0


def test_a_folder_that_cannot_be_written_is_found_before_the_fit():
    write_method("mine.py", "1", body="Path('fitted').touch()")
    embed = " ".join([*COMMAND, "embed sbm --plugin mine.py --method mine --out disk/new/v.csv"])
    done = on_small_disk(f"mount -o remount,ro disk; {embed}")
    assert "error: cannot write disk/new/v.csv: Read-only" in done.stderr
    assert not Path("fitted").exists()


def test_a_second_eval_writes_nothing_into_a_running_ones_folder():
    with folder_lock(Path("out")):
        before = files()
        assert "another run is writing" in shell(*EVAL.split()).stderr
        assert files() == before


@pytest.mark.runs
@pytest.mark.runs
def test_evals_suite_is_replaced_unless_it_was_edited():
    command(EVAL)
    command(f"{EVAL} --seeds 2")
    suite = Path("out/suite.yaml")
    suite.write_text(edited := suite.read_text().replace("seeds: 2", "seeds: 3"))
    assert "may have edits of yours" in command(EVAL, 2)
    assert suite.read_text() == edited
    assert Path("out/ranking.csv").exists()
