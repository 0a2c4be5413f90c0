"""Which cases a study holds, so that a changed table is reported and not silently relearned.

It follows what the cells mean, so it survives sorting the rows and saving the table in another format.
"""

import hashlib
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from abml.data.attributes import Attribute, as_number, text_key
from abml.data.cases import positions
from abml.errors import AbmlError, listing
from abml.study.document import Section


@dataclass(frozen=True)
class Fingerprint:
    cases: int
    ids: str
    columns: Mapping[str, str]
    place: str = field(default="", compare=False)

    @classmethod
    def parse(cls, holder: Section) -> "Fingerprint | None":
        if "fingerprint" not in holder.parts:
            return None
        section = holder.inner(holder.parts["fingerprint"], ("cases", "ids", "columns"), "the fingerprint")
        columns = {str(name): section.single(mark, name) for name, mark in section.mapping("columns").items()}
        count = as_number(section.text("cases", required=True)) or 0
        return cls(int(count), section.text("ids", required=True), columns, holder.place("fingerprint"))

    def as_mapping(self) -> dict[str, object]:
        return {"cases": self.cases, "ids": self.ids, "columns": dict(self.columns)}

    def check(self, now: "Fingerprint", all_columns: Iterable[str], table: str) -> None:
        """`now` covers the columns in use; one that the study ignores may change freely."""
        then = {text_key(name): mark for name, mark in self.columns.items()}
        present = set(map(text_key, all_columns))
        if (self.cases, self.ids) != (now.cases, now.ids):
            change = f"{self.cases} cases to learn from, and now there are {now.cases}"
            change = (
                f"it had {change}" if self.cases != now.cases else "other cases are now there to learn from"
            )
        elif lost := [name for name in self.columns if text_key(name) not in present]:
            change = f"it has lost the column {listing(lost)}"
        elif gained := [name for name in now.columns if text_key(name) not in then]:
            change = f"it has gained the column {listing(gained)}"
        elif changed := [
            name for name, mark in now.columns.items() if not _agree(then[text_key(name)], mark)
        ]:
            change = f"values differ in {listing(changed)}"
        else:
            return
        fix = "restore the table and the holdout or, if the change is meant, delete this `fingerprint`"
        raise AbmlError(f"{table} has changed since the study was made: {change}", fix, self.place)


def ids_mark(ids: Iterable[str]) -> str:
    return _mark("\n".join(ids).casefold().encode())


def column_mark(attribute: Attribute, column: np.ndarray) -> str:
    """The same whichever kind the study gives the column, so that the kind may be changed.

    Words among numbers exist only while it is a category, so they get a second mark after a `-`.
    """
    if attribute.kind == "number":
        return _numbers_mark(column)
    indexes = positions(column)
    numbers = np.array([*map(as_number, attribute.values), None], dtype=float)[indexes]
    words = np.array([*(zlib.crc32(text_key(value).encode()) + 0.25 for value in attribute.values), np.nan])[
        indexes
    ]
    whole = _numbers_mark(np.where(np.isnan(numbers), words, numbers))
    numerals, known = np.count_nonzero(~np.isnan(numbers)), np.count_nonzero(indexes >= 0)
    return f"{_numbers_mark(numbers)}-{whole}" if known > numerals >= known / 2 else whole


def _agree(then: str, now: str) -> bool:
    return all(old == new for old, new in zip(then.split("-"), now.split("-"), strict=False))


def _numbers_mark(column: np.ndarray) -> str:
    # Spreadsheets keep 15 digits, so the last bits of a number must not count.
    mantissa, exponent = np.frexp(np.where(np.isnan(column), -1e300, column + 0.0))
    return _mark(np.ldexp(np.round(mantissa * 2**30), exponent - 30).astype("<f8").tobytes())


def _mark(content: bytes) -> str:
    # The letter keeps other YAML tools from reading it as a number.
    return "h" + hashlib.sha256(content).hexdigest()[:6]
