"""`report --latex`."""

import shutil
import subprocess
from pathlib import Path

import pytest

from ..helpers import command
from .folders import HOSTILE, graph, run, told

pytestmark = pytest.mark.runs


@pytest.fixture
def folder():
    methods = [told("a_1", 0.7, 0.8, 0.9), told("b", 0.5), told("c", 0.6), told("never", 0.9)]
    run(methods, datasets=[graph(), graph("h")], options={"methods": ["a_1", "b", "c"]})


def test_it_has_the_chosen_rows_in_percent_with_the_best_and_the_second(folder):
    line = r"report out --latex --method c --method B --method a_1 --dataset h --label 'b=$\beta$'"
    comment, *lines = command(line).splitlines()
    assert comment.startswith("% e, echo: score, in percent")
    assert lines == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"Method & h \\",
        r"\midrule",
        r"c & \underline{60.0} $\pm$ 0.0 \\",
        r"$\beta$ & 50.0 $\pm$ 0.0 \\",
        r"a\_1 & \textbf{80.0} $\pm$ 10.0 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    assert r"a\_1 & \textbf{0.200} $\pm$ 0.100" in command("report out --latex --metric loss")


def test_what_is_missing_is_a_dash_and_bad_requests_are_refused(folder):
    command("report out --latex --out t.tex")
    assert r"never & -- & -- \\" in Path("t.tex").read_text()
    for line, cause in [
        ("--latex --method never", "never on g, echo: not run"),
        ("--latex --method nope", "unknown method"),
        ("--latex --label x=y", "unknown row or dataset"),
        ("--latex --label x", "NAME=LATEX"),
        ("--latex --out out/results.csv", "one of the input files"),
        ("--method b", "--method is for the table of --latex"),
    ]:
        assert cause in command(f"report out {line}", 2)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles_in_a_paper_whatever_the_names():
    names = HOSTILE[:-1]  # the last has characters that pdflatex lacks
    run([told(name, 0.5, 0.6) for name in names], datasets=[graph(n) for n in names], name="a\n}")
    command("report out --latex --out t.tex")
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{t}\end{document}"
    Path("paper.tex").write_text(paper)
    line = ["pdflatex", "-no-shell-escape", "-interaction=batchmode", "-halt-on-error", "paper"]
    assert subprocess.run(line, capture_output=True).returncode == 0, Path("paper.log").read_text()


def test_a_published_figure_stands_beside_ours():
    figure = {"source": "s", "task": "echo", "metric": "score", "values": {"a": {"h": [0.9, 0.01]}}}
    run([told("a", 0.7), told("b", 0.5)], datasets=[graph(), graph("h")], published=[figure])
    lines = command("report out --latex").splitlines()
    assert r"Method & g & h & Published \\" in lines
    assert lines[-4].endswith(r"\textbf{70.0} $\pm$ 0.0 & 90.0 $\pm$ 1.0 \\")
    assert lines[-3].endswith(r"& -- \\")
    assert r"Method & g & h \\" in command("report out --latex --no-published")


def test_a_swept_task_is_one_table_and_a_cost_is_like_a_metric():
    task = {"name": "clustering", "repeats": 1, "sweep": {"drop_edges": [0, 0.5]}}
    frame = run(["degrees"], datasets=[graph(), graph("h")], tasks=[task]).frame()
    lines = command("report out --latex --method degrees").splitlines()
    assert lines[1:6] == [
        r"\begin{tabular}{lrrrr}",
        r"\toprule",
        r" & \multicolumn{2}{c}{g} & \multicolumn{2}{c}{h} \\",
        r"\cmidrule(lr){2-3} \cmidrule(lr){4-5}",
        r"Drop edges & 0 & 0.5 & 0 & 0.5 \\",
    ]
    last = frame.query("dataset == 'h' and task_variant == 'drop_edges=0.5' and metric == 'nmi'")
    last = last[last.method == "degrees"]
    assert lines[7].endswith(
        rf"& {100 * last.value.mean():.1f} $\pm$ {100 * last.value.std():.1f} \\"
    )
    memory = command("report out --latex --method degrees --metric peak_memory_mb").splitlines()[7]
    assert memory.split(" & ")[-1].startswith(f"{last.peak_memory_mb.mean():.0f} ")
