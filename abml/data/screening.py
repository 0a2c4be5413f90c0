"""Columns that would give the answer away or mean nothing in a rule, and rows that repeat."""

import re
from collections import Counter
from collections.abc import Callable, Container

import numpy as np
import pandas as pd

from abml.data.attributes import as_number, match, text_key
from abml.data.cases import Cases
from abml.data.columns import distinct_texts
from abml.data.table import Table

_SAMPLE = 5000  # rows from which a column's nature is judged
_MOST = 0.8  # a column is of a sort if this share of its cells is

_HOLDER = r"(patient|pat|pt|subject|subj|participant|person|case|record|row|sample|serial|chart|study|obs)"
_ID_NAME = re.compile(
    rf"(.* )?(id|uid|uuid|mrn|ssn|identifier)|id .*|(.* )?{_HOLDER} ?(id|no|nr|num|number|code|key|index)"
    rf"|{_HOLDER}|no|nr|number|index|idx|key|(first |last |full |sur|patient )?name|(column|unnamed) \d+|"
)
_PERSON_NAME = re.compile(r"id|mrn|(patient|pat|pt|subject|subj|participant|person) ?(id|no|nr|number|code)?")
_NUMBERED = re.compile(r"(.*\d)[-_. /][A-Za-z]{0,5}\d{1,2}")
_MEASURE_NAME = re.compile(r"\b(age|years?|months|days|weight|height|dose|score|duration|count|level|rate)\b")
_NOTE_NAME = re.compile(r"\b(comments?|notes?|remarks?|free text)\b")
_DATE_NAME = re.compile(r"\b(date|datum|dob|born|timestamp)\b")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d(:\d\d.*)?( ?[ap]m)?"
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?(?P<mark>[-/]|\. ?)\d\d?(?P=mark)(\d\d|\d{4})"
    rf"|(\d\d?\.?[ -]?)?{_MONTH}[ -]?(\d\d?,? )?(\d\d|\d{{4}})|(19|20)\d\d-[01]\d|[01]?\d/(19|20)\d\d)"
    rf"([ t,]+\d\d?:\d\d.*)?|{_CLOCK}",
    re.I,
)
_QUANTITY = re.compile(r"[<>≤≥~$€£]?=? ?[+-]?[\d.,]+ ?[^\d]{0,12}")
_TICKS = frozenset({"x", "1", "1.0", "y", "yes", "true", "checked", "present", "positive", "+", "✓"})


def kept_out(table: Table, target: str, id_column: str | None, group: str | None = None) -> dict[str, str]:
    """The columns that rules should not use, each with the reason."""
    roles = {match(name, table.frame.columns) for name in (target, id_column, group) if name}
    names = [name for name in table.frame.columns if name not in roles]
    reasons = {name: _reason(table, name) for name in names}
    if all(reasons.values()):  # a count is no row number if there is nothing else to learn from
        unsure = [n for n in names if reasons[n] == "a row number" and not _ID_NAME.fullmatch(_words(n))]
        reasons.update(dict.fromkeys(unsure, ""))
    return {name: reason for name, reason in reasons.items() if reason}


