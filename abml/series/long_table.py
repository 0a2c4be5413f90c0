"""Tables with several rows for each id."""

import re

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute, cell_text, match, text_key
from abml.data.columns import type_column
from abml.data.distinct import distinct_texts
from abml.data.table import Table
from abml.errors import AbmlError, suggestion


def find_column(table: Table, *names: str) -> str:
    """The column under the first of these names that the table has."""
    for name in names:
        if (found := match(name, table.frame.columns)) is not None:
            return found
    raise AbmlError(f"no column `{names[0]}`", suggestion(names[0], table.frame.columns), table.source)


def number_column(table: Table, name: str) -> np.ndarray:
    return type_column(table, table.frame[name], Attribute(name, "number"))[1]


def texts_of(table: Table, column: str) -> np.ndarray:
    """A column that every row must fill. Here `NA` is a name like any other."""
    codes, cells = table.frame[column].factorize()
    texts = np.array([*map(cell_text, cells), ""], dtype=object)[codes]
    if (empty := texts == "").any():
        raise AbmlError("the cell is empty", "fill it in", table.place(int(empty.argmax()), column))
    return texts


def one_row_each(table: Table, ids: np.ndarray, columns: list[str], strict: bool = True) -> pd.DataFrame:
    """Each id's one known value in each column. A column that varies within an id is a mistake, or left out."""
    owners, names = pd.factorize(ids)
    found = {}
    for column in columns:
        codes, texts = distinct_texts(table.frame[column])
        meanings = np.append(pd.factorize(np.array(list(map(text_key, texts)), dtype=object))[0], -1)[codes]
        known = np.flatnonzero(codes >= 0)
        holders, firsts = np.unique(owners[known], return_index=True)
        first = np.full(len(names), -1)
        first[holders] = known[firsts]
        differing = known[meanings[known] != meanings[first[owners[known]]]]
        if not len(differing):
            found[column] = [texts[codes[row]] if row >= 0 else None for row in first]
        elif strict:
            row = differing[0]
            raise AbmlError(
                f"{ids[row]} has `{texts[codes[row]]}` here, and `{texts[codes[first[owners[row]]]]}` above",
                "give each id one value, or remove the column",
                table.place(row, column),
            )
    return pd.DataFrame(found, pd.Index(names, name="id"), dtype=object)


def beside(passed: pd.DataFrame, measured: pd.DataFrame) -> pd.DataFrame:
    if len(both := passed.columns.intersection(measured.columns)):
        raise AbmlError(f"the column `{both[0]}` has the name of a measured attribute", "rename it")
    return pd.concat([passed, measured], axis=1)


def plain_name(text: str) -> str:
    """A name that needs no quotes in a reason."""
    return re.sub(r"[\W_]+", "_", text_key(text)).strip("_")


def rounded(value: float) -> float:
    """To the digits that are written out, so that a saved table and a fresh measurement pass the same rules."""
    return float(f"{value:.6g}")
