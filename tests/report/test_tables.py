import re
import shutil
import subprocess
from pathlib import Path

import pytest

import benchkit

from ..helpers import command
from .folders import HOSTILE, graph, run, table, told

pytestmark = pytest.mark.runs

BeautifulSoup = pytest.importorskip("bs4").BeautifulSoup
MarkdownIt = pytest.importorskip("markdown_it").MarkdownIt


def test_tables_show_intervals_leaders_budgets_ranks_and_what_is_missing():
    methods = [
        told("best", 0.7, 0.8, 0.9),
        told("close", 0.75, 0.7, 0.85),
        told("behind", 0.6, 0.7, 0.8, select={"step": [0, 1]}),
        told("broken", 0.9, -1, 0.9),
        told("later", 0.5),
        told("never", 0.5),
    ]
    values = {"best": {"g": [0.9, 0.02]}}
    suite = {
        "datasets": [graph(), graph("h")],
        "published": [{"source": "A paper.", "task": "echo", "metric": "score", "values": values}],
    }
    run(methods, options={"methods": ["best", "close", "behind", "broken"]}, **suite)
    run(methods, options={"methods": ["later"], "datasets": ["g"], "seeds": 1}, **suite)
    text = Path("out/tables.md").read_text()
    lines = re.sub(r"\| [\d.]* (\| \d trials? \|)", r"\1", text).splitlines()  # less the seconds
    best, close = "**0.800 ± 0.100** [0.552, 1.048]", "0.767 ± 0.076 [0.577, 0.956] [?]"
    behind, failed = "0.700 ± 0.100 [0.452, 0.948]", "error (1 of 3 seeds)"
    for line in [
        "| method | g | published | h | mean rank | fit, s | budget |",
        f"| best | {best} [short] | 0.900 ± 0.020 | {best} | 1.0 | 1 trial |",
        f"| close | {close} |  | {close} | 2.0 | 1 trial |",
        f"| behind | {behind} |  | {behind} | 3.0 | 2 trials |",
        f"| broken | {failed} |  | {failed} |  | 1 trial |",
        "| later | 0.500 [?] [n=1] |  | not run |  | 1 trial |",
        "| never | not run |  | not run |  | 1 trial |",
        "- broken on g, broken on h: error: RuntimeError: &lt;b&gt;it&lt;/b&gt; broke",
    ]:
        assert line in lines
    assert "| best | **0.200 ± 0.100**" in "".join(lines)  # less loss is better
    assert r"\textbf{0.800 $\pm$ 0.100}" in Path("out/tables.tex").read_text()
    first = table("out/summary.csv")[0]
    assert (first["seeds"], first["ci_low"][:5], first["ci_high"][:5]) == ("3", "0.551", "1.048")


def test_splits_of_one_embedding_are_not_counted_as_runs():
    task = {"name": "classification", "train": 0.5, "repeats": 20}
    run(["random"], tasks=[task], options={"seeds": 1})
    assert {(r["seeds"], r["ci_low"]) for r in table("out/summary.csv")} == {("1", "")}


def hostile_run():
    methods = [told(label, 0.5, 0.6) for label in HOSTILE]
    claims = [{"says": label, "method": label, "near": 0.5} for label in HOSTILE]
    words = {"name": HOSTILE[0], "description": " ".join(HOSTILE), "claims": claims}
    return run(methods, datasets=[graph(label) for label in HOSTILE[:4]], **words)


def test_labels_stay_text_in_html_markdown_csv_and_a_notebook():
    results = hostile_run()
    markdown = MarkdownIt().enable("table").render(Path("out/tables.md").read_text("utf-8"))
    page = Path("out/report.html").read_text("utf-8")
    for html, scripts in [(markdown, 0), (page, 1), (results._repr_html_(), 0)]:
        soup = BeautifulSoup(html, "html.parser")
        scores = next(each for each in soup("table") if each.th.text == "method")
        header, *rows = ([c.text for c in row(["th", "td"])] for row in scores("tr"))
        assert (header[1:5], [row[0] for row in rows]) == (HOSTILE[:4], HOSTILE)
        assert len(soup("script")) == scripts
        assert " ".join(HOSTILE) in soup.text
    for name in ("results", "summary", "claims"):
        assert "'=1+1" in {row["method"] for row in table(f"out/{name}.csv")}
        assert not any(v.startswith("=") for row in table(f"out/{name}.csv") for v in row.values())
    assert set(benchkit.load_results("out").frame().method) == set(HOSTILE)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("large", [False, True])
def test_the_latex_compiles_as_it_is(large):
    if large:
        methods = [told("m", 9, sweep={"step": [*range(45)]})]
        run(methods, datasets=[graph(str(i)) for i in range(14)], options={"seeds": 1})
    else:
        hostile_run()
    line = ["pdflatex", "-no-shell-escape", "-interaction=batchmode", "-halt-on-error", "tables"]
    done = subprocess.run(line, cwd="out", capture_output=True)
    log = Path("out/tables.log").read_text("latin-1")
    assert done.returncode == 0, log[-2000:]
    assert not re.search(r"Overfull \\vbox", log)


def test_report_needs_neither_the_suite_nor_its_plugins_and_changes_no_row():
    run([told("a", 0.7, 0.8), told("b", 0.5)], claims=[{"method": "a", "beats": "b"}])
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    derived = ["report.html", "tables.md", "tables.tex", "summary.csv", "claims.csv"]
    for path in ["s.yaml", "told.py", *(f"out/{name}" for name in derived)]:
        Path(path).unlink()
    shutil.rmtree("out/plots")
    assert command("report out").strip() == "out/report.html"
    assert {path: path.read_bytes() for path in Path("out").rglob("*.*")} == before


def test_report_refuses_what_is_no_results_folder():
    assert "no results folder" in command("report nowhere", 2)
    assert not Path("nowhere").exists()
    run([told("a", 0.7)])
    Path("out/layout.json.gz").write_bytes(b"damaged")
    assert "layout.json.gz: not as benchkit wrote it" in command("report out", 2)
    Path("out/layout.json.gz").unlink()  # as the message advises
    assert run([told("a", 0.7)]).reused == 3
    command("report out")
