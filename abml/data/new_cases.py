"""Reading new cases as the attributes that were learned from, and finding the cells that cannot be trusted."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from abml.data.attributes import OTHER_VALUE, Attribute, as_number, cell_text, match, number_text
from abml.data.cases import Cases
from abml.data.columns import as_positions, with_empty_filled
from abml.data.distinct import distinct_texts
from abml.data.missing_codes import means_unknown
from abml.data.numeric import clean_numbers, report_strays, with_stated_gaps
from abml.data.quantities import as_quantity, unit_key
from abml.data.ranges import coded_outside, far_outside, is_flag, on_another_scale, outside
from abml.data.spellings import matched_values, yes_or_no
from abml.data.table import Table
from abml.errors import AbmlError, did_you_mean, listing, notify

_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class Doubt(NamedTuple):
    """An attribute's cells that are filled in, but with nothing that learning could place."""

    column: str  # as the table has it
    rows: np.ndarray  # a mask
    cause: str  # what is wrong with such a cell


_Reading = tuple[np.ndarray, Doubt]


@dataclass(frozen=True, eq=False)
class NewCases:
    table: Table
    cases: Cases  # numbers stand as they are, however far out
    doubts: Mapping[str, Doubt]

    @property
    def trusted(self) -> Cases:
        """With every doubted number unknown."""
        numbers = {
            name: np.where(doubt.rows, np.nan, self.cases.columns[name])
            for name, doubt in self.doubts.items()
            if self.cases.attributes[name].kind == "number"
        }
        return replace(self.cases, columns={**self.cases.columns, **numbers})

    def causes(self, row: int) -> dict[str, str]:
        """What is wrong with each doubted cell of a case, by attribute."""
        return {
            name: f"{name} is {cell_text(self.table.frame[doubt.column].iloc[row])[:60]}, {doubt.cause}"
            for name, doubt in self.doubts.items()
            if doubt.rows[row]
        }

    def check_scales(self) -> None:
        """Refuse a column of numbers that is evidently in another unit."""
        for name, attribute in self.cases.attributes.items():
            learned = attribute.range
            if not learned or not (cells := on_another_scale(self.cases.columns[name], learned)).any():
                continue
            column, row = str(match(name, self.table.frame.columns)), int(cells.argmax())
            text, place = cell_text(self.table.frame[column].iloc[row]), self.table.place(row, column)
            if _THOUSANDS.fullmatch(text) and learned[0] <= 1000 * float(text) <= learned[1]:
                readings = f"{float(text):g} or {text.replace('.', '')}"
                cause = f"`{text}` may be {readings}, and the table does not show which"
                raise AbmlError(cause, "save it with no thousands marks, or as an Excel workbook", place)
            seen = range_words(attribute)
            cause = f"the column is on another scale: it has {text}, and learning saw {seen}"
            raise AbmlError(cause, "convert it to the unit that the model was learned in", place)


def read_new_cases(
    table: Table, attributes: Iterable[Attribute], edges: Mapping[str, list[float]] = {}
) -> NewCases:
    """Columns are found by name. `edges` are the thresholds that each number is to be compared with."""
    wanted = {attribute.name: attribute for attribute in attributes}
    columns, doubts = {}, {}
    for name, column in _find_columns(table, wanted).items():
        if wanted[name].kind == "number":
            columns[name], doubt = _numbers(table, column, wanted[name], edges.get(name, ()))
        else:
            columns[name], doubt = _categories(table, column, wanted[name])
        if doubt.rows.any():
            doubts[name] = doubt
    return NewCases(table, Cases(wanted, columns, table.frame.index), doubts)


def _find_columns(table: Table, names: Iterable[str]) -> dict[str, str]:
    found = {name: match(name, table.frame.columns) for name in names}
    if absent := [name for name, column in found.items() if column is None]:
        others = [column for column in table.frame.columns if column not in found.values()]
        fix = did_you_mean(absent[0], others, "add it, with empty cells where it is unknown")
        lacking = listing(f"`{name}`" for name in absent)
        raise AbmlError(f"no column {lacking}, which the rules need", fix, table.source)
    return {name: str(column) for name, column in found.items()}


