"""From a table with several rows for each id to a table of features with one."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import yaml

from abml.data.attributes import Attribute, Kind, cell_text, match, text_key
from abml.data.columns import Typed, type_column
from abml.data.distinct import distinct_texts
from abml.data.table import Table
from abml.errors import AbmlError, suggestion


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """`passed` and `measured` have a row for each id."""

    passed: pd.DataFrame  # the columns that have one value for each id
    measured: pd.DataFrame
    attributes: dict[str, Attribute]

    @property
    def frame(self) -> pd.DataFrame:
        if len(both := self.passed.columns.intersection(self.measured.columns)):
            raise AbmlError(f"the column `{both[0]}` has the name of a measured attribute", "rename it")
        return pd.concat([self.passed, self.measured], axis=1)

    @property
    def descriptions(self) -> str:
        """What each attribute means, as a study's `attributes:` block."""
        block = {"attributes": self._described()}
        return yaml.safe_dump(block, sort_keys=False, default_flow_style=None, allow_unicode=True, width=1e9)

    def as_json(self) -> dict[str, object]:
        frame = self.frame.reset_index()
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
        return {"rows": rows, "attributes": self._described()}

    def _described(self) -> dict[str, dict[str, object]]:
        return {
            name: {"kind": a.kind, **({"unit": a.unit} if a.unit else {}), "description": a.description}
            for name, a in self.attributes.items()
        }


def find_column(table: Table, *names: str) -> str:
    """The column under the first of these names that the table has."""
    for name in names:
        if (found := match(name, table.frame.columns)) is not None:
            return found
    raise AbmlError(f"no column `{names[0]}`", suggestion(names[0], table.frame.columns), table.source)


def literal_column(table: Table, name: str, kind: Kind | None = None) -> Typed:
    return type_column(table, Attribute(name, kind, literal=True))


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
        keys = np.array([*map(text_key, texts), None], dtype=object)
        first = pd.Series(codes).where(codes >= 0).groupby(owners).first().fillna(-1).to_numpy(np.intp)
        differs = (codes >= 0) & (keys[codes] != keys[first[owners]])
        if not differs.any():
            found[column] = [texts[code] if code >= 0 else None for code in first]
        elif strict:
            row = int(differs.argmax())
            cause = f"{ids[row]} has `{texts[codes[row]]}` here, and `{texts[first[owners[row]]]}` above"
            raise AbmlError(cause, "give each id one value, or remove the column", table.place(row, column))
    return pd.DataFrame(found, pd.Index(names, name="id"), dtype=object)


def plain_name(text: str) -> str:
    """A name that needs no quotes in a reason."""
    return re.sub(r"[\W_]+", "_", text_key(text)).strip("_")


def rounded(value: float) -> float:
    """To the digits that are written out, so that a saved table and a fresh measurement pass the same rules."""
    return float(f"{value:.6g}")
