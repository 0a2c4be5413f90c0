import csv
import io

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from abml.data.attributes import as_number
from abml.data.writing import write_csv


def written(frame):
    write_csv(frame, stream := io.StringIO())
    return stream.getvalue()


def test_numbers_stay_numbers_and_gaps_stay_empty():
    frame = pd.DataFrame(
        {"id": ["007", "-3", None], "p": [-0.5, np.nan, 1e-5], "=a": ["=1+1", 'a,"b"', "\x1b[2J"]}
    )
    assert written(frame) == 'id,p,\'=a\n007,-0.5,\'=1+1\n-3,,"a,""b"""\n,0.00001,\\x1b[2J\n'


def test_rows_beyond_one_batch_are_all_written():
    frame = pd.DataFrame({"n": np.arange(100_003), "dx": pd.Categorical(["ET"] * 100_003)})
    assert written(frame) == frame.to_csv(index=False, lineterminator="\n")


@given(st.lists(st.text('=+-@ \t\r\n\x1b\x9b;,"a1', max_size=6), min_size=2, max_size=5))
def test_no_cell_is_a_formula_or_an_escape_under_either_list_separator(texts):
    text = written(pd.DataFrame({"n": 1, texts[0]: texts[1:]}))
    assert text.replace("\n", "").isprintable() and text.count("\n") == len(texts)
    for separator in ",;":
        for row in csv.reader(io.StringIO(text), delimiter=separator):
            assert all(not c.lstrip().startswith(tuple("=+-@")) or as_number(c) is not None for c in row)
