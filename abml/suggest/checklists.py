"""Counts over items that are answered alike."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from abml.data.cases import Cases
from abml.data.quoting import quote_name, quote_text
from abml.suggest.candidate import Candidate, call, is_finding, is_grade, name_from, words_of
from abml.suggest.pairs import pairs_of

_FEWEST_ITEMS, _MOST_ITEMS, _MOST_VALUES = 3, 60, 6
_FINDING, _GRADE = "finding", "grade"

Answers = (
    str | tuple[str, ...]
)  # how an item is answered: as a finding, as a grade, or by one of these values


def from_checklists(cases: Cases) -> Iterator[Candidate]:
    for names, title in _checklists(cases).items():
        answers, items = _answers(cases, names[0]), list(map(quote_name, names))
        which = f"the {len(names)} items from {names[0]} to {names[-1]}"
        if title:
            which = f"the {len(names)} “{title.replace('_', ' ')}” items"
        title = title or f"{names[0]}_to_{names[-1]}"
        if answers == _GRADE:
            yield Candidate(name_from(title, "total"), call("sum", items), f"Total of {which}")
            items = [f"{item} > 0" for item in items]
        if isinstance(answers, str):
            yield Candidate(name_from(title, "any"), call("any", items), f"Any of {which}", sums_up=True)
            yield Candidate(name_from(title, "count"), call("count", items), f"Number present of {which}")
            continue
        for value in answers:
            formula = call("count", (f"{item} = {quote_text(value)}" for item in items))
            yield Candidate(name_from(title, value, "count"), formula, f"Number of {which} that are {value}")


def _checklists(cases: Cases) -> dict[tuple[str, ...], str]:
    """Items whose names start or end alike, each with those words; and items that stand side by side."""
    answers = {name: _answers(cases, name) for name in cases.attributes}
    sideless = {name: title for title, names in pairs_of(cases).items() for name in names}
    named: dict[tuple[Answers, int, str], list[str]] = defaultdict(list)
    for name in filter(answers.get, answers):
        words = [word for word in words_of(sideless.get(name, name)) if not word.isdecimal()]
        for end in (0, -1) if words else ():
            named[answers[name], end, words[end]].append(name)
    found = {tuple(run): "" for how, run in groupby(answers, answers.get) if how}
    found |= {tuple(names): word for (_, _, word), names in named.items()}
    return {names: title for names, title in found.items() if _FEWEST_ITEMS <= len(names) <= _MOST_ITEMS}


def _answers(cases: Cases, name: str) -> Answers:
    """Empty for what is no item of a checklist."""
    attribute, column = cases.attributes[name], cases.columns[name]
    if is_finding(attribute, column):
        return _FINDING
    if is_grade(attribute, column):
        return _GRADE
    return attribute.values if len(attribute.values) <= _MOST_VALUES else ()
