"""Orange's `Arguments` column as a history: `{a,b}` argues for a case's class, and `~{c}` against it."""

import re
from typing import Any

import numpy as np

from abml.data.attributes import match, text_key
from abml.data.distinct import distinct_texts
from abml.data.quoting import quote_name, quote_value
from abml.data.table import Table
from abml.errors import AbmlError, notify
from abml.learn.expert.stating import Side, with_argument
from abml.learn.task import Task

_ARGUMENT = re.compile(r"(~?) ?\{([^{}]*)\}")
_REASON = re.compile(r"(.+?) ?(<=|>=|!=|==|[<>=]) ?(.*)")
_ABSENT = frozenset({"0", "no", "false", "none", "absent"})

Entry = dict[str, Any]  # a step, with the keys of the study file


def argument_column(table: Table) -> str | None:
    name = match("Arguments", table.frame.columns)
    if name is None or not any("{" in text for text in distinct_texts(table.frame[name])[1]):
        return None
    return name


def written_arguments(table: Table, column: str | None) -> dict[int, str]:
    """The text of each row that has one."""
    if column is None:
        return {}
    codes, texts = distinct_texts(table.frame[column])
    return {row: texts[codes[row]] for row in np.flatnonzero(codes >= 0).tolist()}


def history_of(table: Table, column: str | None, task: Task) -> list[Entry]:
    """What cannot become an argument is reported, and stays in the history as a note."""
    history = []
    for row, text in written_arguments(table, column).items():
        steps, failures = _steps(text, row, task)
        history += steps
        for written, cause in failures:
            notify(f"{table.place(row)}: `{written}` is kept only as a note, since {cause}")
            history.append({"note": f"Case {task.cases.ids[row]} came with {written}, not in force: {cause}"})
    return history


def _steps(text: str, row: int, task: Task) -> tuple[list[Entry], list[tuple[str, str]]]:
    if _ARGUMENT.sub("", text).strip(" ,;"):
        return [], [(text, "it is not of the form {a,b} or ~{a,b}")]
    steps, rules, failures = list[Entry](), list[Entry](), []
    for found in sorted(_ARGUMENT.finditer(text), key=lambda found: found[1]):  # those in favour first
        parts = [part.strip() for part in found[2].split(",") if part.strip()]
        try:
            because, despite = _reasons(parts, row, task)
            if not found[1]:
                steps.append(_checked(task, row, because, despite))
            else:
                against = because + despite
                rule = _rule_against(task, row, against)
                steps = [_checked(task, row, s["because"], s.get("despite", []) + against) for s in steps]
                rules.append(rule)
        except AbmlError as error:
            failures.append((found[0], error.cause))
    return steps + rules, failures


def _reasons(parts: list[str], row: int, task: Task) -> tuple[list[str], list[str]]:
    """`because` and `despite`. `~sign` is the lack of a sign that the case lacks, and else in spite of it."""
    because, despite = [], []
    for part in parts:
        negated = part.startswith("~") and not match(part, task.cases.attributes)
        text = part[1:].strip() if negated else part
        name = match(text, task.cases.attributes)
        if negated and not (name and text_key(task.cases.show(name, row)) in _ABSENT):
            despite.append(_reason(text, task))
        else:
            because.append(_reason(text, task))
    return because, despite


def _reason(text: str, task: Task) -> str:
    """A comparison whose value is left out or open, `age<=` or `age>=?50`, leaves it to the learner."""
    compared = None if match(text, task.cases.attributes) else _REASON.fullmatch(text)
    if not compared:
        return quote_name(text)
    name, operator, value = compared.groups()
    if operator[0] in "<>" and (not value or value.startswith("?")):
        return f"{quote_name(name)} is {'low' if operator[0] == '<' else 'high'}"
    return f"{quote_name(name)} {operator} {value and quote_value(value)}"


def _checked(task: Task, row: int, because: list[str], despite: list[str]) -> Entry:
    argument = with_argument(task, row, Side(None), because, despite).arguments[-1][1]
    step: Entry = {"argue": argument.case, "for": argument.conclusion}
    step["because"] = [str(reason) for reason in argument.because]
    return step | ({"despite": [str(reason) for reason in argument.despite]} if despite else {})


def _rule_against(task: Task, row: int, reasons: list[str]) -> Entry:
    """They speak against the class that the case has all the same, so it is no example of the rule."""
    step = _checked(task, row, reasons, [])
    return {"rule": step["because"], "against": step["for"]}
