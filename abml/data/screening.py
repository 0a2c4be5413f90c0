"""Columns that would give the answer away, or mean nothing in a rule."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np

from abml.data.attributes import as_number
from abml.data.distinct import Texts, distinct_texts
from abml.data.missing_codes import placeholders
from abml.data.quantities import read_quantities
from abml.data.spellings import is_tick, value_keys
from abml.data.table import Table

SAMPLE = 5000  # rows from which a column's nature is judged
_MOST = 0.8  # a column is of a sort if this share of its cells is
_ROW_NUMBER = "a row number"

_HOLDER = r"(patient|pat|pt|subject|subj|participant|person|case|record|row|sample|serial|chart|study|obs)"
ID_NAME = re.compile(
    r"(.* )?(id|uid|uuid|mrn|ssn|identifier)|id .*|(first |last |full |sur|patient )?name|(column|unnamed) \d+"
    rf"|(.* )?({_HOLDER}|hospital|nhs|lfd|admission) ?(id|no|nr|num|number|code|key|index)|{_HOLDER}"
    r"|no|nr|number|index|idx|key|\w+nummer|paciente|nhc|prontu[aá]rio|rid|seqn|"
)
MEASURE_NAME = re.compile(
    r"\b(age|years?|months|days|weight|height|dose|score|duration|count|level|rate|distance)\b"
)
_WORD, _HUMP = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOTE_NAME = re.compile(r"\b(comments?|notes?|remarks?|free text)\b")
_DATE_NAME = re.compile(r"\b(date|datum|dob|born|timestamp)\b")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(:\d\d.*)?( ?[ap]m)?"
DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?(?P<mark>[-/]|\. ?)\d\d?(?P=mark)(\d\d|\d{4})"
    rf"|(\d\d?\.?[ -]?)?{_MONTH}[ -]?(\d\d?,? )?(\d\d|\d{{4}})|(19|20)\d\d-[01]\d|[01]?\d/(19|20)\d\d)"
    rf"([ t,]+\d\d?:\d\d.*)?|{_CLOCK}",
    re.I,
)
_QUANTITY = re.compile(r"[<>≤≥~$€£]?=? ?[+-]?[\d.,]+ ?[^\d]{0,12}")
_TWO_NUMBERS = re.compile(r"[\d.,]+ ?[/x×] ?[\d.,]+( ?[^\d\s]+)?")


def kept_out(table: Table, names: Iterable[str], idle_too: bool = True) -> dict[str, str]:
    """Those of the columns that rules should not use, each with the reason. Idle ones are empty or constant."""
    reasons = {name: _reason(table, name, idle_too) for name in names}
    if all(reasons.values()):  # a count is no row number if there is nothing else to learn from
        unsure = [n for n in reasons if reasons[n] == _ROW_NUMBER and not is_id_name(n)]
        reasons.update(dict.fromkeys(unsure, ""))
    return {name: reason for name, reason in reasons.items() if reason}


def _reason(table: Table, name: str, idle_too: bool) -> str:
    declared = table.declared.get(name)
    if declared and declared.kind == "ignore":
        return "the table marks it as no attribute"
    cells, step = table.frame[name], len(table.frame) // SAMPLE + 1
    found = distinct_texts(cells if len(cells) < SAMPLE else cells.iloc[::step], declared)
    if len(cells) >= SAMPLE and (len(found.texts) < 3 or _distinct_integers(*found)):
        found = distinct_texts(cells, declared)
    column = _Column(name_words(name), found.without(placeholders(found.texts)))
    if not column.texts:
        return "it is empty" if idle_too else ""
    if column.is_constant():
        return f"it is always `{column.texts[0][:40]}`" if idle_too else ""
    if declared and declared.values:
        return ""
    return column.as_numbers() if column.is_numeric() else column.as_text()


def is_id_name(name: str) -> bool:
    return ID_NAME.fullmatch(name_words(name)) is not None


@lru_cache(4096)  # several checks ask for each column's
def name_words(name: str) -> str:
    """`PatientID` and `patient_id` as `patient id`."""
    return " ".join(_WORD.findall(_HUMP.sub(" ", name))).casefold()


def _distinct_integers(codes: np.ndarray, texts: list[str]) -> bool:
    return len(texts) == len(codes) and all(text.removesuffix(".0").isdecimal() for text in texts)


class _Column:
    def __init__(self, name: str, column: Texts) -> None:
        codes, texts = column
        self.name, self.rows, self.texts, self.counts = name, len(codes), texts, column.counts
        self.known = int(self.counts.sum())
        self.numbers = np.array(list(map(as_number, texts)), dtype=float)
        if np.isnan(self.numbers).any() and len(texts) <= SAMPLE:
            self.numbers = np.array(read_quantities(texts, self.counts)[0], dtype=float)
        self.is_number = ~np.isnan(self.numbers)
        self.variety = len(texts) / max(self.known, 1)
        self.named_as_id = bool(ID_NAME.fullmatch(name)) and (len(texts) > 12 or self.variety > _MOST)

    def mostly(self, test: Callable[[str], object]) -> bool:
        counts = self.counts[:SAMPLE]
        passed = [bool(test(text)) for text in self.texts[:SAMPLE]]
        return counts[passed].sum() > _MOST * counts.sum()

    def is_constant(self) -> bool:
        """One value throughout. A tick box that is otherwise left empty does tell cases apart."""
        is_box = self.known < self.rows and is_tick(self.texts[0])
        return len(set(value_keys(self.texts[:20]))) == 1 and not is_box

    def is_numeric(self) -> bool:
        return self.counts[self.is_number].sum() * 2 > self.known or self.is_number[:30].mean() >= 2 / 3

    def as_numbers(self) -> str:
        numbers = self.numbers[self.is_number]
        if _DATE_NAME.search(self.name) and np.median(numbers) > 10_000:  # day serials, or 20240131
            return "dates"
        many_words = len(self.texts) > max(12, 1.5 * len(numbers))
        if many_words and self.counts[self.is_number].sum() <= _MOST * self.known:
            return self.as_text()
        if (numbers % 1).any() or as_number(self.texts[self.is_number.argmax()]) is None or numbers.min() < 0:
            return ""
        count, span = len(numbers), np.ptp(numbers) + 1
        all_differ = self.variety > 0.97
        if self.named_as_id:
            return _ROW_NUMBER if all_differ and numbers.min() <= 5 and span <= 2 * count else "an id"
        if MEASURE_NAME.search(self.name) or count < 8:
            return ""
        # Measurements packed this closely would repeat: the chance of no tie is about exp(-count² / 2 span).
        packed = count**2 / (2 * span) > 7 + 10 * (self.known - count) or (span == count == self.rows)
        if all_differ and packed:
            return _ROW_NUMBER
        width = len(self.texts[0])
        padded = width >= 8 or any(text.startswith("0") for text in self.texts)
        is_code = padded and self.mostly(lambda text: len(text) == width and text.isdecimal())
        return "an id" if is_code and self.variety > 0.5 else ""

    def as_text(self) -> str:
        if self.mostly(DATE.fullmatch):
            return "dates"
        words = np.average([text.count(" ") + 1 for text in self.texts], weights=self.counts)
        wordy = words >= 3 and self.variety > 0.5 and len(self.texts) > 3
        if wordy or (words > 1.3 and _NOTE_NAME.search(self.name)):
            return "free text"
        if self.named_as_id:
            return "an id or a name"
        if len(self.texts) > 12 and self.mostly(_TWO_NUMBERS.fullmatch):
            return "two numbers in each cell, as in `120/80`; split it into two columns to use them"
        if len(self.texts) > 12 and self.mostly(_QUANTITY.fullmatch):
            example = next(text for text in self.texts if as_number(text) is None)
            return f"numbers mixed with text, such as `{example[:40]}`; give them all in one unit to use it"
        if (self.variety > 0.5 and len(self.texts) > 12) or (self.variety == 1 and self.known >= 8):
            return "free text" if words >= 2.5 else "an id or a name: nearly every case has its own value"
        return ""
