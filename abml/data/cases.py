"""Typed cases: the form in which conditions, formulas and the learner see a table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute


def positions(column: np.ndarray) -> np.ndarray:
    """A category's column as indexes. Unknown is -1, so it picks whatever follows the values in a lookup."""
    return np.nan_to_num(column, nan=-1).astype(np.intp)


@dataclass(frozen=True, eq=False)
class Cases:
    """Each column is floats: a number, or a position in its attribute's values; NaN is unknown."""

    attributes: Mapping[str, Attribute]
    columns: Mapping[str, np.ndarray]
    ids: pd.Index

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: np.ndarray | list[int]) -> "Cases":
        return replace(self, columns={name: c[rows] for name, c in self.columns.items()}, ids=self.ids[rows])

    def joined(self, others: "Cases") -> "Cases":
        columns = {name: np.append(column, others.columns[name]) for name, column in self.columns.items()}
        return replace(self, columns=columns, ids=self.ids.append(others.ids))

    def with_column(self, attribute: Attribute, column: np.ndarray) -> "Cases":
        name = attribute.name
        return Cases({**self.attributes, name: attribute}, {**self.columns, name: column}, self.ids)

    def show(self, name: str, row: int) -> str:
        return self.attributes[name].show(self.columns[name][row])

    def frame(self) -> pd.DataFrame:
        """Numbers as floats, other values as text, by id."""
        columns = {}
        for name, attribute in self.attributes.items():
            column = self.columns[name]
            if attribute.kind != "number":
                texts = np.array([*attribute.values, None], dtype=object)
                column = texts[positions(column)]
            columns[name] = column
        return pd.DataFrame(columns, index=self.ids)
