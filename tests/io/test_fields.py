from pathlib import Path

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from benchkit.io._delimited import split_all
from benchkit.io._separators import SEPARATORS, reader_of

FIELD = st.text("ab1é ,;|\t\u2003", max_size=3).map(lambda x: f'"{x}"') | st.text("ab1", min_size=1)


@settings(max_examples=300)
@given(
    st.lists(st.lists(FIELD, min_size=2, max_size=3), min_size=1, max_size=2),
    st.sampled_from([*SEPARATORS.values()]),
)
def test_quoted_lines_are_cut_as_the_csv_module_cuts_them(rows, mark):
    lines = [mark.join(row) for row in rows]
    cut = split_all(Path("f"), pa.array(lines, pa.large_string()), np.arange(len(lines)), mark)
    assert [row for some, _ in cut for row in some.to_pylist()] == list(reader_of(lines, mark))
