"""A column as its distinct texts."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.attributes import UNKNOWN_TEXTS, Attribute, as_number, cell_text, text_key


class Texts(NamedTuple):
    codes: np.ndarray  # each row's position in `texts`; -1 where it is unknown
    texts: list[str]

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def without(self, unknown: Collection[str]) -> "Texts":
        if not unknown or set(unknown).isdisjoint(self.texts):
            return self
        known = np.array([text not in unknown for text in self.texts])
        codes = np.append(np.where(known, known.cumsum() - 1, -1), -1)[self.codes]
        return Texts(codes, [text for text in self.texts if text not in unknown])

    def filled(self, empty: np.ndarray, text: str) -> "Texts":
        """With this text in the `empty` rows."""
        texts = self.texts if text in self.texts else [*self.texts, text]
        return Texts(np.where(empty, texts.index(text), self.codes), texts)


def factorized(cells: pd.Series) -> tuple[np.ndarray, pd.api.extensions.ExtensionArray]:
    try:
        return cells.array.factorize()
    except TypeError:  # cells such as lists cannot be hashed
        return cells.map(str, na_action="ignore").array.factorize()


def distinct_texts(cells: pd.Series, stated: Attribute | None = None) -> Texts:
    """The known cells. A value that `stated` lists is known even if it reads `NA`, and its missing codes are not."""
    codes, uniques = factorized(cells)
    found = Texts(codes, [cell_text(cell) for cell in np.asarray(uniques).tolist()])
    if stated is None:
        return found.without(UNKNOWN_TEXTS)
    unknown = set(UNKNOWN_TEXTS)
    if stated.missing:
        listed = set(map(_key, stated.missing))
        unknown |= {text for text in found.texts if _key(text) in listed}
    return found.without(unknown.difference(stated.values))


def empty_cells(cells: pd.Series) -> np.ndarray:
    """Those with nothing in them, which `NA` and `?` are not."""
    return (cells.astype("string").fillna("").str.strip() == "").to_numpy(bool)


def _key(text: str) -> float | str:
    return text_key(text) if (number := as_number(text)) is None else number
