"""The method `command`, on small programs of our own."""

import sys
from pathlib import Path

import numpy as np
import pytest

import benchkit
from benchkit import Graph, InputError, fit_model, testing

from ..helpers import command, method, saved
from .small import blocks, fit, small, summing_script
from .test_invariances import times

PATH_AND_LONER = Graph.from_edges([(0, 1), (1, 2)], 4, features=np.arange(8).reshape(4, 2))


def run(program, *more, graph=PATH_AND_LONER, **parameters):
    Path("code").mkdir(exist_ok=True)
    saved("code/main.py", f"import sys\nedges, out, *more = sys.argv[1:]\n{program}")
    arguments = sys.executable, "main.py", "{edges}", "{out}", *more
    chosen = method("command", arguments=arguments, directory=Path("code"), **parameters)
    return fit_model(chosen, graph).embed().vectors


def writing(text):
    return f"open(out, 'w').write({text!r})"


ANY_VECTORS = writing("0 1\n1 1\n2 1\n3 1")


@pytest.mark.parametrize(
    ("text", "first_id"),
    [
        ("4 1\n2 12\n0 10\n3 13\n1 11\n", 0),
        ("id,x_0\n3.0,13\n2.0,12\n1.0,11\n0.0,10", 0),
        ("4\t13\n1\t10\n\n2\t11\n3\t12", 1),
    ],
)
def test_the_output_is_read_by_id(text, first_id):
    assert run(writing(text), first_id=first_id).tolist() == [[10], [11], [12], [13]]


@pytest.mark.parametrize(
    ("parameters", "lines"),
    [
        ({}, "0 1\n1 2\n"),
        ({"both_ways": True}, "0 1\n1 0\n1 2\n2 1\n"),
        ({"loops": True, "line": "{source},{target},{weight}"}, "0,1,1\n1,2,1\n3,3,1\n"),
    ],
)
def test_the_edge_list_takes_the_form_asked_for(parameters, lines, capsys):
    run(f"print(open(edges).read(), end='')\n{ANY_VECTORS}", **parameters)
    assert capsys.readouterr().out == lines


def test_features_go_as_an_array():
    program = "import shutil; shutil.copy(more[0], out)"
    assert (run(program, "{features}", output="v.npy") == PATH_AND_LONER.features).all()


def test_no_shell_reads_the_arguments_and_our_python_path_stays_here(capsys, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "ours")
    run(f"import os; print(more, os.getenv('PYTHONPATH'))\n{ANY_VECTORS}", "$HOME; a b", 3, "{x}")
    assert capsys.readouterr().out == "['$HOME; a b', '3', '{x}'] None\n"


def test_what_is_dropped_or_made_up_is_warned_of():
    with pytest.warns(UserWarning, match="1 nodes without edges"):
        assert run(writing("0 1\n1 1\n2 1")).ravel().tolist() == [1, 1, 1, 0]
    with pytest.warns(UserWarning, match="gets no weights"):
        run(ANY_VECTORS, graph=Graph.from_edges([(0, 1), (2, 3)], 4, weights=[1, 2]))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("0 1\n1 1\n3 1", "lacks 1 nodes that have edges, such as 2"),
        ("1 1\n2 1\n3 1\n4 1", ":4: 4 is no node's id"),
        ("0.3 1\n0.1 1", ":1: 0.3 is no node's id"),
        ("0 1\n0 2", ":2: node 0 already"),
        ("0 1\n1 2 3", ":2: 2 values"),
        ("0 1\n1 x", ":2: expected"),
        ("", "no vectors"),
        ("0 1\n1 1\n2 1\n3 nan", "NaN"),
    ],
)
def test_a_wrong_output_is_refused(text, complaint):
    with pytest.raises(InputError, match=complaint):
        run(writing(text))


def test_a_failure_quotes_the_program():
    with pytest.raises(RuntimeError, match="status 1: out of luck"):
        run("sys.exit('out of luck')")
    chosen = method("command", arguments=("python main.py {edges}",), directory=Path("code"))
    with pytest.raises(InputError, match="No shell"):
        fit_model(chosen, PATH_AND_LONER)


def test_the_directory_is_left_alone_and_an_old_result_in_it_is_not_taken():
    Path("code").mkdir()
    saved("code/old.txt", "0 1\n1 1\n2 1\n3 1")
    with pytest.raises(InputError, match=r"wrote no old\.txt"):
        run("open('litter', 'w')", output="old.txt")
    assert sorted(path.name for path in Path("code").iterdir()) == ["main.py", "old.txt"]


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"arguments": "run {edges}"}, "must be a list"),
        ({"arguments": ("run", "cora")}, "must be a list that hands"),
        ({"arguments": ("{edges}", "{dim}")}, "dim must be given"),
        ({"output": "../v.txt"}, "within the directory"),
        ({"line": "{source}"}, "line needs"),
    ],
)
def test_wrong_parameters_are_refused(changes, complaint):
    with pytest.raises(ValueError, match=complaint):
        method("command", **{"arguments": ("run", "{edges}"), "directory": Path()} | changes)


def test_it_conforms_whatever_the_unit_of_the_weights():
    chosen = small("command", **summing_script(Path("code")), dim=32)
    testing.assert_conforms(chosen)
    vectors = [fit(chosen, times(blocks(), unit))[0].vectors for unit in (1, 0.001)]
    assert np.array_equal(*vectors)


@pytest.mark.runs
def test_it_runs_from_a_suite_and_from_embed():
    arguments = list(summing_script(Path("code"))["arguments"])
    form = "dim: 32, line: '{source} {target} {weight}'"
    saved(
        "s.yaml",
        "experiments: [{name: e, tasks: [classification], datasets: [{name: sbm, communities: 3}],"
        f" methods: [{{name: command, directory: code, {form}, arguments: {arguments}}}]}}]",
    )
    frame = benchkit.run("s.yaml", jobs=1, quiet=True, methods=["command"]).frame()
    assert frame[frame.metric == "accuracy"].value.min() > 0.6
    start = (
        f'embed sbm --method command --set directory=code --set dim=2 --set "arguments={arguments}"'
    )
    said = command(f"{start} --out v.csv --save-model m", 2)
    assert "no model to save" in said
    saved("code/given.csv", "0,1")
    assert "one of the input files" in command(f"{start} --out code/given.csv", 2)
