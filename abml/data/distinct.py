"""A column as its distinct texts."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from abml.data.attributes import UNKNOWN_TEXTS, Attribute, as_number, cell_text, text_key

_NO_CODE = pa.scalar(-1, pa.int32())


class Texts(NamedTuple):
    codes: np.ndarray  # each row's position in `texts`; -1 where it is unknown
    texts: list[str]

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def without(self, unknown: Collection[str]) -> "Texts":
        if not unknown or frozenset(unknown).isdisjoint(self.texts):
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


def _codes_and_cells(cells: pd.Series) -> tuple[np.ndarray, list[object]]:
    if isinstance(array := cells.array, pd.arrays.ArrowStringArray) and len(array):
        # On a short column, pandas spends longer on wrapping this than pyarrow does on the work.
        encoded = array.__arrow_array__().dictionary_encode()
        whole = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.combine_chunks()
        codes = whole.indices.fill_null(_NO_CODE) if whole.null_count else whole.indices
        return codes.to_numpy().astype(np.intp), whole.dictionary.to_pylist()
    codes, uniques = factorized(cells)
    return codes, np.asarray(uniques).tolist()


def distinct_texts(cells: pd.Series, stated: Attribute | None = None) -> Texts:
    """The known cells. A value that `stated` lists is known even if it reads `NA`, and its missing codes are not."""
    codes, uniques = _codes_and_cells(cells)
    found = Texts(codes, list(map(cell_text, uniques)))
    if stated is None or not (stated.missing or stated.values):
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
