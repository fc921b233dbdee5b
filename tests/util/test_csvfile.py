import csv
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchkit._report import latex, markdown
from benchkit._util.csvfile import read_csv, write_csv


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
