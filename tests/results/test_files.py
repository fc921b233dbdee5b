import csv
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchkit._registry import Registry
from benchkit._report import latex, markdown
from benchkit._report.write import write_report
from benchkit._results.csvfile import read_csv, write_csv
from benchkit._results.records import RESULT_COLUMNS
from benchkit._results.summary import summarise
from benchkit._suite.load import load_suite

SUITE = """
seeds: 3
experiments:
  - name: e
    datasets: [digits]
    methods: [dmc, dgi, gic, random, {name: spectral, sweep: {dim: [2, 4]}}]
    tasks: [link-prediction]
    published:
      - {source: A paper., task: link-prediction, metric: auc, values: {dmc: {digits: [0.9, 0.02]}}}
    plots: [{x: dim}]
"""


def test_tables_show_means_published_figures_and_what_is_missing():
    Path("s.yaml").write_text(SUITE)
    suite = load_suite(Path("s.yaml"), Registry())
    cells = {cell.method.title: cell.id for cell in suite.experiments[0].cells}
    values = {
        "dmc": [0.7, 0.8, 0.9],
        "dgi": [0.9, None, 0.9],
        "random": [0.5],
        "spectral (dim=2)": [0.6],
    }
    rows = [
        dict.fromkeys(RESULT_COLUMNS, "")
        | {"cell": cells[name], "metric": "auc", "value": str(value or "")}
        | ({"status": "ok"} if value else {"status": "error", "reason": "it broke"})
        for name in values
        for value in values[name]
    ]
    write_report(Path("out"), suite, summarise(rows, suite))
    text = Path("out/tables.md").read_text()
    for line in [
        "| dmc | 0.800 ± 0.100 | 0.900 ± 0.020 |",
        "| dgi | error (1 of 3 seeds) |  |",
        "| gic | not run |  |",
        "| random (control) | 0.500 [n=1] |  |",
        "- dgi on digits: error: it broke",
        "![plot](e-auc-by-dim.png)",
    ]:
        assert line in text.splitlines()
    assert r"dmc & 0.800 $\pm$ 0.100 & 0.900 $\pm$ 0.020 \\" in Path("out/tables.tex").read_text()
    assert Path("out/e-auc-by-dim.png").read_bytes().startswith(b"\x89PNG")


def test_users_text_stays_text():
    assert latex.escape(r"\input{x} 5% a_b") == r"\textbackslash{}input\{x\} 5\% a\_b"
    assert markdown.escape("<b>|[a](x)\n*c*") == r"&lt;b&gt;\|[a\](x) \*c\*"
    write_csv(Path("t.csv"), ["a"], [{"a": text} for text in ["=1+1", "@x", "-A1", "-0.5"]])
    with Path("t.csv").open() as file:
        assert list(csv.reader(file))[1:] == [["'=1+1"], ["'@x"], ["'-A1"], ["-0.5"]]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("=+-@'\"\t\n, a1é", max_size=6), st.sampled_from(["t.csv", "t.csv.gz"]))
def test_any_text_comes_back(text, name):
    write_csv(Path(name), ["a", "b"], [{"a": text, "b": "x"}])
    assert read_csv(Path(name), ["a", "b"]) == [{"a": text, "b": "x"}]