def _reason(table: Table, name: str) -> str:
    declared = table.declared.get(name)
    if declared and declared.kind == "ignore":
        return "the table marks it as no attribute"
    cells = table.frame[name]
    codes, texts = distinct_texts(cells.iloc[:: len(cells) // _SAMPLE + 1])
    if len(cells) >= _SAMPLE and (len(texts) < 3 or _distinct_integers(codes, texts)):
        codes, texts = distinct_texts(cells)
    column = _Column(_words(name), codes, texts)
    if not texts:
        return "it is empty"
    if column.is_constant():
        return f"it is always `{texts[0][:40]}`"
    if declared and declared.values:
        return ""
    numeric = column.mostly(_is_number, 0.5) or sum(map(_is_number, texts[:30])) * 3 >= len(texts[:30]) * 2
    return column.as_numbers() if numeric else column.as_text()


def _words(name: str) -> str:
    """`PatientID` and `patient_id` as `patient id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def _is_number(text: str) -> bool:
    return as_number(text) is not None


def _distinct_integers(codes: np.ndarray, texts: list[str]) -> bool:
    return len(texts) == len(codes) and all(text.removesuffix(".0").isdecimal() for text in texts)


class _Column:
    def __init__(self, name: str, codes: np.ndarray, texts: list[str]) -> None:
        self.name, self.rows, self.texts = name, len(codes), texts
        self.counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        self.known = int(self.counts.sum())
        self.variety = len(texts) / max(self.known, 1)
        self.named_as_id = bool(_ID_NAME.fullmatch(name)) and (len(texts) > 12 or self.variety > _MOST)

    def mostly(self, test: Callable[[str], object], share: float = _MOST) -> bool:
        counts = self.counts[:_SAMPLE]
        passed = [bool(test(text)) for text in self.texts[:_SAMPLE]]
        return counts[passed].sum() > share * counts.sum()

    def is_constant(self) -> bool:
        """One value throughout. A tick box that is otherwise left empty does tell cases apart."""
        keys = {text_key(text) if (number := as_number(text)) is None else number for text in self.texts[:20]}
        return len(keys) == 1 and not (self.known < self.rows and text_key(self.texts[0]) in _TICKS)

    def as_numbers(self) -> str:
        numbers = np.array([number for number in map(as_number, self.texts) if number is not None])
        if _DATE_NAME.search(self.name) and np.median(numbers) > 10_000:  # day serials, or 20240131
            return "dates"
        if len(self.texts) > max(12, 1.5 * len(numbers)) and not self.mostly(_is_number):
            return self.as_text()
        if (numbers % 1).any() or numbers.min() < 0:
            return ""
        count, span = len(numbers), np.ptp(numbers) + 1
        all_differ = self.variety > 0.97
        if self.named_as_id:
            return "a row number" if all_differ and numbers.min() <= 5 and span <= 2 * count else "an id"
        if _MEASURE_NAME.search(self.name) or count < 8:
            return ""
        # Measurements packed this closely would repeat: the chance of no tie is about exp(-count² / 2 span).
        packed = count**2 / (2 * span) > 7 + 10 * (self.known - count) or (span == count == self.rows)
        if all_differ and packed:
            return "a row number"
        padded = self.mostly(lambda text: len(text) == len(self.texts[0]) and text.isdecimal()) and (
            any(text.startswith("0") for text in self.texts) or len(self.texts[0]) >= 8
        )
        return "an id" if padded and self.variety > 0.5 else ""

    def as_text(self) -> str:
        if self.mostly(_DATE.fullmatch):
            return "dates"
        words = np.average([text.count(" ") + 1 for text in self.texts], weights=self.counts)
        wordy = words >= 3 and self.variety > 0.5 and len(self.texts) > 3
        if wordy or (words > 1.3 and _NOTE_NAME.search(self.name)):
            return "free text"
        if self.named_as_id:
            return "an id or a name"
        if len(self.texts) > 12 and self.mostly(_QUANTITY.fullmatch):
            example = next(text for text in self.texts if as_number(text) is None)
            return f"numbers mixed with text, such as `{example[:40]}`; leave only the numbers to use it"
        if (self.variety > 0.5 and len(self.texts) > 12) or (self.variety == 1 and self.known >= 8):
            return "free text" if words >= 2.5 else "an id or a name: nearly every case has its own value"
        return ""


def repeated_person_column(table: Table, without: Container[str | None]) -> str | None:
    """A column such as `patient_id` in which a person has several rows."""
    for name in table.frame.columns:
        if name not in without and _PERSON_NAME.fullmatch(_words(name)):
            codes, texts = distinct_texts(table.frame[name])
            if 8 <= len(texts) < np.count_nonzero(codes >= 0):
                return name
    return None


def shared_stem(cells: pd.Series) -> str | None:
    """`S01` for ids such as S01_1, S01_2, S02_1, which number each person's rows."""
    texts = distinct_texts(cells.iloc[:_SAMPLE])[1]
    found = [_NUMBERED.fullmatch(text) for text in texts if as_number(text) is None and not _DATE.match(text)]
    stems = Counter(numbered[1] for numbered in found if numbered)
    several = stems.total() > _MOST * len(texts) and 8 <= len(stems) <= len(texts) / 1.5
    return stems.most_common(1)[0][0] if several else None


def duplicated_rows(cases: Cases) -> list[list[int]]:
    """Groups of rows that agree in every attribute."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(dict(cases.columns), copy=False), index=False)
    groups: dict[int, list[int]] = {}
    for row, key in hashes[hashes.duplicated(keep=False)].items():
        groups.setdefault(key, []).append(row)
    return list(groups.values())


def perfect_predictors(cases: Cases, classes: np.ndarray) -> list[str]:
    """Attributes that alone tell each case's class, given as a position."""
    return [
        name
        for name, column in cases.columns.items()
        if all(
            _separates(column[rows], classes[rows], cases.attributes[name].kind == "number", least)
            for rows, least in ((slice(_SAMPLE), 1), (slice(None), 2))
        )
    ]


def _separates(column: np.ndarray, classes: np.ndarray, by_thresholds: bool, least_classes: int) -> bool:
    known = ~np.isnan(column)
    if not known.any():
        return least_classes < 2
    if len(set(classes[~known].tolist())) > 1 and known.mean() < _MOST:
        return False
    order = np.argsort(column[known], kind="stable")
    values, labels = column[known][order], classes[known][order]
    steps, changes = np.diff(values) != 0, np.diff(labels) != 0
    class_count = len(np.unique(labels))
    if class_count < least_classes or (changes & ~steps).any():
        return False
    return changes.sum() < class_count if by_thresholds else steps.sum() < len(values) / 2
