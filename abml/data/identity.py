"""What cases are called."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from abml.data.attributes import cell_text, find, match_value, text_key
from abml.data.table import Table
from abml.errors import AbmlError


def id_texts(cells: pd.Series) -> pd.Index:
    """Ids as text: `007` stays `007`, and an empty cell is the empty text."""
    if cells.dtype.kind not in "iu" and not isinstance(cells.dtype, pd.StringDtype):
        cells = cells.astype(object).map(cell_text, na_action="ignore")
    return pd.Index(cells.astype("string").fillna("").str.strip().astype(str), name=cells.name)


def case_ids(table: Table, column: str) -> pd.Index:
    """Every row's own id."""
    ids = id_texts(table.frame[column])
    if (empty := ids == "").any():
        raise AbmlError("the case has no id", "give it one", table.place(int(empty.argmax()), column))
    if ids.has_duplicates:
        row = int(ids.duplicated().argmax())
        fix = f"if these rows are one patient's, make `{column}` the `group` and not the `id`"
        raise AbmlError(f"the id `{ids[row]}` is repeated", fix, table.place(row, column))
    return ids


def natural_order(ids: pd.Index) -> np.ndarray | None:
    """The rows sorted so that E2 comes before E10; None if they already are."""
    keys = [(text.rstrip("0123456789"), len(text), text) for text in ids.str.lower().tolist()]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    return None if (order == np.arange(len(order))).all() else order


def id_key(case: str) -> str:
    """What stays the same when a spreadsheet drops leading zeros, or someone changes the letter case."""
    return case.lstrip("0") if case.isdecimal() else text_key(case)


def respelled(cases: Iterable[str], ids: pd.Index) -> pd.Index:
    """Each as `ids` has it, if it is there."""
    cases, known = list(cases), set(ids)
    free = known.difference(cases)
    by_key = {id_key(case): case for case in free} if not known.issuperset(cases) else {}
    return pd.Index([case if case in known else by_key.get(id_key(case), case) for case in cases], dtype=str)


def find_case(typed: str, ids: pd.Index) -> int:
    if typed not in ids:
        choices = ids.tolist()
        typed = match_value(typed, choices) or find(typed, choices, "case")
    return int(ids.get_loc(typed))