def _categories(table: Table, name: str, attribute: Attribute) -> _Reading:
    cells = table.frame[name]
    codes, texts = with_empty_filled(cells, attribute, distinct_texts(cells, attribute))
    found = matched_values(texts, dict.fromkeys(attribute.values), attribute.literal)
    unseen = [at for at, value in enumerate(found) if value is None and not means_unknown(texts[at])]
    rows = np.isin(codes, unseen)
    if OTHER_VALUE in attribute.values:
        for at in unseen:
            found[at] = OTHER_VALUE
    elif unseen:
        place, words = table.place(int(rows.argmax()), name), listing(f"`{texts[at]}`" for at in unseen)
        affected = f"rows affected: {rows.sum()}"
        notify(f"{place}: {words} was not seen in learning, so it counts as unknown ({affected})")
    return as_positions(codes, found, attribute), Doubt(name, rows, doubt_words(attribute))


def _numbers(table: Table, name: str, attribute: Attribute, edges: Collection[float]) -> _Reading:
    numbers, doubted = clean_numbers(table, table.frame[name]), np.zeros(len(table.frame), dtype=bool)
    if numbers is None:
        numbers, doubted = _written_numbers(table, name, attribute, edges)
    numbers = with_stated_gaps(table, name, attribute, numbers)
    if attribute.range is None:
        return numbers, Doubt(name, doubted, doubt_words(attribute))
    if (beyond := outside(numbers, attribute.range)).any():
        coded = coded_outside(numbers, attribute.range)
        all_beyond = beyond.sum() >= max(3, 0.8 * np.count_nonzero(~np.isnan(numbers)))
        doubted |= beyond if all_beyond else coded | far_outside(numbers, attribute.range)
        numbers = np.where(coded, np.nan, numbers)
    return numbers, Doubt(name, doubted, doubt_words(attribute))


def _written_numbers(
    table: Table, name: str, attribute: Attribute, edges: Collection[float]
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and the cells that are neither a number in the attribute's unit nor a word for unknown."""
    codes, texts = column = distinct_texts(table.frame[name], attribute)
    parsed = [as_number(text) for text in texts]
    if None in parsed and not attribute.literal:
        parsed = _quantities(texts, attribute)
    numbers = np.array([*parsed, None], dtype=float)[codes]
    words = [at for at, number in enumerate(parsed) if number is None]
    unread = [at for at in words if not means_unknown(texts[at])]
    doubted = np.isin(codes, unread)
    if doubted.sum() * 2 > np.count_nonzero(codes >= 0) and len(unread) > len(texts) - len(words):
        cause = f"`{texts[unread[0]]}` is not a number" + (f" in {attribute.unit}" if attribute.unit else "")
        raise AbmlError(cause, "correct the cells", table.place(int(doubted.argmax()), name))
    if words:
        report_strays(table, name, column, np.flatnonzero(np.isin(codes, words)))
    open_ended = [at for at, text in enumerate(texts) if text[0] in "<>≤≥" and _spans_an_edge(text, edges)]
    return numbers, doubted | np.isin(codes, open_ended)


def _spans_an_edge(text: str, edges: Collection[float]) -> bool:
    """`>10` does not say whether the value is above 20."""
    quantity, side = as_quantity(text), 1 if text[0] in ">≥" else -1
    return quantity is not None and any(side * (edge - quantity.number) > 0 for edge in edges)


def _quantities(texts: list[str], attribute: Attribute) -> list[float | None]:
    found = [as_quantity(text) for text in texts]
    units = {unit_key(unit) for unit in (attribute.unit, attribute.suffix) if unit}
    written = [unit_key(quantity.unit) for quantity in found if quantity and quantity.unit]
    if not units and len(set(written)) == 1 and len(written) * 2 >= len(texts):
        units = set(written)
    is_answer = attribute.range is not None and is_flag(attribute.range)
    numbers: list[float | None] = [yes_or_no(text) if is_answer else None for text in texts]
    for at, quantity in enumerate(found):
        if quantity and unit_key(quantity.unit) in {"", *units}:
            numbers[at] = quantity.number
    return numbers


def doubt_words(attribute: Attribute) -> str:
    """What is wrong with a doubted cell."""
    if attribute.kind == "number":
        return (
            f"where learning saw numbers of {range_words(attribute)}"
            if attribute.range
            else "which is not a number"
        )
    return (
        "which learning saw rarely or never"
        if OTHER_VALUE in attribute.values
        else "which was not seen in learning"
    )


def range_words(attribute: Attribute) -> str:
    return f"about {' to '.join(map(number_text, attribute.range or ()))} {attribute.unit}".strip()
