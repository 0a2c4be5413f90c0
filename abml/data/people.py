"""Finding the column that says whose row each is."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from abml.data.attributes import as_number, in_order
from abml.data.distinct import Texts, distinct_texts, factorized
from abml.data.screening import DATE, MEASURE_NAME, SAMPLE, is_id_name, name_words
from abml.data.table import Table

_PERSON = r"(patient|pat|pt|subject|subj|participant|person|record|case|study|chart|hospital|nhs|child)"
_PERSON_NAME = re.compile(
    rf"(.* )?{_PERSON} ?(id|no|nr|num|number|code|key)|{_PERSON}"
    r"|(p|r|s|u|usubj)?id|mrn|ssn|nhc|seqn|paciente|patienten ?\w+"
)
_NUMBERED = re.compile(r"(.*\d)[-_. /][A-Za-z]{0,5}(\d{1,2})")
_PAIRS_TRIED = 200
_FEWEST_PEOPLE, _FEWEST_UNNAMED = 8, 15
_FEWEST_REPEATS = 10  # rows of someone seen before, without which agreement proves nothing
_MOST_CHANGED = 0.1  # of the changes that chance would give, in what is a trait of the person


def is_person_name(name: str) -> bool:
    return _PERSON_NAME.fullmatch(name_words(name)) is not None


def named_person_column(table: Table, candidates: Iterable[str]) -> str | None:
    """A column that is named as a person's id, and in which some have several rows."""
    people = {}
    for name in filter(is_person_name, candidates):
        column = distinct_texts(table.frame[name])
        if _FEWEST_PEOPLE <= len(column.texts) < column.counts.sum():
            people[name] = len(column.texts)
    return max(people, key=people.__getitem__, default=None)


def person_column(table: Table, candidates: Iterable[str]) -> str | None:
    """A column in which a person has several rows: by its name, or since other findings stay the same along it."""
    candidates, frame = list(candidates), table.frame
    if named := named_person_column(table, candidates):
        return named
    head = frame.iloc[:SAMPLE]
    unnamed = [name for name in candidates if not MEASURE_NAME.search(name_words(name))]
    if len(head) < 2 * _FEWEST_UNNAMED or not unnamed:
        return None
    codes = np.array([factorized(cells)[0] for _, cells in head.items()])
    found = {}
    for name in unnamed:
        own = codes[head.columns.get_loc(name)]
        if _repeats_as_people_do(own) and _marks_people(head, name, own, codes):
            found[name] = (own.max(), is_id_name(name))
    return max(found, key=found.__getitem__, default=None)


def _repeats_as_people_do(codes: np.ndarray) -> bool:
    people, rows = codes.max() + 1, np.count_nonzero(codes >= 0)
    return bool(people >= _FEWEST_UNNAMED and rows > 0.9 * len(codes) and 1.2 <= rows / people <= 2 * people)


def _marks_people(frame: pd.DataFrame, name: str, own: np.ndarray, codes: np.ndarray) -> bool:
    """Two traits of the person are enough. So is one where the column looks like a list of people."""
    order = np.argsort(own, kind="stable")
    again = np.flatnonzero(np.diff(own[order]) == 0)
    again = again[:: len(again) // _PAIRS_TRIED + 1]
    first, second = codes[:, order[again]], codes[:, order[again + 1]]
    changes = (first != second).mean(axis=1)
    by_chance = (first != np.roll(second, len(again) // 2, 1)).mean(axis=1)
    steady = [other for other in frame.columns[changes < by_chance / 3 - 0.01] if other != name]
    if not steady:
        return False
    column = distinct_texts(frame[name])
    if any((as_number(text) or 0) % 1 or DATE.fullmatch(text) for text in column.texts[:200]):
        return False  # fractions and dates name nobody
    ranks = _ranks(frame[name])
    order = np.argsort(ranks, kind="stable")[np.count_nonzero(ranks < 0) :]
    traits = sum(_is_trait(_ranks(frame[other])[order], np.diff(ranks[order]) == 0) for other in steady)
    return traits >= (1 if _is_list_of_people(name, column) else 2)


def _ranks(cells: pd.Series) -> np.ndarray:
    """Equal for equal cells, and in order of size or name; -1 where unknown."""
    codes, texts = distinct_texts(cells)
    rank_of = {text: rank for rank, text in enumerate(in_order(texts))}
    return np.array([*map(rank_of.get, texts), -1])[codes]


def _is_list_of_people(name: str, column: Texts) -> bool:
    """Named as an id, with each value's rows next to each other, or with far more values than rows for each."""
    in_blocks = int(np.count_nonzero(np.diff(column.codes))) < 1.2 * len(column.texts)
    return in_blocks or len(column.texts) >= 8 * column.counts.mean() or is_id_name(name)


def _is_trait(codes: np.ndarray, same_person: np.ndarray) -> bool:
    """The same in one person's rows, and no mere recoding or banding of the column by which the rows are sorted."""
    known = (codes[1:] >= 0) & (codes[:-1] >= 0)
    changes = (np.diff(codes) != 0)[known]
    within, between = changes[same_person[known]], changes[~same_person[known]]
    if len(within) < _FEWEST_REPEATS or not between.any():
        return False
    expected = between.mean() * len(within)
    is_banding = between.sum() < 2 * len(np.unique(codes)) and len(np.unique(codes)) < len(between) / 2
    steps = np.diff(codes[codes >= 0])
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    is_monotone = min(rises, falls) < 0.25 * (rises + falls)
    return expected >= 5 and within.sum() <= _MOST_CHANGED * expected and not (is_banding or is_monotone)


def stem_of(text: str) -> str:
    """`S01` for `S01_2`."""
    return numbered[1] if (numbered := _NUMBERED.fullmatch(text)) else text


def numbers_visits(cells: pd.Series) -> bool:
    """Whether these are ids such as S01_1, S01_2, S02_1, which number each person's rows."""
    texts = distinct_texts(cells.iloc[:SAMPLE]).texts
    found = [_NUMBERED.fullmatch(text) for text in texts if as_number(text) is None and not DATE.match(text)]
    stems = Counter(numbered[1] for numbered in found if numbered)
    several = stems.total() > 0.8 * len(texts) and _FEWEST_PEOPLE <= len(stems) <= len(texts) / 1.5
    # Visits are counted from the start, which the second number of a blood pressure is not.
    return several and min(int(numbered[2]) for numbered in found if numbered) <= 12
